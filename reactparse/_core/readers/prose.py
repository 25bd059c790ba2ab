"""The last resorts, for a reply with no mark that decides."""

import re
from collections.abc import Iterator, Sequence

from ..json.strings import JSONError
from ..lexer.marks import Mark
from ..lexer.payloads import is_in_a_sentence
from ..results.repairs import Refusal, Repairs
from ..syntax.catalogue import HARMONY
from ..syntax.steps import DOCUMENT_TAGS
from ..text.patterns import around, lazy, line_end, skip_space, skip_space_back
from ..text.quotes import is_quoted
from .candidates import Candidate, Written
from .source import Source

_MAX_SENTENCE = 500
# A question, a condition or a report of how a call went.
_NOT_A_CALL = lazy(
    r"(?:[?？吗呢：:]|[了过]|失败|成功|即可|时|的话|之?后)$|。.|[，,](?:但|不过|先?不要|结果|得到|返回)"
)
# A name where a call would have it: before arguments, in a tag, or as a value in JSON.
_NAME_IN_A_CALL = lazy(
    r"""(?<![\w.-])([^\W\d][\w.-]{0,99})(?:\(\s*(?:\w+\s*=|\{)|/\w+>"""
    r"""|(?: with |\s?```json\s|\s?)\{\s*["'\w]|\n {0,9}(?:arguments|parameters|args):)"""
    r"""|(?:[<=:]|</)([^\W\d][\w.-]{0,99})(?:>(?! [a-z])|\{)"""
    r"""|(?:[{,]\s*["']?|\n {0,9}")\w{1,20}["']?\s?(?::|=>)\s?["']([\w.-]{1,99})["']"""
    r"""|(?<=[<>])([^\W\d][\w.-]{0,99})(?:\((?:["']|\w+: )|, ")"""
)
# What stands before a call's arguments: a chat template's header without its tokens, or a prompt's.
_CALL_HEADER = lazy(
    r"to=functions\.|functions\.[\w.-]{1,99}:\d|<execute_\w{1,20}>(?! [a-z])"
    r"|\[(?:TOOL_CALL:|tool_call: )\w|default_api[:.]\w{1,99}[({]"
)
# Harmony's headers run together when a server strips its tokens.
_STRIPPED_CALL = lazy(
    r"(?:assistant|\A\s{0,9})(?:commentary|analysis) to=([\w.-]{1,99}?)"
    r" ?(?:json|code|)\s{0,9}(?=\{)"
)
_STRIPPED_ANSWER = lazy(r"(?s)\s{0,9}analysis(.*?)assistantfinal")
_LAST_CLOSER = lazy(r"</([a-z][\w-]{2,})>\Z")
_UNLISTED_CALL = lazy(r"""([a-z]\w{0,60}_\w{1,60})\((?:["'{]|\w{1,64}=)[^\n]*\)""")
# A hint to write this call again would have it run twice, or against the model's will.
_REPORTS = lazy(r"\b(?:called|ran|used|not call|not run) \Z")
_OPEN_OBJECT = lazy(r"""(?m)^[ \t]{0,9}(?:\[\s{0,9})?(?=\{\s{0,40}["'])""")


class Body:
    """The reply after its leading reasoning, and what the walk over it met."""

    labelled = False  # whether it has a label that is surely one
    strange = ""  # its first special token of no known family
    in_fence = False  # whether it ends inside a fence
    first: Mark | None = None  # its first label
    last: Mark | None = None  # and its last
    remains: Mark | None = None  # the first closer of a call that no reader took
    reasoning: Sequence[tuple[int, int]] = ()  # later reasoning, noted only for rules

    def __init__(self, start: int, end: int) -> None:
        self.start, self.end = start, end

    def note_label(self, mark: Mark) -> None:
        self.first, self.last = self.first or mark, mark
        self.labelled = self.labelled or not (mark.tentative or mark.role == "question")


def read_prose(source: Source, body: Body) -> Candidate | None:
    """The last line, if it is one of the dialect's phrases and not part of a labelled thought."""
    text = source.text
    stop = skip_space_back(text, body.end)
    start = max(body.start, text.rfind("\n", 0, stop) + 1)
    line = text[start:stop].strip().removesuffix("。")
    if len(line) > _MAX_SENTENCE or _NOT_A_CALL.search(line) or body.in_fence:
        return None
    if body.last and body.last.role in ("thought", "observation"):
        if "\n\n" not in text[body.last.end : start].replace("\r", ""):
            return None
    for dialect in source.settings.vocabulary.dialects:
        for phrase in dialect.phrases:
            if found := re.fullmatch(phrase, line):
                candidate = read_groups(source, "prose", found.groupdict(), (start, stop))
                candidate.repairs.add("prose")
                return candidate
    return None


def read_groups(
    source: Source, format: str, groups: dict[str, str | None], span: tuple[int, int]
) -> Candidate:
    """The decision in the groups `tool` and `input`, or `answer`, of a phrase or a rule."""
    tool, raw = groups.get("tool"), groups.get("input")
    found: list[Written] | str = groups.get("answer") or ""
    if tool is not None:
        found = [Written(tool, (raw or "").strip(), span)]
    elif raw is not None and source.settings.default_tool:
        found = [Written(source.settings.default_tool, raw, span, raw, {0: (raw, raw)})]
    closed = span[1] < skip_space_back(source.text, len(source.text))
    candidate = Candidate(format, found, span[1], closed, Repairs())
    candidate.start = span[0]
    return candidate


