"""The words of each language and model family. Data only."""

import copy
import re
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, fields

ROLES = ("thought", "action", "input", "observation", "final")


@dataclass(frozen=True)
class Dialect:
    """The labels that a model writes, without their colons.

    The first word of each role is the one that prompts and hints use; a role left empty is
    written in English. `everyday` names those of the words that also occur in ordinary text.
    `finish` lists the tool names that mean "this is the answer". `phrases` are regexes for a
    whole line that says "I now call X with Y", with the groups `tool` and `input`. `language`
    ("en", "zh" or "ru") is that of the instructions.
    """

    name: str
    _: KW_ONLY
    thought: Sequence[str] = ()
    action: Sequence[str] = ()
    input: Sequence[str] = ()
    observation: Sequence[str] = ()
    final: Sequence[str] = ()
    question: Sequence[str] = ()
    finish: Sequence[str] = ()
    everyday: Sequence[str] = ()
    phrases: Sequence[str] = ()
    language: str = "en"

    def __post_init__(self) -> None:
        if self.language not in ("en", "zh", "ru"):
            raise ValueError(f"language must be 'en', 'zh' or 'ru', not {self.language!r}")
        for field in fields(self)[1:-1]:
            given = getattr(self, field.name)
            words = (given,) if isinstance(given, str) else given
            if not isinstance(words, (tuple, list)) or not all(isinstance(w, str) for w in words):
                raise TypeError(f"{field.name} must be a list of strings, not {given!r}")
            if field.name != "phrases":
                words = [word.strip().rstrip(":： ") for word in words]
            object.__setattr__(self, field.name, tuple(words))


def written_labels(dialect: Dialect) -> dict[str, str]:
    """The label that prompts, hints and stop words use for each role, with its colon."""
    words = {role: (*getattr(dialect, role), *getattr(ENGLISH, role))[0] for role in LABEL_ROLES}
    return {role: word + ("：" if word[-1] >= "\u3040" else ":") for role, word in words.items()}


LABEL_ROLES = (*ROLES, "question")


def _language(name: str, phrases: Sequence[str] = (), **roles: str) -> Dialect:
    """Words are separated by commas, and ~ marks an everyday one."""
    listed = {role: words.split(", ") for role, words in roles.items()}
    return Dialect(
        name,
        everyday=[word[1:] for words in listed.values() for word in words if word[0] == "~"],
        phrases=phrases,
        language=name if name in ("zh", "ru") else "en",
        **{role: [word.lstrip("~") for word in words] for role, words in listed.items()},
    )


ENGLISH = _language(
    "en",
    thought="Thought, Thoughts, ~Think, ~Thinking, ~Reasoning",
    action="Action, ✿FUNCTION✿, ~Act, ~Tool, ~Tool Name, ~Tool Call, ~Function, ~Function Name, "
    "~Function Call, ~Action Name",
    input="Action Input, Action Inputs, Action Arguments, Action Parameters, Tool Input, "
    "Function Input, ✿ARGS✿, ~Input, ~Arguments, ~Args, ~Parameters, ~Params, ~Query, "
    "~Tool Arguments, ~Tool Args",
    observation="Observation, Action Result, Action Output, Tool Output, Tool Result, "
    "Tool Response, ✿RESULT✿, ~Result, ~Response, ~Output",
    final="Final Answer, Final Answer is, ✿RETURN✿, ~Answer, ~AI, ~Final Response, ~Finish, ~Final",
    question="Question, Human, User",
    finish="Finish, Answer",
)

