"""The schemas of a parser's calls, and of a whole step in JSON."""

import json
from typing import Any

from ..readers.settings import Settings
from ..syntax.catalogue import JSON_STEPS
from ..syntax.format import Format
from .schemas import ANY_VALUE, PLAIN_WORDS, PlainSchemas, object_schema

FINISH_NAME = "Final Answer"
ANY_ARGUMENTS = object_schema({}, (), ANY_VALUE)
ANY_INPUT = {"anyOf": [ANY_ARGUMENTS, PLAIN_WORDS, {"enum": [""]}]}  # that of a tool with no schema


def input_schemas(settings: Settings, schemas: PlainSchemas, answer: bool) -> dict[str, Any]:
    """By the tool's name."""
    tools = settings.tools
    if tools is None or not (tools.by_name or answer):
        raise ValueError("a reply can be held only to listed tools: give the parser tools=[...]")
    inputs = {}
    for name in tools.by_name:
        parameters = tools.parameters(name)
        inputs[name] = schemas.arguments(parameters.shape) if parameters else ANY_INPUT
        if inputs[name] is False:
            raise ValueError(f"no arguments fit the schema of the tool {name!r}")
    return inputs


def step_schema(format: Format, name: str, given: Any) -> Any:
    if not format.keys:
        return object_schema({name: given}, [name])
    name_key, input_key = format.keys
    return object_schema({name_key: {"enum": [name]}, input_key: given}, format.keys)


def reply_schema(settings: Settings, answer: bool) -> dict[str, Any]:
    if settings.format not in (None, JSON_STEPS):
        raise ValueError(
            "json_schema() is for the format 'json', which this parser does not read: "
            "use grammar(), or parser.replace(format='json')"
        )
    schemas = PlainSchemas()
    inputs = input_schemas(settings, schemas, answer)
    if answer:
        inputs[FINISH_NAME] = PLAIN_WORDS
    steps = [step_schema(JSON_STEPS, name, given) for name, given in inputs.items()]
    for step in steps:
        step["properties"] = {"thought": {"type": "string"}, **step["properties"]}
    whole = {"anyOf": steps, **({"$defs": schemas.definitions} if schemas.definitions else {})}
    own_copy: dict[str, Any] = json.loads(json.dumps(whole))
    return own_copy
