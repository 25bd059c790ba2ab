"""Labelled lines: the forms that may follow `Action:`."""

from collections.abc import Callable

from ..lexer.cursor import starts_sentence
from ..lexer.marks import JSON_START, Mark, label_mark
from ..results.repairs import LimitReached, Refusal, Repairs, is_certain
from ..syntax.dialects import LINKING_WORD, PAUSE, TOOL_DESCRIPTION
from ..text.fences import LEAD_IN
from ..text.patterns import lazy, skip_space
from ..text.sentences import is_prose
from ..tools.names import SAYS_PURPOSE, is_sentence
from .action_brackets import CALL_HEAD, INPUT_BELOW, NO_INPUT_NEEDED, name_and_bracket
from .action_line import LINE_REACH, ActionLine, next_label
from .candidates import ASIDE, EXPLICIT, Candidate, Written, failed, passed, rank_of
from .code import read_command
from .source import Source
from .steps import read_json_step

# The name, then an input with no label: `search: Paris`, `search "Paris"`, `search {...}`.
_BEFORE_INPUT = lazy(r""":(?!\S)|[：;]|,(?= ['"])| (?:[-=]>|[→=|]) |(?<=\S) +(?=")|(?=\{|```)""")
_TALK = lazy(r"[^\W\d]\S{0,40} .*[.!…:]|[(（].*|\*.*\*|.*[。！：]")
_NARRATION = lazy(r"(?![a-z])[^\W\d][^(（\[【=;:：]*[.。…:：]")
_FILLER_LINE = lazy(rf"{PAUSE}|[-`*_]*")
_DESCRIPTION = lazy(TOOL_DESCRIPTION)
_LINKING_WORD = lazy(LINKING_WORD)
_FIRST_WORD = lazy(r"[`*\[]*(\w*)")
_CLOSING_RUN = lazy(r"\s*(?:`+|~~~+)(?!\w)")


def read_stray_input(source: Source, mark: Mark) -> Candidate | None:
    """An input, but of what?"""
    return None if mark.tentative else failed(Refusal("malformed", "stray_input"), mark.end)


def read_action(source: Source, mark: Mark) -> Candidate | None:
    """action = label fence? (json_step | one of the forms below)"""
    text = source.text
    pos = skip_space(text, mark.end)
    lead = None
    if text[pos : pos + 1] in "`~j" and text.startswith(("``", "~~~", "`{", "json"), pos):
        pos = lead.end() if (lead := LEAD_IN.match(text, pos)) else pos
    if text[pos : pos + 1] in "{[｛" and JSON_START.match(text, pos):
        candidate = read_json_step(source, pos, promised=not mark.tentative)
    else:
        fence = lead[1] if lead and len(lead[1] or "") >= 3 else ""
        candidate = _read_line(source, mark.inside(fence) if fence else mark, pos)
    if candidate and candidate.decides:
        if candidate.rank < 0:
            candidate.rank = rank_of(mark, confirmed=not candidate.failure)
        if lead and lead[1] and (closer := _CLOSING_RUN.match(text, candidate.end)):
            candidate.end = closer.end()
    return candidate


def _read_line(source: Source, mark: Mark, pos: int) -> Candidate | None:
    following = next_label(source, mark.end)
    if following and following.start <= pos and following.inline and following.role == "action":
        pos = skip_space(source.text, following.end)  # the label was written twice
        following = next_label(source, following.end)
    elif following and following.start <= pos and following.role in _HOLD_THE_DECISION:
        return None
    if following and following.start <= pos:
        return None if mark.tentative else failed(Refusal("malformed", "no_name"), pos)
    line = ActionLine(source, mark, pos, following)
    labelled = following is not None and following.role == "input"
    try:
        for form in _FORMS_OF_A_WORD if line.written.isidentifier() else _FORMS:
            if candidate := form(line):
                break
    except LimitReached:
        raise
    except Refusal as refusal:
        candidate = failed(refusal, pos)
    if candidate and following and labelled and mark.tentative:  # the input confirms the label
        candidate.rank = rank_of(mark, confirmed=True)
        if (
            candidate.rank == ASIDE
            and mark.inline
            and not (following.inline or mark.context.example)
        ):
            candidate.rank = EXPLICIT
    return candidate


