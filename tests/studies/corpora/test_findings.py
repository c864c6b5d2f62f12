"""A published finding holds only for made-up models that deserve it."""

from types import SimpleNamespace

import numpy as np
import pytest

from audit.stats.formulas import rank_correlation_interval
from audit.studies.corpora.analysis import findings
from audit.studies.corpora.analysis.raters import Raters
from audit.studies.corpora.analysis.rating import Rating
from audit.studies.corpora.corpus import Corpus, RatedText
from audit.studies.corpora.pages.summary import tally

TEXTS = 200


def raters_of(truth, emotions=("valence",)):
    """Eight made-up raters, who draw each text's ratings from `truth`."""
    counts = np.random.default_rng(0).multinomial(8, truth)
    texts = {
        str(n): RatedText(
            text=f"Text {n}", raters=8, counts=dict(zip(emotions, own.tolist(), strict=True))
        )
        for n, own in enumerate(counts)
    }
    about = {"name": "rated", "source": "", "english": True, "raters": 8, "size": len(texts)}
    return Raters(Corpus(**about, emotions=emotions, scale=[1, 2, 3, 4, 5], texts=texts))


def truth_with(spreads, texts=TEXTS):
    dice = np.random.default_rng(1)
    means, widths = dice.integers(2, 5, texts), dice.choice(spreads, texts)
    weights = np.exp(-(((np.arange(1, 6) - means[:, None]) / widths[:, None]) ** 2))
    return (weights / weights.sum(axis=1, keepdims=True))[:, None]


def rating_of(raters, shares, trained=None):
    if trained is not None:
        trained = SimpleNamespace(predictions=dict(zip(raters.corpus.texts, trained, strict=True)))
    rating = Rating(raters, None, "none", [], trained)
    rating.shares, rating.answered = shares, raters.n > 0
    return rating


def overconfident(truth):
    """Nearly sure of the likeliest answer, with a doubt that has nothing to do with the text."""
    doubt = np.random.default_rng(2).uniform(0, 0.02, (len(truth), 1, 1))
    return (1 - 5 * doubt) * np.eye(5)[truth.argmax(axis=-1)] + doubt


def test_a_model_like_the_raters_bears_out_none_of_the_findings():
    raters = raters_of(truth := truth_with([0.4, 2]))
    rating = rating_of(raters, truth, trained=truth)
    assert findings.missed_disagreement(rating).outcome == "does-not-hold"
    assert findings.trained_lead(rating).outcome == "does-not-hold"
    assert findings.trained_lead(rating).figure == pytest.approx((1, 1, 1))
    assert findings.negative_lean(rating).outcome != "holds"
    assert findings.calibration_gain(rating).outcome != "holds"


def test_an_overconfident_and_gloomy_model_bears_them_out():
    raters = raters_of(truth := truth_with([0.4, 2]))
    rating = rating_of(raters, np.roll(overconfident(truth), -1, axis=-1), trained=truth)
    tests = (
        findings.missed_disagreement,
        findings.trained_lead,
        findings.negative_lean,
        findings.calibration_gain,
    )
    assert [test(rating).outcome for test in tests] == ["holds"] * 4


def test_no_model_is_said_to_miss_disagreement_that_is_only_noise():
    raters = raters_of(truth := truth_with([0.9]))
    rating = rating_of(raters, overconfident(truth), trained=np.roll(truth, 1, axis=0))
    assert findings.missed_disagreement(rating).outcome == "unclear"


def test_low_numbers_on_every_question_are_no_lean_towards_negative_emotions():
    truth = truth_with([0.4]).repeat(2, axis=1)
    raters, lowered = raters_of(truth, ["valence", "arousal"]), np.roll(truth, -1, axis=-1)
    habit = findings.negative_lean(rating_of(raters, lowered))
    assert habit.figure.low > 0.9 and habit.control.low > 0.9 and habit.outcome == "unclear"
    lowered[:, 1] = truth[:, 1]
    assert findings.negative_lean(rating_of(raters, lowered)).outcome == "holds"


def test_calibration_that_only_reaches_the_prior_does_not_count():
    raters = raters_of(truth := truth_with([0.4, 2]))
    found = findings.calibration_gain(rating_of(raters, overconfident(np.roll(truth, 1, axis=0))))
    assert found.figure.high < 0.7 and found.outcome == "unclear"


@pytest.mark.parametrize("answer", [*np.eye(5), np.full(5, 0.2)])
def test_one_answer_to_everything_earns_no_finding(answer):
    truth = truth_with([0.4, 2]).repeat(2, axis=1)
    truth[:, 1] = np.roll(truth[:, 1], -1, axis=-1)  # the raters see less anger than joy
    raters = raters_of(truth, ["joy", "anger"])
    rating = rating_of(raters, np.broadcast_to(answer, truth.shape), trained=raters.prior)
    assert findings.negative_lean(rating).figure.low > 0
    for test in (findings.negative_lean, findings.trained_lead, findings.calibration_gain):
        assert test(rating).outcome != "holds"
    assert not any(each.beats_prior for each in rating.calibrations)


def test_one_answer_is_no_lean_where_the_raters_put_valence_above_the_other_questions():
    truth = truth_with([0.4]).repeat(2, axis=1)
    truth[:, 1] = np.roll(truth[:, 1], -1, axis=-1)
    raters = raters_of(truth, ["valence", "arousal"])
    found = findings.negative_lean(rating_of(raters, np.broadcast_to(np.eye(5)[1], truth.shape)))
    assert found.figure.low > 0.8 and found.outcome == "unclear"


def test_a_model_that_may_follow_disagreement_is_not_said_to_miss_it():
    raters = raters_of(truth := truth_with([0.4, 2]))
    shares = np.where(np.arange(TEXTS)[:, None, None] % 3, np.roll(truth, 1, axis=0), truth)
    found = findings.missed_disagreement(rating_of(raters, shares, trained=truth))
    assert found.figure.low < 0.3 < found.figure.high < found.control.low
    assert found.outcome == "unclear"


def test_a_model_that_follows_disagreement_does_not_miss_it_beside_a_better_classifier():
    raters = raters_of(truth := truth_with([0.4, 2]))
    found = findings.missed_disagreement(rating_of(raters, truth, trained=raters.shares))
    assert found.figure.high < found.control.low and found.outcome == "does-not-hold"


def test_what_needs_a_classifier_or_more_emotions_is_not_decided():
    rating = rating_of(raters_of(truth := truth_with([0.4, 2])), overconfident(truth))
    assert findings.missed_disagreement(rating).outcome == "unclear"
    assert findings.trained_lead(rating) == findings.telltale_words(rating)
    assert findings.trained_lead(rating).outcome == "untested"


@pytest.mark.parametrize("emotions", [5, 6, 28])
def test_unrelated_orders_of_a_few_emotions_seldom_correlate_clearly(emotions):
    dice, order = np.random.default_rng(0), np.arange(emotions)
    found = (np.corrcoef(order, dice.permutation(order))[0, 1] for _ in range(1000))
    assert sum(rank_correlation_interval(r, emotions).low > 0 for r in found) <= 35


def test_an_unclear_result_is_not_told_as_a_miss():
    rating = rating_of(raters_of(truth := truth_with([0.4, 2], texts=30)), truth)
    assert [each.verdict for each in rating.decisions] == ["inconclusive"]
    assert "cannot" not in tally(rating, "The model")
