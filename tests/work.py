"""Counting the work of a parse, a stream or a trace, so that no test depends on a clock."""

import cProfile
from functools import partial


def work_of(run):
    """The functions, in Python or C, that `run(chunk_type)` calls, and the text that it copies."""
    copied = 0

    class Chunk(str):
        def __radd__(self, window):
            nonlocal copied
            copied += len(window)
            return window + str(self)

    with cProfile.Profile() as profile:
        run(Chunk)
    return copied // 16 + sum(entry.callcount for entry in profile.getstats())


def _streamed(parser, text, chunk_type, **options):
    chunks = (chunk_type(text[pos : pos + 8]) for pos in range(0, len(text), 8))
    return list(parser.stream(chunks, **options))


WAYS = {
    "parse": lambda parser, text, chunk_type: parser.parse(text),
    "trace": lambda parser, text, chunk_type: parser.trace(text),
    "split": lambda parser, text, chunk_type: parser.split(text),
    "stream": _streamed,
    "stream with calls": partial(_streamed, calls=True),
    "stream of prose": lambda parser, *rest: _streamed(parser.replace(plain_text="final"), *rest),
}


def growth(parser, way, before, unit, size=2500):
    """The work for four times the text, over that for the text: 4 if linear, 16 if quadratic."""
    texts = [before + unit * (times * size // len(unit)) for times in (1, 1, 4)]
    _, small, large = (work_of(lambda kind, t=text: WAYS[way](parser, t, kind)) for text in texts)
    return large / small


# For each guard of linear time, a text that is quadratic without it: (way, before, unit, size)
GUARDED = {
    "the budget of readers": ("parse", "", '["a(', 500),
    "the budget of likely probes": (
        "stream",
        'Action: f\nAction Input: {"a": "',
        '\\"\nObservation: x',
        5000,
    ),
    "the spacing of other probes": ("stream", "", "Action: a[b]\n", 1100),
    "the spacing of depth probes": ("stream", "", "Thought: (\n", 1600),
    "forgetting what was sent": ("stream", "Final Answer: ", "and so on ", 10_000),
}
