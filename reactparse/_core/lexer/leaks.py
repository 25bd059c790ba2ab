"""A model's own token that has leaked into a value: `uptime<|im_end|>`."""

import re

from ..syntax.catalogue import MINIMAX_SEPARATOR
from ..text.patterns import lazy
from .tokens import MAX_TOKEN, Tokens

_STARTS_A_TOKEN = lazy(r"[<\[\]]")
_ANY_SPECIAL = lazy(rf"<[|｜][^<>\n]{{1,48}}>|<[\w/]{{1,48}}[|｜]>|{re.escape(MINIMAX_SEPARATOR)}")
_XML_NAME = lazy(r"</?([\w:]+)")


def token_at_edge(tokens: Tokens, value: str) -> str:
    """The start or the end of the value, if a token stands right there; else "".

    A value that is one token and no more has nothing to be stuck to, and is meant.
    """
    value = value.strip()
    if end := _leaked(tokens, value, 0):
        return value[:50] if end < len(value) else ""
    if not value.endswith((">", "]", "[")):
        return ""
    starts = _STARTS_A_TOKEN.finditer(value, max(0, len(value) - MAX_TOKEN))
    leaks = any(_leaked(tokens, value, found.start()) == len(value) for found in starts)
    return value[-50:] if leaks else ""


def _leaked(tokens: Tokens, value: str, pos: int) -> int:
    """The end of the token at `pos`, or 0. An XML tag with its partner is the value's markup."""
    if not _STARTS_A_TOKEN.match(value, pos):
        return 0
    if not tokens.is_named and (special := _ANY_SPECIAL.match(value, pos)):
        return special.end()
    _, token, _, end = tokens.after(value, pos)
    if not token or token.partial:
        return 0
    if tag := _XML_NAME.match(value, pos):
        partner = f"<{tag[1]}" if tag[0][1] == "/" else f"</{tag[1]}"
        ends_a_turn = token.closes_call or token.role in ("end", "unthink")
        if partner in value or not (ends_a_turn or token.role in ("call", "think", "turn")):
            return 0
    return end
