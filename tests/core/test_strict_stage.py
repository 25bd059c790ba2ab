"""The shortcut takes each of its layouts, and near them it gives the walk's step or nothing."""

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
    "Thought: Look it up.\nAction: search\nAction Input: tides in Cork",
    'Two lines\nof prose: fine.\nAction: search\nAction Input: "tides"',
    "Action:\nsearch\n\nAction Input:\nrows = load('a')\nrows[0]",
    "Action: search\nAction Input: {'query': 'tides'}",
    "Action: search\nAction Input:",
    '```\nThought: Go.\nAction: search\nAction Input: {"query": "a"}\n```\nObservation: 3 m',
    "思考：查一下\n动作：search\n动作输入：潮汐",
    "Question: When?\nObservation: 6 pm\nThought: Done.\nFinal Answer: At six.\nSource: a table",
    "Thought: That is all. Final Answer: 3 m",
    "Thought: Done.\nAnswer: 3 m",
    "```\nThought: Done.\nFinal Answer: 3 m\n```",
    'Let me see.\nAction:\n```json\n{"action": "search", "action_input": "tides"}\n```',
    STEP,
    f"<think>Hm.</think>\n\n<tool_call>\n{STEP}\n</tool_call>\n<tool_call>{OTHER}</tool_call>",
    f"[TOOL_CALLS] [{STEP}, {OTHER}]",
    'One moment.[TOOL_CALLS]search[ARGS]{"query": "a"}[TOOL_CALLS]search[ARGS]{"query": "b"}',
    "Hm.\n</think>\n<tool_call>\n<function=search>\n<parameter=query>\na\n</parameter>\n"
    "<parameter=limit>\n3\n</parameter>\n</function>\n</tool_call>",
    '<|tool_call>call:search{query:<|"|>tides<|"|>}<tool_call|>',
    '<function_calls>\n<invoke name="search"/>\n</function_calls>',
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


@pytest.mark.parametrize("text", LAYOUTS)
def test_each_layout_is_taken(text):
    parser = Parser()
    assert parser._shortcut(text).to_dict() == parser._read(text, False).to_dict()


@pytest.mark.parametrize("name", OPTIONS)
def test_the_shortcut_agrees_with_the_walk_near_its_layouts(name):
    parser, rng = Parser(**OPTIONS[name]), random.Random(name)
    texts = [text[:size] for text in LAYOUTS for size in range(len(text) + 1)]
    texts += [text.replace("tides", value) for text in LAYOUTS for value in WHOLE_VALUES]
    texts += [f"Action: search\nAction Input: {value}" for value in WHOLE_VALUES]
    for text in LAYOUTS * 150 * SCALE:
        pos = rng.randint(0, len(text))
        texts.append(text[:pos] + rng.choice(PIECES) + text[pos + rng.choice([0, 0, 1, 5]) :])
    for text in texts:
        if fast := parser._shortcut(text):
            assert fast.to_dict() == parser._read(text, False).to_dict(), text
