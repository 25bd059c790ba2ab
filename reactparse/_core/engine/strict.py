"""The strict stage: a reply that is all in the plain layout of one format needs no walk.

That format is the parser's, or else `lines`. This is no second opinion: it takes a reply only if
the lexer finds no mark in its free text, and names and values are judged by the
walk's own functions. All else is left to the walk.
"""

import logging
import re
from collections.abc import Callable

from ..json.valid import read_valid
from ..lexer.labels import Label
from ..lexer.marks import ANSWER_TEXT, INPUT_TEXT, OPEN_TEXT, START, Mark, label_mark
from ..readers.action_line import ActionLine
from ..readers.answers import step_in
from ..readers.candidates import EXPLICIT, Candidate, Written
from ..readers.formatted import formatted_calls
from ..readers.inputs import read_text_input
from ..readers.settings import Settings
from ..readers.source import Source
from ..results.repairs import GUESSES, Refusal, Repairs
from ..results.steps import Action, Final, Step
from ..syntax.dialects import written_labels
from ..syntax.format import around_hole
from ..syntax.outline import Outline
from ..text.patterns import lazy
from .decide import decide
from .intent import disowning_lead, first_repeat
from .walk import LOG

_LINES = (
    r"\n?(?: ?(?:{thought}\s?)?(?P<thought>[^\W\d_].*)\n+)??"
    r"(?:(?P<action>{action})[ ]?\n?(?P<name>[^\W\d][\w .-]{{0,60}})\n+(?P<input>{input})|{final})"
    r"[ ]?\n?(?=[\w{{(\"])"
)
_MAX_LENGTH = 8_000  # beyond this, the fixed costs of a walk no longer matter


def strict_stage(settings: Settings) -> Callable[[str], Step | None]:
    """Gives a reply's step, or None if that takes a walk."""
    return (_Delimited(settings, settings.outline) if settings.outline else _Lines(settings)).read


class _Stage:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        is_usual = not settings.rules and not settings.thinking and settings.prefer == "first"
        self._max_length = min(_MAX_LENGTH, settings.max_chars) if is_usual else -1

    def read(self, reply: str) -> Step | None:
        if type(reply) is not str or len(reply) > self._max_length:
            return None
        try:
            return None if LOG.isEnabledFor(logging.DEBUG) else self._step(reply.rstrip())
        except (Refusal, RecursionError):
            return None

    def _step(self, text: str) -> Step | None:
        raise NotImplementedError

    def _judged(self, text: str, thought: str, found: Candidate) -> Step | None:
        found.rank = EXPLICIT
        if not decide(found, self._settings) or found.failure or found.end < len(text):
            return None
        if found.repairs and not GUESSES.isdisjoint(found.repairs):
            return None
        if found.calls and thought and disowning_lead(text, found.start):
            return None
        if len(found.distinct) > 1 and first_repeat(found.distinct):
            return None
        step = Action(tuple(found.calls)) if found.calls else Final(found.answer or "")
        step.thought, step.text, step.format = thought, text, found.format
        step.repairs = tuple(sorted(found.repairs)) if found.repairs else ()
        return step


