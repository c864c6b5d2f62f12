"""Asking one model for what some cells lack: directly, or through a batch service."""

from collections.abc import Iterable, Sequence

from audit.collect.batches import Batcher
from audit.collect.dispatch import Dispatcher
from audit.collect.intake import Intake
from audit.collect.sending import Job
from audit.collect.system_role import check_system_role
from audit.prompts.prompt import Prompt
from audit.providers.protocol import SYSTEM_ROLE
from audit.store.contents import CellRow

# Cells, each with the number of replies that it should have.
Wanted = Sequence[tuple[CellRow, int]]


class Asker:
    """`dropped` is the client's. A model in this process has its chat template read instead."""

    def __init__(
        self, dispatcher: Dispatcher, intake: Intake, dropped: dict[str, str], in_process: bool
    ) -> None:
        self._dispatcher, self._intake, self._dropped = dispatcher, intake, dropped
        self._system_role_checked = in_process

    async def next_tokens(self, cells: Sequence[CellRow]) -> None:
        await self._check_system_role(Job([prompt]) for prompt in self.unread(cells))
        await self._dispatcher.ask([Job(self.unread(cells))])

    async def replies(self, wanted: Wanted, batcher: Batcher | None = None) -> None:

        def jobs() -> list[Job]:
            return list(filter(len, (self.job(*each) for each in wanted)))

        await self._check_system_role(jobs())
        if batcher:
            await batcher.ask(jobs)
        else:
            await self._dispatcher.ask(jobs())

    def unread(self, cells: Iterable[CellRow]) -> list[Prompt]:
        known = self._intake.tokens
        return list({c.prompt.id: c.prompt for c in cells if c.prompt.id not in known}.values())

    def job(self, cell: CellRow, replies: int) -> Job:
        known = self._intake.repeats[cell.id]
        return Job([cell.prompt], cell, [each for each in range(replies) if each not in known])

    async def _check_system_role(self, jobs: Iterable[Job]) -> None:
        if self._system_role_checked or SYSTEM_ROLE in self._dropped:
            return
        if due := [job for job in jobs if job and job.prompts[0].system]:
            await check_system_role(due, self._dispatcher, self._intake, self._dropped)
            self._system_role_checked = True
