"""Preparing a JSON Schema once, so that checking a value looks nothing up.

Any mapping can be prepared: a keyword whose value makes no sense is ignored, and what cannot be
followed (another document, a loop that consumes no input) allows anything.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from .bounds import Bound, Search, read_bounds, schema_regex
from .references import References

Kinds = frozenset[type]
NULL = type(None)
_KINDS_BY_NAME: dict[str, Kinds] = {
    "string": frozenset({str}),
    "integer": frozenset({int}),
    "number": frozenset({int, float}),
    "boolean": frozenset({bool}),
    "array": frozenset({list}),
    "object": frozenset({dict}),
    "null": frozenset({NULL}),
}
ALL_KINDS: Kinds = frozenset().union(*_KINDS_BY_NAME.values())
_TYPE_ALIASES = {
    "str": "string",
    "int": "integer",
    "long": "integer",
    "float": "number",
    "double": "number",
    "bool": "boolean",
    "list": "array",
    "tuple": "array",
    "dict": "object",
    "none": "null",
}
_ONLY_A_TYPE = frozenset({"type", "title", "description", "default", "examples"})
_DEPENDENCIES = ("dependentSchemas", "dependentRequired", "dependencies")
# The keywords that are left to the tool, and the types that they are about.
_UNCHECKED: dict[str, Kinds] = {
    "format": frozenset({str}),
    "unevaluatedProperties": frozenset({dict}),
    "unevaluatedItems": frozenset({list}),
    "$dynamicRef": ALL_KINDS,
    "$recursiveRef": ALL_KINDS,
}
_MAX_COMPOSITION = 40  # schemas inside one another that all apply to one value


class Condition(NamedTuple):
    test: "Shape"
    then: "Shape"
    otherwise: "Shape"


class Contained(NamedTuple):
    item: "Shape"
    least: float
    most: float | None


class Shape:
    """A prepared schema. It never changes once `prepare` has returned."""

    # What its own keywords say.
    source: Mapping[str, Any] = {}
    names: Sequence[str] = ()  # of its types; none means any
    own_kinds = ALL_KINDS
    choices: Sequence[Any] | None = None
    words: frozenset[str] = frozenset()  # its choices in lower case, if all are strings
    bounds: Sequence[tuple[Kinds, Bound]] = ()
    doubts: Kinds = frozenset()  # it asks something of these types that is not checked
    properties: Mapping[str, "Shape"] = {}
    required: Sequence[str] = ()
    patterns: Sequence[tuple[Search | None, "Shape"]] = ()  # None: a regex that cannot be run
    others: "Shape | None" = None
    first_items: Sequence["Shape"] = ()
    items: "Shape | None" = None
    key_shape: "Shape | None" = None
    contained: Contained | None = None
    forbidden: "Shape | None" = None
    exclusive: Sequence["Shape"] = ()  # at most one of these may fit
    conditions: Sequence[Condition] = ()

    # What it says together with `$ref`, `allOf`, `anyOf` and `oneOf`.
    parts: Sequence["Shape"] = ()  # all of these apply too
    unions: Sequence[Sequence["Shape"]] = ()  # one option of each applies
    composed = False  # other schemas apply to the same value, or to the same items
    kinds = ALL_KINDS  # no value of another type is valid
    plain = ALL_KINDS  # every value of these types is valid
    declared: frozenset[str] = frozenset()  # the keys that it names
    key_patterns: Sequence[Search | None] = ()
    lists_keys = False  # it has `properties`
    rules_on_others = False  # it says itself what holds for the keys that it does not name

    def declares(self, key: str) -> bool:
        return (
            key in self.declared
            or self.rules_on_others
            or any(not search or search(key) for search in self.key_patterns)
        )

    def member_shapes(self, key: str) -> list["Shape"]:
        """What its own keywords ask of this member."""
        if not self.patterns:
            only = self.properties.get(key, self.others)
            return [only] if only else []
        shapes = [shape for search, shape in self.patterns if search and search(key)]
        if key in self.properties:
            return [self.properties[key], *shapes]
        unmatched = not shapes and all(search for search, _ in self.patterns)
        return [self.others] if unmatched and self.others else shapes

    def item_shape(self, place: int) -> "Shape":
        return self.first_items[place] if place < len(self.first_items) else self.items or ANYTHING


ANYTHING, NOTHING, _UNFOLLOWED = Shape(), Shape(), Shape()
NOTHING.own_kinds = NOTHING.kinds = NOTHING.plain = frozenset()
_UNFOLLOWED.rules_on_others, _UNFOLLOWED.doubts, _UNFOLLOWED.plain = True, ALL_KINDS, frozenset()


def prepare(schema: Mapping[str, Any], by_pydantic: bool = False) -> Shape:
    """`by_pydantic` says that its regexes and unions are pydantic's, which has the last word."""
    return _Preparer(schema, by_pydantic).run()


