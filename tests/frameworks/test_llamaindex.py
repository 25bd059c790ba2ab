import asyncio
from typing import Any

import pytest
from llama_index.core.agent import workflow
from llama_index.core.llms import CompletionResponse, CustomLLM, LLMMetadata
from llama_index.core.tools import FunctionTool
from messy_run import Run, check_snippet

from reactparse.adapters.llamaindex import ReActAgent, ReActOutputParser


class Scripted(CustomLLM):
    run: Any

    @property
    def metadata(self):
        return LLMMetadata(context_window=100_000)

    def complete(self, prompt, formatted=False, **options):
        return CompletionResponse(text=self.run.reply(prompt))

    def stream_complete(self, prompt, formatted=False, **options):
        text = self.run.reply(prompt)
        return (CompletionResponse(text=text[: n + 1], delta=char) for n, char in enumerate(text))


def answer(kind, run, **options):
    async def ask():
        return str(await kind(tools=run.functions, llm=Scripted(run=run), **options).run("?"))

    return asyncio.run(ask())


@pytest.mark.parametrize("streaming", [False, True])
def test_the_agent(streaming):
    run, theirs = Run(), Run()
    run.check(answer(ReActAgent, run, streaming=streaming))
    theirs.check_failed(answer(workflow.ReActAgent, theirs, streaming=streaming))


def test_the_parser_alone_fixes_the_calls_but_not_the_answer():
    run = Run()
    parser = ReActOutputParser(tools=[FunctionTool.from_defaults(f) for f in run.functions])
    assert "INVENTED" in answer(workflow.ReActAgent, run, output_parser=parser)
    assert run.calls == [("tide", "Cork"), ("scale", 2, 2)]


def test_one_action_a_step():
    step = ReActOutputParser().parse('Action: a({"x": 1}), b({"y": 2})')
    assert (step.action, step.action_input) == ("a", {"x": 1})


def test_the_documented_snippet():
    check_snippet("llamaindex", lambda run: Scripted(run=run))
