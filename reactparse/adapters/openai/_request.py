"""A request for a chat completion: the parser for its tools, and the body to send."""

import json
from functools import lru_cache
from typing import Any

from ..._core.parser import Parser
from ..._core.results.steps import Call, Input, Unknown
from ...prompts._format import Format
from .._shared import content_text
from .._text_tools import Message, TextTools

_TOOL_FIELDS = ("tools", "tool_choice", "parallel_tool_calls")


class ChatRequest:
    """`body` is what to send. Raises ValueError or TypeError if the tools cannot be read."""

    def __init__(self, body: dict[str, Any], parser: Parser, describe_tools: bool) -> None:
        choice = body.get("tool_choice")
        tools = json.dumps(_callable_tools(body.get("tools") or [], choice))
        self.parser = _parser_with(parser, tools, body.get("parallel_tool_calls") is False)
        self.wants_json = "json" in (body.get("response_format") or {}).get("type", "")
        messages = [_without_step(message) for message in body["messages"]]
        self.body = {**body, "messages": messages}
        self._writer, self.is_prompted = None, describe_tools
        if describe_tools:
            style = "code" if self.parser._grammar.default_tool else "lines"
            self._writer = TextTools(Format.for_parser(self.parser, style))
            self.body = {key: value for key, value in body.items() if key not in _TOOL_FIELDS}
            self.body["messages"] = self._as_text(self._writer, messages, _must_call(choice))

    def ask_again(self, step: Unknown) -> None:
        hint = self._writer.form.line("observation", step.hint) if self._writer else step.hint
        turns = [{"role": "assistant", "content": step.text}, {"role": "user", "content": hint}]
        self.body = {**self.body, "messages": [*self.body["messages"], *turns]}

    def _as_text(
        self, writer: TextTools, messages: list[Message], must_call: bool
    ) -> list[Message]:
        tools, turns = self.parser.tools, []
        for message in messages:
            role, content = message.get("role"), message.get("content")
            calls = [_call(call) for call in message.get("tool_calls") or ()]
            if role == "tool":
                message = writer.observation(content or "")
            elif calls or (tools and role == "assistant"):
                message = writer.reply(content_text(content), calls)
            turns.append(message)
        turns = writer.joined(turns)
        if not tools:
            return turns
        own = []  # many chat templates take one system message, at the start
        while turns and turns[0].get("role") in ("system", "developer"):
            own.append(content_text(turns.pop(0).get("content")))
        system = writer.system("\n\n".join(own), tools, writer.form.wording.must_call * must_call)
        return [{"role": "system", "content": system}, *writer.examples(tools), *turns]


def _callable_tools(tools: list[Any], choice: Any) -> list[Any]:
    """The functions that `tool_choice` leaves."""
    functions = [] if choice == "none" else [tool for tool in tools if "function" in tool]
    if not isinstance(choice, dict):
        return functions
    chosen = choice.get("allowed_tools", {}).get("tools", [choice])
    names = [tool["function"]["name"] for tool in chosen if "function" in tool]
    return [tool for tool in functions if tool["function"]["name"] in names]


def _must_call(choice: Any) -> bool:
    if isinstance(choice, dict):
        return bool(choice.get("allowed_tools", {}).get("mode", "required") == "required")
    return bool(choice == "required")


@lru_cache(maxsize=32)
def _parser_with(parser: Parser, tools: str, one_call: bool) -> Parser:
    changed = {"tools": (listed := json.loads(tools)), "plain_text": "final"}
    if parser._grammar.default_tool not in (tool["function"].get("name") for tool in listed):
        changed["default_tool"] = None
    return parser.replace(**changed, **({"max_calls": 1} if one_call else {}))


def _without_step(message: Message) -> Message:
    """A message that we gave out comes back with our field, which a strict server refuses."""
    return {key: value for key, value in message.items() if key != "reactparse"}


def _call(entry: dict[str, Any]) -> Call:
    function = entry.get("function") or entry.get("custom") or {}
    given: Input = function.get("arguments") or function.get("input") or {}
    try:
        decoded = json.loads(given) if isinstance(given, str) else given
    except ValueError:
        decoded = given
    return Call(function.get("name", ""), decoded if isinstance(decoded, dict) else given)
