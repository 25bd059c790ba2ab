"""Telling thought from answer, and from calls, while a reply arrives."""

from ..engine.surroundings import awaits_more
from ..lexer.marks import Mark
from ..lexer.payloads import Payload
from ..readers.candidates import EXPLICIT, rank_of
from ..readers.settings import Settings
from ..results.events import AnswerDelta, CallDelta, Delta, Reset, ThoughtDelta
from ..text.buffer import Buffer
from ..text.patterns import lazy, line_end, skip_space
from .calls import CallFollower, awaits_name
from .window import MAX_LABEL, Window

_FENCE_LINES = lazy(r"(?m)^[ \t]*```\w*[ \t\r]*$")
_THOUGHT_ROLES = ("thought", "think", "unthink", "restart", "turn")
_DECIDING_ROLES = ("action", "final", "call", "element", "json", "bare")


class StepDeltas(Window):
    """`likely_settled` is set at a mark that ends most decisions, `maybe_settled` at others."""

    def __init__(self, settings: Settings, calls: CallFollower | None) -> None:
        super().__init__(settings)
        self.likely_settled = self.maybe_settled = False
        self._calls = calls
        self._payload: Payload | None = None  # the answer that is being sent
        self._opener: Mark | None = None  # that of an answer which may yet turn out to be a step
        self._action: Mark | None = None  # a label whose name has not been looked at
        self._end: Mark | None = None  # the last token that ends the turn
        self._muted = False  # until a closer of reasoning
        self._showing: type[ThoughtDelta | AnswerDelta] | None = ThoughtDelta
        self._decided = False  # there has been something that may be a decision
        self._explicit = False  # and no later label can replace it
        self._finishing = False  # the last action's name stands for an answer

    def not_settled(self, is_over: bool) -> None:
        """Wait for the next mark; but a token that ends the turn is in doubt only for a while.

        If the turn `is_over`, what follows is made up, and is not shown.
        """
        self.maybe_settled, self._muted = False, is_over
        self.likely_settled = self._end is not None and awaits_more(self._cursor.text, self._end)

    def flush(self) -> list[Delta | CallDelta]:
        text, line = self._cursor.text, self._line
        if line > self._sent and self._settings.vocabulary.is_stub(text[line:]):
            self._cursor.text = text[:line]
        is_call = self._calls and not (self._showing or self._opener)
        return super().flush() if self._showing is ThoughtDelta or is_call else []

    def _section(self) -> str:
        if self._cursor.reasoning:
            return "reasoning"
        return "answer" if self._payload else "open" if self._showing else "hidden"

    def _waits(self) -> bool:
        return self._opener is not None

    def _may_become_mark(self, text: str, pos: int, section: str) -> bool:
        if self._calls and section in ("open", "hidden") and awaits_name(self._tokens, text, pos):
            return True
        return super()._may_become_mark(text, pos, section)

    def _skip(self) -> None:
        self._cursor.skip(self._sent)
        if self._payload:
            self._payload.pos = max(self._payload.pos, self._sent)

    def _forget(self, size: int) -> None:
        self._name_action(len(self._cursor.text))
        super()._forget(size)
        if self._end:
            self._end.end = max(0, self._end.end - size)
        if self._payload:
            self._payload.forget(size)

    def _advance(self, limit: int) -> bool:
        text = self._cursor.text
        if self._opener:
            return self._open_answer(self._opener, limit)
        if payload := self._payload:
            mark = payload.next(text, limit)
            self._cursor.marks, payload.marks = self._cursor.marks + payload.marks, 0
        else:
            mark = self._cursor.next(limit)
        if not mark:
            self._send(min(limit, self._payload.undecided_from(text)) if self._payload else limit)
            return False
        self._send(mark.start)
        if self._payload:
            self._cursor.move(mark.start)
            self._payload, self._showing, self.likely_settled = None, None, True
        else:
            self._enter(mark)
        return True

    def _enter(self, mark: Mark) -> None:
        role, was = mark.role, self._showing
        if self._muted and role not in ("restart", "unthink"):
            return
        self._muted = False
        if self._calls:
            self._events += self._calls.mark(mark, self._cursor.text[self._sent : mark.end])
            self._sent = max(self._sent, mark.end) if self._calls.in_input else self._sent
        if role in ("strange", "code") or (role == "fence" and mark.context.example):
            return
        self._sent, self._private = max(self._sent, mark.end), mark.opens_reasoning
        self._name_action(mark.start)
        self._note_settling(role)
        if mark.token and role in ("end", "observation"):
            self._end = mark
        if mark.token or role == "unthink" or (role == "final" and mark.tentative):
            self._new_line_after(mark)
        if role == "restart":
            self._decided = self._explicit = False
        if (
            self.answer.size
            and not self._explicit
            and role in ("restart", "final", "action", "call")
        ):
            self._events.append(Reset())
            self.answer = Buffer()
        may_answer = not self._explicit or self._settings.prefer == "final"
        is_answer = role == "final" or (role == "input" and self._finishing)
        if is_answer and (may_answer or self._finishing) and not self.answer.size:
            self._opener, self._showing = mark, None
        elif role not in ("fence", "close"):
            self._showing = ThoughtDelta if role in _THOUGHT_ROLES and not self._explicit else None
        if role in _DECIDING_ROLES:
            self._decided, self._finishing = True, False
            self._action = mark if role == "action" and may_answer else None
            if role in ("call", "element") or (role == "final" and mark.label):
                self._explicit = self._explicit or rank_of(mark) == EXPLICIT
        self._space = ["\n"] if self._showing is was is ThoughtDelta and not self._blank else []
        self._blank = True

    def _note_settling(self, role: str) -> None:
        if role in ("end", "observation") or (self._decided and role in ("question", "final")):
            self.likely_settled = True
        elif self._decided and role in ("thought", "action"):
            self.maybe_settled = True

    def _name_action(self, stop: int) -> None:
        """Once the name after an action label is whole, it says what may follow."""
        if label := self._action:
            text, self._action = self._cursor.text, None
            start = skip_space(text, label.end)
            name = self._settings.names[text[start : min(stop, line_end(text, start, MAX_LABEL))]]
            self._finishing = name.finish
            if not (name.finish or name.nothing):
                self._explicit = self._explicit or rank_of(label) == EXPLICIT

    def _open_answer(self, opener: Mark, limit: int) -> bool:
        """An answer waits for its first words where those may be a label, or JSON that holds it."""
        text, cursor = self._cursor.text, self._cursor
        if opener.token or opener.tentative or opener.role == "input":
            start = skip_space(text, opener.end)
            if start >= limit and len(text) - opener.end < MAX_LABEL:
                return False
            label = self._settings.vocabulary.label_at(text, start)
            wrapped = opener.role == "input" and text.startswith(("{", '"', "`"), start)
            if wrapped or (label and not label.everyday):
                self._opener = None
                return True
        self._opener, self._showing = None, AnswerDelta
        self._payload = Payload(self._settings.lexer, opener, cursor.context, opener.end, True)
        return True

    def _take(self, text: str) -> None:
        if self._muted:
            return
        if self._calls and (self._calls.in_input or not self._showing):
            self._events += self._calls.text(text)
        elif showing := self._showing:
            if "```" in text and showing is ThoughtDelta:
                text = _FENCE_LINES.sub("", text)
            self._show(showing, text)
