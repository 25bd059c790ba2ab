import re

import pytest
from chat_server import native

from reactparse import parse_react
from reactparse.adapters.openai import recover_calls, to_message


def functions(message):
    return [tuple(call["function"].values()) for call in message["tool_calls"]]


def test_arguments_are_always_an_encoded_object():
    step = parse_react('Thought: Go.\nAction: a[], b[成都], c[[1]], d({"k": 1})')
    message = to_message(step, input_key="q")
    assert functions(message) == [
        ("a", "{}"),
        ("b", '{"q": "成都"}'),
        ("c", '{"q": [1]}'),
        ("d", '{"k": 1}'),
    ]
    assert message["content"] == "Go." and len({call["id"] for call in message["tool_calls"]}) == 4


def test_an_answer_has_content_only_and_unknown_has_no_message():
    assert to_message(parse_react("Final Answer: x")) == {"role": "assistant", "content": "x"}
    with pytest.raises(ValueError, match="send this back"):
        to_message(parse_react("Hello"))


def test_calls_left_as_text_are_recovered():
    def tide(days: int): ...

    text = "<function=tide><parameter=days>2</parameter></function>"
    for content in (text, [{"type": "text", "text": text}]):
        message = recover_calls(
            {"role": "assistant", "content": content, "name": "bot"}, tools=[tide]
        )
        assert functions(message) == [("tide", '{"days": 2}')]
        assert (message["content"], message["name"]) == (None, "bot")


@pytest.mark.parametrize(
    "message",
    [
        {"content": "Hello"},
        {"content": None},
        {"content": "Action: f[x"},
        {"content": "Action: f[x]", "tool_calls": [native('{ "a":1 }', "g")]},
    ],
)
def test_other_messages_stay_as_they_are(message):
    assert recover_calls(message) == message


CALL = '<tool_call>{"name": "f", "arguments": {}}</tool_call>'


@pytest.mark.parametrize(
    ("text", "reasoning", "content"),
    [
        (f"<think>Secret.</think>{CALL}", "Secret.", None),
        (f"<think>Secret.</think>\nLet me look.\n{CALL}", "Secret.", "Let me look."),
        (f"Secret.</think>\nLet me look.\n{CALL}", "Secret.", "Let me look."),
        ("<think>Secret.</think>\nThought: Go.\nAction: f[]", "Secret.", "Go."),
        (f"<think>One.</think>Hm.\n<think>Two.</think>Go.\n{CALL}", "One.\nTwo.", "Hm.\nGo."),
        (f"[THINK]Not </think> yet.[/THINK]Go.\n{CALL}", "Not </think> yet.", "Go."),
        (f"Let me look.\n{CALL}", None, "Let me look."),
    ],
)
def test_reasoning_never_becomes_content(text, reasoning, content):
    for message in (
        recover_calls({"content": text}),
        to_message(parse_react(text)),
    ):
        assert functions(message) == [("f", "{}")]
        assert (message.get("reasoning_content"), message["content"]) == (reasoning, content)


def test_reasoning_that_the_prompt_opened():
    message = recover_calls({"content": f"Secret.</think>Go.\n{CALL}"}, thinking=True)
    assert (message["reasoning_content"], message["content"]) == ("Secret.", "Go.")
    step = parse_react(f"Secret.\n{CALL}", thinking=True, strict=False)
    assert to_message(step)["content"] is None


def test_reasoning_that_the_server_set_apart_is_kept():
    text = f"<think>Two.</think>{CALL}"
    parts = [{"type": "thinking", "thinking": "One."}, {"type": "text", "text": text}]
    for given in ({"reasoning_content": "One.", "content": text}, {"content": parts}):
        assert recover_calls(given)["reasoning_content"] == "One.\nTwo."


def test_ids_are_nine_letters_and_digits():
    (call,) = recover_calls({"content": CALL})["tool_calls"]
    assert re.fullmatch("[A-Za-z0-9]{9}", call["id"])


@pytest.mark.parametrize(
    ("given", "advice"),
    [
        ({"choices": []}, r"completion.choices\[0\].message"),
        ({"index": 0, "message": {"content": CALL}}, "not a choice.*pass its .message"),
        ({"done": True, "message": {"content": CALL}}, "pass its .message"),
        ({"index": 0, "delta": {"content": CALL}}, "whole message"),
    ],
)
def test_what_holds_a_message_is_not_one(given, advice):
    with pytest.raises(TypeError, match=advice):
        recover_calls(given)


def test_a_cut_off_call_is_not_recovered():
    half = {"content": "Action: f\nAction Input: Co"}
    assert "tool_calls" in recover_calls(half)
    assert recover_calls(half, truncated=True) == half
    assert "tool_calls" not in recover_calls({**half, "stop_reason": "max_tokens"})


def test_anthropics_own_calls_are_left_alone():
    message = {"content": [{"type": "text", "text": CALL}, {"type": "tool_use", "name": "g"}]}
    assert recover_calls(message) == message


def test_a_call_that_ends_the_reasoning_is_recovered():
    message = recover_calls({"content": None, "reasoning_content": f"Hm.\n{CALL}"})
    assert functions(message) == [("f", "{}")]


def test_native_calls_are_mended_or_taken_out():
    message = {"content": "</tool_call>", "tool_calls": [native("{'a': 1,}", "f<|channel|>x")]}
    mended = recover_calls(message)
    assert (mended["content"], mended["tool_calls"]) == (None, [native('{"a": 1}', "f")])
    refused = recover_calls(message, truncated=True)
    assert "tool_calls" not in refused and refused["reactparse"]["reason"] == "truncated"
