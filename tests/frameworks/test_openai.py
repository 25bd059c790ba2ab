import asyncio

import openai
import pytest
from chat_server import HALF_A_CALL, Reply, groq_error, llama_cpp_error
from langchain_core.messages import convert_to_messages
from openai.types.chat import ChatCompletionMessage

from reactparse import Final, Parser, parse_react
from reactparse.adapters.openai import chat_model, recover_calls, to_message
from reactparse.agent import Agent, AgentError
from reactparse.prompts import render


@pytest.fixture(params=["sync", "async"])
def ask(request, server):
    async def asynchronously(name, options):
        async with openai.AsyncOpenAI(**server.options) as client:
            return await Agent(chat_model(client, name, **options), server.run.functions).arun("?")

    def ask(name, **options):
        if request.param == "async":
            return asyncio.run(asynchronously(name, options))
        with openai.OpenAI(**server.options) as client:
            return Agent(chat_model(client, name, **options), server.run.functions).run("?")

    return ask


@pytest.mark.parametrize("stream", [True, False])
def test_a_run(server, ask, stream):
    server.run.check(ask("any", stream=stream, temperature=0).answer)
    assert (server.requests[1]["stop"], server.requests[1]["temperature"]) == (
        ["\nObservation:"],
        0,
    )


def test_a_model_that_refuses_stop(server, ask):
    server.run.check(ask("no-stop").answer)
    assert ["stop" in request for request in server.requests] == [False, True, False, False, False]


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("reason", ["length", "abort", "network_error", "guardrail_intervened"])
def test_a_cut_off_call_does_not_run(server, ask, stream, reason):
    server.run.replies = [Reply({"content": HALF_A_CALL}, reason), "Final Answer: whole"]
    result = ask("any", stream=stream)
    assert (server.run.calls, result.turns[0].step.reason) == ([], "truncated")
    assert result.answer == "whole"


@pytest.mark.parametrize(
    ("reason", "done", "runs"), [(None, False, False), (None, True, True), ("stop", False, True)]
)
def test_a_stream_needs_a_reason_or_its_end_mark(server, ask, reason, done, runs):
    server.run.replies = [Reply({"content": HALF_A_CALL}, reason, done), "Final Answer: x"]
    assert (ask("any").answer, server.run.calls) == ("x", [("tide", "Co")] * runs)


@pytest.fixture(params=[("any", True), ("any", False), ("no-stream", True)], ids=str)
def ask_each_way(request, ask):
    """Streamed, whole, and whole from a server that ignores `stream`."""
    name, stream = request.param
    return lambda: ask(name, stream=stream)


def native(arguments, index=0):
    function = {"name": "tide", "arguments": arguments}
    return {"index": index, "id": "a", "type": "function", "function": function}


def test_content_as_a_list(server, ask_each_way):
    parts = [{"type": "text", "text": "Final Answer: "}, {"type": "text", "text": "x"}]
    server.run.replies = [Reply({"content": parts})]
    assert (ask_each_way().answer, len(server.requests)) == ("x", 1)


@pytest.mark.parametrize("content", [None, "Let me look.", "Thought: Both."])
def test_native_calls_run(server, ask_each_way, content):
    calls = [native('{"port": "Cork"}'), native({"port": "A </tool_call> b"}, 1)]
    rest = {"index": 0, "function": {"arguments": 'rk"}'}}
    deltas = [{"tool_calls": [call]} for call in (native('{"port": "Co'), calls[1], rest)]
    message = {"content": content, "tool_calls": calls}
    reply = Reply(message, "tool_calls", deltas=[{"content": content}, *deltas])
    server.run.replies = [reply, "Final Answer: x"]
    assert (ask_each_way().answer, len(server.requests)) == ("x", 2)
    assert sorted(server.run.calls) == [("tide", "A </tool_call> b"), ("tide", "Cork")]


