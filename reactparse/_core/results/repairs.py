"""What the parser may do to a reply in order to read it, and how it gives up."""

from collections.abc import Iterable
from typing import NamedTuple


class Repair(NamedTuple):
    """A guess has `advice`: the key of the hint that a model gets for it."""

    meaning: str
    advice: str = ""


# The codes are stable: users store them. `strict` and `guessed` read this table alone.
REPAIRS = {
    "reasoning": Repair("a reasoning block was set aside as thought"),
    "dropped_tail": Repair("text after the decision was dropped"),
    "dropped_note": Repair("a remark or a key that cannot be a part of the input was dropped"),
    "skipped_action": Repair("an answer was preferred to an earlier action"),
    "plain_text": Repair("unlabelled text was taken as the answer"),
    "inline_label": Repair("words in a sentence were taken for the answer's label"),
    "unlabelled_call": Repair("a call with no label stood beside prose, or named no listed tool"),
    "prose": Repair("the call was read from one of a dialect's phrases"),
    "tool_name": Repair("the tool's name lost decoration or was respelled as listed"),
    "spaced_name": Repair("several words with no input were taken for one name"),
    "unwrapped": Repair("the input lost the quotes, backticks or fence around it"),
    "decoded_string": Repair("a string that held a JSON object was decoded"),
    "converted": Repair("an argument was converted, without loss, to its parameter's type"),
    "nested_arguments": Repair("the arguments stood inside one that the tool lacks"),
    "flat_arguments": Repair("the other keys of a JSON step were taken as its arguments"),
    "slipped_tag": Repair("a tag was lost, doubled or misspelt"),
    "missing_closer": Repair("closing braces or tags were missing, but nothing was cut"),
    "wrong_closer": Repair("a value's last brackets did not match their openers"),
    "trailing_comma": Repair("a comma before a closing bracket was ignored"),
    "leading_comma": Repair("a comma after an opening bracket was ignored"),
    "missing_comma": Repair("two values had no comma between them"),
    "missing_colon": Repair("a key had no colon after it, or = or => for one"),
    "quote_style": Repair("a string had single, triple or curly quotes"),
    "inner_quotes": Repair("unescaped quotes were read as part of a string"),
    "curly_closer": Repair("a lone curly quote was taken to close a straight one"),
    "bare_key": Repair("a key had no quotes"),
    "bare_value": Repair("a word with no quotes was read as a string"),
    "comment": Repair("a comment in JSON was ignored"),
    "python_literal": Repair("True, False, None, a tuple or a raw string was read"),
    "punctuation": Repair("full-width marks, doubled braces or a stray \\n stood in JSON"),
    "raw_newline": Repair("a JSON string held a raw line break or tab"),
    "bad_escape": Repair("a backslash that JSON does not allow was read as written"),
    # The guesses. Of several, the first here gives the hint: doubts about intent come first.
    "echoed_call": Repair("the call stands word for word in a tool's result", "echoed"),
    "example": Repair("the words before a call make it an example, or warn of it", "only_shown"),
    "taken_back": Repair("a remark after the call withdraws it", "taken_back"),
    "call_in_reasoning": Repair("a call ended reasoning that never closed", "in_reasoning"),
    "made_up_turn": Repair("the step follows a made-up result or question", "made_up"),
    "other_format": Repair("the call is not in the format that the parser has", "other_format"),
    "repeated_call": Repair("the same call stands twice, and not in one list", "said_twice"),
    "talked_about": Repair("the step stands in a sentence, a quote or an example", "only_shown"),
    "dropped_call": Repair("something else that reads as a call was passed over", "several_steps"),
    "joined_calls": Repair("calls with text between them were taken as parallel", "several_steps"),
    "step_in_answer": Repair("all of the answer reads as a call or a finish", "which_step"),
    "loose_label": Repair("an everyday word was taken for a label", "which_step"),
    "loose_answer": Repair("a typed answer was picked out of prose or broken JSON", "which_step"),
    "blank_argument": Repair("an argument in angle brackets may be a blank to fill in", "no_value"),
    "variable": Repair("a value with no quotes may be a variable or an expression", "no_value"),
    "only_comments": Repair("the code has nothing but comments, as a template does", "no_value"),
    "token_in_value": Repair("a value has a model's token, or a call's tag, in it", "stray_token"),
    "strange_token": Repair("a token of no known family or tool stood by the step", "stray_token"),
    "unclosed_braces": Repair("closing braces were missing, and more may have been", "unclosed"),
    "unclosed_tag": Repair("the last closing tag was missing, and more may have been", "unclosed"),
    "chatter": Repair("a sentence in a plain input may be only a remark", "outside"),
    "dropped_remark": Repair("text that may be a part of the step was dropped", "outside"),
    "dropped_keys": Repair("keys beside an input, or an answer's own, were ignored", "outside"),
    "loose_end": Repair("the mark that ended a payload could be a part of it", "unclear_end"),
    "open_quote": Repair("a quote or code was left open, or may end elsewhere", "unclear_end"),
    "stray_bracket": Repair("an unmatched closing bracket was kept in the input", "unclear_end"),
    "inner_fence": Repair("a fenced input had more than one possible closer", "unclear_end"),
    "fence_word": Repair("a fence's word may be input, or another language", "unclear_end"),
    "doubtful_escape": Repair("a valid escape, such as \\b, may not be meant as one", "backslash"),
    "mixed_escapes": Repair("a string had both valid and invalid escapes", "backslash"),
    "markdown_escape": Repair("a backslash before an underscore may be Markdown's", "backslash"),
    "xml_entity": Repair("a tag's value kept an XML entity that may be an escape", "entity"),
    "repeated_key": Repair("an object gave a key two values, and the last was kept", "twice_given"),
    "arguments_as_text": Repair("what opens as arguments went to one parameter", "which_parameter"),
    "object_as_text": Repair("an object or array went to a string parameter", "which_parameter"),
    "spread_array": Repair("an array was spread over the parameters", "which_parameter"),
}
GUESSES = frozenset(code for code, repair in REPAIRS.items() if repair.advice)
# These mend what is known to be JSON or a step. In a text that may be none, they are too much.
_BOLD = GUESSES | {
    *("inner_quotes", "curly_closer", "missing_colon", "wrong_closer", "bare_value"),
    *("flat_arguments", "slipped_tag", "unlabelled_call"),
}


