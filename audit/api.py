"""The Python API. The command line and the window are built on it."""

import threading
import warnings
from collections.abc import Callable, Collection, Sequence
from datetime import date
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from audit import engine
from audit.collect.progress import Progress, RunOptions, RunResult
from audit.design.plan import Plan
from audit.design.plan import load_plan as read_plan
from audit.errors import AuditError, suggest
from audit.i18n import tr
from audit.providers.approvals import approve, trust_own_code
from audit.providers.registry import key_use_of
from audit.providers.spec import ModelSpec, NamedInAFile
from audit.report.backups import keeping_foreign
from audit.report.next_test import next_test_date
from audit.studies import questionnaires
from audit.studies.questionnaires import Imported
from audit.tabular.limits import Overrides

# pandas, SciPy and matplotlib take seconds to import, so each function imports what it needs.
if TYPE_CHECKING:
    import pandas as pd

    from audit.results.results import Results
    from audit.results.rows import ResultTable

StrPath = str | PathLike[str]
T = TypeVar("T")


def load_plan(path: StrPath) -> Plan:
    """Read a plan file. Raises `AuditError`, naming the field and the fix, if it is faulty."""
    return _as_from_a_file(read_plan(path))


def run(
    plan: Plan | StrPath | None,
    out: StrPath,
    *,
    progress: Callable[[Progress], None] | None = None,
    stop: threading.Event | None = None,
    allow_keys: Collection[str] = (),
    refresh: bool = False,
    notify: Callable[[str], None] = warnings.warn,
) -> RunResult:
    """Ask the plan's models, and store their replies in `out`; resume if that file exists.

    With `plan=None`, the file's own plan and wording are resumed. `progress` is called a few
    times a second, from another thread. Setting `stop`, or Ctrl-C, ends the run in good order.
    Raises `AuditError` if nothing could be asked; otherwise the result says what is left.

    A key that a file names goes only to its vendor, or to an address that is approved for it.
    `allow_keys` are the variables to approve, for good, for this plan's addresses. A file's own
    copies of questionnaires and people stand unless it is to `refresh` them; `notify` is told where
    the library's differ.
    """
    chosen = plan if plan is None or isinstance(plan, Plan) else load_plan(plan)
    if refresh and not chosen:
        chosen = _as_from_a_file(engine.plan_in(Path(out)))
    if chosen:
        own = (
            model
            for model in chosen.models_and_judge
            if not isinstance(model.key_env, NamedInAFile)
        )
        trust_own_code(filter(None, map(key_use_of, own)))
    if allow_keys:
        allowed = {allow_keys} if isinstance(allow_keys, str) else set(allow_keys)
        for use in map(key_use_of, (chosen or engine.plan_in(Path(out))).models_and_judge):
            if use and use.variable in allowed:
                approve(use)
    options = RunOptions(refresh=refresh, notify=notify)
    return engine.run_into(
        Path(out), chosen, progress or (lambda _: None), stop or threading.Event(), options=options
    )


class Audit:
    """An audit file's results as of the moment it was opened. Get one from `open_audit`."""

    def __init__(self, results: "Results") -> None:
        self._results = results

    @property
    def path(self) -> Path:
        return self._results.contents.path

    @property
    def plan(self) -> Plan:
        return _as_from_a_file(self._results.plan)

    @property
    def complete(self) -> bool:
        return self._results.complete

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
        """A table as a data frame. `name` is a key of `to_json`, `replies` or `calibrated`."""
        from audit.results.tables import all_tables

        tables = all_tables(self._results)
        if name not in tables:
            raise AuditError(
                tr("There is no table '{name}'; {fix}", name=name, fix=suggest(name, tables))
            )
        return _frame(tables[name], self._results)

    def to_json(self) -> dict[str, Any]:
        """What `emotion-audit results --json` prints."""
        from audit.results.tables import as_json

        return as_json(self._results)

    def changes_since(
        self, earlier: "Audit | StrPath", *, pair_reworded: bool = False
    ) -> "dict[str, pd.DataFrame]":
        """What changed since an earlier audit: the table of `changes`, with its verdicts.

        `findings`, `distances` and `cells` hold the detail of each wording. Cells whose wording
        differs are left out, unless `pair_reworded`.
        """
        from audit.results.comparison import compare
        from audit.results.tables import change_tables

        comparison = compare(_opened(earlier)._results, self._results, pair_reworded)
        tables = change_tables(self._results)
        return {name: _frame(table, comparison) for name, table in tables.items()}

    def attach(self, baseline: str) -> "Audit":
        """Store a baseline in the file, replacing its instrument's, and return the results."""
        loaded = questionnaires.BASELINES.load(baseline)
        engine.revise(self.path, lambda stored: questionnaires.with_baseline(stored, loaded))
        return open_audit(self.path)


