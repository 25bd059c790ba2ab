"""Reading a reply as it arrives.

The scanner runs over a sliding window, to tell thought from answer and to notice where the step
may be settled. The step itself always comes from the chain, run on all the text so far: at the
end, and at such places while a budget lasts that keeps the total work linear.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ._chain import Chain
from ._labels import LEAD, Mark, fold_label
from ._patterns import lazy
from ._scanner import Scanner
from ._steps import Final, Step
from ._tokens import PARTIAL_TOKEN

if TYPE_CHECKING:
    from ._parser import Parser


@dataclass(slots=True)
class ThoughtDelta:
    """More of the thought. It is for display: the step's `thought` is the record."""

    text: str


@dataclass(slots=True)
class AnswerDelta:
    """More of the answer."""

    text: str


@dataclass(slots=True)
class Reset:
    """Discard the answer deltas so far: they were not the answer."""


Event = ThoughtDelta | AnswerDelta | Reset | Step

_LINE_HOLD = 100  # no label or fence is longer
_LINE_START = lazy(rf"{LEAD}(?:\d{{1,3}}\Z)?([^\n:：*(（】\]]*)([^:：]*)([:：]?)(.*)", 16)
_OPEN_FENCE = lazy(r"(?:`+|~+)[\w+#.-]{0,20}[ \t\r]*\Z")
_FENCE_LINES = lazy(r"(?m)^[ \t]*```\w*[ \t\r]*$")
_OPEN_VALUE = lazy(r"""[{｛\[]+\s*[\w$]*[ \t]?\Z""")
_MAY_SETTLE = frozenset({"observation", "question", "end", "final", "thought", "action"})


