"""smolagents: text tool calls for a `ToolCallingAgent`, with any of its models."""

import json
import uuid
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from .._core.parser import Parser
from .._core.results.steps import Action, Final, Step, Unknown
from ..prompts._form import Form
from ..prompts._history import said
from ..prompts._retries import retry_hint
from ..prompts._stops import Stops
from ._replies.endings import StreamWatch, was_cut_off
from ._replies.verdict import Reply, judge
from ._shared import keywords, make_parser, needs, reasoning_text, with_tools

with needs("smolagents", "smolagents"):
    from smolagents import ActionStep, AgentParsingError, ToolCallingAgent
    from smolagents.models import ChatMessageToolCall, ChatMessageToolCallFunction, MessageRole

__all__ = ["install"]

_Agent = TypeVar("_Agent")
# smolagents stops at "Observation:" and "Calling tools:" anywhere, even in the middle of a value.
_OBSERVATION = "\nObservation:"
_OWN_LOG = "\nCalling tools:\n["  # as it shows earlier calls, which a model then imitates


def install(agent: _Agent, parser: Parser | None = None, **options: Any) -> _Agent:
    """Make this agent read text replies with a `Parser`, or its options. Returns the agent.

    The model itself is not changed, so other agents may share it.
    """
    if not isinstance(agent, ToolCallingAgent):
        raise TypeError(f"install takes a ToolCallingAgent, not {type(agent).__name__}")
    target: Any = agent
    reader = _TextCalls(target.model, target, make_parser(parser, options))
    target.model = reader.stand_in()
    target.process_tool_calls = reader.process_tool_calls
    target.max_tool_threads = target.max_tool_threads or 1  # a call may rest on the one before
    target.step_callbacks.register(ActionStep, _forget_dropped_text)
    return agent


def _forget_dropped_text(step: Any) -> None:
    """The agent copies the reply into its memory before it is parsed."""
    if step.model_output_message is not None:
        step.model_output = step.model_output_message.content


def _answer_arguments(final_answer: Any, answer: str) -> dict[str, Any]:
    """The answer is the tool's first required input, whatever its name, and takes on its type."""
    inputs = final_answer.inputs
    names = sorted(inputs, key=lambda name: bool(inputs[name].get("nullable")))
    arguments = dict.fromkeys(names[:1], answer)
    call = json.dumps({"name": "final_answer", "arguments": arguments})
    step = Parser(tools=[final_answer]).parse(call)
    return keywords(step.calls[0]) if isinstance(step, Action) else arguments


class _StandIn:
    """A model with some attributes replaced. All else is read from and written to the model."""

    def __init__(self, model: Any, **replaced: Any) -> None:
        vars(self).update(replaced, _stands_for=model)

    def __getattr__(self, name: str) -> Any:
        if name == "_stands_for":  # in a copy that is not filled in yet
            raise AttributeError(name)
        return getattr(self._stands_for, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._stands_for, name, value)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._stands_for(*args, **kwargs)

    @property  # type: ignore[misc]
    def __class__(self) -> type:  # a saved agent names its model's class, and super() checks it
        return self._stands_for.__class__  # type: ignore[no-any-return]


