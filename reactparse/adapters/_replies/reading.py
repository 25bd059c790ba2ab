"""What the text of a chat reply is: a call, a failed call or an answer.

The parser alone says what is run. But it refuses answers too, such as one with the line "Action:
restart the pump". So a refusal is a failed call only if the model plainly tried to make one.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..._core.engine.layout import Layout
from ..._core.parser import Parser
from ..._core.results.steps import Action, Final, Unknown

ONLY_SHOWN = frozenset({"example", "talked_about"})
_WORD = re.compile(r"[\w.-]+")
_REACH = 120  # characters from the start of a call, within which its name and input's label stand
_OPENS_BLOCK = re.compile(r"\s*(?:```\w{0,20}\s*)?")
_IN_A_SENTENCE = re.compile(r"\w (?!to=functions\.)")  # "You can use tide(port=…) for that"
_AFTER_CALL = re.compile(r"\s*(?:```|~~~)?")


@dataclass(frozen=True)
class Setting:
    """What the request asked for. With an empty list of tools, nothing is a call."""

    parser: Parser
    prompted: bool = False  # for ReAct's lines
    wants_json: bool = False


class Reading:
    """`is_call` says that the model made a call or tried to; `has_failed`, that a hint is due.

    `in_lines` says that ReAct's labels are markup here. In other replies they are words.
    """

    def __init__(self, text: str, setting: Setting, cut_off: bool) -> None:
        self.text, self.setting = text, setting
        self._settings = setting.parser._settings
        self.layout = Layout(text, self._settings, False)
        if cut_off and not self._is_answer():  # half an answer is still the answer
            self.layout = self.read_through
        step, may_act = self.layout.step, setting.parser.tools != ()
        self.is_call = self.has_failed = self.in_lines = False
        if not may_act or self._is_asked_json():
            return
        expects_lines = setting.prompted or self._opens_with_label()
        if isinstance(step, Unknown) and not self._is_answer():
            is_meant = ONLY_SHOWN.isdisjoint(step.repairs)
            self.is_call = is_meant and self._tried_to_call()
            strays = is_meant and setting.prompted and self.layout.body.labelled
            self.has_failed = self.is_call or strays
        self.is_call = self.is_call or isinstance(step, Action)
        self.in_lines = expects_lines and (self.is_call or self._has_marked_answer())

    @cached_property
    def read_through(self) -> Layout:
        """The walk stops at a failure, unless it is told that the reply may be cut off."""
        return Layout(self.text, self._settings, True)

    @property
    def is_tagged(self) -> bool:
        """Whether the decision stands in a model's own tokens."""
        opener = self.layout.opener
        return bool(opener.token if opener else self.layout.body.remains)

    def _is_answer(self) -> bool:
        return isinstance(self.layout.step, Final) or bool(self.layout.decision.answer)

    def _has_marked_answer(self) -> bool:
        """`Final Answer: …` or `Action: Finish[…]`, and not an everyday "Answer:" in prose."""
        opener = self.layout.opener
        if not (opener and opener.label) or opener.context.example:
            return False
        if opener.role != "final":
            return isinstance(self.layout.step, Final)
        return not opener.tentative or self.layout.body.labelled

    def _is_asked_json(self) -> bool:
        opener = self.layout.opener
        is_marked = self.is_tagged or bool(opener and (opener.label or opener.role == "element"))
        return self.setting.wants_json and not is_marked

    def _opens_with_label(self) -> bool:
        body = self.layout.body
        if not body.first or body.first.tentative or body.first.role in ("question", "observation"):
            return False
        return self._opens_reply(body.first.start)

    def _opens_reply(self, pos: int) -> bool:
        return bool(_OPENS_BLOCK.fullmatch(self.text, self.layout.body.start, pos))

    def _tried_to_call(self) -> bool:
        opener, decision = self.layout.opener, self.layout.decision
        if not self.layout.has_decision or (opener and opener.role == "final"):
            return False
        if (opener and opener.token and opener.token.special) or self._follows_a_thought():
            return True
        start = opener.start if opener else self._failure_fields().get("at", decision.start)
        if self._is_code(start):
            return False
        if self.is_tagged or decision.calls:
            return True
        if not opener and _IN_A_SENTENCE.match(self.text, max(0, start - 2)):
            return False
        return self._names_a_tool(start) or self._has_input_label(start) or self._is_all(start)

    def _failure_fields(self) -> dict[str, Any]:
        failure = self.layout.decision.failure
        return failure.fields if failure else {}

    def _follows_a_thought(self) -> bool:
        """Whether the reply opens with "Thought:", and goes on to "Action:"."""
        opener = self.layout.opener
        is_sure = bool(opener and opener.label and not opener.tentative)
        return is_sure and opener is not self.layout.body.first and self._opens_with_label()

    def _is_code(self, pos: int) -> bool:
        """Whether `pos` is in a fenced block that is more than a call which ends the reply."""
        text, opener, body = self.text, self.layout.opener, self.layout.body
        if text.count("```", body.start, pos) % 2 == 0:
            return False
        if not opener or opener.role == "element":  # HTML has a <search>
            return True
        if not _OPENS_BLOCK.fullmatch(text, text.rfind("```", 0, pos), pos):
            return True
        after_block = text[pos : body.end].partition("```")[2]
        return opener.context.example and bool(after_block.strip("` \r\n"))

    def _names_a_tool(self, pos: int) -> bool:
        """`Action: tide[…]` does, and `Action: watch the tide` does not."""
        find, opener = self._settings.find_tool, self.layout.opener
        start = self.text[pos : pos + _REACH]
        if opener and opener.label:
            if " " in self._failure_fields().get("name", ""):
                return False
            start = self.text[opener.end : opener.end + _REACH].lstrip()
            start = start if start.startswith(("```", "{")) else start.partition("\n")[0]
        words = (word.rpartition("functions.")[2].strip(".") for word in _WORD.findall(start))
        return bool(find and any(map(find, words)))

    def _has_input_label(self, pos: int) -> bool:
        lines = self.text[pos : pos + _REACH].split("\n")
        labels = (self._settings.vocabulary.label_at(line, 0) for line in lines)
        return any(label and label.role == "input" and not label.everyday for label in labels)

    def _is_all(self, pos: int) -> bool:
        """Whether the reply is only a call of an unlisted tool, such as `Action: sun[Cork]`."""
        decision = self.layout.decision
        has_input = not self.layout.opener or any(call.raw for call in decision.written)
        rest = self.text[decision.end : self.layout.body.end]
        return has_input and self._opens_reply(pos) and not rest.strip("` \r\n")

    def words_after_failure(self, closed: int) -> str:
        """The plain words after a failed call. At `closed`, if not 0, its last tag ends."""
        decision = self.layout.decision
        end = max(closed, decision.end if decision.written else 0)
        found = _AFTER_CALL.match(self.text, end)
        if not (end and found):
            return ""
        rest = self.text[found.end() :]
        step = self.setting.parser.replace(thinking=False, plain_text="final").parse(rest)
        return step.answer if isinstance(step, Final) and step.format == "plain" else ""
