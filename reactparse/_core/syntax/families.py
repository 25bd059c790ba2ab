"""The delimiters that each model family is trained on, one row for each syntax. Data only.

The lexer derives everything else from these rows: what it looks for, which closer ends what, what
a stream holds back, and what the shortcut declines.

A delimiter is literal text, but for `{name}` (the tool), `{key}` (an argument's name) and `{_}`
(an id or attributes, which are passed over). The lexer allows for what hosts do to tokens: other
bars, `_` for `▁`, spaces between tokens, either quote or none, and a namespace before or after
the name of an XML tag (`<seed:think>`, `<｜DSML｜invoke`, `<tool_call:opensource>`). A delimiter
that starts with a letter counts only at the start of a line, or right after another one.

A delimiter starts with literal text, and a `{name}` or `{key}` ends at an ASCII bracket or quote.
A space in it may be left out. Syntaxes mix: any row's `argument` is read in any row's call.
"""

Delimiters = tuple[str, ...]


class Syntax:
    """One row. Each of these is an opener, then the closers that may end it:

    section      around one or several calls
    call         around one call; with no `{name}`, the body is a JSON step or `name(…)`
    argument     around one argument's raw text; without it, arguments are a JSON object
    reasoning    around text that decides nothing
    answer       around the answer
    observation  around what a tool returned
    code         around code for the default tool

    turns        headers of the model's own turn
    others       headers of any other speaker's turn; only a log is read by them
    ends         tokens after which the model is no longer speaking
    quote        a token that stands for a quotation mark in JSON, around raw text
    body         for a call whose body may be something else: "text" (raw, up to the closer),
                 "code" (for the model's own interpreter), "command" (for the default tool) or
                 "keyed" (`{"name": {arguments}}`)
    framed       whether a line break on each side of an argument is framing
    cdata        whether an argument may be in `<![CDATA[…]]>`
    prompted     whether the prompt may hold the opener of reasoning, so that a lone closer counts
    public       whether what stands in `reasoning` is meant for the user, and only decides nothing
    """

    def __init__(
        self,
        name: str,
        *,
        section: Delimiters = (),
        call: Delimiters = (),
        argument: Delimiters = (),
        reasoning: Delimiters = (),
        answer: Delimiters = (),
        observation: Delimiters = (),
        code: Delimiters = (),
        turns: Delimiters = (),
        others: Delimiters = (),
        ends: Delimiters = (),
        quote: str = "",
        body: str = "",
        framed: bool = False,
        cdata: bool = False,
        prompted: bool = False,
        public: bool = False,
    ) -> None:
        self.name, self.section, self.call, self.argument = name, section, call, argument
        self.reasoning, self.answer, self.observation = reasoning, answer, observation
        self.code, self.turns, self.ends, self.quote, self.body = code, turns, ends, quote, body
        self.framed, self.cdata, self.prompted, self.public = framed, cdata, prompted, public
        self.others = others
        pairs = section + call + argument + reasoning + answer + observation + code
        self.delimiters = pairs + turns + ends


_M3 = "]<]minimax[>["
SEPARATORS = (_M3,)  # tokens that mean nothing by themselves

