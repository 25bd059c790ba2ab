"""`Document`: a text in groups, its overview, and the tools that read it."""

import itertools
import re
from collections.abc import Callable, Iterable, Mapping
from functools import wraps

from .._core.engine.options import check_count
from .._core.tools.defining.definitions import Tool
from ._groups import Group, adopt, split, usual_size
from ._index import Index, stems
from ._regex import find_all
from ._vectors import Embed, Vectors
from ._words import fold, unfolded_offset

_EXCERPT, _OPENING, _MAX_HITS = 300, 500, 20
_NOTE_ROOM = 100  # of the output, kept for the line that says what was left out


class Document:
    """A long text, split into `groups` of at most `group_size` characters, or into the caller's.

    `embed` maps a list of texts to their vectors. No tool returns more than `max_output`
    characters, and a regex is stopped after `regex_timeout` seconds.
    """

    def __init__(
        self,
        text: str = "",
        embed: Embed | None = None,
        *,
        title: str | None = None,
        groups: Iterable[str | tuple[str, str] | Group] | Mapping[str, str] | None = None,
        group_size: int | None = None,
        max_output: int = 4_000,
        regex_timeout: float = 2.0,
    ) -> None:
        if not isinstance(text, str):
            raise TypeError(f"text must be a str, not {type(text).__name__}: read the file first")
        if embed is not None and not callable(embed):
            raise TypeError("embed must be a function from a list of texts to their vectors")
        text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        size = usual_size(text) if group_size is None else check_count("group_size", group_size, 20)
        self.groups = tuple(split(text, size) if groups is None else adopt(groups))
        if not self.groups:
            raise ValueError("the document is empty: give a text or groups")
        first = self.groups[0]
        self.title = title or first.title or _one_line(first.text.strip().partition("\n")[0], 80)
        self._text = text or "\n\n".join(group.text for group in self.groups)
        check_count("max_output", max_output, 500)
        self._reader = _Reader(self.groups, embed, max_output, regex_timeout)

    def overview(self) -> str:
        """The first context for an agent: title, size, the groups and the first 500 characters."""
        return (
            f"Title: {self.title}\n"
            f"Size: {len(self._text)} characters in {len(self.groups)} groups\n"
            f"Groups:\n{self._reader.list_all_groups()}\nBeginning:\n{self._text[:_OPENING]}"
        )

    def tools(self) -> list[Tool]:
        """Ten tools, or nine without `embed`. Each returns text that cites its groups."""
        reader = self._reader
        searches: list[Callable[..., str]] = [
            *([reader.vector_search] if reader.vectors else []),
            *(reader.keyword_search, reader.grep, reader.regex_search, reader.boolean_search),
            *(reader.search_semantic_groups, reader.fetch_group_text, reader.fetch),
            *(reader.map, reader.list_all_groups),
        ]
        return [Tool.from_function(_reporting(method)) for method in searches]


def _reporting(method: Callable[..., str]) -> Callable[..., str]:
    """A bad query is the model's mistake, so it gets an answer that it can act on."""

    @wraps(method)
    def tool(*args: object, **kwargs: object) -> str:
        try:
            return method(*args, **kwargs)
        except ValueError as error:
            return _one_line(f"Error: {error}.", 400)

    return tool


def _one_line(text: str, size: int) -> str:
    line = " ".join(text[: 4 * size].split())
    return line if len(line) <= size and len(text) <= 4 * size else line[:size] + "…"


