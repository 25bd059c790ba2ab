"""Worked examples. The built-in ones call the user's own tools, since small models copy them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from .._core.results.steps import Action, Call, Final
from .._core.tools.defining.definitions import Tool
from .._core.trace import Turn
from ._form import Form
from ._samples import sample_calls
from ._texts import SAMPLE_CODE

Message = dict[str, str]
_MOST_TOOLS = 3
_RESULTS = ("391", "648", "207", "825", "173", "564")  # one for each example
_LONGEST_SUMMARY = 100


@dataclass(frozen=True, slots=True)
class Example:
    """A worked example: a question, and the turns that answer it."""

    question: str
    turns: Sequence[Turn]


def built_in_examples(form: Form, tools: Sequence[Tool] | None) -> list[Example]:
    """With `tools` None, they are listed elsewhere in the prompt, and none can be shown."""
    if form.style == "code" and (tools is None or tools):
        return _code_examples(form)
    if not tools:
        answer = Final(form.wording["easy_answer"], thought=form.wording["easy_thought"])
        return [Example(form.wording["easy_question"], [Turn(answer)])]
    by_name = {tool.name: tool for tool in tools}
    orders = list(islice(sample_calls(form, tools), _MOST_TOOLS))
    asked = [(_order(by_name[call.tool], call), call) for call in orders]
    # A small model learns a tool's keys from a second example, with other words and values.
    for call in sample_calls(form, [by_name[call.tool] for call in orders], turn=1):
        if call not in orders:
            name, values = call.tool.replace("_", " "), ", ".join(values_in(call.input))
            asked.append((form.wording["asking"].format(name, values), call))
    return [_example(form, *one, result) for one, result in zip(asked, _RESULTS, strict=False)]


def _code_examples(form: Form) -> list[Example]:
    """There is a sample only for the languages that we know."""
    code = SAMPLE_CODE.get(form.code_language)
    if not code:
        return []
    return [_example(form, form.wording["calculation"], Call(form.default_tool, code), _RESULTS[0])]


def _example(form: Form, question: str, call: Call, result: str) -> Example:
    action = Action((call,), thought=form.wording["plan"].format(call.tool))
    answer = Final(result, thought=form.wording["enough"])
    return Example(question, [Turn(action, result), Turn(answer)])


def _order(tool: Tool, call: Call) -> str:
    """As in "Give the time of high water: Lisbon". It holds the values, as a real one does."""
    summary = tool.description.strip().partition("\n")[0].partition(". ")[0].rstrip(".。")
    if not summary or len(summary) > _LONGEST_SUMMARY:
        summary = tool.name.replace("_", " ")
    values = ", ".join(values_in(call.input))
    return f"{summary}: {values}" if values else f"{summary}."


def values_in(given: object) -> list[str]:
    """The strings and numbers of a call's input."""
    if isinstance(given, dict):
        given = list(given.values())
    if isinstance(given, list):
        return [value for item in given for value in values_in(item)]
    return [str(given)] if type(given) in (str, int, float) else []


def example_messages(form: Form, tools: Sequence[Tool] | None) -> list[Message]:
    return as_messages(form, built_in_examples(form, tools))


def as_messages(form: Form, examples: Iterable[Example]) -> list[Message]:
    messages = []
    for example in examples:
        messages.append({"role": "user", "content": form.line("question", example.question)})
        for turn in example.turns:
            messages.append({"role": "assistant", "content": form.render(turn.step)})
            if turn.observation is not None:
                seen = form.line("observation", turn.observation)
                messages.append({"role": "user", "content": seen})
    return messages
