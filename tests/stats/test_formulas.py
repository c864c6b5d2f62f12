import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import jensenshannon

from audit.stats import formulas as statistics
from audit.stats.formulas import Interval

SCALE = np.arange(1.0, 7)
COUNTS = st.lists(st.integers(0, 40), min_size=6, max_size=6).filter(any).map(np.array)


@given(COUNTS, COUNTS)
def test_entropy_and_distances_equal_scipys(a, b):
    p, q = a / a.sum(), b / b.sum()
    assert statistics.entropy(p) == pytest.approx(stats.entropy(a, base=2))
    expected = stats.wasserstein_distance(SCALE, SCALE, a, b)
    assert statistics.wasserstein(p, q) == pytest.approx(expected)
    assert statistics.jensen_shannon(p, q) == pytest.approx(jensenshannon(a, b, 2) ** 2, abs=1e-9)


@given(COUNTS, COUNTS)
def test_ranks_equal_scipys_and_the_definition(a, b):
    x, y = np.repeat(SCALE, a), np.repeat(SCALE, b)
    assert statistics.cliffs_delta(a, b) == pytest.approx(np.sign(x[:, None] - y).mean())
    if np.count_nonzero(a + b) > 1:
        expected = stats.mannwhitneyu(x, y, method="asymptotic")
        assert statistics.mann_whitney(a, b) == pytest.approx(tuple(expected))


def test_two_pools_of_one_value_do_not_differ():
    assert statistics.mann_whitney([0, 4], [0, 5]) == (10, 1)


def test_holm():
    assert statistics.holm([0.01, 0.04, 0.03, 0.6]) == pytest.approx([0.04, 0.09, 0.09, 0.6])
    assert statistics.holm([]) == []


def test_with_many_replies_the_interval_is_welchs():
    a, b = np.array([90, 300, 500, 700, 200, 60]), np.array([400, 500, 600, 300, 100, 20])
    terms = [1, -1], [statistics.moments(SCALE, c / c.sum(), int(c.sum())) for c in (a, b)]
    welch = stats.ttest_ind(np.repeat(SCALE, a), np.repeat(SCALE, b), equal_var=False)
    assert statistics.contrast(*terms)[1:] == pytest.approx(welch.confidence_interval(), abs=5e-4)


@pytest.mark.parametrize(
    ("interval", "verdict"),
    [
        ((0.1, 0.01, 0.2), "replicated"),
        ((0.3 - 0.2, 0.3 - 0.2, 0.3 - 0.2), "replicated"),
        ((-0.3, -0.5, -0.1), "reversed"),
        ((0.05, 0.02, 0.08), "absent"),
        ((0.09, 0.02, 0.16), "inconclusive"),
        ((0.4, -0.1, 0.9), "inconclusive"),
    ],
)
def test_verdicts(interval, verdict):
    assert statistics.verdict(Interval(*interval), 0.1) == verdict
