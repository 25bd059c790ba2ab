"""The middleware that lets a text-only model work in LangChain's `create_agent`."""

from __future__ import annotations  # ModelRequest is not generic before LangChain 1.2.9

from collections.abc import Awaitable, Callable
from itertools import takewhile
from typing import Any, cast

from ..._core.engine.options import check_count
from ..._core.parser import Parser
from ..._core.results.steps import Action, Call, Final, Step, Unknown
from ..._waiting import Waiting, block, finish, wait
from ...prompts._examples import example_messages
from ...prompts._form import Form, Style
from ...prompts._history import said, thought_said, without_reasoning
from ...prompts._retries import retry_hint
from ...prompts._stops import Stops, lost_closer
from .._replies.verdict import judge
from .._shared import keywords, make_parser, needs, with_tools
from .._text_tools import Message, earlier_reply, observation, system_text, with_results_joined
from ._messages import digest, message_for, reply_of
from ._structured import AnswerFormat

with needs("langchain", "langchain"):
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
    from langchain.agents.structured_output import StructuredOutputError, ToolStrategy
    from langchain_core.messages import (
        AIMessage,
        AnyMessage,
        HumanMessage,
        SystemMessage,
        ToolMessage,
        convert_to_messages,
    )
    from langchain_core.messages.ai import add_usage
    from langchain_core.tools import Tool

_MOST_STOP_WORDS = 4  # that OpenAI's API takes


class ReActMiddleware(AgentMiddleware[Any, Any]):
    """Describes the tools in the prompt, and turns the model's text into tool calls.

    An unreadable reply is sent back with its hint up to `max_retries` times. `stop=False` is for
    models that refuse stop words. Takes a `Parser`, or its options.
    """

    def __init__(
        self,
        parser: Parser | None = None,
        *,
        max_retries: int = 3,
        style: Style = "lines",
        stop: bool = True,
        **options: Any,
    ) -> None:
        super().__init__()
        self._parser = make_parser(parser, options)
        self._form, self._style = Form(self._parser, style), style
        self._max_retries = check_count("max_retries", max_retries, 0)
        self._stop = stop

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        return block(self._decide(request, handler))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        return await finish(self._decide(request, handler))

    def _decide(self, given: ModelRequest[Any], handler: Any) -> Waiting[ModelResponse[Any]]:
        """One decision of the model, with the retries that it takes."""
        parser = with_tools(self._parser, [t for t in given.tools if not _is_built_in(t)])
        form, answer = Form(parser, self._style), None
        if given.response_format and not isinstance(given.response_format, ToolStrategy):
            answer = AnswerFormat(given.response_format)
        request = self._as_text(given, form, answer)
        words = form.stop_words() if self._stop else []
        stops = Stops(parser, words, _earlier_steps(parser, given)) if words else None
        results = [str(m.text) for m in given.messages if isinstance(m, ToolMessage)]
        refused: list[Step] = []
        usage = None
        while True:
            response: ModelResponse[Any] = yield from wait(handler(_with_stops(request, stops)))
            reply = response.result[0]
            if not isinstance(reply, AIMessage):
                return response
            sent = reply_of(reply)
            if reply.tool_calls and (request.response_format or request.tools) and not sent.cut_off:
                return response  # of a ToolStrategy or a provider's tool, which the parser lacks
            if reply.usage_metadata:
                usage = add_usage(usage, reply.usage_metadata)
            if not sent.cut_off:
                sent.text += lost_closer(parser, sent.text, _own_stop_words(request))
            used, stops = stops, None  # only the first request carries them
            if used and not (sent.cut_off or sent.calls) and used.may_have_cut(sent.text):
                continue
            step, calls = judge(sent, parser, results)
            if reply.tool_calls and calls == sent.calls:
                return response
            if "echoed_call" in step.repairs:
                results = []  # if the model writes it again, it is meant
            structured = response.structured_response
            if answer and isinstance(step, Final):
                step, structured = answer.judge(step)
            if not isinstance(step, Unknown) or len(refused) == self._max_retries:
                break
            hint = form.line("observation", retry_hint(step, refused, form))
            again: list[AnyMessage] = [AIMessage(said(parser, step)), HumanMessage(hint)]
            request = request.override(messages=[*request.messages, *again])
            refused.append(step)
        if answer and isinstance(step, Unknown):  # the graph may not end without one
            failure = StructuredOutputError(f"the model gave no {answer.name}: {step.hint}")
            failure.ai_message = reply
            raise failure
        _fill_plain_inputs(step, given)
        message = message_for(step, reply, sent, parser)
        message.usage_metadata = usage
        return ModelResponse([message], structured)

    def _as_text(
        self, request: ModelRequest[Any], form: Form, answer: AnswerFormat | None
    ) -> ModelRequest[Any]:
        """The request with its tools, earlier calls and results in the prompt."""
        tools, asked = form.parser.tools or (), answer.instructions() if answer else ""
        messages = [*example_messages(form, tools), *map(self._written, request.messages)]
        request = _with_system(request, lambda own: system_text(form, own, tools, asked))
        return request.override(
            tools=[tool for tool in request.tools if _is_built_in(tool)],
            tool_choice=None,
            response_format=None if answer else request.response_format,
            messages=cast(list[AnyMessage], convert_to_messages(with_results_joined(messages))),
        )

    def _written(self, message: AnyMessage) -> AnyMessage | Message:
        """From the message as it is now: other middleware may have redacted or edited it."""
        if isinstance(message, ToolMessage):
            return observation(self._form, message.content)
        if not isinstance(message, AIMessage):
            return message
        text = str(message.text)
        calls = [Call(call["name"], call["args"]) for call in message.tool_calls]
        stored = message.response_metadata.get("reactparse", {}).get("digest")
        if calls and stored:  # `text` spells its calls
            if digest(calls) == stored:
                return AIMessage(without_reasoning(self._parser, text))
            text = thought_said(self._parser, self._parser.parse(text))
        elif calls and isinstance(step := self._parser.parse(text), Action):
            # Metadata can get dropped.
            if [call.tool for call in step.calls] == [call.tool for call in calls]:
                return AIMessage(without_reasoning(self._parser, text))
        return earlier_reply(self._form, text, calls)


