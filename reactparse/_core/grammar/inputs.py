"""GBNF for an input in plain text, which has no marks to say where it ends."""

from ..readers.settings import Settings
from .gbnf import CONTROL_CHARACTERS, WHITE_SPACE, RuleBook, gbnf_class

_MAX_BRACKETS = 4  # inside one another
# Where a sign can start no label, token or quote: it's, https://, 12:30, a < 2 and x[0].
# After a lone b, f or r, an apostrophe opens a string of Python.
_HARMLESS_SIGNS = (
    """([A-Zac-eg-qs-z] | [a-z] [bfr]) "'" [A-Za-z]""",
    '"http" "s"? "://"',
    '[0-9] ":" [0-9]',
)
_NO_TOKEN = r"[<\x5b] [ =0-9]"


def plain_input(book: RuleBook, settings: Settings) -> str:
    """One line whose quotes and brackets are closed: `(2 + 3) * 4`, or `name = "a b"`."""
    signs = "\"'`“‘「«(){}:：\\" + CONTROL_CHARACTERS + "".join(settings.lexer.tokens.initials)
    word = book.add("input", gbnf_class(signs, negated=True), *_HARMLESS_SIGNS, _NO_TOKEN)
    piece = book.add("input", word, *(f"[ =] [{quote}] {word}* [{quote}]" for quote in "\"'"))
    for _ in range(_MAX_BRACKETS):
        piece = book.add("input", piece, f'"(" {piece}* ")"')
    first = gbnf_class(signs + WHITE_SPACE + "[｛［~*”", negated=True)
    opening = book.add("input", first, f'"(" {piece}* ")"', *_HARMLESS_SIGNS)
    return book.add("input", f"{opening} {piece}*")
