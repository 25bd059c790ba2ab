"""A tool's description and schema from a function's signature and docstring."""

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Annotated, Any, get_args, get_origin

from ...text.patterns import lazy
from ..parameters import Builder
from .annotations import class_hints, evaluate_hint, read_signature
from .builders import Build, build_members
from .models import is_field, model_builder
from .pytypes import JSON_TYPES, TypeDescriber, is_required_key

_SECTION = lazy(r"(?m)^\s*(?:(?:Args|Arguments|Parameters|Returns|Raises):?\s*$|:(?:param|return))")
# Google's `name (type): text`, Sphinx's `:param name: text`, and NumPy's text under `name : type`.
_PARAMETER_DOC = lazy(
    r"(?m)^(?:(\w+) : .*\n +|[ \t]+(\w+)(?: \(.*?\))?: *|:param (?:\S+ )?(\w+): *)(\S.*)"
)


def describe_function(
    function: Callable[..., Any],
) -> tuple[str, dict[str, Any] | None, Callable[..., Any], Builder | None]:
    """Its description, its schema, a form of it that takes JSON keywords, and what builds them."""
    summary, notes = _read_docstring(innermost(function).__doc__ or "")
    if hasattr(function, "model_json_schema"):
        return summary, function.model_json_schema(), function, model_builder(function)
    try:
        parameters, bound = read_signature(function).parameters.values(), _bound_names(function)
    except ValueError:  # some built-ins have no signature
        return summary, None, function, None
    signature = _Signature(innermost(function), parameters, bound, notes)
    needs_building = signature.others or any(signature.builds.values())
    if not (needs_building or signature.positional or signature.fields):
        return summary, signature.schema, function, None
    caller = JSONCaller(function, signature)
    return summary, signature.schema, caller, caller if needs_building else None


def innermost(function: Any) -> Any:
    """The function inside any number of partials."""
    while isinstance(function, functools.partial):
        function = function.func
    return function


def _bound_names(function: Any) -> list[str]:
    """The parameters that partials have filled, by keyword or by position, also under wrappers."""
    names: list[str] = []
    filled = 0
    while isinstance(inner := inspect.unwrap(function, stop=_is_partial), functools.partial):
        names += inner.keywords
        filled += len(inner.args)
        function = inner.func
    if filled:
        given = read_signature(function).parameters.values()
        names += [one.name for one in given if one.kind < one.VAR_POSITIONAL][:filled]
    return names


def _is_partial(function: Any) -> bool:
    return isinstance(function, functools.partial)


def _read_docstring(doc: str) -> tuple[str, dict[str, str]]:
    """The text before the first section, and what is said of each parameter."""
    doc = inspect.cleandoc(doc)
    if not (section := _SECTION.search(doc)):
        return doc, {}
    found = _PARAMETER_DOC.findall(doc[section.start() :])
    return doc[: section.start()].strip(), {a or b or c: text for a, b, c, text in reversed(found)}


class _Signature:
    def __init__(
        self,
        owner: Any,
        parameters: Iterable[inspect.Parameter],
        bound: list[str],
        notes: dict[str, str],
    ) -> None:
        given = [p for p in parameters if p.name not in bound or p.kind is p.VAR_KEYWORD]
        self.schema: dict[str, Any] = {"type": "object", "properties": {}, "required": []}
        self.builds: dict[str, Build] = {}
        self.others: Build = None  # for `**keywords`
        self.fields: dict[str, Any] = {}  # each `Field()` that holds a default
        self.positional = {p.name: p.default for p in given if p.kind is p.POSITIONAL_ONLY}
        self._types = TypeDescriber()
        for parameter in given:
            hint = _hint_of(parameter, owner)
            if parameter.kind is parameter.VAR_KEYWORD:
                self._add_others(hint, bound)
            elif parameter.kind is not parameter.VAR_POSITIONAL:
                self._add(parameter, hint, notes.get(parameter.name))
        if self._types.definitions:
            self.schema["$defs"] = self._types.definitions

    def _add_others(self, hint: Any, bound: list[str]) -> None:
        """`**counts: int` takes any name but a bound one; `**keys: Unpack[Keys]` takes those."""
        if getattr(get_origin(hint), "_name", None) != "Unpack":
            others, self.others = self._types.describe(hint)
            self.schema["additionalProperties"] = others or True
            self.schema["properties"].update(dict.fromkeys(bound, False))
            return
        keys = get_origin(get_args(hint)[0]) or get_args(hint)[0]
        if not hasattr(keys, "__required_keys__"):  # its name could not be resolved
            self._add_others(Any, bound)
            return
        for name, member in class_hints(keys).items():
            if name not in bound:
                self.schema["properties"][name], self.builds[name] = self._types.describe(member)
                self.schema["required"] += [name] * is_required_key(keys, name, member)

    def _add(self, parameter: inspect.Parameter, hint: Any, note: str | None) -> None:
        name, default = parameter.name, parameter.default
        member, self.builds[name] = self._types.member(hint, default)
        if default is parameter.empty and get_origin(hint) is Annotated:
            default = next(filter(is_field, get_args(hint)[1:]), default)
        if is_field(default) and not default.is_required():
            self.fields[name], default = default, default.default
        elif is_field(default) or default is parameter.empty:
            self.schema["required"].append(name)
        if note:
            member = {"description": note, **member}
        if type(default) in JSON_TYPES:
            member = {**member, "default": default}
        self.schema["properties"][name] = member


def _hint_of(parameter: inspect.Parameter, owner: Any) -> Any:
    """Its annotation, or the type that its default suggests."""
    if parameter.annotation is not parameter.empty:
        return evaluate_hint(parameter.annotation, owner)
    kind = type(parameter.default)
    return kind if kind in (str, bool) else float if kind in (int, float) else Any


class JSONCaller:
    """Calls a function with JSON keywords. It is compared and pickled as that function."""

    def __init__(self, function: Callable[..., Any], signature: _Signature) -> None:
        functools.update_wrapper(self, function, updated=())
        self._function, self._signature = function, signature

    def build(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return build_members(self._signature.builds, arguments, self._signature.others)

    def __call__(self, /, **arguments: Any) -> Any:
        signature = self._signature
        # Under pydantic's `validate_call`, a validator would be applied to its own result.
        builds_its_own = hasattr(innermost(self._function), "raw_function")
        built = arguments if builds_its_own else self.build(arguments)
        for name, field in signature.fields.items():
            if name not in built:
                built[name] = field.get_default(call_default_factory=True)
        first = [built.pop(name, default) for name, default in signature.positional.items()]
        return self._function(*first, **built)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, JSONCaller) and self._function == other._function

    def __repr__(self) -> str:
        return repr(self._function)

    def __hash__(self) -> int:
        return hash(self._function)

    def __reduce__(self) -> tuple[Any, ...]:
        return _json_caller, (self._function,)


def _json_caller(function: Callable[..., Any]) -> Callable[..., Any]:
    return describe_function(function)[2]
