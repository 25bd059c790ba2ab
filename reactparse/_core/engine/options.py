"""A parser's options, checked once and put in the form that the engine uses."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from ..lexer.labels import Vocabulary, check_labels
from ..readers.settings import Settings
from ..results.repairs import MAX_DEPTH
from ..results.steps import Step
from ..syntax.dialects import AUTO, DIALECTS, ENGLISH, LANGUAGES, ROLES, Dialect, check_pattern
from ..syntax.format import Format

if TYPE_CHECKING:
    from ..tools.toolbox import Toolbox

Rule = str | re.Pattern[str] | Callable[[str], Step | None]


class KeywordOptions(TypedDict, total=False):
    format: str | Format | None
    strict: bool
    max_calls: int | None
    prefer: Literal["first", "final"]
    plain_text: Literal["unknown", "final"]
    thinking: bool | None
    labels: Mapping[str, Sequence[str]] | None
    rules: Iterable[Rule]
    default_tool: str | None
    max_chars: int
    max_depth: int


class Options(KeywordOptions, total=False):
    """The options of `Parser`, other than `tools`."""

    dialect: str | Dialect


_ALL_LANGUAGES = Vocabulary(LANGUAGES)


def _one_of(name: str, value: Any, *allowed: object) -> Any:
    if not any(type(value) is type(choice) and value == choice for choice in allowed):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, allowed))}, not {value!r}")
    return value


def check_count(name: str, value: object, least: int = 1) -> int:
    if not isinstance(value, int) or isinstance(value, bool):
        raise TypeError(f"{name} must be an int, not {value!r}")
    if value < least:
        raise ValueError(f"{name} must be at least {least}, not {value}")
    return value


def find_dialect(dialect: object) -> Dialect:
    if isinstance(dialect, Dialect):
        return dialect
    if not isinstance(dialect, str):
        raise TypeError(
            f"dialect must be a name or a Dialect, not {type(dialect).__name__}: "
            "pass tools by keyword, as tools=[...]"
        )
    if dialect.lower() not in DIALECTS:
        if dialect.lower() in Format.names():
            raise ValueError(f"{dialect!r} is no dialect but a format: write format={dialect!r}")
        raise ValueError(f"no dialect {dialect!r}: use one of {', '.join(DIALECTS)}, or a Dialect")
    return DIALECTS[dialect.lower()]


def find_format(format: object) -> Format | None:
    return format if format is None or isinstance(format, Format) else Format.named(format)  # type: ignore[arg-type]


def _vocabulary(dialect: Dialect, labels: Any) -> Vocabulary:
    if dialect is AUTO and labels is None:
        return _ALL_LANGUAGES
    dialects = [*LANGUAGES] if dialect is AUTO else [ENGLISH, dialect]
    if labels is not None:
        if not isinstance(labels, Mapping):
            raise TypeError(f"labels must be a dict such as {{'action': ['Run']}}, not {labels!r}")
        for role in labels:
            _one_of("a key of labels", role, *ROLES)
        dialects.append(Dialect("labels", **labels))
    for own in dialects[-2:]:
        check_labels(own)
    return Vocabulary(dialects)


def _rules(
    rules: Any, nameless: bool
) -> tuple[re.Pattern[str] | Callable[[str], Step | None], ...]:
    if isinstance(rules, str) or not isinstance(rules, Iterable):
        raise TypeError("rules must be a list of regexes or functions: write rules=[rule]")
    rules = tuple(rules)
    for rule in rules:
        if not isinstance(rule, (str, re.Pattern)) and not callable(rule):
            raise TypeError(f"a rule must be a regex or a function, not {rule!r}")
    return tuple(
        rule if callable(rule) else check_pattern(rule, "the rule", nameless) for rule in rules
    )


def _toolbox(tools: Iterable[Any], max_depth: int) -> "Toolbox":
    from ..tools.toolbox import Toolbox

    return Toolbox(tools, max_depth)


def make_settings(tools: Iterable[Any] | None, options: Options) -> Settings:
    for name in options:
        if name not in Options.__annotations__:
            known = ", ".join(["tools", *Options.__annotations__])
            raise TypeError(f"there is no option {name!r}: the options are {known}")
    get = options.get
    dialect = find_dialect(get("dialect", "auto"))
    if dialect not in DIALECTS.values():
        for phrase in dialect.phrases:
            check_pattern(phrase, "the phrase")
    max_depth = check_count("max_depth", get("max_depth", MAX_DEPTH))
    toolbox = None if tools is None else _toolbox(tools, max_depth)
    format = find_format(get("format"))
    settings = Settings(_vocabulary(dialect, get("labels")), toolbox, format)
    settings.dialect, settings.max_depth = dialect, max_depth
    settings.strict = _one_of("strict", get("strict", True), False, True)
    max_calls = get("max_calls")
    settings.max_calls = None if max_calls is None else check_count("max_calls", max_calls)
    settings.prefer = _one_of("prefer", get("prefer", "first"), "first", "final")
    plain_text = get("plain_text", "final" if format and not format.answer else "unknown")
    settings.plain_text = _one_of("plain_text", plain_text, "unknown", "final")
    thinking = _one_of("thinking", get("thinking"), None, False, True)
    settings.thinking = format.thinking if format and thinking is None else thinking
    settings.default_tool = _default_tool(get("default_tool"), settings)
    settings.rules = _rules(get("rules", ()), settings.default_tool is not None)
    settings.max_chars = check_count("max_chars", get("max_chars", 4_000_000))
    return settings


def _default_tool(name: object, settings: Settings) -> str | None:
    if name is None:
        return None
    if not isinstance(name, str):
        raise TypeError(f"default_tool must be the name of a tool, not {name!r:.60}")
    meaning = settings.names[name]
    if settings.tools is not None and not meaning.listed:
        raise ValueError(f"default_tool {name!r} is not among the tools: add it to them")
    if meaning.fault or meaning.finish or meaning.nothing:
        raise ValueError(f"default_tool {name!r} cannot be the name of a tool")
    return meaning.tool
