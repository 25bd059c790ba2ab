"""Schemas and faults in words, for prompts and hints, within a given length."""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from ..results.hints import shorten
from .checking.faults import Fault, Faults, Steps
from .checking.schema import ANYTHING, NULL, Shape
from .defining.builders import Rejected
from .fitting.convert import spell_choice
from .parameters import Parameters, members_of, required_of

Problem = tuple[str, ...]  # a key of the hint table, then its fields
HINT_SHARE = 850  # characters of a hint for its problems, and as many for the signature
_TYPE_SHARE = 300


def signature(parameters: Parameters, limit: int) -> str:
    """`weather(city: string, days?: integer)`. Inner types are left out until it fits."""
    writer = _TypeWriter(limit)
    for depth in (4, 2, 1, 0):
        members = writer.members(parameters.known, parameters.required, depth)
        if len(members) < limit:
            break
    return shorten(f"{parameters.tool}({members})", limit)


def description_of(shape: Shape) -> str:
    return str(_keyword(shape, "description") or "")


def word_faults(faults: Faults) -> list[Problem]:
    writer = _TypeWriter(_TYPE_SHARE)
    return _as_many_as_fit(_word_fault(fault, writer) for fault in faults)


def word_rejection(rejected: Rejected) -> list[Problem]:
    reasons = ((_word_path(steps), shorten(why, _TYPE_SHARE)) for steps, why in rejected.args)
    return _as_many_as_fit(("rejected", *reason) for reason in reasons)


def _as_many_as_fit(given: Iterable[Problem]) -> list[Problem]:
    problems: list[Problem] = []
    room = HINT_SHARE
    for problem in given:
        room -= sum(map(len, problem)) + 20
        if room > 0 and problem not in problems:
            problems.append(problem)
    return problems


def _word_path(steps: Steps) -> str:
    path = "".join(f"[{step}]" if type(step) is int else f".{shorten(step)}" for step in steps)
    path = path.removeprefix(".") or "arguments"
    return path if len(path) <= 160 else f"{path[:60]}…{path[-100:]}"


def _word_fault(fault: Fault, writer: "_TypeWriter") -> Problem:
    what, steps, shape, value = fault
    path = _word_path(steps)
    if what in ("missing", "unexpected"):
        return what, path
    if what == "forbidden":
        return what, path, writer.describe(shape, 3)
    if what == "ambiguous":
        options = (writer.describe(option, 2) for option in shape.exclusive)
        return what, path, shorten(" | ".join(options), _TYPE_SHARE)
    if isinstance(value, (dict, list)):
        shown = "{…}" if isinstance(value, dict) else f"[…] (length {len(value)})"
    else:
        shown = f'"{shorten(value)}"' if isinstance(value, str) else shorten(spell_choice(value))
    return what, path, writer.describe(shape, 3), shown


def _keyword(shape: Shape, keyword: str) -> Any:
    return next(filter(None, (part.source.get(keyword) for part in (shape, *shape.parts))), None)


class _TypeWriter:
    """Writes each shape once for each depth, so a recursive union costs only its size."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._written: dict[tuple[Shape, int], str] = {}

    def members(self, members: Mapping[str, Shape], required: list[str], depth: int) -> str:
        return ", ".join(
            f"{name}{'' if name in required else '?'}: {self.describe(member, depth)}"
            for name, member in members.items()
        )

    def describe(self, shape: Shape, depth: int) -> str:
        """`integer (>= 1)`, `"c" | "f"`, `{name: string}[]`."""
        if (shape, depth) not in self._written:
            limit = self._limit if depth else min(self._limit, _TYPE_SHARE // 2)
            self._written[shape, depth] = shorten(self._alternatives(shape, depth), limit)
        return self._written[shape, depth]

    def _alternatives(self, shape: Shape, depth: int) -> str:
        parts = (shape, *shape.parts)
        choices = next((part.choices for part in parts if part.choices), None)
        if choices:
            return " | ".join(map(_shown_choice, choices))
        if not shape.kinds:
            return "absent"
        names = next((part.names for part in parts if part.names), ())
        has_keys = shape.lists_keys or bool(required_of(shape))
        if depth and shape.unions and not names and not has_keys:
            words = [self.describe(option, depth - 1) for option in shape.unions[0]]
            words = [word for word in words if word != "absent"]
            unions = shape.unions[1:]
        else:
            names = names or ["object"] * has_keys
            words = [self._one_type(name, shape, depth) for name in names]
            unions = () if has_keys else shape.unions  # the faults of an object name its keys
        if words and NULL in shape.plain and _keyword(shape, "nullable"):
            words.append("null")
        notes = [bound.note for part in parts for _, bound in part.bounds]
        if depth:
            notes += [note for part in parts for note in self._inner_notes(part, depth - 1)]
            notes += [" or ".join(self.describe(one, depth - 1) for one in any_) for any_ in unions]
        notes += [form] if isinstance(form := _keyword(shape, "format"), str) else []
        shown = " | ".join(dict.fromkeys(words)) or "any"
        return f"{shown} ({', '.join(notes)})" if notes else shown

    def _inner_notes(self, shape: Shape, depth: int) -> Iterator[str]:
        """What the schemas inside it ask, other than those of its members and items."""
        describe = partial(self.describe, depth=depth)
        if shape.forbidden:
            yield f"not {describe(shape.forbidden)}"
        if shape.key_shape:
            yield f"keys: {describe(shape.key_shape)}"
        if shape.contained:
            item, least, most = shape.contained
            count = f"at least {least}" if most is None else f"{least} to {most}"
            yield f"{count} of its items: {describe(item)}"
        for test, then, otherwise in shape.conditions:
            rest = "" if otherwise is ANYTHING else f" else {describe(otherwise)}"
            yield f"if {describe(test)} then {describe(then)}{rest}"

    def _one_type(self, name: str, shape: Shape, depth: int) -> str:
        if depth and name == "object" and (members := members_of([shape])):
            return "{" + self.members(members, required_of(shape), depth - 1) + "}"
        if name == "object" and not shape.lists_keys and (required := required_of(shape)):
            return "object with " + " and ".join(map(_shown_choice, required))
        for part in (shape, *shape.parts) if depth and name == "array" else ():
            if part.first_items:
                return f"[{', '.join(self.describe(item, depth - 1) for item in part.first_items)}]"
            if part.items and part.items.source:
                item = self.describe(part.items, depth - 1)
                return f"({item})[]" if " " in item and item[0] != "{" else f"{item}[]"
        return name


def _shown_choice(choice: Any) -> str:
    return (
        json.dumps(choice, ensure_ascii=False) if isinstance(choice, str) else spell_choice(choice)
    )
