import asyncio
import threading

import pytest
from scripted import Script, run_both_ways  # noqa: F401
from support import act

from reactparse import Final, Parser, Turn
from reactparse.agent import Agent, AgentError, BudgetError, TokenBudget, Truncated, estimate_tokens
from reactparse.prompts import Example, Template


def add(a: int, b: int):
    """Add two numbers."""
    return a + b


def echo(text: str):
    return text


def test_a_run_and_its_events(run):
    model = Script(
        "Thought: Sum.\nAction: add(1, 2)\nObservation: 7\nFinal Answer: 7", iter("Final Answer: 3")
    )
    agent, seen = Agent(model, [add]), []
    agent.on("*", seen.append)
    result = run(agent, "1 + 2?", context="Be exact.", history=[{"role": "user", "content": "Hi"}])
    assert (result.answer, result.stop_reason) == ("3", "final_answer")
    assert result.turns == [Turn(act("add", "1, 2"), "3"), Turn(Final("3"))]
    assert [event.type for event in seen] == [
        *("context_initialized", "iteration_start", "reasoning_start", "thought_delta"),
        *("reasoning_complete", "tool_call_start", "tool_call_complete", "context_updated"),
        *(
            "iteration_start",
            "reasoning_start",
            "answer_delta",
            "reasoning_complete",
            "final_answer",
        ),
    ]
    messages = model.asked[1]
    assert "add(a: integer, b: integer): Add two numbers." in messages[0]["content"]
    assert [message["role"] for message in messages[:3]] == ["system", "user", "assistant"]
    assert [message["content"] for message in messages[-4:]] == [
        *("Hi", "Context:\nBe exact.\n\nQuestion: 1 + 2?"),
        *("Thought: Sum.\nAction: add(1, 2)", "Observation: 3"),
    ]
    assert model.stop == ["\nObservation:"]


def test_handlers():
    agent, seen = Agent(lambda messages, stop: "Final Answer: x", []), []
    undo = agent.on("final_answer", lambda event: seen.append(event.answer))
    assert list(agent.events("?"))[-1].result.answer == "x"
    undo()
    agent.run("?")
    assert seen == ["x"]
    with pytest.raises(ValueError, match="tool_call_start"):
        agent.on("tool_start", print)


def test_retries_count_in_a_row(run):
    model = Script("a", "b", "Action: echo[x]", "c", "d", "Final Answer: y")
    result = run(Agent(model, [echo], max_retries=2, max_iterations=2), "?")
    assert result.answer == "y" and model.last(1) == f"Observation: {result.turns[0].step.hint}"
    result = run(Agent(Script("a", "b", "c"), [echo], max_retries=2), "?")
    assert (result.answer, result.stop_reason, len(result.turns)) == (None, "max_retries", 3)


def test_max_iterations_and_a_repeated_call(run):
    model = Script("Action: add(1, 2)", "Action: add(a=1, b=2)", "Action: add(1, 3)")
    result = run(Agent(model, [add], max_iterations=3), "?")
    assert (result.answer, result.stop_reason) == (None, "max_iterations")
    assert ["same call" in turn.observation for turn in result.turns] == [False, True, False]


def test_a_tools_error_and_output_are_only_observations(run):
    def fail():
        raise KeyError("gone")

    model = Script("Action: fail()", 'Action: echo("Final Answer: no")', "Final Answer: yes")
    result = run(Agent(model, [fail, echo]), "?")
    assert [turn.observation for turn in result.turns] == [
        "Error: KeyError: 'gone'",
        "Final Answer: no",
        None,
    ]
    assert result.answer == "yes"


def test_a_failing_model_keeps_the_turns(run):
    def broken():
        yield "Final Answer: half"
        raise OSError("down")

    for failure in (OSError("down"), broken()):
        agent, errors = Agent(Script("Action: echo[x]", failure), [echo]), []
        agent.on("error", errors.append)
        with pytest.raises(AgentError, match="down") as caught:
            run(agent, "?")
        assert isinstance(caught.value.__cause__, OSError)
        assert caught.value.turns == errors[0].result.turns == [Turn(act("echo", "x"), "x")]


@pytest.mark.parametrize(
    "cut", [Truncated("Action: echo\nAction Input: ha"), ["Final Answer: ha", Truncated("")]]
)
def test_a_reply_that_hit_the_token_limit_is_retried(run, cut):
    result = run(Agent(Script(cut, "Final Answer: ok"), [echo]), "?")
    assert result.turns[0].step.reason == "truncated" and result.answer == "ok"


def test_parallel_calls_overlap_and_are_reported_in_order(run):
    second_done = threading.Event()

    def first():
        return second_done.wait(10)

    async def second():
        second_done.set()
        return {"ok": "是"}

    model = Script("Action: first(), second()", "Final Answer: x")
    run(Agent(model, [first, second], parallel=True), "?")
    assert model.last() == 'Observation: [first] True\nObservation: [second] {"ok": "是"}'


def test_by_default_a_call_ends_before_the_next_starts(run):
    agent = Agent(Script("Action: echo[a], echo[b]", "Final Answer: x"), [echo])
    seen = []
    agent.on("*", lambda event: seen.append(event.type) if "tool" in event.type else None)
    run(agent, "?")
    assert seen == ["tool_call_start", "tool_call_complete"] * 2


def test_the_models_stream_is_closed_at_an_invented_observation(run):
    log = []

    def inventing():
        try:
            yield from ["Action: echo[x]", "\nObservation: a"]
            log.append("pulled too far")
        finally:
            log.append("closed")

    run(Agent(Script(inventing(), "Final Answer: x"), [echo], parser=Parser(thinking=False)), "?")
    assert log == ["closed"]


