"""Cutting an input that is plain text into pieces: at `name=`, at commas, or at `name:` lines.

Each function passes over the text once, and leaves the pieces as they were written.
"""

import re
from collections.abc import Callable, Container, Iterator
from itertools import groupby, pairwise

from ...results.repairs import Refusal
from ...text.patterns import lazy
from ...text.quotes import quote_end

Pieces = list[tuple[str, str]]  # (name, text); what stands before the first name has none

_PIECE_NAME = r"(?P<name>[^\W\d][\w\\.-]{0,63})"
_QUOTED_NAME = rf"""(?P<quote>["']?){_PIECE_NAME}(?P=quote)"""
_NESTING = r"""|(?P<string>(?<![^\s=:(\[{,，])(?:\"{3}|'{3}|["']))|(?P<open>[(\[{])|[)\]}]"""
_AFTER_BREAK = r"(?<![^\s,;，])"
AT_EQUALS = lazy(rf"(?P<cut>{_AFTER_BREAK}{_PIECE_NAME}[ \t]{{0,9}}=(?!=)){_NESTING}")
AT_COLON = lazy(rf"(?P<cut>{_AFTER_BREAK}{_QUOTED_NAME} ?[:：]){_NESTING}")
_AT_COMMA = lazy(rf"(?P<cut>[,，]){_NESTING}")
_ENTRY = lazy(rf"(?P<indent>[ \t]*){_QUOTED_NAME} ?(?::(?P<tight>(?=\S))?|：)")
BLOCK_HEADER = lazy(
    r"[ \t]*(?P<style>[|>])(?=[-+1-9]{0,2}[ \t\r]*(?:\n|\Z))"
    r"(?P<indent>[1-9]?)(?P<chomp>[-+]?)(?P<late_indent>[1-9]?)"
)


def name_in(found: re.Match[str]) -> str:
    return found["name"].replace("\\_", "_")


def _outer_cuts(text: str, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
    """The pattern's cuts that stand in no string or bracket."""
    depth = pos = 0
    while found := pattern.search(text, pos):
        pos = found.end()
        if found["string"]:
            end = quote_end(text, found.start(), len(text))
            pos = end if end >= 0 else len(text)
        elif not found["cut"]:
            depth = depth + 1 if found["open"] else max(depth - 1, 0)
        elif not depth:
            yield found


def cut_at_commas(text: str) -> list[str]:
    cuts = [-1, *(found.start() for found in _outer_cuts(text, _AT_COMMA)), len(text)]
    return [text[start + 1 : end].strip() for start, end in pairwise(cuts)]


def cut_at_names(text: str, pattern: re.Pattern[str], known: Container[str]) -> Pieces:
    """A name with no parameter counts only after a comma or a closed value, and a bare value
    of several lines is cut only where a line starts."""
    pieces: Pieces = []
    name, start, line_break = "", 0, text.find("\n")
    for found in _outer_cuts(text, pattern):
        pos = found.start()
        if 0 <= line_break < start:
            line_break = text.find("\n", start)
        before = text[max(start, pos - 40) : pos].rstrip(" \t")[-1:]
        same_line = not 0 <= line_break < pos
        after_comma = same_line and before in (",", "，")
        closed = text[start : start + 40].lstrip().startswith(("'", '"', "[", "{"))
        if name_in(found) not in known:
            counts = bool(name) and pattern is AT_EQUALS and (after_comma or closed)
        elif not name:
            counts = after_comma or (closed and before == "\n")
        else:
            after_space = same_line and (pattern is AT_EQUALS or before == ";")
            counts = after_comma or after_space or closed or before == "\n"
        if counts or not pos:
            pieces.append((name, text[start:pos].strip().rstrip(",;，").rstrip()))
            name, start = name_in(found), found.end()
    pieces.append((name, text[start:].strip()))
    return pieces[1:] if pieces[0] == ("", "") else pieces


def without_list_marks(text: str) -> str:
    """Without braces around all of it and their commas, or a dash before each line."""
    if text.startswith("{") and text.endswith("}"):
        return "\n".join(line.rstrip(", \r") for line in text[1:-1].split("\n")).strip("\n")
    if text.startswith("- ") and text.count("\n") == text.count("\n- "):
        return text[2:].replace("\n- ", "\n")
    return text


def opens_as_entry(text: str) -> bool:
    return bool(_ENTRY.match(text))


def cut_at_lines(text: str, known: Container[str], takes_all: Callable[[str], bool]) -> Pieces:
    """entries = (name ":" text)*, each from the start of a line.

    A parameter that `takes_all` keeps the lines below it that name no other parameter.
    """
    entries: list[tuple[str, list[str]]] = []
    margin = len(text) - len(text.lstrip(" \t"))
    nests = False  # whether deeper lines belong to the last entry, whatever they say
    for line in text.split("\n"):
        found = _ENTRY.match(line)
        if found and entries:
            deeper = len(found["indent"]) > margin
            if name_in(found) in known:
                found = None if deeper and nests else found
            elif deeper or found["tight"] is not None or takes_all(entries[-1][0]):
                found = None
        if found:
            rest = line[found.end() :]
            entries.append((name_in(found), [rest]))
            nests = not rest.strip() or takes_all(entries[-1][0]) or bool(BLOCK_HEADER.match(rest))
        else:
            entries[-1][1].append(line)
    return [(name, "\n".join(lines)) for name, lines in entries]


def dedented(lines: list[str], indent: int = 0) -> list[str] | None:
    """Without the indentation of the first line; None if a later line has less."""
    first = next((line for line in lines if line.strip()), "")
    margin = " " * indent or first[: len(first) - len(first.lstrip(" \t"))]
    if any(line.strip() and not line.startswith(margin) for line in lines):
        return None
    return [line[len(margin) :] for line in lines]


def read_yaml_block(header: re.Match[str]) -> str:
    """A block of YAML: `|` keeps its line breaks, `>` folds them, `-` drops the last one."""
    indent = int(header["indent"] or header["late_indent"] or 0)
    lines = dedented(header.string.replace("\r\n", "\n").split("\n")[1:], indent)
    if lines is None:
        raise Refusal("malformed")
    body = "\n".join(lines) + "\n"
    core = body.rstrip("\n")
    ending = {"-": "", "+": body[len(core) :], "": "\n" if core else ""}[header["chomp"]]
    return (core if header["style"] == "|" else _folded(core)) + ending


def _folded(text: str) -> str:
    """Between two lines that are not indented, one line break is a space, and n are n - 1."""
    runs = ["".join(run) for _, run in groupby(text, "\n".__eq__)]
    for place in range(1, len(runs) - 1):
        above, run, below = runs[place - 1 : place + 2]
        if run[0] == "\n" and above[0] not in " \t" and below[0] not in " \t":
            runs[place] = run[1:] or " "
    return "".join(runs)
