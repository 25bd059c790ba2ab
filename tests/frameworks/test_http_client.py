"""The mending clients under the real SDK, against a server on the loopback interface."""

import json
import re

import openai
import pytest
from chat_server import HALF_A_CALL, Reply, native
from mending import BAD_CALL, CALL, CORK, QUESTION, TOOLS, ask_in_each_way, merged  # noqa: F401
from support import ROOT, code_blocks

from reactparse import Format, Parser
from reactparse.adapters.openai import async_http_client, http_client


@pytest.mark.parametrize(
    ("text", "content", "reasoning", "calls"),
    [
        (f"<think>\nHm.\n</think>\n\nOne moment.\n{CALL}<|im_end|>", "One moment.", "Hm.", CORK),
        (
            f"{CALL}\n{CALL.replace('tide', 'wind')}\nBack soon.",
            "Back soon.",
            "",
            [*CORK, ("wind", CORK[0][1])],
        ),
        ("Thought: Look.\nAction: tide[Cork]\nObservation: made up", "", "Look.", CORK),
        (
            'Result: none yet.\n```json\n{\n "name": "tide", "arguments": {"port": "Cork"}}\n```',
            "Result: none yet.",
            "",
            CORK,
        ),
        ('tide(port="Cork")', "", "", CORK),
        ('So: ```{"action": "tide", "action_input": {"port": "Cork"}}``\n', "So:", "", CORK),
        ('```python\n[\n tide(port="Cork"),\n tide(port="Cork")\n]\n```', "", "", CORK * 2),
        (
            "Thought: Easy.\nFinal Answer: Noon.\n\nQuestion: And?\nThought: So",
            "Noon.",
            "Easy.",
            [],
        ),
        ("**Final Answer: Noon.**", "Noon.", "", []),
        ("Action: Finish[Noon.]", "Noon.", "", []),
        (
            "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Noon.<|return|>",
            "Noon.",
            "Hm.",
            [],
        ),
        ("<think>Is `</think>` a tag?</think>Yes.", "Yes.", "Is `</think>` a tag?", []),
        ("Thought: Hm.\nFinal Answer: Action: tide[Cork]", "Action: tide[Cork]", "Hm.", []),
        ("<think>Not done", "", "Not done", []),
    ],
)
def test_text_becomes_calls_and_reasoning(ask, server, text, content, reasoning, calls):
    got = ask(text)
    assert (got.content, got.reasoning, got.calls, got.step) == (content, reasoning, calls, None)
    assert (got.reason, got.usage["total_tokens"]) == ("tool_calls" if calls else "stop", 10)
    assert server.requests == [
        {"model": "any", "messages": [QUESTION], "tools": TOOLS, "stream": ask.streamed}
    ]


@pytest.mark.parametrize(
    "text",
    [
        "  indented\u2028and ending in space \n",
        "Question: Why?\nAnswer: So.\n\nQuestion: How?\nAnswer: Thus.\nObservation: easy",
        'Here:\n```python\nprint({"a": 1})\n```\nCall `tide(port="Cork")` yourself.',
        '{"thought": "Easy.", "answer": "Noon."}',
        "It is <answer>noon</answer>, I think.",
        "The token <|im_end|> ends a turn.",
        "Here:\n```python\nclass E:\n    action: str\n    n: int\n```\nDone.",
        "Config:\n```yaml\nsteps:\n  - name: a\n    tool: tide\n    input: Cork\n```\nSave it.",
        'Code:\n```python\nimport sea\nrow = {"name": "tide", "arguments": {"port": "Cork"}}\n```',
        "Code:\n```python\nimport sea\ndef tide(port=None): ...\n```",
        "Points:\n```python\n[Point(x=1, y=2), Point(x=3, y=4)]\n```",
        'You could call it so:\n```json\n{"name": "tide", "arguments": {"port": "Cork"}}\n```',
        "Situation: Sales fell.\nAction: Rebuilt the funnel.\nResult: They rose.",
        "Write it down.\nThought: I am a failure.\nThen test it.",
        "Problem 1\n**Final Answer:** 4\n\nProblem 2\n**Final Answer:** 6",
        "To hide it, strip the <think> block. Then print the rest.",
        "Put it between <think> and </think> tags.",
        "The reasoning ends with </think> and then the answer starts.",
        "Action: restart the pump\nOwner: ops",
        "Action: watch the tide\nOwner: ops",
        "**Thought:** maybe.\n\nHere's the answer.",
        "Use this:\n```html\n<tide>\n<form></form>\n</tide>\n```\nIt is valid.",
        "Use this:\n```html\n<tide>Cork</tide>\n```",
        '```html\n<tide>\n<input name="q">\n</tide>\n```',
        'Here it is.\n```json\n{"name": "tide", "arguments": {"port": "Cork"}}\n```\nThat is all.',
        f"Here it is.\n```\n{CALL}\n```\nThat is all.",
        f"Here it is.\n```\n{BAD_CALL}\n```\nThat is all.",
        f"The page has {CALL} in it.",
        "You can use tide(port=…) for that.",
        "Reasoning ends at `</think>`. Then comes the answer.",
        "<summary>Noon.</summary>",
        "A template:\n```\n<|im_start|>assistant\nHi<|im_end|>\n<|im_start|>user\n```\nThat is all.",
    ],
)
def test_an_ordinary_reply_stays_as_it_is(ask, text):
    got = ask(text, "It was asked for again.")
    assert (got.content, got.reasoning, got.calls, got.step) == (text, "", [], None)


