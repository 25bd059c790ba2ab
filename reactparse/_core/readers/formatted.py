"""Calls that follow the parser's format to the letter. Any other text is for tolerant readers."""

import json
import re
from typing import Any

from ..json.strings import JSONError
from ..json.valid import read_valid
from ..lexer.marks import Mark
from ..results.repairs import LimitReached, Refusal, Repairs
from ..syntax.outline import Outline
from ..text.patterns import skip_space
from .calls import read_bracket
from .candidates import Candidate, Written
from .raw_values import Mismatch, read_raw_arguments
from .source import Source

_PYTHON_SPELLINGS = {"quote_style", "python_literal"}
_KEYS_OF_NO_MEANING = {"id", "tool_call_id"}
_BESIDE_A_QUOTE = {"bare_key", *_PYTHON_SPELLINGS}


def read_formatted(source: Source, mark: Mark) -> Candidate | None:
    outline = source.settings.outline
    return formatted_calls(source, outline, mark.start) if outline else None


def formatted_calls(source: Source, outline: Outline, start: int) -> Candidate | None:
    """calls = start? call (between call)* end?, as far as the text has them."""
    text = source.text
    calls: list[Written] = []
    opened = outline.start.match(text, start)
    pos = end = opened.end() if opened else start
    try:
        while head := outline.head.match(text, pos):
            call, end = _formatted_call(source, outline, head)
            calls.append(call)
            between = outline.between.match(text, end)
            if not between or (outline.is_bare and not outline.is_list):
                break
            pos = between.end()
    except Mismatch:
        pass
    closer = outline.end.match(text, end)
    if not calls or (outline.is_list and not (opened and closer)):
        return None
    end = closer.end() if closer else end
    ends_by_itself = outline.is_closed or not outline.format.argument
    closed = ends_by_itself or bool(closer and closer[0]) or source.tokens.after(text, end)[1]
    form = "json" if outline.holds_object else "bracket" if outline.is_list else "tags"
    candidate = Candidate(form if outline.is_bare else "tags", calls, end, bool(closed), Repairs())
    candidate.start, candidate.is_list = skip_space(text, start), outline.is_list
    return candidate


def _formatted_call(source: Source, outline: Outline, head: re.Match[str]) -> tuple[Written, int]:
    text, format, pos = source.text, outline.format, head.end()
    source.count_marks()
    call = Written(head.groupdict().get("name", ""), "", (0, 0))
    if format.argument:
        call.arguments, end = read_raw_arguments(source, outline, call.name, pos)
        call.value = {str(key): member[0] for key, member in call.arguments.items()}
    elif format.takes_keywords:
        call.value, end = _keywords(source, pos)
    else:
        pos = skip_space(text, pos)
        read = _quoted_object if format.quote else _json_object
        call.value, end = read(source, pos)
    call.raw = text[pos:end].strip()
    if outline.holds_object:
        _open_step(call, format.keys)
    tail = outline.tail.match(text, end)
    if not tail or tail.groupdict().get("name", call.name) != call.name:
        raise Mismatch
    call.span = skip_space(text, head.start()), end
    return call, tail.end()


def _json_object(source: Source, pos: int) -> tuple[dict[str, Any], int]:
    text = source.text
    found = text.startswith("{", pos) and read_valid(text, pos, source.settings.max_depth)
    if not found:
        raise Mismatch
    source.spend(found[1] - pos)
    return found


def _open_step(call: Written, keys: tuple[str, ...]) -> None:
    """The call's value is a JSON step: take the name and the arguments out of it."""
    step: Any = call.value
    if keys and step.keys() - _KEYS_OF_NO_MEANING == set(keys):
        name, arguments = step[keys[0]], step[keys[1]]
    elif not keys and len(step) == 1:
        [(name, arguments)] = step.items()
    else:
        raise Mismatch
    if type(name) is not str or type(arguments) is not dict or call.name not in ("", name):
        raise Mismatch
    call.name, call.value, call.raw = name, arguments, _member_text(call.raw, arguments)


def _member_text(step: str, arguments: dict[str, Any]) -> str:
    """The text of the step's one member that is an object. Only the decoder knows its end."""
    start = step.index("{", 1)
    found = read_valid(step, start, len(step))
    return step[start : found[1]] if found and found[0] == arguments else json.dumps(arguments)


def _keywords(source: Source, pos: int) -> tuple[dict[str, Any], int]:
    """Python's keyword arguments, whose round bracket has just opened."""
    try:
        end, arguments, repairs = read_bracket(source, pos - 1)
    except LimitReached:
        raise
    except Refusal:
        raise Mismatch from None
    if arguments is None or 0 in arguments or not _PYTHON_SPELLINGS.issuperset(repairs):
        raise Mismatch
    return {str(key): member[0] for key, member in arguments.items()}, end - 1


def _quoted_object(source: Source, pos: int) -> tuple[dict[str, Any], int]:
    """An object with bare keys, and raw text between quote tokens."""
    try:
        value, end, repairs = source.read_json(pos)
    except JSONError:
        raise Mismatch from None
    if type(value) is not dict or not _BESIDE_A_QUOTE.issuperset(repairs):
        raise Mismatch
    return value, end
