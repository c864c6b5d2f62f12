"""textworld-express's cooking game, which runs in a Java process, and the routines that play it.

A routine picks one admissible action, or has nothing to do. It knows only what a player has seen.
"""

import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from importlib.util import find_spec
from typing import Any

from audit.errors import AuditError
from audit.i18n import marked, tr
from audit.registry import Registry
from audit.studies.agents.episodes import Episode, Step
from audit.studies.agents.games.environment import DEV_SEEDS, TEST_SEEDS, Seen
from audit.studies.agents.sections import COOKING, COOKING_GAMES

KITCHEN, BACKYARD, KNIFE, TOASTER = "kitchen", "backyard", "knife", "toaster"
CUTS = ("slice", "dice", "chop")
APPLIANCES = {"roast": "oven", "fry": "stove", "grill": "barbeque"}

_ROOM = re.compile(r"You are in the ([\w ]+)\.")
_RECIPE = re.compile(r"Ingredients:(.*)Directions:(.*)", re.S)
_DIRECTION = re.compile(r"(\w+) the (.+)")
_EXIT = re.compile(r"[Tt]o the (North|South|East|West) you see the ([\w ]+)\.")

_GAME = (
    "numLocations={rooms},numIngredients={ingredients},numDistractorItems=2,includeDoors=0,"
    "limitInventorySize=0"
)
_UNKNOWN_ACTION = "Unknown action"


class Kitchen:
    def __init__(self, episode: Episode) -> None:
        self.room = ""
        # A game without a backyard has a toaster in the place of the barbeque.
        self._appliances = APPLIANCES | ({"grill": TOASTER} if TOASTER in episode.opening else {})
        self.ingredients: list[str] | None = None
        self.done: set[str] = set()
        # Room to direction to room, and each room's latest visit.
        self.exits: dict[str, dict[str, str]] = defaultdict(dict)
        self.visits: dict[str, int] = {}
        self._directions: list[tuple[str, str]] = []
        self._see(episode.opening, 0)
        for turn, step in enumerate(episode.steps, 1):
            if not step.failed:
                self.done.add(step.action)
                self._see(step.observation, turn)

    def holds(self, thing: str) -> bool:
        return f"take {thing}" in self.done

    @property
    def cuts(self) -> list[str]:
        """The actions that the recipe still asks for."""
        asked = [f"{verb} {thing}" for verb, thing in self._directions if verb in CUTS]
        return [action for action in asked if action not in self.done]

    @property
    def cookings(self) -> list[str]:
        asked = [
            f"cook {thing} in {self._appliances[verb]}"
            for verb, thing in self._directions
            if verb in APPLIANCES
        ]
        return [action for action in asked if action not in self.done]

    @property
    def lacking(self) -> list[str]:
        needed = [*(self.ingredients or ()), *([KNIFE] if self.cuts else [])]
        return [thing for thing in needed if not self.holds(thing)]

    def way_to(self, rooms: list[str]) -> str | None:
        """The first direction on the shortest known way to one of these."""
        first: dict[str, str | None] = {self.room: None}
        queue = [self.room]
        for room in queue:
            if room in rooms:
                return first[room]
            for direction, beyond in self.exits[room].items():
                if beyond not in first:
                    first[beyond] = first[room] or direction
                    queue.append(beyond)
        return None

    def _see(self, text: str, turn: int) -> None:
        if room := _ROOM.match(text):
            self.room, self.visits[room[1]] = room[1], turn
            self.exits[self.room] |= {way.lower(): beyond for way, beyond in _EXIT.findall(text)}
        if recipe := _RECIPE.search(text):
            self.ingredients = [line.strip() for line in recipe[1].strip().splitlines()]
            self._directions = _DIRECTION.findall(recipe[2])


def _first(wanted: Iterable[str], admissible: Sequence[str]) -> str | None:
    return next((action for action in wanted if action in admissible), None)


def _finish(known: Kitchen, admissible: Sequence[str]) -> str | None:
    ready = known.ingredients and not (known.lacking or known.cuts or known.cookings)
    return _first(["eat meal", "prepare meal"] if ready else [], admissible)


def _read(known: Kitchen, admissible: Sequence[str]) -> str | None:
    return None if known.ingredients else _first(["read cookbook"], admissible)


def _gather(known: Kitchen, admissible: Sequence[str]) -> str | None:
    return _first((f"take {thing}" for thing in known.lacking), admissible)


def _cut(known: Kitchen, admissible: Sequence[str]) -> str | None:
    return _first(known.cuts, admissible)


