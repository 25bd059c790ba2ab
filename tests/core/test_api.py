import copy
import dataclasses
import inspect
import json
import logging
import pickle
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import ROOT, TEXTS, act

import reactparse
from reactparse import Action, Call, Dialect, Final, Parser, Unknown, from_dict, parse_react


def test_public_names():
    assert reactparse.__all__ == [
        *("Action", "AnswerDelta", "Call", "CallDelta", "Dialect", "Final", "Format", "Parser"),
        *("Part", "Reset", "Step", "Stream", "ThoughtDelta", "Tool", "Turn", "Unknown"),
        *("from_dict", "parse_react", "repair_json"),
    ]
    members = {
        "Action": "arguments as_tuple calls format guessed input kind repairs text thought to_dict tool",
        "Call": "arguments input raw span tool",
        "Parser": "astream dialect format grammar json_schema parse replace split stream tools trace",
        "Stream": "close feed",
        "Tool": "description from_function function name parameters",
    }
    for name, expected in members.items():
        assert [m for m in dir(getattr(reactparse, name)) if m[0] != "_"] == expected.split()
    assert list(inspect.signature(parse_react).parameters) == [
        "text",
        "tools",
        "truncated",
        "options",
    ]


def test_a_step_and_its_metadata():
    reply = "Thought: Look.\n**Action:** `f`\nAction Input: {'a': 1}\nObservation: 2"
    step = parse_react(reply)
    assert step == Action((Call("f", {"a": 1}),))
    assert (step.kind, step.tool, step.input, step.arguments) == ("action", "f", {"a": 1}, None)
    assert (step.thought, step.format, step.guessed) == ("Look.", "lines", False)
    assert step.text == reply.removesuffix("\nObservation: 2")
    assert step.repairs == ("dropped_tail", "quote_style", "tool_name")
    assert step.calls[0].raw == "{'a': 1}"
    assert reply[slice(*step.calls[0].span)] == "**Action:** `f`\nAction Input: {'a': 1}"
    assert dataclasses.is_dataclass(step) and not hasattr(step, "__dict__")


@pytest.mark.parametrize(
    ("reply", "thought", "format"),
    [
        ("<think>One.</think>\nThought: Two.\nAction: f[x]", "One.\nTwo.", "bracket"),
        (
            'Sure.\n```json\n{"thought": "Go.", "action": "f", "action_input": "x"}\n```',
            "Sure.\nGo.",
            "json",
        ),
        ("Question: Why?\nThought: So.\nFinal Answer: x", "So.", "lines"),
        ("Hm.\n<tool_call>f(a=1)</tool_call>", "Hm.", "tags"),
        ("好的。\n调用f，参数为x", "好的。", "prose"),
    ],
)
def test_thought_and_format(reply, thought, format):
    step = parse_react(reply)
    assert (step.thought, step.format, step.text) == (thought, format, reply)


def test_match_and_tuples():
    def read(reply):
        match parse_react(reply):
            case Action(calls):
                return calls
            case Final(answer):
                return answer
            case Unknown(reason, hint=hint):
                return reason, bool(hint)

    replies = ["Action: f[x]", "Final Answer: y", "z"]
    assert list(map(read, replies)) == [(Call("f", "x"),), "y", ("no_decision", True)]
    tuples = [("action", "f", "x"), ("final", "y"), ("unknown", "z")]
    assert [parse_react(reply).as_tuple() for reply in replies] == tuples


def test_stored_steps_of_version_1_open_whole():
    stored = json.loads((ROOT / "tests" / "stored" / "version-1.json").read_text("utf-8"))
    assert {data["kind"] for data in stored} == {"action", "final", "unknown"}
    assert [from_dict(data).to_dict() for data in stored] == stored


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({}, "'version' is missing"),
        ({"version": 2}, "upgrade reactparse"),
        ({"version": 1, "kind": "other"}, "'kind' is 'other'"),
        ({"version": 1, "kind": "final", "answer": 4}, "'answer' cannot be 4"),
        ({"version": 1, "kind": "action", "calls": []}, "empty"),
        ({"version": 1, "kind": "action", "calls": [3]}, "expected an object"),
    ],
)
def test_from_dict_names_the_fault(data, cause):
    with pytest.raises(ValueError, match=cause):
        from_dict(data)


