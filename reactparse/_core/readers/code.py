"""Actions that name no tool: a block of code, or a command after a label. They need a default."""

from ..lexer.marks import JSON_START, Mark
from ..results.repairs import Refusal, Repairs
from ..syntax.dialects import SHOWS_OUTPUT
from ..syntax.steps import DOCUMENT_FENCES, FENCE_LANGUAGES, fence_words
from ..text.fences import Fence, fenced_body
from ..text.heredocs import past_heredocs
from ..text.patterns import lazy, line_before, skip_space, skip_space_back
from .blocks import first_closer, read_block
from .calls import read_bracket
from .candidates import ASIDE, EXPLICIT, IMPLICIT, QUOTED, Candidate, Written, failed
from .prose import Body
from .source import Source
from .steps import read_json_step

_CODE_LABEL = lazy(r"(?:^|\n)[*# ]{0,6}(?i:code|command)[*]{0,2}[:：][*\s]{0,12}\Z")
_SHOWS_OUTPUT = lazy(SHOWS_OUTPUT)
_INLINE_CODE = lazy(r"```([^`]+)```\.?\Z")
_FINAL_ANSWER = lazy(r"\s*final_answer(?=\()")
_NO_COMMENT = lazy(r"(?m)^[ \t\r]{0,80}[^\s#]|^[ \t]{81}")
_SENTENCE_FOR_COMMAND = lazy(r"[A-Z][a-z']* .*[a-z][.!]\Z")


def read_code(source: Source, mark: Mark) -> Candidate | None:
    """A fence, or a family's tags for code."""
    if not source.settings.default_tool:
        return None
    return _fenced_code(source, mark, mark.fence) if mark.fence else _tagged_code(source, mark)


def read_inline_code(source: Source, body: Body) -> Candidate | None:
    """A reply that ends in a fence within its line, as in "My next action is ```click [3]```"."""
    stop = skip_space_back(source.text, body.end)
    found = source.settings.default_tool and _INLINE_CODE.search(line_before(source.text, stop))
    if not found:
        return None
    span = stop - len(found[0]), stop
    repairs = Repairs.of("unlabelled_call")
    candidate = for_default_tool(source, "code", found[1].strip(), span, True, repairs)
    candidate.start = span[0]
    return candidate


def read_command(source: Source, label: Mark) -> Candidate:
    """What follows an action label: a block, or a line."""
    text, repairs = source.text, Repairs()
    start = skip_space(text, label.end)
    if text.startswith(("```", "~~~"), start):
        code, end, closed = read_block(source, label, label.context, start, repairs)
        return for_default_tool(source, "lines", code, (label.start, end), closed, repairs)
    end, following = source.payload(label, label.context, label.end, False, repairs)
    line = text.find("\n", start, end)
    if line > 0 and not _goes_on(text, start, line):
        end, following = skip_space_back(text, line), label
    if _SENTENCE_FOR_COMMAND.match(text, start, end):
        repairs.add("chatter", text[start:end])
    span = label.start, end
    return for_default_tool(source, "lines", text[start:end], span, bool(following), repairs)


def _goes_on(text: str, start: int, line_end: int) -> bool:
    """Whether a command has more lines: a heredoc, an open quote, a continuation or a block."""
    line = text[start:line_end].rstrip()
    if past_heredocs(text, start, line_end) > 0:
        return True
    return line.endswith(("\\", ":", "|", "&&", "(", "{")) or bool(line.count('"') % 2)


def for_default_tool(
    source: Source, format: str, code: str, span: tuple[int, int], closed: bool, repairs: Repairs
) -> Candidate:
    """Code that is only `final_answer(<literal>)` is the answer."""
    if not code.strip():
        return failed(Refusal("malformed", "no_code"), span[1])
    if not _NO_COMMENT.search(code):
        repairs.add("only_comments", code)
    call = Written(str(source.settings.default_tool), code, span, code, {0: (code, code)})
    if (head := _FINAL_ANSWER.match(code)) and source.settings.names["final_answer"].finish:
        try:
            end, arguments, found = read_bracket(Source(code, source.settings), head.end())
        except Refusal:
            pass  # the tool will say what is wrong with it
        else:
            if arguments and len(arguments) == 1 and not code[end:].strip() and not found:
                call = Written(
                    "final_answer", code[head.end() + 1 : end - 1], span, None, arguments
                )
                call.in_code = True
    return Candidate(format, [call], span[1], closed, repairs)


def _fenced_code(source: Source, mark: Mark, fence: Fence) -> Candidate | None:
    text = source.text
    start = skip_space(text, fence.end)
    label = source.settings.vocabulary.label_at(text, start)
    if label and not label.everyday:
        if not fence.info or (label.role == "thought" and not (label.ornament or label.lower)):
            return None  # the fence stands around a step
    if JSON_START.match(text, start):
        step = read_json_step(source, start, promised=False)
        if step and step.decides:
            return None
    repairs = Repairs()
    closer = first_closer(source, fence, repairs)
    if not closer:
        is_doubled = text.endswith(fence.run, 0, skip_space_back(text, mark.start))
        if is_doubled and not fence.info and source.ends(fence.end):
            return None  # the last block's closer, once more
        return failed(Refusal("truncated"), len(text), EXPLICIT)
    language, own = (fence.info or "").lower(), fence_words(str(source.settings.default_tool))
    if language and language not in own:
        if own[0] in FENCE_LANGUAGES or language in DOCUMENT_FENCES:
            repairs.add("fence_word")
    elif language:
        repairs.pop("fence_word", None)
    elif _SHOWS_OUTPUT.search(line_before(text, skip_space_back(text, mark.start))):
        repairs.add("example")
    code, span = fenced_body(text, fence, closer), (mark.start, closer.start + len(closer.run))
    candidate = for_default_tool(source, "code", code, span, "inner_fence" not in repairs, repairs)
    labelled = _CODE_LABEL.search(text[max(0, mark.start - 30) : mark.start])
    candidate.rank = ASIDE if labelled else IMPLICIT if language in own else QUOTED
    return candidate


def _tagged_code(source: Source, mark: Mark) -> Candidate | None:
    text = source.text
    assert mark.token
    closer = mark.token.closer.search(text, mark.end)
    stop = closer.start() if closer else len(text)
    source.spend(stop - mark.end)
    code = text[mark.end : stop]
    in_sentence = mark.inline and "\n" not in code and text[mark.start - 1] != ">"
    if in_sentence and not (closer and source.ends(closer.end())):
        return None
    head, tag, name = code.rstrip().rpartition("</")
    if tag and mark.token.closers[0].startswith(tag + name):  # a stop word's stub
        code = head
    first, _, rest = code.partition("\n")
    code = rest.rstrip().lstrip("\n") if rest and not first.strip() else code.strip()
    repairs = Repairs() if closer else Repairs.of("unclosed_tag")  # it is often the stop word
    span = mark.start, closer.end() if closer else stop
    candidate = for_default_tool(source, "code", code, span, bool(closer), repairs)
    candidate.rank = ASIDE
    return candidate
