"""The loop on a real, small model: the same prompt, with our parser and with LangChain's.

Needs torch, transformers and langchain-classic, and sentence-transformers for --vectors.
"""

import argparse
import operator
import re
from collections import Counter
from typing import Any

import peers
import torch
import transformers

from reactparse import Action, Call, Final, Parser, Step, Turn, Unknown
from reactparse.agent import Agent, Truncated
from reactparse.documents import Document
from reactparse.prompts import Example, Template

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
EMBEDDINGS = "sentence-transformers/all-MiniLM-L6-v2"
MAX_REPLY = 80  # tokens

# Invented facts, so that only a tool can know them.
WEATHER = {
    "Oslo": "-3 C, snow",
    "Lima": "24 C, fog",
    "Cairo": "37 C, sunny",
    "Perth": "29 C, windy",
    "Quito": "14 C, hail",
}
FACTS = {
    "Zentrix": "The CEO of Zentrix is Mara Oduya.",
    "Velmora": "The capital of Velmora is Tarsk.",
    "Quillon": "The Quillon bridge is 412 metres long.",
    "Brindle": "Brindle Mill was built in 1874.",
    "Orvane": "The Orvane ferry has 86 seats.",
    "Halcyra": "The novel Halcyra was written by Ines Tovar.",
}
TASKS = [
    ("What is 1234 * 5678?", "7006652"),
    ("What is 987 + 6543?", "7530"),
    ("What is 8316 / 12?", "693"),
    ("What is 5021 - 1788?", "3233"),
    ("Multiply 73 by 419.", "30587"),
    ("A crate holds 48 jars. How many jars are in 37 crates?", "1776"),
    ("I had 905 coins and spent 268. How many are left?", "637"),
    ("What is 15% of 2480?", "372"),
    ("What is the temperature in Oslo?", "-3"),
    ("How warm is it in Lima?", "24"),
    ("What is the weather in Cairo?", "37"),
    ("Tell me the temperature in Perth.", "29"),
    ("What is falling from the sky in Quito right now?", "hail"),
    ("Who is the CEO of Zentrix?", "Oduya"),
    ("What is the capital of Velmora?", "Tarsk"),
    ("How long is the Quillon bridge?", "412"),
    ("When was Brindle Mill built?", "1874"),
    ("How many seats does the Orvane ferry have?", "86"),
    ("Who wrote the novel Halcyra?", "Tovar"),
    ("How many seats do 7 Orvane ferries have?", "602"),
    ("How many years after 1800 was Brindle Mill built?", "74"),
    ("What is twice the length of the Quillon bridge?", "824"),
    ("How many degrees warmer is Cairo than Lima?", "13"),
    ("What is the temperature in Perth plus 100?", "129"),
]


def calculator(expression: str) -> str:
    """Work out one sum, such as 12 * 7."""
    found = re.fullmatch(r"(-?[\d.]+) *([-+*/]) *(-?[\d.]+)", expression.replace(",", ""))
    if not found:
        raise ValueError("write two numbers with one of + - * / between them")
    apply = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
    return f"{apply[found[2]](float(found[1]), float(found[3])):.10g}"


def weather(city: str) -> str:
    """The weather in a city."""
    return next(
        (now for name, now in WEATHER.items() if name.lower() in city.lower()), "Unknown city."
    )


def search(query: str) -> str:
    """Look up a fact."""
    return next(
        (fact for key, fact in FACTS.items() if key.lower() in query.lower()), "No results."
    )


def worked(question: str, thought: str, call: Call, result: str, answer: str) -> Example:
    last = Turn(Final(answer, thought="I know the answer."))
    return Example(question, [Turn(Action((call,), thought=thought), result), last])


PROMPT = Template(
    examples=[
        worked(
            "What is 31 * 17?",
            "I need the calculator.",
            Call("calculator", "31 * 17"),
            "527",
            "527",
        ),
        worked(
            "What is the weather in Rome?",
            "I need the weather.",
            Call("weather", "Rome"),
            "18 C, rain",
            "18 C, rain",
        ),
        worked(
            "Who founded Arvex?",
            "I need to search.",
            Call("search", "Arvex founder"),
            "Arvex was founded by Li Wen.",
            "Li Wen",
        ),
    ]
)


