"""The loop's I/O, once blocking and once for asyncio: calling the model and running jobs."""

import asyncio
import contextvars
import inspect
import logging
import queue
import threading
from collections.abc import (
    AsyncIterable,
    Awaitable,
    Callable,
    Coroutine,
    Iterable,
    Iterator,
    Mapping,
)
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any

from ._observations import error_text
from ._requests import Ask, HangUp, Job, Request, Start, Wait

Model = Callable[[list[dict[str, Any]], list[str]], Any]
_END: Any = object()
_LONGEST_BLOCK = 0.2  # seconds; on Windows, Ctrl-C does not break a wait


def _chunks(reply: object) -> Iterator[object]:
    if isinstance(reply, str):
        return iter([reply])
    if not isinstance(reply, Iterable) or isinstance(reply, (Mapping, bytes)):
        raise TypeError(f"a model must return a str or its chunks, not {type(reply).__name__}")
    return iter(reply)


def _checked(chunk: object) -> str | None:
    if chunk is _END:
        return None
    if chunk is not None and not isinstance(chunk, str):
        raise TypeError(
            f"a model's chunks must be str, not {type(chunk).__name__}: yield their text"
        )
    return "" if chunk is None else chunk


def _log_failed_close(error: Exception) -> None:
    """Raising it would cost a whole reply, or hide what is ending the run."""
    logging.getLogger("reactparse").warning("closing the model's stream: %s", error_text(error))


async def _in_thread(function: Callable[..., Any], *args: object) -> Any:
    """A future cannot carry StopIteration: it would never finish."""

    def guarded() -> Any:
        try:
            return function(*args)
        except StopIteration as error:
            raise RuntimeError("StopIteration was raised") from error

    return await asyncio.to_thread(guarded)


def _spawn(function: Callable[..., Any], *args: object) -> None:
    """Python and `asyncio.run` wait for a pool's threads before they exit, but not for this."""
    context = contextvars.copy_context()
    threading.Thread(target=context.run, args=(function, *args), daemon=True).start()


def _work(job: Job, schedule: Callable[[Coroutine[Any, Any, None]], object]) -> None:
    """Call the job's function. If that is async, `schedule` gives the rest to an event loop."""
    try:
        value = job.work()
        if inspect.isawaitable(value):
            schedule(_finish(job, value))
        else:
            job.settle(value, None)
    except BaseException as error:
        job.settle(None, error)


def _soon(loop: asyncio.AbstractEventLoop, function: Callable[[], object]) -> None:
    with suppress(RuntimeError):  # the loop is closed
        loop.call_soon_threadsafe(function)


async def _finish(job: Job, pending: Awaitable[object]) -> None:
    """Settle the job with what `pending` gives, or cancel that if the job is settled first."""
    if job.settled and inspect.iscoroutine(pending):
        pending.close()
        return
    task = asyncio.current_task()
    assert task
    job.when_settled(partial(_soon, task.get_loop(), task.cancel))
    try:
        job.settle(await pending, None)
    except BaseException as error:
        job.settle(None, error)


class _ToolLoop:
    """The one event loop of a blocking run's async tools, which may keep a client tied to it.

    It starts on first use, in a thread of its own: the caller's may have a loop already.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()  # tools' threads schedule too
        self._loop: asyncio.AbstractEventLoop | None = None
        self._jobs: list[Future[None]] = []
        self._run_ended = Future[None]()

    def schedule(self, rest: Coroutine[Any, Any, None]) -> None:
        with self._lock:
            if not self._loop:
                started = queue.SimpleQueue[asyncio.AbstractEventLoop]()
                _spawn(asyncio.run, self._serve(started))
                self._loop = started.get()
            self._jobs.append(asyncio.run_coroutine_threadsafe(rest, self._loop))

    async def _serve(self, started: queue.SimpleQueue[asyncio.AbstractEventLoop]) -> None:
        started.put(asyncio.get_running_loop())
        await asyncio.wrap_future(self._run_ended)
        for job in self._jobs:  # one that was cancelled may still be cleaning up
            await asyncio.wrap_future(job)

    def close(self) -> None:
        self._run_ended.set_result(None)


class Driver:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.reply: Any = None
        self.chunks: Any = None
        self.tool_loop = _ToolLoop()
        self.news = queue.SimpleQueue[None]()  # unlike an Event, it is safe from Ctrl-C

    def fulfil(self, request: Request) -> Any:
        if isinstance(request, HangUp):
            return self.close()
        if isinstance(request, Start):
            request.job.when_settled(partial(self.news.put, None))
            request.job.started = True
            if request.may_block:
                return _work(request.job, self.tool_loop.schedule)
            return _spawn(_work, request.job, self.tool_loop.schedule)
        if isinstance(request, Wait):
            with suppress(queue.Empty):
                self.news.get(timeout=min(request.seconds, _LONGEST_BLOCK))
            return None
        try:
            if isinstance(request, Ask):
                self.reply = self.model(request.messages, request.stop)
                if inspect.isawaitable(self.reply) or hasattr(self.reply, "__anext__"):
                    raise TypeError("the model is asynchronous: use arun or aevents")
                self.chunks = _chunks(self.reply)
            return _checked(next(self.chunks, _END))
        except Exception as error:
            return error

    def close(self) -> None:
        reply, self.reply = self.reply, None
        try:
            if hasattr(reply, "close"):
                reply.close()
        except Exception as error:
            _log_failed_close(error)


class AsyncDriver(Driver):
    """Whatever may block runs in a thread, so a plain model or tool never stalls the loop."""

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.bell = asyncio.Event()

    async def afulfil(self, request: Request) -> Any:
        if isinstance(request, HangUp):
            return await self.aclose()
        if isinstance(request, Start):
            await asyncio.sleep(0)  # a cancellation that is already due comes first
            request.job.started, loop = True, asyncio.get_running_loop()
            request.job.when_settled(partial(_soon, loop, self.bell.set))
            return _spawn(_work, request.job, partial(asyncio.run_coroutine_threadsafe, loop=loop))
        if isinstance(request, Wait):
            return await self._wait(request.seconds)
        try:
            if isinstance(request, Ask):
                self.reply = await _in_thread(self.model, request.messages, request.stop)
                if inspect.isawaitable(self.reply):
                    self.reply = await self.reply
                flows = isinstance(self.reply, AsyncIterable)
                self.chunks = aiter(self.reply) if flows else _chunks(self.reply)
            if isinstance(self.reply, AsyncIterable):
                return _checked(await anext(self.chunks, _END))
            return _checked(await asyncio.to_thread(next, self.chunks, _END))
        except Exception as error:
            return error

    async def _wait(self, seconds: float) -> None:
        """Before Python 3.12, `asyncio.wait_for` can swallow a cancellation."""
        timer = asyncio.get_running_loop().call_later(seconds, self.bell.set)
        try:
            await self.bell.wait()
        finally:
            timer.cancel()
            self.bell.clear()

    async def aclose(self) -> None:
        reply, self.reply = self.reply, None
        close = getattr(reply, "aclose", None) or getattr(reply, "close", None)
        # After a cancellation, a thread may still be waiting for a generator's next chunk.
        if not close or getattr(reply, "gi_running", False):
            return
        try:
            if inspect.isawaitable(closing := close()):
                await closing
        except Exception as error:
            _log_failed_close(error)
