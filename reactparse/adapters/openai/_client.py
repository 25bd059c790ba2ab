"""The OpenAI SDK's own HTTP clients, with chat completions mended on their way back."""

import inspect
import json
import time
import warnings
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from datetime import timedelta
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from ..._core.engine.options import check_count
from ..._core.parser import Parser
from ..._waiting import Waiting, awaiting, block, finish, wait
from .._replies.places import failed_generation
from .._shared import Json, make_parser, needs
from ._chunks import Chunks, as_events
from ._exchange import Exchange
from ._request import ChatRequest
from ._sse import EventReader, encoded

with needs("openai", "openai"):
    from openai import DefaultAsyncHttpxClient, DefaultHttpxClient

if TYPE_CHECKING:
    import httpx as http
else:  # httpx for SDK 2, and httpx2 for SDK 3
    http = import_module(DefaultHttpxClient.__base__.__module__.partition(".")[0])

_OF_THE_BYTES = ("content-length", "content-encoding", "transfer-encoding")
_TRANSPORT_OPTIONS = frozenset(inspect.signature(http.Client).parameters)


class _Line(NamedTuple):
    """The I/O of a client, which blocks or is async."""

    send: Callable[..., Any]
    read: Callable[[http.Response], Any]
    pieces: Callable[[http.Response], Any]
    next: Callable[[Any, None], Any]
    close: Callable[[http.Response], Any]


_BLOCKING = http.Response.read, http.Response.iter_bytes, next, http.Response.close
_ASYNC = http.Response.aread, http.Response.aiter_bytes, anext, http.Response.aclose


class Mending:
    """What the two clients share: all but the waiting."""

    def __init__(
        self, parser: Parser | None, describe_tools: bool, max_retries: int, options: Json
    ) -> None:
        transport = {key: options.pop(key) for key in _TRANSPORT_OPTIONS & options.keys()}
        retries = check_count("max_retries", max_retries, 0)
        self._mending = make_parser(parser, options), describe_tools, retries
        self._has_warned = False
        super().__init__(**transport)

    def _talk(self, line: _Line, request: http.Request) -> "_Talk | None":
        path = request.url.path if request.method == "POST" else ""
        if path.endswith("/responses") and not self._has_warned:
            self._has_warned = True
            warnings.warn(
                "reactparse mends only chat completions, and this request uses the Responses API. "
                "Use OpenAIChatModel in Pydantic AI, or OpenAIChatCompletionsModel in the Agents "
                "SDK.",
                stacklevel=2,
            )
        if not path.endswith("/chat/completions"):
            return None
        try:
            return _Talk(line, request, *self._mending)
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            warnings.warn(
                f"reactparse passes on a request that it cannot read: {error!r}", stacklevel=2
            )
            return None


class MendingClient(Mending, DefaultHttpxClient):
    def send(self, request: http.Request, *, stream: bool = False, **options: Any) -> http.Response:
        line = _Line(partial(super().send, **options), *_BLOCKING)
        talk = self._talk(line, request)
        return block(talk.response(stream)) if talk else line.send(request, stream=stream)


class AsyncMendingClient(Mending, DefaultAsyncHttpxClient):
    async def send(
        self, request: http.Request, *, stream: bool = False, **options: Any
    ) -> http.Response:
        line = _Line(partial(super().send, **options), *_ASYNC)
        talk = self._talk(line, request)
        return await (finish(talk.response(stream)) if talk else line.send(request, stream=stream))


