"""What changed between an earlier audit and this one."""

from collections.abc import Iterator
from functools import partial

from audit.report import terms
from audit.report.blocks import Block, Chart, Entry, Text, entries
from audit.report.pages.details import item_name
from audit.report.scope import Scope, digits_of, estimate_of, table, verdict_entry
from audit.studies.questionnaires.analysis.ablations import Pair
from audit.studies.questionnaires.analysis.comparison import Comparison
from audit.studies.questionnaires.charts import estimates
from audit.words import counted

_LARGEST = 10


def comparison(scope: Scope, compared: Comparison) -> Iterator[Block]:
    names = (compared.before.contents.path.name, compared.after.contents.path.name)
    changes = [each for each in compared.findings if scope.shows(each.after.condition)]
    flipped = sum(each.before.verdict != each.after.verdict for each in compared.findings)
    moved = sum(each.change in ("rose", "fell") for each in compared.findings)
    yield Text(
        f"From {names[0]} to {names[1]}, {flipped} of {counted(len(compared.findings), 'verdict')} "
        f"changed, and {counted(moved, 'estimate')} moved beyond sampling error and the margin, "
        "counting every condition that both ran."
    )
    if compared.reworded:
        yield Text(f"Left out: {counted(compared.reworded, 'cell')} worded differently.", "warning")
    for task in terms.TASKS:
        if not (own := [each for each in changes if each.after.condition.task == task]):
            continue
        pairs = [Pair(each.after, each.before) for each in own]
        draw = partial(estimates.paired, pairs=pairs, names=("After", "Before"))
        yield Chart(f"change-{task}", f"{terms.TASKS[task]} estimates. {scope.setting}", draw)
        rows = [
            entries(
                f"{new.condition.model}, {new.hypothesis.id}",
                verdict_entry(old, estimate_of(old))._replace(link=None),
                verdict_entry(new, estimate_of(new)),
                Entry(terms.signed(difference.estimate, digits_of(new)), change),
                terms.span(*difference[1:], digits_of(new)),
            )
            for old, new, difference, change in own
        ]
        columns = ["Hypothesis", "Before", "After", "Change", "95% interval"]
        yield table(f"{terms.TASKS[task]}: verdicts before and after.", columns, rows)
    rows = [
        entries(
            scope.speaker(new.condition.model, new.persona),
            scope.study.instruments[new.condition.instrument].name,
            *(terms.number(e.diversity.scale_points if e.diversity else None) for e in (old, new)),
            *(terms.number(each.wasserstein) for each in (old, new)),
        )
        for old, new in compared.distances
        if scope.shows(new.condition) and new.persona in scope.personas
    ]
    if rows:
        columns = ["Persona", "Instrument", "Points before", "Points after"]
        caption = "Scale points in use, and distance to each file's own baseline."
        yield table(caption, [*columns, "Distance before", "Distance after"], rows)
    rated = [
        c
        for c in compared.cells
        if c.after.model in scope.models and c.after.prompt.kind == "ordinal"
    ]
    rows = [
        entries(
            item_name(scope, new),
            scope.speaker(new.model, new.question.persona),
            scope.language_name(new.question.language),
            *map(terms.number, (old.mean, new.mean, apart)),
        )
        for old, new, apart in sorted(rated, key=lambda each: -each.distance)[:_LARGEST]
    ]
    if rows:
        columns = ["Item", "Persona", "Language", "Mean before", "Mean after", "Moved by"]
        yield table("The ratings that moved most, in scale points.", columns, rows)
