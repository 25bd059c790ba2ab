"""Writing the format that the parser reads: steps, rules and stop words."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from .._core.json.escapes import has_doubtful_escape
from .._core.parser import Parser
from .._core.results.hints import how_to_answer, how_to_call
from .._core.results.repairs import GUESSES
from .._core.results.steps import Action, Final, Step
from .._core.syntax.catalogue import JSON_STEPS
from .._core.syntax.dialects import ENGLISH, Dialect, written_labels
from .._core.syntax.format import Format, around_hole
from .._core.syntax.steps import fence_words
from .._core.syntax.tolerance import is_labelled
from .._core.syntax.writer import write_text
from .._core.tools.defining.definitions import Tool
from .._core.tools.parameters import Parameters
from .._core.tools.wording import description_of, signature
from .._core.trace import labels_results
from ._in_format import spellings_in, typed_tools, with_named_arguments
from ._texts import WORDINGS

Style = Literal["lines", "bracket", "json", "tags", "code"]
STYLES = ("lines", "bracket", "json", "tags", "code")
_CONTROL_ESCAPE = re.compile(r"\\(.)")
_CONTROL_CODES = {
    letter: f"\\u{ord(char):04x}" for letter, char in zip("bfnrt", "\b\f\n\r\t", strict=True)
}


class Form:
    """How to write for a parser: a style and a language. The style "code" is for its default tool.

    A `format` with delimiters of its own takes the place of the labels and the style.
    """

    def __init__(self, parser: Parser, style: str, language: str | None = None) -> None:
        self.parser, self.dialect, format = parser, parser.dialect, parser.format
        language = language or self.dialect.language
        default_tool = parser._settings.default_tool
        if style == "code" and not default_tool:
            raise ValueError(
                "the style 'code' needs a parser with default_tool=, to run its blocks"
            )
        if style not in STYLES:
            raise ValueError(f"style must be one of {', '.join(map(repr, STYLES))}, not {style!r}")
        if language not in WORDINGS:
            raise ValueError(f"language must be 'en', 'zh' or 'ru', not {language!r}")
        self.format = None if is_labelled(format) else format
        self.style = "tags" if self.format else "json" if format == JSON_STEPS else style
        self.default_tool, self.language = default_tool or "python", language
        self.code_language = fence_words(self.default_tool)[0]
        self.wording = WORDINGS[language]
        self.labels = written_labels(self.dialect)
        self._templates = _templates_of(self.format) if self.format else {}
        self.labels |= {role: around_hole(one)[0].strip() for role, one in self._templates.items()}
        self.finish = (*self.dialect.finish, *ENGLISH.finish)[0]

    def line(self, role: str, value: str) -> str:
        if role in self._templates:
            return write_text(self._templates[role], value).strip()
        label = self.labels[role]
        return f"{label}{'' if label.endswith('：') else ' '}{value}".rstrip(" ")

    def render(self, step: Step, or_nearest: bool = False) -> str:
        """`or_nearest` is for history, which must be written even if no text reads back as it."""
        if not isinstance(step, (Action, Final)):
            raise TypeError(f"only an Action or a Final can be rendered, not {step!r:.60}")
        wanted = with_named_arguments(step) if self.format else step
        try:
            texts = list(self._spellings(wanted))
        except ValueError:
            if or_nearest:
                return self._decision(step, "json")
            raise
        reader = self._reader_of(wanted)
        for text in texts:
            again = reader.parse(text)
            doubts = GUESSES.intersection(again.repairs) - {"blank_argument"}  # no spelling helps
            if self.format:
                is_same = with_named_arguments(again) == wanted
            else:
                is_same = again == wanted and again.text == text
            if is_same and not doubts:
                return text
        if or_nearest:
            return texts[0]
        where = f" in the format {self.format.name!r}" if self.format else ""
        raise ValueError(f"no text{where} reads back as {step!r:.200}")

    def _reader_of(self, step: Action | Final) -> Parser:
        calls = step.calls if isinstance(step, Action) else ()
        names = {call.tool for call in calls}
        tools = typed_tools(calls) if self.format and self.format.argument else names
        default = self.default_tool if self.style == "code" and self.default_tool in names else None
        format = self.parser.format
        return Parser(
            self.dialect, format=format, tools=tools or None, default_tool=default, strict=False
        )

    def _spellings(self, step: Action | Final) -> Iterator[str]:
        """This style first; then JSON, which can hold a payload that looks like a label."""
        if self.format:
            yield from spellings_in(self.format, step, _as_json)
            return
        thought = self.line("thought", step.thought) + "\n" if step.thought else ""
        yield thought + self._decision(step, self.style)
        yield thought + self._decision(step, "json")
        yield self._decision(step, "json", step.thought)

    def _decision(self, step: Action | Final, style: str, thought: str = "") -> str:
        calls = step.calls if isinstance(step, Action) else ()
        if style == "json":
            pairs = [(call.tool, call.input) for call in calls]
            pairs = pairs if isinstance(step, Action) else [("Final Answer", step.answer)]
            note = {"thought": thought} if thought else {}
            objects = [{**note, "action": name, "action_input": value} for name, value in pairs]
            return f"```json\n{_as_text(objects[0] if len(objects) == 1 else objects)}\n```"
        if isinstance(step, Final):
            bracket = self.line("action", f"{self.finish}[{step.answer}]")
            return bracket if style == "bracket" else self.line("final", step.answer)
        if style == "tags":
            steps = ({"name": call.tool, "arguments": call.input} for call in calls)
            return "\n".join(f"<tool_call>\n{_as_text(step)}\n</tool_call>" for step in steps)
        if style == "code" and [call.tool for call in calls] == [self.default_tool]:
            code = _as_text(calls[0].input)
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
            return f"{fence}{self.code_language}\n{code}\n{fence}"
        if style == "bracket":
            return "\n".join(self.line("action", f"{c.tool}[{_as_text(c.input)}]") for c in calls)
        return "\n".join(
            f"{self.line('action', c.tool)}\n{self.line('input', _as_text(c.input))}" for c in calls
        )

    def instructions(self, tools: Sequence[Tool] | None) -> str:
        """With `tools` None, the tools are taken to be listed elsewhere in the prompt."""
        how = self._how(tools is None or bool(tools), tools or ())
        if tools is None:
            return how
        listing = (
            [self.wording["tools"], describe_tools(tools)] if tools else [self.wording["no_tools"]]
        )
        return "\n\n".join([*listing, how])

    def _how(self, can_call: bool, tools: Sequence[Tool]) -> str:
        words = self.wording
        if self.format:
            calling = how_to_call(self.format, self.language) + words["waiting"].format(
                **self.labels
            )
            answering = how_to_answer(self.format, self.dialect, self.language).strip()
            return f"{calling}\n{answering}" if can_call else answering
        rules = [words["steps"], words.get(f"answer_{self.style}", words["answer_lines"])]
        if can_call:
            rules[1:1] = [words[f"call_{self.style}"], words["waiting"]]
        if self.style == "code" and any(tool.name != self.default_tool for tool in tools):
            rules.insert(2, words["call_lines"])
        fields = {"finish": self.finish, "tool": self.default_tool, "code": self.code_language}
        return "\n".join(rules).format(**fields, **self.labels)

    def stop_words(self) -> list[str]:
        """Those at which the parser ends a reply too."""
        if not self.format:
            return ["\n" + self.labels["observation"]]
        opener = around_hole(self.format.observation)[0].strip()
        return [opener] if opener else []


def _templates_of(format: Format) -> dict[str, str]:
    """By role. A role that has none is written with the dialect's label."""
    templates = {"thought": format.thought or "$text", "final": format.answer or "$text"}
    return templates if labels_results(format) else {**templates, "observation": format.observation}


