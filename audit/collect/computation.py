"""Carrying out one computation as a part of a run."""

import asyncio
from collections.abc import Callable

from audit.collect.collecting import Computation
from audit.collect.dispatch import Stopped
from audit.collect.progress import Progress, State
from audit.errors import AuditError
from audit.store.writer import Writer


class ComputationRun:
    """It reports its progress like a model, under a label of its own, and has no cells."""

    def __init__(self, computation: Computation, writer: Writer) -> None:
        self._computation, self._writer = computation, writer
        self._state: State = "queued"
        self._message = ""
        self.problem: AuditError | None = None

    @property
    def complete(self) -> bool:
        return self._state == "done"

    def progress(self) -> Progress:
        label = self._computation.label
        return Progress(label, self._state, 0, 0, float(self.complete), self._message)

    async def compute(self, stopping: Callable[[], bool]) -> None:
        _, kind, key, work = self._computation

        def notify(message: str) -> None:
            self._message = message
            if stopping():
                raise Stopped

        self._state = "running"
        try:
            notify("")
            await asyncio.to_thread(lambda: self._writer.save_product(kind, key, work(notify)))
        except AuditError as problem:
            self.problem, self._message = problem, str(problem)
            self._state = "stopped" if isinstance(problem, Stopped) else "paused"
        else:
            self._state, self._message = "done", ""
