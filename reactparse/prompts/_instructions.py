"""Instructions and examples for a prompt of the user's own."""

from collections.abc import Iterable
from typing import Any

from .._core.syntax.dialects import Dialect
from .._core.syntax.format import Format
from .._core.tools.defining.definitions import Tool
from .._core.tools.toolbox import Toolbox
from ._examples import Example, Message, as_messages, built_in_examples
from ._form import Style, form_of


def instructions(
    tools: Iterable[Any] | None = None,
    *,
    dialect: str | Dialect = "auto",
    style: Style = "lines",
    language: str | None = None,
    examples: Iterable[Example] | None = None,
    default_tool: str = "python",
    format: str | Format | None = None,
) -> str:
    """Format instructions as one text: the tools' signatures, the rules and worked examples.

    `examples` replaces the built-in ones; pass () to send them as chat turns instead.
    `default_tool` is the one that runs the blocks of the style "code".
    """
    form, listed = form_of(dialect, format, style, language, default_tool), _listed(tools)
    turns = as_messages(form, built_in_examples(form, listed) if examples is None else examples)
    shown = "\n".join(
        "\n" * turn["content"].startswith(form.labels["question"]) + turn["content"]
        for turn in turns
    )
    heading = "" if listed == [] else f"\n{form.wording['examples']}"
    return form.instructions(listed) + (f"\n{heading}\n{shown}" if turns else "")


def example_turns(
    examples: Iterable[Example] | None = None,
    *,
    tools: Iterable[Any] | None = None,
    dialect: str | Dialect = "auto",
    style: Style = "lines",
    language: str | None = None,
    default_tool: str = "python",
    format: str | Format | None = None,
) -> list[Message]:
    """Worked examples as chat messages. By default, the built-in ones for these `tools`."""
    form = form_of(dialect, format, style, language, default_tool)
    if examples is None:
        examples = built_in_examples(form, _listed(tools))
    return as_messages(form, examples)


def _listed(tools: Iterable[Any] | None) -> list[Tool] | None:
    return None if tools is None else list(Toolbox(tools, 1).by_name.values())