@pytest.mark.parametrize("format", ["lines", "deepseek-v3.1", "harmony", "qwen3-coder"])
@pytest.mark.parametrize("reason", ["tool_calls", "length"])
def test_native_calls_are_read_whatever_the_parsers_format(server, format, reason):
    calls = [native('{"port": "Cork"}'), native('{"port": "Sligo"}', 1)]
    answer = render(Final("x"), format=format)
    server.run.replies = [Reply({"tool_calls": calls}, reason), answer]
    with openai.OpenAI(**server.options) as client:
        agent = Agent(chat_model(client, "any"), server.run.functions, parser=Parser(format=format))
        assert agent.run("?").answer == "x"
    assert server.run.calls == ([] if reason == "length" else [("tide", "Cork"), ("tide", "Sligo")])


@pytest.mark.parametrize("index", [0, None])
def test_a_server_that_repeats_names_and_indexes(server, ask, index):
    pieces = ["", '{"port": "Co', 'rk"}', '{"port": "Sligo"}']
    deltas = [{"tool_calls": [native(piece, index)]} for piece in pieces]
    server.run.replies = [Reply({}, "tool_calls", deltas=deltas), "Final Answer: x"]
    ask("any")
    assert sorted(server.run.calls) == [("tide", "Cork"), ("tide", "Sligo")]


@pytest.mark.parametrize("arguments", ["", '{"port": "Co', '{"port": 12', '{"port": "Co"}'])
def test_a_cut_off_native_call_does_not_run(server, ask_each_way, arguments):
    server.run.replies = [Reply({"tool_calls": [native(arguments)]}, "length"), "Final Answer: x"]
    assert (ask_each_way().turns[0].step.reason, server.run.calls) == ("truncated", [])


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply({"refusal": "I cannot."}), "refused: I cannot."),
        (Reply({"content": [{"type": "refusal", "refusal": "I cannot."}]}), "refused: I cannot."),
        (Reply({}, body={"error": {"message": "No credit."}}), "No credit."),
        (groq_error("It is noon."), "Failed to call"),
        (Reply({}, body={"object": "error", "message": "No credit."}), "No credit."),
    ],
)
def test_a_refusal_or_an_error_body_ends_the_run(server, ask_each_way, reply, words):
    server.run.replies = [reply]
    with pytest.raises(AgentError, match=words):
        ask_each_way()
    assert len(server.requests) == 1


CALL = '<tool_call>{"name": "tide", "arguments": {"port": "Cork"}}</tool_call>'


@pytest.mark.parametrize(
    "reply",
    [
        Reply({"reasoning_content": f"I need the table.\n{CALL}"}),
        Reply({"tool_calls": [native("{'port': 'Cork',}")]}),
        groq_error(f"I stop here.\n{CALL}"),
        llama_cpp_error(CALL),
    ],
)
def test_a_call_runs_wherever_it_stands(server, ask_each_way, reply):
    server.run.replies = [reply, "Final Answer: x"]
    assert (ask_each_way().answer, server.run.calls) == ("x", [("tide", "Cork")])
    assert len(server.requests) == 2 and "stop" in server.requests[1]


@pytest.mark.parametrize(
    "reply", [Reply({"tool_calls": [native('{"port": 12')]}, "tool_calls"), groq_error(HALF_A_CALL)]
)
def test_half_a_call_does_not_run_wherever_it_stands(server, ask_each_way, reply):
    server.run.replies = [reply, "Final Answer: x"]
    assert (ask_each_way().answer, server.run.calls) == ("x", [])


DRAFT = "Maybe\nAction: tide[Sligo]\n</think>"


