"""The core's stages, given the studies. The API and both front ends go through here.

The studies, NumPy, SciPy and matplotlib are slow to import, so each function imports what it needs.
"""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from audit.collect.collecting import Collecting
from audit.collect.progress import Progress, RunOptions, RunResult
from audit.design.assembly import assemble
from audit.design.design import Design
from audit.design.plan import Plan
from audit.errors import AuditError
from audit.i18n import ENGLISH, Language, marked, restated, speaking, tr
from audit.registry import Registry
from audit.report.glossary import Term
from audit.report.view import View
from audit.store.batches import OPEN
from audit.store.contents import Contents
from audit.store.encoding import Shapes

if TYPE_CHECKING:
    from audit.collect.estimate import Estimate
    from audit.report.pdf import Cover
    from audit.report.reporting import Report
    from audit.results.results import Results
    from audit.study import Study


def design_for(plan: Plan, earlier: Design | None = None) -> Design:
    """Look up what a plan names. What this machine lacks is taken from the `earlier` design."""
    return assemble(plan, {key: study.designing for key, study in _studies().items()}, earlier)


def estimate_of(design: Design, stored: Contents | None = None) -> "Estimate":
    """With `stored`, of only what that lacks. Raises if it cannot be continued so."""
    from audit.collect.estimate import estimate

    return estimate(design, _collecting(), stored)


def run_into(
    path: Path,
    plan: Plan | None,
    on_progress: Callable[[Progress], None],
    stop: threading.Event,
    instead: Mapping[str, Collecting] | None = None,
    options: RunOptions | None = None,
) -> RunResult:
    """Without a plan, resume the file's own design. `instead` replaces some studies' parts."""
    from audit.collect.runner import collect
    from audit.store.writer import writing

    with writing(path) as writer:
        stored = writer.existing(_shapes())
        if plan:
            design = design_for(plan, stored.design if stored else None)
        elif stored:
            design = stored.design
        else:
            raise AuditError(
                tr("There is no audit in {path} to resume; give a plan to start one.", path=path)
            )
        studies = {**_collecting(), **(instead or {})}
        return collect(design, studies, stored, writer, on_progress, stop, options or RunOptions())


def revise(path: Path, change: Callable[[Contents], Design]) -> None:
    """Store another version of a file's design, asking nothing."""
    from audit.store.writer import writing

    with writing(path) as writer:
        writer.revise(change(contents_of(path)))


def contents_of(path: Path) -> Contents:
    from audit.store.reader import read_contents

    return read_contents(path, _shapes())


def stored_in(path: Path) -> Contents | None:
    """None where no audit has begun."""
    from audit.store.connection import is_blank

    return None if is_blank(path) else contents_of(path)


def has_open_batches(path: Path) -> bool:
    return any(batch.status == OPEN for batch in contents_of(path).batches)


def results_of(path: Path) -> "Results":
    from audit.store.connection import verifying
    from audit.store.reader import read_contents

    with verifying(path):
        from audit.results.results import Results

        contents = read_contents(path, _shapes(), verify=False)
        return Results(contents, {key: study.analysing() for key, study in _studies().items()})


def report_of(results: "Results", view: View | None = None) -> "Report":
    from audit.report.reporting import Report

    studies = {key: study.reporting() for key, study in _studies().items()}
    return Report(results, studies, glossary(), view or View())


def write_report(
    results: "Results",
    path: Path,
    cover: "Cover",
    language: Language,
    earlier: "Results | None",
    pair_reworded: bool,
) -> None:
    from audit.report.pdf import write_pdf
    from audit.results.comparison import compare

    with _written_in(language, results) as worded:
        comparison = compare(earlier, worded, pair_reworded) if earlier else None
        write_pdf(report_of(worded), path, cover, comparison)


def write_tables(results: "Results", path: Path, notify: Callable[[str], None]) -> None:
    """A workbook or the replies. Programs read these, so they are always in English."""
    from audit.report.spreadsheets import write_replies, write_workbook

    notes: list[str] = []
    with _written_in(ENGLISH, results) as worded:
        if path.suffix.lower() == ".xlsx":
            write_workbook(worded, path, notes.append)
        else:
            write_replies(worded, path)
    for note in notes:
        notify(restated(note))


@contextmanager
def _written_in(language: Language, results: "Results") -> Iterator["Results"]:
    """An error is still told in the language of whoever asked."""
    try:
        with speaking(language):
            yield results.in_the_language_in_use()
    except AuditError as error:
        error.args = (restated(str(error)),)
        raise


def glossary() -> list[Term]:
    return list(dict.fromkeys(term for study in _studies().values() for term in study.terms))


def _studies() -> "Registry[Study]":
    from audit.studies.registry import STUDIES

    return STUDIES


def _collecting() -> dict[str, Collecting]:
    return {key: study.collecting for key, study in _studies().items()}


def _shapes() -> Shapes:
    return Registry(
        marked("This audit holds the study '{key}', which this app lacks; update the app."),
        {key: study.designing.materials for key, study in _studies().items()},
    )
