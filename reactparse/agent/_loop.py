"""The loop itself, which yields events. Its driver does the I/O."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .._chat import added
from .._core.results.events import Reset
from .._core.results.repairs import Repairs
from .._core.results.steps import Final, Step, Unknown
from .._waiting import Waiting
from ..prompts._examples import Example
from ..prompts._retries import retry_hint
from ..prompts._stops import Stops
from ._answer import AnswerType
from ._calls import Calls
from ._copies import weigh_copies
from ._drivers import Driver
from ._events import (
    AgentError,
    ContextInitialized,
    ContextUpdated,
    Error,
    FinalAnswer,
    IterationStart,
    MaxIterationsReached,
    ReasoningComplete,
    ReasoningStart,
    Result,
    StopReason,
)
from ._notes import note
from ._prompt import Prompt
from ._replies import get_reply, refused
from ._transcript import Transcript


@dataclass(slots=True)
class Loop:
    """One run."""

    driver: Driver
    prompt: Prompt
    transcript: Transcript
    calls: Calls
    answer_type: AnswerType | None
    examples: Sequence[Example]  # the built-in ones
    max_iterations: int
    max_retries: int
    value: Any = None
    usage: dict[str, Any] | None = None

    def run(self) -> Waiting[None]:
        yield ContextInitialized(self.transcript.question, self.transcript.context)
        try:
            yield from self._iterate()
        except AgentError as error:
            error.turns = self.transcript.turns
            yield Error(str(error), self._result("error"), error)
            raise

    def _iterate(self) -> Waiting[None]:
        if given := self.transcript.answer():
            step = self._checked(given)
            if not isinstance(step, Unknown):
                yield FinalAnswer(given.answer, self._result("final_answer", given.answer))
                return
            self.transcript.observe([step.hint])
        for iteration in range(1, self.max_iterations + 1):
            yield IterationStart(iteration)
            step = yield from self._reason(iteration)
            for _ in range(self.max_retries):
                if not isinstance(step, Unknown):
                    break
                self.transcript.observe([step.hint])
                yield ContextUpdated(iteration, self.transcript.turns[-1])
                step = yield from self._reason(iteration)
            if isinstance(step, Final):
                yield FinalAnswer(step.answer, self._result("final_answer", step.answer))
                return
            if isinstance(step, Unknown):
                message = f"{self.max_retries + 1} replies in a row were unreadable ({step.reason})"
                yield Error(message, self._result("max_retries"))
                return
            yield from self.calls.run(self.driver, iteration, step, self.transcript)
            yield ContextUpdated(iteration, self.transcript.turns[-1])
        yield MaxIterationsReached(self._result("max_iterations"))

    def _reason(self, iteration: int) -> Waiting[Step]:
        messages, tokens = self.prompt.messages()
        yield ReasoningStart(iteration, messages, tokens)
        earlier = [turn.step for turn in self.transcript.turns]
        form = self.transcript.form
        stops = Stops(form.parser, form.stop_words(), earlier)
        reply = yield from get_reply(self.driver, messages, stops, form.parser)
        self.usage = added(self.usage, reply.usage)
        step = self._checked(weigh_copies(reply.step, self.examples, self.transcript))
        if isinstance(step, Unknown):
            step.hint = retry_hint(step, earlier, form)
        self.transcript.add(step)
        if step.kind != reply.step.kind:
            yield Reset()
        yield ReasoningComplete(iteration, step, reply.usage)
        return step

    def _checked(self, step: Step) -> Step:
        """An answer that does not fit its type is Unknown, and so is asked for again."""
        if self.answer_type and isinstance(step, Final):
            repairs = Repairs.of(*step.repairs)
            try:
                self.value = self.answer_type.read(step.answer, repairs)
                step.repairs = tuple(sorted(repairs))
            except ValueError as error:
                hint = note(self.calls.language, "bad_answer", error)
                return refused(step, "bad_answer", hint, step.repairs)
        return step

    def _result(self, reason: StopReason, answer: str | None = None) -> Result:
        turns, messages = self.transcript.turns, self.transcript.conversation()
        result = Result(
            answer, turns, reason, value=self.value, messages=messages, usage=self.usage
        )
        if reason == "max_retries":
            result.refused_answer = self.transcript.refused_answer()
        return result
