"""Growth on hostile replies: every marker, repeated in every position, at three sizes.

Fails if ten times the text takes over 15 times the time, or if the peak of memory, less what the
result keeps, passes 10 times the text.
"""

import argparse
import gc
import multiprocessing
import resource
import sys
import time
import tracemalloc
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from reactparse import Parser, Stream

MARKERS = [
    *("Thought: a\n", "Action: ", "Action: a\n", "Action Input: ", "Action: a\nAction Input: b\n"),
    *(
        "Action: a[b]\n",
        "Action: None\n",
        "Observation: a\n",
        "Final Answer: ",
        "a. Final Answer: ",
    ),
    *(
        "Answer:\n",
        "Question: a\n",
        "**Action:** ",
        "Action 1 ",
        "\nObserv",
        "思考：",
        "工具：a\n",
        ":",
    ),
    *("[", "]", "(", ")", "{", "}", "[]", "a[", "a(\n", "a[b], ", "a(b=1)\n", '{"a":', '{"a": 1}'),
    *(
        '{"a": x\n',
        '{"action": "a"}\n',
        '{"action": x}\n',
        "[1,",
        ",",
        '"a": 1,',
        "/*",
        "//\n",
        "#",
    ),
    *(
        '"',
        "'",
        '"""',
        "“",
        "”}",
        '\\"',
        "\\",
        "\\d\\n",
        "`",
        "```",
        "```\n",
        "```a\n",
        "~~~\n",
        "*",
    ),
    *("<", "<think>", "</think>", "\n</think>", "<think></think>", "Action: a[\n</think>\n"),
    *("<tool_call>", "<tool_call>a</tool_call>", "a <tool_call> ", '<invoke name="a">', "<a>"),
    *('<parameter name="a">', "</parameter>", "<function=a>", "<tool>a</tool>", "<answer>"),
    *("[TOOL_CALLS]", "<|channel|>", "<|im_end|>", "]<]minimax[>[<a>", "<arg_key>", "✿ARGS✿:"),
    *(" ", "\n", "\t", "\r\n", " \n", "a\n", "1", "1.", "a", "调用"),
]
POSITIONS = {
    "bare": ("", ""),
    "after a label": ("Action: ", ""),
    "as an input": ("Action: a\nAction Input: ", ""),
    "in a string": ('Action: a\nAction Input: {"a": "', '",}'),
    "after a value": ('Action: a\nAction Input: {"a": 1}', "x"),
    "after a call": ("Action: a[b]", "x"),
    "in a tag": ('<invoke name="a"><parameter name="a">', "</parameter></invoke>"),
    "in an answer": ("Final Answer: a\n", ""),
}
PARSER = Parser()
MAX_GROWTH, MAX_MEMORY = 15, 10
TRACED_SIZE = 30_000  # tracing memory is slow
NOISE = 0.002  # seconds; a shorter time is rounded up to this before it is compared


def stream(text: str, size: int = 64) -> object:
    reader = Stream(PARSER)
    for pos in range(0, len(text), size):
        reader.feed(text[pos : pos + size])
        if reader.step:
            break
    reader.close()
    return reader.step


WAYS: dict[str, Callable[[str], object]] = {
    "parse": PARSER.parse,
    "stream": stream,
    "trace": PARSER.trace,
}


class Result(NamedTuple):
    name: str
    seconds: float  # at the largest size
    growth: float
    memory: float
    many_calls: bool  # thousands of calls, held until the last one spoils the step


def timed(work: Callable[[str], object], text: str) -> float:
    gc.disable()  # its passes over a large result are not the parser's time
    start = time.process_time()
    work(text)
    seconds = time.process_time() - start
    gc.enable()
    return seconds


def growth_of(work: Callable[[str], object], texts: list[str]) -> tuple[float, float]:
    """The time of the longest text, and the worst ratio of one time to the one before.

    A noisy machine can spoil one reading, so a miss is measured again and the best times count.
    """
    best = [float("inf")] * len(texts)
    for _ in range(4):
        best = [min(seconds, timed(work, text)) for seconds, text in zip(best, texts, strict=True)]
        growth = max(b / max(a, NOISE) for a, b in pairwise(best))
        if growth <= MAX_GROWTH:
            break
    return best[-1], growth


def measure(job: tuple[str, str, str, list[int]]) -> Result:
    way, position, marker, sizes = job
    before, after = POSITIONS[position]
    texts = [before + marker * (size // len(marker)) + after for size in sizes]
    work = WAYS[way]
    work(texts[0])  # compiles the patterns
    seconds, growth = growth_of(work, texts)
    text = before + marker * (TRACED_SIZE // len(marker)) + after
    tracemalloc.start()
    result = work(text)
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    del result
    name, memory = f"{way}, {position}: {marker!r}", (peak - kept) / sys.getsizeof(text)
    calls = getattr(PARSER.parse(text[:-1]), "calls", ()) if after == "x" else ()
    return Result(name, seconds, growth, memory, len(calls) > 1000)


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    options.add_argument("--ways", nargs="+", choices=list(WAYS), default=list(WAYS))
    options.add_argument("--positions", nargs="+", choices=list(POSITIONS), default=list(POSITIONS))
    options.add_argument("--jobs", type=int, default=1)
    args = options.parse_args()
    answers = [
        "Final Answer: " + ("One more line of the answer, and so on.\n" * size)[:size]
        for size in (100_000, 1_000_000)
    ]
    seconds, growth = growth_of(lambda text: stream(text, 4), answers)
    print(f"an answer in 4-character chunks: 1 MB takes {seconds:.1f} s, {growth:.1f} times 100 KB")
    failed = growth > 12
    with multiprocessing.Pool(args.jobs, cap_memory) as pool:
        for way in args.ways:
            jobs = [
                (way, position, marker, args.sizes)
                for position in args.positions
                for marker in MARKERS
            ]
            results = []
            for result in pool.imap(measure, jobs):
                results.append(result)
                heavy = result.memory > MAX_MEMORY and not result.many_calls
                if result.growth > MAX_GROWTH or heavy:
                    failed = True
                    print(f"MISSED {result}")
            print(f"{way}: {len(results)} texts")
            for field in ("growth", "memory", "seconds"):
                worst = max(results, key=lambda result: getattr(result, field))
                print(f"  most {field:8}{getattr(worst, field):6.1f}  {worst.name}")
    sys.exit(failed)


if __name__ == "__main__":
    main()
