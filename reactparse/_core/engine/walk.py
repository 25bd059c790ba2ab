"""One pass over a reply: the cursor finds the marks, readers read them, and the best is kept."""

import logging

from ..lexer.cursor import Cursor
from ..lexer.marks import ANSWER_TEXT, Mark
from ..readers.candidates import EXPLICIT, QUOTED, Candidate
from ..readers.formatted import read_formatted
from ..readers.prose import Body
from ..readers.settings import Settings
from ..readers.source import Source
from ..syntax.rows import Delimiters
from ..text.patterns import skip_space
from .chain import READERS_AT, Reader, read_at, read_first
from .decide import decide
from .evidence import weigh_evidence
from .intent import may_be_attempt, weigh_made_up, weigh_place
from .ranking import Ranking
from .surroundings import are_adjacent, ends_in_closer, weigh_unlabelled
from .thoughts import Thoughts

LOG = logging.getLogger("reactparse")


class Walk:
    """With `to_stop`, the pass goes on to the end of the turn even after a failure."""

    __slots__ = (
        *("_cursor", "_opened", "_to_stop", "body", "log", "ranking", "reasoned", "source"),
        *("_erased", "_made_up", "_passed", "knows_reasoning", "met_open", "thoughts"),
        "_result_closers",
    )

    def __init__(self, text: str, settings: Settings, to_stop: bool) -> None:
        self.source = Source(text, settings)
        self._cursor = cursor = Cursor(settings.lexer, text, settings.thinking)
        self._to_stop = to_stop
        self.log = LOG if LOG.isEnabledFor(logging.DEBUG) else None
        self.body = Body(cursor.pos, len(text))
        self.thoughts = Thoughts(text, cursor.pos)
        self.ranking = Ranking(self.source)
        self._passed: Mark | None = None  # the last action label or object that decided nothing
        self._made_up: tuple[Mark, Mark | None] | None = None  # a made-up turn, and that attempt
        self._result_closers: Delimiters = ()  # of a result that is open before any decision
        self._erased: Candidate | None = None  # a decision between two closers of reasoning
        self._opened = 0  # where the last reasoning starts
        self.reasoned = 0 if settings.thinking else -1  # and where the first does
        # Until this, a lone closer may still come and make reasoning of all before it.
        self.knows_reasoning = settings.thinking is not None
        self.met_open = False  # whether a payload ran into the end, so that its text was walked

    @property
    def in_reasoning(self) -> bool:
        return self._cursor.reasoning is not None

    def run(self) -> Candidate | None:
        self._walk()
        best, rules = self.ranking.best, self.source.settings.rules
        if best and self._erased and self._erased.calls not in ([], best.calls):
            best.repairs.add(
                "dropped_call", self.source.text[self._erased.start : self._erased.end]
            )
        if best and not rules:
            return best
        if self.in_reasoning:
            best = best or self._call_in_reasoning()
            self.body.reasoning = [*self.body.reasoning, (self._opened, self.body.end)]
        self.body.in_fence = bool(self._cursor.context.fence)
        last_resorts = [] if best or self.in_reasoning else READERS_AT["last"]
        for reader in (READERS_AT["first"] if rules else []) + last_resorts:
            found = read_at(reader, self.source, self.body)
            if self._decides(reader, self.body.start, found):
                return found
        return best

    def _walk(self) -> None:
        size, goes_on = len(self.source.text), False
        while mark := self._next(size):
            role, ranking = mark.role, self.ranking
            if role == "end":
                self.body.end = mark.start
                ranking.stop_at(mark)
                return
            if (best := ranking.best) and not ranking.stop and ranking.ends_turn(best, mark):
                ranking.stop_at(mark)
            if ranking.stop and self.knows_reasoning and not self._reads_on():
                return
            if ranking.stop and not (goes_on := goes_on or self._matters(mark.start)):
                return
            if role in READERS_AT:
                self._read(mark)
            else:
                goes_on = goes_on and role != "restart"
                self._note(mark)
            if (best := ranking.best) and best.failure and best.rank == EXPLICIT:
                if not self._to_stop and not (goes_on := goes_on or self._matters(mark.start)):
                    return

    def _next(self, stop: int) -> Mark | None:
        met = self._cursor.marks
        mark = self._cursor.next(stop)
        self.source.count_marks(self._cursor.marks - met)
        return mark

    def _reads_on(self) -> bool:
        """Whether an option asks for what follows the end of the turn."""
        settings, best = self.source.settings, self.ranking.best
        return bool(settings.rules) or (settings.prefer == "final" and not (best and best.answer))

    def _matters(self, pos: int) -> bool:
        """Whether the text from `pos` could still change a decision that is made."""
        if self._reads_on():
            return True
        text, settings = self.source.text, self.source.settings
        self.source.spend((len(text) - pos) // 16)
        return (
            settings.thinking is None
            and self.source.tokens.lone_closer.search(text, pos) is not None
        )

    def _read(self, mark: Mark) -> None:
        reader, found = read_first(self.source, mark)
        if found and found.decides:
            best = self.ranking.best
            weigh_place(found, self.source, self.body, mark, bool(best and best.calls))
            if mark.role in ("json", "bare") and reader is not read_formatted:
                weigh_unlabelled(found, self.source, self.body)
        if mark.label:
            self.body.note_label(mark)
        if not self._decides(reader, mark.start, found) or not found:
            if may_be_attempt(self.source.text, mark, self.body):
                self._passed = mark
            if found:
                self._cursor.move(found.end, False)
            if (mark.fence and not mark.context.example) or (mark.token and not mark.inline):
                self.thoughts.cut(mark, mark.start, self._cursor.pos)
            elif mark.token and mark.token.special:
                self.thoughts.cut(mark, mark.start, self._cursor.pos)
            return
        if self._made_up:
            weigh_made_up(found, self.source.text, *self._made_up)
        self._cursor.move(found.end, found.rank != QUOTED)
        if best := self.ranking.best:
            self.ranking.take(best, found, mark)
        else:
            self.ranking.best = found
        if mark.fence:
            self._cursor.leave_fence()
        elif found.answer and mark.token and mark.role == "final":
            self._after_tagged_answer(found, mark, mark.token.special)

    def _decides(self, reader: Reader, pos: int, found: Candidate | None) -> bool:
        decides = found is not None and found.decides and decide(found, self.source.settings)
        if found and decides:
            weigh_evidence(found, self.source)
            self.met_open |= found.failure is not None and found.failure.reason == "truncated"
        if self.log:
            verdict = "read a decision" if decides else "passed: no decision of its kind there"
            if found and found.failure:
                verdict = f"refused: {found.failure.reason}"
            seen = self.source.text[pos : pos + 40]
            self.log.debug("%s at %d %r %s", reader.__name__[5:], pos, seen, verdict)
        return decides

    def _after_tagged_answer(self, found: Candidate, mark: Mark, special: bool) -> None:
        """A model's message to the user is thought if calls follow. An XML answer ends the turn."""
        answer = found.answer or ""
        if special:
            self.thoughts.cut(mark, mark.start, mark.end)
            self.thoughts.cut(
                mark, self.source.text.find(answer, mark.end) + len(answer), found.end
            )
        elif found.closed and found.rank != QUOTED:
            self.ranking.stop_at(Mark("end", found.end, found.end))

    def _note(self, mark: Mark) -> None:
        """A mark that no reader reads."""
        role, body, text = mark.role, self.body, self.source.text
        if role in ("observation", "question") and not (mark.tentative or self.ranking.best):
            self._note_turn(mark)
        elif mark.token and mark.token.text in self._result_closers:
            self._close_result()
        self.knows_reasoning = self.knows_reasoning or role in ("unthink", "restart")
        if mark.label:
            body.note_label(mark)
        elif role == "think":
            self._opened = mark.start
            self.reasoned = mark.start if self.reasoned < 0 else self.reasoned
        elif role == "unthink":
            self._after_reasoning(mark)
        elif role == "restart":
            if self.reasoned >= 0:
                self._erased = self._erased or self.ranking.best
            self.ranking = Ranking(self.source)
            self.body, self.reasoned = Body(mark.end, body.end), 0
            self._passed, self._made_up, self._result_closers = None, None, ()
        elif role == "strange":
            body.strange = body.strange or text[mark.start : mark.end]
            return
        elif role == "turn" and skip_space(text, body.start) >= mark.start:
            body.start = mark.end
        elif mark.token and mark.token.closes_call and not body.remains:
            body.remains = mark
        if self.ranking.best and (role == "thought" or role == "think"):
            self.ranking.rest_at(mark)
        self.thoughts.cut_at(mark)

    def _note_turn(self, turn: Mark) -> None:
        """A reply may open with the last question or result. After its words, one is made up."""
        if turn.token:
            self._result_closers = turn.token.closers
        if self._made_up and self._made_up[1]:
            return
        if self._passed or self.thoughts.has_words(self.body.start, turn.start):
            self._made_up, self._passed = (turn, self._passed), None

    def _close_result(self) -> None:
        """A call between the tags of a result is that result's text."""
        best, self._result_closers = self.ranking.best, ()
        if best and best.calls and not self.ranking.stop:
            best.repairs.add("talked_about")

    def _after_reasoning(self, closer: Mark) -> None:
        """The body starts after it, but for rules, which also read what stands before."""
        body, source = self.body, self.source
        if source.settings.rules and skip_space(source.text, body.start) < self._opened:
            spans = body.reasoning if isinstance(body.reasoning, list) else []
            spans.append((self._opened, closer.end))
            body.reasoning = spans
        else:
            self.body = Body(closer.end, body.end)

    def _call_in_reasoning(self) -> Candidate | None:
        """The one exception: whole tagged calls that end the reply inside unclosed reasoning."""
        source, text, pos = self.source, self.source.text, self._opened
        if not ends_in_closer(source, also="}"):
            return None
        run, end = None, len(text)
        while mark := source.lexer.next(text, pos, len(text), ANSWER_TEXT):
            pos, end = mark.end, mark.start if mark.role == "end" else len(text)
            if mark.role != "call":
                continue
            reader, found = read_first(source, mark)
            if found and self._decides(reader, mark.start, found):
                follows = run and run.calls and are_adjacent(source, run.end, found.start)
                run = run if run and follows and self.ranking.join(run, found) else found
                pos = max(pos, found.end)
        if not (run and run.calls and run.closed and skip_space(text, run.end) >= end):
            return None
        run.repairs.add("call_in_reasoning")
        self.ranking.rest = end
        return run
