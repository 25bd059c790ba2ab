"""The built-in formats, one for each way in which a model family writes a step. Data only.

Where two share a delimiter and no format is named, the first says how its body is read.
"""

from dataclasses import replace

from .format import NAMED_FORMATS, Format

_THINK = "<think>$text</think>"
MINIMAX_SEPARATOR = _M3 = "]<]minimax[>["

_HERMES = Format(
    "hermes",
    call="<tool_call>\n$object\n</tool_call>",
    between="\n",
    reasoning="<think>\n$text\n</think>\n\n",
    observation="<tool_response>\n$text\n</tool_response>",
    ends=("<|im_end|>", "<|endoftext|>"),
)
_QWEN3_CODER = replace(
    _HERMES,
    name="qwen3-coder",
    call="<tool_call>\n<function=$name>\n$arguments</function>\n</tool_call>",
    argument="<parameter=$key>\n$value\n</parameter>\n",
    null="None",
)
_GLM = Format(
    "glm",
    call="<tool_call>$name$arguments</tool_call>",
    argument="<arg_key>$key</arg_key><arg_value>$value</arg_value>",
    reasoning=_THINK,
    observation="<|observation|>$text",
    ends=("<|user|>", "<|endoftext|>"),
)
_GLM_45 = replace(
    _GLM,
    name="glm-4.5",
    call="<tool_call>$name\n$arguments</tool_call>",
    argument="<arg_key>$key</arg_key>\n<arg_value>$value</arg_value>\n",
    between="\n",
)
_ANTHROPIC = Format(
    "anthropic",
    calls="<function_calls>\n$calls\n</function_calls>",
    call='<invoke name="$name">\n$arguments</invoke>',
    argument='<parameter name="$key">$value</parameter>\n',
    between="\n",
    reasoning="<thinking>$text</thinking>",
    thinking=False,
    observation="<function_results>\n$text\n</function_results>",
)
_DEEPSEEK_V3 = Format(
    "deepseek-v3",
    calls="<｜tool▁calls▁begin｜>$calls<｜tool▁calls▁end｜>",
    call="<｜tool▁call▁begin｜>function<｜tool▁sep｜>$name\n```json\n$arguments\n```"
    "<｜tool▁call▁end｜>",
    between="\n",
    reasoning=_THINK,
    observation="<｜tool▁outputs▁begin｜>$text<｜tool▁outputs▁end｜>",
    ends=("<｜end▁of▁sentence｜>", "<｜User｜>"),
)
_MISTRAL = Format(
    "mistral",
    call="[TOOL_CALLS]$name[ARGS]$arguments",
    reasoning="[THINK]$text[/THINK]",
    observation="[TOOL_RESULTS]$text[/TOOL_RESULTS]",
    ends=("</s>",),
)
_LLAMA3 = Format(
    "llama3",
    call="$object",
    keys=("name", "parameters"),
    between="; ",
    ends=("<|eot_id|>", "<|eom_id|>", "<|end_of_text|>", "<|eot|>", "<|eom|>"),
)
_PYTHONIC = replace(
    _LLAMA3,
    name="pythonic",
    calls="[$calls]",
    call="$name($arguments)",
    between=", ",
    values="python",
)
_GEMMA4 = Format(
    "gemma4",
    call="<|tool_call>call:$name$arguments<tool_call|>",
    quote='<|"|>',
    reasoning="<|channel>thought\n$text\n<channel|>",
    observation="<|tool_response>$text<tool_response|>",
    ends=("<turn|>", "<eos>"),
)
_HEADER = "<|start|>assistant"
HARMONY = Format(
    "harmony",
    call="<|channel|>commentary to=functions.$name <|constrain|>json<|message|>$arguments<|call|>",
    between=_HEADER,
    reasoning=f"<|channel|>analysis<|message|>$text<|end|>{_HEADER}",
    thinking=False,
    answer="<|channel|>final<|message|>$text",
    observation="<|start|>functions.$text",
    ends=("<|end|>", "<|return|>", "<|call|>"),
)
_K2_HORIZON = Format(
    "k2-horizon",
    calls="<ifm|tool_calls>\n$calls\n</ifm|tool_calls>",
    call="<ifm|tool_call>$name\n$arguments</ifm|tool_call>",
    argument="<ifm|arg_key>$key</ifm|arg_key>\n<ifm|arg_value>$value</ifm|arg_value>\n",
    between="\n",
    reasoning="<ifm|think>$text</ifm|think>",
    ends=("<|ifm|im_end|>",),
)


