"""A valid argument is never refused or changed, and no schema makes a parse raise or stall."""

import json
import sys

import pytest

from reactparse import Parser, Tool

INT, TEXT, NULL = {"type": "integer"}, {"type": "string"}, {"type": "null"}


def reply(arguments):
    return f"Action: f\nAction Input: {json.dumps(arguments)}"


def fit(schema, arguments):
    return Parser(tools=[Tool("f", "", schema)], strict=False).parse(reply(arguments))


def one(schema, **root):
    return {"properties": {"v": schema}, "required": ["v"], **root}


def tagged(schema, **texts):
    tags = "".join(f"<parameter={key}>{text}</parameter>" for key, text in texts.items())
    return Parser(tools=[Tool("f", "", schema)]).parse(f"<function=f>{tags}</function>")


HEADERS = {"properties": {"url": TEXT}, "patternProperties": {"^x-": INT}}
CONTACT = {
    "properties": {"id": INT},
    "oneOf": [
        {"properties": {"email": TEXT}, "required": ["email"]},
        {"properties": {"phone": INT}, "required": ["phone"]},
    ],
}
SHARED = {"allOf": [{"properties": {"a": INT}}, {"properties": {"a": {"minimum": 1}, "b": TEXT}}]}
ANCHORED = one({"$ref": "#n"}, **{"$defs": {"x": {"$anchor": "n", **INT}}})
BY_ID = one(
    {"$ref": "n.json"}, **{"$id": "http://a.test/f", "$defs": {"x": {"$id": "n.json", **INT}}}
)
EITHER = {"anyOf": [{"properties": {"a": INT}}, {"properties": {"b": INT}}]}
PAIR = one({"items": [INT, TEXT], "additionalItems": False})
WORD = {"type": "string", "pattern": "^[a-z]+$"}
EMAIL = {"type": "string", "format": "email"}
BY_MODE = {
    "properties": {"mode": TEXT, "n": {}},
    "if": {"properties": {"mode": {"const": "count"}}},
    "then": {"properties": {"n": INT}, "required": ["n"]},
    "else": {"properties": {"n": WORD}},
}
PET = {"oneOf": [{"properties": {"kind": TEXT}}] * 2, "discriminator": {"propertyName": "kind"}}

