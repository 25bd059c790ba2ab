"""Where a payload of plain text ends: at the first mark that is believable there.

A payload's own quoting (a fence, a heredoc, a string) hides marks. A doubtful label counts only
if the labels after it make a round. Like a cursor, this can be stopped and resumed.
"""

from ..results.repairs import MAX_MARKS
from ..text.heredocs import heredocs_end
from ..text.patterns import LOOK_BACK, announces, lazy, line_before, skip_space
from ..text.quotes import has_odd_quotes, open_quote, quote_end
from .cursor import is_mention, is_struck_out
from .marks import ANSWER_TEXT, INPUT_TEXT, NAME, Context, Lexer, Mark

# The labels that may follow each one in a round, and how far a round may reach.
_ROUND = {
    "question": ("thought", "action", "final"),
    "thought": ("action", "final"),
    "action": ("input",),
    "input": (),
    "observation": ("thought", "action", "final"),
    "final": ("question",),
}
_ANSWER_REACH, _INPUT_REACH = 400, 4000
_TEXT, _DOUBTFUL, _SURE = range(3)
_USUAL_ORNAMENTS = ("", "##", "###", "####")
_MAX_FENCES = 8

_CALL_OR_NONE = lazy(rf"[ \t]{{0,9}}[`*]{{0,2}}(?:{NAME}[(\[]|(?i:none|n/a|finish)\b)")
_FIELD = lazy(r"[*_]{0,2}[^\W\d][\w ]{0,24}[*_]{0,2}(?::[*_]{0,2} |：)\S")
_LINES_OR_FIELDS = lazy(r"\n|:\s|：")
_MORE_ON_LINE = lazy(r"[ \t]{0,40}(?!<[|｜/]|\[/?[A-Z]{4})\S")


def is_in_a_sentence(text: str, start: int, end: int) -> bool:
    """Whether a token has text on both sides of it in its line, and so may be only a word."""
    if text[start - 1 : start].strip() and text[end : end + 1].isupper():
        return False  # "At noon.<|endoftext|>Human: …"
    return bool(_MORE_ON_LINE.match(text, end) and line_before(text, start).strip())


