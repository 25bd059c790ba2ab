"""What to tell a model that sends a refused reply again: the same hint would get the same reply."""

from collections.abc import Sequence
from itertools import takewhile

from .._core.results.steps import Action, Step, Unknown
from ._form import Form
from ._history import said
from ._samples import sample_calls


def retry_hint(step: Unknown, earlier: Sequence[Step], form: Form) -> str:
    """The step's own hint, and more if it is word for word the last of the `earlier` steps."""
    parser = form.parser
    reply = said(parser, step)

    def is_the_same(last: Step) -> bool:
        return isinstance(last, Unknown) and said(parser, last) == reply

    repeats = len(list(takewhile(is_the_same, reversed(earlier))))
    if not repeats:
        return step.hint
    hint = f"{step.hint}\n{form.wording['same_reply'].format(repeats + 1)}"
    if step.reason == "bad_answer":
        return hint
    named_first = sorted(parser.tools or (), key=lambda tool: tool.name not in reply)
    call = next(sample_calls(form, named_first, repeats + 1), None)
    return f"{hint} {form.wording['like_this']}\n{form.render(Action((call,)))}" if call else hint
