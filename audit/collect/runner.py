"""A whole run: check everything that can be checked, then ask and compute what is left."""

import asyncio
import os
import threading
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from functools import partial

from audit.collect.budget import Budget
from audit.collect.collecting import AwaitingFollowUps, Collecting, Computation
from audit.collect.dispatch import Stopped
from audit.collect.estimate import Estimate, beyond_the_trial, with_computations, with_follow_ups
from audit.collect.journal import Journal
from audit.collect.model_run import ModelRun, RunContext
from audit.collect.progress import Consent, Countdown, Progress, RunOptions, RunResult, State
from audit.collect.resuming import (
    as_begun,
    check_continues,
    check_same_models,
    kept_exact,
    reopened_rounds,
    with_choices,
    with_rounds,
)
from audit.collect.timing import Span
from audit.collect.trial_run import ModelEstimate, measured_estimate
from audit.collect.workload import (
    follow_up_models,
    free_replies_wanted,
    most_free_replies,
    prompts_by_model,
    unpriced,
)
from audit.design.design import Design
from audit.errors import AuditError
from audit.i18n import tr
from audit.providers.addresses import is_loopback
from audit.providers.approvals import check_approved
from audit.providers.network_thread import in_own_thread
from audit.providers.protocol import Client, Identity
from audit.providers.registry import (
    address_of,
    client_for,
    is_remote,
    key_use_of,
    leaves_machine,
    may_charge,
    provider_of,
)
from audit.providers.spec import ModelSpec
from audit.store.contents import CellRow, Contents, cells_for
from audit.store.follow_ups import FollowUp
from audit.store.reader import read_contents, read_repeats
from audit.store.rounds import ROUNDS_KIND
from audit.store.writer import Writer

COMMIT_SECONDS = 0.25
# Counting a large plan's progress takes a core from a local model, so it is then done less often.
_SHARE_OF_TIME_FOR_PROGRESS = 0.01
_LONGEST_PAUSE_SECONDS = 10

OnProgress = Callable[[Progress], None]


class ComputationRun:
    """Runs a study's computation. It reports progress like a model, under its own label."""

    def __init__(self, computation: Computation, writer: Writer) -> None:
        self._computation, self._writer = computation, writer
        self._state: State = "queued"
        self._message, self._saved = "", 0
        self._countdown = Countdown()
        self.follows, self.asks = computation.follows, computation.asks
        self.problem: AuditError | None = None
        self.seconds: Span | None = None

    @property
    def complete(self) -> bool:
        return self._state == "done"

    def progress(self) -> Progress:
        expected = max(self._computation.products, self._saved + 1)
        fraction = 1.0 if self.complete else self._saved / expected
        seconds = self._countdown.seconds_left(fraction)
        left = seconds if self._state == "running" else None
        label = self._computation.label
        return Progress(label, self._state, 0, 0, fraction, self._message, seconds_left=left)

    async def try_out(self, stopping: Callable[[], bool]) -> None:
        """Set `seconds` from a small part of the work, or else to the time that is assumed."""
        if not (timing := self._computation.timing):
            return
        self.seconds = timing.assumed
        if timing.measured:
            # The computation itself reports what fails here, once the answers are safe.
            with suppress(AuditError):
                notify = partial(self._notify, stopping)
                seconds = await in_own_thread(partial(timing.measured, notify))
                self.seconds = Span(seconds, seconds)
            self._message = ""

    def _notify(self, stopping: Callable[[], bool], message: str) -> None:
        self._message = message
        if stopping():
            raise Stopped

    async def compute(self, stopping: Callable[[], bool]) -> None:
        notify = partial(self._notify, stopping)

        def work() -> None:
            for product in self._computation.work(notify):
                self._writer.save_product(*product)
                self._saved += 1

        self._state = "running"
        try:
            notify("")
            await in_own_thread(work)
        except AwaitingFollowUps:
            self._state = "queued"
        except AuditError as problem:
            self.halt(problem)
        else:
            self._state, self._message = "done", ""

    def halt(self, problem: AuditError) -> None:
        self.problem, self._message = problem, str(problem)
        self._state = "stopped" if isinstance(problem, Stopped) else "paused"


