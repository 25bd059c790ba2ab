"""The results, and their stored form."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from .repairs import GUESSES

Input = str | dict[str, Any] | list[Any]
_FORMAT_VERSION = 1


@dataclass(slots=True)
class Call:
    """One tool call.

    `input` is what the model gave, `raw` the same as it was written, and `span` the call's place
    in the reply. `arguments` is for `tool.function(**arguments)`, or None without a schema.
    """

    tool: str
    input: Input = ""
    raw: str = field(default="", kw_only=True, compare=False, repr=False)
    arguments: dict[str, Any] | None = field(default=None, kw_only=True, compare=False, repr=False)
    span: tuple[int, int] = field(default=(0, 0), kw_only=True, compare=False, repr=False)


@dataclass(slots=True, kw_only=True, eq=False, repr=False)
class _Metadata:
    """What every step has besides its decision."""

    kind: ClassVar[str]
    thought: str = field(default="", compare=False, repr=False)
    text: str = field(default="", compare=False, repr=False)
    format: str = field(default="", compare=False, repr=False)
    repairs: tuple[str, ...] = field(default=(), compare=False, repr=False)
    # A code may be a guess in the release that stored a step, and none in this one.
    _stored_as_guess: bool = field(default=False, compare=False, repr=False)

    @property
    def guessed(self) -> bool:
        """Whether any repair is a guess."""
        return self._stored_as_guess or not GUESSES.isdisjoint(self.repairs)

    def _stored(self, **decision: Any) -> dict[str, Any]:
        return {
            "version": _FORMAT_VERSION,
            "kind": self.kind,
            **decision,
            "thought": self.thought,
            "text": self.text,
            "format": self.format,
            "repairs": list(self.repairs),
            "guessed": self.guessed,
        }


@dataclass(slots=True)
class Action(_Metadata):
    """Call these tools. `tool`, `input` and `arguments` are those of the first call."""

    kind: ClassVar[Literal["action"]] = "action"
    calls: tuple[Call, ...]

    @property
    def tool(self) -> str:
        return self.calls[0].tool

    @property
    def input(self) -> Input:
        return self.calls[0].input

    @property
    def arguments(self) -> dict[str, Any] | None:
        return self.calls[0].arguments

    def as_tuple(self) -> tuple[str, str, Input]:
        return "action", self.tool, self.input

    def to_dict(self) -> dict[str, Any]:
        """A JSON-ready form, which `from_dict` reverses."""
        calls = [
            {
                "tool": call.tool,
                "input": call.input,
                "raw": call.raw,
                "arguments": call.arguments,
                "span": list(call.span),
            }
            for call in self.calls
        ]
        return self._stored(calls=calls)


@dataclass(slots=True)
class Final(_Metadata):
    """Give this answer."""

    kind: ClassVar[Literal["final"]] = "final"
    answer: str

    def as_tuple(self) -> tuple[str, str]:
        return "final", self.answer

    def to_dict(self) -> dict[str, Any]:
        """A JSON-ready form, which `from_dict` reverses."""
        return self._stored(answer=self.answer)


@dataclass(slots=True)
class Unknown(_Metadata):
    """Ask the model again: `reason` is for the program, `hint` for the model."""

    kind: ClassVar[Literal["unknown"]] = "unknown"
    reason: str
    hint: str = field(default="", compare=False)

    def as_tuple(self) -> tuple[str, str]:
        return "unknown", self.text

    def to_dict(self) -> dict[str, Any]:
        """A JSON-ready form, which `from_dict` reverses."""
        return self._stored(reason=self.reason, hint=self.hint)


Step = Action | Final | Unknown


def _stored_field(data: object, key: str, kinds: Any, default: Any = ...) -> Any:
    if not isinstance(data, Mapping):
        raise ValueError(f"not a stored step: expected an object with {key!r}, got {data!r:.60}")
    value = data.get(key, default)
    if not isinstance(value, kinds):
        found = "is missing" if value is ... else f"cannot be {value!r:.60}"
        raise ValueError(f"not a stored step: {key!r} {found}")
    return value


def _stored_call(data: object) -> Call:
    return Call(
        _stored_field(data, "tool", str),
        _stored_field(data, "input", (str, dict, list)),
        raw=_stored_field(data, "raw", str, ""),
        arguments=_stored_field(data, "arguments", dict | None, None),
        span=tuple(_stored_field(data, "span", (list, tuple), (0, 0))),
    )


def from_dict(data: Mapping[str, Any]) -> Step:
    """The step that `to_dict()` or the command line stored."""
    if not isinstance(data, Mapping):
        raise TypeError(f"from_dict takes a dict, not {type(data).__name__}: use json.loads first")
    version = _stored_field(data, "version", int)
    if version != _FORMAT_VERSION:
        raise ValueError(
            f"the step has format version {version}, and this reactparse reads version "
            f"{_FORMAT_VERSION}: upgrade reactparse"
        )
    metadata = {key: _stored_field(data, key, str, "") for key in ("thought", "text", "format")}
    metadata["repairs"] = tuple(_stored_field(data, "repairs", (list, tuple), ()))
    metadata["_stored_as_guess"] = _stored_field(data, "guessed", bool, False)
    kind = _stored_field(data, "kind", str)
    if kind == "action":
        calls = tuple(map(_stored_call, _stored_field(data, "calls", (list, tuple))))
        if not calls:
            raise ValueError("not a stored step: 'calls' is empty")
        return Action(calls, **metadata)
    if kind == "final":
        return Final(_stored_field(data, "answer", str), **metadata)
    if kind == "unknown":
        reason, hint = _stored_field(data, "reason", str), _stored_field(data, "hint", str, "")
        return Unknown(reason, hint, **metadata)
    raise ValueError(f"not a stored step: 'kind' is {kind!r}, not action, final or unknown")
