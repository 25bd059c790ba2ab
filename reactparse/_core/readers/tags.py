"""Calls between the delimiters of a model family, and in tags named after a tool.

    call = opener+ body closer*

Models mix their syntaxes, so any openers may follow each other and any closers end a call. If an
opener names the tool, the body holds its arguments; otherwise it holds the name too.
"""

from ..json.strings import JSONError
from ..lexer.marks import ANSWER_TEXT, JSON_START, NAME, Mark
from ..lexer.tokens import Found, Token
from ..results.repairs import Refusal, Repairs
from ..syntax.steps import INTERPRETERS
from ..text.fences import LEAD_IN
from ..text.patterns import lazy, skip_space
from .calls import close_list, read_bracket, read_calls, read_printed
from .candidates import Candidate, Literals, Written
from .code import for_default_tool
from .inputs import check_complete
from .parameters import (
    paired_closer,
    read_elements,
    read_parameters,
    unescaped,
    unframed,
    value_end,
    weigh_entities,
)
from .raw_values import Mismatch, read_raw_arguments
from .source import Source, json_refusal
from .steps import read_json_step
from .values import held_object, text_input

_TAGGED_CALL = lazy(rf"(?P<list>\[\s*)?(?P<name>{NAME})[(\[]")
_NAME_AFTER_SLIP = lazy(rf"""({NAME}(?::\d{{1,9}}|))["']?[ =:>]{{0,3}}\s{{0,9}}(?=[{{<])""")
_BEFORE_CLOSER = lazy(r"\s*```(?!\w)|/?>|\)(?=</)")
_ESCAPED_TAG = lazy(r"\[\[(/?(?:tool|tool_input|observation))\]\]")
_ATTRIBUTE = lazy(r"""\s+([\w-]{1,64})=(?:"([^"]*)"|'([^']*)')""")
_TAG_END = lazy(r"\s*(/?)>")


def read_tagged(source: Source, mark: Mark) -> Candidate | None:
    text, opener, name, pos = source.text, mark.token, mark.name, mark.end
    assert opener
    repairs = Repairs()
    in_message = False
    while (token := (ahead := source.tokens.after(text, pos))[1]) and token.role == "call":
        if name and not (in_message or opener.row.body == "text"):
            break
        source.count_marks()
        in_message = bool(name and not ahead[2])  # a message to the tool, around the call itself
        opener, name, pos = token, ahead[2] or name, ahead[3]
    if pos > mark.end:
        source.spend(pos - mark.start)
    if opener.role == "argument":
        candidate = None  # what is left of a call whose start is lost
    elif name and opener.text.endswith("("):
        head = _TAGGED_CALL.match(text, text.rfind(name, mark.start, pos))
        bracket = read_bracket(source, pos - 1)
        candidate = read_calls(source, mark, head, bracket) if head else None
    elif name:
        candidate = _named_call(source, mark, opener, name, pos, ahead, repairs)
    else:
        candidate = _unnamed_call(source, mark, opener, ahead, repairs)
    if not candidate:
        _check_mention(source, mark, ahead[0])
        return None
    if candidate.written or candidate.answer:
        _take_closers(source, mark.start, opener, candidate)
        candidate.format = "tags"
    if opener.partial:
        candidate.repairs.add("slipped_tag")
    return candidate


def _check_mention(source: Source, mark: Mark, pos: int) -> None:
    """A tag may be mentioned in a sentence, or stand around labelled lines or a tool's own tag.

    Else it is a fault.
    """
    text = source.text
    assert mark.token
    if not mark.token.special and pos < len(text):
        if mark.inline and text.startswith((" ", ",", ".", ")"), mark.end):
            return
        inner = source.lexer.next(text, pos, pos + 1, ANSWER_TEXT) if text[pos] == "<" else None
        if (inner and inner.role == "element") or source.settings.vocabulary.label_at(text, pos):
            return
    following = source.tokens.after(text, pos)[1]
    is_closed = text.rstrip().endswith((">", *mark.token.closers))
    ends_here = "\n" not in text[pos : pos + 200].strip() and not is_closed
    if ends_here and not (following and following.role == "end"):
        raise Refusal("truncated")
    raise Refusal("malformed", "bad_tag", near=text[mark.start : pos + 30])


def _take_closers(source: Source, begin: int, opener: Token, candidate: Candidate) -> None:
    text = source.text
    pos = first = candidate.end
    while pos < len(text):
        start, token, _, end = source.tokens.after(text, pos)
        if token and token.closes_call:
            candidate.end = pos = end
            candidate.closed = True
        elif token:
            if token.role == "call" and opener.closers and pos == first:
                candidate.repairs.add("unclosed_tag")  # the model may have begun it again
            return
        elif pos == first and (junk := _BEFORE_CLOSER.match(text, pos)):
            if "`" in junk[0] and text.find("```", begin, first) < 0:
                return  # that fence is around the whole call
            candidate.end = pos = junk.end()
        else:
            if text.startswith("</", start) and source.tokens.may_become(text, start):
                candidate.end = len(text)  # a stop word's stub
            return


