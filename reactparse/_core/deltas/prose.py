"""Letting prose flow as the answer, until something shows that the reply is a step."""

from ..engine.outcome import read_reply
from ..lexer.marks import NAME, Mark
from ..readers.settings import Settings
from ..results.events import AnswerDelta, CallDelta, Delta, Reset, ThoughtDelta
from ..results.steps import Action
from ..text.buffer import Buffer
from ..text.patterns import lazy, line_before
from .window import MAX_LABEL, Window

_NAME_AT_END = lazy(rf"(?m)^[ \t]{{0,24}}[`*\[]{{0,2}}(?:({NAME})(\s{{0,9}}))?\Z")
# Of a fence or a list, or a name: the next line will tell.
_ONLY_AN_OPENER = lazy(r"[`~]{0,9}[\w+#.-]{0,99}\s{0,9}\[?")
_MAY_BE_A_CALL = ("json", "bare", "fence", "code", "strange")
_MAY_BE_WORDS = ("action", "element")


class ProseDeltas(Window):
    """Once it is `over`, nothing more comes; if it has `ended` too, the prose was all the reply.
    The deltas stand for the reply up to `pos`.

    What may be a call, such as JSON or a block of code, is held until the engine, asked at the end
    of a line, takes it for prose. The settings must have plain_text="final".
    """

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.over = self.ended = False
        self.pos = 0
        self._showing: type[ThoughtDelta | AnswerDelta] = (
            ThoughtDelta if settings.thinking else AnswerDelta
        )
        names = settings.tools.by_name if settings.tools else ()
        self._starts = {name[:size] for name in names for size in range(len(name) + 1)}
        self._held: Buffer | None = None
        self._last_doubt = 0  # the place in it of the last mark that may begin a call
        self._next_probe = 0  # the size that the held text must have for it

    def flush(self) -> list[Delta | CallDelta]:
        return super().flush() if self._showing is ThoughtDelta else []

    def _probe(self, held: str) -> None:
        self._next_probe = len(held) + len(held) // 2 if len(held) > 400 else 0
        lines = held[self._last_doubt :].rpartition("\n")[0].strip()
        if _ONLY_AN_OPENER.fullmatch(lines):
            return
        step = read_reply(held, self._settings)
        self.over = isinstance(step, Action) and not step.guessed
        if step.format == "plain":
            self._held, self._next_probe = None, 0
            self._take(held)

    def _section(self) -> str:
        if self._cursor.reasoning:
            return "reasoning"
        return "code" if self._cursor.context.fence and not self._held else "open"

    def _limit(self) -> int:
        """A line is also held while it could be a listed tool's name."""
        line, limit = self._line, super()._limit()
        if line < 0 or not (tools := self._settings.tools) or self._cursor.reasoning:
            return limit
        text = self._cursor.text
        found = _NAME_AT_END.search(text, max(self._sent, len(text) - MAX_LABEL))
        if found and (name := found[1] or "") in (tools.by_name if found[2] else self._starts):
            self._line = line if name else self._line
            return min(limit, max(found.start() - 1, 0))
        return limit

    def _advance(self, limit: int) -> bool:
        mark = None if self.over else self._cursor.next(limit)
        if not self.over:
            self._send(mark.start if mark else limit)
        if mark and not (self.over or self._is_code(mark)):
            self._enter(mark)
        return mark is not None

    def _enter(self, mark: Mark) -> None:
        role = mark.role
        if role in ("think", "restart") and (self._held or self.answer.size):
            self._events += [Reset()] * bool(self.answer.size)  # the answer follows the reasoning
            self.pos += self._held.size if self._held else 0
            self.answer, self._held, self._next_probe = Buffer(), None, 0
        if role in ("think", "unthink", "restart", "turn") and not (self._held or self.answer.size):
            self._pass(mark, ThoughtDelta if role == "think" else AnswerDelta)
        elif role in _MAY_BE_A_CALL or (role in _MAY_BE_WORDS and (mark.tentative or mark.inline)):
            self._held = self._held or Buffer()
            self._last_doubt = self._held.size
        elif not (role == "close" or (mark.tentative and role != "final")):
            self.over, self.ended = True, role == "end" and not self._held

    def _is_code(self, mark: Mark) -> bool:
        """In the middle of a line of a block that was taken for prose, only tokens count."""
        if not mark.context.fence or self._held or not (mark.label or mark.role == "json"):
            return False
        return bool(line_before(self._cursor.text, mark.start).strip())

    def _pass(self, mark: Mark, showing: type[ThoughtDelta | AnswerDelta]) -> None:
        """The mark is markup, and a section of this kind follows it."""
        self.pos += mark.end - self._sent
        self._sent = mark.end
        self._new_line_after(mark)
        self._showing, self._private = showing, mark.opens_reasoning
        self._blank, self._space = True, []

    def _take(self, text: str) -> None:
        if self._held:
            self._held.add(text)
            if "\n" in text and self._held.size >= self._next_probe and not self.over:
                self._probe(self._held.value())
        elif not self.over:
            self.pos += len(text)
            self._show(self._showing, text)
