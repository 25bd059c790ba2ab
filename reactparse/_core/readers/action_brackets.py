"""A bracket after the name on an action's line: the input, more of the name, or a remark."""

import re

from ..lexer.cursor import starts_sentence
from ..lexer.marks import Mark
from ..results.repairs import Refusal, Repairs
from ..syntax.dialects import NO_INPUT, NO_INPUT_AFTER_NAME
from ..text.patterns import lazy, line_end
from .action_line import LINE_REACH, ActionLine, next_label
from .calls import Bracket, close_list, read_bracket, read_calls
from .candidates import Candidate, passed

CALL_HEAD = lazy(
    r"""(?P<list>\[\s*|)[`*]{0,3}(?P<name>[^\s:：(（\[【{"`*][^\n:：;(（\[【{"`*]{0,80})"""
    r"[`*]{0,2}[(（\[【]"
)
NO_INPUT_NEEDED = lazy(NO_INPUT_AFTER_NAME)
INPUT_BELOW = lazy(r"\s*(?=\{|(?:```|~~~)(?:\w|\s*[{\[]))")
_WORDS_IN_BRACKETS = lazy(r" [(（][^\W\d](?:[^\W\d]|[ ,'’-]){1,200}\.?[)）]")
_MORE_VALUES = lazy(r""" {0,9}(?:\[|;(?! ?[\w.]+[(\[]) ?\S|[\d"']|[-+*/] ?[\d(])""")
_WORDS_OF = lazy(r"\w+")


def name_and_bracket(line: ActionLine) -> Candidate | None:
    """`name[input]` and `name(input)`. None if the bracket only comments on the name."""
    source, mark, text = line.source, line.mark, line.source.text
    head = CALL_HEAD.match(text, line.start)
    if not head or line.is_tool(line.written):
        return None
    name, opener = head["name"], head.end() - 1
    bracket = read_bracket(source, opener)
    end, square, following = bracket[0], text[opener] == "[", line.following
    if following and following.start < end:
        following = next_label(source, end)
    if following and following.role == "input":
        return _before_input_label(line, head, bracket, following)
    if end < line.end and _MORE_VALUES.match(text, end) and not (head["list"] or mark.tentative):
        if square or (name[-1] == " " and line.is_listed(name)):
            return line.with_rest(name, opener, Repairs())
    if not square and _comments_on_name(line, name, opener - (name[-1] == " "), end):
        return None
    doubts = _as_label(line, name, end) if mark.tentative else Repairs()
    if doubts is None:
        return passed(mark.end)
    candidate = read_calls(source, mark, head, bracket)
    candidate.repairs.update(doubts)
    if name[-1] == " " and candidate.end == end and line_end(text, end, 9) == len(text):
        candidate.closed = False  # after a space, the bracket may be only the input's first value
    return close_list(source, candidate) if head["list"] else candidate


def _before_input_label(
    line: ActionLine, head: re.Match[str], bracket: Bracket, label: Mark
) -> Candidate:
    """The label holds the input, unless that is empty and the bracket is not."""
    text, name, end = line.source.text, head["name"], bracket[0]
    inside, spaced = text[head.end() : end - 1], name[-1] == " "
    if spaced and text[end - 1] in ")）":
        name = text[head.start("name") : end]
    repairs = Repairs()
    given = line.given(name, label, label.end, repairs)
    if inside and name == head["name"]:
        if not spaced and given[0].lower() in (*NO_INPUT, "", "{}", '""'):
            candidate = read_calls(line.source, line.mark, head, bracket)
            candidate.end = max(candidate.end, given[2])
            return candidate
        if not all(word in given[0] for word in _WORDS_OF.findall(inside[:200])):
            repairs.add("dropped_remark")
    return line.call(name, label, given, repairs)


def _comments_on_name(line: ActionLine, name: str, start: int, end: int) -> bool:
    """Refuses where that cannot be told."""
    text, meaning = line.source.text, line.source.settings.names[name]
    if NO_INPUT_NEEDED.match(text, start):
        return True
    if meaning.finish or not _WORDS_IN_BRACKETS.fullmatch(text, start, end):
        return False
    if line.mark.tentative or meaning.nothing or INPUT_BELOW.match(text, end):
        return True
    meaning.check()
    raise Refusal("malformed", "no_input_label", name=name.strip())


def _as_label(line: ActionLine, name: str, end: int) -> Repairs | None:
    """An everyday word is a label before a call that fills its line. None if it is not one."""
    source, mark, text = line.source, line.mark, line.source.text
    assert mark.label
    rest = text[end : line_end(text, end, LINE_REACH)].strip(" \t\r.`*]")
    if rest and not source.ends(end) and not source.settings.vocabulary.label_at(rest, 0):
        return None
    if mark.inline and not starts_sentence(text, mark.start):
        return None
    meaning, closer = source.settings.names[name], text[end - 1]
    if meaning.listed or (not mark.label.colon and closer == "]"):
        return Repairs()
    if " " in name or closer not in "])":
        return None
    return (
        Repairs.of("loose_label")
        if (closer == ")" and not meaning.finish) or mark.inline
        else Repairs()
    )
