"""The grammar of one reply to a parser, from the templates of its format."""

from dataclasses import replace
from typing import Any

from ..engine.outcome import read_reply
from ..readers.settings import Settings
from ..results.repairs import MAX_DEPTH
from ..results.steps import Action, Step, Unknown
from ..syntax.catalogue import JSON_STEPS, LINES
from ..syntax.dialects import written_labels
from ..syntax.format import Format, around_hole, pieces_of
from ..syntax.steps import fence_words
from ..syntax.writer import write_calls
from .bans import answer_bans, code_bans, line_bans, token_bans
from .gbnf import RuleBook, gbnf_text, in_turn, maybe, repeated
from .inputs import plain_input
from .schemas import PLAIN_WORDS, PlainSchemas
from .steps import ANY_ARGUMENTS, ANY_INPUT, FINISH_NAME, input_schemas, step_schema
from .texts import TextRules
from .values import ValueRules

_HOLE_RULES = {"index": "[0-9]{1,4}", "id": "[A-Za-z0-9_]{1,40}"}
_LINE_BREAKS = r'"\n"{0,2}'


def _written_format(settings: Settings) -> Format:
    """The parser's format. `lines` and `json` get the labels of its dialect."""
    format = settings.format or LINES
    if format.argument or format.takes_keywords or format.quote:
        raise ValueError(
            f"the format {format.name!r} has no grammar, as its arguments are not JSON: "
            "hold the model to 'lines' or 'json' instead"
        )
    if settings.outline:
        return format
    label = {
        role: word.replace("$", "$$") + " " * word.endswith(":")
        for role, word in written_labels(settings.dialect).items()
    }
    lines = f"{label['action']}$name\n{label['input']}$arguments"
    return replace(
        format,
        call=format.call if format.holds_object else lines,
        thought=f"{label['thought']}$text\n",
        answer=f"{label['final']}$text",
        observation=f"{label['observation']}$text",
    )


