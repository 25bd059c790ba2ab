"""The tools and the tasks of `live.py`. Each tool takes one string, as LangChain's agent needs."""

import operator
import re

# Invented facts, so that only a tool can know them.
WEATHER = {
    "Oslo": "-3 C, snow",
    "Lima": "24 C, fog",
    "Cairo": "37 C, sunny",
    "Perth": "29 C, windy",
    "Quito": "14 C, hail",
    "Hanoi": "31 C, thunder",
    "Riga": "6 C, drizzle",
}
FACTS = {
    "Zentrix": "The CEO of Zentrix is Mara Oduya.",
    "Velmora": "The capital of Velmora is Tarsk.",
    "Quillon": "The Quillon bridge is 412 metres long.",
    "Brindle": "Brindle Mill was built in 1874.",
    "Orvane": "The Orvane ferry has 86 seats.",
    "Halcyra": "The novel Halcyra was written by Ines Tovar.",
    "Dunmarrow": "Dunmarrow has 5300 inhabitants.",
    "Kestrane": "Mount Kestrane is 2750 metres high.",
    "Pellory": "The Pellory prize was won by Anil Verhoek.",
    "Sorrel": "The Sorrel river flows into Lake Imbry.",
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
    ("Add 4417 and 2896.", "7313"),
    ("Divide 9936 by 48.", "207"),
    ("A ticket costs 67 euros. What do 83 tickets cost?", "5561"),
    ("What is the temperature in Oslo?", "-3"),
    ("How warm is it in Lima?", "24"),
    ("What is the weather in Cairo?", "37"),
    ("Tell me the temperature in Perth.", "29"),
    ("What is falling from the sky in Quito right now?", "hail"),
    ("How hot is it in Hanoi?", "31"),
    ("What is the weather like in Riga?", "drizzle"),
    ("Who is the CEO of Zentrix?", "Oduya"),
    ("What is the capital of Velmora?", "Tarsk"),
    ("How long is the Quillon bridge?", "412"),
    ("When was Brindle Mill built?", "1874"),
    ("How many seats does the Orvane ferry have?", "86"),
    ("Who wrote the novel Halcyra?", "Tovar"),
    ("How many people live in Dunmarrow?", "5300"),
    ("How high is Mount Kestrane?", "2750"),
    ("Who won the Pellory prize?", "Verhoek"),
    ("Which lake does the Sorrel river flow into?", "Imbry"),
    # These take two steps.
    ("How many seats do 7 Orvane ferries have?", "602"),
    ("How many years after 1800 was Brindle Mill built?", "74"),
    ("What is twice the length of the Quillon bridge?", "824"),
    ("How many degrees warmer is Cairo than Lima?", "13"),
    ("What is the temperature in Perth plus 100?", "129"),
    ("What is half the height of Mount Kestrane?", "1375"),
    ("If 450 people move to Dunmarrow, how many live there?", "5750"),
    ("What is three times the temperature in Hanoi?", "93"),
    ("How many seats are free on the Orvane ferry if 29 are taken?", "57"),
    ("How old was Brindle Mill in the year 2000?", "126"),
    ("What is the temperature in Riga times 12?", "72"),
    ("How many degrees warmer is Perth than Quito?", "15"),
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


def is_right(answer: str, wanted: str) -> bool:
    return bool(re.search(rf"(?<![\w.]){wanted}(?!\w|\.\d*[1-9])", answer.replace(",", ""), re.I))
