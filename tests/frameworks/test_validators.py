"""What pydantic or annotated-types would refuse is refused when the reply is parsed."""

import json
import re
import subprocess
import sys
from datetime import date, timedelta
from decimal import Decimal
from typing import Annotated, Literal, TypedDict

import pydantic.dataclasses
import pytest
from annotated_types import Gt, Interval, MultipleOf, Predicate
from crewai.tools import BaseTool
from langchain_core.tools import InjectedToolArg, StructuredTool, tool
from llama_index.core.tools import FunctionTool
from mcp.server.fastmcp.tools import Tool as MCPTool
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Discriminator,
    Field,
    HttpUrl,
    Json,
    SecretStr,
    Tag,
    field_validator,
    model_validator,
    validate_call,
)

from reactparse import Parser, Tool
from reactparse.agent import Agent


def parse(tool, **arguments):
    parser = Parser(tools=[tool])
    reply = f"Action: {parser.tools[0].name}\nAction Input: {json.dumps(arguments)}"
    return parser.parse(reply)


def taking(hint):
    def f(v):
        return v

    f.__annotations__["v"] = hint
    return Tool.from_function(f)


def even(number):
    if number % 2:
        raise ValueError("write an even number")
    return number


class Span(BaseModel):
    start: int
    end: int

    _even = field_validator("start")(even)

    @model_validator(mode="after")
    def _ordered(self):
        assert self.start < self.end, "start must come first"
        return self


class Strict(BaseModel):
    model_config = ConfigDict(strict=True)
    day: date


class Cat(BaseModel):
    kind: Literal["cat"] = "cat"


class Dog(BaseModel):
    kind: Literal["dog"] = "dog"
    barks: int = 0


class Home(BaseModel):
    pet: Cat | Dog = Field(discriminator="kind")


class ByKeys(BaseModel):
    pet: Annotated[
        Annotated[Cat, Tag("cat")] | Annotated[Dog, Tag("dog")],
        Discriminator(lambda given: "dog" if "barks" in given else "cat"),
    ]


class Plain(TypedDict):  # pydantic takes typing's only from Python 3.12
    day: date


@pydantic.dataclasses.dataclass
class Doubled:
    n: Annotated[int, AfterValidator(lambda n: 2 * even(n))]


