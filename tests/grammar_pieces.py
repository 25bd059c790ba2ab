"""What a model may try to write inside a grammar."""

from reactparse._core.lexer.tokens import tokens_of
from reactparse._core.syntax.dialects import LANGUAGES, ROLES

_WORDS = [
    *("a", "the tide", " ", " ", ". ", "\n", "\n", "\n\n", "\r", "\t", "é", "潮", "😀", "\0", "\x1b", "\u2028", "\ufeff"),
    *"\"'`“”‘「«{}[]()<>|&:：;,.-=*#_/\\$~!?", "it's", "0", "12", "1e999", "9" * 30, "e308", "null", "true",
    *("```", "```json\n", "\n```\n", "```python\n", "~~~", '"""', "<<EOF\n", "/*", " &&", "**", "## ", "- "),
    *("\\n", "\\b", "\\ud83d", "\\ude00", "\\u0000", "\\u006e", '"n"', '"a": 1, "a": 2', "[[[[", '{"a":'),
    *("<div>", "</b>", "<|x|>", "<x|>", "</a:think>", "<search>", "<answer>", "</answer>", "<code>"),
    *("...", "<file_path>", "None", "Finish[x]", "final_answer(1)", "Obs", "Wait, no", "for example"),
    *("tide", "search", "tree", "env", "plot", 'tide(port="a")', '{"name": "tide", "arguments": {}}'),
]  # fmt: skip


def pieces_for(format, random):
    """Some words, labels in every language, and the tokens that count in the format."""
    labels = [word for dialect in LANGUAGES for role in ROLES for word in getattr(dialect, role)]
    labels = [
        *random.sample(labels, 4),
        "Thought",
        "Action",
        "Action Input",
        "Observation",
        "Final Answer",
    ]
    spellings = ("{}: ", "\n{}: ", "\n**{}:** ", "\n## {} 2：", "\n{} (x):")
    labels = [
        random.choice(spellings).format(random.choice((word, word, word.upper(), word.lower())))
        for word in labels
    ]
    tokens = [
        text.replace("{name}", "tide").replace("{_}", "") for text in tokens_of(format).by_text
    ]
    return [*random.sample(_WORDS, 25), *labels, *random.sample(tokens, min(8, len(tokens)))]  # fmt: skip
