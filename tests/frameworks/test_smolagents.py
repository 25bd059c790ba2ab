import threading
from typing import ClassVar

import pytest
from chat_server import HALF_A_CALL, Reply, calling, native
from messy_run import Run, check_snippet
from smolagents import ChatMessage, FinalAnswerTool, Model, OpenAIModel, ToolCallingAgent, tool
from smolagents.models import ChatMessageStreamDelta

from reactparse.adapters.smolagents import install


class Scripted(Model):
    def __init__(self, run):
        super().__init__(model_id="scripted")
        self.run = run

    def generate(self, messages, **options):
        return ChatMessage(role="assistant", content=self.run.reply([m.content for m in messages]))

    def generate_stream(self, messages, **options):
        return (ChatMessageStreamDelta(content=char) for char in self.generate(messages).content)


def agent(run, **options):
    return ToolCallingAgent(
        [tool(f) for f in run.functions], Scripted(run), max_steps=5, verbosity_level=-1, **options
    )


@pytest.mark.parametrize("streaming", [False, True])
def test_the_agent(streaming):
    run, theirs = Run(), Run()
    run.check(install(agent(run, stream_outputs=streaming)).run("?"))
    theirs.check_failed(agent(theirs, stream_outputs=streaming).run("?"))


@pytest.mark.parametrize(
    ("streaming", "reason", "done", "runs"),
    [
        (False, "abort", True, False),
        (True, "length", True, False),
        (True, None, False, False),
        (True, None, True, True),
        (True, "stop", True, True),
    ],
)
def test_a_cut_off_call_does_not_run(server, streaming, reason, done, runs):
    run = server.run
    run.replies = [Reply({"content": HALF_A_CALL}, reason, done), "Final Answer: x"]
    model = OpenAIModel("any", api_base=server.options["base_url"], api_key="none")
    before = dict(vars(model))
    ours = ToolCallingAgent(
        [tool(f) for f in run.functions], model, stream_outputs=streaming, verbosity_level=-1
    )
    assert (install(ours).run("?"), run.calls) == ("x", [("tide", "Co")] * runs)
    assert len(run.prompts) == 2 and vars(model) == before


@pytest.mark.parametrize(("threads", "order"), [(None, ["a", "b"]), (2, ["b", "a"])])
def test_a_steps_calls_run_in_order_unless_threads_are_asked_for(threads, order):
    done, second_is_done = [], threading.Event()

    @tool
    def touch(path: str) -> str:
        """Make a file.

        Args:
            path: Where.
        """
        if path == "a":
            second_is_done.wait(30 if threads else 0.2)
        done.append(path)
        second_is_done.set()
        return path

    run = Run()
    run.replies = ["Action: touch[a]\nAction: touch[b]", "Final Answer: x"]
    ours = ToolCallingAgent([touch], Scripted(run), verbosity_level=-1, max_tool_threads=threads)
    assert (install(ours).run("?"), done) == ("x", order)


CALL = '<tool_call>{"name": "tide", "arguments": {"port": "Cork"}}</tool_call>'


@pytest.mark.parametrize(
    ("streaming", "reply", "runs"),
    [
        *((on, calling(native('{"port": "Cork"}')), True) for on in (False, True)),
        *((on, calling(native("{'port': 'Cork',}")), True) for on in (False, True)),
        *((on, calling(native('{"port": "Co'), reason="length"), False) for on in (False, True)),
        (False, Reply({"reasoning_content": f"Hm.\n{CALL}"}), True),
    ],
)
def test_calls_outside_the_text_are_judged(server, streaming, reply, runs):
    run = server.run
    run.replies = [reply, calling(native('{"answer": "x"}', "final_answer"))]
    model = OpenAIModel("any", api_base=server.options["base_url"], api_key="none")
    ours = ToolCallingAgent(
        [tool(f) for f in run.functions], model, stream_outputs=streaming, verbosity_level=-1
    )
    assert (install(ours).run("?"), run.calls) == ("x", [("tide", "Cork")] * runs)


@pytest.mark.parametrize("times", [1, 2])
def test_a_call_from_a_result_runs_only_if_it_is_written_again(times):
    @tool
    def page() -> str:
        """Read the page."""
        return CALL

    run = Run(["Action: page[]", *[CALL] * times, "Final Answer: x"])
    tools = [page, *map(tool, run.functions)]
    install(ToolCallingAgent(tools, Scripted(run), verbosity_level=-1)).run("?")
    assert run.calls == [("tide", "Cork")] * (times - 1)


def test_many_calls_stay_apart_and_in_order():
    run = Run(["Action: " + ", ".join(f"scale[{n}, 1]" for n in range(12)), "Final Answer: x"])
    ours = install(agent(run))
    ours.run("?")
    assert ours.memory.steps[1].observations.split() == [str(n) for n in range(12)]


def test_the_answer_is_never_one_of_several_calls():
    run = Run(
        [
            "Action: tide[Cork], final_answer[guess]",
            '{"name": "final_answer", "arguments": {"answer": "seen"}}',
        ]
    )
    assert install(agent(run)).run("?") == "seen" and run.calls == [("tide", "Cork")]


OPTIONAL = {"type": "string", "description": "A note.", "nullable": True}
REQUIRED = {"type": "string", "description": "The text."}


class Report(FinalAnswerTool):
    inputs: ClassVar = {"note": OPTIONAL, "report": REQUIRED}

    def forward(self, report, note=None):
        return f"Report: {report}"


class Count(FinalAnswerTool):
    inputs: ClassVar = {"count": {"type": "integer", "description": "How many."}}

    def forward(self, count):
        return count


class Sourced(FinalAnswerTool):
    inputs: ClassVar = {"answer": REQUIRED, "source": REQUIRED}

    def forward(self, answer, source):
        return f"{answer} ({source})"


BOTH = '{"name": "final_answer", "arguments": {"answer": "x", "source": "y"}}'


@pytest.mark.parametrize(
    ("final", "replies", "answer"),
    [
        (Report, ["Final Answer: x"], "Report: x"),
        (Report, ['Final Answer: {"a": 1}'], 'Report: {"a": 1}'),
        (Report, ['{"name": "final_answer", "arguments": {"report": "x"}}'], "Report: x"),
        (Count, ["Final Answer: 3"], 3),
        (Sourced, ["Final Answer: x", BOTH], "x (y)"),
        (FinalAnswerTool, ["Final Answer: 3"], "3"),
    ],
)
def test_a_final_answer_tool_of_ones_own(final, replies, answer):
    run = Run(replies)
    ours = ToolCallingAgent([final()], Scripted(run), max_steps=3, verbosity_level=-1)
    assert (install(ours).run("?"), len(run.prompts)) == (answer, len(replies))


def test_the_model_is_left_as_it_was():
    plain = agent(Run())
    model = plain.model
    assert isinstance(install(plain).model, Scripted) and plain.model.model_id == "scripted"
    assert "parse_tool_calls" not in vars(model)
    with pytest.raises(TypeError, match="ToolCallingAgent"):
        install(model)


def test_the_documented_snippet():
    check_snippet("smolagents", Scripted)
