"""The tokens that the rows of `families` describe, and finding the one at a place.

What a tag means is remembered by its spelling. Patterns are compiled when their tag is first met,
so a reply pays only for its own family.
"""

import re
from functools import cache, cached_property

from ..syntax.families import FAMILIES, Delimiters, Syntax
from ..text.memo import Memo
from ..text.patterns import lazy
from .spellings import any_of, heads_of, plainly, spelling_of

TAG = r"<[/|｜‖A-Za-z][^<>\n]{0,200}>?"


class Token:
    """One delimiter, and what it does.

    `role` is "call", "argument", "think", "final", "observation" or "code" for an opener;
    "unthink" for a closer of reasoning that counts alone, "close" for any other closer; "turn"
    or "end". A `partial` token is an opener as far as its name: what is left of it after a slip.
    """

    def __init__(self, text: str, role: str, row: Syntax, closers: Delimiters = ()) -> None:
        self.text, self.role, self.row, self.closers = text, role, row, closers
        self.closes_call = self.partial = False
        # Unlike an XML tag, a special token is never a payload's own markup.
        self.special = "|" in text or "｜" in text

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return any_of((self.text,))

    @cached_property
    def closer(self) -> re.Pattern[str]:
        return any_of(self.closers)


_OPENER_ROLES = {"section": "call", "reasoning": "think", "answer": "final"}
_PAIRED = ("call", "section", "argument", "reasoning", "answer", "observation", "code")


@cache
def all_tokens() -> dict[str, Token]:
    """Each delimiter's token. It has the first of these roles that any row gives it."""
    tokens: dict[str, Token] = {}

    def add(text: str, role: str, row: Syntax, closers: Delimiters = ()) -> Token:
        return tokens.setdefault(text, Token(text, role, row, closers))

    pairs = [(row, kind, pair) for row in FAMILIES for kind in _PAIRED if (pair := vars(row)[kind])]
    for row, kind, pair in pairs:
        add(pair[0], _OPENER_ROLES.get(kind, kind), row, pair[1:])
    for row in FAMILIES:
        for role, texts in (("turn", row.turns), ("end", row.ends)):
            for text in texts:
                add(text, role, row)
        if row.prompted:
            add(row.reasoning[1], "unthink", row)
    for row, kind, pair in pairs:
        for closer in pair[1:]:
            if "{" not in closer and closer[0] != "`":
                add(closer, "close", row).closes_call |= kind in ("call", "section", "argument")
        start = pair[0].partition("{")[0]
        if kind in ("call", "argument") and start not in tokens and not start[0].isalpha():
            add(start, kind, row, pair[1:]).partial = True
    return tokens


def _literal_start(delimiter: str) -> str:
    return plainly(delimiter.partition("{")[0])


@cache
def _by_head() -> dict[str, list[Token]]:
    """Those with the longest literal start come first."""
    groups: dict[str, list[Token]] = {}
    for token in all_tokens().values():
        groups.setdefault(heads_of(token.text)[0], []).append(token)
    for group in groups.values():
        group.sort(key=lambda token: (-len(_literal_start(token.text)), -len(token.text)))
    return groups


class _Spelling:
    """What a tag, or any other first character, may be the start of.

    `token` is the one that the tag is by itself, with its `name` and `size`. `longer` matches the
    rest of those that go on, from `offset`.
    """

    __slots__ = ("longer", "name", "offset", "size", "token", "tokens")

    def __init__(self, written: str, group: list[Token]) -> None:
        self.token: Token | None = None
        self.name, self.size = "", 0
        self.offset = len(written) if written[0] == "<" else 0
        self.tokens: dict[int | None, tuple[Token, int]] = {}  # by a match's last group
        rests, last = [], 0
        for token in group:
            split = (token.text.find(">") + 1 or len(token.text)) if self.offset else 0
            found = re.match(spelling_of(token.text, 0, split) + "()", written)
            if found and split < len(token.text):
                named = "{name}" in token.text or "{key}" in token.text
                last += 1 + named
                rests.append(spelling_of(token.text, split) + "()")
                self.tokens[last] = token, last - named
            elif found and not self.token:
                self.token, self.name, self.size = token, found[1], found.end()
        self.longer = re.compile("|".join(rests)).match if rests else None


