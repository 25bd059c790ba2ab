"""A fenced block as a payload."""

from ..lexer.marks import Context, Mark
from ..results.repairs import Refusal, Repairs
from ..syntax.steps import DOCUMENT_FENCES, SHELL
from ..text.fences import Fence, fence_closers, fenced_body
from ..text.heredocs import past_heredocs
from ..text.patterns import around, lazy, skip_space_back
from .source import Source

_ANNOUNCES_CODE = lazy(r"(?m)^[^\sa-z#].*[:：]\Z")
_HEADING_AT_END = lazy(r"(?m)^#{1,6} .*\Z")


def read_block(
    source: Source, opener: Mark, context: Context, start: int, repairs: Repairs
) -> tuple[str, int, bool]:
    """The body of the fence that opens at `start`, its end, and whether it surely closed.

    It ends at its last possible closer before the next believable mark. That is a guess if there
    is another: an earlier one, or for a document a later one that ends the reply.
    """
    text = source.text
    fence, last = Fence(text, start), skip_space_back(text, len(text))
    ends_in_fence = text.endswith("\n" + fence.run, fence.end, last)
    closer = first_closer(source, fence, repairs)
    if not closer:
        if not ends_in_fence:
            raise Refusal("truncated")
        repairs.add("inner_fence")  # an inner block was left open, or the reply was cut off
        return fenced_body(text, fence, Fence(text, last - len(fence.run))), last, False
    heredoc_is_open = "inner_fence" in repairs
    if closer.end < last:
        stop, _ = source.payload(opener, context, closer.end, False, Repairs())
        for later, regular in fence_closers(text, fence, stop):
            if regular and later.start > closer.start:
                repairs.add("inner_fence", around(text, closer.start))
                closer = later
    body, closed = fenced_body(text, fence, closer), not heredoc_is_open
    if fence.info in DOCUMENT_FENCES:
        closed = closer.end < len(text)  # else the fence could be an inner opener, cut short
        if not closed and _leads_on(body[-200:], fence):
            repairs.add("inner_fence", body[-50:])
        elif closer.end < last and ends_in_fence and not context.fence:
            repairs.add("inner_fence")
    if f":\n{fence.run}\n" in body:
        repairs.add("inner_fence")
    return body, closer.start + len(closer.run), closed


def _leads_on(end: str, fence: Fence) -> bool:
    """Whether a document stops where a block would follow. In plain text, `#` may be a comment."""
    is_markdown = fence.info in ("markdown", "md")
    return bool(_ANNOUNCES_CODE.search(end) or (is_markdown and _HEADING_AT_END.search(end)))


def first_closer(source: Source, fence: Fence, repairs: Repairs) -> Fence | None:
    """The first closer that no heredoc hides."""
    text, pos = source.text, fence.end
    if fence.has_doubtful_word(text):
        repairs.add("fence_word")
    closer = _next_closer(source, fence, 0)
    while closer and (fence.info or "sh") in SHELL.split():
        pos = past_heredocs(text, pos, closer.start)
        if pos < 0:
            source.spend(len(text) - closer.start)
            repairs.add("inner_fence")
        if pos <= 0:
            break
        closer = _next_closer(source, fence, pos)
    return closer


def _next_closer(source: Source, fence: Fence, after: int) -> Fence | None:
    """An irregular closer counts if the payload can end after it, or if there is no other."""
    text, irregular = source.text, None
    for closer, regular in fence_closers(text, fence, len(text), after):
        if regular or source.ends(closer.end) or fence.info is None:
            source.spend(closer.end - max(after, fence.start))
            return closer
        irregular = irregular or closer
    source.spend(len(text) - fence.start)
    return irregular
