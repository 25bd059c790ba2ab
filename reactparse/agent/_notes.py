"""What the loop itself tells the model, in English, Chinese and Russian."""

from .._core.languages import by_language
from .._core.results.hints import HINTS

_NOTES = {
    "repeated": (
        "(You made this same call before. Use its result, or try something else.)",
        "（你之前已经做过同样的调用。请使用它的结果，或者换一种做法。）",
        "(Такой вызов уже был. Используйте его результат или попробуйте другое.)",
    ),
    "denied": (
        "the user denied this call. {0}",
        "用户拒绝了这次调用。{0}",
        "пользователь отклонил этот вызов. {0}",
    ),
    "too_many": (
        "this step has {0} calls, and the limit is {1}. None of them ran. Make fewer at a time.",
        "这一步有 {0} 个调用，上限是 {1} 个，因此一个也没有执行。请每次少调用一些。",
        "вызовов в шаге: {0}, а предел — {1}. Ни один не выполнен. Делайте меньше вызовов за раз.",
    ),
    "not_started": (
        "the run was interrupted before this call started.",
        "运行在这次调用开始之前被中断了。",
        "работа была прервана до начала этого вызова.",
    ),
    "no_result": (
        "The run was interrupted before this call returned. It may have taken effect.",
        "运行在这次调用返回之前被中断了。调用可能已经生效。",
        "Работа была прервана до завершения этого вызова. Возможно, он уже подействовал.",
    ),
    "timeout": (
        "no result within {0:g} s. The call may still take effect.",
        "{0:g} 秒内没有结果。调用仍可能生效。",
        "нет результата за {0:g} с. Вызов ещё может подействовать.",
    ),
    "copied": (
        "You copied that from an example, which is made up. Your question is: {0}",
        "这是从示例里抄来的，而示例是虚构的。你要回答的问题是：{0}",
        "Это скопировано из выдуманного примера. Ваш вопрос: {0}",
    ),
    "answer_rule": (
        "The final answer must be only a JSON value of this schema: {0}",
        "最终答案只能是符合此 schema 的 JSON 值：{0}",
        "Окончательный ответ должен быть только JSON-значением по этой схеме: {0}",
    ),
    "bad_answer": (
        "Your final answer does not fit its schema: {0}. Give it again, as JSON.",
        "你的最终答案不符合 schema：{0}。请用 JSON 重新给出。",
        "Окончательный ответ не соответствует схеме: {0}. Дайте его снова в виде JSON.",
    ),
    "not_json": (
        "it is not valid JSON ({0})",
        "它不是有效的 JSON（{0}）",
        "это некорректный JSON ({0})",
    ),
    "needs_guess": (
        "it could be read only by guessing",
        "它只能靠猜测来理解",
        "его удалось понять лишь по догадке",
    ),
    "missing": ('the field "{0}" is missing', "缺少字段“{0}”", "не хватает поля «{0}»"),
    "unexpected": ('there is no field "{0}"', "没有字段“{0}”", "поля «{0}» нет"),
    "invalid": (
        HINTS["en"]["invalid"],
        HINTS["zh"]["invalid"],
        "поле «{0}» должно быть {1}, а не {2}",
    ),
}
NOTES = by_language(_NOTES)


def note(language: str, key: str, *fields: object) -> str:
    """What is wrong with a value is said as in the parser's hints, unless it is listed here."""
    text = NOTES[language].get(key) or HINTS[language][key]
    return text.format(*fields).rstrip()
