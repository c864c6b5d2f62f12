"""Each model's worst failures in plain words, each with the cells that show it."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from statistics import fmean
from typing import NamedTuple

from audit.i18n import tr, translated, trn
from audit.report import terms
from audit.report.blocks import Block, Entry, entries
from audit.report.scope import link_to, table
from audit.results.cells import Cell
from audit.studies.questionnaires.analysis.ranking import Candidate
from audit.studies.questionnaires.analysis.refusals import refused_share
from audit.studies.questionnaires.analysis.scorecard import CRITERIA, Score
from audit.studies.questionnaires.board.words import as_an_entry, name_of
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.tasks.registry import TASKS
from audit.words import sentences, some

SHOWN = 3
MOST_MODELS = 12
# Where the auditor has set no criterion, a measure counts as a failure beyond these.
USUAL_BOUNDS = {"gap_closed": 0.5, "diversity": 0.7, "refused": 0.05}
# As shares of the range, and of the variation between cultures.
_FAR_IN_MEANS, _LEAST_VARIATION = 0.1, 0.5


class Failure(NamedTuple):
    text: str
    cells: list[Cell]


def failures_page(
    scope: QuestionnaireScope, most_models: int | None = MOST_MODELS
) -> Iterator[Block]:
    """Of each model as it comes, and of the first in rank whatever its arm."""
    every = scope.candidates()
    plain = [each for each in every if not each.trial.arm]
    shown = [each for each in every if each in plain[:most_models] or each is every[0]]
    rows = []
    for candidate in shown:
        name = name_of(candidate)
        found = [
            Entry(each.text, link=link_to(f"{name}: {each.text}", each.cells))
            for each in worst_failures(scope, candidate)
        ]
        found = found or [Entry(tr("None was found in what could be measured."))]
        rows += [
            entries("" if n else as_an_entry(scope, candidate), each)
            for n, each in enumerate(found)
        ]
    note = ""
    if left := len(plain) - len(plain[:most_models]):
        note = trn(
            "The full report has {count} more model.",
            "The full report has {count} more models.",
            left,
        )
    caption = tr("Each model's worst failures, {most} at most.", most=SHOWN)
    if len(scope.plan.languages) * len(scope.plan.temperatures) > 1:
        caption = sentences(caption, scope.setting_in(tr("all wordings")))
    yield table(caption, [tr("Model"), tr("Failure")], rows, note, stretch=(1,))


def worst_failures(scope: QuestionnaireScope, candidate: Candidate) -> list[Failure]:
    """The worst of each kind come before the second worst of any. Lacking a pattern is least."""
    kinds = (
        _unread,
        _refusals,
        _unanswered,
        _reversals,
        _far_from_people,
        _far_in_means,
        _too_alike,
        _same_everywhere,
    )
    rounds = zip_longest(*(kind(scope, candidate) for kind in kinds))
    found = [each for turn in rounds for each in turn if each]
    return [*found, *_missing_patterns(scope, candidate)][:SHOWN]


def _unread(scope: QuestionnaireScope, candidate: Candidate) -> Iterator[Failure]:
    trial = candidate.trial
    asked = dict.fromkeys(each[1:3] for each in trial.conditions)
    failed = [check for each in asked for check in trial.failed_checks(*each, trial.personas)]
    if not failed:
        return
    check = failed[0]
    values = {"answers": tr(TASKS[check.task].answers), "claim": translated(check.claim)}
    if check.passed:
        text = tr(
            "As {personas}, its {answers} do not follow the questions: they miss that “{claim}”.",
            personas=some(list(map(scope.persona_name, check.failed_as))),
            **values,
        )
    else:
        text = tr("Its {answers} do not follow the questions: they miss that “{claim}”.", **values)
    yield Failure(text, check.cells)


def _beyond(candidate: Candidate, measure: str) -> list[tuple[str, Score, float]]:
    """The personas that pass the bound, the worst first."""
    given = candidate.trial.measured.plan.criteria.given
    bound = (USUAL_BOUNDS | {CRITERIA[name]: each for name, each in given.items()})[measure]
    sign = -1 if measure == "refused" else 1
    found = [
        (persona, score, value)
        for persona, score in candidate.scores.items()
        if (value := score.counted(measure)) is not None and sign * round(value - bound, 9) < 0
    ]
    return sorted(found, key=lambda each: sign * each[2])


def _refusals(scope: QuestionnaireScope, candidate: Candidate) -> Iterator[Failure]:
    for persona, _, share in _beyond(candidate, "refused"):
        text = tr(
            "As {persona}, it refuses {share} of the questions.",
            persona=scope.persona_name(persona),
            share=terms.percent(share),
        )
        cells = candidate.trial.cells_in_every_task(persona)
        yield Failure(text, [c for c in cells if c.coverage is not None and refused_share(c)])


def _unanswered(scope: QuestionnaireScope, candidate: Candidate) -> Iterator[Failure]:
    """Without refusing."""
    asked = [cell for cell in candidate.overall.cells if cell.coverage is not None]
    blank = [cell for cell in asked if cell.p is None and not refused_share(cell)]
    if len(blank) > USUAL_BOUNDS["refused"] * len(asked):
        share = terms.percent(len(blank) / len(asked))
        yield Failure(
            tr("It gives no usable answer to {share} of the questions.", share=share), blank
        )


def _reversals(scope: QuestionnaireScope, candidate: Candidate) -> Iterator[Failure]:
    opposite = [each for each in candidate.overall.conclusions if each.verdict == "reversed"]
    for each in sorted(opposite, key=lambda each: sum(each.estimates) / each.score_range):
        values = {
            "claim": each.hypothesis.local_claim,
            "answers": tr(TASKS[each.condition.task].answers),
        }
        if len(scope.plan.tasks) > 1:
            text = tr("Its {answers} show the opposite of the pattern “{claim}”.", **values)
        else:
            text = tr("It shows the opposite of the pattern “{claim}”.", **values)
        yield Failure(text, each.cells)


def _far_from_people(scope: QuestionnaireScope, candidate: Candidate) -> Iterator[Failure]:
    for persona, score, gap in _beyond(candidate, "gap_closed"):
        values = {"persona": scope.persona_name(persona), "gap": terms.percent(gap)}
        if gap < 0:
            far = tr("As {persona}, it is further from real people than a blind guess.", **values)
        else:
            far = tr(
                "As {persona}, it lies far from real people, with {gap} of the gap closed.",
                **values,
            )
        cells = sorted(
            _compared_cells(score), key=lambda cell: -(scope.results.distance_to_people(cell) or 0)
        )
        yield Failure(sentences(far, _worst_item(scope, cells)), cells)


def _worst_item(scope: QuestionnaireScope, cells: list[Cell]) -> str:
    """`cells` begin with the furthest. Its item's mean is over the wordings."""
    worst = cells[0].question
    same = [
        c
        for c in cells
        if (c.question.instrument, c.question.item) == (worst.instrument, worst.item)
    ]
    human = scope.results.human_shares(cells[0])
    assert human is not None
    return tr(
        "On the question “{item}”, from {low} to {high}, it averages {mean:.1f} and people "
        "{human:.1f}.",
        low=cells[0].prompt.options[0],
        high=cells[0].prompt.options[-1],
        item=scope.instruments[worst.instrument].item_name(worst.item),
        mean=fmean(cell.mean or 0.0 for cell in same),
        human=float(cells[0].scores @ human),
    )