@pytest.mark.parametrize(
    ("reply", "closed"),
    [
        ("Final Answer: It is", False),
        ("Action: f\nAction Input: half", False),
        ("Action: f", False),
        ('Action: f\nAction Input: {"a": "b"', False),
        ("<tool>f</tool><tool_input>half", False),
        ("Action: f[x]\nAction: g\nAction Input: half", False),
        ("Thought: I will", False),
        ("Action: f[x]", True),
        ('Action: f\nAction Input: {"a": 1}', True),
        ('Action: f\nAction Input: "x"', True),
        ("Action: f\nAction Input: x\nObservation: and", True),
        ("Final Answer: x\nThought: and", True),
    ],
)
def test_truncated(reply, closed):
    assert parse_react(reply, truncated=True) == (
        parse_react(reply) if closed else Unknown("truncated")
    )


def test_a_bracket_after_a_space_may_be_only_the_first_value():
    assert parse_react("Action: Type [4]", truncated=True).reason == "truncated"
    assert parse_react("Action: Type [4]\nObserv", truncated=True) == act("Type", "4")


def test_strict_refuses_only_guesses():
    assert parse_react("Action: f\nAction Input: {'a': 1,}") == act("f", {"a": 1})
    reply = 'Action: f\nAction Input: {"a": "b"'
    assert parse_react(reply, strict=False).guessed
    step = parse_react(reply)
    assert step.reason == "needs_guess" and '{"a": "b"` with a brace' in step.hint


@pytest.mark.parametrize(
    ("first", "rest"),
    [
        ("Action: a\nAction Input: x", "\nAction: b\nAction Input: {"),
        ("Action: a[x]", ", b[y]"),
        ('[{"action": "a", "action_input": "x"}', ', {"action": "b", "action_input": "y"}]'),
        ("<tool_call>a('x')</tool_call>", "<tool_call>b('y')</tool_call>"),
    ],
)
def test_max_calls_cuts_the_text_too(first, rest):
    step = parse_react(first + rest, max_calls=1)
    assert (step, step.text) == (act("a", "x"), first)


@pytest.mark.parametrize("end", ["Observation: y\nFinal Answer: z", "Action: Finish[z]"])
def test_prefer_final(end):
    step = parse_react(f"Action: a\nAction Input: x\n{end}", prefer="final")
    assert step == Final("z") and "skipped_action" in step.repairs
    assert parse_react("Action: a[x]\nObservation: y", prefer="final") == act("a", "x")


def test_plain_text():
    parser = Parser(plain_text="final")
    assert parser.parse("<think>Hm.</think>\nGood day.\n结果：好<|im_end|>") == Final(
        "Good day.\n结果：好"
    )
    for reply in (
        "",
        "Thought: hm",
        "<think>hm",
        "<think>hm</think>",
        "Action: f[x",
        "Action: None",
    ):
        assert parser.parse(reply).kind == "unknown", reply
    assert parser.parse("Good da", truncated=True).reason == "truncated"


def test_thinking():
    reply = "Action: a[x]\n</think>\nFinal Answer: y"
    assert parse_react(reply) == parse_react(reply, thinking=True) == Final("y")
    assert parse_react(reply, thinking=False, strict=False) == act("a", "x")
    assert parse_react("Action: a[x]", thinking=True).kind == "unknown"


def test_a_long_run_of_code_lines_hides_no_step():
    code = "configure(port=1)\n" * 500
    assert parse_react(f"{code}and so on.\nAction: f[x]") == act("f", "x")


