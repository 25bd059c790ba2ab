"""Collecting the thought: the open text between the marks of a reply."""

from ..lexer.marks import Mark
from ..text.patterns import lazy

_SPEAKER_NAME = lazy(r"\w+[:：]")
_TRAILING_OPENER = lazy(r"(?:^|\s)(?:`{2,12}|~{3,12})\w{0,12}\Z")


class Thoughts:
    __slots__ = ("_from", "_spans", "_text")

    def __init__(self, text: str, start: int) -> None:
        self._text, self._from = text, start  # _from is -1 inside an observation
        self._spans: list[int] = []  # the start and the end of each piece

    def cut(self, mark: Mark, start: int, end: int) -> None:
        """The text from `start` to `end` is markup, which belongs to this mark."""
        if 0 <= self._from < start:
            self._spans += self._from, start
        self._from = end

    def cut_at(self, mark: Mark) -> None:
        """A question's line and an observation are not the model's thought."""
        if mark.role == "question":
            self.cut(mark, mark.start, self._text.find("\n", mark.end) % (len(self._text) + 1))
        else:
            self.cut(mark, mark.start, -1 if mark.role == "observation" else mark.end)

    def has_words(self, start: int, pos: int) -> bool:
        """Whether the last piece of thought between these is more than a speaker's name."""
        piece = self._text[max(self._from, start) : pos].strip() if self._from >= 0 else ""
        return bool(piece) and not _SPEAKER_NAME.fullmatch(piece)

    def before(self, pos: int) -> str:
        text, spans = self._text, self._spans
        if not spans and self._from >= pos:
            return ""
        if 0 <= self._from < pos:
            spans = [*spans, self._from, pos]
        pieces = [
            piece
            for at in range(0, len(spans), 2)
            if (piece := text[spans[at] : min(spans[at + 1], pos)].strip())
        ]
        if pieces and ("`" in (last := pieces[-1])[-24:] or "~~~" in last[-24:]):
            pieces[-1] = last[: opener_start(last)]
            return "\n".join(pieces).rstrip()
        return "\n".join(pieces)


def opener_start(thought: str) -> int:
    """Where the fence starts that ends a thought and opens the decision; else the end."""
    opener = _TRAILING_OPENER.search(thought, max(0, len(thought) - 25))
    is_open = opener and (thought.count("```") % 2 or "```" not in thought)
    return opener.start() if opener and is_open else len(thought)
