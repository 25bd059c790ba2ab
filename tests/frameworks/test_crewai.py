from typing import Any

import pytest
from crewai import Agent, BaseLLM, Crew, Task
from crewai.hooks import get_after_llm_call_hooks
from crewai.tools import tool
from crewai.utilities.string_utils import sanitize_tool_name
from crews import kick_off
from messy_run import Run, check_snippet
from pydantic import BaseModel

from reactparse.adapters.crewai import install


class Scripted(BaseLLM):
    run: Any = None
    native: bool = False

    def call(self, messages, *args, **options):
        return self.run.reply(messages)

    async def acall(self, messages, *args, **options):
        return self.call(messages)

    def supports_function_calling(self):
        return self.native


def pilot(run, tools, native=False):
    llm = Scripted(model="scripted", run=run, native=native)
    return Agent(role="Pilot", goal="Answer", backstory="None", llm=llm, tools=tools, max_iter=6)


def kickoff(run, way="crew", tools=True, native=False):
    return kick_off(pilot(run, [tool(f) for f in run.functions] if tools else [], native), way)


@pytest.mark.parametrize("way", ["crew", "async crew", "agent"])
def test_the_agent(way):
    run, theirs = Run(), Run()
    with install() as hook:
        run.check(kickoff(run, way))
    assert hook not in get_after_llm_call_hooks()
    theirs.check_failed(kickoff(theirs, way))


@pytest.mark.parametrize("way", ["crew", "async crew", "agent"])
def test_the_answer_label_inside_payloads(way):
    port = 'say """Final Answer: no""" and Action Input: x'
    run = Run([f"Action: tide({port!r})", 'Final Answer: Write "Final Answer: x" last.'])
    with install():
        assert kickoff(run, way) == 'Write "Final Answer: x" last.'
    assert run.calls == [("tide", port)]


@pytest.mark.parametrize("listed", [False, True])
@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("Read a port's tide", "read_a_ports_tide"),
        ("Read a port's tide", "Read a port's tide"),
        ("Marée (haute)", "maree_haute"),
        ("Give the time of high water in any port that the coast guard has a table for", None),
    ],
)
def test_a_tool_has_the_name_that_crewai_prompts_with(name, written, listed):
    written = written or sanitize_tool_name(name)
    run = Run([f'Action: {written}\nAction Input: {{"port": "Cork"}}', "Final Answer: x"])
    tools = [tool(name)(run.functions[0])]
    with install(tools=tools if listed else None):
        assert pilot(run, tools).kickoff("?").raw == "x"
    assert run.calls == [("tide", "Cork")] and sanitize_tool_name(name) in run.prompts[0]


def test_of_two_actions_only_the_first_is_kept():
    run = Run(["Action: tide[Cork]\nAction: tide[Sligo]", "Final Answer: x"])
    with install():
        kickoff(run)
    assert run.calls == [("tide", "Cork")] and "Sligo" not in run.prompts[-1]


@pytest.mark.parametrize("options", [{"tools": False}, {"native": True}], ids=str)
def test_replies_that_are_not_react_are_left_alone(options):
    with install():
        assert kickoff(Run(["Just prose."]), **options) == "Just prose."


class Tide(BaseModel):
    name: str
    answer: str


DATA = '{"name": "Cork", "answer": "12:30"}'
FENCED = f"```json\n{DATA}\n```"


@pytest.mark.parametrize(
    "replies",
    [
        [DATA],
        [FENCED],
        [f"Here it is:\n{FENCED}\nAnything else?"],
        [f"<think>Say {{it}}.</think>\n{FENCED}"],
        [f"Thought: Done.\nFinal Answer: {DATA}"],
        ['Action: nothing\nAction Input: {"name": "Sligo", "answer": "?"}', FENCED],
        ['```json\n{"name": "tide", "arguments": {"port": "Cork"}}\n```', FENCED],
    ],
    ids=str,
)
@pytest.mark.parametrize("way", ["output_pydantic", "output_json", "response_format"])
def test_structured_output_takes_no_more_calls(way, replies):
    run = Run(replies)
    agent = pilot(run, [tool(f) for f in run.functions])
    with install():
        if way == "response_format":
            result = agent.kickoff("?", response_format=Tide)
        else:
            task = Task(description="?", expected_output="A time", agent=agent, **{way: Tide})
            result = Crew(agents=[agent], tasks=[task]).kickoff()
    assert result.to_dict() == {"name": "Cork", "answer": "12:30"}
    assert len(run.prompts) == len(replies)


def test_the_documented_snippet():
    check_snippet("crewai", lambda run: Scripted(model="scripted", run=run))
