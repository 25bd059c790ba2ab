"""The caller's own readers: regexes and functions, shown the reply outside its reasoning."""

import re
from collections.abc import Callable, Iterator

from ..lexer.marks import ANSWER_TEXT
from ..results.repairs import Refusal, Repairs
from ..results.steps import Action, Final, Step, Unknown
from .candidates import Candidate, Written
from .prose import Body, read_groups
from .source import Source


def read_rules(source: Source, body: Body) -> Candidate | None:
    for rule in source.settings.rules:
        for start, end in _outside_reasoning(body):
            if isinstance(rule, re.Pattern):
                candidate = _by_pattern(source, rule, start, end, body.end)
            else:
                candidate = _by_function(source, rule, start, end)
            if candidate:
                return candidate
    return None


def _outside_reasoning(body: Body) -> Iterator[tuple[int, int]]:
    pos = body.start
    for start, end in body.reasoning:
        yield pos, start
        pos = end
    yield pos, body.end


def _by_pattern(
    source: Source, rule: re.Pattern[str], start: int, end: int, stop: int
) -> Candidate | None:
    """A match must start before `end`, but its payload may hold what looks like reasoning."""
    text = source.text[start:stop]
    source.spend(len(text) // 8)
    found = rule.search(text)
    if not found or start + found.start() >= max(end, start + 1):
        return None
    span = start + found.start(), start + found.end()
    candidate = read_groups(source, "rule", found.groupdict(), span)
    last = max(found.end(group) for group in rule.groupindex)
    candidate.closed = candidate.closed or bool(text[last : found.end()].strip())
    return candidate


def _by_function(
    source: Source, rule: Callable[[str], Step | None], start: int, end: int
) -> Candidate | None:
    """A function's step, which is held to the parser's tools and limits like any other."""
    text = source.text
    step = rule(text[start:end])
    if step is None:
        return None
    if isinstance(step, Unknown):
        raise Refusal(step.reason, "malformed", own_hint=step.hint)
    if not isinstance(step, (Action, Final)) or (isinstance(step, Action) and not step.calls):
        raise TypeError(f"a rule must return Action, Final, Unknown or None, not {step!r:.60}")
    if step.text and text.startswith(step.text, start):
        end = start + len(step.text)
    elif (tail := _first_observation(source, start, end)) < end and rule(text[start:tail]) == step:
        end = start + len(text[start:tail].rstrip())
    found: list[Written] | str
    if isinstance(step, Final):
        found = step.answer
    else:
        found = [Written(call.tool, call.raw, (start, end), call.input) for call in step.calls]
    candidate = Candidate("rule", found, end, end < len(text), Repairs.of(*step.repairs))
    candidate.start, candidate.thought = start, step.thought
    return candidate


def _first_observation(source: Source, pos: int, stop: int) -> int:
    while mark := source.lexer.next(source.text, pos, stop, ANSWER_TEXT):
        if mark.role == "observation" and not mark.tentative:
            return mark.start
        pos = mark.end
    return stop
