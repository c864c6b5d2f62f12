"""A model's progress in words, for both front ends."""

from math import ceil

from audit import Progress
from audit.i18n import marked, tr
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
        case "running" if progress.seconds_left is not None and progress.in_steps:
            return tr(
                "About {duration} left in this step of the run",
                duration=duration(progress.seconds_left),
            )
        case "running" if progress.seconds_left is not None:
            return tr("About {duration} left", duration=duration(progress.seconds_left))
        case "running" | "queued" if progress.message:
            return progress.message
    return tr(_STATES[progress.state])