def read_stripped(source: Source, body: Body) -> Candidate | None:
    """A harmony turn without its tokens, if its first call or its answer ends the reply."""
    if source.settings.format not in (None, HARMONY):
        return None
    text, stop = source.text, skip_space_back(source.text, body.end)
    if " to=" in text and (head := _STRIPPED_CALL.search(text, body.start, stop)):
        try:
            value, end, repairs = source.read_json(head.end())
        except JSONError:
            return None
        if end < stop or "unclosed_braces" in repairs:
            return None
        call = Written(head[1], text[head.end() : end], (head.start(), end), value)
        candidate = Candidate("tags", [call], end, True, repairs)
    elif head := _STRIPPED_ANSWER.match(text, body.start, stop):
        candidate = Candidate(
            "tags", text[head.end() : stop], stop, body.end < len(text), Repairs()
        )
        candidate.thought = head[1]
    else:
        return None
    candidate.start = head.start()
    candidate.repairs.add("slipped_tag")
    return candidate


def read_failed_call(source: Source, body: Body) -> None:
    """Refuses a reply that holds the remains of a call: its tokens, or a listed tool's name."""
    text = source.text
    start = body.remains.start if body.remains else -1
    if start < 0 and (header := _CALL_HEADER.search(text, body.start, body.end)):
        start = -1 if is_quoted(text, header.start(), 0) else header.start()
    if start < 0:
        _, start = next(calls_named_in(source, body.start, body.end), ("", -1))
    if start >= 0:
        raise Refusal(
            "malformed", "bad_tag", near=text[start : line_end(text, start, 40)], at=start
        )


def calls_named_in(source: Source, pos: int, stop: int) -> Iterator[tuple[str, int]]:
    """Each listed tool whose name stands where a call would have it, and that place."""
    text, find = source.text, source.settings.find_tool
    for found in _NAME_IN_A_CALL.finditer(text, pos, stop) if find else ():
        tool = find(found[found.lastindex or 0]) if find else None
        in_backticks = text[found.start() - 1 : found.start()] == "`"
        is_report = _REPORTS.search(text[max(0, found.start() - 20) : found.start()])
        if tool and not (in_backticks or is_report or _defines(text, found)):
            yield tool, found.start()


def _defines(text: str, found: re.Match[str]) -> bool:
    """Whether the name is that of a tool's definition, or stands in a quote."""
    if found[3]:
        return '"description"' in text[max(0, found.start() - 200) : found.end() + 200]
    return is_quoted(text, found.start(), 0) and text[found.start() - 1] not in "\"'"


def read_plain_text(source: Source, body: Body) -> Candidate | None:
    """With plain_text="final", a reply that has no label at all."""
    text = source.text
    answer = text[body.start : body.end].rstrip()
    if source.settings.plain_text != "final" or body.labelled or not answer.strip():
        return None
    end = body.start + len(answer)
    if _ends_in_a_token(source, body.start, end) or _is_cut_json(source, body):
        raise Refusal("truncated")
    candidate = Candidate("plain", answer, end, body.end < len(text), Repairs())
    if not (format := source.settings.format) or format.answer:
        candidate.repairs.add("plain_text")
    has_tools = bool(source.settings.tools and source.settings.tools.by_name)
    if has_tools and (call := _UNLISTED_CALL.fullmatch(answer.strip())):
        raise Refusal("unknown_tool", name=call[1])
    may_be_a_call = has_tools and not source.settings.format
    if strange := body.strange or (may_be_a_call and _closing_tag_of_a_tool(answer)):
        candidate.repairs.add("strange_token", strange)
    if body.end < len(text) and is_in_a_sentence(
        text, body.end, source.tokens.after(text, body.end)[3]
    ):
        candidate.repairs.add("loose_end", around(text, body.end))
    candidate.start = body.start
    return candidate


def _closing_tag_of_a_tool(answer: str) -> str:
    """The tag that ends the answer, if it closes an element that is no part of a document."""
    closer = _LAST_CLOSER.search(answer[-70:])
    if not closer or closer[1] in DOCUMENT_TAGS or "<?xml" in answer:
        return ""
    return closer[0] if f"<{closer[1]}" in answer else ""


def _ends_in_a_token(source: Source, start: int, end: int) -> bool:
    """Whether a token is begun, that is all of the text or plainly no word of it."""
    text = source.text
    last = text.rfind("<", start, end)
    if last < 0 or not source.tokens.may_become(text, last):
        return False
    return last == skip_space(text, start) or text[last + 1 : last + 2] in ("|", "｜")


def _is_cut_json(source: Source, body: Body) -> bool:
    """Whether the first object that starts a line runs into the end of the text."""
    if found := _OPEN_OBJECT.search(source.text, body.start, body.end):
        try:
            source.read_json(found.end())
        except JSONError as error:
            return error.reason == "truncated"
    return False
