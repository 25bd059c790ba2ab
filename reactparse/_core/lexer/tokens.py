"""The tokens of a parser's formats, and finding the one at a place.

What a tag means is remembered by its spelling. Patterns are compiled when their tag is first met,
so a reply pays only for its own family.
"""

import re
from functools import cached_property, lru_cache

from ..syntax.format import Format
from ..syntax.rows import PLACEHOLDER, Delimiters, Syntax
from ..syntax.tolerance import OTHER_CLOSERS, rows_for
from ..text.memo import Memo
from ..text.patterns import lazy
from .spellings import TAG, any_of, heads_of, plainly, spelling_of

MAX_TOKEN = 100


class Token:
    """One delimiter, and what it does.

    `role` is "call", "argument", "think", "thought", "final", "observation" or "code" for an
    opener; "unthink" for a closer of reasoning that counts alone, "close" for any other closer;
    "turn" or "end". A `partial` token is an opener as far as its name: what a slip leaves of it.
    """

    def __init__(self, text: str, role: str, row: Syntax, closers: Delimiters = ()) -> None:
        self.text, self.role, self.row, self.closers = text, role, row, closers
        self.start = PLACEHOLDER.split(text)[0]  # what is literal
        self.closes_call = self.partial = False
        # Unlike an XML tag, a special token is never a payload's own markup.
        self.special = "|" in text or "｜" in text

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return any_of((self.text,))

    @cached_property
    def closer(self) -> re.Pattern[str]:
        return any_of(self.closers)


Found = tuple[int, Token | None, str, int]  # a token's start, the token, its name and its end

_OPENER_ROLES = {"section": "call", "reasoning": "think", "answer": "final"}
_PAIRED = ("call", "section", "argument", "reasoning", "thought", "answer", "observation", "code")
_TAG_OR_CHARACTER = lazy(rf"(?s)\s*(?:\\n|)({TAG}|.|)")
_UNFINISHED_TAG = lazy(r"</?[\w|｜‖▁:]{0,40}(?:(?<=[|｜‖]) \w{0,16})?\Z")


def _tokens_in(rows: list[Syntax], words_slip: bool) -> dict[str, Token]:
    """Each delimiter's token. It has the first of these roles that any row gives it."""
    tokens: dict[str, Token] = {}

    def add(text: str, role: str, row: Syntax, closers: Delimiters = ()) -> Token:
        return tokens.setdefault(text, Token(text, role, row, closers))

    pairs = [
        (row, kind, pair[0], (*pair[1:], *OTHER_CLOSERS.get(pair[-1], ())))
        for row in rows
        for kind in _PAIRED
        if (pair := getattr(row, kind))
    ]
    for row, kind, opener, closers in pairs:
        token = add(opener, _OPENER_ROLES.get(kind, kind), row, closers)
        token.special |= kind == "answer" and not closers  # it opens a message, as a channel does
    for row in rows:
        for role, texts in (("turn", row.turns), ("end", row.ends)):
            for text in texts:
                add(text, role, row)
        if row.prompted:
            add(row.reasoning[1], "unthink", row)
    for row, kind, opener, closers in pairs:
        for closer in closers:
            if not PLACEHOLDER.search(closer) and closer[0] != "`" and len(closer) > 1:
                add(closer, "close", row).closes_call |= kind in ("call", "section", "argument")
        start = tokens[opener].start
        if kind in ("call", "argument") and len(start) > 1 and start not in tokens:
            if words_slip or not start[0].isalpha():
                add(start, kind, row, closers).partial = True
    return tokens


class _Spelling:
    """What a tag, or any other first character, may be the start of.

    `token` is the one that the tag is by itself, with its `name` and `size`. `longer` matches the
    rest of those that go on, from `offset`.
    """

    __slots__ = ("longer", "name", "offset", "size", "token", "tokens")

    def __init__(self, written: str, group: list[Token]) -> None:
        self.token: Token | None = None
        self.name, self.size = "", 0
        self.offset = len(written) if len(written) > 1 else 0
        self.tokens: dict[int, tuple[Token, str | None]] = {}  # by a match's last group
        rests, last = [], 0
        for token in group:
            split = (token.text.find(">") + 1 or len(token.text)) if self.offset else 0
            found = re.match(spelling_of(token.text, 0, split) + "()", written)
            if found and split < len(token.text):
                is_named_later = "{name}" in token.text[split:] or "{key}" in token.text[split:]
                last += 1 + is_named_later
                rests.append(spelling_of(token.text, split) + "()")
                self.tokens[last] = token, None if is_named_later else found[1]
            elif found and not self.token:
                self.token, self.name, self.size = token, found[1], found.end()
        self.longer = re.compile("|".join(rests)).match if rests else None


