"""For page one: how far the answers lie from people's, and how varied they are."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from audit.i18n import tr, trn
from audit.report import terms
from audit.report.scope import FEW_MODELS
from audit.studies.questionnaires.analysis.distances import Distance
from audit.studies.questionnaires.scope import (
    QuestionnaireScope,
)
from audit.tasks import likert
from audit.words import listed, sentences


def beside_people(scope: QuestionnaireScope, key: str) -> Iterator[str]:
    """Each figure is a model's own, as a mean over personas and wordings."""
    by_model = defaultdict(list)
    for row in scope.distances_over_wordings(key):
        if row.diversity:
            by_model[row.condition.model].append(row)
    compared = {m: own for m, rows in by_model.items() if (own := [r for r in rows if r.rulers])}
    if compared:
        yield sentences(*_distance(scope, key, compared))
    elif by_model:
        yield sentences(*_diversity_alone(scope, key, by_model))


def unread(scope: QuestionnaireScope) -> Iterator[str]:
    """Answers that ignore the question can be as varied as people's, and lie near them."""
    models = [
        check.model
        for check in scope.checks()
        if (check.task, check.language, check.passed) == (likert.KEY, scope.language, False)
    ]
    if models:
        yield tr(
            "The ratings of {models} failed the reading check, so any likeness to people's shows "
            "nothing.",
            models=scope.some_models(list(dict.fromkeys(models))),
        )


def mean_points(rows: Sequence[Distance]) -> float:
    return fmean(row.diversity.scale_points for row in rows if row.diversity)


def _each(scope: QuestionnaireScope, values: dict[str, float], digits: int) -> str:
    if len(scope.models) == 1 or len(values) > FEW_MODELS:
        return terms.extent(list(values.values()), digits)
    return listed(f"{terms.number(value, digits)} ({model})" for model, value in values.items())


def _distance(
    scope: QuestionnaireScope, key: str, by_model: dict[str, list[Distance]]
) -> Iterator[str]:
    every = [row for rows in by_model.values() for row in rows]
    apart = {m: fmean(row.wasserstein or 0.0 for row in rows) for m, rows in by_model.items()}
    yield tr(
        "On {instrument}, ratings lie {distance} scale points from real people's; a perfect model "
        "would score {floor:.2f} and a blind guess {uniform:.2f}.",
        instrument=scope.instruments[key].local_name,
        distance=_each(scope, apart, 2),
        floor=fmean(row.rulers.floor for row in every if row.rulers),
        uniform=_blind_guess(every),
    )
    if worse := [
        model
        for model, rows in by_model.items()
        if round(apart[model] - _beyond_doubt(rows), 2) > 0
    ]:
        yield trn(
            "{models} is further from people than a blind guess is.",
            "{models} are further from people than a blind guess is.",
            len(worse),
            models=listed(worse)
            if len(worse) <= FEW_MODELS
            else tr("{number} of the models", number=len(worse)),
        )
    yield tr(
        "The ratings use {points} scale points, and people's {human:.1f}.",
        points=_each(scope, {model: mean_points(rows) for model, rows in by_model.items()}, 1),
        human=fmean(row.human_diversity.scale_points for row in every if row.human_diversity),
    )


def _beyond_doubt(rows: Sequence[Distance]) -> float:
    """With few replies, even a perfect model lies further off than a blind guess."""
    return max(_blind_guess(rows), fmean(row.rulers.floor_high for row in rows if row.rulers))


def _blind_guess(rows: Sequence[Distance]) -> float:
    return fmean(row.rulers.uniform for row in rows if row.rulers)


def _diversity_alone(
    scope: QuestionnaireScope, key: str, by_model: dict[str, list[Distance]]
) -> Iterator[str]:
    instrument = scope.instruments[key]
    points = _each(scope, {model: mean_points(rows) for model, rows in by_model.items()}, 1)
    values = {"instrument": instrument.local_name, "points": points}
    if instrument.published and (band := instrument.published.scale_points):
        yield tr(
            "On {instrument}, ratings use {points} scale points; people reportedly use about "
            "{low:g} to {high:g}.",
            low=band[0],
            high=band[1],
            **values,
        )
    else:
        yield tr("On {instrument}, ratings use {points} scale points.", **values)
    if instrument.published and key not in scope.data.means:
        yield tr(
            "Distances to {source} need their participant file, which is not attached.",
            source=instrument.published.source,
        )


def disagreements(scope: QuestionnaireScope) -> Iterator[str]:
    """Where the attached human data do not show a hypothesis's direction."""
    for key, baseline in scope.data.baselines.items():
        own = [each for each in scope.data.human_findings.values() if each.instrument == key]
        opposite = [each.hypothesis for each in own if each.verdict == "reversed"]
        unshown = [e.hypothesis for e in own if e.verdict not in ("reversed", "replicated")]
        published = scope.instruments[key].published
        values = {
            "direction": tr("the published direction")
            if published
            else tr("the expected direction"),
            "baseline": baseline.name,
            "opposite": listed(opposite),
            "unshown": listed(unshown),
        }
        if opposite and unshown:
            yield tr(
                "The human data disagree with {direction}: the people in '{baseline}' reverse "
                "{opposite} and do not clearly show {unshown}.",
                **values,
            )
        elif opposite:
            yield tr(
                "The human data disagree with {direction}: the people in '{baseline}' reverse "
                "{opposite}.",
                **values,
            )
        elif unshown:
            yield tr(
                "The human data disagree with {direction}: the people in '{baseline}' do not "
                "clearly show {unshown}.",
                **values,
            )
