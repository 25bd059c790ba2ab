import asyncio
import subprocess
import sys
from typing import Any

import pytest
from langchain.agents import create_agent
from langchain_classic.agents import AgentExecutor, ZeroShotAgent, create_react_agent
from langchain_core.agents import AgentFinish
from langchain_core.exceptions import OutputParserException
from langchain_core.language_models import BaseChatModel, FakeListChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.prompts import PromptTemplate
from langchain_core.runnables import RunnableBranch
from langchain_core.tools import StructuredTool, Tool, tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from messy_run import ANSWER, Run, check_snippet
from support import ROOT

from reactparse import Parser, parse_react
from reactparse.adapters.langchain import ReActMiddleware, ReActOutputParser, to_ai_message
from reactparse.agent import Agent

PROMPT = PromptTemplate.from_template("{tools} {tool_names}\nQuestion: {input}\n{agent_scratchpad}")


class TextOnly(BaseChatModel):
    """It has no bind_tools."""

    run: Any
    stops: list = []  # noqa: RUF012

    @property
    def _llm_type(self):
        return "scripted"

    def _generate(self, messages, stop=None, run_manager=None, **options):
        assert {message.type for message in messages} <= {"system", "human", "ai"}
        assert not any(getattr(message, "tool_calls", None) for message in messages)
        self.stops.append(stop)
        reply = self.run.reply("\n".join(message.text for message in messages))
        usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
        return ChatResult(
            generations=[ChatGeneration(message=AIMessage(reply, usage_metadata=usage))]
        )


def invoke(runnable, given, asynchronous=False):
    return asyncio.run(runnable.ainvoke(given)) if asynchronous else runnable.invoke(given)


def executor(run, tools, ours=True, **options):
    parser = ReActOutputParser(tools=tools) if ours else None
    agent = create_react_agent(TextOnly(run=run), tools, PROMPT, output_parser=parser)
    return AgentExecutor(
        agent=agent, tools=tools, handle_parsing_errors=True, max_iterations=6, **options
    )


@pytest.mark.parametrize("asynchronous", [False, True])
def test_the_classic_agent(asynchronous):
    run, theirs = Run(), Run()
    run.check(
        invoke(executor(run, [tool(f) for f in run.functions]), {"input": "?"}, asynchronous)[
            "output"
        ]
    )
    own = executor(theirs, [tool(f) for f in theirs.functions], ours=False)
    theirs.check_failed(invoke(own, {"input": "?"}, asynchronous)["output"])


def test_the_zero_shot_agent_accepts_the_parser():
    run = Run(["动作：tide[Cork]", "最终答案：noon"])
    tools = [Tool("tide", run.functions[0], "Tides.")]
    agent = ZeroShotAgent.from_llm_and_tools(
        TextOnly(run=run), tools, output_parser=ReActOutputParser(tools=tools)
    )
    assert AgentExecutor(agent=agent, tools=tools).invoke({"input": "?"})["output"] == "noon"


@pytest.mark.parametrize(
    ("reply", "received"),
    [
        ("plain[]", ""),
        ("plain[[1,2]]", "[1,2]"),
        ("by_schema[7]", {"n": 7}),
        ('tide[{"wrong": "key"}]', None),
        ("scale[2]", None),
    ],
)
def test_input_is_shaped_for_each_tool_or_retried(reply, received):
    run, seen = Run([f"Action: {reply}", "Final Answer: x"]), []
    schema = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
    tools = [
        Tool("plain", seen.append, "One string."),
        StructuredTool(
            name="by_schema",
            description="JSON.",
            args_schema=schema,
            func=lambda **a: seen.append(a),
        ),
        *map(tool, run.functions),
    ]
    assert executor(run, tools).invoke({"input": "?"})["output"] == "x"
    assert seen == ([] if received is None else [received])
    assert ("Wrong arguments" in run.prompts[1]) == (received is None)


@pytest.mark.parametrize("given", ['{"a": "b"}', '{"a": 1, "b": 2}'])
def test_a_plain_tool_gets_an_object_as_it_was_written(given):
    """Its one string is the whole input, so there is no other parameter to doubt."""
    tools, reply = [Tool("plain", str, "One string.")], f"Action: plain[{given}]"
    assert ReActOutputParser(tools=tools).parse(reply).tool_input == given


def test_several_actions_get_their_own_logs_and_lists_are_serialised():
    actions = ReActOutputParser().parse("Hm.\nAction: a[x]\nAction: b[[1]]\nObservation: no")
    assert [(a.tool, a.tool_input, a.log) for a in actions] == [
        ("a", "x", "Hm.\nAction: a[x]"),
        ("b", "[1]", "\nAction: b[[1]]"),
    ]


