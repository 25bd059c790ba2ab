"""`Format`: how a model writes a step, byte for byte."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, asdict, dataclass, fields
from string import Template
from typing import Any

_STORED_VERSION = 1
_TEXT_FIELDS = ("reasoning", "thought", "answer", "observation")
_HOLES = {
    "call": ("name", "arguments", "object", "index", "id"),
    "argument": ("key", "value", "type"),
    "calls": ("calls",),
    **dict.fromkeys(_TEXT_FIELDS, ("text",)),
}
NAMED_FORMATS: dict[str, "Format"] = {}  # `catalogue` fills it


def pieces_of(template: str) -> list[str]:
    """Literal text and the names of holes, in turn: `<a>$key</a>` is ["<a>", "key", "</a>"]."""
    pieces, pos = [""], 0
    for found in Template.pattern.finditer(template):
        if found["invalid"] is not None:
            raise ValueError("has a $ that starts no hole: write $$ for the sign itself")
        pieces[-1] += template[pos : found.start()] + (found["escaped"] or "")
        if hole := found["named"] or found["braced"]:
            pieces += [hole, ""]
        pos = found.end()
    pieces[-1] += template[pos:]
    return pieces


def around_hole(template: str) -> tuple[str, str]:
    """The text before and after a template's one hole; two empty texts for no template."""
    pieces = pieces_of(template)
    return pieces[0], pieces[-1]


def cut_at(template: str, *holes: str) -> tuple[list[str], list[str]]:
    """A template's pieces before and after the first of these holes."""
    pieces = pieces_of(template)
    at = next(at for at in range(1, len(pieces), 2) if pieces[at] in holes)
    return pieces[:at], pieces[at + 1 :]


@dataclass(frozen=True)
class Format:
    """How a model writes a step. The templates have the holes of `string.Template`.

    call         one call: $name and $arguments, or $object for a JSON step; $index, $id
    argument     one argument: $key, $value, $type. With none, arguments are a JSON object.
    calls        around all calls of a step: $calls. `between` separates them.
    reasoning, thought, answer, observation
                 around their $text. With no `answer`, plain text is the answer.
    ends         tokens that end the turn
    thinking     whether the prompt opens the reasoning; None if it may
    values       how a value is spelt: "json"; "python", which with no `argument` means keyword
                 arguments; or "nested", where a list or an object is more `argument`s
    null         how null is spelt as a $value, or beside a `quote`
    quote        a token that stands for the quotation mark, around raw text; keys are then bare
    keys         those of $object: for the name and for the arguments. () is {name: arguments}.
    types        what $type is for a string, and for any other value; by default JSON's names
    cdata        whether a $value with markup or a line break is in <![CDATA[…]]>
    first_index  the first call's $index
    """

    name: str
    call: str
    _: KW_ONLY
    argument: str = ""
    calls: str = "$calls"
    between: str = ""
    reasoning: str = ""
    thought: str = ""
    answer: str = ""
    observation: str = ""
    ends: tuple[str, ...] = ()
    thinking: bool | None = None
    values: str = "json"
    null: str = "null"
    quote: str = ""
    keys: tuple[str, ...] = ("name", "arguments")
    types: tuple[str, ...] = ()
    cdata: bool = False
    first_index: int = 0

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, list):
                object.__setattr__(self, field.name, value := tuple(value))
            if fault := _type_fault(value, field.default) or self._fault(field.name, value):
                raise ValueError(f"the field {field.name!r} of the format {self.name!r} {fault}")
        if self.argument and "arguments" not in pieces_of(self.call)[1::2]:
            raise ValueError("the field 'argument' needs $arguments in 'call'")
        if self.values == "nested" and not self.argument:
            raise ValueError("the field 'values' can be 'nested' only with an 'argument'")
        if self.takes_keywords and "($arguments)" not in self.call.replace(
            "${arguments}", "$arguments"
        ):
            raise ValueError("the field 'call' needs ($arguments) for Python's keyword arguments")
        if self.quote and self.null not in ("null", "None"):
            raise ValueError("the field 'null' can only be 'null' or 'None' beside a 'quote'")
        if self.thinking and not self.reasoning:
            raise ValueError("the field 'thinking' can be True only with a 'reasoning'")

    @staticmethod
    def _fault(field: str, value: Any) -> str:
        if field in _HOLES and (value or field in ("call", "calls")):
            try:
                return _template_fault(field, pieces_of(value))
            except ValueError as error:
                return str(error)
        if field == "values" and value not in ("json", "python", "nested"):
            return f"must be 'json', 'python' or 'nested', not {value!r}"
        if field in ("keys", "types") and (len(value) not in (0, 2) or len(set(value)) == 1):
            return "must be two different strings, or none"
        return "is empty" if field in ("name", "null") and not value.strip() else ""

    @property
    def holds_object(self) -> bool:
        return "object" in pieces_of(self.call)[1::2]

    @property
    def takes_keywords(self) -> bool:
        return self.values == "python" and not self.argument

    @staticmethod
    def names() -> list[str]:
        """The names of the built-in formats."""
        return list(NAMED_FORMATS)

    @staticmethod
    def named(name: str) -> "Format":
        """A built-in format."""
        if not isinstance(name, str):
            raise TypeError(f"a format is given as a name or a Format, not {name!r:.60}")
        if name.lower() not in NAMED_FORMATS:
            from difflib import get_close_matches  # slow to import, and needed only here

            near = get_close_matches(name.lower(), NAMED_FORMATS, 5, 0.5)
            near += [one for one in NAMED_FORMATS if name.lower() in one and one not in near]
            hint = f"did you mean {', '.join(near)}? " if near else ""
            raise ValueError(
                f"no format is named {name!r:.60}: {hint}Format.names() lists all, and "
                "docs/formats.md says which one each model writes"
            )
        return NAMED_FORMATS[name.lower()]

    def to_dict(self) -> dict[str, Any]:
        """A JSON-ready form, which `Format.from_dict` reverses."""
        stored = {
            key: list(one) if type(one) is tuple else one for key, one in asdict(self).items()
        }
        return {"version": _STORED_VERSION, **stored}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Format":
        """The format that `to_dict()` stored, or that someone wrote with only some fields."""
        if not isinstance(data, Mapping):
            raise TypeError(f"Format.from_dict takes a dict, not {type(data).__name__}")
        given, known = dict(data), [field.name for field in fields(cls)]
        if (version := given.pop("version", _STORED_VERSION)) != _STORED_VERSION:
            raise ValueError(
                f"the format has version {version!r}, and this reactparse reads version "
                f"{_STORED_VERSION}: upgrade reactparse"
            )
        if stray := [key for key in given if key not in known]:
            raise ValueError(f"a format has no field {stray[0]!r}: it has {', '.join(known)}")
        if missing := [key for key in ("name", "call") if key not in given]:
            raise ValueError(f"the format lacks the field {missing[0]!r}")
        return cls(**given)


