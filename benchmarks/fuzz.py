"""Coverage-guided fuzzing with atheris: `fuzz.py parser|streams|json FOLDER -max_total_time=600`.

FOLDER is libFuzzer's corpus. If it is new, it is seeded with the test cases.
"""

import json
import sys
from importlib import import_module
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["reactparse"]):
    for _lazy in ("stream", "trace", "engine.layout", "tools.toolbox"):
        import_module(f"reactparse._core.{_lazy}")
    from corpus import load

    from reactparse import AnswerDelta, Final, Parser, Reset, from_dict, repair_json
    from reactparse.adapters._replies.reading import Setting
    from reactparse.adapters._replies.verdict import Reply, judge_chat
    from reactparse.adapters.openai._flow import Flow, Outbox


def search(query: str, limit: int = 5, tags: list[str] | None = None) -> None: ...


PARSERS = [
    Parser(),
    Parser(tools=[search, "f", "weather"]),
    Parser(prefer="final", plain_text="final", max_calls=1),
    Parser(tools=[search, "bash"], default_tool="bash"),
    Parser("zh", thinking=True, strict=True, max_depth=3),
]
CHAT = Setting(Parser(tools=[search, "f", "weather"], plain_text="final"))


def check_parser(data: bytes) -> None:
    text = data.decode("utf-8", "surrogateescape")
    parser = PARSERS[len(data) % len(PARSERS)]
    step = parser.parse(text)
    stored = step.to_dict()
    assert text.startswith(step.text)
    assert from_dict(json.loads(json.dumps(stored, allow_nan=False))) == step
    assert parser._read(text, False).to_dict() == stored, "the shortcut disagrees"
    assert "".join(part.text for part in parser.split(text)) == text
    parser.trace(text)


def check_streams(data: bytes) -> None:
    text, size = data.decode("utf-8", "surrogateescape"), (1, 4, 23)[len(data) % 3]
    parser = PARSERS[len(data) % len(PARSERS)]
    chunks = [text[pos : pos + size] for pos in range(0, len(text), size)]
    *deltas, last = parser.stream(unread := iter(chunks), calls=len(data) % 2 == 0)
    consumed = "".join(chunks[: len(chunks) - len(list(unread))])
    assert last == parser.parse(consumed)
    answer = ""
    for delta in deltas:
        answer = "" if isinstance(delta, Reset) else answer
        answer += delta.text if isinstance(delta, AnswerDelta) else ""
    assert answer == (last.answer if isinstance(last, Final) else "")
    flow = Flow(CHAT, content := Outbox(), Outbox())
    sent = "".join(flow.pass_on(chunk)[0] for chunk in chunks)
    whole = judge_chat(Reply(text), CHAT).content
    assert whole.strip() in sent + content.rest_of(whole), "the client's stream lost text"


def check_json(data: bytes) -> None:
    text = data.decode("utf-8", "surrogateescape")
    try:
        valid = json.dumps(json.loads(text), allow_nan=False)
    except (ValueError, RecursionError):
        valid = None
    try:
        value = repair_json(text)
    except ValueError as error:
        assert "position" in str(error)
        assert valid is None or "nesting" in str(error) or "too large" in str(error)
        return
    written = json.dumps(value, allow_nan=False)
    if valid is not None and valid.count("[") + valid.count("{") < 90:
        assert written == valid
        # A few failures of the standard decoder leave the rest to the tolerant reader.
        forced = repair_json('[[1,], [1,], [1,], [1,], {"a": ' + text + ",}]")
        assert json.dumps(forced[-1]["a"]) == valid


CHECKS = {"parser": check_parser, "streams": check_streams, "json": check_json}


def main() -> None:
    if len(sys.argv) < 3 or sys.argv[1] not in CHECKS:
        sys.exit(__doc__)
    target, folder = sys.argv.pop(1), Path(sys.argv[1])
    if not folder.exists():
        folder.mkdir(parents=True)
        for number, case in enumerate(load(Path(__file__).parent.parent / "tests" / "cases")):
            text = case["text"]
            text = text if target != "json" else text[max(0, text.find("{")) : text.rfind("}") + 1]
            (folder / str(number)).write_text(text[:600], "utf-8")
    atheris.Setup(sys.argv, CHECKS[target])
    atheris.Fuzz()


if __name__ == "__main__":
    main()
