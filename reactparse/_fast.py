"""The fast path: the few layouts that nearly all replies have.

    thought? ("Action:" name "Action Input:" input observation? | "Final Answer:" answer)

It is no second opinion. It answers only where it can see that the scanner would find no other
mark, asks the same vocabulary and the same name rules, and returns None at anything else.
It is written for the profiler: `in` and `partition` cost a fraction of a regex or a call.
"""

from collections.abc import Callable

from ._dialects import ANSWER_PLACEHOLDERS, INPUT_PLACEHOLDERS, NO_INPUT
from ._json import read_valid
from ._log import debug_log
from ._names import FINISH, NO_TOOL, is_placeholder, resolve_name
from ._patterns import lazy
from ._repairs import GUESSES, Refusal
from ._settings import Settings
from ._steps import Action, Call, Final, Input, Step

_MAX_LENGTH = 8_000  # beyond this, the fixed costs of the chain no longer matter
_MAX_NAMES = 256
_USUAL_LABELS = {
    "thought": ("thought", False),
    "action": ("action", False),
    "action input": ("input", False),
    "observation": ("observation", False),
    "final answer": ("final", False),
    "answer": ("final", True),
}
_ECHO_STARTS = frozenset(text[:4] for text in (*ANSWER_PLACEHOLDERS, *INPUT_PLACEHOLDERS))
# An input that starts with one of these is no placeholder, no JSON and not wrapped.
_PLAIN_INITIALS = frozenset("ABCDEFGHIJKLMNOPQRSUVWXYZabcdefghiklmnopqrsuvwxyz0123456789")
_NAME = lazy(r" ?\n?([A-Za-z@][\w .@-]{0,60})\n+Action Input")
# In an answer, only emphasis or a heading's signs may stand before a label.
_LINE_STARTS = lazy(r"\n[ \t\r*_#]*(...?)")
_ANGLE_TOKEN = lazy(r"<[/\w|｜\]]")
_LIKE_A_CALL = lazy(r"[ \t]*\S{1,70}[(\[]")
_OBSERVATION = r"\nObserv(?:ation:|(?:ation)?\Z)"
_TAIL = lazy(_OBSERVATION)
_AFTER_JSON = lazy(rf"(\s*\n```)?(?:\Z|(\s*){_OBSERVATION})")
_new = object.__new__  # filling the slots by hand takes a third of the time of __init__


def fast_reader(settings: Settings) -> Callable[[str], Step | None]:
    roles = settings.vocabulary.roles
    usual = all(roles[word] == kind for word, kind in _USUAL_LABELS.items())
    if settings.rules or settings.thinking or settings.prefer != "first" or not usual:
        return lambda text: None
    return _FastPath(settings).read


