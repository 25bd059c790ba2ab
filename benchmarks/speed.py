"""Our time over each peer's, in one run, on the replies that the peer reads right."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import peers
from corpus import judge, load
from timing import median_pair, race

from reactparse import Parser, parse_react, repair_json

Row = dict[str, Any]


def row(work: str, times: tuple[float, float], limit: float | None) -> Row:
    ratio = times[0] / times[1]
    verdict = "" if limit is None else f"at most {limit}" + ("" if ratio <= limit else "  MISSED")
    print(f"{work:46}{times[0] * 1e6:10.1f}{times[1] * 1e6:10.1f}{ratio:8.2f}  {verdict}")
    return {"work": work, "ratio": ratio, "limit": limit}


def broken_json(size: int, seed: int) -> str:
    """Records with the faults that models make: quotes, commas, bare keys, Python's literals."""
    rng = random.Random(seed)
    words = "tide ferry harbour north 天气 report draft blue order seven".split()
    quote, bare = rng.choice("\"'"), rng.random() < 0.3
    records: list[str] = []
    while sum(map(len, records)) < size - 60:
        members = {
            "id": rng.randrange(10_000),
            "title": quote + " ".join(rng.choices(words, k=rng.randint(2, 9))) + quote,
            "tags": "[" + ", ".join(quote + word + quote for word in rng.sample(words, 2)) + "]",
            "open": rng.choice(["true", "True", "False"]),
        }
        pairs = (
            f"{key if bare else quote + key + quote}: {value}" for key, value in members.items()
        )
        records.append("{" + ", ".join(pairs) + rng.choice(["}", ",}"]))
    return f"{{{quote}items{quote}: [{', '.join(records)},]}}"


def start_up(ours: str, theirs: str, rounds: int) -> tuple[float, float]:
    """The seconds of each piece of code in a new interpreter, with compiled modules at hand."""
    env = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryDirectory() as cache:

        def run(code: str) -> float:
            timed = f"import time; t = time.perf_counter(); {code}; print(time.perf_counter() - t)"
            command = [sys.executable, "-X", f"pycache_prefix={cache}", "-c", timed]
            return float(subprocess.check_output(command, env=env))

        return median_pair([(run(ours), run(theirs)) for _ in range(rounds + 1)])


def fifty_tools() -> list[Callable[..., str]]:
    def make(number: int) -> Callable[..., str]:
        def tool(query: str, limit: int = 5) -> str:
            return query[:limit]

        tool.__name__ = f"tool_{number}"
        return tool

    return [make(number) for number in range(50)]


def measure(replies: Path, rounds: int) -> list[Row]:
    cases = [case for case in load(replies) if case["want"]["kind"] != "unknown"]
    rows = []
    print(f"{'':46}{'ours, µs':>10}{'theirs':>10}{'ratio':>8}")
    limits = {"LangChain": 1.0, "CrewAI": 0.25, "LlamaIndex": 0.25}
    for name, peer in peers.installed(*limits).items():
        texts = [c["text"] for c in cases if judge(peer.decide(c["text"]), c["want"]) == "right"]
        times = race(parse_react, peer.parse, texts, rounds * 3)
        rows.append(row(f"{name}, {len(texts)} replies", times, limits[name]))
    if find_spec("json_repair"):
        theirs = import_module("json_repair").loads
        for size in (200, 2_000, 20_000):
            texts = [broken_json(size, seed) for seed in range(20)]
            texts = [text for text in texts if repair_json(text) == theirs(text)]
            times = race(repair_json, theirs, texts, max(3, rounds // 4))
            rows.append(row(f"json_repair, {size:,} B of broken JSON", times, 0.33))
        for kind, reply in (
            ("clean", "Thought: Look it up.\nAction: search\nAction Input: tides"),
            ("messy", "<think>Hm.</think>**Action:** search\n**Action Input:** {'q': 'tides',}"),
        ):
            code = f"import reactparse; reactparse.parse_react({reply!r})"
            times = start_up(code, "import json_repair", rounds)
            rows.append(
                row(
                    f"import json_repair: import and one {kind} parse",
                    times,
                    1.0 if kind == "clean" else None,
                )
            )
    tools = fifty_tools()
    ready = Parser(tools=tools)
    texts = [f'Action: tool_{n}\nAction Input: {{"query": "tides {n}"}}' for n in range(50)]
    texts += [f"Thought: That is all.\nFinal Answer: {n} metres" for n in range(25)]
    times = race(
        lambda text: parse_react(text, tools), lambda text: ready.parse(text), texts, rounds * 5
    )
    rows.append(row("a ready Parser: parse_react with 50 functions", times, 2.0))
    return rows


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("replies", type=Path, help="a .jsonl file of cases, or a folder of them")
    options.add_argument("--rounds", type=int, default=25)
    options.add_argument("--json", type=Path, help="also write the ratios here, for chart.py")
    args = options.parse_args()
    rows = measure(args.replies, args.rounds)
    if args.json:
        args.json.write_text(json.dumps(rows, indent=1))
    sys.exit(any(row["limit"] and row["ratio"] > row["limit"] for row in rows))


if __name__ == "__main__":
    main()
