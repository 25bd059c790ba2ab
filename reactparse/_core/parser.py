"""`Parser` and `parse_react`: the way in.

The engine, streams and traces are imported on first use, which halves the time of the import.
"""

from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Literal, NoReturn, overload

from .engine.exact import exactly
from .engine.options import KeywordOptions, Options, make_settings
from .readers.settings import Settings
from .results.steps import Step
from .syntax.dialects import Dialect
from .syntax.format import Format

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from .results.events import CallDelta
    from .results.parts import Part
    from .stream import Event
    from .tools.defining.definitions import Tool
    from .trace import Turn

_Cut = bool | Callable[[], bool]


class Parser:
    """Reads replies. It is immutable, and safe to share between threads.

    dialect:    "auto" (all languages), a built-in name, or a Dialect
    format:     the model's format, as a built-in name or a Format; None reads all built-in ones
    tools:      names, functions, Tools, definitions as dicts, or a framework's tools
    strict:     a reading that needs a guess is Unknown; False gives the best guess
    max_calls:  keep only the first n calls
    prefer:     "first", or "final" to take an answer even after an action
    plain_text: "unknown", or "final" to take unlabelled prose as the answer
    thinking:   whether replies start inside reasoning; None detects it
    labels:     extra words for "thought", "action", "input", "observation" and "final"
    rules:      regexes or functions that are tried first
    default_tool: the tool for actions that name none: a code block, or a command after "Action:"
    max_chars, max_depth: past these, a reply is Unknown at once
    """

    _settings: Settings
    _options: dict[str, Any]

    def __init__(
        self,
        dialect: str | Dialect = "auto",
        *,
        tools: Iterable[Any] | None = None,
        **options: "Unpack[KeywordOptions]",
    ) -> None:
        settings = make_settings(tools, {**options, "dialect": dialect})
        kept = {**options, "dialect": settings.dialect, "rules": settings.rules}
        kept["labels"] = _snapshot(options.get("labels"))
        kept["tools"] = settings.tools and tuple(settings.tools.by_name.values())
        object.__setattr__(self, "_settings", settings)
        object.__setattr__(self, "_options", kept)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a Parser is immutable: use parser.replace(...) for a changed copy")

    def __delattr__(self, name: str) -> NoReturn:
        self.__setattr__(name, None)

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (self._options,)

    def __deepcopy__(self, memo: object) -> "Parser":
        return self

    def __repr__(self) -> str:
        shown = {**self._options, "dialect": self.dialect.name}
        shown["format"] = self.format and self.format.name
        shown["tools"] = self.tools and [tool.name for tool in self.tools]
        given = (f"{key}={value!r}" for key, value in shown.items() if value not in (None, ()))
        return f"Parser({', '.join(given)})"

    @property
    def dialect(self) -> Dialect:
        return self._settings.dialect

    @property
    def format(self) -> Format | None:
        return self._settings.format

    @property
    def tools(self) -> "tuple[Tool, ...] | None":
        """The tools, whatever form they were given in; None if any name is accepted."""
        tools: tuple[Tool, ...] | None = self._options["tools"]
        return tools

    def replace(self, **options: Any) -> "Parser":
        """A parser like this one, but for the given options."""
        return Parser(**{**self._options, **options})

    def parse(self, text: str, *, truncated: bool = False) -> Step:
        """Read one reply. `truncated` says that the model hit its token limit."""
        return (not truncated and self._strict_stage(text)) or self._read(text, truncated)

    @cached_property
    def _strict_stage(self) -> Callable[[str], Step | None]:
        from .engine.strict import strict_stage

        return strict_stage(self._settings)

    def _read(self, text: str, truncated: bool) -> Step:
        return _engine()(text if type(text) is str else _checked(text), self._settings, truncated)

    def split(self, text: str, *, truncated: bool = False) -> "list[Part]":
        """What each piece of the reply is, in the reading of `parse`. They join to the reply."""
        from .engine.layout import Layout

        return Layout(_checked(text), self._settings, truncated).parts()

    @overload
    def stream(
        self, chunks: Iterable[str], *, truncated: _Cut = ..., calls: Literal[False] = ...
    ) -> Iterator["Event"]: ...
    @overload
    def stream(
        self, chunks: Iterable[str], *, truncated: _Cut = ..., calls: bool
    ) -> Iterator["Event | CallDelta"]: ...
    def stream(
        self, chunks: Iterable[str], *, truncated: _Cut = False, calls: bool = False
    ) -> Iterator["Event | CallDelta"]:
        """Yield deltas as text arrives, then the step. Stops pulling chunks once it is settled.

        With `calls`, there are also deltas of the calls, for display.
        """
        from .stream import Stream

        stream = Stream(self, calls=calls)
        for chunk in chunks:
            yield from stream.feed(chunk)
            if stream.step:
                return
        yield from stream.close(truncated() if callable(truncated) else truncated)

    @overload
    def astream(
        self, chunks: AsyncIterable[str], *, truncated: _Cut = ..., calls: Literal[False] = ...
    ) -> AsyncIterator["Event"]: ...
    @overload
    def astream(
        self, chunks: AsyncIterable[str], *, truncated: _Cut = ..., calls: bool
    ) -> AsyncIterator["Event | CallDelta"]: ...
    async def astream(
        self, chunks: AsyncIterable[str], *, truncated: _Cut = False, calls: bool = False
    ) -> AsyncIterator["Event | CallDelta"]:
        """`stream` for an asynchronous source."""
        from .stream import Stream

        stream = Stream(self, calls=calls)
        async for chunk in chunks:
            for event in stream.feed(chunk):
                yield event
            if stream.step:
                return
        for event in stream.close(truncated() if callable(truncated) else truncated):
            yield event

    def trace(self, text: str) -> "list[Turn]":
        """Read the log of a whole run, coloured or not, into its turns."""
        from .trace import read_trace

        return list(read_trace(_checked(text), self._settings))

    def grammar(self, *, answer: bool = True) -> str:
        """GBNF that holds a model to this format and these tools. `answer=False` demands a call."""
        from .grammar.reply import ReplyGrammar

        return ReplyGrammar(self._settings).written(answer)

    def json_schema(self, *, answer: bool = True) -> dict[str, Any]:
        """A JSON Schema for one step in the format `json`. `answer=False` demands a call."""
        from .grammar.steps import reply_schema

        return reply_schema(self._settings, answer)


