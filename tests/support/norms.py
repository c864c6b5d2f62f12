"""Made-up ratings, laid out as the file of everyday norms is said to be."""

import numpy as np
import pandas as pd

from audit.prompts.library import INSTRUMENTS


def made_up_norms(codes, people, share=0.6, others=("sing",)):
    """Each person rates that `share` of the behaviours in the situations."""
    norms, rng = INSTRUMENTS.load("everyday-norms"), np.random.default_rng(0)
    levels = [codes, range(people), [*norms.emotions, *others], list(norms.sections)]
    names = ["code", "person", "behavior", "situation"]
    table = pd.MultiIndex.from_product(levels, names=names).to_frame(index=False)
    table = table[rng.random(len(table)) < share].reset_index(drop=True)
    table["ResponseId"] = "R_" + table.code + table.pop("person").astype(str)
    table["rating"] = pd.array(rng.integers(1, 7, len(table)), "Int64")
    table.loc[table.index % 97 == 0, "rating"] = pd.NA
    return table
