"""Most events of a stream differ from the last in their text alone. Only that is decoded."""

import json
import re
from typing import Any

from ._text import ChatText

_CONTENT = re.compile(rb'(?<!\\)("content" *: *")(?:[^"\\]|\\.){0,999}"')
_decode, _encode = json.JSONDecoder().raw_decode, json.encoder.encode_basestring_ascii


class UsualChunk:
    """The bytes around the text of an event, and the reply that the text belongs to."""

    def __init__(self, before: bytes, key: bytes, after: bytes, reply: ChatText) -> None:
        self._before, self._after, self._reply = before, after, reply
        self._head, self._tail = before + key, b'"' + after
        self._text = slice(len(self._head), -len(self._tail))

    @classmethod
    def like(cls, data: str, reply: ChatText) -> "UsualChunk | None":
        parts = _CONTENT.split(f"data: {data}\n\n".encode())
        if len(parts) != 3 or "\n" in data or data.count('"content"') > 1:
            return None
        return cls(parts[0], parts[1], parts[2], reply)

    def mended(self, event: bytes) -> bytes | None:
        """What to send for it, which may be nothing; None if the event has another shape."""
        written = event[self._text]
        if event != self._head + written + self._tail:
            return None
        try:
            text, end = _decode(quoted := f'"{written.decode()}"')
        except ValueError:
            return None
        if end < len(quoted):
            return None
        reply = self._reply
        reply.feed(text)
        content, reasoning = reply.content.take(), reply.reasoning.new and reply.reasoning.take()
        if not reasoning and content == text:
            return event
        members = f'"content":{_encode(content)}' if content else ""
        if reasoning:
            members += f'{members and ","}"reasoning_content":{_encode(reasoning)}'
        return self._before + members.encode() + self._after if members else b""


def is_only_text(chunk: dict[str, Any]) -> bool:
    """Whether the chunk brings one choice's `content`, and nothing else that needs a look."""
    if len(chunk["choices"] or ()) != 1 or chunk.get("usage"):
        return False
    delta = (choice := chunk["choices"][0]).get("delta") or {}
    if any(map(choice.get, choice.keys() - {"index", "delta"})):
        return False
    if any(map(delta.get, delta.keys() - {"content", "role"})):
        return False
    return isinstance(delta.get("content"), str) and "reasoning_content" not in delta
