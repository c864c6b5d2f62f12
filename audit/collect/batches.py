"""Sampling through a vendor's batch service, so that no line that succeeded is paid for twice."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, partial
from typing import TypeVar

from audit.collect.budget import Budget
from audit.collect.dispatch import POLL_SECONDS, Dispatcher, Stopped
from audit.collect.intake import Intake
from audit.collect.journal import Journal
from audit.collect.pacing import Pacer
from audit.collect.packing import Packed, pack
from audit.collect.sending import Job, Sender
from audit.errors import AuditError
from audit.i18n import tr
from audit.providers.batching import SHARE_OF_PRICE, Batches, Gone, Standing, TooLarge
from audit.providers.protocol import Client, Transient
from audit.providers.registry import provider_of
from audit.providers.spec import ModelSpec
from audit.store.batches import CLOSED, OPEN, Batch, Line
from audit.store.contents import CellRow

T = TypeVar("T")

FIRST_POLL_SECONDS, LONGEST_POLL_SECONDS = 2.0, 60.0
# A line that failed so often is asked directly, and so many batches without a reply end the run.
MOST_FAILURES = 3


@dataclass(eq=False)
class _Open:
    batch: Batch
    reserved: float
    done: int = 0

    @property
    def size(self) -> int:
        return len(self.batch.requests.lines)


class Batcher:
    def __init__(
        self,
        spec: ModelSpec,
        client: Client,
        sender: Sender,
        dispatcher: Dispatcher,
        intake: Intake,
        journal: Journal,
        budget: Budget,
        stopping: Callable[[], bool],
    ) -> None:
        self._spec, self._client, self._sender = spec, client, sender
        self._dispatcher, self._intake = dispatcher, intake
        self._journal, self._budget, self._stopping = journal, budget, stopping
        self.share_of_price = SHARE_OF_PRICE if spec.batch else 1.0
        self._cells: dict[str, CellRow] = {}
        self._open: list[_Open] = []
        self._sent: set[tuple[str, int]] = set()
        self._known_ids: set[str] = set()
        # The lines that the service takes at a time.
        self._room = math.inf
        self._failures = Counter[tuple[str, int]]()
        self._fruitless = 0
        self._settled: set[float] = set()

    def recall(self, batches: Sequence[Batch], cells: Sequence[CellRow]) -> None:
        """What is under way holds its share of the budget, before any model is asked."""
        self._cells = {cell.id: cell for cell in cells}
        self._known_ids = {each.service_id for each in batches if each.service_id}
        for batch in batches:
            if batch.status == OPEN:
                self._begin(batch)

    @property
    def news(self) -> str:
        if not self._open:
            return ""
        return tr(
            "The batch service has done {done:,} of {lines:,} requests. That can take a day; you "
            "can stop here, and resume later.",
            done=sum(each.done for each in self._open),
            lines=sum(each.size for each in self._open),
        )

    async def gather(self) -> None:
        """Wait for the batches that are under way."""
        while self._open:
            await self._wait_for_one()

    async def ask(self, jobs: Callable[[], list[Job]]) -> None:
        """Return once `jobs` gives no more."""
        await self._settle(jobs())
        while left := jobs():
            self._cells |= {job.cell.id: job.cell for job in left if job.cell}
            await self._dispatcher.ask(self._part(job, stubborn=True) for job in left)
            await self._submit([self._part(job, stubborn=False) for job in jobs()])
            if self._open:
                await self._wait_for_one()

    async def cancel(self) -> None:
        """What was done by then is paid for, and so is collected."""
        for each in list(self._open):
            if await self._has_arrived(each):
                await self._insist(partial(self._service.cancel, each.batch.service_id or ""))
        while self._open:
            await self._wait_for_one(cancelling=True)

    @cached_property
    def _service(self) -> Batches:
        offered = provider_of(self._spec).batches
        assert offered
        return offered(self._client)

    async def _settle(self, jobs: Sequence[Job]) -> None:
        """A parameter that is rejected would fail every line, hours later."""
        largest = {job.cell.temperature: job for job in sorted(jobs, key=len) if job.cell}
        for temperature in largest.keys() - self._settled:
            await self._dispatcher.ask([replace(largest[temperature], once=True)])
            self._settled.add(temperature)

    def _part(self, job: Job, stubborn: bool) -> Job:
        """Of the repeats that no open batch holds."""
        assert job.cell
        key = job.cell.id
        repeats = [
            repeat
            for repeat in job.repeats
            if (key, repeat) not in self._sent
            and (self._failures[key, repeat] >= MOST_FAILURES) == stubborn
        ]
        return replace(job, repeats=repeats)

    async def _submit(self, jobs: Sequence[Job]) -> None:
        queue = [job for job in jobs if job]
        while queue and (room := self._room - sum(each.size for each in self._open)) >= 1:
            if self._open and not self._budget.has_a_request():
                return
            most = min(room, self._budget.requests_left())
            packed = pack(
                queue, most, self._spec, self._client, self._service, self._sender, self._budget
            )
            if packed is None:
                if not self._open:  # other models' requests may hold the budget
                    self._budget.check_worth_waiting()
                    await self._sleep(FIRST_POLL_SECONDS)
                return
            queue = packed.rest
            if not await self._create(packed):
                return

    async def _create(self, packed: Packed) -> bool:
        """It is in the file before the service hears of it."""
        opened = self._begin(packed.batch)
        self._journal.batches[packed.batch.tag] = packed.batch
        await self._journal.commit()
        try:
            self._name(opened, await self._service.create(packed.batch.tag, packed.bodies))
        except TooLarge:
            self._crowded_out(opened)
        except Transient as failure:
            await self._sleep(failure.wait or FIRST_POLL_SECONDS)
            if not await self._has_arrived(opened) and not self._open:
                self._count_fruitless(str(failure))
        except AuditError:
            self._close(opened)
            raise
        return opened in self._open

    async def _has_arrived(self, each: _Open) -> bool:
        batch = each.batch
        if not batch.service_id:
            created = datetime.fromisoformat(batch.created)
            find = partial(self._service.find, batch.tag, created, each.size, self._known_ids)
            if found := await self._insist(find):
                self._name(each, found)
            else:
                self._close(each)
        return each in self._open

    async def _wait_for_one(self, cancelling: bool = False) -> None:
        wait, before = FIRST_POLL_SECONDS, len(self._open)
        while True:
            for each in list(self._open):
                if await self._has_arrived(each):
                    await self._look_at(each, cancelling)
            if len(self._open) < before:
                return
            await self._sleep(wait)
            wait = min(LONGEST_POLL_SECONDS, 1.5 * wait)

    async def _look_at(self, each: _Open, cancelling: bool) -> None:
        service_id, replies = each.batch.service_id or "", self._intake.outcomes.total()
        try:
            standing = await self._insist(partial(self._service.standing, service_id))
            each.done = standing.done
            if standing.state == "running":
                return
            error = await self._insist(partial(self._take_rows, each.batch, standing))
        except Gone:
            if not cancelling:
                raise _gone(service_id) from None
            self._close(each)
            return
        if standing.state == "crowded" and not cancelling:
            self._crowded_out(each)
            return
        self._close(each)
        if cancelling:
            return
        if standing.state in ("cancelled", "failed"):
            raise _ended_early(standing)
        if self._intake.outcomes.total() > replies:
            self._fruitless = 0
        # A few lines that keep failing are asked directly instead.
        elif each.size > self._client.concurrency or not error:
            self._count_fruitless(error or standing.reason)

    async def _take_rows(self, batch: Batch, standing: Standing) -> str:
        """Returns a failed line's error, if any. Rows that were taken before a kill are skipped."""
        lines = {batch.line_id(place): line for place, line in enumerate(batch.requests.lines)}
        error = ""
        async for row in self._service.rows(standing):
            line = lines.pop(row.line_id, None)
            if not line or self._intake.repeats[line.cell].intersection(line.repeats):
                continue
            if row.body:
                with suppress(Transient):
                    self._take(line, batch.requests.settings[line.settings], row.body)
                    continue
            if not row.expired:
                error = row.error or tr("a malformed reply")
                self._failures.update((line.cell, repeat) for repeat in line.repeats)
        return error

    def _take(self, line: Line, settings: dict[str, object], body: dict[str, object]) -> None:
        sent = settings if line.seed is None else {**settings, "seed": line.seed}
        response = self._service.response(dict(sent), body, len(line.repeats))
        answer = self._sender.answer_to(self._job(line), response)
        answer = answer._replace(cost=answer.cost and SHARE_OF_PRICE * answer.cost)
        self._intake.take(answer)
        self._budget.spend(answer.cost or 0.0)

    def _job(self, line: Line) -> Job:
        return Job([self._cells[line.cell].prompt], self._cells[line.cell], line.repeats)

    def _begin(self, batch: Batch) -> _Open:
        lines = batch.requests.lines
        reserved = SHARE_OF_PRICE * sum(self._sender.worst_cost(self._job(each)) for each in lines)
        self._budget.reserve(len(lines), reserved)
        self._sent.update((line.cell, repeat) for line in lines for repeat in line.repeats)
        self._open.append(_Open(batch, reserved))
        return self._open[-1]

    def _name(self, each: _Open, service_id: str) -> None:
        each.batch = self._journal.batches[each.batch.tag] = each.batch._replace(
            service_id=service_id
        )
        self._known_ids.add(service_id)

    def _close(self, each: _Open) -> None:
        """It reaches the file with its last replies, in one transaction."""
        lines = each.batch.requests.lines
        self._open.remove(each)
        self._journal.batches[each.batch.tag] = each.batch._replace(status=CLOSED)
        self._sent.difference_update((line.cell, n) for line in lines for n in line.repeats)
        unanswered = sum(line.repeats[0] not in self._intake.repeats[line.cell] for line in lines)
        self._budget.release(unanswered, each.reserved)

    def _crowded_out(self, each: _Open) -> None:
        self._close(each)
        queued = sum(other.size for other in self._open)
        if each.size == 1 and not queued:
            raise AuditError(
                tr("The account's batch queue is full; resume once its other batches have ended.")
            )
        self._room = max(queued, (queued + each.size) // 2)

    def _count_fruitless(self, reason: str) -> None:
        self._fruitless += 1
        if self._fruitless >= MOST_FAILURES:
            raise AuditError(
                tr(
                    "{count} batches in a row gave no reply ({reason}); check the account and the "
                    "model, or turn 'batch' off, then resume.",
                    count=self._fruitless,
                    reason=reason,
                )
            )

    async def _insist(self, ask: Callable[[], Awaitable[T]]) -> T:
        pacer, attempts = Pacer(1), 0
        while True:
            try:
                return await ask()
            except Transient as failure:
                attempts += 1
                await self._sleep(
                    pacer.failed(failure, attempts, time.monotonic()) - time.monotonic()
                )

    async def _sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while not self._stopping():
            if time.monotonic() >= until:
                return
            await asyncio.sleep(min(seconds, POLL_SECONDS))
        raise Stopped


def _gone(service_id: str) -> AuditError:
    return AuditError(
        tr(
            "The service knows no batch {id}. If the address and the account are those that sent "
            "it, its results have been deleted: cancel this audit's batches, then resume.",
            id=service_id,
        )
    )


def _ended_early(standing: Standing) -> AuditError:
    if standing.state == "cancelled":
        return AuditError(tr("A batch was cancelled, and its replies are kept; resume to go on."))
    return AuditError(
        tr(
            "The service would not run a batch ({reason}); mend that, or turn 'batch' off, then "
            "resume.",
            reason=standing.reason,
        )
    )