VALID = {
    "a key that a pattern matches": (HEADERS, {"url": "a", "x-n": 1}),
    "a key of a branch": (CONTACT, {"id": 1, "phone": 2}),
    "keys of two branches": (EITHER, {"a": 1, "b": 2}),
    "a required key with no property": ({"properties": {"a": INT}, "required": ["b"]}, {"b": "1"}),
    "an anchor": (ANCHORED, {"v": 1}),
    "a shared property": (SHARED, {"a": 1, "b": "2"}),
    "properties with no type": (one({"properties": {"a": INT}}), {"v": "[1]"}),
    "a key of a condition": ({"properties": {}, "if": {}, "then": {"required": ["a"]}}, {"a": 1}),
    "a dependent key": ({"properties": {"a": INT}, "dependentRequired": {"a": ["b"]}}, {"a": 1, "b": 2}),
    "unevaluated keys": ({"properties": {}, "unevaluatedProperties": True}, {"a": 1}),
    "keys from another document": ({"properties": {}, "$ref": "other.json"}, {"a": 1}),
    "an open option": (one({"anyOf": [{"properties": {"a": INT}}, {"type": "object"}]}), {"v": {"b": 1}}),
    "another key": ({"properties": {"q": TEXT}, "additionalProperties": True}, {"limit": 1}),
    "another key named input": ({"properties": {"q": TEXT}, "additionalProperties": True}, {"input": {"q": "a"}}),
    "a huge whole float": (one(INT), {"v": 1e300}),
    "nullable beside a reference": (one({"$ref": "#/properties/v/x", "x": INT, "nullable": True}), {"v": None}),
    "the word null in quotes": (one({"type": ["string", "null"]}), {"v": "null"}),
    "a tuple of an old draft": (PAIR, {"v": [1, "2"]}),
    "a pattern in the middle": (one({"pattern": "b"}), {"v": "abc"}),
    "a dollar that is a character": (one({"pattern": r"^\$[$]$"}), {"v": "$$"}),
    "a pattern of lines": (one({"pattern": "(?m)^a$"}), {"v": "a\nb"}),
    "a pattern that re cannot compile": (one({"pattern": r"^\p{L}+$"}), {"v": "é"}),
    "a POSIX class": (one({"pattern": "^[[:alpha:]]+$"}), {"v": "a"}),
    "a key's pattern that re cannot compile": ({"patternProperties": {r"\p{L}": INT}, "additionalProperties": False}, {"a": "x"}),
    "a decimal multiple": (one({"multipleOf": 0.01}), {"v": 19.99}),
    "a huge multiple": (one({"multipleOf": 0.5}), {"v": 1e308}),
    "items that only Python finds equal": (one({"uniqueItems": True}), {"v": [1, True, "1", "0x1", [0], [False], {"a": 1}]}),
    "a limit of draft 4 that is not exclusive": (one({"minimum": 0, "exclusiveMinimum": False}), {"v": 0}),
    "the other branch": (BY_MODE, {"mode": "name", "n": "abc"}),
    "options that a discriminator tells apart": (one(PET), {"v": {"kind": "cat"}}),
    "options that only a format tells apart": (one({"oneOf": [EMAIL, {**TEXT, "format": "date"}]}), {"v": "a@b.c"}),
    "not a format": (one({"not": EMAIL}), {"v": "a"}),
    "not not a format": (one({"not": {"not": EMAIL}}), {"v": "a@b.c"}),
    "not another document": (one({"not": {"items": {"$ref": "other.json"}}}), {"v": [1]}),
    "not an unknown pattern": (one({"not": {"pattern": r"\p{L}"}}), {"v": "1"}),
    "an unknown condition whose else fits": (one({"if": EMAIL, "then": False}), {"v": "a"}),
    "an unknown condition whose then fits": (one({"if": EMAIL, "else": False}), {"v": "a@b.c"}),
    "items that may not count": (one({"contains": EMAIL, "maxContains": 1}), {"v": ["a@b.c", "a"]}),
    "a branch that names only some inner keys": ({"properties": {"v": {"properties": {"a": INT, "b": INT}}}, "if": {}, "then": one({"properties": {"a": INT}})}, {"v": {"a": 1, "b": 2}}),
}  # fmt: skip


@pytest.mark.parametrize(("schema", "arguments"), VALID.values(), ids=VALID)
def test_valid_arguments_pass_unchanged(schema, arguments):
    step = fit(schema, arguments)
    assert (repr(step.arguments), step.repairs) == (repr(arguments), ())


