"""What each character of a reply is. It comes from the usual walk, which here also takes notes."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from ..lexer.marks import Mark, label_mark
from ..readers.candidates import Candidate
from ..readers.settings import Settings
from ..results.parts import Part, PartKind
from ..results.steps import Action, Final
from ..text.patterns import skip_space, skip_space_back
from .chain import Reader
from .outcome import decision_of, step_of
from .surroundings import are_adjacent, kept_end, past_markup
from .thoughts import Thoughts, opener_start
from .walk import Walk

_Markup = tuple[int, int, Mark]


class Piece(NamedTuple):
    """The `mark` of markup is its own, and that of a thought is its label."""

    kind: PartKind
    start: int
    end: int
    mark: Mark | None = None


class _NotedThoughts(Thoughts):
    def __init__(self, text: str, start: int) -> None:
        super().__init__(text, start)
        self.markup: list[_Markup] = []

    def cut(self, mark: Mark, start: int, end: int) -> None:
        super().cut(mark, start, end)
        end = mark.end if mark.role in ("question", "observation") else end
        self.markup.append((start, end, mark))


class _NotedWalk(Walk):
    thoughts: _NotedThoughts

    def __init__(self, text: str, settings: Settings, to_stop: bool) -> None:
        super().__init__(text, settings, to_stop)
        self.thoughts = _NotedThoughts(text, self.body.start)
        self.starts = [0]  # of each decision, before any were joined
        self.opener: Mark | None = None  # that of the best decision

    def _read(self, mark: Mark) -> None:
        best = self.ranking.best
        super()._read(mark)
        self.opener = self.opener if self.ranking.best is best else mark

    def _decides(self, reader: Reader, pos: int, found: Candidate | None) -> bool:
        if (decides := super()._decides(reader, pos, found)) and found:
            self.starts.append(found.start)
        return decides


class Layout:
    """A reply's `step`, the `decision` behind it with its `opener`, and the pieces of its text."""

    def __init__(self, text: str, settings: Settings, truncated: bool) -> None:
        self.text, self._tokens = text, settings.lexer.tokens
        self._walk = walk = _NotedWalk(text, settings, truncated)
        self.decision = decision_of(walk)
        self.step = step_of(walk, self.decision, truncated)
        self.opener = walk.opener if self.decision is walk.ranking.best else None
        self.body = walk.body

    @property
    def has_decision(self) -> bool:
        """Whether the model decided on something, readable or not."""
        return self.decision.start < self.body.end

    def parts(self) -> list[Part]:
        """White space around a piece is markup. Neighbours of one kind are one part, but calls."""
        text, starts = self.text, list[tuple[PartKind, int]]()
        for kind, start, end, _ in self.pieces():
            first = min(skip_space(text, start), end)
            last = skip_space_back(text, end) if first < end else end
            runs: list[tuple[PartKind, int, int]]
            runs = [("markup", start, first), (kind, first, last), ("markup", last, end)]
            for run, begin, stop in runs:
                if begin < stop and (run == "call" or not starts or starts[-1][0] != run):
                    starts.append((run, begin))
        ends = [*(start for _, start in starts[1:]), len(text)]
        return [
            Part(kind, text[start:end], (start, end))
            for (kind, start), end in zip(starts, ends, strict=False)
        ]

    def pieces(self) -> list[Piece]:
        """Those of the open text, with the decision and what is left over in their places."""
        return _overlaid(self.open_pieces(), list(self._decided()))

    def open_pieces(self) -> list[Piece]:
        """The reply as if nothing in it were a decision."""
        text, walk = self.text, self._walk
        marks = [*walk.thoughts.markup, *self._ends_of_turn()]
        draft = max((mark.start for *_, mark in marks if mark.role == "restart"), default=-1)
        kind: PartKind = "reasoning" if walk.source.settings.thinking or draft >= 0 else "thought"
        label, pos = None, int(text.startswith("\ufeff"))
        pieces = [Piece("markup", 0, pos)]
        for start, end, mark in marks:
            role = mark.role
            if start < pos or (start < draft and role not in ("think", "unthink", "turn")):
                continue
            pieces += Piece(kind, pos, start, label), Piece("markup", start, end, mark)
            pos, label = end, mark if role == "thought" else label if mark.fence else None
            if role == "question":
                pos = text.find("\n", end) % (len(text) + 1)
                pieces.append(Piece("dropped", end, pos))
            kind = "dropped" if role in ("observation", "end") else "thought"
            kind = "reasoning" if mark.opens_reasoning or start < draft else kind
        pieces.append(Piece(kind, pos, len(text), label))
        return [piece for piece in pieces if piece.start < piece.end]

    def _ends_of_turn(self) -> Iterator[_Markup]:
        end = self.body.end
        while (found := self._tokens.after(self.text, end))[1] and found[1].role == "end":
            mark = Mark("end", found[0], end := found[3])
            mark.token = found[1]
            yield mark.start, end, mark

    def _decided(self) -> Iterator[Piece]:
        """What the step makes of the text, in order."""
        step, decision = self.step, self.decision
        start, end, stop = decision.start, decision.end, self.end_of_turn()
        if self.has_decision:
            floor = max((to for _, to, _ in self._walk.thoughts.markup if to <= start), default=0)
            yield self._opener(floor, start)
        if isinstance(step, Action):
            yield from self._calls(step)
            rest = self._walk.ranking.rest
            is_remark = rest != end and "dropped_call" not in step.repairs
            if is_remark and len(step.calls) != self._walk.source.settings.max_calls:
                rest = max(end, self._walk.source.stub_from(end) if rest is None else rest)
                yield (closers := self._markup_after(end, rest))
                end = max(closers.end, rest)
        elif isinstance(step, Final):
            yield from self._answer(step.answer)
        else:
            yield Piece("dropped", start, max(start, stop))
            return
        if end < stop:
            yield (closers := self._markup_after(end, stop))
            yield Piece("dropped", closers.end, stop)

    def end_of_turn(self) -> int:
        """Where the tokens start that end the reply; its end if there are none."""
        ends = list(self._ends_of_turn())
        return ends[0][0] if ends and not self.text[ends[-1][1] :].strip() else len(self.text)

    def _opener(self, floor: int, pos: int) -> Piece:
        """The fence, after `floor`, that opens the decision at `pos`."""
        thought = self.text[floor:pos].rstrip()
        start = opener_start(thought)
        return Piece("markup", floor + start if start < len(thought) else pos, pos)

    def _markup_after(self, pos: int, stop: int) -> Piece:
        """Closers and punctuation. A remark on a line of its own keeps its first characters."""
        text = self.text
        end = min(past_markup(self._walk.source, pos, stop), stop)
        if end < stop and (line := text.rfind("\n", pos, end)) >= 0:
            end = max(line, min(kept_end(text, pos), end)) if "<" not in text[line:end] else end
        return Piece("markup", pos, max(pos, skip_space_back(text, end)))

    def _calls(self, step: Action) -> Iterator[Piece]:
        """All else in the decision is markup, but for the words between those that were joined."""
        pos, starts = self.decision.start, sorted(self._walk.starts)
        for start, end in dict.fromkeys(call.span for call in step.calls):
            opener = starts[bisect_right(starts, start) - 1]
            if pos < opener and not are_adjacent(self._walk.source, pos, opener):
                yield (closers := self._markup_after(pos, opener))
                pos = self._opener(closers.end, opener).start
            name = self._past_openers(start, end)
            yield from (Piece("markup", pos, name), Piece("call", name, pos := end))
        yield Piece("markup", pos, self.decision.end)

    def _past_openers(self, pos: int, end: int) -> int:
        """A call starts after its label, and after the tokens that do not hold its name."""
        text, start = self.text, pos
        label = self._walk.source.settings.vocabulary.label_at(text, pos)
        if label and label.role == "action":
            pos = label_mark(text, label, pos, False).end
        while (
            (found := self._tokens.after(text, pos))[1] and found[1].role == "call" and not found[2]
        ):
            pos = found[3]
        return pos if skip_space(text, pos) < end else start

    def _answer(self, answer: str) -> Iterator[Piece]:
        """An answer that was decoded, as from JSON, is the whole of its decision."""
        text, start, end = self.text, self.decision.start, self.decision.end
        _, opener, _, inside = self._tokens.after(text, start)
        if opener and opener.role == "final" and text.startswith(answer, skip_space(text, inside)):
            first = skip_space(text, inside)
        else:
            first = text.rfind(answer, start, end)
        first, last = (first, first + len(answer)) if first >= 0 else (start, end)
        yield from (Piece("markup", start, first), Piece("answer", first, last))
        yield Piece("markup", last, end)


def _overlaid(under: list[Piece], over: list[Piece]) -> list[Piece]:
    """Both are in order, and `under` covers the text."""
    pieces, pos, at = list[Piece](), 0, 0
    size = under[-1].end if under else 0
    for piece in [*over, Piece("markup", size, size)]:
        while pos < piece.start:
            while under[at].end <= pos:
                at += 1
            pieces.append(under[at]._replace(start=pos, end=min(under[at].end, piece.start)))
            pos = pieces[-1].end
        if pos < piece.end:
            pieces.append(piece._replace(start=pos))
            pos = piece.end
    return pieces
