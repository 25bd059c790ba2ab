"""Sorting the text of a chat reply into `content`, `reasoning_content` and a step.

A chat reply is prose unless it shows itself to be a step, so it stays as written but for its
reasoning and the model's own tokens. Only a step loses its labels, calls and invented tail.
Text flows while that is safe. The rest is sorted at the end, from the place where the flow stopped.
"""

from ..._core.deltas.prose import ProseDeltas
from ..._core.engine.layout import Layout, Piece
from ..._core.lexer.cursor import is_mention
from ..._core.lexer.marks import Mark
from ..._core.parser import Parser
from ..._core.results.events import AnswerDelta, ThoughtDelta
from ..._core.results.steps import Final, Step, Unknown
from ..._core.text.patterns import lazy
from ._steps import is_step, opens_with_label

_FRAMING_ROLES = ("think", "unthink", "restart", "turn")
_WORD_BEFORE = lazy(r"[^\W\d] |, | [(*]|\*\*")


class Field:
    """The text of one field. White space at its ends waits, and goes if markup stood there.

    `earlier` is what a failed attempt has already sent, which is not sent twice.
    """

    def __init__(self, earlier: str = "") -> None:
        self.sent, self.new = list[str](), ""
        self._earlier, self._space = earlier, list[str]()
        self._trims, self._repeated = False, 0

    def add(self, text: str) -> None:
        text = text.lstrip() if self._trims else text
        if shown := text.rstrip():
            text, self._trims = text[len(shown) :], False
            if self._space:
                shown, self._space = "".join(self._space) + shown, []
            self.sent.append(shown)
            self.new += self._unsent(shown) if self._earlier else shown
        if text:
            self._space.append(text)

    def _unsent(self, text: str) -> str:
        """Of the latest text, what the earlier attempt has not sent; all so far if they differ."""
        start, earlier = self._repeated, self._earlier
        self._repeated += len(text)
        if len(earlier) > self._repeated and earlier.startswith(text, start):
            return ""
        self._earlier = ""
        agrees = text.startswith(earlier[start:])
        return text[len(earlier) - start :] if agrees else "\n\n" + "".join(self.sent)

    def begin(self, gap: str | None = None) -> None:
        """What follows starts after markup. With `gap`, that alone stands before it."""
        if gap is not None or not self.sent:
            self._trims = True
            if gap or not self.sent:
                self._space = [gap] if gap and self.sent else []

    def keep_space(self) -> None:
        self.new += "".join(self._space)

    def take(self) -> str:
        """What is to be sent now."""
        new, self.new = self.new, ""
        return new


