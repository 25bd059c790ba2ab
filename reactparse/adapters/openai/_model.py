"""The requests of `chat_model`, and their responses as the chunks that `Agent` reads."""

import json
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, ExitStack
from functools import partial
from typing import Any

from ..._core.parser import Parser, parse_react
from ..._core.results.steps import Unknown
from ..._core.tools.defining.definitions import field_of
from ..._waiting import Waiting, awaiting, wait
from ...agent._events import Aside, NativeText, Truncated
from .._replies.endings import StreamWatch, was_cut_off
from .._replies.places import NativeCalls, closing_call, failed_generation, native_texts
from .._replies.reading import Reading, Setting
from .._shared import content_text, reasoning_text


class Requests:
    """`call` and `acall` are the model."""

    def __init__(self, create: Callable[..., Any], parameters: dict[str, Any]) -> None:
        self._create, self._parameters = create, parameters
        self._send_stop = self._send_our_stop = True

    def _response(self, messages: list[dict[str, str]], stop: list[str]) -> Waiting[Any]:
        parameters = {"stop": stop if self._send_our_stop else [], **self._parameters}
        words = parameters.pop("stop")
        if words and self._send_stop:
            try:
                return (yield from wait(self._create(messages=messages, stop=words, **parameters)))
            except Exception as error:
                if not _refuses_stop(error):
                    raise
                self._send_stop = False
        return (yield from wait(self._create(messages=messages, **parameters)))

    def call(self, messages: list[dict[str, str]], stop: list[str]) -> Waiting[None]:
        with ExitStack() as stack:
            yield from self._chunks(messages, stop, stack.enter_context)

    async def acall(self, messages: list[dict[str, str]], stop: list[str]) -> AsyncIterator[str]:
        async with AsyncExitStack() as stack:
            async for chunk in awaiting(self._chunks(messages, stop, stack.enter_async_context)):
                yield chunk

    def _chunks(self, messages: list[dict[str, str]], stop: list[str], enter: Any) -> Waiting[None]:
        """`enter` sees to it that a stream is closed."""
        reply = _Reply(self._parameters.get("stop"))
        try:
            response = yield from self._response(messages, stop)
            if self._parameters["stream"]:
                yield from wait(enter(response))
                yield from reply.streamed(response)
            else:
                yield from reply.whole(response)
        except Exception as error:
            if not (call := _refused_call(error)):
                raise
            yield Truncated(call)
            return
        # Stop words that fired in a model's reasoning would do so on every retry.
        if self._send_our_stop and reply.stopped_in_reasoning():
            self._send_our_stop = False


def _refuses_stop(error: Exception) -> bool:
    names_it = getattr(error, "status_code", None) in (400, 422) and "stop" in str(error).lower()
    return names_it and not failed_generation(getattr(error, "body", None))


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

    def streamed(self, stream: Any) -> Waiting[None]:
        is_async, http = hasattr(stream, "__aiter__"), field_of(stream, "response")
        if "application/json" in (field_of(http, "headers") or {}).get("content-type", ""):
            body = yield from wait(http.aread() if is_async else http.read())
            yield from self.whole(json.loads(body))  # the server ignored `stream`
            return
        watch = StreamWatch(stream)
        pull = partial(anext, aiter(stream)) if is_async else partial(next, iter(stream))
        while (chunk := (yield from wait(pull(None)))) is not None:
            yield from self.read(watch.note(chunk))
        yield from self.end(watch.cut_off)

    def read(self, chunk: Any) -> Iterator[str]:
        choice = (field_of(chunk, "choices") or [None])[0]
        part = field_of(choice, "delta") or field_of(choice, "message")
        usage = field_of(chunk, "usage")
        if (reasoning := reasoning_text(part)) or usage:
            self._reasoning.append(reasoning)
            counts = usage.model_dump(exclude_unset=True) if hasattr(usage, "model_dump") else usage
            yield Aside(reasoning=reasoning, usage=counts)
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
        calls = "".join(f"\n{call}" for call in self._calls)
        if cut_off:
            yield Truncated(calls)
            return
        if calls:
            yield NativeText(calls)
        if self._own_stop:  # one may be the reply's closer, such as </code>
            yield Aside(
                stop=[self._own_stop] if isinstance(self._own_stop, str) else self._own_stop
            )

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