@pytest.mark.parametrize("arguments", [{"tools": openai.NOT_GIVEN}, {"tool_choice": "none"}])
def test_without_tools_only_reasoning_moves(ask, arguments):
    text = f"Thought: Go.\nAction: tide[Cork]\n{CALL}\nFinal Answer: x"
    got = ask(f"<think>Hm.</think>\n{text}", **arguments)
    assert (got.content, got.reasoning, got.calls) == (text, "Hm.", [])


@pytest.mark.parametrize(
    "text",
    [
        '{"action": "buy", "input": "rope"}',
        '{"steps": [{"tool": "tide", "args": {"port": "Cork"}}]}',
        '```json\n{"name": "tide", "arguments": {"port": "Cork"}}\n```',
        json.dumps({"page": f"<think>Hm.</think>{CALL}"}),
    ],
)
def test_json_that_was_asked_for_is_the_answer(ask, text):
    got = ask(f"<think>So.</think>{text}", CALL, response_format={"type": "json_object"})
    assert (got.content, got.reasoning, got.calls) == (text, "So.", [])


def test_a_tagged_call_is_one_though_json_was_asked_for(ask):
    assert ask(CALL, response_format={"type": "json_object"}).calls == CORK


def test_reasoning_that_the_prompt_opened(ask):
    got = ask(f"Hm.</think>{CALL}", options={"thinking": True})
    assert (got.content, got.reasoning, got.calls) == ("", "Hm.", CORK)
    split = Reply({"reasoning_content": "Hm.", "content": CALL})
    got = ask(split, options={"thinking": True})
    assert (got.content, got.reasoning, got.calls) == ("", "Hm.", CORK)
    deltas = [{"content": "\n"}, {"reasoning_content": "Hm."}, {"content": CALL}]
    assert ask(Reply(split.message, deltas=deltas), options={"thinking": True}).calls == CORK


def test_content_in_parts(ask):
    parts = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": CALL}]
    got = ask(Reply({"content": parts}))
    assert (got.content, got.reasoning, got.calls) == ("", "Hm.", CORK)


def test_a_failed_call_is_asked_for_again(ask, server):
    got = ask(f"One moment.\n{BAD_CALL}", f"One moment.\n{CALL}")
    assert (got.content, got.calls, got.usage["total_tokens"]) == ("One moment.", CORK, 20)
    question, reply, hint = server.requests[1]["messages"]
    assert question == QUESTION and BAD_CALL in reply["content"] and '"town"' in hint["content"]


def test_a_stream_cannot_take_back_the_words_before_a_failed_call(ask):
    got = ask(f"One moment.\n{BAD_CALL}", "One more try failed.")
    assert got.content == "One moment.\n\n" * ask.streamed + "One more try failed."


