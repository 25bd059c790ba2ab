"""Decisions with no label: a JSON step, a call on a line of its own, and a list of calls."""

import re

from ..json.reader import Places
from ..json.strings import JSONError
from ..lexer.marks import JSON_START, NAME, OPEN_TEXT, Mark
from ..results.repairs import LimitReached, Refusal, Repairs
from ..text.fences import opens_block
from ..text.patterns import lazy, line_before, skip_space
from .calls import Bracket, close_list, read_bracket, read_calls, read_printed
from .candidates import Candidate, Written, passed
from .inputs import read_input
from .source import Source
from .steps import read_json_step

_BARE_CALL = lazy(rf"(?P<list>\[\s*)?(?:`|\*\*)?(?P<name>{NAME})[(\[]")
# GLM-4 writes the name above its JSON, and ChatGLM3 above a fenced `tool_call(...)`.
_NAME_ABOVE = lazy(rf"({NAME})(?:[ \t\r]*\n\s*(?:```python\s*(tool_call)(?=\()|(?=[{{`]))|(?=\{{))")
_LIST_OF_STRINGS = lazy(rf"""\[\s*\(?["']\[?({NAME})(?:\(|["'],)""")
_AFTER_CALL = lazy(r"[\]`*.;]{0,4}[ \t\r]*(?=\n|\Z|<)")
_FENCE_CLOSES = lazy(r"\s*```")


def read_bare(source: Source, mark: Mark) -> Candidate | None:
    """Where the format has an opener, such a step counts only if the format's closer follows it."""
    if source.settings.reads_bare:
        return _bare_step(source, mark)
    try:
        found = _bare_step(source, mark)
    except LimitReached:
        raise
    except Refusal:
        return None
    if not found:
        return None
    closer = source.tokens.after(source.text, found.end)[1]
    if not (found.written and closer and closer.closes_call):
        return passed(found.end) if mark.role == "json" else None
    found.repairs.add("slipped_tag")
    return found


def _bare_step(source: Source, mark: Mark) -> Candidate | None:
    if mark.role == "json":
        return read_json_step(source, mark.start, False)
    pos = skip_space(source.text, mark.start)
    candidate = read_unlabelled(source, mark, pos, only_known=False)
    if candidate:
        candidate.start = pos
    return candidate


def read_unlabelled(source: Source, mark: Mark, pos: int, only_known: bool) -> Candidate | None:
    """The step at `pos`. With `only_known`, a call must name a listed tool or a finish."""
    text = source.text
    if JSON_START.match(text, pos):
        return read_json_step(source, pos, promised=False)
    if printed := read_printed(source, mark, pos):
        return printed
    if head := _BARE_CALL.match(text, pos):
        return _bare_calls(source, mark, head, only_known)
    if head := _NAME_ABOVE.match(text, pos):
        return _name_above(source, mark, head)
    head = _LIST_OF_STRINGS.match(text, pos)
    return _listed_as_strings(source, mark, pos) if head and _is_listed(source, head[1]) else None


def _is_listed(source: Source, name: str) -> bool:
    return source.settings.names[name].listed


def _bare_calls(
    source: Source, mark: Mark, head: re.Match[str], only_known: bool
) -> Candidate | None:
    text, listed = source.text, head["list"]
    name, fenced = source.settings.names[head["name"]], bool(mark.context.fence)
    known = name.listed or name.finish
    in_line = bool(listed and line_before(text, head.start()).strip(" \t`"))
    if not known and (only_known or in_line or (not listed and (source.settings.tools or fenced))):
        return None
    if fenced and not listed and not opens_block(text, head.start()):
        return None  # one line of a program
    if source.tokens.after(text, head.end() - 1)[1]:
        return None  # a word, and then a token in brackets
    verb = head[0].endswith("[") and head["name"].istitle()  # as in Search[...]
    try:
        bracket = read_bracket(source, head.end() - 1)
    except Refusal as refusal:
        if known or listed or verb or isinstance(refusal, LimitReached):
            raise
        return None
    if not (known or verb or _looks_like_a_call(bracket, bool(listed))):
        return None
    if listed:
        return close_list(source, read_calls(source, mark, head, bracket))
    if text[bracket[0] : bracket[0] + 1] not in ",;:" and not _stands_alone(source, bracket[0]):
        return None
    candidate = read_calls(source, mark, head, bracket)
    after, full = _AFTER_CALL.match(text, candidate.end), source.settings.max_calls
    if not (candidate.below or len(candidate.written) == full or after):
        if not known or not _stands_alone(source, candidate.end):
            return _past_code(source, candidate)
    if (not known or fenced) and after and not source.ends(after.end()):
        return _past_code(source, candidate)
    if fenced and bracket[1] is None and head[0].endswith("("):  # in code, that is an expression
        raise Refusal("malformed", "expression", near=candidate.written[0].raw)
    if not known:
        candidate.repairs.add("unlabelled_call")
    return candidate


