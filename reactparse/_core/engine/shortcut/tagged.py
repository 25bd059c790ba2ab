"""reasoning? prose? (opener+ body closer*)+, or a JSON step that is all the rest of a reply."""

from typing import Any

from ...lexer.marks import JSON_START, OPEN_TEXT
from ...lexer.tokens import Found, find_end_of_reasoning, token_after
from ...readers.parameters import read_parameters
from ...readers.source import Source
from ...readers.step_keys import USUAL_STEP, read_usual_step
from ...readers.steps import read_json_step
from ...results.repairs import GUESSES, Refusal, Repairs
from ...results.steps import Action, Call
from ...syntax.dialects import INPUT_PLACEHOLDERS
from ...syntax.families import Delimiters
from ...text.patterns import lazy
from ..decide import weigh_values
from ..intent import disowning_lead, identity

_BEFORE_STEP = lazy(r"\s*(?:(```)(?:json)?\s*)?(?=\{)")


class _NeedsWalk(ValueError):
    pass


class PlainCalls(Source):
    """Reads calls that need no remark, and that go on to the very end of the text."""

    __slots__ = ("_calls", "_repairs")

    def action(self, label_end: int, thought: str) -> Action | None:
        """`label_end` is that of the action's label above a JSON step, or 0."""
        self._calls: list[Call] = []
        self._repairs = Repairs()
        text, form = self.text, "json"
        try:
            if label_end:
                lead = _BEFORE_STEP.match(text, label_end)
                if not lead or text[self._step(lead.end(), True) :].lstrip() != (lead[1] or ""):
                    return None
            elif text[0] != "{":
                form, (thought, ahead) = "tags", self._head()
                if thought and (disowning_lead(text, ahead[0]) or ">" in thought):
                    return None
                while ahead[0] < len(text):
                    ahead = self._call(ahead)
            elif self._step(0, False) < len(text):
                return None
        except (Refusal, ValueError, RecursionError):
            return None
        calls, limit = tuple(self._calls), self.grammar.max_calls
        repairs = tuple(sorted(self._repairs)) if self._repairs else ()
        if (limit and len(calls) > limit) or (repairs and not GUESSES.isdisjoint(repairs)):
            return None
        if len(calls) > 1 and len(set(map(identity, calls))) < len(calls):
            return None
        action = Action(calls)
        action.thought, action.text, action.format, action.repairs = thought, text, form, repairs
        return action

    def _head(self) -> tuple[str, Found]:
        """The thought, and the first token that is not about reasoning."""
        text, lexer, pos, thought = self.text, self.lexer, 0, ""
        while pos < len(text):
            if text[pos] == "<" or text.startswith(("\n<", "\n\n<"), pos):
                ahead = token_after(text, pos)
            elif mark := lexer.at_line(text, pos) or lexer.next(text, pos, len(text), OPEN_TEXT):
                ahead = mark.start, mark.token, mark.name, mark.end
                thought = f"{thought}\n{text[pos : mark.start].strip()}".strip()
            else:
                break
            _, token, _, pos = ahead
            opener = token if token and token.role == "think" else None
            if opener and (closer := find_end_of_reasoning(opener.closer, text, pos)):
                thought = f"{thought}\n{text[pos : closer.start()].strip()}".strip()
                pos = closer.end()
            elif not (token and token.role == "unthink" and self.grammar.thinking is None):
                if thought and ("``" in thought or "~~~" in thought or text[0] == "\ufeff"):
                    break  # a thought may lose these
                return thought, ahead
            self._repairs.add("reasoning")
        raise _NeedsWalk

    def _call(self, ahead: Found) -> Found:
        """Read the call that opens at `ahead`, and give what follows its closers."""
        text, (begin, opener, name, pos) = self.text, ahead
        if not opener or opener.role != "call":
            raise _NeedsWalk
        while not text.startswith(("{", "\n{"), pos):
            start, token, more, end = ahead = token_after(text, pos)
            if name or not token or token.role != "call":
                break
            opener, name, pos = token, more, end
        else:
            start, token = text.index("{", pos), None
        if opener.partial or opener.row.body in ("text", "keyed") or "&" in name:
            raise _NeedsWalk
        if not name:
            end = self._step(start, True)
        elif text.startswith("/>", pos - 2) or (token and token.closes_call):
            self._add(name, {}, "", (begin, end := pos))
        elif text.startswith("{", start):
            value, end, repairs = self.read_json(start)
            self._repairs.update(repairs)
            self._add(name, value, text[start:end], (begin, end))
        elif token and token.role == "argument" and "{key}" not in token.closers[0]:
            arguments, end, _ = read_parameters(self, ahead, self._repairs)
            value = {key: member[0] for key, member in arguments.items()}
            self._add(name, value, text[pos:end].strip(), (begin, end), arguments)
        else:
            raise _NeedsWalk
        return self._past_closers(end, opener.closers)

    def _past_closers(self, end: int, awaited: Delimiters) -> Found:
        text = self.text
        while end < len(text) and not (len(text) - end < 60 and text[end:].lstrip() in awaited):
            start, token, _, after = ahead = token_after(text, end)
            if not (token and token.closes_call):
                if awaited or text[end:start] not in "\n" or text[start].isalpha():
                    raise _NeedsWalk
                return ahead
            end, awaited = after, ()
        return len(text), None, "", len(text)

    def _step(self, pos: int, promised: bool) -> int:
        """Read the JSON step or the list of them at `pos`, and give its end."""
        text, grammar, known = self.text, self.grammar, len(self._calls)
        listed = (
            text[pos : pos + 1] == "[" and text.count("{") + text.count("[") < grammar.max_depth
        )
        start = pos + listed
        while (head := USUAL_STEP.match(text, start)) and (usual := read_usual_step(head, grammar)):
            value, raw, end = usual
            self._add(head[2], value, raw, (start, end))
            if not listed or text.startswith("]", end):
                return end + listed
            start = end + 2 if text.startswith(", ", end) else len(text)
        del self._calls[known:]
        step = read_json_step(self, pos, promised) if JSON_START.match(text, pos) else None
        if not step or not step.written or step.thought:
            raise _NeedsWalk
        self._repairs.update(step.repairs)
        for call in step.written:
            self._add(call.name, call.value, call.raw, call.span, call.arguments)
        return step.end

    def _add(self, written: str, value: Any, raw: str, span: Any, arguments: Any = None) -> None:
        name, tools = self.grammar.names[written], self.grammar.tools
        if not name.is_plain or (type(value) is str and value.startswith(INPUT_PLACEHOLDERS)):
            raise _NeedsWalk
        weigh_values(value, raw, self._repairs)
        self._calls.append(call := Call(name.tool, value))
        call.raw, call.span = raw, span
        if tools:
            tools.fit(call, arguments, self._repairs)