def collect(
    design: Design,
    studies: Mapping[str, Collecting],
    stored: Contents | None,
    writer: Writer,
    on_progress: OnProgress,
    stop: threading.Event,
    options: RunOptions,
) -> RunResult:
    """Run in a thread of its own, so that it works inside a notebook and Ctrl-C can be orderly."""
    run = _Run(design, studies, stored, writer, on_progress, stop)
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(asyncio.run, run.execute(options))
        while not future.done():
            try:
                wait([future], timeout=0.2)
            except KeyboardInterrupt:
                stop.set()
        return future.result()


class _Run:
    def __init__(
        self,
        design: Design,
        studies: Mapping[str, Collecting],
        stored: Contents | None,
        writer: Writer,
        on_progress: OnProgress,
        stop: threading.Event,
    ) -> None:
        plan = design.plan
        self._design, self._stored, self._writer = design, stored, writer
        self._on_progress, self._stop = on_progress, stop
        self._journal, self._standalone = Journal(writer), plan.standalone
        self._fault: BaseException | None = None
        self._reported: dict[str, Progress] = {}
        self._report_due = 0.0
        prompts = self._prompts = design.prompts()
        self._asked = asked = prompts_by_model(design, prompts, studies)
        if stored:
            every = [prompt for own in asked.values() for prompt in own]
            check_continues(stored, design, every, studies)
        self._reopened = reopened_rounds(stored, design, studies) if stored else {}
        self._kept_exact = kept_exact(stored, plan, asked) if stored else {}
        stored = stored and with_choices(with_rounds(stored, self._reopened), self._kept_exact)
        self._every_study = studies
        applying = self._studies = [studies[key] for key in design.materials]
        self._computations = self._computations_left(stored)
        self._follow_up_models = follow_up_models(design, studies, stored)
        self._cells: list[CellRow] = []
        self._models: list[ModelRun] = []
        budget = self._budget = Budget(plan, stored, self._journal.commit)
        self._has_begun = False

        def unsettled(so_far: Contents) -> set[str]:
            return {cell for study in applying for cell in study.unsettled(so_far)}

        self._most_free_replies = most_free_replies(design, studies)
        free_replies = partial(free_replies_wanted, studies) if self._most_free_replies else None
        context = RunContext(
            design, stored, self._journal, budget, self._stopping, unsettled, free_replies
        )
        repeats = read_repeats(writer.path) if stored else {}
        for planned in plan.models_and_judge:
            own = asked.get(planned.label, [])
            # A study's changed copy must not change how the plan's own prompts are asked.
            spec = planned if own else self._follow_up_models.get(planned.label, planned)
            if plan.offline and is_remote(spec):
                raise leaves_machine(spec)
            cells = cells_for(spec.label, own, plan.temperatures)
            self._cells += cells
            client = _client(design, as_begun(spec, stored), applying)
            model = ModelRun(context, spec, client, cells)
            if stored:
                model.recall(stored, repeats)
            self._models.append(model)
        if stored and self._follow_up_models:
            self._hand_out_follow_ups(replace(stored, design=design))

    async def execute(self, options: RunOptions) -> RunResult:
        unfinished = [model for model in self._models if not model.complete]
        needed = self._needed(unfinished)
        for model in needed:
            # Before any model is asked. A missing key is told as the model is looked up.
            if (use := key_use_of(model.spec)) and use.variable in os.environ:
                check_approved(use)
        try:
            await self._watching([model.identify() for model in needed])
            self._check_identities(needed)
            consent = await self._consent(unfinished, options.confirm) if options.confirm else None
            if consent is Consent.STOP:
                return RunResult(self._writer.path, False, (str(Stopped()),))
            self._begin(needed)
            for model in needed:
                model.keep_trial()
            if consent is Consent.READ_PROBABILITIES:
                for model in unfinished:
                    model.read_probabilities()
            if options.cancelling:
                await self._watching([model.cancel_batches() for model in unfinished])
            else:
                await self._ask_and_compute(unfinished)
        finally:
            for model in self._models:
                await model.close()
        problems = [self._fault] if self._fault else [part.problem for part in self._parts()]
        messages = tuple(dict.fromkeys(str(problem) for problem in problems if problem))
        complete = not self._fault and all(part.complete for part in self._parts())
        if not complete and not self._stopping() and not self._has_answers():
            raise AuditError(" ".join(messages))
        return RunResult(self._writer.path, complete, messages)

    def _needed(self, unfinished: Sequence[ModelRun]) -> list[ModelRun]:
        """The models that this run may use, which are looked up before any is asked."""
        labels = {model.spec.label for model in unfinished}
        if unfinished or self._computations:
            labels |= self._follow_up_models.keys()
        if self._computations and not self._cells:  # the computations read inside these models
            labels |= {m.label for m in self._design.plan.models if provider_of(m).in_process}
        return [model for model in self._models if model.spec.label in labels]

    async def _ask_and_compute(self, models: Sequence[ModelRun]) -> None:
        """Alternate asking models and running computations until no follow-ups are left."""
        while True:
            await self._watching([_in_turn(lane) for lane in _lanes(models)])
            if not self._follow_up_models or self._fault:
                await self._compute()
                return
            stored = await self._read_again()
            self._computations = self._computations_left(stored)
            await self._compute()
            self._hand_out_follow_ups(await self._read_again() if self._computations else stored)
            askable = (model for model in self._models if model.identity and not model.problem)
            if not (models := [model for model in askable if not model.complete]):
                return

    async def _read_again(self) -> Contents:
        shapes = {key: type(materials) for key, materials in self._design.materials.items()}
        self._stored = await asyncio.to_thread(read_contents, self._writer.path, shapes, False)
        return self._stored

    def _hand_out_follow_ups(self, stored: Contents) -> None:
        """Give each model its follow-ups. A stored one keeps its wording: it may be in a batch."""
        wanted: dict[str, dict[str, FollowUp]] = {label: {} for label in self._follow_up_models}
        for study in self._studies:
            for asked in study.follow_ups(stored):
                if asked.model not in wanted:
                    raise LookupError(f"follow_up_models leaves out '{asked.model}'")
                wanted[asked.model][asked.id] = stored.follow_ups.get(asked.id, asked)
        for model in self._models:
            model.want(list(wanted.get(model.spec.label, {}).values()))

    def _computations_left(self, stored: Contents | None) -> list[ComputationRun]:
        return [
            ComputationRun(computation, self._writer)
            for study in self._studies
            for computation in study.computations(self._design, self._prompts, stored)
        ]

    async def _compute(self) -> None:
        if not (self._standalone or self._has_answers()):
            return
        problems = {model.spec.label: model.problem for model in self._models}
        for place, computation in enumerate(self._computations):
            if computation.follows and not all(one.complete for one in self._computations[:place]):
                continue
            if computation.asks and (problem := problems[computation.asks]):
                computation.halt(problem)
                self._report()
            else:
                await self._watching([computation.compute(self._stopping)])

    async def _consent(
        self, models: Sequence[ModelRun], confirm: Callable[[Estimate], Consent]
    ) -> Consent:
        """The user's answer to a trial. Until it is given, only what the trial costs is written."""
        if any(model.has_open_batches for model in models):
            raise AuditError(
                tr(
                    "A batch is under way, so a test run cannot estimate the remaining cost; "
                    "resume the audit without a test run, or cancel the audit's batches."
                )
            )
        lanes: list[list[ModelEstimate]] = []

        async def try_out(lane: Sequence[ModelRun]) -> None:
            lanes.append([found for model in lane if (found := await model.try_out())])

        if self._stored:
            self._keep_accounts()
        elif any(model.identity and may_charge(model.spec) for model in models):
            self._begin(models)
        await self._watching([try_out(lane) for lane in _lanes(models)])
        for computation in self._computations:
            await self._watching([computation.try_out(self._stopping)])
        if self._stopping():
            return Consent.STOP
        self._check_identities(models)
        estimate = measured_estimate(self._design.plan, lanes or [[]])
        left_out = [
            tr(
                "This estimate leaves out '{model}', whose test run failed. {problem}",
                model=model.spec.label,
                problem=model.problem,
            )
            for model in models
            if model.problem
        ]
        paces = {own.model: own.pace for lane in lanes for own in lane if own.pace}
        estimate = with_follow_ups(
            estimate, self._design, self._every_study, self._asked, self._stored, paces
        )
        computing = [each.seconds for each in self._computations if each.seconds]
        estimate = with_computations(estimate, computing)
        notes = (*left_out, *estimate.notes, *beyond_the_trial(self._most_free_replies))
        estimate = replace(estimate, notes=notes, is_partial=bool(left_out))
        return await asyncio.to_thread(confirm, estimate)

    def _check_identities(self, unfinished: Sequence[ModelRun]) -> None:
        identities = _identities(unfinished)
        for model in unfinished:
            if self._design.plan.offline and model.identity and model.identity.remote:
                raise leaves_machine(model.spec)
            is_remote_after_all = model.identity and model.identity.remote
            if self._budget.limits_cost and is_remote_after_all and not model.spec.price:
                raise unpriced(model.spec)
        if unfinished and not identities and not self._stopping() and not self._has_answers():
            raise AuditError(" ".join(dict.fromkeys(str(model.problem) for model in unfinished)))
        if self._stored:
            check_same_models(self._stored, identities)

    def _begin(self, unfinished: Sequence[ModelRun]) -> None:
        identities = _identities(unfinished)
        # A finished audit that is run again unchanged keeps its checksum.
        revised = not self._stored or self._stored.design != self._design
        if (identities or revised) and not self._has_begun:
            self._writer.begin_run(self._design, revised, self._cells, identities, self._kept_exact)
            self._has_begun = True
            self._journal.products |= {(ROUNDS_KIND, k): own for k, own in self._reopened.items()}
            self._keep_accounts()

    def _keep_accounts(self) -> None:
        if self._journal.accounts != self._budget.accounts:
            self._journal.accounts = self._budget.accounts
            self._journal.saved_accounts = self._budget.accounts()

    def _parts(self) -> list[ModelRun | ComputationRun]:
        return [*(model for model in self._models if model.has_prompts), *self._computations]

    def _has_answers(self) -> bool:
        if any(model.answered for model in self._models):
            return True
        kept = bool(self._stored and self._stored.products)
        computed = kept or any(each.progress().fraction for each in self._computations)
        return self._standalone and computed

    def _stopping(self) -> bool:
        return self._stop.is_set() or self._fault is not None

    async def _watching(self, work: Sequence[Awaitable[None]]) -> None:
        """Await `work`, all the while saving what comes back and reporting progress."""
        pending = {asyncio.ensure_future(each) for each in work}
        while pending:
            done, pending = await asyncio.wait(pending, timeout=COMMIT_SECONDS)
            try:
                await self._journal.commit()
                for task in done:
                    task.result()
                if done or time.monotonic() >= self._report_due:
                    self._report()
            except Exception as fault:  # wind down first, so that nothing in flight is lost
                self._fault = self._fault or fault
        if self._fault and not isinstance(self._fault, AuditError):
            raise self._fault
        if not work:
            self._report()

    def _report(self) -> None:
        began = time.perf_counter()
        in_steps = bool(self._follow_up_models)
        counted = [replace(part.progress(), in_steps=in_steps) for part in self._parts()]
        pause = (time.perf_counter() - began) / _SHARE_OF_TIME_FOR_PROGRESS
        self._report_due = time.monotonic() + min(pause, _LONGEST_PAUSE_SECONDS)
        for progress in counted:
            if progress != self._reported.get(progress.model):
                self._reported[progress.model] = progress
                self._on_progress(progress)


def _identities(models: Sequence[ModelRun]) -> dict[str, Identity]:
    return {model.spec.label: model.identity for model in models if model.identity}


def _client(design: Design, spec: ModelSpec, studies: Sequence[Collecting]) -> Client:
    for study in studies:
        if client := study.client(design, spec):
            return client
    return client_for(spec, design.plan.offline)


def _lanes(models: Sequence[ModelRun]) -> list[list[ModelRun]]:
    """Group the models into lanes that run in parallel.

    Models that share hardware take turns in one lane, so that each is loaded once.
    """
    lanes = defaultdict(list)
    for model in models:
        address = address_of(model.spec)
        shared = address is None or is_loopback(address) or not provider_of(model.spec).parallel
        if model.identity:
            lanes[address if shared else model.spec.label].append(model)
    return list(lanes.values())


async def _in_turn(models: Sequence[ModelRun]) -> None:
    for model in models:
        await model.collect()
