"""Finding the marks of a reply while it arrives.

The lexer runs over a sliding window, and is kept short of any text that the next chunk could turn
into a mark. A subclass says what the marks, and the text between them, come to.
"""

from functools import lru_cache

from ..lexer.cursor import Cursor, awaits_words
from ..lexer.labels import Vocabulary, fold_label
from ..lexer.marks import Mark
from ..lexer.tokens import MAX_TOKEN, Tokens
from ..readers.settings import Settings
from ..results.events import AnswerDelta, CallDelta, Delta, ThoughtDelta
from ..results.repairs import MAX_MARKS
from ..text.buffer import Buffer
from ..text.patterns import LOOK_BACK, lazy

MAX_LABEL = 100
_MAX_WINDOW = 6 * LOOK_BACK
_OPEN_FENCE = lazy(r"(?:`+|~+) ?[\w+#.-]{0,24}[ \t\r]*(?:<\w{0,4})?\Z")
_OPEN_VALUE = lazy(r"""[{｛\[]+\s*[\w$]*[ \t]?\Z""")


@lru_cache(maxsize=16)
def _risky_characters(vocabulary: Vocabulary, tokens: Tokens) -> dict[str, frozenset[str]]:
    """The characters that could begin a mark, in each section."""
    anywhere = tokens.initials | set("\n`~")
    words = [word for words in vocabulary.inline_words.values() for word in words]
    return {
        "reasoning": frozenset(closer[0] for closer in tokens.reasoning_closers),
        "open": anywhere | set("{｛[*:：") | {word[0].upper() for word in words},
        "answer": anywhere,
        "code": anywhere,
        "hidden": anywhere | set(":："),
    }


class Window:
    """`answer` holds the answer deltas since the last Reset.

    Once it `is_flooded` with more marks than a reply may have, it is fed no more.
    """

    def __init__(self, settings: Settings) -> None:
        self.answer, self.is_flooded = Buffer(), False
        self._settings, self._tokens = settings, settings.lexer.tokens
        self._cursor = Cursor(settings.lexer, "", settings.thinking)
        self._events: list[Delta | CallDelta] = []
        self._sent = 0  # the place in the window up to which text is dealt with
        self._line = 0  # where a label could start, while that is not ruled out; else -1
        self._risky = _risky_characters(settings.vocabulary, self._tokens)
        self._calm: frozenset[str] | None = None  # if nothing is held back: the risky characters
        self._blank = True  # nothing has been shown of this section yet
        self._space: list[str] = []  # white space, which is sent only if more text follows it
        self._private = bool(settings.thinking)  # whether a thought is reasoning

    def feed(self, chunk: str) -> list[Delta | CallDelta]:
        cursor = self._cursor
        cursor.text = text = cursor.text + chunk
        events = self._events = []
        if self._calm and self._calm.isdisjoint(chunk) and len(text) < _MAX_WINDOW:
            self._sent = len(text)
            self._take(chunk)
            return events
        if self._calm:
            self._skip()
        if "\n" in chunk:
            self._line = text.rindex("\n") + 1
        limit, judged = self._limit(), None
        while (self._sent < limit or judged or self._waits()) and self._advance(limit):
            if cursor.marks > MAX_MARKS:
                break
            if (state := (self._section(), self._line)) != judged or self._sent > limit:
                limit, judged = self._limit(), state  # a new section holds back other things
        self.is_flooded = cursor.marks > MAX_MARKS
        held = self._line >= 0 or self._sent < len(text) or limit < len(text) or self._waits()
        self._calm = None if held else self._risky[self._section()]
        if len(text) >= _MAX_WINDOW and self._sent >= 3 * LOOK_BACK:
            self._forget(self._sent - 2 * LOOK_BACK)
        return events

    def flush(self) -> list[Delta | CallDelta]:
        """What was held back. At the end of a reply that is never an answer: the step has it."""
        self._events = []
        self._skip()
        while self._advance(len(self._cursor.text)) and self._section() != "answer":
            pass
        return self._events

    def _section(self) -> str:
        """The kind of text at the cursor: a key of `_risky_characters`."""
        raise NotImplementedError

    def _advance(self, limit: int) -> bool:
        """Find the next mark before `limit`, and send the text that is decided. True at a mark."""
        raise NotImplementedError

    def _take(self, text: str) -> None:
        """Deal with text in which no mark starts."""
        raise NotImplementedError

    def _waits(self) -> bool:
        """Whether any more text matters, whatever its characters."""
        return False

    def _skip(self) -> None:
        """The lexer has nothing to find in what was passed."""
        self._cursor.skip(self._sent)

    def _forget(self, size: int) -> None:
        self._cursor.forget(size)
        self._sent, self._line = self._sent - size, max(self._line - size, -1)

    def _new_line_after(self, mark: Mark) -> None:
        """A label could start here, or on a later line that reasoning has hidden until now."""
        text = self._cursor.text
        self._line = max(text.rfind("\n", max(len(text) - MAX_LABEL, 0)) + 1, mark.end)

    def _limit(self) -> int:
        """Where the text begins that the next chunk could turn into a mark."""
        text, section = self._cursor.text, self._section()
        size = limit = len(text)
        if (line := self._line) >= 0:
            if section != "reasoning" and size - line < MAX_LABEL and self._may_start_mark(line):
                limit = line - (text[line - 1 : line] == "\n")
            else:
                self._line = -1
        risky, sent = self._risky[section], self._sent
        for pos in range(sent if size - sent < MAX_TOKEN else size - MAX_TOKEN, limit):
            if text[pos] in risky and self._may_become_mark(text, pos, section):
                return pos
        return limit

    def _may_start_mark(self, line: int) -> bool:
        text = self._cursor.text
        if line == len(text) or self._settings.vocabulary.may_become_label[text[line:]]:
            return True
        reads_lines = self._section() != "answer" or self._tokens.is_named
        return reads_lines and self._tokens.may_become(text, line + (text[line] == " "))

    def _may_become_mark(self, text: str, pos: int, section: str) -> bool:
        char = text[pos]
        if section != "reasoning" and (char.isalpha() or char in "*✿"):
            prefixes = self._settings.vocabulary.prefixes
            return len(text) - pos < 30 and fold_label(text[pos:].strip("*:：")) in prefixes
        if (closer := self._cursor.reasoning) and text.endswith("`", 0, pos):
            if (found := closer.match(text, pos)) and text[found.end() :] in ("", "`"):
                return True  # what follows will tell whether it stands in backticks
        if char in "\n:：":
            return False
        if char in "`~" and _OPEN_FENCE.match(text, pos):
            return True
        if section != "reasoning" and awaits_words(self._tokens, text, pos):
            return True
        return self._tokens.may_become(text, pos) or (
            section == "open" and _OPEN_VALUE.match(text, pos) is not None
        )

    def _send(self, end: int) -> None:
        if end > self._sent:
            text, self._sent = self._cursor.text[self._sent : end], end
            self._take(text)

    def _show(self, kind: type[ThoughtDelta | AnswerDelta], text: str) -> None:
        if self._blank:
            text = text.lstrip()
        shown = text.rstrip()
        trailing = text[len(shown) :]
        if shown:
            if self._space:
                shown, self._space = "".join(self._space) + shown, []
            self._blank = False
            if kind is AnswerDelta:
                self._events.append(AnswerDelta(shown))
                self.answer.add(shown)
            else:
                self._events.append(ThoughtDelta(shown, self._private))
        if trailing:
            self._space.append(trailing)
