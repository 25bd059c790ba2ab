"""The strict stage: a reply that is all in the plain layout of one format needs no walk.

That format is the parser's, or else `lines`. This is no second opinion: it takes a reply only if
the lexer finds no mark in its thought, and the decision is read and judged by the walk's own
functions. All else is left to the walk.
"""

import logging
import re
from collections.abc import Callable

from ..json.valid import read_valid
from ..lexer.labels import Label
from ..lexer.marks import OPEN_TEXT, START, Context, Mark, label_mark
from ..readers.action_line import ActionLine
from ..readers.answers import read_answer
from ..readers.candidates import EXPLICIT, Candidate, Written
from ..readers.formatted import formatted_calls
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
    r"\n?(?P<fence>```\n(?={thought}|{action}|{final}))?"
    r"(?: ?(?P<label>{thought}[ ]?\n?)?(?P<thought>[^\W\d_].*\n(?:.*\n){{0,20}}?))??"
    r"(?:(?P<action>{action})[ ]?\n?(?P<name>[^\W\d][\w .-]{{0,60}})\n+"
    r"(?P<input>{input})[ ]?\n?(?=(?P<brace>\{{)?)|(?P<final>{final}))"
)
_AFTER_LINES = r"(?P<fence>\n```)?\s*\Z|\n+(?P<observation>{observation})"
_PLAIN_WORDS = lazy(r"\s*(?:\w[^<>`~\n]*[.!?。]\s*)?")
_IN_A_FENCE = Context("```", False, START.used)
_MAX_LENGTH = 8_000  # beyond this, the fixed costs of a walk no longer matter


def strict_stage(settings: Settings) -> Callable[[str], Step | None]:
    """Gives a reply's step, or None if that takes a walk."""
    return (_Delimited(settings, settings.outline) if settings.outline else _Lines(settings)).read


class _Stage:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._lexer = settings, settings.lexer
        is_usual = not settings.rules and not settings.thinking and settings.prefer == "first"
        self._max_length = min(_MAX_LENGTH, settings.max_chars) if is_usual else -1

    def read(self, reply: str) -> Step | None:
        if type(reply) is not str or len(reply) > self._max_length:
            return None
        try:
            return None if LOG.isEnabledFor(logging.DEBUG) else self._step(reply)
        except (Refusal, RecursionError):
            return None

    def _step(self, text: str) -> Step | None:
        raise NotImplementedError

    def _judged(self, kept: str, thought: str, found: Candidate) -> Step | None:
        """`kept` is the text that belongs in the history."""
        found.rank, end = EXPLICIT, found.end
        if not decide(found, self._settings) or found.failure or found.end != end:
            return None
        if found.repairs and not GUESSES.isdisjoint(found.repairs):
            return None
        if found.calls and thought and disowning_lead(kept, found.start):
            return None
        if len(found.distinct) > 1 and first_repeat(found.distinct):
            return None
        step = Action(tuple(found.calls)) if found.calls else Final(found.answer or "")
        step.thought, step.text, step.format = thought, kept, found.format
        step.repairs = tuple(sorted(found.repairs)) if found.repairs else ()
        return step


