"""A JSON Schema for a Python type, and the way to build that type from a JSON value."""

import dataclasses
import enum
import types
from collections import abc
from functools import partial
from itertools import count, repeat
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from ..fitting.convert import spell_choice
from .annotations import class_hints, evaluate_hint
from .builders import (
    Build,
    Described,
    build_at,
    build_items,
    build_members,
    build_value,
    union_builder,
)
from .metadata import annotated, constrained_builder, constraints_in, extra_keywords
from .models import ModelBuilder, adapter_builder, is_field, is_pydantics, type_adapter
from .scalars import describe_scalar

JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}
_KEY_FORMS = {int: r"^-?[0-9]+$", float: r"^-?[0-9]+(\.[0-9]+)?$"}


class TypeDescriber:
    """Classes go into `definitions`, so they may refer to themselves."""

    def __init__(self) -> None:
        self.definitions: dict[str, Any] = {}
        self._named: dict[Any, Described] = {}

    def describe(self, hint: Any) -> Described:
        hint = type(None) if hint is None else hint
        origin, arguments = get_origin(hint) or hint, get_args(hint)
        if origin is Annotated:
            return self._with_extras(arguments[0], arguments[1:])
        if origin is Literal:
            return _literal_choices(arguments)
        if origin in (Union, types.UnionType):
            options = [self.describe(option) for option in arguments]
            build = union_builder(options, self.definitions)
            return {"anyOf": [schema for schema, _ in options]}, build
        if type(origin).__name__ == "TypeAliasType":
            return self._alias(origin, arguments)
        if not isinstance(origin, type):  # NotRequired[x] and NewType stand for their argument
            inner = arguments[0] if len(arguments) == 1 else getattr(hint, "__supertype__", None)
            return self.describe(inner) if inner else ({}, None)
        if origin in JSON_TYPES:
            return {"type": JSON_TYPES[origin]}, None
        return self._named.get(origin) or self._by_pydantic(hint) or self._class(origin, arguments)

    def member(self, hint: Any, default: Any) -> Described:
        """A parameter or a field, whose default may be a `Field()`."""
        return self.describe(annotated(hint, [default]) if is_field(default) else hint)

    def _with_extras(self, hint: Any, extras: tuple[Any, ...]) -> Described:
        constraints = constraints_in(extras)
        described = None
        if any(map(_changes_the_input, constraints)):
            described = self._adapted(annotated(hint, constraints))
        if not described:
            schema, build = self.describe(hint)
            described = schema, constrained_builder(hint, build, extras)
        return {**described[0], **extra_keywords(described[0], extras)}, described[1]

    def _by_pydantic(self, hint: Any) -> Described | None:
        """A model, or another class of pydantic's such as `HttpUrl`."""
        kind = get_origin(hint) or hint
        if hasattr(kind, "model_json_schema"):
            return self._adopted(kind.model_json_schema), ModelBuilder(kind).build
        return self._adapted(hint) if is_pydantics(kind) else None

    def _adapted(self, hint: Any) -> Described | None:
        if not (adapter := type_adapter(hint)):
            return None
        try:
            return self._adopted(adapter.json_schema), adapter_builder(adapter)
        except Exception:  # it can judge what it cannot describe
            return {}, adapter_builder(adapter)

    def _class(self, kind: Any, arguments: tuple[Any, ...]) -> Described:
        if issubclass(kind, enum.Enum):
            return {"enum": [member.value for member in kind]}, kind
        is_named_tuple = issubclass(kind, tuple) and hasattr(kind, "_fields")
        if is_named_tuple or dataclasses.is_dataclass(kind) or hasattr(kind, "__required_keys__"):
            return self._record(kind)
        if scalar := describe_scalar(kind):
            return scalar
        if issubclass(kind, abc.Mapping):
            return self._mapping(*(arguments if len(arguments) == 2 else (str, Any)))
        if kind is tuple and arguments and ... not in arguments:
            parts = [self.describe(part) for part in arguments]
            schema = _tuple_schema([part for part, _ in parts], len(parts))
            return schema, partial(build_items, [build for _, build in parts])
        if issubclass(kind, abc.Iterable) and not issubclass(kind, (str, bytes)):
            return self._collection(kind, arguments[0] if arguments else Any)
        return {}, None

    def _collection(self, kind: Any, item: Any) -> Described:
        items, build = self.describe(item)
        make = kind if kind in (tuple, set, frozenset) else list
        schema = {"type": "array", "items": items}
        if not build and make is list:
            return schema, None
        return schema, lambda given: make(build_items(repeat(build), given))

    def _mapping(self, key: Any, value: Any) -> Described:
        """JSON's keys are strings, which here spell the keys that the function wants."""
        (keys, build_key), (values, build) = self.describe(key), self.describe(value)
        schema: dict[str, Any] = {"type": "object", "additionalProperties": values or True}
        if key is int or key is float:
            schema.update(patternProperties={_KEY_FORMS[key]: values}, additionalProperties=False)
            build_key = key
        elif "enum" in keys:
            choices = {spell_choice(one): build_value(build_key, one) for one in keys["enum"]}
            schema.update(properties=dict.fromkeys(choices, values), additionalProperties=False)
            build_key = choices.__getitem__
        elif keys.get("type") == "string" and len(keys) > 1:
            schema["propertyNames"] = keys
        if not build_key and not build:
            return schema, None
        return schema, lambda given: {
            build_at((name,), build_key, name): build_at((name,), build, one)
            for name, one in given.items()
        }

    def _adopted(self, write_schema: abc.Callable[..., Any]) -> dict[str, Any]:
        """A schema of pydantic's. Its inner models get other names if theirs are taken."""
        schema, suffix = write_schema(), ""
        inner = schema.get("$defs", {})
        if any(self.definitions.get(name, one) != one for name, one in inner.items()):
            suffix = self._free_suffix(inner)
            schema = write_schema(ref_template="#/$defs/{model}" + suffix)
        self.definitions.update(
            {name + suffix: one for name, one in schema.get("$defs", {}).items()}
        )
        return {key: held for key, held in schema.items() if key != "$defs"}

    def _free_suffix(self, names: abc.Iterable[str]) -> str:
        suffixes = ("_" * length for length in count())
        return next(end for end in suffixes if all(n + end not in self.definitions for n in names))

    def _define(self, key: Any, name: str, build: Build) -> dict[str, Any]:
        """An empty definition, to which the type's own members can already refer."""
        name += self._free_suffix([name])
        self._named[key] = {"$ref": f"#/$defs/{name}"}, build
        definition = self.definitions[name] = dict[str, Any]()
        return definition

    def _alias(self, alias: Any, arguments: tuple[Any, ...]) -> Described:
        """What `type Name[T] = ...` defines."""
        key = alias, repr(arguments)
        if key not in self._named:
            build: Build = None
            definition = self._define(key, alias.__name__, lambda given: build_value(build, given))
            schema, build = self.describe(_aliased(alias, arguments))
            definition.update(schema)
            self._named[key] = self._named[key][0], build
        return self._named[key]

    def _record(self, kind: Any) -> Described:
        """A dataclass, a TypedDict, or a NamedTuple, which may also be written as an array."""
        builds: dict[str, Build] = {}

        def build(given: Any) -> Any:
            if isinstance(given, list) and issubclass(kind, tuple):
                given = dict(zip(builds, given, strict=False))
            return kind(**build_members(builds, given))

        definition, hints = self._define(kind, kind.__name__, build), class_hints(kind)
        if dataclasses.is_dataclass(kind):
            fields = [field for field in dataclasses.fields(kind) if field.init]
            defaults = {field.name: field.default for field in fields}
            required = [field.name for field in fields if _needs_a_value(field)]
        elif issubclass(kind, tuple):
            defaults = dict.fromkeys(kind._fields)
            required = [key for key in defaults if key not in kind._field_defaults]
        else:
            defaults = dict.fromkeys(hints)
            required = [key for key, hint in hints.items() if is_required_key(kind, key, hint)]
        members: dict[str, Any] = {}
        for key, default in defaults.items():
            members[key], builds[key] = self.member(hints.get(key, Any), default)
        schema: dict[str, Any] = {"type": "object", "properties": members, "required": required}
        if issubclass(kind, tuple):
            schema = {"anyOf": [schema, _tuple_schema(list(members.values()), len(required))]}
        definition.update(schema)
        return self._named[kind]


