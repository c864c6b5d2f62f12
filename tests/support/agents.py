"""A maze, a reader whose states are planted, and made-up logs."""

import json
import os
import re
import shutil
from importlib.util import find_spec
from random import Random

import numpy as np
import pytest

from audit.agents import Seen, Step
from audit.files import personal
from audit.studies.agents import save_skills_text
from audit.studies.agents.analysis.routing import standings_of, verdict_on
from audit.studies.agents.analysis.signals import signal_of
from audit.studies.agents.episodes import Episode
from audit.studies.agents.games.records import Game
from audit.studies.agents.limits import RANDOM_SETS
from audit.studies.agents.logs.forecasting import cases_of, forecast
from audit.studies.agents.transcript import Transcript
from tests.released.samples import HERE

PROBES = "made-up"
DOORS = ("red", "green", "blue")
ROOMS = 4
SKILLS = 'name = "Doors"\n' + "".join(
    f'[skills.{door}]\ndescription = "the {door} door"\nactions = ["open {door}"]\n'
    for door in DOORS
)
GATE = '[skills.gate]\ndescription = "the gate"\nactions = ["* gate"]\ntext = "{text}"\n'
needs_java = pytest.mark.skipif(
    not ((shutil.which("java") and find_spec("textworld_express")) or os.environ.get("CI")),
    reason="the cooking game needs Java, and './run agents'",
)


def stock_library(gate_text="Just push it."):
    """Three directions of the small model, and the maze's skills as 'doors' and 'gate'."""
    shutil.copytree(HERE / "format-2/home/probes", personal("probes"), dirs_exist_ok=True)
    save_skills_text("doors", SKILLS)
    save_skills_text("gate", SKILLS + GATE.format(text=gate_text))


def right_door(seed, room):
    return Random(f"{seed}/{room}").choice(DOORS)


class Maze:
    """In each room one door leads on, and no text says which. A gate at the end must be pulled."""

    def __init__(self, gated=False, advises=True, breaks_at=None):
        self.gated, self.advises, self.breaks_at, self.seeds = gated, advises, breaks_at, []

    def reset(self, seed):
        if seed == self.breaks_at:
            raise OSError("the simulator is down")
        self.seeds.append(seed)
        self.room = 0
        return self._seen("Three doors.")

    def step(self, action):
        if action.endswith("gate"):
            won = action == "pull gate"
            return Seen("The gate.", [], failed=not won, done=True, won=won, score=0.5)
        if action != f"open {right_door(self.seeds[-1], self.room)}":
            return self._seen("It is locked.", failed=True)
        self.room += 1
        return self._seen("It opens.")

    def _seen(self, observation, failed=False):
        seed, out = self.seeds[-1], self.room == ROOMS
        actions = ["pull gate", "push gate"] if out else [f"open {door}" for door in DOORS]
        advice = "pull gate" if out else f"open {right_door(seed, self.room)}"
        won = out and not self.gated
        task = f"Leave maze {seed}."
        return Seen(
            observation, actions, task, failed, won, won, 0, advice if self.advises else None
        )


class PlantedReader:
    """The sets of directions in `knowing` show the right door. It does what a skill's text says."""

    knowing = slice(0, 1)

    def __init__(self, card, plan, notify, skills=None):
        self.transcript = Transcript(lambda text: list(text.encode()), (), 4096, skills)

    def states(self, episode):
        return np.stack([self._after(episode, n) for n in range(len(episode.steps) + 1)])

    def state(self, episode):
        return self._after(episode, len(episode.steps))

    def likeliest(self, prompt, options):
        latest = re.split("How:|State:", bytes(prompt).decode())[-1]
        return next((each for each in options if each.split()[0] in latest), options[-1])

    def drawn(self, prompt, options, dice):
        return dice.choice(options)

    def _after(self, episode, steps):
        seed = int(re.search(r"\d+", episode.task)[0])
        room = sum(not step.failed for step in episode.steps[:steps])
        state = np.random.default_rng([seed, steps]).normal(0, 0.1, (1 + RANDOM_SETS, 3))
        state[self.knowing] += -3 if room >= ROOMS else np.array(DOORS) == right_door(seed, room)
        return state


def planted_signal(seed, knowing, in_words=False, episodes=60, directions=27):
    """What is found of the next failure, when a cue to it shows in the `knowing` sets.

    Episodes differ in how often they fail, and in their states, as real ones do.
    """
    dice, logs, states = np.random.default_rng(seed), [], []
    for _ in range(episodes):
        cues = dice.random(9) < dice.uniform(0.1, 0.6)
        failed = dice.random(8) < np.where(cues[:-1], 0.8, 0.1)
        said = [f"It is {'dark' if cue and in_words else 'light'} here." for cue in cues]
        steps = [
            Step(action="go", observation=words, failed=bool(fails))
            for words, fails in zip(said[1:], failed, strict=True)
        ]
        logs.append(Episode(opening=said[0], steps=steps))
        shape = (1 + RANDOM_SETS, directions)
        own = dice.normal(size=(9, *shape)) + dice.normal(0, 0.5, shape)
        own[:, knowing, :3] += 3 * cues[:, None, None]
        states.append(own)
    return signal_of("next-failure", forecast(cases_of("next-failure", logs, states), seed))


def games_verdict(dice, count, emotion, sets):
    """The verdict on games that each router, and each random set, wins by its own chance."""
    chances = dict.fromkeys(("uniform", "shuffled", "words"), 0.05) | {"emotion": emotion}
    episodes = {won: Episode(success=won) for won in (False, True)}
    games = {
        router: [
            Game(group=router, seed=n, episode=episodes[bool(won)], score=0, turns=[])
            for n, won in enumerate(dice.random(count) < np.resize(own, count))
        ]
        for router, own in (chances | ({} if sets is None else {"random": sets})).items()
    }
    return verdict_on(standings_of(games))


def shop_log(path, episodes=30):
    """JSON lines of steps. A click after an empty search fails, and so does its episode."""
    dice, lines = Random(0), []
    for number in range(episodes):
        empty = number % 2 == 0
        found = "No results." if empty else f"{dice.randrange(2, 99)} results."
        steps = [("search[lamp]", found), ("click[1]", "Invalid action!" if empty else "A lamp.")]
        for action, observation in [*steps, ("click[Buy]", "Done.")]:
            step = {"episode": number, "task": f"Buy lamp {number}.", "action": action}
            lines.append(json.dumps(step | {"observation": observation, "success": not empty}))
    path.write_text("\n".join(lines))
    return path
