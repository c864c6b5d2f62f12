"""How often chance makes an arm help, or parts two identical models. An argument sets trials."""

import sys
from statistics import fmean

from tests.support.simulated import Contest, arbitrary, human_like

if __name__ == "__main__":
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    for method in ("exact", "sample"):
        for kind in (arbitrary, human_like):
            contest = Contest(method, seed=2)
            helped, tied = zip(*(contest.once(kind) for _ in range(trials)), strict=True)
            print(f"{method}, {kind.__name__}: helps {fmean(helped):.1%}, tie {fmean(tied):.1%}")
