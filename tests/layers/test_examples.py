"""The built-in examples."""

import datetime
from dataclasses import dataclass
from typing import Literal

import pytest
from scripted import Script

from reactparse import Parser, Tool
from reactparse.agent import Agent, TokenBudget
from reactparse.prompts import example_turns, instructions

DONE = "Final Answer: done"


@dataclass
class Point:
    x: float
    y: float


def weather(city: str, unit: Literal["c", "f"], days: int = 1):
    """Give the weather."""
    return "wet"


def route(stops: list[Point], day: datetime.date, fast: bool | None):
    """Find a route."""


def schema(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


def shown(*tools):
    replies = (turn["content"] for turn in example_turns(tools=tools) if turn["role"] != "user")
    steps = map(Parser(tools=tools).parse, replies)
    return [(step.tool, step.input) for step in steps if step.kind != "final"]


def test_they_call_the_users_tools_with_values_that_the_question_holds():
    assert shown(weather, route) == [
        ("weather", {"city": "Lisbon", "unit": "f"}),
        ("route", {"stops": [{"x": 23, "y": 46}], "day": "2020-07-23", "fast": False}),
        ("weather", {"city": "Nairobi", "unit": "c"}),
        ("route", {"stops": [{"x": 46, "y": 38}], "day": "2021-03-14", "fast": False}),
    ]
    model = Script(DONE)
    Agent(model, [weather, route]).run("?")
    assert model.asked[0][1:-1] == example_turns(tools=[weather, route])
    assert "Lisbon" in model.asked[0][1]["content"]
    assert "search" not in f"{model.asked} {instructions([weather])} {instructions()}"


@pytest.mark.parametrize(
    ("parameter", "value"),
    [
        ({"type": "string", "examples": ["EI-ABC"], "pattern": "^EI-"}, "EI-ABC"),
        ({"type": "string", "format": "email"}, "ana@example.com"),
        ({"type": "integer", "minimum": 1900}, 1900),
        ({"type": "number", "exclusiveMinimum": 0, "maximum": 1}, 0.5),
        ({"anyOf": [{"type": "null"}, {"const": "on"}]}, "on"),
        ({"type": "array", "items": {"type": "integer"}, "minItems": 2}, [17, 23]),
    ],
)
def test_a_value_fits_its_schema(parameter, value):
    assert shown(Tool("look", parameters=schema(it=parameter)))[0] == ("look", {"it": value})


@pytest.mark.parametrize(
    "parameters",
    [schema(it={"$ref": "#"}), schema(it={"type": "string", "minLength": 900}), schema(it=False)],
)
def test_a_tool_that_refuses_the_values_is_passed_over(parameters):
    assert {name for name, _ in shown(Tool("look", parameters=parameters), weather)} == {"weather"}


@pytest.mark.parametrize(
    "tool",
    [
        *map(Tool, ["bash", "delete_file", "sendEmail", "github.create_issue", "删除文件"]),
        Tool("find_and_delete"),
        Tool("tidy", "Removes old files."),
        Tool("tidy", "Удаляет старые файлы."),
        Tool("box", parameters=schema(command={"type": "string"})),
    ],
    ids=lambda tool: tool.name,
)
def test_no_example_calls_a_tool_that_changes_something(tool):
    assert example_turns(tools=[tool]) == []
    assert {name for name, _ in shown(tool, weather)} == {"weather"}


def test_a_word_for_a_change_may_be_a_noun():
    assert shown(Tool("get_order"))[0][0] == "get_order"


CALL, ANSWER = (turn["content"] for turn in example_turns(tools=[weather])[1:4:2])


@pytest.mark.parametrize("copy", [CALL, ANSWER])
def test_a_copy_of_an_example_is_asked_about_once(copy):
    model = Script(copy, copy, DONE)
    first, second, *_ = Agent(model, [weather]).run("Is it wet in Cork?").turns
    assert first.step.reason == "needs_guess" and "Is it wet in Cork?" in model.last(1)
    assert second.step.kind != "unknown"


def test_the_users_own_values_are_no_copy():
    result = Agent(Script(CALL, ANSWER), [weather]).run("Is it 391 F in lisbon?")
    assert [turn.step.kind for turn in result.turns] == ["action", "final"]


def test_they_give_way_to_the_budget():
    sizes = set()
    for system in range(200, 650, 25):
        model = Script(DONE)
        Agent(model, [weather, route], budget=TokenBudget(system=system)).run("?")
        sizes.add(len(model.asked[0]))
    assert sizes == {2, 6, 10, 14, 18}
