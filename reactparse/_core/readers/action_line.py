"""What follows an action label, and reading an input for the name there."""

from ..lexer.cursor import counts_in_a_line
from ..lexer.marks import INPUT_TEXT, Mark
from ..results.repairs import Refusal, Repairs
from ..syntax.dialects import NO_INPUT, PAUSE, VERB_AFTER_NAME
from ..text.patterns import lazy, line_end, skip_space_back
from ..text.quotes import open_quote
from .answers import without_closing_bold
from .calls import read_bracket
from .candidates import Candidate, Written, passed
from .inputs import Given, read_input
from .source import Source
from .values import answer_in_json, text_input

LINE_REACH = 400
_MAX_NAME_WORDS = 4
_SPEAKS_OF_IT = lazy(VERB_AFTER_NAME)
_PAUSE_LINE = lazy(rf"(?m)[\n ]\**(?:{PAUSE})\**\.?[ \t\r]{{0,9}}$")
_CALL_AGAIN = lazy(r"(\w+)\((?=\s*(?:\{|\w+\s*=))")


def next_label(source: Source, start: int) -> Mark | None:
    """The next label or token. A name's line is no payload, so nothing hides one."""
    text, pos = source.text, start
    while mark := source.lexer.next(text, pos, len(text), INPUT_TEXT):
        if mark.label:
            if not mark.inline or mark.role == "input" or counts_in_a_line(text, mark, True):
                return mark
        elif mark.token:
            return mark
        pos = mark.end
    source.spend(len(text) - start)
    return None


class ActionLine:
    """`written` is the text from `start` to `end`: to the end of the line, or to `following`."""

    __slots__ = ("end", "following", "mark", "source", "start", "written")

    def __init__(self, source: Source, mark: Mark, start: int, following: Mark | None) -> None:
        self.source, self.mark, self.start = source, mark, start
        self.following = following
        end = line_end(source.text, start, LINE_REACH)
        if following and following.start < end:
            end = following.start
        self.written = source.text[start:end].rstrip()
        self.end = start + len(self.written)
        if following and following.inline and following.start == end:
            self.written = self.written.rstrip(",，;；|")

    def is_listed(self, name: str) -> bool:
        return self.source.settings.names[name].listed

    def is_tool(self, name: str) -> bool:
        """Whether this is a listed name with nothing to take off."""
        find = self.source.settings.find_tool
        return bool(find and find(name))

    def leading_tool(self, written: str) -> str:
        """The longest listed name that `written` starts with, if an input could follow it."""
        if " " not in written or not self.source.settings.tools or self.is_listed(written):
            return ""
        words = written.split(" ", _MAX_NAME_WORDS)
        names = (" ".join(words[:count]) for count in range(len(words) - 1, 0, -1))
        name = next(filter(self.is_tool, names), "")
        word, _, more = written[len(name) :].strip().partition(" ")
        second_tool = word in ("and", "or", "then") and self.is_listed(more)
        return "" if second_tool or _SPEAKS_OF_IT.match(word) else name

    def given(self, name: str, opener: Mark, pos: int, repairs: Repairs) -> Given:
        """The input at `pos`. That of a finishing tool is an answer, which fewer labels end."""
        source, context = self.source, self.mark.context
        if opener.label:
            context = context.after(opener.label)
        if not source.settings.names[name].finish:
            return read_input(source, opener, context, pos, repairs)
        end, following = source.payload(self.mark, context, pos, True, repairs)
        raw = source.text[pos:end].strip()
        if following and following.role == "final" and raw.lower() in (*NO_INPUT, "", "{}"):
            return "", None, end, True
        answer = answer_in_json(raw, source.settings.max_depth, repairs)
        return raw, answer, end, following is not None or answer is not raw

    def with_input(self, name: str, opener: Mark, pos: int, repairs: Repairs) -> Candidate:
        return self.call(name, opener, self.given(name, opener, pos, repairs), repairs)

    def with_rest(self, name: str, pos: int, repairs: Repairs) -> Candidate:
        """The input is the rest of the line from `pos`."""
        source, mark = self.source, self.mark
        end, following = source.payload(mark, mark.context, pos, False, repairs)
        line = source.text.find("\n", pos, end)
        end = end if line < 0 else skip_space_back(source.text, line)
        given = source.text[pos:end].strip(), None, end, bool(following) or line >= 0
        return self.call(name, mark, given, repairs)

    def call(self, name: str, opener: Mark, given: Given, repairs: Repairs) -> Candidate:
        raw, value, end, closed = given
        call = Written(name, raw, (self.mark.start, end), value)
        if value is None:
            if self.source.settings.names[name].finish:
                return passed(end)  # the real answer follows
            if opener is self.mark:
                end, closed = self._end_at_pause(call, repairs) or (end, closed)
            if raw and not closed and self._may_be_cut(name, raw):
                repairs.add("loose_end")
            if raw[-1:] == ")":
                self._unwrap_call(call, repairs)
        if opener.label and opener.label.emphasis and opener is not self.mark:
            self._drop_bold(call, opener, repairs)
        return Candidate("lines", [call], end, closed, repairs)

    def _end_at_pause(self, call: Written, repairs: Repairs) -> tuple[int, bool] | None:
        """In `Action: name: input`, a pause ends the input. Any other lone word in capitals may."""
        raw, end = call.raw, call.span[1]
        pause = _PAUSE_LINE.search(raw)
        before = raw[: pause.start()].rstrip() if pause else raw.partition("\n")[0]
        if "<<" in before or open_quote(before, 0, len(before)) >= 0:
            return None  # a heredoc or a string hides it
        if not pause:
            if (below := raw[len(before) :].strip()).isalpha() and below.isupper():
                repairs.add("loose_end")
            return None
        if pause[0][0] == " " or pause.end() < len(raw):
            repairs.add("loose_end")
        end -= len(raw) - len(before)
        call.raw, call.span = before, (call.span[0], end)
        return end, True

    def _may_be_cut(self, name: str, raw: str) -> bool:
        """Whether the input ends in the start of the next label, or is the start of the name."""
        _, newline, last = raw.rpartition("\n")
        if newline:
            return self.source.text.startswith(last, self.mark.start, self.mark.end)
        return self.source.settings.names[name].tool.startswith(raw)

    def _unwrap_call(self, call: Written, repairs: Repairs) -> None:
        """An input may be the whole call once more: `tide(port="Cork")`."""
        settings, head = self.source.settings, _CALL_AGAIN.match(call.raw)
        tool = settings.names[call.name].tool
        if not head or tool.lower().replace("_", "") not in head[1].lower().replace("_", ""):
            return
        try:
            end, arguments, found = read_bracket(Source(call.raw, settings), head.end() - 1)
        except Refusal:
            return  # it is code
        if arguments and end == len(call.raw):
            call.raw, call.arguments = call.raw[head.end() : -1].strip(), arguments
            call.in_code = True
            repairs.update(found)
            repairs.add("unwrapped")

    def _drop_bold(self, call: Written, label: Mark, repairs: Repairs) -> None:
        spelling = self.source.text[label.start : label.end]
        if isinstance(call.value, str):
            call.value = without_closing_bold(spelling, call.value)
        elif call.value is None and (plain := without_closing_bold(spelling, call.raw)) != call.raw:
            call.value = text_input(plain, self.source.settings.max_depth, repairs)
