"""The loop itself, with no I/O: it yields events, and requests that a driver fulfils."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass
from typing import Any

from .._core.parser import Parser
from .._core.results.events import Reset, ThoughtDelta
from .._core.results.repairs import Repairs
from .._core.results.steps import Action, Final, Step, Unknown
from .._core.stream import Stream
from ._answer import AnswerType
from ._calls import Calls
from ._events import (
    AgentError,
    Aside,
    ContextInitialized,
    ContextUpdated,
    Error,
    Event,
    FinalAnswer,
    IterationStart,
    MaxIterationsReached,
    ReasoningComplete,
    ReasoningStart,
    Result,
    StopReason,
    Truncated,
)
from ._notes import note
from ._observations import error_text
from ._prompt import Prompt
from ._requests import Ask, HangUp, Pull, Request, Steps
from ._transcript import Transcript


@dataclass(slots=True)
class Loop:
    """One run."""

    parser: Parser
    prompt: Prompt
    transcript: Transcript
    calls: Calls
    answer_type: AnswerType | None
    max_iterations: int
    max_retries: int
    value: Any = None
    usage: dict[str, Any] | None = None

    def run(self, question: str, context: str) -> Steps:
        yield ContextInitialized(question, context)
        try:
            yield from self._iterate()
        except AgentError as error:
            error.turns = self.transcript.turns
            yield Error(str(error), self._result("error"), error)
            raise

    def _iterate(self) -> Steps:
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
            yield from self.calls.run(iteration, step, self.transcript)
            yield ContextUpdated(iteration, self.transcript.turns[-1])
        yield MaxIterationsReached(self._result("max_iterations"))

    def _reason(self, iteration: int) -> Generator[Event | Request, Any, Step]:
        messages, tokens = self.prompt.messages()
        yield ReasoningStart(iteration, messages, tokens)
        read, usage = yield from self._read(Ask(messages, self.transcript.form.stop_words()))
        self.usage = _added(self.usage, usage)
        step = self._checked(read)
        self.transcript.add(step)
        if step is not read:
            yield Reset()
        yield ReasoningComplete(iteration, step, usage)
        return step

    def _read(self, ask: Ask) -> Generator[Event | Request, Any, tuple[Step, Any]]:
        """One reply's step, and its usage."""
        stream, truncated = Stream(self.parser), False
        reasoning: list[str] = []
        usage, gap = None, ""
        chunk = yield ask
        while not stream.step:
            if isinstance(chunk, Exception):
                raise AgentError(f"the model failed: {error_text(chunk)}") from chunk
            truncated = truncated or isinstance(chunk, Truncated)
            if isinstance(chunk, Aside):
                usage = chunk.usage or usage
                if chunk.reasoning:
                    reasoning.append(chunk.reasoning)
                    gap = "\n"
                    yield ThoughtDelta(chunk.reasoning, reasoning=True)
            for event in stream.close(truncated) if chunk is None else stream.feed(chunk):
                if gap and isinstance(event, ThoughtDelta):
                    event.text, gap = gap + event.text, ""
                if not isinstance(event, (Action, Final, Unknown)):
                    yield event
            chunk = yield HangUp() if stream.step else Pull()
        if reasoning:
            stream.step.thought = f"{''.join(reasoning).strip()}\n{stream.step.thought}".strip()
        return stream.step, usage

    def _checked(self, step: Step) -> Step:
        """An answer that does not fit its type is Unknown, and so is asked for again."""
        if self.answer_type and isinstance(step, Final):
            repairs = Repairs.of(*step.repairs)
            try:
                self.value = self.answer_type.read(step.answer, repairs)
                step.repairs = tuple(sorted(repairs))
            except ValueError as error:
                hint = note(self.calls.language, "bad_answer", error)
                return Unknown(
                    "bad_answer",
                    hint,
                    thought=step.thought,
                    text=step.text,
                    format="none",
                    repairs=step.repairs,
                )
        return step

    def _result(self, reason: StopReason, answer: str | None = None) -> Result:
        turns, messages = self.transcript.turns, self.transcript.conversation()
        return Result(answer, turns, reason, value=self.value, messages=messages, usage=self.usage)


def _added(total: Any, more: Any) -> Any:
    """Two reports of usage as one. Servers nest their counts, and send null for some."""
    if isinstance(more, Mapping):
        total = total if isinstance(total, Mapping) else {}
        return {**total, **{key: _added(total.get(key), count) for key, count in more.items()}}
    if type(total) in (int, float) and type(more) in (int, float):
        return total + more
    return total if more is None else more