@pytest.mark.parametrize("retries", [0, 2])
def test_when_the_retries_are_used_up_the_message_carries_the_step(ask, server, retries):
    got = ask(BAD_CALL, options={"max_retries": retries})
    assert (got.content, got.calls, got.reason, len(server.requests)) == (
        "",
        [],
        "stop",
        retries + 1,
    )
    assert (got.step.reason, got.step.text) == ("bad_arguments", BAD_CALL)
    ask("Fine.", messages=[{"role": "assistant", "content": "", "reactparse": got.step.to_dict()}])
    assert server.requests[-1]["messages"] == [{"role": "assistant", "content": ""}]


@pytest.mark.parametrize(
    "failed",
    [
        '{"name": "sun", "arguments": {}}',
        "Let me look.\nAction: sun\nAction Input: Cork",
        'Let me look.\n```json\n{"name": "tide", "arguments": {"town": "Cork"}}\n```',
        "Let me look.\n<tool_call>sun</tool_call>",
        "Thought: I need the sun.\nAction: look at it",
        "Action: sun[Cork]",
    ],
)
def test_what_counts_as_a_failed_call(ask, failed):
    assert ask(failed, CALL).calls == CORK


def test_a_filters_verdict_is_not_retried(ask, server):
    got = ask(Reply({"content": CALL[:40]}, "content_filter"), CALL)
    assert (got.calls, got.reason, len(server.requests)) == ([], "content_filter", 1)
    assert ask(Reply({"content": CALL}, "content_filter")).reason == "content_filter"


def test_what_follows_an_answers_doubtful_end_is_kept(ask):
    got = ask("Final Answer: 4\n\nObservation: it is even.")
    assert got.content == "4\n\nObservation: it is even."


def test_labels_count_anywhere_once_the_prompt_asks_for_them(ask):
    got = ask("I know it.\nFinal Answer: Noon.", options={"describe_tools": True})
    assert got.content == "I know it.\nNoon."


def test_a_guess_is_flagged_or_refused(ask):
    text = '{"action": "tide", "action_input": {"port": "Cork"}, "urgent": true}'
    got = ask(text, options={"strict": False})
    assert got.calls == CORK and got.step.guessed
    got = ask(text)
    assert (got.calls, got.step.reason) == ([], "needs_guess")


def test_a_cut_off_call_is_no_call_but_a_cut_off_answer_keeps_its_text(ask):
    got = ask(Reply({"content": HALF_A_CALL}, "length"))
    assert (got.calls, got.reason, got.step.reason) == ([], "length", "truncated")
    header = "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant to=functions.tide<|cha"
    got = ask(Reply({"content": header}, "length"))
    assert (got.content, got.reasoning, got.step.reason) == ("", "Hm.", "truncated")
    got = ask(Reply({"content": "Final Answer: At no"}, "length"))
    assert (got.content, got.reason, got.step) == ("At no", "length", None)


@pytest.mark.parametrize(("done", "calls"), [(False, []), (True, [("tide", {"port": "Co"})])])
def test_a_stream_needs_a_reason_or_its_end_mark(ask, done, calls):
    got = ask(Reply({"content": HALF_A_CALL}, None, done))
    assert got.calls == calls or not ask.streamed
    assert got.reason == ("tool_calls" if got.calls else None)


def test_the_request_limits_the_calls(ask):
    assert ask(CALL * 2, parallel_tool_calls=False).calls == CORK
    wind = {"type": "function", "function": {"name": "wind"}}
    assert ask(CALL, tool_choice=wind).step.reason == "unknown_tool"


def test_native_calls_pass(ask):
    function = {"name": "wind", "arguments": '{"port": "Sligo"}'}
    calls = {
        "tool_calls": [{"index": 0, "id": "native123", "type": "function", "function": function}]
    }
    text = {"content": "Action: tide[Cork]"}
    got = ask(Reply(text | calls, "tool_calls", deltas=[text, calls]))
    assert (got.content, got.calls) == (text["content"], [("wind", {"port": "Sligo"})])


def test_errors_pass(ask):
    with pytest.raises(openai.NotFoundError, match="No such model"):
        ask("x", model="missing")
    with pytest.raises(openai.APIError, match="Overloaded"):
        ask(Reply({}, body={"error": {"message": "Overloaded."}}, status=503))


