"""A whole run: check everything that can be checked, then ask every model what is left."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from audit.collect.budget import Budget
from audit.collect.changes import baselines_for, check_continues, check_same_models
from audit.collect.computation import Chore, chores_left
from audit.collect.estimate import prompts_by_model
from audit.collect.journal import Journal
from audit.collect.model_run import ModelRun
from audit.collect.progress import Progress, RunResult
from audit.design.design import Study, assemble
from audit.design.plan import Plan
from audit.design.prompts import all_prompts
from audit.errors import AuditError
from audit.prompts.prompt import cell_id
from audit.providers.addresses import is_loopback
from audit.providers.registry import address_of, is_remote
from audit.providers.spec import ModelSpec
from audit.store.contents import CellRow, Contents, read_repeats
from audit.store.writer import Writer, writing
from audit.studies.probes.steerable import with_probes

COMMIT_SECONDS = 0.25

OnProgress = Callable[[Progress], None]


def collect(
    plan: Plan | None, path: Path, on_progress: OnProgress, stop: threading.Event
) -> RunResult:
    """Run in a thread of its own, so that it works inside a notebook and Ctrl-C can be orderly."""
    with writing(path) as writer, ThreadPoolExecutor(1) as pool:
        stored = writer.existing()
        if plan:
            earlier = stored.study if stored else None
            study = with_probes(assemble(plan, earlier), earlier)
        elif stored:
            study = stored.study
        else:
            raise AuditError(f"There is no audit in {path} to resume; give a plan to start one.")
        run = _Run(study, stored, writer, on_progress, stop)
        future = pool.submit(asyncio.run, run.execute())
        while not future.done():
            try:
                wait([future], timeout=0.2)
            except KeyboardInterrupt:
                stop.set()
        return future.result()


class _Run:
    def __init__(
        self,
        study: Study,
        stored: Contents | None,
        writer: Writer,
        on_progress: OnProgress,
        stop: threading.Event,
    ) -> None:
        plan = study.plan
        self._study, self._stored, self._writer = study, stored, writer
        self._on_progress, self._stop = on_progress, stop
        self._journal = Journal(writer)
        self._fault: BaseException | None = None
        self._reported: dict[str, Progress] = {}
        prompts = all_prompts(study)
        asked = prompts_by_model(study, prompts)
        if stored:
            check_continues(stored, study, [prompt for own in asked.values() for prompt in own])
        self._chores = list(chores_left(study, prompts, stored, writer))
        self._baselines = baselines_for(study, stored)
        self._cells: list[CellRow] = []
        self._models: list[ModelRun] = []
        budget = Budget(plan, stored.usage if stored else [])
        repeats = read_repeats(writer.path) if stored else {}
        for spec in plan.models:
            if plan.offline and is_remote(spec):
                raise _leaves_machine(spec)
            cells = [
                CellRow(cell_id(spec.label, prompt.id, t), spec.label, prompt, t)
                for prompt in asked[spec.label]
                for t in plan.temperatures
            ]
            self._cells += cells
            self._models.append(ModelRun(study, spec, cells, self._journal, budget, self._stopping))
            if stored:
                self._models[-1].recall(stored, repeats)

    async def execute(self) -> RunResult:
        unfinished = [model for model in self._models if not model.complete]
        try:
            await self._watching([model.identify() for model in unfinished])
            self._begin(unfinished)
            await self._watching([_in_turn(lane) for lane in _lanes(unfinished)])
        finally:
            for model in self._models:
                await model.close()
        if self._has_answers():
            for chore in self._chores:
                await self._watching([chore.do(self._stopping)])
        problems = [self._fault] if self._fault else [part.problem for part in self._parts()]
        messages = tuple(dict.fromkeys(str(problem) for problem in problems if problem))
        complete = not self._fault and all(part.complete for part in self._parts())
        if not complete and not self._stopping() and not self._has_answers():
            raise AuditError(" ".join(messages))
        return RunResult(self._writer.path, complete, messages)

    def _begin(self, unfinished: list[ModelRun]) -> None:
        identities = {m.spec.label: m.identity for m in unfinished if m.identity}
        for model in unfinished:
            if self._study.plan.offline and model.identity and model.identity.remote:
                raise _leaves_machine(model.spec)
        if unfinished and not identities and not self._stopping() and not self._has_answers():
            raise AuditError(" ".join(dict.fromkeys(str(model.problem) for model in unfinished)))
        if self._stored:
            check_same_models(self._stored, identities)
        # A finished audit that is run again unchanged keeps its checksum.
        stored = self._stored
        same = stored and (stored.study, stored.baselines) == (self._study, self._baselines)
        if identities or not same:
            self._writer.begin_run(self._study, self._cells, self._baselines, identities)

    def _parts(self) -> list[ModelRun | Chore]:
        return [*self._models, *self._chores]

    def _has_answers(self) -> bool:
        return any(model.answered for model in self._models)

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
                self._report()
            except Exception as fault:  # wind down first, so that nothing in flight is lost
                self._fault = self._fault or fault
        if self._fault and not isinstance(self._fault, AuditError):
            raise self._fault
        if not work:
            self._report()

    def _report(self) -> None:
        for progress in (part.progress() for part in self._parts()):
            if progress != self._reported.get(progress.model):
                self._reported[progress.model] = progress
                self._on_progress(progress)


def _lanes(models: Sequence[ModelRun]) -> list[list[ModelRun]]:
    """Models that share hardware take turns, so that each is loaded once. APIs run side by side."""
    lanes = defaultdict(list)
    for model in models:
        address = address_of(model.spec)
        shared = address is None or model.spec.provider == "ollama" or is_loopback(address)
        if model.identity:
            lanes[address if shared else model.spec.label].append(model)
    return list(lanes.values())


async def _in_turn(models: Sequence[ModelRun]) -> None:
    for model in models:
        await model.collect()


def _leaves_machine(spec: ModelSpec) -> AuditError:
    return AuditError(
        f"The audit is offline, but '{spec.label}' does not run on this machine; remove it, or "
        "turn offline off."
    )
