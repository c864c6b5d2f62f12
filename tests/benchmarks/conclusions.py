"""How often the conclusions err, on made-up models whose truth is known."""

import sys

from tests.support.simulated import DIRECTIONS, Simulation, arbitrary, human_like, shifted


def directions(simulation, kind, trials, hypothesis=None):
    drawn = [each for _ in range(trials) for each in simulation.conclusions(kind)]
    counted = [each for each in drawn if hypothesis in (None, each.hypothesis.id)]
    return f"{sum(each.verdict in DIRECTIONS for each in counted)} of {len(counted)}"


def main(trials):
    for method in ("exact", "sample"):
        plain, controlled = (Simulation(method, placebos, seed=2026) for placebos in (0, 6))
        print(f"{method}, arbitrary, no placebos: {directions(plain, arbitrary, trials)}")
        print(f"{method}, arbitrary: {directions(controlled, arbitrary, trials // 2)}")
        replicated = [
            sum(each.verdict == "replicated" for each in controlled.conclusions(human_like))
            for _ in range(trials // 4)
        ]
        print(f"{method}, human-like: {sum(n >= 7 for n in replicated)} of {len(replicated)}")
        print(f"{method}, shifted: {directions(controlled, shifted, trials, 'H4')}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 400)
