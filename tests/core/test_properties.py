"""Seeded properties. PROPERTY_SCALE=100 runs a hundred times as many examples."""

import json
import os
import random

import pytest
from support import CASES, TEXTS, act, mangled, parser_of

from reactparse import Action, Final, Parser, Unknown, from_dict, parse_react

SCALE = int(os.environ.get("PROPERTY_SCALE", "1"))


def search(query: str, limit: int = 5): ...


def weather(city: str): ...


PARSERS = {
    "default": Parser(),
    "tools": Parser(tools=[search, weather, "x", "calculator"]),
    "lenient": Parser(prefer="final", plain_text="final"),
    "narrow": Parser("zh", strict=True, max_calls=1, thinking=False, max_depth=2),
    "own labels": Parser(labels={"action": ["Run", "执行命令"], "final": ["Paris", "x"]}),
}


@pytest.mark.parametrize("name", PARSERS)
def test_any_text_gives_a_step_that_can_be_stored(name):
    for number, text in enumerate(mangled(name, 1500 * SCALE)):
        step = PARSERS[name].parse(text, truncated=number % 7 == 0)
        assert text.startswith(step.text), text
        if isinstance(step, Unknown):
            assert step.text == text and step.hint, text
        for call in getattr(step, "calls", ()):
            assert 0 <= call.span[0] <= call.span[1] <= len(step.text), text
        stored = step.to_dict()
        again = from_dict(json.loads(json.dumps(stored, allow_nan=False)))
        assert again == step and again.to_dict() == stored, text


@pytest.mark.parametrize("name", ["default", "tools", "narrow", "own labels"])
def test_the_strict_stage_agrees_with_the_walk(name):
    parser, taken = PARSERS[name], 0
    for text in [*TEXTS, *mangled(name, 12000 * SCALE)]:
        if fast := parser._strict_stage(text):
            taken += 1
            assert fast.to_dict() == parser._read(text, False).to_dict(), text
    assert taken > 5


def test_the_kept_text_reads_as_the_same_decision():
    for case in CASES:
        parser = parser_of(case, strict=False)
        step = parser.parse(case["text"])
        assert parser.parse(step.text) == step, case["id"]


LINES = [
    "for i in range(3):\n    print(i, {'a': [i]})",
    "SELECT \"Name\" FROM t WHERE note = 'it''s' -- Action: none",
    "see https://example.com/a?t=12:30&x=[1]#top",
    "Notes\n# Title\n\n- **bold**: `code`\n| a | b |",
    "成都今天十二度，适合出门（带伞）。",
    "Ответ дан: да, «конечно»",
    'print("Final Answer: 42")',
    "Log\n```text\nThought: x\nAction: y\nObservation: z\n```\nend",
    "name: deploy\n  action: restart\n  result: ok",
    "x = 1\n# Observation: cheap\ny = 2",
    "The result, the answer and the input are words.",
    "C:\\new\\table.csv costs $5 <b>now</b> \\frac{1}{2}",
    "a <think>tag</think> in a sentence",
    "List\n- Action: call Bob\n- Observation: he was out",
]
# (thought, action, input, observation, final)
WORDS = [
    ("Thought", "Action", "Action Input", "Observation", "Final Answer"),
    ("THOUGHT", "ACTION", "ACTION_INPUT", "OBSERVATION", "FINAL ANSWER"),
    ("thought", "action", "action input", "observation", "final answer"),
    ("思考", "动作", "动作输入", "观察", "最终答案"),
    ("思考", "工具", "工具输入", "观察", "最终答案"),
    ("思考", "调用工具", "输入", "工具返回", "最终答案"),
    ("Мысль", "Действие", "Параметры действия", "Наблюдение", "Окончательный ответ"),
    ("Gedanke", "Aktion", "Aktionseingabe", "Beobachtung", "Endantwort"),
]
DECORATIONS = ["{}: ", "{}：", "{} : ", "**{}:** ", "**{}**: ", "### {}:\n", "{} 1: ", "1. {}: "]


@pytest.mark.parametrize("decoration", DECORATIONS)
@pytest.mark.parametrize("words", WORDS, ids=lambda words: words[2])
def test_payloads_come_back_unchanged(words, decoration):
    thought, action, given, observation, final = (decoration.format(word) for word in words)
    rng = random.Random(str((words, decoration)))
    for _ in range(25 * SCALE):
        payload = rng.choice(["\n", "\n\n"]).join(rng.sample(LINES, rng.randint(1, 3)))
        tail = rng.choice(["", "\n", "\nObserv", f"\n{observation}made up\n{final}no"])
        call = f"{thought}Try.\n{action}run\n{given}{payload}{tail}"
        step = parse_react(call, strict=False)
        assert step == act("run", payload), call
        assert not step.guessed or "chatter" in step.repairs, call
        answer = f"{thought}Done.\n{final}{payload}{tail}"
        assert parse_react(answer) == Final(payload), answer


def _json(value):
    return json.dumps(value, ensure_ascii=False)


CALL_SYNTAXES = {
    "input": lambda v: f"Action: f\nAction Input: {_json({'a': v, 'n': [12, 345]})}",
    "python input": lambda v: f"Action: f\nAction Input: { {'a': v, 'n': 6789}!r}",
    "step": lambda v: f"```json\n{_json({'action': 'f', 'action_input': v})}\n```",
    "held": lambda v: _json({"name": "f", "arguments": _json({"a": v})}),
    "list": lambda v: _json([{"name": "f", "arguments": {"a": v}}] * 2),
    "keywords": lambda v: f"Action: f(a={v!r}, n=6789)",
    "positional": lambda v: f"Action: f({_json(v)})",
    "bracket": lambda v: f"Action: f[g({_json(v)})]",
    "pythonic": lambda v: f"[f(a={v!r}), f(a={v!r})]",
    "hermes": lambda v: f"<tool_call>{_json({'name': 'f', 'arguments': {'a': v}})}</tool_call>",
    "invoke": lambda v: f'<invoke name="f">\n<parameter name="a">{v}</parameter>\n</invoke>',
    "coder": lambda v: f"<function=f>\n<parameter=a>\n{v}\n</parameter>\n</function>",
    "glm": lambda v: f"<tool_call>f<arg_key>a</arg_key><arg_value>{v}</arg_value></tool_call>",
    "mistral": lambda v: f"[TOOL_CALLS]f[ARGS]{_json({'a': v, 'n': 6789})}",
    "gemma": lambda v: f'<|tool_call>call:f{{a:<|"|>{v}<|"|>,n:6789}}<tool_call|>',
}


@pytest.mark.parametrize("syntax", CALL_SYNTAXES)
def test_a_cut_call_never_runs_with_a_shortened_value(syntax):
    for value in [*LINES, 'a "quoted" “word”}, then ) and ] and }', "it's ], 'x'} ok"]:
        text = CALL_SYNTAXES[syntax](value)
        whole = parse_react(text)
        assert isinstance(whole, Action), text
        for end in range(
            len("Action: f\nAction Input: {") if "Input" in text[:25] else 11, len(text)
        ):
            step = parse_react(text[:end])
            assert not isinstance(step, Final), text[:end]
            if isinstance(step, Action):
                assert len(step.calls) == len(whole.calls), text[:end]
                if isinstance(step.input, dict):
                    assert step.input.items() <= whole.input.items(), text[:end]
                else:
                    assert step.input == whole.input, text[:end]