@cache
def _engine() -> Callable[[str, Settings, bool], Step]:
    from .engine.outcome import read_reply

    return read_reply


def _rebuild(options: dict[str, Any]) -> Parser:
    return Parser(**options)


def _checked(text: object) -> str:
    if not isinstance(text, str):
        cure = "decode it first" if isinstance(text, bytes) else "pass the text of the message"
        raise TypeError(f"a reply must be a str, not {type(text).__name__}: {cure}")
    return text


# The latest parsers that parse_react built, newest first. The tuple is replaced, never changed.
_recent: tuple[tuple[Any, dict[str, Any], Parser], ...] = ()
_MAX_RECENT = 16


def _snapshot(value: Any) -> Any:
    """A copy that stays equal to the caller's value only while that is unchanged."""
    if type(value) in (list, tuple):
        return type(value)(map(_snapshot, value))
    return {key: _snapshot(item) for key, item in value.items()} if type(value) is dict else value


_DEFAULT = Parser()


def _parser_for(tools: Any, options: Any) -> Parser:
    global _recent
    try:
        for known_tools, known_options, parser in _recent:
            if known_tools == tools and known_options == options:
                return parser
        if not isinstance(tools, (list, tuple, str, bytes, dict)) and isinstance(tools, Iterable):
            return _parser_for(list(tools), options)
        own_tools, own_options = _snapshot(tools), _snapshot(options)
        known_tools, known_options = exactly(own_tools), exactly(own_options)
    except RecursionError:  # a schema that holds itself can be neither compared nor copied
        return Parser(tools=tools, **options)
    parser = Parser(tools=own_tools, **own_options)
    _recent = (known_tools, known_options, parser), *_recent[: _MAX_RECENT - 1]
    return parser


def parse_react(
    text: str,
    tools: Iterable[Any] | None = None,
    *,
    truncated: bool = False,
    **options: "Unpack[Options]",
) -> Step:
    """Read one reply of a model: an Action, a Final answer, or Unknown with a hint.

    The same as `Parser(tools=tools, **options).parse(text, truncated=truncated)`, without the
    set-up on each call.
    """
    parser = _DEFAULT if tools is None and not options else _parser_for(tools, options)
    return (not truncated and parser._strict_stage(text)) or parser._read(text, truncated)
