"""Earlier messages on their way back to the server, less what we added to them."""

from collections import OrderedDict
from threading import Lock

from .._shared import Json

# A framework copies a message's reasoning but no mark that we might put beside it, and DeepSeek
# must get its own back. So we remember ours: by its hash, how much at its start was the server's.
_added = OrderedDict[int, int]()
_lock = Lock()
_MOST_REMEMBERED = 10_000


def note_reasoning(theirs: str, ours: str) -> str:
    """The `reasoning_content` of a message to which we add `ours`."""
    joined = f"{theirs}\n{ours}" if theirs and ours else theirs or ours
    if ours:
        with _lock:
            _added[_key(joined)] = len(theirs)
            if len(_added) > _MOST_REMEMBERED:
                _added.popitem(last=False)
    return joined


def _key(reasoning: str) -> int:
    return hash("".join(reasoning.split()))  # frameworks strip it, or join its pieces anew


def as_the_server_gave_it(message: Json) -> Json:
    kept = {key: value for key, value in message.items() if key != "reactparse"}
    reasoning = kept.get("reasoning_content")
    if isinstance(reasoning, str) and (size := _added.get(_key(reasoning))) is not None:
        return {**kept, "reasoning_content": reasoning[:size]} if size else without_reasoning(kept)
    return kept


def without_reasoning(message: Json) -> Json:
    return {key: value for key, value in message.items() if key != "reasoning_content"}


def in_order_of_calls(messages: list[Json]) -> list[Json]:
    """As text, a result has no id: only its place says which call it answers."""
    turn, places, keys = 0, dict[str, int](), []
    for message in messages:
        if message.get("role") == "tool":
            keys.append((turn, places.get(message.get("tool_call_id", ""), len(places))))
        else:
            places = {call.get("id"): at for at, call in enumerate(message.get("tool_calls") or ())}
            turn += 1
            keys.append((turn, -1))
    return [messages[at] for at in sorted(range(len(messages)), key=keys.__getitem__)]
