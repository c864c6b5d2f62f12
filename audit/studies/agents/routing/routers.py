"""From a state to a skill."""

from random import Random

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer

from audit.stats.formulas import Floats
from audit.studies.agents.limits import LEAST_CONFIDENCE
from audit.studies.agents.routing.choice import Choice
from audit.studies.agents.routing.encoder import Encoder
from audit.studies.agents.routing.trained import Trained

_WORDS = HashingVectorizer(n_features=1024, binary=True, norm=None, alternate_sign=False)


class LearnedRouter:
    def __init__(self, trained: Trained) -> None:
        self._trained, self._encoder = trained, Encoder.unpacked(trained.weights)

    def choose(self, state: Floats, dice: Random) -> Choice:
        """Drawn by the head's odds: its best guess alone would keep repeating a mistake."""
        outputs, prototypes = self._encoder.read(state), self._trained.prototypes
        (skill,) = dice.choices(self._trained.skills, outputs.skills.softmax(dim=-1).tolist())
        confidence = float(outputs.confidence.sigmoid())
        if not prototypes or confidence < LEAST_CONFIDENCE:
            return Choice(skill, confidence)
        return Choice(skill, confidence, prototypes[int(outputs.prototypes.argmax())].sentence)

    def standard(self, states: Floats) -> Floats:
        """In deviations of the warm-up's states."""
        return np.asarray((states - self._encoder.centre.numpy()) / self._encoder.spread.numpy())


def bags_of(texts: list[str]) -> Floats:
    """What the words router reads in the place of a state."""
    return np.asarray(_WORDS.transform(texts).toarray())
