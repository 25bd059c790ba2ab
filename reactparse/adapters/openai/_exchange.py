"""One request for a chat completion, with the retries that it takes. Nothing here does I/O."""

import time

from ..._chat import added
from ..._core.results.steps import Unknown
from ..._core.tools.defining.definitions import field_of
from .._replies.endings import was_cut_off, was_filtered
from .._replies.verdict import Outcome, Reply, judge_chat
from .._shared import Json, call_id, content_text, reasoning_text
from ._history import note_reasoning
from ._request import ChatRequest


class Exchange:
    """After each reply, `asks_again` says whether to send `request.body`, which now has a hint."""

    def __init__(self, request: ChatRequest, retries: int) -> None:
        self.request, self.asks_again = request, False
        self._retries = retries if (request.body.get("n") or 1) == 1 else 0
        self.spent: Json = {}  # the usage of the attempts so far
        self._failed: Outcome | None = None  # the last of them

    def judge(self, reply: Reply, may_retry: bool) -> Outcome:
        request, failed = self.request, self._failed
        is_confirmed = failed and failed.step and "echoed_call" in failed.step.repairs
        outcome = judge_chat(reply, request.setting, () if is_confirmed else request.results)
        if not (outcome.step or reply.cut_off) and request.must_call:
            outcome = outcome._replace(step=request.missing_call(reply.text))
        if failed and not (outcome.calls or outcome.content.strip()):
            outcome = outcome._replace(content=failed.content)
        calls = [one if one in reply.calls else request.as_offered(one) for one in outcome.calls]
        outcome = outcome._replace(calls=calls)
        if isinstance(outcome.step, Unknown) and may_retry and self._retries:
            self._retries -= 1
            self._failed, self.asks_again = outcome, True
            request.ask_again(outcome.step)
        return outcome

    def whole(self, completion: Json) -> Json:
        """The completion, mended."""
        mended = {**completion, "choices": list(map(self._choice, completion["choices"]))}
        if usage := completion.get("usage"):
            mended["usage"] = self.spent = added(self.spent, usage)
        return mended

    def from_error(self, generation: str) -> Json | None:
        """A completion, if what the server refused is a call. Nothing says that it is whole."""
        message = {"role": "assistant", "content": generation}
        choice = self._choice({"index": 0, "message": message, "finish_reason": "error"})
        if not choice["message"].get("tool_calls"):
            return None
        usage = {"usage": self.spent} if self.spent else {}
        return {**self.envelope("chat.completion"), "choices": [choice], **usage}

    def envelope(self, kind: str) -> Json:
        """For a reply to which the server gave none."""
        made = {"id": f"chatcmpl-{call_id()}", "object": kind, "created": int(time.time())}
        return {**made, "model": self.request.body.get("model")}

    def _choice(self, choice: Json) -> Json:
        message = choice.get("message") or {}
        if is_foreign(message):
            return choice
        text, native = content_text(message.get("content")), message.get("tool_calls") or []
        reply = Reply(text, reasoning_text(message), native, was_cut_off(choice))
        outcome = self.judge(reply, may_retry=not was_filtered(choice))
        mended = {**message, **step_field(outcome)}
        if outcome.content != text:
            mended["content"] = outcome.content or (None if outcome.calls else "")
        if outcome.reasoning or (outcome.content != text and own_reasoning(message)):
            mended["reasoning_content"] = note_reasoning(own_reasoning(message), outcome.reasoning)
        if outcome.calls:
            mended["tool_calls"] = outcome.calls
        elif native:
            del mended["tool_calls"]
        if mended == message:
            return choice
        return {**choice, "message": mended, **reason_field(choice, outcome, native)}


def is_foreign(message: Json) -> bool:
    """Whether a message or a delta has media, a refusal or an old-style call. These pass."""
    content = message.get("content")
    parts = content if isinstance(content, list) else ()
    has_media = any(field_of(part, "type") not in (None, "text", "thinking") for part in parts)
    return has_media or any(map(message.get, ("refusal", "audio", "function_call")))


def own_reasoning(message: Json) -> str:
    """The server's reasoning, where ours goes after it. Its field `reasoning` is left alone."""
    return reasoning_text({**message, "reasoning": None})


def step_field(outcome: Outcome) -> Json:
    """The step, where it failed or is a guess."""
    step = outcome.step
    is_notable = step and (step.guessed or isinstance(step, Unknown))
    return {"reactparse": step.to_dict()} if step and is_notable else {}


def reason_field(choice: Json, outcome: Outcome, native: list[Json]) -> Json:
    """The reason follows the calls, but a filter's verdict stands."""
    if outcome.calls and not (native or was_filtered(choice)):
        return {"finish_reason": "tool_calls"}
    if native and not outcome.calls and choice.get("finish_reason") == "tool_calls":
        return {"finish_reason": "stop"}
    return {}
