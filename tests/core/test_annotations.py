from __future__ import annotations

import enum
import os
import pickle
import sys
import typing
from dataclasses import dataclass, make_dataclass
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from functools import partial, update_wrapper, wraps
from ipaddress import IPv4Address, IPv6Network
from pathlib import Path
from typing import Literal, NamedTuple, TypedDict
from uuid import UUID

import pytest

from reactparse import Parser, Tool


class Level(enum.IntEnum):
    LOW = 1


class Point(NamedTuple):
    x: int
    level: Level = Level.LOW


@dataclass
class Cat:
    lives: int


@dataclass
class Dog:
    level: Level
    owner: Missing | None = None  # noqa: F821


def step_for(hint, given):
    def f(v):
        return v

    f.__annotations__["v"] = hint
    parser = Parser(tools=[f])
    return parser.tools[0], parser.parse(f'Action: f\nAction Input: {{"v": {given}}}')


def built(hint, given):
    tool, step = step_for(hint, given)
    return tool.function(**step.arguments)


@pytest.mark.parametrize(
    ("hint", "given", "value"),
    [
        (Cat | Dog, '{"level": "1"}', Dog(Level.LOW)),
        (list[Cat | Dog | None], '[{"lives": 9}, null]', [Cat(9), None]),
        (date | str, '"2024-02-29"', date(2024, 2, 29)),
        (date | str, '"soon"', "soon"),
        (Point, '{"x": "2", "level": 1}', Point(2)),
        (Point, '["2"]', Point(2)),
        (dict[int, str], '{"-1": "a"}', {-1: "a"}),
        (dict[Level, int], '{"1": "2"}', {Level.LOW: 2}),
        (os.PathLike, '"a/b"', Path("a/b")),
        (os.PathLike[str], '"a/b"', Path("a/b")),
        (datetime, '"2024-02-29T01:02:03.5Z"', datetime(2024, 2, 29, 1, 2, 3, 500_000, timezone.utc)),
        (Literal[Level.LOW], "1", Level.LOW),
        (Decimal, "1.10", Decimal("1.10")),
        (date | None, "null", None),
        (timedelta, "90", timedelta(seconds=90)),
        (timedelta, '"1.5"', timedelta(seconds=1.5)),
        (timedelta, '"-P1DT1H30M"', -timedelta(days=1, minutes=90)),
        (IPv4Address | IPv6Network, '"2001:db8::/32"', IPv6Network("2001:db8::/32")),
        ("tuple[Missing, Level]", '["a", "1"]', ("a", Level.LOW)),
    ],
)  # fmt: skip
def test_the_function_gets_the_annotated_type(hint, given, value):
    assert repr(built(hint, given)) == repr(value)


@pytest.mark.parametrize(
    ("hint", "given", "problem"),
    [
        (date, '"2023-02-29"', '"v" is invalid (write a real date such as 2024-01-31, not'),
        (list[date | None], '[null, "soon"]', '"v[1]" is invalid'),
        (dict[date, int], '{"soon": 1}', '"v.soon" is invalid'),
        (Decimal, '"NaN"', "write a number"),
        (Decimal, '"-Infinity"', "write a number"),
        (Decimal | date, '"soon"', "write a real date"),
        (UUID, '"1"', "write a UUID"),
        (IPv4Address, '"192.0.2.256"', "write an address"),
        (timedelta, '"an hour"', "write seconds"),
        (timedelta, '"P1M"', "write seconds"),
        (timedelta, '"PT"', "write seconds"),
        (timedelta, "1e300", "write seconds"),
        (set[list[int]], "[[1]]", "unhashable"),
    ],
)
def test_a_value_that_cannot_be_built_is_refused(hint, given, problem):
    step = step_for(hint, given)[1]
    assert step.reason == "bad_arguments" and problem in step.hint


class Unprintable(Exception):
    def __repr__(self):
        raise RuntimeError


@pytest.mark.parametrize(
    "error",
    [ValueError("no"), KeyError(1), SystemExit(2), RecursionError(), Unprintable()],
    ids=type,
)
def test_whatever_a_type_raises_is_a_refusal(error):
    def fail(self):
        raise error

    kind = make_dataclass("Picky", [], namespace={"__post_init__": fail})
    assert '"v" is invalid' in step_for(kind, "{}")[1].hint


def test_a_type_cannot_change_the_arguments():
    grow = {"__post_init__": lambda self: self.items.append(0)}
    _, step = step_for(make_dataclass("Bag", [("items", list)], namespace=grow), '{"items": []}')
    assert step.arguments == {"v": {"items": []}}


def call(function, arguments):
    parser = Parser(tools=[Tool.from_function(function, name="f")])
    step = parser.parse(f"Action: f({arguments})")
    return parser.tools[0].function(**step.arguments) if step.kind == "action" else step.hint