# Where two rows share a delimiter, the first says how its body is read.
FAMILIES = (
    Syntax(
        "Hermes, Qwen",
        call=("<tool_call>", "</tool_call>"),
        reasoning=("<think>", "</think>", "</thinking>"),
        prompted=True,
        observation=("<tool_response>", "</tool_response>"),
        turns=("<|im_start|>assistant", "<|im_start|>"),
        others=("<|im_start|>user", "<|im_start|>system", "<|im_start|>tool"),
        ends=("<|im_end|>", "<|im_start|>user", "<|im_start|>system", "<|endoftext|>"),
    ),
    Syntax(
        "Qwen3-Coder, Seed, Llama",
        call=('<function="{name}">', "</function>"),
        argument=('<parameter="{key}">', "</parameter>"),
        framed=True,
    ),
    Syntax(
        "GLM",
        call=("<tool_call>{name}", "</tool_call>"),
        argument=("<arg_key>{key}</arg_key><arg_value>", "</arg_value>"),
        observation=("<|observation|>",),
        turns=("<|assistant|>",),
        others=("<|user|>", "<|system|>", "<|observation|>"),
        ends=("<|user|>",),
    ),
    Syntax(
        "Hunyuan",
        section=("<tool_calls>", "</tool_calls>"),
        call=("<tool_call>{name}<tool_sep>", "</tool_call>"),
    ),
    Syntax(
        "IQuest Q1",
        section=("<iquest_tool_call>", "</iquest_tool_call>"),
        call=("<iquest_tool_call>{name}", "</iquest_tool_call>"),
    ),
    Syntax(
        "K2 Horizon",
        section=("<ifm|tool_calls>", "</ifm|tool_calls>"),
        call=("<ifm|tool_call>{name}", "</ifm|tool_call>"),
        argument=("<ifm|arg_key>{key}</ifm|arg_key><ifm|arg_value>", "</ifm|arg_value>"),
        reasoning=("<ifm|think>", "</ifm|think>"),
        prompted=True,
        ends=("<|ifm|im_end|>",),
    ),
    Syntax(
        "K2 Horizon",
        call=("<ifm|tool_call>", "</ifm|tool_call>"),
        argument=(
            "<ifm|arg_key>{key}</ifm|arg_key><ifm|arg_type>{_}</ifm|arg_type><ifm|arg_value>",
            "</ifm|arg_value>",
        ),
    ),
    Syntax("K2 Horizon", reasoning=("<ifm|think_fast>", "</ifm|think_fast>"), prompted=True),
    Syntax("K2 Horizon", reasoning=("<ifm|think_faster>", "</ifm|think_faster>"), prompted=True),
    Syntax(
        "Anthropic style, MiniMax M2, DeepSeek DSML",
        section=("<function_calls>", "</function_calls>"),
        call=('<invoke name="{name}"{_}>', "</invoke>", "</｜DSML｜>"),
        argument=('<parameter name="{key}"{_}>', "</parameter>", "</｜DSML｜>"),
        reasoning=("<thinking>", "</thinking>", "</think>"),
        observation=("<function_results>", "</function_results>"),
        ends=("[e~[",),
    ),
    Syntax("DeepSeek V4.1", section=("<｜DSML｜ calls>", "</｜DSML｜ calls>")),
    Syntax(
        "GigaChat 3.5",
        section=("<｜GCML｜tool_calls>", "</｜GCML｜tool_calls>"),
        call=('<｜GCML｜invoke name="{name}">', "</｜GCML｜invoke>"),
        argument=('<｜GCML｜parameter name="{key}"{_}>', "</｜GCML｜parameter>"),
    ),
    Syntax("Anthropic style", call=("<invoke><tool_name>{name}</tool_name>", "</invoke>")),
    Syntax("Anthropic style", call=("<invoke><name>{name}</name>", "</invoke>")),
    Syntax("MiniMax M2, with no tools declared", section=("[TOOL_CALL]", "[/TOOL_CALL]")),
    Syntax("dots", section=("<dots_function_call>", "</dots_function_call>")),
    Syntax(
        "MiniMax M3",
        section=(f"{_M3}<tool_call>", f"{_M3}</tool_call>"),
        call=(f'{_M3}<invoke name="{{name}}">', f"{_M3}</invoke>"),
        argument=(f"{_M3}<{{key}}>", f"{_M3}</{{key}}>"),
    ),
    Syntax(
        "MiniCPM",
        call=('<function name="{name}">', "</function>"),
        argument=('<param name="{key}">', "</param>"),
        cdata=True,
        reasoning=("<|thought_start|>", "<|thought_end|>"),
    ),
    Syntax(
        "MiniCPM, with its spaces lost",
        call=('<functionname="{name}">', "</function>"),
        argument=('<paramname="{key}">', "</param>"),
        cdata=True,
    ),
    Syntax("MiniCPM3, LFM2", section=("<|tool_call_start|>", "<|tool_call_end|>")),
    Syntax(
        "DeepSeek V3, R1",
        section=("<｜tool▁calls▁begin｜>", "<｜tool▁calls▁end｜>"),
        call=("<｜tool▁call▁begin｜>function<｜tool▁sep｜>{name}", "<｜tool▁call▁end｜>"),
        observation=("<｜tool▁outputs▁begin｜>", "<｜tool▁outputs▁end｜>"),
        turns=("<｜Assistant｜>",),
        others=("<｜User｜>", "<｜begin▁of▁sentence｜>"),
        ends=("<｜end▁of▁sentence｜>", "<｜User｜>"),
    ),
    Syntax(
        "DeepSeek V3.1",
        call=("<｜tool▁call▁begin｜>{name}<｜tool▁sep｜>", "<｜tool▁call▁end｜>"),
        observation=("<｜tool▁output▁begin｜>", "<｜tool▁output▁end｜>"),
    ),
    Syntax(
        "Step 3", section=("<｜tool_call_begin｜>function<｜tool_sep｜>", "<｜tool_call_end｜>")
    ),
    Syntax(
        "Kimi K2",
        section=("<|tool_calls_section_begin|>", "<|tool_calls_section_end|>"),
        call=("<|tool_call_begin|>{name}<|tool_call_argument_begin|>", "<|tool_call_end|>"),
        reasoning=("◁think▷", "◁/think▷"),
        prompted=True,
    ),
    Syntax(
        "Kimi K3",
        section=("<|open|>tools<|sep|>", "<|close|>tools<|sep|>"),
        call=('<|open|>call tool="{name}"{_}<|sep|>', "<|close|>call<|sep|>"),
        argument=('<|open|>argument key="{key}"{_}<|sep|>', "<|close|>argument<|sep|>"),
        reasoning=("<|open|>think<|sep|>", "<|close|>think<|sep|>"),
        prompted=True,
        answer=("<|open|>response<|sep|>", "<|close|>response<|sep|>"),
        ends=("<|close|>message<|sep|>", "<|end_of_msg|>"),
    ),
    Syntax(
        "Kimi K3, when the prompt opens the answer",
        ends=("<|close|>response<|sep|><|close|>message<|sep|>",),
    ),
    Syntax("InternLM2", call=("<|action_start|><|plugin|>", "<|action_end|>")),
    Syntax("InternLM2", call=("<|action_start|><|interpreter|>", "<|action_end|>"), body="code"),
    Syntax(
        "Mistral",
        section=("[TOOL_CALLS]",),
        call=("[TOOL_CALLS]{name}[ARGS]",),
        reasoning=("[THINK]", "[/THINK]"),
        prompted=True,
        observation=("[TOOL_RESULTS]", "[/TOOL_RESULTS]"),
        ends=("</s>",),
    ),
    Syntax("Mistral", call=("[TOOL_CALLS]{name}[CALL_ID]{_}[ARGS]",)),
    Syntax(
        "Llama",
        section=("<|python_start|>", "<|python_end|>"),
        call=("<|python_tag|>",),
        body="code",
        turns=("<|start_header_id|>assistant<|end_header_id|>",),
        others=(
            *(
                f"<|start_header_id|>{who}<|end_header_id|>"
                for who in ("user", "system", "ipython")
            ),
            *("<|start_header_id|>tool<|end_header_id|>", "<|begin_of_text|>"),
        ),
        ends=("<|eot_id|>", "<|eom_id|>", "<|eot|>", "<|eom|>", "<|end_of_text|>"),
    ),
    Syntax(
        "gpt-oss (harmony)",
        call=("<|channel|>commentary to={name}{_}<|message|>", "<|call|>"),
        body="text",
        reasoning=("<|channel|>analysis<|message|>", "<|end|>"),
        answer=("<|channel|>final{_}<|message|>", "<|end|>"),
        observation=("<|start|>functions.",),
        turns=("<|start|>assistant", "<|channel|>commentary to=assistant"),
        others=tuple(
            f"<|start|>{role}<|message|>"
            for role in ("user", "system", "developer", "functions.{_}")
        ),
        ends=("<|end|>", "<|return|>", "<|call|>"),
    ),
    Syntax(
        "gpt-oss (harmony)",
        call=("<|channel|>analysis to={name}{_}<|message|>", "<|call|>"),
        body="text",
        reasoning=("<|channel|>commentary<|message|>", "<|end|>"),
        public=True,
    ),
    Syntax(
        "Muse, and gpt-oss with the recipient first",
        call=("to={name}{_}<|message|>", "<|call|>", "<|eom|>"),
        body="text",
        reasoning=("to=self<|message|>", "<|eom|>"),
        answer=("to=user<|message|>", "<|eom|>"),
    ),
    Syntax(
        "Gemma 4",
        section=("<|tool_call>", "<tool_call|>"),
        call=("<|tool_call>call:{name}", "<tool_call|>"),
        quote='<|"|>',
        reasoning=("<|channel>thought", "<channel|>"),
        prompted=True,
        observation=("<|tool_response>", "<tool_response|>"),
        ends=("<turn|>", "<eos>"),
    ),
    Syntax(
        "Gemma 4, when a server ends its reasoning before the channel's name",
        reasoning=("<|channel>", "<channel|>thought\n", "<channel|>"),
        prompted=True,
    ),
    Syntax(
        "FunctionGemma",
        section=("<start_function_call>", "<end_function_call>"),
        call=("<start_function_call>call:{name}", "<end_function_call>"),
        quote="<escape>",
        observation=("<start_function_response>", "<end_function_response>"),
        turns=("<start_of_turn>model",),
        others=("<start_of_turn>user", "<bos>"),
        ends=("<end_of_turn>",),
    ),
    Syntax(
        "Cohere",
        section=("<|START_ACTION|>", "<|END_ACTION|>"),
        reasoning=("<|START_THINKING|>", "<|END_THINKING|>"),
        prompted=True,
        answer=("<|START_RESPONSE|>", "<|END_RESPONSE|>"),
        observation=("<|START_TOOL_RESULT|>", "<|END_TOOL_RESULT|>"),
        ends=("<|END_OF_TURN_TOKEN|>",),
    ),
    Syntax("Cohere", answer=("<|START_TEXT|>", "<|END_TEXT|>")),
    Syntax(
        "Apertus",
        call=("<|tools_prefix|>", "<|tools_suffix|>"),
        body="keyed",
        reasoning=("<|inner_prefix|>", "<|inner_suffix|>"),
        prompted=True,
        ends=("<|assistant_end|>",),
    ),
    Syntax(
        "LongCat",
        call=("<longcat_tool_call>", "</longcat_tool_call>"),
        reasoning=("<longcat_think>", "</longcat_think>"),
        prompted=True,
    ),
    Syntax(
        "Inkling",
        section=("<|content_invoke_tool_json|>", "<|end_message|>"),
        reasoning=("<|content_thinking|>", "<|end_message|>"),
        answer=("<|content_text|>", "<|end_message|>"),
        turns=("<|message_model|>",),
        ends=("<|content_model_end_sampling|>",),
    ),
    Syntax(
        "Inkling",
        section=("<|message_model|>{_}<|content_invoke_tool_json|>", "<|end_message|>"),
    ),
    Syntax("Phi-4-mini, FireFunction", section=("functools[",)),
    Syntax("Nemotron", section=("<TOOLCALL>", "</TOOLCALL>")),
    Syntax("GigaChat 3", section=("function call<|role_sep|>",), turns=("<|message_sep|>",)),
    Syntax("GigaChat 3", section=("<|function_call|>",)),
    Syntax(
        "Granite",
        section=("<|tool_call|>", "<|/tool_call|>"),
        call=("<function_call>",),
        reasoning=("Here is my thought process:", "Here is my response:", "Here's my response:"),
    ),
    Syntax(
        "Granite",
        reasoning=("Here's my thought process:", "Here is my response:", "Here's my response:"),
    ),
    Syntax(
        "Apriel",
        reasoning=("Here are my reasoning steps:", "[BEGIN FINAL RESPONSE]"),
        prompted=True,
        ends=("[END FINAL RESPONSE]",),
    ),
    Syntax("DB-GPT", reasoning=("``````vis-thinking", "``````")),
    # What prompts ask for, rather than what a model is trained on.
    Syntax(
        "LangChain's XML agent",
        call=("<tool>{name}</tool><tool_input>", "</tool_input>"),
        body="text",
        answer=("<final_answer>", "</final_answer>"),
        observation=("<observation>", "</observation>"),
    ),
    Syntax("LangChain's XML agent", section=("<tool>", "</tool>"), call=("<tool>{name}</tool>",)),
    Syntax(
        "Search-R1",
        answer=("<answer>", "</answer>"),
        observation=("<information>", "</information>"),
    ),
    Syntax(
        "MINT",
        code=("<execute>", "</execute>"),
        reasoning=("<thought>", "</thought>"),
        answer=("<solution>", "</solution>"),
    ),
    Syntax("Gemini, when prompted", call=("<tool_code>", "</tool_code>"), body="code"),
    Syntax("smolagents", code=("<code>", "</code>"), ends=("<end_code>", "<end_action>")),
    Syntax(
        "prompted XML",
        section=("<tool_use>", "</tool_use>"),
        call=("<tool_use><name>{name}</name><arguments>", "</arguments>"),
        reasoning=("<reasoning>", "</reasoning>"),
        observation=("<tool_result>", "</tool_result>"),
    ),
    Syntax(
        "prompted XML",
        section=("<function>", "</function>", "</function_call>"),
        call=("<function><name>{name}</name>", "</function>"),
        reasoning=("<scratchpad>", "</scratchpad>"),
    ),
    Syntax("Qwen2.5-Coder", section=("<tools>", "</tools>")),
    Syntax("prompted XML", section=("<action>", "</action>"), body="command"),
)
