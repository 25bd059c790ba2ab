"""What a grammar allows, its parser reads: a listed tool with right arguments, or an answer."""

import os
import re
from collections import Counter
from random import Random

import pytest
from engines import LLGuidance, XGrammar
from grammar_inputs import FORMATS, OWN, SCHEMAS, TOOLS, tool
from grammar_pieces import pieces_for
from jsonschema import Draft202012Validator

from reactparse import Format, Parser

SAMPLES = 30 * int(os.environ.get("PROPERTY_SCALE", 1))
# The refusals that docs/grammars.md lists.
LISTED = {
    *("blank_argument", "token_in_value", "doubtful_escape", "repeated_call", "example"),
    *("only_comments", "step_in_answer", "repeated_key"),
}
LIKE_A_CALL = re.compile(r"(?i)\{|tide|search|tree|env|plot|潮")
SETUPS = {
    "default": {},
    "zh": {"dialect": "zh"},
    "ru": {"dialect": "ru", "max_calls": 2},
    "thinking": {"dialect": "en", "thinking": True},
    "default tool": {"dialect": "en", "default_tool": "search"},
    **{format.name: {"format": format, "dialect": "en"} for format in [*FORMATS, OWN]},
}


def replies(engine, format, count=SAMPLES):
    random = Random(7)
    sampled = (engine.sample(random, pieces_for(format, random), format) for _ in range(count))
    return list(filter(None, sampled))


def is_listed(step):
    if step.reason == "needs_guess" and "open_quote" in step.repairs:
        return bool(re.search(r"(?m)/\*|[&|] *$|\$\$", step.text))
    return step.reason == "template_echo" or not LISTED.isdisjoint(step.repairs)


def check_calls(parser, step):
    """By another validator than the parser's, and with nothing converted."""
    schemas = {tool.name: tool.parameters for tool in parser.tools}
    for call in step.calls:
        if schemas[call.tool] is not None:
            assert call.arguments == (call.input or {})
            Draft202012Validator(schemas[call.tool]).validate(call.arguments)


@pytest.mark.parametrize("engine", [LLGuidance, XGrammar])
@pytest.mark.parametrize("setup", SETUPS)
@pytest.mark.parametrize("answer", [False, True])
def test_a_sampled_reply_is_read(engine, setup, answer):
    parser, kinds = Parser(tools=TOOLS, **SETUPS[setup]), Counter()
    is_unmarked = answer and parser.format and not parser.format.answer
    for reply in replies(engine(parser.grammar(answer=answer)), parser.format):
        step = parser.parse(reply)
        kinds[step.kind] += 1
        if step.kind == "action":
            check_calls(parser, step)
        elif step.kind == "unknown" and not is_listed(step):
            reads_as_a_call = LIKE_A_CALL.search(reply) or Parser().trace(reply)
            assert is_unmarked and reads_as_a_call, (reply, step, step.repairs)
    assert kinds["final"] if answer else kinds["action"] and not kinds["final"]


@pytest.mark.parametrize("engine", [LLGuidance, XGrammar])
@pytest.mark.parametrize("name", SCHEMAS)
def test_sampled_arguments_fit_their_schema(engine, name):
    schema, *_ = SCHEMAS[name]
    parser = Parser(
        tools=[tool("f", ["x"], {"$defs": schema.get("$defs", {})}, x=schema)],
        format="mistral",
        max_calls=1,
    )
    steps = [
        parser.parse(reply)
        for reply in replies(engine(parser.grammar(answer=False)), parser.format)
    ]
    for step in steps:
        if step.kind == "action":
            check_calls(parser, step)
        else:
            assert is_listed(step), step.text
    assert any(step.kind == "action" for step in steps)


@pytest.mark.parametrize("engine", [LLGuidance, XGrammar])
@pytest.mark.parametrize(
    "reply",
    [
        'Action: tides\nAction Input: {"port": "a"}',
        "Action: tide\nAction Input: {}",
        "Action: tide\nAction Input:",
        'Action: tide\nAction Input: {"port": "a", "port": "b"}',
        'Action: tide\nAction Input: {"port": "a\x01"}',
        'Action: tide\nAction Input: {"port": "a\nb"}',
        'Action: tide\nAction Input: {"port": "\\ud83d"}',
        'Action: tide\nAction Input: {"port": "\\bword"}',
        'Action: tide\nAction Input: {"port": "a", "days": ' + "9" * 309 + "}",
        "Action: tide\nAction Input: {\n" + " " * 41 + '"port": "a"}',
        'Action: env\nAction Input: {"n": "a"}',
        'Action: env\nAction Input: {"\\u006e": "a"}',
        'Action: search\nAction Input: {"a": 1e999}',
        'Action: search\nAction Input: {"a": ' + "[" * 100 + "]" * 100 + "}",
        'Action: search\nAction Input: say "hi',
        "Action: search\nAction Input: (2 + 3",
        "Thought: so Final Answer: no\nFinal Answer: yes",
        "Thought: I wonder.",
        "Final Answer: ",
        "Final Answer: \u3000",
        "Final Answer: Final Answer:",
        "Final Answer: a\n**OBSERVATION 2:** b",
        "Final Answer: a\n最终答案：b",
        "Final Answer: a</think>b",
        "Final Answer: a</seed:think>b",
        "Final Answer: a<|im_end|> b",
        "<think>a</thinking>b</think>Final Answer: c",
    ],
)
def test_what_the_parser_could_misread_is_not_allowed(engine, reply):
    assert not engine.of(Parser(tools=TOOLS).grammar()).allows(reply)


@pytest.mark.parametrize("engine", [LLGuidance, XGrammar])
def test_where_a_call_is_demanded_no_prose_can_put_it_off(engine):
    held = engine(Parser(tools=["f"], format="hermes").grammar(answer=False))
    assert held.next_tokens() == [ord("<")]


@pytest.mark.parametrize("engine", [LLGuidance, XGrammar])
def test_a_token_that_has_its_first_sign_again_is_barred_too(engine):
    format = Format("at", call="@@ call @$name($arguments)", answer="@@ say @$text")
    held = engine(Parser(tools=["f"], format=format).grammar())
    assert held.allows("@@ say @Write to a@b.c") and not held.allows("@@ say @a @@ call @f({})")


@pytest.mark.parametrize("engine", [LLGuidance, XGrammar])
def test_max_calls_and_max_depth(engine):
    call = 'Action: f\nAction Input: {"a": [[1]]}'
    held = engine(Parser("en", tools=["f"], max_calls=2, max_depth=3).grammar())
    assert held.allows(f"{call}\n{call}")
    assert not held.allows(f"{call}\n{call}\n{call}")
    assert not held.allows(call.replace("1", "[1]"))


@pytest.mark.parametrize("engine", [LLGuidance, XGrammar])
def test_a_step_sampled_from_the_json_schema_is_read(engine):
    parser = Parser(tools=TOOLS)
    steps = [
        parser.parse(reply) for reply in replies(engine(parser.json_schema()), None, 3 * SAMPLES)
    ]
    for step in steps:
        if step.kind == "action":
            check_calls(parser, step)
    assert {"action", "final"} <= {step.kind for step in steps}
    assert [step.text for step in steps if step.kind == "unknown" and not is_listed(step)] == []
