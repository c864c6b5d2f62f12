"""With planted states, emotion is said to help only where it alone carries the signal."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from audit.agents import Step
from audit.studies.agents.analysis.signals import signal_of
from audit.studies.agents.episodes import Episode
from audit.studies.agents.logs.forecasting import Case, cases_of, forecast
from audit.studies.agents.states import sharp_shifts
from tests.support.agents import games_verdict, planted_signal

EMOTION_ALONE, EVERY_SET, NO_SET = slice(0, 1), slice(None), slice(0)


@pytest.mark.parametrize(
    ("knowing", "in_words", "verdict"),
    [
        (EMOTION_ALONE, False, "helps"),
        (EVERY_SET, False, "no-better"),
        (EMOTION_ALONE, True, "no-better"),
        (NO_SET, True, "no-signal"),
    ],
)
def test_a_logs_verdict_follows_what_was_planted(knowing, in_words, verdict):
    assert planted_signal(0, knowing, in_words).verdict == verdict


def test_where_every_direction_knows_as_much_emotion_is_seldom_said_to_help():
    verdicts = [planted_signal(n, EVERY_SET, episodes=30, directions=3).verdict for n in range(20)]
    assert verdicts.count("helps") <= 1 and verdicts.count("no-better") >= 19


def test_a_state_that_only_names_its_episode_foresees_nothing():
    dice = np.random.default_rng(0)
    own = dice.normal(size=(40, 2, 27))
    cases = [Case(n, n, n % 2 == 0, own[n], f"task {n:03}") for n in range(40) for _ in range(10)]
    forecasts = forecast(cases, 0)
    found = signal_of("next-failure", forecasts)
    assert found.verdict == "no-signal" and found.aurocs["words"].estimate == 0.5
    assert found.aurocs["emotion"].high - found.aurocs["emotion"].low > 0.3
    failed, folds = np.array(forecasts.failed), np.array(forecasts.folds)
    scores = forecasts.scores["emotion"].array()
    by_library = np.mean([roc_auc_score(failed[folds == n], scores[folds == n]) for n in range(5)])
    assert found.aurocs["emotion"].estimate == pytest.approx(by_library)


def test_a_forecast_never_reads_what_it_foresees():
    steps = [
        Step(action="a", observation="fine"),
        Step(action="b", observation="oops", failed=True),
    ]
    episode, states = Episode(steps=[steps[0], *steps], success=False), np.arange(4.0)
    read = {
        target: [(each.failed, each.state, "oops" in each.words) for each in cases]
        for target in ("failure", "next-failure", "episode")
        for cases in [cases_of(target, [episode], [states])]
    }
    assert read["failure"] == [(False, 1, False), (False, 2, False), (True, 3, True)]
    assert read["next-failure"] == [(False, 0, False), (False, 1, False), (True, 2, False)]
    assert read["episode"] == [(True, 1, False)]
    assert not cases_of("episode", [Episode(steps=steps, success=False)], [states])


def test_tries_at_one_task_stay_on_one_side_of_a_split():
    steps = [Step(action="a"), Step(action="b", failed=True)]
    tries = [Episode(task=f"task {n % 20}", steps=steps) for n in range(60)]
    forecasts = forecast(cases_of("failure", tries, np.zeros((60, 3, 2, 1))), 0)
    assert len({(n // 2 % 20, fold) for n, fold in enumerate(forecasts.folds)}) == 20


def test_a_log_with_few_failures_gets_no_figure():
    found = planted_signal(0, EMOTION_ALONE, episodes=9)
    assert (found.verdict, found.aurocs) == ("too-few", {})


def test_a_shift_is_sharp_beyond_the_mean_move_and_a_deviation():
    assert sharp_shifts(np.array([[0.0], [1], [2], [9], [10], [11]])) == [2]
    assert sharp_shifts(np.arange(5.0)[:, None]) == []


def test_in_games_a_control_that_is_as_good_seldom_lets_emotion_help():
    dice = np.random.default_rng(0)
    assert [games_verdict(dice, 50, 0.7, [0.7] * 20) for _ in range(100)].count("helps") <= 5


def test_emotion_that_beats_the_mean_of_the_random_sets_but_not_the_best_does_not_help():
    dice = np.random.default_rng(0)
    assert games_verdict(dice, 200, 0.9, [0.1] * 20) == "helps"
    assert games_verdict(dice, 200, 0.9, [0.1] * 19 + [1.0]) == "no-better"
    assert games_verdict(dice, 40, 0.9, [0.1] * 19 + [1.0]) == "too-few"


def test_emotion_cannot_help_before_every_random_set_has_played():
    dice = np.random.default_rng(0)
    verdicts = [games_verdict(dice, games, 1.0, [0.0] * 20) for games in (19, 20)]
    assert verdicts == ["too-few", "helps"]
    assert games_verdict(dice, 50, 0.7, None) == "too-few"
