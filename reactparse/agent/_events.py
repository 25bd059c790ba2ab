"""What a run reports: its events, its result and its errors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from .._core.results.events import AnswerDelta, Reset, ThoughtDelta
from .._core.results.steps import Call, Step
from .._core.trace import Turn

StopReason = Literal["final_answer", "max_iterations", "max_retries", "error"]


class Truncated(str):
    """A model returns its reply, or yields its last chunk, as this if it was cut off."""

    __slots__ = ()


class NativeText(str):
    """The calls that a server sent apart from a whole reply, each as JSON in `<tool_call>`."""

    __slots__ = ()


class Aside(str):
    """An empty chunk that carries what a server sends beside the text. It is never parsed."""

    reasoning: str = ""
    usage: dict[str, Any] | None = None
    stop: Sequence[str] = ()  # the request's stop words, once the reply has ended normally

    def __new__(cls, **fields: Any) -> "Aside":
        aside = super().__new__(cls)
        vars(aside).update(fields)
        return aside


@dataclass(slots=True)
class Result:
    """`answer` is None unless `stop_reason` is "final_answer".

    `value` is the answer as the agent's `answer_type`, and `messages` the `history` for the next
    question. `usage` adds up the token counts that the model's server sent, if it sent any.
    `refused_answer` is the last answer that was not accepted, when the retries ran out.
    """

    answer: str | None
    turns: list[Turn]
    stop_reason: StopReason
    value: Any = field(default=None, kw_only=True, compare=False)
    messages: list[dict[str, Any]] = field(
        default_factory=list, kw_only=True, compare=False, repr=False
    )
    usage: dict[str, Any] | None = field(default=None, kw_only=True, compare=False)
    refused_answer: str | None = field(default=None, kw_only=True, compare=False)


class AgentError(Exception):
    """The run could not go on. `turns` holds what it had done, and `__cause__` a model's error."""

    def __init__(self, message: str, turns: Sequence[Turn] = ()) -> None:
        super().__init__(message)
        self.turns = list(turns)


class BudgetError(AgentError):
    """What is never cut does not fit: the instructions, system messages and the question."""


@dataclass(slots=True)
class ContextInitialized:
    type: ClassVar[Literal["context_initialized"]] = "context_initialized"
    question: str
    context: str


@dataclass(slots=True)
class IterationStart:
    type: ClassVar[Literal["iteration_start"]] = "iteration_start"
    iteration: int


@dataclass(slots=True)
class ReasoningStart:
    """The model is about to be asked, with these messages of about so many tokens."""

    type: ClassVar[Literal["reasoning_start"]] = "reasoning_start"
    iteration: int
    messages: list[dict[str, Any]]
    tokens: int


@dataclass(slots=True)
class ReasoningComplete:
    """`usage` is the server's count of this reply's tokens, if `chat_model` received one."""

    type: ClassVar[Literal["reasoning_complete"]] = "reasoning_complete"
    iteration: int
    step: Step
    usage: dict[str, Any] | None = None


@dataclass(slots=True)
class ToolCallStart:
    type: ClassVar[Literal["tool_call_start"]] = "tool_call_start"
    iteration: int
    call: Call


@dataclass(slots=True)
class ToolCallComplete:
    """`error` is what the tool raised, if it did; `observation` then describes it."""

    type: ClassVar[Literal["tool_call_complete"]] = "tool_call_complete"
    iteration: int
    call: Call
    observation: str
    error: Exception | None


@dataclass(slots=True)
class ContextUpdated:
    type: ClassVar[Literal["context_updated"]] = "context_updated"
    iteration: int
    turn: Turn


@dataclass(slots=True)
class FinalAnswer:
    type: ClassVar[Literal["final_answer"]] = "final_answer"
    answer: str
    result: Result


@dataclass(slots=True)
class MaxIterationsReached:
    type: ClassVar[Literal["max_iterations_reached"]] = "max_iterations_reached"
    result: Result


@dataclass(slots=True)
class Error:
    """The run ends: the retries are used up, or `error` is about to be raised."""

    type: ClassVar[Literal["error"]] = "error"
    message: str
    result: Result
    error: AgentError | None = None


Event = (
    ContextInitialized
    | IterationStart
    | ReasoningStart
    | ThoughtDelta
    | AnswerDelta
    | Reset
    | ReasoningComplete
    | ToolCallStart
    | ToolCallComplete
    | ContextUpdated
    | FinalAnswer
    | MaxIterationsReached
    | Error
)
