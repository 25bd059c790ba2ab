"""Bringing a value nearer to its schema where that loses nothing.

A valid value, and one that cannot be helped, comes back as the same object. Whether the result is
valid is for `find_faults` to say.
"""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ...json.reader import JSONReader
from ...json.strings import JSONError
from ...json.valid import read_valid
from ...results.repairs import is_certain
from ..checking.faults import (
    EXACT_FLOATS,
    Verdicts,
    fault_weight,
    find_faults,
    joint_faults,
    likely_options,
    possible_branches,
    refuses_outright,
)
from ..checking.schema import NOTHING, Shape

# Each argument's value and its text, by name or position.
Arguments = dict[str | int, tuple[Any, str]]
# How a value stood in the reply: its text, or for the arguments as a whole, that of each.
AsWritten = str | Arguments
NO_VALUE: Any = object()


class Converter:
    """`size` is that of the text. It bounds the tries, should parts of a schema undo each other."""

    def __init__(self, max_depth: int, size: int) -> None:
        self._max_depth, self._effort = max_depth, 10_000 + 8 * size
        self._done: dict[tuple[int, int, str], tuple[Any, Any]] = {}
        self.verdicts = Verdicts()

    def convert(self, value: Any, shape: Shape, written: AsWritten = "") -> Any:
        if type(value) in shape.plain:
            return value
        if not shape.composed and list not in shape.kinds:
            return self._own(value, shape, written)
        return self._once(self._joint, value, shape, written)

    def _once(self, work: Callable[..., Any], value: Any, goal: object, written: AsWritten) -> Any:
        key = id(value), id(goal), written if isinstance(written, str) else ""
        if key not in self._done:
            self._done[key] = value, value  # holds the id, and ends a list of lists of lists…
            self._effort -= 1
            if self._effort > 0:
                self._done[key] = value, work(value, goal, written)
        return self._done[key][1]

    def _joint(self, value: Any, shape: Shape, written: AsWritten) -> Any:
        if not find_faults(value, shape, self.verdicts):
            return value
        fitted = value
        for part in (shape, *shape.parts):
            fitted = self._own(fitted, part, written)
        for options in shape.unions:
            fitted = self._once(self._best_option, fitted, options, written)
        for part in (shape, *shape.parts):
            for condition in part.conditions:
                branches = possible_branches(fitted, condition, self.verdicts)
                if len(branches) == 1:
                    fitted = self.convert(fitted, branches[0], written)
        if fitted is value or refuses_outright(joint_faults(fitted, shape, self.verdicts)):
            return value
        return fitted

    def _best_option(self, value: Any, options: Sequence[Shape], written: AsWritten) -> Any:
        """As the first option that can take it has it, or else the one that comes nearest."""
        failures = []
        for option in sorted(likely_options(value, options), key=partial(self._distance, value)):
            fitted = self.convert(value, option, written)
            if not (faults := joint_faults(fitted, option, self.verdicts)):
                return fitted
            failures.append((fault_weight(faults), fitted))
        return min(failures, key=lambda failure: failure[0])[1]

    def _distance(self, value: Any, option: Shape) -> tuple[int, ...]:
        """Options of the value's type come first, by the keys that they know and then by their
        faults. Text and lists, which can hold anything, come last."""
        if type(value) not in option.kinds:
            return 1, (list in option.kinds) + (option.kinds <= {str, list})
        keys = value if option.lists_keys and isinstance(value, dict) else ()
        strays = sum(not option.declares(key) for key in keys)
        return 0, strays, *fault_weight(joint_faults(value, option, self.verdicts))

    def _own(self, value: Any, shape: Shape, written: AsWritten) -> Any:
        if type(value) in shape.own_kinds and shape.choices is None:
            if type(value) is dict:
                return self._members(value, shape, written)
            return self._items(value, shape) if type(value) is list else value
        text = written if isinstance(written, str) else ""
        if shape.choices is not None:
            return self._choice(value, shape, text)
        cast = self._cast(value, shape, text)
        if type(cast) in shape.plain:
            return cast
        if type(cast) in (dict, list):
            cast = self._own(cast, shape, "")
        failed = cast is NO_VALUE or refuses_outright(joint_faults(cast, shape, self.verdicts))
        return value if failed else cast

    def _members(self, value: dict[str, Any], shape: Shape, written: AsWritten) -> dict[str, Any]:
        changed = value
        for key, member in value.items():
            listed = shape.properties.get(key)
            if listed and type(member) in listed.plain and not shape.patterns:
                continue
            fitted = member
            text = written[key][1] if isinstance(written, dict) else ""
            for wanted in shape.member_shapes(key):
                fitted = self.convert(fitted, wanted, text)
                if fitted is None and wanted is not NOTHING and key not in shape.required:
                    if find_faults(None, wanted, self.verdicts):
                        fitted = NO_VALUE  # null for an optional member leaves it out
                        break
            if fitted is not member:
                changed = dict(value) if changed is value else changed
                changed[key] = fitted
                if fitted is NO_VALUE:
                    del changed[key]
        return changed

    def _items(self, value: list[Any], shape: Shape) -> list[Any]:
        fitted = [self.convert(item, shape.item_shape(place)) for place, item in enumerate(value)]
        return value if all(new is old for new, old in zip(fitted, value, strict=True)) else fitted

    def _choice(self, value: Any, shape: Shape, text: str) -> Any:
        """The one choice that is spelled as the value is, but for letter case."""
        if type(value) is str and value in (shape.choices or ()):
            return value
        if not find_faults(value, shape, self.verdicts):
            return value
        if type(value) is float and value.is_integer() and value in (shape.choices or ()):
            return int(value)
        word = (value if isinstance(value, str) else text).strip().lower()
        alike = [one for one in shape.choices or () if spell_choice(one).lower() == word]
        return alike[0] if len(alike) == 1 and word else value

    def _cast(self, value: Any, shape: Shape, text: str) -> Any:
        """The value as one of the shape's types."""
        kinds = shape.own_kinds
        read = spelled_value(value, self._max_depth) if type(value) is str else value
        if type(read) is float and float not in kinds and read.is_integer():
            read = int(read) if abs(read) < EXACT_FLOATS else read
        if type(read) in kinds:
            return read
        if value is None or (type(value) is float and int in kinds and abs(value) >= EXACT_FLOATS):
            return NO_VALUE
        if str in kinds and (text or type(value) is int):
            return text or str(value)
        if list in kinds and not (type(value) is str and value.lstrip().startswith("[")):
            return [self.convert(value, shape.item_shape(0), text)]
        return NO_VALUE


def spell_choice(choice: Any) -> str:
    if isinstance(choice, str):
        return choice
    try:
        return json.dumps(choice, ensure_ascii=False, default=str)
    except (TypeError, ValueError, RecursionError):  # a key or a cycle that JSON cannot hold
        return "…"


def spelled_value(text: str, max_depth: int) -> Any:
    """What a string spells, if that takes no guess; otherwise NO_VALUE."""
    text = text.strip()
    valid = read_valid(text, 0, max_depth)
    if valid and valid[1] == len(text):
        return valid[0]
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if text.startswith(("[", "{")) and text.partition('"')[0].endswith("\\"):
        inside = read_valid(f'"{text}"'.replace("\n", "\\n"), 0, 1)  # escaped once too often
        text = inside[0] if inside and inside[1] >= len(text) + text.count("\n") + 2 else text
    reader = JSONReader(text, max_depth)
    try:
        value, end = reader.read(0)
    except JSONError:
        return NO_VALUE
    return value if end == len(text) and is_certain(reader.repairs) else NO_VALUE
