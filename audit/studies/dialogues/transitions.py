"""Forecasts by counting: the prior, each role's own, and the tables of transitions."""

from collections.abc import Hashable, Sequence

import numpy as np

from audit.stats.formulas import Floats
from audit.stats.resampling import Mask, Places
from audit.studies.dialogues.cases import Cases
from audit.studies.dialogues.records import OWN_TRANSITIONS, PRIOR, SPEAKER, TRANSITIONS

# A row of a table starts from the prior, with the weight of so many turns.
_PRIOR_TURNS = 5


def conditions_of(cases: Cases) -> dict[str, list[Hashable]]:
    """By predictor, the row of its table that each case falls in."""
    turns, places = cases.turns, cases.places
    own = (cases.own_last(place) for place in places)
    return {
        PRIOR: [None] * len(places),
        SPEAKER: [cases.role_at(place) for place in places],
        TRANSITIONS: [
            (turns[p - 1].emotion, turns[p - 1].speaker == turns[p].speaker) for p in places
        ],
        OWN_TRANSITIONS: [None if each is None else turns[each].emotion for each in own],
    }


def counted(conditions: Sequence[Hashable], labels: Places, classes: int, training: Mask) -> Floats:
    numbers = {condition: number for number, condition in enumerate(dict.fromkeys(conditions))}
    rows = np.array([numbers[condition] for condition in conditions])
    counts = np.zeros((len(numbers), classes))
    np.add.at(counts, (rows[training], labels[training]), 1)
    prior = (counts.sum(axis=0) + 0.5) / (counts.sum() + classes / 2)
    counts += _PRIOR_TURNS * prior
    return np.asarray((counts / counts.sum(axis=1, keepdims=True))[rows])
