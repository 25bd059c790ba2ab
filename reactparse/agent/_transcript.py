"""The record of a run, whole: what came before it, its question and its turns."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import cycle, takewhile
from typing import cast

from .._core.results.steps import Action, Call, Final, Step, Unknown
from .._core.trace import Turn
from ..prompts._form import Form
from ..prompts._history import said
from ._messages import History, Message, read_history, text_of
from ._notes import note
from ._observations import NOT_RUN, named_results, split_results


class Transcript:
    """`turns` is fit to resume from at every moment. Its turns are replaced, never changed."""

    def __init__(
        self, form: Form, question: str, context: str, history: History, turns: list[Turn]
    ) -> None:
        self.form, self.question, self.context, self.turns = form, question, context, turns
        self.history = read_history(history or (), form)
        self._results = list(map(self._results_in, turns))  # of each turn, as the model is told

    def _results_in(self, turn: Turn) -> list[str]:
        if turn.observation is not None:
            return split_results(turn.step, turn.observation)
        if isinstance(turn.step, Action):
            return [note(self.form.language, "no_result")]
        return [turn.step.hint] if isinstance(turn.step, Unknown) else []

    def add(self, step: Step) -> None:
        not_run = NOT_RUN + note(self.form.language, "not_started")
        self.turns.append(Turn(step, not_run if isinstance(step, Action) else None))
        self._results.append(self._results_in(self.turns[-1]))

    def observe(self, results: list[str]) -> None:
        """What came of the last step: a text for each of its calls, or one for all."""
        step = self.turns[-1].step
        self.turns[-1] = Turn(step, "\n".join(named_results(step, results)))
        self._results[-1] = results

    def answer(self) -> Final | None:
        return _answer_in(self.turns[-1]) if self.turns else None

    def calls_made(self) -> Iterator[Call]:
        for turn, results in zip(self.turns, self._results, strict=True):
            calls = turn.step.calls if isinstance(turn.step, Action) else ()
            for call, result in zip(calls, cycle(results)):
                if not result.startswith(NOT_RUN):
                    yield call

    def tool_results(self) -> list[str]:
        """What tools returned, in this run and in its history."""
        texts = (text_of(one["content"]) for one in self.history if one["role"] == "user")
        earlier = [text for text in texts if text.startswith(self.form.labels["observation"])]
        ran = (turn for turn in self.turns if isinstance(turn.step, Action))
        return earlier + [turn.observation or "" for turn in ran]

    def mentions(self, value: str) -> bool:
        """Whether the user or a tool has said this."""
        earlier = (text_of(message["content"]) for message in self.history)
        texts = self.question, self.context, *earlier, *self.tool_results()
        return any(value.casefold() in text.casefold() for text in texts)

    def _refusals(self) -> list[Unknown]:
        """The replies that were refused since the last decision, the latest first."""
        steps = (turn.step for turn in reversed(self.turns))
        return cast(list[Unknown], list(takewhile(lambda step: isinstance(step, Unknown), steps)))

    def refused_for(self, repair: str) -> str:
        """The text of those that needed this guess."""
        return "\n".join(step.text for step in self._refusals() if repair in step.repairs)

    def refused_answer(self) -> str | None:
        """The last refused reply that reads as an answer at all: by a guess, or as plain text."""
        lenient = self.form.parser.replace(strict=False, plain_text="final")
        steps = (lenient.parse(refused.text) for refused in self._refusals())
        return next((step.answer for step in steps if isinstance(step, Final)), None)

    def exchanges(self, start: int = 0) -> Iterator[tuple[str, list[str]]]:
        """What the model said in each turn from this one on, and the observations that it got."""
        for turn, results in zip(self.turns[start:], self._results[start:], strict=True):
            seen = [self.form.line("observation", one) for one in named_results(turn.step, results)]
            yield self._said(turn.step), seen

    def _said(self, step: Step) -> str:
        if not step.text and not isinstance(step, Unknown):  # the caller built it
            with suppress(ValueError):
                return self.form.render(step)
        return said(self.form.parser, step)

    def conversation(self) -> list[Message]:
        """The history for the next question."""
        asked = self.form.line("question", self.question)
        messages = [*self.history, {"role": "user", "content": asked}]
        for reply, seen in self.exchanges():
            messages.append({"role": "assistant", "content": reply})
            if seen:
                messages.append({"role": "user", "content": "\n".join(seen)})
        return messages


def _answer_in(turn: Turn) -> Final | None:
    """An answer stands unless the model was told something after it."""
    return turn.step if isinstance(turn.step, Final) and turn.observation is None else None


def checked_turns(given: Iterable[Turn] | None) -> list[Turn]:
    turns = list(given or ())
    for number, turn in enumerate(turns, 1):
        if not isinstance(turn, Turn):
            raise TypeError(
                f"turns must hold Turns, not {turn!r:.60}: open stored ones with Turn.from_dict"
            )
        if number < len(turns) and _answer_in(turn):
            raise ValueError(
                f"turn {number} of {len(turns)} is a final answer: turns are for one question, "
                "and earlier questions go in history"
            )
    return turns
