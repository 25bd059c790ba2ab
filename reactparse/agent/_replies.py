"""Asking the model for one reply, and reading it as it arrives."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from .._chat import added
from .._core.parser import Parser, parse_react
from .._core.results.events import AnswerDelta, Reset, ThoughtDelta
from .._core.results.steps import Action, Final, Step, Unknown
from .._core.stream import Stream
from .._waiting import Waiting, wait
from ..prompts import render
from ..prompts._stops import Stops, lost_closer
from ._drivers import Driver
from ._events import AgentError, Aside, NativeText, Truncated
from ._messages import Message
from ._observations import error_text


@dataclass(slots=True)
class Reply:
    """`reasoning` is what the server sent apart from the `text`."""

    step: Step
    text: str
    truncated: bool
    reasoning: str
    usage: Any


def get_reply(
    driver: Driver, messages: list[Message], stops: Stops, parser: Parser
) -> Waiting[Reply]:
    """Asks again if a stop word may have cut the reply, or if only `parser` can be trusted."""

    def read_again(parser: Parser, last: Reply) -> Waiting[Reply]:
        yield Reset()
        reply = yield from _read(driver, messages, [], parser)
        reply.usage = added(last.usage, reply.usage)
        return reply

    reply = yield from _read(driver, messages, list(stops.words), stops.parser)
    if not reply.truncated and stops.may_have_cut(reply.text):
        reply = yield from read_again(stops.parser, reply)
    step = stops.settle(reply.text, reply.step)
    if step is None:
        reply = yield from read_again(parser, reply)
    else:
        if step != reply.step:
            yield Reset()
            if isinstance(step, Final):
                yield AnswerDelta(step.answer)
        reply.step = step
    reply.step.thought = f"{reply.reasoning}\n{reply.step.thought}".strip()
    return reply


def _from_model(request: Callable[..., Any], *args: object) -> Waiting[Any]:
    try:
        return (yield from wait(request(*args)))
    except Exception as error:
        raise AgentError(f"the model failed: {error_text(error)}") from error


def _read(
    driver: Driver, messages: list[Message], stop: list[str], parser: Parser
) -> Waiting[Reply]:
    stream, truncated = Stream(parser), False
    texts: list[str] = []
    reasoning: list[str] = []
    usage, gap = None, ""
    chunks = yield from _from_model(driver.ask, messages, stop)
    while not stream.step:
        chunk = yield from _from_model(driver.pull, chunks)
        truncated = truncated or isinstance(chunk, Truncated)
        if isinstance(chunk, Aside):
            usage = chunk.usage or usage
            if chunk.reasoning:
                reasoning.append(chunk.reasoning)
                gap = "\n"
                yield ThoughtDelta(chunk.reasoning, reasoning=True)
            if chunk.stop:
                chunk = lost_closer(parser, "".join(texts), chunk.stop)
        elif isinstance(chunk, NativeText) and parser.format:
            chunk = _in_own_format(chunk, parser)
        texts.append(chunk or "")
        for event in stream.close(truncated) if chunk is None else stream.feed(chunk):
            if gap and isinstance(event, ThoughtDelta):
                event.text, gap = gap + event.text, ""
            if not isinstance(event, (Action, Final, Unknown)):
                yield event
    yield from wait(driver.hang_up())
    return Reply(stream.step, "".join(texts), truncated, "".join(reasoning).strip(), usage)


def _in_own_format(native: str, parser: Parser) -> str:
    """Calls that are broken, or that the format cannot hold, stay as they are, to be refused."""
    step = parse_react(native)
    if isinstance(step, Action):
        with suppress(ValueError):
            return "\n" + render(step, dialect=parser.dialect, format=parser.format)
    return native


def refused(step: Step, reason: str, hint: str, repairs: tuple[str, ...]) -> Unknown:
    """A step that the parser read, but the loop does not take."""
    return Unknown(
        reason, hint, thought=step.thought, text=step.text, format="none", repairs=repairs
    )
