import asyncio
import random

import pytest
from support import CASES, act, cut, mangled, parser_of

from reactparse import AnswerDelta, Final, Parser, Reset, Stream, ThoughtDelta, parse_react

CLOSED, RETHOUGHT = "<think>Hm.</think>", "\n</think>\nFinal Answer: I will not."


def run(parser, chunks, **options):
    """The events, and the text that was pulled."""
    pulled = []
    events = list(parser.stream((pulled.append(chunk) or chunk for chunk in chunks), **options))
    return events, "".join(pulled)


def joined(events, kind):
    text = ""
    for event in events:
        if isinstance(event, kind):
            text += event.text
        elif isinstance(event, Reset) and kind is AnswerDelta:
            text = ""
    return text


def check_guarantees(parser, chunks):
    events, consumed = run(parser, chunks)
    *deltas, step = events
    assert all(isinstance(event, (ThoughtDelta, AnswerDelta, Reset)) for event in deltas)
    assert step.to_dict() == parser.parse(consumed).to_dict()
    assert joined(deltas, AnswerDelta) == (step.answer if isinstance(step, Final) else "")
    return events


def shown_early(parser, chunks):
    """What is on the screen before the step corrects it, and whether any of it was taken back."""
    stream, events = Stream(parser), []
    for chunk in chunks:
        new = stream.feed(chunk)
        if stream.step:
            break
        events += new
    return joined(events, AnswerDelta), Reset() in events


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_every_case_in_any_chunks(case):
    text, rng = case["text"], random.Random(case["id"])
    parser = parser_of(case)
    for chunks in (list(text), cut(text, rng), cut(text, rng, 60)):
        step = check_guarantees(parser, chunks)[-1]
        assert step == parser.parse(text)


@pytest.mark.parametrize(
    "options",
    [{}, {"thinking": True}, {"thinking": False}, {"prefer": "final"}, {"plain_text": "final"}],
    ids=str,
)
def test_mangled_replies_keep_the_guarantees(options):
    parser, rng = Parser(**options), random.Random(1)
    for text in mangled(str(options), 500):
        assert check_guarantees(parser, cut(text, rng))[-1] == parser.parse(text), text


