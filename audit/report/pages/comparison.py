"""What changed between an earlier audit and this one."""

from collections.abc import Iterator

from audit.i18n import tr, trn
from audit.report import terms
from audit.report.blocks import Block, Table, Text, entries
from audit.report.pages.details import item_name
from audit.report.reporting import Report, merged
from audit.report.scope import table
from audit.results.comparison import Comparison
from audit.words import capitalised

_LARGEST = 10


def changes_since(report: Report, comparison: Comparison) -> Iterator[Block]:
    own = merged(study.changes(scope, comparison) for study, scope in report.every_study.values())
    yield from _about_the_wording(comparison)
    yield from own.opening
    yield from own.body
    yield from _moved_most(report, comparison)
    yield from own.closing


def _about_the_wording(comparison: Comparison) -> Iterator[Text]:
    left_out, paired = len(comparison.left_out), len(comparison.reworded - comparison.left_out)
    if left_out:
        warning = trn(
            "Left out: {count:,} cell worded differently, of {cells:,}. Whatever rests on it is "
            "not compared, and may have changed. It can be paired all the same (in a terminal, "
            "with --pair-reworded).",
            "Left out: {count:,} cells worded differently, of {cells:,}. Whatever rests on them is "
            "not compared, and may have changed. They can be paired all the same (in a terminal, "
            "with --pair-reworded).",
            left_out,
            cells=left_out + len(comparison.cells),
        )
        yield Text(warning, "warning", None if paired else "pair")
    if paired:
        note = trn(
            "{count:,} cell was worded differently, so a change may come from the wording.",
            "{count:,} cells were worded differently, so a change may come from the wording.",
            paired,
        )
        yield Text(note, "warning")


def _moved_most(report: Report, comparison: Comparison) -> Iterator[Table]:
    scope = report.scope
    rated = [
        change
        for change in comparison.cells
        if change.after.model in scope.models and change.after.kind == "ordinal"
    ]
    rows = [
        entries(
            item_name(report, new),
            scope.speaker(new.model, new.question.persona),
            capitalised(scope.language_name(new.question.language)),
            *map(terms.number, (old.mean, new.mean, apart)),
        )
        for old, new, apart in sorted(rated, key=lambda each: -each.distance)[:_LARGEST]
    ]
    if rows:
        columns = [tr("Item"), tr("Persona"), tr("Language")]
        columns += [tr("Mean before"), tr("Mean after"), tr("Moved by")]
        yield table(tr("The ratings that moved most, in scale points."), columns, rows)
