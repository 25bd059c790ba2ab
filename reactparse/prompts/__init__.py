"""Format instructions, worked examples, stop words and prompt templates."""

from ._examples import Example
from ._form import render, stop_words
from ._instructions import example_turns, instructions
from ._templates import Template, get_template, load_template, register_template

__all__ = [
    "Example",
    "Template",
    "example_turns",
    "get_template",
    "instructions",
    "load_template",
    "register_template",
    "render",
    "stop_words",
]
