"""A parser's options, in the form that readers and the engine use."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from ..lexer.labels import Vocabulary
from ..results.steps import Step
from ..syntax.dialects import Dialect
from ..text.memo import Memo
from ..tools.names import Name, resolve_name

if TYPE_CHECKING:
    from ..lexer.marks import Lexer
    from ..tools.toolbox import Toolbox


class Grammar:
    """`names[written]` says what a name means. The rest are the options of `Parser`."""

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

    def __init__(self, vocabulary: Vocabulary, tools: "Toolbox | None") -> None:
        self.vocabulary, self.tools = vocabulary, tools
        self.find_tool = find = None if tools is None else tools.find
        self.names: Memo[Name] = Memo(lambda name: resolve_name(name, find, vocabulary.finish))

    @cached_property
    def lexer(self) -> "Lexer":
        """Imported on first use, since the shortcut seldom needs it."""
        from ..lexer.marks import Lexer
        from ..lexer.tokens import tokens_of

        return Lexer(self.vocabulary, tokens_of(None), self.find_tool)
