"""Judging what stands around a decision: whether it is only an example, and what is left over."""

from ..lexer.labels import Vocabulary
from ..lexer.marks import JSON_START, Mark
from ..lexer.tokens import may_become_token, token_after
from ..readers.candidates import QUOTED, Candidate
from ..readers.prose import Body
from ..readers.source import Source
from ..results.repairs import Refusal
from ..syntax.dialects import ONLY_SHOWN, PAUSE, TAKEN_BACK
from ..text.fences import opens_block
from ..text.patterns import LOOK_BACK, lazy, line_before, line_end, skip_space_back

_ONLY_MARKUP = lazy(r"(?:<answer>)?[\s\]`*.;]{0,40}(?:(?:python|json|tool_code)\s{1,40})?")
_PUNCTUATION = lazy(r"""[\s`~*\]})>.,;:。，；…-]*""")
_BETWEEN_CALLS = lazy(r"[\s`~,;]{0,200}(?:json[\s`]{0,200})?")
_CLOSING_MARKUP = lazy(r"\s*(?:``+|~~~+)(?![^\s<])|[\]`*]{1,4}")
_BEGUN_OBJECT = lazy(r"""[\s`,;]{0,200}\{\s{0,40}(?:"\w{0,20}"?)?\Z""")
# What a call, an argument or a line of code has, and a sentence has not.
_CALL_LIKE = lazy(r"""[{｛=]|```|~~~|<[/|｜\w]|[A-Za-z_][(\[]|\n[ \t]*(?:[a-z_$"'\[./]|--?\w)""")
_NOT_A_PAUSE = "".join(f"(?<!{word})" for word in PAUSE.split("|"))
# The end of a line that is no sentence.
_NO_SENTENCE = lazy(
    rf"""(?m)(?:[0-9A-Za-z]{_NOT_A_PAUSE}|[;,\]\\/]|[0-9A-Za-z]["'`])[ \t\r]{{0,9}}$"""
)
_LEAD_TO_CALL = lazy(r"[:：]\**\s*(?:(\n> )|(?:```\w*\s*)?)\Z")
_SENTENCE_BREAK = lazy(r"[.!?] (?=[A-Z])|[\n。！？]")
_ONLY_SHOWN, _TAKEN_BACK = lazy(ONLY_SHOWN), lazy(TAKEN_BACK)
_FIELD_LINE = lazy(r"(?m)^[ \t*-]{0,9}(\w{1,40})\**[:：]")


def weigh_setting(
    candidate: Candidate, source: Source, body: Body, mark: Mark, follows: bool
) -> None:
    """A call with no label is a guess in prose, and gives way to any other inside a sentence.

    `follows` says that there is a call before it.
    """
    if mark.fence or (mark.token and mark.token.special):
        return
    text, start, tagged = source.text, candidate.start, mark.role not in ("json", "bare")
    if start and text[start - 1] != "\n":
        before = line_before(text, start).rstrip(" `").removesuffix("```json").strip()
        if before and not tagged and before[-1] not in ":：>}];":
            candidate.repairs.add("unlabelled_call")
        one_line = not tagged or text.find("\n", start, candidate.end) < 0
        if before and one_line and _line_goes_on(source, candidate.end):
            candidate.rank = QUOTED
            candidate.repairs.add("unlabelled_call")
    if tagged:
        return
    if mark.context.fence and not body.labelled and not (follows or opens_block(text, start)):
        candidate.repairs.add("unlabelled_call")  # it may be one line of a program
    if body.strange:
        candidate.repairs.add("strange_token")
    if candidate.format == "bracket":
        in_prose = not body.labelled and not _ONLY_MARKUP.fullmatch(text, body.start, start)
        rest = _ONLY_MARKUP.match(text, candidate.end)
        if in_prose or (rest and not source.ends(skip_space_back(text, rest.end()))):
            candidate.repairs.add("unlabelled_call")


def weigh_fenced_label(candidate: Candidate, text: str, mark: Mark) -> None:
    """A reply's first label may be one line of a program, if it stands deep in a block."""
    fence = mark.context.fence
    if candidate.decides and not opens_block(text, mark.start) and fence in text[candidate.end :]:
        candidate.repairs.add("loose_label")


def may_be_attempt(text: str, mark: Mark, body: Body) -> bool:
    """Whether a mark that decided nothing is an action's label, or arguments with no name."""
    if mark.role != "json":
        return mark.role == "action" and not mark.tentative
    is_result = body.last is not None and body.last.role == "observation"
    return not is_result and text[mark.start - 1 : mark.start] in "\n"


def weigh_made_up(candidate: Candidate, attempt: Mark, turn: Mark) -> None:
    """An observation or a question came after an `attempt` that called nothing, so it is made up.

    What follows rests on that `turn`. Only an answer after `Action: None` needs no observation.
    """
    if candidate.calls or attempt.role == "json" or turn.role == "question":
        candidate.repairs.add("made_up_turn")