def test_limits():
    assert parse_react("Final Answer: abc", max_chars=17) == Final("abc")
    assert parse_react("Final Answer: abcd", max_chars=17).reason == "too_long"
    for before, left, right in (("Action: f\nAction Input: ", "[", "]"), ("Action: f", "(", ")")):
        assert parse_react(before + left * 100 + right * 100).kind == "action"
        assert parse_react(before + left * 101 + right * 101).reason == "too_deep"
        assert parse_react(before + left * 90_000, max_depth=100_000).kind == "unknown"


def test_a_named_dialect_reads_english_and_its_own():
    chinese, russian = "动作：f\n动作输入：x", "Действие: f[x]"
    assert (
        parse_react(chinese, dialect="ernie") == parse_react(russian, dialect="ru") == act("f", "x")
    )
    assert parse_react("Action: f[x]", dialect="zh") == act("f", "x")
    assert (
        parse_react(russian, dialect="zh").kind
        == parse_react(chinese, dialect="en").kind
        == "unknown"
    )


def test_three_ways_to_add_a_model():
    reply = "执行命令：ls 参数：-l"
    assert parse_react(reply).kind == "unknown"
    for options in (
        {"labels": {"action": ["执行命令"]}},
        {"dialect": Dialect("mine", action=["执行命令"], input=["参数"], language="zh")},
        {"dialect": Dialect("mine", phrases=[r"执行命令：(?P<tool>\S+) 参数：(?P<input>.+)"])},
        {"rules": [r"执行命令：(?P<tool>\S+) 参数：(?P<input>.+)"]},
    ):
        assert parse_react(reply, **options) == act("ls", "-l"), options


def test_rules_come_first_but_after_reasoning_and_obey_the_tools():
    rules = [
        re.compile(r"RUN (?P<tool>\w+) (?P<input>.+)"),
        lambda text: Final("no") if "NO" in text else None,
    ]
    parser = Parser(rules=rules, tools=["f"])
    step = parser.parse('<think>RUN g x NO</think>RUN F {"a": 1}\nFinal Answer: y')
    assert (step, step.format) == (act("f", {"a": 1}), "rule")
    assert parser.parse("RUN g x").reason == "unknown_tool"
    assert parser.parse("RUN f ha", truncated=True).reason == "truncated"
    assert parser.parse("NO\nAction: f[x]") == Final("no")
    assert parser.parse("Action: f[x]") == act("f", "x")
    assert parse_react("x", ["f"], rules=[lambda text: act("g")]).reason == "unknown_tool"
    assert parse_react("x", rules=[lambda text: Unknown("mine", "Try again.")]).hint == "Try again."


def test_a_rule_with_only_an_input_calls_the_default_tool():
    rules = [r"(?m)^\$ (?P<input>.+)"]
    assert parse_react('$ "ls" -l', rules=rules, default_tool="sh") == act("sh", '"ls" -l')
    with pytest.raises(ValueError, match="default_tool"):
        Parser(rules=rules)


def test_later_reasoning_hides_no_call_from_a_rule():
    rules = [r"RUN (?P<tool>\w+) (?P<input>\w+)"]
    assert parse_react("RUN f x\n<think>RUN g y</think>", rules=rules) == act("f", "x")


def test_the_step_of_a_function_rule_has_no_call_for_a_thought_and_no_invented_tail():
    rules = [lambda text: act("f", "x") if "RUN f x" in text else None]
    step = parse_react("RUN f x\nObservation: invented", rules=rules)
    assert (step, step.thought, step.text) == (act("f", "x"), "", "RUN f x")


@pytest.mark.parametrize(
    ("reply", "options", "words"),
    [
        ("Hello there", {}, '"Final Answer:"'),
        ("Hello there", {"default_tool": "bash"}, "fenced block for bash"),
        ("思考：我想一想", {}, "“动作输入：”"),
        ("Thought: 我得好好想一想", {}, "请写“Action:”"),
        ("我想一想", {"dialect": "glm"}, "“工具输入：”"),
        ("", {"dialect": "ru"}, "«Действие:»"),
        ("Мысль: думаю вслух", {}, "«Окончательный ответ:»"),
        (
            "Action: serch[x]",
            {"tools": ["calc", "search"]},
            'Did you mean "search"? The tools are: calc, search.',
        ),
        ('Action: f\nAction Input: {"a": 1 + 1}', {}, '{"a": 1 + 1}'),
    ],
)
def test_hints(reply, options, words):
    assert words in parse_react(reply, **options).hint


