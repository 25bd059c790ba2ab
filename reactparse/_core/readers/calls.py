"""Calls written as `name[argument]` or `name(arguments)`, alone, in a row or in a list."""

import re

from ..json.strings import JSONError
from ..lexer.marks import ANSWER_TEXT, NAME, Mark
from ..results.repairs import LimitReached, Refusal, Repairs
from ..syntax.dialects import NO_INPUT
from ..text.patterns import LOOK_BACK, around, lazy, line_before, line_end, skip_space_back
from ..text.quotes import quote_end
from .blocks import read_block
from .candidates import Candidate, Literals, Written
from .source import Source

_NEXT_CALL = lazy(
    r"[`*]{0,3}(?:[ \t]{0,9}(?:[,，;；、&]|&&)? {0,9}"
    r"(?:(?:(?P<then>(?:and )?then|然后)|and|и|和) ?)?"
    r"|[ \t\r,;]{0,9}(?P<below>\n)\s{0,40}(?:[-*] |\d{1,2}\. )?)"
    rf"`?(?P<name>{NAME})[(\[]"
)
_PRINTED_CALL = lazy(rf"print\((?P<name>{NAME})\(")
_STRAY_REACH = 20_000
_MORE_WORDS = lazy(r" (?!and |then )\w")
_LIST_END = lazy(r"\s*(?:,\s*)?\]")
_BRACKET_CLOSERS = {"(": ")", "[": "]", "（": "）", "【": "】"}
_BRACKETS = {
    left: lazy(f"[{re.escape(left + right)}\"']") for left, right in _BRACKET_CLOSERS.items()
}
_OPERATOR = lazy(r"[ \t]*(?:[+/%^=]|\*+ ?[\d(]|- ?[\d(]|\.\w+\()|[(\[]")
_KEYWORD_ARGUMENT = lazy(r"[(,]\s*([^\W\d][\w\\]*)\s*=(?!=)")
# A name, what is taken from one, or a string that is joined to something.
_VARIABLE = lazy(r"""(?a)\*{0,2}[A-Za-z_]\w*|[a-z_][\w.]*[(\[].*[)\]]|.*(?:["'] \+|\+ ["']).*""")
_F_STRING = lazy(r"""\s*f["']""")
_FENCE_BELOW = lazy(r":?[ \t\r]*\n\s{0,9}(?=```\w|~~~\w|```\n[^\n])")

Bracket = tuple[int, Literals | None, Repairs]  # its end, and its arguments if all are literals


def read_bracket(source: Source, pos: int) -> Bracket:
    """The bracket that opens at `pos`."""
    text = source.text
    if text[pos] in "(（":
        reader = source.json
        try:
            arguments, end = reader.arguments(pos + 1, ")")
        except JSONError as error:
            source.charge(error, pos)
            if error.reason == "truncated":
                raise Refusal("truncated") from None
            keywords = _KEYWORD_ARGUMENT.findall(text, pos, error.pos)
            if keywords or _F_STRING.match(text, pos + 1):
                _count_brackets(source, pos)
                if "repeated" in error.problem and keywords:
                    raise Refusal("malformed", "repeated_argument", name=keywords[-1]) from None
                near = text[error.pos : line_end(text, error.pos, 30)]
                raise Refusal("malformed", "expression", near=near) from None
        else:
            source.spend(end - pos)
            return end, arguments, reader.repairs
    return _count_brackets(source, pos), None, Repairs()


def _count_brackets(source: Source, start: int) -> int:
    """argument = opener (string | argument | other)* closer"""
    text, opener = source.text, source.text[start]
    depth, pos, search = 1, start + 1, _BRACKETS[opener].search
    while found := search(text, pos):
        pos = found.end()
        if found[0] in "\"'":
            pos = _skip_string(text, found.start(), start)
            continue
        depth += 1 if found[0] == opener else -1
        if not depth:
            source.spend(pos - start)
            return pos
        if depth > source.settings.max_depth:
            raise LimitReached("too_deep")
    source.spend(len(text) - start)
    raise Refusal("truncated")


def _skip_string(text: str, pos: int, opener: int) -> int:
    """Brackets in a string of code do not count. An apostrophe or a lone quote opens none."""
    quote = text[pos]
    if text[skip_space_back(text, pos) - 1] not in "([{=,:+":
        return pos + 1
    long = text.startswith(quote * 3, pos)
    stop = len(text) if long else line_end(text, pos, 10_000)
    end = quote_end(text, pos, stop)
    if end > 0:
        return pos + 1 if not long and text[end : end + 1].isalpha() else end
    if line_before(text, pos)[opener - pos :].count(quote) % 2:
        return pos + 1  # it closes one that stood against a word: cut -d','
    # The reply ends in this string, unless the quote is a word's: Search['Tis the season]
    return pos + 1 if stop < len(text) or (quote == "'" and pos == opener + 1) else len(text)