def open_audit(path: StrPath) -> Audit:
    """Read an audit file, finished or not, even while it is being written."""
    return Audit(engine.results_of(Path(path)))


def export(
    audit: Audit | StrPath,
    out: StrPath,
    *,
    auditor: str = "",
    notes: str = "",
    purpose: str = "",
    next_test: date | str | None = None,
    paper: str = "a4",
    compare_with: Audit | StrPath | None = None,
    pair_reworded: bool = False,
    report: str = "full",
    chapters: Sequence[str] | None = None,
    notify: Callable[[str], None] = warnings.warn,
    language: str = "en",
) -> Path:
    """Write the report (.pdf), a manuscript (.docx), every table (.xlsx) or the replies (.csv).

    A file at `out` is replaced; unless it is an unchanged export, it is first kept as a backup.
    `notify` is told of that, and of any text that a workbook had to cut.

    A manuscript takes `auditor`, `paper` and `language`.

    The other arguments are for the PDF. `paper` is "a4" or "letter". `report` is "board", or
    "full", which goes on with the `chapters` named, or else with all but those whose results
    failed the attention check throughout. `compare_with` adds one on what changed since that
    earlier audit. `language` is "en", "es" or "pt", and may name a region for its numbers, as
    "es-MX" does. The board's pages end with the system's `purpose` and the date of the `next_test`,
    such as "2027-06-30". Where either is not given, they have a line to fill in by hand.
    """
    path, results = Path(out), _opened(audit)._results
    spoken, suffix = engine.report_language(language), path.suffix.lower()
    if path.exists() and path.samefile(results.contents.path):
        raise AuditError(tr("{path} is the audit file itself; export to another name.", path=path))
    if suffix not in (".pdf", ".docx", ".xlsx", ".csv"):
        raise AuditError(
            tr(
                "{path} has no known file extension; end the name in .pdf, .docx, .xlsx or .csv.",
                path=path,
            )
        )
    due = next_test_date(next_test)
    with keeping_foreign(path, notify):
        if suffix in (".xlsx", ".csv"):
            engine.write_tables(results, path, notify)
            return path
        from audit.report.pdf import Cover

        cover = Cover(auditor, notes, paper.lower(), report.lower(), chapters, purpose, due)
        if suffix == ".docx":
            engine.write_manuscript(results, path, cover, spoken)
        else:
            earlier = _opened(compare_with)._results if compare_with else None
            engine.write_report(results, path, cover, spoken, earlier, pair_reworded)
    return path


def import_humans(
    file: StrPath,
    instrument: str,
    name: str,
    mapping: StrPath | None = None,
    *,
    source: str | None = None,
    replace: bool = False,
    sheet: str | Sequence[str] | None = None,
    encoding: str | None = None,
) -> Imported:
    """Summarise a survey file as the baseline `name`. `source` is its credit in reports.

    Without a `mapping` file, one is guessed. An uncertain guess is written to the working folder
    as a draft, and `AuditError` says what to check. `sheet`, which may name several, and
    `encoding` override the guesses at those.
    """
    chosen = Path(mapping) if mapping else None
    overrides = Overrides((sheet,) if isinstance(sheet, str) else tuple(sheet or ()), encoding)
    importing = questionnaires.importing_answers(instrument)
    _, converted = importing.import_files([Path(file)], name, chosen, source, replace, overrides)
    people = {code: group.n for code, group in converted.document.groups.items()}
    return Imported(name, importing.library.path(name), people, tuple(converted.remarks))


def _as_from_a_file(plan: Plan) -> Plan:
    """Mark the plan's `key_env` values as read from a file.

    `run` then does not trust them as it does the user's own code.
    """

    def mark(model: ModelSpec) -> ModelSpec:
        return model.model_copy(update={"key_env": model.key_env and NamedInAFile(model.key_env)})

    judge = plan.judge and mark(plan.judge)
    return plan.model_copy(update={"models": list(map(mark, plan.models)), "judge": judge})


def _frame(table: "ResultTable[T]", source: T) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(list(table.rows(source)), columns=list(table.columns))


def _opened(audit: Audit | StrPath) -> Audit:
    return audit if isinstance(audit, Audit) else open_audit(audit)