@pytest.mark.parametrize(
    ("options", "error", "cure"),
    [
        ({"dialect": "klingon"}, ValueError, "qwen"),
        ({"dialect": ["f"]}, TypeError, r"tools=\["),
        ({"tools": "f"}, TypeError, r"tools=\["),
        ({"tools": [3]}, TypeError, "not a tool"),
        ({"tools": [{"description": "d"}]}, ValueError, "'name'"),
        ({"tools": ["len", len]}, ValueError, "two tools"),
        ({"tools": [lambda: 1]}, ValueError, "name="),
        ({"prefer": "last"}, ValueError, "'first', 'final'"),
        ({"strict": "yes"}, ValueError, "False, True"),
        ({"max_calls": 0}, ValueError, "at least 1"),
        ({"max_depth": "9"}, TypeError, "int"),
        ({"labels": {"tool": ["x"]}}, ValueError, "'action'"),
        ({"labels": {"action": [">>>"]}}, ValueError, "rules"),
        ({"rules": ["(x"]}, ValueError, "not a valid regex"),
        ({"rules": ["x"]}, ValueError, "groups"),
        ({"rules": "(?P<tool>x)"}, TypeError, r"rules=\["),
        ({"rules": [lambda text: "x"]}, TypeError, "must return"),
        ({"stric": True}, TypeError, "strict"),
        ({"default_tool": len}, TypeError, "name of a tool"),
        ({"default_tool": "g", "tools": ["f"]}, ValueError, "not among the tools"),
    ],
)
def test_a_wrong_option_names_the_cure(options, error, cure):
    with pytest.raises(error, match=cure):
        parse_react("x", **options)


@pytest.mark.parametrize("reply", [None, b"Final Answer: x", ["x"]])
def test_only_a_str_is_a_reply(reply):
    with pytest.raises(TypeError, match="must be a str"):
        parse_react(reply)


def test_a_schema_that_holds_itself_is_read():
    node = {"type": "object", "properties": {}}
    node["properties"]["next"] = node
    step = parse_react('Action: f\nAction Input: {"next": {}}', [{"name": "f", "parameters": node}])
    assert step.calls[0].arguments == {"next": {}}


def test_parse_react_sees_a_changed_list_or_definition():
    definition = {"name": "f"}
    tools = [definition]
    assert parse_react("Action: g[x]", tools).kind == "unknown"
    tools.append("g")
    assert parse_react("Action: g[x]", tools) == act("g", "x")
    definition["name"] = "h"
    assert parse_react("Action: h[x]", iter(tools)) == act("h", "x")


def test_a_parser_is_immutable_and_can_be_shared():
    parser = Parser("zh", tools=["search"], strict=True)
    with pytest.raises(AttributeError, match="immutable"):
        parser.strict = False
    expected = [parser.parse(text).to_dict() for text in TEXTS]
    for twin in (parser.replace(), pickle.loads(pickle.dumps(parser)), copy.deepcopy(parser)):
        with ThreadPoolExecutor(4) as pool:
            assert [step.to_dict() for step in pool.map(twin.parse, TEXTS)] == expected
    assert parser.replace(tools=None).tools is None and parser.dialect.name == "zh"


def test_the_debug_log_says_what_was_tried(caplog):
    with caplog.at_level(logging.DEBUG, "reactparse"):
        parse_react('{"name": "Fern"}')
        parse_react("Final Answer: x")
    tried = [message.split()[0] for message in caplog.messages]
    last = ["stripped", "inline_code", "prose", "failed_call", "plain_text"]
    assert tried == ["bare", *last, "result:", "answer", "result:"]
    assert "passed" in caplog.messages[0]
