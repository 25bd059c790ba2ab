"""The requests of `chat_model`, and their responses as the chunks that `Agent` reads."""

import json
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from contextlib import aclosing
from typing import Any

from ..._core.parser import Parser, parse_react
from ..._core.results.steps import Unknown
from ..._core.tools.defining.definitions import field_of
from ...agent._events import Aside, Truncated
from .._replies.endings import StreamWatch, was_cut_off
from .._replies.places import NativeCalls, closing_call, failed_generation, native_texts
from .._replies.reading import Reading, Setting
from .._shared import content_text, reasoning_text


class Requests:
    """`call` and `acall` are the model."""

    def __init__(self, create: Callable[..., Any], parameters: dict[str, Any]) -> None:
        self._create, self._parameters = create, parameters
        self._send_stop = self._send_our_stop = True

    def _request(self, messages: list[dict[str, str]], stop: list[str]) -> Any:
        parameters = {"stop": stop if self._send_our_stop else [], **self._parameters}
        if not (self._send_stop and parameters["stop"]):
            del parameters["stop"]
        return self._create(messages=messages, **parameters)

    def _refused_stop(self, error: Exception) -> bool:
        refused = getattr(error, "status_code", None) in (400, 422) and "stop" in str(error).lower()
        refused = refused and not failed_generation(getattr(error, "body", None))
        self._send_stop = self._send_stop and not refused
        return refused

    def _learn_from(self, reply: "_Reply") -> None:
        """Stop words that fired in a model's reasoning would do so on every retry."""
        if self._send_our_stop and reply.stopped_in_reasoning():
            self._send_our_stop = False

    def call(self, messages: list[dict[str, str]], stop: list[str]) -> Iterator[str]:
        try:
            yield from self._call(messages, stop)
        except Exception as error:
            if not (call := _refused_call(error)):
                raise
            yield Truncated(call)

    async def acall(self, messages: list[dict[str, str]], stop: list[str]) -> AsyncIterator[str]:
        try:
            async with aclosing(self._acall(messages, stop)) as chunks:
                async for chunk in chunks:
                    yield chunk
        except Exception as error:
            if not (call := _refused_call(error)):
                raise
            yield Truncated(call)

    def _call(self, messages: list[dict[str, str]], stop: list[str]) -> Iterator[str]:
        try:
            response = self._request(messages, stop)
        except Exception as error:
            if not self._refused_stop(error):
                raise
            response = self._request(messages, stop)
        reply = _Reply(self._parameters.get("stop"))
        if not self._parameters["stream"]:
            yield from reply.whole(response)
        elif _is_json(response):
            with response:
                body = response.response.read()
            yield from reply.whole(json.loads(body))
        else:
            watch = StreamWatch(response)
            with response:
                for chunk in response:
                    yield from reply.read(watch.note(chunk))
            yield from reply.end(watch.cut_off)
        self._learn_from(reply)

    async def _acall(
        self, messages: list[dict[str, str]], stop: list[str]
    ) -> AsyncGenerator[str, None]:
        try:
            response = await self._request(messages, stop)
        except Exception as error:
            if not self._refused_stop(error):
                raise
            response = await self._request(messages, stop)
        reply = _Reply(self._parameters.get("stop"))
        if not self._parameters["stream"]:
            rest = reply.whole(response)
        elif _is_json(response):
            async with response:
                rest = reply.whole(json.loads(await response.response.aread()))
        else:
            watch = StreamWatch(response)
            async with response:
                async for chunk in response:
                    for text in reply.read(watch.note(chunk)):
                        yield text
            rest = reply.end(watch.cut_off)
        for text in rest:
            yield text
        self._learn_from(reply)


def _is_json(stream: Any) -> bool:
    """Whether the server answered a request for a stream with one document."""
    headers = field_of(field_of(stream, "response"), "headers") or {}
    return "application/json" in headers.get("content-type", "")


def _refused_call(error: Exception) -> str:
    """The call that a server could not read and put in its error, or "". It may be cut off."""
    text = failed_generation(getattr(error, "body", None))
    is_call = bool(text) and Reading(text, Setting(Parser(plain_text="final")), True).is_call
    return f"\n{text}" if is_call else ""


class _Reply:
    """Text passes at once. A refusal and native calls come in pieces, and wait for the end."""

    def __init__(self, own_stop: Any) -> None:
        self._own_stop = own_stop
        self._cut_off = self._hit_stop_word = False
        self._text: list[str] = []
        self._refusal: list[str] = []
        self._reasoning: list[str] = []
        self._native = NativeCalls()
        self._calls: list[str] = []  # those that did not stand in the text

    def whole(self, completion: Any) -> Iterator[str]:
        if not field_of(completion, "choices"):
            problem = field_of(completion, "error") or field_of(completion, "message") or completion
            raise RuntimeError(f"the server sent no completion: {problem!s:.500}")
        yield from self.read(completion)
        yield from self.end(was_cut_off(completion))

    def read(self, chunk: Any) -> Iterator[str]:
        choice = (field_of(chunk, "choices") or [None])[0]
        part, usage = (
            field_of(choice, "delta") or field_of(choice, "message"),
            field_of(chunk, "usage"),
        )
        if (reasoning := reasoning_text(part)) or usage:
            self._reasoning.append(reasoning)
            aside = Aside()
            aside.reasoning = reasoning
            aside.usage = (
                usage.model_dump(exclude_unset=True) if hasattr(usage, "model_dump") else usage
            )
            yield aside
        content = field_of(part, "content")
        self._refusal.append(field_of(part, "refusal") or content_text(content, "refusal"))
        for call in field_of(part, "tool_calls") or ():
            self._native.add(call)
        if isinstance(field_of(choice, "stop_reason") or field_of(choice, "matched_stop"), str):
            self._hit_stop_word = True  # vLLM and SGLang name it
        if text := content_text(content):
            self._text.append(text)
            yield text

    def end(self, cut_off: bool) -> Iterator[str]:
        self._cut_off = cut_off
        if refusal := "".join(self._refusal):
            raise RuntimeError(f"the model refused: {refusal}")
        # As text, these get the checks of any other call, and a place in the history.
        self._calls = native_texts(self._native.entries(), cut_off)
        if not (self._calls or cut_off or self._hit_stop_word or "".join(self._text).strip()):
            self._calls = list(filter(None, [closing_call("".join(self._reasoning))]))
        for call in self._calls:
            yield f"\n{call}"
        if cut_off:
            yield Truncated()
        elif self._own_stop:  # one may be the reply's closer, such as </code>
            aside = Aside()
            aside.stop = [self._own_stop] if isinstance(self._own_stop, str) else self._own_stop
            yield aside

    def stopped_in_reasoning(self) -> bool:
        """Whether the reply ended, with room to go on, before the model came to a decision.

        Reasoning that is hidden or set apart leaves no text. Reasoning that the prompt opened
        looks like prose, so there it takes the server's word that a stop word fired.
        """
        if self._cut_off or self._calls:
            return False
        step = parse_react("".join(self._text))
        if not isinstance(step, Unknown):
            return "call_in_reasoning" in step.repairs
        unclosed = step.reason == "truncated" and "reasoning" in step.repairs
        return (
            unclosed
            or step.reason == "empty"
            or (self._hit_stop_word and step.reason == "no_decision")
        )
