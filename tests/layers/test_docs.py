"""The examples in the docs run. `py` blocks need a server, and frameworks.md has its own test."""

import doctest
import re
import shlex

import pytest
from support import PAGES, ROOT, code_blocks

from reactparse import Action, Final, Format, parse_react
from reactparse._core.results.repairs import GUESSES, REPAIRS
from reactparse.cli import main

EXAMPLES = [
    page for page in PAGES if page.name != "frameworks.md" and code_blocks(page, "python|pycon")
]
RULES = re.findall(
    r"(?m)^\| (?!Reply \|)(.*?) \| (.*?) \| .* \|$",
    (ROOT / "docs/reading-rules.md").read_text("utf-8"),
)


def unescaped(cell):
    return cell.replace("⏎", "\n").replace("\\|", "|")


@pytest.mark.parametrize("page", EXAMPLES, ids=lambda page: page.name)
def test_examples(page):
    for block in code_blocks(page, "python"):
        exec(block, {})
    session = "\n".join(code_blocks(page, "pycon"))
    test = doctest.DocTestParser().get_doctest(session, {}, page.name, str(page), 0)
    assert doctest.DocTestRunner().run(test).failed == 0


def shown_call(call):
    if isinstance(call.input, str):
        return f"{call.tool}('{call.input}')"
    return f"{call.tool}({', '.join(f'{key}={value!r}' for key, value in call.input.items())})"


def shown(step):
    """A step as reading-rules.md writes it."""
    if isinstance(step, Action):
        return f"`{', '.join(map(shown_call, step.calls))}`"
    if isinstance(step, Final):
        return f"`Final('{step.answer}')`"
    if step.reason == "needs_guess":
        return "guess " + ", ".join(f"`{code}`" for code in step.repairs if code in GUESSES)
    return f"`{step.reason}`"


@pytest.mark.parametrize(("example", "result"), RULES, ids=[example for example, _ in RULES])
def test_reading_rule(example, result):
    def tide(port: str, days: int = 1): ...

    cell = re.fullmatch(r"(?:`` (.*) ``|`([^`]*)`)(?: with `(.*)`)?", example)
    fenced, plain, options = cell.groups("")
    step = parse_react(unescaped(fenced or plain), **eval(f"dict({options})", {"tide": tide}))
    assert shown(step) == unescaped(result)


def test_no_reading_rule_is_passed_over():
    page = (ROOT / "docs/reading-rules.md").read_text("utf-8")
    assert len(RULES) == len(re.findall(r"(?m)^\|(?! Reply |-)", page)) > 0


def test_the_two_readmes_have_the_same_figures_commands_and_links():
    def facts(name):
        page = (ROOT / name).read_text("utf-8")
        links = set(re.findall(r"\]\(((?!README).*?)\)", page))
        return re.findall(r"\d+(?:[.,]\d+)+", page), code_blocks(ROOT / name, "sh"), links

    assert facts("README.zh.md") == facts("README.md")


def test_the_command_line_example(capsys, monkeypatch):
    command, _, output = code_blocks(ROOT / "docs/command-line.md", "console")[0].partition("\n")
    monkeypatch.chdir(ROOT)
    assert (main(shlex.split(command)[2:]), capsys.readouterr().out) == (0, output)


def test_every_format_in_the_tables_is_read():
    page = (ROOT / "docs/formats.md").read_text("utf-8").partition("## Lines")[2]
    rows = re.findall(r"(?m)^\| .* \| (?:`` (.*) ``|`(.*)`) \|$", page)
    assert len(rows) > 30
    for fenced, plain in rows:
        reply = unescaped(fenced or plain)
        assert getattr(parse_react(reply, ["tide"]), "tool", None) == "tide", reply


def test_the_table_of_models_names_each_format_beside_an_example_of_it():
    page = (ROOT / "docs/formats.md").read_text("utf-8").partition("## Model tags")[2]
    listed = {"lines", "json"}
    for names, fenced, plain in re.findall(
        r"(?m)^\| [^|]* \| (`.*?`) \| (?:`` (.*) ``|`(.*)`) \|$", page
    ):
        reply = unescaped(fenced or plain)
        listed.update(names := re.findall("`(.*?)`", names))
        assert getattr(parse_react(reply, ["tide"], format=names[0]), "tool", "") == "tide", reply
    assert listed == set(Format.names())


def test_the_repair_codes_are_documented():
    safe, guesses = (ROOT / "docs/repairs.md").read_text("utf-8").split("## Guesses")
    listed = {
        code: part is guesses
        for part in (safe, guesses)
        for code in re.findall(r"\| `(\w+)`", part)
    }
    assert listed == {code: code in GUESSES for code in REPAIRS}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / path
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings], anchor


def test_the_openai_snippet():
    tool, *_, snippet = code_blocks(ROOT / "docs/frameworks.md", "python")
    names = {}
    exec(tool + snippet, names)
    assert names["message"]["role"] == "assistant"
