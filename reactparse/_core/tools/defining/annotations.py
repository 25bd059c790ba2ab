"""Evaluating annotations, so that a name that cannot be found costs only its own place."""

import inspect
import sys
import types
import typing
from collections.abc import Callable
from typing import Any


def read_signature(function: Callable[..., Any]) -> inspect.Signature:
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        return inspect.signature(function, annotation_format=Format.FORWARDREF)
    return inspect.signature(function)


def _own_annotations(kind: type) -> dict[str, Any]:
    if sys.version_info >= (3, 14):
        from annotationlib import Format, get_annotations

        return get_annotations(kind, format=Format.FORWARDREF)
    return inspect.get_annotations(kind)


def class_hints(kind: type) -> dict[str, Any]:
    return {
        name: evaluate_hint(annotation, base)
        for base in reversed(kind.__mro__)
        for name, annotation in _own_annotations(base).items()
    }


def evaluate_hint(annotation: Any, owner: Any) -> Any:
    """`owner` is the function, class or alias in which the annotation was written."""
    module = getattr(annotation, "__forward_module__", None) or getattr(owner, "__module__", "")
    scope = getattr(inspect.unwrap(owner), "__globals__", None)
    scope = scope or getattr(sys.modules.get(module), "__dict__", {})
    names = {}
    if isinstance(owner, type):
        inner = {name: value for name, value in vars(owner).items() if isinstance(value, type)}
        names = {owner.__name__: owner, **inner}
    if isinstance(source := getattr(annotation, "__forward_arg__", annotation), str):
        annotation = _evaluate_source(source, scope, names)
    holder = types.SimpleNamespace(__annotations__={"": annotation})
    try:
        return typing.get_type_hints(holder, scope, names, include_extras=True)[""]
    except Exception:  # a quoted name inside it cannot be found
        return annotation


def _evaluate_source(source: str, scope: dict[str, Any], names: dict[str, Any]) -> Any:
    """As `typing` does it, but an unknown name stands for Any."""
    try:
        return eval(source, scope, names)
    except NameError as error:
        if not error.name or error.name in names:
            return Any
        return _evaluate_source(source, scope, {**names, error.name: Any})
    except Exception:
        return Any
