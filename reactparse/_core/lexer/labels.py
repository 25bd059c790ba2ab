"""Recognising one label. Whether it counts where it stands is judged elsewhere.

One pattern finds the shape of a label and a dict knows the words, so that a new language or a
caller's own labels compile nothing.
"""

from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile

from ..syntax.dialects import LABEL_ROLES, Dialect
from ..text.memo import Memo
from ..text.patterns import lazy

# Indentation, bullets, headings, emphasis, emoji and a list number. Never a quote.
_ORNAMENT = r"""[^\w\n"'`“‘「«(（{<|/\\✿]"""
LEAD = rf"{_ORNAMENT}{{0,24}}(?:\d{{1,3}}[.)、]{_ORNAMENT}{{0,8}})?_{{0,2}}"
# Every part after the word is optional, so this never backtracks.
_LABEL = lazy(
    rf"({LEAD})((?:[^\W\d_]|✿)[^\n:：*(（】\]]{{0,39}})(?:[(（][^\n()（）]{{1,20}}[)）])?"
    r"([*】\]]{0,3})[ \t]?([:：]?)"
)
# Without a colon, a label is numbered, or it is a heading.
_NUMBERED = lazy(r"([^\n\d:：*]{2,30}(?<!_)\d{1,3})(?:\*\*)?(?=[ \t\r\n]|\Z)")
_TITLE = lazy(r"([^\n:：*】\]]{2,30})(?:】|\](?= )|(?:\]|\*{0,2})(?=[ \t\r]{0,9}\Z))")
# Every line with a label starts in one of these ways. A run is taken whole, and never given back.
BEFORE_COLON = r"(?=(?P<head>[^\n:：]{1,64}))(?P=head)[:：]"
WITHOUT_COLON = (
    r"[^\w\n]{0,24}?(?:[#【\[]|\*\*)|(?=(?P<words>[^\n\d]{2,40}))(?P=words)\d{1,3}(?:\*\*|)(?!\S)"
)
LINE_HEAD = lazy(r"[^\n:：]{0,64}[:：]?")  # all that tells whether a line has a label
_UNFINISHED_LINE = lazy(rf"(?s){LEAD}(?:\d{{1,3}}\Z)?([^\n:：*(（】\]]*)([^:：]*)([:：]?)(.*)")
_MAX_INLINE = 48
_SEPARATORS = lazy(r"[\s\d_#-]+")
_LEAD_NOISE = str.maketrans("", "", "0123456789 \t\r\ufeff")


def fold_label(word: str) -> str:
    word = word.lower().replace("\u0307", "")  # the dot that lower() leaves of a Turkish İ
    plain = word.replace(" ", "", 1).isalpha() and word.strip() == word
    return word if plain else _SEPARATORS.sub(" ", word).strip()


class Label:
    """One spelling of a label, `size` characters long. An `everyday` one may be ordinary text.

    `ornament` is its indent, bullet, heading or emphasis; `emphasis` what it leaves open at its
    colon. Labels of one `style` look alike.
    """

    __slots__ = (
        *("colon", "emphasis", "everyday", "lower", "ornament", "role", "size", "style", "word"),
    )

    def __init__(self, word: str, kind: tuple[str, bool], spelling: str, ornament: str) -> None:
        self.word, (self.role, self.everyday) = word, kind
        self.size, self.ornament, self.emphasis = len(spelling), ornament, ""
        self.lower = next(filter(str.isalpha, spelling), "").islower()
        self.colon = spelling.endswith((":", "："))
        self.style = ornament, self.lower, self.colon


