"""A sentence for each prototype, from what the warm-up's states near it had in common."""

from collections.abc import Sequence

import numpy as np

from audit.stats.formulas import Floats
from audit.studies.agents.limits import PROTOTYPES
from audit.studies.agents.routing.trained import Prototype
from audit.studies.agents.states import strongest


def prototypes_of(
    nearest: Sequence[int],
    standard: Floats,
    emotions: list[str],
    failed_before: Sequence[bool],
    success: Sequence[bool],
) -> list[Prototype]:
    """Each argument but `emotions` is by step. A prototype that no state is near says nothing."""
    prototypes = []
    for number in range(PROTOTYPES):
        own = np.array(nearest) == number
        if not own.any():
            prototypes.append(
                Prototype(sentence="", emotions=[], states=0, failed_before=0, success=0)
            )
            continue
        leading = strongest(standard[own].mean(axis=0), emotions)
        failing = float(np.array(failed_before)[own].mean())
        prototypes.append(
            Prototype(
                sentence=_sentence(leading, failing),
                emotions=leading,
                states=int(own.sum()),
                failed_before=failing,
                success=float(np.array(success)[own].mean()),
            )
        )
    return prototypes


def _sentence(emotions: list[str], failing: float) -> str:
    """It enters prompts, so it is not translated."""
    feeling = " and ".join(emotion.replace("-", " ") for emotion in emotions)
    if failing > 0.5:
        return f"You feel {feeling}. Your last step did not work, so try another skill."
    return f"You feel {feeling}. Your last step worked, so go on with the task."
