"""LangChain's `response_format`, asked for in the prompt and read from the final answer."""

import json
from typing import Any

from ..._core.json.repair import repair_json
from ..._core.results.repairs import Repairs
from ..._core.results.steps import Final, Step, Unknown
from ...agent._answer import AnswerType
from .._shared import needs

with needs("langchain", "langchain"):
    from langchain.agents.structured_output import OutputToolBinding, ToolStrategy


class AnswerFormat:
    """A provider that enforced the schema would do so on every reply, leaving none for a call."""

    def __init__(self, response_format: Any) -> None:
        is_strategy = not isinstance(response_format, type) and hasattr(response_format, "schema")
        schema = response_format.schema if is_strategy else response_format
        self._specs = ToolStrategy(schema).schema_specs  # one for each member of a union
        self.name = " or ".join(spec.name for spec in self._specs)

    def instructions(self) -> str:
        schemas = (json.dumps(spec.json_schema, ensure_ascii=False) for spec in self._specs)
        return f"The final answer must be only a JSON object of this schema: {' or '.join(schemas)}"

    def judge(self, step: Final) -> tuple[Step, Any]:
        """The step and its value, or a refusal and None."""
        try:
            return step, self._read(step.answer)
        except ValueError as error:
            hint = f"The final answer does not fit its schema. {error}"
            return Unknown("malformed", hint, text=step.text, repairs=step.repairs), None

    def _read(self, answer: str) -> Any:
        """Raises ValueError, saying what does not fit."""
        value = repair_json(answer)
        if not isinstance(value, dict):
            raise ValueError("It is not a JSON object.")
        faults = []
        for spec in self._specs:
            try:
                if spec.schema_kind == "json_schema":  # which LangChain leaves to the provider
                    return AnswerType(spec.json_schema).read(answer, Repairs())
                return OutputToolBinding.from_schema_spec(spec).parse(value)
            except ValueError as error:
                faults.append(str(error))
        raise ValueError("\n".join(faults))