class _Preparer:
    """Members wait in a queue, so neither a deep schema nor a cyclic dict deepens the stack."""

    def __init__(self, root: Mapping[str, Any], by_pydantic: bool) -> None:
        self._root, self._by_pydantic = root, by_pydantic
        self._shapes: dict[int, Shape] = {}
        self._unions: dict[tuple[object, ...], list[Shape]] = {}
        self._waiting: dict[Shape, None] = {}
        self._open: set[Shape] = set()  # being filled

    def run(self) -> Shape:
        root = self._shape(self._root)
        while self._waiting:
            self._fill(self._waiting.popitem()[0])
        return root

    def _shape(self, schema: Any) -> Shape:
        if not isinstance(schema, Mapping):
            return NOTHING if schema is False else ANYTHING
        if id(schema) not in self._shapes:
            shape = self._shapes[id(schema)] = Shape()
            shape.source = schema
            self._waiting[shape] = None
        return self._shapes[id(schema)]

    def _filled(self, schema: Any) -> Shape:
        """The shape of a schema that applies to the same value, which is needed at once."""
        shape = self._shape(schema)
        if not _is_schema(schema) or shape in self._open or len(self._open) > _MAX_COMPOSITION:
            return _UNFOLLOWED
        if shape in self._waiting:
            del self._waiting[shape]
            self._fill(shape)
        return shape

    def _fill(self, shape: Shape) -> None:
        schema = shape.source
        _read_types(shape)
        if _ONLY_A_TYPE.issuperset(schema):
            return
        self._open.add(shape)
        # In this order: each may narrow what those before it have found.
        _read_choices(shape)
        self._read_limits(shape)
        self._read_members(shape)
        _read_unchecked(shape)
        self._read_items(shape)
        self._read_composition(shape)
        self._read_conditions(shape)
        self._open.remove(shape)
        if schema.get("nullable") is True:
            shape.kinds, shape.plain = shape.kinds | {NULL}, shape.plain | {NULL}

    def _read_limits(self, shape: Shape) -> None:
        for bound in read_bounds(shape.source, self._by_pydantic):
            kinds = _KINDS_BY_NAME[bound.type_name]
            shape.bounds = [*shape.bounds, (kinds, bound)]
            shape.plain -= kinds
            if not bound.holds:
                _add_doubts(shape, kinds)

    def _read_members(self, shape: Shape) -> None:
        schema = shape.source
        listed = _mapping_at(schema, "properties")
        shape.properties = {str(key): self._shape(member) for key, member in listed.items()}
        required = [key for key in _list_at(schema, "required") if isinstance(key, str)]
        required += [
            key for key, member in shape.properties.items() if member.source.get("required") is True
        ]
        shape.required = list(dict.fromkeys(required))
        shape.declared = frozenset((*shape.properties, *required))
        shape.lists_keys = listed is schema.get("properties")
        if patterns := _mapping_at(schema, "patternProperties"):
            shape.patterns = [
                (schema_regex(str(key), self._by_pydantic), self._shape(member))
                for key, member in patterns.items()
            ]
            shape.key_patterns = [search for search, _ in shape.patterns]
            if not all(shape.key_patterns):
                _add_doubts(shape, frozenset({dict}))
        if "propertyNames" in schema:
            shape.key_shape = self._shape(schema["propertyNames"])
        if schema.get("additionalProperties") is not None:
            shape.others = self._shape(schema["additionalProperties"])
            shape.rules_on_others = True
        if shape.lists_keys or required or patterns or shape.others or shape.key_shape:
            shape.plain -= {dict}

    def _read_items(self, shape: Shape) -> None:
        schema = shape.source
        first, rest = _list_at(schema, "prefixItems"), schema.get("items")
        if isinstance(rest, (list, tuple)):  # as drafts before 2020 write a tuple
            first, rest = rest, schema.get("additionalItems")
        if first or rest is not None:
            shape.first_items = [self._shape(item) for item in first]
            shape.items = None if rest is None else self._shape(rest)
            shape.plain -= {list}
        if _is_schema(schema.get("contains")):
            least, most = _number_at(schema, "minContains"), _number_at(schema, "maxContains")
            item = self._shape(schema["contains"])
            shape.contained = Contained(item, 1 if least is None else least, most)
            shape.composed, shape.plain = True, shape.plain - {list}

    def _read_composition(self, shape: Shape) -> None:
        schema = shape.source
        for keyword in ("anyOf", "oneOf"):
            if options := [self._filled(option) for option in _list_at(schema, keyword)]:
                _add_union(shape, self._union(options))
                if keyword == "oneOf" and not self._is_discriminated(schema, options):
                    _add_exclusive(shape, options)
        if "$ref" in schema:
            _add_part(shape, self._filled(self._references.target(schema)))
        for part in _list_at(schema, "allOf"):
            _add_part(shape, self._filled(part))
        if "not" in schema:
            shape.forbidden = forbidden = self._filled(schema["not"])
            shape.composed = True
            shape.kinds -= forbidden.plain
            shape.plain -= forbidden.kinds | ({float} if int in forbidden.kinds else set())

    def _is_discriminated(self, schema: Mapping[str, Any], options: list[Shape]) -> bool:
        """Whether a tag, or a function of pydantic's, picks one of the types that fit."""
        are_types = all(option.names or option.parts for option in options)
        return "discriminator" in schema or (self._by_pydantic and are_types)

    def _union(self, options: list[Shape]) -> list[Shape]:
        """A union that is spelled out again and again is one list, which a value meets once."""
        return self._unions.setdefault(tuple(map(_identity, options)), options)

    @cached_property
    def _references(self) -> References:
        return References(self._root)

    def _read_conditions(self, shape: Shape) -> None:
        """A dependency is a condition too: if the object has this key, then that holds."""
        schema = shape.source
        if "if" in schema:
            self._add_condition(shape, schema["if"], schema.get("then"), schema.get("else"))
        for keyword in _DEPENDENCIES:
            for key, needs in _mapping_at(schema, keyword).items():
                then = needs if _is_schema(needs) else {"required": needs}
                self._add_condition(shape, {"type": "object", "required": [key]}, then, None)

    def _add_condition(self, shape: Shape, *schemas: Any) -> None:
        """The keys that it names are no strangers, whichever way it goes."""
        test, then, otherwise = (ANYTHING if one is None else self._filled(one) for one in schemas)
        shape.conditions = [*shape.conditions, Condition(test, then, otherwise)]
        shape.composed = True
        shape.plain &= then.plain & otherwise.plain
        for branch in (test, then, otherwise):
            for possible in with_options(branch):
                _add_keys(shape, possible)


