"""Writing once what must both block and run under asyncio.

Such code is a generator, in which `yield from wait(call())` stands for `await call()`. If its
calls block, it is an ordinary generator. If they are async, it also yields a `Pending` for each.
"""

from collections.abc import AsyncGenerator, Awaitable, Generator
from dataclasses import dataclass
from inspect import isawaitable
from typing import Any, TypeVar, cast

_T = TypeVar("_T")
Waiting = Generator[Any, None, _T]


@dataclass(slots=True)
class Pending:
    """Whoever runs the generator awaits `settle()` before taking its next item."""

    awaitable: Awaitable[Any]
    value: Any = None
    error: BaseException | None = None

    async def settle(self) -> None:
        try:
            self.value = await self.awaitable
        except BaseException as error:
            self.error = error


def wait(result: Any) -> Waiting[Any]:
    if not isawaitable(result):
        return result
    yield (pending := Pending(result))
    if pending.error is not None:
        raise pending.error
    return pending.value


def block(steps: Waiting[_T]) -> _T:
    """The result of such a generator, if it yields nothing of its own and its calls block."""
    try:
        pending = next(steps)
    except StopIteration as done:
        return cast(_T, done.value)
    raise TypeError(f"{pending.awaitable!r} is asynchronous")


async def finish(steps: Waiting[_T]) -> _T:
    """The same, if its calls are async."""
    try:
        while True:
            await next(steps).settle()
    except StopIteration as done:
        return cast(_T, done.value)


async def awaiting(steps: Waiting[None]) -> AsyncGenerator[Any, None]:
    """What such a generator yields of its own, if its calls are async."""
    for item in steps:
        if isinstance(item, Pending):
            await item.settle()
        else:
            yield item
