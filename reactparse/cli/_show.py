"""Steps and runs, laid out for a person."""

from collections.abc import Sequence

from .._core.results.parts import Part
from .._core.results.repairs import GUESSES, REPAIRS
from .._core.results.steps import Action, Final, Step
from .._core.trace import Turn
from ._output import printable, to_json


def kind_of(step: Step) -> str:
    return step.kind + " (a guess)" * (step.guessed and step.kind != "unknown")


def _rows(rows: list[tuple[str, str]]) -> str:
    indent = "\n" + " " * 14
    return "\n".join(f"  {name:12}" + printable(text).replace("\n", indent) for name, text in rows)


def _decision(step: Step, detailed: bool) -> list[tuple[str, str]]:
    rows = [("thought", step.thought)] if step.thought else []
    if isinstance(step, Final):
        return [*rows, ("answer", step.answer)]
    if not isinstance(step, Action):
        return [*rows, ("unknown", step.reason), ("hint", step.hint)]
    for call in step.calls:
        if detailed:
            rows.append(("written", step.text[slice(*call.span)]))
        rows += [("tool", call.tool), ("input", to_json(call.input))]
        if call.arguments is not None:
            rows.append(("arguments", to_json(call.arguments)))
    return rows


def _repair(code: str) -> tuple[str, str]:
    return "guessed" if code in GUESSES else "repaired", f"{code}: {REPAIRS[code].meaning}"


def explain(step: Step, reply: str, parts: Sequence[Part]) -> str:
    rows = _decision(step, detailed=True)
    rows += map(_repair, step.repairs)
    if dropped := reply[len(step.text) :].strip():
        rows.append(("dropped", dropped))
    title = "no decision" if step.kind == "unknown" else f"{kind_of(step)}, read as {step.format}"
    pieces = _rows([(part.kind, to_json(part.text)) for part in parts])
    return f"{title}\n{_rows(rows)}" + (pieces and f"\nparts\n{pieces}")


def show_turns(turns: list[Turn]) -> str:
    blocks = []
    for number, turn in enumerate(turns, 1):
        rows = _decision(turn.step, detailed=False)
        rows += [_repair(code) for code in turn.step.repairs if code in GUESSES]
        if turn.observation is not None:
            rows.append(("observation", turn.observation))
        blocks.append(f"turn {number}: {kind_of(turn.step)}\n{_rows(rows)}")
    return "\n\n".join(blocks) or "no turns: the log has no thought, action or answer"
