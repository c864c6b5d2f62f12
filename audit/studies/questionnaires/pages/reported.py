"""The comparison with people of whom a paper gives only means."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from audit.i18n import restated_if_proposed, tr
from audit.report import terms
from audit.report.blocks import Block, Entry, Text, entries
from audit.report.scope import FEW_MODELS, table, where_each_is
from audit.studies.questionnaires.analysis.gaps import (
    EffectSize,
    MeanGap,
    effect_sizes,
    keys_of,
    models_mean,
)
from audit.studies.questionnaires.glossary import MEAN_GAP
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.tasks import likert
from audit.words import listed, sentences

_MOST_EFFECTS = 24


def gaps_in_brief(scope: QuestionnaireScope) -> Iterator[str]:
    for key, instrument in scope.instruments.items():
        by_model = defaultdict(list)
        for row in _gaps(scope, key, "variant"):
            is_sound = scope.data.is_well_sampled(row.condition, row.persona)
            if is_sound and not scope.ratings_are_unread(row.condition.model, key):
                by_model[row.condition.model].append(row)
        gaps = {model: fmean(row.gap for row in own) for model, own in by_model.items()}
        if not gaps:
            continue
        each = terms.extent(list(gaps.values()))
        if len(scope.models) > 1 and len(gaps) <= FEW_MODELS:
            each = listed(f"{terms.number(gap)} ({model})" for model, gap in gaps.items())
        yield tr(
            "Of people's answers to {instrument}, only means are known. The gap in means is {gaps} "
            "scale points, where a perfect model would score {chance:.2f}.",
            instrument=instrument.local_name,
            gaps=each,
            chance=fmean(row.chance for own in by_model.values() for row in own),
        )


def beside_reported_means(scope: QuestionnaireScope, key: str) -> Iterator[Block]:
    source = restated_if_proposed(scope.data.baselines[key].source)
    yield Text(
        tr(
            "Only people's means and standard deviations are known. No distribution is made of "
            "those, so there is no distance, but only a lower bound on it."
        )
    )
    groups: dict[str, list[MeanGap]] = defaultdict(list)
    for row in _gaps(scope, key):
        model = row.condition.model
        groups[model if scope.crowded else scope.speaker(model, row.persona)].append(row)
    if groups:
        rows = [
            entries(
                name,
                *(
                    terms.number(fmean(each))
                    for each in ([r.gap for r in own], [r.chance for r in own])
                ),
            )
            for name, own in groups.items()
        ]
        caption = tr(
            "{instrument}: the gap in means. People: {source}.",
            instrument=scope.instrument_name(key),
            source=source,
        )
        columns = (tr("Model") if scope.crowded else tr("Persona"), MEAN_GAP, tr("A perfect model"))
        note = where_each_is("mean_gaps") if scope.crowded else ""
        yield table(sentences(caption, scope.setting), columns, rows, note)
    yield from _effects(scope, key)


def _gaps(scope: QuestionnaireScope, key: str, *varying: str) -> list[MeanGap]:
    return [
        row
        for row in scope.data.mean_gaps
        if row.condition.instrument == key
        and scope.shows(row.condition, *varying)
        and row.persona in scope.personas
    ]


def _effects(scope: QuestionnaireScope, key: str) -> Iterator[Block]:
    every = [each for each in effect_sizes(scope.data) if each.instrument == key]
    shown = sorted(every, key=lambda each: -each.d)[:_MOST_EFFECTS]
    if not shown:
        return
    instrument, groups = scope.instruments[key], scope.data.means[key]
    models = scope.models if len(scope.models) <= FEW_MODELS else []
    rows = [
        entries(
            instrument.measure_name(each.item),
            tr(
                "{higher} over {lower}",
                higher=groups[each.group].local_name,
                lower=groups[each.other].local_name,
            ),
            Entry(terms.number(each.d), f"({terms.span(each.low, each.high)})"),
            terms.signed(each.difference),
            *_in_models(scope, each, models),
        )
        for each in shown
    ]
    columns = [tr("Item"), tr("Groups"), tr("Cohen's d"), tr("People")]
    columns += [scope.short_name(model, 18) for model in models]
    caption = tr(
        "People's effect sizes, the largest first, with 95% intervals; and each difference in "
        "scale points."
    )
    note = ""
    if len(every) > len(shown):
        note = tr(
            "These are {shown} of {all}; the workbook has the rest.",
            shown=len(shown),
            all=len(every),
        )
    yield table(caption, columns, rows, note, stretch=(0, 1))


def _in_models(
    scope: QuestionnaireScope, effect: EffectSize, models: Sequence[str]
) -> Iterator[str]:
    data, key = scope.data, effect.instrument
    speakers = {group.code: persona for persona, group in reversed(data.planned_means(key).items())}
    items = keys_of(data.means[key][effect.group].rows[effect.item])
    for condition in scope.conditions(key, likert.KEY):
        if condition.model in models:
            one, other = (
                models_mean(data.ratings(condition, speakers[code]), items)
                for code in (effect.group, effect.other)
            )
            yield terms.signed(one.estimate - other.estimate if one and other else None)
