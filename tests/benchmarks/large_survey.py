"""Importing a made-up survey of 850,000 rows and 81 columns. An argument gives its countries."""

import os
import sys

import numpy as np
import pandas as pd

from audit.studies.questionnaires.importing.countries import countries
from tests.benchmarks.common import in_a_process, scratch
from tests.support.planted import SOCIAL

ROWS, AT_ONCE = 850_000, 50_000
IMPORT = "audit.import_humans(sys.argv[1], 'social-emotions', 'large')"


def build(path, names):
    """Beside the 48 items stand an id, and 31 columns of which hardly two values are alike."""
    rng = np.random.default_rng(0)
    for start in range(0, ROWS, AT_ONCE):
        table = {"id": start + np.arange(AT_ONCE), "Country": rng.choice(names, AT_ONCE)}
        table |= {item.replace("/", "_"): rng.integers(1, 7, AT_ONCE) for item in SOCIAL.items}
        table |= {f"timing_{n}": rng.integers(10**8, 2 * 10**9, AT_ONCE) for n in range(31)}
        pd.DataFrame(table).to_csv(path, mode="a", header=not start, index=False)


with scratch() as folder:
    os.environ["EMOTION_AUDIT_HOME"] = str(folder)
    build(
        folder / "large.csv", list(countries().values())[: int(sys.argv[1]) if sys.argv[1:] else 3]
    )
    seconds, peak = in_a_process(IMPORT, folder / "large.csv")
    print(f"{(folder / 'large.csv').stat().st_size / 1e6:.0f} MB in {seconds:.0f} s and {peak} MB")
