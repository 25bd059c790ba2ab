"""Writing a step in a `Format`, such that a parser for that format reads it back."""

from collections.abc import Iterator
from typing import Any

from .._core.parser import Parser
from .._core.results.steps import Action, Call, Final
from .._core.syntax.format import Format, around_hole
from .._core.syntax.writer import Dump, write_calls, write_text

_TYPE_NAMES = {str: "string", bool: "boolean", int: "integer", float: "number"}


def spellings_in(format: Format, step: Action | Final, dump: Dump) -> Iterator[str]:
    """The step with its thought in each place that the format has for one, and then without."""
    if isinstance(step, Final):
        decision = write_text(format.answer or "$text", step.answer)
    else:
        decision = write_calls(format, [(call.tool, _given(call)) for call in step.calls], dump)
    opener, closer = around_hole(format.reasoning)
    opened, closed = ("", closer) if format.thinking else (opener, "")
    if step.thought and format.thought:
        yield closed + write_text(format.thought, step.thought) + decision
    elif step.thought and isinstance(step, Action) and not format.answer:
        yield f"{closed}{step.thought}\n{decision}"
    if step.thought and format.reasoning:
        yield opened + step.thought + closer + decision
    yield closed + decision


def _given(call: Call) -> Any:
    """A plain input has no name. A call that was fitted to its tool knows where it went."""
    if isinstance(call.input, dict):
        return call.input
    return call.arguments if call.arguments is not None else call.input or {}


def reads_back(format: Format, text: str, step: Action | Final) -> bool:
    """Raw values have no types of their own, so they are read as the step's tools would have it."""
    if isinstance(step, Final):
        return Parser(format=format).parse(text) == step
    schemas: dict[str, list[Any]] = {}
    for call in step.calls:
        schemas.setdefault(call.tool, []).append(_given(call))
    tools = [
        {"name": name, "parameters": _schema_of(given)} if format.argument else name
        for name, given in schemas.items()
    ]
    again = Parser(format=format, tools=tools, strict=False).parse(text)
    if not isinstance(again, Action) or (again.guessed and "blank_argument" not in again.repairs):
        return False
    return [(call.tool, repr(call.input or {})) for call in again.calls] == [
        (call.tool, repr(_given(call))) for call in step.calls
    ]


def _schema_of(values: list[Any]) -> dict[str, Any]:
    """A schema that allows the types of these values, and no others."""
    objects = [value for value in values if isinstance(value, dict)]
    lists = [value for value in values if isinstance(value, list)]
    scalars = (value for value in values if not isinstance(value, (dict, list)))
    types = {_TYPE_NAMES.get(type(value), "null") for value in scalars}
    schema: dict[str, Any] = {
        "type": [*types, *["object"] * bool(objects), *["array"] * bool(lists)]
    }
    if keys := {key for one in objects for key in one}:
        members = {key: [one[key] for one in objects if key in one] for key in keys}
        schema["properties"] = {key: _schema_of(given) for key, given in members.items()}
    if items := [item for one in lists for item in one]:
        schema["items"] = _schema_of(items)
    return schema
