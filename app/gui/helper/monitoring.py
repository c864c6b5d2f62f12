"""A monitor's slow steps. The window holds the folder meanwhile."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from app.gui.helper.plans import size_of
from audit import AuditError, Plan
from audit.i18n import tr
from audit.monitoring import Monitor
from audit.words import sentences


class Prepared(NamedTuple):
    plan: Plan
    size: str
    notes: str


def prepare(monitor: Monitor, plan: Plan | None) -> Prepared:
    """Prepare a monitoring run of `plan`, or else of the folder's last plan."""
    if not (chosen := plan or monitor.last_plan()):
        raise AuditError(tr("This folder holds no plan yet; use the plan under Design."))
    fresh, notes = monitor.prepared(chosen)
    return Prepared(fresh, size_of(fresh, None).told, sentences(*notes))


def conclude(monitor: Monitor, path: Path, problems: Sequence[str] | None) -> Path | None:
    """Record how a run ended; `problems` is None if it finished.

    Returns the reference audit's path if the run was compared with it.
    """
    if problems is not None:
        monitor.fail(path, problems)
        return None
    try:
        return monitor.reference() if monitor.finish(path) else None
    except AuditError as error:
        monitor.fail(path, [str(error)])
        return None


def write_trend(monitor: Monitor) -> list[str]:
    """Write the trend PDF, and return any notes for the user."""
    notes: list[str] = []
    monitor.write_trend(notes.append)
    return notes
