"""After a reply that could not be used: what to tell the model, and what is left for the user."""

from itertools import takewhile

from .._core.parser import Parser
from .._core.results.steps import Action, Final, Unknown
from ..prompts._history import said
from ..prompts._samples import sample_calls
from ._notes import note
from ._transcript import Transcript


def retry_hint(step: Unknown, parser: Parser, transcript: Transcript) -> str:
    """The step's hint, and more if the reply is the last one again: that hint did not help."""
    reply = said(parser, step)
    repeats = len(list(takewhile(lambda last: said(parser, last) == reply, transcript.refusals())))
    if not repeats:
        return step.hint
    lines = [step.hint, note(transcript.language, "same_reply", repeats + 1)]
    if step.reason != "bad_answer" and (model := _call_to_copy(reply, repeats, parser, transcript)):
        lines.append(note(transcript.language, "like_this", model))
    return "\n".join(lines)


def _call_to_copy(reply: str, repeats: int, parser: Parser, transcript: Transcript) -> str:
    """A call of the tool that the reply names, if there is a sample of it; else of another."""
    form = transcript.form
    tools = sorted(parser.tools or (), key=lambda tool: tool.name not in reply)
    call = next(sample_calls(form, tools, repeats), None)
    return form.render(Action((call,))) if call else ""


def refused_answer(parser: Parser, transcript: Transcript) -> str | None:
    """The last refused reply that reads as an answer at all: by a guess, or as plain text."""
    lenient = parser.replace(strict=False, plain_text="final")
    steps = (lenient.parse(refused.text) for refused in transcript.refusals())
    return next((step.answer for step in steps if isinstance(step, Final)), None)
