"""The reply as readers see it. Nothing here changes, but for the budgets of work and of marks."""

from typing import TYPE_CHECKING, Any

from ..json.reader import JSONReader, Places
from ..json.strings import JSONError
from ..lexer.marks import ANSWER_TEXT, INPUT_TEXT, Context, Mark
from ..lexer.payloads import Payload
from ..results.repairs import MAX_MARKS, LimitReached, Refusal, Repairs
from ..text.patterns import around, lazy, line_before, skip_space, skip_space_back
from .settings import Settings

if TYPE_CHECKING:
    from ..tools.parameters import Parameters

_CLOSING_FENCE = lazy(r"(?:``+|~~~+)(?![^\s<])")


class Source:
    __slots__ = (
        "_budget",
        "_json",
        "lexer",
        "marks_left",
        "settings",
        "text",
        "tokens",
        "vocabulary",
    )

    def __init__(self, text: str, settings: Settings) -> None:
        self.text = text
        self.settings = settings
        self.lexer, self.vocabulary = settings.lexer, settings.vocabulary
        self.tokens = self.lexer.tokens
        self.marks_left: float = MAX_MARKS
        self._json: JSONReader | None = None
        # Readers may look ahead and give up. This bounds the sum, whatever the text.
        self._budget = 12 * len(text) + 10_000

    def spend(self, characters: int) -> None:
        self._budget -= characters
        if self._budget < 0:
            raise LimitReached("malformed")

    def count_marks(self, marks: int = 1) -> None:
        self.marks_left -= marks
        if self.marks_left < 0:
            raise LimitReached("too_long", "too_many_marks", limit=MAX_MARKS)

    def parameters_of(self, tool: str) -> "Parameters | None":
        return self.settings.tools.parameters(tool) if self.settings.tools else None

    def ends(self, pos: int) -> bool:
        """Whether a payload can be over at `pos`: only a label, a closer or nothing follows."""
        text = self.text
        start = skip_space(text, pos)
        if start == len(text) or _CLOSING_FENCE.match(text, start):
            return True
        if not text[start].isalnum() and (token := self.tokens.after(text, start)[1]):
            return token.role != "code"
        line = text.rfind("\n", pos, start) + 1
        if not line:
            return False
        if label := self.settings.vocabulary.label_at(text, line):
            return not (label.lower and (label.everyday or label.ornament == " "))
        return len(text) - line < 60 and self.stub_from(pos) <= start

    def stub_from(self, start: int, ornament: str = "") -> int:
        """Where the last line begins if it is what a stop word left behind, else the end."""
        text = self.text
        end = skip_space_back(text, len(text))
        line = text.rfind("\n", max(start, end - 40), end) + 1
        last = text[line:end] if line else ""
        stub = last and (last == ornament == "**" or self.settings.vocabulary.is_stub(last))
        return line if stub else len(text)

    def payload(
        self, opener: Mark, context: Context, start: int, answer: bool, repairs: Repairs
    ) -> tuple[int, Mark | None]:
        """The end of the plain text from `start`, less white space, and the mark that ends it."""
        text = self.text
        ornament = opener.label.ornament if opener.label else ""
        if not self.lexer.next(text, start, len(text), ANSWER_TEXT if answer else INPUT_TEXT):
            self.spend(len(text) - start)
            return max(start, skip_space_back(text, self.stub_from(start, ornament))), None
        payload = Payload(self.lexer, opener, context, start, answer)
        mark = payload.end(text)
        self.spend(payload.searched - start)
        self.count_marks(payload.marks)
        if payload.unfinished:
            raise Refusal("truncated")
        for doubt in payload.doubts:
            repairs.add(doubt, around(text, mark.start) if mark else "")
        if payload.in_fence and not (mark or answer):
            repairs.add("open_quote", text[-40:])
        if mark or payload.in_fence:
            end = mark.start if mark else len(text)
        else:
            end = self.stub_from(start, ornament)
        return max(start, skip_space_back(text, end)), mark

    @property
    def json(self) -> JSONReader:
        if not self._json:
            quote = self.settings.format.quote if self.settings.format else ""
            self._json = JSONReader(self.text, self.settings.max_depth, self.ends, quote=quote)
        return self._json

    def read_json(
        self, pos: int, places: Places | None = None, always: bool = True
    ) -> tuple[Any, int, Repairs]:
        """The value at `pos`, its end and its repairs, as `JSONReader.read` finds them."""
        reader = self._json or self.json
        try:
            value, end = reader.read(pos, places, always)
        except JSONError as error:
            self.charge(error, pos)
            raise
        self.spend(end - pos)
        return value, end, reader.repairs

    def charge(self, error: JSONError, start: int) -> None:
        """Account for a read from `start` that failed."""
        if error.reason == "too_deep":
            raise LimitReached("too_deep")
        self.spend(3 * (error.pos - start))  # the tolerant reader is slower than a search


def json_refusal(text: str, error: JSONError) -> Refusal:
    if error.reason == "truncated":
        return Refusal("truncated")
    near = line_before(text, error.pos)[-20:] + text[error.pos : error.pos + 20]
    return Refusal("malformed", "bad_json", problem=error.problem, near=near.partition("\n")[0])
