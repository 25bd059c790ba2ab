"""Turning a call's input into the keyword arguments that its tool takes."""

from typing import Any, TypeVar

from ...results.repairs import Refusal, Repairs
from ...results.steps import Call, Input
from ..checking.faults import Faults, Verdicts, find_faults
from ..checking.schema import ANYTHING, NULL
from ..defining.builders import Rejected, build_at
from ..parameters import Builder, Misplaced, Parameters
from ..wording import HINT_SHARE, signature, word_faults, word_rejection
from .convert import Arguments, Converter
from .placing import ONE_VALUE, Placer

_Copied = TypeVar("_Copied", bound=dict[str, Any] | list[Any])


def fit_arguments(
    parameters: Parameters,
    call: Call,
    written: Arguments | None,
    repairs: Repairs,
    max_depth: int,
) -> dict[str, Any]:
    """`written` holds the arguments one by one, where the call's syntax gave them so."""
    if (arguments := _plain_arguments(parameters, call.input, written)) is not None:
        return arguments
    if not written and type(call.input) is dict:
        if not find_faults(call.input, parameters.shape, Verdicts()):
            return copy_json(call.input)
    placer = Placer(parameters, call, repairs, max_depth)
    try:
        placed = placer.place(written)
    except Misplaced as misplaced:
        raise _bad_arguments(parameters, (), misplaced.args) from None
    values = _values_of(placed, parameters, repairs)
    converter = Converter(max_depth, len(call.raw))
    fitted: dict[str, Any] = converter.convert(values, parameters.shape, placed)
    if faults := find_faults(fitted, parameters.shape, converter.verdicts):
        raise _bad_arguments(parameters, faults)
    if fitted is not values:
        repairs.add("converted")
        if placer.values_are_literals and _has_object_as_text(placed, fitted):
            repairs.add("object_as_text")
    return copy_json(fitted)


def _plain_arguments(
    parameters: Parameters, given: Input, written: Arguments | None
) -> dict[Any, Any] | None:
    """The usual call, in which each value is valid by its type alone. None for any other."""
    arguments: dict[Any, Any]
    if written:
        arguments = {key: value for key, (value, _) in written.items()}
    elif type(given) is dict:
        arguments = given.copy()
    elif type(given) is str and ONE_VALUE.fullmatch(given) and not parameters.takes_only_a_list:
        arguments = {parameters.target: given}
    else:
        return None
    if (plain := parameters.plain) is None:
        return None
    for key, value in arguments.items():
        if key not in plain or type(value) not in plain[key] or value == "null":
            return None
    for key in parameters.required:
        if key not in arguments:
            return None
    return arguments


def try_building(parameters: Parameters, builder: Builder, arguments: dict[str, Any]) -> None:
    """Refuse what the tool's own types and validators refuse. They may change what they get."""
    try:
        build_at((), builder.build, copy_json(arguments))
    except Rejected as rejected:
        raise _bad_arguments(parameters, (), *word_rejection(rejected)) from None


def _values_of(placed: Arguments, parameters: Parameters, repairs: Repairs) -> dict[Any, Any]:
    """`null` with no quotes is that word only for a parameter that takes a string and no null."""
    values = {}
    for key, (value, text) in placed.items():
        values[key] = value
        if text == "null" == value:
            kinds = parameters.known.get(str(key), ANYTHING).kinds
            if NULL in kinds or str not in kinds:
                values[key] = None
                repairs.add("converted")
    return values


def _has_object_as_text(given: Arguments, fitted: dict[Any, Any]) -> bool:
    for key, (value, text) in given.items():
        if type(value) in (dict, list) and fitted[key] in (text, [text]):
            return True
    return False


def copy_json(value: _Copied) -> _Copied:
    """A tool may change its arguments; the call's input stays as read."""
    copy: Any = value.copy()
    for key, member in copy.items() if type(copy) is dict else enumerate(copy):
        if type(member) is dict or type(member) is list:
            copy[key] = copy_json(member)
    return copy  # type: ignore[no-any-return]


def _bad_arguments(parameters: Parameters, faults: Faults, *problems: tuple[str, ...]) -> Refusal:
    shown = signature(parameters, HINT_SHARE)
    return Refusal("bad_arguments", problems=[*problems, *word_faults(faults)], signature=shown)
