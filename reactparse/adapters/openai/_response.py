"""Mending a chat completion, whole or chunk by chunk, as JSON. Nothing here does I/O."""

import json
from typing import Any

from ..._core.results.steps import Action, Step, Unknown
from ..._core.tools.definitions import field_of
from .._shared import FILTERED, content_text, end_reasons, reasoning_text, tool_calls, was_cut_off
from ._request import ChatRequest
from ._text import ChatText
from ._usual_chunk import UsualChunk, is_only_text

Json = dict[str, Any]


class Exchange:
    """One request, with the retries that it takes.

    Give it a whole completion, or a stream's events and then its end. If that gives None, send
    `request.body`, which now has the hint, and go on with that response. An event that `usual`
    mends need not be given.
    """

    def __init__(self, request: ChatRequest, retries: int) -> None:
        self.request = request
        self._retries = retries if (request.body.get("n") or 1) == 1 else 0
        self._spent: Json = {}  # the usage of the failed attempts
        self._earlier: ChatText | None = None  # the last of them, if it was streamed
        self._begin()

    def _begin(self) -> None:
        self._replies: dict[int, ChatText] = {}
        self._reasoned: set[int] = set()  # the choices whose reasoning the server set apart
        self._native: set[int] = set()  # and those that have calls or media of its own
        self._ends: list[Json] = []  # the chunks with a reason or the usage, which go last
        self._envelope: Json = {}
        self.usual: UsualChunk | None = None
        self.done = self._failed = False

    def whole(self, completion: Json) -> Json | None:
        choices = []
        for choice in completion["choices"]:
            message = choice.get("message") or {}
            if not _is_native(message) and (text := content_text(message.get("content"))):
                reply = self._new_reply(bool(reasoning_text(message)))
                reply.feed(text, flows=False)
                step = reply.close(was_cut_off(choice), not self.request.wants_json)
                if self._asks_again(step, choice, completion.get("usage")):
                    return None
                choice = _mended(choice, reply, step) if reply.is_changed else choice
            choices.append(choice)
        return self._with_spent({**completion, "choices": choices})

    def event(self, data: str) -> list[str]:
        """The events to send for one of the server's."""
        self.usual, self.done = None, self.done or data.startswith("[DONE]")
        if self.done:
            return []
        try:
            chunk = json.loads(data)
            choices = chunk["choices"] or []
        except (ValueError, TypeError, KeyError):
            self._failed = self._failed or '"error"' in data
            return [data]
        if chunk.get("error"):
            self._failed = True
            return [data]
        is_text, ended = is_only_text(chunk), [c for c in choices if c.get("finish_reason")]
        if any(map(_says_something, choices)):
            self._envelope = chunk
        elif chunk.get("usage") and not ended and (self._ends or not choices):
            self._ends.append(chunk)
            return []
        if ended:
            self._ends.append({**chunk, "choices": list(map(_ending, ended))})
            chunk = {**chunk, "choices": [_before_ending(c) if c in ended else c for c in choices]}
            chunk.pop("usage", None)
        elif not choices:
            return [data]
        kept = [choice for choice in chunk["choices"] if self._mend_delta(choice)]
        reply = is_text and not self._earlier and self._replies.get(choices[0].get("index", 0))
        self.usual = UsualChunk.like(data, reply) if reply else None
        return [_dumps({**chunk, "choices": kept})] if kept or chunk.get("usage") else []

    def end(self) -> list[str] | None:
        """The last events. A stream that ends with neither a reason nor [DONE] was cut off."""
        ended = (choice for chunk in self._ends for choice in chunk["choices"] or ())
        endings = {
            choice.get("index", 0): choice for choice in ended if choice.get("finish_reason")
        }
        usage = next((chunk["usage"] for chunk in self._ends[::-1] if chunk.get("usage")), None)
        envelope = {key: value for key, value in self._envelope.items() if key != "usage"}
        chunks = []
        for index, reply in self._replies.items():
            ending = endings.get(index, {})
            cut_off = was_cut_off(ending) or not (end_reasons(ending) or self.done) or self._failed
            step = reply.close(cut_off, not self.request.wants_json)
            if not self._failed and self._asks_again(step, ending, usage):
                self._earlier = reply
                self._begin()
                return None
            for delta in filter(None, (_text_of(reply), _decided(step, indexed=True))):
                chunks.append(
                    {**envelope, "choices": [{**_ending({"index": index}), "delta": delta}]}
                )
            if isinstance(step, Action):
                if not ending:
                    ending = _ending({"index": index})
                    self._ends.insert(0, {**envelope, "choices": [ending]})
                ending |= _reason_after_calls(ending)
        chunks += map(self._with_spent, self._ends)
        return [*map(_dumps, chunks), *["[DONE]"] * self.done]

    def _mend_delta(self, choice: Json) -> bool:
        """Whether there is anything left to send of this choice."""
        index, delta = choice.get("index", 0), choice.get("delta") or {}
        if index in self._native:
            return _has_news(choice)
        if reasoning := reasoning_text(delta):
            self._reasoned.add(index)
        text, reply = content_text(delta.get("content")), self._replies.get(index)
        parts = delta["content"] if _has_media(delta) else None
        if text and not parts:
            if reply or text.strip() or not self.request.parser._grammar.thinking:
                reply = self._replies[index] = reply or self._new_reply(index in self._reasoned)
                reply.feed(text)
            if reasoning and isinstance(delta["content"], list):
                delta["reasoning_content"] = reasoning
            del delta["content"]
        if _is_native(delta):
            self._native.add(index)
            if reply:
                self._replies.pop(index).close_as_prose()
        if self._earlier:
            delta.pop("role", None)
        if reply:
            delta.update(held := _text_of(reply, reasoning))
            if parts and "content" in held:
                delta["content"] = [{"type": "text", "text": held["content"]}, *parts]
        return _has_news(choice)

    def _new_reply(self, reasoned: bool) -> ChatText:
        """If the server has taken out the reasoning, the content does not start inside it."""
        parser = self.request.parser
        if reasoned and parser._grammar.thinking:
            parser = parser.replace(thinking=False)
        return ChatText(parser, self.request.is_prompted, self._earlier)

    def _asks_again(self, step: Step | None, choice: Json, usage: Any) -> bool:
        if not (isinstance(step, Unknown) and self._retries) or FILTERED & end_reasons(choice):
            return False
        self._retries -= 1
        self._spent = _sum(self._spent, usage or {})
        self.request.ask_again(step)
        return True

    def _with_spent(self, report: Json) -> Json:
        usage = report.get("usage")
        return {**report, "usage": _sum(self._spent, usage)} if usage and self._spent else report


