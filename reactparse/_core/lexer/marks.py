"""Finding the next place where a reply's structure may change. Nothing here keeps state."""

import copy
import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from ..text.fences import Fence
from ..text.patterns import lazy, line_before
from ..text.quotes import is_quoted
from .labels import BEFORE_COLON, WITHOUT_COLON, Label, Vocabulary
from .spellings import TAG, is_tag
from .tokens import Token, Tokens


class Context:
    """What surrounds a mark: the open `fence`, and the styles and words of the labels so far.

    `example` says that the fence did not open the reply, and so may only show an example.
    """

    __slots__ = ("example", "fence", "used")

    def __init__(self, fence: str, example: bool, used: frozenset[object]) -> None:
        self.fence, self.example, self.used = fence, example, used

    def after(self, label: Label) -> "Context":
        if label.style in self.used and (not label.everyday or label.word in self.used):
            return self
        return Context(self.fence, self.example, self.used | {label.style, label.word})


START = Context("", False, frozenset([("", False, True)]))


class Mark:
    """A label, a token, or another place that a reader should look at.

    `role` is that of the label or token, or: "json" at an object; "bare" at a list, or a line like
    a call; "element" at a tag named after a tool; "fence" and "heredoc"; and
    "strange" at a special token of no known family.
    """

    __slots__ = (
        *("context", "end", "fence", "inline", "label", "name", "role", "start", "tentative"),
        "token",
    )

    def __init__(self, role: str, start: int, end: int, inline: bool = False) -> None:
        self.role = role
        self.start = start
        self.end = end
        self.inline = inline
        self.label: Label | None = None
        self.token: Token | None = None
        self.fence: Fence | None = None
        self.name = ""  # the name or key in a token
        self.tentative = False  # whether this label may be ordinary text after all
        self.context = START

    @property
    def opens_reasoning(self) -> bool:
        """Whether what follows is the model's own, and not meant for the user."""
        return self.role == "think" and not (self.token and self.token.row.public)

    def inside(self, fence: str) -> "Mark":
        """This label, for what it introduces inside a fence."""
        mark = copy.copy(self)
        mark.context = Context(fence, self.context.example, self.context.used)
        return mark


NAME = r"[^\W\d][\w.\\-]{0,99}"
_JSON_OBJECT = r"""\{{0,3}\s*(?:["'“”‘]|[\w$]{1,40}[ \t]?(?:[:：]|=>)|/[/*])"""
JSON_START = lazy(rf"(?:\[\s*|)[{{｛]{_JSON_OBJECT}")
# A call, or a name above its arguments as GLM writes it.
_LIKE_A_CALL = rf"[ \t]{{0,24}}(?:`|\*\*|){NAME}(?:[(\[{{]|[ \t\r]{{0,9}}\n\s{{0,9}}(?:\{{|```))"
_LIST_OF_CALLS = rf"""\s{{0,40}}[("'\[]{{0,2}}{NAME}(?:[(\[]|["'],\s{{0,40}}\{{)"""
_STRANGE_TOKEN = lazy(r"<[|｜][^<>\n]{1,48}>|<[\w/]{1,48}[|｜]>")
_ELEMENT_NAME = lazy(r"<([\w.:-]+)")

# The kinds of text, each with its own marks.
OPEN_TEXT, INPUT_TEXT, ANSWER_TEXT = range(3)
_COLONS = r"|:(?<=[\w*✿ ]:)|："


class _Triggers:
    """The patterns that find where a mark may be, in each kind of text.

    Every branch starts with a literal character, which lets the search skip in bulk.
    """

    def __init__(self, tokens: Tokens, call_line: str) -> None:
        starts = {token.start[:12] for token in tokens.by_text.values()}
        words = _any_literal(start for start in starts if start[0].isalpha())
        self.odd = frozenset(
            start[0] for start in starts if not (start[0].isalpha() or is_tag(start))
        )
        others = _any_literal(
            start for start in starts if start[0] in self.odd and not is_tag(start)
        )
        self.other_line = lazy(rf" ?({words})|{call_line}")

        def kind(lines: str, more: str) -> re.Pattern[str]:
            line = rf"\n(?![ \t\r]{{0,9}}\n)(?=({BEFORE_COLON})|{WITHOUT_COLON}{lines})"
            return lazy(rf"{line}|{TAG}(?P<tag>)|{others}|```|~~~{more}")

        values = rf"|\{{(?={_JSON_OBJECT})|｛(?={_JSON_OBJECT})"
        values += rf"|\[(?=\s*\{{{_JSON_OBJECT}|{_LIST_OF_CALLS})"
        own_lines = rf"| ?(?:{words})" * tokens.is_named
        self.kinds = (
            kind(rf"| ?(?:{words})|{call_line}", _COLONS + values),
            kind("", rf"""{_COLONS}|<<(?=[-~]? ?['"\\\w!])"""),
            kind(own_lines, ""),
        )


def _any_literal(texts: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(texts, reverse=True))) or "\0(?!)"


_triggers_for = lru_cache(maxsize=64)(_Triggers)


