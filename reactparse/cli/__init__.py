"""The `reactparse` command. Its flags and its JSON are public; its Python names are not."""

import argparse
import io
import json
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

from .. import __version__
from .._core.parser import Parser
from .._core.syntax.dialects import DIALECTS
from .._core.syntax.format import Format
from ._files import UsageError, read_start, read_whole
from ._output import printable, to_json, warn, write_note, write_output
from ._report import report
from ._show import explain, show_turns
from ._vendor import one_file

__all__ = ["main"]

_COMMANDS = {
    "": "Read one reply of a model and print the step as JSON.",
    "trace": "Print the turns of a logged run, coloured or not.",
    "report": "Say how the replies in a JSON Lines file fare.",
    "grammar": "Print the GBNF that holds a model to these tools.",
    "vendor": "Print the whole core as one module.",
}
_EPILOG = """other commands:
  reactparse trace FILE          print the turns of a logged run
  reactparse report FILE.jsonl   shares by kind, format, repair and reason
  reactparse grammar --tools F   print the GBNF for a reply with these tools
  reactparse vendor              print the whole core as one module

exit status: 0 for a decision, 1 for unknown, 2 for wrong use or a failed read or write"""


def _arguments(command: str) -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(
        prog=f"reactparse {command}".strip(),
        description=_COMMANDS[command],
        epilog=None if command else _EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    if command == "vendor":
        return flags
    add = flags.add_argument
    if command != "grammar":
        add("file", nargs="?", metavar="FILE", help="default, or -: standard input")
    add("--encoding", help="default: UTF-8, or UTF-16 or UTF-32 with a byte-order mark")
    if command == "report":
        add("--field", default="text", help="the key of the reply, or a path: choices.0.text")
    elif command == "grammar":
        add("--no-answer", action="store_true", help="demand a call")
    elif command == "trace":
        add("--json", action="store_true", help="print one JSON object a turn")
    else:
        add("--explain", action="store_true", help="show what was read, repaired and dropped")
        add("--truncated", action="store_true", help="the model hit its token limit")
        add("--version", action="version", version=f"reactparse {__version__}")
    add = flags.add_argument_group("parser options").add_argument
    add("--dialect", choices=list(DIALECTS), metavar="NAME", help=", ".join(DIALECTS))
    add(
        "--tools",
        action="append",
        metavar="A,B",
        help="the names of the tools, or their .json file",
    )
    add("--format", metavar="NAME|FILE", help="the model's format: a built-in name or a JSON file")
    add("--tools-file", metavar="FILE", help="a JSON list of OpenAI, Anthropic or MCP definitions")
    add(
        "--strict",
        action=argparse.BooleanOptionalAction,
        default=not command,  # a log's calls are not run, so its best guesses are shown
        help="refuse a reading that needs a guess; the default, but for trace and report",
    )
    add("--max-calls", type=int, metavar="N", help="keep only the first N calls")
    add("--prefer", choices=["first", "final"], help="final: take an answer after an action")
    add("--plain-text", choices=["unknown", "final"], help="final: take plain prose as the answer")
    add("--thinking", action=argparse.BooleanOptionalAction, help="replies start inside <think>")
    add("--label", action="append", metavar="ROLE=WORD", help="one more label: action=Run")
    add("--rule", action="append", dest="rules", metavar="REGEX", help="a format of your own")
    add("--default-tool", metavar="NAME", help="the tool for code blocks and bare commands")
    add("--max-chars", type=int, metavar="N", help="refuse a longer reply")
    add("--max-depth", type=int, metavar="N", help="refuse deeper nesting")
    return flags


def _json_in(path: str, args: argparse.Namespace) -> Any:
    try:
        return json.loads(read_whole(path, args.encoding, args.max_chars))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not valid JSON: {error}") from None


def _is_file(given: str) -> bool:
    return given.lower().endswith(".json") or os.path.isfile(given)


def _format(args: argparse.Namespace) -> Format | str | None:
    given: str | None = args.format
    if not given or given.lower() in Format.names() or not _is_file(given):
        return given
    return Format.from_dict(_json_in(given, args))


def _tools(args: argparse.Namespace) -> list[Any] | None:
    if args.tools and args.tools_file is None and args.tools[-1].lower().endswith(".json"):
        args.tools_file = args.tools.pop()
    names = [name.strip() for names in args.tools or () for name in names.split(",")]
    if args.tools_file is None:
        return [name for name in names if name] if args.tools else None
    listed = _json_in(args.tools_file, args)
    listed = listed.get("tools") if isinstance(listed, dict) else listed
    if not isinstance(listed, list):
        raise UsageError(f'{args.tools_file} must hold a list of tools, or {{"tools": [...]}}')
    return [*filter(None, names), *listed]


def _parser(args: argparse.Namespace) -> Parser:
    names = "dialect strict max_calls prefer plain_text thinking rules max_chars max_depth"
    given = [*names.split(), "default_tool"]
    options = {name: value for name in given if (value := getattr(args, name)) is not None}
    for label in args.label or ():
        role, equals, word = label.partition("=")
        if not equals:
            raise UsageError(f"--label {label}: write ROLE=WORD, as in --label action=Run")
        options.setdefault("labels", {}).setdefault(role, []).append(word)
    try:
        return Parser(tools=_tools(args), format=_format(args), **options)
    except (TypeError, ValueError) as error:
        raise UsageError(str(error)) from None


def _may_be_a_path(given: str) -> bool:
    """A grammar for one tool named `tools.yml` would hide that there is no such file."""
    has_signs = "," not in given and any(sign in given for sign in (".", "/", os.sep))
    return has_signs or given == "-" or os.path.isfile(given)


def _grammar(args: argparse.Namespace) -> str:
    if not (args.tools or args.tools_file):
        raise UsageError("a grammar needs tools: give --tools FILE, or --tools A,B")
    if not args.tools_file and _may_be_a_path(args.tools[-1]):
        args.tools_file = args.tools.pop()
    try:
        return _parser(args).grammar(answer=not args.no_answer)
    except ValueError as error:
        raise UsageError(str(error)) from None


def _read_flags(command: str, words: list[str]) -> argparse.Namespace:
    """argparse hides a failed write, so its help and errors are written here."""
    output, errors = io.StringIO(), io.StringIO()
    try:
        with redirect_stdout(output), redirect_stderr(errors):
            return _arguments(command).parse_args(words)
    finally:
        write_note(printable(errors.getvalue()))
        write_output(output.getvalue())


def _run(command: str, args: argparse.Namespace) -> tuple[list[str], bool]:
    """The lines to print, and whether the command succeeded."""
    if command == "vendor":
        return [one_file().removesuffix("\n")], True
    if command == "grammar":
        return [_grammar(args).removesuffix("\n")], True
    if args.file is None and sys.stdin and sys.stdin.isatty():
        raise UsageError("give a file or pipe a reply in; --help lists the options")
    parser, path = _parser(args), args.file or "-"
    if command == "report":
        return report(parser, path, args.encoding, args.field), True
    if command == "trace":
        turns = parser.trace(read_whole(path, args.encoding, args.max_chars))
        lines = [to_json(turn.to_dict()) for turn in turns] if args.json else [show_turns(turns)]
        return lines, any(turn.step.kind != "unknown" for turn in turns)
    text = read_start(path, args.encoding, parser._settings.max_chars + 1)  # enough to refuse it
    step = parser.parse(text, truncated=args.truncated)
    if args.explain:
        shown = explain(step, text, parser.split(text, truncated=args.truncated))
    else:
        shown = to_json(step.to_dict(), indent=2)
    return [shown], step.kind != "unknown"


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    command = words.pop(0) if words and words[0] and words[0] in _COMMANDS else ""
    try:
        lines, succeeded = _run(command, _read_flags(command, words))
        write_output("".join(f"{line}\n" for line in lines))
    except UsageError as error:
        warn(f"reactparse: {error}")
        return 2
    except BrokenPipeError:  # as under `| head`
        return 141
    except KeyboardInterrupt:
        return 130
    return 0 if succeeded else 1
