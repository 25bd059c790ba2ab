"""What each key of a JSON step is for, and the usual step: a name, then its input."""

import re

from ..json.valid import read_valid
from ..results.steps import Input
from ..syntax.steps import STEP_KEYS
from ..text.memo import Memo
from ..text.patterns import lazy
from .settings import Settings

_KEY_ROLES = {
    key: (role, place) for role, keys in STEP_KEYS.items() for place, key in enumerate(keys.split())
}
_KEY_NOISE = str.maketrans("", "", "_ -")
NO_ROLE = ("", 99)


def fold_key(key: str) -> str:
    return key.lower().translate(_KEY_NOISE)


# A key's role, and its place among the keys of that role.
ROLE_OF_KEY = Memo(lambda key: _KEY_ROLES.get(fold_key(key), NO_ROLE))
USUAL_STEP = lazy(r'\{\s*"(\w+)": ?"([\w. -]{1,99})",\s*"(\w+)": ?')
_STEP_END = lazy(r"\s*\}")


def read_usual_step(head: re.Match[str], settings: Settings) -> tuple[Input, str, int] | None:
    """The input, its text and the step's end, if USUAL_STEP's two keys are all that it has."""
    text, pos = head.string, head.end()
    name_key, written, input_key = head.groups()
    role, name = ROLE_OF_KEY[name_key][0], settings.names[written]
    if ROLE_OF_KEY[input_key][0] != "input" or settings.max_depth < 2:
        return None
    if role == "name":
        if not name.is_plain or input_key == "input":
            return None
    elif (role != "action" and role != "tool") or not (name.is_plain or name.finish):
        return None
    found = read_valid(text, pos, settings.max_depth - 1)
    if not found or not (closer := _STEP_END.match(text, found[1])):
        return None
    value = found[0]
    if type(value) is not dict and (type(value) is not str or "{" in value):
        return None
    return value, text[pos : found[1]], closer.end()