class Lexer:
    """`is_tool` says whether a tag's name is that of a listed tool.

    `call_line` is a pattern for the start of a call, in a format with nothing before the name.
    """

    __slots__ = ("_is_tool", "_labels", "_triggers", "tokens", "vocabulary")

    def __init__(
        self,
        vocabulary: Vocabulary,
        tokens: Tokens,
        is_tool: Callable[[str], object] | None,
        call_line: str = "",
    ) -> None:
        self.vocabulary, self._labels, self._is_tool = vocabulary, vocabulary.labels, is_tool
        self.tokens = tokens
        self._triggers = _triggers_for(tokens, "|".join(filter(None, (_LIKE_A_CALL, call_line))))

    def next(self, text: str, pos: int, stop: int, kind: int, floor: int = -1) -> Mark | None:
        """The first mark that starts before `stop`, in this kind of text.

        A quote hides a mark if it opened at `floor` or later, or by default at `pos`. The lexer
        looks a bounded way around each trigger, so a walk over a text takes linear time.
        """
        floor, search = pos if floor < 0 else floor, self._triggers.kinds[kind].search
        while found := search(text, pos):
            start = found.start()
            if start >= stop:
                break
            first, pos = text[start], start + 1
            mark: Mark | None
            if first == "\n":
                if (head := found[1]) and (label := self._labels[head]):
                    return label_mark(text, label, pos, False)
                mark = self._other_line(text, pos, kind, not head)
            elif first == "<" and (mark := self._tag(text, found, floor)):
                return mark
            elif first in self._triggers.odd and (mark := self._token(text, start, first, floor)):
                return mark
            elif first == ":" or first == "：":
                mark = self._inline_label(text, start, floor)
            elif first == "{" or first == "｛":
                return Mark("json", start, pos)
            else:
                mark, pos = self._other(text, start, found.end())
            if mark:
                return mark
        return None

    def at_line(self, text: str, pos: int) -> Mark | None:
        """The mark with which a line of open text starts at `pos`, other than a tag."""
        return None if text[pos] == "<" else self._other_line(text, pos, OPEN_TEXT, True)

    def _other_line(self, text: str, pos: int, kind: int, may_be_label: bool) -> Mark | None:
        if may_be_label and (label := self.vocabulary.label_at(text, pos)):
            return label_mark(text, label, pos, False)
        reads_lines = kind == OPEN_TEXT or (kind == ANSWER_TEXT and self.tokens.is_named)
        found = self._triggers.other_line.match(text, pos) if reads_lines else None
        if found and found[1]:
            return self._token(text, found.start(1), found[1][0], pos)
        return Mark("bare", pos, pos) if found and kind == OPEN_TEXT else None

    def _inline_label(self, text: str, colon: int, floor: int) -> Mark | None:
        found = self.vocabulary.label_before(text, colon)
        if not found:
            return None
        label, start = found
        if not line_before(text, start).strip().strip(" \t*#->+•0123456789."):
            return None  # it starts the line, and was judged there
        return None if is_quoted(text, start, floor) else label_mark(text, label, start, True)

    def _tag(self, text: str, trigger: re.Match[str], floor: int) -> Mark | None:
        pos, written = trigger.start(), trigger[0]
        if written == "<<":
            return Mark("heredoc", pos, pos + 2)
        if trigger.lastgroup == "tag" and (mark := self._token(text, pos, written, floor)):
            return mark
        if self.tokens.is_named:
            return None  # any other tag is text
        if "|" in written or "｜" in written:
            role, found = "strange", _STRANGE_TOKEN.match(text, pos)
        else:
            role, found = "element", _ELEMENT_NAME.match(text, pos) if self._is_tool else None
            found = found if found and self._is_tool and self._is_tool(found[1]) else None
        if not found or is_quoted(text, pos, floor):
            return None
        return Mark(role, pos, found.end(), bool(line_before(text, pos).strip()))

    def _token(self, text: str, pos: int, written: str, floor: int) -> Mark | None:
        _, token, name, end = self.tokens.at(text, pos, written)
        if not token or (token.start == "<" and not self._is_a_tools_tag(token, name)):
            return None
        inline = pos > 0 and text[pos - 1] != "\n"
        if inline and text[pos - 1] in " \t":
            inline = bool(line_before(text, pos).strip())
        if inline and pos > floor and is_quoted(text, pos, floor):
            return None
        mark = Mark(token.role, pos, end, inline)
        mark.token = token
        mark.name = name
        return mark

    def _is_a_tools_tag(self, token: Token, name: str) -> bool:
        """In a format such as `<$name>`, only the name tells a call from any other tag."""
        return token.role == "call" and not (self._is_tool and not self._is_tool(name))

    def _other(self, text: str, pos: int, end: int) -> tuple[Mark | None, int]:
        """A list or a fence; and where to go on if it is neither."""
        if end == pos + 1 and text[pos] == "[":
            return Mark("bare", pos, end), end
        if not text.startswith(("```", "~~~"), pos) or end > pos + 3:
            return None, pos + 1
        fence = Fence(text, pos)
        if not fence.spans_lines(text):
            return None, pos + len(fence.run)
        mark = Mark("fence", pos, fence.end, fence.indent < 0)
        mark.fence = fence
        return mark, fence.end


def label_mark(text: str, label: Label, start: int, inline: bool) -> Mark:
    end = start + label.size
    if emphasis := label.emphasis:
        if text.startswith(emphasis, end):
            end += len(emphasis)
        elif text.startswith(f" {emphasis} ", end):
            end += len(emphasis) + 1
    mark = Mark(label.role, start, end, inline)
    mark.label = label
    mark.tentative = inline or label.everyday
    return mark
