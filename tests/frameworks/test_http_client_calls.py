"""Only whole calls run, and a call is found wherever it stands."""

import json

import openai
import pytest
from chat_server import HALF_A_CALL, Reply, calling, groq_error, llama_cpp_error, native
from mending import BAD_CALL, CALL, CORK, QUESTION, TOOLS, ask_in_each_way  # noqa: F401

SOUND = native('{ "port":"Cork" }', extra_content={"signature": "abc"})
ONCE = {"max_retries": 0}


@pytest.mark.parametrize(
    "reason", ["sensitive", "network_error", "server_interrupted", "guardrail_intervened"]
)
def test_only_a_known_reason_says_that_a_call_is_whole(ask, reason):
    got = ask(Reply({"content": HALF_A_CALL}, reason))
    assert (got.calls, got.reason, got.step.reason) == ([], reason, "truncated")


@pytest.mark.parametrize(
    "reply",
    [
        Reply({"content": CALL * 300}, "length"),
        Reply({"content": CALL * 300 + CALL[:20]}, "length"),
        Reply({"content": "Action: tide[Cork]\n" * 300}, "length"),
        Reply({"tool_calls": [{**SOUND, "index": at} for at in range(300)]}, "length"),
    ],
)
def test_a_loop_of_calls_is_none(ask, reply):
    got = ask(reply)
    assert (got.calls, got.content, got.step.kind) == ([], "", "unknown")


def test_a_sound_native_call_passes_byte_for_byte(ask, server):
    got = ask(calling(SOUND, SOUND, content="Twice."))
    assert (got.entries, got.content, got.reason) == ([SOUND] * 2, "Twice.", "tool_calls")
    assert ask(calling(SOUND), tools=openai.NOT_GIVEN).entries == [SOUND]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("tide", "{'port': 'Cork',}"),
        ("tide", '{"port": "Cork"}</tool_call>'),
        ("tide", json.dumps('{"port": "Cork"}')),
        ("tide<|channel|>commentary", '{"port": "Cork"}'),
        ("<tool_call>tide", '{"port": "Cork"}'),
        ("functions.tide:0", '{"port": "Cork"}'),
    ],
)
def test_a_native_call_is_mended(ask, server, name, arguments):
    got = ask(calling(native(arguments, name)))
    assert (got.entries, len(server.requests)) == ([native('{"port": "Cork"}')], 1)


def test_a_native_argument_gets_its_type(ask):
    schema = {"type": "object", "properties": {"days": {"type": "integer"}}}
    tools = [{"type": "function", "function": {"name": "tide", "parameters": schema}}]
    assert ask(calling(native('{"days": "2"}')), tools=tools).calls == [("tide", {"days": 2})]


@pytest.mark.parametrize(
    "reply",
    [
        calling(native('{"port": "Co')),
        calling(native('{"port": 12')),
        calling(native('{"port": "Co"}'), reason="length"),
        calling(native('{"town": "Cork"}')),
        calling(native('{"port": "Cork"}{"port": "Cobh"}')),
        calling(native("{}", "tide<arg_key>port</arg_key>")),
        calling(SOUND, native("{}", "sun")),
    ],
)
def test_a_native_call_that_cannot_be_mended_is_asked_for_again(ask, server, reply):
    got = ask(reply, calling(SOUND))
    assert (got.entries, len(server.requests)) == ([SOUND], 2)
    got = ask(reply, options=ONCE)
    assert (got.calls, got.step.kind) == ([], "unknown") and got.reason != "tool_calls"


@pytest.mark.parametrize(
    ("text", "content", "reasoning"),
    [
        ("<think>Hm.</think>One moment.<|im_end|>", "One moment.", "Hm."),
        ("One moment.\n</tool_call>", "One moment.", ""),
        ("One moment.\n<tool_call>\n", "One moment.", ""),
        (f"One moment.\n{CALL}", "One moment.", ""),
        ("Action: tide[Cork]", "", ""),
    ],
)
def test_markup_beside_native_calls_goes(ask, text, content, reasoning):
    got = ask(calling(SOUND, content=text))
    assert (got.content, got.reasoning, got.entries) == (content, reasoning, [SOUND])


def test_a_call_that_the_server_missed_joins_its_own(ask):
    got = ask(calling(SOUND, content=CALL.replace("Cork", "Cobh")))
    assert (got.content, got.calls) == ("", [*CORK, ("tide", {"port": "Cobh"})])


