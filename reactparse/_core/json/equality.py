"""When two values are the same as JSON: 1 is 1.0 but not True, and keys have no order."""

from collections.abc import Hashable, Mapping
from enum import Enum


def fingerprint(value: object) -> Hashable:
    """Equal for such values. Numbers become text, as their hashes can be made to collide."""
    if type(value) is str:
        return repr(value)
    if type(value) is int or (type(value) is float and value.is_integer()):
        return hex(int(value))
    if isinstance(value, (dict, Mapping)):
        return frozenset(zip(value, map(fingerprint, value.values()), strict=True))
    if isinstance(value, (list, tuple)):
        return tuple(map(fingerprint, value))
    # A schema that is written in Python may list an enum's members.
    return fingerprint(value.value) if isinstance(value, Enum) else repr(value)
