"""Mending a streamed chat completion, event by event. Nothing here does I/O."""

import json
from collections import defaultdict

from ..._chat import added
from .._replies.endings import end_reasons, was_cut_off, was_filtered
from .._replies.places import NativeCalls, failed_generation
from .._replies.reading import Setting
from .._replies.verdict import Outcome, Reply, judge_chat, past_reasoning
from .._shared import Json, content_text, reasoning_text
from ._exchange import Exchange, is_foreign, own_reasoning, reason_field, step_field
from ._flow import Flow, Outbox
from ._history import note_reasoning

_dumps = json.JSONEncoder(separators=(",", ":")).encode


class Chunks:
    """Give it a response's events until it is `done`, then call `end`; the same for each retry."""

    def __init__(self, exchange: Exchange) -> None:
        self._exchange = exchange
        self._outboxes = defaultdict[int, tuple[Outbox, Outbox]](lambda: (Outbox(), Outbox()))
        self._standing: list[str] = []  # how the last attempt would have ended
        self._begin()

    def _begin(self) -> None:
        self._choices: dict[int, _Choice] = {}
        self._ends: list[Json] = []  # the chunks with a reason or the usage, which go last
        self._envelope: Json = {}
        self._error = ""  # the event that brought one
        self.done = False

    def event(self, data: str) -> list[str]:
        """The events to send for one of the server's."""
        self.done = self.done or data.startswith("[DONE]")
        if self.done:
            return []
        try:
            chunk = json.loads(data)
            choices = chunk.get("choices") or []
        except (ValueError, AttributeError):
            return [data]
        if chunk.get("error"):
            self._error, self.done = data, True
            return []
        ended = [choice for choice in choices if choice.get("finish_reason")]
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
        for choice in chunk["choices"]:
            delta = choice.get("delta") or {}
            self._choice(choice.get("index", 0)).mend(delta)
            if self._standing:
                delta.pop("role", None)
        kept = list(filter(_has_news, chunk["choices"]))
        return [_dumps({**chunk, "choices": kept})] if kept or chunk.get("usage") else []

    def _choice(self, index: int) -> "_Choice":
        if index not in self._choices:
            self._choices[index] = _Choice(self._exchange.request.setting, *self._outboxes[index])
        return self._choices[index]

    @property
    def can_fall_back(self) -> bool:
        """Whether this is a retry that has shown nothing yet, so that the last reply can stand."""
        return bool(self._standing) and not any(c.has_shown for c in self._choices.values())

    def end(self, is_dropped: bool = False) -> list[str]:
        """The last events; none if the exchange asks again."""
        exchange, can_fall_back = self._exchange, self.can_fall_back
        generation = failed_generation(json.loads(self._error)) if self._error else ""
        if generation:
            self._choice(0).add_refused(generation)
        is_broken = is_dropped or bool(self._error)
        says_why = any(end_reasons(chunk) for chunk in self._ends)
        chunks, has_calls = list[Json](), False
        for index, choice in self._choices.items():
            if not choice.is_foreign:
                outcome = self._close(index, choice, chunks, bool(generation) or not is_broken)
                has_calls = has_calls or bool(outcome.calls)
        if can_fall_back and (is_broken or not (says_why or self.done)) and not has_calls:
            events = self._standing
        else:
            is_mended = bool(generation) and has_calls
            last = [self._error] if self._error and not is_mended else ["[DONE]"] * self.done
            events = [*map(_dumps, [*chunks, *map(self._with_total, self._ends)]), *last]
        if not exchange.asks_again:
            return events
        usage = next((c["usage"] for c in self._ends[::-1] if c.get("usage")), None)
        exchange.spent = added(exchange.spent, usage)
        self._standing = events
        self._begin()
        return []

    def _close(self, index: int, choice: "_Choice", chunks: list[Json], may_retry: bool) -> Outcome:
        """Adds the chunks for what was held. With neither a reason nor [DONE], it was cut off."""
        endings = (c for chunk in self._ends for c in chunk["choices"] or () if end_reasons(c))
        ending: Json = next((c for c in endings if c.get("index", 0) == index), {})
        reply = choice.reply(bool(self._error) or was_cut_off(ending) or not (ending or self.done))
        outcome = self._exchange.judge(reply, may_retry and not was_filtered(ending))
        envelope = {key: value for key, value in self._envelope.items() if key != "usage"}
        envelope = envelope or self._exchange.envelope("chat.completion.chunk")
        calls = [{**call, "index": at} for at, call in enumerate(outcome.calls)]
        deltas = [choice.rest(outcome), step_field(outcome)]
        for delta in filter(None, [*deltas, *({"tool_calls": [call]} for call in calls)]):
            chunks.append({**envelope, "choices": [{**_ending({"index": index}), "delta": delta}]})
        if (reason := reason_field(ending, outcome, reply.calls)) and not ending:
            ending = _ending({"index": index})
            self._ends.insert(0, {**envelope, "choices": [ending]})
        ending |= reason
        return outcome

    def _with_total(self, chunk: Json) -> Json:
        usage = chunk.get("usage")
        return {**chunk, "usage": added(self._exchange.spent, usage)} if usage else chunk


