"""What the parser may do to a reply in order to read it, and how it gives up."""

from typing import NamedTuple


class Repair(NamedTuple):
    guess: bool
    meaning: str


# The codes are stable: users store them. `strict` and `guessed` read this table alone.
REPAIRS = {
    "reasoning": Repair(False, "a reasoning block was set aside as thought"),
    "dropped_tail": Repair(False, "text after the decision was dropped"),
    "skipped_action": Repair(False, "an answer was preferred to an earlier action"),
    "plain_text": Repair(False, "unlabelled text was taken as the answer"),
    "tool_name": Repair(False, "the tool's name lost decoration or was respelled as listed"),
    "unwrapped": Repair(False, "the input lost the quotes, backticks or fence around it"),
    "decoded_string": Repair(False, "a string that held a JSON object was decoded"),
    "converted": Repair(False, "an argument was converted, without loss, to its parameter's type"),
    "trailing_comma": Repair(False, "a comma before a closing bracket was ignored"),
    "leading_comma": Repair(False, "a comma after an opening bracket was ignored"),
    "missing_comma": Repair(False, "two values had no comma between them"),
    "quote_style": Repair(False, "a string had single, triple or curly quotes"),
    "bare_key": Repair(False, "a key had no quotes"),
    "comment": Repair(False, "a comment in JSON was ignored"),
    "python_literal": Repair(False, "True, False, None, a tuple or a raw string was read"),
    "punctuation": Repair(False, "full-width marks, doubled braces or a stray \\n stood in JSON"),
    "raw_newline": Repair(False, "a JSON string held a raw line break or tab"),
    "bad_escape": Repair(False, "a backslash that JSON does not allow was read as written"),
    "inner_quotes": Repair(True, "unescaped quotes were read as part of a string"),
    "curly_closer": Repair(True, "a lone curly quote was taken to close a straight one"),
    "mixed_escapes": Repair(True, "a string had both valid and invalid escapes"),
    "unclosed_braces": Repair(True, "closing braces were missing after a complete value"),
    "unclosed_tag": Repair(True, "the call's last closing tag was missing"),
    "stray_bracket": Repair(True, "an unmatched closing bracket was read as part of the argument"),
    "dropped_remark": Repair(True, "text beside an input was taken for a remark"),
    "loose_label": Repair(True, "an everyday word, or words in a sentence, were taken for a label"),
    "unlabelled_call": Repair(
        True, "a call had no label, and stood in prose or named no listed tool"
    ),
    "spaced_name": Repair(True, "several words with no input were taken for one name"),
    "joined_calls": Repair(True, "calls with text between them were taken as parallel"),
    "dropped_keys": Repair(True, "keys beside an input, or an answer's own, were ignored"),
    "flat_arguments": Repair(True, "the other keys of a JSON step were taken as its arguments"),
    "object_as_text": Repair(True, "an object or array went to a string parameter as text"),
    "spread_array": Repair(
        True, "an array was spread over the parameters, but may be the text of the first"
    ),
    "prose": Repair(True, "the call was read from a sentence"),
    "arguments_as_text": Repair(True, "text that opens as arguments went whole to one parameter"),
    "nested_arguments": Repair(False, "the arguments stood inside one that the tool lacks"),
    "dropped_call": Repair(True, "something else that reads as a call was passed over"),
    "call_in_reasoning": Repair(True, "a call ended the reply inside reasoning that never closed"),
    "strange_token": Repair(True, "a token of no known family or tool stood by the step"),
    "slipped_tag": Repair(True, "a tag was lost, doubled or misspelt"),
    "loose_end": Repair(True, "the mark that ended a payload could be a part of it"),
    "inner_fence": Repair(True, "a fenced input had more than one possible closer"),
    "fence_word": Repair(True, "a fence's word may be a part of the input, or another language"),
    "open_quote": Repair(True, "a plain input left a quote or code open, or a quote hid a label"),
    "example": Repair(True, "the words before a call present it as an example, or warn against it"),
    "doubtful_escape": Repair(True, "a valid escape, such as \\b, may or may not be meant as one"),
    "missing_colon": Repair(True, "a key had no colon after it, or = or => for one"),
    "wrong_closer": Repair(True, "a value's last brackets did not match their openers"),
    "repeated_key": Repair(True, "an object gave a key two values, and the last was kept"),
    "blank_argument": Repair(True, "an argument in angle brackets may be a blank to fill in"),
    "xml_entity": Repair(True, "a tag's value kept an XML entity that may be an escape"),
    "loose_answer": Repair(True, "a typed answer was picked out of prose, or out of broken JSON"),
    "made_up_turn": Repair(True, "the step follows a result or a question that the model made up"),
    "step_in_answer": Repair(True, "all of the answer reads as a call, or as a finish once more"),
    "only_comments": Repair(True, "the code has nothing but comments, as a prompt's template does"),
    "bare_value": Repair(True, "a word with no quotes was read as a string"),
}
GUESSES = frozenset(code for code, repair in REPAIRS.items() if repair.guess)


class Repairs(dict[str, str]):
    """The codes that a reading took, in order. Each has its place: the text that a hint quotes."""

    __slots__ = ()

    @classmethod
    def of(cls, *codes: str) -> "Repairs":
        return cls(dict.fromkeys(codes, ""))

    def add(self, code: str, place: str = "") -> None:
        """With no place, a hint quotes the start of the decision."""
        self.setdefault(code, place)


class Refusal(Exception):
    """Raised inside the core when a reply must be Unknown. It never reaches the caller.

    `hint` is a key of the hint table, the reason itself by default; `fields` fill it in.
    """

    def __init__(self, reason: str, hint: str = "", **fields: object) -> None:
        self.reason = reason
        self.hint = hint or reason
        self.fields = fields


MAX_DEPTH = 100  # of nesting, unless a parser says otherwise


class LimitReached(Refusal):
    """A refusal that no later part of the reply can outrank."""
