"""Planted shares of the variation between ISEAR's countries, as they are measured."""

import os
from statistics import fmean

import audit
from tests.benchmarks.common import scratch
from tests.support.countries import reproducing, resampled, write_audit

PLANTED, TRIALS = {"all": 1.0, "half": 0.5, "none": 0.0}, 40


def shares(results):
    return results.table("variation").set_index("model")


with scratch() as folder:
    os.environ["EMOTION_AUDIT_HOME"] = str(folder)
    models = {name: reproducing(share) for name, share in PLANTED.items()}
    for method in ("sample", "exact"):
        results = audit.open_audit(write_audit(folder / f"{method}.audit", models, method=method))
        print(method, shares(results).share.round(3).to_dict())
    fresh = [shares(results.attach(resampled("fresh", seed))) for seed in range(TRIALS)]
    for name, planted in PLANTED.items():
        rows = [table.loc[name] for table in fresh]
        covered = fmean(row.low - 1e-9 <= planted <= row.high + 1e-9 for row in rows)
        print(
            f"{name}, against fresh samples: {fmean(row.share for row in rows):.3f}, uncorrected "
            f"{fmean(row.uncorrected for row in rows):.3f}, in its interval {covered:.0%}"
        )