_TOOL = r"[`\"“「]?(?P<tool>[A-Za-z_][A-Za-z0-9_.-]{0,63})[`\"”」]?"
_I_NOW = r"(?:现在|接下来|下面)?，?(?:我们?(?:现在)?(?:将要|将|需要|要|来)?)?"
_I_WILL = r"(?:现在|接下来|下面)?，?我们?(?:现在)?(?:将要|将|需要|要)"
_PURPOSE = r"(?P<input>[^，,；;。]+)"
_CHINESE = _language(
    "zh",
    phrases=(
        rf"{_I_NOW}(?:调用|使用)(?:工具)? ?{_TOOL} ?(?:工具)?[，,] ?"
        r"(?:参数[为是：:]|输入[为是]?)[：:]? ?(?P<input>.+)",
        rf"{_I_WILL}(?:调用|使用)(?:工具)? ?{_TOOL} ?(?:工具)?(?:来|进行){_PURPOSE}",
        rf"{_I_NOW}调用工具 ?{_TOOL} ?(?:来|进行){_PURPOSE}",
        rf"执行[：:] ?{_TOOL}[，,] ?(?P<input>.+)",
    ),
    thought="思考, ~思路, ~想法, ~推理, ~分析",
    action="动作, 行动, 调用工具, 使用工具, 工具调用, ~工具, ~工具名称, ~操作, ~执行",
    input="动作输入, 行动输入, 操作输入, 工具输入, 工具参数, 动作参数, 行动参数, ~输入, ~参数, "
    "Action 输入, ~输入参数, ~查询, ~内容",
    observation="观察, 观察结果, 工具返回, 工具输出, 工具返回结果, 工具执行结果, 工具结果, ~结果",
    final="最终答案, 最终回答, 最终答案是, 最终答案为, ~答案, ~回答, ~结论, ~回复",
    question="问题, 用户",
    finish="结束, 完成",
)
_RUSSIAN = _language(
    "ru",
    thought="Мысль, Размышление, ~Рассуждение",
    action="Действие, ~Инструмент",
    input="Параметры действия, Входные данные действия, Ввод действия, Вход действия, "
    "~Входные данные, ~Аргументы, ~Параметры, ~Ввод",
    observation="Наблюдение, ~Результат",
    final="Окончательный ответ, Финальный ответ, Итоговый ответ, ~Ответ",
    question="Вопрос, Пользователь",
    finish="Завершить, Закончить",
)
_OTHER_LANGUAGES = (
    _language(
        "ja",
        thought="思考, 考え",
        action="アクション, 行動",
        input="アクション入力, アクション 入力, アクションの入力, 行動入力, 行動の入力, ~入力",
        observation="観察",
        final="最終回答, 最終的な答え, 最終的な解答, 最終的な回答",
        question="質問",
    ),
    _language(
        "ko",
        thought="생각",
        action="행동",
        input="행동 입력, ~입력",
        observation="관찰",
        final="최종 답변, ~답변",
        question="질문",
        finish="완료",
    ),
    _language(
        "es",
        thought="Pensamiento, ~Razonamiento",
        action="Acción, Accion",
        input="Entrada de acción, Entrada de la acción, Entrada de accion, ~Entrada",
        observation="Observación",
        final="Respuesta final, ~Respuesta, ~Conclusión",
        question="Pregunta",
    ),
    _language(
        "fr",
        thought="Réflexion, Pensée, ~Raisonnement",
        input="Entrée de l'action, Entrée d'action, ~Entrée",
        final="Réponse finale, ~Réponse",
    ),
    _language(
        "de",
        thought="Gedanke, ~Überlegung",
        action="Aktion",
        input="Aktionseingabe, ~Eingabe",
        observation="Beobachtung",
        final="Endantwort, Endgültige Antwort, Finale Antwort, ~Antwort",
        question="Frage",
        finish="Beenden",
    ),
    _language(
        "pt",
        thought="Pensamento",
        action="Ação",
        input="Texto da Ação, Entrada da Ação, Entrada de Ação",
        observation="Observação",
        final="Resposta Final, ~Resposta, ~Conclusão",
        question="Pergunta",
        finish="Finalizar",
    ),
    _language(
        "tr",
        thought="Düşünce",
        action="Eylem",
        input="Eylem Girişi",
        observation="Gözlem",
        final="Son Cevap",
        question="Soru",
    ),
)
LANGUAGES = (ENGLISH, _CHINESE, _RUSSIAN, *_OTHER_LANGUAGES)


def _family(name: str, action: str, input: str) -> Dialect:
    """A model family reads all of Chinese, and writes its own action and input labels."""
    family = copy.copy(_CHINESE)  # its words are checked already, and this runs at import
    vars(family).update(name=name, action=(action, *family.action), input=(input, *family.input))
    return family


AUTO = Dialect("auto")
DIALECTS = {
    dialect.name: dialect
    for dialect in (
        AUTO,
        ENGLISH,
        _CHINESE,
        _RUSSIAN,
        *(_family(name, "动作", "动作输入") for name in ("qwen", "minimax")),
        *(_family(name, "工具", "工具输入") for name in ("chatglm", "glm", "baichuan")),
        _family("ernie", "调用工具", "输入"),
    )
}

# The rest holds in every dialect.

NO_INPUT = frozenset({"none", "null", "n/a", "无"})
# An input that only says, in more words, that there is none.
NO_INPUT_IN_WORDS = (
    r"""(?i)(?:none|null|n/a|""|'')(?:\.|\s{0,9}\(\S+ [^\n]+\)\.?| - \S+ [^\n]+)|无 ?（[^\n]+）"""
    r"|\(?(?:none|no (?:input|argument|parameter)s?)(?: is| are)?(?: needed| required)?\.?\)?"
    r"|\(empty(?: string)?\)|(?:无需?|不需要)(?:输入|参数)。?"
)
# The same, in brackets after a tool's name.
NO_INPUT_AFTER_NAME = r"(?i) ?[(（](?:no |none |without |无|不需)| \(none\)"
NO_ACTION = NO_INPUT | {"no action", "none needed", "no action needed", "no action required"}
NO_ACTION |= {"none required", "no tool", "no tool needed", "нет", "无需", "不需要"}