def _identity(shape: Shape) -> object:
    if shape.source.keys() == {"$ref"}:
        return shape.parts[0]
    return tuple(shape.names) if shape.source.keys() == {"type"} else shape


def _is_schema(held: object) -> bool:
    return isinstance(held, (bool, Mapping))


def _number_at(schema: Mapping[str, Any], keyword: str) -> float | None:
    held = schema.get(keyword)
    return held if type(held) in (int, float) else None


def _list_at(schema: Mapping[str, Any], keyword: str) -> Sequence[Any]:
    held = schema.get(keyword)
    return held if isinstance(held, (list, tuple)) else ()


def _mapping_at(schema: Mapping[str, Any], keyword: str) -> Mapping[Any, Any]:
    held = schema.get(keyword)
    return held if isinstance(held, Mapping) else {}


def _read_types(shape: Shape) -> None:
    named = shape.source.get("type")
    names = [*map(_type_name, named if isinstance(named, (list, tuple)) else [named])]
    if names and all(name in _KINDS_BY_NAME for name in names):
        kinds: Kinds = frozenset().union(*(_KINDS_BY_NAME[name] for name in names))
        shape.names = names
        shape.own_kinds = shape.kinds = shape.plain = kinds
    elif named is not None:
        _add_doubts(shape, ALL_KINDS)


