"""What to tell a model whose reply could not be used, in English, Chinese and Russian."""

from difflib import get_close_matches

from ..languages import by_language
from ..syntax.catalogue import LINES
from ..syntax.dialects import AUTO, DIALECTS, Dialect, written_labels
from ..syntax.format import Format
from ..syntax.tolerance import is_labelled
from ..syntax.writer import write_calls, write_text
from ..text.patterns import lazy
from .advice import ADVICE
from .repairs import Refusal

_HINTS = {
    "how": (
        'Write "{action}" with the name of a tool and "{input}" with its input on the next line, '
        'or write "{final}" with your answer.',
        "请写“{action}”加工具名，下一行写“{input}”加输入；或者写“{final}”加你的答案。",
        "Напишите «{action}» с именем инструмента и на следующей строке «{input}» с вводом "
        "либо напишите «{final}» с ответом.",
    ),
    "how_with_default": (
        'Write exactly one fenced block for {default}, or write "{final}" with your answer.',
        "请只写一个交给 {default} 的围栏代码块；或者写“{final}”加你的答案。",
        "Напишите ровно один блок кода для {default} либо напишите «{final}» с ответом.",
    ),
    "call_in_format": (
        "Write a call in this form:\n{0}\n",
        "调用请写成这种格式：\n{0}\n",
        "Записывайте вызов так:\n{0}\n",
    ),
    "marked_answer": (
        "Write your answer in this form:\n{0}\n",
        "答案请写成这种格式：\n{0}\n",
        "Записывайте ответ так:\n{0}\n",
    ),
    "plain_answer": (
        "Write your answer as plain text.",
        "答案请直接写成普通文字。",
        "Ответ пишите обычным текстом.",
    ),
    "empty": ("Your reply was empty. {how}", "你的回复是空的。{how}", "Ответ пуст. {how}"),
    "no_decision": (
        "Your reply had neither an action nor a final answer. {how}",
        "你的回复里既没有动作，也没有最终答案。{how}",
        "В сообщении нет ни действия, ни окончательного ответа. {how}",
    ),
    "only_reasoning": (
        "Your reply had only reasoning: close it, then decide. {how}",
        "你的回复只有推理：请结束推理，再给出决定。{how}",
        "В сообщении только рассуждение: завершите его и примите решение. {how}",
    ),
    "truncated": (
        "Your reply was cut off, or left a quote, bracket or tag open. "
        "Write the whole step again, more briefly.",
        "你的回复被截断了，或有引号、括号、标签没有闭合。请更简短地把这一步完整重写一遍。",
        "Сообщение оборвалось, либо не закрыта кавычка, скобка или тег. "
        "Напишите весь шаг заново и короче.",
    ),
    "malformed": (
        "Your tool call could not be read. {how}",
        "无法读取你的工具调用。{how}",
        "Не удалось прочитать вызов инструмента. {how}",
    ),
    "bad_json": (
        "Your JSON is invalid ({problem}, near `{near}`). "
        "Write it again, with strings in double quotes and inner quotes escaped.",
        "你的 JSON 无效（{problem}，位于 `{near}` 附近）。"
        "请重写：字符串用双引号，内部的引号要转义。",
        "JSON некорректен ({problem}, около `{near}`). "
        "Напишите его заново: строки в двойных кавычках, внутренние кавычки экранированы.",
    ),
    "left_open": (
        "Your tool call left a quote, bracket or tag open. Write it again, and close each one.",
        "你的工具调用里有引号、括号或标签没有闭合。请重写，并逐一闭合。",
        "В вызове не закрыта кавычка, скобка или тег. Напишите его заново и закройте всё.",
    ),
    "bad_tag": (
        "Your tool call is not in a valid form, near `{near}`. Write the whole call again.{tools}",
        "你的工具调用格式不对，位于 `{near}` 附近。请把整个调用重写一遍。{tools}",
        "Вызов записан неверно, около `{near}`. Напишите весь вызов заново.{tools}",
    ),
    "expression": (
        "`{near}` is an expression, which is not evaluated. Write the value; quote any text.",
        "`{near}` 是表达式，不会被求值。请直接写出值，文本要加引号。",
        "`{near}` — выражение, и оно не будет вычислено. Напишите значение, текст — в кавычках.",
    ),
    "two_inputs": (
        "Your call has arguments outside its input. Put them all in one JSON object.",
        "你的调用在输入之外还有参数。请把所有参数放进同一个 JSON 对象。",
        "Часть аргументов стоит вне ввода. Поместите их все в один JSON-объект.",
    ),
    "repeated_argument": (
        'Your call gives "{name}" twice. Write it again, with each argument once.',
        "你的调用里“{name}”出现了两次。请重写，每个参数只写一次。",
        "В вызове «{name}» указан дважды. Напишите его заново, каждый аргумент один раз.",
    ),
    "no_code": ("Your block was empty. {how}", "你的代码块是空的。{how}", "Блок пуст. {how}"),
    "several_blocks": (
        "Your reply had several blocks, and it is unclear which to run. {how}",
        "你的回复里有多个代码块，无法确定运行哪一个。{how}",
        "В сообщении несколько блоков, и неясно, какой запускать. {how}",
    ),
    "bad_name": (
        '"{name}" is not the name of a tool: after "{action}" write the name alone.{tools}',
        "“{name}”不是工具名：“{action}”后面只写工具名。{tools}",
        "«{name}» не является именем инструмента: после «{action}» пишите только имя.{tools}",
    ),
    "stray_input": (
        "An input in your reply has no tool's name before it. {how}",
        "你的回复里有一个输入，前面没有写工具名。{how}",
        "Перед одним из вводов не указан инструмент. {how}",
    ),
    "no_name": (
        "Your action names no tool. {how}",
        "你的动作没有写工具名。{how}",
        "В действии не указан инструмент. {how}",
    ),
    "no_input_label": (
        'It is unclear what the input of "{name}" is. Write it after "{input}" on its own line.',
        "无法确定“{name}”的输入。请另起一行，写在“{input}”后面。",
        "Неясно, какой ввод у «{name}». Напишите его с новой строки после «{input}».",
    ),
    "no_answer": (
        'Your final answer was empty. Write "{final}" and then the answer itself.',
        "你的最终答案是空的。请在“{final}”后面写出答案本身。",
        "Окончательный ответ пуст. Напишите «{final}» и затем сам ответ.",
    ),
    "template_echo": (
        "You copied a placeholder from the instructions: write real values instead. {how}{tools}",
        "你照抄了说明里的占位文字，请换成实际内容。{how}{tools}",
        "Вы скопировали шаблон из инструкции: подставьте настоящие значения. {how}{tools}",
    ),
    "unknown_tool": (
        'There is no tool "{name}".{nearest}{tools}',
        "没有名为“{name}”的工具。{nearest}{tools}",
        "Инструмента «{name}» нет.{nearest}{tools}",
    ),
    "nearest": (' Did you mean "{0}"?', "你是指“{0}”吗？", " Возможно, нужен «{0}»?"),
    "tools": (" The tools are: {0}.", "可用的工具：{0}。", " Доступные инструменты: {0}."),
    "bad_arguments": (
        "Wrong arguments: {problems}. Call {signature} again, with a JSON object as its input.",
        "参数有误：{problems}。请重新调用 {signature}，输入写成 JSON 对象。",
        "Неверные аргументы: {problems}. Вызовите {signature} снова, передав JSON-объект.",
    ),
    "missing": ('"{0}" is missing', "缺少“{0}”", "не хватает «{0}»"),
    "unexpected": ('there is no parameter "{0}"', "没有参数“{0}”", "параметра «{0}» нет"),
    "invalid": (
        '"{0}" must be {1}, not {2}',
        "“{0}”应为 {1}，而不是 {2}",
        "«{0}» должен быть {1}, а не {2}",
    ),
    "forbidden": ('"{0}" must not be {1}', "“{0}”不能是 {1}", "«{0}» не должен быть {1}"),
    "ambiguous": (
        '"{0}" must fit only one of {1}',
        "“{0}”只能符合其中一项：{1}",
        "«{0}» должен подходить только под одно из {1}",
    ),
    "bad_key": (
        'each key of "{0}" must be {1}, not {2}',
        "“{0}”的每个键应为 {1}，而不是 {2}",
        "каждый ключ «{0}» должен быть {1}, а не {2}",
    ),
    "rejected": ('"{0}" is invalid ({1})', "“{0}”无效（{1}）", "«{0}» не принят ({1})"),
    "unplaced": (
        "no parameter takes {0}",
        "没有参数可以接收 {0}",
        "нет параметра для значения {0}",
    ),
    "too_many_marks": (
        "Your reply had more than {limit} labels, tags and calls. Write one short step.",
        "你的回复里的标签和调用超过了 {limit} 个。请只写简短的一步。",
        "В сообщении больше {limit} меток, тегов и вызовов. Напишите один короткий шаг.",
    ),
    "too_long": (
        "Your reply was longer than {limit} characters. Write a shorter one.",
        "你的回复超过了 {limit} 个字符。请写得短一些。",
        "Сообщение длиннее {limit} символов. Напишите короче.",
    ),
    "too_deep": (
        "Your reply nests brackets too deeply. Write a flatter one.",
        "你的回复括号嵌套过深。请减少嵌套。",
        "В сообщении слишком глубокая вложенность скобок. Упростите его.",
    ),
}
HINTS = by_language(_HINTS | ADVICE)
_HAN, _KANA = lazy("[\u3400-\u9fff]"), lazy("[\u3040-\u30ff]")
_CYRILLIC, _LATIN = lazy("[а-яёА-ЯЁ]+"), lazy("[A-Za-z]+")
_NAMES_A_LABEL = lazy(r"\{(?:action|input|final)\}")
_NAMES_SHOWN = 30


