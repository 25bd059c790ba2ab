import ast
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from support import ROOT

import reactparse
from reactparse.cli._vendor import one_file

PACKAGE = Path(reactparse.__file__).parent
USE = """
def add(a: int, b: int): ...
parser = {0}.Parser(tools=[add])
print(list(parser.stream("**Action:** add(1, '2')"))[-1].arguments, len(parser.trace("Answer: x")))
"""


def python(code, folder):
    """Without site-packages, so that no installed copy can help."""
    command = [sys.executable, "-S", "-E", "-c", code]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
    return done.stdout + done.stderr


def test_the_one_file_works_under_any_name(tmp_path):
    source = one_file()
    (tmp_path / "other.py").write_text(source, "utf-8")
    assert python("import other" + USE.format("other"), tmp_path) == "{'a': 1, 'b': 2} 1\n"
    assert reactparse.__version__ in source[:40] and (ROOT / "LICENSE").read_text() in source


def test_the_core_defines_no_name_twice():
    names = Counter()
    for node in ast.parse(one_file()).body:
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            names[node.name] += 1
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, (ast.Assign, ast.AnnAssign)):
            for target in getattr(node, "targets", None) or [node.target]:
                stored = (n for n in ast.walk(target) if isinstance(n, ast.Name))
                names.update(n.id for n in stored if isinstance(n.ctx, ast.Store))
    assert [name for name, count in names.items() if count > 1] == []


def test_the_folder_works_under_another_name(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "app" / "parsing")
    code = "from app import parsing; import app.parsing.agent, app.parsing.documents" + USE.format(
        "parsing"
    )
    assert python(code, tmp_path) == "{'a': 1, 'b': 2} 1\n"


def test_the_core_loads_no_layer():
    code = "import sys, reactparse" + USE.format("reactparse")
    code += "print([m for m in sys.modules if m.startswith('reactparse.') and m[11] != '_'])"
    assert python(code, PACKAGE.parent).endswith("\n[]\n")


@pytest.mark.parametrize(
    ("adapter", "package"),
    [
        ("langchain", "langchain-core"),
        ("llamaindex", "llama-index-core"),
        ("smolagents", "smolagents"),
        ("mcp", "mcp"),
        ("crewai", "crewai"),
    ],
)
def test_an_adapter_says_what_to_install(adapter, package):
    assert f"pip install {package}`" in python(
        f"import reactparse.adapters.{adapter}", PACKAGE.parent
    )


def test_the_layers_public_names():
    from reactparse import agent, documents, prompts
    from reactparse.adapters import openai

    assert openai.__all__ == [
        "async_http_client",
        "chat_model",
        "http_client",
        "recover_calls",
        "to_message",
    ]
    assert documents.__all__ == ["Document", "Group"]
    assert prompts.__all__ == [
        *("Example", "Template", "example_turns", "get_template", "instructions"),
        *("load_template", "register_template", "render", "stop_words"),
    ]
    assert agent.__all__ == [
        *("Agent", "AgentError", "BudgetError", "ContextInitialized", "ContextUpdated", "Error"),
        *("Event", "FinalAnswer", "IterationStart", "MaxIterationsReached", "ReasoningComplete"),
        *("ReasoningStart", "Result", "TokenBudget", "ToolCallComplete", "ToolCallStart"),
        *("Truncated", "estimate_tokens"),
    ]
