"""What an audit file keeps of games, and what is fixed for a run of them."""

from dataclasses import dataclass, field
from typing import NamedTuple

from audit.collect.collecting import Product
from audit.design.plan import Plan
from audit.documents import Document
from audit.store.arrays import PackedArray
from audit.store.contents import Contents
from audit.studies.agents.episodes import Episode
from audit.studies.agents.games.environment import Environment
from audit.studies.agents.games.rewrites import EVOLVED, REWRITE, Rewrite, rewrites_in
from audit.studies.agents.limits import RANDOM_SETS
from audit.studies.agents.routing.skills import SkillSet
from audit.studies.agents.routing.trained import ROUTER, Trained
from audit.studies.agents.sections import Agent
from audit.studies.probes import ProbeCard

# Its kind among a file's products.
GAME = "game"
# The warm-up's group. A held-out game's is its router.
WARM_UP = "warm-up"


def random_set_of(seed: int) -> int:
    """The number of the set of random directions that plays a game. The sets take turns."""
    return 1 + seed % RANDOM_SETS


def round_group(number: int) -> str:
    return f"round/{number}"


def dev_group(number: int, rewritten: str = "") -> str:
    """The key of a round's dev games, played with its first skills or with one `rewritten`."""
    return f"dev/{number}/{rewritten}" if rewritten else f"dev/{number}"


def has_evolved(stored: Contents) -> bool:
    return any(key.startswith(f"{round_group(1)}/") for key in stored.products.get(GAME, {}))


class Turn(Document):
    """What went with a step: the teacher's skill, and the router's confidence and sentence."""

    advised: str | None = None
    confidence: float | None = None
    sentence: str = ""


class Game(Document):
    """One played game. `states` are by state, set of directions and direction.

    Only warm-up games have the random sets.
    """

    group: str
    seed: int
    episode: Episode
    score: float
    turns: list[Turn]
    states: PackedArray | None = None


@dataclass
class Records:
    """The games, routers and rewrites in the file, and those that a run adds."""

    games: dict[str, Game] = field(default_factory=dict)
    routers: dict[str, Trained] = field(default_factory=dict)
    rewrites: dict[str, Rewrite] = field(default_factory=dict)
    # The skills after each round of evolution, by its number.
    evolved: dict[str, SkillSet] = field(default_factory=dict)

    @classmethod
    def of(cls, stored: Contents | None) -> "Records":
        if stored is None:
            return cls()
        return cls(
            stored.products_of(GAME, Game),
            stored.products_of(ROUTER, Trained),
            rewrites_in(stored),
            stored.products_of(EVOLVED, SkillSet),
        )

    def games_of(self, group: str) -> list[Game]:
        own = (game for game in self.games.values() if game.group == group)
        return sorted(own, key=lambda game: game.seed)

    def unplayed(self, group: str, seeds: range) -> list[int]:
        return [seed for seed in seeds if f"{group}/{seed}" not in self.games]

    def add_game(self, game: Game) -> Product:
        key = f"{game.group}/{game.seed}"
        self.games[key] = game
        return Product(GAME, key, game)

    def add_router(self, key: str, router: Trained) -> Product:
        self.routers[key] = router
        return Product(ROUTER, key, router)

    def rewrites_of(self, round_number: int) -> dict[str, Rewrite]:
        """One round's rewrites, by skill."""
        return {own.skill: own for own in self.rewrites.values() if own.round == round_number}

    def add_rewrite(self, rewrite: Rewrite) -> Product:
        key = f"{rewrite.round}/{rewrite.skill}"
        self.rewrites[key] = rewrite
        return Product(REWRITE, key, rewrite)

    def end_round(self, number: int, skills: SkillSet) -> Product:
        self.evolved[str(number)] = skills
        return Product(EVOLVED, str(number), skills)


class Setup(NamedTuple):
    """What is fixed for a run of games. Without an `environment`, the cooking game is played."""

    plan: Plan
    agent: Agent
    card: ProbeCard
    skills: SkillSet
    records: Records
    environment: Environment | None = None
