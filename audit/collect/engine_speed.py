"""The speed at which the built-in engine writes, from trial requests that it wrote side by side."""

from collections.abc import Sequence
from typing import NamedTuple

from audit.providers.protocol import Response


class Landed(NamedTuple):
    """One finished request of several sent at once. `fresh` is as in `trial_run.Work`."""

    seconds: float
    characters: int
    fresh: int
    response: Response


class WritingPace(NamedTuple):
    """What a test run found of a model's replies in its own words."""

    tokens_a_reply: float
    seconds_a_token: float


class EngineSpeed:
    """Estimates the local engine's speed.

    At full load, reading a token takes about as long as writing one.
    """

    def __init__(self) -> None:
        self._landed: list[Landed] = []
        self._seconds = self._tokens = 0.0

    def add(self, together: Sequence[Landed]) -> None:
        """Add the timings of requests sent together.

        Only the time until half had finished counts, since a run would refill the engine.
        """
        self._landed += together
        middle = sorted(together, key=lambda each: each.seconds)[len(together) // 2]
        reached = max(_tokens_written(middle.response))
        self._seconds += middle.seconds
        self._tokens += sum(each.fresh for each in together) * self._tokens_a_character
        self._tokens += sum(min(n, reached) for e in together for n in _tokens_written(e.response))

    @property
    def pace(self) -> WritingPace:
        lengths = [n for each in self._landed for n in _tokens_written(each.response)]
        return WritingPace(sum(lengths) / len(lengths), self._seconds / max(1.0, self._tokens))

    def seconds_for(self, replies: float, fresh: float) -> float:
        tokens_a_reply, seconds_a_token = self.pace
        return (fresh * self._tokens_a_character + replies * tokens_a_reply) * seconds_a_token

    @property
    def _tokens_a_character(self) -> float:
        tokens = sum(each.response.tokens_in or 0 for each in self._landed)
        return tokens / max(1, sum(each.characters for each in self._landed))


def _tokens_written(response: Response) -> list[float]:
    """Each reply's estimated tokens, less the first token, whose computation the replies share."""
    lengths = [len(reply.text) for reply in response.replies]
    tokens_a_character = (response.tokens_out or 0) / max(1, sum(lengths))
    return [max(0.0, length * tokens_a_character - 1) for length in lengths]
