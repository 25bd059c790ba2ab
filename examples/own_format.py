"""A format of your own: python examples/own_format.py

One description gives the prompt, the reading, the hint for a retry, and the grammar.
"""

from reactparse import Format, Parser
from reactparse.agent import Agent

FORMAT = Format(
    "brackets",
    call="[CALL]$name[WITH]$arguments[/CALL]",
    answer="[SAY]$text[/SAY]",
    observation="[SEEN]$text[/SEEN]",
)
# These stand in for a model. Its first call lacks the port.
REPLIES = [
    "[CALL]tide[WITH]{}[/CALL]",
    '[CALL]tide[WITH]{"port": "Cork"}[/CALL]',
    "[SAY]High water is at 12:30.[/SAY]",
]


def tide(port: str) -> str:
    """Give the time of high water in a port."""
    return {"cork": "12:30", "brest": "14:05"}.get(port.lower(), "No such port.")


def model(messages: list[dict[str, str]], stop: list[str]) -> str:
    print(f"> {messages[-1]['content']}\n{REPLIES[0]}")
    return REPLIES.pop(0)


parser = Parser(tools=[tide], format=FORMAT)
print(Agent(model, [tide], parser=parser).run("When is high water in Cork?").answer)
print(f"A server can hold a model to it with {parser.grammar().count('::=')} rules of GBNF.")
