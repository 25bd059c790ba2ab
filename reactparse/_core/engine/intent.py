"""Whether the model meant to act, or only showed a call, took it back or said it twice.

Each test is structural, or one short list of words from `dialects`.
"""

from collections.abc import Hashable

from ..json.equality import fingerprint
from ..lexer.marks import JSON_START, Mark
from ..readers.candidates import ASIDE, QUOTED, Candidate
from ..readers.prose import Body
from ..readers.source import Source
from ..results.steps import Call
from ..syntax.dialects import (
    DISOWNED,
    ONLY_SHOWN,
    ONLY_SHOWN_IN_CHINESE,
    PAUSE,
    POINTS_AHEAD,
    WARNED_AGAINST,
)
from ..text.fences import opens_block
from ..text.patterns import LOOK_BACK, lazy, line_before, line_end, skip_space, skip_space_back
from ..text.quotes import is_quoted
from ..text.sentences import withdraws
from .surroundings import follows_code, is_observed, past_markup

_GOES_ON_BELOW = lazy(r"(?:which|and|but|so|because) [a-z]")
_FENCE_OPENER = lazy(r"(?:```|~~~)\w{0,24}\Z")
_SENTENCE_BREAK = lazy(r"[.!?\n。！？](?:(?<![.!?])| (?=[A-Z]))")
_LOWER_CASE_WORDS = lazy(r"[`*\"']{0,3}[,;)]? [a-z]+ [a-z]")
_ONLY_A_PAUSE = lazy(rf"(?:{PAUSE})\b")
_OPENS_A_SUITE = lazy(r"(?m)^ *(?:def|if|elif|else|for|while|with|try|except)\b.*:\r?\n[ \t]+\Z")
# What stands before a call, and after it, where it is quoted or struck out.
_QUOTE_AROUND = lazy(r'''(?:("""|~~(?<!~~~))|(<!--)|<([a-z]{3,20})>)\s{0,9}\Z''')
_BLOCK_QUOTE = lazy(r" {0,3}>(?!>)")
_ONLY_SHOWN, _WARNED_AGAINST = lazy(ONLY_SHOWN), lazy(WARNED_AGAINST)
_SHOWN_IN_CHINESE, _DISOWNED = lazy(ONLY_SHOWN_IN_CHINESE), lazy(DISOWNED)
_WARNING_REACH = 60  # a warning ends its sentence, and is short
_BLOCK_REACH = 10_000  # characters back to the fence that opened a block
_FULL_STOPS, _LEAD_COLONS = tuple(".!?。！？"), (":", "：")


def weigh_place(found: Candidate, source: Source, body: Body, mark: Mark, follows: bool) -> None:
    """Judge a decision by where it stands. `follows` says that there is a call before it."""
    text = source.text
    if not mark.label and not mark.fence and _is_in_a_sentence(found, source, body, mark):
        found.repairs.add("talked_about")
        if _line_goes_on(source, found.end):
            found.rank = QUOTED  # so that a call on a line of its own wins
    if not follows and _is_a_line_of_a_program(found, text, body, mark):
        found.repairs.add("talked_about")
    if mark.role == "element" and mark.context.fence and _is_in_html(text, found.start):
        found.repairs.add("talked_about")
    announced = body.last is not None and body.last.role == "action"
    labelled_code = found.format == "code" and found.rank == ASIDE
    found.in_example = mark.context.example and not (announced or labelled_code)


