"""`parse_react` against the parsers that take a reply and no tools."""

from collections.abc import Callable, Iterator

import fixtures
import peers
from corpus import Case, judge, outcome, tool_names
from timing import Row, race

from reactparse import Parser, parse_react

LIMITS = {"LangChain": 2.0, "CrewAI": 0.2, "LlamaIndex": 0.3, "agent-tool-parser": 1.2}
LINES_LIMIT = 1.4


def _read_right(peer: peers.Peer, cases: list[Case]) -> list[Case]:
    """Of the replies that hold a decision, those that the peer gets."""
    return [
        case
        for case in cases
        if case["want"]["kind"] in ("action", "final")
        and (found := peer.decide(case["text"], tool_names(case.get("tools"))))["kind"] != "unknown"
        and judge(case, found) == "right"
    ]


def _we_read_right(case: Case) -> bool:
    step = parse_react(case["text"])
    return step.kind != "unknown" and outcome(case, step) == "right"


def _rows(work: str, name: str, peer: peers.Peer, cases: list[Case], rounds: int) -> Iterator[Row]:
    if not cases:
        print(f"{work}: skipped, as there is no reply to time")
        return
    texts = [case["text"] for case in cases]
    yield Row(work, *race(parse_react, peer.parse, texts, rounds), LIMITS[name])


def frameworks(cases: list[Case], rounds: int) -> Iterator[Row]:
    for name, peer in peers.installed("LangChain", "CrewAI", "LlamaIndex").items():
        right = _read_right(peer, cases)
        yield from _rows(f"{name}, {len(right)} of {len(cases)} replies", name, peer, right, rounds)
        if name == "LangChain" and right:
            texts = [case["text"] for case in right]
            times = race(Parser(format="lines").parse, peer.parse, texts, rounds)
            yield Row("LangChain, with the format named", *times, LINES_LIMIT)


def agent_tool_parser(cases: list[Case], rounds: int) -> Iterator[Row]:
    for name, peer in peers.installed("agent-tool-parser").items():
        sets = {"replies": cases}
        if peers.present("canitoolcall", f"{name} on the fixtures"):
            sets["fixtures"] = fixtures.load()
        for kind, offered in sets.items():
            theirs = _read_right(peer, offered)
            both = list(filter(_we_read_right, theirs))
            work = f"{name}, {len(both)} of {len(offered)} {kind} (it reads {len(theirs)})"
            yield from _rows(work, name, peer, both, rounds)


def fifty_tools() -> list[Callable[..., str]]:
    def make(number: int) -> Callable[..., str]:
        def tool(query: str, limit: int = 5) -> str:
            return query[:limit]

        tool.__name__ = f"tool_{number}"
        return tool

    return [make(number) for number in range(50)]


def ready_parser(rounds: int) -> Iterator[Row]:
    tools = fifty_tools()
    ready = Parser(tools=tools)
    texts = [f'Action: tool_{n}\nAction Input: {{"query": "tides {n}"}}' for n in range(50)]
    texts += [f"Thought: That is all.\nFinal Answer: {n} metres" for n in range(25)]
    times = race(
        lambda text: parse_react(text, tools), lambda text: ready.parse(text), texts, rounds
    )
    yield Row("a ready Parser: parse_react with 50 functions", *times, 2.0)