def test_tools_that_cannot_be_read_pass_with_a_warning(ask):
    with pytest.warns(UserWarning, match="name"):
        assert ask(CALL, tools=[{"type": "function", "function": {"name": 7}}]).content == CALL


def test_other_routes_pass(server):
    server.run.replies = [CALL]
    body = {"model": "any", "messages": [QUESTION], "tools": TOOLS}
    with http_client() as client:
        response = client.post(f"{server.options['base_url']}/completions", json=body)
    assert response.json()["choices"][0]["message"]["content"] == CALL


def test_each_of_several_choices_is_mended(server):
    choices = [
        {"index": i, "message": {"content": t}} for i, t in enumerate([CALL, "Hi", BAD_CALL])
    ]
    server.run.replies = [Reply({}, body={"choices": choices})]
    with openai.OpenAI(**server.options, http_client=http_client()) as client:
        got = client.chat.completions.create(model="any", messages=[QUESTION], tools=TOOLS, n=3)
    assert [bool(choice.message.tool_calls) for choice in got.choices] == [True, False, False]
    assert [choice.message.content for choice in got.choices] == [None, "Hi", ""]


def test_text_flows_as_it_arrives(server):
    server.run.replies = [f"<think>Let me see.</think>One moment, please.\n{CALL}"]
    with openai.OpenAI(**server.options, http_client=http_client()) as client:
        arguments = {"model": "any", "messages": [QUESTION], "tools": TOOLS}
        deltas = [
            c.choices[0].delta.to_dict()
            for c in client.chat.completions.create(**arguments, stream=True)
            if c.choices
        ]
    fields = [field for delta in deltas for field in delta]
    assert fields.count("reasoning_content") > 6 and fields.count("content") > 12
    assert fields.count("tool_calls") == 1 and fields[-1] == "tool_calls"


