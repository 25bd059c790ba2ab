"""The run that every framework must finish, and that its own parser does not."""

import runpy
import tempfile
from pathlib import Path

from support import ROOT, code_blocks

ANSWER = "Answer: high water is at 12:30.\n\n- Cork: 4 m"
REPLIES = [
    "思考：先查潮汐\n动作：tide\n动作输入：Cork\n观察：INVENTED\n最终答案：INVENTED",
    "**Action:** scale\n**Action Input:** {'value': '2', factor: 2,}",
    "Hmm, let me see.",
    f"思考：可以回答了\n最终答案：{ANSWER}\n\n问题：下一题\n思考：INVENTED",
]
CALLS = [("tide", "Cork"), ("scale", 2, 2)]
HINT = "neither an action nor a final answer"


class Run:
    """A scripted model's replies, what it was asked, and tools that note their calls."""

    def __init__(self, replies=REPLIES):
        self.replies, self.prompts, self.calls = list(replies), [], []
        calls = self.calls

        def tide(port: str) -> str:
            """Give the time of high water.

            Args:
                port: The harbour.
            """
            calls.append(("tide", port))
            return "12:30"

        def scale(value: int, factor: int) -> int:
            """Multiply.

            Args:
                value: A number.
                factor: Another.
            """
            calls.append(("scale", value, factor))
            return value * factor

        self.functions = [tide, scale]

    def reply(self, prompt):
        self.prompts.append(str(prompt))
        return self.replies[min(len(self.prompts), len(self.replies)) - 1]

    def check(self, answer):
        assert (self.calls, answer) == (CALLS, ANSWER)
        assert len(self.prompts) == len(REPLIES)
        assert HINT in self.prompts[-1] and "12:30" in self.prompts[-1]
        assert "INVENTED" not in self.prompts[-1]

    def check_failed(self, answer):
        assert self.prompts and self.calls != CALLS and answer != ANSWER


def check_snippet(module, make_model):
    """Run the snippet of docs/frameworks.md that holds these words, with a scripted model."""
    tool, *snippets = code_blocks(ROOT / "docs/frameworks.md", "python")
    run = Run(["动作：tide[Cork]", "最终答案：At 12:30."])
    with tempfile.TemporaryDirectory() as folder:  # smolagents reads a tool's source
        path = Path(folder, "snippet.py")
        path.write_text(tool + next(code for code in snippets if module in code), "utf-8")
        names = runpy.run_path(str(path), {"llm": make_model(run)})
    assert names["answer"] == "At 12:30." and "12:30" in run.prompts[1]
