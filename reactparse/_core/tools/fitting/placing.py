"""Deciding which parameter each part of a call's input goes to."""

from contextlib import suppress
from typing import Any

from ...json.reader import JSONReader
from ...json.strings import JSONError
from ...results.repairs import Repairs
from ...results.steps import Call
from ...text.patterns import lazy
from ..parameters import Parameters, names_a_document, unplaced
from .convert import Arguments, spelled_value
from .splitting import Splitter

_WRAPPERS = ("arguments", "input", "parameters", "properties")
# Arguments written as `name=literal`, rather than in tags.
_OPENS_WITH_KEYWORD = lazy(r"\s*[\w\\-]{1,128}\s*=")
# A text that opens with no quote, and has no sign with which an argument is named.
ONE_VALUE = lazy(r"(?s)(?!.*--)\w[^=:：<]*")
# Without one of these, a text is not cut into pieces.
_MAY_HOLD_SEVERAL = lazy("[=:：,，]")
# A name in a tag, as a flag, or marked up before its value.
_KEY_BELOW = lazy(r"\n(\w{1,64})(?:: |=)")
_AS_A_KEY = lazy(r"""<(\w+)>|--(\w+)[ =]|[*`("](\w+)[*`"\\]{0,2}[:=]""")


class Placer:
    def __init__(
        self, parameters: Parameters, call: Call, repairs: Repairs, max_depth: int
    ) -> None:
        self._parameters, self._call = parameters, call
        self._repairs, self._max_depth = repairs, max_depth
        # False where each value is plain text, which only looks like an object or an array.
        self.values_are_literals = True

    def place(self, written: Arguments | None) -> Arguments:
        value, raw = self._call.input, self._call.raw
        by_name = isinstance(value, dict) and 0 not in (written or ())
        if written and (by_name or self._parameters.names.issuperset(written)):
            self.values_are_literals = bool(_OPENS_WITH_KEYWORD.match(raw))
            inner = self._unwrapped(written)
            return written if inner is None else inner
        if isinstance(value, dict):
            return self._object(value, raw)
        if isinstance(value, list):
            return self._array(value, raw)
        return self._listed(written) if written else self._text(value, raw)

    def _object(self, value: dict[str, Any], raw: str) -> Arguments:
        """An object holds the arguments, unless it names none and is itself the one argument."""
        if raw.startswith(("'", '"')):  # a string held it
            with suppress(JSONError):
                raw = JSONReader(raw, self._max_depth).read(0)[0]
        members = self._members(value, raw)
        if (inner := self._unwrapped(members)) is not None:
            return inner
        target = self._parameters.target
        if not (target and self._is_one_argument(value)):
            return members
        self.values_are_literals = target != "tool_input"  # which is all that the model wrote
        return {target: (value, raw)}

    def _is_one_argument(self, value: dict[str, Any]) -> bool:
        parameters = self._parameters
        if not value or any(key in parameters.known for key in value):
            return False
        others = all(map(parameters.takes_other, value))
        if parameters.target_is(dict):
            return bool(parameters.required) or not others
        words = sum(isinstance(member, str) for member in value.values())
        misnamed = len(value) == words == 1 and parameters.target != "tool_input"
        document = not words or names_a_document(parameters.target)
        only_text = parameters.target_is(str) and len(parameters.known) == 1
        return only_text and document and not misnamed and not others

    def _unwrapped(self, given: Arguments) -> Arguments | None:
        """The arguments, if they all stand inside one such as `arguments` that the tool lacks."""
        parameters = self._parameters
        name = next(iter(given)) if len(given) == 1 else None
        if not isinstance(name, str) or name not in _WRAPPERS or name in parameters.known:
            return None
        if parameters.takes_other(name) and {name}.issuperset(parameters.required):
            return None
        inner, text = given[name]
        if isinstance(inner, str):
            if parameters.target_is(str) and not inner.lstrip().startswith(("{", "[")):
                self._repairs.add("nested_arguments")
                return self._text(inner, inner)
            inner, text = spelled_value(inner, self._max_depth), inner
        if not isinstance(inner, dict) or (inner and parameters.known.keys().isdisjoint(inner)):
            return None
        self._repairs.add("nested_arguments")
        self.values_are_literals = True
        return self._members(inner, text)

    def _members(self, value: dict[str, Any], raw: str) -> Arguments:
        """With their texts where needed, so that a string parameter gets 1.10 and not 1.1."""
        known = self._parameters.known
        needed = any(
            not isinstance(member, str)
            and (key not in known or type(member) not in known[key].plain)
            for key, member in value.items()
        )
        texts = _member_texts(value, raw, self._max_depth) if needed else {}
        return {key: (member, texts.get(key, "")) for key, member in value.items()}

    def _array(self, value: list[Any], raw: str) -> Arguments:
        parameters = self._parameters
        count, target = len(parameters.known), parameters.target
        takes_list = list in parameters.target_shape.kinds
        if target and (takes_list or count == 1 or len(value) > count):
            self.values_are_literals = not names_a_document(target)
            return {target: (value, raw)}
        if value and parameters.target_is(str):
            self._repairs.add("spread_array", raw)
        return self._in_order({place: (item, "") for place, item in enumerate(value)})

    def _text(self, value: str, raw: str) -> Arguments:
        parameters = self._parameters
        if not value:
            empty = raw.strip() in ('""', "''") and parameters.target_is(str)
            return {str(parameters.target): ("", "")} if empty else {}
        if _MAY_HOLD_SEVERAL.search(value) or len(parameters.required) > 1:
            splitter = Splitter(parameters, value, raw, self._max_depth)
            several = splitter.split()
            self._repairs.update(splitter.repairs)
            if several:
                self.values_are_literals = splitter.values_are_literals
                return self._listed(several)
        if (key := _AS_A_KEY.search(value, 0, 40)) and key[key.lastindex or 0] in parameters.known:
            if key.start() == 0 or not names_a_document(parameters.target):
                self._repairs.add("arguments_as_text", value)
        names_below = (line[1] for line in _KEY_BELOW.finditer(value))
        if not names_a_document(parameters.target) and not parameters.names.isdisjoint(names_below):
            self._repairs.add("arguments_as_text", value)  # "/data⏎dry_run: true"
        if parameters.target or parameters.required:
            return self._listed({0: (value, raw)})
        raise unplaced(value)

    def _listed(self, given: Arguments) -> Arguments:
        target = self._parameters.target
        if target and all(isinstance(key, int) for key in given):
            if len(given) == 1:
                return {target: given[0]}
            if self._parameters.takes_only_a_list:
                return {target: ([item for item, _ in given.values()], "")}
        return self._in_order(given)

    def _in_order(self, given: Arguments) -> Arguments:
        by_place = dict(enumerate(self._parameters.known))
        placed: Arguments = {}
        for key, (value, text) in given.items():
            name = key if isinstance(key, str) else by_place.get(key)
            if name is None or name in placed:
                raise unplaced(value)
            placed[name] = value, text
        return placed


def _member_texts(value: dict[str, Any], raw: str, max_depth: int) -> dict[str, str]:
    again, places = JSONReader(raw, max_depth).locate(max(0, raw.find("{")))
    return {key: raw[slice(*places[key])] for key in value} if again == value else {}
