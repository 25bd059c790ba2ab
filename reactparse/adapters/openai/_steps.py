"""Telling a step from an ordinary chat reply that only looks like one.

A framework sees no flag, and an answer may hold any code or any label. So where the doubt is
whether the model meant to call at all, the reply is prose.
"""

from typing import Any

from ..._core.engine.layout import Layout, Piece
from ..._core.lexer.labels import Vocabulary
from ..._core.lexer.marks import label_mark
from ..._core.readers.candidates import ASIDE, EXPLICIT
from ..._core.readers.grammar import Grammar
from ..._core.results.steps import Action, Final, Unknown
from ..._core.text.fences import opens_block
from ..._core.text.patterns import lazy, skip_space

_WORD = lazy(r"[\w.-]+")
_REACH = 120  # characters from the start of a call, within which its name and input's label stand


def opens_with_label(text: str, pieces: list[Piece], vocabulary: Vocabulary) -> bool:
    """Whether the reply is in ReAct's lines from its first word, reasoning and tokens aside."""
    for kind, start, end, mark in pieces:
        if mark and mark.label:
            return mark.role == "thought" and not mark.tentative
        if kind == "thought" and (start := skip_space(text, start)) < end:
            label = vocabulary.label_at(text, start)
            is_sure = label and not label_mark(text, label, start, False).tentative
            return bool(label and is_sure and label.role in ("action", "final"))
    return False


def is_step(layout: Layout, grammar: Grammar, labelled: bool, prompted: bool) -> bool:
    """`labelled` is as `opens_with_label` says; `prompted` says that we asked for such lines."""
    step, decision, opener = layout.step, layout.decision, layout.opener
    if labelled or decision.format == "rule":
        return True
    if isinstance(step, Final) or decision.answer:
        return prompted and decision.rank == EXPLICIT
    if not layout.has_decision:
        return prompted and bool(layout.body.last and layout.body.last.role == "thought")
    if opener and opener.token and opener.token.special:
        return True
    fields: dict[str, Any] = decision.failure.fields if decision.failure else {}
    pos: int = opener.start if opener else fields.get("at", decision.start)
    if _is_in_a_program(layout, pos) and not (isinstance(step, Action) and not step.guessed):
        return False
    if (opener.token or opener.role == "element") if opener else layout.body.remains:
        return True
    opens_reply = skip_space(layout.text, layout.body.start) >= pos
    if "example" in step.repairs or ("prose" in step.repairs and not prompted):
        return False
    if opener and opener.label and decision.rank > ASIDE and not (prompted or opens_reply):
        return False
    if not isinstance(step, Unknown) or (opener and opener.label and prompted):
        return True
    return (opens_reply and step.reason == "unknown_tool") or _is_meant(layout.text, pos, grammar)


def _is_in_a_program(layout: Layout, pos: int) -> bool:
    """Whether `pos` is in a fenced block, and not at its start."""
    text = layout.text
    fenced = text.count("```", layout.body.start, pos) % 2 and text.find("```", pos) >= 0
    return bool(fenced) and not opens_block(text, pos)


def _is_meant(text: str, pos: int, grammar: Grammar) -> bool:
    """Whether a call that failed names a listed tool, or has an input's own label."""
    start = text[pos : pos + _REACH]
    words = (word.rpartition("functions.")[2].strip(".") for word in _WORD.findall(start))
    if grammar.find_tool and any(map(grammar.find_tool, words)):
        return True
    labels = (grammar.vocabulary.label_at(line, 0) for line in start.split("\n")[1:])
    return any(label and label.role == "input" and not label.everyday for label in labels)
