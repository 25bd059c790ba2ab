"""The middleware that lets a text-only model work in LangChain's `create_agent`."""

from __future__ import annotations  # ModelRequest is not generic before LangChain 1.2.9

from collections.abc import Awaitable, Callable
from itertools import takewhile
from typing import Any, cast

from ..._core.engine.options import check_count
from ..._core.parser import Parser
from ..._core.results.steps import Action, Call, Final, Step, Unknown
from ...prompts._form import Form, Style
from ...prompts._history import said, thought_said, without_reasoning
from ...prompts._retries import retry_hint
from ...prompts._stops import Stops, lost_closer
from .._replies.reading import Reading, Setting
from .._replies.sorting import sort_text
from .._replies.verdict import Reply, judge
from .._shared import keywords, make_parser, needs, with_tools
from .._text_tools import Message, TextTools
from ._messages import digest, reply_of, to_ai_message, without_words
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
_NATIVE_KEYS = ("tool_calls", "function_call")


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
        self._writer = TextTools(Form.for_parser(self._parser, style))
        self._max_retries = check_count("max_retries", max_retries, 0)
        self._stop = stop

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        exchange = self._begin(request)
        while not (response := exchange.read(handler(exchange.request))):
            pass
        return response

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        exchange = self._begin(request)
        while not (response := exchange.read(await handler(exchange.request))):
            pass
        return response

    def _begin(self, request: ModelRequest[Any]) -> _Exchange:
        writer, form = self._writer, self._writer.form
        parser = with_tools(self._parser, [t for t in request.tools if not _is_built_in(t)])
        answer = None
        if request.response_format and not isinstance(request.response_format, ToolStrategy):
            answer = AnswerFormat(request.response_format)
            request = request.override(response_format=None)
        asked = answer.instructions() if answer else ""
        messages = [*writer.examples(parser.tools), *map(self._as_text, request.messages)]
        as_text = _with_system(
            request, lambda own: writer.system(own, parser.tools, asked)
        ).override(
            tools=[tool for tool in request.tools if _is_built_in(tool)],
            tool_choice=None,
            messages=cast(list[AnyMessage], convert_to_messages(writer.joined(messages))),
        )
        plain = {t.name for t in request.tools if isinstance(t, Tool) and t.args_schema is None}
        exchange = _Exchange(parser, form, as_text, self._max_retries, plain, answer)
        exchange.results = [str(m.text) for m in request.messages if isinstance(m, ToolMessage)]
        if self._stop:
            exchange.stop_at(Stops(parser, form.stop_words(), _earlier_steps(parser, request)))
        return exchange

    def _as_text(self, message: AnyMessage) -> AnyMessage | Message:
        """From the message as it is now: other middleware may have redacted or edited it."""
        if isinstance(message, ToolMessage):
            return self._writer.observation(message.content)
        if not isinstance(message, AIMessage):
            return message
        text = str(message.text)
        calls = [Call(call["name"], call["args"]) for call in message.tool_calls]
        stored = message.response_metadata.get("reactparse", {}).get("digest")
        if calls and stored:  # `text` spells its calls
            if digest(calls) == stored:
                return AIMessage(without_reasoning(self._parser, text))
            text = thought_said(self._parser, self._parser.parse(text))
        elif calls and isinstance(
            step := self._parser.parse(text), Action
        ):  # metadata can get dropped
            if [call.tool for call in step.calls] == [call.tool for call in calls]:
                return AIMessage(without_reasoning(self._parser, text))
        return self._writer.reply(text, calls)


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


def _with_stop_word(request: ModelRequest[Any], word: str) -> ModelRequest[Any]:
    """A request's stop words replace the model's own, so it must carry those too."""
    model, settings, words = request.model, request.model_settings, _own_stop_words(request)
    if word in words or len(words) >= _MOST_STOP_WORDS:  # the parser drops what follows it anyway
        return request
    if vars(model).get("stop"):  # ChatOllama raises if it has them from both places
        model = model.model_copy(update={"stop": None})
    return request.override(model=model, model_settings={**settings, "stop": [*words, word]})


