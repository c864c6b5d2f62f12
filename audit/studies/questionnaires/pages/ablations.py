"""The paper's three ablations: temperature, language and task."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from audit.i18n import tr
from audit.prompts.cast import NATIVE
from audit.report import terms
from audit.report.blocks import Block, Bullets, Chart, Heading, Text, entries
from audit.report.glossary import DISTANCE
from audit.report.scope import table
from audit.studies.questionnaires.analysis.ablations import Level, Pair, differs_in_prompts, paired
from audit.studies.questionnaires.analysis.conclusions import Conclusion
from audit.studies.questionnaires.charts import estimates, people
from audit.studies.questionnaires.glossary import (
    POINTS_IN_USE,
)
from audit.studies.questionnaires.pages.telling import patterns_of
from audit.studies.questionnaires.scope import (
    QuestionnaireScope,
)
from audit.tasks import likert
from audit.words import capitalised, listed, sentences


def ablations(scope: QuestionnaireScope) -> Iterator[Block]:
    yield Heading(tr("Temperature"))
    yield from _or_else(
        _temperature(scope),
        tr("Not run. It needs the Likert task, and two or more temperatures that are applied."),
    )
    yield Heading(tr("Native language against English"))
    yield from _or_else(
        _languages(scope),
        tr("Not run. It needs both languages, and a persona whose own is not English."),
    )
    yield from _language_distances(scope)
    yield Heading(tr("Likert against the other tasks"))
    yield from _or_else(_tasks(scope), tr("Not run. It needs the Likert task and another."))


def _or_else(blocks: Iterator[Block], instead: str) -> list[Block]:
    return list(blocks) or [Text(instead)]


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
            yield Bullets([_warming(instrument.local_name, own[0], own[-1]) for own in warmed])
        if warmed and not scope.many_models:
            caption = tr(
                "{instrument}: diversity and distance as temperature rises, over all personas. A "
                "higher temperature is a gain only where the distance falls.",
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


def _languages(scope: QuestionnaireScope) -> Iterator[Block]:
    every = [each for each in scope.conclusions("language") if not each.further]
    for task in scope.plan.tasks:
        own = [each for each in every if each.condition.task == task]
        names = (tr("Native language"), tr("English"))
        caption = tr(
            "{task} estimates: {first} beside {second}.",
            task=terms.task_name(task),
            first=names[0],
            second=names[1],
        )
        pairs = paired(own, "language", NATIVE, "en")
        if any(map(differs_in_prompts, pairs)):
            yield from _side_by_side(scope, pairs, names, f"language-{task}", caption)


def _tasks(scope: QuestionnaireScope) -> Iterator[Block]:
    every = [each for each in scope.conclusions() if not each.further]
    for task in scope.plan.tasks:
        if task != likert.KEY and (pairs := paired(every, "task", likert.KEY, task)):
            names = (terms.task_name(likert.KEY), terms.task_name(task))
            caption = tr("Estimates: {first} beside {second}.", first=names[0], second=names[1])
            yield from _side_by_side(scope, pairs, names, f"task-{task}", caption)


def _side_by_side(
    scope: QuestionnaireScope,
    pairs: Sequence[Pair[Conclusion]],
    names: tuple[str, str],
    key: str,
    caption: str,
) -> Iterator[Block]:
    groups = defaultdict(list)
    for pair in pairs:
        groups[pair.first.condition.model, pair.first.condition.instrument].append(pair)
    yield Bullets(list(dict.fromkeys(_tally(scope, own, names) for own in groups.values())))
    if scope.many_models:
        return
    caveats = {caveat for pair in pairs for side in pair for caveat in side.caveats}
    notes = (terms.caveat_text(caveat) for caveat in terms.CAVEATS if caveat in caveats)
    caption = sentences(caption, tr("Right of the band is like people."), *notes)
    yield Chart(key, caption, partial(estimates.paired, pairs=pairs, names=names))


def _tally(
    scope: QuestionnaireScope, pairs: Sequence[Pair[Conclusion]], names: tuple[str, str]
) -> str:
    """Of one model on one questionnaire, counting the hypotheses that page one counts."""
    model, instrument, *_ = pairs[0].first.condition
    sides = {name: {pair[side].verdict for pair in pairs} for side, name in enumerate(names)}
    if failed := [f"“{name}”" for name, verdicts in sides.items() if "invalid" in verdicts]:
        return tr(
            "{model} did not follow the questions under {conditions}, so the two cannot be "
            "compared.",
            model=model,
            conditions=listed(failed),
        )
    if any(verdicts == {"provisional"} for verdicts in sides.values()):
        return tr(
            "{model} was asked in too few wordings to compare conclusions; the figure shows the "
            "estimates as they are.",
            model=model,
        )
    first, second = (
        [
            each
            for each in scope.data.conclusions
            if each.condition == side.condition and not each.further
        ]
        for side in pairs[0]
    )
    tally = tr(
        "Of {patterns}, {model} shows {first} under “{first_name}” and {second} under "
        "“{second_name}”.",
        patterns=patterns_of(scope, instrument, max(len(first), len(second))),
        model=model,
        first=sum(each.verdict == "replicated" for each in first),
        second=sum(each.verdict == "replicated" for each in second),
        first_name=names[0],
        second_name=names[1],
    )
    differing = [
        tr(
            "{hypothesis} ({first} against {second})",
            hypothesis=one.hypothesis.id,
            first=terms.verdict_name(one.verdict),
            second=terms.verdict_name(other.verdict),
        )
        for one, other in pairs
        if one.verdict != other.verdict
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
            scope.instruments[level.condition.instrument].local_name,
            capitalised(scope.language_name(level.condition.language)),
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
