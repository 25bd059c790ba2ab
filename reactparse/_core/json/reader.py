"""The tolerant JSON reader.

Valid JSON goes through the standard decoder. Anything else is read in one forward pass that
never edits the text, never invents a value, and drops one only for a later one of the same key.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ..results.repairs import Repairs
from ..text.patterns import lazy, skip_space
from .strings import QUOTES, RAW_QUOTES, JSONError, read_raw_string, read_string
from .valid import finite, read_valid

_MAX_DIGITS = 4300  # the default bound of int(), beyond which conversion is quadratic

_BRACKET_PAIRS = {"{": "}", "｛": "}", "[": "]", "［": "]", "(": ")"}
_SPELLINGS = {"}": ("}", "｝"), "]": ("]", "］"), ")": (")", "）"), "": ("",)}
_WORDS = {"true": True, "false": False, "null": None, "none": None}
_DIGITS = r"[0-9](?:[0-9_]*[0-9])?"
_SCALAR = lazy(
    rf"(?:(?P<whole>-?(?:0|(?!0){_DIGITS}|(?=\.[0-9])))"
    rf"(?P<fraction>(?:\.(?:{_DIGITS})?)?(?:[eE][-+]?[0-9]+)?)"
    r"|[tT]rue|[fF]alse|[nN]ull|None|TRUE|FALSE|NULL)(?![\w.+-])"
)
_RAW_STRING = lazy("r(\"{3}|'{3}|\"|')")
_CUT_SCALAR = lazy(r"(?:-?[0-9]*\.?(?:[0-9]{0,40}[eE][-+]?)?|[tT]ru?|[fF]a?l?s?|nu?l?|No?n?|t|T)\Z")
# Words, a URL, a date or an id. An operator, a bracket or a dotted name makes an expression.
_BARE_VALUE = lazy(
    r"(?:https?://[^\s,\"'<>)}\]]{1,2000}|[0-9]{1,4}(?:[-.:T][0-9]{1,4}){2,8}Z?|0[0-9]{1,40}"
    r"|(?!NaN|Infinity|undefined)(?=[\w-]{0,40}[^\W\d])\w[\w-]{0,80}"
    r"(?: (?!(?:for|if|or|in|is|not) )\w[\w-]{0,80}){0,12})"
    r"(?=[ \t\r]*(?:[,，\n}\])）]|\Z))"
)
# The common cases, each in one match: a plain key, and with it a plain value that ends.
_PLAIN = r"""(?:"([^"\\\x00-\x1f]*)"|'([^'\\\x00-\x1f]*)')"""
_PLAIN_ENDS = r"""(?=,\s*(?:["'}]|\w{1,64} ?[:=])|\s*[}\]])"""
_PLAIN_MEMBER = lazy(
    rf"(?:{_PLAIN}|([\w$][\w$.-]*))\s*:\s*(?:{_PLAIN}{_PLAIN_ENDS}|(0|[1-9][0-9]{{0,17}})(?=[,}}])"
    rf"|(?P<quote>{'|'.join(map(re.escape, RAW_QUOTES))})([^<]*)(?P=quote)|)"
)
_PLAIN_STRING = lazy(_PLAIN + _PLAIN_ENDS)
_PLAIN_COMMA = lazy(r",\s*(?![\s/#\\])")
# A flag's dashes go only where its value follows with no colon, as in `--port "Cork"`.
_BARE_KEY = lazy(
    r"""(?:--(?=[\w.-]{1,99} ["'\w-])(?![\w. -]{1,400}:)|)"""
    r"((?:[\w$@]|-(?=\w{1,99}:))[\w$./-]*(?:(?: \w{1,40}){1,6}(?=:))?)"
)
_COLON = lazy(r"[:：]|=>|=(?!=)")
_VALUE_WITHOUT_COLON = lazy(r"""["'“‘]|-?[0-9]|true\b|false\b|null\b""")
# With a colon for its "=", it needs a literal after it: `Alien: Romulus` is a title.
_KEYWORD = lazy(
    r"(?P<assigned>[^\W\d](?:[\w-]|\\_){0,127})\s*=(?!=)\s*"
    r"""|["']?(?P<keyed>[a-z_]\w{0,127})["']?: (?=["'\[{]|-?[0-9]|(?:true|false|null)\b)"""
)
_THOUSANDS = lazy(r",[0-9]{3}(?![0-9])")
_FILLER = lazy(r"\s+|(?P<comment>//[^\n]*|#[^\n]*|/\*)|(?P<stray>\\[nrt]|[\u180e\u200b\ufeff])")
_NOT_VALID = lazy(r"'|[^\W\d]")  # right after a bracket; the standard decoder is slow to fail
_DOUBLED = lazy(r"""\{(\{|\{\{\{)\s*["']""")
_LAST_CLOSERS = lazy(r"[}\]](?:[\s}\]]{0,400}[}\]])?")

