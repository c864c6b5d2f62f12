"""One thread for all the passes of a network.

PyTorch gives every thread that computes its own team of OpenMP workers, for as long as the thread
lives. With more workers than cores, each goes to sleep between two products, and writing takes
half as long again. So the passes stay out of asyncio's pool, whose threads take turns and live on.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")


class NetworkThread:
    """Does one piece of work at a time. The thread starts when it is needed."""

    def __init__(self) -> None:
        self._pool: ThreadPoolExecutor | None = None

    async def run(self, work: Callable[[], T]) -> T:
        self._pool = self._pool or ThreadPoolExecutor(1)
        return await asyncio.wrap_future(self._pool.submit(copy_context().run, work))

    def end(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False)
            self._pool = None


async def in_own_thread(work: Callable[[], T]) -> T:
    """Do the work in a thread that ends with it."""
    thread = NetworkThread()
    try:
        return await thread.run(work)
    finally:
        thread.end()
