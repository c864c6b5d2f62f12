"""A plan's power: the effects that it can detect, its chance of a pass, and its cheapest size."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from audit.design.design import Design
from audit.design.rounds import ROUNDS
from audit.design.wordings import named_variants, repeats_of, variants_of
from audit.errors import AuditError
from audit.i18n import tr
from audit.prompts.placebo import OPPONENT
from audit.prompts.prompt import Question
from audit.prompts.rewording import MOST_WORDINGS
from audit.stats.bounds import Rate
from audit.stats.formulas import MARGIN_SHARE
from audit.studies.questionnaires.changes.setup import PersonaAnswers, Setup
from audit.studies.questionnaires.cultures.variation import cultures_in
from audit.studies.questionnaires.decision.foresight import rehearsed
from audit.studies.questionnaires.decision.measures import Measure
from audit.studies.questionnaires.decision.scores import Judgement, Score
from audit.studies.questionnaires.design import Questionnaires
from audit.studies.questionnaires.patterns.conclusions import Conclusion
from audit.studies.questionnaires.patterns.counts import NEAR_ZERO
from audit.studies.questionnaires.power.assumptions import Assumptions
from audit.studies.questionnaires.power.faithful import FaithfulAudits
from audit.studies.questionnaires.power.noise import Noise, Rated
from audit.studies.questionnaires.power.trials import (
    CultureTrials,
    Flags,
    PatternTrials,
    RatingTrials,
    Shown,
    Size,
    count_shown,
)
from audit.studies.questionnaires.validity.controls import LEAST_WORDINGS
from audit.tasks import likert

# The `repeats` that are tried.
LADDER = (20, 40, 70, 100, 140, 190, 280, 400, 600, 1000)
_FEWEST_TRIALS, _MOST_TRIALS = 100, 400
# The cap on trials times ratings, which bounds the time and the memory.
_MOST_IMAGINED = 300_000
MOST_RATINGS = 20_000
_IN_THE_PLAN = ("no-people", "no-patterns", "no-contrast", "several-languages")


class Asking(NamedTuple):
    """How much a plan asks. `repeats` is None where probabilities are read."""

    wordings: int
    repeats: int | None


class PatternPower(NamedTuple):
    """The power to detect one pattern, with effects in scale points.

    `smallest` is the least effect found with the requested power. `power` is the chance of finding
    `effect`.
    """

    pattern: Conclusion
    smallest: float | None
    effect: float
    is_peoples: bool
    power: float


class Cheapest(NamedTuple):
    """The cheapest size that reaches the power; or else the largest that was tried."""

    asking: Asking
    requests: int
    chance: float
    is_enough: bool


@dataclass(frozen=True)
class Power:
    """A plan's estimated power.

    `criteria` holds the chance of meeting each criterion as every persona, and `passes` that of
    meeting them all.
    """

    design: Design
    noise: Noise
    assumed: Assumptions
    trials: int
    asking: Asking
    requests: int
    patterns: list[PatternPower]
    passes: float | None
    criteria: dict[Measure, float]
    for_patterns: Cheapest | None
    for_a_pass: Cheapest | None


def power_of(design: Design, noise: Noise, assumed: Assumptions) -> Power:
    study = Simulation(design, noise, assumed.effect)
    plan, wanted = design.plan, assumed.power
    repeats = None if plan.method == "exact" else plan.repeats
    asking = Asking(min(MOST_WORDINGS, len(variants_of(plan, likert.KEY))), repeats)
    criteria = study.criteria_met(asking) if study.scores else {}
    patterns = list(study.pattern_powers(asking, wanted))
    return Power(
        design,
        noise,
        assumed,
        study.trials,
        asking,
        study.requests(asking),
        patterns,
        study.chance_of_a_pass(asking) if criteria else None,
        {measure: float(met.mean()) for measure, met in criteria.items()},
        study.cheapest(study.least_power, wanted) if study.findable else None,
        study.cheapest(study.chance_of_a_pass, wanted) if criteria else None,
    )


class Simulation:
    """Simulates audits of a faithful model.

    It learns what is compared with what by running the real analysis on stand-in answers.
    """

    def __init__(self, design: Design, noise: Noise, effect: float) -> None:
        self._plan, candidate = design.plan, next(iter(rehearsed(_on_ratings(design))))
        self._setup = setup = candidate.setup
        self.scores = candidate.scores if self._plan.criteria.given else {}
        setups = dict.fromkeys([setup, setup.in_one_language or setup] if self.scores else [setup])
        self._rated = {key: _rated(list(setups), key) for key in setup.data.instruments}
        ratings = sum(map(len, self._rated.values()))
        self.trials = int(np.clip(_MOST_IMAGINED // ratings, _FEWEST_TRIALS, _MOST_TRIALS))
        pooled = [c for tasks in setup.by_task.values() for c in tasks[likert.KEY]]
        own = [
            pattern
            for alike in setups
            for persona in self.scores
            for pattern in PersonaAnswers(alike, [persona]).conclusions
        ]
        self.audits = {
            key: FaithfulAudits(
                setup.data,
                key,
                rated,
                (pattern for pattern in (*pooled, *own) if pattern.condition.instrument == key),
                (noise.on(key), effect),
                self.trials,
            )
            for key, rated in self._rated.items()
        }
        self._patterns = {
            _identity(pattern): PatternTrials(self.audits[pattern.condition.instrument], pattern)
            for pattern in (*own, *pooled)
        }
        self._pooled = [self._patterns[_identity(pattern)] for pattern in pooled]
        # People's own size of a pattern may be too small to count as a difference at all.
        self.findable = [trials for trials in self._pooled if trials.effect > MARGIN_SHARE]
        self._cultures = {
            shared: CultureTrials(self.audits[shared.instrument], shared, cultures)
            for alike in (setups if self.scores else ())
            for shared in alike.rated
            if (cultures := setup.data.once(cultures_in, shared))
        }
        self._ratings = {persona: self._rating_trials(persona) for persona in self.scores}
        self.criteria_met = cache(self._criteria_met)

    def pattern_powers(self, asking: Asking, wanted: float) -> Iterator[PatternPower]:
        for trials in self._pooled:
            pattern, points = trials.pattern, trials.pattern.score_range
            is_peoples = bool(self._setup.data.planned_means(pattern.condition.instrument))
            found = PatternPower(pattern, None, trials.effect * points, is_peoples, 0.0)
            if asking.wordings >= LEAST_WORDINGS:
                short = trials.shortfalls(self._size(asking))
                smallest = (trials.effect + float(np.quantile(short, wanted))) * points
                found = found._replace(smallest=smallest, power=float(np.mean(short < 0)))
            yield found

    def least_power(self, asking: Asking) -> float:
        size = self._size(asking)
        return min(float(np.mean(trials.shortfalls(size) < 0)) for trials in self.findable)

    def chance_of_a_pass(self, asking: Asking) -> float:
        return float(np.all(list(self.criteria_met(asking).values()), axis=0).mean())

    def cheapest(self, chance: Callable[[Asking], float], wanted: float) -> Cheapest:
        """The smallest size whose `chance` reaches `wanted`, or else the largest size.

        Wordings share the replies, so under sampling the most wordings cost no more.
        """
        if self._plan.method == "exact":
            fewest = max(LEAST_WORDINGS, len(named_variants(self._plan, likert.KEY)))
            sizes = [Asking(count, None) for count in range(fewest, MOST_WORDINGS + 1)]
        else:
            sizes = [Asking(MOST_WORDINGS, repeats) for repeats in LADDER]
        best = sizes[-1]
        if is_enough := chance(best) >= wanted:
            best = sizes[bisect_left(sizes, True, key=lambda size: chance(size) >= wanted)]
        return Cheapest(best, self.requests(best), chance(best), is_enough)

    def requests(self, asking: Asking) -> int:
        """The number of requests for one model's ratings at one temperature, placebos included."""
        size, data = self._size(asking), self._setup.data
        questions = sum(cell.model == self._setup.model for cell in data.measured.cells)
        owned = self._setup.measured.design.of(Questionnaires)
        asked = {setting.instrument for setting in owned.placebo_settings(self._plan)}
        placebos = size.placebos * sum(len(data.instruments[key].items) for key in asked)
        real, sham = (sum(n or 1 for n in own) for own in (size.replies, size.placebo_replies))
        return questions * real + placebos * sham

    def _size(self, asking: Asking) -> Size:
        changes = {"wordings": asking.wordings, "repeats": asking.repeats or 1}
        plan = self._plan.model_copy(update=changes)
        replies = [
            tuple(
                repeats_of(plan, Question("", likert.KEY, persona, "", variant, ""))
                if asking.repeats
                else None
                for variant in variants_of(plan, likert.KEY)[:MOST_WORDINGS]
            )
            for persona in ("", OPPONENT)
        ]
        looks = ROUNDS if plan.method == "adaptive" else 1
        return Size(replies[0], replies[1], plan.placebos_in(likert.KEY), looks)

    def _rating_trials(self, persona: str) -> RatingTrials | None:
        data, parts = self._setup.data, []
        for shared in self._setup.rated:
            if people := data.people(shared.instrument, persona):
                audits, spoken = self.audits[shared.instrument], data.spoken_by(persona, shared)
                rated = [Rated(persona, spoken, item) for item in audits.items if item in people.p]
                parts.append((audits, people, rated))
        return RatingTrials(parts) if parts else None

    def _criteria_met(self, asking: Asking) -> dict[Measure, Flags]:
        """For each criterion, flag the trials in which every persona meets it."""
        size, met = self._size(asking), dict[Measure, Flags]()
        exaggeration = cache(lambda shared: self._cultures[shared].exaggeration(size))
        for persona, score in self.scores.items():
            ratings = self._ratings[persona]
            judging = _Judging(self, score, size, ratings, exaggeration)
            for judgement in score.judgements:
                is_open = judgement.observed.obstacle not in _IN_THE_PLAN
                if is_open and asking.wordings >= LEAST_WORDINGS:
                    own = judging.meets(judgement)
                else:
                    own = np.full(self.trials, False)
                met[judgement.measure] = met.get(judgement.measure, own) & own
        return met

    def shown(self, pattern: Conclusion, size: Size) -> Shown:
        return self._patterns[_identity(pattern)].shown(size)

    def slopes(self, setup: Setup, persona: str, size: Size) -> Iterator[Shown]:
        for shared in filter(self._cultures.__contains__, setup.rated):
            group = setup.data.means_of(shared.instrument, persona)
            is_its_speaker = group and setup.data.speakers(shared.instrument)[group] == persona
            if group and is_its_speaker and (slope := self._cultures[shared].slope(group, size)):
                yield slope

    @property
    def compared(self) -> list[object]:
        """The conditions in which the size of differences is measured."""
        return [shared for shared in self._setup.rated if shared in self._cultures]


