"""Where a labelled input ends: JSON and fences end by themselves, and text at a mark."""

from ..json.strings import JSONError
from ..lexer.labels import Vocabulary, fold_label
from ..lexer.marks import NAME, Context, Mark
from ..results.repairs import Refusal, Repairs
from ..results.steps import Input
from ..syntax.dialects import NO_INPUT, NO_INPUT_IN_WORDS, PAUSE
from ..text.fences import LEAD_IN, Fence
from ..text.patterns import LOOK_BACK, lazy, line_end, skip_space
from ..text.quotes import (
    ends_in_block_quote,
    has_odd_quotes,
    open_quote,
    opens_quote,
    quote_end,
    unquote,
)
from ..text.sentences import chatter_in
from ..text.unfinished import is_unfinished
from .blocks import read_block
from .source import Source, json_refusal
from .values import JSON_OPENERS, json_or_text, meant_as_json

# An input as written, its value (None for plain text), its end, and whether it was closed.
Given = tuple[str, Input | None, int, bool]

_MORE_JSON = lazy(
    r"""[ \t]{0,40}(?:["'“”]|,? ?\w{1,64}=|,?[ \t]{0,40}[{\[]\s{0,40}["']"""
    r"""|[}\]]{0,9}\s{0,40},\s{0,40}["'“\w]\w{0,64}["'”]? ?:)|\s*(?:,\s*)?"[^"\n]{0,80}"\s*:"""
)
_CODE_AFTER_OBJECT = lazy(r"[ \t]*(?:\.\w|\[|[+|&%=^]|- ?\{|\*(?!\*\s*$)|(?:if|for|or) )")
# After a list, only what starts as a sentence or a comment does is not code.
_REMARK_AFTER_ARRAY = lazy(
    r"(?:\*\*|[.,;。])?(?:[ \t\r]{0,40}(?:\Z|\n\s{0,40}(?:\Z|[(A-Z`]|[^\0-\x7f]))"
    r"| {1,40}(?:[(（#]|//|<!--))"
)
_CODE_LINE = lazy(r"\s*[\w.]{1,60}(?:\(|\[| ?= )")
_REMARK_AFTER_QUOTE = lazy(
    r'"[^"\n]*"(?=(?:[ \t\r]*\n\s*[(A-Z]|[ \t]+(?:#|//) )[^"]*\Z|[.。]\Z)|`[^`\n]+`(?=[.。]\Z)'
)
# A line that is a rule or a pause; or else its first word.
_NEXT_LINE = lazy(
    rf"(?:\s*\n|)(?:---+\Z|\**(?:{PAUSE})\**\.?(?![^\r\n])|[ \t>*\[-]{{0,9}}(\w{{1,20}}))"
)
_NO_INPUT_IN_WORDS = lazy(NO_INPUT_IN_WORDS)
_STRAY_EMPHASIS = lazy(r"\*\* ?(?=\{)")
_LINE_THEN_FENCE = lazy(r"[^\W\d][^\n`=(]{0,120}[:：][ \t\r]*\n\s{0,9}(?=```)")
_ARGUMENTS_START = lazy(rf"""{NAME}(?:\(\s*(?:\Z|["'{{]|\w+(?:\s*=|\Z))|=["'])""")


def read_input(source: Source, opener: Mark, context: Context, pos: int, repairs: Repairs) -> Given:
    """The input that starts at `pos`, after the label `opener`."""
    text = source.text
    start = skip_space(text, pos)
    first = text[start : start + 1]
    if first in "{[｛［`~j*" and (given := _json_input(source, start, repairs)):
        return given
    if text.startswith(("```", "~~~"), start):
        if context.fence and _closes_outer_fence(source, context.fence, start):
            return "", None, pos, False
        return _fenced_input(source, opener, context, start, repairs)
    if first in "\"'" and opens_quote(text, start):
        end = quote_end(text, start, len(text))
        source.spend((end if end > 0 else len(text)) - start)
        if end > 0 and source.ends(end):
            return text[start:end], None, end, True  # labels inside the string are text
    end, mark = source.payload(opener, context, pos, False, repairs)
    in_one_line = opener.inline and mark and mark.label and not mark.label.everyday
    if mark and mark.tentative and mark.role != "action" and not in_one_line:
        repairs.add("loose_label", text[mark.start : line_end(text, mark.start, 60)])
    if end <= start:
        return "", None, pos, mark is not None
    return _text_input(source, opener, context, (pos, start, end), mark is not None, repairs)


def _closes_outer_fence(source: Source, outer: str, start: int) -> bool:
    """Whether the fence after an empty input is the last, with only a label or nothing after it."""
    fence = Fence(source.text, start)
    if not (fence.closes(outer) and source.ends(fence.end)):
        return False
    later = source.text.find(outer, fence.end)
    source.spend(later - start if later >= 0 else len(source.text) - start)
    return later < 0


