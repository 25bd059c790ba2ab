"""The wording of the instructions and of the built-in examples."""

from .._core.languages import by_language

SAMPLE_CODE = {
    "python": "print(17 * 23)",
    "bash": "echo $((17 * 23))",
    "javascript": "console.log(17 * 23)",
    "sql": "SELECT 17 * 23;",
}

_TEXTS = {
    "tools": (
        "Answer the user's question. You can call these tools:",
        "请回答用户的问题。你可以调用这些工具：",
        "Ответьте на вопрос пользователя. Вам доступны инструменты:",
    ),
    "no_tools": (
        "Answer the user's question.",
        "请回答用户的问题。",
        "Ответьте на вопрос пользователя.",
    ),
    "steps": (
        'Work one step at a time. Begin each reply with "{thought}" and a short thought.',
        "每次只走一步。每条回复先写“{thought}”和简短的想法。",
        "Делайте по одному шагу. Начинайте каждое сообщение с «{thought}» и короткой мысли.",
    ),
    "waiting": (
        'Then stop: the result will come to you after "{observation}". Never write it yourself.',
        "写完就停下：结果会跟在“{observation}”后面发给你，不要自己编写。",
        "Затем остановитесь: результат придёт после «{observation}». Не пишите его сами.",
    ),
    "must_call": (
        "This time you must call a tool. Do not give a final answer.",
        "这一次必须调用工具，不要给出最终答案。",
        "Сейчас обязательно вызовите инструмент и не давайте окончательного ответа.",
    ),
    "examples": (
        "These examples show the format. Call only the tools that are listed above.",
        "下面的例子只演示格式。你只能调用上面列出的工具。",
        "Примеры показывают только формат. Вызывайте лишь инструменты из списка выше.",
    ),
    "rules": ("Also follow these rules:", "另请遵守这些规则：", "Соблюдайте также эти правила:"),
    "context": ("Context:", "背景资料：", "Контекст:"),
    "same_reply": (
        "You have now sent this same reply {0} times. Write a different one.",
        "同样的回复你已经发了 {0} 次。请换一种写法。",
        "Это сообщение приходит уже в {0}-й раз. Напишите другое.",
    ),
    "like_this": (
        "A call has this form. Copy it, with your own values:",
        "调用的格式如下。请照着写，换成你自己的值：",
        "Вызов выглядит так. Повторите его со своими значениями:",
    ),
    # The examples. This question is made of a tool's name and the values.
    "asking": ("What is the {0} for {1}?", "{1} 的 {0} 是什么？", "Что даёт {0} для {1}?"),
    "plan": ("I will call {0}.", "我来调用 {0}。", "Вызову {0}."),
    "enough": ("That answers the question.", "可以回答了。", "Теперь можно ответить."),
    "easy_question": (
        "What is the opposite of north?",
        "北的反方向是什么？",
        "Какая сторона света противоположна северу?",
    ),
    "easy_thought": ("I need no tool for this.", "这不需要工具。", "Инструмент не нужен."),
    "easy_answer": ("South", "南", "Юг"),
    # The question for SAMPLE_CODE.
    "calculation": ("What is 17 times 23?", "17 乘 23 是多少？", "Сколько будет 17 на 23?"),
    # By style. One with no answer of its own answers as "lines" does.
    "call_lines": (
        'To call a tool, write "{action}" and its name on one line, then "{input}" and its input '
        "on the next. Give several arguments as a JSON object.",
        "要调用工具时，一行写“{action}”和工具名，下一行写“{input}”和输入。"
        "有多个参数时写成 JSON 对象。",
        "Чтобы вызвать инструмент, напишите в одной строке «{action}» и его имя, а в следующей "
        "«{input}» и ввод. Несколько аргументов передавайте JSON-объектом.",
    ),
    "call_bracket": (
        'To call a tool, write "{action}", its name, and its input in square brackets. Give '
        "several arguments as a JSON object.",
        "要调用工具时，写“{action}”和工具名，再把输入放进方括号。有多个参数时写成 JSON 对象。",
        "Чтобы вызвать инструмент, напишите «{action}», его имя и ввод в квадратных скобках. "
        "Несколько аргументов передавайте JSON-объектом.",
    ),
    "call_json": (
        'To call a tool, write one JSON object with its name under "action" and its input under '
        '"action_input".',
        '要调用工具时，写一个 JSON 对象："action" 是工具名，"action_input" 是输入。',
        'Чтобы вызвать инструмент, напишите один JSON-объект: имя в поле "action", ввод в поле '
        '"action_input".',
    ),
    "call_tags": (
        'To call a tool, write <tool_call>, one JSON object with its name under "name" and its '
        'arguments under "arguments", and </tool_call>.',
        "要调用工具时，在 <tool_call> 和 </tool_call> 之间写一个 JSON 对象："
        '"name" 是工具名，"arguments" 是参数。',
        "Чтобы вызвать инструмент, напишите между <tool_call> и </tool_call> один JSON-объект: "
        'имя в поле "name", аргументы в поле "arguments".',
    ),
    "call_code": (
        "To run {tool}, write exactly one fenced block that opens with ```{code}.",
        "要运行 {tool} 时，只写一个以 ```{code} 开头的围栏代码块。",
        "Чтобы запустить {tool}, напишите ровно один блок, начав его с ```{code}.",
    ),
    "answer_lines": (
        'When you know the answer, write "{final}" and the answer.',
        "知道答案后，写“{final}”和答案。",
        "Когда ответ известен, напишите «{final}» и сам ответ.",
    ),
    "answer_bracket": (
        'When you know the answer, write "{action} {finish}" with the answer in square brackets.',
        "知道答案后，写“{action}{finish}”，再把答案放进方括号。",
        "Когда ответ известен, напишите «{action} {finish}» и ответ в квадратных скобках.",
    ),
    "answer_json": (
        'When you know the answer, write the same object with "Final Answer" under "action" and '
        'the answer under "action_input".',
        '知道答案后，写同样的对象："action" 是 "Final Answer"，"action_input" 是答案。',
        'Когда ответ известен, напишите такой же объект: "Final Answer" в поле "action" и ответ '
        'в поле "action_input".',
    ),
}
WORDINGS = by_language(_TEXTS)
