"""Walking the open text of a reply: all that is not inside a payload.

A cursor only moves forward and keeps its state in attributes, so a stream can stop it at the end
of a chunk and resume it on the next. Payloads are passed with `move`.
"""

import re

from ..syntax.dialects import HEDGES
from ..text.fences import Fence
from ..text.patterns import lazy, line_before, skip_space
from .marks import OPEN_TEXT, START, Context, Lexer, Mark
from .tokens import Tokens, find_end_of_reasoning

_HEDGE = lazy(HEDGES)
_CLAUSE_END = lazy(r"[.!?,。！？，]")
_SENTENCE_ENDS = tuple(".!?:;。！？：；…\"'”)]}）>-—,，")
_JUDGED_TOKENS = frozenset({"think", "unthink", "turn", "end"})
_WORDS_GO_ON = lazy(r" (?:tags?|tokens?|blocks?|and|or)\b")
_WORD_BEFORE, _WORD_AFTER = lazy(r"[A-Za-z] "), lazy(r" [a-z]")
_GOES_ON = lazy(r"[ \t]{0,9}[a-z,.;)]|[ \t\r\n]{0,40}\Z")


def starts_sentence(text: str, pos: int) -> bool:
    before = line_before(text, pos).rstrip()
    return not before or before.endswith(_SENTENCE_ENDS)


def counts_in_a_line(text: str, mark: Mark, after_decision: bool) -> bool:
    """Whether a label in the middle of a line, other than an input's, is more than its words."""
    assert mark.label
    if mark.role == "final":
        return not _HEDGE.search(_CLAUSE_END.split(line_before(text, mark.start))[-1])
    if mark.label.lower or mark.role == "input":
        return False
    return mark.role == "action" or after_decision or starts_sentence(text, mark.start)


def is_mention(text: str, mark: Mark) -> bool:
    """Whether a lone closer of reasoning is a word of a sentence, or the last of a payload."""
    return mark.inline and bool(_GOES_ON.match(text, mark.end))


def _is_word_of_a_sentence(text: str, opener: Mark) -> bool:
    """As in "Models open with <think> and then reason"."""
    before = text[max(0, opener.start - 2) : opener.start]
    return (
        opener.inline and before[:1].isalpha() and _WORDS_GO_ON.match(text, opener.end) is not None
    )


def awaits_words(tokens: Tokens, text: str, pos: int) -> bool:
    """Whether an opener of reasoning at `pos` may yet prove to be a word of a sentence."""
    _, token, _, end = tokens.after(text, pos)
    after_a_word = text[max(0, pos - 2) : pos][:1].isalpha()
    return bool(token and token.role == "think" and after_a_word and len(text) - end < 9)