def _named_call(
    source: Source,
    mark: Mark,
    opener: Token,
    name: str,
    pos: int,
    ahead: Found,
    repairs: Repairs,
) -> Candidate | None:
    text, (start, token, _, _) = source.text, ahead
    call = Written(unescaped(name), "", (mark.start, pos), {})
    end, closed = pos, True
    if text.startswith("/>", pos - 2) or (token and token.closes_call):
        pass
    elif exact := _exact_arguments(source, name, pos, repairs):
        call.arguments, end, closed = exact
    elif token and token.role == "argument" and "{key}" not in token.closers[0]:
        call.arguments, end, closed = read_parameters(source, ahead, repairs)
    elif text.startswith("{", start) or (
        opener.row.body != "text" and text.startswith(("`", '"'), start)
    ):
        end, closed = _json_body(source, start, call, repairs)
    elif opener.row.body == "text":
        end, closed = _text_body(source, opener, pos, call, repairs)
    elif not opener.closers and "</" in opener.text and source.ends(pos):
        closed = start < len(text)  # the name has a tag of its own, and no input follows
    else:
        if not text.startswith(("<", "]"), start):
            return _lost_opener(source, opener, call, pos, repairs)
        prefix = token.text.partition("<{key}")[0] if token and token.role == "argument" else ""
        call.arguments, end = read_elements(source, pos, prefix, repairs)
        following = source.tokens.after(text, end)
        if not (following[1] and following[1].closes_call):
            if not call.arguments or following[0] < len(text):
                return None
            repairs.add("unclosed_tag")
            closed = False
    if call.arguments is not None:
        call.value, call.raw = None, text[pos:end].strip()
    call.span = mark.start, end
    source.spend(end - pos)
    return Candidate("tags", [call], end, closed, repairs)


def _exact_arguments(
    source: Source, name: str, pos: int, repairs: Repairs
) -> tuple[Literals, int, bool] | None:
    """Where only the call's own delimiters slip, its values are still read as its format says."""
    outline = source.settings.outline
    if not (outline and outline.format.argument):
        return None
    try:
        arguments, end = read_raw_arguments(source, outline, name, pos)
    except Mismatch:
        return None
    start, token, _, _ = source.tokens.after(source.text, end)
    is_over = start == len(source.text) or source.tokens.may_become(source.text, start)
    if token and (token.role == "argument" or token.text in token.row.argument):
        return None  # the slip is among the arguments
    if not arguments or not (token or is_over):
        return None
    if not (token and token.closes_call):
        repairs.add("unclosed_tag")
    return arguments, end, token is not None


def _lost_opener(
    source: Source, opener: Token, call: Written, pos: int, repairs: Repairs
) -> Candidate | None:
    """Text that ends in an argument's closer is the one argument, whose opener was left out."""
    if not opener.row.argument:
        return None
    stop, end, _ = value_end(source, source.tokens.by_text[opener.row.argument[0]], pos, repairs)
    if stop == end:
        return None
    raw = source.text[pos:stop].strip("\n")
    repairs.add("slipped_tag")
    call.raw, call.value, call.arguments, call.span = raw, raw, {0: (raw, raw)}, (call.span[0], end)
    return Candidate("tags", [call], end, True, repairs)


def _json_body(source: Source, pos: int, call: Written, repairs: Repairs) -> tuple[int, bool]:
    text = source.text
    if text[pos] == "`":
        pos = LEAD_IN.match(text, pos).end()  # type: ignore[union-attr]
    try:
        value, end, found = source.read_json(pos)
    except JSONError as error:
        raise json_refusal(text, error) from None
    check_complete(text, end)
    repairs.update(found)
    if isinstance(value, str):
        value = held_object(value, source.settings.max_depth, repairs)
    elif not isinstance(value, (dict, list)):
        raise Refusal("malformed")
    call.value, call.raw = value, text[pos:end]
    return end, "unclosed_braces" not in found


def _text_body(
    source: Source, opener: Token, pos: int, call: Written, repairs: Repairs
) -> tuple[int, bool]:
    """Raw text, up to its closer or the end of the turn. Servers strip their stop token."""
    text, lexer, start = source.text, source.lexer, pos
    while mark := lexer.next(text, pos, len(text), ANSWER_TEXT):
        pos = mark.end
        if mark.token and (mark.token.text in opener.closers or mark.role == "end"):
            break
    closer = opener.closer.search(text, start, mark.end if mark else len(text))
    end = closer.start() if closer else mark.start if mark else len(text)
    raw = text[start:end].strip()
    if not closer and not mark:
        stub = "<" in raw and source.tokens.may_become(text, text.rindex("<"))
        if not raw or stub or raw.startswith("[") or (raw[0] == '"' and raw.count('"') == 1):
            raise Refusal("truncated")
        repairs.add("unclosed_tag")
    if not closer and any(tag in raw for tag in opener.row.observation[:1]):
        raise Refusal("malformed", "bad_tag", near=opener.closers[0])
    call.value, call.raw = None, raw
    if not opener.special and "[[" in raw:
        call.value = text_input(_ESCAPED_TAG.sub(r"<\1>", raw), source.settings.max_depth, repairs)
    return end, end < len(text)


