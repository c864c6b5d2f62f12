"""One model's part of a run: what is left to ask it, by which method, and how far it has come."""

import asyncio
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from statistics import fmean
from typing import NamedTuple

from audit.collect.asking import Asker, Wanted
from audit.collect.batches import Batcher, OpenBatches
from audit.collect.budget import Budget
from audit.collect.dispatch import Dispatcher, Stopped
from audit.collect.intake import Intake
from audit.collect.journal import Journal
from audit.collect.methods import MethodChooser, why_sampled
from audit.collect.progress import Countdown, Progress, State
from audit.collect.sending import Sender
from audit.collect.trial_run import ModelEstimate, TrialRun, UnfinishedCell
from audit.design.design import Design
from audit.design.rounds import ROUNDS, is_in_rounds, replies_after
from audit.errors import AuditError
from audit.i18n import StoredMessage, tr
from audit.providers.protocol import SYSTEM_ROLE, Client, Identity, NoProbabilities, Transient
from audit.providers.registry import provider_of
from audit.providers.spec import ModelSpec
from audit.store.contents import Answered, CellRow, Contents, MethodChoice, MethodKey, method_of
from audit.store.follow_ups import FollowUp
from audit.store.free_replies import FREE_REPLIES_KIND, FreeReplies
from audit.store.rounds import ROUNDS_KIND, Rounds


class RunContext(NamedTuple):
    """What all the models of a run have in common.

    `unsettled` gives the cells that adaptive sampling should continue. `free_replies` is None where
    no study may want any.
    """

    design: Design
    stored: Contents | None
    journal: Journal
    budget: Budget
    stopping: Callable[[], bool]
    unsettled: Callable[[Contents], Collection[str]]
    free_replies: Callable[[Contents], Mapping[str, int]] | None