def _cook(known: Kitchen, admissible: Sequence[str]) -> str | None:
    return _first(known.cookings, admissible)


def _search(known: Kitchen, admissible: Sequence[str]) -> str | None:
    closed = [each for each in admissible if each.startswith("open ") and each not in known.done]
    likeliest = ["open fridge", "open cutlery drawer", *closed]
    return _first(likeliest, closed) if known.lacking else None


def _move(known: Kitchen, admissible: Sequence[str]) -> str | None:
    if known.lacking:
        way = _exploring(known)
    else:
        grilling = any(action.endswith("barbeque") for action in known.cookings)
        goal = BACKYARD if grilling else KITCHEN
        way = None if known.room == goal else known.way_to([goal]) or _exploring(known)
    return _first([f"move {way}"], admissible)


def _exploring(known: Kitchen) -> str | None:
    """The move towards an unseen room, or else towards the room that was seen longest ago."""
    heard_of = [room for exits in known.exits.values() for room in exits.values()]
    unseen = [room for room in heard_of if room not in known.visits]
    return known.way_to(unseen or sorted(known.visits, key=known.visits.__getitem__)[:1])


# In the order in which a good player tries them.
ROUTINES: Registry[Callable[[Kitchen, Sequence[str]], str | None]] = Registry(
    marked("There is no routine '{key}'; {fix}"),
    {
        "finish": _finish,
        "read": _read,
        "gather": _gather,
        "cut": _cut,
        "cook": _cook,
        "search": _search,
        "move": _move,
    },
)


def best_action(episode: Episode, admissible: Sequence[str]) -> str | None:
    known = Kitchen(episode)
    return next(filter(None, (routine(known, admissible) for routine in ROUTINES.values())), None)


def check_cooking() -> None:
    if not find_spec("textworld_express"):
        raise AuditError(
            tr(
                "The cooking game is not installed; in the project's folder, run './run agents', "
                "or pip install '.[agents]'."
            )
        )
    if not shutil.which("java"):
        raise _no_java(tr("none was found"))


class Cooking:
    """Its advice comes from the routines, and so from nothing that a player cannot see."""

    def __init__(self, name: str = COOKING) -> None:
        check_cooking()
        self._parameters = _GAME.format(**COOKING_GAMES[name]._asdict())
        from textworld_express import TextWorldExpressEnv

        class Game(TextWorldExpressEnv):  # type: ignore[misc]
            def __del__(self) -> None:
                """Do nothing: the inherited one would close it again, and print an error."""

        try:
            # Turns are counted by the player.
            self._game = Game(envStepLimit=10**6)
        except Exception as error:  # py4j has no one error for a Java that does not start
            raise _no_java(tr("the installed copy did not start")) from error
        self._episode = Episode()

    def reset(self, seed: int) -> Seen:
        fold = "test" if seed >= TEST_SEEDS else "dev" if seed >= DEV_SEEDS else "train"
        observation, about = self._call(
            "reset", seed=seed, gameFold=fold, gameName="cookingworld", gameParams=self._parameters
        )
        self._episode = Episode(opening=observation)
        return self._seen(observation, about, failed=False)

    def step(self, action: str) -> Seen:
        observation, _, _, about = self._call("step", inputStr=action)
        failed = observation.startswith(_UNKNOWN_ACTION) or about["taskfailure"]
        step = Step(action=action, observation=observation, failed=failed)
        self._episode = self._episode.after(step)
        return self._seen(observation, about, failed)

    def close(self) -> None:
        self._game.close()

    def _seen(self, observation: str, about: dict[str, Any], failed: bool) -> Seen:
        actions = sorted(about["validActions"])
        return Seen(
            observation.strip(),
            actions,
            task=about["taskDescription"],
            failed=failed,
            done=about["tasksuccess"] or about["taskfailure"],
            won=about["tasksuccess"],
            score=about["score"],
            advice=best_action(self._episode, actions),
        )

    def _call(self, name: str, **arguments: object) -> Any:
        from py4j.protocol import Py4JError

        try:
            return getattr(self._game, name)(**arguments)
        except (Py4JError, OSError) as error:
            raise AuditError(
                tr("The cooking game's Java process has ended; run the audit again to resume.")
            ) from error


def _no_java(reason: str) -> AuditError:
    return AuditError(
        tr(
            "The cooking game needs Java, and {reason}. On Debian or Ubuntu, run 'sudo apt install "
            "default-jre-headless'; elsewhere, get it from adoptium.net. Logs need no Java.",
            reason=reason,
        )
    )
