"""A format's templates as patterns, for reading it exactly.

White space between two delimiters may be any, or none. Next to a raw value it must be the
template's own.
"""

import re
from functools import lru_cache, partial

from .format import Format, around_hole, cut_at

_GAP_IN_LITERAL = re.compile(r"\s+|(?<=[\]>])(?=[\[<])")
_HOLE_PATTERNS = {"index": r"\d{1,9}", "id": r"[\w.:-]{1,100}", "type": r"\w{1,20}"}


def _loosely(literal: str) -> str:
    return r"\s*".join(map(re.escape, _GAP_IN_LITERAL.split(literal.strip())))


def _pattern(pieces: list[str]) -> str:
    """For literal text and holes in turn. A hole that comes again must hold the same."""
    parts, seen = list[str](), set[str]()
    for literal, hole, after in zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False):
        gap = r"\s*" if literal[-1:].isspace() and literal.strip() else ""
        parts.append(_loosely(literal) + gap or r"\s+" * bool(literal and parts))
        parts.append(f"(?P={hole})" if hole in seen else f"(?P<{hole}>{_hole(hole, after[:1])})")
        parts.append(r"\s*" if after[:1].isspace() and after.strip() else "")
        seen.add(hole)
    return "".join(parts) + _loosely(pieces[-1])


def _hole(hole: str, next_sign: str) -> str:
    if hole == "key":
        return rf"[^\s<>/\"{re.escape(next_sign)}][^\n<>\"{re.escape(next_sign)}]{{0,127}}"
    signs = "".join(sign for sign in ":/" if sign != next_sign)
    return _HOLE_PATTERNS.get(hole, rf"[\w.{signs}-]{{1,100}}")


def _next(pattern: str) -> re.Pattern[str]:
    """An empty pattern takes no white space, since nothing after it may belong to the format."""
    return re.compile(pattern and rf"\s*{pattern}")


def _call_line(head: list[str], argument: list[str]) -> str:
    """The start of a call with nothing before its name. A word and a space alone are prose."""
    start = _pattern(head[:3])
    if not head[2].strip():
        start += r"[ \t]{1,9}" + (_pattern(argument) or r"\{")
    return re.sub(r"\(\?P<\w+>", "(?:", start)


def _closer(pieces: list[str], key: str) -> str:
    whole = "".join(key if at % 2 else piece for at, piece in enumerate(pieces))
    return whole.strip() or whole


class Outline:
    """What stands around the arguments of a format's calls, in the order of the text.

    A value stands between `argument` and `closer`, and `lead` and `trail` are the white space that
    the template puts on each side of it.
    """

    def __init__(self, format: Format) -> None:
        self.format = format
        opener, closer = around_hole(format.calls)
        self.is_list = opener.rstrip().endswith("[")
        self.start, self.end = _next(_loosely(opener)), _next(_loosely(closer))
        self.between = _next(_loosely(format.between))
        head, tail = cut_at(format.call, "arguments", "object")
        self.holds_object = format.holds_object
        self.head, self.tail = _next(_pattern(head)), _next(_pattern(tail))
        self._any_tail = re.compile(_pattern(tail))
        self.is_closed = bool(self.tail.pattern)
        # Whether the lexer has no token to look for, so that a line of text may be a call.
        self.is_bare = not (opener.strip(" \n[") or head[0].strip())
        before, after = cut_at(format.argument, "value") if format.argument else ([""], [""])
        starts_with_a_hole = self.is_bare and not opener and len(head) > 1
        self.call_line = _call_line(head, before[:3]) if starts_with_a_hole else ""
        self.argument = _next(_pattern(before))
        self.argument_opening, self.inner = before[0].strip(), re.compile(_pattern(before))
        self.lead = before[-1][len(before[-1].rstrip()) :]
        self.trail = after[0][: -len(after[0].lstrip())] if after[0].strip() else ""
        self.closer = lru_cache(256)(partial(_closer, after))  # what ends the value of a key

    def closes_after(self, text: str, pos: int) -> bool:
        """Whether a call ends anywhere from `pos` on, so that a value left open was not cut off."""
        return self.is_closed and self._any_tail.search(text, pos) is not None


outline_of = lru_cache(maxsize=64)(Outline)
