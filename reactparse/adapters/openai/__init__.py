"""OpenAI-style chat messages, and clients that mend them. Only the clients need the SDK."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from ..._core.parser import Parser
from ..._core.results.steps import Action, Final, Step, Unknown
from ..._core.tools.defining.definitions import field_of
from .._replies.endings import was_cut_off
from .._replies.reading import Reading, Setting
from .._replies.sorting import sort_text
from .._replies.verdict import Reply, judge_chat
from .._shared import Json, as_dict, content_text, make_parser, reasoning_text, tool_call
from ._history import note_reasoning
from ._model import Requests

__all__ = ["async_http_client", "chat_model", "http_client", "recover_calls", "to_message"]


def http_client(
    parser: Parser | None = None,
    *,
    describe_tools: bool = False,
    max_retries: int = 1,
    **options: Any,
) -> Any:
    """A client for `OpenAI(http_client=…)` that mends chat completions, whole or streamed.

    Calls that the server left as text become `tool_calls`, and reasoning `reasoning_content`. A
    failed call is asked for again up to `max_retries` times. With `describe_tools`, the server
    is sent the tools, and earlier calls and results, as text. Takes a `Parser`, or its options,
    and those of httpx's client, such as `verify`, `proxy` and `timeout`.
    """
    from ._client import MendingClient

    return MendingClient(parser, describe_tools, max_retries, options)


def async_http_client(
    parser: Parser | None = None,
    *,
    describe_tools: bool = False,
    max_retries: int = 1,
    **options: Any,
) -> Any:
    """`http_client` for `AsyncOpenAI`."""
    from ._client import AsyncMendingClient

    return AsyncMendingClient(parser, describe_tools, max_retries, options)


def to_message(step: Step, *, input_key: str = "input") -> dict[str, Any]:
    """An assistant message: `tool_calls` for an Action, content alone for a Final.

    Arguments must be an object. If the parser had no schema, a bare input goes under `input_key`.
    Beside calls, reasoning goes under `reasoning_content`, and the rest of the thought is content.
    """
    if isinstance(step, Final):
        return {"role": "assistant", "content": step.answer}
    if not isinstance(step, Action):
        raise ValueError(f"the reply is no decision ({step.reason}); send this back: {step.hint}")
    content, reasoning = step.thought, ""
    if "reasoning" in step.repairs:
        reading = Reading(step.text, Setting(Parser(strict=False)), False)
        content, reasoning = sort_text(reading, has_calls=True, shows_thought=True)
        if not (reasoning and reading.is_call):  # the step's own parser knew more: show nothing
            content, reasoning = "", step.thought
    calls = [tool_call(call, input_key) for call in step.calls]
    message = {"role": "assistant", "content": content or None, "tool_calls": calls}
    return message | ({"reasoning_content": note_reasoning("", reasoning)} if reasoning else {})


def recover_calls(
    message: Any, parser: Parser | None = None, *, truncated: bool = False, **options: Any
) -> dict[str, Any]:
    """The message as a dict, with the calls that a server left as text moved to `tool_calls`.

    Native calls are mended. If one cannot be, all are taken out, and `reactparse` has the step
    with its hint. Any other message with no readable call comes back as it is.
    `truncated` says that the reply was cut off; Anthropic's messages say so themselves.
    """
    if hasattr(message, "model_dump"):
        message = as_dict(message)
    if not isinstance(message, Mapping) or "choices" in message:
        raise TypeError("recover_calls takes one message, such as completion.choices[0].message")
    if "message" in message:
        raise TypeError(
            "recover_calls takes a message, not a choice or a response: pass its .message"
        )
    if "delta" in message:
        raise TypeError("recover_calls takes a whole message, not a piece of a stream")
    return _recovered(dict(message), make_parser(parser, options), truncated)


def _recovered(message: Json, parser: Parser, truncated: bool) -> Json:
    content, native = message.get("content"), list(map(as_dict, message.get("tool_calls") or ()))
    parts = content if isinstance(content, list) else ()
    if any(field_of(part, "type") == "tool_use" for part in parts):
        return message
    text, reasoning = content_text(content), reasoning_text(message)
    reply = Reply(text, reasoning, native, truncated or was_cut_off(message))
    outcome = judge_chat(reply, Setting(parser), shows_thought=True)
    if native and isinstance(outcome.step, Unknown):
        del message["tool_calls"]
        return {**message, "content": content or "", "reactparse": outcome.step.to_dict()}
    if not outcome.calls or (outcome.calls == native and outcome.content == text):
        return message
    if reasoning := note_reasoning(reasoning, outcome.reasoning):
        message["reasoning_content"] = reasoning
    calls = {"role": "assistant", "content": outcome.content or None, "tool_calls": outcome.calls}
    return message | calls


def chat_model(
    client: Any, model: str, *, stream: bool = True, **parameters: Any
) -> Callable[[list[dict[str, str]], list[str]], Any]:
    """A model for `Agent`, from the SDK's `OpenAI` or `AsyncOpenAI` client.

    `parameters` go into every request. If the server refuses `stop`, it is no longer sent, and
    the stream is closed where the model starts to invent.
    """
    create = getattr(getattr(getattr(client, "chat", None), "completions", None), "create", None)
    if create is None:
        raise TypeError(
            f"chat_model takes a client such as openai.OpenAI(), not {type(client).__name__}: "
            "a server's URL goes in OpenAI(base_url=...), from `pip install openai`"
        )
    requests = Requests(create, {"model": model, "stream": stream, **parameters})
    return requests.acall if inspect.iscoroutinefunction(inspect.unwrap(create)) else requests.call
