"""GBNF for free text in which some things are banned, such as a label or a token.

A ban starts with one character, and no ban has such a character later on. So a text falls into
pieces that each start with one, and a piece is judged by itself. With `<b>` banned:

    text  ::= [^<]* ("<" after)*
    after ::= ([^<b] [^<]* | "b" ([^<>] [^<]*)?)?
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from .gbnf import WHITE_SPACE, RuleBook, gbnf_class, in_turn


class Run(NamedTuple):
    """In a ban, any number of these characters. What follows it must be none of them."""

    characters: str


# Each step is a run, or the characters of which one stands there: ("<", Run("/"), "bB", ">").
Ban = tuple[str | Run, ...]
_Rests = frozenset[Ban]  # what is left of the bans that a piece has begun


class TextRules:
    """A ban that starts with a line break also holds at the text's start."""

    def __init__(self, book: RuleBook, kind: str, bans: Iterable[Ban]) -> None:
        self._book, self._kind = book, kind
        bans = list(bans)
        self._starts = frozenset("".join(str(ban[0]) for ban in bans))
        self._bans = frozenset(map(self._longest_piece, bans))
        self._plain = book.add(kind, gbnf_class(self._starts, negated=True) + "*")
        self._after = cache(self._rest_of_piece)

    def any_text(self) -> str:
        return self._book.add(self._kind, in_turn(self._plain, self._pieces()))

    def words(self, not_first: str = "") -> str:
        """A text that is not empty, and starts with no white space and none of `not_first`."""
        barred = frozenset(WHITE_SPACE + not_first)
        line = _past(self._bans, "\n") - {()}
        first = self._options(line, self._starts | barred)
        first += self._steps(self._bans, self._starts - barred)
        return self._book.add(self._kind, in_turn(f"({' | '.join(first)})", self._pieces()))

    def _longest_piece(self, ban: Ban) -> Ban:
        """`[[ ##` is banned as `[ ##`. A run at its end adds nothing, and would never be over."""
        cuts = [at for at, step in enumerate(ban) if step in self._starts or not at]
        pieces = (ban[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=True))
        piece = max(pieces, key=len)
        while isinstance(piece[-1], Run):
            piece = piece[:-1]
        return piece

    def _pieces(self) -> str:
        piece = self._book.add(self._kind, *self._steps(self._bans, self._starts))
        return piece and f"{piece}*"

    def _rest_of_piece(self, rests: _Rests) -> str:
        if not rests:
            return self._plain
        stay = {one for one in _next_characters(rests) if _past(rests, one) == rests} - self._starts
        options = " | ".join(self._options(rests, self._starts | stay))
        run = gbnf_class(stay) + "*" if stay else ""
        return self._book.add(self._kind, in_turn(run, f"({options})?"))

    def _options(self, rests: _Rests, barred: frozenset[str]) -> list[str]:
        """The next character leaves all the bans behind, or goes on with some."""
        named = _next_characters(rests)
        leaving = f"{gbnf_class(named | barred, negated=True)} {self._plain}"
        return [leaving, *self._steps(rests, named - barred)]

    def _steps(self, rests: _Rests, characters: frozenset[str]) -> list[str]:
        by_rule = defaultdict(list)
        for character in sorted(characters):
            if () not in (after := _past(rests, character)):
                by_rule[self._after(after)].append(character)
        return [f"{gbnf_class(group)} {rule}" for rule, group in by_rule.items()]


def _next_characters(rests: _Rests) -> frozenset[str]:
    found: set[str] = set()
    for rest in rests:
        for step in rest:
            found.update(step if isinstance(step, str) else step.characters)
            if isinstance(step, str):
                break
    return frozenset(found)


def _past(rests: _Rests, character: str) -> _Rests:
    """What is left of them after the character. An empty rest is a ban that is complete."""
    found: set[Ban] = set()
    for rest in rests:
        for at, step in enumerate(rest):
            if isinstance(step, str):
                if character in step:
                    found.add(rest[at + 1 :])
                break
            if character in step.characters:
                found.add(rest[at:])
    return frozenset(found)
