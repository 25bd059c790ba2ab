"""What the adapters have in common."""

import json
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from .._core.parser import Parser
from .._core.results.steps import Call
from .._core.tools.defining.definitions import field_of

Json = dict[str, Any]


@contextmanager
def needs(package: str, extra: str) -> Iterator[None]:
    """Around a framework's imports."""
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f"this adapter needs {package}: run `pip install {package}`, or install reactparse "
            f"with its extra [{extra}] ({error})"
        ) from error


def make_parser(parser: Parser | None, options: Mapping[str, Any]) -> Parser:
    """Every adapter takes a Parser, its options, or both."""
    if parser is None:
        return Parser(**options)
    if not isinstance(parser, Parser):
        raise TypeError(f"parser must be a Parser, not {type(parser).__name__}: write tools=[...]")
    return parser.replace(**options) if options else parser


def with_tools(parser: Parser, tools: Iterable[Any]) -> Parser:
    """The framework knows its tools, so the caller need not list them twice."""
    return parser if parser.tools is not None else parser.replace(tools=tools)


def keywords(call: Call, input_key: str = "input") -> dict[str, Any]:
    """A call's arguments as a dict. Without a schema, a bare input goes under `input_key`."""
    if call.arguments is not None:
        return call.arguments
    if isinstance(call.input, dict):
        return call.input
    return {} if call.input == "" else {input_key: call.input}


def content_text(content: Any, kind: str = "text") -> str:
    """A message's content of one kind: a string is all "text", and a list has parts of any kind."""
    if isinstance(content, list):
        parts = (
            part if isinstance(part, str) and kind == "text" else field_of(part, kind)
            for part in content
        )
        return "".join(map(content_text, parts))
    return content if isinstance(content, str) and kind == "text" else ""


def reasoning_text(message: Any) -> str:
    """The reasoning that a server has set apart in a message or a delta."""
    given = field_of(message, "reasoning_content") or field_of(message, "reasoning")
    return content_text(given) or content_text(field_of(message, "content"), "thinking")


def as_dict(holder: Any) -> Json:
    """An SDK's object as a dict. A server may have sent other types than the SDK declares."""
    is_model = hasattr(holder, "model_dump")
    return dict(holder.model_dump(exclude_none=True, warnings=False) if is_model else holder)


def tool_call(call: Call, input_key: str = "input") -> Json:
    """In OpenAI's shape."""
    arguments = json.dumps(keywords(call, input_key), ensure_ascii=False)
    function = {"name": call.tool, "arguments": arguments}
    return {"id": call_id(), "type": "function", "function": function}


def call_id() -> str:
    """Mistral refuses all but nine letters and digits."""
    return uuid.uuid4().hex[:9]
