"""Sorting the text of a chat reply into content and reasoning.

An answer stays as written, but for its reasoning and the model's own tokens. Only a step also loses
its labels, its calls and what the model made up after them.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..._core.engine.layout import Layout, Piece
from ..._core.lexer.cursor import is_mention
from ..._core.lexer.marks import Mark
from ..._core.results.steps import Action, Final, Unknown
from .reading import Reading

_FRAMING_ROLES = ("think", "unthink", "restart", "turn")
_WORD_BEFORE = re.compile(r"[^\W\d] |, | [(*]|\*\*")


class Field:
    """The text of one field. White space at its ends waits, and goes if markup stood there."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self._space: list[str] = []
        self._trims = False

    def add(self, text: str) -> None:
        text = text.lstrip() if self._trims else text
        if shown := text.rstrip():
            self.parts.append("".join(self._space) + shown)
            text, self._space, self._trims = text[len(shown) :], [], False
        if text:
            self._space.append(text)

    def begin(self, gap: str | None = None) -> None:
        """What follows starts after markup. With `gap`, that alone stands before it."""
        if gap is not None or not self.parts:
            self._trims = True
            if gap or not self.parts:
                self._space = [gap] if gap and self.parts else []


class Fields(NamedTuple):
    content: Field
    reasoning: Field

    def skip(self, mark: Mark) -> None:
        """This markup is left out here."""
        self.reasoning.begin("\n")
        self.content.begin("" if mark.label else None)


def is_framing(text: str, mark: Mark) -> bool:
    """Whether a mark is removed from any reply. The tag in "strip the <think> block" is not."""
    role, token = mark.role, mark.token
    if role in ("think", "restart") and follows_a_word(text, mark):
        return role == "restart" and not is_mention(text, mark)
    if role in _FRAMING_ROLES:
        return not mark.context.example
    return bool(token and token.special and token.text in token.row.answer)


def follows_a_word(text: str, mark: Mark) -> bool:
    special = mark.token and mark.token.special
    return not special and bool(_WORD_BEFORE.fullmatch(text, max(0, mark.start - 2), mark.start))


def opens_header(text: str, pos: int) -> bool:
    """As after `<|start|>assistant` in `<|start|>assistant to=functions.tide`."""
    return text.startswith(" to=", pos)


def is_heading(mark: Mark) -> bool:
    """Whether a mark is a sure "Thought:" or "Final Answer:"."""
    is_sure = bool(mark.label) and not mark.tentative and not mark.context.example
    return is_sure and mark.role in ("thought", "final")


def is_call_markup(mark: Mark) -> bool:
    token = mark.token
    is_a_calls = bool(token and (token.closes_call or token.role in ("call", "argument")))
    return is_a_calls and not mark.context.example


def sort_text(reading: Reading, has_calls: bool, shows_thought: bool = False) -> tuple[str, str]:
    """The content and the reasoning. What stands under "Thought:" is reasoning, or else shown.

    Beside calls, their stray tags go too.
    """
    text, layout, fields = reading.text, reading.layout, Fields(Field(), Field())
    pieces, lead = _pieces(reading)
    is_changed = lead < len(text)
    for (kind, start, end, mark), is_removed, is_private in _judged(pieces, reading, has_calls):
        is_under_thought = kind == "thought" and is_removed and not shows_thought
        if kind == "markup" and mark and is_removed:
            fields.skip(mark)
            is_changed = True
        elif (kind == "reasoning" and is_private) or is_under_thought:
            fields.reasoning.add(text[start:end])
            is_changed = True
        elif kind == "answer" and isinstance(layout.step, Final):
            fields.content.add(layout.step.answer)
        elif kind == "thought" or start < lead:
            fields.content.add(text[start:end])
        else:
            fields.content.begin()
    if reading.is_call and layout.opener and isinstance(layout.step, Unknown):
        fields.content.begin("\n\n")
        fields.content.add(reading.words_after_failure(_last_closer(reading)))
    if not is_changed:
        return text, ""
    return "".join(fields.content.parts), "".join(fields.reasoning.parts)


def _judged(
    pieces: list[Piece], reading: Reading, has_calls: bool
) -> Iterator[tuple[Piece, bool, bool]]:
    """Each piece, whether its mark goes, and whether reasoning there is more than a mention."""
    text, stop = reading.text, reading.layout.end_of_turn()
    closers = [mark for *_, mark in pieces if mark and mark.role == "restart"]
    is_private = not closers or is_framing(text, closers[-1])
    for piece in pieces:
        if not (mark := piece.mark):
            is_removed = False
        elif mark.label:
            is_removed = reading.in_lines and (is_heading(mark) or mark is reading.layout.opener)
        elif mark.role == "end":
            is_removed = piece.start >= stop
        elif mark.role == "unthink":
            is_removed = is_private
        else:
            is_removed = is_framing(text, mark) or (has_calls and is_call_markup(mark))
            is_private = is_removed if mark.role == "think" else is_private
        yield piece, is_removed, is_private


def _pieces(reading: Reading) -> tuple[list[Piece], int]:
    """The pieces, and the place up to which the text stays as written."""
    text, layout = reading.text, reading.layout
    step, opener = layout.step, layout.opener
    is_finish = isinstance(step, Final) and not (opener and opener.role == "final")
    # A call that was read from a sentence has no opener, and leaves the sentence whole.
    has_start = opener or (layout.body.start and opens_header(text, layout.body.start))
    if (reading.is_call and has_start) or (reading.in_lines and is_finish):
        pieces = layout.pieces()
        before = (p for p in pieces if p.start < layout.decision.start and p.kind != "markup")
        return pieces, max((p.end for p in before if text[p.start : p.end].strip()), default=0)
    if reading.in_lines and opener:
        return _answer_pieces(layout, opener), len(text)
    if isinstance(step, (Action, Final)):
        return layout.open_pieces(), len(text)
    return reading.read_through.open_pieces(), len(text)


def _answer_pieces(layout: Layout, label: Mark) -> list[Piece]:
    """A labelled answer runs to the turn that the model made up. In doubt, it runs on."""
    text, step, stop = layout.text, layout.step, layout.end_of_turn()
    end = layout.decision.end if isinstance(step, Final) and not step.guessed else stop
    if text.count("**", label.start, label.end) == 1:  # **Final Answer: Noon.**
        end = label.end + len(text[label.end : end].rstrip().removesuffix("**"))
    before = [p._replace(end=min(p.end, label.start)) for p in layout.open_pieces()]
    before = [piece for piece in before if piece.start < label.start]
    return [
        *before,
        Piece("markup", label.start, label.end, label),
        Piece("thought", label.end, end),
    ]


def _last_closer(reading: Reading) -> int:
    marks = (piece.mark for piece in reading.read_through.open_pieces())
    ends = [mark.end for mark in marks if mark and mark.token and mark.token.closes_call]
    return ends[-1] if ends and ends[-1] > reading.layout.decision.start else 0
