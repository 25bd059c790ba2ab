"""The OpenAI SDK's own HTTP clients, with chat completions mended on their way back."""

import json
import warnings
from collections.abc import AsyncIterator, Iterable, Iterator
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..._core.parser import Parser
from .._shared import needs
from ._request import ChatRequest
from ._response import Exchange

with needs("openai", "openai"):
    from openai import DefaultAsyncHttpxClient, DefaultHttpxClient
    from openai._streaming import SSEDecoder

if TYPE_CHECKING:
    import httpx as http
else:  # httpx for SDK 2, and httpx2 for SDK 3
    http = import_module(DefaultHttpxClient.__base__.__module__.partition(".")[0])

_OF_THE_BYTES = ("content-length", "content-encoding", "transfer-encoding")


class Mending:
    """What the two clients share: all but the waiting."""

    def __init__(self, parser: Parser, describe_tools: bool, max_retries: int) -> None:
        super().__init__()
        self._mending = parser, describe_tools, max_retries

    def _exchange(self, request: http.Request) -> Exchange | None:
        if request.method != "POST" or not request.url.path.endswith("/chat/completions"):
            return None
        parser, describe_tools, max_retries = self._mending
        try:
            chat = ChatRequest(json.loads(request.content), parser, describe_tools)
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            warnings.warn(
                f"reactparse passes on a request that it cannot read: {error!r}", stacklevel=2
            )
            return None
        return Exchange(chat, max_retries)


class MendingClient(Mending, DefaultHttpxClient):
    def send(self, request: http.Request, *, stream: bool = False, **options: Any) -> http.Response:
        send = super().send
        if not (exchange := self._exchange(request)):
            return send(request, stream=stream, **options)

        def ask() -> http.Response:
            return send(_asking(request, exchange), stream=stream, **options)

        while True:
            response = ask()
            if _is_stream(response):
                response = _like(response, stream=_Events(exchange, response, ask))
                if not stream:
                    response.read()
                return response
            response.read()
            if mended := _whole(response, exchange):
                return mended


class AsyncMendingClient(Mending, DefaultAsyncHttpxClient):
    async def send(
        self, request: http.Request, *, stream: bool = False, **options: Any
    ) -> http.Response:
        send = super().send
        if not (exchange := self._exchange(request)):
            return await send(request, stream=stream, **options)

        async def ask() -> http.Response:
            return await send(_asking(request, exchange), stream=stream, **options)

        while True:
            response = await ask()
            if _is_stream(response):
                response = _like(response, stream=_Events(exchange, response, ask))
                if not stream:
                    await response.aread()
                return response
            await response.aread()
            if mended := _whole(response, exchange):
                return mended


class _Events(http.SyncByteStream, http.AsyncByteStream):
    """The mended stream, which runs on through the retries."""

    def __init__(self, exchange: Exchange, response: http.Response, ask: Any) -> None:
        self._exchange, self._response, self._ask = exchange, response, ask
        self._rest = bytearray()  # the start of an event
        self._iterator: AsyncIterator[bytes] | None = None

    def __iter__(self) -> Iterator[bytes]:
        while _is_stream(self._response):
            for data in self._response.iter_bytes():
                if mended := self._mended(data):
                    yield mended
                if self._exchange.done:
                    break
            last, asks_again = self._last()
            yield last
            self._response.close()
            if not asks_again:
                return
            self._response = self._ask()
        yield _error_event(self._response, self._response.read())

    def __aiter__(self) -> AsyncIterator[bytes]:
        """SDK 3 asks once more after [DONE], to drain the body and so keep the connection."""
        self._iterator = self._iterator or self._asynchronously()
        return self._iterator

    async def _asynchronously(self) -> AsyncIterator[bytes]:
        while _is_stream(self._response):
            async for data in (pieces := self._response.aiter_bytes()):
                if mended := self._mended(data):
                    yield mended
                if self._exchange.done:
                    break
            last, asks_again = self._last()
            yield last
            while not asks_again and await anext(pieces, None) is not None:
                pass
            await self._response.aclose()
            if not asks_again:
                return
            self._response = await self._ask()
        yield _error_event(self._response, await self._response.aread())

    def _mended(self, data: bytes) -> bytes:
        """What to send for the events that these bytes finish."""
        exchange, rest = self._exchange, self._rest
        if exchange.usual and not rest and (usual := exchange.usual.mended(data)) is not None:
            return usual  # most reads bring one event
        rest += data
        if b"\n" not in data:
            return b""
        *events, rest[:] = bytes(rest).replace(b"\r\n", b"\n").split(b"\n\n")
        sent = []
        for event in events:
            usual = exchange.usual.mended(event + b"\n\n") if exchange.usual else None
            sent.append(self._decoded(event + b"\n\n") if usual is None else usual)
        return b"".join(sent)

    def _decoded(self, data: bytes) -> bytes:
        events, exchange = SSEDecoder().iter_bytes(iter([data])), self._exchange
        return b"".join([_encoded(exchange.event(event.data), event.event) for event in events])

    def _last(self) -> tuple[bytes, bool]:
        """What to send when a response has ended, and whether to ask again."""
        rest, self._rest = self._decoded(bytes(self._rest)), bytearray()
        last = self._exchange.end()
        return rest + _encoded(last or ()), last is None

    def close(self) -> None:
        self._response.close()

    async def aclose(self) -> None:
        await self._response.aclose()


def _asking(request: http.Request, exchange: Exchange) -> http.Request:
    """The request with the exchange's body."""
    content = json.dumps(exchange.request.body).encode()
    headers = _without_sizes(request.headers)
    return http.Request(
        "POST", request.url, headers=headers, content=content, extensions=request.extensions
    )


def _is_stream(response: http.Response) -> bool:
    return response.is_success and "event-stream" in response.headers.get("content-type", "")


def _whole(response: http.Response, exchange: Exchange) -> http.Response | None:
    """The response to give, which is the server's own if nothing changes; None to ask again."""
    try:
        completion = response.json()
    except ValueError:
        return response
    if not (response.is_success and isinstance(completion, dict) and completion.get("choices")):
        return response
    mended = exchange.whole(completion)
    if mended is None or mended == completion:
        return None if mended is None else response
    changed = _like(response, content=json.dumps(mended).encode())
    changed.elapsed = response.elapsed
    return changed


def _like(response: http.Response, **body: Any) -> http.Response:
    return http.Response(
        response.status_code,
        headers=_without_sizes(response.headers),
        request=response.request,
        extensions=response.extensions,
        **body,
    )


def _without_sizes(headers: http.Headers) -> list[tuple[bytes, bytes]]:
    return [(key, value) for key, value in headers.raw if key.decode().lower() not in _OF_THE_BYTES]


def _encoded(events: Iterable[str], name: str | None = None) -> bytes:
    head = f"event: {name}\ndata: " if name else "data: "
    return "".join([head + data.replace("\n", "\ndata: ") + "\n\n" for data in events]).encode()


def _error_event(response: http.Response, body: bytes) -> bytes:
    """The status of a stream is long sent when its retry is refused. The SDK raises on this."""
    said = body.decode(errors="replace")
    message = f"The retry of a failed tool call got status {response.status_code}: {said}"
    return _encoded([json.dumps({"error": {"message": message, "code": response.status_code}})])