class _Choice:
    """One choice of one attempt. Its native calls wait for the end, where they are judged."""

    def __init__(self, setting: Setting, content: Outbox, reasoning: Outbox) -> None:
        self.has_shown = self.is_foreign = False
        self._setting, self._content, self._reasoning = setting, content, reasoning
        self._text, self._thoughts, self._own = list[str](), list[str](), list[str]()
        self._calls = NativeCalls()
        self._flow: Flow | None = None
        self._has_added = False  # to the reasoning

    def mend(self, delta: Json) -> None:
        """Leaves in the delta what can be sent now."""
        if self.is_foreign:
            return
        if is_foreign(delta):
            self._give_way(delta)
            return
        if reasoning := reasoning_text(delta):
            self._thoughts.append(reasoning)
            self._own.append(own := own_reasoning(delta))
            if own and isinstance(delta.get("content"), list):
                delta["reasoning_content"] = own
        for piece in delta.pop("tool_calls", None) or ():
            self._calls.add(piece)
        if delta.get("content") and (text := content_text(delta.pop("content"))):
            flowed = self._flowing(text)
            if ours := flowed.get("reasoning_content"):
                flowed["reasoning_content"] = (delta.get("reasoning_content") or "") + ours
            delta |= flowed

    def _flowing(self, text: str) -> Json:
        """The delta to send for this piece of content."""
        self._text.append(text)
        if not self._flow:
            if not text.strip():  # the server's own reasoning may still come
                return {}
            setting = past_reasoning(self._setting) if self._thoughts else self._setting
            self._flow, text = Flow(setting, self._content, self._reasoning), "".join(self._text)
        return self._delta(*self._flow.pass_on(text))

    def _delta(self, content: str, reasoning: str) -> Json:
        delta = {}
        if content:
            delta["content"], self.has_shown = content, True
        if reasoning:
            gap = "\n" if not self._has_added and any(self._own) else ""
            delta["reasoning_content"], self._has_added = gap + reasoning, True
        return delta

    def _give_way(self, delta: Json) -> None:
        """What was held goes out as it is, before the media."""
        self.is_foreign = self.has_shown = True
        as_words = Setting(self._setting.parser.replace(tools=[], default_tool=None))
        held = self.rest(judge_chat(Reply("".join(self._text)), as_words))
        if isinstance(delta.get("content"), list) and "content" in held:
            held["content"] = [{"type": "text", "text": held["content"]}, *delta["content"]]
        elif "content" in held:
            held["content"] += delta.get("content") or ""
        if calls := [{**call, "index": at} for at, call in enumerate(self._calls.entries())]:
            held["tool_calls"] = [*calls, *(delta.get("tool_calls") or ())]
        delta |= held

    def add_refused(self, generation: str) -> None:
        """llama.cpp's error has the text from where it failed, some of which it may have sent."""
        text = "".join(self._text)
        sent = text[text.find(generation[:8]) :] if generation[:8] in text else ""
        is_repeated = bool(sent) and generation.startswith(sent)
        self._text.append(
            generation[len(sent) :] if is_repeated else "\n" * bool(text) + generation
        )

    def reply(self, cut_off: bool) -> Reply:
        return Reply("".join(self._text), "".join(self._thoughts), self._calls.entries(), cut_off)

    def rest(self, outcome: Outcome) -> Json:
        """The delta with the text that has not flowed. A retry starts from what has."""
        note_reasoning("".join(self._own), outcome.reasoning)
        content = self._content.rest_of(outcome.content)
        reasoning = self._reasoning.rest_of(outcome.reasoning)
        self._content.start_again()
        self._reasoning.start_again()
        return self._delta(content, reasoning)


def as_events(completion: Json) -> list[str]:
    """A whole completion, for a caller that asked for a stream."""
    (choice,) = completion["choices"]
    delta = choice["message"]
    calls = [{**call, "index": at} for at, call in enumerate(delta["tool_calls"])]
    first = {"index": 0, "delta": {**delta, "tool_calls": calls}, "finish_reason": None}
    last = _ending({"index": 0, "finish_reason": choice["finish_reason"]})
    envelope = {**completion, "object": "chat.completion.chunk"}
    return [*(_dumps({**envelope, "choices": [one]}) for one in (first, last)), "[DONE]"]


def _has_news(choice: Json) -> bool:
    return any(value for key, value in choice.items() if key != "index")


def _says_something(choice: Json) -> bool:
    return any(value for key, value in (choice.get("delta") or {}).items() if key != "role")


def _ending(choice: Json) -> Json:
    return {"finish_reason": None, **choice, "delta": {}, "logprobs": None}


def _before_ending(choice: Json) -> Json:
    kept: Json = {key: choice[key] for key in ("index", "delta", "logprobs") if key in choice}
    return {**kept, "finish_reason": None}