class _Reader:
    """The tools. Their docstrings are what the model is told."""

    def __init__(
        self, groups: tuple[Group, ...], embed: Embed | None, max_output: int, regex_timeout: float
    ) -> None:
        self.groups, self.room, self.regex_timeout = groups, max_output - _NOTE_ROOM, regex_timeout
        self.places = {group.id: place for place, group in enumerate(groups)}
        self.index = Index(groups)
        self.vectors = Vectors(groups, embed) if embed else None

    def vector_search(self, query: str, limit: int = 5) -> str:
        """Find passages by meaning, even if they use other words."""
        assert self.vectors
        found = self.vectors.nearest(query, _clamp(limit))
        return self._listing(f"{self._cite(place)} {_one_line(text, 500)}" for place, text in found)

    def keyword_search(self, query: str, limit: int = 5) -> str:
        """Find the passages that best match some keywords, separated by spaces."""
        return self._excerpts(self.index.ranked(query, _clamp(limit)), query)

    def grep(self, query: str, limit: int = 10) -> str:
        """Find exact text, in any letter case. Write a|b for either of two texts."""
        wanted = filter(None, map(str.split, query.split("|")[:_MAX_HITS]))
        texts = [r"\s+".join(map(re.escape, words)) for words in wanted]
        if not texts:
            raise ValueError("the query has no text to search for")
        search = re.compile("|".join(texts), re.I).finditer
        hits = ((n, *m.span()) for n, group in enumerate(self.groups) for m in search(group.text))
        return self._matches(list(itertools.islice(hits, _clamp(limit) + 1)), limit)

    def regex_search(self, pattern: str, limit: int = 10) -> str:
        """Find the matches of a Python regular expression."""
        texts = [group.text for group in self.groups]
        return self._matches(find_all(pattern, texts, _clamp(limit) + 1, self.regex_timeout), limit)

    def boolean_search(self, query: str, limit: int = 10) -> str:
        """Find groups with AND, OR, NOT, brackets and "phrases": tide AND NOT (moon OR sun)"""
        return self._excerpts(self.index.boolean(query, _clamp(limit)), query)

    def search_semantic_groups(self, query: str, limit: int = 5) -> str:
        """List the groups that are about a topic, judged mainly by their headings."""
        return self._listing(map(self._summary, self.index.ranked(query, _clamp(limit), 10.0)))

    def fetch_group_text(self, group_id: str, offset: int = 0) -> str:
        """Read the text of one group, such as g3."""
        place = self._place(group_id)
        return self._page(f"[{_one_line(self.groups[place].id, 40)}]", place, offset)

    def fetch(self, group_id: str, offset: int = 0) -> str:
        """Read one group with its heading, its size and the groups before and after it."""
        place = self._place(group_id)
        around = (("previous", place - 1), ("next", place + 1))
        near = [f"{word}: {self._cite(n)}" for word, n in around if 0 <= n < len(self.groups)]
        head = [f"{self._cite(place)} {len(self.groups[place].text)} characters", *near]
        return self._page("; ".join(head), place, offset)

    def map(self, offset: int = 0) -> str:
        """Show the outline: each heading, with its groups."""
        starts = [n for n, group in enumerate(self.groups) if group.level or not n]
        lines = []
        for start, stop in zip(starts, [*starts[1:], len(self.groups)], strict=True):
            first, last = self.groups[start], self.groups[stop - 1]
            ids = first.id if first is last else f"{first.id} to {last.id}"
            indent = "  " * max(0, first.level - 1)
            lines.append(f"{indent}[{ids}] {_one_line(first.title, 60) or '(no heading)'}")
        return self._listing(lines[max(0, offset) :], "map", offset, len(lines))

    def list_all_groups(self, offset: int = 0) -> str:
        """List the groups in order: id, heading, size and first words."""
        lines = (self._summary(place) for place in range(max(0, offset), len(self.groups)))
        return self._listing(lines, "list_all_groups", offset, len(self.groups))

    def _place(self, group_id: str) -> int:
        given = str(group_id).strip().strip("[]")
        for candidate in (given, given.lower(), f"g{given}"):
            if candidate in self.places:
                return self.places[candidate]
        ids = f"{self.groups[0].id} to {self.groups[-1].id}"
        raise ValueError(f"there is no group {given!r:.40}: the ids run from {ids}")

    def _cite(self, place: int) -> str:
        group = self.groups[place]
        title = f": {_one_line(group.title, 60)}" if group.title else ""
        return f"[{_one_line(group.id, 40)}{title}]"

    def _summary(self, place: int) -> str:
        group = self.groups[place]
        text = group.text
        if group.title and group.title in text.partition("\n")[0]:
            text = text.partition("\n")[2]
        return f"{self._cite(place)} {len(group.text)} characters: {_one_line(text, 60)}"

    def _page(self, head: str, place: int, offset: int) -> str:
        text, start = self.groups[place].text, max(0, offset)
        if start and start >= len(text):
            raise ValueError(f"the group has only {len(text)} characters")
        end = start + self.room - len(head)
        more = f"\n[{len(text) - end} more characters: use offset={end}]" if end < len(text) else ""
        return f"{head}\n{text[start:end]}{more}"

    def _excerpt(self, place: int, start: int, end: int) -> str:
        text = self.groups[place].text
        first = max(0, start - max(0, _EXCERPT - (end - start)) // 2)
        shown = " ".join(text[first : first + _EXCERPT].split())
        return (
            f"{self._cite(place)} {'…' * (first > 0)}{shown}{'…' * (first + _EXCERPT < len(text))}"
        )

    def _excerpts(self, places: list[int], query: str) -> str:
        """From each group, the stretch that holds the most different words of the query."""
        words, lines = stems(query), []
        chinese = all("\u4e00" <= char <= "\u9fff" for char in "".join(words))  # nothing to fold
        for place in places:
            written = self.groups[place].text
            text = written if chinese else fold(written)
            weights = {}
            for start in {text.find(word) for word in words} - {-1}:
                near = text[max(0, start - _EXCERPT // 4) : start + _EXCERPT // 2]
                weights[start] = sum(len(word) for word in words if word in near)
            start = max(weights, key=weights.__getitem__, default=0)
            if len(text) != len(written):
                start = unfolded_offset(written, start)
            lines.append(self._excerpt(place, start, start + _EXCERPT // 2))
        return self._listing(lines)

    def _matches(self, hits: list[tuple[int, int, int]], limit: int) -> str:
        lines = list(dict.fromkeys(self._excerpt(*hit) for hit in hits[: _clamp(limit)]))
        more = ["[there are more matches: narrow the query]"] * (len(hits) > _clamp(limit))
        return self._listing([*lines, *more])

    def _listing(
        self, lines: Iterable[str], tool: str = "", offset: int = 0, total: int = 0
    ) -> str:
        shown: list[str] = []
        room = self.room
        for line in lines:
            if shown and len(line) >= room:
                seen = max(0, offset) + len(shown)
                more = f"{total - seen} more: call {tool} with offset={seen}" if tool else ""
                shown.append(f"[{more or 'more results were left out: narrow the query'}]")
                break
            shown.append(line[:room])
            room -= len(line) + 1
        return "\n".join(shown) or "Nothing was found."


def _clamp(limit: int) -> int:
    return max(1, min(int(limit), _MAX_HITS))