def _dsml(name: str, section: str, mark: str = "｜DSML｜") -> Format:
    return replace(
        _DEEPSEEK_V3,
        name=name,
        calls=f"<{mark}{section}>\n$calls\n</{mark}{section}>",
        call=f'<{mark}invoke name="$name">\n$arguments</{mark}invoke>',
        argument=f'<{mark}parameter name="$key" string="$type">$value</{mark}parameter>\n',
        types=("true", "false"),
        observation=_ANTHROPIC.observation,
    )


def _json_list(name: str, opener: str, closer: str = "") -> Format:
    return Format(name, calls=f"{opener}[$calls]{closer}", call="$object", between=", ")


def _like_hermes(name: str, opener: str, closer: str) -> Format:
    return replace(_HERMES, name=name, call=f"{opener}$object{closer}")


# A parser fills these two with its dialect's labels.
LINES = Format(
    "lines",
    call="Action: $name\nAction Input: $arguments",
    between="\n",
    reasoning=_THINK,
    thought="Thought: $text\n",
    answer="Final Answer: $text",
    observation="Observation: $text",
)
JSON_STEPS = replace(
    LINES, name="json", call="```json\n$object\n```", keys=("action", "action_input")
)

FAMILIES = (
    _HERMES,
    _QWEN3_CODER,
    Format(
        "seed-oss",
        call="<seed:tool_call>\n<function=$name>\n$arguments</function>\n</seed:tool_call>",
        argument="<parameter=$key>$value</parameter>\n",
        between="\n",
        values="python",
        null="None",
        reasoning="<seed:think>$text</seed:think>",
        ends=("<seed:eos>",),
    ),
    _GLM,
    _GLM_45,
    replace(_GLM, name="glm-4", call="$name\n$arguments", argument="", between="\n"),
    replace(
        _GLM,
        name="chatglm3",
        call="$name\n```python\ntool_call($arguments)\n```",
        argument="",
        between="\n",
        values="python",
    ),
    replace(
        _GLM_45,
        name="hunyuan",
        calls="<tool_calls>\n$calls\n</tool_calls>",
        call="<tool_call>$name<tool_sep>\n$arguments</tool_call>",
        observation=_HERMES.observation,
    ),
    replace(_GLM, name="iquest", call="<iquest_tool_call>$name$arguments</iquest_tool_call>"),
    _K2_HORIZON,
    replace(
        _K2_HORIZON,
        name="k2-horizon-json",
        call="<ifm|tool_call>$object</ifm|tool_call>",
        argument="",
    ),
    _ANTHROPIC,
    replace(
        _HERMES, name="minimax-m1", calls="<tool_calls>\n$calls\n</tool_calls>", call="$object"
    ),
    replace(
        _ANTHROPIC,
        name="minimax-m2",
        calls="<minimax:tool_call>\n$calls\n</minimax:tool_call>",
        reasoning=_HERMES.reasoning,
        thinking=None,
        observation="",
        ends=("[e~[",),
    ),
    Format(
        "minimax-m3",
        calls=f"{_M3}<tool_call>\n$calls\n{_M3}</tool_call>",
        call=f'{_M3}<invoke name="$name">$arguments{_M3}</invoke>',
        argument=f"{_M3}<$key>$value{_M3}</$key>",
        between="\n",
        values="nested",
        reasoning="<mm:think>$text</mm:think>",
        ends=("[e~[",),
    ),
    replace(
        _HERMES,
        name="minicpm",
        call='<function name="$name">$arguments</function>',
        argument='<param name="$key">$value</param>',
        values="python",
        null="None",
        cdata=True,
    ),
    replace(
        _PYTHONIC,
        name="lfm2",
        calls="<|tool_call_start|>[$calls]<|tool_call_end|>",
        reasoning=_THINK,
        ends=_HERMES.ends,
    ),
    _DEEPSEEK_V3,
    replace(
        _DEEPSEEK_V3,
        name="deepseek-v3.1",
        call="<｜tool▁call▁begin｜>$name<｜tool▁sep｜>$arguments<｜tool▁call▁end｜>",
        between="",
        observation="<｜tool▁output▁begin｜>$text<｜tool▁output▁end｜>",
    ),
    _dsml("deepseek-v3.2", "function_calls"),
    _dsml("deepseek-v4", "tool_calls"),
    _dsml("deepseek-v4.1", "calls", "｜DSML｜ "),
    _dsml("gigachat-3.5", "tool_calls", "｜GCML｜"),
    replace(
        _DEEPSEEK_V3,
        name="step3",
        call='<｜tool_call_begin｜>function<｜tool_sep｜>\n<steptml:invoke name="$name">\n'
        "$arguments</steptml:invoke>\n<｜tool_call_end｜>",
        argument='<steptml:parameter name="$key">$value</steptml:parameter>\n',
    ),
    Format(
        "kimi-k2",
        calls="<|tool_calls_section_begin|>$calls<|tool_calls_section_end|>",
        call="<|tool_call_begin|>functions.$name:$index<|tool_call_argument_begin|>$arguments"
        "<|tool_call_end|>",
        reasoning=_THINK,
        ends=("<|im_end|>",),
    ),
    Format(
        "kimi-k3",
        calls="<|open|>tools<|sep|>$calls<|close|>tools<|sep|>",
        call='<|open|>call tool="$name" index="$index"<|sep|>$arguments<|close|>call<|sep|>',
        argument='<|open|>argument key="$key" type="$type"<|sep|>$value<|close|>argument<|sep|>',
        first_index=1,
        reasoning="<|open|>think<|sep|>$text<|close|>think<|sep|>",
        answer="<|open|>response<|sep|>$text<|close|>response<|sep|>",
        ends=("<|close|>message<|sep|>", "<|end_of_msg|>"),
    ),
    replace(
        _like_hermes("internlm2", "<|action_start|><|plugin|>\n", "<|action_end|>"),
        keys=_LLAMA3.keys,
    ),
    _MISTRAL,
    replace(_MISTRAL, name="mistral-v11", call="[TOOL_CALLS]$name[CALL_ID]$id[ARGS]$arguments"),
    replace(
        _MISTRAL, name="mistral-v3", calls="[TOOL_CALLS][$calls]", call="$object", between=", "
    ),
    _LLAMA3,
    replace(_LLAMA3, name="llama3-tags", call="<function=$name>$arguments</function>", between=""),
    _PYTHONIC,
    HARMONY,
    Format(
        "muse",
        call=' to=$name<|message|><atem:function_calls>\n<atem:invoke name="$name">\n$arguments'
        "</atem:invoke>\n</atem:function_calls>",
        argument='<atem:parameter name="$key">$value</atem:parameter>\n',
        between=f"<|eom|>{_HEADER}",
        reasoning=f" to=self<|message|>$text<|eom|>{_HEADER}",
        thinking=False,
        answer=" to=user<|message|>$text",
        ends=("<|eot|>",),
    ),
    _GEMMA4,
    replace(
        _GEMMA4,
        name="functiongemma",
        call="<start_function_call>call:$name$arguments<end_function_call>",
        quote="<escape>",
        reasoning="",
        observation="<start_function_response>$text<end_function_response>",
        ends=("<end_of_turn>",),
    ),
    replace(
        _json_list("cohere", "<|START_ACTION|>", "<|END_ACTION|>"),
        keys=("tool_name", "parameters"),
        reasoning="<|START_THINKING|>$text<|END_THINKING|>",
        answer="<|START_RESPONSE|>$text<|END_RESPONSE|>",
        observation="<|START_TOOL_RESULT|>$text<|END_TOOL_RESULT|>",
        ends=("<|END_OF_TURN_TOKEN|>",),
    ),
    replace(
        _json_list("apertus", "<|tools_prefix|>", "<|tools_suffix|>"),
        keys=(),
        reasoning="<|inner_prefix|>$text<|inner_suffix|>",
        ends=("<|assistant_end|>",),
    ),
    replace(
        _json_list("apriel", "<tool_calls>", "</tool_calls>"),
        reasoning="Here are my reasoning steps:\n$text\n[BEGIN FINAL RESPONSE]\n",
        ends=("[END FINAL RESPONSE]", "<|end|>"),
    ),
    replace(
        _like_hermes("longcat", "<longcat_tool_call>\n", "\n</longcat_tool_call>"),
        reasoning="<longcat_think>$text</longcat_think>",
    ),
    _like_hermes("dots", "<dots_function_call>\n", "\n</dots_function_call>"),
    Format(
        "inkling",
        call="<|message_model|>$name<|content_invoke_tool_json|>$object<|end_message|>",
        keys=("name", "args"),
        reasoning="<|content_thinking|>$text<|end_message|>",
        thinking=False,
        answer="<|content_text|>$text<|end_message|>",
        ends=("<|content_model_end_sampling|>",),
    ),
    replace(_json_list("phi4-mini", "functools"), ends=("<|end|>", "<|eot_id|>")),
    replace(_json_list("nemotron", "<TOOLCALL>", "</TOOLCALL>"), reasoning=_THINK),
    Format("gigachat-3", call="function call<|role_sep|>\n$object", between="\n"),
    Format("gigachat-3.1", call="<|function_call|>$object"),
    replace(_json_list("granite", "<|tool_call|>"), reasoning=_THINK, ends=("<|end_of_text|>",)),
    Format(
        "solar-open",
        calls="<|tool_calls|>$calls",
        call="<|tool_call:begin|>$id<|tool_call:name|>$name<|tool_call:args|>$arguments"
        "<|tool_call:end|>",
        reasoning="<|think|>$text<|end|>",
        thinking=False,
        answer="<|content|>$text<|end|>",
        ends=("<|calls|>", "<|flush|>"),
    ),
    # What prompts ask for, rather than what a model is trained on.
    Format(
        "dspy",
        calls="$calls\n\n[[ ## completed ## ]]",
        call="[[ ## next_tool_name ## ]]\n$name\n\n[[ ## next_tool_args ## ]]\n$arguments",
        between="\n\n",
        reasoning=_THINK,
        thought="[[ ## next_thought ## ]]\n$text\n\n",
        answer="[[ ## answer ## ]]\n$text\n\n[[ ## completed ## ]]",
        observation="[[ ## observation ## ]]\n$text",
    ),
    Format(
        "langchain-xml",
        call="<tool>$name</tool><tool_input>$arguments</tool_input>",
        between="\n",
        reasoning=_THINK,
        answer="<final_answer>$text</final_answer>",
        observation="<observation>$text</observation>",
    ),
    replace(
        _HERMES,
        name="tool-code",
        call="<tool_code>print(default_api.$name($arguments))</tool_code>",
        values="python",
    ),
)
QWEN_AGENT = Format(
    "qwen-agent",
    call="✿FUNCTION✿: $name\n✿ARGS✿: $arguments",
    between="\n",
    reasoning=_THINK,
    observation="✿RESULT✿: $text",
    ends=_HERMES.ends,
)
NAMED_FORMATS.update({one.name: one for one in (LINES, JSON_STEPS, *FAMILIES, QWEN_AGENT)})