def _with_system(
    request: ModelRequest[Any], after: Callable[[str | None], str]
) -> ModelRequest[Any]:
    if not hasattr(request, "system_message"):  # LangChain 1.0
        return request.override(system_prompt=after(request.system_prompt))  # type: ignore[call-arg]
    own = request.system_message.text if request.system_message else None
    return request.override(system_message=SystemMessage(after(own)))


def _earlier_steps(parser: Parser, request: ModelRequest[Any]) -> list[Step]:
    """The steps that the model has written as text since the user last spoke."""
    run = takewhile(lambda message: message.type != "human", reversed(request.messages))
    return [parser.parse(str(one.text)) for one in run if isinstance(one, AIMessage)][::-1]


def _own_stop_words(request: ModelRequest[Any]) -> list[str]:
    model, settings = request.model, request.model_settings
    places = (
        settings,
        getattr(model, "kwargs", {}),
        vars(model),
        getattr(model, "model_kwargs", {}),
    )
    found = (place.get(key) for place in places if place for key in ("stop", "stop_sequences"))
    own: Any = next(filter(None, found), [])
    return [own] if isinstance(own, str) else list(own)


def _with_stops(request: ModelRequest[Any], stops: Stops | None) -> ModelRequest[Any]:
    """A request's stop words replace the model's own, so it must carry those too."""
    model, own = request.model, _own_stop_words(request)
    words = list(dict.fromkeys([*own, *(stops.words if stops else ())]))[:_MOST_STOP_WORDS]
    if set(words) <= set(own):  # the parser drops what follows ours anyway
        return request
    if vars(model).get("stop"):  # ChatOllama raises if it has them from both places
        model = model.model_copy(update={"stop": None})
    return request.override(model=model, model_settings={**request.model_settings, "stop": words})


def _is_built_in(tool: object) -> bool:
    """A dict that defines no function is the provider's own tool, which only binding turns on."""
    if not isinstance(tool, dict) or "function" in tool or "toolSpec" in tool:
        return False
    return "name" not in tool or tool.get("type") not in (None, "function", "custom")


def _fill_plain_inputs(step: Step, request: ModelRequest[Any]) -> None:
    """LangChain's plain Tool raises unless it gets exactly one string."""
    plain = {t.name for t in request.tools if isinstance(t, Tool) and t.args_schema is None}
    for call in step.calls if isinstance(step, Action) else ():
        if call.tool in plain and not keywords(call):
            call.arguments = {"tool_input": ""}
