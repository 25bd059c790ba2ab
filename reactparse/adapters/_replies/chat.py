"""The verdict on a chat reply, where plain text is the answer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..._core.results.steps import Action, Step
from .._shared import Json
from .reading import Reading, Setting
from .sorting import sort_text
from .verdict import Reply, is_among, judge, outside_reasoning


class Outcome(NamedTuple):
    """`step` is an Action, a failure that is due a hint, or None for an answer.

    `reasoning` is only what stood in the text.
    """

    step: Step | None
    content: str
    reasoning: str
    calls: list[Json]


def judge_chat(
    reply: Reply, setting: Setting, results: Sequence[str] = (), shows_thought: bool = False
) -> Outcome:
    setting = past_reasoning(setting) if reply.reasoning else setting
    reading = Reading(reply.text, setting, reply.cut_off)
    step, calls = None, list[Json]()
    is_blank = not reply.text.strip() and setting.parser.tools != ()
    if reply.calls or reading.is_call or reading.has_failed or is_blank:
        step, calls = judge(reply, setting.parser, results, reading.layout.step)
        step = step if step.text.strip() or not is_blank else None
    if reply.calls and not (reading.is_tagged or _is_repeated(reading.layout.step, step)):
        reading.is_call = reading.in_lines = False  # the words beside native calls are only words
    has_calls = bool(reply.calls) or reading.is_call
    return Outcome(step, *sort_text(reading, has_calls, shows_thought), calls)


def past_reasoning(setting: Setting) -> Setting:
    """If the server has taken out the reasoning, the content does not start inside it."""
    return replace(setting, parser=outside_reasoning(setting.parser))


def _is_repeated(written: Step, native: Step | None) -> bool:
    if not (isinstance(written, Action) and isinstance(native, Action)):
        return False
    return all(is_among(call, native.calls) for call in written.calls)
