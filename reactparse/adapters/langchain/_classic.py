"""The output parser for LangChain's classic agents."""

import json
from itertools import pairwise
from typing import Any

from ..._core.parser import Parser
from ..._core.results.steps import Call, Final, Step, Unknown
from ..._core.tools.defining.definitions import ONE_STRING
from ...prompts import instructions
from ...prompts._history import said, without_reasoning
from .._shared import make_parser, needs
from ._endings import is_cut_text, listen, says_cut_off

with needs("langchain-classic", "langchain"):
    try:
        from langchain_classic.agents.agent import AgentOutputParser
    except ImportError as missing:
        try:  # LangChain 0.3, which installing langchain-classic would break
            from langchain.agents import AgentOutputParser  # type: ignore[attr-defined,no-redef]
        except ImportError:
            raise missing from None
    from langchain_core.agents import AgentAction, AgentFinish
    from langchain_core.exceptions import OutputParserException
    from langchain_core.outputs import Generation
    from pydantic import PrivateAttr

Parsed = AgentAction | list[AgentAction] | AgentFinish


class ReActOutputParser(AgentOutputParser):
    """Takes a `Parser`, or its options. Pass `tools` so that each input is shaped for its tool."""

    _parser: Parser = PrivateAttr()

    def __init__(self, parser: Parser | None = None, **options: Any) -> None:
        super().__init__()
        self._parser = make_parser(parser, options)
        listen()

    def parse(self, text: str) -> Parsed:  # type: ignore[override]
        return self._translate(self._parser.parse(text, truncated=is_cut_text(text)))

    def parse_result(self, result: list[Generation], *, partial: bool = False) -> Parsed:  # type: ignore[override]
        first = result[0]
        metadata = getattr(getattr(first, "message", None), "response_metadata", {})
        truncated = says_cut_off({**metadata, **(first.generation_info or {})})
        truncated = truncated or is_cut_text(str(first.text))
        return self._translate(self._parser.parse(str(first.text), truncated=truncated))

    def get_format_instructions(self) -> str:
        parser = self._parser
        return instructions(parser.tools, dialect=parser.dialect, format=parser.format)

    @property
    def _type(self) -> str:
        return "reactparse"

    def _translate(self, step: Step) -> Parsed:
        if isinstance(step, Final):
            return AgentFinish({"output": step.answer}, step.text)
        if isinstance(step, Unknown):
            raise OutputParserException(
                f"Could not read the reply ({step.reason}): {step.hint}",
                observation=step.hint,
                llm_output=said(self._parser, step),
                send_to_llm=True,
            )
        # Each log is replayed before its own observation, so each action gets its own slice.
        cuts = [0, *(call.span[1] for call in step.calls[:-1]), len(step.text)]
        logs = [step.text[start:end] for start, end in pairwise(cuts)]
        if "reasoning" in step.repairs:
            logs[0] = without_reasoning(self._parser, logs[0])
        actions = [
            AgentAction(call.tool, self._tool_input(call), log)
            for call, log in zip(step.calls, logs, strict=True)
        ]
        return actions[0] if len(actions) == 1 else actions

    def _tool_input(self, call: Call) -> str | dict[str, Any]:
        if call.arguments is None:
            if isinstance(call.input, list):
                return json.dumps(call.input, ensure_ascii=False)
            return call.input
        schema = next(
            tool.parameters for tool in self._parser.tools or () if tool.name == call.tool
        )
        if schema == ONE_STRING:
            return str(call.arguments.get("tool_input", ""))
        return call.arguments