def _spelling(written: str) -> _Spelling | None:
    groups = _by_head()
    return next((_Spelling(written, groups[h]) for h in heads_of(written) if h in groups), None)


_SPELLING_OF = Memo(_spelling)
_TAG_OR_CHARACTER = lazy(rf"\s*(?:\\n|)({TAG}|[^<]|)")

Found = tuple[int, Token | None, str, int]  # a token's start, the token, its name and its end


def token_at(text: str, pos: int, written: str) -> Found:
    """The token that starts at `pos` with `written`: a whole tag, or another first character."""
    if spelling := _SPELLING_OF[written]:
        if spelling.longer and (found := spelling.longer(text, pos + spelling.offset)):
            token, name = spelling.tokens[found.lastindex]
            return pos, token, found[name], found.end()
        return pos, spelling.token, spelling.name, pos + spelling.size
    return pos, None, "", pos


def token_after(text: str, pos: int) -> Found:
    """The token after the white space at `pos`. Without one, its start and end are past that."""
    found = _TAG_OR_CHARACTER.match(text, pos)
    return token_at(text, found.start(1), found[1])  # type: ignore[union-attr, index]


@cache
def lone_closer() -> re.Pattern[str]:
    """The closers of reasoning that mean something without their opener."""
    return any_of(tuple(row.reasoning[1] for row in FAMILIES if row.prompted))


@cache
def reasoning_closer() -> re.Pattern[str]:
    """What ends reasoning that the prompt opened, in whichever family."""
    return any_of(tuple({closer: 0 for row in FAMILIES for closer in row.reasoning[1:]}))


def find_end_of_reasoning(closer: re.Pattern[str], text: str, pos: int) -> re.Match[str] | None:
    """The first closer that is not between backticks, as it is in "the `</think>` tag"."""
    for found in closer.finditer(text, pos):
        is_quoted = text.endswith("`", 0, found.start()) and text.startswith("`", found.end())
        if not is_quoted or text.startswith("``", found.end()):  # a fence may open the answer
            return found
    return None


@cache
def argument_closer() -> re.Pattern[str]:
    """What ends an argument, in whichever family."""
    closers = {closer: 0 for row in FAMILIES for closer in row.argument[1:] if "{" not in closer}
    return any_of(tuple(closers))


@cache
def token_initials() -> frozenset[str]:
    """The first characters of the tokens that count anywhere in a line."""
    anywhere = [text for text in all_tokens() if not text[0].isalpha()]
    return frozenset(text[0] for text in anywhere)


@cache
def _token_starts() -> tuple[frozenset[str], tuple[str, ...]]:
    """What a token can start with; and the starts of those that go on with anything."""
    texts = [*all_tokens(), *(closer for row in FAMILIES for closer in row.reasoning[1:])]
    starts = set(map(_literal_start, texts))
    return (
        frozenset(start[:size] for start in starts for size in range(1, len(start))),
        tuple(_literal_start(text) for text in texts if "{_}" in text),
    )


_UNFINISHED_TAG = lazy(r"</?[\w|｜‖▁:]{0,40}(?:(?<=[|｜‖]) \w{0,16})?\Z")
MAX_TOKEN = 100


def may_become_token(text: str, pos: int) -> bool:
    """Whether more text could make a token, or a longer one, of the rest of the text."""
    if len(text) - pos > MAX_TOKEN:
        return False
    prefixes, open_ended = _token_starts()
    rest = plainly(text[pos:])
    if rest in prefixes or _UNFINISHED_TAG.match(rest):
        return True
    if not rest.startswith(open_ended) or "\n" in rest:
        return False
    token = token_after(text, pos)[1]
    return not token or "{" not in token.text
