"""What a run tells its caller."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from audit.i18n import marked

State = Literal["queued", "running", "waiting", "paused", "stopped", "done"]
STOPPED = marked("The run was stopped; run it again to resume.")


@dataclass(frozen=True)
class Progress:
    """Where one model stands.

    `done` and `total` count cells, and `fraction` includes those half asked. `message` says why a
    model waits or is paused, and `wait_seconds` how long it still waits. `outcomes` counts the
    sampled replies so far.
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


@dataclass(frozen=True)
class RunResult:
    """How a run ended. If it is not `complete`, `problems` say why, and running again resumes."""

    path: Path
    complete: bool
    problems: tuple[str, ...] = ()