def _has_news(choice: Json) -> bool:
    return any(value for key, value in choice.items() if key != "index")


def _says_something(choice: Json) -> bool:
    return any(value for key, value in (choice.get("delta") or {}).items() if key != "role")


def _has_media(message: Json) -> bool:
    parts = content if isinstance(content := message.get("content"), list) else ()
    return any(field_of(part, "type") not in (None, "text", "thinking") for part in parts)


def _is_native(message: Json) -> bool:
    return bool(message.get("tool_calls")) or _has_media(message)


def _mended(choice: Json, reply: ChatText, step: Step | None) -> Json:
    message, is_action = choice["message"], isinstance(step, Action)
    message = {**message, "content": None if is_action else ""}
    earlier = reasoning_text(choice["message"])
    message |= _text_of(reply, earlier and earlier + "\n") | _decided(step, indexed=False)
    if earlier and isinstance(choice["message"]["content"], list):
        message.setdefault("reasoning_content", earlier)
    return {**choice, "message": message, **(_reason_after_calls(choice) if is_action else {})}


def _reason_after_calls(choice: Json) -> Json:
    """A filter's verdict stands."""
    return {} if FILTERED & end_reasons(choice) else {"finish_reason": "tool_calls"}


def _text_of(reply: ChatText, earlier_reasoning: str = "") -> Json:
    fields = {"content": content} if (content := reply.content.take()) else {}
    if reasoning := reply.reasoning.take():
        fields["reasoning_content"] = earlier_reasoning + reasoning
    return fields


def _decided(step: Step | None, indexed: bool) -> Json:
    """The calls; and the step itself where it failed or is a guess."""
    fields: Json = {}
    if isinstance(step, Action):
        calls = tool_calls(step)
        fields["tool_calls"] = (
            [{"index": at, **c} for at, c in enumerate(calls)] if indexed else calls
        )
    if step and (step.guessed or isinstance(step, Unknown)):
        fields["reactparse"] = step.to_dict()
    return fields


def _ending(choice: Json) -> Json:
    return {"finish_reason": None, **choice, "delta": {}, "logprobs": None}


def _before_ending(choice: Json) -> Json:
    kept: Json = {key: choice[key] for key in ("index", "delta", "logprobs") if key in choice}
    return {**kept, "finish_reason": None}


def _sum(one: Any, other: Any) -> Any:
    if isinstance(one, dict) and isinstance(other, dict):
        return {key: _sum(one.get(key), other.get(key)) for key in one | other}
    if type(one) in (int, float) and type(other) in (int, float):
        return one + other
    return one if other is None else other


_dumps = json.JSONEncoder(separators=(",", ":")).encode