class Payload:
    """The text from `start` on, which `opener` introduced.

    After the walk, `doubts` holds the guesses that it took, and `unfinished` says that a heredoc
    never ended. `searched` is how far the walk looked, and `marks` how many it met.
    """

    __slots__ = (
        *("_answer", "_closer", "_context", "_doubt", "_doubt_role", "_fences", "_lexer"),
        *("_opener", "_own", "_start", "_thinks", "_unquoted", "doubts", "pos", "searched"),
        *("marks", "unfinished"),
    )

    def __init__(
        self, lexer: Lexer, opener: Mark, context: Context, start: int, answer: bool
    ) -> None:
        self._lexer, self._opener, self._context, self._answer = lexer, opener, context, answer
        self.pos = self.searched = self._start = self._unquoted = start
        self.marks = 0
        self.doubts: tuple[str, ...] = ()
        self.unfinished = self._thinks = False
        self._fences: list[str] = []  # those open inside the payload
        self._own: tuple[str, ...] = ()  # the closing tags whose openers are inside it
        self._closer: Mark | None = None  # a fence in an answer that may close the outer one
        self._doubt: Mark | None = None  # the first of a run of doubtful labels
        self._doubt_role = ""  # that of the last

    @property
    def in_fence(self) -> bool:
        return bool(self._fences)

    def end(self, text: str) -> Mark | None:
        """The mark that ends the payload in a whole reply."""
        mark = self.next(text, len(text)) or self._closer
        self.searched = max(self.searched, self.pos)
        if mark and mark.label and self._start < mark.start and announces(text, mark.start):
            self.doubts += ("loose_end",) * bool(text[self._start : mark.start].strip())
        return mark

    def next(self, text: str, stop: int) -> Mark | None:
        """The mark that ends the payload, if one shows that before `stop`."""
        kind = ANSWER_TEXT if self._answer else INPUT_TEXT
        while mark := self._lexer.next(text, self.pos, stop, kind, self._unquoted):
            self.pos = mark.end
            self.marks += 1
            if self.marks > MAX_MARKS:
                break
            if self._closer and self._follows_closer(text, self._closer, mark):
                return self._closer
            if mark.fence:
                ending = self._fence(text, mark)
            elif self._fences:
                continue
            elif mark.label:
                ending = self._in_line(text, mark) if mark.inline else self._label(text, mark)
            elif mark.token:
                ending = mark if self._token_ends(text, mark) else None
            else:
                self._note(text, mark)
                continue
            if ending and (self._answer or not self._pass_string(text, ending)):
                return ending
        self.pos = max(self.pos, stop)
        if self._doubt and self._is_stale(self._doubt, self.pos):
            self._doubt = None
        return None

    def undecided_from(self, text: str) -> int:
        """Where text begins that a mark still to come may claim."""
        closer = self._closer
        if closer and skip_space(text, closer.end) >= self.pos:
            return closer.start
        return self._doubt.start if self._doubt else self.pos

    def forget(self, size: int) -> None:
        """The first `size` characters of the text were dropped."""
        self.pos, self._start = self.pos - size, max(0, self._start - size)
        self._unquoted = max(0, self._unquoted - size)
        if self._closer and self._closer.start < size:
            self._closer = None
        for mark in (self._doubt, self._closer):
            if mark:
                mark.start, mark.end = mark.start - size, mark.end - size

    def _is_stale(self, doubt: Mark, pos: int) -> bool:
        return pos - doubt.start > (_ANSWER_REACH if self._answer else _INPUT_REACH)

    def _label(self, text: str, mark: Mark) -> Mark | None:
        """A label ends a payload if it is sure, or if it turns out to begin a round."""
        doubt = self._doubt
        weight = self._weight_in_answer(text, mark) if self._answer else self._weight(text, mark)
        if doubt and self._is_stale(doubt, mark.start):
            doubt = None
        if doubt and weight != _TEXT and mark.role in _ROUND[self._doubt_role]:
            if weight == _SURE or (mark.role in ("input", "final") and not mark.tentative):
                return doubt
        elif weight == _SURE:
            return mark
        else:
            doubt = mark if weight == _DOUBTFUL else None
        self._doubt, self._doubt_role = doubt, mark.role
        return None

    def _looks_foreign(self, mark: Mark) -> bool:
        """Whether it has a bullet, an indent or a comment sign that the reply's labels lack."""
        label = mark.label
        assert label
        if label.style in self._context.used:
            return False
        ornament = label.ornament.strip("*_")
        if label.lower:
            return self._answer or bool(ornament) or not label.colon
        return ornament not in _USUAL_ORNAMENTS or not label.colon

    def _weight(self, text: str, mark: Mark) -> int:
        """How likely a line of an input is to be a label rather than a part of the input."""
        label, role, used = mark.label, mark.role, self._context.used
        assert label
        if self._looks_foreign(mark):
            return _TEXT
        if role == "question":
            return _DOUBTFUL
        own = label.style in used
        if label.everyday and label.word not in used:
            if role != "action" and (role == "input" or not own):
                return _TEXT
            short = role not in ("action", "thought") and self._is_one_line(text, mark)
            return _SURE if short else _DOUBTFUL
        code = label.lower and not own and (role == "action" or not self._is_one_line(text, mark))
        return _DOUBTFUL if code else _SURE

    def _is_one_line(self, text: str, mark: Mark) -> bool:
        """Whether the input before `mark` is one line, and not a "Field: value"."""
        found = _LINES_OR_FIELDS.search(text, self._start, mark.start)
        return not found or (found[0] == "\n" and skip_space(text, found.end()) >= mark.start)

    def _weight_in_answer(self, text: str, mark: Mark) -> int:
        label, role, token = mark.label, mark.role, self._opener.token
        assert label
        if token and not (token.special and role in ("thought", "action", "final")):
            return _TEXT  # only a model's answer channel may hold a ReAct step
        if self._looks_foreign(mark) or (label.everyday and role != "action"):
            return _TEXT
        if role == "question" or label.everyday:
            return _DOUBTFUL
        if token or self._opener.tentative:
            return _SURE  # this answer is itself in doubt
        end = mark.start - 1 - text.endswith("\n\n", 0, mark.start)
        line = end - len(line_before(text, end))
        above = text[line if line > self._start else skip_space(text, self._start) : end]
        if (
            (line > self._start or role == "observation")
            and not self._doubt
            and _FIELD.match(above)
        ):
            return _DOUBTFUL  # one more field of a form: "Method: …", "Observation: …"
        if role == "action" and not _CALL_OR_NONE.match(text, mark.end):
            return _DOUBTFUL
        return _SURE if label.style in self._context.used else _DOUBTFUL

    def _in_line(self, text: str, mark: Mark) -> Mark | None:
        """In an input, a label in mid-line needs a reply all on one line, or a sentence's end."""
        assert mark.label
        if mark.role == "input" or mark.label.lower:
            return None
        enders = {"final": '".!?。！？', "observation": '"'}.get(mark.role, "")
        believable = self._opener.inline or line_before(text, mark.start).rstrip()[-1] in enders
        return mark if believable else None

    def _follows_closer(self, text: str, closer: Mark, mark: Mark) -> bool:
        return not mark.token and not text[closer.end : mark.start][:LOOK_BACK].strip()

    def _fence(self, text: str, mark: Mark) -> Mark | None:
        fence, fences, outer = mark.fence, self._fences, self._context.fence
        assert fence
        if fences:
            if fence.closes(fences[-1]):
                fences.pop()
                self._closer = self._closer if fences else None
            elif fence.info and not mark.inline and fence.run == fences[-1]:
                fences += [fence.run][: _MAX_FENCES - len(fences)]
            self._unquoted = mark.end
            return None
        if outer and fence.closes(outer) and not announces(text, mark.start):
            if not self._answer or self._context.example or mark.inline:
                return mark
            self._closer = mark
        fences.append(fence.run)
        return None

    def _token_ends(self, text: str, mark: Mark) -> bool:
        token, role, opener = mark.token, mark.role, self._opener
        assert token
        if opener.token and token.text in opener.token.closers:
            return True
        if role == "think":
            self._thinks = True
            return False
        if role == "unthink":
            paired, self._thinks = self._thinks, False
            if paired or self._context.example:
                return False
            return opener.tentative or not is_mention(text, mark)
        if role in ("end", "turn"):
            if is_struck_out(text, mark):
                return False
            self.doubts += ("loose_end",) * is_in_a_sentence(text, mark.start, mark.end)
            return True
        if token.special or role == "code":
            return token.special
        if role == "call" and self._lexer.tokens.is_named and opener.token:
            return not opener.token.closers  # nothing else ends this message
        # An XML tag could be the payload's own markup.
        if self._answer:
            return role == "call" and not mark.inline and opener.tentative
        before = text[max(self._start, mark.start - LOOK_BACK) : mark.start]
        if "<" in before or (mark.inline and (role != "close" or text[mark.end :][:9].strip())):
            return False
        if token.text.startswith("</") and self._opened(text, token.text, mark.start):
            return False
        self.doubts += ("loose_end",) * (mark.inline or "\n" in before.strip())
        return True

    def _opened(self, text: str, closer: str, stop: int) -> bool:
        """Whether this closing tag has its opener in the payload, however far back."""
        if closer not in self._own:
            if all(text.find(f"<{closer[2:-1]}{end}", self._start, stop) < 0 for end in "> "):
                return False
            self._own += (closer,)
        return True

    def _note(self, text: str, mark: Mark) -> None:
        if mark.role == "strange":
            self.doubts = (*self.doubts[:8], "strange_token")
        elif mark.role == "heredoc" and (end := heredocs_end(text, mark.start)):
            self.unfinished = end < 0
            self.pos = self._unquoted = len(text) if end < 0 else end

    def _pass_string(self, text: str, ending: Mark) -> bool:
        """Go on past a string of several lines that is open at `ending`, if it closes later."""
        if not has_odd_quotes(text[self._unquoted : ending.start]):
            return False
        start = open_quote(text, self._unquoted, ending.start)
        if start < 0:
            return False
        end = quote_end(text, start, len(text))
        self.searched = max(self.searched, end if end > 0 else len(text))
        long = text.startswith(('"""', "'''"), start)
        if end < 0 or not (long or (text[end - 2] != " " and not text[end : end + 1].isalnum())):
            return False
        self.doubts = () if long else ("open_quote",)
        self.pos = self._unquoted = max(end, self.pos)
        self._doubt = None
        return True
