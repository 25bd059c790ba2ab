"""Arguments written as XML-like tags. Values are raw text: no XML parser would do."""

import re
from typing import Any

from ..json.reader import JSONReader
from ..json.strings import JSONError
from ..lexer.tokens import Found, Token
from ..results.repairs import LimitReached, Refusal, Repairs
from ..syntax.steps import TEXT_KEYS
from ..text.patterns import around, lazy, skip_space
from .candidates import Literals
from .source import Source

_TYPE_ATTRIBUTE = lazy(r'(string="true"|type="string")|string="false"|type="')
NO_LITERAL: Any = object()
_PYTHON_STYLE = {"quote_style", "python_literal", "doubtful_escape"}
# After a slip in an opener: the key, and what is left of the tags after it.
_KEY_AFTER_SLIP = lazy(
    r"""([^<>="'\n]{1,128})(?:["']?[=>]|(?:\s{0,9}</[\w:]{1,40}>){1,2}\s{0,9})"""
)
_SLIPPED_OPENER = lazy(r"\s{0,40}(?:<\w|\w{1,64}</)")
_ELEMENT = lazy(r"<([^\W\d][\w.-]{0,127})>")
_ENTITY = lazy(r"&(?:amp|lt|gt|quot|apos);")
_LINE_BEFORE_TAG = lazy(r"\r?\n[ \t]{0,40}\Z")
_GROUP_TAG = lazy(r"\s*</?parameters>")


def read_parameters(source: Source, ahead: Found, repairs: Repairs) -> tuple[Literals, int, bool]:
    """The parameters from the opener `ahead`, their end, and whether a token follows them."""
    text = source.text
    parameters: Literals = {}
    while (token := ahead[1]) and token.role == "argument":
        start, _, key, pos = ahead
        source.count_marks()
        if slipped := token.partial:
            token, key, pos = _after_slip(source, token, pos, repairs)
        stop, end, ahead = value_end(source, token, pos, repairs)
        if (key := unescaped(key.strip())) in parameters:
            raise Refusal("malformed", "repeated_argument", name=key)
        written = text[pos:stop]
        if slipped and stop == end and not written.strip():  # the key may be the value
            raise Refusal("malformed", "bad_tag", near=text[start:pos])
        if stop == end and f"<{key}" not in written:  # with no closer, its key may stand for one
            head, closer, rest = written.rpartition(f"</{key}>")
            written = head if closer and not rest.strip() else written
        if "<" in written and _holds_half_an_opener(written, token):
            repairs.add("token_in_value", written)
        if stop == end and not token.row.framed:  # the next tag starts its own line
            written = _LINE_BEFORE_TAG.sub("", written)
        while ahead[1] and ahead[1].text == token.closers[0]:
            repairs.add("slipped_tag")  # the closer was written twice
            end, ahead = ahead[3], source.tokens.after(text, ahead[3])
        if token.row.cdata and written.startswith("<![CDATA[") and written.endswith("]]>"):
            parameters[key] = written[9:-3], written[9:-3]
        else:
            written = unframed(written) if token.row.framed else written
            parameters[key] = _typed(source, key, written, text[start:pos], repairs)
    if not (token and token.closes_call):
        repairs.add("unclosed_tag")
    return parameters, ahead[0] if token else end, token is not None


def _holds_half_an_opener(written: str, opener: Token) -> bool:
    """Whether a value has the tags that follow a key, and so may hold a key that lost its own."""
    rest = opener.text.partition("{key}")[2]
    return "<" in rest and written.count(rest) > written.count(opener.closers[0])


def unescaped(name: str) -> str:
    """A name or a key in an attribute. Values are never escaped."""
    return name.replace("&quot;", '"').replace("&amp;", "&") if "&" in name else name


def unframed(written: str) -> str:
    """A value loses a last line break only if it also starts with one."""
    newline = "\r\n" if written.startswith("\r\n") else "\n"
    if not written.startswith(newline):
        return written
    return written[len(newline) :].removesuffix(newline)


def _after_slip(
    source: Source, partial: Token, pos: int, repairs: Repairs
) -> tuple[Token, str, int]:
    text = source.text
    found = _KEY_AFTER_SLIP.match(text, pos)
    if not found:
        raise Refusal("malformed" if ">" in text[pos : pos + 200] else "truncated")
    repairs.add("slipped_tag")
    whole = source.tokens.by_text[partial.row.argument[0]]
    last_tag = "<" + whole.text.rpartition("<")[2]
    return whole, found[1], found.end() + len(last_tag) * text.startswith(last_tag, found.end())


def value_end(
    source: Source, opener: Token, start: int, repairs: Repairs
) -> tuple[int, int, Found]:
    """Where the value stops, the end of its closer, and what follows that.

    A value may quote its own tags: the real closer is not one of a pair inside the value, and
    another tag follows it.
    """
    text, depth, pos = source.text, 0, start
    if opener.row.cdata and text.startswith("<![CDATA[", start):
        pos = text.find("]]>", start) % (len(text) + 1)
    unpaired, bare_opener = None, opener.closers[0].replace("</", "<")
    bare_opener = "\0" if bare_opener in opener.text else bare_opener
    while closer := opener.closer.search(text, pos):
        stop = closer.start()
        if text.find("<", pos, stop) >= 0:
            depth += len(opener.pattern.findall(text, pos, stop))
            depth += text.count(bare_opener, pos, stop)  # the same tag with no key
        pos = closer.end()
        ahead = source.tokens.after(text, pos)
        if ahead[1] or ahead[0] == len(text) or source.tokens.may_become(text, ahead[0]):
            if not depth:
                return stop, pos, ahead
            unpaired = unpaired or (stop, pos, ahead)
        elif not depth and _SLIPPED_OPENER.match(text, pos):
            repairs.add("token_in_value", around(text, pos))
        depth = max(depth - 1, 0)
    source.spend(len(text) - start)
    lost = _lost_closer(source, opener, start, unpaired[0] if unpaired else len(text))
    found = (lost[0], lost[0], lost) if lost else unpaired
    if not found:
        raise Refusal("truncated")
    repairs.add("slipped_tag" if lost else "token_in_value", text[start : found[0]])
    return found


