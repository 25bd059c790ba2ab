"""Finding what a `$ref` names inside its own document: a pointer, an anchor or an `$id`."""

import urllib.parse
from collections.abc import Iterator, Mapping
from typing import Any

_HOLDS_DATA = ("enum", "const", "default", "examples")
_HOLDS_NAMED_SCHEMAS = (
    "properties",
    "patternProperties",
    "dependentSchemas",
    "$defs",
    "definitions",
)


class References:
    """An index of one document. Nothing is ever fetched."""

    def __init__(self, root: Mapping[str, Any]) -> None:
        self._bases: dict[int, str] = {}  # by the id() of a schema
        self._named: dict[str, Any] = {"": root}
        pending = [(root, "")]
        while pending:
            schema, base = pending.pop()
            if id(schema) not in self._bases:
                base = self._bases[id(schema)] = self._enter(schema, base)
                pending += [(inner, base) for inner in _subschemas(schema)]

    def _enter(self, schema: Mapping[str, Any], base: str) -> str:
        """Record the names that a schema gives itself. Returns its base address."""
        anchors = [schema.get("$anchor"), schema.get("$dynamicAnchor")]
        if isinstance(own := schema.get("$id", schema.get("id")), str):
            address, _, anchor = own.partition("#")
            base = _absolute(base, address)
            self._named.setdefault(base, schema)
            anchors.append(anchor)
        for name in anchors:
            if name and isinstance(name, str):
                self._named.setdefault(f"{base}#{name}", schema)
        return base

    def target(self, schema: Mapping[str, Any]) -> Any:
        """What the schema's `$ref` names; None if that is not in the document."""
        address, _, fragment = str(schema["$ref"]).partition("#")
        address = _absolute(self._bases.get(id(schema), ""), address)
        fragment = urllib.parse.unquote(fragment)
        if fragment and fragment[0] != "/":
            return self._named.get(f"{address}#{fragment}")
        found = self._named.get(address)
        for step in fragment.split("/")[1:]:
            if isinstance(found, (list, tuple)):
                found = {str(place): item for place, item in enumerate(found)}
            key = step.replace("~1", "/").replace("~0", "~")
            found = found.get(key) if isinstance(found, Mapping) else None
        return found


def _subschemas(schema: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    for keyword, held in schema.items():
        if isinstance(held, str) or keyword in _HOLDS_DATA:
            continue
        if keyword in _HOLDS_NAMED_SCHEMAS and isinstance(held, Mapping):
            held = list(held.values())
        for inner in held if isinstance(held, (list, tuple)) else (held,):
            if isinstance(inner, Mapping):
                yield inner


def _absolute(base: str, address: str) -> str:
    if not base or not address:
        return base or address
    try:
        return urllib.parse.urljoin(base, address)
    except ValueError:
        return address
