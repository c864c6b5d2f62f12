from math import log

import pytest

from audit.tasks.reading.probabilities import TAIL_LIMIT, exact_distribution

TOKENS = [("1", log(0.4)), ("2", log(0.2)), (" 2", log(0.2)), ("I", log(0.1)), ("12", log(0.01))]


def read(temperature, labels=("1", "2"), floor=None):
    return exact_distribution(TOKENS, floor, labels, temperature)


def test_coverage_is_the_mass_on_the_options_at_temperature_one():
    assert read(1).p == pytest.approx([0.5, 0.5])
    assert read(0.5).coverage == pytest.approx(0.8)


def test_spellings_are_tempered_before_they_are_summed():
    assert read(0.5).p == pytest.approx([2 / 3, 1 / 3])


@pytest.mark.parametrize("temperature", [0, 1e-9])
def test_the_cold_limit_is_the_likeliest_option(temperature):
    assert read(temperature).p.tolist() == [1, 0]


def test_an_unseen_option_matters_more_as_it_gets_warmer():
    assert read(0.5, ("1", "2", "3"), log(0.01)).tail < TAIL_LIMIT
    assert read(1, ("1", "2", "3"), log(0.01)).tail == pytest.approx(0.01 / 0.81)
    assert read(2, ("1", "2", "3"), log(0.01)).tail > 0.05


def test_no_option_seen_is_no_distribution():
    assert read(1, ("5", "6"))[:2] == (None, 0)
