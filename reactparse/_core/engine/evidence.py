"""Evidence, from the decision as a whole, that tells a repair from a guess."""

from ..json.reader import JSONReader
from ..json.strings import JSONError
from ..readers.candidates import IMPLICIT, Candidate
from ..readers.source import Source
from ..results.steps import Call
from ..text.patterns import lazy, skip_space

_MAY_OPEN_A_STRING = lazy(r"""[ =(,\[{:+]["']""")  # cut inside code: {"code": "print("
_ESCAPED_KEY = lazy(r"""\\_\w{1,64}(?:=|["']:)""")


def weigh_evidence(found: Candidate, source: Source) -> None:
    if found.repairs:
        _weigh_closers(found, source)
        _weigh_underscores(found, source.text)
    if "bare_value" in found.repairs:
        _weigh_bare_word(found, source)


def _weigh_bare_word(found: Candidate, source: Source) -> None:
    """`rm(path)` is a signature, or a line of code, unless a label or a tag makes it a call."""
    for call, written in zip(found.calls, found.written, strict=False):
        if written.in_code and written.arguments is None and call.raw.isalnum():
            parameters = source.parameters_of(call.tool)
            if found.rank >= IMPLICIT or (parameters and call.raw in parameters.names):
                found.repairs.add("variable", call.raw)


def _weigh_underscores(found: Candidate, text: str) -> None:
    r"""A model that writes `file\_path` as a name or a key means no backslash in a value."""
    in_a_name = any("\\_" in call.name for call in found.written)
    if not (in_a_name or "markdown_escape" in found.repairs):
        return
    if kept := next((call.raw for call in found.calls if "\\_" in str(call.input)), ""):
        found.repairs.add("markdown_escape", kept)
    elif in_a_name or _ESCAPED_KEY.search(text, found.start, found.end):
        found.repairs.pop("markdown_escape", None)


def _weigh_closers(found: Candidate, source: Source) -> None:
    """Missing closers are a guess, unless something shows that nothing was cut."""
    missing = found.repairs.keys() & {"unclosed_braces", "unclosed_tag"}
    if not missing:
        return
    if _is_ended(found, source) or _is_complete(found, source):
        for code in missing:
            del found.repairs[code]
        found.repairs.add("missing_closer")
    else:
        found.repairs.update(
            dict.fromkeys(missing, source.text[max(0, found.end - 40) : found.end])
        )


def _is_ended(found: Candidate, source: Source) -> bool:
    """Whether a label, a tag or a fence follows. At another call, the model may have begun anew."""
    text = source.text
    if found.calls and found.end > found.calls[-1].span[1]:
        return True
    start, token, _, _ = source.tokens.after(text, found.end)
    following = token or source.vocabulary.label_at(text, start)
    if following and following.role in ("call", "action"):
        return False
    return found.closed or (following is not None and skip_space(text, found.end) > found.end)


def _is_complete(found: Candidate, source: Source) -> bool:
    """Whether the input is closed in itself, or has a whole value for every parameter."""
    if not found.calls:
        is_text = found.answer is not None and not found.answer.startswith(("{", "["))
        return is_text and found.format == "json" and source.text[found.end - 1] == '"'
    call, written = found.calls[-1], found.written[-1]
    if found.format == "code" or (written.value is None and not written.arguments):
        return False  # raw text has no end of its own
    if _MAY_OPEN_A_STRING.search(call.raw[-2:]):
        return False
    if written.in_code or _is_one_value(call.raw, source):
        return True
    last_value_is_whole = bool(written.arguments) or _is_one_value(call.raw + "}", source)
    return last_value_is_whole and _has_every_parameter(call, source)


def _is_one_value(raw: str, source: Source) -> bool:
    reader = JSONReader(raw, source.settings.max_depth)
    try:
        return reader.read(0)[1] == len(raw) and "unclosed_braces" not in reader.repairs
    except JSONError:
        return False


def _has_every_parameter(call: Call, source: Source) -> bool:
    parameters = source.parameters_of(call.tool)
    if not parameters or parameters.takes_other(""):
        return False
    return parameters.names.issubset(call.arguments or ())
