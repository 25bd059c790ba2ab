"""The checks for labelled lines with characters that could begin a mark."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from ...json.reader import JSONReader
from ...json.valid import read_valid
from ...lexer.cursor import counts_in_a_line
from ...lexer.marks import OPEN_TEXT, label_mark
from ...lexer.tokens import TAG, all_tokens
from ...readers.answers import step_in
from ...readers.grammar import Grammar
from ...readers.inputs import is_left_open, may_have_ended, says_no_input
from ...results.repairs import GUESSES, Refusal, Repairs
from ...results.steps import Action, Call
from ...syntax.dialects import INPUT_PLACEHOLDERS, NO_INPUT
from ...text.memo import Memo
from ...text.patterns import announces, lazy
from ...text.quotes import QUOTE_PAIRS, unquote
from ...text.sentences import chatter_in
from ..decide import weigh_values
from ..intent import disowning_lead
from .tagged import PlainCalls

_AFTER_OBJECT = lazy(r"(\s*\n```|)(?:\Z|\s*\n([^\n:：]{1,23})[:：])")
_PLAIN_CLAUSE = lazy(r"[A-Za-z ]*[a-z][.!?]? ")
_WHOLE_CALL = lazy(r"\w+\(\s*(?:\{|\w+\s*=)")
_NOT_TEXT = (*"`~[｛［*", "json", *INPUT_PLACEHOLDERS)


def _token_search(sign: str) -> Callable[[str], object]:
    """One pattern for each sign, since a search for a single first character skips in bulk."""
    starts = (re.escape(text.partition("{")[0]) for text in all_tokens() if text[0] == sign)
    return re.compile(rf"{TAG}|<<|<\]" if sign == "<" else "|".join(starts)).search


class CloserLook:
    disowning_lead = staticmethod(disowning_lead)

    def __init__(
        self, grammar: Grammar, roles: Mapping[str, str], opens_prose: Mapping[str, bool]
    ) -> None:
        self._grammar, self._lexer, self._vocabulary = grammar, grammar.lexer, grammar.vocabulary
        self._roles, self._opens_prose, self.has_token = roles, opens_prose, Memo(_token_search)

    def calls(self, text: str, label_end: int = 0, thought: str = "") -> Action | None:
        """Calls in tags or in JSON. Their last character turns most other replies away at once."""
        ends_as_call = text.endswith(("}", "`") if label_end else ("}", ">", "]"))
        return PlainCalls(text, self._grammar).action(label_end, thought) if ends_as_call else None

    def label_in_line(self, text: str, line: str, rest: str) -> int:
        """The size of an answer's label at the end of `line`: 0 for no label, -1 for any other."""
        if len(line) <= 64 and self._vocabulary.labels[line + ":"]:
            return -1
        if not (found := self._vocabulary.label_before(line + ":", len(line))):
            return 0
        label, start = found
        if label.role != "final" or label.lower or not _PLAIN_CLAUSE.fullmatch(line, 0, start):
            return -1
        mark = label_mark(text, label, len(text) - len(rest) - label.size, True)
        return label.size - 1 if counts_in_a_line(text, mark, False) else -1

    def is_prose(self, text: str, start: int, prose: str, colon: str) -> bool:
        """Whether it has no mark. Each ASCII `colon` has already been through `label_in_line`."""
        if "``" in prose or ("~" in prose and "~~~" in prose) or "\ufeff" in prose:
            return False
        if colon != ":" or "：" in prose or "{" in prose or "｛" in prose or "[" in prose:
            if not start and self._lexer.at_line(text, 0):
                return False
            return not self._lexer.next(text, start, start + len(prose), OPEN_TEXT)
        pos = start
        for line in prose.split("\n"):
            if line and not self._opens_prose[line.lstrip().partition(" ")[0]]:
                if (pos > start or not pos) and self._lexer.at_line(text, pos):
                    return False
            pos += len(line) + 1
        return True

    def answer(self, reply: str, rest: str, role: str, fenced: bool) -> str:
        """The answer in a fenced reply or after an everyday word, or "" if it needs the walk."""
        answer = rest.lstrip()
        if fenced and ("`" in answer or "~~~" in answer):
            closes = reply.rstrip("\n").endswith("\n```") and not announces(rest, len(rest) - 3)
            answer = answer[:-3].rstrip()
            if not closes or "`" in answer or "~~~" in answer:
                return ""
        if role == "final":
            return answer
        if role != "~final" or self._grammar.plain_text == "final" or "\n" in rest[:2]:
            return ""
        may_be_step = not answer[:1].isalnum() or answer.startswith("Assistant:")
        return "" if may_be_step or self._lexer.at_line(rest, 0) else answer

    @staticmethod
    def has_no_value(value: object, raw: str) -> bool:
        weigh_values(value, raw, doubts := Repairs())
        return bool(doubts)

    def is_step(self, answer: str) -> bool:
        return step_in(answer, self._grammar) is not None

    def may_end_early(self, payload: str, inline: bool) -> bool:
        """Whether it has a label with a colon, an answer in code, or a stop word's stub."""
        vocabulary = self._vocabulary
        if ":" in payload or "：" in payload:
            for before in f"\n{payload}".replace("：", ":").split(":")[:-1]:
                _, starts_line, head = before.rpartition("\n")
                if starts_line and len(head) <= 64 and vocabulary.labels[head + ":"]:
                    return True
                if inline and vocabulary.label_before(head + ":", len(head)):
                    return True
        if "_" in payload and "\nfinal_answer(" in payload:
            return True
        _, newline, last = payload[-40:].rpartition("\n")
        return newline != "" and vocabulary.is_stub(last)

    def starts_oddly(self, raw: str, tool: str) -> bool:
        """Whether an input may be wrapped, JSON, a placeholder, none, or the name once more."""
        if raw.startswith(_NOT_TEXT) or raw[:5].lower() in NO_INPUT or raw in tool:
            return True
        if raw[0] in QUOTE_PAIRS and ("\n" in raw or unquote(raw) is not None):
            return True
        return says_no_input(raw)

    def is_open(self, raw: str) -> bool:
        """Whether an input has a fence, is left open, or is the whole call once more."""
        if ("`" in raw and "``" in raw) or (raw[-1] == ")" and _WHOLE_CALL.match(raw)):
            return True
        try:
            return is_left_open(raw)
        except Refusal:
            return True

    def may_be_cut(self, payload: str, raw: str, label: str) -> bool:
        """Whether an input's lines keep an indentation, or one may be a mark or its start."""
        if "\n" in raw:
            indented = "\n" in (gap := payload[: -len(raw)]) and gap[-1] != "\n"
            if indented or "~~~" in raw or label.startswith(raw.rpartition("\n")[2].rstrip(":：")):
                return True
            if may_have_ended(raw, self._vocabulary) or chatter_in(raw):
                return True
        return self.may_end_early(payload, True)

    def object(self, raw: str, fenced: bool) -> tuple[Any, int, int, tuple[str, ...]] | None:
        """An object's value, its size, the size with a closing fence, and its repairs."""
        if not (valid := read_valid(raw, 0, self._grammar.max_depth)):
            return None if "\n" in raw else self._repaired(raw)
        value, size = valid
        if size == len(raw):
            return value, size, size, ()
        after = _AFTER_OBJECT.match(raw, size)
        if (
            not after
            or (after[1] and not fenced)
            or (after[2] and self._roles[after[2]] != "observation")
        ):
            return None
        return value, size, after.end(1), ("dropped_tail",) if after[2] else ()

    def _repaired(self, raw: str) -> tuple[Any, int, int, tuple[str, ...]] | None:
        reader = JSONReader(raw, self._grammar.max_depth)
        try:
            value, end = reader.read(0)
        except (ValueError, RecursionError):
            return None
        sure = end == len(raw) and GUESSES.isdisjoint(reader.repairs)
        return (value, end, end, tuple(sorted(reader.repairs))) if sure else None

    def fit(self, call: Call, repairs: tuple[str, ...]) -> tuple[str, ...] | None:
        """The repairs with those of fitting; None at a refusal or a guess."""
        noted = Repairs.of(*repairs)
        try:
            self._grammar.tools.fit(call, None, noted)  # type: ignore[union-attr]
        except (Refusal, RecursionError):
            return None
        return tuple(sorted(noted)) if GUESSES.isdisjoint(noted) else None