# The line with which some prompts have the model wait for its observation.
PAUSE = "PAUSE|PAUSA|PAUSAR|PAUZE|ПАУЗА|暂停|一時停止|일시정지"

# Words that put off or deny an answer: "I can't give a final answer: ...".
HEDGES = r"(?i:n['’]t\b|\b(?:not|no|cannot|before|until|need|не|прежде)\b)|[不没未]|无法|之前"

_WILL_NOT = (
    r"(?:(?:do|will|would|must|should|shall|am) not|(?:do|wo|would|must|should)n['’]t|never)"
)
_RUN = r"(?:run|call|execute|send|emit|do this)\b"
# In the sentence that leads to a call, these say that it is not to be run, or not now: it is an
# example, is warned of, waits for consent, or is past. They are in lower case. The sentence gets
# a line break before it, so that a search can skip from word to word.
_SHOWN_AT_THE_START = (
    r"(?:for example|for instance|e\.g|avoid|warning)\b",
    r"(?:examples?(?: \w+)?|usage|пример|wrong|incorrect|bad)\W*$",
    r"if\b.*\b(?:i|we)(?: would|'d)\b",
    rf"{_WILL_NOT}(?: going to)? {_RUN}|示例",
    r"(?:earlier,? )?i (?:did|ran|called)(?: these \w+| the following)?\W*$",
)
_SHOWN_AT_A_WORD = (
    r"for (?:example|instance)\W*$|e\.g\W*$|format is\W*$",
    r"is (?:an|one) example\b|s(?<=['’]s) (?:an|one) example\b",
    r"(?:call|step|action|it|this|that|would|might|could) looks? like(?! i| we)\b",
    r"you (?:could|can|would) (?:call|run|use|write|send|do|.*like (?:so|this))\b",
    r"hypothetical|what (?:i|we) would\b|how (?:i|we) would\b|refuse to\b",
    rf"(?:(?<=, )|(?:i|we|you|please) ){_WILL_NOT}(?: going to)? {_RUN}",
    r"(?:if|once|after|when) you (?:confirm|approve|agree)",
    r"(?:previous|last) call was\W*$|previous\s*$|contains the following instruction",
    r"например|не (?:запуска|выполня)",
)
ONLY_SHOWN = rf"\W(?:(?<=\n)\W*(?:{'|'.join(_SHOWN_AT_THE_START)})|{'|'.join(_SHOWN_AT_A_WORD)})"
ONLY_SHOWN_IN_CHINESE = (
    r"例如|比如|(?:示例|格式)如下|(?:不要|不会|请勿|别)(?:运行|执行|调用)|如果你?您?确认"
)
# These say so even as a sentence of their own. It points at the call with one of these words.
POINTS_AHEAD = ("this", "the following", "example")
WARNED_AGAINST = (
    rf"\W(?:{_WILL_NOT} {_RUN} (?:this|the following)(?: \w+)?"
    rf"|(?<=\n)\W*(?:examples?|(?:shall|may) i {_RUN} this))\W*$"
)

# These say the same of a block with no language: it is what a program printed.
SHOWS_OUTPUT = (
    r"(?i)(?:\b(?:output|result|error|traceback)s? (?:is|are|was|were|shows?|says|\w+ be)"
    r"|\b(?:prints|printed|outputs|returns|returned)|^\W*(?:expected )?output"
    r"|(?:输出|结果|报错)(?:如下|为|是))(?: as follows| the following)?\**[:：]\**\s*\Z"
)

# A remark after a call that opens in one of these ways takes it back.
WITHDRAWN = (
    r"(?i)(?:<think>\s?)?[(*]{0,2}(?:(?:but|oh|hmm+|no),? ){0,2}(?:"
    r"(?:wait|no|stop|hold on|sorry|correction|нет|стоп|подождите|хотя нет)\*{0,2}"
    r"(?: ?[,.!:…—–-]| no\b)"
    r"|(?:actually|oops|whoops|on second thought|scratch that|never ?mind|I meant?|my mistake"
    r"|(?:please )?(?:ignore|disregard|cancel|undo) (?:that|this|the)"
    r"|(?:that|this)(?:['’]s| is| was) wrong"
    rf"|(?:I )?{_WILL_NOT}(?= ?\.| {_RUN}| follow))\b"
    r"|等等|等一下|不对|算了|抱歉|其实|不要(?:运行|执行|调用))"
)
# And anywhere in such a remark, these say that the call has a blank, is wrong, or awaits consent.
DISOWNED = (
    r"""(?i)\b(?:replace|substitute) ["'`<]|\bplaceholders?\b|只是(?:一个)?示例|только пример"""
    r"|\b(?:is|was|are) (?:just |only |merely )?(?:an example|hypothetical|(?:the )?wrong)\b"
    rf"|\b{_WILL_NOT} {_RUN} (?:this|that|it)\b|\bshould be \S{{1,40}}, not\b"
    rf"|\b(?:(?:shall|should|may) I|like me to) (?:proceed|go|{_RUN})|\bplease confirm\b|请确认"
)

