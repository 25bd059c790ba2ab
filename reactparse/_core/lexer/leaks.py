"""A model's own token that has leaked into a value: `uptime<|im_end|>`."""

from ..syntax.families import SEPARATORS
from ..text.patterns import lazy
from .tokens import MAX_TOKEN, token_after

_STARTS_A_TOKEN = lazy(r"[<\[]")
_SPECIAL = r"<[|｜][^<>\n]{1,48}>|<[\w/]{1,48}[|｜]>"
_SPECIAL_AT_EDGE = lazy(rf"\A(?:{_SPECIAL})|(?:{_SPECIAL})\Z")
_XML_NAME = lazy(r"</?([\w:]+)")


def token_at_edge(value: str) -> str:
    """The start or the end of the value, if a token stands right there; else "".

    A value that is one token and no more has nothing to be stuck to, and is meant.
    """
    value = value.strip()
    if _leaked(value, 0) == len(value) or _SPECIAL_AT_EDGE.fullmatch(value):
        return ""
    head, tail = value[:MAX_TOKEN], value[-MAX_TOKEN:]
    if head.startswith(SEPARATORS) or _SPECIAL_AT_EDGE.match(head) or _leaked(value, 0) > 0:
        return head[:50]
    if not tail.endswith((">", "]", "[")):
        return ""
    starts = (found.start() for found in _STARTS_A_TOKEN.finditer(value, len(value) - len(tail)))
    leaks = tail.endswith(SEPARATORS) or any(_leaked(value, pos) == len(value) for pos in starts)
    return tail[-50:] if leaks or _SPECIAL_AT_EDGE.search(" " + tail) else ""


def _leaked(value: str, pos: int) -> int:
    """The end of the token at `pos`, or 0. An XML tag with its partner is the value's markup."""
    if not _STARTS_A_TOKEN.match(value, pos):
        return 0
    _, token, _, end = token_after(value, pos)
    if not token or token.partial:
        return 0
    if tag := _XML_NAME.match(value, pos):
        partner = f"<{tag[1]}" if tag[0][1] == "/" else f"</{tag[1]}"
        ends_a_turn = token.closes_call or token.role in ("end", "unthink")
        if partner in value or not (ends_a_turn or token.role in ("call", "think", "turn")):
            return 0
    return end
