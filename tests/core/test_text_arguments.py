"""Inputs that are plain text: what opens as arguments is read, refused or flagged."""

import pytest

from reactparse import parse_react


def sh(cmd: str, cwd: str = "."): ...
def bash(command: str): ...
def python(code: str): ...
def run(code: str, timeout: int = 5): ...
def save(content: str): ...
def write(path: str, content: str): ...
def route(origin: str, last_stop: str): ...
def mail(to: list[str], subject: str | None): ...


def call(tool, given):
    tools = [sh, bash, python, run, save, write, route, mail]
    return parse_react(f"Action: {tool}\nAction Input:\n{given}", tools, strict=False)


@pytest.mark.parametrize(
    ("tool", "given", "values"),
    [
        ("sh", 'cmd="ls" cwd="/tmp"', ["ls", "/tmp"]),
        ("sh", 'cmd = "a, cwd=b",\ncwd = "/tmp"', ["a, cwd=b", "/tmp"]),
        ("sh", '"ls", cwd="/tmp"', ["ls", "/tmp"]),
        ("sh", '"ls",\ncwd="/tmp"', ["ls", "/tmp"]),
        ("sh", '"cmd": "ls", "cwd": "/tmp"', ["ls", "/tmp"]),
        ("sh", "cmd: ls, cwd: /tmp", ["ls", "/tmp"]),
        ("sh", "- cmd: ls\n- cwd: /tmp", ["ls", "/tmp"]),
        ("sh", "cmd: ls\r\ncwd: /tmp", ["ls", "/tmp"]),
        ("sh", "{\n  cmd: ls -l,\n  cwd: /tmp\n}", ["ls -l", "/tmp"]),
        ("sh", "```yaml\ncmd: ls\ncwd: /tmp\n```", ["ls", "/tmp"]),
        ("bash", "command: ls -la", ["ls -la"]),
        ("bash", "command: |\n  cd x\n\n    command: y", ["cd x\n\n  command: y\n"]),
        ("bash", "command: |-\n  ls", ["ls"]),
        ("bash", "command: |2\n    ls", ["  ls\n"]),
        ("bash", "command: >\n  ls\n  -la\n\n  pwd\n    x", ["ls -la\npwd\n  x\n"]),
        ("write", "content: |+\n  path: b\n\npath: a", ["path: b\n\n", "a"]),
        ("write", 'path: 1.10\ncontent: {"a":1}', ["1.10", '{"a":1}']),
        ("mail", "to:\n  - a\n  - 'b'\nsubject: Re: it's 5", [["a", "b"], "Re: it's 5"]),
        ("mail", "to: a\nsubject: null", [["a"], None]),
        ("route", r"origin='a', last\_stop='b'", ["a", "b"]),
        ("python", 'code="print(1)"', ["print(1)"]),
        ("python", "code: |\n  print(1)", ["print(1)\n"]),
    ],
)
def test_arguments_are_read(tool, given, values):
    step = call(tool, given)
    assert list(step.arguments.values()) == values and not step.guessed


@pytest.mark.parametrize(
    ("tool", "given", "values"),
    [
        ("save", "content=my_draft", ["my_draft"]),
        ("sh", "cmd=ls -la, cwd=/tmp", ["ls -la", "/tmp"]),
        ("sh", "cmd: ls, dir: /tmp", ["ls, dir: /tmp"]),
        ("sh", "cmd: ls\nI will wait.", ["ls\nI will wait."]),
        ("route", "Cork, Sligo", ["Cork", "Sligo"]),
        ("route", '"Cork, IE", Sligo', ["Cork, IE", "Sligo"]),
        ("write", "path=a.py\ncontent=x=1\ny=2, path=3", ["a.py", "x=1\ny=2, path=3"]),
        ("write", 'path: a\ncontent: "use strict";\nx: 1', ["a", '"use strict";\nx: 1']),
    ],
)
def test_a_value_with_no_quotes_is_a_guess_if_its_end_is_not_certain(tool, given, values):
    step = call(tool, given)
    assert list(step.arguments.values()) == values and "bare_value" in step.repairs
    assert step.guessed == any("\n" in value or ": " in value for value in values)