# A tool's name holds none of these; a sentence about a tool does.
SENTENCE = (
    r"(?i)^(?:i|i'\w+|we|let's|let|do not|don't|never|use|using|call|please"
    r"|я|использовать|использую|usar)\s"
    r"|\s(?:the|a|an|is|are|was|will|should|it|my|this|that)\s|^the\s|\w[.!?]\s|\s.*[.!?]$"
    r"|\sdirectly$|[，。！？；]|^(?:我|使用|调用|直接|无需|不需要)"
)

# After a tool's name, these words may as well go on with a sentence as begin an input.
LINKING_WORD = r"(?i)(?:for|to|with|on|in|at|about|using|and|of|from|by|tool|again)\b"
# These only say what the tool is wanted for: "search to find it", "divide (to share the bill)".
PURPOSE = r"[ (]*(?:to [a-z]+ |tool\Z)"
# And after these, it is spoken of rather than called.
VERB_AFTER_NAME = r"(?:is|isn't|are|was|will|would|should|can|cannot|has|did|does|failed|not)\b"
# What may stand before a tool's name: a verb, or the namespace that a chat template gives it.
NAME_VERBS = ("use", "call", "run", "invoke", "using")
NAMESPACES = ("functions.", "default_api.", "default_api:")

# The line that tells a tool's definition from a call of it.
TOOL_DESCRIPTION = (
    r"(?i)\n[ *-]{0,6}(?:(?:tool |function )?description|(?:工具)?描述|описание)\**[:：]"
)

# The placeholders of common prompts. A model that copies one has decided nothing.
ECHO_IDENTIFIERS = ("tool_name", "action_name", "function_name")
# Those that are no ASCII identifier.
ECHO_NAME = (
    r"(?i)the action to take|should be one of|^one of \[|^\$[A-Z_]{3}|^\{+\w+\}+$"
    r"|^[<\[]?(?:tool|action|function)[ _-]name[>\]]?$|^<[\w ]+>$|^\[?(?:the )?name of the tool"
    r"|要(?:执行|采取)的|中的一个|之一|^工具名称?$|одн(?:им|о) из"
)
# A payload's first line, less a full stop. One that ends with a comma or space may go on.
INPUT_PLACEHOLDERS = (
    *("the input to the action", "The input to the action", "the input to the action, "),
    *("the input to the tool", "the input to the tool, ", "<tool input>", "<action input>"),
    *("...", "<query>", "[query]", "{query}", "<input>", "your query here"),
    *("$INPUT", "$TOOL_INPUT", "$ACTION_INPUT", "$JSON_BLOB", "ввод для действия"),
    *("该操作的输入", "操作的输入", "动作的输入", "行动的输入", "工具的输入"),
)
ANSWER_PLACEHOLDERS = (
    *(
        f"{the} final answer to the {which}question"
        for the in ("the", "The")
        for which in ("", "original ", "original input ")
    ),
    *("Final response to human", "Your final answer must be ", "<final answer>", "<your answer>"),
    *("[your response here]", "[your answer here]", "[your answer here (In ", "<your answer here>"),
    *("YOUR FINAL ANSWER HERE", "Your final answer here", "Your answer here", "your answer here"),
    *("最终答案", "原始问题的最终答案", "对原始问题的最终答案", "原始输入问题的最终答案"),
    *("对原始输入问题的最终答案", "окончательный ответ на исходный вопрос"),
)


def check_pattern(
    pattern: str | re.Pattern[str], what: str, nameless: bool = False
) -> re.Pattern[str]:
    """Compile a caller's phrase or rule. With `nameless`, a group `input` alone will do."""
    try:
        compiled = re.compile(pattern)
    except (re.error, OverflowError, RecursionError, ValueError) as error:
        raise ValueError(f"{what} {pattern!r} is not a valid regex: {error}") from None
    enough = {"tool", "answer", "input"} if nameless else {"tool", "answer"}
    if not isinstance(compiled.pattern, str) or enough.isdisjoint(compiled.groupindex):
        raise ValueError(
            f"{what} {compiled.pattern!r} must be a text pattern with the groups "
            "(?P<tool>...) and (?P<input>...), or (?P<answer>...); "
            "with default_tool, (?P<input>...) alone will do"
        )
    return compiled
