"""A tool's schema as the parser reads it, in the few keywords that every engine knows.

`allOf` is merged, `$ref` points into one table, types have JSON's names, and an object says
whether it takes other keys. `False` stands for a schema that nothing fits.
"""

import json
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

from ..tools.checking.faults import Verdicts, find_faults
from ..tools.checking.schema import ANYTHING, NOTHING, Shape
from .gbnf import MAX_COUNT

ANY_VALUE: dict[str, Any] = {}
PLAIN_WORDS = {"type": "string", "minLength": 1}  # an answer, or a plain input
_MAX_READINGS = 256  # unions side by side multiply; past this, the parser alone judges the next
_NUMBER_LIMITS = {"minimum": max, "exclusiveMinimum": max, "maximum": min, "exclusiveMaximum": min}


class PlainSchemas:
    """Objects and arrays are filled from a queue, so a long chain of them needs no deep stack."""

    def __init__(self) -> None:
        self.definitions: dict[str, Any] = {}
        self._made: dict[tuple[Shape, ...], dict[str, Any]] = {}
        self._names: dict[tuple[Shape, ...], str] = {}
        self._waiting = deque[tuple[Shape, ...]]()

    def arguments(self, shape: Shape) -> Any:
        """Whatever else a tool's schema allows, its arguments are an object."""
        schema = _any_of([self._object(one) for one in _readings([shape]) if dict in _kinds(one)])
        while self._waiting:
            key = self._waiting.popleft()
            self._made[key].update(self._options(key) or {"enum": []})
        return schema

    def _value(self, shapes: Iterable[Shape]) -> Any:
        """For a value that must fit all of the shapes. One that is met again is a reference."""
        key = tuple(dict.fromkeys(shape for shape in shapes if shape is not ANYTHING))
        if all(shape.plain == ANYTHING.plain for shape in key):
            return ANY_VALUE
        if _kinds(key).isdisjoint((dict, list)):
            return self._options(key)
        if key in self._made:
            name = self._names.setdefault(key, f"value{len(self._names) + 1}")
            self.definitions[name] = self._made[key]
            return {"$ref": f"#/$defs/{name}"}
        self._waiting.append(key)
        return self._made.setdefault(key, {})

    def _options(self, shapes: Sequence[Shape]) -> Any:
        options: list[Any] = []
        constants: list[Any] = [True, False, None]
        for reading in _readings(shapes):
            if listed := [shape.choices for shape in reading if shape.choices is not None]:
                constants += listed[0]
            else:
                options += self._of_each_type(reading)
        fitting = {repr(one): one for one in constants if _is_json(one) and _fits_all(one, shapes)}
        return _any_of([*options, bool(fitting) and {"enum": [*fitting.values()]}])

    def _of_each_type(self, shapes: list[Shape]) -> list[Any]:
        kinds, options = _kinds(shapes), []
        if dict in kinds:
            options.append(self._object(shapes))
        if list in kinds:
            options.append(self._array(shapes))
        if str in kinds:
            options.append(_string_schema(shapes))
        if int in kinds:
            name = "number" if float in kinds else "integer"
            options.append({"type": name, **_limits(shapes, **_NUMBER_LIMITS)})
        return options

    def _object(self, shapes: list[Shape]) -> Any:
        required = list(dict.fromkeys(key for shape in shapes for key in shape.required))
        key_shapes = [shape.key_shape for shape in shapes if shape.key_shape]
        only = [part.choices for one in key_shapes for part in (one, *one.parts) if part.choices]
        keys = [key for shape in shapes for key in shape.properties]
        keys += sorted(key for shape in shapes for key in shape.declared)
        keys += [key for choices in only for key in choices if isinstance(key, str)]
        members = {
            key: self._value(one for shape in shapes for one in shape.member_shapes(key))
            for key in dict.fromkeys(keys)
            if _fits_all(key, key_shapes)
        }
        members = {key: member for key, member in members.items() if member is not False}
        if any(key not in members for key in required):
            return False
        others = False if only else self._others(shapes)
        return object_schema(members, required, others)

    def _others(self, shapes: list[Shape]) -> Any:
        """For the keys that are not named. Which pattern a key matches is left to the parser."""
        by_pattern = [self._value([one]) for shape in shapes for _, one in shape.patterns]
        is_listed = any(shape.lists_keys for shape in shapes)
        if is_listed and not any(shape.rules_on_others for shape in shapes):
            return _any_of(by_pattern)
        return _any_of([*by_pattern, self._value(one.others for one in shapes if one.others)])

    def _array(self, shapes: list[Shape]) -> Any:
        limits = _counts(shapes, "minItems", "maxItems")
        size = max((len(shape.first_items) for shape in shapes), default=0)
        items = [self._value(one.item_shape(at) for one in shapes) for at in range(size + 1)]
        most = min(limits.get("maxItems", size + 1), (*items, False).index(False))
        if most <= size:
            limits["maxItems"] = most
            items = [*items[:most], False]
        if limits.get("minItems", 0) > limits.get("maxItems", float("inf")):
            return False
        *first, rest = items
        schema = {"type": "array", **({"prefixItems": first} if first else {}), **limits}
        return schema if rest is False else {**schema, "items": rest}


