"""Replay the recorded replies of the Berkeley Function-Calling Leaderboard.

The folder holds two files of one JSON object a line:

    tasks.jsonl    id, tools, and accept: the calls wanted, with a list of values for each parameter
    replies.jsonl  model, task, text, and published: whether the leaderboard passed the reply

Each reader gets three shares of all the replies:

    solved  its calls pair off with the wanted ones, in whatever order
    lost    not solved, though the decoder that the leaderboard has for that model passed the reply
    silent  lost, with calls that would have run and no guess flagged
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import peers
from corpus import tool_names

from reactparse import Parser

Record = dict[str, Any]
Call = tuple[str, Any]

COLUMNS = ("solved", "lost", "silent")
DECODERS = "the leaderboard's decoders"
# The leaderboard showed these models `math_hypot` for `math.hypot`.
WITHOUT_DOTS = ("Hermes", "glm", "granite")
# What the leaderboard overlooks in a string, besides capitals.
OVERLOOKED = str.maketrans("'", '"', " ,./-_*^")


class Reading(NamedTuple):
    calls: list[Call]
    guessed: bool = False


Reader = Callable[[str], Reading]
MakeReader = Callable[[list[Record]], Reader]


def our_reader(tools: list[Record], strict: bool = True) -> Reader:
    parser = Parser(tools=tools, strict=strict)

    def read(text: str) -> Reading:
        step = parser.parse(text)
        if step.kind != "action":
            return Reading([])
        return Reading([(call.tool, call.arguments) for call in step.calls], step.guessed)

    return read


def peer_reader(tools: list[Record]) -> Reader:
    names = tool_names(tools)
    peer = peers.agent_tool_parser(names)

    def read(text: str) -> Reading:
        calls = peer.decide(text, names).get("calls", ())
        return Reading([(call["tool"], call["input"]) for call in calls])

    return read


def matches(value: Any, accepted: Any) -> bool:
    match value, accepted:
        case dict(), dict():
            return all(member_matches(value, key, accepted) for key in {*value, *accepted})
        case list(), list():
            return len(value) == len(accepted) and all(map(matches, value, accepted))
        case str(), str():
            return value.translate(OVERLOOKED).lower() == accepted.translate(OVERLOOKED).lower()
        case (bool(), _) | (_, bool()):
            return value is accepted
    return bool(value == accepted)


def member_matches(members: Record, key: str, accepted: Record) -> bool:
    """An empty string among a parameter's values makes it optional."""
    values = accepted.get(key, [])
    if not isinstance(values, list):
        values = [values]
    if key not in members:
        return "" in values
    return any(matches(members[key], value) for value in values)


def pair_off(calls: list[Call], wanted: list[Call]) -> bool:
    """A call may fit several wanted ones, so every set of those still open is carried along."""
    if len(calls) != len(wanted):
        return False
    open_sets = {frozenset(range(len(wanted)))}
    for tool, arguments in calls:
        fits = {
            n for n, want in enumerate(wanted) if want[0] == tool and matches(arguments, want[1])
        }
        open_sets = {left - {n} for left in open_sets for n in left & fits}
    return bool(open_sets)


def as_shown(task: Record, dot: str) -> tuple[list[Record], list[Call]]:
    """The tools and the wanted calls of a task, with `dot` for each dot in a name."""
    tools = [{**tool, "name": tool["name"].replace(".", dot)} for tool in task["tools"]]
    return tools, [(call["tool"].replace(".", dot), call["arguments"]) for call in task["accept"]]


def verdicts(reading: Reading, wanted: list[Call], published: bool) -> list[str]:
    """The columns in which a reading counts."""
    if pair_off(reading.calls, wanted):
        return ["solved"]
    if not published:
        return []
    return ["lost", "silent"] if reading.calls and not reading.guessed else ["lost"]


def replay(make: MakeReader, tasks: dict[str, Record], replies: list[Record]) -> list[list[str]]:
    @cache
    def set_up(task: str, dot: str) -> tuple[Reader, list[Call]]:
        tools, wanted = as_shown(tasks[task], dot)
        return make(tools), wanted

    results = []
    for reply in replies:
        dot = "_" if any(family in reply["model"] for family in WITHOUT_DOTS) else "."
        read, wanted = set_up(reply["task"], dot)
        results.append(verdicts(read(reply["text"]), wanted, reply["published"]))
    return results


def records(file: Path) -> list[Record]:
    try:
        found = [json.loads(line) for line in file.read_bytes().splitlines() if line.strip()]
    except (OSError, ValueError) as error:
        raise SystemExit(f"cannot read {file}: {error}") from None
    if not found:
        raise SystemExit(f"{file} is empty")
    return found


def print_table(title: str, results: dict[str, list[list[str]]], chosen: list[int]) -> None:
    print(f"\n{title}: {len(chosen)} replies")
    print(" " * 28 + "".join(f"{column:>16}" for column in COLUMNS))
    for name, found in results.items():
        counts = Counter(column for n in chosen for column in found[n])
        cells = (f"{counts[column]:8}{counts[column] / len(chosen):8.2%}" for column in COLUMNS)
        print(f"{name:28}{''.join(cells)}")


def print_lost(replies: list[Record], found: list[list[str]]) -> None:
    for reply, columns in zip(replies, found, strict=True):
        if "lost" in columns:
            print(f"{reply['model']} {reply['task']} {columns[-1]}: {reply['text']!r:.400}")


def main() -> None:
    options = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    options.add_argument("folder", type=Path)
    options.add_argument("--models", action="store_true", help="also print each model's table")
    options.add_argument("--show", action="store_true", help="print the replies that we lose")
    options.add_argument("--alone", action="store_true", help="leave agent-tool-parser out")
    args = options.parse_args()
    tasks = {task["id"]: task for task in records(args.folder / "tasks.jsonl")}
    replies = records(args.folder / "replies.jsonl")
    results = {"reactparse": replay(our_reader, tasks, replies)}
    results["with strict=False"] = replay(lambda tools: our_reader(tools, False), tasks, replies)
    if not args.alone and peers.present("agent_tool_parser", "agent-tool-parser"):
        results["agent-tool-parser"] = replay(peer_reader, tasks, replies)
    results[DECODERS] = [["solved"] if reply["published"] else [] for reply in replies]
    if args.show:
        print_lost(replies, results["reactparse"])
    by_model = defaultdict(list)
    for n, reply in enumerate(replies):
        by_model[reply["model"]].append(n)
    if args.models:
        for model, chosen in by_model.items():
            print_table(model, results, chosen)
    print_table(f"{len(by_model)} models", results, list(range(len(replies))))


if __name__ == "__main__":
    main()
