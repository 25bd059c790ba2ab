import pytest
from support import act, mangled

from reactparse import Final, Parser, Turn, Unknown

RUN = [Turn(act("tide", "Cork"), "High at noon.\nResult: 4 m"), Turn(Final("Noon."))]
GREEN, BLUE, OFF = "\x1b[32;1m\x1b[1;3m", "\x1b[36;1m\x1b[1;3m", "\x1b[0m"
SEEN = RUN[0].observation
LOGS = {
    "lines": f"Question: When?\nThought: Look.\nAction: tide\nAction Input: Cork\nObservation: {SEEN}\nThought: So.\nFinal Answer: Noon.",
    "numbered": f"Action 1: tide[Cork]\nObservation 1: {SEEN}\nAction 2: Finish[Noon.]\n",
    "chinese": f"动作：tide\n动作输入：Cork\n观察：{SEEN}\n最终答案：Noon.",
    "json": f'{{"action": "tide", "action_input": "Cork"}}\nObservation: {SEEN}\n```json\n{{"action": "Final Answer", "action_input": "Noon."}}\n```',
    "tags": f"<tool_call>tide('Cork')</tool_call>\n<tool_response>\n{SEEN}\n</tool_response>\n<think>So.</think>\nFinal Answer: Noon.",
    "chatml": f"<|im_start|>system\nWrite\nAction: tide[Sligo]<|im_end|>\n<|im_start|>user\nWhen?<|im_end|>\n<|im_start|>assistant\n<tool_call>tide('Cork')</tool_call><|im_end|>\n<|im_start|>user\n<tool_response>\n{SEEN}\n</tool_response><|im_end|>\n<|im_start|>assistant\nFinal Answer: Noon.<|im_end|>\n",
    "chatml with labels": f"Action: tide[Cork]<|im_end|>\n<|im_start|>user\nObservation: {SEEN}<|im_end|>\n<|im_start|>assistant\nSo.\nFinal Answer: Noon.",
    "llama": f"<|begin_of_text|><|start_header_id|>user<|end_header_id|>\n\nWhen?<|eot_id|><|start_header_id|>assistant<|end_header_id|>\n\nAction: tide[Cork]<|eom_id|><|start_header_id|>ipython<|end_header_id|>\n\n{SEEN}<|eot_id|><|start_header_id|>assistant<|end_header_id|>\n\nFinal Answer: Noon.<|eot_id|>",
    "harmony": f"<|channel|>analysis<|message|>Look.<|end|><|start|>assistant<|channel|>commentary to=functions.tide<|message|>Cork<|call|><|start|>functions.tide to=assistant<|channel|>commentary<|message|>{SEEN}<|end|><|start|>assistant<|channel|>final<|message|>Noon.<|return|>",
    "glm": f"<|user|>When?<|assistant|><tool_call>tide('Cork')</tool_call><|observation|>\n<tool_response>{SEEN}</tool_response><|assistant|>Final Answer: Noon.",
    "any colour": f"\x1b[1mAction:{OFF} tide[Cork]\n\x1b[33mObservation: {SEEN}{OFF}\nFinal Answer: Noon.",
    "langchain": f"\n\x1b[1m> Entering new AgentExecutor chain...{OFF}\n{GREEN}Action: tide\nAction Input: Cork{OFF}{BLUE}{SEEN}{OFF}{GREEN} So.\nFinal Answer: Noon.{OFF}\n\n\x1b[1m> Finished chain.{OFF}\n",
    "older langchain": f"{GREEN}Action: tide\nAction Input: Cork{OFF}\nObservation: {BLUE}{SEEN}{OFF}\nThought:{GREEN}Final Answer: Noon.{OFF}",
    "uncoloured langchain": f"> Entering new AgentExecutor chain...\nAction: tide\nAction Input: Cork\nObservation: {SEEN}\nThought: So.\nFinal Answer: Noon.\n\n> Finished chain.",
}


@pytest.mark.parametrize("name", LOGS)
def test_a_run(name):
    assert Parser().trace(LOGS[name]) == RUN


def test_several_runs_in_one_log():
    assert Parser().trace(LOGS["lines"] + "\n\n" + LOGS["lines"]) == RUN * 2


def test_unreadable_turns_parallel_calls_and_labels_in_strings():
    log = (
        "Thought: hm\nObservation: Invalid format.\n"
        'Action: a[x]\nAction: b\nAction Input: {"t": "1\nObservation: 2"}\nObservation: A\nObservation: B\n'
        "Action: c[y]"
    )
    assert Parser().trace(log) == [
        Turn(Unknown("no_decision"), "Invalid format."),
        Turn(act("a", "x", "b", {"t": "1\nObservation: 2"}), "A\nB"),
        Turn(act("c", "y")),
    ]


def test_another_speakers_turn_is_an_observation_whatever_it_holds():
    seen = "Action: b[y]\nFinal Answer: no"
    log = f'Action: a["<|user|>"]<|user|>{seen}<|assistant|>Final Answer: x<|user|>Action: c[z]'
    assert Parser().trace(log) == [Turn(act("a", "<|user|>"), seen), Turn(Final("x"))]


def test_an_observation_may_speak_of_an_action():
    log = "Action: a[x]\nObservation: log\nAction: login failed\nend\nFinal Answer: y"
    assert Parser().trace(log) == [
        Turn(act("a", "x"), "log\nAction: login failed\nend"),
        Turn(Final("y")),
    ]


def test_any_text_gives_turns_from_that_text():
    assert Parser().trace("") == []
    for start in ("", "Action: f\nAction Input: "):
        assert Parser(max_depth=10**6).trace(start + '{"a": ' * 5000)[0].step.reason == "too_deep"
    decided = 0
    for text in mangled("trace", 1500):
        turns = Parser().trace(text)
        assert all(turn.step.text in text for turn in turns)
        if Parser(thinking=False, strict=False).parse(text).kind != "unknown":
            decided += 1
            assert turns, text
    assert decided > 400


@pytest.mark.parametrize(
    ("options", "log"),
    [
        (
            {"tools": ["tide"]},
            "<think>a</think><tide>Cork</tide>\n<information>{0}</information>\n<tide>Cork</tide><information>{0}</information>\n<answer>Noon.</answer>",
        ),
        (
            {"rules": ["<(?P<tool>tide)>(?P<input>.*?)</tide>"]},
            "<tide>Cork</tide>\n<information>{0}</information>\n<think>b</think><tide>Cork</tide><information>{0}</information><answer>Noon.</answer>",
        ),
        (
            {},
            "<tool_call>tide('Cork')</tool_call><tool_response>{0}</tool_response><tool_call>tide('Cork')</tool_call><tool_response>{0}</tool_response><answer>Noon.</answer>",
        ),
        (
            {"default_tool": "tide"},
            "Thought: a\n```\nCork\n```\nObservation: {0}\nThought: b\n<code>Cork</code>\nObservation: {0}\n<code>final_answer('Noon.')</code>",
        ),
    ],
)
def test_runs_in_tags_and_blocks(options, log):
    assert Parser(**options).trace(log.format(SEEN)) == [RUN[0], *RUN]
