"""Tools, earlier calls and their results as text, for a model that knows nothing of them."""

import json
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from .._core.results.steps import Action, Call
from .._core.tools.defining.definitions import Tool
from ..prompts._form import Form

Block = str | dict[str, Any]
Message = dict[str, Any]
_MEDIA = ("image", "image_url", "audio", "input_audio", "video", "file", "document")


def system_text(form: Form, own: str | None, tools: Sequence[Tool] | None, demand: str) -> str:
    """The caller's own prompt, then the tools and the format, and what else is demanded."""
    parts = own, form.instructions(tools), demand, form.wording["examples"]
    return "\n\n".join(filter(None, parts))


def earlier_reply(form: Form, text: str, calls: Sequence[Call]) -> Message:
    """As the model would have written it."""
    if not calls:
        return {"role": "assistant", "content": form.line("final", text)}
    step = Action(tuple(calls), thought=text)
    return {"role": "assistant", "content": form.render(step, or_nearest=True)}


def observation(form: Form, content: str | Sequence[Block]) -> Message:
    blocks = list(map(_text_or_media, [content] if isinstance(content, str) else content))
    opening = blocks.pop(0) if blocks and isinstance(blocks[0], str) else ""
    return {"role": "tool", "content": [form.line("observation", str(opening)), *blocks]}


def with_results_joined(messages: Iterable[Any]) -> list[Any]:
    """Each run of observations becomes one turn of the user's. Other messages stay."""
    turns: list[Any] = []
    for is_result, same in groupby(messages, lambda m: type(m) is dict and m["role"] == "tool"):
        run = list(same)
        turns += [_user_turn([b for m in run for b in m["content"]])] if is_result else run
    return turns


def _text_or_media(block: Block) -> Block:
    """A user's turn can carry media as they are. Any other block has to become text."""
    if isinstance(block, str) or block.get("type") in _MEDIA:
        return block
    if block.get("type") == "text":
        return str(block.get("text", ""))
    value = block.get("json", block) if block.get("type") == "json" else block
    return json.dumps(value, ensure_ascii=False, default=str)


def _user_turn(blocks: list[Block]) -> Message:
    if all(isinstance(block, str) for block in blocks):  # not every server takes a list
        return {"role": "user", "content": "\n".join(map(str, blocks))}
    parts = [{"type": "text", "text": b} if isinstance(b, str) else b for b in blocks]
    return {"role": "user", "content": parts}