class LocalModel:
    """Greedy decoding. A prompt is answered once, so both parsers meet the same replies to it."""

    def __init__(self) -> None:
        torch.set_num_threads(1)
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
        self.model = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.bfloat16)
        self.replies: dict[str, tuple[str, int]] = {}
        self.cache: Any = None
        self.cached: list[int] = []
        self.counts: Counter[str] = Counter()

    def __call__(self, messages: list[dict[str, str]], stop: list[str]) -> str:
        prompt = self.tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, tokenize=False
        )
        ids = self.tokenizer(prompt)["input_ids"]
        if prompt not in self.replies:
            self.replies[prompt] = self.generate(ids, stop)
        reply, tokens = self.replies[prompt]
        self.counts.update({"model calls": 1, "prompt tokens": len(ids), "reply tokens": tokens})
        return reply

    def generate(self, ids: list[int], stop: list[str]) -> tuple[str, int]:
        pairs = zip(ids[:-1], self.cached, strict=False)
        shared = next(
            (n for n, (a, b) in enumerate(pairs) if a != b), min(len(ids) - 1, len(self.cached))
        )
        if self.cache is not None and shared < len(self.cached):
            self.cache.crop(shared - len(self.cached))
        self.cached, fresh, written = ids[:shared], ids[shared:], list[int]()
        while len(written) < MAX_REPLY:
            with torch.inference_mode():
                out = self.model(
                    torch.tensor([fresh]), past_key_values=self.cache, logits_to_keep=1
                )
            self.cache, self.cached = out.past_key_values, self.cached + fresh
            fresh = [int(out.logits[0, -1].argmax())]
            written += fresh
            text = self.tokenizer.decode(written, skip_special_tokens=True)
            ends = [text.index(word) for word in stop if word in text]
            if ends or fresh[0] == self.tokenizer.eos_token_id:
                return text[: min(ends, default=None)], len(written)
        return Truncated(text), len(written)


def langchains_parser() -> Parser:
    """LangChain's parser as a rule that always answers, so that no link of ours reads anything."""
    parse = peers.installed("LangChain")["LangChain"].parse

    def rule(text: str) -> Step:
        try:
            read = parse(text)
        except ValueError as error:
            return Unknown(
                "malformed", getattr(error, "observation", None) or "Invalid or incomplete response"
            )
        if hasattr(read, "tool"):
            return Action((Call(read.tool, read.tool_input),))
        return Final(read.return_values["output"])

    return Parser(rules=[rule])


def compare() -> None:
    model = LocalModel()
    for title, parser in (
        ("reactparse", Parser()),
        ("LangChain", langchains_parser()),
    ):
        tools = [calculator, weather, search]
        agent = Agent(model, tools, parser=parser, prompt=PROMPT, max_iterations=4, max_retries=2)
        model.counts = counts = Counter[str]()
        for question, wanted in TASKS:
            result = agent.run(question)
            answer = (result.answer or "").replace(",", "")
            right = bool(re.search(rf"(?<![\w.]){wanted}(?!\w)", answer, re.I))
            counts.update(right=int(right), answered=int(result.answer is not None))
            counts.update(unreadable=sum(turn.step.kind == "unknown" for turn in result.turns))
            shown = result.answer or result.stop_reason
            print(f"  {'right' if right else 'wrong'}  {question}  {shown!r:.80}")
        print(f"{title}, {len(TASKS)} tasks: {dict(counts)}")


def try_vectors() -> None:
    from sentence_transformers import SentenceTransformer

    sections = {
        "Crossings": "The ferry leaves the north pier at nine and at five.",
        "Fees": "Mooring costs twelve pounds a night, payable at the office.",
        "Storms": "In a gale the harbour closes and all craft must stay tied up.",
        "Food": "The cafe by the slipway serves soup and sandwiches.",
    }
    document = Document(groups=sections, embed=SentenceTransformer(EMBEDDINGS).encode)
    find = document.tools()[0].function
    assert find
    for query in (
        "When does a boat depart?",
        "price of staying overnight",
        "bad weather",
        "Where can I eat?",
    ):
        print(f"{query}  ->  {find(query, 1)}")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--vectors", action="store_true", help="only try vector_search")
    if options.parse_args().vectors:
        try_vectors()
    else:
        compare()


if __name__ == "__main__":
    main()
