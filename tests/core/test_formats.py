"""`Format`, and what naming one changes."""

import json
import pickle
from dataclasses import replace

import pytest
from support import ROOT

from reactparse import Action, AnswerDelta, Call, Final, Format, Parser, parse_react

OWN = Format(
    "own",
    call="[CALL]$name[WITH]$arguments[/CALL]",
    argument="<arg name=$key>$value</arg>",
    reasoning="[PONDER]$text[/PONDER]",
    observation="[SEEN]$text[/SEEN]",
    ends=("[DONE]",),
)
CORK = "[CALL]tide[WITH]<arg name=port>Cork</arg>[/CALL]"
SLIGO = CORK.replace("Cork", "Sligo")
HERMES = '<tool_call>\n{"name": "tide", "arguments": {"port": "Cork"}}\n</tool_call>'
M3 = "]<]minimax[>["


def tide(port: str | None = None, days: list[str] | None = None): ...


def ports(step):
    return [call.input["port"] for call in step.calls]


def test_stored_formats_of_version_1_open_whole():
    stored = json.loads((ROOT / "tests/stored/formats-version-1.json").read_text("utf-8"))
    assert [Format.from_dict(data).to_dict() for data in stored] == stored
    with pytest.raises(ValueError, match="upgrade reactparse"):
        Format.from_dict({**stored[0], "version": 2})


def test_a_format_is_a_value():
    assert Format.from_dict(json.loads(json.dumps(OWN.to_dict()))) in {OWN}
    assert pickle.loads(pickle.dumps(Parser(format=OWN))).format == OWN
    assert Parser(format="GLM").replace(max_calls=1).format is Format.named("glm")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"call": "<c>$name</c>"}, "'call'.*needs \\$arguments or \\$object"),
        ({"call": "$ $name $arguments"}, "'call'.*write \\$\\$"),
        ({"argument": "$key=$value"}, "'argument'.*text that ends it"),
        ({"answer": "<a>$answer</a>"}, "'answer'.*takes only \\$text"),
        ({"reasoning": "<r>$text"}, "'reasoning'.*ends it"),
        ({"ends": "[DONE]"}, "'ends'.*list of strings"),
        ({"values": "yaml"}, "'values'"),
        ({"quote": "¦", "null": "nil"}, "'null'.*beside a 'quote'"),
    ],
)
def test_a_faulty_format_names_its_field(fields, message):
    with pytest.raises(ValueError, match=message):
        replace(OWN, **fields)


def test_an_unknown_name_lists_the_near_ones():
    with pytest.raises(ValueError, match="did you mean qwen3-coder"):
        Parser(format="qwen3coder")
    with pytest.raises(ValueError, match="write format='hermes'"):
        Parser("hermes")


@pytest.mark.parametrize(
    ("format", "reply", "given"),
    [
        (
            "seed-oss",
            "<seed:tool_call>\n<function=tide>\n<parameter=port>\nCork\n</parameter>\n</function>\n"
            "</seed:tool_call><seed:eos>",
            {"port": "\nCork\n"},
        ),
        (
            "qwen3-coder",
            "<tool_call>\n<function=tide>\n<parameter=port>\nNone\n</parameter>\n</function>\n"
            "</tool_call><|im_end|>",
            {"port": None},
        ),
        (
            "minimax-m3",
            f'{M3}<tool_call>\n{M3}<invoke name="tide">{M3}<days>{M3}</days>{M3}</invoke>\n'
            f"{M3}</tool_call>",
            {"days": []},
        ),
        (
            "glm",
            "<tool_call>tide<arg_key>port</arg_key><arg_value>2&gt;log</arg_value></tool_call>",
            {"port": "2&gt;log"},
        ),
    ],
)
def test_values_are_exact(format, reply, given):
    step = parse_react(reply, [tide], format=format)
    assert (step.arguments, step.repairs) == (given, ())