def _past_code(source: Source, calls: Candidate) -> Candidate | None:
    """Lines that turned out to be code are not read again from each of them."""
    names = (source.settings.names[call.name] for call in calls.written)
    if len(calls.written) < 3 or any(name.listed or name.finish for name in names):
        return None
    return passed(calls.written[-2].span[1])


def _stands_alone(source: Source, end: int) -> bool:
    """Whether the line is over after a call, or goes on with a mark rather than with words."""
    if _AFTER_CALL.match(source.text, end):
        return True
    following = source.lexer.next(source.text, end, end + 40, OPEN_TEXT)
    return following is not None and not source.text[end : following.start].strip(",; ")


def _looks_like_a_call(bracket: Bracket, in_list: bool) -> bool:
    """An unlisted name needs keywords or an object: `rows[0]` and `print(x)` are code."""
    arguments = bracket[1]
    if not arguments:
        return in_list and arguments is not None
    return in_list or 0 not in arguments or "{" in arguments[0][1]


def _name_above(source: Source, mark: Mark, head: re.Match[str]) -> Candidate | None:
    text, name, pos = source.text, head[1], head.end()
    repairs = Repairs()
    if not head[2]:
        if not _is_listed(source, name):
            return None
        raw, value, end, closed = read_input(source, mark, mark.context, pos, repairs)
        return Candidate(
            "tags", [Written(name, raw, (head.start(), end), value)], end, closed, repairs
        )
    end, arguments, repairs = read_bracket(source, pos)
    if arguments is None or 0 in arguments:
        raise Refusal("malformed")
    call = Written(name, text[pos + 1 : end - 1], (head.start(), end), None, arguments)
    call.in_code = True
    closer = _FENCE_CLOSES.match(text, end)
    return Candidate("tags", [call], closer.end() if closer else end, True, repairs)


def _listed_as_strings(source: Source, mark: Mark, pos: int) -> Candidate | None:
    """`["tide(port='Cork')"]`, and `["tide", {"port": "Cork"}]`."""
    places: Places = {}
    try:
        items, end, repairs = source.read_json(pos, places)
    except JSONError as error:
        raise Refusal(error.reason) from None
    if len(items) == 2 and isinstance(items[0], str) and isinstance(items[1], dict):
        call = Written(items[0], source.text[slice(*places[1])], (pos, end), items[1])
        return Candidate("json", [call], end, True, repairs)
    calls: list[Written] = []
    for index, item in enumerate(items):
        head = _BARE_CALL.match(item) if isinstance(item, str) else None
        if not head:
            if calls:
                raise Refusal("malformed")
            return None  # a list of names, or other data
        source.count_marks()
        inner = Source(item, source.settings)
        found = read_calls(inner, Mark("bare", 0, 0), head, read_bracket(inner, head.end() - 1))
        if (close_list(inner, found) if head["list"] else found).end < len(item.rstrip()):
            raise Refusal("malformed")
        for call in found.written:
            call.span = places[index]
        calls += found.written
        repairs.update(found.repairs)
    candidate = Candidate("bracket", calls, end, True, repairs)
    candidate.is_list = True
    return candidate
