"""Reading a reply as it arrives.

The step always comes from the engine, run on all the text so far: at the end, and where a mark
says that it may be settled, while a budget lasts that keeps the total work linear.
"""

from typing import TYPE_CHECKING, Any, Generic, Literal, Protocol, TypeVar, overload

from .deltas.calls import CallFollower
from .deltas.prose import ProseDeltas
from .deltas.steps import StepDeltas
from .engine.outcome import probe_reply, read_reply
from .readers.settings import Settings
from .results.events import AnswerDelta, CallDelta, Delta, Reset, ThoughtDelta
from .results.steps import Action, Final, Step
from .text.buffer import Buffer

Event = Delta | Step
if TYPE_CHECKING:
    import typing_extensions

    _E = typing_extensions.TypeVar("_E", default=Event)  # a bare `Stream` has no CallDelta
else:
    _E = TypeVar("_E")

_BRACKET_SIGNS = frozenset("[]{}()")


class _Parser(Protocol):
    _settings: Settings


class Stream(Generic[_E]):
    """Reads one reply chunk by chunk, with no I/O. `step` is None until the step is out.

    With `calls`, there are also deltas of the calls, for display.
    """

    @overload
    def __init__(
        self: "Stream[Event]", parser: _Parser, *, calls: Literal[False] = ...
    ) -> None: ...
    @overload
    def __init__(self: "Stream[Event | CallDelta]", parser: _Parser, *, calls: bool) -> None: ...
    def __init__(self, parser: _Parser, *, calls: bool = False) -> None:
        if not hasattr(parser, "_settings"):
            raise TypeError(f"Stream takes a Parser, not {type(parser).__name__}")
        self.step: Step | None = None
        self._settings = settings = parser._settings
        self._calls = CallFollower(settings) if calls else None
        self._deltas = StepDeltas(settings, self._calls)
        is_prose = settings.plain_text == "final" and not settings.rules
        self._prose = ProseDeltas(settings) if is_prose else None  # until the reply is a step
        self._text = Buffer()
        self._settles_early = not settings.rules and settings.prefer == "first"
        self._probed = 0  # the characters that probes at likely places have read
        self._depth = self._next_depth_probe = self._next_probe = 0

    def feed(self, chunk: str) -> list[_E]:
        """The events that this chunk brings. Once the step is out, chunks are ignored."""
        if not isinstance(chunk, str):
            raise TypeError(f"a chunk must be a str, not {type(chunk).__name__}: pass its text")
        if self.step or not chunk:
            return []
        text, deltas = self._text, self._deltas
        text.add(chunk)
        if text.size > self._settings.max_chars:
            return self._finish(read_reply(text.value(), self._settings))
        events: list[Any] = []
        flooded = (self._prose or deltas).is_flooded
        if not flooded:
            events = self._feed_prose(self._prose, chunk) if self._prose else deltas.feed(chunk)
        deep = flooded or (not _BRACKET_SIGNS.isdisjoint(chunk) and self._may_be_too_deep(chunk))
        if (deep or deltas.likely_settled or deltas.maybe_settled) and self._probe_is_due(deep):
            step, is_over = probe_reply(text.value(), self._settings, self._settles_early)
            if step:
                return events + self._finish(step)
            deltas.not_settled(is_over)
        return events

    def _feed_prose(self, prose: ProseDeltas, chunk: str) -> list[Delta | CallDelta]:
        """When the prose is over, what was shown of it is taken back, and was a thought."""
        events = [] if prose.over else prose.feed(chunk)
        if prose.ended:
            self._deltas.likely_settled = True
        elif prose.over:
            self._prose, text = None, self._text.value()
            events += [Reset()] * bool(prose.answer.size)
            again = self._deltas.feed(text[: prose.pos])
            events += (e for e in again if not (isinstance(e, ThoughtDelta) and e.reasoning))
            events += self._deltas.feed(text[prose.pos :])
        return events

    def _probe_is_due(self, deep: bool) -> bool:
        """Likely places share a budget of twice the text; others wait until it has doubled."""
        deltas, size = self._deltas, self._text.size
        if deep and size >= self._next_depth_probe:
            self._next_depth_probe = 2 * size
        elif not self._settles_early:
            return False
        elif deltas.likely_settled and self._probed < 2 * size + 20_000:
            self._probed += size
        elif deltas.maybe_settled and size >= self._next_probe:
            self._next_probe = 2 * size if size > 1_000 else 0
        else:
            return False
        return True

    def close(self, truncated: bool = False) -> list[_E]:
        """The last events, ending with the step; none if it is already out."""
        if self.step:
            return []
        step = read_reply(self._text.value(), self._settings, truncated)
        window = self._prose or self._deltas
        held: list[Any] = [] if window.is_flooded else window.flush()
        return held + self._finish(step)

    def _finish(self, step: Step) -> list[_E]:
        """Make the answer deltas add up to the step, whatever was taken for the answer."""
        self.step = step
        sent = (self._prose or self._deltas).answer.value()
        answer = step.answer if isinstance(step, Final) else ""
        events: list[Any] = []
        if not answer.startswith(sent):
            events, sent = [Reset()], ""
        if len(answer) > len(sent):
            events.append(AnswerDelta(answer[len(sent) :]))
        if self._calls and isinstance(step, Action):
            events += self._calls.missed(step)
        events.append(step)
        return events

    def _may_be_too_deep(self, chunk: str) -> bool:
        opened = chunk.count("[") + chunk.count("{") + chunk.count("(")
        peak = self._depth + opened
        self._depth = max(0, peak - chunk.count("]") - chunk.count("}") - chunk.count(")"))
        return opened > 0 and peak > self._settings.max_depth
