"""The ways to write a step in a `Format`, and the tools with which it is read back."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from .._core.results.steps import Action, Call, Final, Step
from .._core.syntax.format import Format, around_hole
from .._core.syntax.writer import Dump, write_calls, write_text
from .._core.tools.defining.definitions import Tool
from .._core.tools.defining.pytypes import JSON_TYPES

_Step = TypeVar("_Step", bound=Step)
_TYPE_NAMES: dict[type, str] = {**JSON_TYPES, dict: "object", list: "array"}


def spellings_in(format: Format, step: Action | Final, dump: Dump) -> Iterator[str]:
    """The step with its thought in each place that the format has for one, and then without."""
    if isinstance(step, Final):
        decision = write_text(format.answer or "$text", step.answer)
    else:
        decision = write_calls(format, [(call.tool, call.input) for call in step.calls], dump)
    opener, closer = around_hole(format.reasoning)
    opened, closed = ("", closer) if format.thinking else (opener, "")
    if step.thought and format.thought:
        yield closed + write_text(format.thought, step.thought) + decision
    elif step.thought and isinstance(step, Action) and not format.answer:
        yield f"{closed}{step.thought}\n{decision}"
    if step.thought and format.reasoning:
        yield opened + step.thought + closer + decision
    yield closed + decision


def with_named_arguments(step: _Step) -> _Step:
    """A plain input has no name. A call that was fitted to its tool knows where it went."""
    if not isinstance(step, Action):
        return step
    return replace(step, calls=tuple(Call(call.tool, _given(call)) for call in step.calls))


def _given(call: Call) -> Any:
    if isinstance(call.input, dict):
        return call.input
    return call.arguments if call.arguments is not None else call.input or {}


def typed_tools(calls: Sequence[Call]) -> list[Tool]:
    """Raw values have no types of their own, so they are read as the step's tools would have it."""
    return [
        Tool(name, "", _schema_of([call.input for call in calls if call.tool == name]))
        for name in {call.tool for call in calls}
    ]


def _schema_of(values: list[Any]) -> dict[str, Any]:
    """A schema that allows the types of these values, and no others."""
    objects = [value for value in values if isinstance(value, dict)]
    lists = [value for value in values if isinstance(value, list)]
    schema: dict[str, Any] = {"type": [_TYPE_NAMES.get(type(value), "null") for value in values]}
    if keys := {key for one in objects for key in one}:
        members = {key: [one[key] for one in objects if key in one] for key in keys}
        schema["properties"] = {key: _schema_of(given) for key, given in members.items()}
    if items := [item for one in lists for item in one]:
        schema["items"] = _schema_of(items)
    return schema
