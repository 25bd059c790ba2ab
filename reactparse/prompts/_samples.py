"""Made-up calls of the user's own tools, for examples and hints. A model may copy them."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from .._core.parser import Parser
from .._core.results.steps import Action, Call
from .._core.tools.checking.faults import Verdicts, find_faults
from .._core.tools.checking.schema import NULL, Shape, with_options
from .._core.tools.defining.definitions import Tool
from .._core.tools.parameters import Parameters, members_of, required_of
from ._form import Form

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_A-Za-z]+")
_MAX_DEPTH = 4
_MAX_ITEMS = 8

# A tool with one of these words in its name, or at the start of its description, changes something.
_CHANGES = frozenset(
    """append apply approve archive ban bash block book buy call cancel charge clear click close cmd
    command commit copy create delete deploy destroy disable drop edit enable erase eval exec
    execute grant insert install invite kill launch lock merge modify move notify order overwrite
    patch pay place post powershell publish purchase purge push put python reboot refund remove
    rename repl replace reply reset restart revoke rm run save schedule sell send set sh shell shut
    shutdown sql start stop store submit terminal terminate transfer truncate turn uninstall unlock
    update upload wipe withdraw write""".split()
)
# After one of these, such a word is a noun, as in `get_order`, unless "and" or "or" joins them.
_READS = frozenset({"check", "count", "find", "get", "list", "lookup", "read", "search", "show"})
_CHANGES_ELSEWHERE = re.compile(
    "删除|写入|发送|执行|运行|支付|修改|创建|转账"
    "|(?i:удал|запис|отправ|выполн|запус|оплат|измен|созда)"
)
_TAKES_CODE = frozenset({"command", "cmd", "script", "sql", "statement"})

# By the words of a parameter's name, or by its `format`. Three of each, so that examples differ.
_TEXTS = {
    "city town location place address port destination": ("Lisbon", "Nairobi", "Osaka"),
    "country": ("Portugal", "Kenya", "Japan"),
    "query question search topic subject keyword": ("Hook Head lighthouse", "sea otters", "basalt"),
    "text message content sentence": ("Good morning", "See you soon", "The gate is open"),
    "word term": ("harbour", "lantern", "meadow"),
    "expression formula equation": ("17 * 23", "91 / 7", "48 + 76"),
    "path file filename": ("notes/tides.txt", "docs/otters.md", "plan.txt"),
    "directory dir folder": ("notes", "docs", "reports"),
    "url uri link": ("https://example.com/a", "https://example.org/b", "https://example.net/c"),
    "email": ("ana@example.com", "ben@example.org", "kim@example.net"),
    "user username person author customer": ("Ana", "Ben", "Kim"),
    "language lang": ("French", "German", "Spanish"),
    "currency": ("EUR", "JPY", "CAD"),
    "timezone tz zone": ("Europe/Lisbon", "Africa/Nairobi", "Asia/Tokyo"),
    "date day": ("2021-03-14", "2019-11-02", "2020-07-23"),
    "datetime": ("2021-03-14T09:30:00Z", "2019-11-02T16:45:00Z", "2020-07-23T11:15:00Z"),
    "time": ("09:30:00", "16:45:00", "11:15:00"),
    "id code number symbol": ("KX204", "BT731", "MD586"),
    "uuid": ("3f2b8c1e-5d4a-4e7b-9c6d-1a2b3c4d5e6f",) * 3,
}
_TEXTS_BY_WORD = {word: texts for words, texts in _TEXTS.items() for word in words.split()}
_OTHER_TEXTS = ("Juniper", "Marlow", "Tern")
_NUMBERS = (17, 23, 46, 38, 12, 59)
_LIMITS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")


def sample_calls(form: Form, tools: Iterable[Tool], turn: int = 0) -> Iterator[Call]:
    """A valid call of each tool that only reads, as far as its words tell.

    The values of the first call are the `turn`-th of their kind, and so on.
    """
    for tool in filter(_seems_harmless, tools):
        call = Call(tool.name, _input(form, tool, turn))
        if _is_valid(form, tool, call):
            turn += 1
            yield call


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def _seems_harmless(tool: Tool) -> bool:
    name, opening = _words(tool.name), _words(tool.description)[:1]
    if _READS.intersection(name[:1]) and {"and", "or"}.isdisjoint(name):
        name = []
    verbs = {*name, *opening, *(word.removesuffix("s") for word in opening)}
    parameters = (tool.parameters or {}).get("properties", ())
    return (
        _CHANGES.isdisjoint(verbs)
        and _TAKES_CODE.isdisjoint(parameters)
        and not _CHANGES_ELSEWHERE.search(f"{tool.name} {tool.description}")
    )


def _is_valid(form: Form, tool: Tool, call: Call) -> bool:
    """A pattern, or a rule across parameters, may refuse the made-up values."""
    try:
        text = form.render(Action((call,)))
    except ValueError:
        return False
    return isinstance(
        Parser(form.dialect, tools=[tool], format=form.parser.format).parse(text), Action
    )


def _input(form: Form, tool: Tool, turn: int) -> Any:
    if tool.parameters is None:
        query = _TEXTS_BY_WORD["query"][turn % 3]
        return {"query": query} if form.style == "tags" else query
    parameters = Parameters(tool.name, tool.parameters)
    names = parameters.required or list(parameters.known)[:1]
    return _members(parameters.known, names, turn, 0)


def _members(known: dict[str, Shape], names: list[str], turn: int, depth: int) -> dict[str, Any]:
    return {
        name: _value(name, known[name], turn + place, depth)
        for place, name in enumerate(names)
        if name in known
    }


def _value(name: str, shape: Shape, turn: int, depth: int) -> Any:
    """What the schema itself suggests, or else a value of its type."""
    options = with_options(shape, lambda union: [s for s in union if s.kinds != {NULL}][:1])
    parts = [part for option in options for part in (option, *option.parts)]
    keywords = {key: value for part in reversed(parts) for key, value in part.source.items()}
    suggested = keywords.get("examples") or next((p.choices for p in parts if p.choices), None)
    if isinstance(suggested, (list, tuple)):
        return suggested[turn % len(suggested)]
    kinds = options[-1].kinds & shape.kinds
    if str in kinds:
        return keywords.get("default") or _text(name, str(keywords.get("format", "")), turn)
    if int in kinds:
        return _number(shape, keywords, turn)
    if bool in kinds:
        return False
    if depth == _MAX_DEPTH:
        return None
    if list in kinds:
        holder = next((part for part in parts if part.items or part.first_items), shape)
        least = keywords.get("minItems")
        count = len(holder.first_items) or (least if type(least) is int and least else 1)
        items = map(holder.item_shape, range(min(count, _MAX_ITEMS)))
        return [_value(name, item, turn + at, depth + 1) for at, item in enumerate(items)]
    return _members(members_of(options), required_of(options[-1]), turn, depth + 1)


def _text(name: str, format: str, turn: int) -> str:
    """The last word of a name says most: `user_id` is an id, and `city_name` a city."""
    words = [format.replace("-", ""), *reversed(_words(name))]
    known = (_TEXTS_BY_WORD.get(word) or _TEXTS_BY_WORD.get(word[:-1]) for word in words)
    return next(filter(None, known), _OTHER_TEXTS)[turn % 3]


def _number(shape: Shape, keywords: dict[str, Any], turn: int) -> float:
    usual = _NUMBERS[turn % len(_NUMBERS)]
    limits = [keywords[key] for key in _LIMITS if type(keywords.get(key)) in (int, float)]
    tried = usual, 3, 0.5, *(limit + step for limit in limits for step in (0, 1, -1))
    return next((number for number in tried if not find_faults(number, shape, Verdicts())), usual)
