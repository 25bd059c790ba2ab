"""Regular expressions that compile on first use, and the few that every module shares.

No pattern in the core repeats a group without a bound: the engine keeps a frame per repeat, so
such a pattern would need memory in proportion to a hostile reply. And none has two unbounded
runs of white space that could meet, which takes quadratic time.
"""

import re
from typing import Any, cast


class _LazyPattern:
    def __init__(self, source: str, flags: int) -> None:
        self._arguments = source, flags

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        value = getattr(re.compile(*self._arguments), name)
        setattr(self, name, value)
        return value


def lazy(source: str, flags: int = 0) -> re.Pattern[str]:
    """A pattern that costs nothing at import. Most replies need only a few of them."""
    return cast("re.Pattern[str]", _LazyPattern(source, flags))


CJK = "\u3040-\u30ff\u3400-\u9fff"
WORD_BREAK = lazy(r"[\s_-]+")  # what may differ between two spellings of a name
_NOT_SPACE = lazy(r"\S")


def skip_space(text: str, pos: int) -> int:
    if text[pos : pos + 1].strip():
        return pos
    found = _NOT_SPACE.search(text, pos)
    return found.start() if found else len(text)


def skip_space_back(text: str, pos: int) -> int:
    while pos and text[pos - 1].isspace():
        tail = text[pos - 64 if pos > 64 else 0 : pos]
        pos += len(tail.rstrip()) - len(tail)
    return pos


def line_end(text: str, pos: int, reach: int) -> int:
    """Where the line ends, looking at most `reach` characters ahead."""
    end = text.find("\n", pos, pos + reach)
    return end if end >= 0 else min(len(text), pos + reach)


LOOK_BACK = 200


def line_before(text: str, pos: int) -> str:
    """The line up to `pos`, or its last LOOK_BACK characters."""
    return text[pos - LOOK_BACK if pos > LOOK_BACK else 0 : pos].rpartition("\n")[2]


def around(text: str, pos: int) -> str:
    """What a hint quotes of this place."""
    return text[max(0, pos - 25) : pos + 25]


def announces(text: str, pos: int) -> bool:
    """Whether the text before `pos` ends with a colon, and so says that something follows."""
    return text[max(0, pos - 20) : pos].rstrip().rstrip("*").endswith((":", "："))
