import pytest
from work import GUARDED, WAYS, growth

from reactparse import Parser

PARSER = Parser(tools=["a", "f"], default_tool="a")
UNITS = [
    *("Thought: a\n", "Action: a\n", "Action: a[b]\n", "Action: None\n", "Answer:\n", "思考："),
    *("Observation: a\n", "Tool: x y\n", "Tool: a(\n", "a(b=1)\n", "a[\n", '{"a": x\n', '{"a": "'),
    *(
        '{"action": "a"}\n',
        '["a(',
        '"',
        "'\n",
        "```\n",
        "```a\n",
        "x <<EOF\n",
        "<think>",
        "\n</think>",
    ),
    *(
        "<tool_call>",
        "a <tool_call> ",
        '<parameter name="a">',
        "<a>",
        "x <a> ",
        "x <code> ",
        "<|x|>",
    ),
    'Action: a\nAction Input: "\n',
    "<function=a>\n<parameter=b>\nc\n</function>",
]
BEFORE = [
    "",
    "Action: a\nAction Input: ",
    "Final Answer: a\n",
    '<invoke name="a"><parameter name="b">',
]


@pytest.mark.parametrize("guard", GUARDED)
def test_the_texts_that_need_a_guard_take_linear_work(guard):
    assert growth(Parser(tools=["a", "f"]), *GUARDED[guard]) < 6


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("unit", UNITS, ids=repr)
def test_floods_take_linear_work(unit, way):
    for before in {"parse": BEFORE, "trace": BEFORE, "stream": BEFORE[1:2]}.get(way, BEFORE[:1]):
        assert growth(PARSER, way, before, unit, 1000) < 8, before
