"""The wording of the instructions and of the built-in examples. Data only."""

from typing import NamedTuple


class Wording(NamedTuple):
    tools: str
    no_tools: str
    steps: str
    calling: dict[str, str]  # by style
    waiting: str
    answering: dict[str, str]  # a style that is not here answers as "lines" does
    must_call: str
    examples: str
    rules: str
    context: str
    same_reply: str
    like_this: str
    asking: str  # an example's question, from a tool's name and the values
    plan: str  # an example's thought before its call
    enough: str  # and before its answer
    greeting: tuple[str, str, str]  # question, thought, answer
    calculation: str  # the question for SAMPLE_CODE


SAMPLE_CODE = {
    "python": "print(17 * 23)",
    "bash": "echo $((17 * 23))",
    "javascript": "console.log(17 * 23)",
    "sql": "SELECT 17 * 23;",
}

WORDINGS = {
    "en": Wording(
        tools="Answer the user's question. You can call these tools:",
        no_tools="Answer the user's question.",
        steps='Work one step at a time. Begin each reply with "{thought}" and a short thought.',
        calling={
            "lines": 'To call a tool, write "{action}" and its name on one line, then "{input}" '
            "and its input on the next. Give several arguments as a JSON object.",
            "bracket": 'To call a tool, write "{action}", its name, and its input in square '
            "brackets. Give several arguments as a JSON object.",
            "json": 'To call a tool, write one JSON object with its name under "action" and its '
            'input under "action_input".',
            "tags": "To call a tool, write <tool_call>, one JSON object with its name under "
            '"name" and its arguments under "arguments", and </tool_call>.',
            "code": "To run {tool}, write exactly one fenced block that opens with ```{code}.",
        },
        waiting='Then stop: the result will come to you after "{observation}". '
        "Never write it yourself.",
        answering={
            "lines": 'When you know the answer, write "{final}" and the answer.',
            "bracket": 'When you know the answer, write "{action} {finish}" with the answer in '
            "square brackets.",
            "json": 'When you know the answer, write the same object with "Final Answer" under '
            '"action" and the answer under "action_input".',
        },
        must_call="This time you must call a tool. Do not give a final answer.",
        examples="These examples show the format. Call only the tools that are listed above.",
        rules="Also follow these rules:",
        context="Context:",
        same_reply="You have now sent this same reply {0} times. Write a different one.",
        like_this="A call has this form. Copy it, with your own values:",
        asking="What is the {0} for {1}?",
        plan="I will call {0}.",
        enough="That answers the question.",
        greeting=("What is the opposite of north?", "I need no tool for this.", "South"),
        calculation="What is 17 times 23?",
    ),
    "zh": Wording(
        tools="请回答用户的问题。你可以调用这些工具：",
        no_tools="请回答用户的问题。",
        steps="每次只走一步。每条回复先写“{thought}”和简短的想法。",
        calling={
            "lines": "要调用工具时，一行写“{action}”和工具名，下一行写“{input}”和输入。"
            "有多个参数时写成 JSON 对象。",
            "bracket": "要调用工具时，写“{action}”和工具名，再把输入放进方括号。"
            "有多个参数时写成 JSON 对象。",
            "json": '要调用工具时，写一个 JSON 对象："action" 是工具名，"action_input" 是输入。',
            "tags": "要调用工具时，在 <tool_call> 和 </tool_call> 之间写一个 JSON 对象："
            '"name" 是工具名，"arguments" 是参数。',
            "code": "要运行 {tool} 时，只写一个以 ```{code} 开头的围栏代码块。",
        },
        waiting="写完就停下：结果会跟在“{observation}”后面发给你，不要自己编写。",
        answering={
            "lines": "知道答案后，写“{final}”和答案。",
            "bracket": "知道答案后，写“{action}{finish}”，再把答案放进方括号。",
            "json": '知道答案后，写同样的对象："action" 是 "Final Answer"，"action_input" 是答案。',
        },
        must_call="这一次必须调用工具，不要给出最终答案。",
        examples="下面的例子只演示格式。你只能调用上面列出的工具。",
        rules="另请遵守这些规则：",
        context="背景资料：",
        same_reply="同样的回复你已经发了 {0} 次。请换一种写法。",
        like_this="调用的格式如下。请照着写，换成你自己的值：",
        asking="{1} 的 {0} 是什么？",
        plan="我来调用 {0}。",
        enough="可以回答了。",
        greeting=("北的反方向是什么？", "这不需要工具。", "南"),
        calculation="17 乘 23 是多少？",
    ),
    "ru": Wording(
        tools="Ответьте на вопрос пользователя. Вам доступны инструменты:",
        no_tools="Ответьте на вопрос пользователя.",
        steps="Делайте по одному шагу. Начинайте каждое сообщение с «{thought}» и короткой мысли.",
        calling={
            "lines": "Чтобы вызвать инструмент, напишите в одной строке «{action}» и его имя, а в "
            "следующей «{input}» и ввод. Несколько аргументов передавайте JSON-объектом.",
            "bracket": "Чтобы вызвать инструмент, напишите «{action}», его имя и ввод в квадратных "
            "скобках. Несколько аргументов передавайте JSON-объектом.",
            "json": 'Чтобы вызвать инструмент, напишите один JSON-объект: имя в поле "action", '
            'ввод в поле "action_input".',
            "tags": "Чтобы вызвать инструмент, напишите между <tool_call> и </tool_call> один "
            'JSON-объект: имя в поле "name", аргументы в поле "arguments".',
            "code": "Чтобы запустить {tool}, напишите ровно один блок, начав его с ```{code}.",
        },
        waiting="Затем остановитесь: результат придёт после «{observation}». Не пишите его сами.",
        answering={
            "lines": "Когда ответ известен, напишите «{final}» и сам ответ.",
            "bracket": "Когда ответ известен, напишите «{action} {finish}» "
            "и ответ в квадратных скобках.",
            "json": 'Когда ответ известен, напишите такой же объект: "Final Answer" в поле '
            '"action" и ответ в поле "action_input".',
        },
        must_call="Сейчас обязательно вызовите инструмент и не давайте окончательного ответа.",
        examples="Примеры показывают только формат. Вызывайте лишь инструменты из списка выше.",
        rules="Соблюдайте также эти правила:",
        context="Контекст:",
        same_reply="Это сообщение приходит уже в {0}-й раз. Напишите другое.",
        like_this="Вызов выглядит так. Повторите его со своими значениями:",
        asking="Что даёт {0} для {1}?",
        plan="Вызову {0}.",
        enough="Теперь можно ответить.",
        greeting=("Какая сторона света противоположна северу?", "Инструмент не нужен.", "Юг"),
        calculation="Сколько будет 17 на 23?",
    ),
}
