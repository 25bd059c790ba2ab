"""Running the calls of one step: the cap, approval, the queue and timeouts.

Only the loop starts a call, and no worker does, so a run that has ended starts nothing.
"""

import copy
import inspect
import math
import time
from collections import deque
from collections.abc import AsyncIterable, Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from .._core.results.steps import Action, Call
from .._core.tools.defining.definitions import Tool
from .._core.tools.fitting.fit import copy_json
from .._waiting import Waiting, wait
from ._drivers import Driver, Job
from ._events import ToolCallComplete, ToolCallStart
from ._notes import note
from ._observations import NOT_RUN, error_text, result_text
from ._transcript import Transcript

_MAX_AT_ONCE = 16


class _Abandoned(BaseException):
    """The outcome of a job that the run did not wait for."""


class _ToolJob(Job):
    def __init__(self, tool: Tool, call: Call) -> None:
        super().__init__(lambda: _drained(_call_tool(tool, call)))
        self.call = call
        self.text: str | None = None  # set when it is denied or reported


@dataclass(frozen=True, slots=True)
class Calls:
    tools: Mapping[str, Tool]
    language: str
    approve: Callable[[Call], object] | None
    timeout: float
    limit: int
    parallel: bool

    def run(
        self, driver: Driver, iteration: int, step: Action, transcript: Transcript
    ) -> Waiting[None]:
        """However this ends, the transcript is told what became of each call."""
        if len(step.calls) > self.limit:
            transcript.observe([self._not_run("too_many", len(step.calls), self.limit)])
            return
        made = [(call.tool, _given(call)) for call in transcript.calls_made()]
        jobs = [_ToolJob(self.tools[call.tool], call) for call in step.calls]
        try:
            for job in jobs:
                job.text = yield from self._denial(driver, job.call)
            approved = [job for job in jobs if job.text is None]
            for batch in [approved] if self.parallel else [[job] for job in approved]:
                for job in batch:
                    yield ToolCallStart(iteration, job.call)
                yield from self._execute(driver, batch)
                for job in batch:
                    job.text = self._text(job)
                    if (job.call.tool, _given(job.call)) in made:
                        job.text += "\n" + note(self.language, "repeated")
                    yield ToolCallComplete(iteration, job.call, job.text, _failure(job))
        finally:
            for job in jobs:
                job.settle(None, _Abandoned())
            transcript.observe([self._text(job) if job.text is None else job.text for job in jobs])

    def _denial(self, driver: Driver, call: Call) -> Waiting[str | None]:
        if self.approve is None:
            return None
        job = Job(partial(self.approve, copy.deepcopy(call)))
        try:
            yield from wait(driver.start(job, may_block=True))
            while not job.settled:
                yield from wait(driver.pause(math.inf))
        finally:
            job.settle(None, _Abandoned())
        verdict, error = job.outcome
        if error is not None:
            raise error
        if not isinstance(verdict, (bool, str)):
            raise TypeError(f"approve must return True, False or a reason, not {verdict!r:.60}")
        return None if verdict is True else self._not_run("denied", verdict or "")

    def _execute(self, driver: Driver, batch: list[_ToolJob]) -> Waiting[None]:
        may_block = len(batch) == 1 and self.timeout == math.inf
        queue, running = deque(batch), dict[_ToolJob, float]()
        while queue or running:
            if queue and len(running) < _MAX_AT_ONCE:
                job = queue.popleft()
                running[job] = time.monotonic() + self.timeout
                yield from wait(driver.start(job, may_block))
            else:
                yield from wait(driver.pause(max(0, min(running.values()) - time.monotonic())))
            for job, deadline in list(running.items()):
                if deadline <= time.monotonic():
                    job.settle(None, TimeoutError(note(self.language, "timeout", self.timeout)))
                if job.settled:
                    del running[job]
                    _failure(job)  # before another starts

    def _text(self, job: _ToolJob) -> str:
        value, error = job.outcome
        if not job.started:
            return self._not_run("not_started")
        if isinstance(error, Exception):
            return f"Error: {error_text(error)}"
        return result_text(value) if error is None else note(self.language, "no_result")

    def _not_run(self, why: str, *fields: object) -> str:
        return NOT_RUN + note(self.language, why, *fields)


def _failure(job: Job) -> Exception | None:
    """What the tool raised. Ctrl-C, an exit or a cancellation is raised again, to end the run."""
    _, error = job.outcome
    if error is None or isinstance(error, Exception):
        return error
    raise error


def _given(call: Call) -> Any:
    return call.input if call.arguments is None else call.arguments


def _call_tool(tool: Tool, call: Call) -> object:
    assert tool.function
    given = _given(call)
    if isinstance(given, (dict, list)):
        given = copy_json(given)
    if isinstance(given, dict):
        return tool.function(**given)
    if given in ("", []) and not _takes_a_value(tool.function):
        return tool.function()
    return tool.function(given)


def _drained(result: object) -> object:
    """A generator has done nothing until it is read."""
    if inspect.isasyncgen(result):
        return _listed(result)
    return list(result) if inspect.isgenerator(result) else result


async def _listed(items: AsyncIterable[object]) -> list[object]:
    return [item async for item in items]


def _takes_a_value(function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function).bind("")
    except (TypeError, ValueError):  # the latter for a built-in with no signature
        return False
    return True
