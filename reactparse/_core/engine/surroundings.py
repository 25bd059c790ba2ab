"""Judging what stands around a decision: what is markup, and whether what is left is harmless."""

from ..json.valid import read_valid
from ..lexer.marks import Mark
from ..readers.candidates import Candidate
from ..readers.prose import Body, calls_named_in
from ..readers.source import Source
from ..results.repairs import Refusal
from ..results.steps import Call
from ..syntax.dialects import PAUSE
from ..text.patterns import LOOK_BACK, lazy, line_end, skip_space, skip_space_back

_ONLY_MARKUP = lazy(r"(?:<answer>)?[\s\]`*.;]{0,40}(?:(?:python|json|tool_code)\s{1,40})?")
_PUNCTUATION = lazy(r"""[\s`~*\]})>.,;:。，；…-]*""")
_BETWEEN_CALLS = lazy(r"[\s`~,;]{0,200}(?:(?:json|python|tool_code)[\s`]{0,200})?")
_CLOSING_MARKUP = lazy(r"\s*(?:``+|~~~+)(?![^\s<])|[\]`*]{1,4}")
_BEGUN_OBJECT = lazy(r"""[\s`,;]{0,200}\{\s{0,40}(?:"\w{0,20}"?)?\Z""")
_STEP_IN_JSON = lazy(r"""\s{0,40}\[?\{[^{}]{0,120}["'](?:arguments|parameters)["']: ?["'{]""")
# What a call, an argument or a line of code has, and a sentence has not.
_CALL_LIKE = lazy(r"""[{｛=]|```|~~~|<[/|｜\w]|[A-Za-z_][(\[]|\n[ \t]*(?:[a-z_$"'\[./]|--?\w)""")
_NOT_A_PAUSE = "".join(f"(?<!{word})" for word in PAUSE.split("|"))
# The end of a line that is no sentence.
_NO_SENTENCE = lazy(
    rf"""(?m)(?:[0-9A-Za-z]{_NOT_A_PAUSE}|[;,\]\\/]|[0-9A-Za-z]["'`])[ \t\r]{{0,9}}$"""
)
_ONLY_WORDS = lazy(
    r"""(?:<!-- |# |// )?(?![^\n]{0,400}(?:\w\(| --?\w))"""
    r"""[^\W\d][^\n{}\[\]<>=|&;:/\\`"$]{0,400}(?:-->)?"""
)
_OPENS_AS_PROSE = lazy(r"(?:#{1,6} |\(|\*\*)?(?:I\b|[A-Z][a-z]|[^\0-\x7f])")
_OPENS_AS_ARGUMENT = lazy(
    r"""["']?[a-z_][\w-]{0,63}["']? ?[:=]|[{｛]|<\w{1,64}[= ]|\w{1,40}: [\w/-]{1,40}(?![^\r\n])"""
)
_LINE_OF_CODE = lazy(r"(?m)^[ \t]{0,24}(?:[\w.]{1,99}(?:\(| = )|import )")
_STEP_NUMBER = lazy(r"(?i:step|round|turn) \d{1,3}")
# "Dry run: true", "set dry_run to true" and "--dry-run"
_KEY_IN_TEXT = lazy(
    r"""(?<![\w.])(\w{1,64}(?: \w{1,64})?)["'`*]{0,2}(?: ?[:：=>]| set to)"""
    r"""|\b[Ss]et [`'"]?(\w{1,64})|--([\w-]{1,64})"""
)
_PAUSE_ALONE = lazy(rf"(?:{PAUSE})\**\.?")


def weigh_unlabelled(found: Candidate, source: Source, body: Body) -> None:
    """Notes that a call with no label has prose beside it, or tokens that may open reasoning."""
    text = source.text
    if body.strange:
        found.repairs.add("strange_token", body.strange)
    if found.format != "bracket":
        return
    after_prose = not body.labelled and not _ONLY_MARKUP.fullmatch(text, body.start, found.start)
    rest = _ONLY_MARKUP.match(text, found.end)
    if after_prose or (rest and not source.ends(skip_space_back(text, rest.end()))):
        found.repairs.add("unlabelled_call")
    if after_prose and not source.settings.tools:  # it may be the end of a program, or of an answer
        if follows_code(text, body, found.start) or source.settings.plain_text == "final":
            found.repairs.add("talked_about")


def follows_code(text: str, body: Body, pos: int) -> bool:
    return _LINE_OF_CODE.search(text, max(body.start, pos - 2000), pos) is not None


def holds_a_call(source: Source, mark: Mark) -> bool:
    """Whether an observation's tag is a stray one: a call stands where the result would."""
    text = source.text
    if not mark.token:
        return False
    _, token, _, end = source.tokens.after(text, mark.end)
    if token and token.text in mark.token.closers:
        token = source.tokens.after(text, end)[1]
    return token.role == "call" if token else _STEP_IN_JSON.match(text, mark.end) is not None


def awaits_more(text: str, stop: Mark) -> bool:
    """Whether the next characters may show that this token does not end the turn after all."""
    after = text[stop.end : stop.end + LOOK_BACK]
    if stop.token and stop.role == "observation" and len(after) < LOOK_BACK:
        return after.lstrip()[:1] in "<[{"  # see `holds_a_call`
    word = after.lstrip(" ")  # after which it may be only a word; see `is_in_a_sentence`
    return bool(stop.token and stop.inline and word[:1] in "<[" and len(word) < 6)


def are_adjacent(source: Source, end: int, start: int) -> bool:
    """Whether only markup stands between two calls."""
    text = source.text
    while (
        end < start and text[end:start] != "\n" and not _BETWEEN_CALLS.fullmatch(text, end, start)
    ):
        _, token, _, end = source.tokens.after(text, end)
        if not token or not (token.role == "close" or token.closes_call or token.special):
            return False
    return True


