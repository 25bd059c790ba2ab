import json
import os
import subprocess
import sys

import pytest
from support import ROOT, act

from reactparse import Final, Parser, from_dict, parse_react
from reactparse.cli import main

REPLY = "思考：查一下\n动作：search\n动作输入：成都\n气温\n"


@pytest.fixture
def run(tmp_path, capsys):
    def run(content, *words):
        path = tmp_path / "input"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return main([*words, str(path)]), *capsys.readouterr()

    return run


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), *(("\ufeff", f"utf-{form}") for form in "8 16-le 16-be 32-le 32-be".split())],
)
def test_files_read_like_clean_ones(run, mark, encoding, newline):
    status, out, err = run((mark + REPLY).replace("\n", newline).encode(encoding))
    assert (status, json.loads(out), err) == (0, parse_react(REPLY).to_dict(), "")
    assert "成都" in out


def test_a_format_is_a_name_or_a_file(run, tmp_path):
    path = tmp_path / "own.json"
    path.write_text('{"name": "own", "call": "«$name $arguments»"}', "utf-8-sig")
    status, out, _ = run('«tide {"port": "Cork"}»', "--format", str(path))
    assert (status, from_dict(json.loads(out))) == (0, act("tide", {"port": "Cork"}))
    assert json.loads(run("At noon.", "--format", "hermes")[1])["answer"] == "At noon."
    path.write_text('{"name": "own", "call": "$name"}')
    assert "needs $arguments" in run("", "--format", str(path))[2]
    assert "did you mean hermes" in run("", "--format", "hermez")[2]


def test_standard_input_and_output_are_utf8_in_any_locale():
    done = subprocess.run(
        [sys.executable, "-m", "reactparse"],
        input='{"action": "查", "action_input": "\\ud800"}'.encode(),
        capture_output=True,
        env={**os.environ, "PYTHONIOENCODING": "ascii"},
        cwd=ROOT,
    )
    assert (done.returncode, from_dict(json.loads(done.stdout))) == (0, act("查", "\ud800"))


def test_a_stray_nul_does_not_make_a_file_utf16(run):
    status, _, err = run("Final Answer: 4\0")
    assert status == 2 and "not utf-8" in err


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16-le", "utf-16-be"])
def test_an_undecodable_file_names_the_cure(run, encoding):
    status, out, err = run(REPLY.encode(encoding))
    assert (status, out, err.count("\n")) == (2, "", 1) and "--encoding gb18030" in err
    out = run(REPLY.encode(encoding), "--encoding", encoding)[1]
    assert json.loads(out) == parse_react(REPLY).to_dict()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--encoding", "nope"], "no text encoding"),
        (["--encoding", "utf-16"], "not utf-16"),
        (["--tools-file", "missing.json"], "No such file"),
        (["--tools-file", "."], "cannot read"),
        (["--tools-file", str(ROOT / "LICENSE")], "not valid JSON"),
        (["--label", "Run"], "ROLE=WORD"),
        (["--max-calls", "0"], "at least 1"),
        (["--tools", "f", "--default-tool", "g"], "not among the tools"),
        (["--rule", "("], "not a valid regex"),
        (["--rule", "a{99999999999999999999}"], "not a valid regex: the repetition number"),
        (["--rule", "(" * 5000], "not a valid regex"),
        (["--rule", "(?a)(?u)x"], "not a valid regex"),
        (["--tools-file", "\x9b2J"], "cannot read \\x9b2J"),
    ],
)
def test_wrong_use_is_one_line(run, words, cause):
    status, out, err = run("x", *words)
    assert (status, out, err.count("\n")) == (2, "", 1) and cause in err


@pytest.mark.parametrize(
    ("reply", "words", "status"),
    [
        ("Hello", [], 1),
        ("Hello", ["--plain-text", "final"], 0),
        ("Action: f[x]", ["--tools", "g, h"], 1),
        ("Action: f[x]", ["--tools", "g", "--tools", "f"], 0),
        ("Action: f[x]", ["--thinking"], 1),
        ("Final Answer: x", ["--truncated"], 1),
        ("Action: f[<a_blank>]", [], 1),
        ("Action: f[<a_blank>]", ["--no-strict"], 0),
        ("动作：f[x]", ["--dialect", "en"], 1),
        ("Run: f[x]", ["--label", "action=Run"], 0),
        ("```sh\nls\n```", [], 1),
        ("```sh\nls\n```", ["--default-tool", "bash"], 0),
        ("!f x", ["--rule", r"!(?P<tool>\w+) (?P<input>.*)"], 0),
    ],
)
def test_flags(run, reply, words, status):
    assert run(reply, *words)[0] == status


@pytest.mark.parametrize("flag", ["--tools-file", "--tools"])
def test_a_tools_file_gives_arguments(run, tmp_path, flag):
    tools = tmp_path / "tools.json"
    tools.write_text(
        '{"tools": [{"name": "f", "inputSchema": {"properties": {"n": {"type": "integer"}}}}]}'
    )
    assert from_dict(json.loads(run("Action: f[2]", flag, str(tools))[1])).arguments == {"n": 2}


