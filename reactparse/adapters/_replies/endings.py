"""How a reply ended. It is whole only if its reason is known to mean a normal end."""

import re
from collections.abc import AsyncIterator, Iterator
from typing import Any

from ..._core.tools.defining.definitions import field_of

# The first that a report has counts: beside `finish_reason`, vLLM's `stop_reason` is the stop word.
REASON_KEYS = ("finish_reason", "stop_reason", "done_reason", "stopReason")
_NORMAL = (
    *("stop", "stop_sequence", "end_turn", "end_of_turn", "end_of_message", "eos", "eos_token"),
    *("tool_calls", "tool_call", "tool_use", "function_call", "complete", "completed"),
)
_IS_NORMAL = re.compile(f"(?:{'|'.join(_NORMAL)})+")  # LangChain joins a repeat: "stopstop"
_NOT_YET = ("", "none", "null", "finish_reason_unspecified")
_LAST_STATUSES = ("completed", "incomplete", "failed", "cancelled")  # of the Responses API
_FILTERS = (
    *("content_filter", "content_filtered", "refusal", "safety", "recitation", "sensitive"),
    *("guardrail_intervened", "prohibited_content", "blocklist", "spii"),
)
_DONE = re.compile(rb"[\r\n]data: ?\[DONE\]")


def end_reasons(report: Any) -> set[str]:
    """Why a reply ended, by a provider's response, one chunk of it, or a framework's metadata."""
    choices = field_of(report, "choices") or field_of(report, "candidates") or ()
    places = report, *choices[:1], field_of(report, "delta"), field_of(report, "response")
    return {reason for place in places if place and (reason := _reason_in(place))}


def _reason_in(place: Any) -> str:
    # LiteLLM renames "error", and all that it does not know, to "stop". It keeps the original here.
    original = field_of(field_of(place, "provider_specific_fields"), "native_finish_reason")
    for given in (original, *(field_of(place, key) for key in REASON_KEYS)):
        if (reason := _spelt(given)) not in _NOT_YET:
            return reason
    status = _spelt(field_of(place, "status"))
    return status if status in _LAST_STATUSES else ""


def _spelt(reason: Any) -> str:
    return str(getattr(reason, "name", reason)).lower() if reason else ""


def was_cut_off(report: Any) -> bool:
    """Whether `report`, as for `end_reasons`, gives a reason other than a normal end."""
    return not all(map(_IS_NORMAL.fullmatch, end_reasons(report)))


def was_filtered(report: Any) -> bool:
    return not end_reasons(report).isdisjoint(_FILTERS)


class StreamWatch:
    """Give it the SDK's stream before that is read, and `note` each chunk.

    The SDK ends its iteration in the same way at `[DONE]` and at a closed connection, so this
    also looks at the bytes as the SDK reads them. Of other streams it knows only the chunks.
    """

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self._cut = self._ended = False
        self._tail = b""
        http: Any = getattr(stream, "response", None)
        if hasattr(http, "iter_bytes"):
            self._read, self._aread = http.iter_bytes, http.aiter_bytes
            http.iter_bytes, http.aiter_bytes = self._iter_bytes, self._aiter_bytes

    @property
    def cut_off(self) -> bool:
        """Once the stream is over: whether it said so, or gave neither a reason nor `[DONE]`."""
        # LiteLLM's chunks have only the renamed reason. Its stream keeps the server's.
        if was_cut_off({"finish_reason": getattr(self._stream, "received_finish_reason", None)}):
            return True
        return self._cut or (bool(self._tail) and not self._ended)

    def note(self, chunk: Any) -> Any:
        if end_reasons(chunk):
            self._ended, self._cut = True, self._cut or was_cut_off(chunk)
        return chunk

    def _see(self, data: bytes) -> bytes:
        recent = self._tail + data
        self._ended = self._ended or bool(_DONE.search(recent))
        self._tail = recent[-16:]
        return data

    def _iter_bytes(self, *args: Any, **options: Any) -> Iterator[bytes]:
        return map(self._see, self._read(*args, **options))

    async def _aiter_bytes(self, *args: Any, **options: Any) -> AsyncIterator[bytes]:
        async for data in self._aread(*args, **options):
            yield self._see(data)
