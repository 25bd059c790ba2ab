"""What of a reply goes back to the model: its thought and its decision."""

from .._core.engine.layout import Layout, Piece
from .._core.lexer.cursor import Cursor
from .._core.parser import Parser
from .._core.results.steps import Step, Unknown


def said(parser: Parser, step: Step) -> str:
    """A step's text with no reasoning, and nothing from an invented observation on. Never empty."""
    text = step.text
    if "reasoning" in step.repairs:
        text = without_reasoning(parser, text)
    if isinstance(step, Unknown):  # the text of another step ends with its decision
        text = _before_invented_turn(parser, text)
    return text or "…"


def thought_said(parser: Parser, step: Step) -> str:
    """A step's thought with no reasoning."""
    if "reasoning" not in step.repairs:
        return step.thought
    return parser.replace(thinking=False).parse(said(parser, step)).thought


def without_reasoning(parser: Parser, text: str) -> str:
    pieces = Layout(text, parser._settings, False).pieces()
    kept = "".join(text[piece.start : piece.end] for piece in pieces if not _is_reasoning(piece))
    return text if kept == text else kept.strip()


def _is_reasoning(piece: Piece) -> bool:
    is_tag = piece.mark is not None and piece.mark.role in ("think", "unthink", "restart")
    return is_tag or piece.kind == "reasoning"


def _before_invented_turn(parser: Parser, text: str) -> str:
    cursor = Cursor(parser._settings.lexer, text, False)
    while mark := cursor.next(len(text)):
        if mark.role == "observation" and not mark.tentative:
            return text[: mark.start].rstrip()
    return text
