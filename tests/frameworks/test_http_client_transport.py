"""The request leaves as it came, and no failure on the way loses a reply."""

import asyncio
import socket
import uuid

import openai
import pytest
from chat_server import Reply
from mending import BAD_CALL, CALL, CORK, QUESTION, TOOLS, ask_in_each_way, merged  # noqa: F401

from reactparse.adapters.openai import async_http_client, http_client

ARGUMENTS = {"model": "any", "messages": [{"role": "user", "content": "Wänn?"}], "tools": TOOLS}


def test_the_bytes_of_a_request_are_the_sdks_own(server):
    server.run.replies = [CALL]
    for client in (None, http_client()):
        with openai.OpenAI(**server.options, http_client=client) as sdk:
            sdk.chat.completions.create(**ARGUMENTS)
    assert server.bodies[0] == server.bodies[1]


@pytest.mark.parametrize("theirs", ["", "So."])
def test_only_the_servers_own_reasoning_goes_back(ask, server, theirs):
    message = {"reasoning_content": theirs, "content": f"<think>{uuid.uuid4()}</think>Noon."}
    got = ask(Reply(message))
    ours = {"role": "assistant", "content": got.content, "reasoning_content": got.reasoning}
    other = {**ours, "reasoning_content": "The server's."}
    ask("Fine.", messages=[ours, other])
    sent = [message.get("reasoning_content") for message in server.requests[-1]["messages"]]
    assert sent == [theirs or None, "The server's."]


def test_stored_reasoning_that_a_server_refuses_is_left_out(ask, server):
    error = {"message": "property 'reasoning_content' is unsupported"}
    refusal = Reply({}, body={"error": error}, status=400)
    stored = [{"role": "assistant", "content": "Hi.", "reasoning_content": "Of another process."}]
    assert ask(refusal, CALL, messages=stored).calls == CORK
    assert server.requests[1]["messages"] == [{"role": "assistant", "content": "Hi."}]
    with pytest.raises(openai.BadRequestError, match="unsupported"):
        ask(refusal, messages=stored)


@pytest.mark.parametrize(
    "retry",
    [
        Reply({}, body={"error": {"message": "The context is full."}}, status=400),
        Reply({}, drops=True),
        Reply({}, deltas=[{"content": CALL[:30]}], drops=True),
        Reply({}, body=[b'data: {"error": {"message": "Gone."}}\n\n']),
    ],
)
def test_the_first_reply_stands_if_its_retry_fails(ask, server, retry):
    if isinstance(retry.body, list) and not ask.streamed:
        retry = Reply({}, body={"error": {"message": "Gone."}})
    got = ask(f"One moment.\n{BAD_CALL}\nIt is near noon.", retry)
    assert (got.content, got.step.reason) == ("One moment.\n\nIt is near noon.", "bad_arguments")
    assert (got.reason, got.usage["total_tokens"], len(server.requests)) == ("stop", 10, 2)


@pytest.mark.parametrize("asynchronous", [False, True])
@pytest.mark.parametrize(
    ("text", "content"),
    [('The table:\n{"high": "noon"}', None), ("One moment.\nAction: tide[/srv/app", "One moment.")],
)
def test_held_text_comes_before_a_dropped_connections_error(server, asynchronous, text, content):
    server.run.replies = [Reply({}, deltas=[{"content": char} for char in text], drops=True)]
    chunks = []

    async def read():
        async with openai.AsyncOpenAI(**server.options, http_client=async_http_client()) as sdk:
            async for chunk in await sdk.chat.completions.create(**ARGUMENTS, stream=True):
                chunks.append(chunk.to_dict())

    with pytest.raises(Exception, match=r"incomplete chunked read|Connection error"):
        if asynchronous:
            asyncio.run(read())
        with openai.OpenAI(**server.options, http_client=http_client()) as sdk:
            for chunk in sdk.chat.completions.create(**ARGUMENTS, stream=True):
                chunks.append(chunk.to_dict())
    got = merged(chunks)
    assert (got.content, got.calls, len(server.requests)) == (content or text, [], 1)


def test_a_proxy_of_ones_own(server):
    """The server is its own proxy, for a port that we hold and that takes no connection."""
    server.run.replies = [CALL]
    mending = http_client(proxy=server.options["base_url"], verify=False, max_calls=1)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        options = server.options | {"base_url": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        with openai.OpenAI(**options, http_client=mending) as sdk:
            assert sdk.chat.completions.create(**ARGUMENTS).choices[0].message.tool_calls


@pytest.mark.parametrize("make", [http_client, async_http_client])
def test_a_timeout_of_ones_own(server, make):
    sdk = openai.OpenAI if make is http_client else openai.AsyncOpenAI
    assert sdk(**server.options, http_client=make(timeout=7)).timeout.read == 7


@pytest.mark.parametrize("stream", [False, True])
def test_a_response_says_how_long_it_took(server, stream):
    server.run.replies = [CALL]
    with openai.OpenAI(**server.options, http_client=http_client()) as sdk:
        raw = sdk.chat.completions.with_raw_response.create(**ARGUMENTS, stream=stream)
        list(raw.parse())
    assert raw.elapsed.total_seconds() > 0


def test_the_responses_api_gets_one_warning(server):
    server.run.replies = [CALL]
    with (
        openai.OpenAI(**server.options, http_client=http_client()) as sdk,
        pytest.warns(UserWarning, match="Responses API") as caught,
    ):
        for _ in range(2):
            sdk.responses.with_raw_response.create(model="any", input="When?")
    assert len([one for one in caught if "Responses API" in str(one.message)]) == 1
