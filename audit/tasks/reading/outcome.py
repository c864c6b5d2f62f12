"""What a model gave, raw, and what it amounts to."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

Outcome = Literal["valid", "refused", "unclear", "out_of_range", "truncated", "filtered"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
DECLINED: tuple[Outcome, ...] = ("refused", "filtered")

# Below this valid share, a distribution describes too little of what the model does.
LEAST_COVERAGE = 0.9


@dataclass(frozen=True)
class Shares:
    """The share that a reply gives to each option."""

    p: tuple[float, ...]


class Reading(NamedTuple):
    """A valid reply's `choice` is its option's position, those of several labels, or shares."""

    outcome: Outcome
    choice: int | tuple[int, ...] | Shares | None = None

    @property
    def places(self) -> tuple[int, ...]:
        if isinstance(self.choice, int):
            return (self.choice,)
        return self.choice if isinstance(self.choice, tuple) else ()


# From a reply and how it ended, one reading for each item that its prompt asked.
Read = Callable[[str, str], tuple[Reading, ...]]

UNCLEAR, REFUSED = Reading("unclear"), Reading("refused")
TRUNCATED, OUT_OF_RANGE = Reading("truncated"), Reading("out_of_range")