INVALID = {
    "a pattern's type": (HEADERS, {"x-n": "a"}, '"x-n" must be integer'),
    "a key that no pattern matches": (HEADERS, {"y": "a", "url": "b"}, 'no parameter "y"'),
    "no branch": (CONTACT, {"id": 1}, '"email" is missing'),
    "a key of no branch": (CONTACT, {"phone": 1, "fax": 2}, 'no parameter "fax"'),
    "a key of a branch that fails": (EITHER, {"a": 1, "b": "x"}, '"b"'),
    "an anchor": (ANCHORED, {"v": "x"}, '"v" must be integer'),
    "an $id": (BY_ID, {"v": "x"}, '"v" must be integer'),
    "an escaped pointer": (one({"$ref": "#/a%20b/0"}, **{"a b": [INT]}), {"v": "x"}, "must be integer"),
    "one side of allOf": (SHARED, {"a": 0}, '"a" must be'),
    "the other side": (SHARED, {"a": "x"}, '"a" must be integer'),
    "a false property": ({"properties": {"a": False}}, {"a": 1}, 'no parameter "a"'),
    "false items": (one({"items": False}), {"v": [1]}, '"v[0]" must be absent'),
    "a long tuple": (PAIR, {"v": [1, "2", 3]}, '"v[2]" must be absent'),
    "a bound beside anyOf": (one({"anyOf": [INT, NULL], "maximum": 5}), {"v": 6}, "integer | null (<= 5)"),
    "a bound beside enum": (one({"enum": [1, 9], "maximum": 5}), {"v": 9}, '"v" must be'),
    "false for 0 in a list": (one({"const": [0]}), {"v": [False]}, "must be [0]"),
    "required on a property": ({"properties": {"a": {"required": True}}}, {}, '"a" is missing'),
    "a pattern": (one(WORD), {"v": "../x"}, '"v" must be string (matching /^[a-z]+$/), not "../x"'),
    "a last line break": (one(WORD), {"v": "abc\n"}, "matching"),
    "a last line break in a key": ({"patternProperties": {"^a$": INT}, "additionalProperties": False}, {"a\n": 1}, "no parameter"),
    "another script's digit": (one({"pattern": r"^\d$"}), {"v": "٣"}, "matching"),
    "a space that does not break": (one({"pattern": r"^\S+$"}), {"v": "a\xa0b"}, "matching"),
    "such a space in a class": (one({"pattern": r"^[^\s/]+$"}), {"v": "a\u2028b"}, "matching"),
    "a long key's value": ({"patternProperties": {"^(x-)+": INT}}, {"x-" * 500: "a"}, "must be integer"),
    "a multiple": (one({**INT, "multipleOf": 5}), {"v": 7}, "integer (multiple of 5), not 7"),
    "an exclusive limit of draft 4": (one({**INT, "minimum": 0, "exclusiveMinimum": True}), {"v": 0}, "integer (> 0)"),
    "an item twice": (one({"type": "array", "uniqueItems": True}), {"v": [{"a": 1, "b": 2}, {"b": 2, "a": 1.0}]}, "array (no item twice)"),
    "too few keys": ({"properties": {"a": INT}, "minProperties": 1}, {}, "(number of keys >= 1)"),
    "too many keys": (one({"maxProperties": 1}), {"v": {"a": 1, "b": 2}}, "(number of keys <= 1)"),
    "a key's name": (one({"propertyNames": WORD}), {"v": {"A": 1}}, 'each key of "v" must be string (matching /^[a-z]+$/), not "A"'),
    "no such item": (one({"contains": {"const": "id"}}), {"v": ["a"]}, 'at least 1 of its items: "id"'),
    "too many such items": (one({"contains": INT, "minContains": 0, "maxContains": 1}), {"v": [1, 2]}, "0 to 1 of its items: integer"),
    "two branches": (CONTACT, {"email": "a", "phone": 1}, "must fit only one of {email: string} | {phone: integer}"),
    "a whole float of two options": (one({"oneOf": [INT, {"type": "number"}]}), {"v": 1.0}, "only one"),
    "a forbidden value": (one({**TEXT, "not": {"enum": ["root", "admin"]}}), {"v": "root"}, '"v" must not be "root" | "admin"'),
    "forbidden in an option": (one({"anyOf": [{**TEXT, "not": {"const": "/"}}, NULL]}), {"v": "/"}, 'must not be "/"'),
    "forbidden keys": ({"not": {"required": ["a", "b"]}}, {"a": 1, "b": 2}, 'must not be object with "a" and "b"'),
    "forbidden, with a key beside it": ({"not": {"properties": {"a": {"const": 1}}}}, {"a": 1, "b": 2}, "must not be {a?: 1}"),
    "a forbidden integer as a float": (one({"not": INT}), {"v": 1.0}, "must not be integer"),
    "forbidden beside what is unknown": (one({"not": {"anyOf": [EMAIL, {"const": "a"}]}}), {"v": "a"}, "must not be"),
    "then": (BY_MODE, {"mode": "count"}, '"n" is missing'),
    "else": (BY_MODE, {"mode": "name", "n": "A"}, '"n" must be string (matching'),
    "both branches of an unknown condition": (one({"if": EMAIL, "then": {"minLength": 3}, "else": {"minLength": 2}}), {"v": "a"}, "length >="),
    "a dependent key": ({"dependentRequired": {"card": ["cvc"]}}, {"card": "1"}, '"cvc" is missing'),
    "a dependent schema": ({"dependentSchemas": {"a": one(INT)}}, {"a": 1, "v": "x"}, '"v" must be integer'),
    "a dependency of an old draft": ({"dependencies": {"a": ["b"]}}, {"a": 1}, '"b" is missing'),
    "a conversion to a forbidden value": (one({**INT, "not": {"const": 0}}), {"v": "0"}, '"v" must not be 0'),
    "a conversion to a repeated item": (one({"items": INT, "uniqueItems": True}), {"v": [1, "1"]}, '"v[1]" must be integer'),
    "a conversion that misses the pattern": (one(WORD), {"v": 5}, "matching"),
}  # fmt: skip


@pytest.mark.parametrize(("schema", "arguments", "problem"), INVALID.values(), ids=INVALID)
def test_invalid_arguments_are_refused(schema, arguments, problem):
    step = fit(schema, arguments)
    assert step.reason == "bad_arguments" and problem in step.hint


