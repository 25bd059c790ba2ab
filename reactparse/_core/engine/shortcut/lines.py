"""thought (final_label answer | action_label name input_label input), with nothing odd in it.

`read` is written for the profiler: a call costs as much as several of its tests, and `in` or
`partition` with one character costs a tenth of a pattern.
"""

from typing import TYPE_CHECKING, Any, cast

from ...lexer.labels import fold_label
from ...readers.grammar import Grammar
from ...results.steps import Action, Call, Final, Step
from ...syntax.dialects import ANSWER_PLACEHOLDERS, INPUT_PLACEHOLDERS, NO_INPUT_INITIALS
from ...syntax.families import FAMILIES
from ...syntax.steps import STEP_ENDS
from ...text.memo import Memo
from ...tools.names import is_placeholder
from ..log import DEBUG, debug_log, watch

if TYPE_CHECKING:
    from .closer_look import CloserLook

_MAX_LENGTH = 8_000  # beyond this, the fixed costs of a walk no longer matter
_DELIMITERS = [text for row in FAMILIES for text in row.delimiters]
_TOKEN_WORDS = {text.split()[0].lower() for text in _DELIMITERS if text[0].isalpha()}
# Every token that counts in mid-line holds one of these. One of backticks is judged as a fence.
_SIGNS = tuple({"<" if "<" in t else t[0] for t in _DELIMITERS if not t[0].isalpha()} - {"`"})
# Testing for "<" and "[" by name saves most replies a loop, unless a row brings another sign.
_UNUSUAL_SIGN = any(sign.isascii() and sign not in "<[" for sign in _SIGNS)
_ECHO_STARTS = {text[:4] for text in (*ANSWER_PLACEHOLDERS, *INPUT_PLACEHOLDERS, "json")}
_new = object.__new__  # filling the slots by hand takes a third of the time of __init__


class _FirstLook:
    """Stands in for `CloserLook`, so that a clean reply needs neither the lexer nor the readers."""

    def __init__(self, shortcut: "Shortcut") -> None:
        self._shortcut = shortcut

    def __getattr__(self, name: str) -> object:
        from .closer_look import CloserLook

        owner = self._shortcut
        owner.look = CloserLook(owner.grammar, owner.roles, owner.opens_prose)
        return getattr(owner.look, name)