def test_other_keywords_have_their_type():
    def count(**counts: int):
        return counts

    def plan(**days: date):
        return days

    assert call(count, 'a="1"') == {"a": 1}
    assert '"a" must be integer' in call(count, 'a="many"')
    assert call(plan, 'start="2024-02-29"') == {"start": date(2024, 2, 29)}
    assert '"start" is invalid' in call(plan, 'start="soon"')


class Trip(TypedDict):
    day: date
    seats: int


@pytest.mark.skipif(sys.version_info < (3, 11), reason="Unpack is new in 3.11")
def test_unpacked_keywords_are_parameters():
    def book(**trip: typing.Unpack[Trip]):
        return trip

    assert call(book, '"2024-02-29", "2"') == {"day": date(2024, 2, 29), "seats": 2}
    assert 'no parameter "seats"' in call(partial(book, seats=1), 'day="2024-02-29", seats=9')


def query(user: str, sql: str, **options):
    return user, sql, options


def logged(function):
    return wraps(function)(lambda *given, **named: function(*given, **named))


def unflattened(bound):
    bound.note = "with an attribute, a partial stays whole inside another"
    return bound


BOUND = {
    "by keyword": partial(query, user="alice"),
    "by position": partial(query, "alice"),
    "nested": partial(unflattened(partial(query, user="alice"))),
    "nested, by position": partial(unflattened(partial(query, "alice"))),
    "named as its function": update_wrapper(partial(query, user="alice"), query),
    "named, by position": update_wrapper(partial(query, "alice"), query),
    "under a decorator": logged(partial(query, user="alice")),
    "over a decorator": partial(logged(query), "alice"),
}


@pytest.mark.parametrize("function", BOUND.values(), ids=BOUND)
def test_a_bound_name_is_never_the_models(function):
    assert call(function, 'sql="x", limit=1') == ("alice", "x", {"limit": 1})
    hint = call(function, 'sql="x", user="root"')
    assert 'no parameter "user"' in hint and "f(sql: string)" in hint


def test_a_bound_option_is_never_the_models():
    assert 'no parameter "safe"' in call(partial(query, safe=True), '"a", "x", safe=False')


def test_a_key_that_is_no_integer_is_refused():
    assert 'no parameter "v.a"' in step_for(dict[int, str], '{"a": "b"}')[1].hint


def test_classes_of_one_name_stay_apart():
    kinds = [make_dataclass("Item", [(name, int)]) for name in "abc"]
    items = built(tuple[tuple(kinds)], '[{"a": 1}, {"b": 2}, {"c": 3}]')
    assert items == tuple(kind(n) for n, kind in enumerate(kinds, 1))


@pytest.mark.skipif(sys.version_info < (3, 11), reason="NotRequired is new in 3.11")
def test_required_keys_in_postponed_annotations():
    class Some(TypedDict):
        a: int
        b: typing.NotRequired[int]

    class Few(TypedDict, total=False):
        a: typing.Annotated[typing.Required[int], "First."]
        b: int

    for kind in (Some, Few):
        assert built(kind, '{"a": "1"}') == {"a": 1}
        assert '"v.a" is missing' in step_for(kind, '{"b": 1}')[1].hint


def defined(source):
    scope = {"Level": Level, "dataclass": dataclass, "__name__": __name__}
    exec(compile(source, "<test>", "exec", dont_inherit=True), scope)
    return scope


@pytest.mark.skipif(sys.version_info < (3, 12), reason="the type statement is new in 3.12")
def test_type_aliases():
    scope = defined("type Tree = Level | list[Tree]\ntype Table[V, K] = dict[K, V]")
    assert repr(built(scope["Tree"], '[["1"], 1]')) == repr([[Level.LOW], Level.LOW])
    assert repr(built(scope["Table"][Level, int], '{"2": 1}')) == repr({2: Level.LOW})


@pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are lazy from 3.14")
def test_lazy_annotations_with_an_unknown_name():
    scope = defined(
        "@dataclass\nclass Box:\n  n: int\n  x: Missing = None\n"
        "def f(a: Missing, b: list[Missing], c: Level, d: Box) -> Missing: return a, b, c, d.n"
    )
    tool = Tool.from_function(scope["f"])
    arguments = Parser(tools=[tool]).parse('Action: f("a", "b", "1", {"n": "2"})').arguments
    assert repr(tool.function(**arguments)) == repr(("a", ["b"], Level.LOW, 2))


def test_a_parser_whose_tool_takes_an_enum_can_be_pickled(tmp_path, monkeypatch):
    source = "from http import HTTPStatus\ndef explain(status: HTTPStatus): return status.phrase"
    (tmp_path / "pickled_tool.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    parser = Parser(tools=[__import__("pickled_tool").explain])
    parser.parse("Action: explain[200]")
    twin = pickle.loads(pickle.dumps(parser))
    assert twin.tools == parser.tools
    assert twin.tools[0].function(**twin.parse("Action: explain[200]").arguments) == "OK"