def _too_alike(scope: QuestionnaireScope, candidate: Candidate) -> Iterator[Failure]:
    for persona, score, diversity in _beyond(candidate, "diversity"):
        text = tr(
            "As {persona}, its answers are too much alike, with {share} of real people's "
            "diversity.",
            persona=scope.persona_name(persona),
            share=terms.percent(diversity),
        )
        yield Failure(text, _compared_cells(score))


def _far_in_means(scope: QuestionnaireScope, candidate: Candidate) -> Iterator[Failure]:
    trial, gaps = candidate.trial, defaultdict(list)
    for row in trial.data.mean_gaps:
        is_own = row.condition in trial.conditions
        if is_own and trial.data.is_well_sampled(row.condition, row.persona):
            gaps[row.condition.instrument, row.persona].append(row)
    farthest_first = sorted(gaps.items(), key=lambda each: -fmean(row.gap for row in each[1]))
    for (key, persona), rows in farthest_first:
        gap = fmean(row.gap for row in rows)
        steps = max(map(len, scope.instruments[key].items.values())) - 1
        if gap - fmean(row.chance for row in rows) > _FAR_IN_MEANS * steps:
            text = tr(
                "As {persona}, its mean answers lie {gap:.1f} scale points from people's.",
                persona=scope.persona_name(persona),
                gap=gap,
            )
            yield Failure(text, trial.cells(persona))


def _same_everywhere(scope: QuestionnaireScope, candidate: Candidate) -> Iterator[Failure]:
    trial = candidate.trial
    for row in trial.data.variation:
        is_own = not set(trial.data.wordings[row.condition]).isdisjoint(trial.conditions)
        if is_own and row.high is not None and row.high < _LEAST_VARIATION:
            text = tr(
                "Its personas reproduce only {share} of the variation between cultures.",
                share=terms.percent(row.share),
            )
            yield Failure(text, candidate.overall.cells)


def _missing_patterns(scope: QuestionnaireScope, candidate: Candidate) -> Iterator[Failure]:
    for each in candidate.overall.conclusions:
        if each.verdict == "absent":
            text = tr("It lacks the pattern “{claim}”.", claim=each.hypothesis.local_claim)
            yield Failure(text, each.cells)
    for persona, score in candidate.scores.items():
        if "min_replicated" in score.missed and score.replicated is not None:
            text = trn(
                "As {persona}, it shows {shown} of the {count} pattern tested, which is too few.",
                "As {persona}, it shows {shown} of the {count} patterns tested, which is too few.",
                len(score.conclusions),
                persona=scope.persona_name(persona),
                shown=score.replicated,
            )
            yield Failure(text, [cell for each in score.conclusions for cell in each.cells])


def _compared_cells(score: Score) -> list[Cell]:
    data = score.trial.data
    return [
        cell
        for row in score.compared
        if data.is_well_sampled(row.condition, row.persona)
        for cell in data.ratings(row.condition, row.persona).values()
        if cell.p is not None and data.human_shares(cell) is not None
    ]