class Shortcut:
    __slots__ = ("_max_length", "_tools", "grammar", "look", "opens_prose", "roles")

    def __init__(self, grammar: Grammar) -> None:
        usual = not grammar.rules and not grammar.thinking and grammar.prefer == "first"
        self._max_length = min(_MAX_LENGTH, grammar.max_chars) if usual else -1
        self.grammar, self.look = grammar, cast("CloserLook", _FirstLook(self))
        self.roles, self._tools = Memo(self._role), Memo(self._tool)
        self.opens_prose = Memo(self._is_plain_word)

    def _role(self, label: str) -> str:
        """That of a label with no ornament, after "~" if it is an everyday word."""
        plain = len(label) < 24 and label.removeprefix(" ")[:1].isalpha()
        word = fold_label(label) if plain else ""
        role, everyday = self.grammar.vocabulary.roles.get(word, ("", False))
        return "~" + role if everyday else role

    def _tool(self, between: str) -> str:
        """The tool, if only its plain name stands between the action's label and the input's."""
        written, _, label = between.rpartition("\n")
        name = written.strip(" \t\r\n")
        if not (name[:1].isalpha() and all(char.isalnum() or char in " _-." for char in name)):
            return ""
        if "\n" in written.rstrip() and self.grammar.vocabulary.labels[name]:
            return ""
        meaning = self.grammar.names[name]
        return meaning.tool if meaning.is_plain and self.roles[label] == "input" else ""

    def _is_plain_word(self, word: str) -> bool:
        """Whether a line that starts with this word and a space is no label, call or token."""
        letters = word.lower().replace("'", "").rstrip(",.!")
        known = word.lower() in _TOKEN_WORDS or letters in self.grammar.vocabulary.first_words
        return letters.isalpha() and not known

    @staticmethod
    def _may_disown(prose: str) -> bool:
        end = prose[-60:].lower()
        return ":" in end or "：" in end or "this" in end or "following" in end or "example" in end

    def read(self, reply: str) -> Step | None:
        if type(reply) is not str or len(reply) > self._max_length:
            return None
        if (watch.logger.level or watch.root.level) <= DEBUG and debug_log():
            return None
        rest = text = reply.rstrip()
        narrow = text.isascii()
        if "<" in text or "[" in text or not narrow or _UNUSUAL_SIGN:
            for sign in _SIGNS:
                if sign in text and self.look.has_token[sign](text):
                    return self.look.calls(text)
        colon = ":" if narrow or "：" not in text.partition(":")[0] else "："
        thought = above = ""  # above: the role of the label that the prose stands under
        fenced = False
        while True:
            head, found, rest = rest.partition(colon)
            prose, newline, label = head.rpartition("\n")
            while not ((role := self.roles[label]) and found and (newline or not above)):
                goes_on = found and "{" not in head
                size = self.look.label_in_line(text, label, rest) if goes_on else -1
                if size < 0:
                    return self.look.calls(text)
                if size:
                    prose, role = head[:-size], "final"
                    break
                more, found, rest = rest.partition(colon)
                prose, newline, label = (head := head + colon + more).rpartition("\n")
            if prose:
                piece = prose.strip()
                if (
                    ("\n" in piece or "{" in piece or "[" in piece or "`" in piece or "~" in piece)
                    or not (narrow or (colon == ":" and piece.isascii()))
                    or not (
                        (above and prose[0] == " " and prose[1:2] > " ")
                        or self.opens_prose[piece.partition(" ")[0]]
                    )
                ):
                    if prose == "```" and not above:
                        fenced, piece = True, ""
                    elif not self.look.is_prose(
                        text, len(text) - len(rest) - len(head) - 1, prose, colon
                    ):
                        return self.look.calls(text)
                if self._may_disown(prose) and self.look.disowning_lead(
                    prose + "\n", len(prose) + 1
                ):
                    return None
                if above and above != "thought":
                    piece = prose.partition("\n")[2].strip() if above == "question" else ""
                thought = f"{thought}\n{piece}".rstrip() if thought else piece
            if role not in {"thought", "question", "observation"}:
                break
            if role != "thought" and (thought or above == "thought"):
                return None  # the model may have made it up
            above = role

        if role != "action":
            answer = rest.lstrip()
            if role != "final" or fenced:
                answer = self.look.answer(reply, rest, role, fenced)
            if ("\n" in rest or ":" in rest or not narrow) and self.look.may_end_early(rest, False):
                return None
            if not answer or (
                answer[:4] in _ECHO_STARTS and is_placeholder(answer, ANSWER_PLACEHOLDERS)
            ):
                return None
            if answer[-1] in STEP_ENDS and self.look.is_step(answer):
                return None
            final = _new(Final)
            final.answer = answer
            final.thought = thought
            final.text = text
            final.format = "lines"
            final.repairs = ()
            final._stored_as_guess = False
            return final

        between, found, payload = rest.partition(colon)
        if not (found and (tool := self._tools[between])):
            if fenced or ":" in prose or "：" in prose:
                return None
            return self.look.calls(text, len(text) - len(rest), thought)
        value: Any
        repairs: Any = ()
        value = raw = payload.lstrip()
        end = len(text)
        start = end - len(rest) - len(label) - 1
        first = raw[0] if raw else ""
        if first == "{":
            if not (given := self.look.object(raw, fenced)):
                return None
            value, size, kept, repairs = given
            if size < len(raw):
                end, text, raw = end - len(raw) + size, text[: end - len(raw) + kept], raw[:size]
        elif first == '"':
            value, repairs = raw[1:-1], ("unwrapped",)
            if raw[-1] != '"' or raw == '"' or '"' in value or "\\" in value or "{" in value:
                return None
            if value[:4] in _ECHO_STARTS and is_placeholder(value, INPUT_PLACEHOLDERS):
                return None
        elif raw:
            may_be_none = len(raw) < 5 or first in NO_INPUT_INITIALS
            if may_be_none or raw[:4] in _ECHO_STARTS or not first.isalnum() or raw in tool:
                if self.look.starts_oddly(raw, tool):
                    return None
            quotes = '"' in raw or "'" in raw or "`" in raw or not narrow
            if (quotes or "(" in raw or "{" in raw or raw[-1] in "\\|&") and self.look.is_open(raw):
                return None
            if "\n" in payload or ":" in raw or not narrow:
                if self.look.may_be_cut(payload, raw, label):
                    return None
        if ("<" in raw or "{" in raw or "[" in raw or "..." in raw) and self.look.has_no_value(
            value, raw
        ):
            return None
        call = _new(Call)
        call.tool = tool
        call.input = value
        call.raw = raw
        call.span = start, end
        call.arguments = None
        if self.grammar.tools and (repairs := self.look.fit(call, repairs)) is None:
            return None
        action = _new(Action)
        action.calls = (call,)
        action.thought = thought
        action.text = text
        action.format = "lines"
        action.repairs = repairs
        action._stored_as_guess = False
        return action
