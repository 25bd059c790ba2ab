"""Quoting is not calling: a call that stands word for word in what a tool returned."""

from collections.abc import Sequence
from dataclasses import replace

from ..readers.settings import Settings
from ..results.repairs import Repairs, guess_refusal
from ..results.steps import Action, Step, Unknown
from .outcome import hint_for


def weigh_echo(step: Step, settings: Settings, results: Sequence[str]) -> Step:
    """The step, or the guess `echoed_call` if one of the tools' earlier `results` holds a call.

    A caller leaves this out for the reply that answers its hint, so a call that is meant runs.
    """
    if not isinstance(step, Action):
        return step
    for call in step.calls:
        written = step.text[slice(*call.span)]
        # A bare name, or a block of code, may well be copied from a page on purpose.
        is_a_call = call.tool in written and written.strip() != call.tool
        if is_a_call and any(written in result for result in results):
            break
    else:
        return step
    repairs = tuple(sorted({*step.repairs, "echoed_call"}))
    if not settings.strict:
        return replace(step, repairs=repairs)
    hint = hint_for(guess_refusal(Repairs(echoed_call=written), ""), step.text, settings)
    return Unknown(
        "needs_guess", hint, thought=step.thought, text=step.text, format="none", repairs=repairs
    )
