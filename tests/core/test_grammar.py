"""What can be said of grammars without an engine. tests/grammars has the rest."""

import pytest
from grammar_inputs import INTEGER, NODE, TOOLS, tool

from reactparse import Format, Parser, parse_react

ENDLESS = {"$defs": {"node": {"type": "object", "properties": {"a": NODE}, "required": ["a"]}}}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "give the parser tools"),
        ({"tools": []}, "give the parser tools"),
        *(({"tools": ["f"], "format": name}, "not JSON") for name in ("glm", "pythonic", "gemma4")),
        ({"tools": ["a\nb"]}, "cannot hold the name"),
        ({"tools": [tool("f", ["a"], a=False)]}, "no arguments fit"),
        ({"tools": [tool("f", ["a"], ENDLESS, a=NODE)]}, "within max_depth"),
    ],
)
def test_what_has_no_grammar(options, message):
    with pytest.raises(ValueError, match=message):
        Parser(**options).grammar(answer=False)


def test_with_no_tools_only_an_answer_is_left():
    grammar = Parser(tools=[]).grammar()
    assert '"Final Answer: "' in grammar and "Action Input" not in grammar


def test_a_grammar_grows_with_its_keys_and_no_faster():
    def size(count):
        keys = {f"key{at}": INTEGER for at in range(count)}
        return len(Parser(tools=[tool("f", **keys)], format="mistral").grammar(answer=False))

    assert size(2000) < 2.2 * size(1000)


def test_unions_side_by_side_do_not_explode():
    unions = [{"anyOf": [{"required": [f"a{at}"]}, {"required": [f"b{at}"]}]} for at in range(30)]
    assert len(Parser("en", tools=[tool("f", more={"allOf": unions})]).grammar()) < 1_000_000


def test_a_long_chain_of_definitions():
    chain = {
        f"d{at}": {"type": "array", "items": {"$ref": f"#/$defs/d{at + 1}"}} for at in range(400)
    }
    parser = Parser(
        tools=[tool("f", more={"$defs": chain}, a={"$ref": "#/$defs/d0"})], format="mistral"
    )
    assert parser.grammar().count("\narray-") == 99  # as deep as the parser reads


def test_the_json_schema_is_the_callers_own():
    parser = Parser(tools=TOOLS)
    first = parser.json_schema()
    names = [step["properties"]["action"]["enum"] for step in first["anyOf"]]
    assert names == [[tool.name] for tool in parser.tools] + [["Final Answer"]]
    assert parser.json_schema(answer=False)["anyOf"] == first["anyOf"][:-1]
    first["anyOf"][-1]["properties"]["action_input"].clear()
    assert parser.json_schema() != first


def test_the_json_schema_has_the_names_of_json_and_no_stray_keys():
    given = {"type": "dict", "properties": {"a": {"type": "float", "minimum": 0}}}
    [step] = Parser(tools=[{"name": "f", "parameters": given}]).json_schema(answer=False)["anyOf"]
    assert step["properties"]["action_input"] == {
        "type": "object",
        "properties": {"a": {"type": "number", "minimum": 0}},
        "required": [],
        "additionalProperties": False,
    }


def test_a_parser_that_would_not_read_the_step_gives_no_json_schema():
    with pytest.raises(ValueError, match="format='json'"):
        Parser(tools=["f"], format="hermes").json_schema()


@pytest.mark.parametrize(
    "answer", ['He said "no', "```c\nint a;\n```", "```\nint a;", ".5", ") is a bracket"]
)
@pytest.mark.parametrize("name", ["langchain-xml", "cohere"])
def test_a_tagged_answer_is_read_whatever_it_leaves_open(name, answer):
    format = Format.named(name)
    reply = format.reasoning.replace("$text", "Hm") + format.answer.replace("$text", answer)
    assert parse_react(reply, format=format).answer == parse_react(reply).answer == answer


def test_a_later_call_on_the_line_may_have_its_first_key_below():
    reply = '{"name": "a", "parameters": {}}; {"name": "b", "parameters": {}}; {\n"name": "c", "parameters": {}}'
    assert [call.tool for call in parse_react(reply, format="llama3").calls] == ["a", "b", "c"]


def test_a_quote_in_the_reasoning_is_none_around_the_call():
    reply = '<think>They say:\n> tide?</think>%s<tool_call>{"name": "tide", "arguments": {}}</tool_call>'
    assert parse_react(reply % "").kind == "action"
    assert "talked_about" in parse_react(reply % "\n> ").repairs