@pytest.mark.parametrize("size", [1, 7, 10_000])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("layout", [{}, {"ensure_ascii": False, "separators": (",", ":")}], ids=str)
def test_a_stream_is_read_however_it_is_framed(server, size, newline, layout):
    words = 'Say "content": "晴\\" \u2028😀\tnow.'
    deltas = [{"role": "assistant", "content": c} for c in f"<think>{words}</think>{words}\n{CALL}"]
    deltas[40] |= {"note": "kept"}
    chunks = [
        {"created": i // 9, "choices": [{"index": 0, "delta": d}]} for i, d in enumerate(deltas)
    ]
    lines = [
        ": alive",
        *(f"data: {json.dumps(chunk, **layout)}" for chunk in chunks),
        "data: [DONE]",
    ]
    data = "".join(line + newline * 2 for line in lines).encode()
    server.run.replies = [Reply({}, body=[data[i : i + size] for i in range(0, len(data), size)])]
    with openai.OpenAI(**server.options, http_client=http_client()) as client:
        arguments = {"model": "any", "messages": [QUESTION], "tools": TOOLS, "stream": True}
        got = merged([chunk.to_dict() for chunk in client.chat.completions.create(**arguments)])
    assert (got.reasoning, got.content, got.calls) == (words, words, CORK)
    assert json.dumps(got.responses).count('"note": "kept"') == 1


def chunk(delta, envelope=None, **choice):
    choices = [{"index": 0, "delta": delta, **choice}]
    return {"id": "1", "object": "chat.completion.chunk", "choices": choices, **(envelope or {})}


def relayed(server, *streams):
    """The chunks that the SDK gives for these streams of chunks."""
    server.run.replies = [
        Reply({}, body=[f"data: {json.dumps(c)}\n\n".encode() for c in s] + [b"data: [DONE]\n\n"])
        for s in streams
    ]
    with openai.OpenAI(**server.options, http_client=http_client()) as client:
        arguments = {"model": "any", "messages": [QUESTION], "tools": TOOLS, "stream": True}
        return [chunk.to_dict() for chunk in client.chat.completions.create(**arguments)]


END = chunk({}, finish_reason="stop")


def test_azures_notes_pass_and_lend_the_call_no_envelope(server):
    note = chunk({}, {"id": "", "object": ""}, content_filter_offsets={"check_offset": 4})
    got = relayed(server, [chunk({"content": CALL}), END, note])
    assert note in got and [c["id"] for c in got if c != note] == ["1", "1"]


def test_openrouters_usage_comes_last_and_is_summed(server):
    usage = chunk({"content": ""}, {"usage": {"total_tokens": 10}})
    got = relayed(server, *([chunk({"content": text}), END, usage] for text in (BAD_CALL, CALL)))
    assert [c["usage"] for c in got if "usage" in c] == [got[-1]["usage"]] == [{"total_tokens": 20}]


def test_a_held_chunk_keeps_its_other_fields(server):
    chunks = [chunk({"content": char}, token_ids=[at]) for at, char in enumerate(CALL)]
    got = relayed(server, [*chunks, chunk({"content": " "}, token_ids=[-1], finish_reason="stop")])
    ids = [n for c in got for n in c["choices"][0].get("token_ids", ())]
    assert ids == [*range(len(CALL)), -1]
    with pytest.raises(openai.APIError, match="Gone"):
        server.run.prompts = []
        relayed(server, [chunks[0], chunk({}, {"error": {"message": "Gone."}})])


@pytest.mark.filterwarnings("ignore:Pydantic serializer")
def test_media_pass_after_the_text_that_was_held(server):
    image = {"type": "image_url", "image_url": {"url": "data:,"}}
    got = relayed(server, [chunk({"content": "See ["}), chunk({"content": [image]}), END])
    contents = [c["choices"][0]["delta"].get("content") for c in got]
    assert list(filter(None, contents)) == ["See", [{"type": "text", "text": " ["}, image]]


def test_described_tools_and_history(ask, server):
    calls = [native('{"port": "Sligo"}', id="a"), native('{"port": "Cobh"}', id="b")]
    history = [
        {"role": "developer", "content": "Be brief."},
        QUESTION,
        {"role": "assistant", "content": "Twice.", "tool_calls": calls},
        {"role": "tool", "tool_call_id": "b", "content": [{"type": "text", "text": "midnight"}]},
        {"role": "tool", "tool_call_id": "a", "content": "noon"},
        {"role": "assistant", "content": "Noon."},
        QUESTION,
    ]
    described = {"describe_tools": True}
    got = ask(
        "Action: tide[Cork]",
        options=described,
        model="no-tools",
        messages=history,
        tool_choice="required",
    )
    system, *_, called, results, answered, last = server.requests[0]["messages"]
    assert got.calls == CORK and "tool_choice" not in server.requests[0]
    assert re.match(r"(?s)Be brief.*tide\(port: string\).*must call a tool", system["content"])
    assert called["content"] == (
        'Thought: Twice.\nAction: tide\nAction Input: {"port": "Sligo"}'
        '\nAction: tide\nAction Input: {"port": "Cobh"}'
    )
    assert results == {"role": "user", "content": "Observation: noon\nObservation: midnight"}
    assert (answered["content"], last) == ("Final Answer: Noon.", QUESTION)


def test_the_example_in_the_docs(server):
    example = code_blocks(ROOT / "docs/client.md", "py")[0]
    server.run.replies = [CALL]
    exec(example.replace("http://localhost:8000/v1", server.options["base_url"]), names := {})
    assert [call.function.name for call in names["calls"]] == ["tide"]


def test_wrong_options_raise_at_once():
    with pytest.raises(ValueError, match="max_retries"):
        http_client(max_retries=-1)
    with pytest.raises(TypeError, match="strikt"):
        async_http_client(strikt=True)


def test_a_format_of_ones_own(ask):
    own = Format("own", call="[CALL]$name $arguments[/CALL]", reasoning="[HM]$text[/HM]")
    options = {"parser": Parser(format=own)}
    got = ask('[HM]Look.[/HM]One moment.[CALL]tide {"port": "Cork"}[/CALL]', options=options)
    assert (got.content, got.reasoning, got.calls) == ("One moment.", "Look.", CORK)
    assert ask("Final Answer: a label.", options=options).content == "Final Answer: a label."
    sent = Reply({"tool_calls": [native('{"port": "Cork"}', id="abcdefghi")]}, "tool_calls")
    assert ask(sent, options=options).calls == CORK
    got = ask(CALL, CALL, CALL, options=options)
    assert (got.calls, "other_format" in got.step.repairs) == ([], True)