def _command(line: ActionLine) -> Candidate | None:
    """With a default tool, what names no listed tool and no answer is a command for it."""
    settings, mark, written = line.source.settings, line.mark, line.written
    if not settings.default_tool or (line.following and line.following.role == "input"):
        return None
    assert mark.label
    if mark.inline or not mark.label.colon or (mark.label.everyday and mark.label.word != "act"):
        return None
    head, word = CALL_HEAD.match(written), _FIRST_WORD.match(written)
    names = [settings.names[name] for name in (written, head["name"] if head else "", word[1])]  # type: ignore[index]
    if names[0].nothing or any(name.listed or name.finish for name in names):
        return None
    return None if line.leading_tool(written) else read_command(line.source, mark)


def _caption(line: ActionLine) -> Candidate | None:
    """Words that only describe the real call, which comes next: labelled, in tags or in JSON."""
    source, text, following = line.source, line.source.text, line.following
    role, stop = (following.role, following.start) if following else ("", len(text))
    start = text.find("{", line.start, stop)
    if role == "action" and start < 0 and _is_narration(line):
        return passed(line.mark.end)
    if role == "input" or (role != "call" and start < 0):
        return None
    head = CALL_HEAD.match(line.written)
    words = (head["name"] if head else line.written.partition("{")[0]).strip()
    if words.isidentifier() or line.is_listed(words):
        return None
    if not words[:1].isalpha() or words[0].islower() or "=" in words or words[-1] == ";":
        return None
    if " " not in words and not is_sentence(words):
        return None
    if role != "call":
        step = JSON_START.match(text, start) and read_json_step(source, start, promised=False)
        if not (step and step.written and (step.written[0].raw or is_sentence(words))):
            return None  # with no input of its own, the object may be this name's input
    return passed(line.mark.end)


def _is_narration(line: ActionLine) -> bool:
    """Whether the line is a sentence of plain words, with the next label right under it."""
    assert line.following
    written = line.written
    if skip_space(line.source.text, line.end) < line.following.start or written.istitle():
        return False
    names_a_tool = line.is_listed(written) or line.leading_tool(written)
    return bool(_NARRATION.fullmatch(written)) and is_sentence(written) and not names_a_tool


def _input_on_the_line(line: ActionLine) -> Candidate | None:
    """`name: input`, `name "input"` or `name {…}`."""
    written, following = line.written, line.following
    split = _BEFORE_INPUT.search(written)
    if not split or not split.start() or split.end() == len(written) or line.is_tool(written):
        return None
    name = written[: split.start()]
    meaning = line.source.settings.names[name]
    if line.leading_tool(name) or (line.mark.tentative and not meaning.listed):
        return None
    if split[0].strip() not in ("", ":", "：") and not (meaning.listed or meaning.finish):
        return None
    if following and following.label and "{" not in written and _is_on_line(line, following):
        return None
    return line.with_input(name, line.mark, line.start + split.end(), Repairs())


def _is_on_line(line: ActionLine, mark: Mark) -> bool:
    return mark.inline and line.source.text.find("\n", line.end, mark.start) < 0


def _input_below(line: ActionLine) -> Candidate | None:
    """A name, and under it JSON or a fence."""
    if line.following and line.following.start == line.end + 1:
        return None
    below = INPUT_BELOW.match(line.source.text, line.end)
    if not below or not line.written or (line.mark.tentative and not line.is_listed(line.written)):
        return None
    if _restates_call(line, below.end()):
        return passed(line.mark.end)
    return line.with_input(line.written, line.mark, below.end(), Repairs())


def _restates_call(line: ActionLine, pos: int) -> bool:
    """Whether the object at `pos` is no input, but a whole step with this name and an input."""
    source = line.source
    step = JSON_START.match(source.text, pos) and read_json_step(source, pos, promised=False)
    call = step.written[0] if step and step.written and is_certain(step.repairs) else None
    return bool(call and call.name == line.written and call.raw)


