"""Answers: after a label, or between a family's delimiters."""

import re

from ..lexer.cursor import starts_sentence
from ..lexer.marks import ANSWER_TEXT, Mark, label_mark
from ..lexer.tokens import MAX_TOKEN, Token
from ..results.repairs import Refusal, Repairs, is_certain
from ..syntax.steps import STEP_ENDS
from ..text.fences import LEAD_IN
from ..text.patterns import LOOK_BACK, around, lazy, skip_space, skip_space_back
from .bare import read_unlabelled
from .candidates import IMPLICIT, QUOTED, Candidate, Written
from .settings import Settings
from .source import Source

_SPEAKER = lazy(r"[\s,]*(?:Assistant:\s*)?")
_ACTION_KEY = lazy(r"""(?i)["']action["']\s?:""")
_NAME_ON_LINE = lazy(r"\s*([^\n(\[]{0,99})")
_WORDS_FOLLOW = lazy(r" (?:tags?|and|or)\b|[,.)]")


def read_answer(source: Source, mark: Mark) -> Candidate | None:
    return _tagged_answer(source, mark) if mark.token else _labelled_answer(source, mark)


def _labelled_answer(source: Source, mark: Mark) -> Candidate | None:
    text, start, label = source.text, mark.end, mark.label
    assert label
    if again := source.settings.vocabulary.label_at(text, start):
        if label.everyday and not again.everyday:
            return None  # it only names the speaker
        if (
            again.role == "final"
            and again.colon
            and not again.everyday
            and again.ornament in ("", "**")
        ):
            start = label_mark(text, again, start, False).end
    if label.everyday and (step := _step_at(source, mark)):
        return step
    repairs = Repairs()
    end, following = source.payload(mark, mark.context, start, True, repairs)
    answer = without_closing_bold(text[mark.start : mark.end], text[start:end].strip())
    if not answer and (mark.tentative or (following and following.role == "final")):
        return None
    if following and following.role == "input":  # its action's label is in the answer
        if again and again.role == "action":
            raise Refusal("malformed")
        repairs.add("dropped_call")
    if mark.inline and label.lower and not starts_sentence(text, mark.start):
        repairs.add("inline_label")
    if "\nfinal_answer(" in answer:
        repairs.add("loose_end")  # the answer is given once more, in code
    closed = following is not None
    if following and following.label and _may_go_on(source, answer, end, following):
        repairs.add("loose_end", around(text, following.start))
        closed = False
    elif following and following.role == "action":  # the answer may be the last line of a plan
        written = _NAME_ON_LINE.match(text, following.end)
        name = source.settings.names[written[1]]  # type: ignore[index]
        if not (name.nothing or name.finish):
            repairs.add("dropped_call", text[following.start : following.start + LOOK_BACK])
            closed = written.end() < len(text)  # type: ignore[union-attr]
    if inner := step_in(answer, source.settings):
        repairs.add("step_in_answer", answer)
    return Candidate("lines", inner or answer, end, closed, repairs)


def step_in(answer: str, settings: Settings) -> list[Written] | str | None:
    """How to read an answer that is all one step, or None. A finish is read; a call stays text."""
    if not answer or answer[-1] not in STEP_ENDS or answer.partition(" ")[0].isalnum():
        return None  # no step ends so, or opens with a plain word
    if (token := settings.lexer.tokens.after(answer, 0)[1]) and token.role == "call":
        return answer
    try:
        step = _step_at(Source(answer, settings), Mark("final", 0, 0))
    except Refusal:
        return None
    if not step or answer[step.end :].strip("` \r\n"):
        return None
    if not step.written:  # with no key for an action, it is a structured answer
        return step.answer if step.answer and _ACTION_KEY.search(answer) else None
    name = settings.names[step.written[0].name]
    is_whole = is_certain(step.repairs) and step.written[0].raw
    if name.finish:
        return step.written[:1] if is_whole else None
    return answer if name.listed or (is_whole and not settings.tools) else None


def _may_go_on(source: Source, answer: str, end: int, label: Mark) -> bool:
    """Whether the label after an answer corrects it, or starts a paragraph and no round."""
    text, start = source.text, skip_space(source.text, label.end)
    if label.role == "final":
        return not text.startswith(answer[:LOOK_BACK], start)
    if text.count("\n", end, label.start) < 2:
        return False
    return source.lexer.next(text, start, len(text), ANSWER_TEXT) is None


def _tagged_answer(source: Source, mark: Mark) -> Candidate | None:
    """A model's answer channel may hold a ReAct step, and `<answer>` a call of any kind."""
    text, token = source.text, mark.token
    assert token
    repairs = Repairs()
    start = skip_space(text, mark.end)
    if not source.settings.outline and "final_answer" not in token.text:  # those say what it holds
        label = source.settings.vocabulary.label_at(text, start)
        if label and not label.everyday and label.role != "question":
            return None
        if step := _step_at(source, mark):
            if not token.special or _ACTION_KEY.search(text, start, step.end):
                return step
            repairs.add("loose_label")
    end, following = source.payload(mark, mark.context, mark.end, True, repairs)
    answer, rank = text[mark.end : end], IMPLICIT
    if following and following.token and following.token.text in token.closers:
        end = following.end
        if not token.special and token.pattern.search(answer):  # the closer may be that one's
            repairs.add("loose_end", around(text, following.start))
    elif following and following.label:
        repairs.add("loose_end", around(text, following.start))
    elif not following and (closer := _last_closer(source, token, mark.end)):
        answer, end = text[mark.end : closer.start()], closer.end()
    elif token.closers and not (following or token.special):
        repairs.add("unclosed_tag")
    in_sentence = mark.inline and text[mark.start - 1] not in ">]"  # not right after `</think>`
    if in_sentence and not token.special and _WORDS_FOLLOW.match(text, mark.end):
        return None  # "… in <answer> tags"
    if not answer.strip():
        if token.special or mark.inline:
            return Candidate("none", [], end, True, Repairs())
        rank = QUOTED
    candidate = Candidate("tags", answer, end, following is not None, repairs)
    candidate.rank = rank
    return candidate


def _last_closer(source: Source, opener: Token, start: int) -> re.Match[str] | None:
    """The answer's closer, if it ends the reply. No quote or fence left open hides that."""
    stop = skip_space_back(source.text, len(source.text))
    closers = opener.closer.finditer(source.text, max(start, stop - MAX_TOKEN))
    return next((closer for closer in closers if closer.end() == stop), None)


def _step_at(source: Source, mark: Mark) -> Candidate | None:
    """The step that stands where the answer should, if it plainly is one."""
    text = source.text
    pos = _SPEAKER.match(text, mark.end).end()  # type: ignore[union-attr]
    if text.startswith("```", pos):
        pos = LEAD_IN.match(text, pos).end()  # type: ignore[union-attr]
    step = read_unlabelled(source, mark, pos, only_known=True)
    if not step or not step.decides:
        return None
    step.rank = IMPLICIT
    return step


def without_closing_bold(label: str, value: str) -> str:
    """`**Final Answer: 42**` closes the label's bold after the value."""
    if label.count("**") != 1:
        return value
    first, newline, rest = value.partition("\n")
    if first.rstrip().endswith("**") and first.count("**") % 2:
        return (first.rstrip()[:-2] + newline + rest).strip()
    return value.removesuffix("**") if value.count("**") % 2 else value
