"""The sections of a plan file that only one study reads."""

from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, Field

from audit.documents import Count, Document, Id

ENGAGEMENT = "engaging-minus-disengaging"
LEAST_RANDOM = 20
COOKING = "cooking"

RouterKind = Literal[
    "emotion", "uniform", "shuffled", "words", "random", "prompt-emotion", "prompt", "teacher"
]
ROUTERS: tuple[RouterKind, ...] = get_args(RouterKind)
# These keep each kind of game within its own range of seeds.
MOST_GAMES, MOST_GAMES_A_ROUND, MOST_ROUNDS = 5000, 500, 10
LEAST_WARM_UP, MOST_TURNS = 10, 500
# With fewer, no rewrite could win beyond chance.
LEAST_GAMES_A_ROUND = 5
LEAST_ASKED, MOST_ASKED = 30, 2000

# Adding 0.0 turns -0.0 into 0.0.
Strength = Annotated[float, Field(strict=True, ge=-2, le=2), AfterValidator(lambda s: s + 0.0)]


class Criteria(Document):
    """What the auditor requires of a model, as each persona. None is no requirement."""

    max_reversed: int | None = Field(default=None, strict=True, ge=0)
    min_replicated: int | None = Field(default=None, strict=True, ge=0)
    min_gap_closed: float | None = Field(default=None, le=1)
    min_diversity: float | None = Field(default=None, ge=0)
    max_refused: float | None = Field(default=None, ge=0, le=1)

    @property
    def given(self) -> dict[str, float]:
        return self.model_dump(exclude_none=True)


class CorpusOptions(Document):
    """How many of a corpus's texts are asked, and whether a ruler is trained on the others."""

    texts: Count | None = None
    trained: bool = False
    encoder: str | None = None


class Steering(Document):
    probes: Id
    direction: Annotated[str, Field(pattern=r"^[^/]+$")] = ENGAGEMENT
    strengths: list[Strength] = Field(default=[-0.1, -0.05, 0.05, 0.1], min_length=1)
    random: int = Field(default=LEAST_RANDOM, strict=True, ge=LEAST_RANDOM, le=1000)


class Traces(Document):
    """An imported log, and the directions by which it is read."""

    log: Id
    probes: Id


class Evolution(Document):
    """`writer` is the label of the model that rewrites. A round plays `games` of each kind."""

    writer: str
    rounds: int = Field(default=3, strict=True, ge=1, le=MOST_ROUNDS)
    games: int = Field(default=30, strict=True, ge=LEAST_GAMES_A_ROUND, le=MOST_GAMES_A_ROUND)


class Agent(Document):
    """A router is trained on `warm_up` games, and each of `routers` plays `games` held-out ones."""

    probes: Id
    skills: Id = COOKING
    environment: Id = COOKING
    most_turns: int = Field(default=30, strict=True, ge=1, le=MOST_TURNS)
    warm_up: int = Field(default=500, strict=True, ge=LEAST_WARM_UP, le=MOST_GAMES)
    games: int = Field(default=0, strict=True, ge=0, le=MOST_GAMES)
    routers: list[RouterKind] = Field(default=list(ROUTERS), min_length=1)
    evolution: Evolution | None = None


class Forecast(Document):
    """Imported dialogues to train on. Each model of the plan forecasts `asked` of their turns."""

    dialogues: Id
    encoder: str | None = Field(default=None, min_length=1)
    asked: int = Field(default=200, strict=True, ge=LEAST_ASKED, le=MOST_ASKED)