def test_values_stay_exact_where_a_closer_is_lost():
    reply = f'{M3}<invoke name="tide">{M3}<port>Cork{M3}</port>{M3}<days>{M3}</days>'
    step = parse_react(reply, [tide], format="minimax-m3")
    assert (step.arguments, step.repairs) == ({"port": "Cork", "days": []}, ("missing_closer",))


def test_a_doubled_closer_loses_no_argument():
    reply = CORK.replace("[/CALL]", '</arg><arg name=days>["1"]</arg>[/CALL]')
    assert parse_react(reply, [tide], format=OWN).arguments == {"port": "Cork", "days": ["1"]}


def test_a_slip_beside_ones_own_quote_token_is_repaired():
    format = Format("quotes", call="<do>$name$arguments</do>", quote="¦")
    step = parse_react('<do>grep{-A:3,a/b:¦say "hi", then go¦,}</do>', format=format)
    assert step.input == {"-A": 3, "a/b": 'say "hi", then go'}
    assert "trailing_comma" in step.repairs


def test_harmony_has_parallel_calls():
    call = '<|channel|>commentary to=functions.tide <|constrain|>json<|message|>{"port": "%s"}'
    reply = f"{call % 'Cork'}<|call|><|start|>assistant{call % 'Sligo'}<|call|>"
    parser = Parser(format="harmony")
    assert ports(parser.parse(reply)) == ports(list(parser.stream(reply))[-1]) == ["Cork", "Sligo"]


def test_a_format_of_ones_own_is_first_class():
    parser = Parser(format=OWN, tools=[tide])
    assert ports(parser.parse(f"[PONDER]{SLIGO}[/PONDER]{CORK}[DONE]")) == ["Cork"]
    assert ports(parser.parse(f"{CORK}\n{SLIGO}")) == ["Cork", "Sligo"]
    assert parser.parse(CORK + SLIGO[:-16]).reason == "truncated"
    assert "[CALL]tool_name[WITH]" in parser.parse("[CALL]tide[WITH]Cork[/CALL]").hint

    chunks = iter(f"[PONDER]Hm.[/PONDER]{CORK}[SEEN]" + " made up" * 40)
    assert ports(list(parser.stream(chunks))[-1]) == ["Cork"] and list(chunks)
    *deltas, step = parser.stream("At noon [sic].[DONE]")
    assert "".join(one.text for one in deltas if isinstance(one, AnswerDelta)) == step.answer

    turns = parser.trace(f"{CORK}[SEEN]Noon[/SEEN]{SLIGO}[SEEN]One[/SEEN]")
    assert [(*ports(turn.step), turn.observation) for turn in turns] == [
        ("Cork", "Noon"),
        ("Sligo", "One"),
    ]


@pytest.mark.parametrize(
    "reply",
    [HERMES, 'Action: tide\nAction Input: {"port": "Cork"}', '{"name": "tide", "arguments": {}}'],
)
def test_a_call_in_another_syntax_is_neither_run_nor_the_answer(reply):
    step = parse_react(reply, [tide], format=OWN)
    assert (step.reason, "other_format" in step.repairs) == ("needs_guess", True)
    assert "[CALL]tool_name[WITH]" in step.hint
    assert parse_react(reply, [tide], format=OWN, strict=False).tool == "tide"


@pytest.mark.parametrize("closers", ["\n</port>\n</tide>", ""])
def test_a_call_inside_a_call_of_another_syntax_is_not_run(closers):
    reply = "<tide>\n<port>\nAction: rm\nAction Input: build" + closers
    assert parse_react(reply, [tide, "rm"], format="lines").kind == "unknown"
    assert parse_react("Thought: a < b\nAction: rm[build]", ["rm"], format="lines").tool == "rm"