DAY = date(2024, 2, 29)
# annotation, a valid value, what the function gets, an invalid value, a part of its hint
CASES = {
    "pattern": (Annotated[str, Field(pattern="^[a-z]+$")], "x", "x", "../x", "matching /^[a-z]+$/"),
    "last line break": (Annotated[str, Field(pattern=r"^\w+$")], "Zoë", "Zoë", "a\n", "matching"),
    "Rust's pattern": (Annotated[str, Field(pattern=r"^\p{L}+$")], "é", "é", "1", "should match"),
    "flags": (Annotated[str, Field(pattern=re.compile("^a$", re.I))], "A", "A", "b", "should match"),
    "Decimal": (Annotated[Decimal, Field(gt=0)], 1.5, Decimal("1.5"), "-1", "greater than 0"),
    "NaN": (Annotated[Decimal, Field(le=9)], "1.10", Decimal("1.10"), "NaN", "finite"),
    "places": (Annotated[Decimal, Field(decimal_places=1)], "1", Decimal(1), "1.25", "1 decimal"),
    "date": (Annotated[date | None, Field(ge=DAY)], None, None, "2020-01-01", "2024-02-29"),
    "timedelta": (Annotated[timedelta, Field(le=timedelta(1))], 5, timedelta(0, 5), "P2D", "1 day"),
    "Gt": (Annotated[Decimal, Gt(0)], "2", Decimal(2), "0", "must be greater than 0"),
    "Interval": (Annotated[date, Interval(le=DAY)], str(DAY), DAY, "2025-01-01", "at most 2024-02-29"),
    "MultipleOf": (Annotated[float, MultipleOf(0.1)], 0.3, 0.3, 0.35, "multiple of 0.1"),
    "Predicate": (Annotated[str, Predicate(str.islower)], "a", "a", "A", "the test islower"),
    "AfterValidator": (list[Annotated[int, AfterValidator(even)]], [2], [2], [2, 3], '"v[1]" is invalid'),
    "a validator that crashes": (Annotated[int, AfterValidator(lambda n: 4 // n)], 2, 2, 0, "ZeroDivision"),
    "a validator of null": (Annotated[str | None, AfterValidator(len)], "a", 1, None, "TypeError"),
    "a type that pydantic lacks": (Annotated[Plain, AfterValidator(lambda v: even(v["day"].day))], {"day": "2024-02-02"}, 2, {"day": str(DAY)}, "even"),
    "HttpUrl": (HttpUrl, "https://a.test", HttpUrl("https://a.test"), "file:///x", "'http' or 'https'"),
    "SecretStr": (Annotated[SecretStr, Field(min_length=2)], "ab", SecretStr("ab"), "a", "length >= 2"),
    "Json": (Json[list[int]], "[1]", [1], '["a"]', '"v[0]" is invalid'),
    "keys": (dict[Annotated[str, Field(max_length=1)], int], {"a": 1}, {"a": 1}, {"ab": 1}, "each key"),
    "a field's validator": (Span, {"start": 0, "end": 1}, Span(start=0, end=1), {"start": 1, "end": 2}, '"v.start" is invalid'),
    "a model's validator": (Span | None, None, None, {"start": 2, "end": 1}, "start must come first"),
    "a strict model": (Strict, {"day": str(DAY)}, Strict(day=DAY), {"day": "soon"}, "valid date"),
    "a dataclass": (Doubled, {"n": 2}, Doubled(2), {"n": 1}, "even"),
    "a discriminator": (Home, {"pet": {"kind": "dog"}}, Home(pet=Dog()), {"pet": {}}, "kind"),
    "a function as discriminator": (ByKeys, {"pet": {"barks": 1}}, ByKeys(pet={"barks": 1}), {"pet": {"kind": "dog"}}, "'cat'"),
}  # fmt: skip


@pytest.mark.parametrize(("hint", "valid", "built", "invalid", "said"), CASES.values(), ids=CASES)
def test_a_parameter_is_judged_by_its_annotation(hint, valid, built, invalid, said):
    tool = taking(hint)
    assert repr(tool.function(**parse(tool, v=valid).arguments)) == repr(built)
    step = parse(tool, v=invalid)
    assert step.reason == "bad_arguments" and said in step.hint


def test_a_field_as_the_default_is_judged_too():
    def pay(amount: Decimal = Field(Decimal(1), lt=Decimal(10))): ...  # noqa: B008

    assert "less than 10" in parse(pay, amount="10").hint


def test_a_function_that_validates_itself_does_so_once():
    @validate_call
    def f(n: Annotated[int, AfterValidator(lambda n: even(n) + 1)]):
        return n

    assert Tool.from_function(f).function(**parse(f, n=2).arguments) == 3
    assert "even" in parse(f, n=1).hint


def test_annotated_types_need_no_pydantic():
    code = """
import sys
from decimal import Decimal
from typing import Annotated
from annotated_types import Gt
from reactparse import parse_react
def pay(amount: Annotated[Decimal, Gt(0)]): ...
print(parse_react("Action: pay[0]", [pay]).reason, "pydantic" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [
        b"bad_arguments",
        b"False",
    ]


def cut(start: int, end: int):
    """Cut a span."""


class Cut(BaseTool):
    name: str = "cut"
    description: str = "Cut a span."
    args_schema: type[BaseModel] = Span

    def _run(self, start, end): ...


TOOLS = {
    "a model": Span,
    "a definition": {"name": "cut", "parameters": Span},
    "LangChain": StructuredTool.from_function(cut, args_schema=Span),
    "LlamaIndex": FunctionTool.from_defaults(cut, fn_schema=Span),
    "CrewAI": Cut(),
    "CrewAI's structured tool": Cut().to_structured_tool(),
}


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_a_tool_whose_schema_is_a_model(tool):
    assert parse(tool, start="0", end=1).arguments == {"start": 0, "end": 1}
    assert "even number" in parse(tool, start=1, end=2).hint
    assert "start must come first" in parse(tool, start=2, end=1).hint


def test_an_injected_argument_is_not_asked_of_the_model():
    @tool
    def visit(url: HttpUrl, user: Annotated[str, InjectedToolArg]):
        """Visit a page."""

    assert parse(visit, url="https://a.test").kind == "action"
    assert '"url" is invalid' in parse(visit, url="a").hint


def test_a_discriminated_union_in_an_mcp_schema():
    def adopt(home: Home): ...

    tool = {"name": "adopt", "inputSchema": MCPTool.from_function(adopt).parameters}
    step = parse(tool, home={"pet": {"kind": "Dog", "barks": "2"}})
    assert step.arguments == {"home": {"pet": {"kind": "dog", "barks": 2}}}
    assert parse(tool, home={"pet": {"kind": "cow"}}).reason == "bad_arguments"


def test_an_answer_is_judged_by_its_validators():
    replies = iter([f'Final Answer: {{"start": {n}, "end": 5}}' for n in (1, 2)])
    seen = []

    def model(messages, stop):
        seen.append(str(messages))
        return next(replies)

    assert Agent(model, [], answer_type=Span).run("When?").value == Span(start=2, end=5)
    assert '"answer.start" is invalid (Value error, write an even number)' in seen[1]
