"""Following calls while they are written, for display: each one's name, and then its input."""

from ..lexer.marks import NAME, Mark
from ..lexer.tokens import Tokens
from ..readers.settings import Settings
from ..readers.step_keys import ROLE_OF_KEY
from ..results.events import CallDelta
from ..results.steps import Action
from ..syntax.steps import fence_words
from ..text.buffer import Buffer
from ..text.patterns import LOOK_BACK, lazy

_JSON_HEAD = lazy(r"""["'](\w+)["']: ?["']([\w. -]{1,99})["'],\s{0,40}["'](\w+)["']: ?\Z""")
_NAME_HEAD = lazy(rf"[\s,;\[\]`*]{{0,40}}({NAME})[(\[{{]\Z")
_HEAD_END = lazy(r"[:(\[{]")
_BODY_BEGUN = lazy(r"[{(]")
_NESTING_SIGN = lazy(r"""[{}\[\]()"\\]""")
_BEFORE_A_NAME = ("action", "call", "json", "bare", "fence")


class _Input:
    """The input of one call. It runs to its `closer`, if it has one, and else to the next mark.

    One that opens with a bracket or a quote hides marks until that closes, and is then over,
    unless it is `labelled`.
    """

    labelled = over = started = False
    bracketed = False  # the outer brackets are the call's, and no part of the input
    closer = ""
    depth = 0  # of brackets and quotes

    def __init__(self, index: int, tool: str) -> None:
        self._index, self._tool = index, tool
        self._quoted = self._escaped = False
        self._held = Buffer()  # white space, which is sent only if more text follows it
        self._tail = ""  # what may be the start of the closer

    def read(self, text: str, events: list[CallDelta]) -> str:
        """Gives back the text that follows the input."""
        if not self.started:
            text = text.lstrip().removeprefix(">" if self.closer[:1] == "<" else "").lstrip()
            self.started = bool(text)
            nests = text.startswith(("{", "[", '"')) and not self.closer
        else:
            nests = self.depth > 0
        end = stop = len(text)
        if self.closer:
            text, self._tail = self._tail + text, ""
            stop = text.find(self.closer)
            self.over, end = stop >= 0, stop + len(self.closer) if stop >= 0 else len(text)
            if not self.over:
                starts = range(max(0, end - len(self.closer)), end)
                stop = next((at for at in starts if self.closer.startswith(text[at:])), end)
                self._tail = text[stop:]
        elif nests:
            end = stop = self._past_nesting(text)
            self.over = not (self.depth or self.labelled)
            stop -= self.over and self.bracketed
        if shown := text[:stop].rstrip():
            events.append(CallDelta(self._index, self._tool, self._held.value() + shown))
            self._held = Buffer()
        self._held.add(text[len(shown) : stop])
        return text[end:]

    def _past_nesting(self, text: str) -> int:
        """Where the last bracket or quote closes, or the end of the text."""
        pos, self._escaped = int(self._escaped), False
        while found := _NESTING_SIGN.search(text, pos):
            pos, sign = found.end(), found[0]
            if sign == "\\":
                pos, self._escaped = pos + 1, pos == len(text)
            elif sign == '"':
                self._quoted = not self._quoted
                self.depth += 1 if self._quoted else -1
            elif not self._quoted:
                self.depth += 1 if sign in "{[(" else -1
            if not self.depth:
                return min(pos, len(text))
        return len(text)

    def hides(self, mark: Mark) -> bool:
        """An argument's tags are a part of the input, and so is what only looks like a step."""
        if self.depth or self.closer:
            return True
        if token := mark.token:
            return token.role == "argument" or token.text in token.row.argument
        return mark.label is None or mark.tentative


class CallFollower:
    """Is told the marks, and the text after those that may begin a call."""

    def __init__(self, settings: Settings) -> None:
        self._names, self._default = settings.names, settings.default_tool
        self._tools: list[str] = []  # of the calls so far
        self._head: str | None = None  # the text that may name the next call
        self._input: _Input | None = None

    @property
    def in_input(self) -> bool:
        return self._input is not None

    def mark(self, mark: Mark, written: str) -> list[CallDelta]:
        role, events = mark.role, list[CallDelta]()
        if self._input and self._input.hides(mark):
            return self.text(written)
        if self._input and role == "call" and not self._input.started:
            return events  # one more opener of the same call
        name, self._input = (self._head or "").strip(" \t\r\n`*"), None
        if role not in ("json", "bare") or self._head is None:
            self._head = "" if role in _BEFORE_A_NAME else None
        if role == "input":
            self._begin(name, events).labelled = True
        elif role == "call" and mark.name:
            self._begin(mark.name, events)
        elif role == "element":
            self._begin(written[1:], events).closer = f"</{written[1:]}>"
        elif role == "code" and mark.token and self._default:
            self._begin(self._default, events).closer = mark.token.closers[0]
        elif mark.fence and self._default and mark.fence.info in fence_words(self._default):
            self._begin(self._default, events).closer = "\n" + mark.fence.run
        elif role in ("json", "bare"):
            return self.text(written)
        return events

    def text(self, text: str) -> list[CallDelta]:
        events: list[CallDelta] = []
        for start in range(0, len(text), LOOK_BACK):  # what follows each call is copied
            rest = text[start : start + LOOK_BACK]
            while rest and (self._input or self._head is not None):
                rest = self._input.read(rest, events) if self._input else self._name(rest, events)
                if self._input and self._input.over:
                    self._input, self._head = None, ""
        return events

    def missed(self, step: Action) -> list[CallDelta]:
        """The calls that could not be followed, each in one piece."""
        return [
            CallDelta(index, call.tool, call.raw)
            for index, call in enumerate(step.calls)
            if self._tools[index : index + 1] != [call.tool]
        ]

    def _begin(self, written: str, events: list[CallDelta]) -> _Input:
        """The input of a call by this name, which is followed only if that is a tool's."""
        name = self._names[written]
        found = _Input(len(self._tools), name.tool)
        if not (name.finish or name.nothing or name.fault):
            events.append(CallDelta(len(self._tools), name.tool, ""))
            self._tools.append(name.tool)
            self._input, self._head = found, None
        return found

    def _name(self, text: str, events: list[CallDelta]) -> str:
        """Reads on towards a name and the start of its input. Gives back the rest of the text."""
        found = _HEAD_END.search(text)
        end = found.end() if found else len(text)
        self._head = head = f"{self._head}{text[:end]}"[-LOOK_BACK:]
        if found and (call := _NAME_HEAD.match(head)):
            given = self._begin(call[1], events)
            if found[0] == "{":
                return text[end - 1 :]
            given.depth, given.started, given.bracketed = 1, True, True
        elif found and (step := _JSON_HEAD.search(head)):
            names_a_tool = ROLE_OF_KEY[step[1]][0] in ("action", "tool", "name")
            if names_a_tool and ROLE_OF_KEY[step[3]][0] == "input":
                self._begin(step[2], events)
        return text[end:]


def awaits_name(tokens: Tokens, text: str, pos: int) -> bool:
    """Whether a call's opener stands at `pos`, and more text could yet put a name into it."""
    start, token, name, end = tokens.after(text, pos)
    if start != pos or not token or token.role != "call" or (name and end < len(text)):
        return False
    following = tokens.after(text, end)[1]
    return not (_BODY_BEGUN.search(text, end) or (following and following.role == "call"))
