"""A step that a format can hold reads back from it unchanged, whoever wrote the format."""

import random

import pytest

from reactparse import Action, Call, Final, Format, Parser, Turn
from reactparse.agent import Agent
from reactparse.prompts import Example, example_turns, render, stop_words

MADE_UP = [
    Format(
        "brackets",
        call="[CALL]$name[WITH]$arguments[/CALL]",
        argument="<arg name=$key>$value</arg>",
        reasoning="[PONDER]$text[/PONDER]",
        observation="[SEEN]$text[/SEEN]",
        ends=("[DONE]",),
    ),
    Format("at signs", call="@@$name $arguments@@", between="\n", answer="@@done $text"),
    Format("words", call="CALL $name\n${arguments}END", argument="$key = «$value»\n", between="\n"),
    Format("shell", call="$$ $name($arguments)", values="python", between="\n"),
    Format("arrow", call="$name -> $arguments", between="\n"),
    Format("spaced", call="$name $arguments", between="\n"),
    Format("keys", call="<do>$object</do>", keys=("verb", "with")),
    Format("quotes", calls="«$calls»", call="$name$arguments", quote="¦", between=";"),
    Format(
        "typed",
        call='<run id="$index" tool="$name">$arguments</run>',
        argument="<$key as=$type>$value</$key>",
    ),
]
FORMATS = [*map(Format.named, Format.names()), *MADE_UP]
TEXTS = [
    *("Cork harbour", "\nfirst", "last\n", "\n\n", "  indented ", "", "007", "true", "None"),
    *(
        'she said "hi"',
        "it's",
        "C:\\new\\table.txt",
        '{"a": [1]}',
        "x &amp; y",
        "潮汐 🌊",
        "a\r\nb",
    ),
    *("Run:\n```sh\nls\n```", "Action: b\nObservation: c\nFinal Answer: d", "a <think>b</think> c"),
    *("<b>bold</b>", "see [TOOL_CALLS] and <|fim_prefix|> here"),
]


def note(text: str, count: int, ratio: float, on: bool, tags: list[str], maybe: int | None): ...


def arguments(rng):
    return {
        "text": rng.choice(TEXTS) + rng.choice(["", "", *TEXTS]),
        "count": rng.randint(-9, 10**12),
        "ratio": rng.random(),
        "on": rng.random() < 0.5,
        "tags": rng.sample(TEXTS, rng.randint(0, 2)),
        "maybe": rng.choice([None, 3]),
    }


@pytest.mark.parametrize("format", FORMATS, ids=lambda format: format.name)
def test_calls_read_back_with_no_repair(format):
    rng, parser = random.Random(format.name), Parser(format=format, tools=[note])
    for _ in range(25):
        step = Action(tuple(Call("note", arguments(rng)) for _ in range(rng.randint(1, 3))))
        text = render(step, format=format)
        again = parser.parse(text + rng.choice(["", *format.ends[:1]]))
        assert (again, again.repairs) == (step, ()), text
        assert [call.arguments for call in again.calls] == [call.input for call in step.calls]


@pytest.mark.parametrize("format", FORMATS, ids=lambda format: format.name)
def test_an_answer_reads_back_with_no_repair(format):
    parser = Parser(format=format, tools=[note])
    for answer in ("At noon.", "Two lines:\n\n- a < b\n- `c`", "Use <|fim_prefix|> to fill in."):
        again = parser.parse(render(Final(answer), format=format))
        assert (again, again.repairs) == (Final(answer), ())


@pytest.mark.parametrize("format", FORMATS, ids=lambda format: format.name)
def test_streams_parts_and_cuts_follow_the_format(format):
    parser, rng = Parser(format=format, tools=[note]), random.Random(format.name)
    calls = tuple(Call("note", {**arguments(rng), "text": text}) for text in ("a b", "c\nd"))
    step = Action(calls, thought="Two notes.")
    text = render(step, format=format)
    assert parser.parse(text) == step
    assert list(parser.stream(text))[-1] == step
    assert "".join(part.text for part in parser.split(text)) == text
    for size in range(len(text)):
        cut = parser.parse(text[:size], truncated=True)
        assert cut.kind == "unknown" or cut.calls == calls[: len(cut.calls)], text[:size]
        cut = parser.parse(text[:size])
        assert cut.kind != "action" or cut.calls == calls[: len(cut.calls)], text[:size]


@pytest.mark.parametrize("format", FORMATS, ids=lambda format: format.name)
def test_the_agent_shows_the_format_and_follows_it(format):
    def tide(port: str):
        return f"Noon at {port}"

    def model(messages, stop):
        prompts.append("\n".join(message["content"] for message in messages))
        return render(steps[len(prompts) - 1], format=format)

    prompts, steps = [], [Action((Call("tide", {"port": "Cork"}),)), Final("At noon.")]
    assert Agent(model, [tide], parser=Parser(format=format)).run("When?").answer == "At noon."
    assert format.call.partition("$")[0].strip() in prompts[0]
    assert "Noon at Cork" in prompts[1] and len(prompts) == 2


def test_a_raw_value_cannot_hold_its_own_closer():
    step = Action((Call("note", {"text": "a</arg_value>b"}),))
    with pytest.raises(ValueError, match="cannot hold '</arg_value>'"):
        render(step, format="glm")
    assert Parser(format="hermes").parse(render(step, format="hermes")) == step


@pytest.mark.parametrize("name", Format.names())
def test_a_result_as_the_prompt_writes_it_is_a_stop_word_and_is_traced(name):
    first, second = (Action((Call("tide", {"port": port}),)) for port in ("Cork", "Sligo"))
    example = Example("When?", [Turn(first, "noon"), Turn(second, "dusk")])
    log = "\n".join(turn["content"] for turn in example_turns([example], format=name)[1:])
    assert any(word in log for word in stop_words(format=name))
    assert Parser(format=name).trace(log) == example.turns


@pytest.mark.parametrize("format", [None, "hermes", "glm"])
def test_a_value_that_looks_like_a_blank_is_written_as_it_is(format):
    step = Action((Call("tide", {"port": "<port_name>"}),))
    assert Parser(format=format, strict=False).parse(render(step, format=format)) == step
