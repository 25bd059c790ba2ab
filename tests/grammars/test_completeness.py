"""A grammar allows what `render` writes for any valid call."""

import json

import pytest
from engines import LLGuidance, XGrammar
from grammar_inputs import FORMATS, INTEGER, OWN, SCHEMAS, TOOLS, tool
from jsonschema import Draft202012Validator

from reactparse import Action, Call, Dialect, Final, Parser
from reactparse.prompts import render

pytestmark = pytest.mark.parametrize("engine", [LLGuidance, XGrammar])

LEAF = {"kind": "leaf", "value": -1.5e-7}
CALLS = [
    Call("tide", {"port": 'a "b" \\ \n\t\0\b é 😀 \u2028', "days": 10**30, "unit": 'f"t'}),
    Call("tide", {"port": "x\nObservation: y\n```\n</think> </tool_call> <|im_end|> z" * 40}),
    Call("tide_now", {}),
    Call("潮汐", {"港口": None, "точно": False}),
    Call("tree", {"root": {"kind": "list", "items": [{"kind": "list", "items": [LEAF]}, LEAF]}}),
    Call("plot.xy", {"at": [0, ""], "tags": ["a", "b", "c"]}),
    Call("env", {"nice": True, "data": {"a": [None, {}]}, "ni": "a", "nicer": "b", "": "c"}),
    Call("search", {"any": [1, {"thing": 2.5}]}),
]
ANSWERS = [
    "Noon.",
    "正午。",
    "Steps:\n1. Use <b>x[0]</b> if a < b\n  result: go\n\n```c\nint a;\n```\nAction items: none",
]


@pytest.mark.parametrize("format", [*FORMATS, OWN], ids=lambda format: format.name)
def test_every_format(engine, format):
    held = engine(Parser("en", tools=TOOLS, format=format).grammar())
    steps = [Action((call,)) for call in CALLS] + [Final(answer) for answer in ANSWERS]
    steps.append(Action(tuple(CALLS[2:5]), thought="Let's look it up, as 1 < 2."))
    for step in steps:
        assert held.allows(text := render(step, format=format)), text


@pytest.mark.parametrize(
    "dialect", ["auto", "zh", "ru", "glm", Dialect("own", action="δράση", input="קלט", final="답")]
)
def test_every_script(engine, dialect):
    held = engine(Parser(dialect, tools=TOOLS).grammar())
    for step in (Action(tuple(CALLS), thought="先查一下"), *map(Final, ANSWERS[:2])):
        assert held.allows(text := render(step, dialect=dialect)), text


@pytest.mark.parametrize("name", SCHEMAS)
def test_every_kind_of_schema(engine, name):
    schema, valid, invalid = SCHEMAS[name]
    parser = Parser(
        tools=[tool("f", ["x"], {"$defs": schema.get("$defs", {})}, x=schema)],
        format="json",
        dialect="en",
    )
    held, plain = engine(parser.grammar(answer=False)), Draft202012Validator(parser.json_schema())
    for value in (*valid, *invalid):
        step = {"action": "f", "action_input": {"x": value}}
        is_valid = any(value is one for one in valid)
        assert held.allows(render(Action((Call("f", {"x": value}),)), format="json")) == is_valid, (
            value
        )
        assert plain.is_valid(step) == is_valid, value


@pytest.mark.parametrize(
    "given",
    [
        "",
        "Cork",
        "(2 + 3) * f(4)",
        "O'Brien's \"high tide\" at 12:30",
        "https://a.b/c?d=1&e",
        "科克",
    ],
)
@pytest.mark.parametrize("format", ["lines", "json"])
def test_a_plain_input(engine, given, format):
    held = engine.of(Parser("en", tools=["search"], format=format).grammar())
    assert held.allows(text := render(Action((Call("search", given),)), format=format)), text


def test_code_for_the_default_tool(engine):
    parser = Parser(
        "en", tools=[tool("python", ["code"], code={"type": "string"})], default_tool="python"
    )
    text = render(
        Action((Call("python", 'if a < b:\n    print("`x`")'),), thought="Run it."), style="code"
    )
    assert engine(parser.grammar()).allows(text)


def test_any_choice_of_many_optional_keys(engine):
    keys = [f"k{at}" for at in range(200)]
    held = engine(
        Parser("en", tools=[tool("f", **dict.fromkeys(keys, INTEGER))]).grammar(answer=False)
    )
    for chosen in ([], keys, keys[-1:], keys[3::7]):
        assert held.allows("Action: f\nAction Input: " + json.dumps(dict.fromkeys(chosen, 1)))


def test_as_deep_as_the_parser_reads(engine):
    parser, text = (
        Parser(tools=TOOLS),
        'Action: search\nAction Input: {"a": ' + "[" * 99 + "]" * 99 + "}",
    )
    assert engine.of(parser.grammar()).allows(text) and parser.parse(text).kind == "action"


def test_reasoning(engine):
    call, thought = (
        '<tool_call>\n{"name": "f", "arguments": {}}\n</tool_call>',
        "Action: x\n<tool_call> </b>\n</think>\n\n",
    )
    parser = Parser(tools=["f"], format="hermes")
    assert engine(parser.grammar()).allows(f"<think>\n{thought}{call}")
    opened = engine(parser.replace(thinking=True).grammar())
    assert opened.allows(thought + call) and not opened.allows(call)


def test_a_reply_may_end_where_a_server_stops_it(engine):
    call = "Action: tide_now\nAction Input: {}"
    assert engine.of(Parser(tools=TOOLS).grammar()).allows(f"{call}\nObservation:")
    harmony = Parser(tools=["f"], format="harmony")
    text = render(Action((Call("f", {}),)), format="harmony").removesuffix("<|call|>")
    assert engine(harmony.grammar()).allows(text) and harmony.parse(text).tool == "f"
