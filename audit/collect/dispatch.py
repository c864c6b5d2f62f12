"""Sending one model's requests: many at once, within the budget, retried when they fail."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from audit.collect.budget import Budget, most_tokens_in
from audit.collect.pacing import Pacer
from audit.collect.progress import STOPPED
from audit.errors import AuditError
from audit.i18n import tr
from audit.prompts.prompt import Prompt, seed_for
from audit.providers.protocol import Adapted, Client, Response, Transient
from audit.providers.registry import provider_of
from audit.providers.spec import ModelSpec
from audit.store.contents import Answered, CellRow

POLL_SECONDS = 0.05
# After a stop, replies that are already paid for get this long to arrive.
GRACE_SECONDS = 15.0


class Stopped(AuditError):
    def __init__(self) -> None:
        super().__init__(tr(STOPPED))


@dataclass(frozen=True)
class Job:
    """Some repeats of a cell, or else the next tokens of some prompts."""

    prompts: Sequence[Prompt]
    cell: CellRow | None = None
    repeats: Sequence[int] = ()
    attempts: int = 0
    successes_seen: int = 0

    def __len__(self) -> int:
        return len(self.repeats if self.cell else self.prompts)

    def split(self, size: int) -> tuple["Job", "Job"]:
        if self.cell:
            rest = Job(self.prompts, self.cell, self.repeats[size:])
            return replace(self, repeats=self.repeats[:size]), rest
        return replace(self, prompts=self.prompts[:size]), Job(self.prompts[size:])


class Dispatcher:
    def __init__(
        self,
        spec: ModelSpec,
        client: Client,
        seed: int,
        budget: Budget,
        stopping: Callable[[], bool],
        keep: Callable[[Answered], None],
    ) -> None:
        self._spec, self._client, self._seed = spec, client, seed
        self._budget, self._stopping, self._keep = budget, stopping, keep
        self._pacer = Pacer(client.concurrency)
        self._queue: deque[Job] = deque()
        self._retries: list[tuple[float, Job]] = []
        self._flying: set[asyncio.Task[None]] = set()
        self._landed = asyncio.Event()
        self._failure: BaseException | None = None

    def waiting(self) -> tuple[str, float] | None:
        """Why nothing is being asked, and for how many more seconds."""
        if self._flying or not self._retries:
            return None
        until = max(self._pacer.closed_until, min(at for at, _ in self._retries))
        return self._pacer.reason, max(0.0, until - time.monotonic())

    async def ask(self, jobs: Iterable[Job]) -> None:
        """Return once every job is answered, or raise what ended them."""
        self._queue, self._retries, self._failure = deque(filter(len, jobs)), [], None
        try:
            while self._queue or self._retries or self._flying:
                if self._stopping():
                    raise Stopped
                self._launch()
                self._landed.clear()
                timer = asyncio.get_running_loop().call_later(POLL_SECONDS, self._landed.set)
                await self._landed.wait()
                timer.cancel()
                if self._failure:
                    raise self._failure
        finally:
            await self._land()
            self._retries = []

    def _launch(self) -> None:
        now = time.monotonic()
        if now < self._pacer.closed_until:
            return
        self._queue.extendleft(job for at, job in self._retries if at <= now)
        self._retries = [(at, job) for at, job in self._retries if at > now]
        # A job that waits keeps its place, or a dead server would be sent the whole queue.
        while self._queue and len(self._flying) + len(self._retries) < self._pacer.limit:
            job = self._affordable_part(self._queue[0])
            if job is None:
                return
            if rest := self._queue.popleft().split(len(job))[1]:
                self._queue.appendleft(rest)
            self._budget.reserve(len(job.prompts), self._worst_cost(job))
            task = asyncio.create_task(self._attempt(job))
            self._flying.add(task)
            task.add_done_callback(self._on_landing)

    def _affordable_part(self, job: Job) -> Job | None:
        requests_left = self._budget.requests_left()
        if job.cell:
            size = min(len(job), self._client.replies_per_request)
        else:
            size = int(min(len(job), self._client.prompts_per_call, requests_left))
        while size:
            if self._budget.affords(self._worst_cost(part := job.split(size)[0])):
                return part
            size //= 2
        self._budget.check_worth_waiting()
        return None

    def _worst_cost(self, job: Job) -> float:
        if not self._spec.price:
            return 0.0
        tokens_out = len(job) * (self._client.max_tokens if job.cell else 1)
        return self._spec.price.of(sum(map(most_tokens_in, job.prompts)), tokens_out)

    async def _attempt(self, job: Job) -> None:
        sent_at, cost = time.monotonic(), 0.0
        try:
            answers = await self._send(job)
        except Adapted:
            self._queue.appendleft(job)
        except Transient as failure:
            # Being turned away from a crowded server that serves others is no sign of a fault.
            others_served = failure.crowded and self._pacer.successes > job.successes_seen
            attempts = 1 if others_served else job.attempts + 1
            again = replace(job, attempts=attempts, successes_seen=self._pacer.successes)
            self._retries.append((self._pacer.failed(failure, attempts, sent_at), again))
        else:
            self._pacer.succeeded()
            for answer in answers:
                cost += answer.cost or 0.0
                self._keep(answer)
        finally:
            self._budget.settle(self._worst_cost(job), cost)

    async def _send(self, job: Job) -> list[Answered]:
        cell = job.cell
        if cell is None:
            responses = await self._client.next_tokens(job.prompts)
            return [self._answered(*each) for each in zip(job.prompts, responses, strict=True)]
        seeds = [seed_for(self._seed, cell.id, repeat) for repeat in job.repeats]
        response = await self._client.sample(cell.prompt, cell.temperature, seeds)
        served, unserved = job.split(len(response.replies))
        if unserved:
            self._queue.appendleft(unserved)
        answer = self._answered(cell.prompt, response)
        return [answer._replace(cell=cell.id, repeats=served.repeats)]

    def _answered(self, prompt: Prompt, response: Response) -> Answered:
        cost = None
        if price := self._spec.price:
            # Where the server reports no usage, count the most that the text could have been.
            written = sum(len((reply.text + reply.thinking).encode()) for reply in response.replies)
            tokens_in = response.tokens_in or most_tokens_in(prompt)
            cost = price.of(tokens_in, response.tokens_out or written)
        return Answered(self._spec.label, prompt.id, response, time.time(), cost)

    def _on_landing(self, task: asyncio.Task[None]) -> None:
        self._flying.discard(task)
        if not task.cancelled() and (failure := task.exception()):
            self._failure = self._failure or failure
        self._landed.set()

    async def _land(self) -> None:
        # A thread of this process cannot be cancelled, so its work may as well be kept.
        patient = provider_of(self._spec).in_process
        while self._flying:
            await asyncio.wait(self._flying, timeout=GRACE_SECONDS)
            if self._stopping() and not patient:
                for task in self._flying:
                    task.cancel()
