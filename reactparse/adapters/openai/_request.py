"""A request for a chat completion: the parser for its tools, and the body to send."""

import json
from functools import cached_property, lru_cache
from typing import Any

from ..._chat import call_of
from ..._core.parser import Parser
from ..._core.results.steps import Unknown
from ...prompts._examples import example_messages
from ...prompts._form import Form
from .._replies.reading import Setting
from .._shared import Json, content_text
from .._text_tools import Message, earlier_reply, observation, system_text, with_results_joined
from ._history import as_the_server_gave_it, in_order_of_calls, without_reasoning

_TOOL_FIELDS = ("tools", "tool_choice", "parallel_tool_calls")
_ONE_INPUT = {"type": "object", "properties": {"input": {"type": "string"}}, "required": ["input"]}


class ChatRequest:
    """`body` is what to send. Raises ValueError or TypeError if the tools cannot be read."""

    def __init__(self, body: dict[str, Any], parser: Parser, describe_tools: bool) -> None:
        choice = body.get("tool_choice")
        offered = _callable_tools(body.get("tools") or [], choice)
        self._custom = {_name(tool) for tool in offered if "custom" in tool}
        tools = json.dumps(list(map(_as_function, offered)))
        self.parser = _parser_with(parser, tools, body.get("parallel_tool_calls") is False)
        wants_json = "json" in (body.get("response_format") or {}).get("type", "")
        self.setting = Setting(self.parser, describe_tools, wants_json)
        self.must_call = bool(offered) and _must_call(choice)
        messages = list(map(as_the_server_gave_it, body["messages"]))
        self.results = [content_text(m.get("content")) for m in messages if m.get("role") == "tool"]
        self.body = {**body, "messages": messages}
        if describe_tools:
            self.body = {key: value for key, value in body.items() if key not in _TOOL_FIELDS}
            self.body["messages"] = self._as_text(in_order_of_calls(messages))

    @cached_property
    def _form(self) -> Form:
        return Form(self.parser, "code" if self.parser._settings.default_tool else "lines")

    def ask_again(self, step: Unknown) -> None:
        hint = self._form.line("observation", step.hint) if self.setting.prompted else step.hint
        turns = [{"role": "assistant", "content": step.text}, {"role": "user", "content": hint}]
        self.body = {**self.body, "messages": [*self.body["messages"], *turns]}

    def missing_call(self, text: str) -> Unknown:
        """For an answer where `tool_choice` demands a call."""
        demand = self._form.wording["must_call"]
        names = ", ".join(tool.name for tool in self.parser.tools or ())
        return Unknown("no_decision", f"{demand} ({names})", text=text, format="none")

    def drop_reasoning(self) -> bool:
        """Whether there was any. A stored history may hold ours, from another process."""
        before = self.body["messages"]
        self.body = {**self.body, "messages": list(map(without_reasoning, before))}
        return bool(self.body["messages"] != before)

    def as_offered(self, call: Json) -> Json:
        """A `custom` tool takes its input as plain text."""
        name = _name(call)
        if name not in self._custom or "custom" in call:
            return call
        custom = {"name": name, "input": json.loads(call["function"]["arguments"])["input"]}
        return {"id": call["id"], "type": "custom", "custom": custom}

    def _as_text(self, messages: list[Message]) -> list[Message]:
        form, tools, turns = self._form, self.parser.tools, []
        for message in messages:
            role, content = message.get("role"), message.get("content")
            calls = [call_of(call) for call in message.get("tool_calls") or ()]
            if role == "tool":
                message = observation(form, content or "")
            elif calls or (tools and role == "assistant"):
                message = earlier_reply(form, content_text(content), calls)
            turns.append(message)
        turns = with_results_joined(turns)
        if not tools:
            return turns
        own = []  # many chat templates take one system message, at the start
        while turns and turns[0].get("role") in ("system", "developer"):
            own.append(content_text(turns.pop(0).get("content")))
        system = system_text(
            form, "\n\n".join(own), tools, form.wording["must_call"] * self.must_call
        )
        return [{"role": "system", "content": system}, *example_messages(form, tools), *turns]


def _callable_tools(tools: list[Any], choice: Any) -> list[Any]:
    """The functions and `custom` tools that `tool_choice` leaves."""
    named = [] if choice == "none" else [tool for tool in tools if _name(tool) is not None]
    if not isinstance(choice, dict):
        return named
    chosen = list(map(_name, choice.get("allowed_tools", {}).get("tools", [choice])))
    return [tool for tool in named if _name(tool) in chosen]


def _name(tool: Json) -> Any:
    return (tool.get("function") or tool.get("custom") or {}).get("name")


def _as_function(tool: Json) -> Json:
    if "custom" not in tool:
        return tool
    custom = tool["custom"]
    grammar = (custom.get("format") or {}).get("grammar", {}).get("definition")
    about = [custom.get("description"), grammar and f"The input follows this grammar: {grammar}"]
    function = {"name": custom["name"], "description": "\n".join(filter(None, about))}
    return {"type": "function", "function": {**function, "parameters": _ONE_INPUT}}


def _must_call(choice: Any) -> bool:
    if isinstance(choice, dict):
        return bool(choice.get("allowed_tools", {}).get("mode", "required") == "required")
    return bool(choice == "required")


@lru_cache(maxsize=32)
def _parser_with(parser: Parser, tools: str, one_call: bool) -> Parser:
    changed = {"tools": (listed := json.loads(tools)), "plain_text": "final"}
    if parser._settings.default_tool not in (tool["function"].get("name") for tool in listed):
        changed["default_tool"] = None
    return parser.replace(**changed, **({"max_calls": 1} if one_call else {}))
