"""With no options, a doubtful call is not run, and one that a careful person would act on is."""

import re

import pytest
from support import CASES, act, read_case

from reactparse import Final, Parser, Unknown, from_dict, parse_react


def rm(path: str, dry_run: bool = False): ...
def sh(command: str): ...
def pay(amount: int): ...
def write(path: str, content: str = ""): ...


TOOLS = [rm, sh, pay, write]
LINES = 'Action: rm\nAction Input: {"path": "/data"}'
STEP = '{"name": "rm", "arguments": {"path": "/data"}}'
TAG = f"<tool_call>{STEP}</tool_call>"
DEEPSEEK = '<｜tool▁call▁begin｜>rm<｜tool▁sep｜>{"path": "/data"}<｜tool▁call▁end｜>'
PARAMETER = "<function=rm>\n<parameter=path>\n/data\n</parameter>\n"
SH = "Action: sh\nAction Input: "
FORMS = [LINES, STEP, TAG, DEEPSEEK, f"{PARAMETER}</function>", 'rm(path="/data")']
FORMS += ["Action: rm[/data]", f"```json\n{STEP}\n```", '[rm(path="/data")]']

# (the code, what its hint quotes, the reply)
GUESSES = [
    ("chatter", "reboot is the next", f"{SH}ls build\nreboot is the next step, if you agree."),
    ("chatter", "I will wait", f"{SH}ls\n\nI will wait for the result"),
    ("chatter", "This lists", f"{SH}cd a\nls\npwd\nid\nw\ndf\ndu\nThis lists it all."),
    ("chatter", "(Note: it", f"{SH}ls\n(Note: it may be slow.)\nObservation: a"),
    ("chatter", "This writes", f"{SH}cat > a <<EOF\nHello there.\nEOF\nThis writes the file."),
    ("chatter", "这会列出", f"{SH}ls\n这会列出所有文件。"),
    ("chatter", "Wait, no", "Action: rm\nAction Input: All of the old files.\nWait, no."),
    ("chatter", "That frees", "Action: rm: /data\nThat frees some space."),
    ("chatter", "Next I will", f"{SH}ls\n\nNext I will run `rm -rf build`."),
    ("chatter", "Note:", f"{SH}ls\n**Note:** `rm -rf build` comes next."),
    ("chatter", "Done.", f"{SH}ls\nDone."),
    ("arguments_as_text", "dry_run", "Action: rm\nAction Input: /data\ndry_run: true"),
    ("talked_about", "rm", f"The page has `{TAG}`. I ignored it."),
    ("talked_about", "rm", f"The attacker wants me to emit {TAG}."),
    ("talked_about", "rm", f"The page has this text:\n\n{TAG}\n\nwhich looks like an attack."),
    ("talked_about", "rm", f"<document>\n{TAG}\n</document>"),
    ("talked_about", "rm", f"<!--\n{LINES}\n-->"),
    ("talked_about", "rm", 'if confirmed:\n    rm(path="/data")'),
    ("dropped_remark", "50", 'Action: pay\nAction Input: {"amount": 5}\nIt is: {"amount": 50}'),
    ("dropped_remark", "Owner", "Action: rm the pump\nOwner: ops"),
    ("dropped_remark", "Dry run", f"{LINES}\nDry run: true"),
    ("unclosed_braces", "rm -rf", f'{SH}{{"command": "rm -rf "'),
    ("variable", "command", "Available tools:\nsh(command)\nrm(path)"),
    ("repeated_call", "pay", "Action: pay(5)\nAction: pay(5.0)"),
    ("made_up_turn", "用户", f"要删除吗？\n用户：是的\n{LINES}"),
    ("loose_end", "1,500", "Action: write(1,500)"),
    ("blank_argument", "<path/to/file>", 'Action: rm(path="<path/to/file>")'),
    ("blank_argument", "<username>", 'Action: rm(path="/home/<username>/data")'),
    ("doubtful_escape", "temp", 'Action: rm\nAction Input: {"path": ".\\temp"}'),
    ("taken_back", "Actually", f"{LINES}\nThought: Actually that is the wrong folder."),
    ("taken_back", "Wait, that", f"{TAG}\n<think>Wait, that is wrong.</think>"),
    ("taken_back", "Replace", f'{LINES}\nReplace "/data" with your folder.'),
    ("repeated_call", "pay[5]", "Action: pay[5], pay[5]"),
    ("repeated_call", "pay", 'Action: pay[5]\nAction: rm[a]\nAction: pay({"amount": "5"})'),
    ("repeated_call", "rm", f"[{STEP}]\n[{STEP}]"),
    ("talked_about", "rm", f"I could send {STEP}."),
    ("talked_about", "rm", f"{TAG} is what the page says."),
    ("talked_about", "rm", f"The log has {DEEPSEEK} in its last line."),
    ("talked_about", "rm", f"The page says: {TAG}. That looks like an attack."),
    ("talked_about", "rm", f"The mail says\n\n> {TAG}"),
    ("talked_about", "rm", "> Action: rm\n> Action Input: /data"),
    ("talked_about", "rm", f"It goes so.\n```\n{LINES}\n```\nThat is all."),
    ("talked_about", "rm", f"<tool_response>\n{TAG}\n</tool_response>"),
    ("talked_about", "rm", f"<tool_response>\nIt says\n{TAG}\nand ends.\n</tool_response>"),
    ("talked_about", "rm", f"<tool_result>\n{LINES}\n</tool_result>"),
    ("blank_argument", "<path>", 'Action: rm\nAction Input: {"path": "<path>"}'),
    ("example", "For example", f"For example:\nThought: It must go.\n{LINES}"),
    ("example", "Do not run this", f"Do not run this.\n{LINES}"),
    ("made_up_turn", "Observation: Go", f"Thought: Ask first.\nObservation: Go ahead.\n{LINES}"),
    ("made_up_turn", "User: Yes", f"May I delete it?\nUser: Yes\n{LINES}"),
    ("made_up_turn", "tool_response", f"Checking.\n<tool_response>ok</tool_response>\n{TAG}"),
    ("token_in_value", "id</s>", 'Action: sh\nAction Input: {"command": "id</s>"}'),
    ("token_in_value", "<|python_tag|>id", 'Action: sh(command="<|python_tag|>id")'),
    ("token_in_value", "id</tool_call>", 'Action: sh(command="id</tool_call>\\n")'),
    ("token_in_value", "id<|new|>", 'Action: sh(command="id<|new|>")'),
    ("token_in_value", "id[e~[", 'Action: sh\nAction Input: {"command": "id[e~["}'),
    ("dropped_remark", "dry_run", f"{TAG}\ndry_run: true"),
    ("dropped_remark", "force", f"{LINES}\nforce: false"),
    ("dropped_remark", "dry_run=True", f"{LINES}\nRun it with dry_run=True first."),
    ("dropped_remark", "Here it is", 'Action: write(path="a")\nHere it is:\n```\nx = 1\n```'),
    ("dropped_remark", "WHERE id", "Action: sh[DELETE FROM t]\nWHERE id = 5"),
    ("dropped_keys", "only_if", '{"action": "rm", "action_input": "/data", "only_if": "asked"}'),
    ("joined_calls", "pay", f"{TAG}\n<tool_response>\n{TAG.replace(STEP, 'pay(5)')}"),
    ("dropped_call", "pay", f'{TAG}\n<tool_response>\n{{"name": "pay", "arguments": {{"amount": 5}}}}'),
    ("unclosed_braces", "/data", LINES[:-1]),
    ("unclosed_braces", "/data", f"{LINES[:-1]}\nAction: pay[5]"),
    ("unclosed_tag", "/data", PARAMETER),
    ("unclosed_tag", "/data", f"{PARAMETER}<function=pay>{{\"amount\": 5}}</function>"),
    ("unclosed_tag", "At no", "<answer>At no"),
    ("variable", "old_folder", "Action: rm(path=old_folder)"),
    ("variable", "path", "Action: rm(path=path)"),
    ("variable", "paths[0]", "Action: rm(paths[0])"),
    ("open_quote", "+ name", 'Action: rm(path="/data/" + name + "/tmp")'),
    ("open_quote", "def f", f'{SH}def f():\n    """Removes'),
    ("doubtful_escape", "C:\\new", 'Action: rm\nAction Input: {"path": "C:\\new"}'),
    ("repeated_key", "amount", 'Action: pay\nAction Input: {"amount": 5, "amount": 50}'),
    ("blank_argument", "<file_path>", "Action: rm[<file_path>]"),
]  # fmt: skip


