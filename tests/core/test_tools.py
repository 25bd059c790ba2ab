import enum
import functools
from dataclasses import dataclass, field
from datetime import date
from types import SimpleNamespace
from typing import Annotated, Literal, TypedDict

import pytest

from reactparse import Tool, parse_react


def search(query: str, limit: int = 5): ...
def save(content: str): ...
def add(a: int, b: float): ...
def weather(
    city: str, unit: Literal["C", "F"] = "C", days: int | None = None, alert: bool = False
): ...
def tag(tags: list[str]): ...
def total(numbers: list[int]): ...
def configure(settings: dict): ...
def clock(): ...
def anything(first, **more): ...


TOOLS = [search, save, add, weather, tag, total, configure, clock, anything]


def call(text):
    name, colon, given = text.partition(" <- ")
    text = f"Action: {name}\nAction Input: {given}" if colon else text
    return parse_react(text, TOOLS, strict=False)


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("search <- tides, Cork", {"query": "tides, Cork"}),
        ('search <- {"query": 1.10, "limit": "3"}', {"query": "1.10", "limit": 3}),
        ('search <- {"query": "a", "limit": null}', {"query": "a"}),
        ('search <- {"query": "a", "limit": 3.0}', {"query": "a", "limit": 3}),
        ('search <- "a", 3', {"query": "a", "limit": 3}),
        ('search <- query="a", limit=3', {"query": "a", "limit": 3}),
        ("search <- query: a, b\nlimit: 3", {"query": "a, b", "limit": 3}),
        ("search <- 1,500", {"query": "1,500"}),
        ('search <- ""', {"query": ""}),
        ('Action: search("a", limit=3)', {"query": "a", "limit": 3}),
        ("Action: search(query=hello world)", {"query": "hello world"}),
        ("save <- [1,  2]", {"content": "[1,  2]"}),
        ('save <- {"a":1, "b":"c"}', {"content": '{"a":1, "b":"c"}'}),
        ('save <- {"content": {"a":1}}', {"content": '{"a":1}'}),
        ("save <- content = 1", {"content": "content = 1"}),
        (
            '<function=save><parameter=content>{"a":1}</parameter></function>',
            {"content": '{"a":1}'},
        ),
        ("add <- 2, 3.5", {"a": 2, "b": 3.5}),
        ("add <- [2, 3]", {"a": 2, "b": 3}),
        ("Action: add[2, 3]", {"a": 2, "b": 3}),
        (
            "<function=add><parameter=a>2</parameter><parameter=b>-1e3</parameter></function>",
            {"a": 2, "b": -1000.0},
        ),
        (
            'weather <- {"city": "Oslo", "unit": "f", "days": "null", "alert": "True"}',
            {"city": "Oslo", "unit": "F", "days": None, "alert": True},
        ),
        ("Action: search(/tmp/x, limit=3)", {"query": "/tmp/x", "limit": 3}),
        ("search <- query=/tmp/x limit=3", {"query": "/tmp/x", "limit": 3}),
        ("search <- {query: /tmp/x, limit: 3}", {"query": "/tmp/x", "limit": 3}),
        ("search <- get(url, limit=3)", {"query": "get(url, limit=3)"}),
        ("search <- speed limit=30 roads", {"query": "speed limit=30 roads"}),
        (r'Action: search(r"C:\new")', {"query": r"C:\new"}),
        ("Action: search(1.10)", {"query": "1.10"}),
        ('tag <- "a", "b"', {"tags": ["a", "b"]}),
        ("total <- 1, 2", {"numbers": [1, 2]}),
        ("Action: anything(None)", {"first": None}),
        ("save <- content=1; print(content)", {"content": "content=1; print(content)"}),
        ("""Action: save('{"a": 1}')""", {"content": '{"a": 1}'}),
        ("tag <- urgent", {"tags": ["urgent"]}),
        ('tag <- ["a", 1]', {"tags": ["a", "1"]}),
        ('Action: tag("a", "b")', {"tags": ["a", "b"]}),
        ('total <- {"numbers": "[1, \\"2\\"]"}', {"numbers": [1, 2]}),
        ("total <- 7", {"numbers": [7]}),
        ('configure <- {"a": 1}', {"settings": {"a": 1}}),
        ("clock <- None", {}),
        ('anything <- {"first": [1], "other": 2}', {"first": [1], "other": 2}),
    ],
)
def test_arguments_are_fitted(text, arguments):
    assert repr(call(text).arguments) == repr(arguments)


