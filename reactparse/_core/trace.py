"""Cutting the log of a whole run into turns."""

import copy
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from .engine.chain import READERS_AT, read_first
from .engine.outcome import read_reply
from .lexer.cursor import Cursor
from .lexer.labels import Vocabulary
from .lexer.marks import Lexer, Mark
from .lexer.speakers import speeches
from .readers.settings import Settings
from .readers.source import Source
from .results.repairs import LimitReached
from .results.steps import Step, Unknown, from_dict
from .syntax.dialects import Dialect, written_labels
from .syntax.format import Format, around_hole
from .text.patterns import lazy, line_before, line_end, skip_space

_COLOUR = lazy(r"\x1b\[[0-9;?]{0,20}[A-Za-z]")
# LangChain's verbose log prints each reply in green, and what the tool returned right after it.
_GREEN_REPLY = lazy(r"\x1b\[32;1m\x1b\[1;3m([^\x1b]*)\x1b\[0m")
_CHAIN_LINE = lazy(r"(?m)^> (?:Entering new .{0,80}chain\.\.\.|Finished .{0,80}chain\.)[ \t\r]*$")
_OBSERVATION_LABEL = lazy(r"Observation ?\d*:")
_CALL_OR_JSON = lazy(r"[{`]|[^\n]{0,80}[(\[:]")
_BEGINS_A_TURN = ("thought", "action", "final", "call", "think", "turn", "question", "code")


@dataclass(slots=True)
class Turn:
    """One step of a run, and what came back: None if nothing did."""

    step: Step
    observation: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """A JSON-ready form, which `Turn.from_dict` reverses."""
        return {"step": self.step.to_dict(), "observation": self.observation}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Turn":
        """The turn that `to_dict()` or `reactparse trace --json` stored."""
        if not isinstance(data, Mapping):
            raise TypeError(
                f"Turn.from_dict takes a dict, not {type(data).__name__}: use json.loads first"
            )
        step, observation = data.get("step"), data.get("observation")
        if not isinstance(step, Mapping):
            raise ValueError(f"not a stored turn: 'step' must be an object, in {data!r:.60}")
        if not isinstance(observation, str | None):
            raise ValueError(f"not a stored turn: 'observation' cannot be {observation!r:.60}")
        return cls(from_dict(step), observation)


def labels_results(format: Format) -> bool:
    """Whether our prompts put a tool's result after "Observation:", as with no format.

    They do if it has no `observation`, or only a turn's header, which has no place in a message.
    """
    opener, closer = around_hole(format.observation)
    return not closer and (not opener or opener.startswith("<|"))


def read_trace(log: str, settings: Settings) -> Iterator[Turn]:
    if _GREEN_REPLY.search(log):
        yield from _turns(_coloured_pairs(log), settings)
        return
    for own, others in speeches(_CHAIN_LINE.sub("", _COLOUR.sub("", log)), settings.lexer.tokens):
        turns = list(_turns(_Log(own, settings).pairs(), settings))
        if turns and others is not None and turns[-1].step.kind != "final":
            turns[-1].observation = _Log(others, settings).as_observation()
        yield from turns


def _turns(pairs: Iterator[tuple[str, str | None]], settings: Settings) -> Iterator[Turn]:
    for text, observation in pairs:
        step = read_reply(text, settings)
        nothing = isinstance(step, Unknown) and step.reason in ("empty", "no_decision")
        if observation is not None or not nothing or step.thought:
            yield Turn(step, observation)


def _coloured_pairs(log: str) -> Iterator[tuple[str, str | None]]:
    replies = _GREEN_REPLY.finditer(log)
    reply = next(replies, None)
    while reply:
        following = next(replies, None)
        after = _COLOUR.sub("", log[reply.end() : following.start() if following else None])
        finished = _CHAIN_LINE.search(after)
        after = after[: finished.start() if finished else None].strip()
        after = after.removesuffix("Thought:").rstrip()
        if label := _OBSERVATION_LABEL.match(after):
            after = after[label.end() :].lstrip()
        yield reply[1], after if after or label or (following and not finished) else None
        reply = following


