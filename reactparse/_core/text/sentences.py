"""Telling a sentence of prose from a line of code, and finding one under a plain input."""

from .heredocs import past_heredocs
from .patterns import CJK, lazy
from .quotes import ends_in_block_quote, open_quote

_WORD = r"""[(`"'*]{0,2}[\w/][\w'’./-]{0,60}[)`"'*]{0,2}[,.:;!?]?"""
_MORE_WORDS = rf"(?: (?:{_WORD}|[-–—])){{1,200}}"
_SENTENCE = lazy(
    # "reboot is the next step." and "Wait, no.", but neither "git add ." nor "echo All done."
    rf"""(?!echo )[(*]{{0,2}}[^\W\d_][\w'’-]{{0,40}}[,:.!]?{_MORE_WORDS}"""
    r"""(?:(?<=[\w)`"'][.!?])|\.\.\.?|…)[)*]{0,2}"""
    # With no full stop, it takes a capital and four words: "I will wait for the result"
    rf"|[(*]{{0,2}}(?:I|[A-ZА-Я][a-zа-я]{{1,20}})(?:['’][a-z]{{1,2}})?[,:]?"
    rf"(?=(?: (?:I|[a-zа-я'’]{{1,20}}),?){{3}}){_MORE_WORDS}"
    rf"|[（(]?[{CJK}][^=;{{}}<>|]{{2,400}}[。！？…][）)]?"
    rf"|[{CJK}]{{2,40}}，[{CJK}，]{{2,200}}"
)
_UNINDENTED_LINE = lazy(rf"\n([(（*]{{0,2}}(?:[^\W\d_]|[{CJK}])[^\n]{{4,1200}})(?![^\n])")
# A heading, a greeting and a caption open a text as a sentence does.
_OPENS_A_TEXT = lazy(r"#{1,6} .*|<.*|[^a-z].*[,:，：]|[^\W\d]+(?: [^\W\d]+){0,3}[,!，！]")


def is_prose(line: str) -> bool:
    return _SENTENCE.fullmatch(line.strip()) is not None


def chatter_in(raw: str) -> str:
    """The sentence that stands under an input which is no prose itself, or "".

    In `ls build⏎reboot is the next step.` the second line may be a command or a remark.
    """
    first = raw.partition("\n")[0].strip()
    if is_prose(first) or _OPENS_A_TEXT.fullmatch(first):
        return ""
    sentences = [line for line in _UNINDENTED_LINE.finditer(raw) if is_prose(line[1])]
    for line in sentences[:1] + sentences[1:][-1:]:  # where a remark would begin, and would end
        if not _leaves_open(raw[: line.start()].rstrip()):
            return line[1]
    return ""


def _leaves_open(code: str) -> bool:
    if code.endswith(("\\", "|", "&&", "(", "[", "{", ",")) or code.count("```") % 2:
        return True
    if code.count("(") > code.count(")") or ends_in_block_quote(code):
        return True
    return past_heredocs(code, 0, len(code)) < 0 or open_quote(code, 0, len(code)) >= 0