class ReplyGrammar:
    """reply = reasoning? thought? (calls | answer)"""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._format = settings, _written_format(settings)
        self._book, self._schemas = RuleBook(), PlainSchemas()
        self._values = ValueRules(self._book, self._schemas.definitions)
        self._depth = min(settings.max_depth, MAX_DEPTH)

    def written(self, answer: bool) -> str:
        format, add = self._format, self._book.add
        inputs = input_schemas(self._settings, self._schemas, answer)
        calls = self._calls(inputs) if inputs else ""
        final = self._answer() if answer else ""
        if format.thought:
            thought = maybe(self._filled(format.thought, text=self._line()), _LINE_BREAKS)
            step = in_turn(thought, add("decision", calls, final))
        elif calls and final and not format.answer:
            # A thought has no marks, as an answer has none. So where a call is demanded, it is
            # barred too: a model would write its answer there, and never reach the call.
            step = add("decision", in_turn(maybe(self._line(), r'"\n"{1,2}'), calls), final)
        else:
            step = add("decision", calls, final)
        # As one rule under the root, all of a reply is one lexeme to llguidance.
        return self._book.written(add("reply", in_turn(self._reasoning(), step)))

    def _filled(self, template: str, **holes: str) -> str:
        """A last token that ends the turn is optional: a server may stop at it, and not send it."""
        pieces = pieces_of(template)
        parts = [holes[piece] if at % 2 else gbnf_text(piece) for at, piece in enumerate(pieces)]
        if pieces[-1] in self._format.ends:
            parts[-1] = maybe(parts[-1])
        return in_turn(*parts)

    def _line(self) -> str:
        return TextRules(self._book, "line", line_bans(self._settings)).words()

    def _reasoning(self) -> str:
        settings = self._settings
        template = self._format.reasoning or (LINES.reasoning if settings.thinking else "")
        if not template:
            return ""
        opener, closer = around_hole(template)
        bans = token_bans(settings.lexer.tokens.reasoning_closers, at_line=False)
        text = TextRules(self._book, "reasoning", bans).any_text()
        rest = in_turn(text, gbnf_text(closer.lstrip()), _LINE_BREAKS)
        return rest if settings.thinking else maybe(gbnf_text(opener), rest)

    def _answer(self) -> str:
        format = self._format
        bans = answer_bans(self._settings, is_marked=bool(format.answer))
        like_a_call = "" if format.answer else "<{｛[\ufeff"
        text = TextRules(self._book, "text", bans).words(not_first=like_a_call)
        options = [self._filled(format.answer or "$text", text=text)]
        if self._settings.format == JSON_STEPS:
            options.append(self._call(FINISH_NAME, PLAIN_WORDS, format.call))
        return self._book.add("answer", *options)

    def _calls(self, inputs: dict[str, Any]) -> str:
        format, settings = self._format, self._settings
        for name in inputs:
            self._check_name(name)
        if settings.format == JSON_STEPS:  # one step, or a list of steps, in one block
            step = self._any_call(inputs, "$object")
            steps = self._several(step, f'"," {self._values.space}')
            calls = self._filled(format.call, object=f'({step} | "[" {steps} "]")')
        else:
            several = self._several(self._any_call(inputs, format.call), gbnf_text(format.between))
            calls = self._filled(format.calls, calls=several)
        if settings.outline:
            return calls
        # A model that goes on to its stop word would else be forced into one more call.
        stop_word = gbnf_text(around_hole(format.observation)[0].rstrip())
        calls = self._book.add("calls", calls, self._code_block())
        return in_turn(calls, maybe(r'"\n"', maybe(stop_word)))

    def _several(self, call: str, between: str) -> str:
        most = self._settings.max_calls
        return in_turn(call, repeated(in_turn(between, call), 0, most and most - 1))

    def _any_call(self, inputs: dict[str, Any], template: str) -> str:
        calls = [self._call(name, given, template) for name, given in inputs.items()]
        return self._book.add("call", *calls)

    def _call(self, name: str, given: Any, template: str) -> str:
        format = self._format
        holds_text = self._settings.format == JSON_STEPS
        schema = ANY_ARGUMENTS if given is ANY_INPUT and not holds_text else given
        if format.holds_object:  # a list may stand around the step
            value = self._values.value(step_schema(format, name, schema), self._depth - 1)
        else:
            value = self._values.value(schema, self._depth)
        if not value:
            raise ValueError(f"no arguments of the tool {name!r} are within max_depth")
        if not (self._settings.outline or format.holds_object):
            return self._labelled_call(name, given, value)
        holes = {**_HOLE_RULES, "name": gbnf_text(name), "arguments": value, "object": value}
        return self._book.add("tool", self._filled(template, **holes))

    def _labelled_call(self, name: str, given: Any, value: str) -> str:
        """After its label, an input may also be plain text, or nothing."""
        action, _, label, _, _ = pieces_of(self._format.call)
        if given is ANY_INPUT:
            value = self._book.add("input", value, plain_input(self._book, self._settings))
        join = maybe if given is ANY_INPUT or given.get("required") == [] else in_turn
        written = join('" "' * label.endswith(" "), value)
        return self._book.add("tool", in_turn(gbnf_text(action + name + label.rstrip()), written))

    def _code_block(self) -> str:
        """For a default tool that needs nothing but the code."""
        if not (tool := self._settings.default_tool):
            return ""
        opener, closer = f"```{fence_words(tool)[0]}\n", "\n```"
        if not isinstance(self._read(f"{opener}x{closer}"), Action):
            return ""
        code = TextRules(self._book, "code", code_bans(self._settings)).words(not_first="{｛[")
        return in_turn(gbnf_text(opener), code, gbnf_text(closer))

    def _check_name(self, name: str) -> None:
        step = self._read(write_calls(self._format, [(name, {})]))
        is_called = isinstance(step, Action) and step.tool == name
        if not (is_called or (isinstance(step, Unknown) and step.reason == "bad_arguments")):
            raise ValueError(f"the format {self._format.name!r} cannot hold the name {name!r}")

    def _read(self, decision: str) -> Step:
        closer = around_hole(self._format.reasoning or LINES.reasoning)[1]
        return read_reply(closer * bool(self._settings.thinking) + decision, self._settings)