@pytest.mark.parametrize(
    ("tool", "given", "doubtful"),
    [
        ("python", "x=1; print(x)", False),
        ("python", "x=1", False),
        ("python", "try:\n  f(a, code=1)\nexcept E:\n  pass", False),
        ("run", "get(url, timeout=3)", False),
        ("bash", "CC=gcc make", False),
        ("bash", '"$a" --b', False),
        ("save", "name: x\ncontent: y", False),
        ("python", "code=1; print(code)", True),
        ("python", 'code = "a"\nprint(code)', True),
        ("python", "code: int = 3\nprint(code)", True),
        ("run", "timeout = 5\ncode = get(url)\nprint(code)", True),
        ("save", "content: y\nname: x", True),
        ("save", "content:\n  a: 1", True),
        ("bash", 'cmd="ls"', True),
        ("bash", "Command: ls", True),
        ("bash", 'command = "ls"\nprint(command)', True),
        ("sh", 'command="ls",\ncwd="/tmp"', True),
        ("sh", '"ls",\n"/tmp"', True),
        ("run", 'source="x", timeout=3', True),
        ("sh", "cdm: ls\ncwd: /tmp", True),
        ("sh", '"ls", tmp', True),
    ],
)
def test_code_and_documents_come_out_as_written(tool, given, doubtful):
    step = call(tool, given)
    assert list(step.arguments.values()) == [given]
    assert step.repairs == ("arguments_as_text",) * doubtful


def test_fenced_code_may_assign_to_the_parameters_name():
    step = call("python", '```python\ncode = "a"\n```')
    assert step.arguments["code"].strip() == 'code = "a"' and not step.guessed


@pytest.mark.parametrize(
    ("tool", "given", "reason"),
    [
        ("sh", 'cmd="ls", cwd="/tmp/bu', "truncated"),
        ("sh", 'cmd="ls", cwd=', "truncated"),
        ("sh", '"ls", "/tmp/bu', "truncated"),
        ("sh", 'cmd: ls\ncwd: "/tmp/bu', "truncated"),
        ("python", 'code="import os\nprint(', "truncated"),
        ("bash", "command: |", "truncated"),
        ("sh", 'cmd=, cwd="/tmp"', "malformed"),
        ("sh", 'cmd: "ls\ncwd: /tmp', "malformed"),
        ("bash", "command: |\n  ls\nand wait", "malformed"),
        ("sh", "cmd: ls\ndir: /tmp", "bad_arguments"),
        ("sh", 'command="ls", cwd="/tmp"', "bad_arguments"),
        ("save", 'content=f"Total {n}"', "bad_arguments"),
        ("write", 'path="a", content=rows[0]', "bad_arguments"),
        ("write", 'path="a", content=g(y)', "bad_arguments"),
        ("write", 'path="a", content="a" + b', "bad_arguments"),
        ("write", '"a", f"{n}"', "bad_arguments"),
        ("route", "origin='Cork', Ireland, last_stop='b'", "bad_arguments"),
        ("write", "import os, sys", "bad_arguments"),
        ("write", "print(a, b)", "bad_arguments"),
        ("write", "a, b = 1", "bad_arguments"),
        ("write", "one, two\nthree", "bad_arguments"),
        ("write", "```\none, two\n```", "bad_arguments"),
    ],
)
def test_what_cannot_be_read_is_refused(tool, given, reason):
    assert call(tool, given).reason == reason


def test_an_array_that_may_be_one_text_is_spread_as_a_guess():
    def write(content: str, path: str = "out.txt"): ...

    def add(a: int, b: int = 0): ...

    assert parse_react('Action: write\nAction Input: ["a", "b"]', [write]).guessed
    assert not parse_react("Action: add\nAction Input: [1, 2]", [add]).guessed
