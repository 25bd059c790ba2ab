"""The step that a message comes to, wherever its calls stand."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..._chat import call_of
from ..._core.engine.echoes import weigh_echo
from ..._core.parser import Parser
from ..._core.results.steps import Action, Call, Step, Unknown
from .._shared import Json, keywords, tool_call
from .places import closing_call, name_of, native_texts


@dataclass
class Reply:
    """One message as a server sent it. `calls` are its native ones, in OpenAI's shape."""

    text: str
    reasoning: str = ""
    calls: list[Json] = field(default_factory=list)
    cut_off: bool = False


class Verdict(NamedTuple):
    """`calls` are those of an Action, in OpenAI's shape. A sound native one is unchanged."""

    step: Step
    calls: list[Json]


def judge(
    reply: Reply, parser: Parser, results: Sequence[str] = (), written: Step | None = None
) -> Verdict:
    """`results` are what tools have returned: a call that is copied from one is a guess.

    `written` is the step of the reply's text, if that has been parsed.
    """
    has_nothing_else = not (reply.calls or reply.text.strip() or reply.cut_off)
    if has_nothing_else and (call := closing_call(reply.reasoning)):
        written = outside_reasoning(parser).parse(call)
    written = written or parser.parse(reply.text, truncated=reply.cut_off)
    step = weigh_echo(written, parser._settings, results)
    if reply.calls:
        return _judge_native(reply, step, parser, results)
    return Verdict(step, list(map(tool_call, step.calls)) if isinstance(step, Action) else [])


def is_among(call: Call, others: Sequence[Call]) -> bool:
    return any((call.tool, keywords(call)) == (one.tool, keywords(one)) for one in others)


def outside_reasoning(parser: Parser) -> Parser:
    return parser.replace(thinking=False) if parser._settings.thinking else parser


def _judge_native(reply: Reply, beside: Step, parser: Parser, results: Sequence[str]) -> Verdict:
    """One bad call spoils them all, as in text. `beside` is the step of the reply's text."""
    limit = parser._settings.max_calls
    reader = outside_reasoning(parser)
    if reader.format:  # the server has read that, and `native_texts` writes its own
        reader = reader.replace(format=None, thinking=False)
    if reader.tools == ():  # they were offered in a way that we cannot see
        reader = reader.replace(tools=None, default_tool=None)
    texts = native_texts(reply.calls, reply.cut_off)
    whole = "\n".join([reply.text, *texts]).strip()
    calls, entries, repairs = list[Call](), list[Json](), set[str]()
    for entry, text in list(zip(reply.calls, texts, strict=True))[:limit]:
        is_ours = entry.get("type") in (None, "function", "custom")  # not a provider's built-in
        step = reader.parse(text, truncated=reply.cut_off) if is_ours else None
        step = step and weigh_echo(step, reader._settings, results)
        if isinstance(step, Unknown):
            return Verdict(replace(step, text=whole), [])
        if isinstance(step, Action):
            calls.append(step.calls[0])
            entries.append(_mended(entry, step))
            repairs.update(step.repairs)
        else:
            calls.append(call_of(entry))
            entries.append(entry)
    # A server may read a reply's first call, and leave the next in the text.
    if isinstance(beside, Action) and beside.format == "tags":
        missed = [call for call in beside.calls if not is_among(call, calls)]
        calls += missed
        entries += map(tool_call, missed)
        repairs.update(beside.repairs if missed else ())
    action = Action(tuple(calls[:limit]), text=whole, format="tags", repairs=tuple(sorted(repairs)))
    return Verdict(action, entries[:limit])


def _mended(entry: Json, step: Action) -> Json:
    """It keeps its id, and fields such as a thought's signature."""
    call = step.calls[0]
    is_sound = not step.repairs and keywords(call) == call_of(entry).input
    if is_sound and call.tool == name_of(entry):
        return entry
    if entry.get("custom"):
        return {**entry, "custom": {**entry["custom"], "name": call.tool}}
    return {**entry, "function": tool_call(call)["function"]}
