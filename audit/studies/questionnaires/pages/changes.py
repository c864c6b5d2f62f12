"""How the findings and distances changed between an earlier audit and this one."""

from collections.abc import Iterator, Sequence
from functools import partial

from audit.i18n import marked, tr, trn
from audit.report import terms
from audit.report.blocks import Block, Chart, Entry, Text, entries
from audit.report.reporting import Passages
from audit.report.scope import table
from audit.results.comparison import Comparison
from audit.studies.questionnaires.analysis.ablations import Pair
from audit.studies.questionnaires.analysis.analysis import Analysis
from audit.studies.questionnaires.analysis.changes import (
    FindingChange,
    distance_changes,
    finding_changes,
)
from audit.studies.questionnaires.board_tables import main_ranking
from audit.studies.questionnaires.charts import estimates
from audit.studies.questionnaires.glossary import INTERVAL
from audit.studies.questionnaires.scope import (
    QuestionnaireScope,
    digits_of,
    estimate_of,
    verdict_entry,
)
from audit.tasks.registry import TASKS
from audit.words import sentences

_CHANGES = {
    "rose": marked("rose"),
    "fell": marked("fell"),
    "unchanged": marked("unchanged"),
    "inconclusive": marked("inconclusive"),
}


def changes(scope: QuestionnaireScope, comparison: Comparison) -> Passages[Block]:
    changed = list(finding_changes(comparison))
    blocks: list[Block] = []
    for task in TASKS:
        own = [each for each in changed if each.after.condition.task == task]
        if shown := [each for each in own if scope.shows(each.after.condition)]:
            blocks += _findings(scope, task, shown)
    blocks += _distances(scope, comparison)
    return Passages(blocks, opening=[Text(sentences(*_opening(comparison, changed)))])


def _opening(comparison: Comparison, changed: Sequence[FindingChange]) -> Iterator[str]:
    """A count of what changed would mislead where most could not be compared."""
    findings = comparison.before.analysed(Analysis).findings
    lost = sum(not comparison.left_out.isdisjoint(each.cells) for each in findings)
    if lost and (lost > len(changed) or len(comparison.left_out) > len(comparison.cells)):
        yield tr("Too much was left out to say how the verdicts changed.")
    else:
        yield _tally(comparison, changed)
        if lost:
            yield trn(
                "{count:,} more could not be compared.",
                "{count:,} more could not be compared.",
                lost,
            )
    yield from _conclusions(comparison)


def _conclusions(comparison: Comparison) -> Iterator[str]:
    """Each audit's own, however it was worded."""
    before, after = (
        {each.trial.model: each.overall for each in main_ranking(side) if not each.trial.arm}
        for side in (comparison.before, comparison.after)
    )
    for earlier, later in comparison.successors.items():
        old, new = before.get(earlier), after.get(later)
        if old and new and None not in (old.replicated, new.replicated):
            yield tr(
                "By each audit's own conclusions, {model} went from {before} of {tested_before} "
                "patterns to {after} of {tested_after}.",
                model=later,
                before=old.replicated,
                tested_before=len(old.conclusions),
                after=new.replicated,
                tested_after=len(new.conclusions),
            )


def _tally(comparison: Comparison, changed: Sequence[FindingChange]) -> str:
    moved = sum(each.change in ("rose", "fell") for each in changed)
    return trn(
        "From {before} to {after}, {flipped} of {count:,} verdict changed, and {estimates} moved "
        "beyond sampling error and the margin, counting every condition that both ran.",
        "From {before} to {after}, {flipped} of {count:,} verdicts changed, and {estimates} moved "
        "beyond sampling error and the margin, counting every condition that both ran.",
        len(changed),
        before=comparison.before.contents.path.name,
        after=comparison.after.contents.path.name,
        flipped=sum(each.before.verdict != each.after.verdict for each in changed),
        estimates=trn("{count:,} estimate", "{count:,} estimates", moved),
    )


def _findings(
    scope: QuestionnaireScope, task: str, changed: Sequence[FindingChange]
) -> Iterator[Block]:
    name = terms.task_name(task)
    pairs = [Pair(each.after, each.before) for each in changed]
    draw = partial(estimates.paired, pairs=pairs, names=(tr("After"), tr("Before")))
    yield Chart(
        f"change-{task}",
        sentences(
            tr(
                "{task} estimates. A mark that moved right came nearer to people's pattern.",
                task=name,
            ),
            scope.setting,
        ),
        draw,
    )
    rows = [
        entries(
            f"{new.condition.model}, {new.hypothesis.id}",
            verdict_entry(old, estimate_of(old))._replace(link=None),
            verdict_entry(new, estimate_of(new)),
            Entry(terms.signed(difference.estimate, digits_of(new)), tr(_CHANGES[change])),
            terms.span(*difference[1:], digits_of(new)),
        )
        for old, new, difference, change in changed
    ]
    columns = (tr("Hypothesis"), tr("Before"), tr("After"), tr("Change"), INTERVAL)
    yield table(tr("{task}: verdicts before and after.", task=name), columns, rows)


def _distances(scope: QuestionnaireScope, comparison: Comparison) -> Iterator[Block]:
    rows = [
        entries(
            scope.speaker(new.condition.model, new.persona),
            scope.instruments[new.condition.instrument].local_name,
            *(terms.number(e.diversity.scale_points if e.diversity else None) for e in (old, new)),
            *(terms.number(each.wasserstein) for each in (old, new)),
        )
        for old, new in distance_changes(comparison)
        if scope.shows(new.condition) and new.persona in scope.personas
    ]
    if rows:
        columns = [tr("Persona"), tr("Instrument"), tr("Points before"), tr("Points after")]
        columns += [tr("Distance before"), tr("Distance after")]
        yield table(
            tr("Scale points in use, and distance to each file's own baseline."), columns, rows
        )