class Cursor:
    """Gives the marks that count where they stand, each with its context.

    Inside reasoning the only mark is its closer, "unthink". A closer with no opener is "restart":
    all before it was reasoning. Of a fence, only the opener is a mark.
    """

    __slots__ = (
        *("_at_line", "_body", "_decided", "_floor", "_lexer", "_lone_closers", "context", "pos"),
        *("marks", "reasoning", "text"),
    )

    def __init__(self, lexer: Lexer, text: str, thinking: bool | None) -> None:
        self._lexer, self.text = lexer, text
        self.pos = self._body = int(text.startswith("\ufeff"))  # _body: where the reply begins
        self._floor = 0  # the end of the last payload or token: an earlier quote is closed
        self.context = START
        self.marks = 0  # how many it has met, whether they counted or not
        self.reasoning: re.Pattern[str] | None = lexer.tokens.reasoning_closer if thinking else None
        self._lone_closers = thinking is None
        self._at_line, self._decided = True, False

    def move(self, pos: int, decided: bool = True) -> None:
        """Go on from `pos`, past what a reader has read."""
        if pos > self.pos:
            self.pos = self._floor = pos
            self._at_line = self.text[pos - 1] == "\n"
        if decided:
            self._decided = True

    def skip(self, pos: int) -> None:
        """Go on from `pos`, past text in which no mark starts."""
        if pos > self.pos:
            self.pos, self._at_line = pos, False

    def next(self, stop: int) -> Mark | None:
        """The next mark that starts before `stop`."""
        if self.reasoning:
            return self._end_of_reasoning(self.reasoning, stop)
        text, lexer = self.text, self._lexer
        while self.pos < stop:
            mark = self._at_line and lexer.at_line(text, self.pos)
            mark, self._at_line = (
                mark or lexer.next(text, self.pos, stop, OPEN_TEXT, self._floor),
                False,
            )
            if not mark:
                self.pos = stop
                break
            self.pos = mark.end
            self.marks += 1
            if label := mark.label:
                if mark.tentative and not self._label_counts(mark):
                    continue
                if label.everyday or label.style not in self.context.used:
                    self.context = self.context.after(label)
            elif mark.token:
                self._at_line, self._floor = True, mark.end
                if mark.role in _JUDGED_TOKENS and not self._token_counts(mark):
                    continue
            elif mark.fence and not self._opens_fence(mark, mark.fence):
                continue
            mark.context = self.context
            return mark
        return None

    def forget(self, size: int) -> None:
        """Drop the first `size` characters of the text."""
        opening = skip_space(self.text, self._body) >= size if self._body >= 0 else False
        self._body = max(self._body - size, 0) if opening else -1
        self.text, self.pos = self.text[size:], self.pos - size
        self._floor = max(self._floor - size, 0)

    def _end_of_reasoning(self, closer: re.Pattern[str], stop: int) -> Mark | None:
        found = find_end_of_reasoning(closer, self.text, self.pos)
        if not found or found.start() >= stop:
            self.pos = max(self.pos, stop)
            return None
        self.pos = self._body = self._floor = found.end()
        self.reasoning, self._at_line = None, True
        return Mark("unthink", *found.span())

    def _label_counts(self, mark: Mark) -> bool:
        if mark.inline:
            return counts_in_a_line(self.text, mark, self._decided)
        self._at_line = mark.role == "final"  # a speaker's name, as in "AI: Action: …"
        return mark.role != "input" or self._decided

    def _token_counts(self, mark: Mark) -> bool:
        assert mark.token
        role, example = mark.role, self.context.example
        if role == "think":
            is_word = example or _is_word_of_a_sentence(self.text, mark)
            self.reasoning = None if is_word else mark.token.closer
            return not is_word
        if role == "unthink":
            if not self._lone_closers or example or self._is_mention(mark):
                return False
            mark.role, self._body, self._decided = "restart", mark.end, False
            self.leave_fence()
        elif role == "turn" and self._opens_reply(mark):
            self._body = mark.end
        return role != "end" or not is_struck_out(self.text, mark)

    def _is_mention(self, closer: Mark) -> bool:
        """Before any decision, it takes a word on each side: "the tag </think> ends it"."""
        if self._decided:
            return is_mention(self.text, closer)
        after_a_word = _WORD_BEFORE.search(self.text, max(0, closer.start - 2), closer.start)
        return bool(after_a_word and _WORD_AFTER.match(self.text, closer.end))

    def _opens_fence(self, mark: Mark, fence: Fence) -> bool:
        if not self.context.fence:
            self.context = Context(fence.run, not self._opens_reply(mark), self.context.used)
            return True
        if fence.closes(self.context.fence):
            self.leave_fence()
        return False

    def leave_fence(self) -> None:
        """A reader has read up to the closer of the open fence, and past it."""
        if self.context.fence:
            self.context = Context("", False, self.context.used)

    def _opens_reply(self, mark: Mark) -> bool:
        opens = self._body >= 0 and skip_space(self.text, self._body) >= mark.start
        self._body = self._body if opens else -1
        return opens


def is_struck_out(text: str, mark: Mark) -> bool:
    """Whether this `</s>` is HTML's, and no end of turn."""
    before = line_before(text, mark.start)
    return text.startswith("</s>", mark.start) and before.count("<s>") > before.count("</s>")