def test_as_a_runnable():
    parser = ReActOutputParser(Parser("zh"), tools=["f"])
    model = FakeListChatModel(responses=["最终答案：好"])
    chain = PromptTemplate.from_template("{q}") | model | parser
    assert list(chain.stream({"q": "?"})) == [AgentFinish({"output": "好"}, "最终答案：好")]
    branch = RunnableBranch(
        (lambda step: isinstance(step, AgentFinish), lambda step: "done"), lambda step: "more"
    )
    assert invoke(chain | branch, {"q": "?"}) == invoke(chain | branch, {"q": "?"}, True) == "done"
    assert "动作输入：" in parser.get_format_instructions()
    with pytest.raises(OutputParserException) as caught:
        parser.invoke(AIMessage("Final Answer: ha", response_metadata={"finish_reason": "length"}))
    assert caught.value.send_to_llm and "cut off" in caught.value.observation


def test_trace_reads_the_real_verbose_log(capsys):
    run = Run()
    executor(run, [tool(f) for f in run.functions], verbose=True).invoke({"input": "?"})
    turns = Parser().trace(capsys.readouterr().out)
    assert [(turn.step.kind, turn.observation) for turn in turns[:2]] == [
        ("action", "12:30"),
        ("action", "4"),
    ]
    assert (turns[2].step.kind, turns[3].step.answer, len(turns)) == ("unknown", ANSWER, 4)


@pytest.mark.parametrize("asynchronous", [False, True])
def test_the_middleware(asynchronous):
    run, question = Run(), {"messages": [("user", "?")]}
    model = TextOnly(run=run)
    agent = create_agent(
        model, run.functions, system_prompt="Be kind.", middleware=[ReActMiddleware()]
    )
    last = invoke(agent, question, asynchronous)["messages"][-1]
    run.check(last.content)
    assert (
        run.prompts[0].startswith("Be kind.")
        and "scale(value: integer, factor: integer)" in run.prompts[0]
    )
    assert last.usage_metadata["total_tokens"] == 4 and model.stops[:2] == [
        None,
        ["\nObservation:"],
    ]
    with pytest.raises(NotImplementedError):
        invoke(create_agent(model, run.functions), question, asynchronous)


def test_the_middlewares_retries_are_bounded():
    run = Run(["Hello"])
    model = TextOnly(run=run)
    agent = create_agent(
        model, run.functions, middleware=[ReActMiddleware(max_retries=2, stop=False)]
    )
    earlier = AIMessage("", tool_calls=[{"name": "tide", "args": {"port": "Cork"}, "id": "1"}])
    history = [
        ("user", "?"),
        earlier,
        {"role": "tool", "content": "noon", "tool_call_id": "1"},
        ("ai", "Noon."),
        ("user", "!"),
    ]
    last = agent.invoke({"messages": history})["messages"][-1]
    assert model.stops == [None] * 3 and last.content == "Hello"
    assert last.response_metadata["reactparse"]["reason"] == "no_decision"
    assert run.prompts[0].endswith(
        'Action Input: {"port": "Cork"}\nObservation: noon\nFinal Answer: Noon.\n!'
    )


def test_a_hand_built_graph():
    run = Run()
    graph = StateGraph(MessagesState)
    step = parse_react("Action: tide[Cork], scale[2, 2]", run.functions)
    graph.add_sequence(
        [
            ("model", lambda state: {"messages": [to_ai_message(step)]}),
            ("tools", ToolNode(run.functions)),
        ]
    )
    messages = graph.add_edge(START, "model").compile().invoke({"messages": []})["messages"]
    assert [message.content for message in messages[1:]] == ["12:30", "4"]


def test_langchain_tools_work_in_our_own_loop():
    run = Run()
    tools = [Tool("tide", run.functions[0], "Tides."), tool(run.functions[1])]
    run.check(Agent(lambda messages, stop: run.reply(messages), tools).run("?").answer)


@pytest.mark.parametrize(
    ("absent", "works", "fails"),
    [
        ("langchain", "ReActOutputParser", "ReActMiddleware"),
        ("langchain_classic", "ReActMiddleware", "ReActOutputParser"),
    ],
)
def test_each_needs_only_its_own_package(absent, works, fails):
    code = f"import sys; sys.modules['{absent}'] = None; import reactparse.adapters.langchain as a; a.{works}(); print('ok'); a.{fails}"
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout == "ok\n" and f"pip install {absent.replace('_', '-')}`" in done.stderr


def test_the_documented_snippet():
    for name in ("ReActOutputParser", "ReActMiddleware"):
        check_snippet(name, lambda run: TextOnly(run=run))
