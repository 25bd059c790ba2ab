"""Writing GBNF, in the part of it that llama.cpp, xgrammar and llguidance all read alike.

A rule names only earlier rules, so none is recursive. llguidance cuts a recursive grammar into
lexemes and takes the longest, which loses replies: `{"kind": "b"` after `{"kind": "a"` was begun.
"""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import groupby

WHITE_SPACE = "".join(filter(str.isspace, map(chr, range(0x3001))))
CONTROL_CHARACTERS = "".join(map(chr, range(32)))
MAX_COUNT = 256  # llama.cpp writes a rule for each repetition, and refuses thousands
_RULE_NAME = re.compile(r"[a-z]+-\d+")
_IN_QUOTES = str.maketrans({'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"})
_IN_A_CLASS = {code: f"\\x{code:02x}" for code in (*range(32), *b"\\[]^-")}


class RuleBook:
    """The rules of one grammar. Equal bodies are one rule."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._counts = Counter[str]()

    def add(self, kind: str, *options: str) -> str:
        """The name of a rule for any one of the options. With none it is "": nothing fits."""
        body = " | ".join(dict.fromkeys(filter(None, options)))
        if _RULE_NAME.fullmatch(body):
            return body
        if body and body not in self._names:
            self._counts[kind] += 1
            self._names[body] = f"{kind}-{self._counts[kind]}"
        return self._names.get(body, "")

    def written(self, root: str) -> str:
        rules = (f"{name} ::= {body}\n" for body, name in self._names.items())
        return f"root ::= {root}\n{''.join(rules)}"


def gbnf_text(text: str) -> str:
    return f'"{text.translate(_IN_QUOTES)}"' if text else ""


def gbnf_class(characters: Iterable[str], negated: bool = False) -> str:
    """Escapes go last, as xgrammar would read `\\x2da` as one escape."""
    codes, ranges = sorted(map(ord, set(characters))), []
    for _, neighbours in groupby(enumerate(codes), lambda pair: pair[1] - pair[0]):
        run = [_IN_A_CLASS.get(code) or chr(code) for _, code in neighbours]
        ranges.append(f"{run[0]}-{run[-1]}" if len(run) > 3 else "".join(run))
    return "[" + "^" * negated + "".join(sorted(ranges, key=lambda one: one[0] == "\\")) + "]"


def in_turn(*parts: str) -> str:
    return " ".join(filter(None, parts))


def maybe(*parts: str) -> str:
    return f"({in_turn(*parts)})?" if any(parts) else ""


def repeated(part: str, least: int, most: int | None) -> str:
    if most == 0:
        return ""
    limit = "" if most is None or most > MAX_COUNT else most
    return f"({part}){{{least},{limit}}}" if least or limit else f"({part})*"
