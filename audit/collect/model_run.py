"""One model's part of a run: what is left to ask it, by which method, and how far it has come."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import starmap
from statistics import fmean

import numpy as np

from audit.collect.budget import Budget
from audit.collect.dispatch import Dispatcher, Stopped
from audit.collect.intake import Intake
from audit.collect.journal import Journal
from audit.collect.progress import Progress, State
from audit.collect.screen import Screened, cells_to_screen, judge
from audit.collect.sending import Job
from audit.collect.system_role import check_system_role
from audit.design.design import Design
from audit.design.wordings import repeats_of
from audit.errors import AuditError
from audit.i18n import tr
from audit.prompts.prompt import Prompt
from audit.providers.protocol import SYSTEM_ROLE, Client, Identity, NoProbabilities, Transient
from audit.providers.registry import provider_of
from audit.providers.spec import ModelSpec
from audit.store.contents import (
    CellRow,
    Contents,
    MethodChoice,
    MethodKey,
    method_key,
    method_of,
)
from audit.tasks.reading.outcome import LEAST_COVERAGE, Reading
from audit.tasks.reading.probabilities import Exact, exact_distribution
from audit.tasks.registry import why_not_exact


class ModelRun:
    def __init__(
        self,
        design: Design,
        spec: ModelSpec,
        client: Client,
        cells: Sequence[CellRow],
        journal: Journal,
        budget: Budget,
        stopping: Callable[[], bool],
    ) -> None:
        self.spec, self._plan = spec, design.plan
        self._cells = {cell.id: cell for cell in cells}
        self._wanted = {cell.id: repeats_of(self._plan, cell.prompt.question) for cell in cells}
        self._journal, self._stopping, self._client = journal, stopping, client
        self._intake = Intake(design, spec, cells, journal, client.dropped)
        self._dispatcher = Dispatcher(
            spec, client, cells, design.plan.seed, budget, stopping, self._intake.take
        )
        # A model in this process has its chat template read instead.
        self._system_role_checked = provider_of(spec).in_process
        self._choices: dict[MethodKey, MethodChoice] = {}
        self._state: State = "queued"
        self._message = ""
        self._pace_from: tuple[float, float] | None = None
        self._fraction_seen = 1.0
        self.identity: Identity | None = None
        self.problem: AuditError | None = None

    def recall(self, stored: Contents, repeats: dict[str, set[int]]) -> None:
        label = self.spec.label
        if all(usage.model != label for usage in stored.usage):
            return
        self._choices = dict(stored.choices)
        if reason := stored.dropped[label].get(SYSTEM_ROLE):
            self._client.dropped[SYSTEM_ROLE] = reason
        self._intake.recall(stored, repeats)

    @property
    def complete(self) -> bool:
        return all(self._share(cell) == 1 for cell in self._cells.values())

    @property
    def answered(self) -> bool:
        return bool(self._intake.tokens or self._intake.outcomes)

    async def identify(self) -> None:
        def notify(message: str) -> None:
            self._message = message
            if self._stopping():
                raise Stopped

        try:
            self.identity = await self._client.identify(notify)
        except Transient as failure:
            message = tr(
                "'{model}' cannot be asked: {reason}; try again.",
                model=self.spec.label,
                reason=failure,
            )
            self._halt(AuditError(message))
        except AuditError as problem:
            self._halt(problem)
        else:
            self._message = ""

    async def collect(self) -> None:
        self._state = "running"
        try:
            if self._plan.method == "auto":
                await self._decide_methods()
            self._message, self._pace_from = "", None
            await self._ask_exact([c for c in self._cells.values() if self._method(c) == "exact"])
            sampled = [cell for cell in self._cells.values() if self._method(cell) == "sample"]
            await self._ask_replies({cell.id: self._wanted[cell.id] for cell in sampled})
        except AuditError as problem:
            self._halt(problem)
        finally:
            await self.close()

    async def close(self) -> None:
        await self._client.close()

    def progress(self) -> Progress:
        shares = [self._share(cell) for cell in self._cells.values()]
        fraction, state, message, wait = fmean(shares), self._state, self._message, None
        if fraction == 1:
            state, message = "done", ""
        elif waiting := self._dispatcher.waiting():
            state, (message, wait) = "waiting", waiting
        # The pace counts from the first answers, since loading a model says nothing of it.
        if self._pace_from is None and self._fraction_seen < fraction:
            self._pace_from = (time.monotonic(), fraction)
        self._fraction_seen = fraction
        left = self._seconds_left(fraction) if state == "running" else None
        label, outcomes = self.spec.label, dict(self._intake.outcomes)
        return Progress(
            label, state, shares.count(1), len(shares), fraction, message, wait, left, outcomes
        )

    def _seconds_left(self, fraction: float) -> float | None:
        if self._message or self._pace_from is None:
            return None
        now, (since, start) = time.monotonic(), self._pace_from
        if fraction <= start or now - since < 2:
            return None
        return (1 - fraction) * (now - since) / (fraction - start)

    def _halt(self, problem: AuditError) -> None:
        self.problem, self._message = problem, str(problem)
        self._state = "stopped" if isinstance(problem, Stopped) else "paused"

    def _method(self, cell: CellRow) -> str | None:
        return method_of(cell, self._plan.method, self._choices)

    def _share(self, cell: CellRow) -> float:
        match self._method(cell):
            case "exact":
                return float(cell.prompt.id in self._intake.tokens)
            case "sample":
                return min(1, len(self._intake.repeats[cell.id]) / self._wanted[cell.id])
        return 0.0

    async def _decide_methods(self) -> None:
        groups = defaultdict(list)
        for cell in self._cells.values():
            if self._method(cell) is None and not cell.prompt.intervention:
                groups[method_key(cell)].append(cell)
        self._message = tr("Checking whether its probabilities can stand in for sampling")
        unusable = tr("it thinks before it answers") if self.spec.think else None
        unusable = tr("its decoding is constrained") if self.spec.constrained else unusable
        for key, cells in groups.items():
            reasons = (why_not_exact(cell.prompt) for cell in cells)
            reason = unusable or next(filter(None, reasons), None)
            try:
                choice = MethodChoice("sample", reason) if reason else await self._screen(cells)
            except NoProbabilities as refusal:
                choice = MethodChoice("sample", refusal.reason)
                unusable = refusal.reason if refusal.general else unusable
            self._choices[key] = self._journal.choices[key] = choice

    async def _screen(self, cells: list[CellRow]) -> MethodChoice:
        await self._ask_exact(cells)
        coverage = fmean(self._exact(cell).coverage for cell in cells)
        if coverage < LEAST_COVERAGE:
            reason = tr("only {share:.0%} of its probability is on the options", share=coverage)
            return MethodChoice("sample", reason)
        chosen, each = cells_to_screen(cells, self._plan.repeats, self._plan.seed)
        await self._ask_replies({cell.id: each for cell in chosen})
        return judge(list(self._screened(chosen)), self._plan.seed)

    def _screened(self, cells: list[CellRow]) -> Iterator[Screened]:
        for cell in cells:
            readings, places = self._intake.readings[cell.id], range(len(cell.prompt.labels))
            counts = np.array([readings[Reading("valid", place)] for place in places])
            if (p := self._exact(cell).p) is not None:
                yield Screened(p, counts, readings.total() - int(counts.sum()))

    def _exact(self, cell: CellRow) -> Exact:
        tokens, floor, _ = self._intake.tokens[cell.prompt.id]
        return exact_distribution(
            tokens, floor, cell.prompt.labels, cell.temperature, cell.prompt.synonyms
        )

    async def _ask_exact(self, cells: list[CellRow]) -> None:
        def missing() -> list[Prompt]:
            known = self._intake.tokens
            return list({c.prompt.id: c.prompt for c in cells if c.prompt.id not in known}.values())

        await self._check_system_role(Job([prompt]) for prompt in missing())
        await self._dispatcher.ask([Job(missing())])

    async def _ask_replies(self, wanted: dict[str, int]) -> None:
        """`wanted` is how many replies each cell should have."""
        await self._check_system_role(starmap(self._job, wanted.items()))
        await self._dispatcher.ask(starmap(self._job, wanted.items()))

    def _job(self, key: str, repeats: int) -> Job:
        cell, known = self._cells[key], self._intake.repeats[key]
        return Job([cell.prompt], cell, [each for each in range(repeats) if each not in known])

    async def _check_system_role(self, jobs: Iterable[Job]) -> None:
        if self._system_role_checked or SYSTEM_ROLE in self._client.dropped:
            return
        if due := [job for job in jobs if job and job.prompts[0].system]:
            await check_system_role(due, self._dispatcher, self._intake, self._client.dropped)
            self._system_role_checked = True
