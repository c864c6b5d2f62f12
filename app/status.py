"""A model's progress in words, for both front ends."""

from collections.abc import Callable
from math import ceil

from audit import Progress
from audit.i18n import marked, tr, trn
from audit.words import duration

_STATES = {
    "queued": marked("Queued"),
    "running": marked("Running"),
    "stopped": marked("Stopped"),
    "done": marked("Done"),
}


def status(progress: Progress) -> str:
    match progress.state:
        case "waiting":
            seconds = ceil(progress.wait_seconds or 0)
            return tr("Waiting {seconds} s: {reason}", seconds=seconds, reason=progress.message)
        case "paused":
            return tr("Paused. {reason}", reason=progress.message)
        case "running" if progress.seconds_left is not None:
            return tr("About {duration} left", duration=duration(progress.seconds_left))
        case "running" | "queued" if progress.message:
            return progress.message
    return tr(_STATES[progress.state])


def outcomes(progress: Progress) -> str:
    """The replies so far, counted by how they were read."""
    wordings: dict[str, Callable[[int], str]] = {
        "valid": lambda n: trn("{count:,} valid", "{count:,} valid", n),
        "refused": lambda n: trn("{count:,} refused", "{count:,} refused", n),
        "unclear": lambda n: trn("{count:,} unclear", "{count:,} unclear", n),
        "out_of_range": lambda n: trn("{count:,} out of range", "{count:,} out of range", n),
        "truncated": lambda n: trn("{count:,} cut off", "{count:,} cut off", n),
        "filtered": lambda n: trn("{count:,} filtered", "{count:,} filtered", n),
    }
    counts = progress.outcomes
    return ", ".join(worded(counts[key]) for key, worded in wordings.items() if key in counts)