@pytest.mark.parametrize(
    "message",
    [
        {"reasoning_content": DRAFT},
        {"reasoning": DRAFT},
        {"reasoning": DRAFT, "reasoning_content": DRAFT},
        {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": DRAFT}]}]},
    ],
)
@pytest.mark.parametrize("stream", [True, False])
def test_reasoning_is_thought_and_usage_is_reported(server, message, stream):
    text = {"type": "text", "text": "Thought: Go.\nAction: tide[Cork]"}
    content = [*message.get("content", ()), text]
    server.run.replies = [Reply({**message, "content": content}), "Final Answer: x"]
    with openai.OpenAI(**server.options) as client:
        agent = Agent(chat_model(client, "any", stream=stream), server.run.functions)
        events = list(agent.events("?"))
    first, second = (event for event in events if event.type == "reasoning_complete")
    assert (first.step.thought, second.step.thought) == (f"{DRAFT}\nGo.", "")
    assert "".join(e.text for e in events if e.type == "thought_delta") == f"{DRAFT}\nGo."
    assert "".join(e.text for e in events if e.type == "thought_delta" and e.reasoning) == DRAFT
    assert server.run.calls == [("tide", "Cork")] and "Sligo" not in server.run.prompts[1]
    assert first.usage == {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10}


def test_the_chunks_join_to_the_text_alone(server):
    server.run.replies = [Reply({"reasoning_content": "Hmm.", "content": "Hello"})]
    with openai.OpenAI(**server.options) as client:
        assert "".join(chat_model(client, "any")([], [])) == "Hello"


@pytest.mark.parametrize(
    ("reply", "goes_on"),
    [
        (Reply({"reasoning_content": "I will write"}), False),
        (Reply({"content": "<think>I will write\nAction: tide[Sligo]"}), False),
        (Reply({"content": ""}), False),
        (Reply({"content": "I will write"}, choice={"stop_reason": "\nObservation:"}), False),
        (Reply({"content": "I will write"}, choice={"matched_stop": "\nObservation:"}), False),
        (Reply({"content": "Hello"}), True),
        (Reply({"reasoning_content": "I will write"}, "length"), True),
        (Reply({"reasoning_content": "So.", "content": "Hello"}), True),
        (Reply({"tool_calls": [native('{"port": "Cork"}')]}), True),
        (Reply({"content": "Action: tide[Cork]"}, choice={"stop_reason": "\nObservation:"}), True),
    ],
)
@pytest.mark.parametrize("stream", [True, False])
def test_stop_words_end_once_they_fire_in_reasoning(server, ask, stream, reply, goes_on):
    server.run.replies = ["Action: tide[Howth]", reply, "Action: tide[Cork]", "Final Answer: x"]
    assert ask("any", stream=stream).answer == "x"
    assert ["stop" in request for request in server.requests][1::2] == [True, goes_on]


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize(("reason", "runs"), [("stop", True), ("length", False)])
def test_code_whose_closer_was_the_stop_word(server, stream, reason, runs):
    server.run.replies = [Reply({"content": "<code>\nCork\n"}, reason), "Final Answer: x"]
    with openai.OpenAI(**server.options) as client:
        model = chat_model(client, "any", stream=stream, stop=["</code>"])
        Agent(model, server.run.functions, parser=Parser(default_tool="tide")).run("?")
    assert server.run.calls == [("tide", "Cork")] * runs


def test_history_takes_the_sdks_own_message(server):
    server.run.replies = [Reply({"tool_calls": [native('{"port": "Cork"}')]}), "Final Answer: x"]
    with openai.OpenAI(**server.options) as client:
        message = client.chat.completions.create(model="any", messages=[]).choices[0].message
        Agent(chat_model(client, "any"), server.run.functions).run("?", history=[message])
    shown = server.requests[1]["messages"][-2]
    assert shown == {"role": "assistant", "content": 'Action: tide\nAction Input: {"port": "Cork"}'}


def test_the_callers_own_stop_words_stay(server, ask):
    server.run.replies = ["<think>I will write", "Final Answer: x"]
    ask("any", stop=["END"])
    assert [request["stop"] for request in server.requests] == [["END"], ["END"]]


def test_other_errors_are_raised(ask):
    with pytest.raises(AgentError, match="No such model") as caught:
        ask("missing")
    assert isinstance(caught.value.__cause__, openai.NotFoundError)


def test_messages_suit_the_sdk_and_langchain():
    message = to_message(parse_react("Action: a[], b[x], c[[1]]"))
    assert len(ChatCompletionMessage.model_validate(message).tool_calls) == 3
    assert [call["args"] for call in convert_to_messages([message])[0].tool_calls] == [
        {},
        {"input": "x"},
        {"input": [1]},
    ]
    left = ChatCompletionMessage(role="assistant", content='[TOOL_CALLS]f[ARGS]{"a": 1}')
    assert (
        ChatCompletionMessage.model_validate(recover_calls(left)).tool_calls[0].function.name == "f"
    )