def _unnamed_call(
    source: Source, mark: Mark, opener: Token, ahead: Found, repairs: Repairs
) -> Candidate | None:
    text, pos, settings = source.text, ahead[0], source.settings
    start = LEAD_IN.match(text, pos).end() if text.startswith("```", pos) else pos  # type: ignore[union-attr]
    if JSON_START.match(text, start):
        step = read_json_step(source, start, promised=True, keyed=opener.row.body == "keyed")
        if step and text.startswith("<code>", skip_space(text, step.end)):
            raise Refusal("malformed", "two_inputs")  # Qwen-Agent's argument outside the JSON
        return step
    if printed := read_printed(source, mark, start):
        return printed
    pos = pos if opener.row.body == "code" else start  # code is read with its fence
    head = _TAGGED_CALL.match(text, pos)
    is_code = opener.row.body == "code" and opener.text == opener.row.call[0]
    if head and (not is_code or head["list"] or _is_own_call(source, head["name"])):
        candidate = read_calls(source, mark, head, read_bracket(source, head.end() - 1))
        for call in candidate.written if is_code else ():  # Llama writes `search.call(…)`
            call.name = (
                call.name if settings.names[call.name].listed else call.name.removesuffix(".call")
            )
        return close_list(source, candidate) if head["list"] else candidate
    if is_code:
        tools = [name for name in INTERPRETERS if settings.names[name].listed]
        tool = tools[0] if tools else settings.default_tool
        if tool:
            call = Written(tool, "", (0, 0))
            end, closed = _text_body(source, opener, pos, call, repairs)
            call.span = mark.start, end
            return Candidate("tags", [call], end, closed, repairs)
    elif slip := _NAME_AFTER_SLIP.match(text, pos):
        if opener.partial or text[slip.end()] == "{":
            ahead = source.tokens.after(text, slip.end())
            return _named_call(source, mark, opener, slip[1], slip.end(), ahead, repairs)
    takes_commands = settings.default_tool and opener.row.body == "command"
    if takes_commands and (closer := opener.closer.search(text, pos)):
        code = text[pos : closer.start()].strip()
        return for_default_tool(source, "tags", code, (mark.start, closer.start()), True, repairs)
    return None


def _is_own_call(source: Source, name: str) -> bool:
    return name.endswith(".call") or source.settings.names[name].listed


def read_element(source: Source, mark: Mark) -> Candidate | None:
    """`<search>q</search>`, `<write><path>a</path></write>` or `<search query="q"/>`."""
    text, pos = source.text, mark.end
    name = text[mark.start + 1 : pos]
    arguments: Literals = {}
    while attribute := _ATTRIBUTE.match(text, pos):
        value, pos = attribute[2] or attribute[3] or "", attribute.end()
        arguments[attribute[1]] = value, value
    source.spend(pos - mark.start)
    tag_end = _TAG_END.match(text, pos)
    if not tag_end:
        return None
    start = stop = end = tag_end.end()
    repairs = Repairs()
    if not tag_end[1]:
        stop = paired_closer(source, start, f"<{name}>", f"</{name}>")
        end = stop + len(f"</{name}>")
        if stop < 0:
            if mark.inline and text.startswith((" ", ",", ".", ")"), start):
                return None
            if not _ends_at_stop_word(source, start):
                raise Refusal("truncated")
            stop, end, repairs = len(text), len(text), Repairs.of("unclosed_tag")
    call = Written(name, _body_text(text[start:stop]), (mark.start, end))
    candidate = Candidate("tags", [call], end, not repairs, repairs)
    if call.raw.lstrip().startswith("<"):
        try:
            members, last = read_elements(source, start, "", repairs)
        except Refusal as refusal:
            if refusal.reason == "truncated" and candidate.closed:
                raise Refusal("malformed", "left_open") from None
            raise
        if skip_space(text, last) != stop or arguments.keys() & members.keys():
            raise Refusal("malformed", "bad_tag", near=text[last : last + 30])
        arguments |= members
    elif arguments and call.raw:
        candidate.below = call.raw, end  # the one argument that the attributes lack
        candidate.end = start
    elif f"<{name}>" in call.raw or _ends_in_stray_closer(call.raw):
        candidate.repairs.add("token_in_value", call.raw)
    weigh_entities(call.raw, candidate.repairs)
    call.arguments = arguments or None
    return candidate


def _ends_at_stop_word(source: Source, start: int) -> bool:
    """Whether a tag's body, which runs to the end, lacks only a closer that was the stop word.

    That leaves the white space before it, where a token limit cuts at the end of a word.
    """
    text = source.text
    if not text[-1].isspace() or skip_space(text, start) == len(text):
        return False
    return not source.lexer.next(text, start, len(text), ANSWER_TEXT)


def _ends_in_stray_closer(raw: str) -> bool:
    _, tag, name = raw.rpartition("</")
    return bool(tag) and name.endswith(">") and f"<{name[:-1]}" not in raw


def _body_text(written: str) -> str:
    inner = unframed(written)
    return inner if "\n" in inner and inner is not written else inner.strip()