class _Judging:
    """One persona's criteria at one size."""

    def __init__(
        self,
        study: Simulation,
        score: Score,
        size: Size,
        ratings: RatingTrials | None,
        exaggeration: Callable[[object], np.ndarray],
    ) -> None:
        self._study, self._score, self._size = study, score, size
        self._ratings = cache(lambda: ratings.measure(size) if ratings else (None, None))
        self._patterns = cache(
            lambda: [study.shown(pattern, size) for pattern in score.conclusions]
        )
        self._exaggeration = exaggeration

    def meets(self, judgement: Judgement) -> Flags:
        study, bound, key = self._study, judgement.bound, judgement.measure.key
        always = np.full(study.trials, True)
        match key:
            case "replicated":
                return count_shown(self._patterns(), study.trials) >= bound
            case "reversed":
                lows = (own.figures.value - own.figures.reach() for own in self._patterns())
                return np.asarray(sum((low <= -NEAR_ZERO for low in lows), 0 * always) <= bound)
            case "gap_closed" | "diversity":
                figures = self._ratings()[key == "diversity"]
                return figures.value - figures.reach() >= bound if figures else ~always
            case "uses_persona":
                uses = chain(*map(self._uses, self._score.showing_persona))
                return np.asarray(np.all(list(uses), axis=0))
            case "exaggeration":
                highs = map(self._exaggeration, study.compared)
                return np.asarray(np.all([always, *(high <= bound for high in highs)], axis=0))
            case "refused" if all(self._size.replies):
                harmonic = len(self._size.replies) ** 2 / sum(
                    1 / n for n in self._size.replies if n
                )
                replies = Rate(0.0, harmonic * len(self._score.cells), self._size.looks)
                return np.full(study.trials, replies.high() <= bound)
        return always

    def _uses(self, answers: PersonaAnswers) -> list[Flags]:
        """The conditions for using the persona, each flagged by trial.

        Some contrast with other cultures must be shown, and every slope must be above zero.
        """
        study, size = self._study, self._size
        between = (own for own in answers.conclusions if own.hypothesis.compares_cultures)
        slopes = list(study.slopes(answers.setup, answers.personas[0], size))
        count = count_shown([*(study.shown(own, size) for own in between), *slopes], study.trials)
        return [count >= 1, *(slope.figures.value > 0 for slope in slopes)]


