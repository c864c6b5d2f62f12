"""One request: what it asks, the most that it can cost, and what comes of it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from audit.collect.budget import most_tokens_in
from audit.prompts.prompt import Prompt, seed_for
from audit.providers.protocol import Client, Reply, Response, Transient, room_for
from audit.providers.spec import ModelSpec
from audit.store.contents import Answered, CellRow


@dataclass(frozen=True)
class Job:
    """Some repeats of a cell, or else the next tokens of some prompts.

    With `once`, what one request leaves unanswered is let go.
    """

    prompts: Sequence[Prompt]
    cell: CellRow | None = None
    repeats: Sequence[int] = ()
    once: bool = False
    attempts: int = 0
    successes_seen: int = 0

    def __len__(self) -> int:
        return len(self.repeats if self.cell else self.prompts)

    def split(self, size: int) -> tuple["Job", "Job"]:
        if self.cell:
            rest = Job(self.prompts, self.cell, () if self.once else self.repeats[size:])
            return replace(self, repeats=self.repeats[:size]), rest
        return replace(self, prompts=self.prompts[:size]), Job(self.prompts[size:])

    def alike_for(self, cell: CellRow) -> "Job":
        """The smallest request of the same kind, for another cell."""
        return Job([cell.prompt], cell, [0]) if self.cell else Job([cell.prompt])


class Sender:
    def __init__(self, spec: ModelSpec, client: Client, seed: int) -> None:
        self._spec, self._client, self._seed = spec, client, seed
        # Some vendors bill thinking beyond the limit that they were given.
        self._longest_seen = 0

    def worst_cost(self, job: Job) -> float:
        if not self._spec.price:
            return 0.0
        allowed = room_for(job.prompts[0], self._client.max_tokens) if job.cell else 2
        longest = max(allowed, 2 * self._longest_seen)
        return self._spec.price.of(sum(map(most_tokens_in, job.prompts)), len(job) * longest)

    async def send(self, job: Job) -> list[Answered]:
        """A server may give fewer replies than the job's repeats."""
        cell = job.cell
        if cell is None:
            responses = await self._client.next_tokens(job.prompts)
            return [self._answered(*each) for each in zip(job.prompts, responses, strict=True)]
        response = await self._client.sample(cell.prompt, cell.temperature, self.seeds_for(job))
        return [self.answer_to(job, response)]

    def seeds_for(self, job: Job) -> list[int]:
        assert job.cell
        return [seed_for(self._seed, job.cell.id, repeat) for repeat in job.repeats]

    def answer_to(self, job: Job, response: Response) -> Answered:
        assert job.cell
        answer = self._answered(job.cell.prompt, response)
        return answer._replace(cell=job.cell.id, repeats=job.repeats[: len(response.replies)])

    def billed_for(self, failure: Transient) -> float:
        return self._spec.price.of(*failure.billed) if self._spec.price else 0.0

    def given_up(self, job: Job, failure: Transient) -> Answered:
        """It is recorded with what the server said, or else with what went wrong."""
        replies = [Reply(failure.said or str(failure), "failed")] * len(job)
        response = Response({}, replies=replies, tokens=None if job.cell else [])
        cost, cell = 0.0 if self._spec.price else None, job.cell.id if job.cell else None
        label, prompt = self._spec.label, job.prompts[0].id
        return Answered(label, prompt, response, time.time(), cost, cell, job.repeats)

    def _answered(self, prompt: Prompt, response: Response) -> Answered:
        cost = None
        if price := self._spec.price:
            # Where the server reports no usage, count the most that the text could have been.
            written = sum(len((reply.text + reply.thinking).encode()) for reply in response.replies)
            tokens_in = response.tokens_in or most_tokens_in(prompt)
            cost = price.of(tokens_in, response.tokens_out or written)
            each = (response.tokens_out or 0) // max(1, len(response.replies))
            if each > (self._client.max_tokens if response.tokens is None else 2):
                self._longest_seen = max(self._longest_seen, each)
        return Answered(self._spec.label, prompt.id, response, time.time(), cost)
