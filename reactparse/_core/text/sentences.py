"""Telling a sentence of prose from a line of code, and finding one under a plain input."""

from ..syntax.dialects import WITHDRAWN
from .heredocs import past_heredocs
from .patterns import CJK, lazy
from .unfinished import is_unfinished

_WORD = r"""(?:`[^`\n]{1,200}`|[("'*]{0,2}[\w/][\w'’./-]{0,60}[)"'*]{0,2})[,.:;!?]?"""
_FURTHER_WORDS = rf"(?: (?:{_WORD}|[-–—<>])){{1,200}}"
_CAPITAL = r"[(*]{0,2}(?:I|[A-ZА-Я][a-zа-я]{1,20})(?:['’][a-z]{1,2})?"
_PROSE_LINE = lazy(
    # "reboot is the next step." and "Wait, no.", but neither "git add ." nor "echo All done."
    rf"""(?!echo )[(*]{{0,2}}[^\W\d_][\w'’-]{{0,40}}[*,:.!]{{0,3}}{_FURTHER_WORDS}"""
    r"""(?:(?<=[\w)`"'][.!?])|\.\.\.?|…)[)*]{0,2}"""
    # With no full stop, it takes a capital and four words: "I will wait for the result"
    rf"|{_CAPITAL}[,:]?(?=(?: (?:I|[a-zа-я'’]{{1,20}}),?){{3}}){_FURTHER_WORDS}"
    rf"|{_CAPITAL}(?:[.!…]|\.\.\.)|\([a-z]{{1,20}}(?: [a-z]{{1,20}}){{2,20}}\)"
    rf"|[（(]?[{CJK}][^=;{{}}<>|]{{2,400}}[。！？…][）)]?|[{CJK}][{CJK}，]{{7,200}}"
)
_OPENS_A_TEXT = lazy(
    r"#{1,6} |[<*>]|- |---|\[?!\[|\.\. "  # a heading, a list, or other markup
    r"|[^a-z\n][^\n]{0,200}[,:，：、。][ \t\r]{0,9}\n"  # a greeting or a caption
    r"|[^\W\d]{1,20}(?: [^\W\d]{1,20}){0,3}[,!，！][ \t\r]{0,9}\n"
    r"|(?:[A-Z][\w-]{1,40}: [^\n]{1,200}\n){2}"  # the fields of a mail, or of a form
    r"|[^\n]{1,200}\n(?:===|---)"  # a title with a line under it
    r"|(?![A-Z]{3} |[A-Z]{6} )(?=[^\n]{60})(?:[^\s-][^\s|=]{0,40} ){9}"  # prose that is wrapped
)
_WITHDRAWN = lazy(WITHDRAWN)
_SHORT = 5  # lines


def is_prose(line: str) -> bool:
    return len(line) < 2000 and _PROSE_LINE.fullmatch(line.rstrip()) is not None


def withdraws(text: str, pos: int) -> bool:
    """Whether the remark at `pos` opens by taking a call back, as "Wait, no" does."""
    return _WITHDRAWN.match(text, pos) is not None


def chatter_in(raw: str) -> str:
    """The sentence that stands under an input which is no prose itself, or "".

    In `ls build⏎reboot is the next step.` the second line may be a command or a remark. In a long
    text, a remark comes right under the first line, or at the end.
    """
    first, *lines = raw.split("\n")
    second = next(filter(str.strip, lines), "")
    if withdraws(second, 0) and not second[0].islower():
        return second
    if is_prose(first) or _OPENS_A_TEXT.match(raw):
        return ""
    filled = [number for number, line in enumerate(lines) if line.strip()]
    is_short = len(filled) <= _SHORT
    for number in filled if is_short else [filled[0], *_last_remark(lines, filled)]:
        if is_prose(lines[number]):
            above = "\n".join([first, *lines[:number]]).rstrip()
            if not (_is_inside(above) or is_unfinished(above)):
                return lines[number]
    return ""


def _last_remark(lines: list[str], filled: list[int]) -> list[int]:
    """The last line, unless prose runs all through the text."""
    half = filled[: len(filled) // 2]
    return [] if any(is_prose(lines[number]) for number in half) else filled[-1:]


def _is_inside(code: str) -> bool:
    """Whether the next line is in a fence, a heredoc or a list of values."""
    return bool(code.count("```") % 2 or past_heredocs(code, 0, len(code)) or code.endswith(","))