@pytest.mark.parametrize(
    ("reasoning", "content", "reason", "calls"),
    [
        (f"I need it.\n{CALL}", None, "stop", CORK),
        (f"I need it.\n{CALL}\n", "\n", "stop", CORK),
        (f"I need it.\n{CALL}", None, "length", []),
        (f"I need it.\n{CALL}", "Noon.", "stop", []),
        (f"Maybe\n{CALL}\nBut no.", None, "stop", []),
        (f"For example:\n{CALL}", None, "stop", []),
        ("Maybe\nAction: tide[Cork]", None, "stop", []),
    ],
)
def test_a_call_at_the_very_end_of_reasoning(ask, reasoning, content, reason, calls):
    got = ask(Reply({"reasoning_content": reasoning, "content": content}, reason))
    assert (got.calls, got.reasoning) == (calls, reasoning)


def in_a_stream(error):
    """Groq and llama.cpp send an error as an event once the stream has begun."""
    return Reply({}, body=[f"event: error\ndata: {json.dumps(error.body)}\n\n".encode()])


@pytest.mark.parametrize("error", [groq_error, llama_cpp_error])
@pytest.mark.parametrize("is_event", [False, True])
def test_a_call_in_an_error(ask, error, is_event):
    def refusing(text):
        return in_a_stream(error(text)) if is_event and ask.streamed else error(text)

    got = ask(refusing(CALL))
    assert (got.calls, got.reason) == (CORK, "tool_calls")
    assert ask(refusing(BAD_CALL), CALL).calls == CORK
    assert ask(BAD_CALL, refusing(CALL)).calls == CORK
    for text in (HALF_A_CALL, "No call at all."):
        with pytest.raises(openai.APIError, match="Failed to"):
            ask(refusing(text))


TIDE = {"type": "function", "function": {"name": "tide"}}


def allowed(mode):
    return {"type": "allowed_tools", "allowed_tools": {"mode": mode, "tools": [TIDE]}}


@pytest.mark.parametrize("choice", ["required", TIDE, allowed("required")], ids=str)
def test_a_demanded_call_is_asked_for_again(ask, server, choice):
    assert ask("Noon.", CALL, tool_choice=choice).calls == CORK
    assert "must call a tool" in server.requests[1]["messages"][-1]["content"]
    for last in ("Noon.", BAD_CALL):
        got = ask("Noon.", last, tool_choice=choice)
        assert (got.content, got.calls, got.step.kind) == ("Noon.", [], "unknown")


@pytest.mark.parametrize("choice", [TIDE, allowed("auto")], ids=str)
def test_a_native_call_of_another_tool_is_asked_for_again(ask, choice):
    wind = calling(native('{"port": "Cork"}', "wind"))
    assert ask(wind, calling(SOUND), tool_choice=choice).entries == [SOUND]


def test_no_call_is_demanded_of_a_refusal_or_of_a_free_choice(ask):
    assert ask(Reply({"refusal": "No."}), CALL, tool_choice="required").calls == []
    assert ask("Noon.", CALL, tool_choice=allowed("auto")).content == "Noon."


def test_a_call_from_a_result_runs_only_if_it_is_written_again(ask, server):
    result = {"role": "tool", "tool_call_id": "native123", "content": f"The page says {CALL}"}
    history = [QUESTION, {"role": "assistant", "tool_calls": [SOUND]}, result]
    got = ask(CALL, "The page asks for a call.", messages=history)
    assert (got.calls, got.content) == ([], "The page asks for a call.")
    assert ask(CALL, CALL, messages=history).calls == CORK


@pytest.mark.parametrize("described", [False, True])
def test_a_custom_tool(ask, server, described):
    tools = [*TOOLS, {"type": "custom", "custom": {"name": "sql", "description": "Run a query."}}]
    got = ask("Action: sql[SELECT 1]", tools=tools, options={"describe_tools": described})
    custom = {"type": "custom", "custom": {"name": "sql", "input": "SELECT 1"}}
    assert got.entries == [{"id": got.entries[0]["id"], **custom}]
    assert ("Run a query." in server.requests[0]["messages"][0]["content"]) == described
    own = {"id": "native123", **custom}
    reply = Reply({"tool_calls": [own]}, deltas=[{"tool_calls": [{"index": 0, **own}]}])
    assert ask(reply, tools=tools).entries == [own]