def is_only_shown(text: str, start: int) -> bool:
    """Whether the call at `start` is in a blockquote, or the sentence before it disowns it."""
    before = text[max(0, start - LOOK_BACK) : start]
    if ":" not in before and "：" not in before:
        return False
    lead = _LEAD_TO_CALL.search(before)
    if not lead:
        return False
    sentence = _SENTENCE_BREAK.split(before[: lead.start()])[-1]
    return bool(lead[1] or _ONLY_SHOWN.search(sentence))


def _line_goes_on(source: Source, end: int) -> bool:
    rest = source.text[end : line_end(source.text, end, 200)].strip(" \t\r`.,;")
    return bool(rest) and not source.ends(end) and rest[0] != "<" and not JSON_START.match(rest)


def are_adjacent(text: str, end: int, start: int) -> bool:
    """Whether only markup stands between two calls."""
    while (
        end < start and text[end:start] != "\n" and not _BETWEEN_CALLS.fullmatch(text, end, start)
    ):
        _, token, _, end = token_after(text, end)
        if not token or not (token.role == "close" or token.closes_call or token.special):
            return False
    return True


def is_observed(text: str, end: int, stop: int, vocabulary: Vocabulary) -> bool:
    """Whether the next line after a decision is an observation's label that lacks its colon."""
    if stop - end < 4:
        return False
    pos = past_markup(text, end, min(stop, end + LOOK_BACK))
    word = text[pos : line_end(text, pos, 60)].partition("(")[0]
    return pos < stop and "\n" in text[end:pos] and vocabulary.is_stub(word)


def kept_end(text: str, end: int) -> int:
    """The end of a decision with the fence, emphasis or bracket that closes right after it."""
    limit = end + 24
    while end <= limit and (closer := _CLOSING_MARKUP.match(text, end)):
        if closer[0].endswith("``") and text.find("``", 0, end) < 0:
            break
        end = closer.end()
    return end


def judge_leftover(decision: Candidate, source: Source, stop: int, cut_off: bool) -> None:
    """What is dropped between a decision and `stop` must be harmless, or it makes a guess.

    Harmless is markup, a stop word's stub, an observation, and sentences on lines of their own.
    `cut_off` says that the model hit its limit in this text, which must then not begin a call.
    """
    text = source.text
    if stop - decision.end < 9 and not text[decision.end : stop].strip():
        return
    if not cut_off and is_observed(text, decision.end, stop, source.grammar.vocabulary):
        return
    at_end = stop == len(text)
    stop = skip_space_back(text, source.stub_from(decision.end) if at_end else stop)
    pos = past_markup(text, decision.end, stop)
    if at_end and decision.calls and _begins_call(decision, text, pos, stop, cut_off):
        raise Refusal("truncated")
    if pos < stop and not _is_remark(decision, source, pos, stop):
        decision.repairs.add("dropped_remark")


def past_markup(text: str, pos: int, stop: int) -> int:
    while (pos := _PUNCTUATION.match(text, pos).end()) < stop:  # type: ignore[union-attr]
        _, token, _, end = token_after(text, pos)
        if not token or not (token.closes_call or token.role in ("close", "turn")):
            break
        pos = end
    return pos


def _begins_call(decision: Candidate, text: str, pos: int, stop: int, cut_off: bool) -> bool:
    if decision.format in ("json", "tags") and pos < stop:
        unfinished = text[pos] in "<[" and stop - pos > 1 and may_become_token(text, pos)
        if unfinished or _BEGUN_OBJECT.match(text, decision.end):
            return True
    if not cut_off:
        return False
    if pos >= stop:  # after one fence closed, another may be opening
        markup = text[decision.end : stop]
        return markup.endswith((",", ";")) or markup.count("`") > 3 or "]<" in markup
    last_line = text[max(pos, text.rfind("\n", pos, stop) + 1) : stop]
    return len(last_line.split()) < 3 or _CALL_LIKE.search(text, pos, stop) is not None


def _is_remark(decision: Candidate, source: Source, pos: int, stop: int) -> bool:
    text = source.text
    line = text.rfind("\n", decision.end - 1, pos)
    signs = _CALL_LIKE, _NO_SENTENCE, _TAKEN_BACK
    if line < 0 or any(sign.search(text, line, stop) for sign in signs):
        return False
    tools = source.grammar.tools
    if not tools or not decision.calls:
        return True
    tool, fields = decision.calls[-1].tool, _FIELD_LINE.finditer(text, line, stop)
    return not any(tools.has_parameter(tool, field[1].lower()) for field in fields)


def ends_in_closer(text: str, also: str = "\0") -> bool:
    """Whether the reply ends as a call does, and so was not cut off."""
    end = skip_space_back(text, len(text))
    start = text.rfind("<", max(0, end - 40), end)
    _, token, _, after = token_after(text, max(start, 0))
    if token and after == end:
        return token.closes_call or token.role == "end"
    return text.endswith(('"}', "'}", '"}\n```', also), 0, end)