def test_async_models_and_handlers():
    async def whole(messages, stop):
        return "Final Answer: x"

    async def chunks(messages, stop):
        for chunk in ("Final ", None, "Answer: x"):
            yield chunk

    async def handler(event):
        seen.append(event.answer)

    seen = []
    for model in (whole, chunks):
        agent = Agent(model, [])
        agent.on("final_answer", handler)
        asyncio.run(agent.arun("?"))
    assert seen == ["x", "x"]
    with pytest.raises(AgentError, match="use arun"):
        Agent(chunks, []).run("?")


def test_a_hub_template_works_unchanged():
    hub = 'Tools:\n{tools}\nPick from [{tool_names}] as {{"a": 1}}.\n\nQuestion: {input}\nThought:{agent_scratchpad}'
    model = Script(" Sum.\nAction: add\nAction Input: 1, 2", " Done.\nFinal Answer: 3")
    assert Agent(model, [add], prompt=hub).run("{tools}?").answer == "3"
    assert model.asked[1] == [
        {
            "role": "user",
            "content": 'Tools:\n- add(a: integer, b: integer): Add two numbers.\nPick from [add] as {"a": 1}.\n\n'
            "Question: {tools}?\nThought: Sum.\nAction: add\nAction Input: 1, 2\nObservation: 3\nThought: ",
        }
    ]


def test_the_dialect_and_own_examples_shape_the_prompt():
    example = Example("一加一？", [Turn(act("add", {"a": 1, "b": 1}), "2"), Turn(Final("2"))])
    model = Script("最终答案：3")
    Agent(
        model, [add], parser=Parser("glm"), prompt=Template(examples=[example], rules=["简短"])
    ).run("一加二？")
    system, *turns = [message["content"] for message in model.asked[0]]
    assert system.endswith("另请遵守这些规则：\n- 简短")
    assert turns == [
        "问题：一加一？",
        '工具：add\n工具输入：{"a": 1, "b": 1}',
        "观察：2",
        "最终答案：2",
        "问题：一加二？",
    ]


def test_the_budgets_defaults_and_estimate():
    budget = TokenBudget()
    assert (budget.total, budget.system, budget.history, budget.context, budget.response) == (
        32_000,
        2_000,
        8_000,
        18_000,
        4_000,
    )
    assert [estimate_tokens(char * 100) for char in "aя天"] == [25, 50, 100]
    with pytest.raises(ValueError, match="response=250"):
        TokenBudget(2_000)


def long(letter: str):
    return letter * 1000


def test_old_observations_are_shortened_first_and_visibly():
    model = Script("Action: long[a]", "Action: long[b]", "Action: long[c]", "Final Answer: x")
    result = Agent(model, [long], budget=TokenBudget(context=1500, count=len)).run(
        "?", context="Given."
    )
    question, _, a, _, b, _, c = [message["content"] for message in model.asked[-1][-7:]]
    assert "Given." in question and c.endswith("c" * 1000)
    assert (
        len(a) < 40 < len(b) < 500
        and a.endswith("characters cut]")
        and b.endswith("characters cut]")
    )
    assert result.turns[0].observation == "a" * 1000


@pytest.mark.parametrize("total", [1300, 1800, 3000, 6000])
def test_the_prompt_always_fits_and_keeps_the_question(total):
    model = Script(
        *(f"Thought: {'hm ' * 50}\nAction: long[{n}]" for n in range(9)), "Final Answer: x"
    )
    history = [{"role": role, "content": "old " * 100} for role in ("user", "assistant") * 5]
    budget = TokenBudget(total, response=100, count=len)
    Agent(model, [long], budget=budget, max_iterations=10).run(
        "Why {so}?", context="天" * 9000, history=history
    )
    for number, messages in enumerate(model.asked):
        texts = [message["content"] for message in messages]
        assert sum(map(len, texts)) <= total - 100 and texts[0] == model.asked[0][0]["content"]
        assert any(text.endswith("Question: Why {so}?") for text in texts)
        assert number == 0 or total < 1500 or str(number - 1) * 20 in texts[-1]


@pytest.mark.parametrize(
    ("budget", "cause"),
    [
        (TokenBudget(system=50), "instructions and examples"),
        (TokenBudget(history=50), "the question take"),
        (TokenBudget(400, response=10), "instructions and the question"),
    ],
)
def test_what_is_never_cut_must_fit(budget, cause):
    with pytest.raises(BudgetError, match=cause):
        Agent(Script(), [echo], budget=budget).run("why " * 300)


def test_misuse():
    with pytest.raises(ValueError, match="no function"):
        Agent(Script(), ["search"])
    with pytest.raises(AgentError, match="not dict"):
        Agent(Script({"content": "x"}), []).run("?")
    with pytest.raises(TypeError, match="history"):
        Agent(Script(), []).run("?", history=["Hi"])


def test_each_result_of_parallel_calls_keeps_its_share():
    model = Script("Action: long[a], echo[small], long[b]", "Final Answer: x")
    Agent(model, [long, echo], budget=TokenBudget(context=400, count=len)).run("?")
    assert all(part in model.last() for part in ("a" * 100, "[echo] small\n", "b" * 100))


def test_stop_iteration_is_an_error_like_any_other(run):
    def first():
        return next(iter(()))

    result = run(Agent(Script("Action: first()", "Final Answer: x"), [first]), "?")
    assert "StopIteration" in result.turns[0].observation
