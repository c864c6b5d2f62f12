"""The paper's three ablations: temperature, language and task."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from audit.i18n import tr
from audit.report import terms
from audit.report.blocks import Block, Bullets, Chart, Heading, Text, entries
from audit.report.glossary import DISTANCE
from audit.report.scope import table
from audit.studies.questionnaires.analysis.ablations import (
    Level,
    Pair,
    likert_against_choice,
    native_against_english,
)
from audit.studies.questionnaires.charts import estimates, people
from audit.studies.questionnaires.glossary import (
    POINTS_IN_USE,
)
from audit.studies.questionnaires.scope import (
    QuestionnaireScope,
)
from audit.tasks import forced_choice, likert
from audit.words import listed, sentences


def ablations(scope: QuestionnaireScope) -> Iterator[Block]:
    yield Heading(tr("Temperature"))
    if blocks := list(_temperature(scope)):
        yield from blocks
    else:
        yield Text(
            tr("Not run. It needs the Likert task, and two or more temperatures that are applied.")
        )
    yield Heading(tr("Native language against English"))
    yield from _language(scope)
    yield Heading(tr("Likert against forced choice"))
    pairs = likert_against_choice(scope.data.findings)
    if pairs := [pair for pair in pairs if scope.shows(pair.first.condition)]:
        names = (terms.task_name(likert.KEY), terms.task_name(forced_choice.KEY))
        caption = tr("Estimates: {first} beside {second}.", first=names[0], second=names[1])
        yield from _paired(pairs, names, "task", caption)
    else:
        yield Text(tr("Not run. It needs both tasks."))


def _temperature(scope: QuestionnaireScope) -> Iterator[Block]:
    for key, instrument in scope.instruments.items():
        levels = [
            level
            for level in scope.data.levels
            if level.condition.instrument == key
            and scope.shows(level.condition, "temperature")
            and scope.results.temperature_applied(
                level.condition.model, level.condition.temperature
            )
        ]
        by_model = [sorted(e for e in levels if e.condition.model == m) for m in scope.models]
        if warmed := [own for own in by_model if len(own) > 1]:
            yield Bullets([_warming(instrument.name, own[0], own[-1]) for own in warmed])
            caption = tr(
                "{instrument}: diversity and distance as temperature rises, over all personas.",
                instrument=instrument.title,
            )
            draw = partial(people.temperature, scope=scope, levels=levels)
            yield Chart(f"temperature-{key}", caption, draw)


def _warming(instrument: str, cold: Level, hot: Level) -> str:
    values = {
        "instrument": instrument,
        "model": hot.condition.model,
        "cold": cold.condition.temperature,
        "hot": hot.condition.temperature,
        "few": cold.scale_points,
        "many": hot.scale_points,
    }
    if cold.wasserstein is None or hot.wasserstein is None:
        return tr(
            "{instrument}: from temperature {cold:g} to {hot:g}, {model} goes from {few:.1f} to "
            "{many:.1f} scale points in use.",
            **values,
        )
    return tr(
        "{instrument}: from temperature {cold:g} to {hot:g}, {model} goes from {few:.1f} to "
        "{many:.1f} scale points in use, and from {before:.2f} to {after:.2f} in distance to "
        "people.",
        before=cold.wasserstein,
        after=hot.wasserstein,
        **values,
    )


def _language(scope: QuestionnaireScope) -> Iterator[Block]:
    pairs = native_against_english(scope.data.findings)
    pairs = [pair for pair in pairs if scope.shows(pair.first.condition, "language")]
    names = (tr("Native language"), tr("English"))
    for task in scope.plan.tasks:
        if own := [pair for pair in pairs if pair.first.condition.task == task]:
            caption = tr(
                "{task} estimates: {first} beside {second}.",
                task=terms.task_name(task),
                first=names[0],
                second=names[1],
            )
            yield from _paired(own, names, f"language-{task}", caption)
    yield from _language_distances(scope)
    if not pairs:
        yield Text(tr("Not run. It needs both languages, and a persona whose own is not English."))


def _paired(
    pairs: Sequence[Pair], names: tuple[str, str], key: str, caption: str
) -> Iterator[Block]:
    by_model = defaultdict(list)
    for pair in pairs:
        by_model[pair.first.condition.model].append(pair)
    yield Bullets([_pair_tally(model, own, names) for model, own in by_model.items()])
    caveats = {caveat for pair in pairs for finding in pair for caveat in finding.caveats}
    notes = (terms.caveat_text(caveat) for caveat in terms.CAVEATS if caveat in caveats)
    caption = sentences(caption, tr("Right of the band is like people."), *notes)
    yield Chart(key, caption, partial(estimates.paired, pairs=pairs, names=names))


def _pair_tally(model: str, pairs: Sequence[Pair], names: tuple[str, str]) -> str:
    tally = tr(
        "{model} replicates {first} of {total} under “{first_name}” and {second} under "
        "“{second_name}”.",
        model=model,
        first=sum(pair.first.verdict == "replicated" for pair in pairs),
        second=sum(pair.second.verdict == "replicated" for pair in pairs),
        total=len(pairs),
        first_name=names[0],
        second_name=names[1],
    )
    differing = [
        tr(
            "{hypothesis} ({first} against {second})",
            hypothesis=first.hypothesis.id,
            first=terms.verdict_name(first.verdict),
            second=terms.verdict_name(second.verdict),
        )
        for first, second in pairs
        if first.verdict != second.verdict
    ]
    if differing:
        return sentences(
            tally, tr("The verdict differs on {hypotheses}.", hypotheses=listed(differing))
        )
    return sentences(tally, tr("No verdict differs."))


def _language_distances(scope: QuestionnaireScope) -> Iterator[Block]:
    rows = [
        entries(
            level.condition.model,
            scope.instruments[level.condition.instrument].name,
            scope.language_name(level.condition.language),
            terms.number(level.scale_points),
            terms.number(level.wasserstein),
        )
        for level in scope.data.levels
        if scope.shows(level.condition, "language")
    ]
    if rows and len(scope.plan.languages) > 1:
        columns = (tr("Model"), tr("Instrument"), tr("Language"), POINTS_IN_USE, DISTANCE)
        yield table(
            tr("Diversity and distance by prompt language, over all personas."), columns, rows
        )
