"""Asking the model for one reply, and reading it as it arrives."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass
from typing import Any

from .._core.parser import Parser
from .._core.results.events import AnswerDelta, Reset, ThoughtDelta
from .._core.results.steps import Action, Final, Step, Unknown
from .._core.stream import Stream
from ..prompts._stops import Stops, lost_closer
from ._events import AgentError, Aside, Event, Truncated
from ._messages import Message
from ._observations import error_text
from ._requests import Ask, HangUp, Pull, Request


@dataclass(slots=True)
class Reply:
    """`reasoning` is what the server sent apart from the `text`."""

    step: Step
    text: str
    truncated: bool
    reasoning: str
    usage: Any


Reading = Generator[Event | Request, Any, Reply]


def get_reply(messages: list[Message], stops: Stops, parser: Parser) -> Reading:
    """Asks again if a stop word may have cut the reply, or if only `parser` can be trusted."""
    reply = yield from _read(Ask(messages, list(stops.words)), stops.parser)
    if not reply.truncated and stops.may_have_cut(reply.text):
        reply = yield from _read_again(messages, stops.parser, reply)
    step = stops.settle(reply.text, reply.step)
    if step is None:
        reply = yield from _read_again(messages, parser, reply)
    else:
        if step != reply.step:
            yield Reset()
            if isinstance(step, Final):
                yield AnswerDelta(step.answer)
        reply.step = step
    reply.step.thought = f"{reply.reasoning}\n{reply.step.thought}".strip()
    return reply


def _read_again(messages: list[Message], parser: Parser, last: Reply) -> Reading:
    yield Reset()
    reply = yield from _read(Ask(messages, []), parser)
    reply.usage = added(last.usage, reply.usage)
    return reply


def _read(ask: Ask, parser: Parser) -> Reading:
    stream, truncated = Stream(parser), False
    texts: list[str] = []
    reasoning: list[str] = []
    usage, gap = None, ""
    chunk = yield ask
    while not stream.step:
        if isinstance(chunk, Exception):
            raise AgentError(f"the model failed: {error_text(chunk)}") from chunk
        truncated = truncated or isinstance(chunk, Truncated)
        if isinstance(chunk, Aside):
            usage = chunk.usage or usage
            if chunk.reasoning:
                reasoning.append(chunk.reasoning)
                gap = "\n"
                yield ThoughtDelta(chunk.reasoning, reasoning=True)
            if chunk.stop:
                chunk = lost_closer(parser, "".join(texts), chunk.stop)
        texts.append(chunk or "")
        for event in stream.close(truncated) if chunk is None else stream.feed(chunk):
            if gap and isinstance(event, ThoughtDelta):
                event.text, gap = gap + event.text, ""
            if not isinstance(event, (Action, Final, Unknown)):
                yield event
        chunk = yield HangUp() if stream.step else Pull()
    return Reply(stream.step, "".join(texts), truncated, "".join(reasoning).strip(), usage)


def refused(step: Step, reason: str, hint: str, repairs: tuple[str, ...]) -> Unknown:
    """A step that the parser read, but the loop does not take."""
    return Unknown(
        reason, hint, thought=step.thought, text=step.text, format="none", repairs=repairs
    )


def added(total: Any, more: Any) -> Any:
    """Two reports of usage as one. Servers nest their counts, and send null for some."""
    if isinstance(more, Mapping):
        total = total if isinstance(total, Mapping) else {}
        return {**total, **{key: added(total.get(key), count) for key, count in more.items()}}
    if type(total) in (int, float) and type(more) in (int, float):
        return total + more
    return total if more is None else more
