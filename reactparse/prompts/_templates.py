"""Named prompt templates, including those written for LangChain's hub."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path

from ._examples import Example
from ._form import Style, form_of
from ._texts import WORDINGS

_FIELDS = "instructions|tools|tool_names|input|context|chat_history|agent_scratchpad"
_FIELD = re.compile(rf"\{{({_FIELDS})\}}")
_ESCAPE_OR_FIELD = re.compile(rf"\{{\{{|\}}\}}|{_FIELD.pattern}")


@dataclass(frozen=True, slots=True)
class Template:
    """A prompt for `Agent`.

    `text` may hold {instructions}, {tools}, {tool_names} and {context}; it is then the system
    message. With {input} it is the user's message, and with {agent_scratchpad} the whole run is
    written into it, as is {chat_history}. `rules` are appended. `examples` go in as chat turns:
    None means the built-in ones if the text has {instructions}, and otherwise none.
    """

    text: str = "{instructions}"
    _: KW_ONLY
    style: Style = "lines"
    language: str | None = None
    examples: Sequence[Example] | None = None
    rules: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.text, str) or isinstance(self.rules, str):
            raise TypeError("a Template takes its text as a str and its rules as a list of str")
        if "{agent_scratchpad}" in self.text and "{input}" not in self.text:
            raise ValueError("a template with {agent_scratchpad} needs {input} for the question")
        form_of("auto", None, self.style, self.language)  # checks both

    def with_rules(self, *rules: str) -> "Template":
        """A copy with these rules appended."""
        return replace(self, rules=(*self.rules, *rules))

    def format(self, **values: str) -> str:
        """Fill in the fields, in one pass: braces in the values stay text.

        So do the template's own, unless all of them are fields or doubled, as LangChain
        requires: then a doubled brace is one brace. A field with no value is left empty.
        """
        escaped = not re.search("[{}]", _ESCAPE_OR_FIELD.sub("", self.text))
        pattern = _ESCAPE_OR_FIELD if escaped else _FIELD

        def filled(text: str) -> str:
            return pattern.sub(lambda at: values.get(at[1], "") if at[1] else at[0][0], text)

        if not self.rules:
            return filled(self.text)
        heading = WORDINGS[self.language or "en"]["rules"]
        rules = "\n".join([heading, *(f"- {rule}" for rule in self.rules)])
        cut = len(self.text)
        if "{input}" in self.text:  # the paragraph of the question must stay last
            cut = max(0, self.text.rfind("\n\n", 0, self.text.rindex("{input}")))
        before, after = self.text[:cut], self.text[cut:].lstrip("\n")
        return "\n\n".join(filter(None, [filled(before), rules, filled(after)]))


_REGISTRY = {
    "react": Template(),
    "react-bracket": Template(style="bracket"),
    "react-json": Template(style="json"),
    "react-tags": Template(style="tags"),
    "react-code": Template(style="code"),
}


def get_template(name: str) -> Template:
    if name not in _REGISTRY:
        raise ValueError(
            f"no template is named {name!r:.60}: use one of {', '.join(_REGISTRY)}, "
            "or pass Template(text)"
        )
    return _REGISTRY[name]


def register_template(name: str, template: Template | str, *, replace: bool = False) -> None:
    """Make a template available by name, in the whole process."""
    if name in _REGISTRY and not replace:
        raise ValueError(f"a template is already named {name!r}: pass replace=True to replace it")
    _REGISTRY[name] = template if isinstance(template, Template) else Template(template)


def load_template(path: str | os.PathLike[str], *, encoding: str | None = None) -> Template:
    """The template whose text is in a file: UTF-8, or UTF-16 or UTF-32 with a byte-order mark."""
    data = Path(path).read_bytes()
    encoding = encoding or json.detect_encoding(data)
    try:
        text = data.decode(encoding)
        if "\0" in text:
            raise UnicodeError
    except UnicodeError:
        raise ValueError(
            f"{path} is not {encoding} text: pass its encoding, as in encoding='gb18030'"
        ) from None
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").rstrip()
    if not text:
        raise ValueError(f"{path} is empty")
    return Template(text)
