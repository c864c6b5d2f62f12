"""A model's progress in words, for both front ends."""

from math import ceil

from audit import Progress
from audit.report.terms import OUTCOMES
from audit.words import duration


def status(progress: Progress) -> str:
    match progress.state:
        case "waiting":
            return f"Waiting {ceil(progress.wait_seconds or 0)} s: {progress.message}"
        case "paused":
            return f"Paused. {progress.message}"
        case "running" if progress.seconds_left is not None:
            return f"About {duration(progress.seconds_left)} left"
        case "running" | "queued":
            return progress.message or progress.state.capitalize()
    return progress.state.capitalize()


def outcomes(progress: Progress) -> str:
    counts = progress.outcomes
    return ", ".join(
        f"{counts[key]:,} {name.lower()}" for key, name in OUTCOMES.items() if key in counts
    )