def test_an_argument_beside_the_input_is_never_dropped():
    assert call('{"action": "search", "action_input": "a", "limit": 3}').reason == "malformed"
    assert call('search <- {"query": "a"} limit=3').reason == "malformed"
    assert call('{"action": "search", "action_input": "a", "mood": "good"}').guessed


def test_the_input_stays_as_read():
    step = call('add <- {"a": "2", "b": 1}')
    assert (step.input, step.repairs, step.guessed) == ({"a": "2", "b": 1}, ("converted",), False)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('search <- {"q": "a"}', '"query" is missing; there is no parameter "q"'),
        ("search <- ", '"query" is missing'),
        ('save <- {"text": "a"}', 'no parameter "text"'),
        ('search <- {"query": "a", "limit": 2.5}', '"limit" must be integer, not 2.5'),
        ('search <- {"query": "a", "limit": "007"}', 'must be integer, not "007"'),
        ('search <- {"query": "a", "limit": true}', "must be integer, not true"),
        ('search <- {"query": null}', "must be string, not null"),
        ('Action: search("a", 1, 2)', 'no parameter takes "2"'),
        ('Action: search("a", query="b")', 'no parameter takes "b"'),
        ("weather <- city=Oslo, dayz=3", 'no parameter "dayz"'),
        ("add <- 2", '"b" is missing. Call add(a: integer, b: number)'),
        ('weather <- {"city": "a", "unit": "K"}', '"unit" must be "C" | "F", not "K"'),
        ('weather <- {"city": "a", "alert": 1}', "must be boolean"),
        ('total <- [1, "x"]', '"numbers[1]" must be integer'),
        ("tag <- [a, b]", "must be string[]"),
        ("clock <- now", 'no parameter takes "now"'),
    ],
)
def test_the_hint_names_the_bad_argument(text, problem):
    step = call(text)
    assert step.reason == "bad_arguments" and problem in step.hint


ORDER = {  # as pydantic writes it
    "$defs": {
        "Size": {"enum": ["small", "large"], "type": "string"},
        "Item": {
            "type": "object",
            "properties": {
                "size": {"allOf": [{"$ref": "#/$defs/Size"}]},
                "count": {"type": "integer", "minimum": 1},
                "parts": {
                    "anyOf": [
                        {"type": "array", "items": {"$ref": "#/$defs/Item"}},
                        {"type": "null"},
                    ]
                },
            },
            "required": ["size"],
        },
    },
    "type": "object",
    "properties": {
        "item": {"$ref": "#/$defs/Item"},
        "code": {"anyOf": [{"type": "integer"}, {"type": "string"}]},
    },
    "required": ["item"],
}


@pytest.mark.parametrize(
    "definition",
    [
        {"type": "function", "function": {"name": "order", "parameters": ORDER}},
        {"type": "function", "name": "order", "parameters": ORDER},
        {"name": "order", "input_schema": ORDER},
        {"name": "order", "inputSchema": ORDER},
        SimpleNamespace(name="order", description=None, inputSchema=ORDER),
        {"toolSpec": {"name": "order", "inputSchema": {"json": ORDER}}},
        {"functionDeclarations": [{"name": "order", "parametersJsonSchema": ORDER}]},
        Tool("order", "", ORDER),
    ],
    ids=[
        "openai",
        "openai responses",
        "anthropic",
        "mcp",
        "mcp object",
        "bedrock",
        "gemini",
        "tool",
    ],
)
def test_nested_schemas(definition):
    given = '{"item": {"size": "LARGE", "parts": [{"size": "small", "count": "2"}]}, "code": "5"}'
    fitted = {"item": {"size": "large", "parts": [{"size": "small", "count": 2}]}, "code": "5"}
    assert parse_react(f"Action: order({given})", [definition]).arguments == fitted
    hint = parse_react(f"Action: order({given.replace('2', '0')})", [definition]).hint
    assert '"item.parts[0].count" must be integer (>= 1), not "0"' in hint
    assert 'order(item: {size: "small" | "large", count?: integer (>= 1)' in hint


