"""A complete ReAct loop on top of the parser."""

from ._agent import Agent
from ._budget import TokenBudget, estimate_tokens
from ._events import (
    AgentError,
    BudgetError,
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
    ToolCallComplete,
    ToolCallStart,
    Truncated,
)

__all__ = [
    "Agent",
    "AgentError",
    "BudgetError",
    "ContextInitialized",
    "ContextUpdated",
    "Error",
    "Event",
    "FinalAnswer",
    "IterationStart",
    "MaxIterationsReached",
    "ReasoningComplete",
    "ReasoningStart",
    "Result",
    "TokenBudget",
    "ToolCallComplete",
    "ToolCallStart",
    "Truncated",
    "estimate_tokens",
]
