"""What an audit file keeps of a set of directions, and of each push along one."""

from collections.abc import Iterator
from typing import NamedTuple

from pydantic import Field

from audit.design.sections import ENGAGEMENT, Steering
from audit.documents import Document, Id
from audit.prompts.prompt import Prompt
from audit.studies.corpora import SCENES

# A direction is validated when its AUROC reaches this, and beats chance at this level.
LEAST_AUROC = 0.7
VALIDATION_ALPHA = 0.05
# An emotion with fewer texts gets no direction, and no check.
LEAST_AN_EMOTION = 5
TEXTS_AN_EMOTION = 160
MOST_TOKENS_READ = 256


class Steer(NamedTuple):
    """One push on the residual stream. `strength` is a share of the stream's usual norm."""

    probes: str
    direction: str
    strength: float

    @property
    def random(self) -> int | None:
        """The direction's number if it is one of the random directions, or else None."""
        kind, _, number = self.direction.partition("/")
        return int(number) if kind == "random" and number else None


def steer_of(prompt: Prompt) -> Steer | None:
    return Steer._make(prompt.intervention) if prompt.intervention else None


def steers_at(steering: Steering, strength: float) -> list[Steer]:
    """The steers at one strength: along the direction itself, then along the random ones."""
    names = [steering.direction, *(f"random/{number + 1}" for number in range(steering.random))]
    return [Steer(steering.probes, name, strength) for name in names]


def steers_of(steering: Steering) -> Iterator[Steer]:
    """The steers for every strength but 0, which is the unsteered cell itself."""
    for strength in steering.strengths:
        if strength != 0:
            yield from steers_at(steering, strength)


class Scored(Document):
    auroc: float
    accuracy: float


class DirectionCheck(Document):
    auroc: float
    texts: int
    validated: bool


class Check(Document):
    """How directions did on texts that they were not built from. What is unknown is None.

    The two intervals are at 95%. `lead_over_words` is for the AUROC less the bag of words'.
    """

    corpus: str
    texts: int
    auroc: float | None = None
    accuracy: float | None = None
    bag_of_words: Scored | None = None
    shuffled: Scored | None = None
    auroc_interval: tuple[float, float] | None = None
    lead_over_words: tuple[float, float] | None = None
    valence_r: float | None = None
    valence_r_of_means: float | None = None
    emotions: dict[str, DirectionCheck] = Field(default_factory=dict)


class ProbeCard(Document):
    """All about a set of directions but the vectors, of which `checksum` is the hash.

    `layer` counts blocks from 1, `by_layer` holds each one's held-out AUROC, and `norm` is the
    mean length of the residual stream there. `checks` begins with the build's own.
    """

    name: Id
    model: str
    revision: str
    corpus: str
    source: str
    texts: int
    layer: int
    by_layer: list[float]
    norm: float
    components: int
    emotions: list[str]
    engaging: list[str]
    disengaging: list[str]
    checksum: str
    checks: list[Check]

    @property
    def share_of_layers(self) -> float:
        """The share of the model that must be computed to read the directions."""
        return self.layer / len(self.by_layer)

    @property
    def directions(self) -> list[str]:
        return [ENGAGEMENT, *self.emotions] if self.engaging else list(self.emotions)

    def unvalidated(self, direction: str | None = None) -> list[str]:
        """The emotions, in all or behind one direction, that failed a check or have had none."""
        results = {
            emotion: [c.emotions[emotion].validated for c in self.checks if emotion in c.emotions]
            for emotion in self._behind(direction)
        }
        return [emotion for emotion, passed in results.items() if not (passed and all(passed))]

    def checked_only_on_scenes(self, direction: str | None = None) -> list[str]:
        """The emotions, in all or behind one direction, that no check met in people's texts."""
        return [
            emotion
            for emotion in self._behind(direction)
            if {check.corpus for check in self.checks if emotion in check.emotions} == {SCENES}
        ]

    def _behind(self, direction: str | None) -> list[str]:
        behind = [*self.engaging, *self.disengaging] if direction == ENGAGEMENT else [direction]
        return [emotion for emotion in self.emotions if direction is None or emotion in behind]