def test_explain(run):
    out = run(
        "Hm.\nAction: f\nAction Input: {a: 'y', a: 'x'}\nObservation: \x1b[2J",
        "--explain",
        "--no-strict",
    )[1]
    for part in (
        "action (a guess), read as lines",
        'input       {"a": "x"}',
        "repaired    bare_key",
    ):
        assert part in out
    assert "guessed     repeated_key" in out and "dropped     Observation: \\x1b[2J" in out
    assert 'parts\n  thought     "Hm."\n  markup      "\\nAction: "\n  call        "f' in out


@pytest.mark.parametrize("words", [[], ["trace", "--json"]])
def test_json_holds_no_raw_control_and_loses_none(run, words):
    controls = "".join(map(chr, [7, 8, 0x1B, *range(0x7F, 0xA0), 0x2028, 0x2029]))
    out = run(f"Final Answer: 晴\\{controls}.", *words)[1]
    assert set(out).isdisjoint(controls) and "晴" in out
    stored = json.loads(out)
    assert from_dict(stored.get("step", stored)) == Final(f"晴\\{controls}.")


@pytest.mark.parametrize("words", [["--explain"], ["trace"], ["report"]])
def test_no_layout_holds_a_raw_control(run, words):
    reply = 'Thought: \x9b2J\nAction: f\nAction Input: {"a": "\x9b2J"}'
    lines = json.dumps("\x9b2J") + "\n" + json.dumps({"\x9b2J": 1})
    _, out, err = run(lines if words == ["report"] else reply, *words)
    assert "\x9b" not in out + err and "\\x9b2J" in out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("size", [20, 200_000])
def test_the_limit_counts_characters_exactly(run, size, encoding):
    reply = "Final Answer: 晴\n".ljust(size, "天")
    saved = reply.replace("\n", "\r\n").encode(encoding)
    for limit in (size, 10**30):
        status, out, _ = run(saved, "--max-chars", str(limit))
        assert (status, json.loads(out)["text"]) == (0, reply)
    status, out, _ = run(saved, "--max-chars", str(size - 1), "--encoding", encoding)
    assert (status, json.loads(out)["reason"]) == (1, "too_long")


def test_in_a_log_the_limit_is_each_replys(run):
    status, out, _ = run("Action: f[x]\nObservation: y\n" * 9, "trace", "--max-chars", "20")
    assert (status, out.count(": action")) == (0, 9)


def test_trace(run):
    log = "\x1b[32mAction: f[x]\x1b[0m\nObservation: 晴\nFinal Answer: y"
    status, out, _ = run(log, "trace")
    assert (
        status == 0
        and "turn 1: action" in out
        and "observation 晴" in out
        and "turn 2: final" in out
    )
    turns = [json.loads(line) for line in run(log, "trace", "--json")[1].splitlines()]
    assert [(from_dict(t["step"]), t["observation"]) for t in turns] == [
        (act("f", "x"), "晴"),
        (Final("y"), None),
    ]
    assert run("", "trace")[0] == 1


def test_report_goes_on_after_bad_lines(run):
    replies = ["Action: f[x]", "Final Answer: y\nThought: z", "Hello", "Action: f[x"]
    lines = [json.dumps({"choices": [{"text": text}]}).encode() for text in replies]
    lines[1:1] = [b"{oops", b"", b'{"other": 1}', b'"\xff"']
    status, out, err = run(b"\r\n".join(lines), "report", "--field", "choices.0.text")
    assert status == 0 and "replies: 4, bad lines skipped: 3" in out
    rows = [line.split() for line in out.splitlines()]
    for row in (
        ["unknown", "2", "50.0%"],
        ["bracket", "1", "25.0%"],
        ["dropped_tail", "1", "25.0%"],
    ):
        assert row in rows
    assert "truncated, first on line 8\n  reply: 'Action: f[x'" in out
    assert [line.split(", ")[1][:14] for line in err.splitlines()] == [
        "line 2: not JS",
        "line 4: no fie",
        "line 5: cannot",
    ]


def test_report_without_replies_is_wrong_use(run):
    status, _, err = run('{"reply": "x"}', "report")
    assert status == 2 and "--field" in err and "holds no replies" in err


def test_report_shows_progress_only_on_a_terminal(run, monkeypatch):
    assert run('"x"', "report")[2] == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "1 lines read" in run('"x"', "report")[2]


def test_grammar(run, capsys):
    tools = [{"name": "潮汐", "parameters": {"properties": {"port": {"type": "string"}}}}]
    wanted = Parser(tools=tools, format="hermes").grammar(answer=False)
    for flag in ("--tools", "--tools-file"):
        words = "grammar", "--format", "hermes", "--no-answer", flag
        assert run(json.dumps(tools), *words) == (0, wanted, "")
    assert main(["grammar", "--tools", "a,b"]) == 0
    assert capsys.readouterr().out == Parser(tools=["a", "b"]).grammar()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "needs tools"),
        (["--tools", "missing.json"], "cannot read missing.json"),
        (["--tools", "missing.yaml"], "cannot read missing.yaml"),
        (["--tools", "a", "--format", "glm"], "not JSON"),
    ],
)
def test_no_grammar(capsys, words, message):
    assert main(["grammar", *words]) == 2 and message in capsys.readouterr().err