def object_schema(members: dict[str, Any], required: Sequence[str], others: Any = False) -> Any:
    schema = {"type": "object", "properties": members, "required": list(required)}
    return {**schema, "additionalProperties": True if others is ANY_VALUE else others}


def _readings(shapes: Sequence[Shape]) -> list[list[Shape]]:
    """The shapes that apply to a value, for each way to pick one option of every union."""
    done: list[list[Shape]] = []
    pending = [([part for shape in shapes for part in (*shape.parts, shape)], frozenset[int]())]
    while pending:
        reading, picked = pending.pop()
        unions = (union for shape in reading for union in shape.unions if id(union) not in picked)
        union = next(unions, None)
        if union is None or (picked and len(done) + len(pending) > _MAX_READINGS):
            done.append(list(dict.fromkeys(reading)))
        else:
            now = picked | {id(union)}
            pending += [([*reading, *one.parts, one], now) for one in reversed(union)]
    return [reading for reading in done if NOTHING not in reading]


def _kinds(shapes: Sequence[Shape]) -> frozenset[type]:
    return ANYTHING.kinds.intersection(*(shape.kinds for shape in shapes))


def _is_json(choice: object) -> bool:
    try:
        return bool(json.dumps(choice, allow_nan=False, ensure_ascii=False).encode())
    except (TypeError, ValueError):  # a Python object, NaN, or half of a surrogate pair
        return False


def _fits_all(value: Any, shapes: Sequence[Shape]) -> bool:
    return not any(find_faults(value, shape, Verdicts()) for shape in shapes)


def _limits(shapes: list[Shape], **tightest: Any) -> dict[str, Any]:
    """The value of each keyword that some shape has. `max` or `min` picks one of several."""
    limits = {}
    for keyword, pick in tightest.items():
        given = (shape.source.get(keyword) for shape in shapes)
        if numbers := [
            number for number in given if type(number) in (int, float) and _is_json(number)
        ]:
            limits[keyword] = pick(numbers)
    return limits


def _counts(shapes: list[Shape], least: str, most: str) -> dict[str, int]:
    """A count above MAX_COUNT is left to the parser."""
    limits = _limits(shapes, **{least: max, most: min})
    return {keyword: max(0, int(count)) for keyword, count in limits.items() if count <= MAX_COUNT}


def _string_schema(shapes: list[Shape]) -> Any:
    limits = _counts(shapes, "minLength", "maxLength")
    is_possible = limits.get("minLength", 0) <= limits.get("maxLength", float("inf"))
    return is_possible and {"type": "string", **limits}


def _any_of(options: list[Any]) -> Any:
    if any(option is ANY_VALUE for option in options):
        return ANY_VALUE
    options = [option for option in options if option is not False]
    return {"anyOf": options} if len(options) > 1 else options[0] if options else False
