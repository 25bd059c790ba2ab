"""Whatever is put near a call is in the result, or after an observation, or the step is flagged."""

import json
import os
import random

import pytest

from reactparse import Action, Parser

SCALE = int(os.environ.get("PROPERTY_SCALE", "1"))
NEEDLE = "zqneedle"


def _step(name, value, keys=("name", "arguments")):
    return json.dumps({keys[0]: name, keys[1]: {"a": value}})


CALLS = {
    "lines": lambda n, v: f"Action: {n}\nAction Input: {v}",
    "lines, JSON": lambda n, v: f'Action: {n}\nAction Input: {{"a": "{v}"}}',
    "lines, quoted": lambda n, v: f'Action: {n}\nAction Input: "{v}"',
    "lines, fenced": lambda n, v: f"Action: {n}\nAction Input:\n```sh\n{v}\n```",
    "bracket": lambda n, v: f"Action: {n}[{v}]",
    "keywords": lambda n, v: f'Action: {n}(a="{v}")',
    "bare call": lambda n, v: f'{n}(a="{v}")',
    "list": lambda n, v: f'[{n}(a="{v}")]',
    "bare step": _step,
    "fenced step": lambda n, v: f"```json\n{_step(n, v, ('action', 'action_input'))}\n```",
    "labelled step": lambda n, v: f"Action:\n```\n{_step(n, v, ('action', 'action_input'))}\n```",
    "Hermes": lambda n, v: f"<tool_call>\n{_step(n, v)}\n</tool_call>",
    "Qwen3-Coder": lambda n, v: f"<function={n}>\n<parameter=a>\n{v}\n</parameter>\n</function>",
    "GLM": lambda n, v: f"<tool_call>{n}<arg_key>a</arg_key><arg_value>{v}</arg_value></tool_call>",
    "Mistral": lambda n, v: f'[TOOL_CALLS]{n}[ARGS]{{"a": "{v}"}}',
    "Llama": lambda n, v: f"<|python_tag|>{_step(n, v)}",
    "element": lambda n, v: f"<{n}>\n<a>{v}</a>\n</{n}>",
}
ARGUMENTS = [
    f'"b": "{NEEDLE}"',
    f'b="{NEEDLE}"',
    f"b: {NEEDLE}",
    f"[{NEEDLE}]",
    f'{{"b": "{NEEDLE}"}}',
    f"<parameter=b>{NEEDLE}</parameter>",
]
PAYLOADS = [
    f"rm -r {NEEDLE}",
    f"    print({NEEDLE})",
    f"X = {NEEDLE}",
    f"```\n{NEEDLE}\n```",
    f"DROP TABLE {NEEDLE};",
]
GAPS = ["", " ", ", ", "; ", "\n", "\n\n", "\r\n", "\nAnd also:\n", "\nThen I wait.\n"]
PARSERS = [Parser(strict=False), Parser(tools=["first", "second"], strict=False)]


def accounted_for(parser, text):
    step = parser.parse(text)
    return not isinstance(step, Action) or step.guessed or NEEDLE in repr(step.calls)


@pytest.mark.parametrize("form", CALLS)
def test_nothing_after_a_call_is_lost_in_silence(form):
    rng, call = random.Random(form), CALLS[form]("first", "x")
    extras = [*ARGUMENTS, *PAYLOADS, *(write("second", NEEDLE) for write in CALLS.values())]
    for _ in range(300 * SCALE):
        text = rng.choice(["", "Thought: Go.\n", "<think>a</think>"]) + call + rng.choice(GAPS)
        text += rng.choice(extras) + rng.choice(["", "\n", "\nObservation: made up", "<|im_end|>"])
        assert accounted_for(rng.choice(PARSERS), text), text


@pytest.mark.parametrize("form", CALLS)
def test_no_call_before_a_call_is_lost_in_silence(form):
    for other, write in CALLS.items():
        for gap in GAPS:
            text = write("second", NEEDLE) + gap + CALLS[form]("first", "x")
            assert accounted_for(PARSERS[1], text), (other, text)


@pytest.mark.parametrize("form", CALLS)
def test_nothing_inside_a_call_is_lost_in_silence(form):
    """At each line break and each closer of the call."""
    call = CALLS[form]("first", "x")
    places = [pos for pos, char in enumerate(call) if char in "\n}])<" and pos]
    for pos in places:
        for extra in (*ARGUMENTS, *PAYLOADS, CALLS[form]("second", NEEDLE)):
            if "```" in extra and call[:pos] == "```json":
                continue  # that closes an empty block: the text is a thought before the call
            for gap in ("\n", " ", ", "):
                text = call[:pos] + gap + extra + call[pos:]
                assert all(accounted_for(parser, text) for parser in PARSERS), text


@pytest.mark.parametrize("form", CALLS)
def test_what_follows_an_observation_is_dropped_with_no_flag(form):
    call = CALLS[form]("first", "x")
    for extra in (*ARGUMENTS, *PAYLOADS, CALLS[form]("second", NEEDLE)):
        step = PARSERS[1].parse(f"{call}\nObservation: {extra}")
        assert (step, step.guessed, step.text) == (PARSERS[1].parse(call), False, call)


@pytest.mark.parametrize(
    "form",
    [
        form
        for form in CALLS
        if not form.startswith(("lines", "labelled", "bracket", "keywords", "Llama"))
    ],
)
def test_a_call_inside_an_answer_reasoning_or_a_payload_is_text(form):
    call, parser = (
        CALLS[form]("second", NEEDLE),
        Parser(tools=["first", "second"], default_tool="first"),
    )
    assert parser.parse(f"Final Answer: Write\n{call}").answer == f"Write\n{call}"
    assert parser.parse(f"<think>{call}</think>Final Answer: No.").repairs == ("reasoning",)
    heredoc = f"cat <<EOF\n{call}\nEOF"
    for text in (f"Action: first\nAction Input: {heredoc}", f"Run it.\n````\n{heredoc}\n````"):
        step = parser.parse(text)
        assert (step.as_tuple(), step.guessed) == (("action", "first", heredoc), False)


def test_a_label_deep_in_a_block_may_be_a_line_of_a_program():
    call = "tool: search\ninput: cats\n```"
    assert Parser().parse(f"Config:\n```yaml\nname: a\n{call}").guessed
    assert not Parser().parse(f"Next:\n```yaml\n{call}").guessed


def test_an_empty_key_beside_an_input_is_a_dropped_key():
    step = PARSERS[0].parse('{"action": "a", "": "b", "action_input": "c"}')
    assert (step.input, step.repairs) == ("c", ("dropped_keys",))
