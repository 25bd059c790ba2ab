"""In each framework, no stop word cuts a value, and no reasoning or invention is sent back."""

import asyncio
from typing import Any

import crewai
import pytest
import smolagents
from crews import kick_off
from langchain.agents import create_agent
from langchain_classic.agents import AgentExecutor, create_react_agent
from langchain_core.language_models import SimpleChatModel
from langchain_core.prompts import PromptTemplate
from langchain_core.tools import tool
from llama_index.core.llms import CompletionResponse, CustomLLM, LLMMetadata
from messy_run import Run
from scripted import Server

from reactparse.adapters import crewai as our_crewai
from reactparse.adapters import smolagents as our_smolagents
from reactparse.adapters.langchain import ReActMiddleware, ReActOutputParser
from reactparse.adapters.llamaindex import ReActAgent

DONE = "Final Answer: done"
LOG = "```\nstep 1\nObservation: it works\n```"


class Stopping(Run):
    """Its server honours stop words."""

    def __init__(self, *replies):
        super().__init__()
        self.server = Server(*replies)
        self.prompts = self.server.prompts


class LangChainModel(SimpleChatModel):
    server: Any

    @property
    def _llm_type(self):
        return "scripted"

    def _call(self, messages, stop=None, run_manager=None, **options):
        return self.server([message.text for message in messages], stop)


class LlamaModel(CustomLLM):
    server: Any

    @property
    def metadata(self):
        return LLMMetadata(context_window=100_000)

    def complete(self, prompt, formatted=False, **options):
        return CompletionResponse(text=self.server(prompt, None))

    def stream_complete(self, prompt, formatted=False, **options):
        yield self.complete(prompt)


class SmolagentsModel(smolagents.Model):
    def generate(self, messages, stop_sequences=None, **options):
        reply = self.kwargs["server"]([message.content for message in messages], stop_sequences)
        return smolagents.ChatMessage(role="assistant", content=reply)

    def generate_stream(self, messages, **options):
        yield smolagents.ChatMessageStreamDelta(content=self.generate(messages, **options).content)


class CrewModel(crewai.BaseLLM):
    server: Any = None

    def call(self, messages, *args, **options):
        return self.server([message["content"] for message in messages], [*self.stop_sequences])

    async def acall(self, messages, *args, **options):
        return self.call(messages)

    def supports_function_calling(self):
        return False


def middleware(run, stop=None, **options):
    model = LangChainModel(server=run.server).bind(stop=stop)
    agent = create_agent(model, run.functions, middleware=[ReActMiddleware(**options)])
    return agent.invoke({"messages": [("user", "?")]})["messages"][-1].content


def classic(run):
    tools, model = [tool(f) for f in run.functions], LangChainModel(server=run.server)
    prompt = PromptTemplate.from_template("{tools} {tool_names} {input} {agent_scratchpad}")
    parser = ReActOutputParser(tools=tools)
    agent = create_react_agent(model, tools, prompt, parser, stop_sequence=False)
    executor = AgentExecutor(agent=agent, tools=tools, handle_parsing_errors=True)
    return executor.invoke({"input": "?"})["output"]


def llamaindex(run):
    async def ask():
        llm = LlamaModel(server=run.server)
        return str(await ReActAgent(tools=run.functions, llm=llm).run("?"))

    return asyncio.run(ask())


def smol(run, **options):
    tools = [smolagents.tool(f) for f in run.functions]
    model = SmolagentsModel(server=run.server)
    agent = smolagents.ToolCallingAgent(tools, model, verbosity_level=-1, **options)
    return our_smolagents.install(agent).run("?")


def smol_streamed(run):
    return smol(run, stream_outputs=True)


def crew(run):
    tools, llm = (
        [crewai.tools.tool(f) for f in run.functions],
        CrewModel(model="any", server=run.server),
    )
    with our_crewai.install():
        agent = crewai.Agent(role="Pilot", goal="Answer", backstory="None", llm=llm, tools=tools)
        return agent.kickoff("?").raw