def is_observed(source: Source, end: int, stop: int) -> bool:
    """Whether the next line after a decision is an observation's label that lacks its colon."""
    text = source.text
    if stop - end < 4:
        return False
    pos = past_markup(source, end, min(stop, end + LOOK_BACK))
    word = text[pos : line_end(text, pos, 60)].partition("(")[0]
    return pos < stop and "\n" in text[end:pos] and source.vocabulary.is_stub(word)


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

    Harmless is markup, a stop word's stub, an observation, and a remark.
    `cut_off` says that the model hit its limit in this text, which must then not begin a call.
    """
    text = source.text
    if stop - decision.end < 9 and not text[decision.end : stop].strip():
        return
    if not cut_off and is_observed(source, decision.end, stop):
        return
    at_end = stop == len(text)
    stop = skip_space_back(text, source.stub_from(decision.end) if at_end else stop)
    pos = past_markup(source, decision.end, stop)
    if at_end and decision.calls and _begins_call(decision, source, pos, stop, cut_off):
        raise Refusal("truncated")
    if pos < stop and not _is_remark(decision, source, pos, stop):
        decision.repairs.add("dropped_remark", text[pos:stop])


def past_markup(source: Source, pos: int, stop: int) -> int:
    text = source.text
    while (run := _PUNCTUATION.match(text, pos, stop)) and (pos := run.end()) < stop:
        _, token, _, end = source.tokens.after(text, pos)
        if not token or not (token.closes_call or token.role in ("close", "turn")):
            break
        pos = end
    return pos


def _begins_call(decision: Candidate, source: Source, pos: int, stop: int, cut_off: bool) -> bool:
    text = source.text
    if decision.format in ("json", "tags") and pos < stop:
        unfinished = text[pos] in "<[" and stop - pos > 1 and source.tokens.may_become(text, pos)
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
    """Whether the text from `pos` cannot be a part of the decision, or another call."""
    text = source.text
    last = decision.calls[-1] if decision.calls else None
    markup = text[last.span[1] : pos] if last else ""
    # A closer of the call's tag, fence or list stands between, so the input is over.
    is_sealed = "```" in markup or "]" in markup or ">" in markup
    is_sealed = is_sealed or (decision.format == "tags" and text[decision.end - 1] == ">")
    is_comment = text.startswith(("<!-- ", "# ", "// "), pos) and text[pos - 1] == " "
    if (is_sealed or is_comment) and _ONLY_WORDS.fullmatch(text, pos, stop):
        return not _names_a_free_parameter(decision, source, pos, stop)
    line = text.rfind("\n", decision.end - 1, pos)
    if line >= 0 and _PAUSE_ALONE.fullmatch(text, pos, stop):
        return True
    if line >= 0 and stop < len(text) and _STEP_NUMBER.fullmatch(text, pos, stop):
        return True  # "STEP 3 OBSERVATION: …"
    if not last or not source.parameters_of(last.tool):
        signs = _CALL_LIKE, _NO_SENTENCE
        return line >= 0 and not any(sign.search(text, line, stop) for sign in signs)
    if _OPENS_AS_ARGUMENT.match(text, pos) or not (is_sealed or line >= 0):
        return False
    if not (is_sealed or _OPENS_AS_PROSE.match(text, pos)):
        return False
    called = {call.tool for call in decision.calls}
    if any(tool not in called for tool, _ in calls_named_in(source, pos, stop)):
        return False
    if _gives_other_arguments(last, source, pos, stop):
        return False
    return not _names_a_free_parameter(decision, source, pos, stop)


def _names_a_free_parameter(decision: Candidate, source: Source, pos: int, stop: int) -> bool:
    """Whether the text gives a value that the call lacks: `dry_run: true`, or a file in a fence."""
    last = decision.calls[-1] if decision.calls else None
    parameters = source.parameters_of(last.tool) if last else None
    if not (last and parameters):
        return False
    free = parameters.names.difference(last.arguments or ())
    if source.text.find("```", pos, stop) >= 0 and parameters.takes_a_document(free):
        return True
    for key in _KEY_IN_TEXT.finditer(source.text, pos, stop) if free else ():
        words = key[key.lastindex or 0].replace("-", "_")
        names = words.replace(" ", "_"), words.rpartition(" ")[2]
        if any(name in free or name.lower() in free for name in names):
            return True
    return False


def _gives_other_arguments(call: Call, source: Source, pos: int, stop: int) -> bool:
    """Whether the first object in the text has the call's keys, but other values."""
    start = source.text.find("{", pos, stop)
    found = read_valid(source.text, start, source.settings.max_depth) if start >= 0 else None
    given = call.arguments or {}
    return found is not None and any(given.get(key, one) != one for key, one in found[0].items())


def ends_the_turn(source: Source, pos: int) -> bool:
    """Whether all that is left are tokens with which the parser's format ends a turn."""
    while source.tokens.is_named and (found := source.tokens.after(source.text, pos))[1]:
        if found[1].role not in ("end", "close"):
            return False
        pos = found[3]
    return skip_space(source.text, pos) == len(source.text)


def ends_in_closer(source: Source, also: str = "\0") -> bool:
    """Whether the reply ends as a call does, and so was not cut off."""
    text = source.text
    end = skip_space_back(text, len(text))
    start = text.rfind("<", max(0, end - 40), end)
    _, token, _, after = source.tokens.after(text, max(start, 0))
    if token and after == end:
        return token.closes_call or token.role == "end"
    return text.endswith(('"}', "'}", '"}\n```', also, *source.tokens.call_closers), 0, end)
