"""Making the values that a function's annotations ask for out of JSON values."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from ..checking.faults import MAX_FAULTS, Steps, Verdicts, find_faults
from ..checking.schema import Shape, prepare

Build = Callable[[Any], Any] | None  # None where the JSON value will do
Described = tuple[dict[str, Any], Build]


class Rejected(ValueError):
    """A type or its validator would not take a value. Its arguments are pairs: where, and why."""

    def __str__(self) -> str:
        return "; ".join(f"{'.'.join(map(str, steps))}: {why}" for steps, why in self.args)


def build_value(build: Build, value: Any) -> Any:
    return build(value) if build else value


def build_at(steps: Steps, build: Build, value: Any) -> Any:
    """Whatever the owner's code raises becomes `Rejected`, with the steps that lead there."""
    try:
        return build_value(build, value)
    except (Exception, SystemExit) as error:
        raise Rejected(*(((*steps, *inner), why) for inner, why in _reasons(error))) from error


def _reasons(error: BaseException) -> Iterable[tuple[Steps, str]]:
    if isinstance(error, Rejected):
        return error.args
    with suppress(Exception):  # only pydantic's error has these
        listed = error.errors()[:MAX_FAULTS]  # type: ignore[attr-defined]
        return [(tuple(one["loc"]), str(one["msg"])) for one in listed] or [((), str(error))]
    with suppress(Exception):
        if isinstance(error, ValueError) and str(error):
            return [((), str(error))]
        return [((), repr(error))]
    return [((), type(error).__name__)]


def build_members(
    builds: Mapping[str, Build], members: Mapping[str, Any], others: Build = None
) -> dict[str, Any]:
    return {key: build_at((key,), builds.get(key, others), one) for key, one in members.items()}


def build_items(builds: Iterable[Build], items: Iterable[Any]) -> tuple[Any, ...]:
    pairs = enumerate(zip(builds, items, strict=False))
    return tuple(build_at((place,), build, item) for place, (build, item) in pairs)


def union_builder(options: list[Described], definitions: Mapping[str, Any]) -> Build:
    """Builds the first option that the value fits and that takes it."""
    others = [option for option in options if option[0] != {"type": "null"}]
    if not any(build for _, build in others):
        return None

    @cache
    def shapes() -> list[Shape]:  # not before the definitions are complete
        return [prepare({**schema, "$defs": definitions}, True) for schema, _ in others]

    def build(value: Any) -> Any:
        if value is None and len(others) < len(options):
            return None
        builds = [build for _, build in others]
        if len(builds) > 1:
            fits = [not find_faults(value, shape, Verdicts()) for shape in shapes()]
            builds = [build for build, fit in zip(builds, fits, strict=True) if fit] or builds
        for build in builds[:-1]:
            with suppress(Exception):  # "soon" is no date, and no Decimal
                return build_value(build, value)
        return build_value(builds[-1], value)

    return build
