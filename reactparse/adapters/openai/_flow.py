"""The text of a chat reply that can be sent while it arrives: a start of what it is sorted into."""

import re
from copy import deepcopy

from ..._core.deltas.prose import ProseDeltas
from ..._core.lexer.marks import Mark
from ..._core.results.events import AnswerDelta, ThoughtDelta
from .._replies.reading import Setting
from .._replies.sorting import (
    Field,
    Fields,
    follows_a_word,
    is_call_markup,
    is_framing,
    is_heading,
    opens_header,
)

# An unfinished line that more text may make a call of: `['tide', {…`, `<|DSML|invoke …`, or a
# name above a fence.
_UNDECIDED = re.compile(
    r"(?m)(?:^[ \t]{0,9}[\[{]|<[|｜]|```)[^\n]{0,60}\Z|^[\w.-]{1,60}[ \t]{0,9}\n\s{0,9}`{1,3}\Z"
)
_NAME = re.compile(r"\s*([\w.-]*)")


class Outbox:
    """What one field of a stream has been sent. Nothing is taken back, and nothing sent twice."""

    def __init__(self) -> None:
        self._earlier = ""  # what an attempt that was given up has sent
        self._parts: list[str] = []
        self._size = 0

    def send(self, text: str) -> str:
        """What to send for the next text of this attempt."""
        start, earlier = self._size, self._earlier
        self._parts.append(text)
        self._size += len(text)
        if not earlier or earlier.startswith(text, start):
            return "" if earlier else text
        self._earlier = ""
        if text.startswith(earlier[start:]):
            return text[len(earlier) - start :]
        return "\n\n" + "".join(self._parts)

    def rest_of(self, whole: str) -> str:
        """What is left to send of this attempt's whole text. It does not count as sent."""
        sent = "".join(self._parts)
        if whole.startswith(sent):
            return deepcopy(self).send(whole[len(sent) :])
        return "" if whole.strip() in sent else f"\n\n{whole}"  # rather twice than lost

    def start_again(self) -> None:
        self._earlier = max(self._earlier, "".join(self._parts), key=len)
        self._parts, self._size = [], 0


class Flow(ProseDeltas):
    """It is `over` at the first doubt, and the rest waits for the end of the reply."""

    def __init__(self, setting: Setting, content: Outbox, reasoning: Outbox) -> None:
        super().__init__(setting.parser._settings)
        self._setting, self._has_tools = setting, setting.parser.tools != ()
        self._outboxes, self._fields = (content, reasoning), Fields(Field(), Field())
        self._taken = [0, 0]  # how many parts of each field
        self._thought: list[str] | None = None  # it is reasoning only if a decision follows it
        self._in_answer = False  # under "Final Answer:"
        self._mentioned = False  # the last opener of reasoning was only a word

    def pass_on(self, chunk: str) -> list[str]:
        """The content and the reasoning to send for this chunk."""
        if not self.over:
            self.feed(chunk)
            self.over = self.over or self.is_flooded
        return [self._news(0), self._news(1)]

    def _news(self, at: int) -> str:
        parts, taken = self._fields[at].parts, self._taken[at]
        self._taken[at] = len(parts)
        return self._outboxes[at].send("".join(parts[taken:])) if taken < len(parts) else ""

    def _limit(self) -> int:
        text, limit = self._cursor.text, super()._limit()
        if not self._has_tools or self._cursor.reasoning or self._setting.wants_json:
            return limit
        found = _UNDECIDED.search(text, max(self._sent, len(text) - 80))
        return min(limit, max(found.start() - 1, 0)) if found else limit

    def _probe(self, held: str) -> None:
        """One line is too few: "Tool: sun" is prose until "Tool Input:" stands below it."""
        if len(held) > 400 or "\n" in held[self._last_doubt :].rpartition("\n")[0].strip():
            super()._probe(held)

    def _enter(self, mark: Mark) -> None:
        role, text = mark.role, self._cursor.text
        is_markup = self._is_heading(mark) if mark.label else is_framing(text, mark)
        if self._in_answer:
            self.over = bool(mark.label or mark.token)
        elif self._thought is not None and not (is_markup and role == "final"):
            self.over = True
        elif role == "end" or is_call_markup(mark) or (self._held and is_markup):
            self.over = self._has_tools or not is_call_markup(mark)
        elif role == "restart" and follows_a_word(text, mark):
            self.over = True  # the words after it will tell
        elif role == "turn" and (self._fields.content.parts or opens_header(text, mark.end)):
            self.over = True
        elif self._is_a_tools_name(mark):
            self.over = True
        elif (role == "think" and not is_markup) or (role == "unthink" and self._mentioned):
            self._mentioned = role == "think"
        elif is_markup:
            self._leave_out(mark)
        elif self._may_open_call(mark):
            super()._enter(mark)

    def _is_heading(self, mark: Mark) -> bool:
        expects_lines = self._setting.prompted or not self._fields.content.parts
        return self._has_tools and expects_lines and is_heading(mark)

    def _is_a_tools_name(self, mark: Mark) -> bool:
        find = self._settings.find_tool
        if not find or mark.role != "bare" or mark.context.fence:
            return False
        name = _NAME.match(self._cursor.text, mark.start)
        return bool(name and find(name[1]))

    def _may_open_call(self, mark: Mark) -> bool:
        if self._setting.wants_json and mark.role in ("json", "bare", "fence"):
            return False
        if mark.role == "final":
            return self._has_tools and (self._setting.prompted or bool(mark.token))
        return self._has_tools and mark.role not in ("question", "observation", "thought", "turn")

    def _leave_out(self, mark: Mark) -> None:
        content, reasoning = self._fields
        if mark.role == "restart" and content.parts:  # what has flowed as content was reasoning
            reasoning.add("".join(content.parts))
            self._fields, self._taken[0] = Fields(Field(), reasoning), 0
            self._outboxes[0].start_again()
        if self._thought is not None:
            reasoning.add("".join(self._thought))
        self._fields.skip(mark)
        self._thought = [] if mark.label and mark.role == "thought" else None
        self._in_answer = bool(mark.label) and mark.role == "final"
        self._pass(mark, ThoughtDelta if mark.opens_reasoning else AnswerDelta)
        self.over = self._cursor.text.count("**", mark.start, mark.end) == 1  # closed later

    def _take(self, text: str) -> None:
        if self._held or self.over:
            super()._take(text)
        elif self._thought is not None:
            self._thought.append(text)
        elif self._showing is ThoughtDelta:
            self._fields.reasoning.add(text)
        elif (
            self._has_tools
            and text.endswith("```")
            and self._cursor.text.startswith("{", self._sent)
        ):
            self.over = True  # a fence in mid-line, which goes if the JSON in it is a call
        else:
            self._fields.content.add(text)
