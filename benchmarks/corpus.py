"""Reading and judging sets of labelled replies: one JSON object a line."""

import json
from pathlib import Path
from typing import Any

from reactparse import Parser, Step

Case = dict[str, Any]
Decision = dict[str, Any]  # in the form of a case's "want"; a call may also have "arguments"

OUTCOMES = ("right", "refused", "flagged", "silent")


def load(path: Path) -> list[Case]:
    """The cases of a .jsonl file, or of all such files in a folder."""
    cases = []
    for file in sorted(path.glob("*.jsonl")) if path.is_dir() else [path]:
        try:
            lines = file.read_text("utf-8-sig").split("\n")
        except (OSError, UnicodeError) as error:
            raise SystemExit(f"cannot read {file}: {error}") from None
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    case = json.loads(line)
                    cases.append({"id": f"{file.name}:{number}", **case})
                    _ = case["text"], case["want"]["kind"]
            except (ValueError, KeyError, TypeError) as error:
                raise SystemExit(f"{file}, line {number}: not a case ({error!r})") from None
    if not cases:
        raise SystemExit(f"{path} holds no cases")
    return cases


def read(case: Case, **defaults: Any) -> Step | None:
    """The step for a case, with its tools and options; None if it needs an option that we lack."""
    options = {**defaults, **case.get("options", {})}
    truncated = options.pop("truncated", False)
    try:
        parser = Parser(tools=case.get("tools"), **options)
    except TypeError:
        return None
    return parser.parse(case["text"], truncated=truncated)


def tool_names(tools: list[Any] | None) -> list[str]:
    return [t if isinstance(t, str) else t.get("function", t)["name"] for t in tools or ()]


def decision(step: Step) -> Decision:
    if step.kind == "action":
        calls = [{"tool": c.tool, "input": c.input, "arguments": c.arguments} for c in step.calls]
        return {"kind": "action", "calls": calls, "guessed": step.guessed}
    if step.kind == "final":
        return {"kind": "final", "answer": step.answer, "guessed": step.guessed}
    return {"kind": "unknown"}


def outcome(case: Case, step: Step | None) -> str:
    """One of OUTCOMES, for the step that `read` gave."""
    return "refused" if step is None else judge(case, decision(step))


def judge(case: Case, found: Decision) -> str:
    """One of OUTCOMES, for any parser's decision. Only one that owns up to a guess is flagged."""
    if _fulfils(found, case):
        return "right"
    if found["kind"] != "unknown" and not found.get("guessed"):
        return "silent"
    if case.get("doubt"):
        return "right"
    return "refused" if found["kind"] == "unknown" else "flagged"


def _fulfils(found: Decision, case: Case) -> bool:
    want = case["want"]
    if want["kind"] == "no_call":
        return bool(found["kind"] != "action")
    if found["kind"] != want["kind"] or found.get("answer") != want.get("answer"):
        return False
    calls, labels = found.get("calls", ()), want.get("calls", ())
    if len(calls) != len(labels):
        return False
    return all(_call_fits(call, label, case) for call, label in zip(calls, labels, strict=True))


def _call_fits(call: dict[str, Any], label: dict[str, Any], case: Case) -> bool:
    """A label without a name takes any tool, and all empty inputs are alike."""
    if label["tool"] is not None and label["tool"] != call["tool"]:
        return False
    given = call["input"]
    if case.get("compare") == "arguments" and call.get("arguments") is not None:
        given = call["arguments"]
    given, labelled = given or {}, label["input"] or {}
    if case.get("subset"):
        given = _cut_to(labelled, given)
    return bool(_typed(given) == _typed(labelled))


def _cut_to(label: Any, value: Any) -> Any:
    """The value without the keys that the label is silent on. Lists stay whole."""
    if isinstance(label, dict) and isinstance(value, dict):
        return {key: _cut_to(label[key], item) for key, item in value.items() if key in label}
    return value


def _typed(value: Any) -> Any:
    """A form in which true differs from 1, as it does in JSON."""
    if isinstance(value, dict):
        return {key: _typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    return (bool, value) if isinstance(value, bool) else value
