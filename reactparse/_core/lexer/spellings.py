"""A pattern for every way in which hosts and models spell a delimiter.

That is other bars, `_` for `▁`, spaces between tokens, either quote or none, and a namespace before
or after the name of an XML tag (`<seed:think>`, `<｜DSML｜invoke`, `<tool_call:opensource>`).
"""

import re

from ..syntax.rows import Delimiters
from ..text.patterns import lazy

TAG = r"<[/|｜‖A-Za-z][^<>\n]{0,200}>?"
_TAG = lazy(TAG)
_BAR = "[|｜‖]{1,2}"
_NAMESPACE = rf"(?:{_BAR}DSML{_BAR} ?|\w{{1,12}}:|)"
_GAP = r"\s{0,40}(?:\\n|)"  # some hosts escape the line breaks between tokens
_PLAIN_SPELLING = str.maketrans("｜‖▁", "||_")
_PIECE = lazy(r"(?s)\{(?:name|key|_)\}|</?(?=[A-Za-z])|.")
_SPELLINGS_OF = {
    **dict.fromkeys("|｜", _BAR),
    **dict.fromkeys("_▁", "[_▁]"),
    " ": " ?",
    "\n": r"(?:[ \t\r]{0,9}\n|(?<=\n))",
    '"': "[\"']?",
    "{_}": r"[^<>\n]{0,60}?(?:<\|\w{1,12}\|>[^<>\n]{0,24}){0,2}?",
}
_WORD_NAME = r"([\w.:-]{1,128}(?:\\_[\w.\\-]{0,128}|))"
_ANY_NAME = r"""([^"'<>\n{}()\[\]]{1,128})"""
_TAG_NAME = lazy(r"(</?)(?:\|{1,2}DSML\|{1,2} ?)?(\|?)\|?([\w:.-]*)")


def spelling_of(delimiter: str, start: int = 0, end: int = 1000) -> str:
    """The pattern for `delimiter[start:end]`. `{name}` or `{key}` is its one group."""
    pieces = _PIECE.finditer(delimiter, start, end)
    return "".join(_spell(p[0], delimiter[: p.start()], delimiter[p.end() :]) for p in pieces)


def _spell(piece: str, before: str, after: str) -> str:
    if piece in ("{name}", "{key}"):
        return _placeholder(piece, before, after)
    gap = _GAP * (piece[0] == "<" and before.endswith(">") and "[" not in before)
    if piece[0] == "<" and after[:1].isalpha():
        return gap + piece + _NAMESPACE
    if piece == ">" and before[-1:].isalpha():
        return r"(?::\w{1,16}|)>"
    if piece == " " and not after and before[-1].isalnum():
        return r"(?![\w.-])"
    if piece == "[" and not after and before[-1].isalpha():
        return r"(?=\[)"  # the bracket is the body's own
    return gap + (_SPELLINGS_OF.get(piece) or re.escape(piece))


def _placeholder(piece: str, before: str, after: str) -> str:
    if not after:  # with no delimiter after it, a name must be followed by a body
        return rf"{_GAP}{_WORD_NAME}(?={_GAP}[<{{`])"
    if after.startswith("{_}") or before.endswith("<"):
        return _WORD_NAME
    if piece == "{key}" and after.startswith("</"):
        return r"([^<\n]{1,128}(?:<(?!/)[^<\n]{0,64}|))"
    return _ANY_NAME if after[0] in '">' else f"{_GAP}{_ANY_NAME}\\s{{0,9}}"


def any_of(delimiters: Delimiters) -> re.Pattern[str]:
    return re.compile("|".join(map(spelling_of, delimiters)) or "(?!)")


def plainly(written: str) -> str:
    """With ASCII bars and underscores."""
    return written if written.isascii() else written.translate(_PLAIN_SPELLING)


def is_tag(written: str) -> bool:
    return _TAG.match(written) is not None


def heads_of(written: str) -> list[str]:
    """What a token may be listed under: its tag's name, or else its first character.

    With a namespace, either part may be the name.
    """
    found = is_tag(written) and _TAG_NAME.match(plainly(written))
    if not found:
        return [written[:1]]
    return [found[1] + found[2] + part for part in found[3].split(":")[:2]]
