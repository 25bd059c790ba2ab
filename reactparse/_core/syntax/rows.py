"""The delimiters that the lexer looks for, derived from a format.

A delimiter is literal text, but for `{name}` (the tool), `{key}` (an argument's name) and `{_}`
(an id or attributes, which are passed over). `lexer/spellings` allows for what hosts do to it.
"""

import re
from typing import NamedTuple

from .dialects import NAMESPACES
from .format import Format, around_hole, cut_at

Delimiters = tuple[str, ...]
PLACEHOLDER = re.compile(r"\{(?:name|key|_)\}")


class Syntax(NamedTuple):
    """One row. Each field down to `code` is an opener, then the closers that may end it."""

    section: Delimiters = ()  # around one or several calls
    call: Delimiters = ()  # with no {name}, the body is a JSON step or name(…)
    argument: Delimiters = ()  # around raw text; any row's is read in any row's call
    reasoning: Delimiters = ()
    thought: Delimiters = ()
    answer: Delimiters = ()
    observation: Delimiters = ()
    code: Delimiters = ()  # around code for the default tool
    turns: Delimiters = ()  # headers of the model's own turn
    others: Delimiters = ()  # headers of any other speaker's; only a log is read by them
    ends: Delimiters = ()
    # What else a call's body may be: "text" (raw, up to the closer), "code" (for the model's own
    # interpreter), "command" (for the default tool) or "keyed" ({"name": {arguments}}).
    body: str = ""
    framed: bool = False  # whether a line break on each side of an argument is framing
    cdata: bool = False
    prompted: bool = False  # whether the prompt may open the reasoning, so a lone closer counts
    public: bool = False  # whether what stands in `reasoning` is meant for the user


# Each of these makes a delimiter as loose as models' slips need it.
_LOOSENINGS = (
    (r"(</?)(?:｜DSML｜ ?(?=\w{6})|\w{2,12}:(?=\w))", r"\1"),  # <seed:tool_call> is <tool_call>
    ("|".join(re.escape(space) + r"(?=\{name\})" for space in NAMESPACES), ""),
    (r"(?<=\{name\}):\{_\}", ""),  # a name is read without its number
    (r'(?<==)"(\{name\}|\{key\})"[^<>]*(?=[<>])', r'"\1"{_}'),  # any more attributes
    (r"(?<==)(\{name\}|\{key\})(?=>)", r'"\1"'),
    (r"(?<=\{name\}) <.*(?=<)", "{_}"),
    (r"(?<=[>}])\s+(?=<)|(?<=[>}])\s*```\w*\s*\Z|\A\s*```(?=<)", ""),
)


def _delimiter(pieces: list[str]) -> str:
    holes = {"name": "{name}", "key": "{key}"}
    text = "".join(holes.pop(one, "{_}") if at % 2 else one for at, one in enumerate(pieces))
    for pattern, plainer in _LOOSENINGS:
        text = re.sub(pattern, plainer, text)
    return text.strip()


def _pair(opener: str, closer: str) -> Delimiters:
    """None for an opener that starts with a hole, since there is nothing to look for."""
    return () if not opener or PLACEHOLDER.match(opener) else tuple(filter(None, (opener, closer)))


def _section(format: Format) -> Delimiters:
    """The brackets of a list belong to the body: `[TOOL_CALLS][…]`."""
    opener, closer = (_delimiter([text]) for text in around_hole(format.calls))
    if opener.endswith("[") and closer.startswith("]"):
        is_word = opener[-2:-1].isalpha()  # which counts only before its bracket
        opener, closer = opener if is_word else opener[:-1].rstrip(), closer[1:].lstrip()
    return _pair(opener, closer)


def _call_pairs(format: Format) -> tuple[Delimiters, list[Delimiters]]:
    """The call's own pair, and those around it: whole lines before the line of the name."""
    head, tail = cut_at(format.call, "arguments", "object")
    if format.holds_object:  # a name outside the object only repeats it
        head = ["id" if at % 2 else piece for at, piece in enumerate(head)]
    if format.takes_keywords and ">" in head[0]:  # a tag around code, which the body reads
        head, tail = [head[0].rpartition(">")[0] + ">"], [tail[-1].lstrip(")")]
    *outer, start = head[0].split("\n")
    if len(head) == 1 or not start.strip():
        outer, start = [], head[0]
    closer, *closers = [_delimiter([line]) for line in "".join(tail[::2]).strip("\n`").split("\n")]
    if len(closers) < len(outer) or not outer:
        closer, closers = _delimiter(tail), [""] * len(outer)
    around = [_pair(_delimiter([a]), b) for a, b in zip(outer, reversed(closers), strict=False)]
    return _pair(_delimiter([start, *head[1:]]), closer), around


def _around_text(template: str, format: Format) -> Delimiters:
    opener, closer = around_hole(template)
    header = format.between[format.between.rfind("<|") :] if "<|" in format.between else ""
    ends_a_word = opener[-1:].isspace() and opener.rstrip()[-1:].isalnum()  # ">>>all" is no prefix
    return _pair(opener.strip() + " " * ends_a_word, closer.removesuffix(header).strip())


def rows_of(format: Format) -> list[Syntax]:
    call, around = _call_pairs(format)
    head, tail = cut_at(format.argument, "value") if format.argument else ([""], [""])
    argument = _pair(_delimiter(head), _delimiter(tail))
    last = around_hole(format.calls)[1].strip()
    row = Syntax(
        section=_section(format),
        call=call,
        argument=argument if len(argument) == 2 else (),
        reasoning=_around_text(format.reasoning, format),
        thought=_around_text(format.thought, format),
        answer=_around_text(format.answer, format),
        observation=_around_text(format.observation, format),
        ends=(*format.ends, last) if format.calls.startswith("$") and last else format.ends,
        body="" if format.keys else "keyed",
        framed=head[-1].endswith("\n") and tail[0].startswith("\n"),
        cdata=format.cdata,
        prompted=bool(format.reasoning) and format.thinking is not False,
    )
    return [row, *(Syntax(section=pair) for pair in around)]