class ChatText:
    """One reply. The parser takes plain text as the answer; with no tools, nothing is a step.

    `prompted` says that the model was asked for ReAct's lines. Otherwise their labels are markup
    only in a reply that opens with one.
    """

    def __init__(
        self, parser: Parser, prompted: bool = False, earlier: "ChatText | None" = None
    ) -> None:
        self.content: Field = Field("".join(earlier.content.sent) if earlier else "")
        self.reasoning: Field = Field("".join(earlier.reasoning.sent) if earlier else "")
        self.is_changed = False
        self._grammar, self._has_tools = parser._grammar, bool(parser.tools)
        self._prompted, self._labelled = prompted, False
        self._text: list[str] = []
        self._flow = _Flow(self)

    def feed(self, chunk: str, flows: bool = True) -> None:
        self._text.append(chunk)
        if flows and not self._flow.over:
            self._flow.feed(chunk)

    def close(self, cut_off: bool, may_fail: bool = True) -> Step | None:
        """Sorts the rest. Gives the step if the reply is one; an Unknown is a failed call."""
        text, grammar = "".join(self._text), self._grammar
        layout = Layout(text, grammar, False)
        if cut_off and not isinstance(layout.step, Final):
            layout = Layout(text, grammar, True)
        step, pieces = layout.step, layout.open_pieces()
        self._labelled = opens_with_label(text, pieces, grammar.vocabulary)
        may_be_step = self._has_tools and (may_fail or not isinstance(step, Unknown))
        if steps := may_be_step and is_step(layout, grammar, self._labelled, self._prompted):
            pieces, self.is_changed = layout.pieces(), True
            before = (p for p in pieces if p.start < layout.decision.start and p.kind != "markup")
            ends = (piece.end for piece in before if text[piece.start : piece.end].strip())
            self._sort(layout, pieces, max(ends, default=0))
        else:
            self._sort(layout, pieces, len(text))
        self.is_changed = self.is_changed or bool(self.reasoning.sent)
        if not self.is_changed:
            self.content.keep_space()
        return step if steps else None

    def close_as_prose(self) -> None:
        """The server has found calls of its own, so nothing in the text is one."""
        self._has_tools = False
        self.close(False)

    def _sort(self, layout: Layout, pieces: list[Piece], lead: int) -> None:
        """Up to `lead`, text stays as written. So does what follows an answer's doubtful end."""
        text, step, pos, stop = layout.text, layout.step, self._flow.pos, layout.end_of_turn()
        closers = [mark for *_, mark in pieces if mark and mark.role == "restart"]
        private = not closers or self.is_markup(text, closers[-1])  # else it is only mentioned
        goes_on = isinstance(step, Final) and "loose_end" in step.repairs
        for kind, start, end, mark in pieces:
            removed = bool(mark and self.is_markup(text, mark))
            if kind == "markup" and mark and mark.role in ("think", "unthink", "end"):
                private = removed if mark.role == "think" else private
                removed = start >= stop if mark.role == "end" else private
            if end <= pos:
                continue
            written = text[max(pos, start) : end]
            if kind == "markup" and mark and removed:
                self.note(mark)
            elif (kind == "reasoning" and private) or (kind == "thought" and removed):
                self.reasoning.add(written)
            elif kind == "answer" and isinstance(step, Final):
                self.content.add(step.answer if pos <= start else written)
            elif kind == "thought" or start < lead or (goes_on and start >= layout.decision.end):
                self.content.add(written)
            else:
                self.content.begin()

    def is_markup(self, text: str, mark: Mark) -> bool:
        """Whether a mark is removed from any reply, be it a step or not."""
        role, token = mark.role, mark.token
        if mark.label:
            counts = self._has_tools and (self._labelled or self._prompted) and not mark.tentative
            return counts and role in ("thought", "final") and not mark.context.example
        if role in ("think", "restart") and _follows_a_word(text, mark):
            return role == "restart" and not is_mention(text, mark)
        if role in _FRAMING_ROLES:
            return not mark.context.example
        return bool(token and token.special and token.text in token.row.answer)

    def note(self, mark: Mark) -> None:
        """This markup is removed here."""
        self.is_changed = True
        self.reasoning.begin("\n")
        self.content.begin("" if mark.label else "\n\n" if mark.role == "restart" else None)


def _follows_a_word(text: str, mark: Mark) -> bool:
    """As in "strip the <think> block"."""
    special = mark.token and mark.token.special
    return not special and bool(_WORD_BEFORE.fullmatch(text, max(0, mark.start - 2), mark.start))


class _Flow(ProseDeltas):
    """Nothing that it lets through is taken back, so it is `over` at the first doubt."""

    def __init__(self, reply: ChatText) -> None:
        super().__init__(reply._grammar)
        self._reply = reply
        self._label = ""  # the role of the label that the text stands under
        self._mentioned = False  # the last opener of reasoning was only a word

    def _enter(self, mark: Mark) -> None:
        role, reply, text = mark.role, self._reply, self._cursor.text
        if mark.label and not (mark.tentative or self._held or reply.content.sent):
            reply._labelled = reply._labelled or role in ("thought", "final")
        is_markup = reply.is_markup(text, mark)
        if role == "end" or (self._held and is_markup):
            self.over = True
        elif self._label == "final":
            self.over = bool(mark.label or mark.token)
        elif role == "restart" and _follows_a_word(text, mark):
            self.over = True  # the words after it will tell
        elif (role == "think" and not is_markup) or (role == "unthink" and self._mentioned):
            self._mentioned = role == "think"
        elif is_markup:
            reply.note(mark)
            self._label = role if mark.label else ""
            self._pass(
                mark, ThoughtDelta if mark.opens_reasoning or role == "thought" else AnswerDelta
            )
            self.over = text.count("**", mark.start, mark.end) == 1  # closed later
        elif not reply._has_tools:
            return
        elif self._label and (mark.label or mark.token):
            self.over = True
        elif role not in ("question", "observation", "final", "thought", "turn"):
            super()._enter(mark)

    def _take(self, text: str) -> None:
        if self._held or self.over:
            return super()._take(text)
        self.pos, reply = self.pos + len(text), self._reply
        return (reply.reasoning if self._showing is ThoughtDelta else reply.content).add(text)