def is_certain(repairs: Iterable[str]) -> bool:
    """Whether a text that took these repairs is surely the value or the step that it reads as."""
    return _BOLD.isdisjoint(repairs)


class Repairs(dict[str, str]):
    """The codes that a reading took, in order. Each has its place: the text that a hint quotes."""

    __slots__ = ()

    @classmethod
    def of(cls, *codes: str) -> "Repairs":
        return cls(dict.fromkeys(codes, ""))

    def add(self, code: str, place: str = "") -> None:
        """With no place, a hint quotes the decision."""
        self.setdefault(code, place)


class Refusal(Exception):
    """Raised inside the core when a reply must be Unknown. It never reaches the caller.

    `hint` is a key of the hint table, the reason itself by default; `fields` fill it in.
    """

    def __init__(self, reason: str, hint: str = "", **fields: object) -> None:
        self.reason = reason
        self.hint = hint or reason
        self.fields = fields


def guess_refusal(repairs: Repairs, decision: str) -> Refusal:
    """For the weightiest of these guesses. `decision` is quoted for one that has no place."""
    code = next(code for code in REPAIRS if code in GUESSES and code in repairs)
    near = " ".join((repairs[code] or decision)[:400].split())
    return Refusal("needs_guess", REPAIRS[code].advice, near=near)


MAX_DEPTH = 100  # of nesting, unless a parser says otherwise
MAX_MARKS = 5_000  # labels, tags, fences and calls in one reply; a real one has some hundreds


class LimitReached(Refusal):
    """A refusal that no later part of the reply can outrank."""
