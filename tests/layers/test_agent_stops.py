"""No stop word changes what a run does."""

import random

import pytest
from scripted import Script, Server, run_both_ways  # noqa: F401

from reactparse import Parser
from reactparse.agent import Agent, Truncated

STOP = ["\nObservation:"]
CALL, DONE = "Action: write[a]", "Final Answer: done"
LOG = "```\nstep 1\nObservation: it works\n```"


def write(text: str):
    return "ok"


def written(result):
    steps = (turn.step for turn in result.turns if turn.step.kind == "action")
    return [call.arguments["text"] for step in steps for call in step.calls]


@pytest.mark.parametrize("thinking", [None, False])
def test_a_question_is_no_stop_word(run, thinking):
    faq, quiz = "# FAQ\nQuestion: Why?", "Here is your quiz.\n\nQuestion: What is 2+2?"
    model = Server(f"Action: write\nAction Input: {faq}", f"Final Answer: {quiz}")
    result = run(Agent(model, [write], parser=Parser(thinking=thinking)), "?")
    assert (written(result), result.answer) == ([faq], quiz)


@pytest.mark.parametrize(
    ("options", "replies", "stops"),
    [
        ({}, [CALL, CALL, DONE], [[], STOP, STOP]),
        ({}, ["Hmm.", CALL, "Hmm.", DONE], [[], [], STOP, []]),
        ({}, [f"Hmm.</think>{CALL}", CALL, DONE], [[], [], []]),
        ({"thinking": False}, [CALL, DONE], [STOP, STOP]),
        ({"thinking": True}, [f"Hmm.</think>{DONE}"], [STOP]),
        ({"thinking": False, "plain_text": "final"}, [CALL, "Done."], [[], []]),
        ({"thinking": False, "dialect": "glm"}, [DONE], [["\n观察："]]),
    ],
)
def test_when_the_stop_word_is_sent(options, replies, stops):
    model = Server(*replies)
    Agent(model, [write], parser=Parser(**options)).run("?")
    assert model.stops == stops


@pytest.mark.parametrize("thinking", [None, True])
@pytest.mark.parametrize("size", [None, 1])
def test_a_draft_in_reasoning_is_never_run(run, thinking, size):
    draft = "Action: write[draft]\nObservation: no, that is wrong.\n</think>\n"
    model = Server(draft + CALL, draft + DONE, size=size)
    result = run(Agent(model, [write], parser=Parser(thinking=thinking)), "?")
    assert (written(result), result.answer) == (["a"], "done")


def test_a_model_may_begin_to_reason_in_mid_run():
    model = Server(CALL, f"Action: write[draft]\n</think>\n{DONE}")
    result = Agent(model, [write]).run("?")
    assert (written(result), result.answer) == (["a"], "done")


def test_a_stream_is_closed_early_once_a_reply_has_shown_no_reasoning(run):
    first, second = (iter([CALL, "\nObservation: a", " b", " c"]) for _ in range(2))
    run(Agent(Script(first, second, DONE), [write]), "?")
    assert (list(first), list(second)) == ([], [" b", " c"])


def test_a_value_that_may_be_cut_is_asked_for_again_at_no_cost_in_retries(run):
    model, shown = Server(CALL, f"Final Answer: See:\n{LOG}"), []
    agent = Agent(model, [write], max_retries=0)
    agent.on("answer_delta", lambda event: shown.append(event.text))
    agent.on("reset", lambda event: shown.clear())
    assert run(agent, "?").answer == "".join(shown) == f"See:\n{LOG}"
    assert model.stops == [[], STOP, []]


def test_the_token_limit_is_not_taken_for_a_stop_word():
    model = Script(CALL, Truncated("Action: write[ha"), DONE)
    assert Agent(model, [write]).run("?").turns[1].step.reason == "truncated"


OPENINGS = ["", "", "Thought: Go.\n", "<think>Action: write[no]\nObservation: x</think>\n"]
FORMS = [
    *("Action: write\nAction Input: %s", 'Action: write\nAction Input: {"text": "%s"}'),
    *("Action: write[%s]", 'Action: write("""%s""")', "Action: write\nAction Input: ```\n%s\n```"),
    "Action: write\nAction Input: cat <<EOF\n%s\nEOF",
    "<function=write>\n<parameter=text>\n%s\n</parameter>\n</function>",
    *("Final Answer: %s", "Final Answer: ```\n%s\n```", "<answer>%s</answer>", "%s"),
]
LINES = ["a", "b c.", "", "Notes:", "Observation: x", "Observation: x", "Question: y?", "```", '"q']
TAILS = ["", "", "\n", "\nObservation: made up", f"\nObservation: z\nThought: So.\n{DONE}"]


@pytest.mark.parametrize("thinking", [None, False, True])
def test_a_run_is_the_same_whether_or_not_the_server_honours_stop(thinking):
    rng, parser, asked_twice = random.Random(5), Parser(thinking=thinking), 0

    def reply():
        value = "\n".join(rng.choices(LINES, k=rng.randint(1, 4)))
        opening = rng.choice(["Hmm.</think>", "Action: write[no]\nObservation: x\n</think>\n"])
        opening = opening if thinking else rng.choice(OPENINGS)
        return opening + rng.choice(FORMS) % value + rng.choice(TAILS)

    for _ in range(200):
        replies = ["</think>" * bool(thinking) + CALL, reply(), reply(), reply()]
        size = rng.choice([None, 1, 7])
        models = [Server(*replies, honours=honours, size=size) for honours in (True, False)]
        one, other = (Agent(model, [write], parser=parser).run("?") for model in models)
        assert (one, one.messages) == (other, other.messages), replies
        asked_twice += len(models[0].stops) > len(models[0].prompts)
    assert 20 < asked_twice < 200
