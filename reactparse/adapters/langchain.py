"""LangChain. `ReActOutputParser` needs langchain-classic and `ReActMiddleware` needs langchain."""

import uuid
from importlib import import_module
from typing import TYPE_CHECKING

from .._steps import Action, Final, Step
from ._shared import keywords, needs

with needs("langchain-core", "langchain"):
    from langchain_core.messages import AIMessage

__all__ = ["ReActMiddleware", "ReActOutputParser", "to_ai_message"]

if TYPE_CHECKING:
    from ._langchain_classic import ReActOutputParser
    from ._langchain_middleware import ReActMiddleware
else:

    def __getattr__(name: str) -> object:
        modules = {"ReActOutputParser": "classic", "ReActMiddleware": "middleware"}
        if name not in modules:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"._langchain_{modules[name]}", __package__), name)


def to_ai_message(step: Step) -> AIMessage:
    """A step as the message that LangGraph's `ToolNode` takes, or as an answer."""
    if isinstance(step, Final):
        return AIMessage(step.answer)
    if not isinstance(step, Action):
        raise ValueError(f"the reply is no decision ({step.reason}); send this back: {step.hint}")
    calls = [
        {"name": call.tool, "args": keywords(call), "id": f"call_{uuid.uuid4().hex}"}
        for call in step.calls
    ]
    return AIMessage(step.text, tool_calls=calls)
