"""A tool's parameters: the top of its schema, as placing arguments needs it."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol

from ..results.hints import shorten
from ..text.patterns import lazy
from .checking.schema import ALL_KINDS, ANYTHING, NOTHING, Kinds, Shape, prepare, with_options

_DOCUMENT = lazy(
    r"(?i)text|content|json|yaml|data|body|code|\bscript|payload|document|source|manifest"
    r"|tool_input"
)


class Misplaced(Exception):
    """Its arguments are a key of the hint table and that hint's fields."""


def unplaced(value: object) -> Misplaced:
    return Misplaced("unplaced", f'"{shorten(value)}"')


def names_a_document(name: str | None) -> bool:
    """A parameter with such a name takes a whole document, which may well look like arguments."""
    return bool(name and _DOCUMENT.search(name))


def members_of(shapes: list[Shape]) -> dict[str, Shape]:
    """The properties of these shapes and their parts, each as the first to give it a type says."""
    members: dict[str, Shape] = {}
    for shape in shapes:
        for part in (*shape.parts, shape):
            for name, member in part.properties.items():
                if member is not NOTHING and (name not in members or _is_untyped(members[name])):
                    members[name] = member
    return members


def _is_untyped(shape: Shape) -> bool:
    return shape.kinds == ALL_KINDS


def required_of(shape: Shape) -> list[str]:
    return list(dict.fromkeys(name for part in (*shape.parts, shape) for name in part.required))


def _plain_members(shape: Shape) -> dict[str, Kinds] | None:
    """None if the object as a whole has rules, other than that some keys are required."""
    if (
        shape.composed
        or shape.bounds
        or shape.patterns
        or shape.key_shape
        or shape.choices is not None
    ):
        return None
    return {name: member.plain - {dict, list} for name, member in shape.properties.items()}


class Builder(Protocol):
    """Makes a tool's own types of its arguments, and raises if one of them will not be made."""

    def build(self, arguments: dict[str, Any], /) -> object: ...


class Parameters:
    def __init__(
        self, name: str, schema: Mapping[str, Any], builder: Builder | None = None
    ) -> None:
        self.tool, self.builder = name, builder
        self.shape = prepare(schema, bool(builder))
        if dict not in self.shape.own_kinds:  # whatever it says, arguments are an object
            self.shape = prepare({**schema, "type": "object"}, bool(builder))
        self.required = required_of(self.shape)
        self.known = members_of(with_options(self.shape))
        self.names = frozenset(self.known)
        # Where a bare value goes: to the only, or the only required, parameter.
        only = list(self.known) if len(self.known) == 1 else self.required
        self.target = only[0] if len(only) == 1 and only[0] in self.known else None
        self.target_shape = self.known[self.target] if self.target else NOTHING
        self.takes_only_a_list = len(self.known) == 1 and self.target_is(list)
        # By name, the types of which every value will do, whatever the other arguments are.
        self.plain = _plain_members(self.shape)

    def target_is(self, kind: type) -> bool:
        """Whether the target's schema asks for this type, rather than allows anything."""
        shape = self.target_shape
        if _is_untyped(shape):
            return kind is dict and shape.lists_keys
        return kind in shape.kinds

    def kinds_at(self, path: Iterable[str | int]) -> frozenset[type] | None:
        """The types of the value at these keys and places. None if the schema does not say."""
        first, *rest = path
        shape = self.known.get(str(first), ANYTHING)
        for step in rest:
            options = with_options(shape)
            if isinstance(step, str):
                shape = members_of(options).get(step, shape.others or ANYTHING)
            else:
                items = (one.item_shape(step) for one in options)
                shape = next((item for item in items if not _is_untyped(item)), ANYTHING)
        return None if _is_untyped(shape) else shape.kinds

    @staticmethod
    def takes_a_document(names: Iterable[str]) -> bool:
        return any(map(names_a_document, names))

    def takes_other(self, key: str) -> bool:
        """Whether a key that is not among the properties is an argument all the same."""
        shape = self.shape
        if any(NOTHING in part.member_shapes(key) for part in (shape, *shape.parts)):
            return False
        return shape.declares(key) or not (self.known or shape.lists_keys)
