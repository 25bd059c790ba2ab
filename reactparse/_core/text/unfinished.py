"""Whether plain text, in whatever language of code, stops before its end."""

from .patterns import lazy
from .quotes import has_odd_quotes, open_quote

# What hides brackets: a string that closes on its line, and a comment.
# Each branch starts with a literal character, which lets the search skip in bulk.
_CODE_PIECE = lazy(
    r'''"""|\'\'\'|\\.|"(?=(?P<double>(?:[^"\\\n]|\\.){0,2000}))(?P=double)"'''
    r"""|'(?<!\w\w')(?=(?P<single>(?:[^'\\\n]|\\.){0,2000}))(?P=single)'"""
    r"|#(?<!\S#) [^\n]*|//(?<!\S//) [^\n]*|\(|\{|\)|\}"
)
_DEPTH_CHANGE = {"(": 1, "{": 1, ")": -1, "}": -1}
_TRIPLE_QUOTES = ('"""', "'''")
# A line of code that the string after it belongs to: `x = `, `f(` or `def f():`.
_LEADS_TO_A_STRING = lazy(r"(?:[=(\[{,:+%]|\breturn|\A|\w |#[^\n]{0,200}\n)\s{0,80}[A-Za-z]{0,2}\Z")
# An excerpt too: the second line is indented, though the first opens nothing.
_STARTS_INSIDE_A_BLOCK = lazy(
    r"""[^\n(\[{"']{0,200}(?:[(\[{"'][^\n]{0,200}[)\]};]|[\w.;])\n\s{0,80}\n?(?<= {4})\S"""
)


def is_unfinished(raw: str) -> bool:
    """Whether it stops in a quote, in a bracket, or at a sign that the next line goes on.

    A quote of one character counts only on the first and the last line. Between them it is more
    often an apostrophe, or in a comment.
    """
    last = raw.rpartition("\n")[2]
    if raw[-2:] in (" \\", "&&") or (raw.endswith(" |") and not last.startswith("|")):
        return True
    if has_odd_quotes(raw) and (quote := open_quote(raw, 0, len(raw))) >= 0:
        on_an_outer_line = "\n" not in raw[:quote] or quote >= len(raw) - len(last)
        if on_an_outer_line and not raw.startswith(_TRIPLE_QUOTES, quote):
            return True
    may_be_open = "(" in raw or "{" in raw or '"""' in raw or "'''" in raw
    return may_be_open and _is_deep(raw) and not _STARTS_INSIDE_A_BLOCK.match(raw)


def _is_deep(raw: str) -> bool:
    """Whether a bracket or a string in triple quotes is open at the end.

    Code that closes what it never opened is an excerpt, as an edit takes, and may stop anywhere.
    """
    depth = pos = 0
    while piece := _CODE_PIECE.search(raw, pos):
        pos, sign = piece.end(), piece[0]
        depth += _DEPTH_CHANGE.get(sign, 0)
        if depth < 0:
            return False
        if sign in _TRIPLE_QUOTES:
            if not _opens_a_string(raw, piece.start()):
                return False
            if (pos := raw.find(sign, pos) + 3) < 3:
                return True
    return depth > 0


def _opens_a_string(raw: str, pos: int) -> bool:
    """Triple quotes after prose, and with nothing after them, close one that began elsewhere."""
    if raw[pos + 3 : pos + 4].strip():
        return True
    return _LEADS_TO_A_STRING.search(raw[max(0, pos - 300) : pos]) is not None
