"""Importing a made-up file of the everyday norms' layout and size."""

import os

import numpy as np

from audit.prompts.countries import country_personas
from tests.benchmarks.common import in_a_process, scratch
from tests.support.norms import made_up_norms

IMPORT = "audit.import_humans(sys.argv[1], 'everyday-norms', 'norms')"

with scratch() as folder:
    os.environ["EMOTION_AUDIT_HOME"] = str(folder)
    codes = [each.country for each in country_personas().values()][:90]
    others = [f"other_{n}" for n in range(12)]
    table, rng = made_up_norms(codes, 282, 0.2236, others), np.random.default_rng(0)
    person = table.ResponseId.factorize()[0]
    table = table.assign(**{f"x{n}": rng.integers(1000, 9999, 10**5)[person] for n in range(76)})
    table.to_csv(path := folder / "norms.csv", index=False, na_rep="NA")
    seconds, peak = in_a_process(IMPORT, path)
    print(f"{len(table):,} rows, {path.stat().st_size / 1e6:.0f} MB: {seconds:.0f} s, {peak} MB")
