"""Steps as LangChain's messages, and those as replies to judge."""

import json
from collections.abc import Iterable
from dataclasses import replace
from hashlib import sha256

from ..._core.parser import Parser
from ..._core.results.steps import Action, Call, Final, Step, Unknown
from .._replies.reading import Reading, Setting
from .._replies.sorting import sort_text
from .._replies.verdict import Reply
from .._shared import Json, call_id, keywords, needs, reasoning_text
from ._endings import says_cut_off

with needs("langchain-core", "langchain"):
    from langchain_core.messages import AIMessage

_NATIVE_KEYS = ("tool_calls", "function_call")


def to_ai_message(step: Step) -> AIMessage:
    """A step as the message that LangGraph's `ToolNode` takes, or as an answer."""
    if isinstance(step, Final):
        return AIMessage(step.answer)
    if not isinstance(step, Action):
        raise ValueError(f"the reply is no decision ({step.reason}); send this back: {step.hint}")
    calls = [{"name": call.tool, "args": keywords(call), "id": call_id()} for call in step.calls]
    return AIMessage(step.text, tool_calls=calls)


def reply_of(message: AIMessage) -> Reply:
    """LangChain closes the JSON of a streamed native call itself, however it was cut."""
    native = [*message.tool_calls, *message.invalid_tool_calls]
    calls = [{"function": {"name": call["name"], "arguments": call["args"]}} for call in native]
    reasoning = reasoning_text(message.additional_kwargs)
    return Reply(str(message.text), reasoning, calls, says_cut_off(message.response_metadata))


def message_for(step: Step, reply: AIMessage, sent: Reply, parser: Parser) -> AIMessage:
    """What takes the reply's place. For Unknown, an exception would lose the run's state."""
    message = (
        AIMessage(_last_words(step, sent, parser))
        if isinstance(step, Unknown)
        else to_ai_message(step)
    )
    message.id, message.name = reply.id, reply.name
    message.response_metadata = {**reply.response_metadata, "reactparse": _without_words(step)}
    message.additional_kwargs = {
        key: value for key, value in reply.additional_kwargs.items() if key not in _NATIVE_KEYS
    }
    return message


def _last_words(step: Unknown, sent: Reply, parser: Parser) -> str:
    """The answer, if the reply has one. Of a failed call, the words beside it and a notice."""
    setting = Setting(parser.replace(plain_text="final"), prompted=True)
    reading = Reading(sent.text, setting, sent.cut_off)
    has_failed = reading.is_call or bool(sent.calls)
    words, _ = sort_text(reading, has_calls=has_failed)
    if words.strip() and not has_failed:
        return words
    return f"{words}\n\nThe model's reply could not be read ({step.reason}).".strip()


def _without_words(step: Step) -> Json:
    """The stored step, less all that the model wrote: no middleware would redact it there."""
    bare = replace(step, text="", thought="")
    if isinstance(bare, Action):
        bare.calls = tuple(Call(call.tool) for call in bare.calls)
        return {**bare.to_dict(), "digest": digest(getattr(step, "calls", ()))}
    blank = {"answer": ""} if isinstance(bare, Final) else {"hint": ""}
    return bare.to_dict() | blank


def digest(calls: Iterable[Call]) -> str:
    """It shows later whether a middleware has edited the calls."""
    spelt = json.dumps([[call.tool, keywords(call)] for call in calls], sort_keys=True, default=str)
    return sha256(spelt.encode()).hexdigest()[:16]
