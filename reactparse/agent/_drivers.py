"""The loop's I/O, once blocking and once for asyncio: calling the model and running jobs."""

import asyncio
import contextvars
import inspect
import logging
import queue
import threading
from collections.abc import AsyncIterable, Awaitable, Callable, Coroutine, Iterable, Mapping
from concurrent.futures import Future
from contextlib import closing, suppress
from functools import partial
from typing import Any

from ._messages import Message
from ._observations import error_text

Model = Callable[[list[Message], list[str]], Any]
_END: Any = object()
_LONGEST_BLOCK = 0.2  # seconds; on Windows, Ctrl-C does not break a wait


class Job:
    """One call of the user's code, sync or async. Its outcome is (value, exception).

    The first to settle it decides: the code itself, a timeout, or the end of the run.

    Threads share it through single list operations. Ctrl-C can leave a `Future`'s lock held,
    and the tool's thread would then never end.
    """

    def __init__(self, work: Callable[[], object]) -> None:
        self.work = work
        self.started = False
        self._outcomes: list[tuple[object, BaseException | None]] = []
        self._watchers: list[Callable[[], object]] = []

    @property
    def settled(self) -> bool:
        return bool(self._outcomes)

    @property
    def outcome(self) -> tuple[object, BaseException | None]:
        return self._outcomes[0]

    def settle(self, value: object, error: BaseException | None) -> None:
        self._outcomes.append((value, error))
        self._tell()

    def when_settled(self, watcher: Callable[[], object]) -> None:
        """Call `watcher` once, in the thread that settles the job, or now if one has."""
        self._watchers.append(watcher)
        self._tell()

    def _tell(self) -> None:
        with suppress(IndexError):  # none is left
            while self.settled:
                self._watchers.pop()()


def _chunks(reply: object) -> Any:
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


class BlockingDriver:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._reply: Any = None
        self._tool_loop = _ToolLoop()
        self._news = queue.SimpleQueue[None]()  # unlike an Event, it is safe from Ctrl-C

    def ask(self, messages: list[Message], stop: list[str]) -> Any:
        """The reply's chunks, for `pull`."""
        self._reply = self._model(messages, stop)
        if inspect.isawaitable(self._reply) or hasattr(self._reply, "__anext__"):
            raise TypeError("the model is asynchronous: use arun or aevents")
        return _chunks(self._reply)

    def pull(self, chunks: Any) -> str | None:
        """The next chunk; None at the end."""
        return _checked(next(chunks, _END))

    def hang_up(self) -> None:
        reply, self._reply = self._reply, None
        try:
            if hasattr(reply, "close"):
                reply.close()
        except Exception as error:
            _log_failed_close(error)

    def start(self, job: Job, may_block: bool) -> None:
        """With `may_block`, nothing else is due until the job ends."""
        job.when_settled(partial(self._news.put, None))
        job.started = True
        if may_block:
            _work(job, self._tool_loop.schedule)
        else:
            _spawn(_work, job, self._tool_loop.schedule)

    def pause(self, seconds: float) -> None:
        """Until a job that was started is settled, for `seconds`, or for less."""
        with suppress(queue.Empty):
            self._news.get(timeout=min(seconds, _LONGEST_BLOCK))

    def close(self) -> None:
        with closing(self._tool_loop):
            self.hang_up()


class AsyncDriver:
    """Whatever may block runs in a thread, so a plain model or tool never stalls the loop."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._reply: Any = None
        self._bell = asyncio.Event()

    async def ask(self, messages: list[Message], stop: list[str]) -> Any:
        self._reply = await _in_thread(self._model, messages, stop)
        if inspect.isawaitable(self._reply):
            self._reply = await self._reply
        flows = isinstance(self._reply, AsyncIterable)
        return aiter(self._reply) if flows else _chunks(self._reply)

    async def pull(self, chunks: Any) -> str | None:
        if isinstance(self._reply, AsyncIterable):
            return _checked(await anext(chunks, _END))
        return _checked(await asyncio.to_thread(next, chunks, _END))

    async def hang_up(self) -> None:
        reply, self._reply = self._reply, None
        close = getattr(reply, "aclose", None) or getattr(reply, "close", None)
        # After a cancellation, a thread may still be waiting for a generator's next chunk.
        if not close or getattr(reply, "gi_running", False):
            return
        try:
            if inspect.isawaitable(closed := close()):
                await closed
        except Exception as error:
            _log_failed_close(error)

    aclose = hang_up

    async def start(self, job: Job, may_block: bool) -> None:
        await asyncio.sleep(0)  # a cancellation that is already due comes first
        job.started, loop = True, asyncio.get_running_loop()
        job.when_settled(partial(_soon, loop, self._bell.set))
        _spawn(_work, job, partial(asyncio.run_coroutine_threadsafe, loop=loop))

    async def pause(self, seconds: float) -> None:
        """Before Python 3.12, `asyncio.wait_for` can swallow a cancellation."""
        timer = asyncio.get_running_loop().call_later(seconds, self._bell.set)
        try:
            await self._bell.wait()
        finally:
            timer.cancel()
            self._bell.clear()


Driver = BlockingDriver | AsyncDriver
