"""The strict stage: a reply that is all in the plain layout of one format needs no walk.

That format is the parser's, or else `lines`. This is no second opinion: it takes a reply only if
the lexer's own pattern finds nothing in its free text, and names and values are judged by the
walk's own functions. All else is left to the walk.
"""

import logging
import re
from collections.abc import Callable

from ..json.valid import read_valid
from ..lexer.marks import ANSWER_TEXT, INPUT_TEXT, OPEN_TEXT
from ..readers.answers import step_in
from ..readers.candidates import EXPLICIT, Candidate, Written
from ..readers.formatted import formatted_calls
from ..readers.inputs import is_left_open, says_no_input
from ..readers.settings import Settings
from ..readers.source import Source
from ..results.repairs import GUESSES, Refusal, Repairs
from ..results.steps import Action, Final, Step
from ..syntax.dialects import written_labels
from ..syntax.format import around_hole
from ..syntax.outline import Outline
from .decide import decide
from .intent import disowning_lead, first_repeat
from .walk import LOG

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

    def _has_mark(self, kind: int, free_text: str) -> bool:
        return self._settings.lexer.triggers(kind).search(free_text) is not None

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
        own = written_labels(settings.dialect)
        words = {role: re.escape(label) + " ?" for role, label in own.items()}
        self._layout = re.compile(
            r"(?:(?: ?{thought})?([^\n]*)\n+)??"
            r"(?:(){action}([^\W\d][\w.-]*)\n{input}|{final})(?=[\w{{])".format(**words)
        ).match
        meanings = {role: settings.vocabulary.label_at(own[role], 0) for role in own}
        if any(not one or one.everyday or one.role != role for role, one in meanings.items()
               if role in ("thought", "action", "input", "final")):  # fmt: skip
            self._max_length = -1

    def _step(self, text: str) -> Step | None:
        if not (layout := self._layout(text)):
            return None
        thought, _, name = layout.groups("")
        if thought and not self._is_prose(text, *layout.span(1)):
            return None
        value = text[layout.end() :]
        found = (
            self._call(text, name, value, layout.start(2)) if name else self._answer(text, value)
        )
        return self._judged(text, thought.strip(), found) if found else None

    def _is_prose(self, text: str, start: int, end: int) -> bool:
        line, lexer = text[start:end], self._settings.lexer
        if "`" in line or not line.lstrip(" ")[:1].isalpha():
            return False
        if not start and lexer.at_line(text, 0):
            return False
        trigger = lexer.triggers(OPEN_TEXT).search(text, start)
        return not trigger or trigger.start() >= end

    def _answer(self, text: str, answer: str) -> Candidate | None:
        if self._has_mark(ANSWER_TEXT, answer) or step_in(answer, self._settings):
            return None
        if self._settings.vocabulary.label_at(answer, 0):
            return None
        if "\n" in answer and ("final_answer" in answer or len(answer) - answer.rfind("\n") < 42):
            return None  # its last line may be what a stop word left
        return Candidate("lines", answer, len(text), False, Repairs())

    def _call(self, text: str, name: str, raw: str, start: int) -> Candidate | None:
        settings, value = self._settings, None
        if raw[0] == "{":
            value, end = read_valid(raw, 0, settings.max_depth) or (None, 0)
            if end < len(raw):
                return None
        elif "\n" in raw or "(" in raw or "[" in raw or self._has_mark(INPUT_TEXT, raw):
            return None
        elif says_no_input(raw) or is_left_open(raw):
            return None
        if not settings.names[name].is_plain or name in raw:  # the input may restate the call
            return None
        call = Written(name, raw, (start, len(text)), value)
        found = Candidate("lines", [call], len(text), True, Repairs())
        found.start = start
        return found


class _Delimited(_Stage):
    """reasoning? calls, in a format with delimiters of its own."""

    def __init__(self, settings: Settings, outline: Outline) -> None:
        super().__init__(settings)
        self._outline = outline
        self._opener, self._closer = map(str.strip, around_hole(outline.format.reasoning))

    def _step(self, text: str) -> Step | None:
        start, thought = 0, ""
        if self._opener and text.startswith(self._opener):
            thought, closer, rest = text[len(self._opener) :].partition(self._closer)
            if not closer or self._has_mark(ANSWER_TEXT, thought) or "`" in thought:
                return None
            start = len(text) - len(rest)
        source = Source(text, self._settings)
        opener = source.tokens.after(text, start)[1]
        if not opener or opener.role != "call":
            return None
        found = formatted_calls(source, self._outline, start)
        if found and start:
            found.repairs.add("reasoning")
        return self._judged(text, thought.strip(), found) if found else None
