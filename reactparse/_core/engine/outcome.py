"""From the winning decision to the step: truncation, strictness, and what is left over."""

from typing import NamedTuple

from ..readers.candidates import IMPLICIT, Candidate, failed_at
from ..readers.settings import Settings
from ..results.hints import write_hint
from ..results.repairs import GUESSES, LimitReached, Refusal, guess_refusal
from ..results.steps import Action, Final, Step, Unknown
from ..text.patterns import skip_space, skip_space_back
from .intent import weigh_intent
from .other_format import call_in_other_format
from .surroundings import awaits_more, ends_in_closer, ends_the_turn, judge_leftover, kept_end
from .walk import Walk


def read_reply(text: str, settings: Settings, truncated: bool = False) -> Step:
    walk = Walk(text, settings, truncated)
    return step_of(walk, decision_of(walk), truncated)


class Probe(NamedTuple):
    """`step` is the step of the whole reply, if more text could not change it.

    Without one, `is_over` says that only a lone closer of reasoning could.
    """

    step: Step | None
    is_over: bool = False


def probe_reply(text: str, settings: Settings, early: bool) -> Probe:
    """What the start of a reply says of its step. Without `early`, only a limit settles it."""
    walk = Walk(text, settings, True)
    decision = decision_of(walk)
    if isinstance(decision.failure, LimitReached):
        if decision.failure.reason == "malformed":  # a longer text has a larger budget of work
            return Probe(None)
        step = read_reply(text, settings)  # which may stop before the limit, in a string left open
        is_final = isinstance(step, Unknown) and step.reason in ("too_long", "too_deep")
        return Probe(step if is_final else None)
    stop = walk.ranking.stop
    if (
        not (early and stop and _is_over(walk, decision))
        or walk.met_open
        or awaits_more(text, stop)
    ):
        return Probe(None)
    if walk.knows_reasoning or (stop.role == "end" and stop.token):
        return Probe(step_of(walk, decision, False))
    return Probe(None, is_over=True)


def decision_of(walk: Walk) -> Candidate:
    """Runs the walk. With no decision, the failure that says why starts at the body's end."""
    settings = walk.source.settings
    try:
        if len(walk.source.text) > settings.max_chars:
            raise LimitReached("too_long", limit=settings.max_chars)
        best = walk.run()
        if settings.format and not walk.in_reasoning and not (best and best.format == "rule"):
            best = call_in_other_format(walk) or best
    except (LimitReached, RecursionError) as error:  # the latter only with a huge max_depth
        limit = error if isinstance(error, LimitReached) else LimitReached("too_deep")
        return failed_at(limit, 0)
    return best or failed_at(_why_no_decision(walk), walk.body.end)


def _why_no_decision(walk: Walk) -> Refusal:
    blank = skip_space(walk.source.text, walk.body.start) >= walk.body.end
    if walk.in_reasoning or (blank and walk.reasoned >= 0):
        return Refusal("truncated" if walk.in_reasoning else "no_decision", "only_reasoning")
    return Refusal("empty" if blank else "no_decision")


def _is_over(walk: Walk, decision: Candidate) -> bool:
    """Whether a mark has ended the turn, and left nothing open before it."""
    cut = decision.failure.reason == "truncated" if decision.failure else not decision.closed
    return walk.ranking.stop is not None and not cut


def step_of(walk: Walk, decision: Candidate, truncated: bool) -> Step:
    text, repairs = walk.source.text, decision.repairs
    thought = walk.thoughts.before(decision.start)
    if 0 <= walk.reasoned <= decision.start:
        repairs.add("reasoning")
    step: Step
    try:
        if decision.failure:
            raise _named_failure(walk, decision, decision.failure, truncated)
        if decision.thought:
            thought = f"{thought}\n{decision.thought}".strip()
        end = _accepted_end(walk, decision, truncated)
    except Refusal as refusal:
        hint = refusal.fields.pop("own_hint", "") or hint_for(refusal, text, walk.source.settings)
        step = Unknown(refusal.reason, str(hint), text=text, format="none")
    else:
        step = Action(tuple(decision.calls)) if decision.calls else Final(decision.answer or "")
        step.text, step.format = text[:end], decision.format
    step.thought, step.repairs = thought, tuple(sorted(repairs)) if repairs else ()
    if log := walk.log:
        detail = step.reason if isinstance(step, Unknown) else step.format
        log.debug("result: %s (%s), repairs: %s", step.kind, detail, step.repairs)
    return step


def _named_failure(walk: Walk, decision: Candidate, failure: Refusal, truncated: bool) -> Refusal:
    """`truncated` is for a reply that ends early, and not for one that ends in its closer."""
    if isinstance(failure, LimitReached):
        return failure
    if truncated and (not walk.ranking.best or not _is_over(walk, decision)):
        return failure if failure.reason == "truncated" else Refusal("truncated")
    if failure.hint == "truncated" and not truncated and ends_in_closer(walk.source):
        return Refusal("malformed", "left_open")
    return failure


def _accepted_end(walk: Walk, decision: Candidate, truncated: bool) -> int:
    """Where the text ends that belongs in the history. Refuses a decision that must not be used."""
    text, settings, repairs = walk.source.text, walk.source.settings, decision.repairs
    if truncated and (not decision.closed or "call_in_reasoning" in repairs):
        raise Refusal("truncated")
    end, rest = decision.end, len(text) if walk.ranking.rest is None else walk.ranking.rest
    if end < len(text) and end < (last := skip_space_back(text, len(text))):
        if decision.format != "rule" and len(decision.calls) != settings.max_calls:
            judge_leftover(decision, walk.source, rest, truncated)
        if (end := kept_end(text, end)) < last and not ends_the_turn(walk.source, end):
            repairs.add("dropped_tail")
    if decision.calls and decision.format != "rule":
        weigh_intent(decision, walk.source, walk.body, rest)
    if settings.plain_text == "final" and decision.format == "lines" and decision.rank == IMPLICIT:
        if decision.answer and _follows_prose(walk, decision):
            repairs.add("loose_label")  # all of the reply could be the answer
    if settings.strict and not GUESSES.isdisjoint(repairs):
        raise guess_refusal(repairs, text[decision.start : decision.end])
    return end


def _follows_prose(walk: Walk, decision: Candidate) -> bool:
    return not walk.body.labelled and skip_space(walk.source.text, walk.body.start) < decision.start


def hint_for(refusal: Refusal, text: str, settings: Settings) -> str:
    names = list(settings.tools.by_name) if settings.tools else []
    return write_hint(
        refusal, text, settings.dialect, names, settings.default_tool, settings.format
    )
