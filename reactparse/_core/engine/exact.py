"""Telling whether tools and options are the same as before, where `==` is too lax.

To `==`, 1 is True and 1.0, and the order of keys is nothing. But {"const": 0} is not
{"const": false}, and the order of `properties` decides where positional arguments go.
"""

from types import MethodType
from typing import Any


def exactly(value: Any, key: object = None) -> Any:
    """Stands left of `==` for the value. Only what `==` gets wrong is wrapped: the rest is fast."""
    kind = type(value)
    if kind is list or kind is tuple:
        return kind(map(exactly, value))
    if kind is dict:
        members = {name: exactly(member, name) for name, member in value.items()}
        return _InOrder(members) if key == "properties" and len(members) > 1 else members
    if kind in (bool, int, float):
        return _SameNumber(value)
    if kind in (str, MethodType) or kind.__eq__ is object.__eq__:  # type: ignore[comparison-overlap]
        return value
    return _SameObject(value)


class _SameNumber:
    __slots__ = ("_number",)

    def __init__(self, number: float) -> None:
        self._number = number

    def __eq__(self, other: object) -> bool:
        number = self._number
        return other is number or (type(other) is type(number) and other == number)


class _InOrder:
    __slots__ = ("_keys", "_members")

    def __init__(self, members: dict[Any, Any]) -> None:
        self._members, self._keys = members, list(members)

    def __eq__(self, other: Any) -> bool:
        return bool(self._members == other and self._keys == [*other])


class _SameObject:
    """A `Tool`, or an SDK's object. Its repr shows the types and the order of what it holds."""

    __slots__ = ("_object", "_shown")

    def __init__(self, held: object) -> None:
        self._object, self._shown = held, ""

    def __eq__(self, other: object) -> bool:
        if other is self._object:
            return True
        if other != self._object:
            return False
        self._shown = self._shown or repr(self._object)
        return repr(other) == self._shown
