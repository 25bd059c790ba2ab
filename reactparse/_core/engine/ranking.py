"""Which decision wins: the earliest of the best rank, joined by the calls that follow it."""

from ..lexer.marks import Mark
from ..readers.candidates import ASIDE, EXPLICIT, IMPLICIT, QUOTED, Candidate
from ..readers.source import Source
from ..results.repairs import Refusal
from .surroundings import are_adjacent, holds_a_call, is_observed


class Ranking:
    """Takes a reply's decisions in order, and keeps the `best`.

    `stop` is the mark that ended the turn after it. `rest` is where the text begins that belongs
    to a later round, or None.
    """

    __slots__ = ("_settings", "_source", "_surplus_end", "_text", "best", "rest", "stop")

    def __init__(self, source: Source) -> None:
        self._source, self._text, self._settings = source, source.text, source.settings
        self.best: Candidate | None = None
        self.stop: Mark | None = None
        self.rest: int | None = None
        self._surplus_end = 0  # that of the last call past `max_calls`

    def stop_at(self, mark: Mark) -> None:
        self.stop = self.stop or mark
        self.rest_at(mark)

    def rest_at(self, mark: Mark) -> None:
        self.rest = mark.start if self.rest is None else self.rest

    def ends_turn(self, best: Candidate, mark: Mark) -> bool:
        """An observation or a question does; and a label does where no more calls can follow."""
        role = mark.role
        if role == "observation" or role == "question":
            return not holds_a_call(self._source, mark)
        if not mark.label:
            return False
        if best.answer:
            return best.rank == EXPLICIT or (role == "thought" and not mark.context.fence)
        if best.rank != EXPLICIT:
            return False
        if role == "action" and len(best.calls) == self._settings.max_calls:
            self._weigh_gap(best, mark.start)
            return True
        return role == "final" and not mark.tentative

    def _weigh_gap(self, best: Candidate, start: int) -> None:
        """Words before a call that is one too many may put it in the place of the last."""
        if not are_adjacent(self._source, best.end, start):
            if not is_observed(self._source, best.end, start):
                best.repairs.add("dropped_call", self._text[start : start + 200])

    def take(self, best: Candidate, new: Candidate, mark: Mark) -> None:
        over = self.stop or is_observed(self._source, best.end, new.start)
        if over or (new.answer and not best.answer and new.rank >= best.rank):
            self._later_round(best, new, mark)
        elif best.calls and not new.answer and self.join(best, new):
            self.rest = None
        elif new.rank < best.rank:
            differs = best.calls != new.calls if best.calls else best.rank == IMPLICIT
            is_draft = best.format == "code" and best.rank != ASIDE and not new.answer
            if differs and not (best.answer or is_draft):
                new.repairs.add("dropped_call", self._text[best.start : best.end])
            self.best, self.rest = new, None
        elif new.format == "code":
            if best.format == "code" and new.rank == best.rank:
                best.calls, best.answer = [], None
                best.failure = Refusal("malformed", "several_blocks")
        elif not (new.answer or best.failure):
            code = "repeated_call" if new.calls == best.calls != [] else "dropped_call"
            best.repairs.add(code, self._text[new.start : new.end])

    def _later_round(self, best: Candidate, new: Candidate, mark: Mark) -> None:
        if best.rank == EXPLICIT:
            self.stop_at(mark)
        self.rest_at(mark)
        if self._settings.prefer == "final" and new.answer and not best.answer:
            new.repairs.add("skipped_action")
            self.best, self.stop, self.rest = new, None, None

    def join(self, best: Candidate, new: Candidate) -> bool:
        """Add the new calls if they are parallel to the best. One bad call spoils them all."""
        if best.rank == QUOTED or best.format == "code" or new.format == "code":
            return False
        adjacent = are_adjacent(self._source, max(best.end, self._surplus_end), new.start)
        if new.rank != best.rank or new.rank >= IMPLICIT:
            formats = {best.format, new.format}
            if not adjacent or ("lines" in formats and len(formats) > 1 and not new.failure):
                return False  # after labelled lines, it may well be the same call once more
            if new.calls == best.calls and (new.rank != best.rank or len(formats) > 1):
                return False  # in another form, it is
        limit = self._settings.max_calls
        if len(best.calls) == limit:
            if not (adjacent or self._surplus_end):
                self._weigh_gap(best, new.start)
            self._surplus_end = new.end
            return True
        if not adjacent or new.thought:
            best.repairs.add("joined_calls", self._text[new.start : new.end])
        if new.repairs:
            best.repairs.update(new.repairs)
        if new.failure:
            best.calls, best.failure = [], new.failure
        best.calls += new.calls
        best.distinct += new.distinct
        best.end, best.closed = new.end, new.closed
        if new.rank < best.rank:
            best.rank = new.rank
        if limit and len(best.calls) > limit:
            del best.calls[limit:], best.distinct[limit:]
            best.end = best.calls[-1].span[1]
        return True
