"""What a player of the cooking game knows, from nothing but what it has seen."""

import re
from collections import defaultdict

from audit.studies.agents.episodes import Episode

KITCHEN, BACKYARD, KNIFE = "kitchen", "backyard", "knife"
CUTS = ("slice", "dice", "chop")
APPLIANCES = {"roast": "oven", "fry": "stove", "grill": "barbeque"}

_ROOM = re.compile(r"You are in the ([\w ]+)\.")
_RECIPE = re.compile(r"Ingredients:(.*)Directions:(.*)", re.S)
_DIRECTION = re.compile(r"(\w+) the (.+)")
_EXIT = re.compile(r"[Tt]o the (North|South|East|West) you see the ([\w ]+)\.")


class Kitchen:
    def __init__(self, episode: Episode) -> None:
        self.room = ""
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
            f"cook {thing} in {APPLIANCES[verb]}"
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
