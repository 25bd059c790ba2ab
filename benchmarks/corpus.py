"""Reading and judging sets of labelled replies: one JSON object a line."""

import json
from pathlib import Path
from typing import Any

from reactparse import Step

Case = dict[str, Any]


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


def decision(step: Step) -> dict[str, Any]:
    if step.kind == "action":
        return {"kind": "action", "calls": [{"tool": c.tool, "input": c.input} for c in step.calls]}
    return {"kind": "final", "answer": step.answer} if step.kind == "final" else {"kind": "unknown"}


def _essence(found: dict[str, Any]) -> str:
    """As JSON, so that true is not 1. "", {} and None all mean no input."""
    calls = [
        [call["tool"], "" if call["input"] in ({}, None) else call["input"]]
        for call in found.get("calls", ())
    ]
    return json.dumps([found["kind"], calls, found.get("answer")], sort_keys=True, default=str)


def judge(found: dict[str, Any], want: dict[str, Any]) -> str:
    """Whether a decision is "right", "refused" or "misread"."""
    if _essence(found) == _essence(want):
        return "right"
    return "refused" if found["kind"] == "unknown" else "misread"
