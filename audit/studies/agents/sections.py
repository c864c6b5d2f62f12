"""A plan's [traces] and [agent] sections."""

from typing import Literal, NamedTuple, get_args

from pydantic import Field

from audit.design.plan import Plan
from audit.documents import Document, Id, validate
from audit.i18n import tr
from audit.studies.agents.limits import EXPLORATION

COOKING, SMALL_COOKING = "cooking", "cooking-small"


class GameSize(NamedTuple):
    rooms: int
    ingredients: int


# The environments that come with the app. Any other name is a class of the developer's own.
COOKING_GAMES = {COOKING: GameSize(3, 2), SMALL_COOKING: GameSize(1, 1)}

RouterKind = Literal[
    "emotion", "uniform", "shuffled", "words", "random", "prompt-emotion", "prompt", "teacher"
]
ROUTERS: tuple[RouterKind, ...] = get_args(RouterKind)
BY_PROMPT: tuple[RouterKind, ...] = ("prompt-emotion", "prompt")
# These keep each kind of game within its own range of seeds.
MOST_GAMES, MOST_GAMES_A_ROUND, MOST_ROUNDS = 5000, 500, 10
LEAST_WARM_UP, MOST_TURNS = 10, 500
# With fewer, no rewrite could win beyond chance.
LEAST_GAMES_A_ROUND = 5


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
    # With it, each warm-up game draws its share of random turns, from the usual share up to this.
    most_exploration: float | None = Field(default=None, ge=EXPLORATION, le=1)
    games: int = Field(default=0, strict=True, ge=0, le=MOST_GAMES)
    routers: list[RouterKind] = Field(default=list(ROUTERS), min_length=1)
    # How routing by prompt picks among the skills' names. Without it, the likeliest is taken.
    prompt_choice: Literal["drawn", "likeliest"] | None = None
    evolution: Evolution | None = None

    @property
    def draws_by_prompt(self) -> bool:
        return self.prompt_choice == "drawn"


class _WithSections(Plan):
    traces: Traces | None = None  # type: ignore[assignment]
    agent: Agent | None = None  # type: ignore[assignment]


def completed(plan: Plan) -> Plan:
    """Validate [traces] and [agent] and fill in their defaults, so the audit file keeps them."""
    if not (plan.traces or plan.agent):
        return plan
    checked = validate(dict(plan), _WithSections, tr("The plan"))
    sections = checked.model_dump(include={"traces", "agent"}, exclude_none=True)
    return plan.model_copy(update=sections)


def agent_of(plan: Plan) -> Agent | None:
    return validate(plan.agent, Agent, tr("The plan")) if plan.agent else None


def evolution_of(plan: Plan) -> Evolution | None:
    return agent.evolution if (agent := agent_of(plan)) else None
