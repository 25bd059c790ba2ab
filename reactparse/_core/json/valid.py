"""Valid JSON, through the standard decoder but within our limits."""

import json
import math
import sys
from typing import Any

from .escapes import has_doubtful_escape


def finite(number: str) -> float:
    value = float(number)
    if not math.isfinite(value):
        raise ValueError(number)
    return value


def _unique_members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError("a repeated key")
    return members


_DECODER = json.JSONDecoder(
    object_pairs_hook=_unique_members, parse_float=finite, parse_constant=finite
)
_scan = _DECODER.scan_once  # type: ignore[attr-defined]


def read_valid(text: str, pos: int, max_depth: int) -> tuple[Any, int] | None:
    """The valid JSON value at `pos` and its end; None if there is none that needs no remark."""
    if len(text) > 10_000 and sys.getrecursionlimit() > 10_000:
        return None  # that limit is all that keeps the decoder from overflowing the C stack
    try:
        found: tuple[Any, int] = _scan(text, pos)
    except (StopIteration, ValueError, RecursionError):
        return None
    written = text[pos : found[1]]
    if "\\" in written and has_doubtful_escape(written):
        return None
    if len(written) > 2 * max_depth and written.count("{") + written.count("[") > max_depth:
        return None if _is_deeper(found[0], max_depth) else found
    return found


def _is_deeper(value: Any, max_depth: int) -> bool:
    level = [value] if isinstance(value, (dict, list)) else []
    for _ in range(max_depth):
        if not level:
            break
        inner = (box.values() if isinstance(box, dict) else box for box in level)
        level = [item for items in inner for item in items if isinstance(item, (dict, list))]
    return bool(level)
