"""The token budget, and shortening a text to fit."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass

from .._core.engine.options import check_count

_DENSE = re.compile("[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef\U0001f000-\U0003ffff]")


def estimate_tokens(text: str) -> int:
    """Four ASCII characters to a token, two of other alphabets, one of CJK or emoji."""
    if text.isascii():
        return -(-len(text) // 4)
    plain = len(text.encode("ascii", "ignore"))
    dense = len(text) - len(_DENSE.sub("", text))
    return dense + -(-plain // 4) + -(-(len(text) - plain - dense) // 2)


@dataclass(frozen=True, slots=True)
class TokenBudget:
    """Caps on the parts of a prompt, and on their sum with `response` kept free.

    system: the instructions and examples. history: the question, the earlier conversation and
    the model's steps. context: the given context and the observations. `count` is the tokenizer.
    """

    total: int = 32_000
    _: KW_ONLY
    system: int = 2_000
    history: int = 8_000
    context: int = 18_000
    response: int = 4_000
    count: Callable[[str], int] = estimate_tokens

    def __post_init__(self) -> None:
        for name in ("total", "system", "history", "context"):
            check_count(name, getattr(self, name))
        if check_count("response", self.response, 0) >= self.total:
            raise ValueError(
                f"response={self.response} leaves nothing of total={self.total} for the prompt: "
                f"lower it too, as in response={self.total // 8}"
            )
        if not isinstance(self.count("a"), int):
            raise TypeError(
                "count must return a number: try lambda text: len(tokenizer.encode(text))"
            )


def share_out(texts: Sequence[str], tokens: int, count: Callable[[str], int]) -> str:
    """The texts on lines of their own. Short ones stay whole; the others share what is left."""
    shown = list(texts)
    sizes = sorted((count(text) + 1, place) for place, text in enumerate(texts))
    for done, (size, place) in enumerate(sizes):
        share = tokens // (len(sizes) - done)
        if size > share:
            shown[place] = _shorten(texts[place], share - 1, count)
        tokens -= min(size, share)
    return "\n".join(shown)


def _shorten(text: str, tokens: int, count: Callable[[str], int]) -> str:
    """The longest start of `text` that fits with a note of what is missing; at least the note."""

    def cut(size: int) -> str:
        return f"{text[:size]}… [{len(text) - size} characters cut]"

    sizes = range(1, min(len(text) - 1, 16 * max(tokens, 0)) + 1)
    short = cut(bisect_right(sizes, tokens, key=lambda size: count(cut(size))))
    return short if len(short) < len(text) else text