@pytest.mark.parametrize("ask", [middleware, smol, smol_streamed, crew])
def test_no_stop_word_cuts_a_value(ask):
    run = Stopping(
        "Action: tide[Cork]",
        'Action: tide\nAction Input: {"port": "a\nObservation: b"}',
        f"Final Answer: My Observation: this.\n{LOG}",
    )
    assert ask(run) == f"My Observation: this.\n{LOG}"
    assert run.calls == [("tide", "Cork"), ("tide", "a\nObservation: b")]
    assert sum("\nObservation:" in (stop or ()) for stop in run.server.stops) >= 2


@pytest.mark.parametrize("ask", [middleware, classic, smol, llamaindex, crew])
def test_a_draft_in_reasoning_is_never_run(ask):
    draft = "Action: tide[Sligo]\nObservation: no.\n</think>\n"
    run = Stopping(f"{draft}Action: tide[Cork]", draft + DONE)
    assert (ask(run), run.calls) == ("done", [("tide", "Cork")])


@pytest.mark.parametrize(
    ("reasoning", "sent"), [("", [False, True, True]), ("Hm.</think>", [False] * 3)]
)
@pytest.mark.parametrize("way", ["crew", "async crew", "agent"])
def test_crewai_stops_only_a_run_that_has_shown_no_reasoning(way, reasoning, sent):
    llm = CrewModel(model="any")
    with our_crewai.install():
        for _ in range(2):
            run = Stopping(reasoning + "Action: tide[Cork]", "Action: tide[Oban]", DONE)
            llm.server, tools = run.server, [crewai.tools.tool(f) for f in run.functions]
            agent = crewai.Agent(role="Pilot", goal="Answer", backstory="-", llm=llm, tools=tools)
            assert kick_off(agent, way) == "done"
            assert ["\nObservation:" in stop for stop in run.server.stops] == sent
    assert llm.stop == []


@pytest.mark.parametrize("ask", [middleware, classic, llamaindex, smol, crew])
def test_only_the_thought_and_the_decision_go_back(ask):
    run = Stopping(
        "<think>SECRET</think>\nThought: Look it up.\nAction: tide[Cork]",
        "<think>SECRET</think>\nAction: nope[a]\n**Observation:** SECRET",
        DONE,
    )
    assert ask(run) == "done" and len(run.prompts) == 3
    assert "Look it up." in run.prompts[-1] and "SECRET" not in str(run.prompts)


@pytest.mark.parametrize("ask", [middleware, smol])
def test_a_repeated_reply_gets_a_new_hint(ask):
    run = Stopping("Hmm.", "Hmm.", DONE)
    ask(run)
    assert ["A call has this form" in prompt for prompt in run.prompts] == [False, False, True]


def test_the_middleware_runs_code_whose_closer_was_the_stop_word():
    run = Stopping("<code>\nCork\n</code>", DONE)
    middleware(run, stop=["</code>"], default_tool="tide")
    assert run.calls == [("tide", "Cork")]


def test_langchains_examples_call_the_users_tools():
    run = Stopping(DONE)
    middleware(run)
    how = ReActOutputParser(tools=run.functions).get_format_instructions()
    assert all("Action: tide" in text and "search" not in text for text in (how, run.prompts[0]))


def test_langchains_instructions_are_in_the_parsers_format():
    how = ReActOutputParser(tools=Run().functions, format="hermes").get_format_instructions()
    assert '<tool_call>\n{"name": "tide"' in how and "Action:" not in how


def test_smolagents_asks_once_for_each_step_in_a_format():
    call = '<tool>tide</tool><tool_input>{"port": "Cork"}</tool_input>'
    run = Stopping(call, "<final_answer>done</final_answer>")
    tools, model = [smolagents.tool(f) for f in run.functions], SmolagentsModel(server=run.server)
    agent = smolagents.ToolCallingAgent(tools, model, verbosity_level=-1)
    our_smolagents.install(agent, format="langchain-xml", thinking=False)
    assert (agent.run("?"), run.calls, len(run.prompts)) == ("done", [("tide", "Cork")], 2)