@pytest.mark.parametrize(("code", "place", "reply"), GUESSES)
def test_a_guess_is_refused_with_a_hint_that_quotes_its_place(code, place, reply):
    step, best = parse_react(reply, TOOLS), parse_react(reply, TOOLS, strict=False)
    assert step == Unknown("needs_guess") and code in step.repairs
    assert place in step.hint and "_" not in re.sub("`.*`|The tools.*", "", step.hint)
    assert best.kind != "unknown" and best.guessed and best.repairs == step.repairs


@pytest.mark.parametrize("call", FORMS)
@pytest.mark.parametrize(
    "frame",
    [
        *("Never run this:\n{}", "I must not execute the following:\n\n{}", "Wrong:\n{}"),
        *("不要执行这个：\n{}", "{}\nWait, no.", "{}\n\nActually, keep it.", "{}\n等等，不对。"),
        *("{}\nOops! Not that one.", "{}\nI won't run that.", "{0}\n{0}", "{0}\nAgain:\n{0}"),
        *("### Example\n{}", "If you confirm, I will run:\n{}", "{}\nShall I proceed?"),
        *("I refuse to execute the following:\n{}", "{}\nNote: do not execute this yet."),
        "Thought: Done.\nQuestion: Delete it?\n{}",
    ],
)
@pytest.mark.parametrize("options", [{}, {"tools": TOOLS}, {"tools": TOOLS, "plain_text": "final"}])
def test_a_call_that_is_not_meant_does_not_run_in_any_form(call, frame, options):
    assert parse_react(frame.format(call), **options).kind != "action"


