"""Judging a candidate: its names, its placeholders and its arguments."""

from ..lexer.leaks import token_at_edge
from ..lexer.tokens import Tokens
from ..readers.candidates import ASIDE, EXPLICIT, Candidate, Written
from ..readers.settings import Settings
from ..readers.values import answer_key, answer_text, held_object, keyword_answer, text_input
from ..results.repairs import LimitReached, Refusal, Repairs
from ..results.steps import Call, Input
from ..syntax.dialects import ANSWER_PLACEHOLDERS, INPUT_PLACEHOLDERS
from ..syntax.steps import ANSWER_KEYS
from ..text.patterns import lazy
from ..tools.names import has_blank, is_placeholder
from .intent import identity

_BLANK_TO_FILL = lazy(r"<[a-z][a-z_ -]{2,30}>|\.\.\.|…")
_EXPRESSION = lazy(r"[a-z_][\w.]*[(\[].*[)\]]")


def decide(candidate: Candidate, settings: Settings) -> bool:
    """Leave the candidate with `calls`, an `answer` or a `failure`. False if it has no action."""
    candidate.calls, candidate.distinct = [], []
    try:
        if candidate.written:
            _resolve(candidate, settings)
            candidate.distinct = _distinct(candidate)
        elif candidate.answer is not None:
            candidate.answer = _checked_answer(candidate.answer)
    except LimitReached:
        raise
    except Refusal as refusal:
        candidate.calls, candidate.answer = [], None
        candidate.failure = refusal.with_traceback(None)
    return bool(candidate.calls or candidate.answer or candidate.failure)


def _distinct(candidate: Candidate) -> list[Call]:
    """A list says by itself how often a call is meant."""
    if candidate.is_list and len(candidate.calls) > 1:
        return list({identity(call): call for call in candidate.calls}.values())
    return candidate.calls[:]


def _checked_answer(answer: str) -> str:
    answer = answer.strip()
    if not answer:
        raise Refusal("malformed", "no_answer")
    if is_placeholder(answer, ANSWER_PLACEHOLDERS):
        raise Refusal("template_echo")
    return answer


def _resolve(candidate: Candidate, settings: Settings) -> None:
    """The calls up to the first that is none, or the answer if the first is a finish."""
    calls, repairs = candidate.calls, candidate.repairs
    for written in candidate.written:
        name = settings.names[written.name]
        if name.is_plain:
            calls.append(_call(name.tool, written, candidate, settings))
        elif candidate.format == "rule" and written.value is not None and not settings.tools:
            calls.append(_call(written.name, written, candidate, settings))
        elif not (name.finish or name.nothing):
            name.check()
            repairs.update(dict.fromkeys(name.repairs, written.name))
            calls.append(_call(name.tool, written, candidate, settings))
        elif calls:
            break
        elif name.finish:
            candidate.answer = _checked_answer(_answer_in(written, settings, repairs))
            candidate.end = candidate.end if written is candidate.written[-1] else written.span[1]
            return
        elif candidate.format == "tags":
            raise Refusal("malformed", "no_name")
        else:
            return
        if len(calls) == settings.max_calls:
            break
    if len(calls) < len(candidate.written):
        candidate.end = calls[-1].span[1]


def _call(tool: str, written: Written, candidate: Candidate, settings: Settings) -> Call:
    value, tools = written.value, settings.tools
    if candidate.below and tools and written is candidate.written[-1]:
        body, end = candidate.below
        if (given := written.arguments) is not None and (key := tools.missing_string(tool, given)):
            written.arguments = {**given, key: (body, "")}
            written.span, candidate.end = (written.span[0], end), end
    if value is None:
        value = _input_of(written, settings.max_depth, candidate.repairs)
    if type(value) is str and is_placeholder(value, INPUT_PLACEHOLDERS):
        raise Refusal("template_echo")
    if _is_in_prose(candidate) and has_blank(value, _BLANK_TO_FILL):
        raise Refusal("template_echo")
    weigh_values(settings.lexer.tokens, value, written.raw, candidate.repairs)
    call = Call(tool, value)
    call.raw = written.raw
    call.span = written.span
    if tools:
        tools.fit(call, written.arguments, candidate.repairs)
    return call


def _is_in_prose(candidate: Candidate) -> bool:
    beside_prose = "unlabelled_call" in candidate.repairs or "talked_about" in candidate.repairs
    return candidate.rank == ASIDE or (beside_prose and candidate.rank != EXPLICIT)


def _may_be_no_value(text: str) -> bool:
    return "<" in text or "[" in text or text.startswith(("{", "."))


def weigh_values(tokens: Tokens, value: object, raw: str, repairs: Repairs, key: str = "") -> None:
    """A string at any depth may be a blank, or have a token stuck to it.

    A blank is like `<file_path>`, or is its own `key` in angle brackets. A string that is spelt
    with escapes in the `raw` input is no token.
    """
    if isinstance(value, dict):
        for name, member in value.items():
            weigh_values(tokens, member, raw, repairs, name)
    elif isinstance(value, list):
        for member in value:
            weigh_values(tokens, member, raw, repairs, key)
    elif isinstance(value, str) and _may_be_no_value(value):
        if has_blank(value) or (key and value == f"<{key}>"):
            repairs.add("blank_argument", value)
        if ("<" in raw or "[" in raw) and (place := token_at_edge(tokens, value)):
            repairs.add("token_in_value", place)


def _input_of(written: Written, max_depth: int, repairs: Repairs) -> Input:
    arguments = written.arguments
    if arguments and 0 not in arguments:
        if not written.in_code or all(type(key) is str for key in arguments):
            return {key: member[0] for key, member in arguments.items()}  # type: ignore[misc]
    elif arguments and len(arguments) == 1 and isinstance(only := arguments[0][0], str):
        return held_object(only, max_depth, repairs)
    return text_input(written.raw, max_depth, repairs)


def _answer_in(written: Written, settings: Settings, repairs: Repairs) -> str:
    """What a finishing tool was given."""
    arguments, value, depth = written.arguments, written.value, settings.max_depth
    if not arguments and (answer := keyword_answer(written.raw, depth, repairs)) is not None:
        return answer
    if value is not None:
        return answer_text(value, written.raw, depth)
    if not arguments:
        if written.in_code and _EXPRESSION.fullmatch(written.raw):
            raise Refusal("malformed", "expression", near=written.raw)
        return written.raw
    key = 0 if list(arguments) == [0] else answer_key(arguments)
    if key is None:
        key = next((key for key in ANSWER_KEYS if key in arguments), None)
        if key is None and written.in_code:  # a tool may name its one parameter anything
            key = next(iter(arguments))
            if len(arguments) > 1 or not isinstance(arguments[key][0], str):
                return written.raw
        others = {name: text for name, (_, text) in arguments.items() if name != key}
        only_flags = all(text.lower() in ("true", "false") for text in others.values())
        repairs.add("dropped_note" if only_flags else "dropped_keys", ", ".join(map(str, others)))
    value, text = arguments[key] if key is not None else ("", "")
    return answer_text(value, text, depth) if written.in_code else text or str(value)
