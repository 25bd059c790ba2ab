"""LlamaIndex: an output parser, and a `ReActAgent` that returns the parsed answer."""

from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from .._core.parser import Parser
from .._core.results.steps import Final, Unknown
from ..prompts._history import said, thought_said
from ._replies.endings import was_cut_off
from ._shared import keywords, make_parser, needs, with_tools

with needs("llama-index-core", "llamaindex"):
    from llama_index.core.agent import workflow
    from llama_index.core.agent.react import output_parser as theirs
    from llama_index.core.agent.react.types import (
        ActionReasoningStep,
        BaseReasoningStep,
        ResponseReasoningStep,
    )
    from llama_index.core.llms import ChatMessage, ChatResponse
    from pydantic import Field

__all__ = ["ReActAgent", "ReActOutputParser"]


@dataclass(slots=True)
class _Step:
    """What the agent knows of a step. LlamaIndex gives a parser only the text."""

    tools: Sequence[Any]
    cut_off: bool = False
    refused: str | None = None  # what a retry shows of a reply that could not be used

    def note(self, *reports: Any) -> None:
        self.cut_off = self.cut_off or any(map(was_cut_off, reports))


_current: ContextVar[_Step] = ContextVar("reactparse_step")


class _Listener:
    """Stands in for the workflow's context, which alone is shown every chunk of a stream."""

    is_running = True

    def __init__(self, ctx: Any) -> None:
        self._ctx = ctx

    def __getattr__(self, name: str) -> Any:
        return getattr(self._ctx, name)

    def write_event_to_stream(self, event: Any) -> None:
        _current.get().note(getattr(event, "raw", None))
        if self._ctx.is_running:
            self._ctx.write_event_to_stream(event)


def _noted(response: ChatResponse) -> ChatResponse:
    _current.get().note(
        response.raw, response.additional_kwargs, response.message.additional_kwargs
    )
    return response


class ReActOutputParser(theirs.ReActOutputParser):
    """Takes a `Parser`, or its options. LlamaIndex runs one call a step, so the first is kept."""

    def __init__(self, parser: Parser | None = None, **options: Any) -> None:
        super().__init__()
        self._parser = make_parser(parser, {**options, "max_calls": 1})

    def parse(self, output: str, is_streaming: bool = False) -> BaseReasoningStep:
        if known := _current.get(None):
            step = with_tools(self._parser, known.tools).parse(output, truncated=known.cut_off)
        else:
            step = self._parser.parse(output)
        if isinstance(step, Unknown):
            if known:
                known.refused = said(self._parser, step)
            raise ValueError(step.hint)
        thought = thought_said(self._parser, step)  # LlamaIndex writes it into the next prompt
        if isinstance(step, Final):
            return ResponseReasoningStep(
                thought=thought, response=step.answer, is_streaming=is_streaming
            )
        return ActionReasoningStep(
            thought=thought, action=step.tool, action_input=keywords(step.calls[0])
        )


class ReActAgent(workflow.ReActAgent):
    """LlamaIndex's agent with this parser, which learns the agent's tools by itself."""

    output_parser: theirs.ReActOutputParser = Field(default_factory=ReActOutputParser)

    async def take_step(
        self, ctx: Any, llm_input: Any, tools: Any, memory: Any
    ) -> workflow.AgentOutput:
        token = _current.set(known := _Step(tools))
        try:
            output = await super().take_step(ctx, llm_input, tools, memory)
        finally:
            _current.reset(token)
        if known.refused and getattr(output, "retry_messages", None):
            output.retry_messages[0] = ChatMessage(role="assistant", content=known.refused)
        return output

    async def _get_response(self, current_llm_input: list[ChatMessage]) -> ChatResponse:
        return _noted(await super()._get_response(current_llm_input))

    async def _get_streaming_response(
        self, ctx: Any, current_llm_input: list[ChatMessage]
    ) -> ChatResponse:
        listener: Any = _Listener(ctx)
        return _noted(await super()._get_streaming_response(listener, current_llm_input))

    async def finalize(
        self, ctx: Any, output: workflow.AgentOutput, memory: Any
    ) -> workflow.AgentOutput:
        # The parent clears the reasoning, and answers with the raw reply after its first "Answer:".
        reasoning = await ctx.store.get(self.reasoning_key, default=[])
        output = await super().finalize(ctx, output, memory)
        if reasoning and isinstance(last := reasoning[-1], ResponseReasoningStep):
            extra = output.response.additional_kwargs
            output.response = ChatMessage(
                role="assistant", content=last.response, additional_kwargs=extra
            )
        return output