def form_of(
    dialect: str | Dialect,
    format: str | Format | None,
    style: str = "lines",
    language: str | None = None,
    default_tool: str = "python",
) -> Form:
    """For the functions that take a parser's options."""
    runs_code = (default_tool or "python") if style == "code" else None
    return Form(Parser(dialect, format=format, default_tool=runs_code), style, language)


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else _as_json(value)


def _as_json(value: object) -> str:
    """Where an escape such as `\\b` would be in doubt, control characters go by their numbers."""
    text = json.dumps(value, ensure_ascii=False)
    if not has_doubtful_escape(text):
        return text
    return _CONTROL_ESCAPE.sub(lambda found: _CONTROL_CODES.get(found[1], found[0]), text)


def describe_tools(tools: Iterable[Tool]) -> str:
    lines = []
    for tool in tools:
        about = " ".join(tool.description.split())
        parameters = Parameters(tool.name, tool.parameters or {})
        head = tool.name if tool.parameters is None else signature(parameters, 50_000)
        lines.append(f"- {head}" + (f": {about}" if about else ""))
        for name, member in parameters.known.items():
            if note := description_of(member):
                lines.append(f"    {name}: {' '.join(note.split())}")
    return "\n".join(lines)


def render(
    step: Step,
    *,
    dialect: str | Dialect = "auto",
    style: Style = "lines",
    default_tool: str = "python",
    format: str | Format | None = None,
) -> str:
    """Write a step as a model would, so that parsing it gives the same decision.

    A payload that the style cannot hold exactly is written as JSON. Raises ValueError for a step
    that no text reads back as, such as an empty answer, or a raw value with its format's closer.
    """
    return form_of(dialect, format, style, None, default_tool).render(step)


def stop_words(dialect: str | Dialect = "auto", *, format: str | Format | None = None) -> list[str]:
    """Where a model should be stopped: before it invents an observation."""
    form = form_of(dialect, format)
    has_label = form.format and labels_results(form.format)
    return form.stop_words() + (["\n" + form.labels["observation"]] if has_label else [])
