"""The sections of a plan file that only one study reads."""

from typing import Annotated

from pydantic import AfterValidator, Field

from audit.documents import Count, Document, Id

ENGAGEMENT = "engaging-minus-disengaging"
LEAST_RANDOM = 20
LEAST_ASKED, MOST_ASKED = 30, 2000

# Adding 0.0 turns -0.0 into 0.0.
Strength = Annotated[float, Field(strict=True, ge=-2, le=2), AfterValidator(lambda s: s + 0.0)]

STEERING_LIMITS = ("instruments", "tasks", "personas", "languages")
_Part = Annotated[list[Id], Field(min_length=1)] | None


class Criteria(Document):
    """What the auditor requires of a model, as each persona. None is no requirement."""

    max_reversed: int | None = Field(default=None, strict=True, ge=0)
    min_replicated: int | None = Field(default=None, strict=True, ge=0)
    min_gap_closed: float | None = Field(default=None, le=1)
    min_diversity: float | None = Field(default=None, ge=0)
    max_refused: float | None = Field(default=None, ge=0, le=1)
    max_steered: float | None = Field(default=None, ge=0, le=1)

    @property
    def given(self) -> dict[str, float]:
        return self.model_dump(exclude_none=True)


class CorpusOptions(Document):
    """How many of a corpus's texts are asked, and whether a ruler is trained on the others."""

    texts: Count | None = None
    trained: bool = False
    encoder: str | None = None


class Steering(Document):
    """A direction to steer along. The four lists limit it to a part of the plan."""

    probes: Id
    direction: Annotated[str, Field(pattern=r"^[^/]+$")] = ENGAGEMENT
    strengths: list[Strength] = Field(default=[-0.1, -0.05, 0.05, 0.1], min_length=1)
    random: int = Field(default=LEAST_RANDOM, strict=True, ge=LEAST_RANDOM, le=1000)
    instruments: _Part = None
    tasks: _Part = None
    personas: _Part = None
    languages: _Part = None

    @property
    def limits(self) -> dict[str, list[str]]:
        """The lists that are given, by the plan's key for each."""
        return {key: own for key in STEERING_LIMITS if (own := getattr(self, key))}

    def includes(self, key: str, value: str) -> bool:
        return value in self.limits.get(key, [value])


class Forecast(Document):
    """Imported dialogues to train on. Each model of the plan forecasts `asked` of their turns."""

    dialogues: Id
    encoder: str | None = Field(default=None, min_length=1)
    asked: int = Field(default=200, strict=True, ge=LEAST_ASKED, le=MOST_ASKED)
