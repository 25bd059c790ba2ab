"""`answer_type`."""

import datetime
from dataclasses import dataclass
from typing import Literal, TypedDict

import pytest
from scripted import Script, run_both_ways  # noqa: F401

from reactparse import Final, Parser, Turn
from reactparse.agent import Agent


@dataclass
class Tide:
    metres: int
    day: datetime.date | None = None

    def __post_init__(self):
        if self.metres > 20:
            raise ValueError("no tide is that high")


class Version(TypedDict):
    name: str


SCHEMA = {"type": "object", "properties": {"metres": {"type": "integer"}}, "required": ["metres"]}


@pytest.mark.parametrize(
    ("answer_type", "answer", "value"),
    [
        (Tide, "{'metres': '4', day: '2030-01-02',}", Tide(4, datetime.date(2030, 1, 2))),
        (Tide, 'Here it is:\n```json\n{"metres": 4.0}\n```', Tide(4)),
        (Tide, '{"properties": {"metres": 4}}', Tide(4)),
        (Version, '{"name": 1.10}', {"name": "1.10"}),
        (SCHEMA, '{"metres": "4"}', {"metres": 4}),
        (Tide | Version, '{"name": "a"}', {"name": "a"}),
        (list[Tide], '[{"metres": "4"}]', [Tide(4)]),
        ({"type": "array", "items": SCHEMA}, '{"metres": 4}', [{"metres": 4}]),
        (Literal["yes", "no"], "Yes", "yes"),
        (str, 'Write {"a": 1}', 'Write {"a": 1}'),
        (int, "0", 0),
        (None, "4", None),
    ],
)
def test_an_answer_is_fitted(run, answer_type, answer, value):
    result = run(Agent(Script(f"Final Answer: {answer}"), [], answer_type=answer_type), "?")
    assert (result.answer, repr(result.value)) == (answer, repr(value))


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        ("High.", "it is not valid JSON"),
        ('{"metres": 4', "it is not valid JSON"),
        ("[4]", '"answer" must be {metres: integer'),
        ('{"feet": 4}', 'the field "metres" is missing; there is no field "feet"'),
        ('{"metres": "high"}', '"metres" must be integer, not "high"'),
        ('{"metres": 4, "day": "soon"}', "'soon'"),
        ('{"metres": 40}', "no tide is that high"),
    ],
)
def test_an_answer_that_does_not_fit_is_asked_for_again(run, answer, fault):
    model = Script(f"Final Answer: {answer}", 'Final Answer: {"metres": 4}')
    agent, shown = Agent(model, [], answer_type=Tide, max_iterations=1), []
    agent.on("answer_delta", lambda event: shown.append(event.text))
    agent.on("reset", lambda event: shown.clear())
    result = run(agent, "?")
    assert (result.value, "".join(shown)) == (Tide(4), result.answer)
    assert result.turns[0].step.reason == "bad_answer" and fault in model.last()
    assert '"metres": {"type": "integer"}' in model.asked[0][0]["content"]


def test_an_answer_that_never_fits_uses_up_the_retries():
    result = Agent(Script(*["Final Answer: {}"] * 2), [], answer_type=Tide, max_retries=1).run("?")
    assert (result.stop_reason, result.answer, result.value) == ("max_retries", None, None)


@pytest.mark.parametrize(
    "answer",
    [
        "{name: a}",
        'Here it is: {"name": "a"}.',
        "Here it is\n{'name': 'a',}\nAnything else?",
        '```json\n{"name": "a"}\n```\nThat is all.',
    ],
)
def test_an_answer_with_one_reading_costs_no_retry(answer):
    result = Agent(Script(f"Final Answer: {answer}"), [], answer_type=Version).run("?")
    assert result.value == {"name": "a"} and not result.turns[0].step.guessed


@pytest.mark.parametrize(
    "guess",
    ['{"name": {"a": 1}}', 'Not {"name": "a"}.', '{"name": "a"} is wrong.', "{name: a, name: c}"],
)
def test_only_a_lenient_parser_takes_a_guess(guess):
    replies = f"Final Answer: {guess}", "Final Answer: ```json\n{'name': 'b'}\n```"
    lenient = Agent(Script(*replies), [], answer_type=Version, parser=Parser(strict=False))
    (turn,) = lenient.run("?").turns
    assert turn.step.guessed
    result = Agent(Script(*replies), [], answer_type=Version).run("?")
    assert result.value == {"name": "b"} and "guessing" in result.turns[0].observation


@pytest.mark.parametrize(
    ("replies", "kept"),
    [
        (["Final Answer: Low.", "Final Answer: High."], "High."),
        (["<think>Hm.</think>It is high.", ""], "It is high."),
        (["Action: nope[a]", ""], None),
    ],
)
def test_the_last_refused_answer_is_kept(replies, kept):
    result = Agent(Script(*replies), [], answer_type=Tide, max_retries=1).run("?")
    assert (result.answer, result.refused_answer) == (None, kept)


@pytest.mark.parametrize(("stored", "metres"), [('{"metres": 3}', 3), ("High.", 4)])
def test_a_resumed_answer_is_fitted_too(stored, metres):
    agent = Agent(Script('Final Answer: {"metres": 4}'), [], answer_type=Tide)
    assert agent.run("?", turns=[Turn(Final(stored))]).value == Tide(metres)
