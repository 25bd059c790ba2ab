"""Checking a value against a prepared schema. Nothing here changes a value.

A value meets each composed schema once, so the work is at most the value's size times the schema's.
"""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from ...json.equality import fingerprint
from .schema import ALL_KINDS, NOTHING, Condition, Contained, Shape, with_options

Steps = tuple[str | int, ...]  # the keys and indexes that lead to a value
# A key of the hint table; where the value is; the shape that it offends; the value.
Fault = tuple[str, Steps, Shape, Any]
Faults = tuple[Fault, ...]
MAX_FAULTS = 8
EXACT_FLOATS = 2**53  # below this, a float with no fraction is one integer and no other


class Verdicts(dict[tuple[int, int], tuple[Any, Faults]]):
    """By the id() of a value and of a shape or union. An entry holds its value, to keep that id.

    Under `not`, `if`, `oneOf` and `contains`, a fault may be what lets a call through. So there
    the standard is read to the letter, and "surely fits" is told from "may fit": as `format` is
    not checked, no string surely fits {"format": "email"}, and `not` of it refuses none.
    """

    to_the_letter = False  # unlisted keys are allowed, and 1.0 is an integer as it stands
    surely = False  # what cannot be checked is a fault
    _literal: "list[Verdicts] | None" = None

    def literal(self, surely: bool) -> "Verdicts":
        if self._literal is None:
            self._literal = [Verdicts(), Verdicts()]
            for is_sure, one in zip((False, True), self._literal, strict=True):
                one.to_the_letter, one.surely, one._literal = True, is_sure, self._literal
        return self._literal[surely]


def find_faults(value: Any, shape: Shape, verdicts: Verdicts) -> Faults:
    """The first few things that are wrong with a value; none if it is valid."""
    if type(value) in shape.plain:
        return ()
    faults = (joint_faults if shape.composed else _own_faults)(value, shape, verdicts)
    if isinstance(value, dict) and not shape.declared.issuperset(value):
        if not verdicts.to_the_letter and not refuses_outright(faults):
            faults += _stray_keys(value, shape, verdicts)
    return faults


def refuses_outright(faults: Faults) -> bool:
    """Whether the value itself is wrong, rather than something inside it."""
    return bool(faults) and faults[0][:2] == ("invalid", ())


def joint_faults(value: Any, shape: Shape, verdicts: Verdicts) -> Faults:
    """By the shape, its parts and its unions. Stray keys are left to the outermost shape."""
    if type(value) in shape.plain:
        return ()
    if known := verdicts.get((id(value), id(shape))):
        return known[1]
    faults: Faults = ()
    for part in (shape, *shape.parts):
        faults = faults or _own_faults(value, part, verdicts)
    for options in shape.unions:
        faults = faults or _union_faults(value, options, verdicts)
    if refuses_outright(faults):
        faults = (("invalid", (), shape, value),)
    for part in (shape, *shape.parts):
        faults = faults or _logic_faults(value, part, verdicts)
    verdicts[id(value), id(shape)] = value, faults
    return faults


def _fits(value: Any, shape: Shape, verdicts: Verdicts, surely: bool) -> bool:
    return not joint_faults(value, shape, verdicts.literal(surely))


def _logic_faults(value: Any, shape: Shape, verdicts: Verdicts) -> Faults:
    """By `not`, the "only one" of `oneOf`, and the conditions."""
    if shape.forbidden and _fits(value, shape.forbidden, verdicts, not verdicts.surely):
        return (("forbidden", (), shape.forbidden, value),)
    if shape.exclusive and len(rivals := likely_options(value, shape.exclusive)) > 1:
        if sum(_fits(value, rival, verdicts, not verdicts.surely) for rival in rivals) > 1:
            return (("ambiguous", (), shape, value),)
    for condition in shape.conditions:
        literal = verdicts.literal(verdicts.surely)
        branches = possible_branches(value, condition, verdicts)
        failures = [joint_faults(value, branch, literal) for branch in branches]
        if faults := (max if verdicts.surely else min)(failures, key=len):
            return faults
    return ()


def possible_branches(value: Any, condition: Condition, verdicts: Verdicts) -> list[Shape]:
    """Both, where it cannot be known whether the condition holds."""
    if not _fits(value, condition.test, verdicts, surely=False):
        return [condition.otherwise]
    if _fits(value, condition.test, verdicts, surely=True):
        return [condition.then]
    return [condition.then, condition.otherwise]


def _union_faults(value: Any, options: Sequence[Shape], verdicts: Verdicts) -> Faults:
    key = id(value), id(options)
    if key not in verdicts:
        failures = []
        for option in likely_options(value, options):
            failures.append(joint_faults(value, option, verdicts))
            if not failures[-1]:
                break
        verdicts[key] = value, min(failures, key=fault_weight)
    return verdicts[key][1]


def likely_options(value: Any, options: Sequence[Shape]) -> Sequence[Shape]:
    """Those that an object's tags and keys leave, found with no look at what is nested in it."""
    if not isinstance(value, dict):
        return options
    tagged = [option for option in options if dict in option.kinds and _has_tags(value, option)]
    return [option for option in tagged if _has_keys(value, option)] or tagged or options


