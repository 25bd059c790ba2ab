"""The working tree against the first release: streams, floods of markers and start-up."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from types import ModuleType
from typing import Any

from commits import package_at
from corpus import Case, decision
from scaling import MARKERS, timed
from timing import Row, Work, median_pair, race

import reactparse

RELEASE = "256f3a3"
STREAM_LIMIT = 0.3
CHUNK, MOST_STREAMS = 4, 200
FLOOD_SIZE, SLOWEST_FLOODS = 20_000, 10

PROSE = "The tide turns at noon, so the ferry (the blue one) leaves at 11:30.\n" * 60
CODE = r"def area(r):\n    return {\"area\": 3.14 * r ** 2}\n" * 80
CALL = f'{{"name": "write", "arguments": {{"text": "{CODE}"}}}}'
LONG_REPLIES = {
    "a long answer": f"Thought: That is all.\nFinal Answer: {PROSE}",
    "long reasoning": f"<think>\n{PROSE}</think>\nAction: search\nAction Input: tides",
    "a long argument": f"<tool_call>\n{CALL}\n</tool_call>",
}
CLEAN = "Thought: Look it up.\nAction: search\nAction Input: tides"
MESSY = "<think>Hm.</think>**Action:** search\n**Action Input:** {'q': 'tides',}"
FIRST_USES = [
    ("import", None, 1.33),
    ("import and one clean parse", CLEAN, None),
    ("import and one messy parse", MESSY, None),
]


@cache
def _release() -> ModuleType:
    return package_at(RELEASE)


def _chunks(text: str) -> list[str]:
    return [text[pos : pos + CHUNK] for pos in range(0, len(text), CHUNK)]


def _stream(parser: Any, chunks: list[str]) -> Any:
    *_, step = parser.stream(chunks)
    return step


def _until_settled(parser: Any, chunks: list[str]) -> int:
    """How many of the chunks a stream takes."""
    rest = iter(chunks)
    for _ in parser.stream(rest):
        pass
    return len(chunks) - len(list(rest))


def _per_chunk(replies: list[list[str]], rounds: int) -> tuple[float, float]:
    """Both times are shared among the chunks that the release takes, so a later stop costs."""
    new, old = reactparse.Parser(), _release().Parser()
    ours, theirs = race(partial(_stream, new), partial(_stream, old), replies, rounds)
    chunks = sum(_until_settled(old, reply) for reply in replies) / len(replies)
    return ours / chunks, theirs / chunks


def _streamed_alike(chunks: list[str]) -> bool:
    ours, theirs = (decision(_stream(p.Parser(), chunks)) for p in (reactparse, _release()))
    return {**ours, "guessed": None} == {**theirs, "guessed": None}


def streams(cases: list[Case], rounds: int) -> Iterator[Row]:
    sample = [_chunks(case["text"]) for case in cases[:: len(cases) // MOST_STREAMS + 1]]
    sets = {name: [_chunks(text)] for name, text in LONG_REPLIES.items()}
    alike = [chunks for chunks in sample if chunks and _streamed_alike(chunks)]
    if alike:
        sets = {f"{len(alike)} of {len(sample)} sampled replies": alike, **sets}
    for name, replies in sets.items():
        yield Row(f"{RELEASE}, a chunk of {name}", *_per_chunk(replies, rounds), STREAM_LIMIT)


def _flood(parse: Work, marker: str) -> float:
    parse(marker * 20)  # compiles the patterns
    return timed(parse, marker * (FLOOD_SIZE // len(marker)))


def floods() -> Iterator[Row]:
    """One pass, in which the sides take turns on each marker: a flood is slow enough to time.

    Many markers cost next to nothing, so the slowest, for both sides together, also get a row.
    """
    new, old = reactparse.Parser().parse, _release().Parser().parse
    times = sorted(((_flood(new, marker), _flood(old, marker)) for marker in MARKERS), key=sum)
    for name, chosen in (("all", times), ("the slowest", times[-SLOWEST_FLOODS:])):
        ours, theirs = map(fmean, zip(*chosen, strict=True))
        work = f"{RELEASE}, a flood of {FLOOD_SIZE // 1000} KB, {name} {len(chosen)} markers"
        yield Row(work, ours, theirs, None)


def _first_use(package: ModuleType, reply: str | None, compiled: str) -> float:
    """Seconds in a new interpreter, which keeps its compiled modules in the given folder."""
    lines = [
        "import sys, time",
        f"sys.path.insert(0, {str(Path(package.__path__[0]).parent)!r})",
        "start = time.perf_counter()",
        f"import {package.__name__} as package",
        f"package.parse_react({reply!r})" if reply else "",
        "print(time.perf_counter() - start)",
    ]
    env = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    command = [sys.executable, "-X", f"pycache_prefix={compiled}", "-c", "\n".join(lines)]
    return float(subprocess.check_output(command, env=env))


def start_up(rounds: int) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as compiled:
        for name, reply, limit in FIRST_USES:
            times = [
                (_first_use(reactparse, reply, compiled), _first_use(_release(), reply, compiled))
                for _ in range(rounds + 1)
            ]
            yield Row(f"{RELEASE}, {name}", *median_pair(times), limit)
