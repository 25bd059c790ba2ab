"""Calls that stand elsewhere than in `content`. Each becomes text, which the parser then judges."""

import json
import re
from typing import Any

from ..._chat import call_of
from ..._core.engine.layout import Layout
from ..._core.parser import Parser
from ..._core.results.steps import Action
from ..._core.tools.defining.definitions import field_of
from .._shared import Json, as_dict
from .reading import ONLY_SHOWN

# `<tool_call>tide`, and `tide<|channel|>commentary`
_NAME_IN_TOKENS = re.compile(
    r"\s*(?:<[^<>]{1,40}>\s*){0,4}([^<>\s]+)\s*(?:<\|\w{1,20}\|>\w{0,20}\s*|</\w{1,20}>\s*){0,4}"
)
_LLAMA_CPP_ERROR = re.compile(r"(?s)Failed to parse input at pos \d+: (.*)")
_IN_REASONING = Parser(thinking=True, strict=False)


class NativeCalls:
    """Joins the pieces in which a stream brings `tool_calls`."""

    def __init__(self) -> None:
        self._calls: list[tuple[Json, list[str]]] = []  # each with the pieces of its arguments
        self._open: dict[int | None, tuple[Json, list[str]]] = {}  # the last one of each index

    def add(self, piece: Any) -> None:
        piece = {key: value for key, value in as_dict(piece).items() if value not in (None, "")}
        index = piece.pop("index", None)
        if index not in self._open or _starts_another(piece, *self._open[index]):
            self._open[index] = {}, []
            self._calls.append(self._open[index])
        entry, arguments = self._open[index]
        kind, key = _keys_of(piece)
        for field, value in piece.items():
            entry.setdefault(field, {"name": ""} if field == kind else value)
        if name := field_of(piece.get(kind), "name"):
            entry[kind]["name"] += name if name != entry[kind]["name"] else ""
        if given := field_of(piece.get(kind), key):
            arguments.append(_encoded(given))

    def entries(self) -> list[Json]:
        """As a whole message has them."""
        for entry, arguments in self._calls:
            kind, key = _keys_of(entry)
            entry.setdefault(kind, {"name": ""})[key] = "".join(arguments)
        return [entry for entry, arguments in self._calls if arguments or name_of(entry)]


def _starts_another(piece: Json, last: Json, arguments: list[str]) -> bool:
    """Some servers give every call the same index, and some repeat the name in every piece."""
    if not (name_of(piece) and name_of(last)):
        return False
    if name_of(piece) != name_of(last):
        return bool(arguments or "id" in piece)  # or else it is the rest of the name
    is_new = bool(_given(piece)) or piece.get("id", last.get("id")) != last.get("id")
    may_be_whole = bool(arguments) and arguments[-1].rstrip().endswith("}")
    return is_new and may_be_whole and _is_json("".join(arguments))


def _keys_of(entry: Json) -> tuple[str, str]:
    return ("custom", "input") if entry.get("custom") else ("function", "arguments")


def _given(entry: Json) -> Any:
    kind, key = _keys_of(entry)
    return field_of(entry.get(kind), key)


def _encoded(arguments: Any) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def name_of(entry: Json) -> str:
    return str(field_of(entry.get(_keys_of(entry)[0]), "name") or "")


def native_texts(entries: list[Json], cut_off: bool) -> list[str]:
    """Closers would vouch that nothing was cut, as in `{"n": 12`. Only whole JSON gets them.

    The last call of a reply that was cut off gets none: a server may have closed its JSON itself.
    """
    texts = []
    for number, entry in enumerate(entries, 1):
        name = name_of(entry)
        name = found[1] if (found := _NAME_IN_TOKENS.fullmatch(name)) else name
        given = call_of(entry).input if entry.get("custom") else _given(entry)
        arguments = _encoded(given or "").strip()
        start = f'<tool_call>{{"name": {json.dumps(name, ensure_ascii=False)}, "arguments": '
        if (cut_off and number == len(entries)) or not _is_json(arguments or "{}"):
            texts.append(start + arguments)
        else:
            texts.append(f"{start}{arguments or '{}'}}}</tool_call>")
    return texts


def closing_call(reasoning: str) -> str:
    """The tagged calls with which reasoning ends, or "". A model may forget to close it first."""
    if not reasoning:
        return ""
    layout = Layout(reasoning, _IN_REASONING._settings, False)
    step = layout.step
    if not isinstance(step, Action) or step.format != "tags":
        return ""
    is_last = ONLY_SHOWN.isdisjoint(step.repairs) and "dropped_tail" not in step.repairs
    return reasoning[layout.decision.start :] if is_last else ""


def failed_generation(body: Any) -> str:
    """What the model wrote, if the server could not read it and put it in an error; else ""."""
    error = field_of(body, "error") or body  # the SDK's exceptions hold the inner object
    if field_of(error, "code") == "tool_use_failed":  # Groq
        generation = field_of(error, "failed_generation")
        return generation if isinstance(generation, str) else ""
    found = _LLAMA_CPP_ERROR.match(str(field_of(error, "message")))
    return found[1] if found else ""
