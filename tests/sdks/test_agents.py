"""Real agents of frameworks that have no adapter, mended by the HTTP client alone."""

import asyncio

import agents
import openai
import pydantic_ai
import pytest
from autogen_agentchat.agents import AssistantAgent
from autogen_ext.models.openai import OpenAIChatCompletionClient
from chat_server import calling, native, serve
from messy_run import CALLS
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from reactparse.adapters.openai import async_http_client

ANSWER = "High water is at 12:30."
AS_TRAINED = [
    '<think>The table first.</think>\n<tool_call>{"name": "tide", "arguments": {"port": "Cork"}}</tool_call>',
    "<tool_call><function=scale><parameter=value>2</parameter></function></tool_call>",
    "<tool_call><function=scale><parameter=value>2</parameter><parameter=factor>2</parameter></function></tool_call>",
    f"<think>Enough.</think>\n{ANSWER}",
]
AS_PROMPTED = [
    "Thought: The table first.\nAction: tide\nAction Input: Cork\nObservation: INVENTED",
    "Action: scale[2]",
    "**Action:** scale\n**Action Input:** {'value': '2', factor: 2,}",
    f"Thought: Enough.\nFinal Answer: {ANSWER}",
]


async def with_pydantic_ai(options, model, tools, streamed):
    provider = OpenAIProvider(openai_client=openai.AsyncOpenAI(**options))
    agent = pydantic_ai.Agent(OpenAIChatModel(model, provider=provider), tools=tools)
    if not streamed:
        return (await agent.run("When?")).output
    async with agent.run_stream("When?") as result:
        return await result.get_output()


async def with_the_agents_sdk(options, model, tools, streamed):
    chat = agents.OpenAIChatCompletionsModel(model, openai.AsyncOpenAI(**options))
    agent = agents.Agent("pilot", model=chat, tools=[*map(agents.function_tool, tools)])
    if not streamed:
        return (await agents.Runner.run(agent, "When?")).final_output
    result = agents.Runner.run_streamed(agent, "When?")
    async for _ in result.stream_events():
        pass
    return result.final_output


async def with_autogen(options, model, tools, streamed):
    about = dict.fromkeys(("vision", "json_output", "structured_output"), False)
    about |= {"function_calling": True, "family": "unknown"}
    chat = OpenAIChatCompletionClient(model=model, model_info=about, **options)
    agent = AssistantAgent(
        "pilot", chat, tools=tools, max_tool_iterations=5, model_client_stream=streamed
    )
    return (await agent.run(task="When?")).messages[-1].content


@pytest.fixture(params=[with_pydantic_ai, with_the_agents_sdk, with_autogen])
def framework(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def run(request, framework):
    def run(replies, model, **client):
        with serve() as server:
            server.run.replies = replies
            given = server.options | client, model, server.run.functions, request.param
            return asyncio.run(framework(*given)), server.run

    return run


@pytest.mark.filterwarnings("ignore:Resolved model mismatch")
class TestARun:
    def test_calls_left_as_text(self, run):
        answer, seen = run(AS_TRAINED, "any", http_client=async_http_client())
        assert (answer, seen.calls, len(seen.prompts)) == (ANSWER, CALLS, 4)
        assert "12:30" in seen.prompts[1] and '"factor" is missing' in seen.prompts[2]

        answer, seen = run(AS_TRAINED, "any")
        assert "<tool_call>" in answer and seen.calls == []

    def test_a_server_that_refuses_tools(self, run):
        client = async_http_client(describe_tools=True)
        answer, seen = run(AS_PROMPTED, "no-tools", http_client=client)
        assert (answer, seen.calls, len(seen.prompts)) == (ANSWER, CALLS, 4)
        assert "Observation: 12:30" in seen.prompts[-1] and "INVENTED" not in seen.prompts[-1]

        with pytest.raises(Exception, match="does not support tools"):
            run(AS_PROMPTED, "no-tools")

    def test_our_reasoning_is_not_sent_back(self, run):
        _, seen = run(AS_TRAINED, "any", http_client=async_http_client())
        assert "The table first" not in seen.prompts[1]

    def test_a_broken_native_call(self, run):
        replies = [calling(native("{'port': 'Cork',}", "tide<|channel|>commentary")), ANSWER]
        answer, seen = run(replies, "any", http_client=async_http_client())
        assert (answer, seen.calls) == (ANSWER, CALLS[:1])
