"""Short runs of the simulations. `tests.benchmarks.conclusions` measures the rates."""

import pytest
from scipy.stats import binomtest

from tests.support.simulated import DIRECTIONS, Simulation, arbitrary, human_like, shifted

BOTH_METHODS = pytest.mark.parametrize("method", ["exact", "sample"])


def could_be_one_in_twenty(directions):
    return binomtest(sum(directions), len(directions), 0.05, alternative="greater").pvalue > 0.01


@BOTH_METHODS
def test_an_arbitrary_model_seldom_gets_a_direction(method):
    simulation = Simulation(method, placebos=0, seed=1)
    drawn = [each for _ in range(20) for each in simulation.conclusions(arbitrary)]
    assert not any(each.verdict == "invalid" for each in drawn)
    assert could_be_one_in_twenty([each.verdict in DIRECTIONS for each in drawn])
    # Its single wordings are another matter, and the reason for all this.
    findings = [finding.verdict in DIRECTIONS for each in drawn for finding in each.findings]
    assert sum(findings) > len(findings) / 3


@BOTH_METHODS
def test_a_human_like_model_is_found(method):
    simulation = Simulation(method, placebos=6, seed=1)
    for _ in range(3):
        assert sum(each.verdict == "replicated" for each in simulation.conclusions(human_like)) >= 7


def test_placebos_catch_a_model_that_any_persona_shifts():
    def h4(placebos):
        simulation = Simulation("exact", placebos, seed=1)
        trials = (simulation.conclusions(shifted) for _ in range(12))
        return [each for trial in trials for each in trial if each.hypothesis.id == "H4"]

    assert could_be_one_in_twenty([each.verdict in DIRECTIONS for each in h4(6)])
    assert not could_be_one_in_twenty([each.verdict in DIRECTIONS for each in h4(0)])
