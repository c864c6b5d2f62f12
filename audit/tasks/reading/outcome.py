"""What a model gave, raw, and what it amounts to."""

from collections.abc import Callable
from typing import Literal, NamedTuple, get_args

Outcome = Literal["valid", "refused", "unclear", "out_of_range", "truncated", "filtered"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
DECLINED: tuple[Outcome, ...] = ("refused", "filtered")

# Below this valid share, a distribution describes too little of what the model does.
LEAST_COVERAGE = 0.9


class Reading(NamedTuple):
    """`choice` is the chosen option's position, or those of several labels. Valid replies only."""

    outcome: Outcome
    choice: int | tuple[int, ...] | None = None

    @property
    def places(self) -> tuple[int, ...]:
        return (self.choice,) if isinstance(self.choice, int) else self.choice or ()


# From a reply and how it ended, one reading for each item that its prompt asked.
Read = Callable[[str, str], tuple[Reading, ...]]

UNCLEAR, REFUSED = Reading("unclear"), Reading("refused")
TRUNCATED, OUT_OF_RANGE = Reading("truncated"), Reading("out_of_range")