def _is_in_a_sentence(found: Candidate, source: Source, body: Body, mark: Mark) -> bool:
    """`The page has <tool_call>…</tool_call> in it`, and `I could send {"name": …}.`"""
    text = source.text
    before = line_before(text, found.start).removesuffix("```json").strip(" \t`*")
    if mark.role == "json" and before.endswith(">") and is_quoted(text, found.start, 0):
        return True  # the quotes hid the tag, but not the step in it
    if _follows_a_quoted_opener(source, found.start):
        return True
    if not before or before.endswith(_FULL_STOPS) or found.start == body.start:
        return found.answer is None and _LOWER_CASE_WORDS.match(text, found.end) is not None
    # A model seldom writes its own tokens in a sentence, and a sentence has spaces around a tag.
    if mark.token and (mark.token.special or _is_glued(text, found)):
        return _LOWER_CASE_WORDS.match(text, found.end) is not None
    if _line_goes_on(source, found.end):
        return found.answer is None or text.find("\n", found.start, found.end) < 0
    if mark.role in ("json", "bare"):
        return before[-1] not in ":：>}];-"
    ends_the_sentence = text.startswith(".", found.end) and before[-1].isalpha()
    return ends_the_sentence and found.answer is None


def _follows_a_quoted_opener(source: Source, pos: int) -> bool:
    """A quotation mark hides the tag that it stands against, but not the lines under that."""
    text = source.text
    end = skip_space_back(text, pos)
    start = text.rfind("<", max(0, end - 60), end)
    if start < 1 or text[start - 1] not in "`\"'" or text.endswith("``", 0, start):
        return False
    _, token, _, after = source.tokens.after(text, start)
    return token is not None and token.role == "call" and after == end


def _is_glued(text: str, found: Candidate) -> bool:
    """`Checking<tool_call>…</tool_call>Done`. Chinese has no spaces to lose."""
    neighbours = text[found.start - 1] + (text[found.end : found.end + 1] or " ")
    return neighbours.isascii() and neighbours.isalpha()


def _line_goes_on(source: Source, end: int) -> bool:
    text = source.text
    rest = text[end : line_end(text, end, LOOK_BACK)].strip(" \t\r`.,;")
    if not rest or source.ends(end) or rest[0] == "<":
        return False
    return not JSON_START.match(text, text.index(rest, end))  # its first key may be a line below


def _is_a_line_of_a_program(found: Candidate, text: str, body: Body, mark: Mark) -> bool:
    """Whether a reply's first label, or a step with none, stands in a block of code."""
    if mark.role == "bare" and _OPENS_A_SUITE.search(text[max(0, found.start - 200) : found.start]):
        return True
    if not mark.context.fence or body.labelled or opens_block(text, found.start):
        return False
    if mark.label:
        return mark.context.example or follows_code(text, body, found.start)
    return mark.role in ("json", "bare")


def _is_in_html(text: str, pos: int) -> bool:
    """A block of HTML may hold a `<search>` that has nothing to do with the tool of that name."""
    fence = text.rfind("```", max(0, pos - _BLOCK_REACH), pos)
    return fence >= 0 and text[fence + 3 : fence + 7].lower() == "html"


def may_be_attempt(text: str, mark: Mark, body: Body) -> bool:
    """Whether a mark that decided nothing is an action's label, or arguments with no name."""
    if mark.role != "json":
        return mark.role == "action" and not mark.tentative
    is_result = body.last is not None and body.last.role == "observation"
    return not is_result and text[mark.start - 1 : mark.start] in "\n"


def weigh_made_up(found: Candidate, text: str, turn: Mark, attempt: Mark | None) -> None:
    """What follows an observation or a question in mid-reply rests on that made-up `turn`.

    An answer does only where the model had tried to act. After `Action: None` it needs no result.
    """
    if found.calls or (attempt and (attempt.role == "json" or turn.role == "question")):
        found.repairs.add("made_up_turn", text[turn.start : turn.start + LOOK_BACK].split("\n")[0])


