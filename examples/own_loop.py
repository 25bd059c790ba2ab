"""A ReAct loop of your own: python examples/own_loop.py http://127.0.0.1:8080/v1 MODEL

Needs `pip install openai`, and any OpenAI-compatible server.
"""

import os
import sys
from typing import Any

from openai import OpenAI

from reactparse import Action, Final, Parser
from reactparse.prompts import example_turns, instructions, stop_words


def tide(port: str) -> str:
    """Give the time of high water in a port."""
    return {"cork": "12:30", "brest": "14:05"}.get(port.lower(), "No such port.")


if len(sys.argv) != 3:
    sys.exit(__doc__)
url, model = sys.argv[1:]
client = OpenAI(base_url=url, api_key=os.environ.get("API_KEY", "none"))
parser = Parser(tools=[tide])
# A tool's `function` builds enums, dates and dataclasses from the JSON values of a call.
functions = {tool.name: tool.function for tool in parser.tools or () if tool.function}
messages: list[Any] = [
    {"role": "system", "content": instructions(parser.tools, examples=())},
    *example_turns(tools=parser.tools),
    {"role": "user", "content": "Question: When is high water in Cork?"},
]
for _ in range(5):
    choice = client.chat.completions.create(
        model=model, messages=messages, stop=stop_words(), temperature=0, max_tokens=200
    ).choices[0]
    step = parser.parse(choice.message.content or "", truncated=choice.finish_reason == "length")
    if isinstance(step, Final):
        print(step.answer)
        break
    if isinstance(step, Action):
        result = "\n".join(functions[call.tool](**call.arguments or {}) for call in step.calls)
    else:
        result = step.hint  # it says what was wrong, and what to write
    messages.append({"role": "assistant", "content": step.text})
    messages.append({"role": "user", "content": f"Observation: {result}"})
else:
    sys.exit("No answer in five steps.")
