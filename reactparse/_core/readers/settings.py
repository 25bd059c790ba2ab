"""A parser's options, in the form that readers and the engine use."""

import copy
import re
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from ..lexer.labels import Vocabulary
from ..results.steps import Step
from ..syntax.catalogue import JSON_STEPS
from ..syntax.dialects import Dialect
from ..syntax.format import Format
from ..syntax.outline import outline_of
from ..syntax.tolerance import is_labelled
from ..text.memo import Memo
from ..tools.names import Name, resolve_name

if TYPE_CHECKING:
    from ..lexer.marks import Lexer
    from ..tools.toolbox import Toolbox

_NO_LABELS = Vocabulary(())


class Settings:
    """`names[written]` says what a name means. The rest are the options of `Parser`.

    A format with delimiters of its own has an `outline`, and its replies have no labels.
    """

    dialect: Dialect
    strict: bool
    max_calls: int | None
    prefer: str
    plain_text: str
    thinking: bool | None
    rules: tuple[re.Pattern[str] | Callable[[str], Step | None], ...]
    default_tool: str | None
    max_chars: int
    max_depth: int

    def __init__(self, words: Vocabulary, tools: "Toolbox | None", format: Format | None) -> None:
        self._words, self.tools = words, tools
        self.find_tool = find = None if tools is None else tools.find
        self.names: Memo[Name] = Memo(lambda name: resolve_name(name, find, words.finish))
        self._take_format(format)

    def _take_format(self, format: Format | None) -> None:
        self.format = format
        self.outline = outline = outline_of(format) if format and not is_labelled(format) else None
        self.vocabulary = _NO_LABELS if outline else self._words
        # Whether a step may stand with no label or token before it.
        self.reads_bare = outline.is_bare if outline else format in (None, JSON_STEPS)

    @cached_property
    def lexer(self) -> "Lexer":
        from ..lexer.marks import Lexer
        from ..lexer.tokens import tokens_of

        call_line = self.outline.call_line if self.outline else ""
        return Lexer(self.vocabulary, tokens_of(self.format), self.find_tool, call_line)

    @cached_property
    def without_format(self) -> "Settings":
        """For seeing whether a text is a call in any syntax."""
        other = copy.copy(self)
        vars(other).pop("lexer", None)
        other._take_format(None)
        other.plain_text, other.thinking, other.rules = "unknown", False, ()
        return other