def _type_fault(value: object, default: object) -> str:
    """A field's default shows its type. Those with no default are strings."""
    if isinstance(default, tuple):
        are_texts = isinstance(value, tuple) and all(type(v) is str and v.strip() for v in value)
        return "" if are_texts else f"must be a list of strings that are not empty, not {value!r}"
    if default is None:
        return "" if value is None or type(value) is bool else "must be True, False or None"
    kind = type(default) if isinstance(default, int) else str
    return "" if type(value) is kind else f"must be of type {kind.__name__}, not {value!r:.60}"


def _template_fault(field: str, pieces: list[str]) -> str:
    holes, allowed = pieces[1::2], _HOLES[field]
    if stray := [hole for hole in holes if hole not in allowed]:
        return f"has ${stray[0]}, but takes only {', '.join('$' + hole for hole in allowed)}"
    if field == "call":
        return _call_fault(pieces)
    main = "value" if field == "argument" else allowed[0]
    if holes.count(main) != 1:
        return f"needs ${main}, once"
    before, after = pieces[: pieces.index(main, 1)], pieces[pieces.index(main, 1) + 1]
    if field == "argument" and ("key" not in before or not before[-1] or not after):
        return "needs $key, then text, then $value, then text that ends it"
    if field in _TEXT_FIELDS and not pieces[0].strip():
        return "needs text before $text that opens it"
    return (
        "needs text after $text that ends it" if field == "reasoning" and not after.strip() else ""
    )


def _call_fault(pieces: list[str]) -> str:
    holes = pieces[1::2]
    if holes.count("arguments") + holes.count("object") != 1:
        return "needs $arguments or $object, once"
    if "arguments" in holes and "name" not in holes[: holes.index("arguments")]:
        return "needs $name before $arguments"
    words = ("name", "index", "id")
    touching = (
        a in words and b in words and not gap
        for a, gap, b in zip(holes, pieces[2::2], holes[1:], strict=False)
    )
    return "needs text between $name, $index and $id" if any(touching) else ""
