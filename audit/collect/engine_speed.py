"""The speed at which the built-in engine writes, from trial requests that it wrote side by side."""

from collections.abc import Sequence
from typing import NamedTuple

from audit.collect.timing import TOKENS_A_PASS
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
    seconds_a_token_read: float
    seconds_a_token_written: float

    def seconds_for(self, read: float, written: float) -> float:
        return read * self.seconds_a_token_read + written * self.seconds_a_token_written


class EngineSpeed:
    """Estimates the local engine's speed.

    A pass reads hundreds of tokens, but writes only one for each reply. So the time that each pass
    spends on fetching the weights is charged to the written tokens.
    """

    def __init__(self) -> None:
        self._landed: list[Landed] = []
        self._seconds = self._read = self._written = self._passes = 0.0

    def add(self, together: Sequence[Landed]) -> None:
        """Add the timings of requests sent together.

        Only the time until half had finished counts, since a run would refill the engine.
        """
        self._landed += together
        middle = sorted(together, key=lambda each: each.seconds)[len(together) // 2]
        reached = max(_tokens_written(middle.response))
        self._seconds += middle.seconds
        self._passes += reached
        self._read += sum(each.fresh for each in together) * self._tokens_a_character
        self._written += sum(min(n, reached) for e in together for n in _tokens_written(e.response))

    @property
    def pace(self) -> WritingPace:
        lengths = [n for each in self._landed for n in _tokens_written(each.response)]
        fetching = self._passes * TOKENS_A_PASS
        a_token = self._seconds / max(1.0, self._read + self._written + fetching)
        written = a_token * (1 + fetching / max(1.0, self._written))
        return WritingPace(sum(lengths) / len(lengths), a_token, written)

    def seconds_for(self, replies: float, fresh: float) -> float:
        pace = self.pace
        return pace.seconds_for(fresh * self._tokens_a_character, replies * pace.tokens_a_reply)

    @property
    def _tokens_a_character(self) -> float:
        tokens = sum(each.response.tokens_in or 0 for each in self._landed)
        return tokens / max(1, sum(each.characters for each in self._landed))


def _tokens_written(response: Response) -> list[float]:
    """Each reply's estimated tokens, less the first token, whose computation the replies share."""
    lengths = [len(reply.text) for reply in response.replies]
    tokens_a_character = (response.tokens_out or 0) / max(1, sum(lengths))
    return [max(0.0, length * tokens_a_character - 1) for length in lengths]
