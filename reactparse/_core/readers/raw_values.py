"""Arguments in a format's own `argument` template: where each raw value ends, and its type."""

import re
from typing import Any

from ..results.repairs import LimitReached, Refusal
from ..syntax.outline import Outline
from .candidates import Literals
from .parameters import NO_LITERAL, literal_in, unescaped, untyped_value
from .source import Source

KeyPath = tuple[str | int, ...]  # the keys and places from a call's arguments down to a value
_CDATA, _CDATA_END = "<![CDATA[", "]]>"
_NONE = type(None)


class Mismatch(Exception):
    """The text does not follow the format here."""


def read_raw_arguments(
    source: Source, outline: Outline, name: str, pos: int
) -> tuple[Literals, int]:
    members, end = _RawValues(source, outline, name).members(pos, ())
    arguments: Literals = dict(members)
    if len(arguments) < len(members):
        raise Mismatch
    return arguments, end


class _RawValues:
    def __init__(self, source: Source, outline: Outline, name: str) -> None:
        self._source, self._text = source, source.text
        self._outline, self._format = outline, outline.format
        self._parameters = source.parameters_of(source.settings.names[name].tool)

    def members(
        self, pos: int, path: KeyPath
    ) -> tuple[list[tuple[str | int, tuple[Any, str]]], int]:
        """Each argument's key, with its value and its text; and the end of the last."""
        text, outline = self._text, self._outline
        members: list[tuple[str | int, tuple[Any, str]]] = []
        if len(path) >= self._source.settings.max_depth:
            raise LimitReached("too_deep")
        while not (outline.is_closed and outline.tail.match(text, pos)):
            if not (opener := outline.argument.match(text, pos)):
                break
            self._source.count_marks()
            is_item = bool(path) and opener["key"] == "item" and list in self._kinds(path, list)
            key = len(members) if is_item else unescaped(opener["key"].strip())
            value, pos = self._value(opener, (*path, key))
            members.append((key, value))
        return members, pos

    def _kinds(self, path: KeyPath, *unknown: type) -> frozenset[type]:
        """The types that the tool's schema allows there; `unknown` if it does not say."""
        known = self._parameters.kinds_at(path) if self._parameters else None
        return frozenset(unknown) if known is None else known

    def _value(self, opener: re.Match[str], path: KeyPath) -> tuple[tuple[Any, str], int]:
        text, outline = self._text, self._outline
        start, closer = opener.end() + len(outline.lead), outline.closer(opener["key"])
        if not text.startswith(outline.lead, opener.end()):
            raise Mismatch
        if self._format.values == "nested" and outline.argument.match(text, start):
            return self._nested(start, closer, path)
        in_cdata = self._format.cdata and text.startswith(_CDATA, start)
        stop = text.find(_CDATA_END + closer if in_cdata else closer, start)
        self._source.spend((stop if stop >= 0 else len(text)) - start)
        if stop < 0:
            is_slip = outline.closes_after(text, start) or in_cdata
            raise Mismatch if is_slip else Refusal("truncated")
        if in_cdata:
            return (text[start + len(_CDATA) : stop], ""), stop + len(_CDATA_END + closer)
        written = text[start:stop]
        if not written.endswith(outline.trail) or self._holds_an_opener(written):
            raise Mismatch
        written = written.removesuffix(outline.trail)
        return self._typed(written, opener.groupdict().get("type"), path), stop + len(closer)

    def _holds_an_opener(self, written: str) -> bool:
        """Such a value may be two, whose closer was lost. A key with nothing before it is text."""
        opening = self._outline.argument_opening
        return bool(opening) and opening in written and bool(self._outline.inner.search(written))

    def _nested(self, start: int, closer: str, path: KeyPath) -> tuple[tuple[Any, str], int]:
        members, end = self.members(start, path)
        values = {key: member[0] for key, member in members}
        is_list = list(values) == list(range(len(members)))
        is_object = len(values) == len(members) and all(type(key) is str for key in values)
        if not (self._text.startswith(closer, end) and (is_list or is_object)):
            raise Mismatch
        return (list(values.values()) if is_list else values, ""), end + len(closer)

    def _typed(self, written: str, spelt: str | None, path: KeyPath) -> tuple[Any, str]:
        """A value has the type that its tag gives it, or else the one that its schema asks for.

        Where either could be meant, it is a string, unless it spells null, a list or an object.
        """
        format = self._format
        if spelt == (format.types[0] if format.types else "string"):
            return written, ""
        kinds = self._kinds(path)
        if written == format.null and (spelt or _NONE in kinds):
            return None, written
        if not (spelt or kinds):
            return untyped_value(self._source, str(path[-1]), written), written
        if format.values == "nested" and not written and str not in kinds:
            return [] if list in kinds else {} if dict in kinds else None, written
        if not spelt and str in kinds:
            kinds &= {list, dict}
        value = literal_in(self._source, written) if spelt or kinds else NO_LITERAL
        if spelt and value is NO_LITERAL:
            raise Mismatch
        return value if spelt or type(value) in kinds else written, written
