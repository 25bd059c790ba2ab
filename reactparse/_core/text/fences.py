"""Where a Markdown fence ends, and what its body is."""

from collections.abc import Iterator

from ..syntax.steps import FENCE_LANGUAGES
from .patterns import LOOK_BACK, announces, lazy, line_before, skip_space_back

FENCE_RUN = r"```+|~~~+"
_FENCE_RUN = lazy(FENCE_RUN)
# After the language may come a file's name, or attributes: `python:a.py`, `bash title="a"`.
_INFO = (
    r" ?(?:\{(?=[a-z]{1,24}\})|)([\w+#.-]{0,24})(?:(?<=\w)(?:\}|:[\w./-]{1,99}"
    r"""|(?: (?:title|file|filename|name|linenums)=(?:"[^"\n]{0,99}"|[\w./-]{1,99})){1,4})|)"""
)
_FENCE = lazy(rf"({FENCE_RUN})(?:{_INFO}[ \t\r]{{0,20}}(?=\n|\Z|<[|｜/]|<end_))?")
_ENDS_IN_OPENER = lazy(rf"(?:```|~~~){_INFO}\Z")
_WORD_IN_FENCE = lazy(r"\w{2,24}(?= )")
# What may stand before JSON or a call: a fence, backticks, or the word of a fence that was lost.
LEAD_IN = lazy(r"(`+|~~~+)(?:[A-Za-z][\w+-]{0,15}(?![\w(\[.]))?\s*|json\s*(?=[{\[])")


class Fence:
    """One run of backticks or tildes. `info` is the word after it, None if more text follows."""

    __slots__ = ("end", "indent", "info", "run", "start")

    def __init__(self, text: str, pos: int) -> None:
        found = _FENCE.match(text, pos)
        assert found
        self.run: str = found[1]
        self.info: str | None = found[2]
        self.start, self.end = pos, found.end()
        before = "" if text[pos - 1 : pos] == "\n" else line_before(text, pos)
        self.indent = -1 if before.strip() else len(before)  # -1 in the middle of a line

    def closes(self, run: str) -> bool:
        return self.info == "" and self.run.startswith(run)

    def has_doubtful_word(self, text: str) -> bool:
        """Whether its word is no known language, or the body opens with one on the fence's line."""
        if self.info is not None:
            return bool(self.info) and self.info.lower() not in FENCE_LANGUAGES
        word = _WORD_IN_FENCE.match(text, self.end)
        return word is not None and word[0] in FENCE_LANGUAGES

    def spans_lines(self, text: str) -> bool:
        """Whether this opens or closes a block, rather than code within a line."""
        sign = self.run[:3]
        if self.run.startswith("~~~~~"):
            return False  # the line under a title
        if self.indent < 0:
            alone = sign not in line_before(text, self.start)
            return alone and sign == "```" and self.info is not None
        if self.info is not None:
            return True
        return sign not in text[self.end : self.end + LOOK_BACK].partition("\n")[0]


def fence_closers(
    text: str, opener: Fence, stop: int, after: int = 0
) -> Iterator[tuple[Fence, bool]]:
    """Each fence before `stop` that could close `opener`, and whether it is a regular closer.

    One at the end of a line, or indented much further than the opener, is not. A fence with a
    word opens an inner block, and so does one that a colon announces, if closers remain for both.
    """
    depth, pos = 0, max(after, opener.start + len(opener.run))
    while found := _FENCE_RUN.search(text, pos, stop):
        pos = found.end()
        if not found[0].startswith(opener.run):
            continue
        fence = Fence(text, found.start())
        if not 0 <= fence.indent < max(opener.indent, 0) + 4:
            if not depth and (fence.info == "" or text.find("\n", opener.start, pos) < 0):
                yield fence, False
        elif fence.info != "":
            depth += bool(fence.info) or (fence.spans_lines(text) and text[fence.end] != " ")
        elif depth:
            depth -= 1
        elif announces(text, fence.start) and _two_more_closers(text, fence, stop):
            depth += 1
        else:
            yield fence, True


def _two_more_closers(text: str, fence: Fence, stop: int) -> bool:
    inner = _FENCE_RUN.search(text, fence.end, stop)
    if not inner or not Fence(text, inner.start()).closes(fence.run):
        return False
    return _FENCE_RUN.search(text, inner.end(), stop) is not None


def fenced_body(text: str, opener: Fence, closer: Fence) -> str:
    """What stands between the two, less the line breaks that frame it and the fence's indent."""
    if opener.info is None or opener.end >= closer.start:
        return text[opener.start + len(opener.run) : closer.start].strip()
    body = text[opener.end + 1 : closer.start - max(closer.indent, 0)]
    if opener.indent == closer.indent > 0:
        margin = text[opener.start - opener.indent : opener.start]
        if all(line.startswith(margin) or not line.strip() for line in body.split("\n")):
            body = body.removeprefix(margin).replace("\n" + margin, "\n")
    return body.removesuffix("\n").removesuffix("\r") if closer.indent >= 0 else body


def opens_block(text: str, pos: int) -> bool:
    """Whether `pos` is at the start of a fence's body."""
    return _ENDS_IN_OPENER.search(line_before(text, skip_space_back(text, pos))) is not None


def unfence(raw: str) -> str | None:
    """The body of the one fence around all of `raw`, if there is one."""
    if not raw.startswith(("```", "~~~")):
        return None
    opener = Fence(raw, 0)
    for closer, _ in fence_closers(raw, opener, len(raw)):
        if closer.end == len(raw):
            return fenced_body(raw, opener, closer)
    return None
