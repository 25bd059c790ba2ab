"""The tools of an MCP server, for `Agent`."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from typing import Any

from .._core.tools.defining.definitions import Tool
from ._shared import needs

with needs("mcp", "mcp"):
    from mcp import ClientSession
    from mcp.types import PaginatedRequestParams

__all__ = ["tools"]


async def tools(session: ClientSession) -> list[Tool]:
    """The tools of an initialized session. Run them with `arun`, while the session is open.

    Each returns its result as text, and raises RuntimeError for one that has `isError`.
    """
    found: list[Tool] = []
    cursors: list[str | None] = [None]
    while True:
        listed = await session.list_tools(params=PaginatedRequestParams(cursor=cursors[-1]))
        page = _as_sent(listed)
        for spec in page["tools"]:
            name, about = spec["name"], spec.get("description", "")
            found.append(Tool(name, about, spec["inputSchema"], _bound(session, name)))
        if not (cursor := page.get("nextCursor")):
            return found
        if cursor in cursors:
            raise RuntimeError(f"the MCP server's list of tools never ends: {cursor!r:.60} recurs")
        cursors.append(cursor)


def _as_sent(message: Any) -> Any:
    """The protocol's names are stable, while the SDK renamed its attributes in version 2."""
    return message.model_dump(mode="json", by_alias=True, exclude_none=True)


def _bound(session: ClientSession, name: str) -> Callable[..., Awaitable[str]]:
    loop = asyncio.get_running_loop()

    async def call(**arguments: Any) -> str:
        if asyncio.get_running_loop() is not loop:  # the reply would never arrive
            raise RuntimeError("an MCP tool runs in its session's event loop: use arun or aevents")
        result = _as_sent(await session.call_tool(name, arguments))
        text = _result_text(result)
        if result.get("isError"):
            raise RuntimeError(text)
        return text

    return call


def _result_text(result: dict[str, Any]) -> str:
    blocks = result["content"]
    texts = list(map(_block_text, blocks))
    # A server should repeat its structured result as text, but need not.
    if "structuredContent" in result and not any("text" in block for block in blocks):
        texts.append(json.dumps(result["structuredContent"], ensure_ascii=False))
    return "\n".join(texts)


def _block_text(block: dict[str, Any]) -> str:
    """What is not text is named, so the model knows that it was there."""
    held = block.get("resource", block)
    details = (held[key] for key in ("uri", "mimeType") if key in held)
    return str(held.get("text", f"[{' '.join([block['type'], *details])}]"))
