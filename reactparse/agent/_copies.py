"""A step that the model only copied, from a tool's result or an example, is asked about once."""

from collections.abc import Sequence
from dataclasses import replace

from .._core.engine.echoes import weigh_echo
from .._core.results.steps import Action, Call, Final, Step
from ..prompts._examples import Example, values_in
from ._notes import note
from ._replies import refused
from ._transcript import Transcript


def weigh_copies(step: Step, examples: Sequence[Example], transcript: Transcript) -> Step:
    step = _weigh_quotes(step, transcript)
    is_strict = transcript.form.parser._settings.strict
    return _weigh_example(step, examples, transcript) if is_strict else step


def _weigh_quotes(step: Step, transcript: Transcript) -> Step:
    """A call that was refused as quoted runs if it is written again. Another quote does not."""
    if not isinstance(step, Action):
        return step
    quoted = transcript.refused_for("echoed_call")
    fresh = tuple(call for call in step.calls if step.text[slice(*call.span)] not in quoted)
    settings = transcript.form.parser._settings
    weighed = weigh_echo(replace(step, calls=fresh), settings, transcript.tool_results())
    return replace(weighed, calls=step.calls) if isinstance(weighed, Action) else weighed


def _weigh_example(step: Step, examples: Sequence[Example], transcript: Transcript) -> Step:
    """Refuse an example's own call or answer, if it has a value that nobody has mentioned."""
    if transcript.refused_for("example"):
        return step
    if all(map(transcript.mentions, _copied_values(step, examples))):
        return step
    hint = note(transcript.form.language, "copied", transcript.question[:200])
    return refused(step, "needs_guess", hint, tuple(sorted({*step.repairs, "example"})))


def _copied_values(step: Step, examples: Sequence[Example]) -> list[str]:
    values = []
    for example in examples:
        shown, result = example.turns[0].step, example.turns[0].observation
        if isinstance(step, Final) and step.answer == result:
            values.append(step.answer)
        if isinstance(step, Action) and isinstance(shown, Action):
            if any(_is_same(call, shown.calls[0]) for call in step.calls):
                values += values_in(shown.input)
    return values


def _is_same(call: Call, shown: Call) -> bool:
    return call.tool == shown.tool and shown.input in (call.input, call.arguments)