@pytest.mark.parametrize(
    "node",
    [
        {"$ref": "#/$defs/n"},
        {"allOf": [{"$ref": "#/$defs/n"}, {"$ref": "#/$defs/n"}]},
        {"type": "array", "items": {"$ref": "#/$defs/n"}},
        {
            "anyOf": [{"type": "array", "items": {"$ref": "#/$defs/n"}}] * 2
            + [{"$ref": "#/$defs/n"}]
        },
    ],
)
def test_circular_schemas_end(node):
    tool = Tool("f", "", {"$defs": {"n": node}, "properties": {"a": {"$ref": "#/$defs/n"}}})
    step = parse_react("Action: f\nAction Input: " + "[" * 60 + '"x"' + "]" * 60, [tool])
    assert step.kind == "action" or step.reason in ("bad_arguments", "too_deep")


class Colour(enum.Enum):
    RED = "red"


@dataclass
class Node:
    colour: Colour
    children: "list[Node]" = field(default_factory=list)


class Place(TypedDict):
    city: str


def test_from_function_reads_annotations_and_builds_their_types():
    def draw(
        tree: Node,
        /,
        at: Place,
        day: Annotated[date, "When."],
        size: tuple[int, int],
        note: "Missing" = None,  # noqa: F821
    ):
        """Draw a tree.

        Args:
            at (Place): Where.
        """
        return tree, at, day, size

    tool = Tool.from_function(draw)
    members = tool.parameters["properties"]
    assert (tool.name, tool.description) == ("draw", "Draw a tree.")
    assert (members["at"]["description"], members["day"]["description"]) == ("Where.", "When.")
    reply = 'Action: draw({"colour": "RED", "children": [{"colour": "red"}]}, {"city": "a"}, "2024-02-29", [1, "2"])'
    tree = Node(Colour.RED, [Node(Colour.RED)])
    assert tool.function(**parse_react(reply, [tool]).arguments) == (
        tree,
        {"city": "a"},
        date(2024, 2, 29),
        (1, 2),
    )


@pytest.mark.parametrize(
    "doc",
    ["Args:\n    a: First.", ":param int a: First.", "Parameters\n----------\na : int\n    First."],
)
def test_docstring_styles(doc):
    def f(a): ...

    f.__doc__ = f"Do it.\n\n{doc}"
    tool = Tool.from_function(f)
    assert (tool.description, tool.parameters["properties"]["a"]["description"]) == (
        "Do it.",
        "First.",
    )
    assert tool.function is f


def test_partials_methods_and_names():
    class Store:
        def get(self, key: int): ...

    tools = [
        functools.partial(add, b=1.0),
        Store().get,
        Tool.from_function(lambda x: x, name="same"),
        "bare",
    ]
    step = parse_react("Action: add[2], get[3], same[4], bare[5]", tools)
    assert [call.arguments for call in step.calls] == [{"a": 2}, {"key": 3}, {"x": "4"}, None]


@pytest.mark.parametrize("more", [{"arguments": ORDER}, {"parameters": ["item"]}])
def test_an_object_without_a_schema_says_what_to_pass(more):
    with pytest.raises(TypeError, match=r"Tool\('order', parameters=.*only its name"):
        parse_react("", [SimpleNamespace(name="order", **more)])


def test_an_object_with_nothing_like_a_schema_is_its_name():
    tool = SimpleNamespace(name="order", description="Orders a part.")
    assert parse_react("Action: order[x]", [tool]).as_tuple() == ("action", "order", "x")


def test_a_named_callable_has_the_schema_of_its_signature():
    class Double:
        name = "double"

        def __call__(self, n: int): ...

    class Forward:
        name = "forward"

        def __call__(self, *args, **kwargs): ...

    step = parse_react("Action: double[2], forward[x]", [Double(), Forward()])
    assert [call.arguments for call in step.calls] == [{"n": 2}, None]
