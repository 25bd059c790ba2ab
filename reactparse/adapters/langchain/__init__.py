"""LangChain.

`ReActOutputParser` needs langchain-classic or langchain 0.3; `ReActMiddleware` needs langchain 1.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .._shared import needs
from ._messages import to_ai_message

__all__ = ["ReActMiddleware", "ReActOutputParser", "to_ai_message"]

if TYPE_CHECKING:
    from ._classic import ReActOutputParser
    from ._middleware import ReActMiddleware
else:

    def __getattr__(name: str) -> object:
        modules = {"ReActOutputParser": "classic", "ReActMiddleware": "middleware"}
        if name not in modules:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        if name == "ReActMiddleware":
            with needs("langchain", "langchain"):
                version = import_module("langchain").__version__
            if version.startswith("0."):
                raise ImportError(
                    f"ReActMiddleware needs LangChain 1.0 or later: on {version}, use "
                    "ReActOutputParser"
                )
        return getattr(import_module(f"._{modules[name]}", __package__), name)
