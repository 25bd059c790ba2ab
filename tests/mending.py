"""Asking through the mending clients and the real SDK, in all four ways."""

import asyncio
import json
import re
from types import SimpleNamespace

import openai
import pytest

from reactparse import from_dict
from reactparse.adapters.openai import async_http_client, http_client

SCHEMA = {"type": "object", "properties": {"port": {"type": "string"}}, "required": ["port"]}
TOOLS = [
    {"type": "function", "function": {"name": n, "parameters": SCHEMA}} for n in ("tide", "wind")
]
CALL = '<tool_call>{"name": "tide", "arguments": {"port": "Cork"}}</tool_call>'
BAD_CALL = CALL.replace("port", "town")
CORK = [("tide", {"port": "Cork"})]
QUESTION = {"role": "user", "content": "When?"}


def merged(responses):
    """A completion, or the chunks of one, as one outcome."""
    choices = [choice for response in responses for choice in response["choices"]]
    messages = [choice.get("message") or choice["delta"] for choice in choices]
    entries = [call for message in messages for call in message.get("tool_calls") or ()]
    assert all(re.fullmatch("[A-Za-z0-9]{9}", entry["id"]) for entry in entries)
    reasons = [choice["finish_reason"] for choice in choices if choice.get("finish_reason")]
    steps = [from_dict(message["reactparse"]) for message in messages if "reactparse" in message]
    assert len(reasons) <= 1 and len(steps) <= 1
    functions = [entry["function"] for entry in entries if "function" in entry]
    return SimpleNamespace(
        content="".join(message.get("content") or "" for message in messages),
        reasoning="".join(message.get("reasoning_content") or "" for message in messages),
        calls=[(function["name"], json.loads(function["arguments"])) for function in functions],
        entries=[{key: entry[key] for key in entry if key != "index"} for entry in entries],
        reason=reasons[0] if reasons else None,
        step=steps[0] if steps else None,
        usage=responses[-1].get("usage"),
        responses=responses,
    )


@pytest.fixture(params=["sync whole", "sync streamed", "async whole", "async streamed"], name="ask")
def ask_in_each_way(request, server):
    streamed = "streamed" in request.param

    async def asynchronously(options, arguments):
        mending = async_http_client(**options)
        async with openai.AsyncOpenAI(**server.options, http_client=mending) as client:
            response = await client.chat.completions.create(**arguments)
            return [chunk async for chunk in response] if streamed else [response]

    def ask(*replies, options=None, **arguments):
        server.run.replies, server.run.prompts = replies, []
        given = {"model": "any", "messages": [QUESTION], "tools": TOOLS, "stream": streamed}
        if request.param.startswith("async"):
            responses = asyncio.run(asynchronously(options or {}, given | arguments))
        else:
            with openai.OpenAI(
                **server.options, http_client=http_client(**options or {})
            ) as client:
                response = client.chat.completions.create(**given | arguments)
                responses = list(response) if streamed else [response]
        return merged([response.to_dict() for response in responses])

    ask.streamed = streamed
    return ask
