"""The Python API. The command line and the window are built on it."""

import threading
from collections.abc import Callable
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from audit.collect.progress import Progress, RunResult
from audit.design.plan import Plan, load_plan
from audit.documents import read_document
from audit.errors import AuditError, suggest
from audit.studies.questionnaires.baseline import (
    Imported,
    baseline_path,
    check_baseline_name,
    load_baseline,
    save_baseline,
)

# pandas, SciPy and matplotlib take seconds to import, so each function imports what it needs.
if TYPE_CHECKING:
    import pandas as pd

    from audit.studies.questionnaires.analysis.analysis import Analysis

StrPath = str | PathLike[str]


def run(
    plan: Plan | StrPath | None,
    out: StrPath,
    *,
    progress: Callable[[Progress], None] | None = None,
    stop: threading.Event | None = None,
) -> RunResult:
    """Ask the plan's models, and store their replies in `out`; resume if that file exists.

    With `plan=None`, the file's own plan and wording are resumed. `progress` is called a few
    times a second, from another thread. Setting `stop`, or Ctrl-C, ends the run in good order.
    Raises `AuditError` if nothing could be asked; otherwise the result says what is left.
    """
    from audit.collect.runner import collect

    chosen = plan if plan is None or isinstance(plan, Plan) else load_plan(plan)
    return collect(chosen, Path(out), progress or (lambda _: None), stop or threading.Event())


class Audit:
    """An audit file's results as of the moment it was opened. Get one from `open_audit`."""

    def __init__(self, analysis: "Analysis") -> None:
        self._analysis = analysis

    @property
    def path(self) -> Path:
        return self._analysis.contents.path

    @property
    def plan(self) -> Plan:
        return self._analysis.plan

    @property
    def complete(self) -> bool:
        return self._analysis.complete

    @cached_property
    def cells(self) -> "pd.DataFrame":
        """Each prompt's answer distribution, for each model and temperature."""
        return self.table("cells")

    @cached_property
    def findings(self) -> "pd.DataFrame":
        """Each hypothesis's estimate, interval and verdict, in each condition."""
        return self.table("findings")

    @cached_property
    def distances(self) -> "pd.DataFrame":
        """Each persona's entropy, and its Wasserstein distance to people with the rulers."""
        return self.table("distances")

    def table(self, name: str) -> "pd.DataFrame":
        """Any table of `to_json` by its key, or `replies` or `calibrated`."""
        import pandas as pd

        from audit.studies.questionnaires import tables as records

        tables = records.TABLES | records.LONG_TABLES
        if name not in tables:
            raise AuditError(f"There is no table '{name}'; {suggest(name, tables)}")
        return pd.DataFrame(list(tables[name](self._analysis)))

    def to_json(self) -> dict[str, Any]:
        """What `emotion-audit results --json` prints."""
        from audit.studies.questionnaires import tables as records

        return records.as_json(self._analysis)

    def changes_since(self, earlier: "Audit | StrPath") -> "dict[str, pd.DataFrame]":
        """What changed since an earlier audit: tables of `findings`, `distances` and `cells`."""
        import pandas as pd

        from audit.studies.questionnaires import tables as records
        from audit.studies.questionnaires.analysis import comparison

        compared = comparison.compare(_opened(earlier)._analysis, self._analysis)
        rows = records.comparison_as_json(compared)
        return {name: pd.DataFrame(rows[name]) for name in ("findings", "distances", "cells")}

    def attach(self, baseline: str) -> "Audit":
        """Store a baseline in the file, replacing its instrument's, and return the results."""
        from audit.store.writer import attach

        attach(self.path, load_baseline(baseline))
        return open_audit(self.path)


def open_audit(path: StrPath) -> Audit:
    """Read an audit file, finished or not, even while it is being written."""
    from audit.studies.questionnaires.analysis.analysis import Analysis

    return Audit(Analysis.of(Path(path)))


def export(
    audit: Audit | StrPath,
    out: StrPath,
    *,
    auditor: str = "",
    notes: str = "",
    paper: str = "a4",
    compare_with: Audit | StrPath | None = None,
) -> Path:
    """Write the report (.pdf), every table (.xlsx) or one row a reply (.csv).

    The other arguments are for the PDF: `paper` is "a4" or "letter", and `compare_with` adds a
    chapter on what changed since that earlier audit.
    """
    path, data = Path(out), _opened(audit)._analysis
    if path.exists() and path.samefile(data.contents.path):
        raise AuditError(f"{path} is the audit file itself; export to another name.")
    match path.suffix.lower():
        case ".pdf":
            from audit.report.pdf import Cover, write_pdf

            earlier = _opened(compare_with)._analysis if compare_with else None
            write_pdf(data, path, Cover(auditor, notes, paper.lower()), earlier)
        case ".xlsx":
            from audit.report.spreadsheets import write_workbook

            write_workbook(data, path)
        case ".csv":
            from audit.report.spreadsheets import write_replies

            write_replies(data, path)
        case _:
            raise AuditError(f"{path} names no known format; end it in .pdf, .xlsx or .csv.")
    return path


def import_humans(
    file: StrPath,
    instrument: str,
    name: str,
    mapping: StrPath | None = None,
    *,
    source: str | None = None,
    replace: bool = False,
) -> Imported:
    """Summarise a survey file as the baseline `name`. `source` is its credit in reports.

    Without a `mapping` file, one is guessed. An uncertain guess is written to the working folder
    as a draft, and `AuditError` says what to check.
    """
    from audit.studies.questionnaires.importing.mapping import OtherScale, SurveyMapping
    from audit.studies.questionnaires.importing.survey import Survey

    check_baseline_name(name, replace)
    chosen = read_document(Path(mapping), SurveyMapping) if mapping else None
    survey = Survey(Path(file), instrument)
    if chosen is None:
        chosen = survey.certain_mapping()
    try:
        summary = survey.preview(chosen)
    except OtherScale as question:
        if mapping:
            raise
        raise survey.ask_for_review(chosen, str(question)) from None
    save_baseline(survey.baseline(summary, name, source))
    people = {code: group.n for code, group in summary.groups.items()}
    return Imported(name, baseline_path(name), people, (*summary.notes, *summary.details))


def _opened(audit: Audit | StrPath) -> Audit:
    return audit if isinstance(audit, Audit) else open_audit(audit)