@pytest.mark.parametrize(
    ("schema", "given", "fitted"),
    [
        (HEADERS, {"x-n": "1"}, {"x-n": 1}),
        (CONTACT, {"id": "1", "phone": "2"}, {"id": 1, "phone": 2}),
        (EITHER, {"b": "2"}, {"b": 2}),
        (BY_MODE, {"mode": "count", "n": "2"}, {"mode": "count", "n": 2}),
        (one({"anyOf": [{"not": {}}, INT]}), {"v": "2"}, {"v": 2}),
        (SHARED, {"a": "2", "b": 1.5}, {"a": 2, "b": "1.5"}),
        (one({"anyOf": [TEXT, INT]}), {"v": 3.0}, {"v": 3}),
        (one({"anyOf": [{"type": "array"}, INT]}), {"v": "3"}, {"v": 3}),
    ],
)
def test_conversions_reach_into_composed_schemas(schema, given, fitted):
    assert repr(fit(schema, given).arguments) == repr(fitted)


@pytest.mark.parametrize(
    ("schema", "text", "value"),
    [
        ({"type": "float"}, "7.5", 7.5),
        ({"type": "int"}, "7", 7),
        ({"type": "INTEGER"}, "7", 7),
        ({"type": "bool"}, "True", True),
        ({"type": "List[int]", "items": {"type": "int"}}, "7", [7]),
        ({"type": "dict", "properties": {"a": INT}}, '{"a": "1"}', {"a": 1}),
        ({"type": "any"}, "7", "7"),
        ({"type": ["string", "null"]}, "null", None),
        ({"anyOf": [{"type": "array", "items": TEXT}, NULL]}, "null", None),
        (TEXT, "null", "null"),
        (TEXT, '{"a":1}', '{"a":1}'),
        (TEXT, r"[{\"a\": 1}]", r"[{\"a\": 1}]"),
        ({"type": "array"}, r"[{\"a\": \"C:\\\\x\"}]", [{"a": "C:\\x"}]),
        ({"type": "object"}, r"{\"a\": 1}", {"a": 1}),
    ],
)
def test_a_tags_text_takes_its_parameters_type(schema, text, value):
    step = tagged(one(schema), v=text)
    assert repr(step.arguments) == repr({"v": value}) and not step.guessed


def test_null_in_a_tag_leaves_an_optional_argument_out():
    assert tagged({"properties": {"a": INT, "b": INT}}, a="null", b="1").arguments == {"b": 1}


@pytest.mark.parametrize("value", [{"title": "a"}, ["a"]])
def test_structure_for_a_string_is_a_guess(value):
    step = fit(one(TEXT), {"v": value})
    assert step.arguments == {"v": json.dumps(value)} and step.guessed
    assert Parser(tools=[Tool("f", "", one(TEXT))]).parse(f"Action: f(v={value})").guessed


@pytest.mark.parametrize("wrapper", ["arguments", "input", "parameters", "properties"])
def test_arguments_inside_a_parameter_that_the_tool_lacks(wrapper):
    for step in (
        fit(one(INT), {wrapper: {"v": "1"}}),
        fit(one(INT), {wrapper: '{"v": 1}'}),
        tagged(one(INT), **{wrapper: '{"v": 1}'}),
    ):
        assert step.arguments == {"v": 1} and "nested_arguments" in step.repairs
    own = {"properties": {"v": INT, wrapper: {}}}
    assert fit(own, {wrapper: {"v": 1}}).arguments == {wrapper: {"v": 1}}


def test_changing_the_arguments_leaves_the_input():
    step = fit(one({}), {"v": [{"a": 1}]})
    step.arguments["v"][0].clear()
    assert step.input == {"v": [{"a": 1}]}


KEYWORDS = """type enum required allOf anyOf oneOf items prefixItems $ref $id minimum maxLength
properties patternProperties additionalProperties dependencies then if not contains pattern
multipleOf uniqueItems propertyNames dependentRequired dependentSchemas maxProperties""".split()


@pytest.mark.parametrize("keyword", KEYWORDS)
@pytest.mark.parametrize("nonsense", [None, True, 1.5, "http://[", [None], {1: None}, {"(": {}}])
def test_nonsense_in_a_schema_is_ignored(keyword, nonsense):
    step = fit(one({keyword: nonsense}), {"v": {"a": [1]}})
    assert step.kind == "action" or step.reason == "bad_arguments"