def _has_tags(value: dict[str, Any], option: Shape) -> bool:
    """A tag is a property that must be one of a few strings. Its letter case can be converted."""
    for part in (option, *option.parts):
        for key, wanted in part.properties.items():
            if wanted.words and type(given := value.get(key)) is str:
                if given.strip().lower() not in wanted.words:
                    return False
    return True


def _has_keys(value: dict[str, Any], option: Shape) -> bool:
    return all(key in value for part in (option, *option.parts) for key in part.required)


def fault_weight(faults: Faults) -> tuple[bool, int]:
    """Least for the option that was probably meant."""
    return refuses_outright(faults), len(faults)


def _own_faults(value: Any, shape: Shape, verdicts: Verdicts) -> Faults:
    if (
        (type(value) not in shape.own_kinds and not _counts_as(value, shape, verdicts))
        or (shape.choices is not None and not _is_among(value, shape.choices))
        or (shape.bounds and not _within_bounds(value, shape))
        or (shape.contained and not _has_contained(value, shape.contained, verdicts))
        or (verdicts.surely and type(value) in shape.doubts)
    ):
        return (("invalid", (), shape, value),)
    if isinstance(value, dict):
        return _member_faults(value, shape, verdicts)
    return _item_faults(value, shape, verdicts) if isinstance(value, list) else ()


def _counts_as(value: Any, shape: Shape, verdicts: Verdicts) -> bool:
    """A smaller float with no fraction is an integer too, but is converted to one first."""
    if type(value) is float:
        is_whole = value.is_integer() if verdicts.to_the_letter else abs(value) >= EXACT_FLOATS
        return int in shape.own_kinds and is_whole
    foreign = type(value) not in ALL_KINDS  # from a rule's function
    return foreign and (shape.own_kinds is ALL_KINDS or isinstance(value, tuple(shape.own_kinds)))


def _is_among(value: Any, choices: Sequence[Any]) -> bool:
    return (
        value in choices
        if isinstance(value, str)
        else fingerprint(value) in map(fingerprint, choices)
    )


def _within_bounds(value: Any, shape: Shape) -> bool:
    for kinds, bound in shape.bounds:
        if type(value) in kinds and bound.holds and not bound.holds(value):
            return False
    return True


def _has_contained(value: Any, contained: Contained, verdicts: Verdicts) -> bool:
    def count(surely: bool) -> int:
        return sum(_fits(item, contained.item, verdicts, surely) for item in value)

    if not isinstance(value, list):
        return True
    if contained.most is not None and count(not verdicts.surely) > contained.most:
        return False
    return count(verdicts.surely) >= contained.least


def _member_faults(value: dict[str, Any], shape: Shape, verdicts: Verdicts) -> Faults:
    faults: Faults = ()
    for key in shape.required:
        if key not in value and len(faults) < MAX_FAULTS:
            faults += (("missing", (key,), NOTHING, None),)
    if shape.key_shape:
        wrong = (key for key in value if find_faults(key, shape.key_shape, verdicts))
        faults += tuple(("bad_key", (), shape.key_shape, key) for key in islice(wrong, 1))
    for key, member in value.items():
        wanted = shape.properties.get(key)
        if wanted and type(member) in wanted.plain and not shape.patterns:
            continue
        for wanted in shape.member_shapes(key):
            if wanted is NOTHING:
                faults += (("unexpected", (key,), NOTHING, member),)
            elif inner := find_faults(member, wanted, verdicts):
                faults += _under(key, inner)
        if len(faults) >= MAX_FAULTS:
            return faults[:MAX_FAULTS]
    return faults


def _item_faults(value: list[Any], shape: Shape, verdicts: Verdicts) -> Faults:
    faults: Faults = ()
    for place, item in enumerate(value if shape.items or shape.first_items else ()):
        if inner := find_faults(item, shape.item_shape(place), verdicts):
            faults += _under(place, inner)
            if len(faults) >= MAX_FAULTS:
                return faults[:MAX_FAULTS]
    return faults


def _under(step: str | int, faults: Faults) -> Faults:
    return tuple([(what, (step, *path), shape, value) for what, path, shape, value in faults])


def _stray_keys(value: dict[str, Any], shape: Shape, verdicts: Verdicts) -> Faults:
    """Where keys are listed, those that neither the shape nor an option that fits declares."""

    def meant(options: Sequence[Shape]) -> Sequence[Shape]:
        likely = likely_options(value, options)
        return [one for one in likely if not joint_faults(value, one, verdicts)] or likely

    applied = with_options(shape, meant)
    if not _lists_keys(applied):
        return ()
    strays = (key for key in value if not any(one.declares(key) for one in applied))
    return tuple(("unexpected", (key,), NOTHING, None) for key in islice(strays, MAX_FAULTS))


def _lists_keys(applied: list[Shape]) -> bool:
    """Whether the first does so itself, or in every option of a union that applies."""
    listing = {shape: shape.lists_keys for shape in applied}
    for shape in reversed(applied):
        for union in shape.unions:
            listing[shape] |= all(listing.get(option, True) for option in union)
    return listing[applied[0]]