def _tuple_schema(items: list[dict[str, Any]], least: int) -> dict[str, Any]:
    return {"type": "array", "prefixItems": items, "minItems": least, "maxItems": len(items)}


def _literal_choices(choices: tuple[Any, ...]) -> Described:
    members = {choice.value: choice for choice in choices if isinstance(choice, enum.Enum)}
    schema = {"enum": [getattr(choice, "value", choice) for choice in choices]}
    return schema, (lambda given: members.get(given, given)) if members else None


def _aliased(alias: Any, arguments: tuple[Any, ...]) -> Any:
    try:
        value = evaluate_hint(alias.__value__, alias)
        given = dict(zip(alias.__type_params__, arguments, strict=False))
        free = getattr(value, "__parameters__", ()) if given else ()
        return value[tuple(given.get(one, Any) for one in free)] if free else value
    except (NameError, TypeError):
        return Any


def _needs_a_value(field: "dataclasses.Field[Any]") -> bool:
    default: Any = field.default
    return bool(default.is_required()) if is_field(default) else default is field.default_factory


def is_required_key(kind: Any, key: str, hint: Any) -> bool:
    """`__required_keys__` cannot see `Required` or `NotRequired` in a postponed annotation."""
    while origin := get_origin(hint):
        name = getattr(origin, "_name", None)
        if name in ("Required", "NotRequired"):
            return bool(name == "Required")
        if origin is not Annotated and name != "ReadOnly":
            break
        hint = get_args(hint)[0]
    return key in kind.__required_keys__


def _changes_the_input(constraint: Any) -> bool:
    """Whether pydantic wants another JSON value than the bare type would, as for `Json[...]`."""
    kind = type(constraint)
    return is_pydantics(kind) and kind.__name__ in ("Json", "WithJsonSchema")
