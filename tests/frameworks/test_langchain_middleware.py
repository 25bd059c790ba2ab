"""The middleware beside the rest of `create_agent`."""

import asyncio
from typing import Any

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import PIIMiddleware, after_model
from langchain.agents.structured_output import ProviderStrategy, StructuredOutputError
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import Tool, tool
from messy_run import Run
from pydantic import BaseModel

from reactparse.adapters.langchain import ReActMiddleware

QUESTION = {"messages": [("user", "?")]}


class Scripted(BaseChatModel):
    """Keeps the messages and the options of each request."""

    run: Any
    sent: list = []  # noqa: RUF012
    options: list = []  # noqa: RUF012

    @property
    def _llm_type(self):
        return "scripted"

    def _generate(self, messages, stop=None, run_manager=None, **options):
        self.sent.append(messages)
        self.options.append({"stop": stop, **options})
        reply = self.run.reply("\n".join(message.text for message in messages))
        return ChatResult(generations=[ChatGeneration(message=AIMessage(reply))])


@pytest.mark.parametrize("order", [1, -1], ids=["redacted after parsing", "before"])
def test_redacted_text_is_not_sent_again(order):
    run = Run(
        [
            "Thought: for jo@example.com\nAction: tide[jo@example.com]",
            "Final Answer: Tell jo@example.com",
        ]
    )
    middleware = [PIIMiddleware("email", apply_to_output=True), ReActMiddleware()][::order]
    agent = create_agent(Scripted(run=run), run.functions, middleware=middleware)
    agent.invoke({"messages": [*agent.invoke(QUESTION)["messages"], ("user", "!")]})
    assert run.prompts[-1].endswith(
        "Thought: for [REDACTED_EMAIL]\nAction: tide[[REDACTED_EMAIL]]\nObservation: 12:30\n"
        "Final Answer: Tell [REDACTED_EMAIL]\n!"
    )


def test_an_edited_call_is_shown_as_it_ran():
    @after_model
    def edit(state, runtime):
        last = state["messages"][-1]
        calls = [{**call, "args": {"port": "Cobh"}} for call in last.tool_calls]
        return {"messages": [last.model_copy(update={"tool_calls": calls})]}

    run = Run(["Thought: Hm.\nAction: tide[Cork]", "Final Answer: x"])
    create_agent(Scripted(run=run), run.functions, middleware=[edit, ReActMiddleware()]).invoke(
        QUESTION
    )
    assert run.calls == [("tide", "Cobh")]
    assert run.prompts[1].endswith(
        '?\nThought: Hm.\nAction: tide\nAction Input: {"port": "Cobh"}\nObservation: 12:30'
    )


@pytest.mark.parametrize("options", [{}, {"tools": ["plain"]}], ids=["found", "named"])
@pytest.mark.parametrize("call", ["plain[]", "plain\nAction Input: {}"])
def test_a_plain_tool_takes_an_empty_input(call, options):
    run, seen = Run([f"Action: {call}", "Final Answer: x"]), []
    tools = [Tool("plain", seen.append, "One string.")]
    agent = create_agent(Scripted(run=run), tools, middleware=[ReActMiddleware(**options)])
    assert (agent.invoke(QUESTION)["messages"][-1].content, seen) == ("x", [""])
    assert f"?\nAction: {call}\nObservation:" in run.prompts[1]


IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}


@pytest.mark.parametrize(
    ("result", "observed"),
    [
        ([{"type": "json", "json": {"é": 1}}], 'Observation: {"é": 1}\nObservation: 12:30'),
        (
            [{"type": "text", "text": "Found:"}, {"type": "search_result", "title": "Cork"}],
            'Observation: Found:\n{"type": "search_result", "title": "Cork"}\nObservation: 12:30',
        ),
        (
            [{"type": "text", "text": "A chart."}, IMAGE],
            [
                {"type": "text", "text": "Observation: A chart."},
                IMAGE,
                {"type": "text", "text": "Observation: 12:30"},
            ],
        ),
        (
            [IMAGE],
            [
                {"type": "text", "text": "Observation:"},
                IMAGE,
                {"type": "text", "text": "Observation: 12:30"},
            ],
        ),
    ],
    ids=["json", "another block", "text and image", "image"],
)
def test_every_block_of_a_result_reaches_the_model(result, observed):
    @tool
    def look():
        """Look."""
        return result

    run = Run(["Action: look[]\nAction: tide[Cork]", "Final Answer: x"])
    model = Scripted(run=run)
    create_agent(model, [look, *run.functions], middleware=[ReActMiddleware()]).invoke(QUESTION)
    assert (model.sent[1][-1].type, model.sent[1][-1].content) == ("human", observed)