class _FastPath:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.vocabulary, self.tools = settings, settings.vocabulary, settings.tools
        self.max_length = min(_MAX_LENGTH, settings.max_chars)
        self.initials = self.vocabulary.initials
        self.names: dict[str, tuple[str, tuple[str, ...]]] = {}

    def read(self, text: str) -> Step | None:
        if type(text) is not str or len(text) > self.max_length or debug_log():
            return None
        text = text.rstrip()
        if "<" in text or "[" in text or "~" in text or not text.isascii():
            if self._has_rare_mark(text):
                return None
        # Usually the first colon after "Thought:" is the decision's, and the thought is one line.
        body = text.removeprefix("Thought: ")
        head, _, rest = body.partition(":")
        head, _, label = head.rpartition("\n")
        thought = head.strip()
        fenced = False
        if (
            (label != "Action" and label != "Final Answer")
            or "\n" in thought
            or "{" in thought
            or ("`" in thought and "``" in thought)
            or not (self._is_prose(thought) if body is text else thought is head or body[0] > " ")
            or (not head and body is not text)
        ):
            if not (found := self._find_decision(text)):
                return None
            thought, label, rest, fenced = found

        if label != "Action":
            answer = rest.lstrip()
            if fenced or "\n" in rest or ":" in answer or label == "Answer":
                answer = self._answer(answer, fenced, label == "Answer")
            if not answer or (
                answer[:4] in _ECHO_STARTS and is_placeholder(answer, ANSWER_PLACEHOLDERS)
            ):
                return None
            final = _new(Final)
            final.answer = answer
            final.thought = thought
            final.text = text
            final.format = "lines"
            final.repairs = ()
            return final

        written, _, payload = rest.partition(":")
        if not (named := self.names.get(written) or self._resolve(written)) or not _:
            return None
        call = _new(Call)
        call.tool, repairs = named
        raw = payload.lstrip()
        end = len(text)
        start = end - len(rest) - 7
        first = raw[0] if raw else ""
        if (
            first in _PLAIN_INITIALS
            and len(raw) > 4
            and not ("\n" in payload or ":" in raw or "`" in raw)
        ):
            call.input = raw
        elif first == "{" and (valid := read_valid(raw, 0, self.settings.max_depth)):
            call.input, size = valid
            if size < len(raw):
                after = _AFTER_JSON.match(raw, size)
                if not after or (after[1] and not fenced):
                    return None
                end += size - len(raw)
                raw, text = raw[:size], text[: end + len(after[1] or "")]
                repairs += ("dropped_tail",) * (after[2] is not None)
        elif given := self._text_input(raw):
            call.input, shorter, more = given
            repairs += more
            if shorter is not raw:
                end += len(shorter) - len(raw)
                raw, text = shorter, text[:end]
        else:
            return None
        call.raw = raw
        call.span = start, end
        call.arguments = None
        if self.tools:
            if (noted := self._fit(call)) is None:
                return None
            repairs += noted
        action = _new(Action)
        action.calls = (call,)
        action.thought = thought
        action.text = text
        action.format = "lines"
        action.repairs = tuple(sorted(repairs)) if repairs and len(repairs) > 1 else repairs
        return action

    def _is_prose(self, line: str) -> bool:
        """Whether a line with no colon is surely neither a label nor a call."""
        return not line or (
            "A" <= line < "["
            and line[:3] not in self.initials
            and "(" not in line
            and "[" not in line
        )

    def _find_decision(self, text: str) -> tuple[str, str, str, bool] | None:
        """The thought, the decision's label, what follows it, and whether a fence opened."""
        for label in ("Action", "Final Answer", "Answer"):
            head, found, rest = text.partition(f"\n{label}:")
            if found:
                fenced = head[:4] in ("```\n", "```")
                head = head[4:] if fenced else head
                if "{" in head or ("`" in head and "``" in head):
                    return None
                thought = self._thought(head)
                return None if thought is None else (thought, label, rest, fenced)
        return None

    def _has_rare_mark(self, text: str) -> bool:
        return bool(
            ("<" in text and _ANGLE_TOKEN.search(text))
            or ("[" in text and ("[T" in text or "[/T" in text))
            or ("~" in text and ("~~" in text or "~[" in text))
            or "◁" in text
            or "｛" in text
            or "\ufeff" in text
            or ("：" in text and self._has_label(text, "："))
        )

    def _answer(self, answer: str, fenced: bool, everyday: bool) -> str:
        """An answer that needs a closer look, or "" if it needs the chain."""
        if fenced and "`" in answer:
            if not answer.endswith("\n```") or answer.count("`") > 3:
                return ""
            answer = answer[:-3].rstrip()
            if answer.rstrip("*").endswith((":", "：")):
                return ""
        if everyday and (not answer[:1].isalnum() or "{" in answer or "`" in answer):
            return ""
        if everyday and (_LIKE_A_CALL.match(answer) or self.vocabulary.label_at(answer, 0)):
            return ""
        starts = _LINE_STARTS.findall("\n" + answer)
        if self.initials.isdisjoint(starts) and "".join(starts).isascii():
            return answer
        stub = self.vocabulary.is_stub(answer.rpartition("\n")[2])
        return "" if stub or self._has_label(answer, ":", not everyday) else answer

    def _text_input(self, raw: str) -> tuple[Input, str, tuple[str, ...]] | None:
        """An input that needs a closer look: its value, its text and its repairs."""
        repairs: tuple[str, ...] = ()
        if "\n" in raw and (tail := _TAIL.search(raw)):
            raw, repairs = raw[: tail.start()].rstrip(), ("dropped_tail",)
        first, value = raw[:1], raw
        if first == '"':
            value, repairs = raw[1:-1], (*repairs, "unwrapped")
            if raw[-1] != '"' or len(raw) < 2 or '"' in value or "{" in value or "\\" in value:
                return None
        elif (first == "'" and (raw[-1] == "'" or raw[1] == "'")) or (
            first and first in "`[{“‘「«［"
        ):
            return None
        elif (len(raw) < 5 and raw.lower() in NO_INPUT) or (first == "j" and raw[:4] == "json"):
            return None
        elif ("`" in raw and "``" in raw) or (":" in raw and self._has_label(raw, ":")):
            return None
        elif self.vocabulary.is_stub(raw.rpartition("\n")[2]):
            return None
        if value[:4] in _ECHO_STARTS and is_placeholder(value, INPUT_PLACEHOLDERS):
            return None
        return value, raw, repairs

    def _fit(self, call: Call) -> tuple[str, ...] | None:
        assert self.tools
        noted: dict[str, None] = {}
        try:
            self.tools.fit(call, None, noted)
        except (Refusal, RecursionError):
            return None
        return tuple(noted) if GUESSES.isdisjoint(noted) else None

    def _thought(self, head: str) -> str | None:
        """The thought in a head that may have several lines, and labels of its own."""
        pieces: list[str] = []
        start: int | None = 0  # of the piece of thought that is being read; None in an observation
        end = -1
        for line in head.split("\n"):
            pos = end + 1
            end = pos + len(line)
            if not line:
                continue
            if self._is_prose(line):
                pass
            elif (rest := line.removeprefix("Thought:")) is not line:
                if start is not None and (piece := head[start:pos].strip()):
                    pieces.append(piece)
                start, line = pos + 8, rest
            elif label := self.vocabulary.label_at(line, 0):
                if label.style or label.role not in ("observation", "question"):
                    return None
                if start is not None and (piece := head[start:pos].strip()):
                    pieces.append(piece)
                start, line = end if label.role == "question" else None, line[label.end :]
            elif ("(" in line or "[" in line) and _LIKE_A_CALL.match(line):
                return None
            if ":" in line and self._has_label(line, ":"):
                return None
        if start is not None and (piece := head[start:].strip()):
            pieces.append(piece)
        return "\n".join(pieces)

    def _has_label(self, text: str, colon: str, in_answer: bool = False) -> bool:
        """Whether any such colon belongs to a label. In an answer, fewer labels count."""
        vocabulary = self.vocabulary
        pos = text.find(colon)
        while pos >= 0:
            if vocabulary.may_end_label(text[pos - 48 : pos] if pos > 48 else text[:pos]):
                line = text.rfind("\n", 0, pos) + 1
                label = vocabulary.label_at(text, line)
                if label and not (in_answer and label.everyday and line):
                    return True
                if not in_answer and vocabulary.label_before(text, pos):
                    return True
            pos = text.find(colon, pos + 1)
        return False

    def _resolve(self, written: str) -> tuple[str, tuple[str, ...]] | None:
        """A plain name's tool and repairs. An agent uses few names, so they are remembered."""
        found = _NAME.fullmatch(written)
        if not found or self.vocabulary.label_at(found[1], 0):
            return None
        repairs: dict[str, None] = {}
        try:
            name = resolve_name(found[1], self.settings, repairs)
        except Refusal:
            return None
        if name in (FINISH, NO_TOOL):
            return None
        if len(self.names) >= _MAX_NAMES:
            self.names.clear()
        named = self.names[written] = name, tuple(repairs)
        return named
