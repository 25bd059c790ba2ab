"""The step that a message comes to, wherever its calls stand, and in a chat its content too."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..._chat import call_of
from ..._core.engine.echoes import weigh_echo
from ..._core.parser import Parser
from ..._core.results.steps import Action, Call, Step, Unknown
from .._shared import Json, keywords, tool_call
from .places import closing_call, name_of, native_texts
from .reading import Reading, Setting
from .sorting import sort_text


@dataclass
class Reply:
    """One message as a server sent it. `calls` are its native ones, in OpenAI's shape."""

    text: str
    reasoning: str = ""
    calls: list[Json] = field(default_factory=list)
    cut_off: bool = False


def judge(
    reply: Reply, parser: Parser, results: Sequence[str] = (), written: Step | None = None
) -> tuple[Step, list[Json]]:
    """The step, and its calls in OpenAI's shape. A sound native one is unchanged.

    `results` are what tools have returned: a call that is copied from one is a guess.
    `written` is the step of the reply's text, if that has been parsed.
    """
    has_nothing_else = not (reply.calls or reply.text.strip() or reply.cut_off)
    if has_nothing_else and (call := closing_call(reply.reasoning)):
        written = outside_reasoning(parser).parse(call)
    written = written or parser.parse(reply.text, truncated=reply.cut_off)
    step = weigh_echo(written, parser._settings, results)
    if reply.calls:
        return _judge_native(reply, step, parser, results)
    return step, list(map(tool_call, step.calls)) if isinstance(step, Action) else []


def _is_among(call: Call, others: Sequence[Call]) -> bool:
    return any((call.tool, keywords(call)) == (one.tool, keywords(one)) for one in others)


def outside_reasoning(parser: Parser) -> Parser:
    return parser.replace(thinking=False) if parser._settings.thinking else parser


def _judge_native(
    reply: Reply, beside: Step, parser: Parser, results: Sequence[str]
) -> tuple[Step, list[Json]]:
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
            return replace(step, text=whole), []
        if isinstance(step, Action):
            calls.append(step.calls[0])
            entries.append(_mended(entry, step))
            repairs.update(step.repairs)
        else:
            calls.append(call_of(entry))
            entries.append(entry)
    # A server may read a reply's first call, and leave the next in the text.
    if isinstance(beside, Action) and beside.format == "tags":
        missed = [call for call in beside.calls if not _is_among(call, calls)]
        calls += missed
        entries += map(tool_call, missed)
        repairs.update(beside.repairs if missed else ())
    action = Action(tuple(calls[:limit]), text=whole, format="tags", repairs=tuple(sorted(repairs)))
    return action, entries[:limit]


def _mended(entry: Json, step: Action) -> Json:
    """It keeps its id, and fields such as a thought's signature."""
    call = step.calls[0]
    is_sound = not step.repairs and keywords(call) == call_of(entry).input
    if is_sound and call.tool == name_of(entry):
        return entry
    if entry.get("custom"):
        return {**entry, "custom": {**entry["custom"], "name": call.tool}}
    return {**entry, "function": tool_call(call)["function"]}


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
    return all(_is_among(call, native.calls) for call in written.calls)
