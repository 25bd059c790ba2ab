"""What a stream shows besides labelled answers: reasoning, calls and prose."""

import random

import pytest
from support import CASES, cut, mangled, parser_of

from reactparse import Action, AnswerDelta, CallDelta, Parser, Reset, Stream, ThoughtDelta


def fed(parser, text, **options):
    """The events before the reply's end, a character at a time."""
    stream = Stream(parser, **options)
    return [event for char in text for event in stream.feed(char)]


def texts(events, kind, **fields):
    mine = (e for e in events if isinstance(e, kind))
    return "".join(e.text for e in mine if all(getattr(e, k) == v for k, v in fields.items()))


def inputs(events):
    found = {}
    for event in events:
        if isinstance(event, CallDelta):
            found[event.index, event.tool] = found.get((event.index, event.tool), "") + event.text
    return found


@pytest.mark.parametrize("options", [{}, {"plain_text": "final"}], ids=str)
@pytest.mark.parametrize(("opener", "thinking"), [("<think>", None), ("", True)])
def test_reasoning_is_told_from_thought(options, opener, thinking):
    text = f"{opener}Mine.</think>Yours.\nAction: f[x]"
    events = list(Parser(thinking=thinking, **options).stream(text))
    assert texts(events, ThoughtDelta, reasoning=True) == "Mine."
    assert texts(events, ThoughtDelta, reasoning=False).strip() == "Yours."


def test_a_label_is_found_after_a_chunk_that_holds_all_the_reasoning():
    events = Parser().stream(["<think>Mine.</think>Yours.\nAct", "ion: f[x]"])
    assert texts(events, ThoughtDelta) == "Mine.\nYours."


def test_a_step_over_several_lines_is_no_thought():
    events = fed(Parser(), 'Go.\n{\n  "action": "f",\n  "action_input": "x"\n}')
    assert texts(events, ThoughtDelta) == "Go."


@pytest.mark.parametrize(
    "text",
    [
        'Action: a\nAction Input: {"x": "]\\"\nObservation: y"}\nAction: b\nAction Input: two\nlines\n',
        'Action: a[one [1]]\nAction: b(two=")")\n',
        '<tool_call>\n{"name": "a", "arguments": {"x": [1]}}\n</tool_call>\n<tool_call>\n{"name": "b", "arguments": {}}',
        '[TOOL_CALLS][{"name": "a", "arguments": {"x": "longer than any token"}}, {"name": "b", "arguments": {"y": 2}}]',
        '[TOOL_CALLS]a[ARGS]{"x": 1}[TOOL_CALLS]b[ARGS]{"y": 2}',
        "<tool_call>\n<function=a>\n<parameter=x>\n1\n</parameter>\n</function>\n</tool_call>\n",
        "<tool_call>a\n<arg_key>x</arg_key>\n<arg_value>1</arg_value>\n</tool_call>\n",
        '<|tool_call_begin|>functions.a:0<|tool_call_argument_begin|>{"x": 1}<|tool_call_end|>',
        '[a(x="longer than the gloss of a label"), b(y=2)]',
        "<a>\n<x>1 < 2</x>\n</a>\n",
        "Run it.\n```python\nprint(1)\n```\n",
    ],
)
def test_calls_are_shown_as_they_are_written(text):
    parser = Parser(tools=["a", "b", "python"], default_tool="python")
    calls = enumerate(parser.parse(text).calls)
    assert inputs(fed(parser, text, calls=True)) == {(at, c.tool): c.raw for at, c in calls}
    assert not inputs(parser.stream(text))


def test_a_stop_words_stub_is_not_shown():
    assert inputs(Parser().stream("Action: f\nAction Input: x\nObserv", calls=True)) == {
        (0, "f"): "x"
    }


def test_an_answer_is_no_call():
    for text in ("Action: Finish[x]", '{"action": "Final Answer", "action_input": "x"}'):
        assert not inputs(Parser().stream(text, calls=True))


def test_every_call_is_shown_and_the_step_is_the_same():
    rng, exact = random.Random(1), []
    replies = [(parser_of(case), case["text"]) for case in CASES]
    for at, (parser, text) in enumerate(replies + [(Parser(), t) for t in mangled(2, 500)]):
        stream, size, events = Stream(parser, calls=True), 0, []
        for chunk in cut(text, rng):
            size += len(chunk) * (not stream.step)
            events += stream.feed(chunk)
        shown = inputs(events + stream.close())
        assert stream.step == parser.parse(text[:size])
        if isinstance(stream.step, Action):
            wanted = {(i, call.tool): call.raw for i, call in enumerate(stream.step.calls)}
            assert shown.keys() >= wanted.keys()
            exact += [shown == wanted] * (at < len(replies))
    assert sum(exact) > 0.85 * len(exact)


PROSE = Parser(tools=["tide"], plain_text="final")


@pytest.mark.parametrize(
    "text",
    [
        "High water is at noon.\n\n- Result: 4 m\n- tides vary [1]\n",
        'Like this:\n```python\nprint(f(1))\nrows = {"a": 1}\n```\nThat is all.\n',
        'The data:\n{\n  "height": 4\n}\nThat is all.\n',
    ],
)
def test_prose_streams_as_the_answer(text):
    events = fed(PROSE, f"<think>Hm.</think>\n{text}")
    assert texts(events, AnswerDelta) == text.strip() and Reset() not in events


@pytest.mark.parametrize(
    "call",
    [
        "Action: tide[Cork]",
        'tide(port="Cork")',
        '[tide(port="Cork")]',
        '```json\n{\n  "name": "tide",\n  "arguments": {}\n}\n```',
        '<tool_call>{"name": "tide", "arguments": {}}</tool_call>',
    ],
)
def test_prose_is_taken_back_if_a_call_follows(call):
    chunks = iter(f"<think></think>Let me look.\n{call}\nObservation: " + "made up " * 20)
    *events, step = PROSE.stream(chunks)
    assert texts(events, AnswerDelta) == "Let me look." and step.tool == "tide"
    assert texts(events[events.index(Reset()) :], ThoughtDelta).startswith("Let me look.")
    assert len(list(chunks)) > 100


def test_code_flows_once_its_block_is_taken_for_prose():
    code = '```python\nx = 1\ny = 2\nrows = {"a": 1, "b'
    assert texts(fed(PROSE, code), AnswerDelta) == code


def test_prose_ends_with_the_turn():
    chunks = iter("Noon.<|im_end|>\n" + "made up " * 20)
    *events, step = PROSE.stream(chunks)
    assert (texts(events, AnswerDelta), step.answer) == ("Noon.", "Noon.")
    assert Reset() not in events and len(list(chunks)) > 100


def test_an_end_token_inside_a_sentence_of_prose_is_a_guess():
    assert "loose_end" in PROSE.parse("The token <|im_end|> ends a turn.").repairs
