import asyncio
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import openai
import pytest
from langchain_core.messages import convert_to_messages
from messy_run import Run
from openai.types.chat import ChatCompletionMessage

from reactparse import parse_react
from reactparse.adapters.openai import chat_model, recover_calls, to_message
from reactparse.agent import Agent, AgentError


class Handler(BaseHTTPRequestHandler):
    """The model's name says how this server behaves."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        if request["model"] == "missing":
            return self.send(404, "application/json", '{"error": {"message": "No such model."}}')
        if request["model"] == "no-stop" and "stop" in request:
            return self.send(
                400, "application/json", '{"error": {"message": "Unsupported parameter: stop"}}'
            )
        reply = self.server.run.reply(request["messages"])
        end = {"index": 0, "finish_reason": "length" if reply.endswith("…") else "stop"}
        if not request["stream"]:
            choice = {**end, "message": {"role": "assistant", "content": reply}}
            return self.send(200, "application/json", json.dumps({"choices": [choice]}))
        choices = [[{"index": 0, "delta": {"content": char}}] for char in reply] + [
            [{**end, "delta": {}}],
            [],
        ]
        events = [json.dumps({"choices": choice}) for choice in choices] + ["[DONE]"]
        return self.send(
            200, "text/event-stream", "".join(f"data: {event}\n\n" for event in events)
        )

    def send(self, status, kind, body):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.run = [], Run()
        server.options = {
            "base_url": f"http://127.0.0.1:{server.server_port}",
            "api_key": "none",
            "max_retries": 0,
        }
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(params=["sync", "async"])
def ask(request, server):
    async def asynchronously(name, options):
        async with openai.AsyncOpenAI(**server.options) as client:
            return await Agent(chat_model(client, name, **options), server.run.functions).arun("?")

    def ask(name, **options):
        if request.param == "async":
            return asyncio.run(asynchronously(name, options))
        with openai.OpenAI(**server.options) as client:
            return Agent(chat_model(client, name, **options), server.run.functions).run("?")

    return ask


@pytest.mark.parametrize("stream", [True, False])
def test_a_run(server, ask, stream):
    server.run.check(ask("any", stream=stream, temperature=0).answer)
    assert (server.requests[0]["stop"], server.requests[0]["temperature"]) == (
        ["\nObservation:", "\nQuestion:"],
        0,
    )


def test_a_model_that_refuses_stop(server, ask):
    server.run.check(ask("no-stop").answer)
    assert ["stop" in request for request in server.requests] == [True, False, False, False, False]


@pytest.mark.parametrize("stream", [True, False])
def test_the_token_limit(server, ask, stream):
    server.run.replies = ["Final Answer: half…", "Final Answer: whole"]
    result = ask("any", stream=stream)
    assert (result.turns[0].step.reason, result.answer) == ("truncated", "whole")


def test_other_errors_are_raised(ask):
    with pytest.raises(AgentError, match="No such model") as caught:
        ask("missing")
    assert isinstance(caught.value.__cause__, openai.NotFoundError)


def test_messages_suit_the_sdk_and_langchain():
    message = to_message(parse_react("Action: a[], b[x], c[[1]]"))
    assert len(ChatCompletionMessage.model_validate(message).tool_calls) == 3
    assert [call["args"] for call in convert_to_messages([message])[0].tool_calls] == [
        {},
        {"input": "x"},
        {"input": [1]},
    ]
    left = ChatCompletionMessage(role="assistant", content='[TOOL_CALLS]f[ARGS]{"a": 1}')
    assert (
        ChatCompletionMessage.model_validate(recover_calls(left)).tool_calls[0].function.name == "f"
    )