def weigh_intent(decision: Candidate, source: Source, body: Body, rest: int) -> None:
    """Judge the calls that won by the words around them. At `rest`, a later round begins."""
    text, repairs = source.text, decision.repairs
    round_start = min(body.first.start, decision.start) if body.first else decision.start
    for start in {round_start, decision.start}:
        if sentence := disowning_lead(text, start):
            repairs.add("example", sentence)
    ornament = text[decision.start] if decision.format != "tags" else ""  # a label's own
    line = line_before(text, decision.start)
    in_reasoning = max(0, body.start - (decision.start - len(line)))  # how much of that line is
    if _BLOCK_QUOTE.match(line[in_reasoning:] + ornament):
        repairs.add("talked_about")
    if decision.end < len(text) and _is_wrapped(decision, source):
        repairs.add("talked_about")
    if len(decision.distinct) > 1 and (again := first_repeat(decision.distinct)):
        repairs.add("repeated_call", text[slice(*again.span)])
    if decision.end == len(text) or is_observed(source, decision.end, len(text)):
        return
    stop = skip_space_back(text, min(rest, source.stub_from(decision.end)))
    remark = past_markup(source, decision.end, stop)
    if decision.in_example and remark < stop and not _ONLY_A_PAUSE.match(text, remark):
        repairs.add("talked_about")
    start = _past_thought_marks(source, skip_space(text, remark))
    if withdraws(text, start):
        repairs.add("taken_back", text[start : line_end(text, start, LOOK_BACK)])
    elif disowned := _DISOWNED.search(text, remark, min(stop, remark + 2 * LOOK_BACK)):
        repairs.add("taken_back", text[disowned.start() : line_end(text, disowned.start(), 99)])


def _is_wrapped(decision: Candidate, source: Source) -> bool:
    """Whether quotes, a comment or an element stand around it, or a sentence of several lines."""
    text, start = source.text, decision.start
    before, after = text[max(0, start - 40) : start], skip_space(text, decision.end)
    if opener := _QUOTE_AROUND.search(before):
        closer = opener[1] or ("-->" if opener[2] else f"</{opener[3]}>")
        return text.startswith(closer, after) and not source.tokens.after(text, after)[1]
    leads_on = before.rstrip().endswith(_LEAD_COLONS) and decision.format != "lines"
    return leads_on and _GOES_ON_BELOW.match(text, after) is not None


def _past_thought_marks(source: Source, pos: int) -> int:
    text = source.text
    line = pos - len(line_before(text, pos))
    if (label := source.vocabulary.label_at(text, line)) and label.role == "thought":
        return skip_space(text, line + label.size + len(label.emphasis))
    _, token, _, end = source.tokens.after(text, pos)
    return skip_space(text, end) if token and token.role == "think" else pos


def disowning_lead(text: str, start: int) -> str:
    """The sentence before `start`, if it presents what follows as an example or warns of it."""
    before = text[start - LOOK_BACK if start > LOOK_BACK else 0 : start]
    lead = before.rstrip(" \t\r\n>*[")
    if "```" in lead or "~~~" in lead:
        lead = _FENCE_OPENER.sub("", lead)
    if not (lead := lead.rstrip(" \t\r\n>*`")):
        return ""
    runs_into_it = "\n" not in before[len(lead) :] and lead[-1] not in _FULL_STOPS
    if runs_into_it or lead[-1] in _LEAD_COLONS:
        sentence = _last_sentence(lead)
        says_so = _ONLY_SHOWN.search("\n" + sentence.lower()) or _SHOWN_IN_CHINESE.search(sentence)
    elif _points_ahead(lead[-_WARNING_REACH:].lower()):
        sentence = _last_sentence(lead[-_WARNING_REACH:])
        says_so = _WARNED_AGAINST.search("\n" + sentence.lower())
    else:
        return ""
    return sentence if says_so else ""


def _points_ahead(words: str) -> bool:
    return any(map(words.__contains__, POINTS_AHEAD))


def _last_sentence(text: str) -> str:
    return _SENTENCE_BREAK.split(text[:-1])[-1] + text[-1]


def identity(call: Call) -> Hashable:
    """Equal for calls that do the same, whatever the order of their keys. 5.0 is 5."""
    return call.tool, fingerprint((call.input if call.arguments is None else call.arguments) or "")


def first_repeat(calls: list[Call]) -> Call | None:
    seen: dict[Hashable, Call] = {}
    for call in calls:
        if seen.setdefault(identity(call), call) is not call:
            return call
    return None
