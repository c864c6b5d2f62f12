"""Scoring forecasts of one target on one set of turns, with intervals from resampling dialogues."""

from typing import Literal, NamedTuple

import numpy as np

from audit.stats.formulas import MARGIN_SHARE, Floats, Interval, paired_shares
from audit.stats.replication import Outcome
from audit.stats.resampling import Mask, Places, Resamples, aurocs, interval
from audit.studies.dialogues.records import (
    BASE_RATES,
    NO_EMOTION,
    PRIOR,
    SHUFFLED,
    SPEAKER,
    TEXT,
    WITHOUT_REPLY,
)

Target = Literal["emotion", "negative", "utterance", "act"]
Measure = Literal["log_loss", "auroc", "accuracy"]
Verdict = Literal["helped", "no-gain", "too-few"]

BINS = 10
_LEAST_CHANCE = 1e-6


class Bin(NamedTuple):
    """Probabilities of about the same size, and how often what they foretold came about."""

    forecast: float
    happened: float
    size: int


class Scores:
    """Step one is judged by log-loss, against base rates; step two by accuracy, against no emotion.

    Each measure is kept by draw, so that differences are paired.
    """

    def __init__(self, target: Target, owners: Places, folds: Places) -> None:
        own, self._owner = np.unique(owners, return_inverse=True)
        self.target, self.turns, self.dialogues = target, len(owners), len(own)
        self._folds, self._weights = folds, Resamples(len(own)).weights
        self._draws: dict[str, dict[Measure, Floats]] = {}
        self._hits: dict[str, Floats] = {}
        self.reliability: dict[str, list[Bin]] = {}
        self._step_one = target in ("emotion", "negative")
        self.controls = (PRIOR, SPEAKER, BASE_RATES) if self._step_one else (NO_EMOTION, SHUFFLED)

    @property
    def predictors(self) -> list[str]:
        return list(self._draws)

    def add(self, predictor: str, hit: Floats, chance_of_truth: Floats | None = None) -> None:
        self._hits[predictor] = np.asarray(hit, dtype=float)
        own = self._draws[predictor] = {"accuracy": self._mean(hit)}
        if chance_of_truth is not None:
            own["log_loss"] = self._mean(-np.log(chance_of_truth.clip(_LEAST_CHANCE)))

    def add_distributions(self, predictor: str, chances: Floats, truth: Places) -> None:
        self.add(predictor, hits(chances, truth), chances[np.arange(len(truth)), truth])
        self.reliability[predictor] = _bins(chances, truth[:, None] == np.arange(chances.shape[1]))
        if self.target == "negative":
            self._draws[predictor]["auroc"] = aurocs(
                chances[:, 1], truth == 1, self._weights, self._owner, self._folds
            )

    def of(self, predictor: str, measure: Measure) -> Interval | None:
        draws = self._draws[predictor].get(measure)
        return None if draws is None else interval(draws, self.dialogues)

    def gain(self, predictor: str, over: str | None = None) -> Interval | None:
        """The predictor's gain over `over`, or over the first control. Above 0 is better."""
        measure: Measure = "log_loss" if self._step_one else "accuracy"
        over = over or self.controls[0]
        ours, theirs = (self._draws[each].get(measure) for each in (predictor, over))
        if ours is None or theirs is None:
            return None
        found = interval(theirs - ours if self._step_one else ours - theirs, self.dialogues)
        if self._step_one or not found:
            return found
        # Where few picks differ, resampling them gives too narrow an interval.
        least = paired_shares(self._hits[predictor] - self._hits[over])
        return found._replace(low=min(found.low, least.low), high=max(found.high, least.high))

    def least_gain(self, predictor: str, *rivals: str) -> Interval | None:
        """The predictor's gain over the best of the controls and any `rivals`."""
        gains = [self.gain(predictor, each) for each in (*self.controls, *rivals)]
        return min((gain for gain in gains if gain), default=None)

    @property
    def reply_gain(self) -> Interval | None:
        """The gain from reading the reply, over the forecast without it and over the controls.

        The controls count since the forecast without the reply may be worse than none.
        """
        return self.least_gain(TEXT, WITHOUT_REPLY)

    @property
    def reply_helped(self) -> bool:
        return self.verdict(TEXT, WITHOUT_REPLY) == "helped"

    def verdict(self, predictor: str, *rivals: str) -> Verdict:
        gains = [self.gain(predictor, each) for each in (*self.controls, *rivals)]
        if not all(gains):
            return "too-few"
        return "helped" if all(gain and gain.low > 0 for gain in gains) else "no-gain"

    def outcome(self, predictor: str, candidates: int) -> Outcome:
        """In step two: whether the published finding, that an emotion helps, holds.

        A forecaster that only guesses among the `candidates` is no evidence against the finding.
        """
        if not (gain := self.gain(predictor)):
            return "untested"
        if self.verdict(predictor) == "helped":
            return "holds"
        plain = self.of(NO_EMOTION, "accuracy")
        can_pick = plain is not None and plain.low > 1 / candidates
        return "does-not-hold" if can_pick and gain.high < MARGIN_SHARE else "unclear"

    def calibration_error(self, predictor: str) -> float | None:
        """How much probability lies in the wrong place, from 0 to 1."""
        if not (bins := self.reliability.get(predictor)):
            return None
        return sum(each.size * abs(each.forecast - each.happened) for each in bins) / self.turns / 2

    def _mean(self, values: Floats) -> Floats:
        totals, counts = np.bincount(self._owner, values), np.bincount(self._owner)
        return np.asarray(self._weights @ totals / (self._weights @ counts))


def hits(chances: Floats, truth: Places) -> Floats:
    """For each row, 1 if the true option ranks first. Options that tie for first share the 1."""
    leading = chances >= chances.max(axis=1, keepdims=True) * (1 - 1e-6)
    return np.asarray(leading[np.arange(len(truth)), truth] / leading.sum(axis=1))


def _bins(chances: Floats, happened: Mask) -> list[Bin]:
    numbers = (chances * BINS).astype(int).clip(0, BINS - 1)
    return [
        Bin(float(chances[own].mean()), float(happened[own].mean()), int(own.sum()))
        for own in (numbers == number for number in np.unique(numbers))
    ]