def _input_label(line: ActionLine) -> Candidate | None:
    """A name, and an input label. A thought may stand between them."""
    source, mark, name, label = line.source, line.mark, line.written, line.following
    text = source.text
    between = text[line.end : label.start].strip(",，;；| \t\r\n") if label else ""
    while label and label.role == "thought":
        label = next_label(source, label.end)
    if not label or label.role != "input":
        return None
    if mark.inline and label.inline and not starts_sentence(text, mark.start):
        return passed(mark.end)
    repairs = Repairs()
    if between and not _FILLER_LINE.fullmatch(between):
        repairs.add("dropped_note" if is_prose(between) else "dropped_remark", between)
    if tool := line.leading_tool(name):
        rest = name[len(tool) :].strip()
        name = tool
        repairs.add("dropped_note" if SAYS_PURPOSE.match(rest) else "dropped_remark", rest)
    candidate = line.with_input(name, label, label.end, repairs)
    if mark.tentative and _DESCRIPTION.search(text, line.start, candidate.end + 40):
        return passed(mark.end)  # a tool's definition, copied from the prompt
    return candidate


def _input_after_a_space(line: ActionLine) -> Candidate | None:
    """`name the rest`, where the name is listed."""
    tool = line.leading_tool(line.written)
    if not tool or (line.mark.tentative and line.mark.label and line.mark.label.word != "act"):
        return None
    rest = line.written[len(tool) :].strip()
    like_a_sentence = _LINKING_WORD.match(rest) or rest.endswith((".", "。"))
    return line.with_rest(
        tool, line.start + len(tool), Repairs.of("dropped_remark") if like_a_sentence else Repairs()
    )


def _name_alone(line: ActionLine) -> Candidate | None:
    source, mark, written, following = line.source, line.mark, line.written, line.following
    name = source.settings.names[written]
    if name.nothing or (following and following.role == "call"):
        return None
    if mark.tentative and not (name.listed and "，" not in written):
        return None
    ornament = mark.label.ornament if mark.label else ""
    stop = following.start if following else source.stub_from(line.end, ornament)
    below = source.text[line.end : stop].strip()
    if name.finish:
        return _answer_below(line) if below or not following or following.role != "final" else None
    if "," in written and line.is_listed(written.partition(",")[0]):
        raise Refusal("malformed", "no_input_label", name=written.partition(",")[0])
    name.check()
    repairs = Repairs()
    if below or written != name.tool or " " in written:
        repairs = _doubts_about_name(line, below[:LINE_REACH].partition("\n")[0].rstrip())
    call = Written(name.tool if "tool_name" in repairs else written, "", (mark.start, line.end), "")
    return Candidate("lines", [call], line.end, following is not None, repairs)


def _answer_below(line: ActionLine) -> Candidate:
    repairs = Repairs()
    source, start = line.source, line.end
    below = skip_space(source.text, start)
    label = source.vocabulary.label_at(source.text, below)
    if label and label.everyday and label.colon and label.role in ("observation", "final"):
        start = label_mark(source.text, label, below, False).end  # "Result: 42"
    end, following = source.payload(line.mark, line.mark.context, start, True, repairs)
    return Candidate("lines", source.text[start:end], end, following is not None, repairs)


def _doubts_about_name(line: ActionLine, below: str) -> Repairs:
    """Other words on its line, or on the line `below`, could be an input without its label."""
    written, repairs = line.written, Repairs()
    name = line.source.settings.names[written]
    if not _FILLER_LINE.fullmatch(below):
        if not _TALK.fullmatch(below):
            raise Refusal("malformed", "no_input_label", name=name.tool)
        parameters = line.source.parameters_of(name.tool)
        if not parameters or parameters.names:
            repairs.add("dropped_remark", below)
    elif NO_INPUT_NEEDED.search(written):
        repairs.add("tool_name")
    elif written.count(" ") > name.tool.count(" ") and not line.is_tool(written):
        repairs.add("dropped_remark")  # "search - Paris weather"
    if " " in name.tool and not name.listed:  # "search Paris", "look around", "Get Time"
        if not all(word[0].isupper() for word in name.tool.split()):
            raise Refusal("malformed", "bad_name", name=name.tool)
        repairs.add("spaced_name")
    return repairs


# With one of these right after the label, the label only announces it.
_HOLD_THE_DECISION = ("action", "final", "call", "code")
# The first form that gives a candidate is the reading.
_FORMS: tuple[Callable[[ActionLine], Candidate | None], ...] = (
    _command,
    _caption,
    name_and_bracket,
    _input_on_the_line,
    _input_below,
    _input_label,
    _input_after_a_space,
    _name_alone,
)
_FORMS_OF_A_WORD = (_command, _input_below, _input_label, _name_alone)
