"""Tools: the one form that every kind of definition becomes."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...text.patterns import lazy
from ..parameters import Builder
from .models import model_builder
from .signatures import JSONCaller, describe_function, innermost

Schema = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Tool:
    """A tool. `parameters` is the JSON Schema of its arguments; None leaves them unchecked."""

    name: str
    description: str = ""
    parameters: Schema | None = None
    function: Callable[..., Any] | None = None
    # For what a schema cannot say: the types and validators that it was made from.
    _builder: Builder | None = field(default=None, repr=False, kw_only=True)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise ValueError(f"a tool needs a name, not {self.name!r}")
        schema = self.parameters
        if schema is not None and not (
            isinstance(schema, Mapping) and isinstance(schema.get("properties", {}), Mapping)
        ):
            raise TypeError(
                f"the parameters of {self.name!r} must be a JSON Schema such as "
                f"{{'type': 'object', 'properties': {{...}}}}, not {schema!r:.60}"
            )

    @classmethod
    def from_function(
        cls,
        function: Callable[..., Any],
        *,
        name: str | None = None,
        description: str | None = None,
    ) -> "Tool":
        """Read the name, the annotations and the docstring of a function.

        If a parameter is an enum, a dataclass, a pydantic model or the like, the tool's
        `function` is a wrapper that builds it from the JSON value.
        """
        if not callable(function):
            raise TypeError(f"from_function takes a function, not {function!r:.60}")
        inner = innermost(function)
        name = name or getattr(inner, "__name__", type(inner).__name__)
        if name == "<lambda>":
            raise ValueError("a lambda has no name: use Tool.from_function(f, name='...')")
        summary, schema, ready, builder = describe_function(function)
        description = summary if description is None else description
        return cls(str(name), description, schema, ready, _builder=builder)


_SCHEMA_KEYS = (
    "parameters",
    "input_schema",
    "inputSchema",
    "parameters_json_schema",
    "parametersJsonSchema",
    "params_json_schema",
)
# Where a definition stands inside a tool: OpenAI and Ollama, Bedrock, Pydantic AI, AutoGen.
_DEFINITION_KEYS = ("function", "toolSpec", "tool_def", "schema")
_MAY_HOLD_SCHEMA = lazy(r"(?i)(?!_).*(?:schema|param|arg|input)")
# The parameters of LangChain's plain Tool.
ONE_STRING = {"type": "object", "properties": {"tool_input": {"type": "string"}}}
_NO_PARAMETERS = {"type": "object", "properties": {}}


def as_tool(given: Any) -> Tool:
    """Frameworks' tools are known by their attributes, so none of them is imported."""
    if isinstance(given, Tool):
        return given
    if isinstance(given, str):
        return Tool(given)
    if isinstance(given, Mapping):
        spec = _definition_in(given)
        if field_of(spec, "name") is None:
            raise ValueError(f"a tool definition needs a 'name': {given!r:.80}")
        name, builder = field_of(spec, "name"), _builder_of(_held_schema(spec))
        return Tool(name, _summary_of(spec), _declared_schema(spec), _builder=builder)
    if hasattr(getattr(given, "metadata", None), "get_parameters_dict"):  # LlamaIndex
        about = given.metadata
        schema, builder = about.get_parameters_dict(), _builder_of(field_of(about, "fn_schema"))
        return Tool(about.name, about.description, schema, given, _builder=builder)
    if isinstance(getattr(given, "name", None), str):
        schema, function = _framework_tool(given)
        builder = _builder_of(_arguments_model(given) or function)
        return Tool(given.name, _summary_of(given), schema, function, _builder=builder)
    if callable(given):
        return Tool.from_function(given)
    if (spec := _definition_in(given)) is not given:
        return as_tool(spec)
    raise TypeError(
        f"{given!r:.60} is not a tool: give a name, a function, a Tool, a definition "
        "as a dict, or a framework's tool"
    )


def field_of(holder: Any, key: str) -> Any:
    """A field of an SDK's object or of the same as a dict; None if it has none."""
    return holder.get(key) if isinstance(holder, Mapping) else getattr(holder, key, None)


def _summary_of(spec: Any) -> str:
    texts = (field_of(spec, key) for key in ("description", "desc"))
    return next((text for text in texts if isinstance(text, str)), "")


def _definition_in(tool: Any) -> Any:
    """The definition that this wraps, or else itself."""
    for key in ("function_declarations", "functionDeclarations"):  # Gemini
        if declarations := field_of(tool, key):
            if len(declarations) > 1:
                raise ValueError(f"this holds {len(declarations)} tools: write tools=tool.{key}")
            return declarations[0]
    if field_of(tool, "name") and any(field_of(tool, key) for key in _SCHEMA_KEYS):
        return tool
    inner = (field_of(tool, key) for key in _DEFINITION_KEYS)
    return next((spec for spec in inner if isinstance(field_of(spec, "name"), str)), tool)


