"""What `Annotated` and `Field()` add to a type: a description, limits and validators."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Annotated, Any

from .builders import Build, build_value
from .models import adapter_builder, is_field, is_pydantics, type_adapter

# The attributes of annotated-types and of pydantic's constraints, and their keywords in a schema.
_KEYWORDS = {
    "ge": "minimum",
    "gt": "exclusiveMinimum",
    "le": "maximum",
    "lt": "exclusiveMaximum",
    "multiple_of": "multipleOf",
    "min_length": "min{}",
    "max_length": "max{}",
}
_SIZES = {"array": "Items", "string": "Length", "object": "Properties"}
_COMPARISONS: dict[str, tuple[Callable[[Any, Any], object], str]] = {
    "ge": (lambda limit, value: value >= limit, "at least"),
    "gt": (lambda limit, value: value > limit, "greater than"),
    "le": (lambda limit, value: value <= limit, "at most"),
    "lt": (lambda limit, value: value < limit, "less than"),
    "multiple_of": (lambda step, value: not value % step, "a multiple of"),
}


def constraints_in(extras: Sequence[Any]) -> list[Any]:
    """A `Field()` stands for the constraints that it holds."""
    return [one for extra in extras for one in (extra.metadata if is_field(extra) else [extra])]


def annotated(hint: Any, constraints: Sequence[Any]) -> Any:
    return Annotated[(hint, *constraints)]


def extra_keywords(schema: dict[str, Any], extras: Sequence[Any]) -> dict[str, Any]:
    """The description and the limits, as far as a schema can show them to the model."""
    added: dict[str, Any] = {}
    types = [option.get("type") for option in schema.get("anyOf", [schema])]
    sizes = [size for name, size in _SIZES.items() if name in types] or _SIZES.values()
    for extra in extras:
        if isinstance(note := getattr(extra, "description", extra), str):
            added.setdefault("description", note)
    for constraint in constraints_in(extras):
        if isinstance(pattern := getattr(constraint, "pattern", None), str):
            added["pattern"] = pattern
        for attribute, keyword in _KEYWORDS.items():
            if type(limit := getattr(constraint, attribute, None)) in (int, float):
                added.update({keyword.format(size): limit for size in sizes})
    return added


def constrained_builder(hint: Any, build: Build, extras: Sequence[Any]) -> Build:
    """`build` makes the bare type, `hint`. What this gives also holds it to its constraints."""
    constraints = constraints_in(extras)
    limiting_fields = [extra for extra in extras if is_field(extra) and extra.metadata]
    if any(map(is_pydantics, constraints + limiting_fields)):
        if adapter := type_adapter(annotated(hint, constraints)):
            return adapter_builder(adapter)
        if adapter := type_adapter(annotated(Any, constraints)):  # it does not know the type
            return lambda given: adapter.validate_python(build_value(build, given))
    tests = [test for one in constraints for test in _tests_of(one, is_built=bool(build))]

    def build_and_test(given: Any) -> Any:
        value = build_value(build, given)
        for holds, words in tests:
            if value is not None and not holds(value):
                raise ValueError(f"it must {words}")
        return value

    return build_and_test if tests else build


def _tests_of(constraint: Any, is_built: bool) -> Iterator[tuple[Callable[[Any], object], str]]:
    """What annotated-types, which needs no pydantic, asks beyond the reach of a schema."""
    if type(constraint).__name__ == "Predicate":
        yield constraint.func, f"pass the test {getattr(constraint.func, '__name__', constraint)}"
    for attribute, (compare, words) in _COMPARISONS.items():
        limit = getattr(constraint, attribute, None)
        if limit is not None and (is_built or type(limit) not in (int, float)):
            yield partial(compare, limit), f"be {words} {limit}"
