"""What the architecture page claims of the package, shown on changed copies of it."""

import ast
import re
import shutil
import sys
from graphlib import TopologicalSorter
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path

import pytest
from support import ROOT, code_blocks
from work import GUARDED, growth

import reactparse
from reactparse._core.engine.chain import CHAIN
from reactparse._core.lexer.tokens import tokens_of
from reactparse._core.syntax.tolerance import rows_for

PACKAGE = Path(reactparse.__file__).parent
PAGE = ROOT / "docs/architecture.md"


@pytest.fixture
def changed(tmp_path, monkeypatch):
    """`changed(file, old, new)` imports a copy of the package with that one change to its core."""

    def load(file, old, new):
        shutil.copytree(PACKAGE, tmp_path / "changed", ignore=shutil.ignore_patterns("*.pyc"))
        path = tmp_path / "changed" / "_core" / file
        source = path.read_text("utf-8")
        assert source.count(old) == 1
        path.write_text(source.replace(old, new), "utf-8")
        return import_module("changed")

    monkeypatch.syspath_prepend(tmp_path)
    yield load
    for name in [name for name in sys.modules if name.partition(".")[0] == "changed"]:
        del sys.modules[name]


def imports():
    """Each module's imports from the package, wherever in it they stand."""
    graph = {}
    for path in PACKAGE.rglob("[a-z_][a-z]*.py"):
        name = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        nodes = ast.walk(ast.parse(path.read_text("utf-8")))
        graph[name] = {
            resolve_name("." * node.level + (node.module or ""), name.rpartition(".")[0])
            for node in nodes
            if isinstance(node, ast.ImportFrom) and node.level
        }
    return graph


def test_a_room_imports_only_those_above_it():
    rooms = re.findall(r"(?m)^\| `(\w+)/` \| (?!Job)", PAGE.read_text("utf-8"))
    assert sorted(rooms) == sorted(path.parent.name for path in PACKAGE.glob("_core/*/__init__.py"))
    rooms = ["languages", *rooms, "stream", "trace", "parser"]
    for module, imported in imports().items():
        if module.startswith("reactparse._core."):
            for other in imported:
                assert other.startswith("reactparse._core."), (module, other)
                assert rooms.index(other.split(".")[2]) <= rooms.index(module.split(".")[2]), module


def test_no_imports_go_in_a_circle():
    assert len(list(TopologicalSorter(imports()).static_order())) > 50


def test_the_page_shows_the_chain():
    table = PAGE.read_text("utf-8").partition("## The chain")[2].partition("A reader is")[0]
    assert re.findall(r"`(read_\w+)`", table) == [reader.__name__ for reader, _ in CHAIN]


def test_a_family_is_one_format(changed):
    row = code_blocks(PAGE, "py")[0]
    call = "[CALL]tide[WITH]<arg name=port>Cork</arg>[/CALL]"
    reply = f"[PONDER]Action: no[x][/PONDER]Let me see.{call}"
    assert reactparse.parse_react(reply).kind == "unknown"
    parser = changed("syntax/catalogue.py", "FAMILIES = (\n", f"FAMILIES = (\n{row},").Parser()
    wanted = ("action", "tide", {"port": "Cork"})

    step = parser.parse(reply)
    assert (step.as_tuple(), step.repairs) == (wanted, ("reasoning",))
    assert parser.parse(reply[:-14]).reason == "truncated"
    assert parser.parse("Final Answer: Noon.[DONE]").answer == "Noon."

    for ending in ("[SEEN]", "[DONE]"):
        chunks = iter(reply + ending + " made up" * 9)
        *deltas, step = parser.stream(chunks)
        assert step.as_tuple() == wanted and len(list(chunks)) > 60
        assert "".join(delta.text for delta in deltas) == "Action: no[x]\nLet me see."
    *deltas, step = parser.stream("Final Answer: Noon [sic].[DONE]")
    assert "".join(delta.text for delta in deltas) == "Noon [sic]." and len(deltas) > 6

    turns = parser.trace(f"{call}[SEEN]Action: none[/SEEN]Final Answer: Noon.")
    assert [(turn.step.as_tuple(), turn.observation) for turn in turns] == [
        (wanted, "Action: none"),
        (("final", "Noon."), None),
    ]


@pytest.mark.parametrize("row", rows_for(None))
def test_the_lexer_can_read_a_row(row):
    assert row.body in ("", "text", "code", "command", "keyed")
    assert not row.argument or "{key}" in row.argument[0], "an argument's opener needs {key}"
    for field in ("section", "call", "argument", "reasoning", "answer", "observation", "code"):
        pair = getattr(row, field)
        assert isinstance(pair, tuple), f"{field} must be a tuple, even of one delimiter"
        for opener in pair[:1]:
            written = opener.format(name="tide", key="port", _=" 1")
            _, token, name, _ = tokens_of(None).after(written + "{", 0)
            assert token and token.text == opener, f"{opener} is not found, or another hides it"
            assert name == ("tide" if "{name}" in opener else "port" * ("{key}" in opener))


WITHOUT = {
    "the budget of readers": ("readers/source.py", "self._budget -= characters", "pass"),
    "the budget of likely probes": ("stream.py", "self._probed += size", "pass"),
    "the spacing of other probes": ("stream.py", "= 2 * size if size > 1_000 else 0", "= 0"),
    "the spacing of depth probes": ("stream.py", "depth_probe = 2 * size", "depth_probe = 0"),
    "forgetting what was sent": ("deltas/window.py", "self._sent >= 3 * LOOK_BACK", "False"),
}


@pytest.mark.parametrize("guard", GUARDED)
def test_each_guard_is_needed(changed, guard):
    assert growth(changed(*WITHOUT[guard]).Parser(tools=["a", "f"]), *GUARDED[guard]) > 8