def read_calls(source: Source, mark: Mark, head: re.Match[str], bracket: Bracket) -> Candidate:
    """calls = call (separator call)*, where `head` holds the first name and opens `bracket`."""
    text = source.text
    calls: list[Written] = []
    repairs = Repairs()
    while True:
        end, arguments, found = bracket
        repairs.update(found)
        following = _NEXT_CALL.match(text, end)
        if arguments is None and not following and end < len(text):
            end = _stray_closer(source, mark, head.end() - 1, end, repairs)
        source.count_marks()
        calls.append(_written(text, head, end, arguments, repairs))
        if not following or len(calls) == source.settings.max_calls:
            break
        head, bracket = following, read_bracket(source, following.end() - 1)
        if head["below"] and _MORE_WORDS.match(text, bracket[0]):
            break  # a sentence that starts like a call
        if head["then"]:  # this call may need the result of the last
            repairs.add("joined_calls", text[head.start("name") : bracket[0]])
    candidate = Candidate("bracket", calls, end, True, repairs)
    if not following and end < len(text):
        if _OPERATOR.match(text, end):
            raise Refusal("malformed", "expression", near=text[end : line_end(text, end, 30)])
        if source.settings.tools and (fence := _FENCE_BELOW.match(text, end)):
            if not mark.context.fence:
                block = read_block(source, mark, mark.context, fence.end(), repairs)
                candidate.below, candidate.closed = block[:2], block[2]
    return candidate


def read_printed(source: Source, mark: Mark, pos: int) -> Candidate | None:
    """Gemini's `print(default_api.f(…))`. In a call's tags, a listed name needs no namespace."""
    head, names = _PRINTED_CALL.match(source.text, pos), source.settings.names
    if not head:
        return None
    is_tool = mark.role == "call" and names[head["name"]].listed and not names["print"].listed
    if not (is_tool or head["name"].startswith("default_api.")):
        return None
    bracket = read_bracket(source, head.end() - 1)
    if bracket[1] is None or not source.text.startswith(")", bracket[0]):
        raise Refusal("malformed" if bracket[0] < len(source.text) else "truncated")
    candidate = read_calls(source, mark, head, bracket)
    candidate.end += 1
    return candidate


def _written(
    text: str, head: re.Match[str], end: int, arguments: Literals | None, repairs: Repairs
) -> Written:
    raw = text[head.end() : end - 1].strip()
    written = Written(head["name"], raw, (head.start("name"), end), None, arguments)
    written.in_code = text[end - 1] in ")）"
    if not written.in_code:
        written.value = raw if len(raw) < 5 and raw.lower() in NO_INPUT else None
    elif arguments is None and _VARIABLE.fullmatch(raw[:LOOK_BACK]):
        is_word = raw.isalnum()
        repairs.add("bare_value" if is_word else "variable", raw)
    return written


def close_list(source: Source, candidate: Candidate) -> Candidate:
    """Take in the end of `[call, call]`."""
    text, end = source.text, candidate.end
    candidate.is_list = True
    if len(candidate.written) != source.settings.max_calls:
        closer = _LIST_END.match(text, end)
        if not closer:
            raise Refusal("malformed" if "]" in text[end : end + 400] else "truncated")
        candidate.end = closer.end()
    return candidate


def _stray_closer(source: Source, mark: Mark, opener: int, end: int, repairs: Repairs) -> int:
    """`Finish[x is in (0, 1] now]` runs to the last closer, since nothing else opened it."""
    text = source.text
    left, right = text[opener], _BRACKET_CLOSERS[text[opener]]
    if not 0 <= (closer := text.find(right, end, end + _STRAY_REACH)) or left in text[end:closer]:
        return end
    following = source.lexer.next(text, end, len(text), ANSWER_TEXT)
    stop = skip_space_back(text, following.start if following else len(text))
    source.spend(stop - end)
    line = skip_space_back(text, line_end(text, end, max(stop - end, 0)))
    for last in (line, stop) if left in "[【" else (line,):
        rest = text[end:last]
        if rest.endswith(right) and rest.count(right) > rest.count(left) and rest.strip(right):
            repairs.add("stray_bracket", around(text, end))
            return last
    return end
