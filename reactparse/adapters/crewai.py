"""CrewAI, whose parser cannot be replaced: a hook tidies each reply before it is read."""

import json
import re
from dataclasses import replace
from typing import Any, SupportsIndex

from .._core.parser import Parser
from .._core.results.steps import Action, Call, Final, Step, Unknown
from ..prompts._history import thought_said
from ..prompts._stops import may_be_cut, never_reasons
from ._shared import keywords, make_parser, needs, with_tools

with needs("crewai", "crewai"):
    from crewai import hooks
    from crewai.llms.base_llm import call_stop_override
    from crewai.utilities.string_utils import sanitize_tool_name

__all__ = ["Hook", "install"]

# CrewAI finds these anywhere in a reply, even inside a JSON string.
_LABEL_COLON = re.compile(r"(Final Answer|Action[\s\d]{0,9}(?:Input[\s\d]{0,9})?|Observation):")
_STOP_WORD = "\nObservation:"


def install(parser: Parser | None = None, **options: Any) -> "Hook":
    """Tidy the replies of every agent that starts from now on. Takes a `Parser`, or its options."""
    hook = Hook(make_parser(parser, {**options, "max_calls": 1}))
    hooks.register_before_llm_call_hook(hook._hold_stop_word)
    hooks.register_after_llm_call_hook(hook)
    return hook


class Hook:
    """What `install` returns. `remove()` takes it out again, as does leaving a `with` block."""

    def __init__(self, parser: Parser) -> None:
        self._parser: Parser | None = parser

    def remove(self) -> None:
        self._parser = None  # agents keep their own copy of the list of hooks
        hooks.unregister_before_llm_call_hook(self._hold_stop_word)
        hooks.unregister_after_llm_call_hook(self)

    def __enter__(self) -> "Hook":
        return self

    def __exit__(self, *error: object) -> None:
        self.remove()

    def _hold_stop_word(self, context: Any) -> None:
        """A draft in reasoning that the prompt opened reads as a call if it is cut there.

        So a run goes without the word, unless its first reply is a call with no reasoning.
        """
        if not self._parser or self._parser._settings.thinking is not None:
            return
        if _is_react(context) and _STOP_WORD in (stop := _first_stop_words(context) or []):
            stop.remove(_STOP_WORD)

    def __call__(self, context: Any) -> str | None:
        executor = context.executor
        # A structured output is no string.
        if not self._parser or not _is_react(context) or not isinstance(context.response, str):
            return None
        tools = getattr(executor, "_parsed_tools", None) or getattr(executor, "tools", None) or []
        parser = with_tools(self._parser, tools)
        reply = _whole_reply(parser, context)
        step = _read(parser, reply)
        stop = _first_stop_words(context)
        if never_reasons([step]) and stop is not None and _STOP_WORD not in stop:
            stop.append(_STOP_WORD)
        if isinstance(step, Unknown) and _wants_json(executor):
            if data := _unlabelled_object(parser, reply):
                return _tidy(Final(data), "")
            if reply.lstrip().startswith("{"):  # the task's fields may look like a call's
                return reply
        if isinstance(step, Unknown) and not tools:
            return reply
        return _tidy(step, thought_said(parser, step))


def _is_react(context: Any) -> bool:
    """A direct call of the model is not, nor is a run with native tool calls."""
    prompt = str(context.messages[0].get("content")) if context.messages else ""
    return context.executor is not None and "Final Answer:" in prompt


def _first_stop_words(context: Any) -> list[str] | None:
    """At a run's first call, the stop words that CrewAI made for it. Never the model's own."""
    stop: list[str] | None = getattr(context.llm, "stop_sequences", None)
    return None if context.iterations or stop is getattr(context.llm, "stop", None) else stop


def _whole_reply(parser: Parser, context: Any) -> str:
    """The reply, asked for again if CrewAI's stop word may have ended it inside a value."""
    llm, reply = context.llm, str(context.response)
    stop = getattr(llm, "stop_sequences", None) or ()
    if _STOP_WORD not in stop or not may_be_cut(parser, reply, _STOP_WORD):
        return reply
    with call_stop_override(llm, [word for word in stop if word != _STOP_WORD]):
        again = llm.call(list(context.messages), from_task=context.task, from_agent=context.agent)
    return again if isinstance(again, str) else reply


def _read(parser: Parser, reply: str) -> Step:
    """CrewAI prompts with a sanitized name for each tool, and accepts the tool's own as well."""
    prompted = {sanitize_tool_name(tool.name) or tool.name: tool for tool in parser.tools or ()}
    renamed = [replace(tool, name=name) for name, tool in prompted.items()]
    step = parser.replace(tools=renamed).parse(reply)
    if isinstance(step, Unknown) and isinstance(other := parser.parse(reply), Action):
        return other
    return step


def _wants_json(executor: Any) -> bool:
    model = getattr(executor, "response_model", None) or getattr(executor, "response_format", None)
    return model is not None


def _unlabelled_object(parser: Parser, reply: str) -> str:
    """The one JSON object in a reply of plain text, or "". CrewAI checks it against its model."""
    prose = parser.replace(plain_text="final").parse(reply)
    text = prose.answer if isinstance(prose, Final) else ""
    data = text[text.find("{") : text.rfind("}") + 1]
    try:
        json.loads(data, strict=False)
    except (ValueError, RecursionError):
        return ""
    return data


class _Answer(str):
    """CrewAI splits a reply at each "Final Answer:" and keeps the last piece. This splits once."""

    __slots__ = ()

    def split(self, sep: str | None = None, maxsplit: SupportsIndex = -1) -> list[str]:
        return super().split(sep, 1 if sep == "Final Answer:" else maxsplit)


def _tidy(step: Step, thought: str) -> str:
    thought = "Thought: " + _LABEL_COLON.sub(r"\1", thought)
    if isinstance(step, Final):
        return _Answer(f"{thought}\nFinal Answer: {step.answer}")
    # Text that CrewAI cannot read becomes the answer. A call of no tool makes it ask again.
    call = (
        step.calls[0]
        if isinstance(step, Action)
        else Call("unreadable_reply", {"problem": step.hint})
    )
    encoded = _LABEL_COLON.sub(r"\1\\u003a", json.dumps(keywords(call), ensure_ascii=False))
    return f"{thought}\nAction: {call.tool}\nAction Input: {encoded}"
