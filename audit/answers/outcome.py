"""What a model gave, raw, and what it amounts to."""

from typing import Literal, NamedTuple, get_args

Outcome = Literal["valid", "refused", "unclear", "out_of_range", "truncated", "filtered"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)

# Below this valid share, a distribution describes too little of what the model does.
LEAST_COVERAGE = 0.9


class Reading(NamedTuple):
    """`choice` is the position of the chosen option, and only a valid reply has one."""

    outcome: Outcome
    choice: int | None = None
