"""What a piece of text, whose end is known, is as an input or as an answer."""

import json
from typing import Any

from ..json.escapes import may_be_escaped_lines
from ..json.reader import JSONReader
from ..json.strings import JSONError
from ..results.repairs import LimitReached, Refusal, Repairs, is_certain
from ..results.steps import Input
from ..syntax.dialects import NO_INPUT
from ..syntax.steps import ANSWER_KEYS
from ..text.fences import Fence, unfence
from ..text.patterns import lazy, line_end
from ..text.quotes import unquote

JSON_OPENERS = ("{", "[", "｛", "［")
# A failed read that starts like this was meant as JSON; `{k: v for ...}` and `[a, b]` were not.
_QUOTED_KEY = lazy(r"""(?:\[\s*)?[{｛]\{{0,3}\s*["'“”‘][^\n"'“”’]{0,200}["'“”’]\s*[:：]""")
_ANSWER_KEYWORD = lazy(r"""(?:final_)?answer ?= ?["']""")
_COMPREHENSION = lazy(r"""[^"'\n]{0,200} for [\w, ()]{1,40} in """)


def meant_as_json(text: str, start: int, error: JSONError) -> bool:
    if error.reason == "truncated" or "too large" in error.problem:
        return True
    if text.startswith(("NaN", "Infinity", "-Infinity"), error.pos):
        return True
    stop = line_end(text, error.pos, 260)
    return bool(_QUOTED_KEY.match(text, start)) and not _COMPREHENSION.match(text, error.pos, stop)


def text_input(raw: str, max_depth: int, repairs: Repairs) -> Input:
    """The input whose whole text is `raw`."""
    if len(raw) < 5 and raw.lower() in NO_INPUT:
        return ""
    if raw[:1].isalnum():
        return raw
    inner = unfence(raw) if raw.startswith(("```", "~~~")) else unquote(raw)
    if inner is None:
        return json_or_text(raw, max_depth, repairs)
    repairs.add("unwrapped")
    if raw[0] in "`~":
        if raw.startswith(("```", "~~~")) and Fence(raw, 0).has_doubtful_word(raw):
            repairs.add("fence_word", raw)
        return json_or_text(inner, max_depth, repairs)
    if raw[0] == '"' and inner.lstrip().startswith("{") and '\\"' in inner:
        try:
            decoded, end = JSONReader(raw, max_depth).read(0)
        except JSONError:
            return inner
        held = held_object(decoded, max_depth, repairs) if end == len(raw) else inner
        return held if isinstance(held, dict) else inner
    if may_be_escaped_lines(inner) and not inner.lstrip().startswith("{"):
        repairs.add("doubtful_escape", inner)  # it stays, but the quotes may be those of a literal
    return held_object(inner, max_depth, repairs)


def held_object(string: str, max_depth: int, repairs: Repairs) -> Input:
    """A string that holds a JSON object is that object."""
    if not string.lstrip().startswith("{"):
        return string
    value = json_or_text(string, max_depth, repairs)
    if not isinstance(value, str):
        repairs.add("decoded_string")
    return value


def json_or_text(written: str, max_depth: int, repairs: Repairs) -> Input:
    """The object or array that is all of `written`, or else that text."""
    raw = written.strip()
    if not raw.startswith(JSON_OPENERS):
        return written
    reader = JSONReader(raw, max_depth)
    try:
        value, end = reader.read(0)
    except JSONError as error:
        if error.reason == "too_deep":
            raise LimitReached("too_deep") from None
        # Its wrapper closed, so the reply was not cut off: the JSON inside is wrong.
        if _QUOTED_KEY.match(raw) and meant_as_json(raw, 0, error):
            near = raw[max(0, error.pos - 20) : error.pos + 20]
            raise Refusal("malformed", "bad_json", problem=error.problem, near=near) from None
        return written
    if end < len(raw):
        return written
    repairs.update(reader.repairs)
    return value  # type: ignore[no-any-return]


def answer_key(members: dict[Any, Any]) -> Any:
    """The key under which what was given to a finishing tool holds the answer, or None."""
    key = next(iter(members), None)
    return key if len(members) == 1 and key in ANSWER_KEYS else None


def answer_text(value: Any, written: str, max_depth: int) -> str:
    """The answer in what a finishing tool was given. Data stays as it was written."""
    if isinstance(value, dict) and (key := answer_key(value)):
        value = value[key]
        if not isinstance(value, str):
            span = JSONReader(written, max_depth).locate(0)[1].get(key)
            written = written[slice(*span)] if span else json.dumps(value, ensure_ascii=False)
    return value if isinstance(value, str) else "" if value in (None, {}) else written


def keyword_answer(raw: str, max_depth: int, repairs: Repairs) -> str | None:
    """The string in `answer="…"`, if that is all that a finishing tool was given."""
    if not _ANSWER_KEYWORD.match(raw):
        return None
    reader = JSONReader(raw, max_depth)
    try:
        (value, _), *others = reader.arguments(0, "")[0].values()
    except JSONError:
        return None
    if others:
        return None
    repairs.update(reader.repairs)
    return str(value)


def answer_in_json(raw: str, max_depth: int, repairs: Repairs) -> str:
    """An answer written as a tool's input keeps its text, unless that is one JSON value."""
    body = unfence(raw) or raw
    if not body.startswith(("{", '"')):
        return raw
    reader = JSONReader(body, max_depth)
    try:
        value, end = reader.read(0)
    except JSONError as error:
        if error.reason == "truncated" and raw[0] == "{":
            raise Refusal("truncated") from None
        return raw
    wrapped = body is not raw and not (isinstance(value, dict) and answer_key(value))
    if end < len(body) or wrapped or (raw[0] == '"' and not is_certain(reader.repairs)):
        return raw
    repairs.update(reader.repairs)
    return answer_text(value, body, max_depth)
