"""Steps as LangChain's messages."""

from ..._core.results.steps import Action, Final, Step
from .._shared import call_id, keywords, needs

with needs("langchain-core", "langchain"):
    from langchain_core.messages import AIMessage


def to_ai_message(step: Step) -> AIMessage:
    """A step as the message that LangGraph's `ToolNode` takes, or as an answer."""
    if isinstance(step, Final):
        return AIMessage(step.answer)
    if not isinstance(step, Action):
        raise ValueError(f"the reply is no decision ({step.reason}); send this back: {step.hint}")
    calls = [{"name": call.tool, "args": keywords(call), "id": call_id()} for call in step.calls]
    return AIMessage(step.text, tool_calls=calls)
