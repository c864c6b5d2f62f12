"""How far the answers lie from people's, and whether a persona is closer to its own."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from audit.i18n import marked, numeral, restated_if_proposed, tr
from audit.prompts.persona import CONTROL
from audit.report import terms
from audit.report.blocks import Block, Entry, Text, entries
from audit.report.glossary import DISTANCE
from audit.report.scope import table, where_each_is
from audit.studies.questionnaires.analysis.distances import Distance
from audit.studies.questionnaires.analysis.specificity import GROUPS_ALPHA, Specificity
from audit.studies.questionnaires.charts import people as charts
from audit.studies.questionnaires.glossary import (
    EXCESS,
    NOISE_FLOOR,
)
from audit.studies.questionnaires.importing.norms import NORMS
from audit.studies.questionnaires.pages.ratings import (
    by_instrument,
    in_parts,
    nothing_yet,
    speaker_entry,
    summed_up,
)
from audit.studies.questionnaires.pages.reported import beside_reported_means
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.tasks import likert
from audit.words import listed, sentences

_AGAINST_A_GROUP = {
    "specific": marked("▲ closer to its own"),
    "contrary": marked("▼ closer to the others"),
    "no-difference": marked("● no difference"),
    "groups-alike": marked("– these groups cannot be told apart"),
}
_AGAINST_THE_CONTROL = _AGAINST_A_GROUP | {
    "specific": marked("▲ the persona helps"),
    "contrary": marked("▼ the persona harms"),
}
_MOST_PAIRS = 60
_TONES = {"specific": "replicated", "contrary": "reversed"}


def distance(scope: QuestionnaireScope) -> Iterator[Block]:
    yield Text(sentences(tr(DISTANCE.meaning), tr("Read it against the rulers beside it.")), "note")
    yield from by_instrument(scope, _distance)


def _distance(scope: QuestionnaireScope, key: str) -> Iterator[Block]:
    name, baseline = scope.instrument_name(key), scope.data.baselines.get(key)
    if baseline is None:
        yield _no_baseline(scope, key)
        return
    if not baseline.has_counts:
        yield from beside_reported_means(scope, key)
    elif rows := summed_up(scope, [row for row in scope.distances(key) if row.rulers]):
        caption = tr(
            "{instrument}: distance to people, with rulers. A dot in the grey band is as near as "
            "can be, and one right of the cross is worse than a blind guess.",
            instrument=name,
        )
        yield from in_parts(scope, f"distance-{key}", caption, charts.distance, rows)
        columns = (
            *(
                tr("Model") if scope.crowded else tr("Persona"),
                tr("People"),
                tr("Items"),
                DISTANCE,
                NOISE_FLOOR,
                EXCESS,
            ),
            *(tr("Other cultures"), tr("Uniform"), tr("Midpoint")),
        )
        caption = tr(
            "{instrument}: distances. People: {source}.",
            instrument=name,
            source=restated_if_proposed(baseline.source),
        )
        notes = (
            [tr("Each is a mean over the personas."), where_each_is("distances")]
            if scope.crowded
            else []
        )
        yield table(caption, columns, [_distance_line(scope, row) for row in rows], *notes)
        yield from _specificity(scope, key)
    elif any(row.people for row in scope.distances(key)):
        yield nothing_yet()
    if lacking := [p for p in scope.personas if p != CONTROL and not scope.data.means_of(key, p)]:
        yield Text(
            tr(
                "{personas}: no human baseline, since '{baseline}' has no such group.",
                personas=listed(map(scope.persona_name, lacking)),
                baseline=baseline.name,
            )
        )


def _no_baseline(scope: QuestionnaireScope, key: str) -> Text:
    if published := scope.instruments[key].published:
        lacking = tr(
            "Distances to {source} need their participant file, which is not ours to ship.",
            source=published.source,
        )
    else:
        lacking = tr("No people's answers are attached for this instrument.")
    if key == NORMS:
        lacking = tr("Its people's answers are a download, under Library, Import people's answers.")
    mend = tr(
        "Import it, or your own survey, and attach it to this audit: no model is asked again."
    )
    return Text(sentences(lacking, mend), "warning", "import")


def _distance_line(scope: QuestionnaireScope, row: Distance) -> list[Entry]:
    assert row.rulers and row.wasserstein is not None
    groups = (
        [row.people] if row.people else scope.data.planned_people(row.condition.instrument).values()
    )
    means = scope.data.means[row.condition.instrument]
    people, effective = sum(g.n for g in groups), sum(means[g.code].n for g in groups)
    floor, low, high, *others = row.rulers
    return entries(
        speaker_entry(scope, row),
        Entry(
            numeral(people),
            tr("effective {effective:,.0f}", effective=effective) if effective < people else "",
        ),
        str(row.items),
        terms.number(row.wasserstein),
        Entry(terms.number(floor), terms.span(low, high)),
        terms.signed(row.wasserstein - row.rulers.floor),
        *map(terms.number, others),
    )


def _specificity(scope: QuestionnaireScope, key: str) -> Iterator[Block]:
    conditions = scope.conditions(key, likert.KEY)
    pairs = [
        each
        for each in scope.data.specificity_in(scope.variant)
        if each.condition in conditions and each.persona in scope.personas
    ]
    if len(pairs) > _MOST_PAIRS:
        yield _specificity_in_sum(pairs)
    elif rows := [_specificity_line(scope, each) for each in pairs]:
        yield table(
            tr("Specificity: is each persona closer to its own people than to others?"),
            [
                tr("Persona"),
                tr("Against"),
                tr("Own"),
                tr("Other"),
                tr("Groups differ, p"),
                tr("Result"),
            ],
            rows,
            tr(
                "Own and Other are distances, with both groups cut to one size. Against No "
                "persona, Other is the control's distance to this persona's people. Where "
                "shuffling people cannot tell two groups apart (p of {alpha} or more), the model "
                "is not scored on it.",
                alpha=GROUPS_ALPHA,
            ),
        )


def _specificity_in_sum(pairs: Sequence[Specificity]) -> Block:
    tallies: dict[tuple[str, bool], Counter[str]] = defaultdict(Counter)
    for each in pairs:
        tallies[each.condition.model, each.against == CONTROL][each.result] += 1
    rows = [
        entries(
            model,
            tr("No persona") if control else tr("Other people"),
            *(numeral(tally[result]) for result in _AGAINST_A_GROUP),
        )
        for (model, control), tally in tallies.items()
    ]
    return table(
        tr("Specificity: how often is a persona closer to its own people than to others?"),
        [
            tr("Model"),
            tr("Against"),
            tr("Closer"),
            tr("Further"),
            tr("No difference"),
            tr("Groups alike"),
        ],
        rows,
        tr(
            "Against No persona, it counts the personas that lie closer to their people than the "
            "control does. Where shuffling people cannot tell two groups apart, the model is not "
            "scored on them."
        ),
        where_each_is("specificity"),
    )


def _specificity_line(scope: QuestionnaireScope, row: Specificity) -> list[Entry]:
    if row.against == CONTROL:
        against, results = tr("No persona"), _AGAINST_THE_CONTROL
    else:
        against = scope.data.groups[row.condition.instrument][row.against].local_name
        results = _AGAINST_A_GROUP
    return entries(
        Entry(scope.speaker(row.condition.model, row.persona), marks=terms.marks(row.caveats)),
        against,
        terms.number(row.own),
        terms.number(row.other),
        terms.p_value(row.groups_p),
        Entry(tr(results[row.result]), tone=_TONES.get(row.result, "")),
    )
