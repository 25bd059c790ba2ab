"""Tools, schemas and formats of every shape, to write grammars for."""

from reactparse import Format

STRING, INTEGER = {"type": "string"}, {"type": "integer"}


def tool(name, required=(), more=(), **properties):
    schema = {"type": "object", "properties": properties, "required": list(required), **dict(more)}
    return {"name": name, "parameters": schema}


def tagged(kind, **properties):
    properties = {"kind": {"const": kind}, **properties}
    return {"type": "object", "properties": properties, "required": list(properties)}


NODE = {"$ref": "#/$defs/node"}
TREE = {
    "anyOf": [
        tagged("leaf", value={"type": "number"}),
        tagged("list", items={"type": "array", "items": NODE}),
    ]
}
TOOLS = [
    tool("tide", ["port"], port=STRING, days=INTEGER, unit={"enum": ["m", 'f"t', 3, None]}),
    tool("tide_now"),
    tool("潮汐", 港口={"type": ["string", "null"], "minLength": 1, "maxLength": 5}, точно={"type": "boolean"}),
    tool("tree", ["root"], {"$defs": {"node": TREE}}, root=NODE),
    tool(
        "plot.xy",
        at={"type": "array", "prefixItems": [INTEGER, STRING], "items": False, "minItems": 2},
        tags={"type": "array", "items": STRING, "minItems": 1, "maxItems": 3},
    ),
    tool("env", (), {"additionalProperties": STRING}, n=INTEGER, nice={"type": "boolean"}, data={}),
    "search",
]  # fmt: skip
OWN = Format("own", call="[CALL]$name[WITH]$arguments[/CALL]", reasoning="PONDER $text END OF PONDER\n", answer="[SAY]$text[/SAY]", ends=("[DONE]",))  # fmt: skip
FORMATS = [one for one in map(Format.named, Format.names()) if not (one.argument or one.takes_keywords or one.quote)]  # fmt: skip

A, B = {"properties": {"a": INTEGER}}, {"properties": {"b": STRING}, "required": ["b"]}
# A schema, values that fit it, and values that do not.
SCHEMAS = {
    "anything": ({}, [None, "a", [{"b": 1.5}]], []),
    "number": ({"type": "number"}, [0, -12, 0.25, 1e-300, 9.9e307, 10**300], ["1", True]),
    "integer": (INTEGER, [0, -7], [1.5, "1", None]),
    "length": ({**STRING, "minLength": 2, "maxLength": 3}, ["ab", "潮\n😀"], ["a", "abcd"]),
    "long": ({**STRING, "minLength": 1, "maxLength": 5000}, ["a" * 900], [""]),
    "enum": ({"enum": ["a", "ab", "\f", 1, [1], {"b": None}]}, ["a", "ab", "\f", 1, [1], {"b": None}], ["b", True]),
    "typed enum": ({**STRING, "enum": ["a", 1]}, ["a"], [1]),
    "const": ({"const": False}, [False], [0, True]),
    "types": ({"type": ["integer", "null"]}, [1, None], ["a"]),
    "array": ({"type": "array", "items": INTEGER, "minItems": 2, "maxItems": 3}, [[1, 2], [1, 2, 3]], [[1], [1] * 4, [1, "a"]]),
    "one item": ({"type": "array", "maxItems": 1}, [[], [1]], [[1, 2]]),
    "tuple": ({"type": "array", "prefixItems": [INTEGER, STRING], "items": False}, [[], [1], [1, "a"]], [["a"], [1, "a", 2]]),
    "open tuple": ({"type": "array", "prefixItems": [STRING], "items": INTEGER, "minItems": 3}, [["a", 1, 2], ["a", 1, 2, 3]], [["a", 1]]),
    "map": ({"type": "object", "additionalProperties": INTEGER}, [{}, {"a": 1, "b": 2}], [{"a": "b"}]),
    "map with listed keys": ({"type": "object", "additionalProperties": INTEGER, "propertyNames": {"enum": ["a", "b"]}}, [{"b": 1}], [{"c": 1}]),
    "allOf": ({"type": "object", "allOf": [A, B]}, [{"b": ""}, {"a": 1, "b": ""}], [{"a": 1}, {"b": "", "c": 1}]),
    "anyOf beside keys": ({"type": "object", "properties": {"a": INTEGER, "b": INTEGER}, "anyOf": [{"required": ["a"]}, {"required": ["b"]}]}, [{"a": 1}, {"b": 1}], [{}]),
    "oneOf": ({"oneOf": [tagged("a", n=INTEGER), tagged("ab", n=STRING)]}, [{"kind": "ab", "n": ""}], [{"kind": "a", "n": ""}]),
    "recursion": ({**NODE, "$defs": {"node": TREE}}, [{"kind": "list", "items": [{"kind": "leaf", "value": 1}]}], [{"kind": "list", "items": [1]}]),
    "forbidden key": ({"type": "object", "properties": {"a": False, "b": INTEGER}}, [{"b": 1}], [{"a": 1}]),
}  # fmt: skip
