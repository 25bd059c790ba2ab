"""`Agent`: the loop's settings, its subscribers, and its four ways to run."""

import inspect
import math
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator, Iterable
from contextlib import aclosing, closing
from dataclasses import replace
from typing import Any, get_args

from .._core.engine.options import check_count
from .._core.parser import Parser
from .._core.results.steps import Call
from .._core.trace import Turn
from .._waiting import Pending, Waiting
from ..prompts import Template, get_template
from ..prompts._examples import built_in_examples
from ..prompts._form import Form
from ._answer import AnswerType
from ._budget import TokenBudget
from ._calls import Calls
from ._drivers import AsyncDriver, BlockingDriver, Driver, Model
from ._events import Error, Event, FinalAnswer, MaxIterationsReached, Result
from ._loop import Loop
from ._messages import History
from ._prompt import Prompt
from ._transcript import Transcript, checked_turns

_EVENT_TYPES = ("*", *(kind.type for kind in get_args(Event)))


class Agent:
    """A ReAct loop. It keeps nothing between runs, so one agent can serve many at once.

    `model(messages, stop)` returns the reply or its chunks; `Truncated` marks one that hit the
    token limit. An iteration is one decision, with up to `max_retries` retries of its own.
    A step's calls run in order, or at once with `parallel`. `approve(call)` returns True to
    let a call run, and False or a reason to deny it. A step with more than `max_step_calls` calls
    runs none, and one call may take `tool_timeout` seconds. `answer_type` is a type or a JSON
    Schema that the final answer must fit.
    """

    def __init__(
        self,
        model: Model,
        tools: Iterable[Any],
        *,
        parser: Parser | None = None,
        prompt: str | Template = "react",
        max_iterations: int = 5,
        max_retries: int = 3,
        budget: TokenBudget | None = None,
        parallel: bool = False,
        approve: Callable[[Call], bool | str | Awaitable[bool | str]] | None = None,
        tool_timeout: float | None = None,
        max_step_calls: int = 32,
        answer_type: Any = None,
    ) -> None:
        if not callable(model):
            raise TypeError(f"model must be a function (messages, stop), not {model!r:.60}")
        if approve is not None and not callable(approve):
            raise TypeError(f"approve must be a function (call), not {approve!r:.60}")
        for name, value, kind in (("parser", parser, Parser), ("budget", budget, TokenBudget)):
            if value is not None and not isinstance(value, kind):
                raise TypeError(f"{name} must be a {kind.__name__}, not {value!r:.60}")
        self._model = model
        parser = (parser or Parser()).replace(tools=() if tools is None else tools)
        tools = parser.tools or ()
        for tool in tools:
            if tool.function is None:
                raise ValueError(
                    f"the tool {tool.name!r} has no function: give Tool(..., function=f)"
                )
        if not isinstance(prompt, Template):  # a name has neither fields nor spaces
            prompt = Template(prompt) if "{" in prompt else get_template(prompt)
        language = prompt.language or parser.dialect.language
        self._answer_type = None
        if answer_type is not None:
            self._answer_type = AnswerType(answer_type, language, parser._settings.strict)
            prompt = prompt.with_rules(self._answer_type.rule())
        self._template = replace(prompt, language=language)
        self._form = Form(parser, prompt.style, prompt.language)
        wants_examples = prompt.examples is None and "{instructions}" in prompt.text
        self._examples = built_in_examples(self._form, tools) if wants_examples else []
        self._budget = budget or TokenBudget()
        self._limits = (
            check_count("max_iterations", max_iterations),
            check_count("max_retries", max_retries, 0),
        )
        self._calls = Calls(
            {tool.name: tool for tool in tools},
            language,
            approve,
            _checked_timeout(tool_timeout),
            check_count("max_step_calls", max_step_calls),
            parallel,
        )
        self._handlers: list[tuple[str, Callable[[Any], object]]] = []

    def on(self, type: str, handler: Callable[[Any], object]) -> Callable[[], None]:
        """Call `handler(event)` for events of this type, or all for "*". Returns its undo."""
        if type not in _EVENT_TYPES:
            raise ValueError(
                f"no event has the type {type!r}: use one of {', '.join(_EVENT_TYPES)}"
            )
        entry = type, handler
        self._handlers = [*self._handlers, entry]

        def unsubscribe() -> None:
            self._handlers = [other for other in self._handlers if other is not entry]

        return unsubscribe

    def run(
        self, question: str, *, context: str = "", history: History = (), turns: Iterable[Turn] = ()
    ) -> Result:
        """Answer a question. `history` is the earlier conversation, as chat messages.

        `turns` are those of an earlier run on this question, to go on from. Whatever exception
        ends a run has the run's `turns`.
        """
        events = self.events(question, context=context, history=history, turns=turns)
        return _result_in(deque(events, maxlen=1)[0])

    async def arun(
        self, question: str, *, context: str = "", history: History = (), turns: Iterable[Turn] = ()
    ) -> Result:
        async for event in self.aevents(question, context=context, history=history, turns=turns):
            last = event
        return _result_in(last)

    def events(
        self, question: str, *, context: str = "", history: History = (), turns: Iterable[Turn] = ()
    ) -> Generator[Event, None, None]:
        """Run, and yield what happens. The last event has the `result`."""
        turns, driver = checked_turns(turns), BlockingDriver(self._model)
        steps = self._steps(driver, question, context, history, turns)
        try:
            with closing(driver), closing(steps):
                for event in steps:
                    for outcome in self._notify(event):
                        if inspect.iscoroutine(outcome):
                            outcome.close()
                            raise TypeError("a handler is asynchronous: use arun or aevents")
                    yield event
        except BaseException as error:
            _attach(turns, error)
            raise

    async def aevents(
        self, question: str, *, context: str = "", history: History = (), turns: Iterable[Turn] = ()
    ) -> AsyncGenerator[Event, None]:
        turns, driver = checked_turns(turns), AsyncDriver(self._model)
        steps = self._steps(driver, question, context, history, turns)
        try:
            async with aclosing(driver):
                with closing(steps):
                    for item in steps:
                        if isinstance(item, Pending):
                            await item.settle()
                            continue
                        for outcome in self._notify(item):
                            if inspect.isawaitable(outcome):
                                await outcome
                        yield item
        except BaseException as error:
            _attach(turns, error)
            raise

    def _steps(
        self, driver: Driver, question: str, context: str, history: History, turns: list[Turn]
    ) -> Waiting[None]:
        """The run adds to `turns` as it goes, and last when it is closed."""
        context = context or ""
        if not isinstance(question, str) or not isinstance(context, str):
            raise TypeError("the question and the context must be str")
        transcript = Transcript(self._form, question, context, history, turns)
        prompt = Prompt(self._template, self._examples, self._budget, transcript)
        calls, answer_type, examples = self._calls, self._answer_type, self._examples
        yield from Loop(
            driver, prompt, transcript, calls, answer_type, examples, *self._limits
        ).run()

    def _notify(self, event: Event) -> Generator[object, None, None]:
        return (handler(event) for type, handler in self._handlers if type in ("*", event.type))


def _result_in(last: Event) -> Result:
    assert isinstance(last, (FinalAnswer, MaxIterationsReached, Error))
    return last.result


def _attach(turns: list[Turn], error: BaseException) -> None:
    """The exception may be frozen, or have a `turns` of its own that means something else."""
    if isinstance(getattr(error, "turns", turns), list):
        vars(error)["turns"] = turns


def _checked_timeout(seconds: object) -> float:
    if seconds is None:
        return math.inf
    if not isinstance(seconds, (int, float)) or isinstance(seconds, bool):
        raise TypeError(f"tool_timeout must be a number of seconds, not {seconds!r:.60}")
    if not seconds > 0:
        raise ValueError(f"tool_timeout must be more than 0, not {seconds}: None sets no limit")
    return seconds