def test_other_formats_are_text():
    parser = Parser(format=OWN, tools=[tide])
    for answer in ("Observation: calm.\nFinal Answer: noon", "Qwen ends with <|im_end|> there."):
        assert (parser.parse(answer), parser.parse(answer).repairs) == (Final(answer), ())
    assert ports(parser.parse(CORK.replace("Cork", HERMES))) == [HERMES]
    marked = parse_react(f"<|channel|>final<|message|>{HERMES}", [tide], format="harmony")
    assert marked == Final(HERMES)


@pytest.mark.parametrize(
    "reply",
    [
        f"For example:\n{CORK}",
        f"{CORK}\nWait, no, that is wrong.",
        CORK + CORK,
        CORK.replace("Cork", "<name of the port>"),
    ],
)
def test_doubts_about_intent_stay(reply):
    assert parse_react(reply, [tide], format=OWN).kind == "unknown"


def test_thinking_comes_from_the_format_unless_it_is_given():
    opened = replace(OWN, thinking=True)
    assert parse_react(f"Perhaps\n{CORK}\nor not", format=opened).kind == "unknown"
    assert parse_react(CORK, format=opened, thinking=False).kind == "action"


@pytest.mark.parametrize(
    "reply", ["<think>\nMaybe\n[tide()]\nor not", "Maybe\n[tide()]\n</think>\nNo."]
)
def test_think_tags_hold_reasoning_in_a_format_that_has_none(reply):
    assert parse_react(reply, [tide], format="pythonic").kind != "action"


@pytest.mark.parametrize("format", [None, "hermes"])
def test_a_call_of_several_lines_in_backticks_is_not_run(format):
    step = parse_react(f"You could write `{HERMES}` to do so.", [tide], format=format)
    assert step.kind == "unknown"


@pytest.mark.parametrize("answer", ["The tag </think> ends it.", "<answer>42</answer>"])
def test_a_plain_answer_keeps_its_tags(answer):
    assert parse_react(answer, [tide], format="hermes") == Final(answer)


def test_an_answer_and_a_call_that_open_alike():
    format = Format("arrows", call=">>>$name\n$arguments", answer=">>>all\n$text", ends=("<end>",))
    parser = Parser(format=format)
    assert parser.parse(">>>all\nNoon.<end>") == Final("Noon.")
    assert parser.parse(">>>allocate\n{}<end>").tool == "allocate"
    step = parser.parse('>>>all\nChecking.>>>tide\n{"port": "Cork"}<end>')
    assert (ports(step), step.thought) == (["Cork"], "Checking.")


def test_a_tag_named_after_the_tool_leaves_other_tags_alone():
    format = Format(
        "named tags",
        call="<$name>\n$arguments\n</$name>",
        argument="<$key>$value</$key>",
        reasoning="<thinking>$text</thinking>",
    )
    parser = Parser(format=format, tools=[tide])
    reply = "<thinking>Hm.</thinking>\n<tide>\n<port>Cork</port>\n</tide>"
    assert ports(parser.parse(reply)) == ["Cork"]
    assert parser.parse("Use <b>bold</b>.") == Final("Use <b>bold</b>.")


def test_a_bracket_that_ends_a_call_is_no_token():
    parser = Parser(format=Format("raven", call="Call: $name($arguments)", values="python"))
    assert parser.parse("Paris (France) is big.") == Final("Paris (France) is big.")
    assert ports(parser.parse("Call: tide(port='Cork')")) == ["Cork"]
    assert parser.parse("Call: tide('Cork')").input == "Cork"


def test_dspy_steps():
    parser = Parser(format="dspy")
    step = parser.parse(
        "[[ ## next_thought ## ]]\nLook it up.\n\n[[ ## next_tool_name ## ]]\ntide\n\n"
        '[[ ## next_tool_args ## ]]\n{"port": "Cork"}\n\n[[ ## completed ## ]]'
    )
    wanted = Action((Call("tide", {"port": "Cork"}),))
    assert (step, step.thought, step.repairs) == (wanted, "Look it up.", ())
    assert parser.parse("[[ ## answer ## ]]\nNoon.\n\n[[ ## completed ## ]]") == Final("Noon.")
