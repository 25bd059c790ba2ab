"""Stop words. A server does not say whether one fired, so none may change what a reply means."""

import re
from collections.abc import Iterable, Sequence

from .._core.engine.outcome import probe_reply
from .._core.parser import Parser
from .._core.results.steps import Action, Step, Unknown

_CLOSING_TAG = re.compile(r"</[\w:-]+>")


class Stops:
    """How to ask for the reply that follows the `earlier` steps of a run.

    `words` are the stop words to send, and `parser` reads the reply. While it is not known where
    reasoning ends there are none: a draft in reasoning, cut at its observation, reads as a call.
    """

    def __init__(self, parser: Parser, words: list[str], earlier: Sequence[Step]) -> None:
        self.parser = self._given = parser
        if parser._settings.thinking is None and never_reasons(earlier):
            self.parser = parser.replace(thinking=False)
        is_retry = bool(earlier) and isinstance(earlier[-1], Unknown)  # perhaps the word's fault
        self.words = words if _can_stop(self.parser) and not is_retry else []

    def may_have_cut(self, text: str) -> bool:
        """Whether to ask for this reply again, with no stop words."""
        return any(may_be_cut(self.parser, text, word) for word in self.words)

    def settle(self, text: str, step: Step) -> Step | None:
        """The reply's step, whether or not the server honoured `words`.

        `step` is what `parser` read. None means that the model reasons after all: ask again.
        """
        for word in self.words:  # a server that ignored it is read as one that did not
            head, ignored, _ = text.partition(word)
            if ignored and not self.may_have_cut(head):
                text, step = head, self.parser.parse(head)
        # "Action: rm[x]</think>Final Answer: no", from a model that had not reasoned before
        if self.parser is not self._given and self._given.parse(text) != self.parser.parse(text):
            return None
        return step


def never_reasons(earlier: Sequence[Step]) -> bool:
    """Only a reply that came to a decision shows it: another may have ended inside reasoning."""
    decided = any(isinstance(step, Action) and step.text for step in earlier)
    return decided and not any("reasoning" in step.repairs for step in earlier)


def _can_stop(parser: Parser) -> bool:
    """Some options read on past an observation, and a plain answer may hold its label."""
    settings = parser._settings
    reads_on = settings.rules or settings.prefer == "final" or settings.plain_text == "final"
    return settings.thinking is not None and not reads_on


def may_be_cut(parser: Parser, text: str, word: str) -> bool:
    """Whether the stop word, had it come next, would have stood in a value or in reasoning."""
    if word in text:  # the server does not stop at it
        return False
    step = parser.parse(text)
    if isinstance(step, Unknown) and step.reason == "no_decision":  # it is asked for again anyway
        return False
    if parser._settings.thinking is None and "reasoning" not in step.repairs:
        parser = parser.replace(thinking=False)
    return probe_reply(f"{text}{word} x", parser._settings, early=True).step != step


def lost_closer(parser: Parser, text: str, stop: Iterable[str]) -> str:
    """The stop word, such as `</code>`, that closes a reply which ended normally; or else ""."""
    closers = [word for word in stop if _CLOSING_TAG.fullmatch(word.strip())]
    if not closers or "unclosed_tag" not in parser.parse(text).repairs:
        return ""
    closed = (word for word in closers if not isinstance(parser.parse(text + word), Unknown))
    return next(closed, "")
