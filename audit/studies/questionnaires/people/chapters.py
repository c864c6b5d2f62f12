"""The chapters “Variety of answers” and “Distance”, which sum up all the questions."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from audit.i18n import marked, numeral, restated_if_proposed, tr
from audit.prompts.persona import CONTROL
from audit.report import terms
from audit.report.blocks import Block, Chart, Entry, Link, Text, entries
from audit.report.canvas import COLOURS, Canvas, series
from audit.report.canvas import key as legend_key
from audit.report.glossary import COVERAGE, DISTANCE, ENTROPY
from audit.report.parts import in_equal_parts, numbered
from audit.report.scope import (
    FEW_MODELS,
    Column,
    filled,
    interval_entry,
    link_to,
    table,
    table_of,
    where_each_is,
)
from audit.stats.formulas import Interval
from audit.studies.questionnaires.analysis import group_by
from audit.studies.questionnaires.cultures.chapters import specificity_tables
from audit.studies.questionnaires.glossary import EXCESS, MEAN_GAP, NOISE_FLOOR, POINTS_IN_USE
from audit.studies.questionnaires.importing.norms import NORMS
from audit.studies.questionnaires.people.distances import (
    EVERY_PERSONA,
    Distance,
    Diversity,
    MeanGap,
    difference_in_model,
    effect_sizes,
    mean_gap,
    over_personas,
)
from audit.studies.questionnaires.people.statements import (
    distances_in_view,
    gaps_in_view,
    missing_participants,
)
from audit.studies.questionnaires.scope import QuestionnaireScope, by_instrument
from audit.studies.questionnaires.statements import paragraph
from audit.studies.questionnaires.validity.statements import unread_ratings
from audit.tasks import likert
from audit.words import listed, sentences

_ROWS_A_FIGURE, _MOST_ROWS = 21, 40
_MOST_EFFECTS = 24
_NOTHING_YET = marked("There are no valid answers to show yet.")
_MODEL = series(0)
_RULERS: dict[str, tuple[str, dict[str, Any]]] = {
    "other_cultures": (marked("Other cultures' people"), {"color": COLOURS[2], "marker": "D"}),
    "uniform": (marked("Random answers"), {"color": COLOURS[1], "marker": "x"}),
    "world": (marked("World average"), {"color": COLOURS[5], "marker": "s"}),
    "midpoint": (marked("Always the midpoint"), {"color": COLOURS[3], "marker": "+"}),
}


def warnings_if_invalid(scope: QuestionnaireScope, key: str) -> list[Text]:
    return [Text(own.text, "warning") for own in unread_ratings(scope, [key])]


def diversity_chapter(scope: QuestionnaireScope) -> Iterator[Block]:
    yield Text(sentences(ENTROPY.explained(), POINTS_IN_USE.explained()), "note")
    yield from by_instrument(scope, _diversity)


def _diversity(scope: QuestionnaireScope, key: str) -> Iterator[Block]:
    yield from warnings_if_invalid(scope, key)
    name = scope.instrument_name(key)
    rows = _summed_up(scope, [row for row in distances_in_view(scope, key) if row.diversity])
    if not rows:
        yield Text(tr(_NOTHING_YET))
        return
    caption = tr(
        "{instrument}: how varied the answers to one question are. The further left a dot is, the "
        "more the model repeats one answer.",
        instrument=name,
    )
    if scope.instruments[key].published:
        caption = sentences(
            caption,
            tr(
                "The shaded band is the variety that was published for people. We do not know how "
                "it was measured."
            ),
        )
    yield from _in_parts(scope, f"entropy-{key}", caption, _draw_diversity, rows)
    columns: list[Column[Distance]] = [
        (ENTROPY, lambda row: _entropy(row.diversity)),
        (POINTS_IN_USE, lambda row: _points(row.diversity)),
        (tr("People's entropy"), lambda row: _entropy(row.human_diversity)),
        (tr("People's variety"), lambda row: _points(row.human_diversity)),
        (COVERAGE, lambda row: terms.percent(row.coverage)),
    ]
    caption = tr("{instrument}: variety of answers, averaged over questions.", instrument=name)
    yield _table(scope, caption, rows, filled(rows, *columns))


def _entropy(measured: Diversity | None) -> str:
    return terms.number(measured.entropy if measured else None)


def _points(measured: Diversity | None) -> str:
    return terms.number(measured.scale_points if measured else None)


def _table(
    scope: QuestionnaireScope,
    caption: str,
    rows: Sequence[Distance],
    columns: Sequence[Column[Distance]],
) -> Block:
    def speaker(row: Distance) -> Entry:
        marks = terms.marks(row.caveats)
        return Entry(_row_name(scope, row), marks=marks, link=_row_link(scope, row))

    if not scope.crowded:
        return table_of(caption, rows, [(tr("Persona"), speaker), *columns])
    notes = (tr("Each value is a mean over the personas."), where_each_is("distances"))
    return table_of(caption, rows, [(tr("Model"), speaker), *columns], *notes)


def distance_chapter(scope: QuestionnaireScope) -> Iterator[Block]:
    yield Text(
        sentences(
            tr(DISTANCE.meaning), tr("Compare the distance with the reference points beside it.")
        ),
        "note",
    )
    yield from by_instrument(scope, _distance)


def _distance(scope: QuestionnaireScope, key: str) -> Iterator[Block]:
    yield from warnings_if_invalid(scope, key)
    name, baseline = scope.instrument_name(key), scope.data.baselines.get(key)
    if baseline is None:
        yield _no_baseline(scope, key)
        return
    if not baseline.has_counts:
        yield from _beside_reported_means(scope, key)
    elif rows := _summed_up(scope, [row for row in distances_in_view(scope, key) if row.rulers]):
        caption = tr(
            "{instrument}: distance to people, with reference points. A dot in the grey band is as "
            "close as a perfect model, and a dot to the right of the × is worse than random "
            "answers.",
            instrument=name,
        )
        yield from _in_parts(scope, f"distance-{key}", caption, _draw_distance, rows)
        caption = tr(
            "{instrument}: distances to people. People's answers are from: {source}.",
            instrument=name,
            source=restated_if_proposed(baseline.source),
        )
        yield _table(scope, caption, rows, _distance_columns(scope))
        yield from specificity_tables(scope, key)
    elif any(row.people for row in distances_in_view(scope, key)):
        yield Text(tr(_NOTHING_YET))
    if lacking := [p for p in scope.personas if p != CONTROL and not scope.data.means_of(key, p)]:
        yield Text(
            tr(
                "{personas}: no people's answers to compare with, because '{baseline}' has no such "
                "group.",
                personas=listed(map(scope.persona_name, lacking)),
                baseline=baseline.name,
            )
        )


def _no_baseline(scope: QuestionnaireScope, key: str) -> Text:
    lacking = paragraph(missing_participants(scope, key))
    lacking = lacking or tr("No people's answers are attached for this questionnaire.")
    if key == NORMS:
        lacking = tr(
            "People's answers to this questionnaire are a file that you can download, under "
            "Library, Import people's answers."
        )
    fix = tr(
        "Import those answers, or your own survey, and attach them to this audit. No model has to "
        "be asked again."
    )
    return Text(sentences(lacking, fix), "warning", "import")


def _distance_columns(scope: QuestionnaireScope) -> list[Column[Distance]]:
    def people(row: Distance) -> Entry:
        key = row.condition.instrument
        groups = [row.people] if row.people else scope.data.planned_people(key).values()
        counted = sum(group.n for group in groups)
        effective = sum(scope.data.means[key][group.code].n for group in groups)
        weighted = numeral(round(effective)) if effective < counted else ""
        return Entry(numeral(counted), also={tr("Effective n"): weighted})

    def floor(row: Distance) -> Entry:
        assert row.rulers
        band = terms.span(row.rulers.floor_low, row.rulers.floor_high)
        return Entry(terms.number(row.rulers.floor), also={tr("95% range"): band})

    def ruler(name: str, row: Distance) -> str:
        return terms.number(getattr(row.rulers, name))

    return [
        (tr("People"), people),
        (tr("Questions"), lambda row: str(row.items)),
        (DISTANCE, lambda row: terms.number(row.wasserstein)),
        (NOISE_FLOOR, floor),
        (EXCESS, lambda row: terms.signed(row.excess)),
        (tr("Other cultures"), partial(ruler, "other_cultures")),
        (tr("World average"), partial(ruler, "world")),
        (tr("Random answers"), partial(ruler, "uniform")),
        (tr("Midpoint"), partial(ruler, "midpoint")),
    ]


def _beside_reported_means(scope: QuestionnaireScope, key: str) -> Iterator[Block]:
    def speaker(row: MeanGap) -> str:
        model = row.condition.model
        return model if scope.crowded else scope.speaker(model, row.persona)

    yield Text(
        tr(
            "Only people's means and standard deviations are known. The distance to people needs "
            "the whole distribution of answers, so only a lower bound on it is given: the "
            "difference in means."
        )
    )
    if groups := group_by(gaps_in_view(scope, key), speaker):
        means = {name: mean_gap(own) for name, own in groups.items()}
        rows = [entries(n, terms.number(m.gap), terms.number(m.chance)) for n, m in means.items()]
        caption = tr(
            "{instrument}: the difference in means. People's answers are from: {source}.",
            instrument=scope.instrument_name(key),
            source=restated_if_proposed(scope.data.baselines[key].source),
        )
        columns = (tr("Model") if scope.crowded else tr("Persona"), MEAN_GAP, tr("A perfect model"))
        note = where_each_is("mean_gaps") if scope.crowded else ""
        yield table(sentences(caption, scope.setting), columns, rows, note)
    yield from _effects(scope, key)


def _effects(scope: QuestionnaireScope, key: str) -> Iterator[Block]:
    every = [each for each in effect_sizes(scope.data) if each.instrument == key]
    shown = sorted(every, key=lambda each: -each.d)[:_MOST_EFFECTS]
    if not shown:
        return
    names = {code: group.local_name for code, group in scope.data.means[key].items()}
    conditions = scope.conditions(key, likert.KEY) if len(scope.models) <= FEW_MODELS else []
    rows = [
        entries(
            scope.instruments[key].measure_name(effect.item),
            tr("{higher} above {lower}", higher=names[effect.group], lower=names[effect.other]),
            interval_entry(Interval(effect.d, effect.low, effect.high)),
            terms.signed(effect.difference),
            *(terms.signed(difference_in_model(scope.data, effect, c)) for c in conditions),
        )
        for effect in shown
    ]
    columns = [tr("Question"), tr("Groups"), tr("Cohen's d"), tr("People")]
    columns += [scope.short_name(condition.model, 18) for condition in conditions]
    caption = tr(
        "Differences between groups of people, the largest first: the effect size with its 95% "
        "interval, and then the difference in scale points."
    )
    counts = {"shown": len(shown), "all": len(every)}
    rest = tr("These are {shown} of {all}; the workbook has the rest.", **counts)
    yield table(caption, columns, rows, rest if len(every) > len(shown) else "", stretch=(0, 1))


def _in_parts(
    scope: QuestionnaireScope,
    key: str,
    caption: str,
    draw: Callable[..., None],
    rows: Sequence[Distance],
) -> Iterator[Chart]:
    """Split a chart into numbered parts. With few personas, a model's rows stay together."""
    parts = in_equal_parts(rows, _MOST_ROWS)
    if not (scope.crowded or scope.many_personas or scope.many_models):
        models = list(dict.fromkeys(row.condition.model for row in rows))
        groups = in_equal_parts(models, max(1, _ROWS_A_FIGURE // len(scope.personas)))
        parts = [[row for row in rows if row.condition.model in each] for each in groups]
    pooled = tr("Each value is a mean over the personas.") if scope.crowded else None
    whole = sentences(caption, pooled, scope.setting)
    return numbered([Chart(key, whole, partial(draw, scope=scope, rows=own)) for own in parts])


def _summed_up(scope: QuestionnaireScope, rows: Sequence[Distance]) -> Sequence[Distance]:
    """The rows, averaged to one per model if a row per persona would be too many."""
    if not scope.crowded:
        return rows
    by_model = group_by(rows, lambda row: row.condition)
    return [over_personas(own) for own in by_model.values()]


def _row_name(scope: QuestionnaireScope, row: Distance, most: int | None = None) -> str:
    model = scope.short_name(row.condition.model, most) if most else row.condition.model
    return model if row.persona == EVERY_PERSONA else scope.speaker(model, row.persona)


def _row_link(scope: QuestionnaireScope, row: Distance) -> Link:
    if row.persona == EVERY_PERSONA:
        return link_to(row.condition.model, scope.results.cells_in(row.condition))
    return scope.persona_link(row.condition, row.persona)


def _panels(
    canvas: Canvas, scope: QuestionnaireScope, rows: Sequence[Distance], columns: int
) -> list[Axes]:
    """Make panels with a row for each distance, and link each row to its replies."""
    labels = [_row_name(scope, row, 28) for row in rows]
    panels = canvas.row_panels(labels, columns, min(0.22, 6 / len(rows)))
    for (y, row), axes in product(enumerate(rows), panels):
        canvas.link(axes, y, _row_link(scope, row))
    return panels


def _draw_diversity(canvas: Canvas, scope: QuestionnaireScope, rows: Sequence[Distance]) -> None:
    bits, points = _panels(canvas, scope, rows, 2)
    instrument = scope.instruments[rows[0].condition.instrument]
    item: dict[str, Any] = {"color": COLOURS[4], "marker": "|", "alpha": 0.6}
    for y, row in enumerate(rows):
        if row.diversity:
            each = row.diversity.by_item
            bits.plot(each, [y] * len(each), linestyle="none", **item)
        for measured, look in ((row.human_diversity, canvas.people), (row.diversity, _MODEL)):
            if measured:
                bits.plot(measured.entropy, y, **look)
                points.plot(measured.scale_points, y, **look)
    single = tr("One persona") if scope.crowded else tr("One question")
    handles: list[Artist] = [
        legend_key(tr("Model, mean of questions"), **_MODEL),
        legend_key(single, **item),
    ]
    if any(row.human_diversity for row in rows):
        handles.append(legend_key(tr("People"), **canvas.people))
    if instrument.published and instrument.published.scale_points:
        points.axvspan(*instrument.published.scale_points, color=canvas.theme.faint, zorder=0)
        handles.append(Patch(color=canvas.theme.faint, label=tr("People, as reported")))
    most = max(map(len, instrument.items.values()))
    bits.set(xlabel=tr("Entropy, bits"), xlim=(-0.08, math.log2(most) + 0.08))
    points.set(xlabel=tr("Variety, in scale points"), xlim=(0.85, most + 0.15))
    canvas.legend(handles)


def _draw_distance(canvas: Canvas, scope: QuestionnaireScope, rows: Sequence[Distance]) -> None:
    (axes,) = _panels(canvas, scope, rows, 1)
    for y, row in enumerate(rows):
        if row.rulers and row.wasserstein is not None:
            low, high = row.rulers.floor_low, row.rulers.floor_high
            axes.barh(y, high - low, 0.7, low, color=canvas.theme.band)
            for name, (_, look) in _RULERS.items():
                if (value := getattr(row.rulers, name)) is not None:
                    axes.plot(value, y, fillstyle="none", **look)
            axes.plot(row.wasserstein, y, markersize=6.5, **_MODEL)
    axes.set_xlim(left=0)
    axes.set_xlabel(tr("Wasserstein distance to the persona's people, in scale points"))
    floor = Patch(color=canvas.theme.band, label=tr("A perfect model, 95% range"))
    rulers = [legend_key(tr(name), fillstyle="none", **look) for name, look in _RULERS.values()]
    canvas.legend([legend_key(tr("Model"), **_MODEL), floor, *rulers], 3)