class _Lines(_Stage):
    """thought? (action name input value | final answer), with each label at a line's start."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        words = written_labels(settings.dialect)
        self._labels: dict[str, Label] = {}
        for role in ("thought", "action", "input", "final"):
            label = settings.vocabulary.label_at(words[role], 0)
            if label and label.role == role and not label.everyday:
                self._labels[role] = label
            else:
                self._max_length = -1  # the caller has given this word another meaning
        self._layout = lazy(_LINES.format(**{role: re.escape(words[role]) for role in words}))

    def _step(self, text: str) -> Step | None:
        layout = self._layout.match(text)
        if not layout or not self._is_prose(text, *layout.span("thought")):
            return None
        found = self._call(text, layout) if layout["name"] else self._answer(text, layout.end())
        return self._judged(text, (layout["thought"] or "").strip(), found) if found else None

    def _is_prose(self, text: str, start: int, end: int) -> bool:
        lexer = self._settings.lexer
        if start < 0:
            return True
        if "<" in text[start:end] or "``" in text[start:end]:
            return False  # it may open another format's call, or a block
        line = text.rfind("\n", 0, start) + 1
        if not text[line:start].strip() and lexer.at_line(text, line):
            return False
        return not lexer.next(text, start, end, OPEN_TEXT)

    def _answer(self, text: str, start: int) -> Candidate | None:
        answer, settings = text[start:], self._settings
        if self._has_mark(text, start, ANSWER_TEXT) or "final_answer" in answer:
            return None
        if settings.vocabulary.label_at(answer, 0) or step_in(answer, settings):
            return None
        return Candidate("lines", answer, len(text), False, Repairs())

    def _call(self, text: str, layout: re.Match[str]) -> Candidate | None:
        settings, name, start = self._settings, layout["name"], layout.end()
        if not settings.names[name].is_plain or (" " in name and settings.default_tool):
            return None
        if settings.vocabulary.label_at(text, layout.start("name")):
            return None
        if text[start] == "{":
            value, end = read_valid(text, start, settings.max_depth) or (None, 0)
            call = Written(name, text[start:], (layout.start("action"), end), value)
            found = Candidate("lines", [call], end, True, Repairs()) if end else None
        else:
            found = self._with_text(text, layout)
        if found:
            found.start = layout.start("action")
        return found

    def _with_text(self, text: str, layout: re.Match[str]) -> Candidate | None:
        start, span = layout.end(), (layout.end("input"), layout.end(), len(text))
        if self._has_mark(text, start, INPUT_TEXT) or text.startswith("json", start):
            return None
        source, repairs = Source(text, self._settings), Repairs()
        action = label_mark(text, self._labels["action"], layout.start("action"), False)
        opener = label_mark(text, self._labels["input"], layout.start("input"), False)
        given = read_text_input(source, opener, START, span, False, repairs)
        line = ActionLine(source, action, layout.start("name"), opener)
        return line.call(layout["name"], opener, given, repairs)

    def _has_mark(self, text: str, start: int, kind: int) -> bool:
        """What a stop word leaves of a label is one too."""
        settings, last_line = self._settings, text.rfind("\n", start - 1) + 1
        if last_line and settings.vocabulary.is_stub(text[last_line:]):
            return True
        has_fence = "``" in text or "~~~" in text
        return has_fence or bool(settings.lexer.next(text, start - 1, len(text), kind))


class _Delimited(_Stage):
    """reasoning? calls, in a format with delimiters of its own."""

    def __init__(self, settings: Settings, outline: Outline) -> None:
        super().__init__(settings)
        self._outline = outline
        self._opener, self._closer = map(str.strip, around_hole(outline.format.reasoning))

    def _step(self, text: str) -> Step | None:
        thought, start = self._reasoning(text)
        opener = self._next_mark(text, start)
        if not opener or opener.role != "call" or text[start : opener.start].strip():
            return None
        found = formatted_calls(Source(text, self._settings), self._outline, start)
        if found and start:
            found.repairs.add("reasoning")
        return self._judged(text, thought.strip(), found) if found else None

    def _reasoning(self, text: str) -> tuple[str, int]:
        """The plain reasoning that opens the reply, and its end. The prompt may have opened it."""
        head, closer, _ = text.partition(self._closer) if self._closer else ("", "", "")
        thought = head.removeprefix(self._opener)
        if not closer or (thought == head and self._settings.thinking is False):
            return "", 0
        first = self._next_mark(text, len(head) - len(thought))
        if not first or first.start != len(head) or "`" in head or head.startswith("\ufeff"):
            return "", 0
        return thought, len(head + closer)

    def _next_mark(self, text: str, pos: int) -> Mark | None:
        lexer = self._settings.lexer
        if pos == len(text):
            return None
        return lexer.at_line(text, pos) or lexer.next(text, pos, len(text), OPEN_TEXT)