def _on_ratings(design: Design) -> Design:
    plan, instruments = design.plan, design.of(Questionnaires).instruments
    if likert.KEY not in plan.tasks or not instruments:
        raise AuditError(
            tr(
                "Power can be calculated only for ratings (Likert); add a questionnaire and the "
                "rating task."
            )
        )
    ratings = len(plan.personas) * sum(len(own.items) for own in instruments.values())
    if ratings > MOST_RATINGS:
        raise AuditError(
            tr(
                "The plan has {count:,} ratings over all its personas, and power can be calculated "
                "for {most:,} at most; try again with fewer personas.",
                count=ratings,
                most=MOST_RATINGS,
            )
        )
    changes = {
        "tasks": [likert.KEY],
        "models": [plan.models[0].model_copy(update={"tasks": None})],
        "criteria": plan.criteria.model_copy(update={"max_steered": None}),
    }
    return replace(design, plan=plan.model_copy(update=changes))


def _rated(setups: list[Setup], key: str) -> list[Rated]:
    cells = (c for setup in setups for p in setup.measured.plan.personas for c in setup.cells(p))
    asked = (cell.question for cell in cells if cell.question.instrument == key)
    return list(dict.fromkeys(Rated(own.persona, own.language, own.item) for own in asked))


def _identity(pattern: Conclusion) -> tuple[object, ...]:
    return pattern.condition, pattern.hypothesis.id, *pattern.findings[0].weights.items()
