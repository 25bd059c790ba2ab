"""Where a string in broken JSON ends."""

import re
from collections.abc import Callable

from ..results.repairs import Repairs
from ..syntax.catalogue import FAMILIES
from ..syntax.format import around_hole
from ..text.patterns import around, lazy
from ..text.quotes import quote_end
from .escapes import unescape


class JSONError(ValueError):
    """`reason` is "malformed", "truncated" or "too_deep"; `problem` says what stood at `pos`."""

    def __init__(self, reason: str, problem: str, pos: int) -> None:
        super().__init__(f"{problem} at position {pos}")
        self.reason, self.problem, self.pos = reason, problem, pos


# A family's own quote encloses raw text; Python's triple quotes allow escapes.
_QUOTING = [family for family in FAMILIES if family.quote]
RAW_QUOTES = tuple(family.quote for family in _QUOTING)
_CALL_CLOSERS = "|".join(re.escape(around_hole(family.call)[1]) for family in _QUOTING)
_LAST_BRACE = lazy(rf"\}}(?:{_CALL_CLOSERS})\s{{0,9}}\Z")
QUOTES = ('"', "'", "“", "”", "‘", "’")
_STRAIGHT, _CURLY = lazy(r'\\.|"', re.S), lazy(r'\\.|["“”]', re.S)
_SINGLE, _CURLY_SINGLE = lazy(r"\\.|'", re.S), lazy(r"\\.|['‘’]", re.S)
_CLOSING_QUOTES = {
    '"': _STRAIGHT,
    "“": _CURLY,
    "”": _CURLY,
    "'": _SINGLE,
    "‘": _CURLY_SINGLE,
    "’": _CURLY_SINGLE,
}

# What may come after a closing quote, by the bracket that the string stands in.
_KEY = r"""(?:["'“”‘][^"'“”’\n]{0,80}["'“”’]|[\w$-]{1,80})[ \t]*(?:[:：]|=>)"""
_ANYWHERE = r"\s*[}\]｝］]|[ \t]*(?:\r?\n|\Z|/\*)|[ \t]+(?://|\#\s)|\\n\s*[}\]]"
_IN_OBJECT = rf"""|\s*[,，]\s*(?:["'“”‘}}｝/#\\]|\Z|{_KEY})|(?:[ \t]+|(?=")){_KEY}"""
_FOLLOWERS = {
    "}": lazy(_ANYWHERE + _IN_OBJECT),
    "]": lazy(_ANYWHERE + r"""|\s*[,，]|\s+["'{\[]"""),
    ")": lazy(_ANYWHERE + r"|\s*[,，)）]"),
}
# An inner quote that this follows may as well close the string: "rm " + path, or "a" "b".
_AFTER_A_CLOSER = lazy(r"""[ \t]{0,9}(?:\+|% |\.\w{1,20}\()|[ \t]{1,9}["'\w]""")
_CURLY_END = lazy(r'”(?=\s*(?:[,，]\s*["“]|[}｝]))')


def read_string(
    text: str,
    pos: int,
    inside: str,
    ends: Callable[[int], bool],
    python: bool,
    repairs: Repairs,
) -> tuple[str, int]:
    """Read the string that opens at `pos`. `inside` is the closer of its bracket, "" for a key.

    `python` says that a string in double quotes is Python's, as any in other quotes is.
    """
    long = text.startswith(('"""', "'''"), pos)
    if long or text[pos] != '"':
        repairs.add("quote_style")
        python = python or text[pos] in "'\""
    if not long:
        end = _closing_quote(text, pos, inside, ends, repairs)
        body = text[pos + 1 : end]
        if not inside and "\\_" in body and "\\\\" not in body:  # Markdown's escape, in a key
            body = body.replace("\\_", "_")
            repairs.add("bad_escape")
        return unescape(body, python, repairs), end + 1
    if (end := quote_end(text, pos, len(text))) < 0:
        raise JSONError("truncated", "the text ends inside a string", len(text))
    return unescape(text[pos + 3 : end - 3], True, repairs), end


def read_raw_string(text: str, pos: int, quote: str, repairs: Repairs) -> tuple[str, int]:
    """Read the text between a format's own `quote` at `pos` and the next."""
    repairs.add("quote_style")
    start = pos + len(quote)
    if (end := text.find(quote, start)) >= 0:
        return text[start:end], end + len(quote)
    if not (last := _LAST_BRACE.search(text, start)):
        raise JSONError("truncated", "the text ends inside a string", len(text))
    repairs.add("slipped_tag")  # the call closed, so only the quote is missing
    return text[start : last.start()], last.start()


def _closing_quote(
    text: str, pos: int, inside: str, ends: Callable[[int], bool], repairs: Repairs
) -> int:
    """A quote closes the string if the grammar can go on after it. Other quotes come in pairs."""
    paired = False
    first = True
    for found in _CLOSING_QUOTES[text[pos]].finditer(text, pos + 1):
        start, end = found.span()
        if end - start > 1:
            continue
        if not paired and (not inside or _FOLLOWERS[inside].match(text, end) or ends(end)):
            return start
        if first and (curly := _curly_end(text, pos, start, repairs)):
            return curly
        first = False
        repairs.add("inner_quotes")
        before, after = text[start - 1], text[end : end + 1]
        if found[0] in "'’" and before.isalpha() and (after.isalpha() or not paired):
            continue  # an apostrophe
        if not paired and before.isascii() and before.isalnum() and after in " :,":
            if before.isdigit() and after == " ":
                continue  # inches
            raise JSONError("malformed", "expected a comma after the string", end)
        if not paired and _AFTER_A_CLOSER.match(text, end):
            repairs.add("open_quote", around(text, start))
        paired = not paired
    if first and (curly := _curly_end(text, pos, len(text), repairs)):
        return curly
    raise JSONError("truncated", "the text ends inside a string", len(text))


def _curly_end(text: str, pos: int, limit: int, repairs: Repairs) -> int:
    """Where a lone ” stands in for the straight quote that should close the string, or 0."""
    found = _CURLY_END.search(text, pos + 1, limit + 1) if text[pos] == '"' else None
    if not found or text.find("“", pos, found.start()) >= 0:
        return 0
    repairs.add("curly_closer")
    return found.start()
