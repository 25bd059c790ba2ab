"""What free text must not hold, because the lexer would take it for the reply's structure."""

import re
from collections.abc import Collection, Iterable, Iterator
from string import ascii_letters, digits

from ..lexer.spellings import is_tag
from ..lexer.tokens import Token
from ..readers.settings import Settings
from ..syntax.dialects import ROLES, written_labels
from ..syntax.rows import PLACEHOLDER
from .texts import Ban, Run

_BARS = "|｜‖"
_IN_A_TAG = Run(ascii_letters + digits + "_/")
_IN_A_LABEL = Run(digits + " \t\r\xa0\u202f\u3000_#*-")
_SPELT_AS: dict[str, str | Run] = {
    **dict.fromkeys("_▁", "_▁"),
    " ": Run(" "),
    '"': Run("\"'"),
    ">": ">:",
}
_NAMESPACED_TAG = re.compile(r"(</?)(?:\w+:)?([^>]*>?)")


def token_bans(delimiters: Iterable[str], at_line: bool = True) -> Iterator[Ban]:
    """Each as far as it is literal, in any spelling. With `at_line`, words count only there."""
    for delimiter in delimiters:
        start = PLACEHOLDER.split(delimiter)[0].strip()
        if is_tag(start) and (tag := _NAMESPACED_TAG.match(start)):
            yield from _tag_bans(tag[1], tag[2])
        elif start:
            lead = ("\n", Run(" ")) if at_line and start[0].isalpha() else ()
            yield (*lead, start[0], *_spelt(start[1:]))


def _tag_bans(opener: str, rest: str) -> list[Ban]:
    special = ("<", _IN_A_TAG, _BARS)  # `<|im_end|>`, `<turn|>`
    if any(bar in rest for bar in _BARS):
        return [special]
    in_a_namespace = (*opener, _IN_A_TAG, ":", *_spelt(rest[:3]))  # `<seed:think>`
    return [special, (*opener, *_spelt(rest)), in_a_namespace]


def _spelt(text: str) -> Ban:
    return tuple(_SPELT_AS.get(character, character) for character in text)


def label_bans(settings: Settings, roles: Collection[str] = ROLES) -> Iterator[Ban]:
    """`Action:`, `**ACTION 2:`, `## Action (again)`. An everyday or a lower-case label is text."""
    is_lower = any(label[0].islower() for label in written_labels(settings.dialect).values())
    for word, (role, everyday) in settings.vocabulary.roles.items():
        if not everyday and role in roles:
            first, *rest = (_IN_A_LABEL if one == " " else one + one.upper()[0] for one in word)
            first = first if is_lower else word[0].upper()[0]
            yield ("\n", Run(" \r#*_"), first, *rest, _IN_A_LABEL, ":：(（")


def answer_bans(settings: Settings, is_marked: bool) -> list[Ban]:
    """After a label, a model's XML tags are the answer's own markup, unless they end the turn."""
    tokens = settings.lexer.tokens.by_text.values()
    counted = (token.text for token in tokens if settings.outline or _ends_an_answer(token))
    bans = [*token_bans(counted), *label_bans(settings)]
    if not settings.outline:
        bans.append(tuple("\nfinal_answer("))
    elif settings.outline.is_bare and not is_marked:  # its calls start with a brace, or have one
        bans.append(("{", Run(" \t"), "\"'"))
    return bans


def _ends_an_answer(token: Token) -> bool:
    return token.special or token.role in ("end", "turn", "unthink")


def line_bans(settings: Settings) -> list[Ban]:
    """For one line of open text: no label, tag, fence, list or object can start in it."""
    words = (text for text in settings.lexer.tokens.by_text if text[0] not in "<[`")
    return [
        *((one,) for one in "\r\n:：{｛[`"),
        ("~", "~"),
        ("<", ascii_letters + _BARS + "/"),
        *token_bans(words),
    ]


def code_bans(settings: Settings) -> list[Ban]:
    """In a block of code: a fence, and a thought, which would make it a block around a step."""
    return [("\n", Run(" \t"), "`"), *label_bans(settings, ["thought"])]
