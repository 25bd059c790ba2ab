"""The programs in examples/ run, with a scripted model behind a real server."""

import runpy
import sys

import pytest
from messy_run import Run
from support import ROOT

CALL, ANSWER = 'Action: tide\nAction Input: {"port": "Cork"}', "Final Answer: At half past noon."


@pytest.fixture
def run(monkeypatch, capsys):
    def run(name, *words):
        monkeypatch.setattr(sys, "argv", [name, *words])
        runpy.run_path(str(ROOT / "examples" / name))
        return capsys.readouterr().out

    return run


def test_a_loop_of_your_own(run, server):
    server.run = Run(["Hmm.", CALL, ANSWER])
    assert run("own_loop.py", server.options["base_url"], "any") == "At half past noon.\n"
    hint, result = (request["messages"][-1]["content"] for request in server.requests[1:])
    assert "neither an action" in hint and result == "Observation: 12:30"


def test_a_local_model_with_a_grammar(run, server):
    server.run = Run([CALL, ANSWER])
    printed = run("local_grammar.py", server.options["base_url"])
    assert printed == f"{CALL}\nObservation: 12:30\n{ANSWER}\n"
    assert [request["grammar"][:8] for request in server.requests] == ["root ::="] * 2


def test_a_format_of_your_own(run):
    printed = run("own_format.py")
    assert '"port" is missing' in printed and "\nHigh water is at 12:30.\n" in printed
