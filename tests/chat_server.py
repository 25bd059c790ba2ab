"""An OpenAI-compatible server on the loopback interface, with a scripted model."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from messy_run import Run

HALF_A_CALL = "Action: tide\nAction Input: Co"
ENVELOPE = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "scripted"}


@dataclass
class Reply:
    """A reply that is more than its text. `deltas` and `body` replace what would be sent."""

    message: dict
    reason: str | None = "stop"
    done: bool = True
    deltas: list | None = None
    body: dict | list[bytes] | None = None  # a list is a stream, which arrives in these pieces
    status: int = 200
    choice: dict = field(default_factory=dict)
    drops: bool = False  # the connection: after a stream's deltas, or else before any answer


def native(arguments, name="tide", **more):
    function = {"name": name, "arguments": arguments}
    return {"id": "native123", "type": "function", "function": function, **more}


def calling(*calls, reason="tool_calls", **message):
    """A reply with native calls. A stream brings their arguments in pieces."""
    deltas = [{key: char} for key, text in message.items() for char in text]
    for index, call in enumerate(calls):
        name, arguments = call["function"].values()
        pieces = [{**call, "function": {"name": name, "arguments": ""}}]
        pieces += ({"function": {"arguments": char}} for char in arguments)
        deltas += ({"tool_calls": [{"index": index, **piece}]} for piece in pieces)
    deltas[0]["role"] = "assistant"
    return Reply({**message, "tool_calls": list(calls)}, reason, deltas=deltas)


def groq_error(generation):
    error = {"message": "Failed to call a function.", "code": "tool_use_failed"}
    return Reply({}, body={"error": {**error, "failed_generation": generation}}, status=400)


def llama_cpp_error(rest):
    error = {"code": 500, "message": f"Failed to parse input at pos 9: {rest}"}
    return Reply({}, body={"error": error}, status=500)


class Handler(BaseHTTPRequestHandler):
    """The model's name says how this server behaves."""

    def do_POST(self):
        self.server.bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
        request = json.loads(self.server.bodies[-1])
        self.server.requests.append(request)
        if "messages" not in request:
            return self.complete(request)
        if request["model"] == "missing":
            return self.send(404, {"error": {"message": "No such model."}})
        if request["model"] == "no-stop" and "stop" in request:
            return self.send(400, {"error": {"message": "Unsupported parameter: stop"}})
        roles = {message["role"] for message in request["messages"]}
        if request["model"] == "no-tools" and ("tools" in request or "tool" in roles):
            return self.send(400, {"error": {"message": "This model does not support tools."}})
        reply = self.server.run.reply(request["messages"])
        if isinstance(reply, str):
            reply = Reply({"content": reply}, deltas=[{"content": char} for char in reply])
        if reply.body:
            return self.send(reply.status, reply.body)
        if reply.drops and not (request.get("stream") and reply.deltas):
            return None
        end = {"index": 0, "finish_reason": reply.reason, **reply.choice}
        usage = {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10}
        if not request.get("stream") or request["model"] == "no-stream":
            choice = {**end, "message": {"role": "assistant", **reply.message}}
            return self.send(200, {**ENVELOPE, "choices": [choice], "usage": usage})
        chunks = [{"choices": [{"index": 0, "delta": d}]} for d in reply.deltas or [reply.message]]
        chunks += [{"choices": [{**end, "delta": {}}]}, {"choices": [], "usage": usage}]
        head = {**ENVELOPE, "object": "chat.completion.chunk"}
        events = [*(json.dumps(head | chunk) for chunk in chunks), *["[DONE]"] * reply.done]
        events = events[: len(reply.deltas)] if reply.drops else events
        return self.send(200, [f"data: {event}\n\n".encode() for event in events], reply.drops)

    def complete(self, request):
        """The route of text models."""
        reply = self.server.run.reply(request.get("prompt"))
        reply = Reply({"content": reply}) if isinstance(reply, str) else reply
        choice = {"index": 0, "text": reply.message["content"], "finish_reason": reply.reason}
        completion = {**ENVELOPE, "choices": [{**choice, "logprobs": None}], "usage": {}}
        event = f"data: {json.dumps(completion)}\n\n".encode()
        self.send(200, [event] if request.get("stream") else completion)

    def send(self, status, body, drops=False):
        self.send_response(status)
        if isinstance(body, dict):
            self.send_header("Content-Type", "application/json")
            data = json.dumps(body).encode()
        else:
            self.send_header("Content-Type", "text/event-stream")
            self.send_header("Transfer-Encoding", "chunked")
            pieces = body if drops else [*body, b""]
            data = b"".join(b"%x\r\n%b\r\n" % (len(piece), piece) for piece in pieces)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args):
        pass


@contextmanager
def serve():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.bodies, server.run = [], [], Run()
        server.options = {
            "base_url": f"http://127.0.0.1:{server.server_port}",
            "api_key": "none",
            "max_retries": 0,
        }
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
