"""Reading the arguments in an input that is plain text.

What opens as arguments is read, refused, or passed on whole as a guess: never whole in silence.
"""

from keyword import iskeyword
from typing import Any

from ...json.reader import JSONReader
from ...json.strings import JSONError
from ...results.hints import shorten
from ...results.repairs import LimitReached, Refusal, Repairs, is_certain
from ...text.patterns import lazy
from ..parameters import Misplaced, Parameters, names_a_document, unplaced
from .convert import Arguments
from .pieces import (
    AT_COLON,
    AT_EQUALS,
    BLOCK_HEADER,
    Pieces,
    cut_at_commas,
    cut_at_lines,
    cut_at_names,
    dedented,
    opens_as_entry,
    read_yaml_block,
    without_list_marks,
)

_OPENS_A_LITERAL = ('"', "'", "“", "‘", "[", "{")
# A string with a prefix, a call or a subscript.
_EXPRESSION_VALUE = lazy(r"""(?i)[bfrtu]{1,2}["']|[a-z_][\w.]*[(\[]""")
_MARK_OF_CODE = lazy(r"[=;(){}\[\]<>|&]")
_ENTRY_OR_COMMENT = lazy(r"[,;，] ?\w{1,64}(?:: |：)| # ")
_SPACED_EQUALS = lazy(r"\w+[ \t]")
_TIGHT_COLON = lazy(r"\w+:\S")
_STATEMENT_OR_MAPPING = lazy(r" [\w.\[\], |]{1,60} = |[ \t\r]*\n[ \t]+(?:- )?[\w-]+:\s")
_ITEM_LINE = lazy(r"- +(\S.*)")


