"""JSON steps: which objects are decisions, and which are only data."""

import json
from typing import Any

from ..json.reader import Places
from ..json.strings import JSONError
from ..lexer.labels import fold_label
from ..results.repairs import LimitReached, Refusal, Repairs
from ..syntax.steps import ANSWER_KEYS, LIKE_A_STEP, REASON_KEYS, USE_A_TOOL
from ..text.patterns import lazy, skip_space
from .candidates import Candidate, Written, failed, passed
from .inputs import check_complete, is_complete
from .source import Source, json_refusal
from .step_keys import NO_ROLE, ROLE_OF_KEY, USUAL_STEP, fold_key, read_usual_step
from .values import answer_text, held_object

_LIKE_A_STEP = lazy(LIKE_A_STEP)
_NOTES = ("note", "index")
_MAX_WRAPPED = 4


def read_json_step(
    source: Source, pos: int, promised: bool, keyed: bool = False
) -> Candidate | None:
    """The step in the JSON value at `pos`.

    `promised` says that a label or a tag announced one, and `keyed` that its key may be its name.
    """
    text = source.text
    if head := USUAL_STEP.match(text, pos):
        if usual := read_usual_step(head, source.settings):
            value, raw, end = usual
            if is_complete(text, end, siblings=True):
                return Candidate(
                    "json", [Written(head[2], raw, (pos, end), value)], end, True, Repairs()
                )
        source.spend(pos // 64)  # the standard decoder counts the lines before a fault
    places: Places = {}
    try:
        value, end, repairs = source.read_json(pos, places, always=promised)
    except JSONError as error:
        if not promised and not _LIKE_A_STEP.search(text, pos, error.pos + 1):
            return None
        echo = text.startswith(("$", "<"), error.pos) and not text.startswith("</", error.pos)
        return failed(Refusal("template_echo") if echo else json_refusal(text, error), error.pos)
    if not promised:
        if type(value) is dict and not any(map(_may_decide, value.items())):
            return passed(end)
        if not places:
            value, places = source.json.locate(pos)
    step = _Step(source, repairs, keyed)
    try:
        step.read(value or [], places, (pos, end), promised, 2)
        if step.calls or step.answer is not None:
            check_complete(text, end, siblings=True)
        elif promised and not step.no_action:
            raise Refusal("malformed", "no_name")
        else:
            return passed(end)
    except LimitReached:
        raise
    except Refusal as refusal:
        return failed(refusal, end)
    closed = "unclosed_braces" not in repairs or source.stub_from(0) > skip_space(text, end)
    found = step.calls or step.answer or ""
    candidate = Candidate(
        "json", found, step.calls[-1].span[1] if step.cut else end, closed, repairs
    )
    candidate.thought, candidate.is_list = step.thought.strip(), True
    return candidate


def _may_decide(member: tuple[str, Any]) -> bool:
    """Most data has only scalars, under keys that mean nothing to us."""
    key, value = member
    return bool(ROLE_OF_KEY[key][0]) or not (value and key.isascii()) or type(value) in (dict, list)


class _Step:
    """Collects the calls, or the one answer, in a value."""

    __slots__ = ("answer", "calls", "cut", "keyed", "no_action", "repairs", "source", "thought")

    def __init__(self, source: Source, repairs: Repairs, keyed: bool) -> None:
        self.source, self.repairs, self.keyed = source, repairs, keyed
        self.calls: list[Written] = []
        self.answer: str | None = None
        self.thought = ""
        self.no_action = self.cut = False  # cut: the calls were left off before the value's end

    def read(
        self, value: Any, places: Places, span: tuple[int, int], promised: bool, levels: int
    ) -> bool:
        """Whether `value` holds a decision. Wrapper objects are opened to `levels` deep."""
        if isinstance(value, list):
            return self._list(value, places, promised, levels)
        keys = self._keys(value)
        if "thought" in keys and isinstance(thought := value[keys["thought"]], str):
            self.thought = self.thought or thought
        if "calls" in keys and isinstance(calls := value[keys["calls"]], list) and calls:
            promised = promised or "tool" in keys["calls"].lower()
            return self._inner(calls, places[keys["calls"]], promised, levels)
        if self._named_by_key(value, places, span) or self._object(
            value, places, span, keys, promised
        ):
            return True
        if self.no_action or not levels or "name" in keys:
            return False
        wrapped = [key for key, member in value.items() if self._may_hold_step(member, len(value))]
        wrapped = [key for key in wrapped if "example" not in key.lower()]
        return any(
            self._inner(value[key], places[key], promised, 0) for key in wrapped[:_MAX_WRAPPED]
        )

    def _may_hold_step(self, member: Any, siblings: int) -> bool:
        if isinstance(member, dict):
            return bool(self._keys(member))
        return isinstance(member, list) and siblings == 1

    def _inner(self, value: Any, span: tuple[int, int], promised: bool, levels: int) -> bool:
        if not value or not isinstance(value, (dict, list)):
            return False
        self.source.spend(span[1] - span[0])
        value, places = self.source.json.locate(span[0])
        return bool(value) and self.read(value, places, span, promised, levels)

    def _list(self, items: list[Any], places: Places, promised: bool, levels: int) -> bool:
        for index, item in enumerate(items):
            self.source.count_marks()
            if len(self.calls) == self.source.settings.max_calls:
                self.cut = True
                break
            if not (isinstance(item, dict) and self._inner(item, places[index], promised, levels)):
                if index:
                    raise Refusal("malformed")
                return False
            if self.answer is not None:
                self.cut = bool(self.calls)
                break
        return bool(items)

    def _keys(self, step: dict[str, Any]) -> dict[str, str]:
        """The key that plays each role."""
        keys: dict[str, str] = {}
        for key in step:
            role, place = ROLE_OF_KEY[key]
            if not role and not key.isascii():
                role = self.source.settings.vocabulary.roles.get(fold_label(key), NO_ROLE)[0]
                role = role if role in ("action", "input", "final", "thought") else ""
            if role and (role not in keys or place < ROLE_OF_KEY[keys[role]][1]):
                keys[role] = key
        return keys

    def _named_by_key(self, step: dict[str, Any], places: Places, span: tuple[int, int]) -> bool:
        """`{"tide": {…}}`"""
        if len(step) != 1:
            return False
        ((name, given),) = step.items()
        find = self.source.settings.find_tool
        if not (isinstance(given, dict) or given in ("", None)) or ROLE_OF_KEY[name][0]:
            return False
        if not self.keyed and not (find and find(name)):
            return False
        self.calls.append(Written(name, self.source.text[slice(*places[name])], span, given or ""))
        return True

    def _object(
        self,
        step: dict[str, Any],
        places: Places,
        span: tuple[int, int],
        keys: dict[str, str],
        promised: bool,
    ) -> bool:
        roles = [role for role in ("action", "tool", "name") if role in keys]
        if len(roles) > 1 and fold_key(str(step[keys[roles[0]]])[:20]) in USE_A_TOOL:
            roles, promised = roles[1:], True
        written = step[keys[roles[0]]] if roles else None
        if isinstance(written, (dict, list)):
            inner = self._keys(written) if isinstance(written, dict) and "input" in keys else {}
            if "name" not in inner or "input" in inner:
                return self._inner(
                    written, places[keys[roles[0]]], promised or roles[0] == "action", 0
                )
            assert isinstance(written, dict)
            written, promised = written[inner["name"]], True  # the input stands beside the name
        if isinstance(written, str) and written.strip():
            given = step[keys["input"]] if "input" in keys else None
            if "description" in step and isinstance(given, dict) and "properties" in given:
                return False  # a tool's definition
            name = self.source.settings.names[written]
            if not promised and not self._is_step(step, keys, roles[0], name.listed, name.finish):
                return False
            if name.finish:
                self.answer = self._answer(step, places, keys)
                return True
            if not name.nothing:
                self.calls.append(self._call(written, step, places, span, keys, keys[roles[0]]))
                return True
        self.no_action = bool(roles) and roles[0] != "name"
        if "final" in keys or ("answer" in keys and (roles or "thought" in keys or promised)):
            self.answer = self._answer(step, places, keys)
        return self.answer is not None

    def _is_step(
        self, step: dict[str, Any], keys: dict[str, str], role: str, listed: bool, finish: bool
    ) -> bool:
        """A name alone makes no call: data has one too."""
        if role != "name" and ("input" in keys or finish):
            return True
        only_step_keys = not self._other_keys(step, keys)
        if listed:
            return role != "name" or "input" in keys or self._has_only_arguments(step, keys)
        if role == "name" and keys.get("input") == "input":
            return step.get("type") == "tool_use"
        return only_step_keys and ("input" in keys or role != "name")

    def _has_only_arguments(self, step: dict[str, Any], keys: dict[str, str]) -> bool:
        """`{"name": "read_file", "path": "a"}`: each other key is a parameter of that tool."""
        settings, others = self.source.settings, self._other_keys(step, keys)
        tool = settings.names[step[keys["name"]]].tool
        return all(settings.tools and settings.tools.has_parameter(tool, key) for key in others)

    @staticmethod
    def _other_keys(step: dict[str, Any], keys: dict[str, str]) -> list[str]:
        if len(step) == len(keys):
            return []
        return [key for key in step if not ROLE_OF_KEY[key][0] and key not in keys.values()]

    def _call(
        self,
        name: str,
        step: dict[str, Any],
        places: Places,
        span: tuple[int, int],
        keys: dict[str, str],
        name_key: str,
    ) -> Written:
        if "input" not in keys:
            return self._flat_call(name, step, span, keys, name_key)
        given, (start, end) = step[keys["input"]], places[keys["input"]]
        value = raw = self.source.text[start:end]
        if len(step) > 2:
            self._check_beside(name, step, keys, name_key)
        if isinstance(given, str):
            given = held_object(string := given, self.source.settings.max_depth, self.repairs)
            raw = string if isinstance(given, dict) else raw
        elif not isinstance(given, (dict, list)):
            given = "" if given is None else value
        return Written(name, raw, span, given)

    def _check_beside(
        self, name: str, step: dict[str, Any], keys: dict[str, str], name_key: str
    ) -> None:
        """Keys beside the input may have been meant as a part of it."""
        given = step[keys["input"]]
        for key, other in step.items():
            if ROLE_OF_KEY[key][0] == "input" and other and other != given:
                raise Refusal("malformed", "two_inputs")
        beside = self._other_keys(step, keys)
        if name_key == keys.get("action"):  # only an entry in a list of calls has an index
            named = (keys[role] for role in ("index", "tool", "name") if role in keys)
            beside += filter(step.get, named)
        settings = self.source.settings
        tools, tool = settings.tools, settings.names[name].tool
        if tools and any(tools.has_parameter(tool, key) for key in beside):
            raise Refusal("malformed", "two_inputs")
        for key in beside:
            is_reason = fold_key(key) in REASON_KEYS and isinstance(step[key], str)
            self.repairs.add("dropped_note" if is_reason else "dropped_keys", key)

    def _flat_call(
        self,
        name: str,
        step: dict[str, Any],
        span: tuple[int, int],
        keys: dict[str, str],
        name_key: str,
    ) -> Written:
        """With no key for the input, the other keys are the arguments."""
        if "unclosed_braces" in self.repairs:
            raise Refusal("truncated")  # its input was still to come
        notes = {name_key, keys.get("thought"), keys.get("action")}
        value = {key: member for key, member in step.items() if key not in notes}
        entry = name_key == keys.get("name")  # which may have an id and a type
        if all(entry and ROLE_OF_KEY[key][0] in _NOTES for key in value):
            return Written(name, "", span, "")
        self.repairs.add("flat_arguments")
        return Written(name, json.dumps(value, ensure_ascii=False), span, value)

    def _answer(self, step: dict[str, Any], places: Places, keys: dict[str, str]) -> str:
        text, depth = self.source.text, self.source.settings.max_depth
        for key in (keys[role] for role in ("final", "answer", "input") if role in keys):
            if answer := answer_text(step[key], text[slice(*places[key])], depth):
                return answer
        return next((step[key] for key in ANSWER_KEYS if isinstance(step.get(key), str)), "")
