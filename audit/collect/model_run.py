"""One model's part of a run: what is left to ask it, by which method, and how far it has come."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean

import numpy as np

from audit.collect.budget import Budget
from audit.collect.dispatch import Dispatcher, Job, Stopped
from audit.collect.journal import Journal
from audit.collect.progress import Progress, State
from audit.collect.screen import Screened, cells_to_screen, judge
from audit.design.design import Design
from audit.design.replies import ReplyReader
from audit.design.wordings import repeats_of
from audit.errors import AuditError
from audit.i18n import tr
from audit.providers.protocol import Client, Identity, NoProbabilities, Transient
from audit.providers.spec import ModelSpec
from audit.store.contents import (
    Answered,
    CellRow,
    Contents,
    MethodChoice,
    MethodKey,
    NextTokens,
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
        self._journal, self._stopping, self._reader = journal, stopping, ReplyReader(design)
        self._client = client
        self._dispatcher = Dispatcher(
            spec, self._client, design.plan.seed, budget, stopping, self._keep
        )
        self._repeats: dict[str, set[int]] = defaultdict(set)
        self._readings: dict[str, Counter[Reading]] = defaultdict(Counter)
        self._outcomes: Counter[str] = Counter()
        self._tokens: dict[str, NextTokens] = {}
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
        self._tokens = {key[1]: each for key, each in stored.next_tokens.items() if key[0] == label}
        for cell in self._cells.values():
            self._repeats[cell.id] = repeats.get(cell.id, set())
            for tally in stored.tallies.get(cell.id, []):
                self._count(cell.id, tally.readings, tally.times)

    @property
    def complete(self) -> bool:
        return all(self._share(cell) == 1 for cell in self._cells.values())

    @property
    def answered(self) -> bool:
        return bool(self._tokens or self._outcomes)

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
        label, outcomes = self.spec.label, dict(self._outcomes)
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
                return float(cell.prompt.id in self._tokens)
            case "sample":
                return min(1, len(self._repeats[cell.id]) / self._wanted[cell.id])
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
                choice = MethodChoice("sample", unusable := refusal.reason)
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
            readings, places = self._readings[cell.id], range(len(cell.prompt.labels))
            counts = np.array([readings[Reading("valid", place)] for place in places])
            if (p := self._exact(cell).p) is not None:
                yield Screened(p, counts, readings.total() - int(counts.sum()))

    def _exact(self, cell: CellRow) -> Exact:
        tokens, floor = self._tokens[cell.prompt.id]
        return exact_distribution(
            tokens, floor, cell.prompt.labels, cell.temperature, cell.prompt.synonyms
        )

    async def _ask_exact(self, cells: list[CellRow]) -> None:
        prompts = {c.prompt.id: c.prompt for c in cells if c.prompt.id not in self._tokens}
        await self._dispatcher.ask([Job(list(prompts.values()))])

    async def _ask_replies(self, wanted: dict[str, int]) -> None:
        """`wanted` is how many replies each cell should have."""
        await self._dispatcher.ask(self._job(key, repeats) for key, repeats in wanted.items())

    def _job(self, key: str, repeats: int) -> Job:
        cell, missing = self._cells[key], [r for r in range(repeats) if r not in self._repeats[key]]
        return Job([cell.prompt], cell, missing)

    def _keep(self, answer: Answered) -> None:
        response = answer.response
        self._journal.answers.append(answer)
        if self._client.dropped:
            self._journal.dropped[self.spec.label] = dict(self._client.dropped)
        if answer.cell is None:
            self._tokens[answer.prompt] = NextTokens(response.tokens or [], response.floor)
        else:
            self._repeats[answer.cell].update(answer.repeats)
            read = self._reader.for_prompt(self._cells[answer.cell].prompt)
            for reply in response.replies:
                self._count(answer.cell, read(reply.text, reply.stop), 1)

    def _count(self, cell: str, readings: Sequence[Reading], times: int) -> None:
        for reading in readings:
            self._readings[cell][reading] += times
            self._outcomes[reading.outcome] += times
