import random

import pytest
from support import CASES, FRAGMENTS, act

from reactparse import Dialect, Final, Parser, Unknown, parse_react
from reactparse.agent import Agent
from reactparse.prompts import (
    Template,
    example_turns,
    get_template,
    instructions,
    load_template,
    register_template,
    render,
    stop_words,
)

STYLES = ["lines", "bracket", "json", "tags", "code"]
DIALECTS = ["auto", "en", "zh", "ru", "qwen", "minimax", "chatglm", "glm", "baichuan", "ernie"]
DIALECTS.append(Dialect("mine", action=["Run"], input=["With"], finish=["Done"]))


@pytest.mark.parametrize("language", [None, "en", "zh", "ru"])
@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("dialect", DIALECTS, ids=lambda dialect: getattr(dialect, "name", dialect))
def test_every_example_parses(dialect, style, language):
    options = {"dialect": dialect, "style": style, "language": language}
    parser = Parser(dialect, tools=["search", "python"], default_tool="python", strict=True)
    turns = example_turns(tools=["search"], **options)
    replies = [turn["content"] for turn in turns if turn["role"] == "assistant"]
    steps = [parser.parse(reply) for reply in replies]
    assert [(s.kind, s.format, s.repairs) for s in steps[:2]] == [
        ("action", style, ()),
        ("final", "lines" if style in ("tags", "code") else style, ()),
    ]
    assert all(step.thought for step in steps)
    assert all(reply in instructions(["search"], **options) for reply in replies)
    (observation,) = stop_words(dialect)
    assert turns[2]["content"].startswith(observation[1:])


def test_instructions_show_signatures_in_the_dialects_labels():
    def tide(port: str, days: int = 1):
        """High and low water.

        Args:
            port: The harbour.
        """

    text = instructions([tide, "clock"], dialect="glm")
    assert (
        "- tide(port: string, days?: integer): High and low water.\n    port: The harbour.\n- clock"
        in text
    )
    assert "“工具输入：”" in text and "Action" not in text
    assert "Action" not in instructions([])


@pytest.mark.parametrize("style", STYLES)
def test_a_rendered_step_parses_to_the_same_decision(style):
    steps = [
        step
        for case in CASES
        if (step := parse_react(case["text"], case.get("tools"))).kind != "unknown"
    ]
    rng = random.Random(style)
    for _ in range(300):
        payload = "a" + "".join(rng.choices(FRAGMENTS, k=5)) + "z"
        steps += [
            act("f", payload),
            act("f", {"k": payload}, "g", [payload]),
            Final(payload, thought=payload),
        ]
    for step in steps:
        tools = {call.tool for call in step.calls} if step.kind == "action" else None
        default = "python" if style == "code" and "python" in (tools or ()) else None
        assert parse_react(render(step, style=style), tools, default_tool=default) == step


def test_render_refuses_what_cannot_be_read_back():
    with pytest.raises(ValueError, match="reads back"):
        render(Final(""))
    with pytest.raises(TypeError):
        render(Unknown("empty"))


def test_braces():
    values = {"input": "{tools} {{x}}", "tools": "T"}
    assert (
        Template('{tools} {{"a": {{"b": 1}}}} {input}').format(**values)
        == 'T {"a": {"b": 1}} {tools} {{x}}'
    )
    assert Template('{tools} {"a": {"b": 1}} {name}').format(**values) == 'T {"a": {"b": 1}} {name}'


def test_rules_are_appended_before_the_question():
    rules = "Also follow these rules:\n- Be {{brief}}.\n- Cite {input}."
    assert (
        Template("Hi.").with_rules("Be {{brief}}.", "Cite {input}.").format() == f"Hi.\n\n{rules}"
    )
    hub = Template(
        "Hi.\n\nQuestion: {input}\nThought:{agent_scratchpad}",
        rules=["Be {{brief}}.", "Cite {input}."],
    )
    assert hub.format(input="Why?") == f"Hi.\n\n{rules}\n\nQuestion: Why?\nThought:"


def test_the_registry():
    assert get_template("react-json").style == "json"
    register_template("terse", "Be terse. {instructions}")
    with pytest.raises(ValueError, match="replace=True"):
        register_template("terse", "Other.")
    register_template("terse", Template("Other."), replace=True)
    assert get_template("terse") == Template("Other.")
    with pytest.raises(ValueError, match="react-bracket"):
        get_template("missing")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_loading_from_a_file(tmp_path, encoding):
    path = tmp_path / "prompt.txt"
    path.write_bytes("你好\r\n{tools}\r\n".encode(encoding))
    assert load_template(path) == Template("你好\n{tools}")
    path.write_bytes("你好\n".encode("utf-16-le"))
    with pytest.raises(ValueError, match="pass its encoding"):
        load_template(path)
    path.write_bytes("你好".encode("gb18030"))
    with pytest.raises(ValueError, match="gb18030"):
        load_template(path)
    assert load_template(path, encoding="gb18030") == Template("你好")


def test_the_code_style_speaks_of_the_default_tool():
    text = instructions(["run_shell", "clock"], style="code", default_tool="run_shell")
    assert "```bash\necho $((17 * 23))\n```" in text and '"Action Input:"' in text
    assert example_turns(style="code", default_tool="act") == []
    step = act("bash", "cat <<EOF\n```\nEOF")
    assert render(step, style="code", default_tool="bash") == "````bash\ncat <<EOF\n```\nEOF\n````"
    with pytest.raises(ValueError, match="default_tool"):
        Agent(lambda messages: "", [], prompt="react-code")


def test_a_doubtful_escape_is_rendered_so_that_it_is_none():
    step = act("f", {"a": "\brief\times"})
    assert parse_react(render(step), strict=True) == step