def _is_built_in(tool: object) -> bool:
    """A dict that defines no function is the provider's own tool, which only binding turns on."""
    if not isinstance(tool, dict) or "function" in tool or "toolSpec" in tool:
        return False
    return "name" not in tool or tool.get("type") not in (None, "function", "custom")


class _Exchange:
    """One decision of the model, with the retries that it takes."""

    def __init__(
        self,
        parser: Parser,
        form: Form,
        request: ModelRequest[Any],
        retries: int,
        plain: set[str],
        answer: AnswerFormat | None,
    ) -> None:
        self.parser, self.form, self.request, self.retries = parser, form, request, retries
        self.plain = plain  # the tools that raise unless they get exactly one string
        self.answer = answer
        self.usage: Any = None
        self.results: list[str] = []  # what the tools have returned
        self.refused: list[Step] = []
        self.stops: Stops | None = None
        self.unstopped = request

    def stop_at(self, stops: Stops) -> None:
        """The first request carries these stop words, and no later one does."""
        self.stops = stops
        for word in stops.words:
            self.request = _with_stop_word(self.request, word)

    def read(self, response: ModelResponse[Any]) -> ModelResponse[Any] | None:
        """The response to pass on, or None if `request` is now a retry."""
        reply = response.result[0]
        if not isinstance(reply, AIMessage):
            return response
        sent = reply_of(reply)
        has_bound_tools = self.request.response_format or self.request.tools
        if reply.tool_calls and has_bound_tools and not sent.cut_off:
            return response  # of a ToolStrategy or a provider's own tool, which the parser lacks
        if reply.usage_metadata:
            self.usage = add_usage(self.usage, reply.usage_metadata)
        if not sent.cut_off:
            sent.text += lost_closer(self.parser, sent.text, _own_stop_words(self.unstopped))
        if stops := self.stops:
            self.request, self.stops = self.unstopped, None
            if not (sent.cut_off or sent.calls) and stops.may_have_cut(sent.text):
                return None
        step, calls = judge(sent, self.parser, self.results)
        if reply.tool_calls and calls == sent.calls:
            return response
        if "echoed_call" in step.repairs:
            self.results = []  # if the model writes it again, it is meant
        structured = response.structured_response
        if self.answer and isinstance(step, Final):
            try:
                structured = self.answer.read(step.answer)
            except ValueError as error:
                hint = f"The final answer does not fit its schema. {error}"
                step = Unknown("malformed", hint, text=step.text, repairs=step.repairs)
        if isinstance(step, Unknown) and self.retries:
            self.retries -= 1
            hint = retry_hint(step, self.refused, self.parser, self.form)
            self.refused.append(step)
            again: list[AnyMessage] = [
                AIMessage(said(self.parser, step)),
                HumanMessage(self.form.line("observation", hint)),
            ]
            self.request = self.request.override(messages=[*self.request.messages, *again])
            return None
        if isinstance(step, Unknown) and self.answer:  # the graph may not end without one
            failure = StructuredOutputError(f"the model gave no {self.answer.name}: {step.hint}")
            failure.ai_message = reply
            raise failure
        for call in step.calls if isinstance(step, Action) else ():
            if call.tool in self.plain and not keywords(call):
                call.arguments = {"tool_input": ""}
        if isinstance(step, (Action, Final)):
            message = to_ai_message(step)
        else:  # an exception would end the run and lose its state
            message = AIMessage(self._last_words(sent, step))
        message.id, message.name, message.usage_metadata = reply.id, reply.name, self.usage
        message.response_metadata = {**reply.response_metadata, "reactparse": without_words(step)}
        message.additional_kwargs = {
            key: value for key, value in reply.additional_kwargs.items() if key not in _NATIVE_KEYS
        }
        return ModelResponse([message], structured)

    def _last_words(self, sent: Reply, step: Unknown) -> str:
        """The answer, if the reply has one. Of a failed call, the words beside it and a notice."""
        setting = Setting(self.parser.replace(plain_text="final"), prompted=True)
        reading = Reading(sent.text, setting, sent.cut_off)
        has_failed = reading.is_call or bool(sent.calls)
        words, _ = sort_text(reading, has_calls=has_failed)
        if words.strip() and not has_failed:
            return words
        return f"{words}\n\nThe model's reply could not be read ({step.reason}).".strip()