class _Talk:
    """An exchange over HTTP."""

    def __init__(
        self, line: _Line, request: http.Request, parser: Parser, describe_tools: bool, retries: int
    ) -> None:
        self.line, self._given, self._body = line, request, json.loads(request.content)
        self._started = time.perf_counter()
        self.exchange = Exchange(ChatRequest(self._body, parser, describe_tools), retries)
        self._standing: http.Response | None = None  # the response to give if a retry fails

    def response(self, stream: bool) -> Waiting[http.Response]:
        while True:
            try:
                response = yield from self.ask()
            except http.RequestError:
                if self._standing:
                    return self._standing
                raise
            if _is_stream(response):
                response = _Events(self, response).response
                if not stream:
                    yield from wait(self.line.read(response))
                return response
            if mended := self._whole(response):
                return mended

    def ask(self) -> Waiting[http.Response]:
        """The server's response, which has been read unless it is a stream."""
        response: http.Response = yield from wait(self.line.send(self._request(), stream=True))
        if not _is_stream(response):
            try:
                yield from wait(self.line.read(response))
            finally:
                yield from wait(self.line.close(response))
        return response

    def _request(self) -> http.Request:
        """The caller's own if nothing has changed, since its bytes may be signed."""
        given, body = self._given, self.exchange.request.body
        self.exchange.asks_again = False
        if body == self._body:
            return given
        headers, content = _without_sizes(given.headers), json.dumps(body).encode()
        return http.Request(
            "POST", given.url, headers=headers, content=content, extensions=given.extensions
        )

    def _whole(self, response: http.Response) -> http.Response | None:
        """The response to give, which is the server's own if nothing changes; None to ask again."""
        exchange, body = self.exchange, _json_of(response)
        if response.is_success and body.get("choices"):
            mended = exchange.whole(body)
            self._standing = response if mended == body else self._made(response, mended)
        elif generation := failed_generation(body):
            if completion := exchange.from_error(generation):
                return self._made(response, completion, bool(self._body.get("stream")))
        elif response.status_code in (400, 422) and "reasoning_content" in response.text:
            exchange.asks_again = not self._standing and exchange.request.drop_reasoning()
        self._standing = self._standing or response
        return None if exchange.asks_again else self._standing

    def _made(self, like: http.Response, completion: Json, streams: bool = False) -> http.Response:
        content = encoded(as_events(completion)) if streams else json.dumps(completion).encode()
        response = _like(like, content=content)
        response.headers["content-type"] = "text/event-stream" if streams else "application/json"
        response.elapsed = self.elapsed()
        return response

    def elapsed(self) -> timedelta:
        return timedelta(seconds=time.perf_counter() - self._started)


class _Events(http.SyncByteStream, http.AsyncByteStream):
    """The body of `response`: the mended stream, which runs on through the retries."""

    def __init__(self, talk: _Talk, source: http.Response) -> None:
        self.response = _like(source, stream=self)
        self._talk, self._source = talk, source
        self._chunks, self._reader = Chunks(talk.exchange), EventReader()
        self._iterator: AsyncIterator[bytes] | None = None

    def __iter__(self) -> Waiting[None]:
        line, is_retry = self._talk.line, False
        while not is_retry or self._talk.exchange.asks_again:
            error = pieces = None
            try:
                if is_retry:
                    yield from wait(line.close(self._source))
                    self._source = yield from self._talk.ask()
                pieces = line.pieces(self._source)
                while not self._chunks.done and (
                    data := (yield from wait(line.next(pieces, None)))
                ):
                    yield self._mended(data)
            except http.RequestError as dropped:
                error = dropped
            yield from self._last(error)
            is_retry = True
        with suppress(http.RequestError):  # a body that is read to its end keeps the connection
            while pieces and (yield from wait(line.next(pieces, None))):
                pass

    def __aiter__(self) -> AsyncIterator[bytes]:
        """SDK 3 asks once more after [DONE], to drain the body."""
        self._iterator = self._iterator or awaiting(self.__iter__())
        return self._iterator

    def _mended(self, data: bytes) -> bytes:
        """What to send for the events that these bytes finish."""
        if not _is_stream(self._source):
            return b""
        return encoded(sent for one in self._reader.feed(data) for sent in self._chunks.event(one))

    def _last(self, error: Exception | None) -> Iterator[bytes]:
        """What was held goes out first, and only then a dropped connection's error."""
        chunks = self._chunks
        if not (error or _is_stream(self._source)):  # a retry was refused
            chunks.event(json.dumps({"error": _json_of(self._source).get("error") or "refused"}))
        is_fatal, self._reader = not chunks.can_fall_back, EventReader()
        yield encoded(chunks.end(is_dropped=bool(error)))
        if error and is_fatal:
            raise error

    def close(self) -> None:
        self.response.elapsed = self._talk.elapsed()
        self._source.close()

    async def aclose(self) -> None:
        self.response.elapsed = self._talk.elapsed()
        await self._source.aclose()


def _is_stream(response: http.Response) -> bool:
    return response.is_success and "event-stream" in response.headers.get("content-type", "")


def _json_of(response: http.Response) -> Json:
    try:
        body = response.json()
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def _like(response: http.Response, **body: Any) -> http.Response:
    return http.Response(
        response.status_code if response.is_success else 200,
        headers=_without_sizes(response.headers),
        request=response.request,
        extensions=response.extensions if response.is_success else {},
        history=response.history,
        **body,
    )


def _without_sizes(headers: http.Headers) -> list[tuple[bytes, bytes]]:
    return [(key, value) for key, value in headers.raw if key.decode().lower() not in _OF_THE_BYTES]
