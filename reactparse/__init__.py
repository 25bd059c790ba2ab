"""Read one reply of a language model in a ReAct loop, and say what to do."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._core.parser import Parser, parse_react
from ._core.results.steps import Action, Call, Final, Step, Unknown, from_dict
from ._core.syntax.dialects import Dialect
from ._core.syntax.format import Format

if TYPE_CHECKING:
    from ._core.json.repair import repair_json
    from ._core.results.events import AnswerDelta, CallDelta, Reset, ThoughtDelta
    from ._core.results.parts import Part
    from ._core.stream import Stream
    from ._core.tools.defining.definitions import Tool
    from ._core.trace import Turn
else:

    def __getattr__(name: str) -> object:
        """Importing streams, tools and traces at once would double the time of the import."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        homes = {"Tool": "tools.defining.definitions", "Stream": "stream", "Turn": "trace"}
        homes |= {"repair_json": "json.repair", "Part": "results.parts"}
        home = homes.get(name, "results.events")
        found = globals()[name] = getattr(import_module(f"._core.{home}", __name__), name)
        return found

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__version__ = "1.0.0"
__all__ = [
    "Action",
    "AnswerDelta",
    "Call",
    "CallDelta",
    "Dialect",
    "Final",
    "Format",
    "Parser",
    "Part",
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