class _Log:
    """A turn runs to an observation, or past an answer; an observation runs to the next step."""

    def __init__(self, log: str, settings: Settings) -> None:
        one_call = copy.copy(settings)
        one_call.max_calls = 1  # enough to know a step by
        self._log, self._source = log, Source(log, one_call)
        self._source.marks_left = math.inf  # the limit is on a reply, and not on a log
        self._cursor = Cursor(_lexer_for_logs(settings), log, thinking=False)
        self._unread = 0  # readers have met a limit before this place

    def pairs(self) -> Iterator[tuple[str, str | None]]:
        log, start = self._log, 0
        mark = self._next()
        while start < len(log):
            end, mark = self._turn(mark)
            text, start, observations = log[start:end], end, []
            while mark and mark.role == "observation":
                observation, start, mark = self._observation(mark)
                observations.append(observation)
            yield text, "\n".join(observations) if observations else None

    def as_observation(self) -> str:
        """All of the log, less the label or the tags that make it one or several observations."""
        mark, start, found = self._next(), 0, list[str]()
        while mark and mark.role == "observation" and not self._log[start : mark.start].strip():
            if not (mark.token and mark.token.closers):
                start = mark.end
                break
            observation, start, mark = self._observation(mark)
            found.append(observation)
        return "\n".join([*found, self._log[start:].strip()]).strip()

    def _next(self) -> Mark | None:
        return self._cursor.next(len(self._log))

    def _turn(self, mark: Mark | None) -> tuple[int, Mark | None]:
        """Where the turn ends that `mark` is the first mark of, and the mark there."""
        decided = answered = False
        while mark:
            role = mark.role
            if role == "observation" and (decided or not mark.tentative):
                return mark.start, mark
            if role in ("question", "thought", "action", "think"):
                if answered or (decided and role == "question"):
                    return mark.start, mark
            end = self._step_end(mark)
            if end:
                self._cursor.move(end)
                if mark.fence:
                    self._cursor.leave_fence()
            decided = decided or bool(end) or role == "action"
            answered = answered or (role == "final" and not mark.tentative)
            mark = self._next()
        return len(self._log), None

    def _observation(self, opener: Mark) -> tuple[str, int, Mark | None]:
        """What a tool returned, where the text after it starts, and the next mark."""
        log = self._log
        if opener.token and opener.end >= self._unread:
            closer = opener.token.closer.search(log, opener.end)
            if closer:
                self._cursor.move(closer.end())
                return log[opener.end : closer.start()].strip(), closer.end(), self._next()
            self._unread = opener.end if self._afford(len(log) - opener.end) else len(log)
        end = len(log)
        while (mark := self._next()) and not self._ends_observation(mark):
            end = min(end, mark.start) if mark.role == "end" else end
        start = _fence_before(log, mark.start) if mark else len(log)
        return log[opener.end : min(end, start)].strip(), start, mark

    def _ends_observation(self, mark: Mark) -> bool:
        role = mark.role
        if mark.tentative:
            return False
        if role == "action":
            return _is_action(self._source, mark)
        if role in ("json", "bare", "element"):
            at_line = not line_before(self._log, mark.start).strip()
            return at_line and bool(self._step_end(mark, failures=False))
        nameless = self._source.settings.default_tool is not None
        return role == "observation" or (role in _BEGINS_A_TURN and (role != "code" or nameless))

    def _step_end(self, mark: Mark, failures: bool = True) -> int:
        """The end of the decision at this mark, or 0."""
        if mark.role not in READERS_AT or mark.start < self._unread:
            return 0
        try:
            _, found = read_first(self._source, mark)
        except (LimitReached, RecursionError):  # the rest of the line would only meet it again
            end = line_end(self._log, mark.end, len(self._log))
            self._unread = end if self._afford(1000) else len(self._log)
            return mark.end * failures
        if found and not found.decides:
            self._cursor.move(found.end, False)
        return found.end if found and found.decides and (failures or not found.failure) else 0

    def _afford(self, characters: int) -> bool:
        try:
            self._source.spend(characters)
        except LimitReached:
            return False
        return True


def _lexer_for_logs(settings: Settings) -> Lexer:
    outline, lexer = settings.outline, settings.lexer
    if not (outline and labels_results(outline.format)):
        return lexer
    label = Dialect("results", observation=[written_labels(settings.dialect)["observation"]])
    return Lexer(Vocabulary([label]), lexer.tokens, settings.find_tool, outline.call_line)


def _fence_before(log: str, pos: int) -> int:
    """A fenced step begins at its fence."""
    above = line_before(log, pos - 1) if pos else ""
    return pos - 1 - len(above) if above.startswith("```") and log[pos] in "{[" else pos


def _is_action(source: Source, label: Mark) -> bool:
    """What a tool returned may say "Action: login failed". A step goes on with an input."""
    text = source.text
    start = skip_space(text, label.end)
    if _CALL_OR_JSON.match(text, start):
        return True
    below = skip_space(text, line_end(text, start, 200))
    following = source.settings.vocabulary.label_at(text, below)
    return below == len(text) or (
        following is not None and following.role in ("input", "observation")
    )