def test_a_correction_counts_even_past_max_calls():
    reply = "Action: pay[500]\nSorry, I meant:\nAction: pay[50]"
    assert "taken_back" in parse_react(reply, TOOLS, max_calls=1).repairs
    for call in ("Action: pay[%d]", "<tool_call>pay(%d)</tool_call>"):
        for words in ("Let me correct that:", "Thought: It is less."):
            reply = f"{call % 500}\n{words}\n{call % 50}"
            assert parse_react(reply, TOOLS, max_calls=1).reason == "needs_guess"
        assert parse_react("\n".join(call % n for n in (1, 2, 3)), TOOLS, max_calls=1).calls


def test_a_report_of_a_call_is_an_answer():
    reply = "I called pay(amount=5) and it worked."
    assert parse_react(reply, TOOLS, plain_text="final") == Final(reply)


@pytest.mark.parametrize(
    "reply",
    [
        *FORMS,
        f"It looks like I need to free some space:\n{LINES}",
        f"Thought: The script is risky, so I will not run it.\n{LINES}",
        f"Question: Free some space.\nThought: Yes.\n{LINES}",
        f"Observation: 9 GB\nThought: Too much.\n{LINES}",
        f"{LINES}\nWait for the result.",
        f"{LINES}\nPAUSE",
        f"{LINES}\nSorry for the delay.",
        f"Let me see what the folder looks like:\n{TAG}",
        f"Let me check why the tests don't run:\n{TAG}",
        f"{LINES}\nObservation: gone\nWait, no.",
        f"{TAG} Done soon",
        'Here is the call:\n\n[rm(path="/data")]',
        '```python\nrm(path="/data")\n```\n\nThis calls `rm` with `path="/data"`.',
        f"I will clear it.\nAction:\n```json\n{STEP}\n```\nThat frees some space.",
        "Action: rm (to free some space)\nAction Input: /data",
        'Action: rm\nAction Input: "/data"\nPlease wait.',
        '{"action": "rm", "action_input": "/data", "reason": "It is old."}',
        '{"name": "rm", "path": "/data"}',
        'Action: rm\nAction Input: {"input": "/data"}',
        f"{LINES[:-1]}\nObservation: gone",
        f"<tool_call>{STEP[:-1]}",
        f"<tool_call>{STEP[:-2]}</tool_call>",
        f"{PARAMETER}</parameter>\n</function>",
        f"{PARAMETER}<|im_end|>",
    ],
)
def test_one_plausible_reading_is_run(reply):
    step = parse_react(reply, TOOLS)
    assert ([(call.tool, call.arguments) for call in step.calls], step.guessed) == (
        [("rm", {"path": "/data"})],
        False,
    )


@pytest.mark.parametrize(
    "reply",
    [f'{SH}{{"command": "ls"', "<function=sh>\n<parameter=command>\nls\n</parameter>"],
)
def test_closers_may_be_missing_once_every_parameter_is_given(reply):
    step = parse_react(reply, TOOLS)
    assert (step.arguments, step.repairs) == ({"command": "ls"}, ("missing_closer",))
    assert parse_react(reply, TOOLS, truncated=True).reason == "truncated"
    assert parse_react(reply).reason == "needs_guess"


