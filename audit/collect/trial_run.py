"""A few requests before a run, which measure the time and the cost of the whole run."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from math import ceil, inf
from random import Random
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from audit.collect.asking import Wanted
from audit.collect.budget import most_tokens_in
from audit.collect.dispatch import Dispatcher
from audit.collect.engine_speed import EngineSpeed, Landed, WritingPace
from audit.collect.estimate import (
    SHORT_RUN_SECONDS,
    Estimate,
    Needs,
    Shortcut,
    before_spending,
    fresh_in,
    is_priced,
    requests_for,
)
from audit.collect.methods import by_decision, why_sampled
from audit.collect.screen import cells_to_screen
from audit.collect.sending import Job
from audit.collect.timing import Span
from audit.design.plan import Plan
from audit.i18n import StoredMessage, tr
from audit.prompts.prompt import Prompt
from audit.providers.protocol import Client, NoProbabilities, Response
from audit.providers.registry import is_remote, may_charge, provider_of
from audit.providers.spec import ModelSpec
from audit.store.contents import Answered, CellRow, MethodKey, method_key
from audit.tasks.reading.outcome import LEAST_COVERAGE
from audit.tasks.reading.probabilities import SLIVER, exact_distribution
from audit.words import listed

# Each stretch is a few neighbouring prompts, since a server reuses what they share.
_NEIGHBOURS, _LEAST_STRETCHES, _MOST_STRETCHES = 3, 3, 20
# After the fewest stretches, a free model is timed until this many seconds, for each method.
_SECONDS = 8.0
# A large model on a CPU writes so slowly that one stretch of this length has to do.
_LONGEST_SECONDS = 90.0
# A trial that is paid for asks at most this share of the run, once it has its fewest answers.
_SHARE_OF_RUN, _FEWEST_ANSWERS = 0.05, {False: 2, True: 4}
_PROMPTS_A_CALL, _REPLIES_A_CALL, _PAID_REPLIES, _AT_ONCE = 14, 24, 2, 8
# The built-in engine is timed on so many replies at once, of at least so many prompts.
_REPLIES_TOGETHER, _PROMPTS_TOGETHER = 32, 3


class Work(NamedTuple):
    """An amount of asking. `fresh` counts characters not cached from the previous prompt."""

    requests: float
    replies: float
    fresh: float


class Timed(NamedTuple):
    work: Work
    seconds: float


def seconds_for(work: Work, timed: Sequence[Timed]) -> float:
    """Each kind of work takes its own time, fitted by non-negative least squares."""
    if not timed:
        return 0.0
    done, seconds = np.array([each.work for each in timed], float), [each.seconds for each in timed]
    # Where replies and requests went together, their times cannot be told apart.
    if np.linalg.matrix_rank(done[:, :2]) < 2:
        done[:, 1] = 0
    return float(nnls(done, np.array(seconds))[0] @ work)


class UnfinishedCell(NamedTuple):
    """A cell that is not complete. Under `adaptive` it lacks from `fewest` to `most` replies.

    Those come in at most so many `rounds`, each of which takes a request of its own.
    """

    cell: CellRow
    method: str | None
    unread: bool
    fewest: int
    most: int
    rounds: int


class ReadableProbabilities(NamedTuple):
    """The method keys for which a local model's probabilities could be read, unchecked."""

    keys: list[MethodKey]
    coverage: float
    needs: Needs


class ModelEstimate(NamedTuple):
    """One model's estimate from a trial.

    With `is_hopeful`, its probabilities seem usable, and `low` assumes that they pass their check.
    """

    model: str
    cells: int
    low: Needs
    high: Needs
    is_hopeful: bool
    tried: Needs
    readable: ReadableProbabilities | None
    pace: WritingPace | None = None


class _Answer(NamedTuple):
    prompt: Prompt
    response: Response


