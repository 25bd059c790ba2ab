"""Read one reply of a language model in a ReAct loop, and say what to do."""

from typing import TYPE_CHECKING

from ._dialects import Dialect
from ._json import repair_json
from ._parser import Parser, parse_react
from ._steps import Action, Call, Final, Step, Unknown, from_dict

if TYPE_CHECKING:
    from ._deltas import AnswerDelta, Reset, ThoughtDelta
    from ._stream import Stream
    from ._tools import Tool
    from ._trace import Turn
else:

    def __getattr__(name: str) -> object:
        """Streams, tools and traces are imported on first use."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from . import _deltas, _stream, _tools, _trace

        return getattr({"Tool": _tools, "Stream": _stream, "Turn": _trace}.get(name, _deltas), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__version__ = "1.0.0"
__all__ = [
    "Action",
    "AnswerDelta",
    "Call",
    "Dialect",
    "Final",
    "Parser",
    "Reset",
    "Step",
    "Stream",
    "ThoughtDelta",
    "Tool",
    "Turn",
    "Unknown",
    "from_dict",
    "parse_react",
    "repair_json",
]
