"""A final answer as a value of the type that the caller asked for."""

import json
import re
from collections.abc import Mapping
from typing import Any

from .._core.json.reader import JSONReader
from .._core.json.repair import repair_json
from .._core.json.strings import JSONError
from .._core.results.repairs import GUESSES, MAX_DEPTH, Refusal, Repairs
from .._core.results.steps import Call
from .._core.tools.checking.faults import find_faults
from .._core.tools.checking.schema import prepare
from .._core.tools.defining.builders import Described, Rejected, build_at
from .._core.tools.defining.pytypes import TypeDescriber
from .._core.tools.fitting.convert import NO_VALUE, Converter, spelled_value
from .._core.tools.fitting.fit import fit_arguments
from .._core.tools.parameters import Parameters
from .._core.tools.wording import word_faults, word_rejection
from ._notes import note

# The first bracket opens a line or follows a colon or a fence, unlike that of `Not {"a": 1}.`
_OPENING = re.compile(r"(?:[^{\[]*(?:[\n:：`]|```json))?[ \t*]{0,80}(?=[{\[])")
_LINE_END = re.compile(r"[ \t\r`*.。]*(?:\n|\Z)")


class AnswerType:
    """`wanted` is a JSON Schema, or a type that a tool's parameter could have."""

    def __init__(self, wanted: Any, language: str = "en", strict: bool = False) -> None:
        self._schema, self._build = _described(wanted)
        self._shape = prepare(self._schema, by_pydantic=bool(self._build))
        self._parameters = Parameters("answer", self._schema, self if self._build else None)
        self._language, self._strict = language, strict

    def rule(self) -> str:
        schema = json.dumps(self._schema, ensure_ascii=False, default=str)
        return note(self._language, "answer_rule", schema)

    def read(self, answer: str, repairs: Repairs) -> Any:
        """Notes its guesses. Raises ValueError, with what does not fit in words for the model."""
        try:
            return self.build(self._fitted(answer, repairs))
        except Refusal as refusal:
            problems: Any = refusal.fields["problems"]
        except Rejected as rejected:
            problems = word_rejection(rejected)
        raise ValueError("; ".join(note(self._language, *one) for one in problems))

    def build(self, value: Any) -> Any:
        return build_at(("answer",), self._build, value)

    def _fitted(self, answer: str, repairs: Repairs) -> Any:
        try:
            value = repair_json(answer)
        except ValueError as error:
            if str not in self._shape.kinds:
                raise _refusal(("not_json", str(error))) from None
            return self._fitted_value(answer, answer)
        if isinstance(value, dict) and dict in self._shape.kinds:
            call = Call("answer", value, raw=answer)
            value = fit_arguments(self._parameters, call, None, repairs, MAX_DEPTH)
        else:
            value = self._fitted_value(value, answer)
        if not _is_sure(answer, value):
            repairs.add("loose_answer")
        if self._strict and GUESSES.intersection(repairs):
            raise _refusal(("needs_guess",))
        return value

    def _fitted_value(self, value: Any, text: str) -> Any:
        converter = Converter(MAX_DEPTH, len(text))
        value = converter.convert(value, self._shape, text)
        if faults := find_faults(value, self._shape, converter.verdicts):
            named = ((what, ("answer", *path), shape, got) for what, path, shape, got in faults)
            raise _refusal(*word_faults(tuple(named)))
        return value


def _refusal(*problems: tuple[str, ...]) -> Refusal:
    return Refusal("bad_answer", problems=problems)


def _is_sure(answer: str, value: object) -> bool:
    """Whether the answer is its value, spells it, or sets it apart from the words around it."""
    unfenced = answer.strip("`").removeprefix("json")
    if value == answer or spelled_value(unfenced, MAX_DEPTH) is not NO_VALUE:
        return True
    opening = _OPENING.match(answer)
    if not opening:
        return False
    reader = JSONReader(answer, MAX_DEPTH, words=True)
    try:
        _, end = reader.read(opening.end())
    except JSONError:
        return False
    return GUESSES.isdisjoint(reader.repairs) and _LINE_END.match(answer, end) is not None


def _described(wanted: Any) -> Described:
    if isinstance(wanted, Mapping):
        return dict(wanted), None
    types = TypeDescriber()
    schema, build = types.describe(wanted)
    if not schema:
        raise TypeError(
            "answer_type must be a dataclass, a TypedDict, a pydantic model or a JSON Schema, "
            f"not {wanted!r:.60}"
        )
    return {**schema, "$defs": types.definitions} if types.definitions else schema, build
