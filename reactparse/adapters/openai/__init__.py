"""OpenAI-style chat messages, and clients that mend them. Only the clients need the SDK."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from ..._core.engine.layout import Layout
from ..._core.engine.options import check_count
from ..._core.parser import Parser
from ..._core.results.steps import Action, Final, Step
from ..._core.tools.definitions import field_of
from .._shared import content_text, make_parser, reasoning_text, tool_calls, was_cut_off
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
    is sent the tools, and earlier calls and results, as text. Takes a `Parser`, or its options.
    """
    from ._client import MendingClient

    retries = check_count("max_retries", max_retries, 0)
    return MendingClient(make_parser(parser, options), describe_tools, retries)


def async_http_client(
    parser: Parser | None = None,
    *,
    describe_tools: bool = False,
    max_retries: int = 1,
    **options: Any,
) -> Any:
    """`http_client` for `AsyncOpenAI`."""
    from ._client import AsyncMendingClient

    retries = check_count("max_retries", max_retries, 0)
    return AsyncMendingClient(make_parser(parser, options), describe_tools, retries)


def to_message(step: Step, *, input_key: str = "input") -> dict[str, Any]:
    """An assistant message: `tool_calls` for an Action, content alone for a Final.

    Arguments must be an object. If the parser had no schema, a bare input goes under `input_key`.
    Beside calls, reasoning goes under `reasoning_content`, and the rest of the thought is content.
    """
    if isinstance(step, Final):
        return {"role": "assistant", "content": step.answer}
    if not isinstance(step, Action):
        raise ValueError(f"the reply is no decision ({step.reason}); send this back: {step.hint}")
    return _call_message(step, Parser(), input_key)


def _call_message(
    step: Action, parser: Parser, input_key: str = "input", earlier_reasoning: str = ""
) -> dict[str, Any]:
    visible = _visible_thought(step, parser)
    calls = tool_calls(step, input_key)
    message = {"role": "assistant", "content": visible or None, "tool_calls": calls}
    if reasoning := f"{earlier_reasoning}\n{step.thought.removesuffix(visible)}".strip():
        message["reasoning_content"] = reasoning
    return message


def _visible_thought(step: Action, parser: Parser) -> str:
    """The end of the thought, which follows the last reasoning. In doubt, nothing is visible."""
    if "reasoning" not in step.repairs:
        return step.thought
    layout = Layout(step.text, parser._grammar, False)
    parts = [part for part in layout.parts() if part.span[0] < layout.decision.start]
    last = max((at for at, part in enumerate(parts) if part.kind == "reasoning"), default=None)
    if last is None and "reasoning" not in layout.step.repairs:
        return ""  # the prompt opened it, which this parser was not told
    visible = "\n".join(part.text for part in parts[last:] if part.kind == "thought")
    return visible if step.thought.endswith(visible) else ""


def recover_calls(
    message: Any, parser: Parser | None = None, *, truncated: bool = False, **options: Any
) -> dict[str, Any]:
    """The message as a dict, with the calls that a server left as text moved to `tool_calls`.

    A message that has calls already, or whose content is no readable call, comes back as it is.
    `truncated` says that the reply was cut off; Anthropic's messages say so themselves.
    """
    if hasattr(message, "model_dump"):
        message = message.model_dump(exclude_none=True)
    if not isinstance(message, Mapping) or "choices" in message:
        raise TypeError("recover_calls takes one message, such as completion.choices[0].message")
    if "message" in message:
        raise TypeError(
            "recover_calls takes a message, not a choice or a response: pass its .message"
        )
    if "delta" in message:
        raise TypeError("recover_calls takes a whole message, not a piece of a stream")
    content = message.get("content")
    parts = content if isinstance(content, list) else ()
    if not (
        message.get("tool_calls") or any(field_of(part, "type") == "tool_use" for part in parts)
    ):
        parser = make_parser(parser, options)
        step = parser.parse(content_text(content), truncated=truncated or was_cut_off(message))
        if isinstance(step, Action):
            return {
                **message,
                **_call_message(step, parser, earlier_reasoning=reasoning_text(message)),
            }
    return dict(message)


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
            "run `pip install openai`"
        )
    requests = Requests(create, {"model": model, "stream": stream, **parameters})
    return requests.acall if inspect.iscoroutinefunction(inspect.unwrap(create)) else requests.call