class WithBuiltIns(Scripted):
    def bind_tools(self, tools, tool_choice=None, **options):
        return self.bind(tools=tools, **options)


@pytest.mark.parametrize(
    "built_in",
    [
        {"type": "web_search"},
        {"type": "web_search_20250305", "name": "web_search"},
        {"google_search": {}},
    ],
    ids=["openai", "anthropic", "gemini"],
)
def test_a_providers_own_tool_stays_bound(built_in):
    run = Run()
    model = WithBuiltIns(run=run)
    tools = [built_in, {"type": "function", "function": {"name": "ring"}}, *run.functions]
    agent = create_agent(model, tools, middleware=[ReActMiddleware()])
    run.check(agent.invoke(QUESTION)["messages"][-1].content)
    assert model.options[0]["tools"] == [built_in]
    assert "- ring" in run.prompts[0] and "_search" not in run.prompts[0]


class WithStop(Scripted):
    stop: Any = None
    stop_sequences: Any = None
    model_kwargs: dict = {}  # noqa: RUF012

    def _generate(self, messages, stop=None, run_manager=None, **options):
        assert not (stop and self.stop), "ChatOllama refuses stop words from both places"
        return super()._generate(messages, stop or self.stop, **options)


@pytest.mark.parametrize(
    ("own", "bound", "sent"),
    [
        ({"stop": ["END"]}, {}, ["END", "\nObservation:"]),
        ({"stop": "END"}, {}, ["END", "\nObservation:"]),
        ({"stop_sequences": ["END"]}, {}, ["END", "\nObservation:"]),
        ({"model_kwargs": {"stop": ["END"]}}, {}, ["END", "\nObservation:"]),
        ({}, {"stop": ["END"]}, ["END", "\nObservation:"]),
        ({"stop": ["\nObservation:"]}, {}, ["\nObservation:"]),
        ({"stop": list("abcd")}, {}, list("abcd")),
    ],
)
def test_the_models_own_stop_words_are_kept(own, bound, sent):
    model = WithStop(run=Run(["Final Answer: x"]), **own)
    agent = create_agent(
        model.bind(**bound) if bound else model, [], middleware=[ReActMiddleware(thinking=False)]
    )
    agent.invoke(QUESTION)
    assert (model.options[0]["stop"], model.stop) == (sent, own.get("stop"))


class Tide(BaseModel):
    metres: int


class Closed(BaseModel):
    why: str


@pytest.mark.parametrize("asynchronous", [False, True])
@pytest.mark.parametrize(
    ("response_format", "wanted"),
    [
        (ProviderStrategy(Tide), Tide(metres=4)),
        (ProviderStrategy(Tide.model_json_schema()), {"metres": 4}),
        (Tide, Tide(metres=4)),
        (Closed | Tide, Tide(metres=4)),
    ],
    ids=["provider", "json schema", "bare", "union"],
)
def test_a_response_format_is_read_from_the_answer(response_format, wanted, asynchronous):
    answers = ["high", '{"metres": "high"}', "```json\n{'metres': '4',}\n```"]
    run = Run(["Action: tide[Cork]", *(f"Final Answer: {answer}" for answer in answers)])
    agent = create_agent(
        Scripted(run=run),
        run.functions,
        middleware=[ReActMiddleware()],
        response_format=response_format,
    )
    state = asyncio.run(agent.ainvoke(QUESTION)) if asynchronous else agent.invoke(QUESTION)
    assert (state["structured_response"], run.calls) == (wanted, [("tide", "Cork")])
    assert '"metres"' in run.prompts[0] and len(run.prompts) == 4
    assert "integer" in run.prompts[3].rpartition("Observation:")[2]


@pytest.mark.parametrize("reply", ["Final Answer: {}", "Action:"])
def test_a_response_format_that_is_never_met_raises(reply):
    run = Run([reply])
    agent = create_agent(
        Scripted(run=run), [], middleware=[ReActMiddleware(max_retries=1)], response_format=Tide
    )
    with pytest.raises(StructuredOutputError, match="Tide"):
        agent.invoke(QUESTION)
    assert len(run.prompts) == 2
