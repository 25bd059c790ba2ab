"""The chain: which reader reads what."""

from collections.abc import Callable
from typing import Any

from ..lexer.marks import Mark
from ..readers.answers import read_answer
from ..readers.bare import read_bare
from ..readers.candidates import IMPLICIT, Candidate, failed, rank_of
from ..readers.code import read_code, read_inline_code
from ..readers.formatted import read_formatted
from ..readers.lines import read_action, read_stray_input
from ..readers.prose import Body, read_failed_call, read_plain_text, read_prose, read_stripped
from ..readers.rules import read_rules
from ..readers.source import Source
from ..readers.tags import read_element, read_tagged
from ..results.repairs import LimitReached, Refusal

Reader = Callable[[Source, Any], Candidate | None]  # it takes a Mark, or the Body

CHAIN: tuple[tuple[Reader, str], ...] = (
    # The caller's rules get the whole reply, and outrank the rest.
    (read_rules, "first"),
    # These read at the marks of these roles, in the order of the text. The first to find
    # anything at a mark has read it.
    (read_action, "action"),
    (read_stray_input, "input"),
    (read_answer, "final"),
    (read_formatted, "call bare json"),
    (read_tagged, "call argument"),
    (read_element, "element"),
    (read_bare, "bare json"),
    (read_code, "code fence"),
    # If none of them finds a decision, these get the whole reply. After them comes Unknown.
    (read_stripped, "last"),
    (read_inline_code, "last"),
    (read_prose, "last"),
    (read_failed_call, "last"),
    (read_plain_text, "last"),
)
READERS_AT = {
    role: [reader for reader, roles in CHAIN if role in roles.split()]
    for role in " ".join(roles for _, roles in CHAIN).split()
}


def read_first(source: Source, mark: Mark) -> tuple[Reader, Candidate | None]:
    """The first of the mark's readers that finds anything there, or the last; and what it finds."""
    for reader in READERS_AT[mark.role]:
        if found := read_at(reader, source, mark):
            break
    return reader, found


def read_at(reader: Reader, source: Source, place: Mark | Body) -> Candidate | None:
    """What the reader finds there, with a refusal as a failed candidate."""
    try:
        candidate = reader(source, place)
    except LimitReached:
        raise
    except Refusal as refusal:
        candidate = failed(refusal, place.end)
    if candidate:
        if candidate.start < 0:
            candidate.start = place.start
        if candidate.rank < 0:
            candidate.rank = IMPLICIT if isinstance(place, Body) else rank_of(place)
    return candidate
