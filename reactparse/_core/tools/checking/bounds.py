"""The keywords of a schema that limit a value and hold no schema themselves."""

import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from ...json.equality import fingerprint
from ...text.patterns import lazy

Search = Callable[[str], object]


class Bound(NamedTuple):
    type_name: str  # values of other types are not its business
    holds: Callable[[Any], object] | None  # None where that cannot be known
    note: str  # how a signature shows it


def _is_multiple(number: float, step: float) -> bool:
    """By the digits as they are written, so that 0.3 is a multiple of 0.1."""
    if any(type(one) is float and not math.isfinite(one) for one in (number, step)):
        return False
    whole, part = (Fraction(repr(one) if type(one) is float else one) for one in (number, step))
    return whole % part == 0


_LIMITS: dict[str, tuple[str, Callable[[Any, Any], bool], str]] = {
    "minimum": ("number", operator.ge, ">="),
    "maximum": ("number", operator.le, "<="),
    "exclusiveMinimum": ("number", operator.gt, ">"),
    "exclusiveMaximum": ("number", operator.lt, "<"),
    "multipleOf": ("number", _is_multiple, "multiple of"),
    "minLength": ("string", operator.ge, "length >="),
    "maxLength": ("string", operator.le, "length <="),
    "minItems": ("array", operator.ge, "length >="),
    "maxItems": ("array", operator.le, "length <="),
    "minProperties": ("object", operator.ge, "number of keys >="),
    "maxProperties": ("object", operator.le, "number of keys <="),
}
# Draft 4 writes `> 0` as {"minimum": 0, "exclusiveMinimum": true}.
_EXCLUSIVE = {"minimum": "exclusiveMinimum", "maximum": "exclusiveMaximum"}


def read_bounds(schema: Mapping[str, Any], by_pydantic: bool) -> Iterator[Bound]:
    for keyword in filter(_LIMITS.__contains__, schema):
        limit = schema[keyword]
        if type(limit) not in (int, float) or (keyword == "multipleOf" and limit <= 0):
            continue
        if keyword in _EXCLUSIVE and schema.get(_EXCLUSIVE[keyword]) is True:
            keyword = _EXCLUSIVE[keyword]
        type_name, test, sign = _LIMITS[keyword]
        yield Bound(type_name, partial(_is_within, test, limit), f"{sign} {limit}")
    if isinstance(pattern := schema.get("pattern"), str):
        yield Bound("string", schema_regex(pattern, by_pydantic), f"matching /{pattern}/")
    if schema.get("uniqueItems") is True:
        yield Bound("array", _all_differ, "no item twice")


def _is_within(test: Callable[[Any, Any], bool], limit: float, value: Any) -> bool:
    """A number is limited itself, and any other value by its length."""
    return test(value if isinstance(value, (int, float)) else len(value), limit)


def _all_differ(items: list[Any]) -> bool:
    return len(set(map(fingerprint, items))) == len(items)


_REGEX_PIECE = lazy(r"(?s)\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\$")  # an escape, a class, or `$`
_POSIX_CLASS = lazy(r"\[:\^?[a-z]+:\]")
_MULTILINE_FLAG = lazy(r"\(\?[a-z]*m[a-z]*[:)]")
_REGEX_ESCAPE = lazy(r"(?s)\\.")
_SPACES = r"\s\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"


def _translate_piece(end: str, piece: re.Match[str]) -> str:
    written = piece[0]
    if written.startswith("["):
        return _REGEX_ESCAPE.sub(lambda one: _SPACES if one[0] == r"\s" else one[0], written)
    return {"$": end, r"\s": f"[{_SPACES}]", r"\S": f"[^{_SPACES}]"}.get(written, written)


def schema_regex(source: str, by_pydantic: bool) -> Search | None:
    r"""Searches as JSON Schema's regexes do; None for one that `re` cannot read.

    There, `$` does not match before a last line break, and `\w` and `\d` are ASCII, though `\s` is
    not. In pydantic's, all three are Unicode.
    """
    if _POSIX_CLASS.search(source):  # `re` would take [[:alpha:]] for something else
        return None
    end = "$" if _MULTILINE_FLAG.search(source) else r"\Z"
    source = _REGEX_PIECE.sub(partial(_translate_piece, end), source)
    try:
        return re.compile(source, 0 if by_pydantic else re.ASCII).search
    except (re.error, ValueError, OverflowError, RecursionError, Warning):
        return None
