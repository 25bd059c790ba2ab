"""OpenAI-style chat messages, as dicts or an SDK's objects. The agent and adapters share this."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ._core.results.steps import Call
from ._core.tools.defining.definitions import field_of


def call_of(entry: Any) -> Call:
    """One of `tool_calls`, as it stands. A `custom` tool has the one parameter "input"."""
    if custom := field_of(entry, "custom"):
        return Call(str(field_of(custom, "name") or ""), {"input": field_of(custom, "input") or ""})
    function = field_of(entry, "function")
    given = field_of(function, "arguments") or ""
    with suppress(TypeError, ValueError, RecursionError):
        given = decoded if isinstance(decoded := json.loads(given), dict) else given
    return Call(str(field_of(function, "name") or ""), given)


def added(total: Any, more: Any) -> Any:
    """Two reports of usage as one. Servers nest their counts, and send null for some."""
    if isinstance(more, Mapping):
        total = total if isinstance(total, Mapping) else {}
        return {**total, **{key: added(total.get(key), count) for key, count in more.items()}}
    if type(total) in (int, float) and type(more) in (int, float):
        return total + more
    return total if more is None else more