class Stream:
    """Reads one reply chunk by chunk, with no I/O. `step` is None until the step is out."""

    def __init__(self, parser: "Parser") -> None:
        if not hasattr(parser, "_settings"):
            raise TypeError(f"Stream takes a Parser, not {type(parser).__name__}")
        self.step: Step | None = None
        self._settings = settings = parser._settings
        self._scanner = Scanner(settings.vocabulary, "", settings.thinking)
        self._text = _Buffer()
        self._answer = _Buffer()  # the answer deltas since the last Reset
        self._space = _Buffer()  # white space that is sent only if more text follows it
        self._sent = 0  # the place in the scanner's window up to which text is dealt with
        self._line = 0  # where the last line starts in the window
        self._showing = "thought"  # "thought", "answer" or "nothing"
        self._blank = True  # nothing has been sent from this section yet
        self._decided = False
        self._early = not settings.rules and settings.prefer == "first"
        self._probe_due = False
        self._probed = 0  # the characters that all probes have read
        self._depth = self._next_depth_probe = 0

    def feed(self, chunk: str) -> list[Event]:
        """The events that this chunk brings. Once the step is out, chunks are ignored."""
        if not isinstance(chunk, str):
            raise TypeError(f"a chunk must be a str, not {type(chunk).__name__}: pass its text")
        if self.step or not chunk:
            return []
        self._text.add(chunk)
        size = self._text.size
        if size > self._settings.max_chars:
            return self.close()
        events = self._scan(chunk)
        if self._too_deep(chunk) and size >= self._next_depth_probe:
            self._next_depth_probe, self._probe_due = size + size // 2, True
        if self._probe_due and self._probed < 6 * size + 20_000:
            self._probe_due, self._probed = False, self._probed + size
            chain = Chain(self._text.value(), self._settings)
            step = chain.step(False)
            if chain.settled() and (self._early or getattr(step, "reason", "") == "too_deep"):
                events += self._finish(step)
        return events

    def close(self, truncated: bool = False) -> list[Event]:
        """The last events, ending with the step; none if it is already out."""
        if self.step:
            return []
        events: list[Event] = []
        scanner = self._scanner
        if self._showing == "thought" and self._text.size <= self._settings.max_chars:
            self._advance(len(scanner.text), events)
        return events + self._finish(Chain(self._text.value(), self._settings).step(truncated))

    def _finish(self, step: Step) -> list[Event]:
        """Make the answer deltas add up to the step, whatever the scanner took for the answer."""
        self.step = step
        sent, answer = self._answer.value(), step.answer if isinstance(step, Final) else ""
        events: list[Event] = []
        if not answer.startswith(sent):
            events, sent = [Reset()], ""
        if len(answer) > len(sent):
            events.append(AnswerDelta(answer[len(sent) :]))
        return [*events, step]

    def _too_deep(self, chunk: str) -> bool:
        """Whether so many brackets are open that the chain should be asked."""
        opened = chunk.count("[") + chunk.count("{") + chunk.count("(")
        if opened or self._depth:
            peak = self._depth + opened
            self._depth = max(0, peak - chunk.count("]") - chunk.count("}") - chunk.count(")"))
            return opened > 0 and peak > self._settings.max_depth
        return False

    def _scan(self, chunk: str) -> list[Event]:
        scanner = self._scanner
        if cut := scanner.forget(self._sent):
            self._sent, self._line = self._sent - cut, self._line - cut
        if "\n" in chunk:
            self._line = len(scanner.text) + chunk.rindex("\n") + 1
        scanner.text += chunk
        events: list[Event] = []
        while self._advance(self._limit(), events):
            pass  # a new section holds back other things
        return events

    def _advance(self, limit: int, events: list[Event]) -> bool:
        """Scan up to `limit` and send the text that is decided. True if there were marks."""
        scanner = self._scanner
        marked = False
        while mark := scanner.next(limit):
            self._send(mark.start, events)
            self._enter(mark, events)
            marked = True
        self._send(min(limit, scanner.undecided_from()), events)
        return marked

    def _limit(self) -> int:
        """Where the text begins that the next chunk could turn into a mark."""
        scanner = self._scanner
        text = scanner.text
        limit = len(text)
        tail = max(0, limit - 64)
        label = scanner.label
        line = max(self._line, label.end) if label and label.everyday else self._line
        if limit - line < _LINE_HOLD and line >= 0 and self._may_be_mark(text[line:]):
            limit = max(0, line - (line == self._line))
        found = PARTIAL_TOKEN.search(text, tail) or _OPEN_FENCE.search(text, tail)
        if not found and scanner.section != "final":
            found = _OPEN_VALUE.search(text, tail)
            limit = min(limit, self._inline_label_from(text))
        return min(limit, found.start()) if found else limit

    def _may_be_mark(self, line: str) -> bool:
        """Whether an unfinished line is, so far, the start of a label."""
        scanner = self._scanner
        if scanner.section == "reasoning" or (
            scanner.inner and not scanner.closer and line.strip()
        ):
            return not line
        found = _LINE_START.match(line)
        assert found
        word, gloss, colon, value = found.groups()
        key = fold_label(word)
        if not colon:
            return key in scanner.vocabulary.prefixes and len(gloss) < 24
        role = scanner.vocabulary.roles.get(key, ("",))[0]
        return bool(role) and (role == "action" or not value.strip("*_ "))

    def _inline_label_from(self, text: str) -> int:
        """Where a label in the middle of the last line may be starting."""
        start = max(self._sent, self._line, len(text) - 24)
        prefixes = self._scanner.vocabulary.prefixes
        for pos in range(start, len(text)):
            char = text[pos]
            if char.isalpha() and (char > "\u2000" or not text[pos - 1 : pos].isalpha()):
                if fold_label(text[pos:].rstrip("*:：")) in prefixes:
                    return pos - 2 * text.endswith("**", 0, pos)
        return len(text)

    def _enter(self, mark: Mark, events: list[Event]) -> None:
        role = mark.role
        self._sent = max(self._sent, mark.end)
        was = self._showing
        if role in _MAY_SETTLE and (self._decided or role == "end") and self._early:
            parallel = role in ("thought", "action") and was == "nothing" and self._calling
            self._probe_due = self._probe_due or not parallel
        if role == "restart":
            self._decided = False
        answered = bool(self._answer.size)
        if answered and (role == "restart" or (was == "answer" and role in ("final", "action"))):
            if role == "restart" or self._tentative:
                events.append(Reset())
                self._answer, self._decided, answered = _Buffer(), False, False
        explicit = role in ("action", "final", "tag") and not mark.tentative and not mark.fenced
        if role == "final" and not answered and (not self._explicit or not self._early):
            self._showing = "answer"
            self._tentative = not explicit
        elif role in ("thought", "think", "unthink", "restart", "turn") and not self._explicit:
            self._showing = "thought"
        else:
            self._showing = "nothing"
        if role in ("action", "final", "tag", "value", "input"):
            self._decided, self._calling = True, role == "input"
        self._explicit = role != "restart" and (self._explicit or explicit)
        self._space = _Buffer()
        if self._showing == "thought" and not self._blank and was == "thought":
            self._space.add("\n")
        self._blank = True

    _explicit = _tentative = _calling = False

    def _send(self, end: int, events: list[Event]) -> None:
        if end <= self._sent:
            return
        text, self._sent = self._scanner.text[self._sent : end], end
        if self._showing == "nothing":
            return
        if self._showing == "thought" and "```" in text:
            text = _FENCE_LINES.sub("", text)
        if self._blank:
            text = text.lstrip()
        shown = text.rstrip()
        if shown:
            self._blank = False
            space, self._space = self._space, _Buffer()
            if self._showing == "answer":
                events.append(AnswerDelta(space.value() + shown))
                self._answer.add(space.value() + shown)
            else:
                events.append(ThoughtDelta(space.value() + shown))
        if len(shown) < len(text):
            self._space.add(text[len(shown) :])


class _Buffer:
    """Text that grows by small pieces, without the memory of an object for each."""

    __slots__ = ("_blocks", "_pieces", "size")

    def __init__(self) -> None:
        self._blocks: list[str] = []
        self._pieces: list[str] = []
        self.size = 0

    def add(self, piece: str) -> None:
        self.size += len(piece)
        self._pieces.append(piece)
        if len(self._pieces) > 64:
            self._blocks.append("".join(self._pieces))
            self._pieces.clear()

    def value(self) -> str:
        return "".join(self._blocks + self._pieces)
