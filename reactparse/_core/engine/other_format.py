"""A call in another syntax than the parser's format is neither run nor taken for the answer."""

from ..readers.candidates import EXPLICIT, QUOTED, Candidate, failed_at
from ..results.repairs import Refusal
from .walk import Walk


def call_in_other_format(walk: Walk) -> Candidate | None:
    """After the walk: such a call, if the reply has no decision of its own but inside that call."""
    text, body, own = walk.source.text, walk.body, walk.ranking.best
    if own and not (own.calls and "<" in text[body.start : own.start]):
        return None
    only_the_body = "\n" * body.start + text[body.start : body.end]  # so that places hold
    other = Walk(only_the_body, walk.source.settings.without_format, False)
    found = other.run()
    if not found or not other.ranking.best or found.rank == QUOTED:
        return None
    if own and (found.start >= own.start or found.calls == own.calls):
        return None
    if found.failure:
        return _attempt(found, found.failure, text)
    if not found.calls or (own and found.end <= own.start):
        return None
    found.repairs.add("other_format")
    return found


def _attempt(found: Candidate, failure: Refusal, text: str) -> Candidate | None:
    """A call that is cut off, or has the wrong arguments, is still no answer."""
    is_cut = found.rank == EXPLICIT and failure.reason == "truncated"
    if not (is_cut or failure.reason == "bad_arguments"):
        return None
    refusal = Refusal("malformed", "other_format", near=text[found.start : found.start + 200])
    return failed_at(refusal, found.start)
