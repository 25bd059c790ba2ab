"""Writing calls and texts in a format. Whether they read back is for the caller to check."""

import json
import re
from collections.abc import Callable, Sequence
from string import Template
from typing import Any

from .format import Format
from .outline import outline_of

Dump = Callable[[Any], str]  # writes a value as JSON
_TYPE_NAMES = {bool: "boolean", int: "number", float: "number", dict: "object", list: "array"}
_NEEDS_CDATA = re.compile(r"[<&\n]")


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def write_text(template: str, text: str) -> str:
    return Template(template).substitute(text=text)


def write_calls(format: Format, calls: Sequence[tuple[str, Any]], dump: Dump = as_json) -> str:
    """Each call is a tool's name and its arguments. Raises ValueError for those it cannot hold."""
    written = []
    for index, (name, given) in enumerate(calls, format.first_index):
        step = dict(zip(format.keys, (name, given), strict=True)) if format.keys else {name: given}
        holes = {"name": name, "index": index, "id": f"call{index:05}", "object": dump(step)}
        arguments = _written_arguments(format, given, dump)
        written.append(Template(format.call).substitute(holes, arguments=arguments))
    return Template(format.calls).substitute(calls=format.between.join(written))


def _written_arguments(format: Format, given: Any, dump: Dump) -> str:
    if not (format.argument or format.takes_keywords or format.quote):
        return dump(given)
    if not isinstance(given, dict):
        raise ValueError(f"the format {format.name!r} needs named arguments, not {given!r:.60}")
    if format.argument:
        return "".join(_written_argument(format, key, value) for key, value in given.items())
    if format.quote:
        return _with_quote_token(format, given)
    return ", ".join(f"{key}={_as_python(value, dump)}" for key, value in given.items())


def _written_argument(format: Format, key: str, value: Any) -> str:
    is_text = isinstance(value, str)
    kind = "string" if is_text else _TYPE_NAMES.get(type(value), "null")
    text = _raw_text(format, key, value) if is_text else _other_value(format, value)
    spelt = format.types[not is_text] if format.types else kind
    return Template(format.argument).substitute(key=key, value=text, type=spelt)


def _raw_text(format: Format, key: str, text: str) -> str:
    if format.cdata and _NEEDS_CDATA.search(text):
        return f"<![CDATA[{text}]]>"
    if (closer := outline_of(format).closer(key)) in text:
        raise ValueError(f"a value in the format {format.name!r} cannot hold {closer!r}")
    return text


def _other_value(format: Format, value: Any) -> str:
    if value is None:
        return format.null
    if format.values == "nested" and isinstance(value, (dict, list)):
        members = value.items() if isinstance(value, dict) else (("item", one) for one in value)
        return "".join(_written_argument(format, key, member) for key, member in members)
    return repr(value) if format.values == "python" else as_json(value)


def _with_quote_token(format: Format, value: Any) -> str:
    if isinstance(value, dict):
        members = (f"{key}:{_with_quote_token(format, one)}" for key, one in value.items())
        return "{" + ",".join(members) + "}"
    if isinstance(value, list):
        return "[" + ",".join(_with_quote_token(format, one) for one in value) + "]"
    if isinstance(value, str):
        return format.quote + value + format.quote
    return format.null if value is None else as_json(value)


def _as_python(value: Any, dump: Dump) -> str:
    if isinstance(value, dict):
        members = (f"{dump(key)}: {_as_python(one, dump)}" for key, one in value.items())
        return "{" + ", ".join(members) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(_as_python(one, dump) for one in value) + "]"
    return dump(value) if isinstance(value, str) else repr(value)
