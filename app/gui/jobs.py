"""The one route for background work.

Waiting on servers happens in threads. Analysis and drawing happen in a helper process, since in a
thread they would hold the interpreter's lock and stall the window all the same.
"""

import multiprocessing
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import Any, TypeVar

import shiboken6
from PySide6.QtCore import QObject, Qt, Signal

from audit import AuditError

T = TypeVar("T")


class Jobs(QObject):
    """Each owner has one job of a name at a time: a newer one takes the older one's place."""

    _finished = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._pool: ProcessPoolExecutor | None = None
        self._current: dict[tuple[QObject, str], Future[Any]] = {}
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def idle(self) -> bool:
        return not self._current

    def start(
        self,
        owner: QObject,
        work: Callable[[], T],
        done: Callable[[T], object],
        failed: Callable[[str], object],
        *,
        name: str = "",
        heavy: bool = False,
    ) -> None:
        """`done` and `failed` run on the GUI thread. `heavy` work must be picklable."""
        self.cancel(owner, name)
        future = self._in_process(work) if heavy else _in_thread(work)
        self._current[owner, name] = future

        def hand_over(_: object) -> None:
            with suppress(RuntimeError):  # the window has closed
                self._finished.emit((owner, name, future, done, failed))

        future.add_done_callback(hand_over)

    def cancel(self, owner: QObject, name: str = "") -> None:
        if future := self._current.pop((owner, name), None):
            future.cancel()

    def close(self) -> None:
        self._current.clear()
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)

    def _in_process(self, work: Callable[[], T]) -> Future[T]:
        if self._pool:
            with suppress(BrokenProcessPool):
                return self._pool.submit(work)
        self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _follow_parent)
        return self._pool.submit(work)

    def _deliver(self, job: Any) -> None:
        owner, name, future, done, failed = job
        if self._current.get((owner, name)) != future:
            return
        del self._current[owner, name]
        if not shiboken6.isValid(owner):
            return
        error = future.exception()
        if error is None:
            done(future.result())
        elif isinstance(error, AuditError):
            failed(str(error))
        else:
            failed("This could not be done, because of an unexpected error.")
            raise error


def _in_thread(work: Callable[[], T]) -> Future[T]:
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    future.set_running_or_notify_cancel()
    # A daemon, so that a silent server cannot keep the app from quitting.
    threading.Thread(target=run, daemon=True).start()
    return future


def _follow_parent() -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
