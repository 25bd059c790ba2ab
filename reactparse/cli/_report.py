"""`reactparse report`: how a file of replies fares, in constant memory."""

import json
import sys
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any, TextIO

from .._core.parser import Parser
from .._core.results.repairs import GUESSES
from .._core.results.steps import Unknown
from ._files import ENCODING_CURE, UNDECODED, UsageError, name_of, open_text
from ._output import printable, warn, write_note
from ._show import kind_of

_MAX_LINE = 64_000_000
_EXAMPLE = 240


def _lines(file: TextIO) -> Iterator[str | None]:
    """Each line, or None for one that is too long to hold."""
    while line := file.readline(_MAX_LINE):
        whole = len(line) < _MAX_LINE or line.endswith("\n")
        while not whole and line and not line.endswith("\n"):
            line = file.readline(_MAX_LINE)
        yield line.removeprefix("\ufeff") if whole else None


def _reply_in(line: str | None, field: str) -> str:
    """Raises ValueError, with the cause, for a line that holds no reply."""
    if line is None:
        raise ValueError(f"longer than {_MAX_LINE:,} characters")
    if UNDECODED.search(line):
        raise ValueError(f"cannot be decoded: {ENCODING_CURE}")
    try:
        value: Any = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"not JSON: {getattr(error, 'msg', error)}") from None
    if isinstance(value, str):
        return value
    for key in [field] if isinstance(value, dict) and field in value else field.split("."):
        if isinstance(value, list) and key.removeprefix("-").isdecimal():
            if -len(value) <= int(key) < len(value):
                value = value[int(key)]
                continue
        if not isinstance(value, dict) or key not in value:
            keys = f" (it has {', '.join(list(value)[:8]):.100})" if isinstance(value, dict) else ""
            raise ValueError(f"no field {key!r}{keys}: name the reply's field with --field")
        value = value[key]
    if not isinstance(value, str):
        raise ValueError(f"the field {field!r} holds {json.dumps(value):.40}, not text")
    return value


class _Progress:
    """One line on a terminal, rewritten a few times a second."""

    def __init__(self) -> None:
        self._due = 0.0 if sys.stderr and sys.stderr.isatty() else float("inf")

    def show(self, lines: int) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + 0.2
            write_note(f"\r{lines:,} lines read")

    def clear(self) -> None:
        if self._due < float("inf"):
            write_note("\r\x1b[K")


def report(parser: Parser, path: str, encoding: str | None, field: str) -> list[str]:
    """The lines of the report."""
    shares: dict[str, Counter[str]] = {
        key: Counter() for key in ("kind", "format", "repair", "reason")
    }
    examples: dict[str, str] = {}
    progress, skipped = _Progress(), 0
    with open_text(path, encoding) as file:
        for number, line in enumerate(_lines(file), 1):
            progress.show(number)
            if line is not None and not line.strip():
                continue
            try:
                step = parser.parse(_reply_in(line, field))
            except ValueError as error:
                skipped += 1
                progress.clear()
                warn(f"{name_of(path)}, line {number}: {error}")
                continue
            shares["kind"][kind_of(step)] += 1
            shares["repair"].update(
                code + " (a guess)" * (code in GUESSES) for code in step.repairs
            )
            if not isinstance(step, Unknown):
                shares["format"][step.format] += 1
                continue
            shares["reason"][step.reason] += 1
            if step.reason not in examples:
                examples[step.reason] = _example(number, step)
    progress.clear()
    total = shares["kind"].total()
    if not total:
        raise UsageError(f"{name_of(path)} holds no replies: expected one JSON object a line")
    lines = [f"replies: {total:,}" + (f", bad lines skipped: {skipped:,}" if skipped else "")]
    for title, counts in shares.items():
        if counts:
            lines += ["", title]
        for name, count in counts.most_common():
            lines.append(f"  {name:30}{count:9,}{count / total:8.1%}")
    for reason, _ in shares["reason"].most_common():
        lines += ["", examples[reason]]
    return lines


def _example(number: int, step: Unknown) -> str:
    text, half = step.text, _EXAMPLE // 2
    shown = text if len(text) <= _EXAMPLE else f"{text[:half]} … {text[-half:]}"
    return printable(
        f"{step.reason}, first on line {number}\n  reply: {shown!r}\n  hint:  {step.hint}"
    )
