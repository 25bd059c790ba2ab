"""The strict stage takes each plain layout, and near them it gives the walk's step or nothing."""

import os
import random

import pytest
from support import FRAGMENTS

from reactparse import Parser

SCALE = int(os.environ.get("PROPERTY_SCALE", "1"))


def search(query: str, limit: int = 5): ...


STEP = '{"name": "search", "arguments": {"query": "tides"}}'
OTHER = STEP.replace("tides", "winds")
LAYOUTS = [
    (None, "Thought: Look it up.\nAction: search\nAction Input: tides in Cork"),
    (None, ' I will look it up.\nAction: search\nAction Input: {"query": "tides"}'),
    (None, "Action: search\nAction Input: tides"),
    (None, '\nI must look.\n\nAction: \nWeb Search\n\nAction Input: \n"tides in Cork"'),
    (None, "Thought:\nLoad it.\nAction: search\nAction Input: rows = load('tides')\nrows[0]"),
    (None, "Thought: Done.\n\nFinal Answer: The tides are high."),
    (None, "Final Answer: Two tides.\nThe second of them comes in at about six in the evening."),
    (None, "Look it up.\n\nThen answer.\nAction: search\nAction Input: {'query': 'tides'}\n"),
    (None, '```\nThought: Look.\nAction: search\nAction Input: {"query": "tides"}\n```'),
    (None, "```\nThought: Look.\nAction: search\nAction Input: tides\n```\n"),
    (None, "```\nThought: Done.\nFinal Answer: High tides.\n```"),
    (None, 'Action: search\nAction Input: {"query": "tides"}\nObservation: noon\nThought: Good.'),
    (None, "Action: search\nAction Input: tides\n\nObservation: noon"),
    (None, "Final Answer: The tides:\n```sql\nSELECT 1\n```"),
    ("hermes", f"\n<think>Hm.</think>\nI will look.\n<tool_call>\n{STEP}\n</tool_call>"),
    ("mistral", 'I will look. [TOOL_CALLS]search[ARGS]{"query": "tides"}'),
    ("lines", "Thought: Look it up.\nAction: search\nAction Input: tides"),
    ("json", "Thought: Done.\nFinal Answer: tides"),
    (
        "hermes",
        f"<think>Hm.</think>\n\n<tool_call>\n{STEP}\n</tool_call>\n<tool_call>{OTHER}</tool_call>",
    ),
    ("mistral-v3", f"[TOOL_CALLS] [{STEP}, {OTHER}]"),
    ("mistral", '[TOOL_CALLS]search[ARGS]{"query": "tides"}[TOOL_CALLS]search[ARGS]{"query": "b"}'),
    (
        "qwen3-coder",
        "<tool_call>\n<function=search>\n<parameter=query>\ntides\n</parameter>\n"
        "<parameter=limit>\n3\n</parameter>\n</function>\n</tool_call>",
    ),
    (
        "glm",
        "Hm.\n</think><tool_call>search<arg_key>q</arg_key><arg_value>a</arg_value></tool_call>",
    ),
    ("gemma4", '<|tool_call>call:search{query:<|"|>tides<|"|>}<tool_call|>'),
    ("lfm2", '<|tool_call_start|>[search(query="tides")]<|tool_call_end|>'),
    (
        "dspy",
        '[[ ## next_tool_name ## ]]\nsearch\n\n[[ ## next_tool_args ## ]]\n{"query": "tides"}',
    ),
]
OPTIONS = {
    "default": {},
    "schema": {"tools": [search]},
    "default tool": {"tools": ["search", "bash"], "default_tool": "bash"},
    "plain text": {"plain_text": "final", "max_calls": 1},
    "narrow": {"strict": True, "thinking": False, "max_depth": 2},
}
PIECES = [*FRAGMENTS, *"\n\r\t :：\"'`()[]{}<>\xa0\ufeff", "``", "\n```", "\nObserv", "\nAction"]
WHOLE_VALUES = ["None (it takes none)", "No input needed", "<a_blank>", "2&gt;log", '", "query": "']


@pytest.mark.parametrize(("format", "text"), LAYOUTS)
def test_each_layout_is_taken(format, text):
    parser = Parser(format=format)
    assert parser._strict_stage(text).to_dict() == parser._read(text, False).to_dict()


@pytest.mark.parametrize("name", OPTIONS)
@pytest.mark.parametrize(("format", "layout"), LAYOUTS)
def test_the_strict_stage_agrees_with_the_walk_near_its_layouts(name, format, layout):
    parser, rng = Parser(format=format, **OPTIONS[name]), random.Random(name + layout)
    texts = [layout[:size] for size in range(len(layout) + 1)]
    texts += [layout.replace("tides", value) for value in WHOLE_VALUES]
    for _ in range(300 * SCALE):
        pos = rng.randint(0, len(layout))
        texts.append(layout[:pos] + rng.choice(PIECES) + layout[pos + rng.choice([0, 0, 1, 5]) :])
    for text in texts:
        if fast := parser._strict_stage(text):
            assert fast.to_dict() == parser._read(text, False).to_dict(), text
