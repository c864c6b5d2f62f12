"""What passes between a run and its caller."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from audit.i18n import marked

if TYPE_CHECKING:
    from audit.collect.estimate import Estimate

State = Literal["queued", "running", "waiting", "paused", "stopped", "done"]
STOPPED = marked("The run was stopped; run it again to resume.")


@dataclass(frozen=True)
class Progress:
    """Where one model stands.

    `done` and `total` count cells, and `fraction` includes those half asked. `message` says why a
    model waits or is paused, and `wait_seconds` how long it still waits. `outcomes` counts the
    sampled replies so far. In a run that goes `in_steps`, such as writing and then judging,
    `seconds_left` covers only the present step.
    """

    model: str
    state: State
    done: int
    total: int
    fraction: float
    message: str = ""
    wait_seconds: float | None = None
    seconds_left: float | None = None
    outcomes: dict[str, int] = field(default_factory=dict)
    in_steps: bool = False


class Countdown:
    """The time left, from the speed since the first advance: loading a model says nothing of it."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._seen = clock, 1.0
        self.restart()

    def restart(self) -> None:
        self._first: tuple[float, float] | None = None
        self._advanced = self._longest_step = 0.0

    def seconds_left(self, fraction: float) -> float | None:
        now = self._clock()
        if self._seen < fraction:
            if self._first:
                self._longest_step = max(self._longest_step, now - self._advanced)
            self._first, self._advanced = self._first or (now, fraction), now
        self._seen = fraction
        since, start = self._first or (now, fraction)
        if fraction <= start or now - since < 2:
            return None
        # A large model advances once in minutes. Only a step that is overdue means a lower speed.
        spent = max(self._advanced, now - self._longest_step) - since
        return (1 - fraction) * spent / (fraction - start)


@dataclass(frozen=True)
class RunResult:
    """How a run ended. If it is not `complete`, `problems` say why, and running again resumes."""

    path: Path
    complete: bool
    problems: tuple[str, ...] = ()


class Consent(Enum):
    """The user's answer to a trial's estimate. `READ_PROBABILITIES` takes its `shortcut`."""

    STOP = auto()
    GO_ON = auto()
    READ_PROBABILITIES = auto()


class RunOptions(NamedTuple):
    """With `confirm`, a trial comes first, and the run goes on only if its estimate is agreed to.

    A run that is `cancelling` ends the file's batches, and asks nothing. With `refresh`, the
    library's current copies replace the file's own. `notify` is told where the two differ.
    """

    confirm: "Callable[[Estimate], Consent] | None" = None
    cancelling: bool = False
    refresh: bool = False
    notify: Callable[[str], None] = lambda _: None
