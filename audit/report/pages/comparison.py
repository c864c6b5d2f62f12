"""What changed between an earlier audit and this one."""

from collections.abc import Iterator

from audit.i18n import tr, trn
from audit.report import terms
from audit.report.blocks import Block, Table, Text, entries
from audit.report.pages.details import item_name
from audit.report.reporting import Report, merged
from audit.report.scope import table
from audit.results.comparison import Comparison, compare
from audit.results.measurements import Measurements

_LARGEST = 10


def changes_since(report: Report, earlier: Measurements) -> Iterator[Block]:
    comparison = compare(earlier, report.results)
    own = merged(study.changes(scope, comparison) for study, scope in report.every_study.values())
    yield from own.opening
    if reworded := len(comparison.reworded):
        left_out = trn(
            "Left out: {count:,} cell worded differently.",
            "Left out: {count:,} cells worded differently.",
            reworded,
        )
        yield Text(left_out, "warning")
    yield from own.body
    yield from _moved_most(report, comparison)
    yield from own.closing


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
            scope.language_name(new.question.language),
            *map(terms.number, (old.mean, new.mean, apart)),
        )
        for old, new, apart in sorted(rated, key=lambda each: -each.distance)[:_LARGEST]
    ]
    if rows:
        columns = [tr("Item"), tr("Persona"), tr("Language")]
        columns += [tr("Mean before"), tr("Mean after"), tr("Moved by")]
        yield table(tr("The ratings that moved most, in scale points."), columns, rows)
