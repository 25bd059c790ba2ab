"""How often a model's first step is right, with the agent's defaults.

python benchmarks/small_model.py BASE_URL MODEL [--tuning] [--no-examples] [--whole]

The built-in examples were tuned on TUNING. Never tune them on HELD_OUT.
"""

import argparse
import json
from typing import Literal

from openai import OpenAI

from reactparse import Action, Step
from reactparse.adapters.openai import chat_model
from reactparse.agent import Agent
from reactparse.prompts import Template


def weather(city: str) -> str:
    """Give the current weather in a city."""
    return "Rain, 12 C"


def calculator(expression: str) -> str:
    """Work out an arithmetic expression."""
    return "9396"


def translate(text: str, language: str) -> str:
    """Translate a text into a language."""
    return "grazie"


def stock_price(ticker: str) -> str:
    """Get the latest price of a stock."""
    return "182.40"


def read_file(path: str) -> str:
    """Read a text file."""
    return "Buy milk"


def write_file(path: str, content: str) -> str:
    """Write a text file."""
    return "Written"


def multiply(a: int, b: int) -> int:
    """Multiply two numbers."""
    return a * b


def population(country: str) -> str:
    """Look up how many people live in a country."""
    return "34 million"


def define(word: str) -> str:
    """Give the dictionary definition of a word."""
    return "Lasting a short time"


def convert_temperature(degrees: float, to: Literal["celsius", "fahrenheit"]) -> str:
    """Convert a temperature."""
    return "86"


def order_status(order_id: str) -> str:
    """Check where an order is."""
    return "Shipped on Monday"


def find_recipe(dish: str) -> str:
    """Find a recipe for a dish."""
    return "Mix eggs, flour and milk, then fry."


def send_sms(phone: str, message: str) -> str:
    """Send a text message."""
    return "Sent"


# Each group is its tools, and its tasks: a question, the tool to call and words of its arguments.
TUNING = {
    (weather, calculator, translate): [
        ("What is the weather in Paris?", weather, "paris"),
        ("Is it raining in Tokyo right now?", weather, "tokyo"),
        ("What is 348 * 27?", calculator, "348 27"),
        ("Compute 1024 / 16.", calculator, "1024 16"),
        ("Translate 'thank you' into Italian.", translate, "thank you ital"),
        ("How do you say 'cheese' in Dutch?", translate, "cheese dutch"),
    ],
    (stock_price, read_file, write_file, multiply): [
        ("What is the price of AAPL?", stock_price, "aapl"),
        ("How much does one MSFT share cost?", stock_price, "msft"),
        ("What does the file todo.txt say?", read_file, "todo.txt"),
        ("Write 'hello' to the file a.txt.", write_file, "a.txt hello"),
        ("What is 812 times 44?", multiply, "812 44"),
        ("Multiply 95 by 61.", multiply, "95 61"),
    ],
}
HELD_OUT = {
    (population, define, convert_temperature): [
        ("What is the population of Peru?", population, "peru"),
        ("How many people live in Norway?", population, "norway"),
        ("What does 'ephemeral' mean?", define, "ephemeral"),
        ("Define the word 'gregarious'.", define, "gregarious"),
        ("Convert 30 degrees to fahrenheit.", convert_temperature, "30 fahrenheit"),
        ("What is 68 degrees in celsius?", convert_temperature, "68 celsius"),
    ],
    (order_status, find_recipe, send_sms): [
        ("Where is my order A1234?", order_status, "a1234"),
        ("Check the status of order 88213.", order_status, "88213"),
        ("Find a recipe for pancakes.", find_recipe, "pancake"),
        ("How do I cook lasagna?", find_recipe, "lasagna"),
        ("I need a recipe for tomato soup.", find_recipe, "tomato soup"),
        ("Send the message 'I am late' to 555-0142.", send_sms, "late 555-0142"),
    ],
}


def is_right(step: Step, tool: str, words: str) -> bool:
    if not isinstance(step, Action) or [call.tool for call in step.calls] != [tool]:
        return False
    return all(word in json.dumps(step.arguments).lower() for word in words.split())


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__)
    command.add_argument("base_url")
    command.add_argument("model")
    command.add_argument("--tuning", action="store_true")
    command.add_argument("--no-examples", action="store_true")
    command.add_argument("--whole", action="store_true", help="go on, and print each answer")
    options = command.parse_args()
    client = OpenAI(base_url=options.base_url, api_key="none")
    model = chat_model(client, options.model, temperature=0, max_tokens=60)
    prompt = Template(examples=() if options.no_examples else None)
    limits = (2, 1) if options.whole else (1, 0)
    marks = []
    for tools, tasks in (TUNING if options.tuning else HELD_OUT).items():
        agent = Agent(model, tools, prompt=prompt, max_iterations=limits[0], max_retries=limits[1])
        for question, tool, words in tasks:
            result = agent.run(question)
            step = result.turns[0].step
            marks.append(is_right(step, tool.__name__, words))
            print(marks[-1], question, repr(step.text), repr(result.answer), flush=True)
    print(f"{sum(marks)} of {len(marks)} first steps are right")


if __name__ == "__main__":
    main()
