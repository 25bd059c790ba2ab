"""What a reader finds: names and inputs as written, for the engine to judge."""

from typing import Any

from ..lexer.marks import Mark
from ..results.repairs import Refusal, Repairs
from ..results.steps import Call, Input

Literals = dict[str | int, tuple[Any, str]]  # each argument's value and text, by name or position

# A decision gives way to a later one of a better rank, until an observation follows it.
EXPLICIT = 0  # a label that starts a line, or a model's tag
ASIDE = 1  # the same in mid-line, in a blockquote or in a fenced example
IMPLICIT = 2  # an everyday label, or a step with no label
QUOTED = 3  # a call inside a sentence


def rank_of(mark: Mark, confirmed: bool = False) -> int:
    """`confirmed` says that what follows an everyday word has shown it to be a label."""
    label = mark.label
    if not label:
        tagged = mark.token or mark.role == "element"
        return IMPLICIT if not tagged else ASIDE if mark.context.example else EXPLICIT
    if label.everyday and not confirmed:
        return IMPLICIT
    return ASIDE if mark.inline or mark.context.example or label.ornament[:1] == ">" else EXPLICIT


class Written:
    """One call. `raw` is its input as written, and `arguments` the same one by one.

    `value` is the input where the syntax has settled it; None leaves that to the engine.
    `in_code` says that the input stood in round brackets, where text has quotes.
    """

    __slots__ = ("arguments", "in_code", "name", "raw", "span", "value")

    def __init__(
        self,
        name: str,
        raw: str,
        span: tuple[int, int],
        value: Input | None = None,
        arguments: Literals | None = None,
    ) -> None:
        self.name, self.raw, self.span = name, raw, span
        self.value, self.arguments = value, arguments
        self.in_code = False


class Candidate:
    """Calls as `written`, an `answer` or a `failure`, up to `end`. With none, it is text to pass.

    `closed` says that its own closer or a later mark ends it, so it was not cut off. `is_list` says
    that its calls stand in one list, and `in_example` that it stands in a fence after prose.
    """

    __slots__ = (
        *("answer", "below", "calls", "closed", "decides", "end", "failure", "format", "rank"),
        *("distinct", "in_example", "is_list", "repairs", "start", "thought", "written"),
    )
    calls: list[Call]  # what the engine makes of `written`
    distinct: list[Call]  # the same, less the repeats within one list

    def __init__(
        self, format: str, found: list[Written] | str, end: int, closed: bool, repairs: Repairs
    ) -> None:
        self.format = format
        self.end = end
        self.closed = closed
        self.repairs = repairs
        self.written: list[Written] = [] if type(found) is str else found  # type: ignore[assignment]
        self.answer = found if type(found) is str else None
        self.decides = found != []
        self.start = self.rank = -1  # unless a reader knows better, they are the mark's
        self.thought = ""
        self.is_list = self.in_example = False
        self.failure: Refusal | None = None
        self.below: tuple[str, int] | None = None  # a block right under the last call, and its end


def passed(end: int) -> Candidate:
    """No decision, and no mark before `end` counts."""
    return Candidate("none", [], end, True, Repairs())


def failed(refusal: Refusal, end: int, rank: int = -1) -> Candidate:
    candidate = passed(end)
    candidate.failure, candidate.rank = refusal.with_traceback(None), rank
    candidate.decides, candidate.calls, candidate.distinct = True, [], []
    return candidate


def failed_at(refusal: Refusal, pos: int) -> Candidate:
    """A failure that is the reply's decision, and starts and ends at `pos`."""
    candidate = failed(refusal, pos, EXPLICIT)
    candidate.start = pos
    return candidate