def _held_schema(spec: Any) -> Any:
    values = (field_of(spec, key) for key in _SCHEMA_KEYS)
    return next((value for value in values if value is not None), None)


def _builder_of(source: Any) -> Builder | None:
    """For a pydantic model, or a function as `from_function` wraps it."""
    return source if isinstance(source, JSONCaller) else model_builder(source)


def _arguments_model(tool: Any) -> Any:
    """The pydantic model of a LangChain or CrewAI tool, if it has one."""
    whole, shown = field_of(tool, "args_schema"), field_of(tool, "tool_call_schema")
    if not isinstance(whole, type) or not isinstance(shown, type):
        return whole
    # What LangChain shows has lost the validators, but the whole may want injected arguments.
    return whole if _field_names(whole) == _field_names(shown) else shown


def _field_names(model: Any) -> set[str]:
    return set(model.model_fields if hasattr(model, "model_fields") else model.__fields__)


def _declared_schema(spec: Any) -> Any:
    schema = _held_schema(spec)
    if hasattr(schema, "model_dump"):
        if isinstance(schema, type):
            return _model_schema(schema)
        return schema.model_dump(mode="json", by_alias=True, exclude_none=True)  # Gemini, Ollama
    if isinstance(schema, Mapping) and list(schema) == ["json"]:  # Bedrock
        return schema["json"]
    return schema


def _framework_tool(tool: Any) -> tuple[Schema | None, Callable[..., Any] | None]:
    if hasattr(tool, "tool_call_schema"):  # LangChain
        if tool.args_schema is None and list(tool.args) == ["tool_input"]:
            return ONE_STRING, lambda tool_input="": _invoke_langchain(tool, tool_input)
        return _model_schema(tool.tool_call_schema), lambda **given: _invoke_langchain(tool, given)
    if hasattr(tool, "args_schema"):  # CrewAI
        return _model_schema(tool.args_schema), getattr(tool, "run", None)
    if isinstance(getattr(tool, "inputs", None), Mapping):  # smolagents
        required = [name for name, spec in tool.inputs.items() if not spec.get("nullable")]
        return {"type": "object", "properties": tool.inputs, "required": required}, tool
    if hasattr(tool, "arg_types") and hasattr(tool, "func"):  # DSPy
        return _dspy_schema(tool), tool
    spec = _definition_in(tool)
    schema = _declared_schema(spec)
    left_out = schema is None and any(hasattr(spec, key) for key in _SCHEMA_KEYS)
    if left_out or isinstance(schema, Mapping):
        return schema, tool if callable(tool) else None
    if callable(tool):
        signed = Tool.from_function(tool, name=tool.name)
        if signed.parameters and signed.parameters.get("properties"):
            return signed.parameters, signed.function
        return None, tool  # as with (*args, **kwargs), there is nothing to check
    held = (getattr(tool, key, None) for key in dir(tool) if _MAY_HOLD_SCHEMA.match(key))
    if all(not value or isinstance(value, str) for value in held):
        return None, None  # it is only a name, as an enum's member is
    raise TypeError(
        f"found no schema in the {type(tool).__name__} {tool.name!r}: give its function, "
        f"Tool({tool.name!r}, parameters=<a JSON Schema>), or only its name to leave its "
        "arguments unchecked"
    )


def _invoke_langchain(tool: Any, given: Any) -> Any:
    """The result, or a coroutine if the tool is only async."""
    if getattr(tool, "coroutine", None) and getattr(tool, "func", None) is None:
        return tool.ainvoke(given)
    try:
        return tool.invoke(given)
    except NotImplementedError:  # a subclass must define `_run`, if only to raise this
        if tool._arun.__module__.startswith("langchain_core."):  # which would call `_run` again
            raise
        return tool.ainvoke(given)


def _dspy_schema(tool: Any) -> Schema:
    """Its `args` list `*args` and `**kwargs` like any other, and do not say what is required."""
    signed = inspect.signature(tool.func).parameters.values()
    starred = {p.name for p in signed if p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}
    members = {name: member for name, member in tool.args.items() if name not in starred}
    return {
        "type": "object",
        "properties": members,
        "required": [p.name for p in signed if p.name in members and p.default is p.empty],
        "additionalProperties": any(p.kind is p.VAR_KEYWORD for p in signed),
    }


def _model_schema(model: Any) -> Any:
    if model is None or isinstance(model, Mapping):
        return model
    schema = model.model_json_schema() if hasattr(model, "model_json_schema") else model.schema()
    return {**_NO_PARAMETERS, **schema}
