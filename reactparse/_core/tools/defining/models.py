"""Letting pydantic judge what is pydantic's.

It is never imported here: a program that annotates with its types has loaded it already.
"""

import sys
from dataclasses import dataclass
from functools import partial
from typing import Any

from .builders import Build


def is_field(value: Any) -> bool:
    """Whether this is what pydantic's `Field()` returns."""
    return (
        not isinstance(value, type) and hasattr(value, "is_required") and hasattr(value, "metadata")
    )


def is_pydantics(thing: Any) -> bool:
    """Whether a class, or a piece of `Annotated`'s metadata, is pydantic's or is made for it."""
    kind = thing if isinstance(thing, type) else type(thing)
    return (
        kind.__module__.partition(".")[0] in ("pydantic", "pydantic_core")
        or hasattr(kind, "__get_pydantic_core_schema__")
        or hasattr(kind, "__pydantic_validator__")
    )


def type_adapter(hint: Any) -> Any:
    """Pydantic's `TypeAdapter` for the annotation; None if it can make none."""
    try:
        adapter = sys.modules["pydantic"].TypeAdapter(hint)
        repr(adapter.validator.title)  # raises if a name in the annotation is not defined
    except Exception:
        return None
    return adapter


def adapter_builder(adapter: Any) -> Build:
    """Not strict: JSON has only a string for a date, and the schema has seen to the JSON types."""
    return partial(adapter.validate_python, strict=False)


@dataclass(frozen=True, slots=True)
class ModelBuilder:
    """Builds a model, of pydantic 2 or 1. Two of one model are equal, as their tools must be."""

    model: Any

    def build(self, value: Any) -> Any:
        if hasattr(self.model, "model_validate"):
            return self.model.model_validate(value, strict=False)
        return self.model.parse_obj(value)


def model_builder(model: Any) -> ModelBuilder | None:
    """None for what is no model, such as a schema given as a dict."""
    is_model = hasattr(model, "model_validate") or hasattr(model, "parse_obj")
    return ModelBuilder(model) if isinstance(model, type) and is_model else None