class Vocabulary:
    """The words that a parser reads. A later dialect overrides an earlier one."""

    def __init__(self, dialects: Iterable[Dialect]) -> None:
        self.dialects = tuple(dialects)
        self.labels = Memo(self._label)  # by the LINE_HEAD of a line
        self._may_start_label = Memo(self._starts_label)  # by a line's first three characters
        self._inline_labels = Memo(self._inline_label)  # by the text up to a colon
        self.may_become_label = Memo(self._may_become_label)  # by a line that is not finished

    @cached_property
    def roles(self) -> dict[str, tuple[str, bool]]:
        """Each folded word's role, and whether it is an everyday word."""
        roles = {}
        for dialect in self.dialects:
            for role in LABEL_ROLES:
                for word in getattr(dialect, role):
                    key = fold_label(word)
                    roles[key] = roles[key.replace(" ", "")] = role, word in dialect.everyday
        return roles

    @cached_property
    def finish(self) -> frozenset[str]:
        """The folded tool names that stand for an answer."""
        verbs = {fold_label(word) for dialect in self.dialects for word in dialect.finish}
        answers = {word for word, kind in self.roles.items() if kind == ("final", False)}
        return frozenset(verbs | answers)

    @cached_property
    def _starts(self) -> frozenset[str]:
        return frozenset(word[:size] for word in self.roles for size in (1, 2, 3))

    @cached_property
    def prefixes(self) -> frozenset[str]:
        return frozenset(word[:size] for word in self.roles for size in range(len(word) + 1))

    @cached_property
    def _stubs(self) -> frozenset[str]:
        """What a stop word can leave behind: the start of an observation label."""
        words = [w for d in self.dialects for w in d.observation[:1]] + ["✿RESULT✿", "观察结果"]
        folded = map(fold_label, words)
        return frozenset(w[:size] for w in folded for size in range(min(3, len(w)), len(w) + 1))

    @cached_property
    def inline_words(self) -> dict[str, list[str]]:
        """The words that may stand mid-line, longest first, by their last two characters."""
        words: dict[str, list[str]] = {}
        for word in sorted(self.roles, key=len, reverse=True):
            role, everyday = self.roles[word]
            if role == "input" or not (everyday or role == "question"):
                words.setdefault(word[-2:], []).append(word)
        return words

    def is_stub(self, line: str) -> bool:
        word = line.strip(" \t\r*#")
        return len(word) < 40 and not word[:1].islower() and fold_label(word) in self._stubs

    def label_at(self, text: str, pos: int) -> Label | None:
        """The label on the line that starts at `pos`."""
        if not self._may_start_label[text[pos : pos + 3]]:
            return None
        return self.labels[LINE_HEAD.match(text, pos)[0]]  # type: ignore[index]

    def _starts_label(self, start: str) -> bool:
        """Most lines of prose are ruled out by their first three characters."""
        start = start.lstrip(" ")
        first = "".join(takewhile(str.isalpha, start))
        if first == start:
            return not first or fold_label(first) in self._starts
        word, sign = fold_label(first), start[len(first)].lower()
        return (
            not word or word in self.roles or not self._starts.isdisjoint((word + " ", word + sign))
        )

    def _label(self, head: str) -> Label | None:
        found = self._may_start_label[head[:3]] and _LABEL.match(head)
        if not found:
            return None
        lead, written, shut, colon = found.groups()
        word = fold_label(written) if colon else ""
        if word not in self.roles:
            heading = "#" in lead or "**" in lead or lead.endswith(("【", "["))
            start = found.start(2)
            found = _NUMBERED.match(head, start) or (_TITLE.match(head, start) if heading else None)
            if not found or (word := fold_label(found[1])) not in self.roles:
                return None
        ornament = " " * lead.startswith(("  ", "\t")) + lead.translate(_LEAD_NOISE)
        if lead.endswith("[") and not colon and self.roles[word][1]:
            return None  # a link's text, or a token such as [THINK]
        label = Label(word, self.roles[word], head[: found.end()], ornament)
        if not label.colon:  # "Action 2 was a mistake" and "## Action" may be ordinary text
            label.everyday = label.everyday or label.role == "action"
        elif not shut:
            label.emphasis = lead[len(lead.rstrip("*_")) :]
        return label

    def _may_become_label(self, line: str) -> bool:
        found = _UNFINISHED_LINE.match(line)
        assert found
        word, gloss, colon, value = found.groups()
        if colon:  # its emphasis may still close
            return fold_label(word) in self.roles and not value.strip("*_ ")
        return fold_label(word) in self.prefixes and len(gloss) < 24

    def label_before(self, text: str, colon: int) -> tuple[Label, int] | None:
        """The label in the middle of a line that ends at this colon, and its start."""
        tail = text[colon - _MAX_INLINE if colon > _MAX_INLINE else 0 : colon + 1]
        if tail[:-1].rstrip("*_ 0123456789")[-2:].lower() not in self.inline_words:
            return None
        label = self._inline_labels[tail]
        return (label, colon + 1 - label.size) if label else None

    def _inline_label(self, tail: str) -> Label | None:
        before = tail[:-1].rstrip("*_ 0123456789")
        lowered = before.lower().replace("_", " ")
        for word in self.inline_words.get(lowered[-2:], ()):
            if lowered.endswith(word) and not _ends_longer_word(before, word, self.roles[word][0]):
                start = max(0, len(before) - len(word))
                bold = "**" * tail.endswith("**", 0, start)
                label = Label(word, self.roles[word], tail[start - len(bold) :], bold)
                label.emphasis = bold
                return label
        return None


def _ends_longer_word(text: str, word: str, role: str) -> bool:
    """`tideAction Input` is a name and a label; `Reaction` is one word."""
    previous, first = text[-len(word) - 1 : -len(word)], text[-len(word) :][:1]
    if role == "input" and " " in word and previous.islower() and first.isupper():
        return False
    return word[0] < "\u2000" and previous.isalnum() and previous < "\u2000"


def check_labels(dialect: Dialect) -> None:
    """Refuse a caller's label that could never be recognised."""
    vocabulary = Vocabulary([dialect])
    for role in LABEL_ROLES:
        for word in getattr(dialect, role):
            if not fold_label(word) or not vocabulary.label_at(word + ": x", 0):
                raise ValueError(
                    f"{word!r} cannot be a label: give up to 40 characters that start with a "
                    "letter, without brackets or Markdown, or read this format with `rules`"
                )
