"""What only a tolerant reading needs, beside the formats: other spellings, and chat headers."""

from .catalogue import FAMILIES, JSON_STEPS, LINES
from .format import NAMED_FORMATS, Format
from .rows import Syntax, rows_of

# Closers that models write in place of the one that they were trained on.
OTHER_CLOSERS = {
    "</think>": ("</thinking>",),
    "</thinking>": ("</think>",),
    "</invoke>": ("</｜DSML｜>",),
    "</parameter>": ("</｜DSML｜>",),
}
_GRANITE_CLOSERS = ("Here is my response:", "Here's my response:")
# Models of every family have been tuned to reason in these.
_THINK_ROW = Syntax(reasoning=rows_of(LINES)[0].reasoning, prompted=True)
_CHATML = Syntax(
    turns=("<|im_start|>assistant", "<|im_start|>"),
    others=("<|im_start|>user", "<|im_start|>system", "<|im_start|>tool"),
    ends=("<|im_start|>user", "<|im_start|>system"),
)
_LLAMA_SPEAKERS = ("user", "system", "ipython", "tool")
_HARMONY_SPEAKERS = ("user", "system", "developer", "functions.{_}")

# Rows that count for each format whose name starts with one of the words of the key.
_EXTRA_ROWS = {
    "hermes qwen seed minicpm lfm2 internlm2 longcat dots": (_CHATML,),
    "hermes": (Syntax(section=("<tools>", "</tools>")),),
    "glm chatglm3": (
        Syntax(turns=("<|assistant|>",), others=("<|user|>", "<|system|>", "<|observation|>")),
    ),
    "iquest": (Syntax(section=("<iquest_tool_call>", "</iquest_tool_call>")),),
    "k2-horizon": (
        Syntax(
            argument=(
                "<ifm|arg_key>{key}</ifm|arg_key><ifm|arg_type>{_}</ifm|arg_type><ifm|arg_value>",
                "</ifm|arg_value>",
            ),
        ),
        Syntax(reasoning=("<ifm|think_fast>", "</ifm|think_fast>"), prompted=True),
        Syntax(reasoning=("<ifm|think_faster>", "</ifm|think_faster>"), prompted=True),
    ),
    "anthropic": (
        Syntax(call=("<invoke><tool_name>{name}</tool_name>", "</invoke>")),
        Syntax(call=("<invoke><name>{name}</name>", "</invoke>")),
    ),
    "minimax-m2": (Syntax(section=("[TOOL_CALL]", "[/TOOL_CALL]")),),
    "minicpm": (
        Syntax(
            call=('<functionname="{name}">', "</function>"),
            argument=('<paramname="{key}">', "</param>"),
            cdata=True,
            reasoning=("<|thought_start|>", "<|thought_end|>"),
        ),
    ),
    "deepseek step3": (
        Syntax(turns=("<｜Assistant｜>",), others=("<｜User｜>", "<｜begin▁of▁sentence｜>")),
    ),
    "kimi-k2": (Syntax(reasoning=("◁think▷", "◁/think▷"), prompted=True),),
    # When the prompt has opened the answer.
    "kimi-k3": (Syntax(ends=("<|close|>response<|sep|><|close|>message<|sep|>",)),),
    "mistral": (
        Syntax(call=("[TOOL_CALLS]{name}[ARGS]",)),
        Syntax(call=("[TOOL_CALLS]{name}[CALL_ID]{_}[ARGS]",)),
    ),
    "internlm2": (Syntax(call=("<|action_start|><|interpreter|>", "<|action_end|>"), body="code"),),
    "llama3 pythonic phi4-mini": (
        Syntax(
            section=("<|python_start|>", "<|python_end|>"),
            call=("<|python_tag|>",),
            body="code",
            turns=("<|start_header_id|>assistant<|end_header_id|>",),
            others=(
                *(f"<|start_header_id|>{who}<|end_header_id|>" for who in _LLAMA_SPEAKERS),
                "<|begin_of_text|>",
            ),
        ),
    ),
    "harmony": (
        Syntax(
            call=("<|channel|>commentary to={name}{_}<|message|>", "<|call|>", "<|end|>"),
            body="text",
            answer=("<|channel|>final{_}<|message|>", "<|end|>"),
            turns=("<|channel|>commentary to=assistant",),
            others=tuple(f"<|start|>{who}<|message|>" for who in _HARMONY_SPEAKERS),
        ),
        Syntax(
            call=("<|channel|>analysis to={name}{_}<|message|>", "<|call|>", "<|end|>"),
            body="text",
            reasoning=("<|channel|>commentary<|message|>", "<|end|>"),
            public=True,
        ),
    ),
    "harmony muse": (
        Syntax(
            call=("to={name}{_}<|message|>", "<|call|>", "<|eom|>", "<|end|>"),
            body="text",
            answer=("to=user<|message|>", "<|eom|>"),
            turns=("<|start|>assistant",),
        ),
    ),
    "muse": (
        Syntax(
            section=("<function_calls>", "</function_calls>"),
            call=('<invoke name="{name}"{_}>', "</invoke>"),
            reasoning=("to=commentary<|message|>", "<|eom|>"),
            public=True,
        ),
    ),
    # The second is for a server that ends the reasoning before the channel's name.
    "gemma4": (
        Syntax(section=("<|tool_call>", "<tool_call|>")),
        Syntax(reasoning=("<|channel>", "<channel|>thought\n", "<channel|>"), prompted=True),
    ),
    "functiongemma": (
        Syntax(
            section=("<start_function_call>", "<end_function_call>"),
            turns=("<start_of_turn>model",),
            others=("<start_of_turn>user", "<bos>"),
        ),
    ),
    "cohere": (Syntax(answer=("<|START_TEXT|>", "<|END_TEXT|>")),),
    "inkling": (
        Syntax(
            section=("<|content_invoke_tool_json|>", "<|end_message|>"),
            turns=("<|message_model|>",),
        ),
    ),
    "gigachat-3": (Syntax(turns=("<|message_sep|>",)),),
    "granite": (
        Syntax(
            section=("<|tool_call|>", "<|/tool_call|>"),
            call=("<function_call>",),
            reasoning=("Here is my thought process:", *_GRANITE_CLOSERS),
        ),
        Syntax(reasoning=("Here's my thought process:", *_GRANITE_CLOSERS)),
    ),
    "solar-open": (Syntax(turns=("<|begin|>assistant",)),),
    "langchain-xml": (
        Syntax(call=("<tool>{name}</tool><tool_input>", "</tool_input>"), body="text"),
        Syntax(section=("<tool>", "</tool>"), call=("<tool>{name}</tool>",)),
    ),
    "tool-code": (Syntax(call=("<tool_code>", "</tool_code>"), body="code"),),
}
# Tags that prompts ask for, but no whole format: Search-R1's, MINT's, smolagents' and DB-GPT's.
_LOOSE_ROWS = (
    Syntax(answer=("<answer>", "</answer>"), observation=("<information>", "</information>")),
    Syntax(
        code=("<execute>", "</execute>"),
        reasoning=("<thought>", "</thought>"),
        answer=("<solution>", "</solution>"),
    ),
    Syntax(code=("<code>", "</code>"), ends=("<end_code>", "<end_action>")),
    Syntax(reasoning=("``````vis-thinking", "``````")),
    Syntax(
        section=("<tool_use>", "</tool_use>"),
        call=("<tool_use><name>{name}</name><arguments>", "</arguments>"),
        reasoning=("<reasoning>", "</reasoning>"),
        observation=("<tool_result>", "</tool_result>"),
    ),
    Syntax(
        section=("<function>", "</function>", "</function_call>"),
        call=("<function><name>{name}</name>", "</function>"),
        reasoning=("<scratchpad>", "</scratchpad>"),
    ),
    Syntax(section=("<action>", "</action>"), body="command"),
)


def is_labelled(format: Format | None) -> bool:
    """Whether replies are read with a dialect's labels."""
    return format is None or format in (LINES, JSON_STEPS)


def rows_for(format: Format | None) -> list[Syntax]:
    """The rows of one format, or with None of all. Of two with a delimiter, the first counts."""
    if format is None:
        return [*(row for family in FAMILIES for row in rows_for(family)), *_LOOSE_ROWS]
    if is_labelled(format):  # any model may write these, and end with its own token
        ends = tuple(end for family in FAMILIES for end in family.ends)
        return [_THINK_ROW._replace(ends=ends), _CHATML]
    is_built_in = NAMED_FORMATS.get(format.name) == format
    extras = (
        rows for names, rows in _EXTRA_ROWS.items() if format.name.startswith(tuple(names.split()))
    )
    rows = [*(row for rows in extras for row in rows if is_built_in), *rows_of(format)]
    return rows if format.reasoning else [*rows, _THINK_ROW]