class Splitter:
    def __init__(self, parameters: Parameters, text: str, raw: str, max_depth: int) -> None:
        self._parameters, self._known, self._max_depth = parameters, parameters.known, max_depth
        self._text = text.strip("\r\n").rstrip()
        self._wrapped = text != raw and bool(raw)  # so it was not cut off
        self._fenced = self._wrapped and raw.startswith(("```", "~~~"))
        self._one_line = "\n" not in self._text and not self._fenced
        self._for_document = names_a_document(parameters.target)
        self._alone = len(parameters.known) == 1
        self.repairs = Repairs()
        self.values_are_literals = True

    def split(self) -> Arguments | None:
        """None if the text is one value."""
        text = self._text
        inside = text if self._for_document and self._alone else without_list_marks(text)
        if opens_as_entry(inside) and (entries := self._entries(inside)):
            return entries
        if "=" in inside and (keywords := self._keywords(inside.strip())):
            return keywords
        if text.startswith("{") or self._fenced or (self._wrapped and self._parameters.target):
            return None
        return self._positionals(text.strip())

    def _as_written(self, doubtful: bool) -> Arguments | None:
        if doubtful and self._parameters.target:
            self.repairs.add("arguments_as_text", self._text)
        return None

    def _keywords(self, text: str) -> Arguments | None:
        """keywords = (value ",")* (name "=" value ","?)+"""
        pieces = cut_at_names(text, AT_EQUALS, self._known)
        first = pieces[0][0]
        if not first:
            return self._after_positionals(pieces[0][1], pieces[1:])
        if first not in self._known and self._parameters.target:
            if not any(name in self._known for name, _ in pieces):
                misnamed = all(self._is_one_token(one) for _, one in pieces)
                return self._as_written(misnamed and not self._for_document)
            if self._for_document or not self._one_line:
                return self._as_written(not self._alone)
        elif self._may_be_code(text) and self._is_program(text, pieces):
            return self._as_written(not (self._fenced and _SPACED_EQUALS.match(text)))
        return _collected({}, [(name, self._value(name, one)) for name, one in pieces])

    def _after_positionals(self, head: str, pieces: Pieces) -> Arguments | None:
        quoted = head.startswith(_OPENS_A_LITERAL) and not self._fenced
        if not pieces or self._alone or not (quoted or self._one_line):
            return None
        if self._for_document and not quoted:
            return self._as_written(True)
        found = self._positionals(head) or {0: self._literal(head) or self._bare(head)}
        return _collected(found, [(name, self._value(name, one)) for name, one in pieces])

    def _may_be_code(self, text: str) -> bool:
        script = self._alone and not self._one_line and bool(_SPACED_EQUALS.match(text))
        return self._for_document or script

    def _is_one_token(self, text: str) -> bool:
        return (len(text.split()) == 1 and ";" not in text) or bool(self._literal(text))

    def _is_program(self, text: str, pieces: Pieces) -> bool:
        """Whether this is code that starts by assigning to a variable named as a parameter."""
        names = [name for name, _ in pieces]
        if self._parameters.target not in names:
            return True
        if len(names) == 1 and (self._fenced or _SPACED_EQUALS.match(text)):
            return True
        if len(set(names)) < len(names) or not self._known.keys() >= set(names):
            return not self._one_line or ";" in text
        return any(self._holds_statements(one) for _, one in pieces)

    def _holds_statements(self, text: str) -> bool:
        if "\n" not in text and ";" not in text:
            return False
        literal = self._read(text)
        if isinstance(literal, JSONError):
            return literal.reason != "truncated" or _quotes_pair_up(text)
        return not literal or not is_certain(literal[1])

    def _value(self, name: str | int, text: str) -> tuple[Any, str]:
        """A literal, or bare text. An expression is neither."""
        literal = self._literal(text, guess=True)
        if not literal and (text.startswith(_OPENS_A_LITERAL) or _EXPRESSION_VALUE.match(text)):
            self._refuse_if_cut(text)
            raise self._no_literal(name, text)
        if not text:
            raise self._unfinished("=")
        return literal or self._bare(text)

    def _bare(self, text: str) -> tuple[str, str]:
        self.repairs.add("bare_value")
        if "\n" in text or _ENTRY_OR_COMMENT.search(text):  # where it ends is not certain
            self.repairs.add("loose_end", text)
        return text, text

    def _no_literal(self, name: str | int, text: str) -> Misplaced:
        if isinstance(name, int):
            return unplaced(text)
        return Misplaced("invalid", name, "one literal value", shorten(text))

    def _positionals(self, text: str) -> Arguments | None:
        """`"Cork", 3`, or `Cork, 3` where that gives each required parameter a value."""
        parameters = self._parameters
        several, quoted = len(parameters.required) > 1, text.startswith(("'", '"'))
        items = parameters.takes_only_a_list and (quoted or ", " in text)
        if not (several or quoted or items):
            return None
        parts = cut_at_commas(text.removesuffix(",") if quoted else text)
        quoted = quoted and len(parts) > 1 and bool(self._literal(parts[0]))
        if "\n" not in text and (several or items or (quoted and len(parts) <= len(self._known))):
            self._refuse_if_cut(parts[-1])
            literals = [*filter(None, map(self._literal, parts))]
            if len(literals) == len(parts) and (several or len(parts) > 1):
                return dict(enumerate(literals))
            one_each = len(parts) == len(parameters.required) and not _looks_like_code(text)
            if several and (quoted or one_each):
                return {place: self._value(place, part) for place, part in enumerate(parts)}
        return self._as_written(quoted and not (self._for_document and self._alone))

    def _entries(self, text: str) -> Arguments | None:
        """entries = (name ":" value)+, on lines of their own or on one line with commas."""
        if "\n" in text:
            pieces = cut_at_lines(text, self._known, self._takes_all_below)
        else:
            pieces = cut_at_names(text.strip(), AT_COLON, self._known)
        names = [name for name, _ in pieces]
        if names[0] not in self._known:
            alike = {name.lower() for name in self._known}.intersection(map(str.lower, names))
            return self._as_written(bool(alike) and not self._for_document)
        if len(names) == 1 and _TIGHT_COLON.match(text):  # site:example.org, file:///tmp
            return self._as_written(names[0] == self._parameters.target)
        target = self._parameters.target
        if target in self._parameters.required and target not in names:
            return self._as_written(True)
        if self._for_document and self._is_document(pieces):
            return self._as_written(True)
        self.values_are_literals = False
        return _collected({}, [(name, self._entry_value(one)) for name, one in pieces])

    def _is_document(self, pieces: Pieces) -> bool:
        """Whether this is YAML or code whose first word happens to be a parameter's name."""
        if any(name not in self._known for name, _ in pieces):
            return True
        return len(pieces) == 1 and bool(_STATEMENT_OR_MAPPING.match(pieces[0][1]))

    def _takes_all_below(self, name: str) -> bool:
        """A document's lines are its own. For the target, they may show that all is a document."""
        return name in self._known and name != self._parameters.target and names_a_document(name)

    def _entry_value(self, written: str) -> tuple[Any, str]:
        if header := BLOCK_HEADER.match(written):
            if not written.partition("\n")[2].strip():
                raise self._unfinished(written.strip())
            return read_yaml_block(header), ""
        text = written.strip()
        if literal := self._literal(text):
            return literal
        if text.startswith(_OPENS_A_LITERAL):
            self._refuse_if_cut(text)
        first, *below = written.rstrip().split("\n")
        if below and not first.strip():
            lines = dedented(below) or below
            text = "\n".join(lines).strip("\r\n")
            items = [item[1] for line in lines if (item := _ITEM_LINE.fullmatch(line.rstrip()))]
            if len(items) == len(lines):  # each line is like `- Cork`
                return [(self._literal(item) or (item, item))[0] for item in items], text
        if below or not text or text.startswith(("'", '"')) or _ENTRY_OR_COMMENT.search(text):
            return self._bare(text)
        return text, text

    def _read(self, text: str) -> tuple[tuple[Any, str], Repairs] | JSONError | None:
        """The one value that all of the text is, and the repairs that it took."""
        reader = JSONReader(text, self._max_depth)
        try:
            found, _ = reader.arguments(0, "")
        except JSONError as error:
            if error.reason == "too_deep":
                raise LimitReached("too_deep") from None
            return error if text.startswith(_OPENS_A_LITERAL) else None
        bare = "bare_value" in reader.repairs and not text.startswith(("[", "{"))
        return (found[0], reader.repairs) if list(found) == [0] and not bare else None

    def _literal(self, text: str, guess: bool = False) -> tuple[Any, str] | None:
        read = self._read(text)
        if not isinstance(read, tuple) or not (guess or is_certain(read[1])):
            return None
        self.repairs.update(read[1])
        return read[0]

    def _refuse_if_cut(self, text: str) -> None:
        """A quote or a bracket that never closes."""
        read = self._read(text)
        if isinstance(read, JSONError) and read.reason == "truncated" and not _quotes_pair_up(text):
            raise self._unfinished(text)

    def _unfinished(self, ending: str) -> Refusal:
        cut_off = self._text.endswith(ending) and not self._wrapped
        return Refusal("truncated" if cut_off else "malformed")


def _quotes_pair_up(text: str) -> bool:
    """Whether the quote that opens the text occurs an even number of times."""
    quote = text[:3] if text.startswith(('"""', "'''")) else text[0]
    return text[0] in "\"'" and (text.count(quote) - text.count("\\" + quote)) % 2 == 0


def _looks_like_code(text: str) -> bool:
    word, space, _ = text.partition(" ")
    return bool(_MARK_OF_CODE.search(text) or (space and iskeyword(word)))


def _collected(found: Arguments, named: list[tuple[str, tuple[Any, str]]]) -> Arguments:
    for name, value in named:
        if name in found:
            raise unplaced(value[0])
        found[name] = value
    return found
