"""A Parser with schemas against SGLang's parser for each family, on canitoolcall's fixtures.

Both sides are built beforehand, for each fixture's tools. SGLang is timed in two ways:

    calls   its tool-call parser alone, which leaves each call's arguments as JSON text
    whole   its reasoning parser where the model has one, its tool-call parser, and `json.loads`
            of the arguments: all that it takes to get what one of our steps holds
"""

import json
import logging
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from statistics import geometric_mean
from types import ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import fixtures
from corpus import Case, judge, outcome
from peers import present
from timing import Row, race

from reactparse import Parser, Step

LIMIT, NAMED_LIMIT = 2.2, 1.2
FAMILIES = {
    "Hermes": "qwen3-hermes",
    "Qwen XML": "qwen3-xml",
    "GLM": "glm",
    "Kimi": "kimi",
    "Gemma": "gemma4",
    "Mistral": "mistral",
}
OPEN_REASONING = ("<think>", "<|open|>think<|sep|>")


class Entry(NamedTuple):
    """One fixture, with each way of reading it ready to run."""

    case: Case
    ours: Callable[[], Step]
    named: Callable[[], Step]
    calls: Callable[[], Any]
    whole: Callable[[], Any]


def _sglang(module: str) -> ModuleType:
    return import_module(f"llm_router_utils.sglang.srt.{module}")


@cache
def _reasoning_module() -> ModuleType:
    """It imports transformers for one annotation, which is not worth installing that for."""
    if find_spec("transformers"):
        return _sglang("parser.reasoning_parser")
    stand_in: Any = SimpleNamespace(PreTrainedTokenizerBase=object)
    sys.modules["transformers"] = stand_in
    try:
        return _sglang("parser.reasoning_parser")
    finally:
        del sys.modules["transformers"]


def _decoded(calls: list[Any]) -> list[tuple[str, Any]]:
    return [(call.name, json.loads(call.parameters)) for call in calls]


def _whole(reasoning: Any, parser: Any, text: str) -> list[tuple[str, Any]]:
    if reasoning:
        _, text = reasoning.parse_non_stream(text)
    return _decoded(parser.parse_non_stream(text)[1])


def _entry(family: str, case: Case) -> Entry:
    """canitoolcall knows which of SGLang's parsers serve the model."""
    names = import_module("canitoolcall.adapters.sglang").resolve_parsers(family, case["model"])
    tools = [_sglang("entrypoints.openai.protocol").Tool(**tool) for tool in case["tools"]]
    parser = _sglang("function_call.function_call_parser").FunctionCallParser(
        tools, names.tool_call_parser
    )
    reasoning = names.reasoning_parser and _reasoning_module().ReasoningParser(
        names.reasoning_parser, force_reasoning=case["prompt"].rstrip().endswith(OPEN_REASONING)
    )
    return Entry(
        case,
        ours=partial(Parser(tools=case["tools"]).parse, case["text"]),
        named=partial(Parser(tools=case["tools"], format=case["format"]).parse, case["text"]),
        calls=partial(parser.parse_non_stream, case["text"]),
        whole=partial(_whole, reasoning, parser, case["text"]),
    )


def _they_read_right(entry: Entry) -> bool:
    try:
        readings = _decoded(entry.calls()[1]), entry.whole()
    except Exception:
        return False
    found = ([{"tool": name, "input": given} for name, given in calls] for calls in readings)
    return all(judge(entry.case, {"kind": "action", "calls": calls}) == "right" for calls in found)


def _mean(work: str, times: list[tuple[float, float]], limit: float | None) -> Row:
    ours, theirs = map(geometric_mean, zip(*times, strict=True))
    return Row(f"{work}, geometric mean of {len(times)} families", ours, theirs, limit)


def families(rounds: int) -> Iterator[Row]:
    if not (present("llm_router_utils", "SGLang") and present("canitoolcall", "SGLang")):
        return
    # It logs what it cannot read, and printing is no part of its time.
    logging.getLogger("llm_router_utils").setLevel(logging.CRITICAL)
    calls, whole, named = [], [], []
    for name, family in FAMILIES.items():
        entries = [_entry(family, case) for case in fixtures.load(family)]
        theirs = list(filter(_they_read_right, entries))
        both = [entry for entry in theirs if outcome(entry.case, entry.ours()) == "right"]
        if not both:
            raise SystemExit(f"no {name} fixture is read right by both sides")
        calls.append(race(lambda e: e.ours(), lambda e: e.calls(), both, rounds))
        whole.append(race(lambda e: e.ours(), lambda e: e.whole(), both, rounds))
        named.append(race(lambda e: e.named(), lambda e: e.calls(), both, rounds))
        counts = f"{len(both)} of {len(entries)} fixtures (it reads {len(theirs)})"
        yield Row(f"SGLang, {name}, {counts}", *calls[-1])
    yield _mean("SGLang", calls, LIMIT)
    yield _mean("SGLang with reasoning and decoding", whole, LIMIT)
    yield _mean("SGLang, with the format named", named, NAMED_LIMIT)