class Tokens:
    """The tokens of one format, or with None of all the built-in ones."""

    def __init__(self, format: Format | None) -> None:
        self.rows, self.is_named = rows_for(format), format is not None
        self.by_text = _tokens_in(self.rows, words_slip=self.is_named)
        self._by_head: dict[str, list[Token]] = {}  # those with the longest literal start first
        for token in sorted(self.by_text.values(), key=lambda t: (-len(t.start), -len(t.text))):
            self._by_head.setdefault(heads_of(token.text)[0], []).append(token)
        self._spellings = Memo(self._spelling)

    def _spelling(self, written: str) -> _Spelling | None:
        group = [token for head in heads_of(written) for token in self._by_head.get(head, ())]
        return _Spelling(written, group) if group else None

    def at(self, text: str, pos: int, written: str) -> Found:
        """The token that starts at `pos` with `written`: a whole tag, or a first character."""
        if spelling := self._spellings[written]:
            if spelling.longer and (found := spelling.longer(text, pos + spelling.offset)):
                token, name = spelling.tokens[last := found.lastindex or 0]
                return pos, token, found[last - 1] if name is None else name, found.end()
            return pos, spelling.token, spelling.name, pos + spelling.size
        return pos, None, "", pos

    def after(self, text: str, pos: int) -> Found:
        """The token after the white space at `pos`. With none, its start and end are past that."""
        found = _TAG_OR_CHARACTER.match(text, pos)
        return self.at(text, found.start(1), found[1])  # type: ignore[union-attr, index]

    def _closers_of(self, role: str) -> Delimiters:
        openers = (token for token in self.by_text.values() if token.role == role)
        closers = (closer for token in openers for closer in token.closers)
        return tuple(dict.fromkeys(one for one in closers if not PLACEHOLDER.search(one)))

    @cached_property
    def lone_closer(self) -> re.Pattern[str]:
        """The closers of reasoning that mean something without their opener."""
        return any_of(tuple(text for text, one in self.by_text.items() if one.role == "unthink"))

    @cached_property
    def reasoning_closers(self) -> Delimiters:
        return self._closers_of("think")

    @cached_property
    def reasoning_closer(self) -> re.Pattern[str]:
        """What ends reasoning that the prompt opened."""
        return any_of(self.reasoning_closers)

    @cached_property
    def call_closers(self) -> Delimiters:
        return tuple(text for text, token in self.by_text.items() if token.closes_call)

    @cached_property
    def argument_closer(self) -> re.Pattern[str]:
        return any_of(self._closers_of("argument"))

    @cached_property
    def initials(self) -> frozenset[str]:
        """The first characters of the tokens that count anywhere in a line."""
        return frozenset(text[0] for text in self.by_text if not text[0].isalpha())

    @cached_property
    def _prefixes(self) -> frozenset[str]:
        starts = [*(token.start for token in self.by_text.values()), *self.reasoning_closers]
        return frozenset(plainly(start[:size]) for start in starts for size in range(1, len(start)))

    @cached_property
    def _open_ended(self) -> Delimiters:
        """The starts of the tokens that go on with anything."""
        starts = (one.start for one in self.by_text.values() if "{_}" in one.text)
        return tuple(plainly(start) for start in starts if len(start) > 1)

    def may_become(self, text: str, pos: int) -> bool:
        """Whether more text could make a token, or a longer one, of the rest of the text."""
        if len(text) - pos > MAX_TOKEN:
            return False
        rest = plainly(text[pos:])
        if rest in self._prefixes or _UNFINISHED_TAG.match(rest):
            return True
        if not rest.startswith(self._open_ended) or "\n" in rest:
            return False
        token = self.after(text, pos)[1]
        return not token or token.start == token.text


def find_end_of_reasoning(closer: re.Pattern[str], text: str, pos: int) -> re.Match[str] | None:
    """The first closer that is not between backticks, as it is in "the `</think>` tag"."""
    for found in closer.finditer(text, pos):
        is_quoted = text.endswith("`", 0, found.start()) and text.startswith("`", found.end())
        if not is_quoted or text.startswith("``", found.end()):  # a fence may open the answer
            return found
    return None


tokens_of = lru_cache(maxsize=64)(Tokens)
