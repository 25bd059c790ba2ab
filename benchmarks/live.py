"""Three agents on a real model: python benchmarks/live.py URL

LangChain's ReAct agent, ours, and ours with a grammar. URL is the base of an OpenAI-compatible
server, such as http://127.0.0.1:8080/v1. Needs openai and langchain-classic.
"""

import argparse
import os
from collections import Counter
from collections.abc import Callable
from typing import Any

from langchain_classic.agents import AgentExecutor, create_react_agent
from langchain_classic.agents.mrkl.prompt import FORMAT_INSTRUCTIONS, PREFIX, SUFFIX
from langchain_core.prompts import PromptTemplate
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import Tool
from live_tasks import TASKS, calculator, is_right, search, weather
from openai import OpenAI

from reactparse import Parser
from reactparse.agent import Agent, Truncated

TOOLS: list[Callable[[str], str]] = [calculator, weather, search]
PARSER = Parser(tools=TOOLS, max_calls=1)  # LangChain's agent makes one call a step too
MAX_CALLS = 4  # of the model, for one task
MAX_REPLY = 100  # tokens
COLUMNS = (
    "Tasks solved",
    "Model calls",
    "Usable steps",
    "Cut off",
    "Prompt tokens",
    "Reply tokens",
)
AGENTS = {
    "langchain": "LangChain's ReAct agent",
    "ours": "`Agent`",
    "grammar": "`Agent` with the grammar",
}
GRAMMAR_FIELDS: dict[str, Callable[[str], dict[str, Any]]] = {
    "llama.cpp": lambda grammar: {"grammar": grammar},
    "vllm": lambda grammar: {"structured_outputs": {"grammar": grammar}},
    "sglang": lambda grammar: {"ebnf": grammar},
}

# From a question to the answer, and for each reply whether it was an answer or a tool's call.
Solver = Callable[[str], tuple[str, list[bool]]]


class Model:
    """Greedy, and the same for every agent. It keeps the counts."""

    def __init__(self, client: OpenAI, name: str, extra_body: dict[str, Any]) -> None:
        self._client, self._name, self._extra_body = client, name, extra_body
        self.replies: list[str] = []
        self.counts = Counter[str]()

    def __call__(self, messages: Any, stop: list[str]) -> str:
        response = self._client.chat.completions.create(
            model=self._name,
            messages=messages,
            stop=stop,
            temperature=0,
            max_tokens=MAX_REPLY,
            extra_body=self._extra_body,
        )
        if usage := response.usage:
            self.counts["Prompt tokens"] += usage.prompt_tokens
            self.counts["Reply tokens"] += usage.completion_tokens
        choice = response.choices[0]
        text = choice.message.content or ""
        self.replies.append(Truncated(text) if choice.finish_reason == "length" else text)
        return self.replies[-1]


def langchains_agent(model: Model) -> Solver:
    """With LangChain's own prompt and parser. Errors go back to the model, as they do in ours."""

    def complete(prompt: Any, stop: list[str]) -> str:
        return model([{"role": "user", "content": prompt.to_string()}], stop)

    def forgiving(function: Callable[[str], str]) -> Tool:
        def run(given: str) -> str:
            try:
                return function(given)
            except (ValueError, ArithmeticError) as error:
                return f"Error: {error}"

        return Tool(function.__name__, run, str(function.__doc__))

    tools = list(map(forgiving, TOOLS))
    names = [tool.name for tool in tools]
    text = "\n\n".join([PREFIX, "{tools}", FORMAT_INSTRUCTIONS, SUFFIX])
    llm: Any = RunnableLambda(complete)  # type: ignore[arg-type]
    executor = AgentExecutor(
        agent=create_react_agent(llm, tools, PromptTemplate.from_template(text)),
        tools=tools,
        handle_parsing_errors=True,
        max_iterations=MAX_CALLS,
        return_intermediate_steps=True,
    )

    def solve(question: str) -> tuple[str, list[bool]]:
        result = executor.invoke({"input": question})
        usable = [action.tool in names for action, _ in result["intermediate_steps"]]
        return (result["output"], [*usable, True]) if len(usable) < MAX_CALLS else ("", usable)

    return solve


def our_agent(model: Model) -> Solver:
    """A retry counts as a call here, so that it gets no more of them than LangChain's."""
    agent = Agent(model, TOOLS, parser=PARSER)

    def solve(question: str) -> tuple[str, list[bool]]:
        answer = ""
        for event in agent.events(question):
            if event.type == "final_answer":
                answer = event.answer
            elif event.type == "reasoning_start" and len(model.replies) == MAX_CALLS:
                break
        return answer, [PARSER.parse(reply).kind != "unknown" for reply in model.replies]

    return solve


def measure(title: str, model: Model, solve: Solver) -> str:
    """Prints each task, and each reply that was of no use. Gives the agent's row of the table."""
    counts = model.counts
    for question, wanted in TASKS:
        model.replies.clear()
        answer, usable = solve(question)
        counts["Tasks solved"] += is_right(answer, wanted)
        print(f"{title}: {question} ({wanted}) {answer!r:.100}", flush=True)
        for reply, is_usable in zip(model.replies, usable, strict=True):
            is_cut = isinstance(reply, Truncated)
            counts["Model calls"] += 1
            counts["Cut off"] += is_cut
            counts["Usable steps"] += is_usable and not is_cut
            if is_cut or not is_usable:
                print(f"    {'cut off' if is_cut else 'unusable'}: {reply!r:.300}", flush=True)
    return f"| {title} | {' | '.join(f'{counts[column]:,}' for column in COLUMNS)} |"


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__)
    command.add_argument("url")
    command.add_argument("--model", help="default: the first that the server lists")
    command.add_argument("--server", choices=GRAMMAR_FIELDS, default="llama.cpp")
    command.add_argument("--agents", nargs="+", choices=AGENTS, default=list(AGENTS))
    options = command.parse_args()
    client = OpenAI(base_url=options.url, api_key=os.environ.get("LIVE_API_KEY", "none"))
    name = options.model or client.models.list().data[0].id
    held = GRAMMAR_FIELDS[options.server](PARSER.grammar())
    rows = []
    for agent in options.agents:
        model = Model(client, name, held if agent == "grammar" else {})
        solve = langchains_agent(model) if agent == "langchain" else our_agent(model)
        rows.append(measure(AGENTS[agent], model, solve))
    print(f"\n{name}, {len(TASKS)} tasks\n\n| Agent | {' | '.join(COLUMNS)} |")
    print("|---" * (len(COLUMNS) + 1) + "|", *rows, sep="\n")


if __name__ == "__main__":
    main()