class _Lines(_Stage):
    """thought? (action name input value observation? | final answer), perhaps all in a fence."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        words = written_labels(settings.dialect)
        self._labels: dict[str, Label] = {}
        for role, word in words.items():
            label = settings.vocabulary.label_at(word, 0)
            if label and label.role == role and not label.everyday:
                self._labels[role] = label
            elif role != "question":
                self._max_length = -1  # the caller has given this word another meaning
        escaped = {role: re.escape(word) for role, word in words.items()}
        self._layout = lazy(_LINES.format(**escaped))
        self._after = lazy(_AFTER_LINES.format(**escaped))

    def _step(self, text: str) -> Step | None:
        layout = self._layout.match(text)
        if not layout or not self._has_plain_thought(text, layout):
            return None
        found = self._call(text, layout) if layout["name"] else self._answer(text, layout)
        end = self._kept_end(text, layout, found) if found else 0
        if not (found and end):
            return None
        return self._judged(text[:end], (layout["thought"] or "").strip(), found)

    def _has_plain_thought(self, text: str, layout: re.Match[str]) -> bool:
        start, end = layout.span("thought")
        if start < 0:
            return True
        if "<" in text[start:end] or "``" in text[start:end]:
            return False  # it may open another format's call, or a block
        starts_a_line = not layout["label"] or text[start - 1] == "\n"
        if starts_a_line and self._lexer.at_line(text, text.rfind("\n", 0, start) + 1):
            return False
        return not self._lexer.next(text, start, end - 1, OPEN_TEXT)

    def _answer(self, text: str, layout: re.Match[str]) -> Candidate | None:
        found = read_answer(Source(text, self._settings), self._mark(layout, "final"))
        return found if found and found.answer else None

    def _call(self, text: str, layout: re.Match[str]) -> Candidate | None:
        settings, name, start = self._settings, layout["name"].rstrip(), layout.start("action")
        if not settings.names[name].is_plain or (" " in name and settings.default_tool):
            return None
        if settings.vocabulary.label_at(text, layout.start("name")):
            return None
        if layout["brace"] and (valid := read_valid(text, layout.end(), settings.max_depth)):
            value, end = valid
            call = Written(name, text[layout.end() : end], (start, end), value)
            found = Candidate("lines", [call], end, True, Repairs())
        else:
            action, opener = self._mark(layout, "action"), self._mark(layout, "input")
            line = ActionLine(Source(text, settings), action, layout.start("name"), opener)
            found = line.with_input(name, opener, opener.end, Repairs())
        found.start = start
        return found

    def _mark(self, layout: re.Match[str], role: str) -> Mark:
        mark = label_mark(layout.string, self._labels[role], layout.start(role), False)
        if layout["fence"]:
            mark.context = _IN_A_FENCE
        return mark

    def _kept_end(self, text: str, layout: re.Match[str], found: Candidate) -> int:
        """The end of the step's text, or 0 if more than the layout follows the decision."""
        if found.end == len(text):
            return found.end
        after = self._after.match(text, found.end)
        if not after or (after["fence"] and not layout["fence"]):
            return 0
        if after["fence"]:
            return after.end("fence")
        if after["observation"]:
            if not found.written or self._lexer.tokens.lone_closer.search(text, found.end):
                return 0
            found.repairs.add("dropped_tail")
        return found.end


class _Delimited(_Stage):
    """reasoning? sentence? calls, in a format with delimiters of its own."""

    def __init__(self, settings: Settings, outline: Outline) -> None:
        super().__init__(settings)
        self._outline = outline
        self._opener, self._closer = map(str.strip, around_hole(outline.format.reasoning))

    def _step(self, reply: str) -> Step | None:
        text = reply.rstrip()
        reasoning, start = self._reasoning(text)
        opener = self._next_mark(text, start)
        if not opener or opener.role != "call":
            return None
        if not _PLAIN_WORDS.fullmatch(text, start, opener.start):
            return None
        found = formatted_calls(Source(text, self._settings), self._outline, opener.start)
        if not found or found.end < len(text):
            return None
        if start:
            found.repairs.add("reasoning")
        thought = f"{reasoning.strip()}\n{text[start : opener.start].strip()}".strip()
        return self._judged(text, thought, found)

    def _reasoning(self, text: str) -> tuple[str, int]:
        """The plain reasoning that opens the reply, and its end. The prompt may have opened it."""
        head, closer, _ = text.partition(self._closer) if self._closer else ("", "", "")
        thought = head.lstrip().removeprefix(self._opener)
        if not closer or (thought == head.lstrip() and self._settings.thinking is False):
            return "", 0
        first = self._next_mark(text, len(head) - len(thought))
        if not first or first.start != len(head) or "`" in head or head.startswith("\ufeff"):
            return "", 0
        return thought, len(head + closer)

    def _next_mark(self, text: str, pos: int) -> Mark | None:
        lexer = self._lexer
        if pos == len(text):
            return None
        return lexer.at_line(text, pos) or lexer.next(text, pos, len(text), OPEN_TEXT)
