"""`parse_react` reuses a parser only for tools and options that mean the same."""

from collections import OrderedDict
from types import SimpleNamespace

import pytest

from reactparse import Tool, parse_react
from reactparse._core.parser import _parser_for

FORMS = {
    "dict": lambda schema: {"name": "f", "parameters": schema},
    "mapping": lambda schema: {"name": "f", "parameters": OrderedDict(schema)},
    "Tool": lambda schema: Tool("f", "", schema),
    "object": lambda schema: SimpleNamespace(name="f", inputSchema=schema),
}
each_form = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)


@each_form
def test_false_is_not_zero(form):
    for choice in (False, 0, 0.0, False):
        tool = form({"properties": {"v": {"const": choice}}})
        assert f"v?: {str(choice).lower()})" in parse_react("Action: f(v=7)", [tool]).hint


@each_form
def test_the_order_of_properties_places_arguments(form):
    for names in ("ab", "ba"):
        tool = form({"properties": {name: {} for name in names}})
        assert parse_react("Action: f(1, 2)", [tool]).arguments == {names[0]: 1, names[1]: 2}


@pytest.mark.parametrize(
    ("option", "valid", "invalid"),
    [("thinking", False, 0), ("max_calls", 1, True), ("max_calls", 1, 1.0)],
)
def test_an_option_of_the_wrong_type_is_not_let_through(option, valid, invalid):
    parse_react("", **{option: valid})
    with pytest.raises((TypeError, ValueError), match=option):
        parse_react("", **{option: invalid})


@each_form
def test_equal_tools_share_a_parser(form):
    def tools():
        return [form({"properties": {"a": {"maximum": float("1.5")}, "b": {}}})]

    assert _parser_for(tools(), {"max_calls": 1}) is _parser_for(tools(), {"max_calls": 1})
