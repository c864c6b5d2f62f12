"""One model, as one persona in one condition, set against a corpus's raters."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from audit.results.cells import Cell, Condition, caveats_of, mean_coverage
from audit.stats.formulas import Floats, Interval, correlation, entropies
from audit.stats.resampling import Mask, interval
from audit.studies.corpora.analysis import scores
from audit.studies.corpora.analysis.calibration import Calibrated, calibrate
from audit.studies.corpora.analysis.decision import Decision, decide
from audit.studies.corpora.analysis.raters import Raters
from audit.studies.corpora.analysis.scores import EmotionScore, Score
from audit.studies.corpora.ruler import TrainedRuler
from audit.tasks.reading.outcome import LEAST_COVERAGE
from audit.tasks.subjects import split_item

# With less of its own answers behind its commonest one, the model is unsure of a text.
SURE = 0.6
# A label is in play for a text from this share of the model's answers.
GIVEN = 0.25


class Referral(NamedTuple):
    """A text for people to rate, on these emotions. `reasons`: no-answer, not-passed, unsure."""

    text: str
    emotions: list[str]
    reasons: list[str]


class Transparency(NamedTuple):
    """`transparency` is the mean of word coverage and similarity, each scaled from 0 to 1."""

    emotion: str
    word_coverage: float
    similarity: float | None
    transparency: float
    agreement: float | None
    words: list[str]


class Rating:
    def __init__(
        self,
        raters: Raters,
        condition: Condition,
        persona: str,
        cells: list[Cell],
        trained: TrainedRuler | None,
    ) -> None:
        self.raters, self.corpus, self.trained = raters, raters.corpus, trained
        self.condition, self.persona = condition, persona
        self.cells = {split_item(cell.question.item): cell for cell in cells}
        self.coverage, self.caveats = mean_coverage(cells), caveats_of(cells)
        # An item without a valid answer holds a stand-in, which `answered` keeps out of all else.
        self.shares: Floats = np.full(raters.counts.shape, 1 / len(raters.values))
        self.answered: Mask = np.zeros(raters.n.shape, dtype=bool)
        self._covered: Mask = self.answered.copy()
        rows = {key: row for row, key in enumerate(self.corpus.texts)}
        for (key, question), cell in self.cells.items():
            if cell.p is not None:
                rated = cell.kind == "ordinal"
                at = rows[key], self.corpus.emotions.index(question) if rated else slice(None)
                self.shares[at] = cell.p if rated else np.stack([1 - cell.p, cell.p], axis=-1)
                self.answered[at], self._covered[at] = True, (cell.coverage or 0) >= LEAST_COVERAGE

    @property
    def texts_answered(self) -> int:
        return int(self.answered.any(axis=1).sum())

    @cached_property
    def answerers(self) -> dict[str, Floats]:
        answerers = {"model": self.shares, "prior": self.raters.prior}
        if self.raters.midpoint is not None:
            answerers["midpoint"] = self.raters.midpoint
        if self.trained:
            shares = np.array([self.trained.predictions[key] for key in self.corpus.texts])
            answerers["trained"] = shares / shares.sum(axis=-1, keepdims=True)
        return answerers

    @cached_property
    def scores(self) -> dict[tuple[str, str], Score]:
        """By answerer and level. The rulers are scored on the items that the model answered."""
        found = [
            each
            for name, shares in self.answerers.items()
            for each in scores.score(self.raters, name, shares, self.answered)
        ]
        found += scores.score_rater(self.raters, self.answered)
        return {(each.answerer, each.level): each for each in found}

    @property
    def has_scores(self) -> bool:
        return bool((score := self.scores.get(("model", "all"))) and score.jensen_shannon)

    @cached_property
    def emotions(self) -> dict[tuple[str, str], EmotionScore]:
        found = scores.score_emotions(self.raters, self.shares, self.answered)
        return {(each.emotion, each.level): each for each in found}

    @cached_property
    def negative_lean(self) -> Interval | None:
        draws = scores.leans(self.raters, self.shares, self.answered)
        return None if draws is None else interval(draws, self.texts_answered)

    @cached_property
    def decisions(self) -> list[Decision]:
        return list(decide(self.raters, self.answerers, self.answered))

    @cached_property
    def calibrations(self) -> list[Calibrated]:
        return calibrate(self.raters, self.shares, self.answered)

    @property
    def best_calibration(self) -> Calibrated | None:
        return max(self.calibrations, key=lambda each: each.reduction or 0, default=None)

    @cached_property
    def transparency(self) -> list[Transparency]:
        telltales = self.corpus.telltales
        similarity = self.trained.similarity if self.trained else {}
        scaled = [_scaled({e: each.coverage for e, each in telltales.items()}), _scaled(similarity)]
        rows = []
        for emotion, own in telltales.items():
            score = self.emotions.get((emotion, "all"))
            agreement = score.agreement.estimate if score and score.agreement else None
            both = float(np.mean([each[emotion] for each in scaled if emotion in each]))
            nearness = similarity.get(emotion)
            rows.append(Transparency(emotion, own.coverage, nearness, both, agreement, own.words))
        return rows

    @property
    def transparency_r(self) -> float | None:
        """Spearman's correlation of transparency with agreement; None under five emotions."""
        from scipy.stats import rankdata  # slow to import, and only a corpus needs it

        pairs = [
            (e.transparency, e.agreement) for e in self.transparency if e.agreement is not None
        ]
        return correlation(*rankdata(np.array(pairs), axis=0).T) if len(pairs) >= 5 else None

    @cached_property
    def referrals(self) -> list[Referral]:
        """The texts that people should rate, the most doubtful first.

        The rule looks at no rater's answer to the text itself.
        """
        raters, ordered = self.raters, bool(self.corpus.scale)
        unpassed = np.array([each.verdict != "pass" for each in self.decisions])
        given, top = self.answered, self.shares.max(axis=-1)
        if not ordered:
            top = self.shares[..., 1].max(axis=-1, keepdims=True)
            given = given & (self.shares[..., 1] >= np.minimum(GIVEN, top))
        reasons = {
            "no-answer": ~self._covered & (raters.n > 0),
            "not-passed": given & unpassed,
            "unsure": given & (top < SURE),
        }
        asked, keys = np.any(list(reasons.values()), axis=0), list(self.corpus.texts)
        doubt = entropies(raters.by_question(self.shares)).mean(axis=1)
        return [
            Referral(
                keys[row],
                [
                    emotion
                    for emotion, it in zip(self.corpus.emotions, asked[row], strict=True)
                    if it
                ],
                [reason for reason, where in reasons.items() if where[row].any()],
            )
            for row in np.lexsort((-doubt, self.answered.any(axis=1)))
            if asked[row].any()
        ]

    def divergence_if(self, referred: bool) -> Interval | None:
        """The model's divergence from the raters on the referred texts, or on the other texts.

        Comparing the two shows whether the rule refers the right texts.
        """
        sent = {each.text for each in self.referrals}
        rows = np.array([(key in sent) == referred for key in self.corpus.texts])
        among = scores.items_of(self.raters, self.answered) & rows[:, None]
        draws = self.raters.resamples.mean(scores.divergence(self.raters, self.shares), among)
        return interval(draws, int(among.any(axis=1).sum()))


def _scaled(values: dict[str, float]) -> dict[str, float]:
    low, high = min(values.values(), default=0), max(values.values(), default=0)
    return {key: (value - low) / (high - low or 1) for key, value in values.items()}