def _text_input(
    source: Source,
    opener: Mark,
    context: Context,
    span: tuple[int, int, int],
    closed: bool,
    repairs: Repairs,
) -> Given:
    text, (pos, start, end) = source.text, span
    raw = text[start:end]
    if says_no_input(raw):
        repairs.add("dropped_note")
        return raw, "", end, closed
    if quoted := raw[0] in '"`' and _REMARK_AFTER_QUOTE.match(raw):
        return quoted[0], None, start + quoted.end(), True
    if raw.endswith("```") and raw.count("```") == 2 and (lead := _LINE_THEN_FENCE.match(raw)):
        repairs.add("dropped_remark", lead[0])
        return _fenced_input(source, opener, context, start + lead.end(), repairs)
    if raw.strip("`") and unquote(raw) is not None:
        return raw, None, end, True
    if is_left_open(raw) or (closed and ends_in_block_quote(raw)):
        repairs.add("open_quote", raw[-40:])
        closed = False
    if "\n" in raw and opener.role == "input" and may_have_ended(raw, source.settings.vocabulary):
        repairs.add("loose_end", raw.partition("\n")[2])
    line = text.rfind("\n", pos, start) + 1
    if not line and "\n" in raw and (sentence := chatter_in(raw)):
        repairs.add("chatter", sentence)
    if line and "\n" in raw:  # several lines that start on their own keep their indentation
        raw = text[line:end]
    return raw, None, end, closed


def says_no_input(raw: str) -> bool:
    """`None (it takes none)` and `No input needed.`"""
    in_words = len(raw) < LOOK_BACK and _NO_INPUT_IN_WORDS.fullmatch(raw)
    return bool(in_words) and raw.lower() not in NO_INPUT


def may_have_ended(raw: str, vocabulary: Vocabulary) -> bool:
    """Whether the second line could be the end of the turn, in a spelling that is no mark."""
    first, _, rest = raw[:LOOK_BACK].partition("\n")
    if not (found := _NEXT_LINE.match(rest)):
        return False
    if word := found[1]:
        if word.islower() or vocabulary.roles.get(fold_label(word)) != ("observation", False):
            return False
    return "<" not in first and first.rstrip()[-1:] not in ":|" and not has_odd_quotes(first)


def is_left_open(raw: str) -> bool:
    """Whether text stops inside a quote or a statement.

    Refuses it if that is the structure that it opened as.
    """
    quote = open_quote(raw, 0, len(raw)) if has_odd_quotes(raw) or not raw[0].isalnum() else -1
    in_call = "(" in raw and raw.count("(") > raw.count(")")
    one_line = "\n" not in (raw[:quote] if quote >= 0 else raw)
    opens_as_arguments = (quote >= 0 or in_call) and one_line and _ARGUMENTS_START.match(raw)
    if quote == 0 or not raw.strip("`") or opens_as_arguments:
        raise Refusal("truncated")
    return is_unfinished(raw)


def _fenced_input(
    source: Source, opener: Mark, context: Context, start: int, repairs: Repairs
) -> Given:
    body, end, closed = read_block(source, opener, context, start, repairs)
    repairs.add("unwrapped")
    if not source.ends(end):  # the input may be a text that only starts with a block
        repairs.add("dropped_remark", source.text[end : end + LOOK_BACK])
    value = json_or_text(body, source.settings.max_depth, repairs)
    return source.text[start:end], value, end, closed


def _json_input(source: Source, start: int, repairs: Repairs) -> Given | None:
    text = source.text
    lead = None if text[start : start + 1] == "{" else LEAD_IN.match(text, start)
    stray = _STRAY_EMPHASIS.match(text, start) if text.startswith("*", start) else None
    body = lead.end() if lead else stray.end() if stray else start
    if not text.startswith(JSON_OPENERS, body):
        return None
    try:
        value, end, found = source.read_json(body)
    except JSONError as error:
        if meant_as_json(text, body, error):
            raise json_refusal(text, error) from None
        return None
    raw, after, run = text[body:end], skip_space(text, end), lead and lead[1]
    if run and text.startswith(run[0], after):
        closer = text[after : after + len(run)]
        end = after + len(closer) - len(closer.lstrip(run[0]))
    elif after < len(text) and not source.ends(end) and not text.startswith(raw, after):
        if run or not _is_talk_after_json(text, value, end):
            if isinstance(value, dict):
                check_complete(text, end)
            return None  # code that only starts with a bracket
    repairs.update(found)
    if lead or stray:
        repairs.add("unwrapped")
    return raw, value, end, "unclosed_braces" not in found or _is_marked(source, after)


def _is_marked(source: Source, pos: int) -> bool:
    """Whether more than a stop word's stub stands at `pos`."""
    return source.stub_from(0) > pos


def _is_talk_after_json(text: str, value: Input, end: int) -> bool:
    """Whether what follows a JSON value is talk, rather than more JSON or code that uses it."""
    if _MORE_JSON.match(text, end):
        return False
    if isinstance(value, dict):
        return not _CODE_AFTER_OBJECT.match(text, end, line_end(text, end, 200))
    return bool(_REMARK_AFTER_ARRAY.match(text, end)) and not _CODE_LINE.match(text, end)


def is_complete(text: str, end: int, siblings: bool = False) -> bool:
    """False for a JSON value that closed too early, leaving a part of itself behind."""
    if text[end : end + 2] in ("", "\n<", "\n`", "</", "<|"):
        return True
    more = _MORE_JSON.match(text, end)
    return not more or (siblings and "{" in more[0])


def check_complete(text: str, end: int, siblings: bool = False) -> None:
    if not is_complete(text, end, siblings):
        raise json_refusal(text, JSONError("malformed", "more JSON after the value", end))
