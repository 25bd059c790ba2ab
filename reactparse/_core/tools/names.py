"""What a name that a model wrote means: a tool, a finish, no action, or nothing usable."""

import re
from collections.abc import Callable, Iterator

from ..results.repairs import Refusal
from ..syntax.dialects import (
    ECHO_IDENTIFIERS,
    ECHO_NAME,
    NAME_VERBS,
    NAMESPACES,
    NO_ACTION,
    PURPOSE,
    SENTENCE,
)
from ..text.patterns import CJK, WORD_BREAK, lazy

MAX_NAME, _MAX_WORDS, _MAX_HAN = 200, 7, 16

_DECORATION = "*`'\"“”‘’[]【】「」«» \t\r"
_WRAPPED = lazy(r"(?:\*\*|`)([^*`]+)(?:\*\*|`)(?= to | tool\b|[.,:]? *\Z| ?[^\w ])")
_REMARK = lazy(r" ?[(（]| (?:--?|[–—#]|//|<!--) ")
_SENTENCE, _ECHO, SAYS_PURPOSE = lazy(SENTENCE), lazy(ECHO_NAME), lazy(PURPOSE)
_IDENTIFIER = lazy(r"[\w.@-]+")
_HAN_RUN = lazy(f"[{CJK}]{{{_MAX_HAN}}}")
_LETTER = lazy(r"[^\W\d_]")
# One word in angle brackets may be a tag, or a key, unless it stands in a path or ends a command.
_BLANK = lazy(
    r"<(?:[^\W\d_]{1,20}(?:[_ /][^\W\d_]{1,20}){1,7}|[\u3400-\u9fff]{2,12})>"
    r"|\{[a-z]{1,20}(?:_[a-z]{1,20}){1,3}\}|\[(?:the|your|insert|path)(?: [a-z]{1,20}){1,7}\]"
    r"|\.\.\."
    r"|[^<>\n]{1,200}(?:/<[a-z_]{3,30}>(?:/[^<>\n]{0,200})?|(?<= -\w\w) <[a-z_]{3,30}>)"
)
_CALL_ID = lazy(r"functions_(\w+)_\d+")


class Name:
    """`tool` is the name to call it by, unless it is a `finish`, says `nothing`, or has a `fault`.

    A fault is the reason and the hint of a refusal.
    """

    def __init__(self, tool: str, repairs: tuple[str, ...] = (), listed: bool = False) -> None:
        self.tool, self.repairs, self.listed = tool, repairs, listed
        self.finish = self.nothing = False
        self.is_plain = listed and not repairs  # whether there is nothing more to know of it
        self.fault: tuple[str, str] | None = None

    def check(self) -> None:
        if self.fault:
            raise Refusal(*self.fault, name=self.tool)


def resolve_name(
    written: str, find: Callable[[str], str | None] | None, finish: frozenset[str]
) -> Name:
    """`find` looks up a listed tool; without it any name is a tool's."""
    written = written.strip()[: MAX_NAME + 1]
    bare = _without_namespace(written)
    # A remark could as well be a part of the name, or an input.
    remark = None if bare.isidentifier() else _REMARK.search(bare)
    has_remark = remark and not (find and SAYS_PURPOSE.match(bare, remark.start()))
    doubts = ("tool_name", "dropped_remark") if has_remark else ("tool_name",)
    if find and len(written) <= MAX_NAME:
        for spelling in _spellings(written, bare):
            if tool := find(spelling):
                repairs = doubts[: 1 if spelling in (written, bare) else 2]
                return Name(tool, () if tool in (written, bare) else repairs, listed=True)
    tool = bare if bare.isidentifier() else _without_namespace(_undecorated(bare))
    name = Name(tool, () if tool == bare else doubts)
    if tool.lower().rstrip(".") in NO_ACTION:
        name.nothing = True
    elif WORD_BREAK.sub(" ", tool.lower()) in finish:
        name.finish, name.repairs = True, ()
    elif fault := _fault(written, tool) or (find and ("unknown_tool", "")):
        name.fault = fault
    else:
        name.is_plain = not name.repairs
    return name


def _spellings(written: str, bare: str) -> Iterator[str]:
    """The name as written, and then with more and more taken off."""
    yield written
    yield bare
    yield (name := _undecorated(bare))
    yield _without_namespace(name)
    yield name.removesuffix(".")
    verb, _, rest = name.partition(" ")
    if verb.lower() in NAME_VERBS:
        yield _undecorated(rest.removeprefix("the ").removesuffix(" tool"))
    half = name[: len(name) // 2]
    if name == f"{half}.{half}":
        yield half
    if call_id := _CALL_ID.fullmatch(name):
        yield call_id[1]


def _without_namespace(written: str) -> str:
    """Chat templates write `functions.tide`, and some number the call: `tide:0`."""
    name, _, number = written.rpartition(":")
    name = name if number.isdigit() and name else written
    for namespace in NAMESPACES:
        name = name.removeprefix(namespace)
    return name


def _undecorated(written: str) -> str:
    name = written.replace("\\_", "_")
    if wrapped := _WRAPPED.match(name):
        name = wrapped[1]
    name = _REMARK.split(name, 1)[0].strip(_DECORATION)
    return name if " " in name else name.rstrip(".,;:。，；：").strip(_DECORATION)


def _fault(written: str, name: str) -> tuple[str, str] | None:
    plain = written.isascii() and written.isidentifier()
    if written.lower() in ECHO_IDENTIFIERS or (not plain and _ECHO.search(written)):
        return "template_echo", ""
    if not _LETTER.search(name):
        return "malformed", "no_name"
    return ("malformed", "bad_name") if len(name) >= MAX_NAME or is_sentence(name) else None


def is_placeholder(payload: str, placeholders: tuple[str, ...]) -> bool:
    """Whether an input or an answer was copied from a prompt's template."""
    if not payload.startswith(placeholders):
        return False
    line = payload[:200].partition("\n")[0].rstrip(" \t\r.。")
    return any(line.startswith(text) if text[-1] == " " else line == text for text in placeholders)


def has_blank(value: object, blank: re.Pattern[str] = _BLANK) -> bool:
    """Whether an input, or one of its arguments, is like `<city_name>`: a blank to fill in."""
    members = value.values() if isinstance(value, dict) else [value]
    return any(isinstance(member, str) and blank.fullmatch(member) for member in members)


def is_sentence(name: str) -> bool:
    if name.isascii() and (name.isidentifier() or _IDENTIFIER.fullmatch(name)):
        return False
    return (
        len(name.split()) > _MAX_WORDS
        or any(sign in name for sign in '{}[]=<>"\n')
        or bool(_SENTENCE.search(name) or _HAN_RUN.search(name))
    )