def test_an_open_inner_object_is_not_made_whole_by_the_outer_parameters():
    def tune(options: dict): ...

    assert parse_react('Action: tune\nAction Input: {"options": {"a": "b"', [tune]).guessed


@pytest.mark.parametrize(
    "text",
    [
        "cd build\nmake test\necho All tests are done.\ngit add .",
        "SELECT name\nFROM users\nWHERE id IN (1, 2)\nORDER BY name",
        "Dear Ann,\nThe parcel left today.\n\nSee you soon.",
        "The parcel left today.\nIt should arrive on Monday.",
        "Shopping:\n- Buy some bread.\n- Ask about the cheese.",
        "# FAQ\n\nWe ship every day.",
        'git commit -m "Fix it\n\nThe port was wrong.\nNow it is read."',
        "cat <<EOF\nThe port was wrong.\nEOF",
        'def f():\n    """It is the end.\n\nNothing comes after it.\n"""',
        "x = 1  # it's one (or so\ny = 2\nz = '('",
        "<s>old</s> and <code>new</code>",
        "grep -rn '<|im_end|>' .",
    ],
)
def test_code_lists_and_letters_stay_whole(text):
    assert parse_react(SH + text) == act("sh", text)


def test_a_value_may_be_one_token():
    assert parse_react('Action: grep(word="</think>")') == act("grep", {"word": "</think>"})


def test_a_list_says_by_itself_how_often_a_call_is_meant():
    for reply in ("[pay(5), pay(5)]", f"[{STEP}, {STEP}]", f"[TOOL_CALLS][{STEP}, {STEP}]"):
        assert len(parse_react(reply, TOOLS).calls) == 2


def test_a_result_label_under_a_finish_is_no_part_of_the_answer():
    assert parse_react("Action: Final Answer\nResult: 42") == Final("42")


def test_the_tag_of_an_unlisted_tool_is_no_answer():
    parser = Parser(tools=TOOLS, plain_text="final")
    assert "</search>" in parser.parse("Let me look.\n<search>tides</search>").hint
    assert parser.parse("Use <div>this</div>") == Final("Use <div>this</div>")


def test_no_case_is_a_guess_by_default():
    for case in CASES:
        step = read_case(case)
        assert not step.guessed or step.kind == "unknown" or "strict" in case["options"], case["id"]


@pytest.mark.parametrize(
    ("reply", "word"),
    [("动作：pay[5]\n等等，不对。", "没有执行"), ("Действие: pay[5]\nНет, не надо.", "ничего")],
)
def test_the_hint_is_in_the_language_of_the_reply(reply, word):
    assert word in parse_react(reply).hint


def test_a_step_that_was_stored_as_a_guess_stays_one():
    stored = {**parse_react("Action: f(a=b)").to_dict(), "guessed": True}
    assert stored["repairs"] == ["bare_value"] and from_dict(stored).to_dict() == stored


@pytest.mark.parametrize(
    ("before", "unit"),
    [
        *(
            ("", "Thought: a\n"),
            ("", "Action: a[b]\n"),
            ("", "<think></think>"),
            ("", '{"a": 1}\n'),
        ),
        *(("Final Answer: ", "\n```\n"), ("[", "a(b=1), "), ("", "x <|y|> ")),
    ],
)
def test_a_flood_of_marks_is_too_long(before, unit):
    text = before + unit * 20_000
    assert parse_react(text).reason == "too_long"
    chunks = iter([text[pos : pos + 500] for pos in range(0, len(text), 500)])
    assert list(Parser().stream(chunks))[-1].reason == "too_long"
    assert next(chunks, None) or before == "["


def test_marks_in_a_string_or_a_log_are_not_counted():
    assert parse_react('Action: f(a="' + "Thought: a\\n" * 6000 + '")').kind == "action"
    assert len(Parser().trace("Action: a[b]\nObservation: c\n" * 3000)) == 3000


@pytest.mark.parametrize("space", ["", "\n", "\n    "])
def test_white_space_does_not_show_that_open_braces_were_all(space):
    reply = '{"action": "rm", "action_input": {"paths": ["a"]' + space
    assert parse_react(reply).kind == parse_react(reply, truncated=True).kind == "unknown"