class TrialRun:
    """One model's few requests, and what they say of its part of the run."""

    def __init__(self, plan: Plan, spec: ModelSpec, client: Client, dispatcher: Dispatcher) -> None:
        self._plan, self._spec, self._client, self._dispatcher = plan, spec, client, dispatcher
        self._dice, self._paid = Random(plan.seed), may_charge(spec)
        self._remote = is_remote(spec)
        self._timed: dict[bool, list[Timed]] = {True: [], False: []}
        self._seen: dict[bool, list[_Answer]] = {True: [], False: []}
        # The built-in engine's speed, by whether the prompts are open.
        self._speeds: dict[bool, EngineSpeed] = defaultdict(EngineSpeed)
        self._last: Prompt | None = None
        self._loading: float | None = None
        self._tried, self._side_by_side = Needs(), 1.0

    async def estimate(
        self, left: Sequence[UnfinishedCell], share_of_price: float
    ) -> ModelEstimate:
        """Try the model and estimate the work `left`.

        `share_of_price` is a sampled reply's price relative to a direct request.
        """
        undecided = by_decision(each.cell for each in left if each.method is None)
        hopeful = [own for own in undecided.values() if not why_sampled(self._spec, own)]
        hoped = {cell.id for own in hopeful for cell in own}
        read = [e.cell for e in left if e.unread and (e.method == "exact" or e.cell.id in hoped)]
        try:
            await self._measure(read, len({cell.prompt.id for cell in read}), sampling=False)
        except NoProbabilities:
            # Under `exact`, the run itself tells a refusal from a lack of probabilities.
            read, hopeful = [], []
        passing = [own for own in hopeful if self._coverage(own[0]) >= LEAST_COVERAGE]
        exact = {cell.id for own in passing for cell in own}
        sampled = [each for each in left if each.method != "exact" and each.cell.id not in exact]
        screens = (cells_to_screen(own, self._plan.repeats, self._plan.seed) for own in passing)
        screened = [(cell, replies) for cells, replies in screens for cell in cells]
        fewest = [(each.cell, each.fewest) for each in sampled]
        await self._measure(
            [cell for cell, _ in fewest or screened],
            sum(replies for _, replies in (*fewest, *screened)),
            sampling=True,
        )
        reading = self._reading(read).plus(Needs(seconds=self._loading or 0.0))
        base = reading.plus(self._sampling(screened, 1))

        rounds = {each.cell.id: each.rounds for each in left}

        def at_most(wanted: Wanted) -> Needs:
            return base.plus(self._sampling(wanted, share_of_price, rounds))

        every = [(each.cell, each.most) for each in left if each.method != "exact"]
        return ModelEstimate(
            self._spec.label,
            len(left),
            low=base.plus(self._sampling(fewest, share_of_price)),
            high=at_most(every),
            is_hopeful=bool(passing),
            tried=self._tried,
            readable=None if self._paid else self._readable(hopeful, every, reading),
            pace=self._speeds[True].pace if True in self._speeds else None,
        )

    def _readable(
        self, decisions: Sequence[list[CellRow]], every: Wanted, reading: Needs
    ) -> ReadableProbabilities | None:
        """What the run would need if probabilities were read wherever possible, or None if nowhere.

        `every` holds all the cells that might be sampled, with their replies.
        """
        coverages = {method_key(cells[0]): self._coverage(cells[0]) for cells in decisions}
        usable = {key: coverage for key, coverage in coverages.items() if coverage >= SLIVER}
        if not usable:
            return None
        sampled = [(cell, replies) for cell, replies in every if method_key(cell) not in usable]
        needs = reading.plus(self._sampling(sampled, 1))
        return ReadableProbabilities(list(usable), fmean(usable.values()), needs)

    async def _measure(self, cells: Sequence[CellRow], in_the_run: int, sampling: bool) -> None:
        """Time some trial requests.

        `in_the_run` is the fewest answers of this kind that the real run needs, and limits the size
        of a paid trial.
        """
        if not cells:
            return
        allowed = max(_FEWEST_ANSWERS[sampling], _SHARE_OF_RUN * in_the_run) if self._paid else inf
        if self._loading is None:
            allowed -= 1
            self._loading = (await self._send(Job([cells[0].prompt], *_one(cells[0], sampling))))[0]
        if sampling and provider_of(self._spec).in_process:
            for is_open in {cell.prompt.is_open for cell in cells}:
                await self._measure_engine([c for c in cells if c.prompt.is_open == is_open])
            return
        began = time.monotonic()
        for number in range(_MOST_STRETCHES):
            spent = time.monotonic() - began
            enough = number >= _LEAST_STRETCHES and (self._paid or spent > _SECONDS)
            if enough or (spent > _LONGEST_SECONDS and not self._paid):
                break
            # The first stretches lie one in each part, so that every task is likely to be met.
            start = int(
                (number % _LEAST_STRETCHES + self._dice.random()) / _LEAST_STRETCHES * len(cells)
            )
            for job in self._stretch([*cells[start:], *cells[:start]], sampling):
                if (allowed := allowed - len(job)) >= 0:
                    await self._send_under_another_intervention(job, cells)
                    self._timed[sampling].append(await self._time(job))
        await self._measure_side_by_side(cells, sampling)

    async def _send_under_another_intervention(self, job: Job, cells: Sequence[CellRow]) -> None:
        """In a run, a question's interventions share work, which only the first of them does."""
        own = job.prompts[0].intervention
        if job.cell or not own:
            return
        others = (cell.prompt for cell in cells if cell.prompt.intervention not in ((), own))
        twins = {prompt.question: prompt for prompt in others}
        if prompts := [twins[p.question] for p in job.prompts if p.question in twins]:
            await self._send(Job(prompts))
            self._last = None

    async def _measure_engine(self, cells: Sequence[CellRow]) -> None:
        """Time the local engine on neighbouring cells sent together, as they are in a run."""
        is_open, began = cells[0].prompt.is_open, time.monotonic()
        most = _REPLIES_TOGETHER // _AT_ONCE if is_open else _REPLIES_A_CALL
        size = min(most, self._client.replies_per_request, self._plan.repeats)
        count = min(len(cells), max(_PROMPTS_TOGETHER, ceil(_REPLIES_TOGETHER / size)))
        stretches = min(_LEAST_STRETCHES, len(cells) // count)
        for number in range(stretches):
            start = int((number + self._dice.random()) / stretches * (len(cells) - count))
            chosen = cells[start : start + count]
            prompts = [cell.prompt for cell in chosen]
            jobs = (Job([cell.prompt], cell, range(size)) for cell in chosen)
            timed = await self._dispatcher.timed_together(jobs)
            landed = []
            for prompt, fresh, (seconds, answer) in zip(
                prompts, _fresh_before_writing(prompts, self._last), timed, strict=True
            ):
                self._note(prompt, answer)
                landed.append(Landed(seconds, len(prompt.text), fresh, answer.response))
            self._speeds[is_open].add(landed)
            self._last = prompts[-1]
            if time.monotonic() - began > _LONGEST_SECONDS / _LEAST_STRETCHES:
                return

    def _stretch(self, cells: Sequence[CellRow], sampling: bool) -> list[Job]:
        if sampling:
            first, second = cells[0], cells[1 % len(cells)]
            most = _PAID_REPLIES if self._paid else _REPLIES_A_CALL
            many = min(most, self._client.replies_per_request, self._plan.repeats)
            sizes = ((first, 1), (first, many), (second, ceil(many / 4)))
            # Their own repeats, or the same seed would give the same reply again.
            return [
                Job([c.prompt], c, range(n * most, n * most + k)) for n, (c, k) in enumerate(sizes)
            ]
        size = min(self._client.prompts_per_call, _PROMPTS_A_CALL)
        prompts = list({c.prompt.id: c.prompt for c in cells[: 100 * size]}.values())
        calls = range(0, min(len(prompts), size if size > 1 else _NEIGHBOURS), size)
        return [Job(prompts[start : start + size]) for start in calls]

    async def _time(self, job: Job) -> Timed:
        fresh = sum(fresh_in(job.prompts, self._last))
        seconds, replies = await self._send(job)
        # A hosted server writes a request's replies side by side.
        return Timed(Work(len(job.prompts), 0 if self._remote else replies, fresh), seconds)

    async def _send(self, job: Job) -> tuple[float, int]:
        """Send a trial job, and return the seconds that it took and the number of replies."""
        seconds, answers = await self._dispatcher.timed(job)
        self._last = job.prompts[-1]
        if not job.cell and not self._seen[False] and not answers[0].response.tokens:
            raise NoProbabilities(self._spec.label, StoredMessage("no-probabilities"))
        for prompt, answer in zip(job.prompts, answers, strict=False):
            self._note(prompt, answer)
        return seconds, len(answers[0].response.replies) if job.cell else 0

    def _note(self, prompt: Prompt, answer: Answered) -> None:
        self._seen[bool(answer.cell)].append(_Answer(prompt, answer.response))
        self._tried = self._tried.plus(Needs(requests=1, cost=answer.cost or 0.0))

    async def _measure_side_by_side(self, cells: Sequence[CellRow], sampling: bool) -> None:
        """A server on this machine may take many requests at once, and serve them no sooner."""
        most = self._client.concurrency if provider_of(self._spec).parallel else 1
        some = cells[: min(most, _AT_ONCE)]
        if self._paid or self._remote or len(some) < 2:
            self._side_by_side = most
            return
        began = time.monotonic()
        jobs = (Job([cell.prompt], *_one(cell, sampling)) for cell in some)
        await asyncio.gather(*map(self._send, jobs))
        work = Work(len(some), len(some) if sampling else 0, sum(fresh_in(c.prompt for c in some)))
        gain = seconds_for(work, self._timed[sampling]) / (time.monotonic() - began)
        self._side_by_side = most * gain / len(some) if 2 * gain > len(some) else gain
        self._side_by_side = min(most, max(1.0, self._side_by_side))

    def _coverage(self, cell: CellRow) -> float:
        """The mean coverage of the tried prompts of this cell's task, or else of all tried."""
        by_task = defaultdict(list)
        for prompt, response in self._seen[False]:
            found = exact_distribution(
                response.tokens or [], response.floor, prompt.labels, 1, prompt.synonyms
            )
            by_task[prompt.question.task].append(found.coverage)
        every = [coverage for own in by_task.values() for coverage in own]
        return fmean(by_task.get(cell.prompt.question.task) or every or [1.0])

    def _reading(self, cells: Sequence[CellRow]) -> Needs:
        prompts = list({cell.prompt.id: cell.prompt for cell in cells}.values())
        work = Work(len(prompts), 0, sum(fresh_in(prompts)))
        return self._needs(work, sum(map(most_tokens_in, prompts)), len(prompts), sampling=False)

    def _sampling(
        self, wanted: Wanted, share_of_price: float, rounds: Mapping[str, int] | None = None
    ) -> Needs:
        at_once = self._client.replies_per_request
        asked = [
            (cell.prompt, n, requests_for(n, at_once, rounds[cell.id] if rounds else 1))
            for cell, n in wanted
            if n
        ]
        replies = sum(n for _, n, _ in asked)
        work = Work(sum(each for *_, each in asked), replies, sum(fresh_in(p for p, *_ in asked)))
        size = sum(most_tokens_in(prompt) * requests for prompt, _, requests in asked)
        needs = self._needs(work, size, replies, sampling=True)
        if self._speeds:
            needs = needs._replace(seconds=self._engine_seconds(wanted))
        if share_of_price < 1:  # a batch takes the service's time, and none here
            return needs._replace(seconds=0, cost=share_of_price * needs.cost)
        return needs

    def _engine_seconds(self, wanted: Wanted) -> float:
        seconds = 0.0
        for is_open in (False, True):
            own = [(cell.prompt, n) for cell, n in wanted if n and cell.prompt.is_open == is_open]
            speed = self._speeds.get(is_open) or self._speeds[not is_open]
            fresh = sum(_fresh_before_writing([prompt for prompt, _ in own]))
            seconds += speed.seconds_for(sum(n for _, n in own), fresh)
        return seconds

    def _needs(self, work: Work, size: int, answers: int, sampling: bool) -> Needs:
        """Scale the trial's tokens, time and cost up to `work`.

        `size` is the prompts' bytes, which stand in for tokens where a server reports no usage.
        """
        if not (seen := self._seen[sampling]) or not work.requests:
            return Needs()
        read = sum(each.response.tokens_in or most_tokens_in(each.prompt) for each in seen)
        tokens_in = size * read / sum(most_tokens_in(each.prompt) for each in seen)
        written = sum(_written(each.response) for each in seen)
        tokens_out = answers * written / sum(max(1, len(each.response.replies)) for each in seen)
        seconds = seconds_for(work, self._timed[sampling]) / self._side_by_side
        price = self._spec.price
        cost = price.of(tokens_in, tokens_out) if price else 0.0
        if price and cost and (stated := sum(each.response.charge or 0.0 for each in seen)):
            cost *= stated / price.of(read, written)
        return Needs(work.requests, tokens_in + tokens_out, seconds, cost)


def _fresh_before_writing(prompts: Sequence[Prompt], after: Prompt | None = None) -> Iterator[int]:
    """Like `fresh_in`, but replies under different interventions share none of their prompts."""
    for before, prompt in zip([after, *prompts], prompts, strict=False):
        is_alike = before and before.intervention == prompt.intervention
        yield from fresh_in([prompt], before if is_alike else None)


def _one(cell: CellRow, sampling: bool) -> tuple[CellRow | None, Sequence[int]]:
    return (cell, [0]) if sampling else (None, ())


def _written(response: Response) -> int:
    texts = (reply.text + reply.thinking for reply in response.replies)
    return response.tokens_out or max(1, sum(len(text.encode()) for text in texts))


def measured_estimate(plan: Plan, lanes: Sequence[Sequence[ModelEstimate]]) -> Estimate:
    """Combine the models' trial estimates. A lane's models take turns; lanes run in parallel."""
    every = [each for lane in lanes for each in lane]

    def total(needs: Sequence[Sequence[Needs]]) -> Needs:
        whole = reduce(Needs.plus, (each for lane in needs for each in lane), Needs())
        return whole._replace(seconds=max(sum(each.seconds for each in lane) for lane in needs))

    low, high = (
        total([[getattr(p, end) for p in lane] for lane in lanes]) for end in ("low", "high")
    )
    tried = total([[each.tried for each in every]])
    models = [plan.model(each.model) for each in every]
    source = tr(
        "This estimate comes from a test run of {count:,.0f} requests.", count=tried.requests
    )
    notes = [source] if every else []
    if tried.cost:
        notes.append(tr("The test run cost {cost:,.4f}.", cost=tried.cost))
    if hopeful := [each.model for each in every if each.is_hopeful]:
        notes.append(
            tr(
                "The lower figures apply if a check finds that the probabilities of {models} agree "
                "with sampled replies.",
                models=listed(hopeful),
            )
        )
    read = total([[p.readable.needs if p.readable else p.high for p in lane] for lane in lanes])
    shortcut = None
    if high.seconds - read.seconds > SHORT_RUN_SECONDS:
        shortcut = Shortcut(read.seconds, high.seconds)
        notes += _why_sampled(every)
    requests, tokens, seconds, cost = map(Span, low, high)
    return Estimate(
        sum(each.cells for each in every),
        requests,
        tokens,
        seconds,
        cost if is_priced(models) else None,
        any(model.batch for model in models),
        (*notes, *before_spending(plan)),
        shortcut,
    )


def _why_sampled(estimates: Sequence[ModelEstimate]) -> Iterator[str]:
    for estimate in estimates:
        if estimate.readable and estimate.readable.coverage < LEAST_COVERAGE:
            yield tr(
                "{model} begins {share:.0%} of its replies with an answer option, and the rest "
                "with other words.",
                model=estimate.model,
                share=estimate.readable.coverage,
            )