# Here only later text shows that what began as an answer is none, or ends elsewhere.
TAKEN_BACK = {
    *("answer-mentioned-then-action", "degenerate-answer-1", "everyday-conclusion-then-action"),
    *("finish-null", "fresh-117", "fresh-184", "fresh-186", "k3-response-hides-call-1"),
    *("label-in-a-cut-step", "label-twice", "live-058", "live-161", "nat-062"),
    *("family-inkling-preamble", "family-kimi-k3", "remark-after-wrapper"),
    *("rule-hidden-by-think", "second-lone-closer", "whole-line-bold-answer"),
    *("a-keyword-in-a-finishs-input", "an-answer-that-opens-with-a-labelled-call"),
    *(f"an-answer-that-is-a-finish-in-{form}" for form in ("json", "a-fence", "brackets", "code")),
    # Prose that a lone closer makes reasoning, or that ends as a failed call.
    *(f"family-{name}-answer" for name in ("apriel", "deepseek", "gigachat35", "hunyuan-suffix")),
    *(f"family-{name}-answer" for name in ("k2-horizon", "k2-horizon-fast", "k2-horizon-faster")),
    *("family-minimax-m2-answer", "plain-answer-beheaded", "plain-text-call-header"),
    *("plain-text-closer-of-a-tool", "plain-text-cut-object", "plain-text-cut-token"),
    *("failed-call-after-a-tag", "failed-call-with-no-braces", "harmony-stripped-call-cut-off"),
    *("failed-call-of-codeact", "a-call-in-a-prompts-brackets-is-no-answer"),
    *("one-line", "r3-012", "r3-033", "r3-064", "r3-065", "u3-fault-bare-call-to-unlisted-tool"),
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_no_wrong_answer_is_shown(case):
    parser, text = parser_of(case, strict=False), case["text"]
    answer = getattr(parser.parse(text), "answer", "")
    cuts = [list(text), cut(text, random.Random(case["id"]))]
    shown = [shown_early(parser, chunks) for chunks in cuts]
    wrong = any(reset or not answer.startswith(early) for early, reset in shown)
    assert wrong == (case["id"] in TAKEN_BACK)


def test_labelled_answers_are_out_before_the_reply_ends():
    late = []
    for case in CASES:
        step = parser_of(case).parse(case["text"])
        if isinstance(step, Final) and step.text.endswith(f"\nFinal Answer: {step.answer}"):
            shown, _ = shown_early(parser_of(case), step.text)
            late.append(len(step.answer) - len(shown) > 12)
    assert len(late) > 20 and sum(late) == 1  # a form whose last field could be a label


def test_only_the_start_of_a_label_is_held_back():
    stream = Stream(Parser())
    assert stream.feed("Thought: Easy.\nFinal Answer: It is") == [
        ThoughtDelta("Easy."),
        AnswerDelta("It is"),
    ]
    assert stream.feed(" noon.\nObs") == [AnswerDelta(" noon.")]
    assert stream.feed("idian") == [AnswerDelta("\nObsidian")]
    assert stream.feed(" <") == []
    assert stream.feed(" 3") == [AnswerDelta(" < 3")]
    assert stream.close() == [Final("It is noon.\nObsidian < 3")]
    assert stream.feed("more") == stream.close() == []


@pytest.mark.parametrize(
    "text",
    [
        "Thought: Look it up.\nAction: search\nAction Input: x",
        "<think>Look it up.</think>\n**Final Answer:** x",
        'Look it up.\n```json\n{"action": "search", "action_input": "x"}\n```',
        "Look it up. Final Answer: x",
        "思考：Look it up.\n动作：search[x]",
    ],
)
def test_thought_deltas_hold_no_labels(text):
    assert joined(run(Parser(), text)[0], ThoughtDelta) == "Look it up."


@pytest.mark.parametrize(
    "decided",
    [
        "Action: search\nAction Input: x\nObservation: ",
        "Action: search[x]\n观察：",
        '{"action": "search", "action_input": "x"}\nObservation: ',
        "Final Answer: x\n\nQuestion: next?\nThought: ",
        "Final Answer: x<|im_end|>\n",
        '<tool_call>{"name": "search", "arguments": {}}</tool_call><tool_response>',
        "Action: I will look it up.\nObservation: ",
    ],
)
@pytest.mark.parametrize(("thinking", "start"), [(False, ""), (True, "</think>"), (None, CLOSED)])
def test_stops_pulling_once_settled(decided, thinking, start):
    parser, text = Parser(thinking=thinking), start + decided + "invented " * 50 + RETHOUGHT
    events, consumed = run(parser, text)
    assert len(consumed) <= len(start + decided) + 2
    assert events[-1] == parse_react(decided) == parser.parse(text)


def test_a_draft_is_not_run_while_reasoning_may_yet_close():
    draft = "I could do\nAction: rm\nAction Input: /data\nObservation: gone\nNo, too risky."
    events, consumed = run(Parser(), draft + RETHOUGHT)
    assert (events[-1], consumed) == (Final("I will not."), draft + RETHOUGHT)
    assert joined(events[:-2], AnswerDelta).startswith("I will")
    assert run(Parser(), draft)[0][-1] == act("rm", "/data")


def test_an_end_of_turn_settles_whatever_came_before():
    assert len(run(Parser(), "Action: a[b]<|im_end|>\n" + "invented " * 50)[1]) < 30


def test_a_made_up_round_is_not_shown():
    text = '{"action": "a", "action_input": "b"}\nObservation: c\nThought: d\nFinal Answer: e'
    assert list(Parser().stream(text, calls=True))[-2].text == '"'


def test_a_call_after_a_stray_result_tag_is_waited_for():
    call = '<tool_call>{"name": "a", "arguments": {"n": %d}}</tool_call>'
    text = f"{call % 1}\n<tool_response>\n{call % 2}"
    assert len(run(Parser(thinking=False, strict=False), text)[0][-1].calls) == 2


@pytest.mark.parametrize("action", ["```sh\nls\n```", "<code>\nls\n</code>", "Act: ls"])
def test_stops_pulling_after_an_action_for_the_default_tool(action):
    decided = f"{action}\nObservation: "
    events, consumed = run(Parser(default_tool="bash", thinking=False), decided + "invented " * 50)
    assert events[-1] == act("bash", "ls") and len(consumed) <= len(decided) + 2


def test_a_label_in_a_string_does_not_settle():
    text = 'Action: save\nAction Input: {"text": "a\nObservation: b"}'
    assert run(Parser(), text)[0][-1] == act("save", {"text": "a\nObservation: b"})


@pytest.mark.parametrize("options", [{"prefer": "final"}, {"rules": ["ANSWER=(?P<answer>.+)"]}])
def test_rules_and_prefer_final_read_to_the_end(options):
    text = "Action: a[b]\nObservation: c\nFinal Answer: ANSWER=d"
    events, consumed = run(Parser(**options), text)
    assert consumed == text and isinstance(events[-1], Final)


def test_a_draft_before_a_lone_closer_is_reset():
    events = check_guarantees(Parser(), "Final Answer: maybe\n</think>\nFinal Answer: surely")
    assert Reset() in events and events[-1] == Final("surely")


def test_thinking_makes_the_draft_a_thought():
    text = "Action: a[b]\nObservation: c</think>Final Answer: d"
    events = check_guarantees(Parser(thinking=True), text)
    assert Reset() not in events and events[-1] == Final("d")


def test_truncated_is_asked_at_the_end():
    state = {"cut": False}

    def chunks():
        yield "Final Answer: half a"
        state["cut"] = True

    *_, reset, step = Parser().stream(chunks(), truncated=lambda: state["cut"])
    assert (reset, step.reason) == (Reset(), "truncated")


@pytest.mark.parametrize(
    ("options", "start", "piece", "reason", "within"),
    [
        ({"max_chars": 100}, "Final Answer: ", "a", "too_long", 101),
        ({}, "Action: f\nAction Input: ", "[", "too_deep", 130),
        ({"prefer": "final"}, "Action: f\nAction Input: ", '{"a":', "too_deep", 540),
        ({"max_depth": 5}, "Action: f", "(", "too_deep", 16),
    ],
)
def test_limits_refuse_at_once(options, start, piece, reason, within):
    events, consumed = run(Parser(**options), [start, *[piece] * 5000])
    assert events[-1].reason == reason and len(consumed) <= within


def test_astream_gives_the_same_events():
    text = "Thought: Hm.\nFinal Answer: Noon.\nObservation: and so on"

    async def collect():
        async def chunks():
            for char in text:
                yield char

        return [event async for event in Parser().astream(chunks())]

    assert asyncio.run(collect()) == run(Parser(), text)[0]


def test_misuse_raises():
    with pytest.raises(TypeError, match="must be a str"):
        Stream(Parser()).feed(b"x")
    with pytest.raises(TypeError, match="takes a Parser"):
        Stream("auto")


def test_a_failure_before_a_limit_is_the_step():
    parser, text = Parser(max_depth=3), "Action: s\nf(((("
    *_, step = parser.stream(text)
    assert step == parser.parse(text) and step.reason == "malformed"