Places = dict[Any, tuple[int, int]]


class JSONReader:
    """Reads values out of one text. `repairs` describes the last value read.

    `ends(pos)` says whether the payload is over at `pos`: only there may braces be left open.
    A bare word is a value after a key, and with `words` anywhere inside a bracket.
    `quote` is the token around a format's raw strings; without it, those of all families count.
    """

    def __init__(
        self,
        text: str,
        max_depth: int,
        ends: Callable[[int], bool] | None = None,
        words: bool = False,
        quote: str = "",
    ) -> None:
        self._raw_quotes = (quote,) if quote else RAW_QUOTES
        self.text, self.max_depth = text, max_depth
        self.ends = ends or (lambda pos: skip_space(text, pos) == len(text))
        self.repairs = Repairs()
        self._all_words = self._words = words
        self._python = False
        # The standard decoder counts lines from the start of the text whenever it fails.
        self._failures_left = 2

    def read(self, pos: int, places: Places | None = None, always: bool = True) -> tuple[Any, int]:
        """The value at `pos`, and its end. `places` gets each member's span, by key or index.

        Without `always` it stays empty for valid JSON, which is then read faster.
        """
        self.repairs, self._words, self._python = Repairs(), self._all_words, False
        opener = self.text[pos : pos + 1]
        if opener not in _BRACKET_PAIRS or (opener == "(" and not self._words):
            self._words = False
            return self._scalar(pos, "]")
        value, end = self._container(pos, 0, places, places is None or not always)
        if "wrong_closer" in self.repairs and (rest := _LAST_CLOSERS.match(self.text, end)):
            end = rest.end()
        return value, end

    def locate(self, pos: int) -> tuple[Any, Places]:
        """A member of a value that was read, once more, for the places of its own members.

        Gives None for what is no object or array by itself.
        """
        places: Places = {}
        self.repairs, self._words = Repairs(), True
        if self.text.startswith(("{", "[", "｛", "［"), pos):
            with suppress(JSONError):
                return self._container(pos, 0, places, False)[0], places
        return None, {}

    def arguments(self, pos: int, closer: str) -> tuple[dict[str | int, tuple[Any, str]], int]:
        """arguments = ((name ("=" | ":"))? value ","?)* closer, from just inside the bracket.

        Gives each value and its text, by name or position. The closer "" is the end of the text.
        """
        self.repairs, self._python = Repairs(), True
        text, closers = self.text, _SPELLINGS[closer]
        found: dict[str | int, tuple[Any, str]] = {}
        pos = skip_space(text, pos)
        while text[pos : pos + 1] not in closers:
            key: str | int = len(found)
            if keyword := _KEYWORD.match(text, pos):
                key = keyword["keyed"] or keyword["assigned"].replace("\\_", "_")
                pos = keyword.end()
            if key in found:
                raise JSONError("malformed", "a repeated argument", pos)
            self._words = keyword is not None
            value, end = self._value(pos, ")", 1)
            found[key] = value, text[pos:end]
            if key == text[pos:end]:  # f(path=path)
                self.repairs.add("variable", str(key))
            pos = skip_space(text, end)
            if type(value) is int and _THOUSANDS.match(text, pos) and abs(value) < 1000:
                self.repairs.add("loose_end", text[end - 3 : end + 4])  # pay(1,500)
            if text.startswith((",", "，"), pos):
                pos = skip_space(text, pos + 1)
            elif text[pos : pos + 1] not in closers and not _KEYWORD.match(text, pos):
                raise self._unexpected(pos, "a comma")
        for native in ("quote_style", "python_literal", "raw_newline"):
            self.repairs.pop(native, None)
        return found, pos + len(closer)

    def gap(self, pos: int) -> int:
        """Skip white space and comments."""
        while found := _FILLER.match(self.text, pos):
            pos = found.end()
            if found["comment"] or found["stray"]:
                self.repairs.add("comment" if found["comment"] else "punctuation")
            if found["comment"] == "/*":
                pos = self.text.find("*/", pos) + 2
                if pos < 2:
                    raise self._unexpected(len(self.text), "the end of the comment")
        return pos

    def _unexpected(self, pos: int, wanted: str) -> JSONError:
        if pos >= len(self.text):
            return JSONError("truncated", f"the text ends before {wanted}", pos)
        return JSONError("malformed", f"expected {wanted}", pos)

    def _value(self, pos: int, inside: str, depth: int) -> tuple[Any, int]:
        char = self.text[pos : pos + 1]
        if char in _BRACKET_PAIRS:
            return self._container(pos, depth, None, True)
        if char in "\"'" and (plain := _PLAIN_STRING.match(self.text, pos)):
            if char == "'":
                self.repairs.add("quote_style")
            return plain[1] if char == '"' else plain[2], plain.end()
        return self._scalar(pos, inside)

    def _scalar(self, pos: int, inside: str) -> tuple[Any, int]:
        text = self.text
        if text.startswith(self._raw_quotes, pos):
            return self._raw_string(pos)
        if text.startswith(QUOTES, pos):
            python = self._python or "quote_style" in self.repairs
            return read_string(text, pos, inside, self.ends, python, self.repairs)
        found = _SCALAR.match(text, pos)
        if not found:
            return self._other_string(pos)
        written = found[0]
        if found["whole"] is None:
            if written[0].isupper():
                self.repairs.add("python_literal")
            return _WORDS[written.lower()], found.end()
        digits = found["whole"].lstrip("-")
        if "_" in written or written.endswith(".") or not digits:  # 1_000, 1. and .5
            self.repairs.add("python_literal")
        try:
            if found["fraction"] or len(digits) > _MAX_DIGITS:
                return finite(written), found.end()
            return int(written), found.end()
        except ValueError:
            raise JSONError("malformed", "a number that is too large", pos) from None

    def _raw_string(self, pos: int) -> tuple[str, int]:
        quote = next(quote for quote in self._raw_quotes if self.text.startswith(quote, pos))
        return read_raw_string(self.text, pos, quote, self.repairs)

    def _other_string(self, pos: int) -> tuple[str, int]:
        """A raw string of Python's, or a bare word."""
        text = self.text
        if raw := _RAW_STRING.match(text, pos):
            end = raw.end()
            while (end := text.find(raw[1], end)) > 0 and _is_escaped(text, end, raw.end()):
                end += 1
            if end < 0:
                raise JSONError("truncated", "the text ends inside a string", len(text))
            self.repairs.add("python_literal")
            return text[raw.end() : end], end + len(raw[1])
        if len(text) - pos < 100 and _CUT_SCALAR.match(text, pos):
            raise self._unexpected(len(text), "a value")
        if self._words and (word := _BARE_VALUE.match(text, pos)):
            self.repairs.add("bare_value")
            if self._python and word[0].islower() and "_" in word[0]:
                self.repairs.add("variable", word[0])
            return word[0], word.end()
        raise self._unexpected(pos, "a value")

    def _container(
        self, pos: int, depth: int, places: Places | None, try_valid: bool
    ) -> tuple[Any, int]:
        text = self.text
        opener = text[pos]
        if depth >= self.max_depth:
            raise JSONError("too_deep", f"more than {self.max_depth} levels of nesting", pos)
        if opener not in "{[":
            self.repairs.add("python_literal" if opener == "(" else "punctuation")
        elif self._failures_left and try_valid and not _NOT_VALID.match(text, pos + 1):
            if valid := read_valid(text, pos, self.max_depth - depth):
                return valid
            self._failures_left -= 1
        closer = _BRACKET_PAIRS[opener]
        if closer != "}":
            return self._array(pos, closer, depth + 1, places)
        if not (doubled := text.startswith("{{", pos) and _DOUBLED.match(text, pos)):
            return self._object(pos, depth + 1, places)
        self.repairs.add("punctuation")  # braces as a prompt template escapes them, or two do
        extra = len(doubled[1])
        value, end = self._object(pos + extra, depth + 1, places)
        if not text.startswith("}" * extra, end):
            raise self._unexpected(end + text.count("}", end, end + extra), "another closing brace")
        return value, end + extra

    def _first(self, pos: int) -> int:
        """Skip to the first item, or the closer."""
        pos = self.gap(pos)
        if self.text.startswith(",", pos):
            self.repairs.add("leading_comma")
            return self.gap(pos + 1)
        return pos

    def _separator(self, pos: int, closer: str) -> tuple[int, bool]:
        """Skip to the next item or the closer. Also says whether there was a comma."""
        text = self.text
        if plain := _PLAIN_COMMA.match(text, pos):
            pos = plain.end()
        else:
            pos = self.gap(pos)
            if not text.startswith((",", "，"), pos):
                return pos, False
            if text[pos] != ",":
                self.repairs.add("punctuation")
            pos = self.gap(pos + 1)
        if text[pos : pos + 1] == closer:
            self.repairs.add("trailing_comma")
        return pos, True

    def _other_closer(self, pos: int, closer: str) -> int:
        """The end of a container at a closer that is not its own, or 0.

        A wrong one counts only among the last of the payload, where it can cost no value. It is
        left for the containers around this one.
        """
        if self.text[pos] in _SPELLINGS[closer]:
            self.repairs.add("punctuation")
            return pos + 1
        last = _LAST_CLOSERS.match(self.text, pos)
        if not last or not self.ends(last.end()) or closer == ")":
            return 0
        self.repairs.add("wrong_closer")
        return pos

    def _array(self, start: int, closer: str, depth: int, places: Places | None) -> tuple[Any, int]:
        text = self.text
        items: list[Any] = []
        pos, end, comma = self._first(start + 1), start, True
        while (char := text[pos : pos + 1]) != closer:
            if char and char in "}]］）" and (stop := self._other_closer(pos, closer)):
                return items, stop
            if not comma:
                if self.ends(end):
                    raise JSONError("truncated", "the text ends inside an array", pos)
                if pos == end and char != "{":
                    raise self._unexpected(pos, "a comma")
                self.repairs.add("missing_comma")
            item, end = self._value(pos, closer, depth)
            if places is not None:
                places[len(items)] = pos, end
            items.append(item)
            pos, comma = self._separator(end, closer)
        if closer == ")" and len(items) == 1 and not comma:
            return items[0], pos + 1  # brackets around a value, not a tuple
        return items, pos + 1

    def _object(self, start: int, depth: int, places: Places | None) -> tuple[dict[str, Any], int]:
        text, repairs = self.text, self.repairs
        members: dict[str, Any] = {}
        pos, end, comma = self._first(start + 1), start, True
        self._words = True
        while (char := text[pos : pos + 1]) != "}":
            if char and char in "]｝" and (stop := self._other_closer(pos, "}")):
                return members, stop
            if not comma and self._left_open(end, pos):
                return members, end
            key, value, pos, end = self._member(pos, depth)
            if key in members:
                if not comma:
                    raise JSONError("malformed", "a repeated key", pos)
                if members[key] != value:
                    repairs.add("repeated_key", key)
            elif not comma:
                repairs.add("missing_comma")
            members[key] = value
            if places is not None:
                places[key] = pos, end
            pos, comma = self._separator(end, "}")
        return members, pos + 1

    def _left_open(self, end: int, pos: int) -> bool:
        """Whether the payload stops after the value that ended at `end`, with no brace."""
        text = self.text
        if pos < len(text) and (text[pos] in "\"'{" or not self.ends(end)):
            return False
        if end == len(text) and (text[-1].isdigit() or "bare_value" in self.repairs):
            raise JSONError("truncated", "the text ends inside a value", end)
        if not self.ends(end):  # a comment took the rest, as in {"half": 7 // 2}
            raise JSONError("malformed", "expected a closing brace", end)
        self.repairs.add("unclosed_braces")
        return True

    def _member(self, pos: int, depth: int) -> tuple[str, Any, int, int]:
        """member = (string | word) ":" value. Gives the key, the value and the value's span."""
        plain = _PLAIN_MEMBER.match(self.text, pos)
        if not plain:
            key, pos = self._key(pos)
        else:
            key, single, bare, string, other, number, quote, raw = plain.groups()
            end = plain.end()
            if key is None:
                key = bare or single
                self.repairs.add("bare_key" if bare else "quote_style")
            if other is not None:
                string = other
                self.repairs.add("quote_style")
            if string is not None:
                return key, string, end - len(string) - 2, end
            if quote:
                self.repairs.add("quote_style")
                return key, raw, plain.start("quote"), end
            if number:
                return key, int(number), end - len(number), end
            pos = self.gap(end)
        value, end = self._value(pos, "}", depth)
        return key, value, pos, end

    def _key(self, pos: int) -> tuple[str, int]:
        """The key, and the start of its value."""
        text = self.text
        if text.startswith(self._raw_quotes, pos):
            key, pos = self._raw_string(pos)
        elif text.startswith(QUOTES, pos):
            key, pos = read_string(text, pos, "", self.ends, False, self.repairs)
        elif word := _BARE_KEY.match(text, pos):
            key, pos = word[1], word.end()
            self.repairs.add("bare_key")
        else:
            raise self._unexpected(pos, "a key")
        pos = self.gap(pos)
        if colon := _COLON.match(text, pos):
            if colon[0] != ":":
                self.repairs.add("missing_colon" if colon[0][0] == "=" else "punctuation")
            return key, self.gap(colon.end())
        if "inner_quotes" in self.repairs or not _VALUE_WITHOUT_COLON.match(text, pos):
            raise self._unexpected(pos, "a colon")
        self.repairs.add("missing_colon")
        return key, pos


def _is_escaped(text: str, pos: int, start: int) -> bool:
    """Whether a raw string goes on after this quote, as Python says. r"C:\\dir\\" cannot."""
    before = text[max(start, pos - 64) : pos]
    odd = (len(before) - len(before.rstrip("\\"))) % 2
    return bool(odd) and text[pos + 1 : pos + 2] not in ",)}"