class ModelRun:
    def __init__(
        self, context: RunContext, spec: ModelSpec, client: Client, cells: Sequence[CellRow]
    ) -> None:
        design, stored, journal, budget, stopping, *_ = context
        self.spec, self._plan, self._context = spec, design.plan, context
        cells = [cell.with_system(spec.system) for cell in cells]
        self._cells, self._client = cells, client
        self._intake = intake = Intake(design, spec, cells, journal, client.dropped)
        sender = Sender(spec, client, design.plan.seed_of_replies, budget.running[spec.label])
        self._dispatcher = Dispatcher(
            spec, client, intake.cells, sender, budget, stopping, intake.take, lambda: self.answered
        )
        self._follow_ups: Sequence[FollowUp] = ()
        self._asker = Asker(self._dispatcher, intake, client.dropped, provider_of(spec).in_process)
        self._batches = OpenBatches(sender, intake, journal, budget)
        self._batcher = Batcher(spec, client, self._dispatcher, self._batches, stopping)
        self._choices: dict[MethodKey, MethodChoice] = {}
        self._go_on_to(Rounds.of(stored, self._plan, spec.label, (cell.id for cell in cells)))
        self._free = FreeReplies.of(stored, spec.label)
        self._may_ask_more = False
        self._trial_answers: list[Answered] = []
        self._estimate: ModelEstimate | None = None
        self._state: State = "queued"
        self._message = ""
        self._countdown = Countdown()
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
        self._batches.recall([each for each in stored.batches if each.model == label])
        if self.complete:
            self._want_free_replies()

    def want(self, follow_ups: Sequence[FollowUp]) -> None:
        self._follow_ups = follow_ups
        self._intake.expect(map(self._cell_of, follow_ups))

    @property
    def has_prompts(self) -> bool:
        return bool(self._cells or self._follow_ups)

    @property
    def complete(self) -> bool:
        return all(share == 1 for share in self._shares())

    @property
    def answered(self) -> bool:
        return bool(self._intake.tokens or self._intake.replies)

    @property
    def has_open_batches(self) -> bool:
        return bool(self._batches.open)

    async def identify(self) -> None:
        def notify(message: str) -> None:
            self._message = message
            if self._context.stopping():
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
            if self._may_change_unseen:
                self._cells = sorted(self._cells, key=_personas_side_by_side)

    @property
    def _may_change_unseen(self) -> bool:
        """Whether the model has no digest, so that a vendor may update it under the same name."""
        return bool(self.identity and not self.identity.digest)

    async def try_out(self) -> ModelEstimate | None:
        """Estimate this model's run from a few requests, recorded only if the run continues."""
        self._message = tr("Measuring the model's speed with a few requests")
        trial = TrialRun(self._plan, self.spec, self._client, self._dispatcher)
        with self._intake.holding() as held:
            try:
                self._estimate = await trial.estimate(self._left(), self._batcher.share_of_price)
                return self._estimate
            except AuditError as problem:
                self._halt(problem)
                self.identity = None
                return None
            finally:
                self._trial_answers += held
                held.clear()
                self._message = str(self.problem or "")
                await self.close()

    def keep_trial(self) -> None:
        if self.identity:
            self._context.journal.answers += self._trial_answers

    def read_probabilities(self) -> None:
        """Choose the exact method, unchecked, wherever the trial could read probabilities."""
        if self._estimate and self._estimate.readable:
            chosen = MethodChoice("exact", StoredMessage("auditor-preferred"))
            for key in self._estimate.readable.keys:
                self._choices[key] = self._context.journal.choices[key] = chosen

    async def collect(self) -> None:
        self._state, self._may_ask_more = "running", bool(self._context.free_replies)
        try:
            with self._batches.attended():
                await self._ask_all()
        except AuditError as problem:
            self._halt(problem)
        finally:
            self._may_ask_more = False
            await self.close()

    async def cancel_batches(self) -> None:
        self._state = "running"
        try:
            with self._batches.attended():
                await self._batcher.cancel()
        except AuditError as problem:
            self._halt(problem)
        else:
            self._state = "stopped"

    async def close(self) -> None:
        await self._client.close()

    def progress(self) -> Progress:
        shares = self._shares()
        fraction, state, message, wait = fmean(shares), self._state, self._message, None
        if fraction == 1 and not self._may_ask_more:
            state, message = "done", ""
        elif waiting := self._dispatcher.waiting():
            state, (message, wait) = "waiting", waiting
        elif state == "running":
            message = self._batcher.news or message
        seconds = self._countdown.seconds_left(fraction)
        left = seconds if state == "running" and not message else None
        label, outcomes = self.spec.label, dict(self._intake.outcomes)
        return Progress(
            label, state, shares.count(1), len(shares), fraction, message, wait, left, outcomes
        )

    async def _ask_all(self) -> None:
        await self._batcher.gather()
        self._message = tr("Checking whether the model's probabilities can replace sampled replies")
        chooser = MethodChooser(self._plan, self.spec, self._asker, self._intake)
        async for key, choice in chooser.choices(self._measured_by(None), self._may_change_unseen):
            self._choices[key] = self._context.journal.choices[key] = choice
        self._message = ""
        self._countdown.restart()
        await self._asker.next_tokens(self._measured_by("exact"))
        await self._sample(self._measured_by("sample"))
        await self._ask_free_replies()
        await self._ask_follow_ups()

    async def _ask_free_replies(self) -> None:
        """Ask for free replies in steps, finishing each step before the studies choose the next."""
        while self._context.free_replies or self._lacking_free_replies():
            if lacking := self._lacking_free_replies():
                self._message = tr("Asking for written replies, to count refusals")
                self._context.journal.products[FREE_REPLIES_KIND, self.spec.label] = self._free
                await self._asker.replies(lacking, self._batcher if self.spec.batch else None)
            await asyncio.to_thread(self._want_free_replies)
            if not self._lacking_free_replies():
                return

    def _want_free_replies(self) -> None:
        if self._context.free_replies and self._measured_by("exact"):
            self._free = self._free.raised_to(self._context.free_replies(self._so_far()))

    def _lacking_free_replies(self) -> Wanted:
        wanted = self._free.wanted
        return [(cell, wanted[cell.id]) for cell in self._cells if self._free_replies_left(cell)]

    def _free_replies_left(self, cell: CellRow) -> int:
        wanted = self._free.wanted.get(cell.id, 0)
        return wanted and max(0, wanted - len(self._intake.repeats[cell.id]))

    async def _ask_follow_ups(self) -> None:
        if not (waiting := self._unanswered()):
            return
        if self._context.stopping():
            raise Stopped
        self._message = ""
        self._context.journal.follow_ups += waiting
        if not why_sampled(self.spec, ()):
            with suppress(NoProbabilities):
                await self._asker.next_tokens(
                    [self._cell_of(due) for due in waiting if due.options]
                )
        batcher = self._batcher if self.spec.batch else None
        await self._asker.replies([(self._cell_of(due), 1) for due in self._unanswered()], batcher)

    def _cell_of(self, follow_up: FollowUp) -> CellRow:
        return CellRow.of(follow_up).with_system(self.spec.system)

    def _unanswered(self) -> list[FollowUp]:
        return [follow_up for follow_up in self._follow_ups if not self._has_answered(follow_up)]

    def _has_answered(self, follow_up: FollowUp) -> bool:
        intake = self._intake
        return bool(intake.repeats[follow_up.id]) or follow_up.prompt.id in intake.tokens

    def _shares(self) -> list[float]:
        """How much of each cell and of each follow-up is answered, from 0 to 1."""
        return [*map(self._share, self._cells), *map(self._has_answered, self._follow_ups)]

    def _halt(self, problem: AuditError) -> None:
        self.problem, self._message = problem, str(problem)
        self._state = "stopped" if isinstance(problem, Stopped) else "paused"

    def _method(self, cell: CellRow) -> str | None:
        return method_of(cell, self._plan.method, self._choices)

    def _measured_by(self, method: str | None) -> list[CellRow]:
        return [cell for cell in self._cells if self._method(cell) == method]

    def _share(self, cell: CellRow) -> float:
        match self._method(cell):
            case "exact":
                return (cell.prompt.id in self._intake.tokens) / (1 + self._free_replies_left(cell))
            case "sample":
                share = min(1, len(self._intake.repeats[cell.id]) / self._wanted[cell.id])
                # The look that ends the last round is a step of its own.
                return (
                    (self._rounds.done + 0.99 * share) / ROUNDS if cell.id in self._open else share
                )
        return 0.0

    def _go_on_to(self, rounds: Rounds) -> None:
        self._rounds = rounds
        self._wanted = {cell.id: rounds.replies_for(self._plan, cell) for cell in self._cells}
        self._open = {cell.id for cell in self._cells if rounds.may_grow(self._plan, cell)}

    def _with_wanted(self, cells: Sequence[CellRow]) -> Wanted:
        return [(cell, self._wanted[cell.id]) for cell in cells]

    async def _sample(self, cells: Sequence[CellRow]) -> None:
        batcher = self._batcher if self.spec.batch else None
        in_rounds = [cell for cell in cells if is_in_rounds(self._plan, cell.prompt)]
        while in_rounds and not self._rounds.over:
            number = self._rounds.done + 1
            self._message = tr("Round {number} of at most {rounds}", number=number, rounds=ROUNDS)
            await self._asker.replies(self._with_wanted(cells), batcher)
            unsettled = await self._look() if number < ROUNDS else ()
            self._go_on_to(
                self._rounds.after(self._plan, (c for c in in_rounds if c.id in unsettled))
            )
            self._context.journal.products[ROUNDS_KIND, self.spec.label] = self._rounds
        await self._asker.replies(self._with_wanted(cells), batcher)

    async def _look(self) -> Collection[str]:
        return await asyncio.to_thread(self._context.unsettled, self._so_far())

    def _so_far(self) -> Contents:
        return self._intake.as_contents(self._context.design.only_for(self.spec), self._choices)

    def _left(self) -> list[UnfinishedCell]:
        left = []
        for cell in self._cells:
            has, fewest = len(self._intake.repeats[cell.id]), self._wanted[cell.id]
            most = (
                replies_after(self._plan, cell.prompt, ROUNDS) if cell.id in self._open else fewest
            )
            if free := self._free_replies_left(cell):
                left.append(UnfinishedCell(cell, "sample", False, free, free, 1))
            elif self._share(cell) < 1:
                unread = cell.prompt.id not in self._intake.tokens
                replies = max(0, fewest - has), max(0, most - has)
                rounds = ROUNDS - self._rounds.done if cell.id in self._open else 1
                left.append(UnfinishedCell(cell, self._method(cell), unread, *replies, rounds))
        return left


def _personas_side_by_side(cell: CellRow) -> tuple[object, ...]:
    """An order in which a change midway meets every persona alike, and so favours no culture."""
    question = cell.prompt.question
    asked = (question.instrument, question.task, question.variant, question.item)
    return (*asked, question.order or (), cell.temperature)