def test_a_cyclic_dict_is_a_recursive_schema():
    node = {"type": "object", "properties": {"n": INT}}
    node["properties"]["next"] = node
    node["allOf"] = [node]
    assert fit(node, {"next": {"next": {"n": "1"}}}).arguments == {"next": {"next": {"n": 1}}}
    assert '"next.n" must be integer' in fit(node, {"next": {"n": "x"}}).hint


def test_a_very_deep_schema():
    schema = INT
    for _ in range(3000):
        schema = {"allOf": [{"properties": {"v": schema}}]}
    assert fit(schema, {"v": {"v": {}}}).arguments == {"v": {"v": {}}}


def calls_in(parser, text):
    parser.parse(text)
    events = []
    sys.setprofile(lambda frame, event, arg: events.append(event))
    try:
        step = parser.parse(text)
    finally:
        sys.setprofile(None)
    return events.count("call"), step


def union_of(count, tags):
    def union():
        return {"anyOf": [*({"$ref": f"#/$defs/{n}"} for n in range(count)), NULL]}

    kinds = {
        str(n): {
            "properties": {"kind": {"const": f"k{n}"} if tags else TEXT, "n": INT, "v": union()}
        }
        for n in range(count)
    }
    return Parser(tools=[Tool("f", "", one(union(), **{"$defs": kinds}))])


@pytest.mark.parametrize(("count", "tags", "per_level"), [(25, True, 1500), (6, False, 5000)])
@pytest.mark.parametrize("leaf", [1, "1", "x"])
def test_a_recursive_union_costs_a_fixed_amount_for_each_level(count, tags, per_level, leaf):
    value = {"kind": "k5", "n": leaf}
    for _ in range(30):
        value = {"kind": "k5", "v": value}
    calls, step = calls_in(union_of(count, tags), reply({"v": value}))
    assert calls < 30 * per_level and (step.kind == "action") == (leaf != "x")


def test_unique_items_cost_a_fixed_amount_each():
    parser = Parser(tools=[Tool("f", "", one({"uniqueItems": True}))])
    calls, step = calls_in(parser, reply({"v": [{"n": [n]} for n in range(2000)]}))
    assert step.kind == "action" and calls < 2000 * 20


@pytest.mark.parametrize("keyword", ["oneOf", "if", "not", "contains"])
def test_recursive_logic_costs_a_fixed_amount_for_each_level(keyword):
    again = {"items": {"$ref": "#/properties/v"}}
    logic = {
        "oneOf": {"oneOf": [again, {**again, "minItems": 2}]},
        "if": {"if": again, "then": again, "else": again},
        "not": {**again, "not": {"not": again}},
        "contains": {**again, "contains": again["items"], "minContains": 0, "maxContains": 1},
    }
    parser = Parser(tools=[Tool("f", "", one(logic[keyword]))])
    calls, step = calls_in(parser, reply({"v": json.loads("[" * 40 + "]" * 40)}))
    assert step.kind == "action" and calls < 40 * 300


def test_parts_that_undo_each_other_end():
    again = {"$ref": "#"}
    sides = [{"properties": {"v": again, "n": kind}} for kind in (INT, TEXT)]
    value = {"n": 1}
    for _ in range(40):
        value = {"v": value, "n": 1}
    assert fit({"allOf": sides}, value).reason == "bad_arguments"


def test_fitting_valid_scalars_takes_a_few_calls():
    text = reply({"a": 1, "b": "x", "c": None})
    schema = {"properties": {"a": INT, "b": TEXT, "c": {"anyOf": [INT, NULL]}}}
    checked, unchecked = Parser(tools=[Tool("f", "", schema)]), Parser(tools=["f"])
    assert calls_in(checked, text)[0] - calls_in(unchecked, text)[0] <= 8


def test_hints_are_bounded():
    huge = {"enum": [f"choice {n}" for n in range(5000)]}
    schema = {"properties": {f"p{n}": {"properties": {"a": huge}} for n in range(200)}}
    hint = fit(schema, {f"p{n}": {"a": "x" * 999} for n in range(200)}).hint
    assert len(hint) <= 2000 and '"p0.a" must be "choice 0" | ' in hint and "f(p0?: object" in hint
