"""Who speaks where, in a log that keeps its chat template's headers."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ..text.quotes import is_quoted
from .spellings import any_of
from .tokens import Tokens


@lru_cache(maxsize=16)
def _speaker_patterns(tokens: Tokens) -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    """Another speaker's header, the model's own, and all that frames another speaker's words."""
    others, turns, ends = (
        tuple(text for row in tokens.rows for text in getattr(row, field))
        for field in ("others", "turns", "ends")
    )
    own = tuple(turn for turn in turns if not any(other.startswith(turn) for other in others))
    return any_of(others), any_of(own), any_of(others + ends)


def speeches(log: str, tokens: Tokens) -> Iterator[tuple[str, str | None]]:
    """Each stretch of the model's text, with what others said after it, if anything."""
    other, own, framing = _speaker_patterns(tokens)
    start, pos = 0, 0 if own.search(log) else len(log)
    while header := other.search(log, pos):
        pos = header.end()
        if not is_quoted(log, header.start(), start):
            back = own.search(log, pos)
            pos = back.start() if back else len(log)
            yield log[start : header.start()], framing.sub("", log[header.end() : pos]).strip()
            start = pos
    yield log[start:], None
