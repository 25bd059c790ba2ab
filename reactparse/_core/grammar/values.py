"""GBNF for the JSON values that fit a plain schema, with keys in the schema's order.

A schema that holds itself is written out level by level, as deep as the parser reads.
"""

import json
import re
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from .gbnf import (
    CONTROL_CHARACTERS,
    WHITE_SPACE,
    RuleBook,
    gbnf_class,
    gbnf_text,
    in_turn,
    maybe,
    repeated,
)
from .schemas import ANY_VALUE, PLAIN_WORDS, object_schema

_UNESCAPED = r'[^"\\\x00-\x1f]'
# No \b or \f, which are more often a backslash that was not escaped, and no half of a surrogate.
_JSON_ESCAPE = (
    r'"\\" (["\\/nrt] | "u" ([0-9a-cefA-CEF] {hex}{{3}} | [dD] [0-7] {hex}{{2}}'
    r' | [dD] [89abAB] {hex}{{2}} "\\u" [dD] [c-fC-F] {hex}{{2}}))'
).format(hex="[0-9a-fA-F]")
_BY_NUMBER = {r"\b": r"\u0008", r"\f": r"\u000c"}
# Below 1e308, so that every number is a float's.
_JSON_INTEGER = '"-"? ("0" | [1-9] [0-9]{0,307})'
_JSON_EXPONENT = (
    '"-"? [0-9] ("." [0-9]+)? [eE] ("-" [0-9]{1,3} | "+"? ([0-2]? [0-9]{1,2} | "30" [0-7]))'
)
_JSON_SPACE = r'(" " | "\n" [ \t]{0,40})?'
_NEEDS_ESCAPE = '"\\' + CONTROL_CHARACTERS
_EVERY_TYPE = {
    "anyOf": [
        object_schema({}, (), ANY_VALUE),
        {"type": "array", "items": ANY_VALUE},
        {"type": "string"},
        {"type": "number"},
        {"enum": [True, False, None]},
    ]
}


class ValueRules:
    """Each method gives a rule's name, or "" if no value fits."""

    def __init__(self, book: RuleBook, definitions: dict[str, Any]) -> None:
        self._book, self._definitions = book, definitions
        self._known: dict[tuple[int, int], tuple[str, object]] = {}  # holds a schema, for its id
        self.space = book.add("space", _JSON_SPACE)
        self._comma = f'"," {self.space}'
        self._escape = book.add("escape", _JSON_ESCAPE)
        self._rest_of_string = rf'{_UNESCAPED}* ({self._escape} {_UNESCAPED}*)* "\""'

    def value(self, schema: Any, depth: int) -> str:
        """`depth` is how many objects and arrays may still open inside one another."""
        if schema is False:
            return ""
        if schema is True or not schema:
            schema = _EVERY_TYPE
        elif "$ref" in schema:
            schema = self._definitions[schema["$ref"].rpartition("/")[2]]
        if (id(schema), depth) not in self._known:
            self._known[id(schema), depth] = self._rule(schema, depth), schema
        return self._known[id(schema), depth][0]

    def _rule(self, schema: dict[str, Any], depth: int) -> str:
        add, kind = self._book.add, schema.get("type")
        if "anyOf" in schema:
            return add("value", *[self.value(option, depth) for option in schema["anyOf"]])
        if "enum" in schema:
            return add("choice", *map(_constant, schema["enum"]))
        if schema is PLAIN_WORDS:  # not blank, and no object inside a string
            first = gbnf_class(_NEEDS_ESCAPE + WHITE_SPACE + "{", negated=True)
            return add("string", rf'"\"" ({first} | "\\" ["\\]) {self._rest_of_string}')
        if kind == "string":
            return self._string(schema.get("minLength", 0), schema.get("maxLength"))
        if kind in ("object", "array"):
            inside = self._object if kind == "object" else self._array
            return inside(schema, depth - 1) if depth > 0 else ""
        integer = add("integer", _JSON_INTEGER)
        if kind == "integer":
            return integer
        return add("number", f'{integer} ("." [0-9]+)?', _JSON_EXPONENT)

    def _string(self, least: int = 0, most: int | None = None) -> str:
        counted = repeated(f"{_UNESCAPED} | {self._escape}", least, least if most is None else most)
        rest = self._rest_of_string if most is None else r'"\""'
        return self._book.add("string", in_turn(r'"\""', counted, rest))

    def _object(self, schema: dict[str, Any], depth: int) -> str:
        """Built from the last key to the first, so that each key adds the same few rules.

        `members` is one or more of those from this key on, and `join` says if one must come.
        """
        required, members, join = set(schema["required"]), "", maybe
        if other := self.value(schema["additionalProperties"], depth):
            member = self._member(self._key_other_than(schema["properties"]), other)
            members = self._book.add("members", f"{member} ({self._comma} {member})*")
        for key, wanted in reversed(schema["properties"].items()):
            if value := self.value(wanted, depth):
                later = members and join(self._comma, members)
                with_key = in_turn(self._member(_constant(key), value), later)
                members = self._book.add("members", with_key, "" if key in required else members)
                join = in_turn if key in required else join
            elif key in required:
                return ""
        return self._enclosed("{}", members, may_be_empty=not required)

    def _member(self, key: str, value: str) -> str:
        return self._book.add("member", f'{key} ":" " "? {value}')

    def _key_other_than(self, names: Iterable[str]) -> str:
        """A named key must not come as another, with a value of that one's type."""
        if not names:
            return self._string()
        return r'"\"" ' + self._rest_of_key(sorted(names))

    def _rest_of_key(self, rests: list[str]) -> str:
        """It parts from the `rests` at a plain character, since an escape could spell one."""
        groups = {
            first: [rest[1:] for rest in group]
            for first, group in groupby(filter(None, rests), lambda rest: rest[0])
            if first not in _NEEDS_ESCAPE
        }
        options = [f"{gbnf_text(one)} {self._rest_of_key(groups[one])}" for one in groups]
        parted = gbnf_class([*groups, *_NEEDS_ESCAPE], negated=True)
        ending = self._book.add("key", self._rest_of_string)
        return self._book.add("key", f"{parted} {ending}", *options, r'"\""' * ("" not in rests))

    def _array(self, schema: dict[str, Any], depth: int) -> str:
        least, most = schema.get("minItems", 0), schema.get("maxItems")
        first = [self.value(item, depth) for item in schema.get("prefixItems", ())]
        rest = self.value(schema.get("items", False), depth)
        if "" in first:
            first, rest = first[: first.index("")], ""
        if len(first) < least and not rest:
            return ""
        items = ""
        if rest:
            more = max(0, least - len(first) - 1), most and most - len(first) - 1
            items = in_turn(rest, repeated(f"{self._comma} {rest}", *more))
        for count, item in reversed(list(enumerate(first, 1))):
            join = in_turn if count < least else maybe
            items = self._book.add("items", in_turn(item, items and join(self._comma, items)))
        return self._enclosed("[]", items, may_be_empty=not least)

    def _enclosed(self, brackets: str, inside: str, may_be_empty: bool) -> str:
        join = maybe if may_be_empty else in_turn
        inside = inside and join(self.space, inside, self.space)
        kind = "object" if brackets == "{}" else "array"
        return self._book.add(kind, in_turn(f'"{brackets[0]}"', inside, f'"{brackets[1]}"'))


def _constant(value: Any) -> str:
    written = json.dumps(value, ensure_ascii=False)
    return gbnf_text(re.sub(r"\\.", lambda one: _BY_NUMBER.get(one[0], one[0]), written))
