import pytest
from support import CASES, mangled, parser_of, read_case

from reactparse import Action, Final, Parser, Part

CALL = '{"name": "f", "arguments": {}}'


def shown(text, truncated=False, **options):
    """The parts but for markup."""
    parts = Parser(strict=False, **options).split(text, truncated=truncated)
    return [(part.kind, part.text) for part in parts if part.kind != "markup"]


def check(text, parts, step):
    assert "".join(part.text for part in parts) == text
    assert all(part.text and text[slice(*part.span)] == part.text for part in parts)
    kinds = [part.kind for part in parts]
    assert kinds.count("answer") == isinstance(step, Final)
    calls = step.calls if isinstance(step, Action) else ()
    ends = [part.span[1] for part in parts if part.kind == "call"]
    assert ends == list(dict.fromkeys(len(text[: call.span[1]].rstrip()) for call in calls))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_every_case_splits_as_it_parses(case):
    truncated = case.get("options", {}).get("truncated", False)
    check(case["text"], parser_of(case).split(case["text"], truncated=truncated), read_case(case))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"thinking": True},
        {"prefer": "final", "plain_text": "final"},
        {"tools": ["search", "x"], "default_tool": "x", "max_calls": 1},
        {"rules": [r"(?P<tool>search) (?P<input>\w+)"]},
    ],
    ids=str,
)
def test_mangled_replies_split_as_they_parse(options):
    parser = Parser(**options)
    for text in mangled(str(options), 1000):
        check(text, parser.split(text), parser.parse(text))


def test_a_part_has_its_kind_text_and_place():
    assert Parser().split("<think>Hm.</think>Final Answer: 4") == [
        Part("markup", "<think>", (0, 7)),
        Part("reasoning", "Hm.", (7, 10)),
        Part("markup", "</think>Final Answer: ", (10, 32)),
        Part("answer", "4", (32, 33)),
    ]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (
            "Thought: Go.\nAction: f\nAction Input: x\nObservation: made up\nFinal Answer: y",
            [
                ("thought", "Go."),
                ("call", "f\nAction Input: x"),
                ("dropped", "Observation: made up\nFinal Answer: y"),
            ],
        ),
        (
            f"One.\n<tool_call>{CALL}</tool_call>\nTwo.\n<tool_call>{CALL}</tool_call>\n- Done.<|im_end|>",
            [
                ("thought", "One."),
                ("call", CALL),
                ("thought", "Two."),
                ("call", CALL),
                ("thought", "- Done."),
            ],
        ),
        (
            f"Look:\n```json\n{CALL}\n```\n```json\n{CALL}\n```",
            [("thought", "Look:"), ("call", CALL), ("call", CALL)],
        ),
        ("Action: a[x]\n</think>\nAction: b[y]", [("reasoning", "Action: a[x]"), ("call", "b[y]")]),
        ("<think>Not done", [("reasoning", "Not done")]),
        ("Question: Why?\nThought: So.", [("dropped", "Why?"), ("thought", "So.")]),
        (
            'Go.\nAction: f\nAction Input: {"a": ',
            [("thought", "Go."), ("dropped", 'Action: f\nAction Input: {"a":')],
        ),
        ("<answer>answer</answer> and on", [("answer", "answer"), ("dropped", "and on")]),
        ('{"action": "Finish", "action_input": "a b"}', [("answer", "a b")]),
        ('{"final_answer": "a\\nb"}', [("answer", '{"final_answer": "a\\nb"}')]),
        (
            "<|channel|>commentary<|message|>One moment.<|end|><|start|>assistant to=f<|message|>{}",
            [("thought", "One moment."), ("call", "to=f<|message|>{}")],
        ),
    ],
)
def test_what_each_piece_is(text, parts):
    assert shown(text) == parts


def test_the_options_count():
    text = "Action: a[x]\nAction: b[y]"
    assert shown(text, max_calls=1) == [("call", "a[x]"), ("dropped", "Action: b[y]")]
    assert shown(text, thinking=True) == [("reasoning", text)]
    assert shown("Final Answer: half", truncated=True) == [("dropped", "Final Answer: half")]
    assert shown("Hello<|im_end|>", plain_text="final") == [("answer", "Hello")]


def test_bytes_are_refused():
    with pytest.raises(TypeError, match="decode it first"):
        Parser().split(b"x")