def _type_name(written: object) -> str:
    """Also as Python and Gemini spell it: `float`, `List[int]`, `STRING`."""
    written = getattr(written, "value", written)  # of an SDK's enum
    name = written.partition("[")[0].lower() if isinstance(written, str) else ""
    return _TYPE_ALIASES.get(name, name)


def _read_choices(shape: Shape) -> None:
    """Where no choice is of the stated type, the choices win."""
    schema = shape.source
    choices = [schema["const"]] if "const" in schema else schema.get("enum")
    if not isinstance(choices, (list, tuple)):
        return
    typed = [choice for choice in choices if not shape.kinds.isdisjoint(_kinds_equal_to(choice))]
    shape.choices = typed or choices
    kinds: Kinds = frozenset().union(*map(_kinds_equal_to, shape.choices))
    shape.own_kinds = shape.kinds = kinds & shape.kinds if typed else kinds
    shape.plain = kinds & {NULL}
    if kinds == {str} and not schema.get("nullable"):
        shape.words = frozenset(choice.strip().lower() for choice in shape.choices)


def _kinds_equal_to(choice: object) -> Kinds:
    named = ("string", str), ("boolean", bool), ("number", (int, float)), ("array", (list, tuple))
    for name, classes in named:
        if isinstance(choice, classes):
            return _KINDS_BY_NAME[name]
    return frozenset({type(choice)})


def _read_unchecked(shape: Shape) -> None:
    """Two of these keywords may allow keys that are listed nowhere."""
    schema = shape.source
    for keyword in filter(_UNCHECKED.__contains__, schema):
        _add_doubts(shape, _UNCHECKED[keyword])
    if "$dynamicRef" in schema or schema.get("unevaluatedProperties") not in (None, False):
        shape.rules_on_others = True


def _add_doubts(shape: Shape, kinds: Kinds) -> None:
    shape.doubts |= kinds
    shape.plain -= kinds


def _add_exclusive(shape: Shape, options: list[Shape]) -> None:
    shape.exclusive = options
    for kind in ALL_KINDS:
        if sum(kind in option.kinds for option in options) > 1:
            shape.plain -= {int, float} if kind is int else {kind}  # 1.0 is an integer too


def _add_union(shape: Shape, options: list[Shape]) -> None:
    shape.composed, shape.unions = True, [*shape.unions, options]
    shape.kinds &= frozenset().union(*(option.kinds for option in options))
    shape.plain &= frozenset().union(*(option.plain for option in options))


def _add_part(shape: Shape, part: Shape) -> None:
    shape.composed = True
    shape.parts = list(dict.fromkeys((*shape.parts, part, *part.parts)))
    shape.unions = list({id(union): union for union in (*shape.unions, *part.unions)}.values())
    shape.kinds &= part.kinds
    shape.plain &= part.plain
    shape.lists_keys |= part.lists_keys
    _add_keys(shape, part)


def _add_keys(shape: Shape, other: Shape) -> None:
    shape.declared |= other.declared
    shape.key_patterns = list(dict.fromkeys((*shape.key_patterns, *other.key_patterns)))
    shape.rules_on_others |= other.rules_on_others


def with_options(
    shape: Shape, choose: Callable[[Sequence[Shape]], Sequence[Shape]] = list
) -> list[Shape]:
    """The shape, and the chosen options of its unions and of theirs, each once."""
    found, seen = [shape], {shape}
    for outer in found:
        for union in outer.unions:
            fresh = [option for option in dict.fromkeys(choose(union)) if option not in seen]
            found += fresh
            seen.update(fresh)
    return found
