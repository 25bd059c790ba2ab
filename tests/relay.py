"""A reply through the HTTP client's mending, whole and streamed, with no SDK and no server."""

import json

from reactparse import Parser
from reactparse.adapters.openai._chunks import Chunks
from reactparse.adapters.openai._exchange import Exchange
from reactparse.adapters.openai._request import ChatRequest


def _exchange(case, described, thinking):
    """A case that lists no tools gets those that it wants called."""
    options = {**case.get("options", {}), "thinking": thinking}
    reason = "length" if options.pop("truncated", False) else "stop"
    named = {call["tool"] or "f": 0 for call in case["want"].get("calls", ())}
    tools = [
        {"type": "function", "function": {"name": tool.name, "parameters": tool.parameters}}
        for tool in Parser(tools=case.get("tools") or [*named] or ["search"]).tools
    ]
    request = ChatRequest({"messages": [], "tools": tools}, Parser(**options), described)
    return Exchange(request, 0), reason


def _joined(messages):
    calls = [call["function"] for message in messages for call in message.get("tool_calls", ())]
    content, reasoning = (
        "".join(message.get(key) or "" for message in messages)
        for key in ("content", "reasoning_content")
    )
    return content, reasoning, calls


def whole(case, described, thinking):
    exchange, reason = _exchange(case, described, thinking)
    choice = {"message": {"content": case["text"]}, "finish_reason": reason}
    return _joined([exchange.whole({"choices": [choice]})["choices"][0]["message"]])


def streamed(case, described, thinking, pieces):
    exchange, reason = _exchange(case, described, thinking)
    chunks = Chunks(exchange)
    choices = [*({"delta": {"content": piece}} for piece in pieces), {"finish_reason": reason}]
    events = [sent for one in choices for sent in chunks.event(json.dumps({"choices": [one]}))]
    return _joined([json.loads(event)["choices"][0]["delta"] for event in events + chunks.end()])


def opens_in_reasoning(case):
    """What a user who knows the prompt would pass as `thinking`."""
    given = case.get("options", {}).get("thinking")
    if given is not None:
        return given
    first, second = (Parser(thinking=on).split(case["text"])[:2] for on in (None, False))
    return first != second and any(part.kind == "reasoning" for part in first)
