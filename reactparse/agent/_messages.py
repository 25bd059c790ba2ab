"""The caller's `history`, as messages of text and media that any server takes."""

from collections.abc import Iterable, Mapping
from typing import Any

from .._chat import call_of
from .._core.results.steps import Action, Call
from .._core.tools.defining.definitions import field_of
from ..prompts._form import Form
from ..prompts._history import without_reasoning

Content = str | list[Mapping[str, Any]]
Message = dict[str, Any]
History = Iterable[Any]


def read_history(history: History, form: Form) -> list[Message]:
    """Native calls and their results are written as the model would see them in a run."""
    messages: list[Message] = []
    names: dict[object, str] = {}  # of the last message's calls, by their ids
    last_role = None
    for given in history:
        role, content = _role_and_content(given)
        if role == "assistant":
            entries = field_of(given, "tool_calls") or ()
            calls = {field_of(one, "id") or at: call_of(one) for at, one in enumerate(entries)}
            names = {key: call.tool for key, call in calls.items()}
            content = _reply(content, tuple(calls.values()), form)
        if role == "tool":
            name = names.get(field_of(given, "tool_call_id")) if len(names) > 1 else None
            text = text_of(content)
            seen = form.line("observation", f"[{name}] {text}" if name else text)
            earlier = [messages.pop()["content"]] if last_role == "tool" else []
            messages.append({"role": "user", "content": "\n".join([*earlier, seen])})
        else:
            messages.append({"role": role, "content": content})
        last_role = role
    return messages


def _role_and_content(message: object) -> tuple[str, Content]:
    role, content = field_of(message, "role"), field_of(message, "content")
    if role == "assistant" and content is None:
        content = field_of(message, "refusal") or ""
    in_parts = isinstance(content, list) and all(isinstance(one, Mapping) for one in content)
    if isinstance(role, str) and (isinstance(content, str) or in_parts):
        return role, content
    raise TypeError(
        "history must hold messages like {'role': 'user', 'content': '...'}, whose content is a "
        f"str or a list of dicts, not {message!r:.60}"
    )


def _reply(content: Content, calls: tuple[Call, ...], form: Form) -> Content:
    if isinstance(content, str):  # whatever opened its reasoning, that prompt is gone
        content = without_reasoning(form.parser.replace(thinking=False), content)
    if not calls:
        return content or "…"
    return form.render(Action(calls, thought=text_of(content)), or_nearest=True)


def text_of(content: Content) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if isinstance(part.get("text"), str))


def media_of(content: Content) -> list[Any]:
    """The parts that are not text, such as images."""
    parts = [] if isinstance(content, str) else content
    return [part for part in parts if not isinstance(part.get("text"), str)]
