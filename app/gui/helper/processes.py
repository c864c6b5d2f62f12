"""Child processes that end with the window."""

import multiprocessing
import os
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError, ProcessPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from app.memory import sweep_seldom
from audit import AuditError

_SPAWN = multiprocessing.get_context("spawn")


def start_helper() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, _SPAWN, prepare_child)


class Errand:
    """One job in a process of its own, which cancelling `future` kills.

    Given `progressed`, `work` is called with a function whose arguments are passed on to it.
    """

    def __init__(self, work: Callable[..., Any], progressed: Callable[..., None] | None) -> None:
        self.future: Future[Any] = Future()
        self._work, self._progressed = work, progressed
        threading.Thread(target=self._attend, daemon=True).start()

    def _attend(self) -> None:
        try:
            result = self._run()
        except Exception as error:
            with suppress(InvalidStateError):  # it was cancelled
                self.future.set_exception(error)
        else:
            with suppress(InvalidStateError):
                self.future.set_result(result)

    def _run(self) -> Any:
        incoming, outgoing = _SPAWN.Pipe(duplex=False)
        arguments = (self._work, self._progressed is not None, outgoing)
        # A daemon, so that a silent server cannot keep the app from quitting.
        process = _SPAWN.Process(target=_do_errand, args=arguments, daemon=True)
        with incoming:
            with outgoing:
                process.start()
            self.future.add_done_callback(lambda _: process.kill())
            while True:
                match incoming.recv():
                    case "progress", values if self._progressed:
                        self._progressed(*values)
                    case "result", result:
                        return result
                    case "error", error:
                        raise error


def prepare_child() -> None:
    sweep_seldom()
    _follow_parent()


def _follow_parent() -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def _do_errand(work: Callable[..., Any], reporting: bool, outgoing: Connection) -> None:
    def report(*values: object) -> None:
        outgoing.send(("progress", values))

    prepare_child()
    try:
        outgoing.send(("result", work(report) if reporting else work()))
    except AuditError as error:
        outgoing.send(("error", AuditError(str(error))))
    except Exception:
        # As text: to unpickle a client's own error, the window would import that client.
        outgoing.send(("error", RuntimeError(traceback.format_exc())))
