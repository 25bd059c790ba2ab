"""A local model, held to a grammar: python examples/local_grammar.py http://127.0.0.1:8080/v1

Needs `pip install openai`, and llama.cpp's server: llama-server -m MODEL.gguf
"""

import sys

from openai import OpenAI

from reactparse import Parser
from reactparse.adapters.openai import chat_model
from reactparse.agent import Agent


def tide(port: str) -> str:
    """Give the time of high water in a port."""
    return {"cork": "12:30", "brest": "14:05"}.get(port.lower(), "No such port.")


if len(sys.argv) != 2:
    sys.exit(__doc__)
client = OpenAI(base_url=sys.argv[1], api_key="none")
parser = Parser(tools=[tide], max_calls=1)
held = {"grammar": parser.grammar()}
model = chat_model(client, "local", temperature=0, max_tokens=200, extra_body=held)
result = Agent(model, [tide], parser=parser).run("When is high water in Cork?")
for turn in result.turns:
    print(turn.step.text)
    if turn.observation:
        print(f"Observation: {turn.observation}")
if result.answer is None:
    sys.exit(f"No answer: {result.stop_reason}")
