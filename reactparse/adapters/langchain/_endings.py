"""Whether a reply was cut off, from what LangChain keeps of its end."""

from collections import deque
from collections.abc import Mapping
from contextvars import ContextVar
from functools import cache
from typing import Any

from .._replies.endings import REASON_KEYS, was_cut_off
from .._shared import needs

with needs("langchain-core", "langchain"):
    from langchain_core.callbacks import BaseCallbackHandler
    from langchain_core.outputs import ChatGeneration, LLMResult
    from langchain_core.tracers.context import register_configure_hook

# Their messages have a key for the reason, unless the stream was dropped before its last chunk.
_GIVE_A_REASON = ("openai", "deepseek", "anthropic", "groq", "ollama")
_cut_texts = deque[int](maxlen=1_000)  # the hashes of the latest


def says_cut_off(metadata: Mapping[str, Any]) -> bool:
    """By a message's `response_metadata`, or a generation's info."""
    is_due = metadata.get("model_provider") in _GIVE_A_REASON
    return was_cut_off(metadata) or (is_due and metadata.keys().isdisjoint(REASON_KEYS))


def is_cut_text(text: str) -> bool:
    """Whether a model gave this text, since `listen()`, and did not get to finish it."""
    return hash(text) in _cut_texts


@cache
def listen() -> None:
    """A text model hands a parser only a string. Its reason goes to callbacks alone."""
    listener: ContextVar[Any] = ContextVar("reactparse_listener", default=_LISTENER)
    register_configure_hook(listener, inheritable=False)


class _Listener(BaseCallbackHandler):
    run_inline = True

    def on_llm_end(self, response: LLMResult, **run: Any) -> None:
        for generation in (one for batch in response.generations for one in batch):
            info = generation.generation_info or {}
            if isinstance(generation, ChatGeneration):
                is_cut = says_cut_off({**generation.message.response_metadata, **info})
            else:  # a dropped stream leaves the key with no value
                is_cut = was_cut_off(info) or info.get("finish_reason", "") is None
            if is_cut and not is_cut_text(generation.text):
                _cut_texts.append(hash(generation.text))
            elif not is_cut and is_cut_text(generation.text):
                _cut_texts.remove(hash(generation.text))


_LISTENER = _Listener()