class _TextCalls:
    """Reads the replies of one agent's model."""

    def __init__(self, model: Any, agent: Any, parser: Parser) -> None:
        self._model, self._agent, self._parser = model, agent, parser
        self._watch: StreamWatch | None = None
        self._steps: list[Step] = []
        self._asked: tuple[Stops, Callable[[], Any]] | None = None  # and how to ask with no stops
        self._read: Any = None  # the last message whose calls came from its text
        self._was_echo = False

    def stand_in(self) -> _StandIn:
        replaced: dict[str, Any] = {"parse_tool_calls": self.parse_tool_calls}
        streams = hasattr(type(self._model), "generate_stream")
        if (
            streams
            and "generate_stream" not in vars(self._model)
            and hasattr(self._model, "retryer")
        ):
            replaced["generate_stream"] = self.generate_stream
        for name in ("generate", "generate_stream"):
            if method := replaced.get(name) or getattr(self._model, name, None):
                replaced[name] = partial(self._ask, method)
        return _StandIn(self._model, **replaced)

    def _ask(self, method: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """The request for a step gets our stop words. That for a plan keeps its own."""
        if "Observation:" not in (kwargs.get("stop_sequences") or ()):
            return method(*args, **kwargs)
        if not any(isinstance(step, ActionStep) for step in self._agent.memory.steps):
            self._steps = []  # a new run
        parser = self._reader()  # with a format's own delimiters, it does not stop at a label
        stops = Stops(parser, [] if parser._settings.outline else [_OBSERVATION], self._steps)
        kwargs["stop_sequences"] = [_OWN_LOG]
        self._asked = stops, partial(self._model.generate, *args, **kwargs)
        return method(*args, **{**kwargs, "stop_sequences": [*stops.words, _OWN_LOG]})

    def _reader(self) -> Parser:
        return with_tools(self._parser, self._agent.tools_and_managed_agents)

    def generate_stream(self, *args: Any, **kwargs: Any) -> Any:
        """smolagents' deltas omit why a reply ended. The server's chunks pass through `retryer`."""
        self._watch = None
        watched = _StandIn(self._model, retryer=self._request)
        return type(self._model).generate_stream(watched, *args, **kwargs)

    def _request(self, send: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        response = self._model.retryer(send, *args, **kwargs)
        if not kwargs.get("stream"):
            return response
        self._watch = StreamWatch(response)
        return map(self._watch.note, response)

    def _was_cut_off(self, message: Any) -> bool:
        streamed = self._watch if message.raw is None else None
        return streamed.cut_off if streamed else was_cut_off(message.raw)

    def _judge(self, message: Any, text: str, native: list[Any]) -> Step:
        """A call that is copied from a result runs only when the model writes it again."""
        choices = getattr(message.raw, "choices", None) or [None]
        reasoning = reasoning_text(getattr(choices[0], "message", None))
        reply = Reply(text, reasoning, native, self._was_cut_off(message))
        earlier = () if self._was_echo else self._agent.memory.steps
        results = [getattr(step, "observations", None) or "" for step in earlier]
        step, _ = judge(reply, self._reader(), results)
        self._was_echo = "echoed_call" in step.repairs
        return step

    def process_tool_calls(self, message: Any, memory_step: Any) -> Any:
        """Native calls never reach `parse_tool_calls`, so they are judged here."""
        if message is not self._read:
            functions = [call.function for call in message.tool_calls]
            native = [{"function": {"name": f.name, "arguments": f.arguments}} for f in functions]
            step = self._judge(message, "", native)
            if isinstance(step, Unknown):
                raise AgentParsingError(step.hint, self._agent.logger)
            calls = step.calls if isinstance(step, Action) else ()
            del message.tool_calls[len(calls) :]
            for function, call in zip(functions, calls, strict=False):
                function.name, function.arguments = call.tool, keywords(call)
        return type(self._agent).process_tool_calls(self._agent, message, memory_step)

    def parse_tool_calls(self, message: Any) -> Any:
        if message.tool_calls:
            return self._model.parse_tool_calls(message)
        parser = self._reader()
        truncated = self._was_cut_off(message)
        asked, self._asked = self._asked, None
        if asked and not truncated and asked[0].may_have_cut(message.content or ""):
            again, self._watch = asked[1](), None
            vars(message).update(content=again.content, raw=again.raw, tool_calls=again.tool_calls)
            return self.parse_tool_calls(message)
        step, self._read = self._judge(message, message.content or "", []), message
        self._steps.append(step)
        message.content = said(parser, step)
        if isinstance(step, Unknown):
            raise ValueError(retry_hint(step, self._steps[:-1], Form(parser, "json")))
        if isinstance(step, Final):
            calls = [
                ("final_answer", _answer_arguments(self._agent.tools["final_answer"], step.answer))
            ]
        else:
            calls = [(call.tool, keywords(call)) for call in step.calls]
            # It must be a step's only call, and after others it rests on results not yet seen.
            names = [name for name, _ in calls]
            calls = (
                calls[: max(1, names.index("final_answer"))] if "final_answer" in names else calls
            )
        batch = uuid.uuid4().hex[:16]  # results are sorted by id
        message.role = MessageRole.ASSISTANT
        message.tool_calls = [
            ChatMessageToolCall(
                id=f"call_{batch}_{number:06}",
                type="function",
                function=ChatMessageToolCallFunction(name=name, arguments=arguments),
            )
            for number, (name, arguments) in enumerate(calls)
        ]
        return message
