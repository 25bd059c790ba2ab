"""Timing two pieces of work against each other on a machine whose speed wanders."""

import time
from collections.abc import Callable, Sequence
from typing import Any

Work = Callable[[str], Any]


def race(ours: Work, theirs: Work, texts: Sequence[str], rounds: int) -> tuple[float, float]:
    """Seconds per text in the round with the median ratio. Each round runs both, in turn."""
    times = []
    for _ in range(rounds + 1):
        pair = []
        for work in (ours, theirs):
            start = time.perf_counter()
            for text in texts:
                work(text)
            pair.append((time.perf_counter() - start) / len(texts))
        times.append((pair[0], pair[1]))
    return median_pair(times)


def median_pair(times: list[tuple[float, float]]) -> tuple[float, float]:
    """The first round only warms up."""
    return sorted(times[1:], key=lambda pair: pair[0] / pair[1])[len(times) // 2 - 1]