def _lost_closer(source: Source, opener: Token, pos: int, stop: int) -> Found | None:
    """What ends a value whose closer was left out: the next opener, or the call's closer."""
    text = source.text
    while (pos := text.find("<", pos, stop)) >= 0:
        ahead = source.tokens.after(text, pos)
        token, own_line = ahead[1], not text[pos - 1 : pos].strip(" \t").strip("\n")
        if token is opener and (own_line or "</" in opener.text):
            return ahead
        if token and token.text in opener.row.call[1:]:
            after = source.tokens.after(text, ahead[3])
            if after[1] or after[0] == len(text):
                return ahead
        pos += 1
    return None


def weigh_entities(written: str, repairs: Repairs) -> None:
    """Entities stay as written. In a value with no markup, they may be the model's escapes."""
    if "&" in written and "<" not in written and (entity := _ENTITY.search(written)):
        repairs.add("xml_entity", around(written, entity.start()))


def _typed(source: Source, key: str, written: str, tag: str, repairs: Repairs) -> tuple[Any, str]:
    """A value is a string unless its tag says otherwise, or it is a JSON object or array.

    Gives its text too, unless the tag has settled that it is a string.
    """
    weigh_entities(written, repairs)
    if not (kind := '="' in tag and _TYPE_ATTRIBUTE.search(tag)):
        return untyped_value(source, key, written), written
    if kind[1]:
        return written, ""
    value = literal_in(source, written)
    return written if value is NO_LITERAL else value, written


def untyped_value(source: Source, key: str, written: str) -> Any:
    if not written.lstrip().startswith(("{", "[")) or (key in TEXT_KEYS and "\n" in written):
        return written
    value = literal_in(source, written)
    return written if value is NO_LITERAL else value


def literal_in(source: Source, written: str) -> Any:
    """The value that all of the text spells, in JSON or as Python prints it; else NO_LITERAL."""
    body = written.strip()
    reader = JSONReader(body, source.settings.max_depth - 1)
    try:
        value, end = reader.read(0)
    except JSONError as error:
        if error.reason == "too_deep":
            raise LimitReached("too_deep") from None
        return NO_LITERAL
    return value if end == len(body) and _PYTHON_STYLE.issuperset(reader.repairs) else NO_LITERAL


def read_elements(
    source: Source, pos: int, prefix: str, repairs: Repairs, depth: int = 1
) -> tuple[Literals, int]:
    """elements = (prefix "<" key ">" value prefix "</" key ">")*, and the end of the last.

    With a prefix, which no text has, elements nest. A repeated key makes a list.
    """
    text = source.text
    if depth > source.settings.max_depth:
        raise LimitReached("too_deep")
    found: dict[str, list[tuple[Any, str]]] = {}
    pos = _past_group(text, pos)
    while text.startswith(prefix, start := skip_space(text, pos)):
        opener = _ELEMENT.match(text, start + len(prefix))
        if not opener:
            break
        source.count_marks()
        value, written, pos = _element(source, opener, prefix, repairs, depth)
        found.setdefault(opener[1], []).append((value, written))
    arguments: Literals = {
        key: values[0] if len(values) == 1 else ([value for value, _ in values], "")
        for key, values in found.items()
    }
    return arguments, _past_group(text, pos)


def _past_group(text: str, pos: int) -> int:
    group = _GROUP_TAG.match(text, pos)
    return group.end() if group else pos


def _element(
    source: Source, opener: re.Match[str], prefix: str, repairs: Repairs, depth: int
) -> tuple[Any, str, int]:
    text, start, closer = source.text, opener.end(), f"{prefix}</{opener[1]}>"
    if prefix and text.startswith(prefix, skip_space(text, start)):
        members, end = read_elements(source, start, prefix, repairs, depth + 1)
        if members:
            end = skip_space(text, end)
            if not text.startswith(closer, end):
                raise Refusal("malformed" if closer in text[end:] else "truncated")
            value: Any = {key: member for key, (member, _) in members.items()}
            if list(value) == ["item"]:
                value = [value["item"]] if members["item"][1] else value["item"]
            return value, text[start:end].replace(prefix, ""), end + len(closer)
    stop = paired_closer(source, start, opener[0] if not prefix else "\0", closer)
    end = stop + len(closer)
    if stop < 0:  # a model that was trained on other tags may close with one of those
        other = source.tokens.argument_closer.search(text, start)
        if prefix or not other or not text.startswith("<", skip_space(text, other.end())):
            raise Refusal("truncated")
        (stop, end) = other.span()
        repairs.add("slipped_tag")
    written = text[start:stop] if prefix else unframed(text[start:stop])
    return *_typed(source, opener[1], written, "", repairs), end


def paired_closer(source: Source, start: int, opener: str, closer: str) -> int:
    """Where the closer stands that pairs with the opener before `start`; else the first, or -1."""
    text, depth, pos = source.text, 0, start
    while (stop := text.find(closer, pos)) >= 0:
        depth += text.count(opener, pos, stop)
        if not depth:
            source.spend(stop - start)
            return stop
        depth, pos = depth - 1, stop + len(closer)
    source.spend(len(text) - start)
    return text.find(closer, start)