def _reply_language(sample: str, default: str) -> str:
    """Counts words, and two Han characters as one. Labels and names are often English anyway."""
    if sample.isascii():
        return "en" if _LATIN.search(sample) else default
    latin = len(_LATIN.findall(sample))
    if len(_HAN.findall(sample)) > latin and not _KANA.search(sample):
        return "zh"
    if 2 * len(_CYRILLIC.findall(sample)) > latin:
        return "ru"
    return "en" if latin else default


def shorten(value: object, limit: int = 60) -> str:
    text = str(value)
    return text if len(text) <= limit else text[:limit] + "…"


def how_to_call(format: Format, language: str) -> str:
    """A model that copies this call is told that its name is a placeholder."""
    call = write_calls(format, [("tool_name", {"parameter": "value"})])
    return HINTS[language]["call_in_format"].format(call.strip())


def how_to_answer(format: Format, dialect: Dialect, language: str) -> str:
    say = HINTS[language]
    template = f"{written_labels(dialect)['final']} $text" if is_labelled(format) else format.answer
    if not template:
        return say["plain_answer"]
    return say["marked_answer"].format(write_text(template, "...").strip())


def write_hint(
    refusal: Refusal,
    reply: str,
    dialect: Dialect,
    tools: list[str],
    default_tool: str | None,
    format: Format | None,
) -> str:
    sample = reply[:1000]
    language = _reply_language(sample, dialect.language)
    if dialect is AUTO and language != "en":  # answer in the labels that the model used
        own = written_labels(DIALECTS[language])
        if any(own[role][:-1] + colon in sample for role in own for colon in ":："):
            dialect = DIALECTS[language]
    say = HINTS[language]
    fields: dict[str, object] = {key: shorten(value) for key, value in refusal.fields.items()}
    fields.update(written_labels(dialect), tools="", nearest="")
    how = say["how_with_default" if default_tool else "how"]
    fields["how"] = how.format(**fields, default=default_tool)
    hint = say[refusal.hint]
    if format and format != LINES:
        fields["how"] = how_to_call(format, language) + how_to_answer(format, dialect, language)
        if _NAMES_A_LABEL.search(hint):
            hint = say["empty" if refusal.hint == "no_answer" else "malformed"]
        elif refusal.hint in ("bad_tag", "left_open"):
            hint += " {how}"
    if tools:
        names = [*tools[:_NAMES_SHOWN], "…"] if len(tools) > _NAMES_SHOWN else tools
        fields["tools"] = say["tools"].format(", ".join(names))
    if refusal.hint == "unknown_tool":
        lowered = {name.lower(): name for name in tools}
        for close in get_close_matches(str(fields["name"]).lower(), lowered, 1, 0.5):
            fields["nearest"] = say["nearest"].format(lowered[close])
    if isinstance(problems := refusal.fields.get("problems"), list):
        fields["signature"] = refusal.fields["signature"]
        fields["problems"] = "; ".join(say[key].format(*rest) for key, *rest in problems[:8])
    return hint.format(**fields).rstrip()
