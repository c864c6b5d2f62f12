"""Playing games: at each turn a router names a skill, and the skill takes one action."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property, partial
from random import Random
from typing import NamedTuple

import numpy as np

from audit.collect.collecting import Product
from audit.errors import AuditError
from audit.i18n import tr
from audit.providers.protocol import Notify
from audit.stats.draws import stable_draw
from audit.stats.formulas import Floats
from audit.store.arrays import PackedArray
from audit.studies.agents.episodes import Episode, Step
from audit.studies.agents.games.cooking import ROUTINES, Cooking, Kitchen
from audit.studies.agents.games.environment import CheckedEnvironment, Environment, Seen
from audit.studies.agents.games.records import WARM_UP, Game, Setup, Turn, random_set_of
from audit.studies.agents.limits import EXPLORATION, MOST_FAILED_IN_A_ROW
from audit.studies.agents.reader import Reader
from audit.studies.agents.routing.encoder import LearnedRouter, bags_of
from audit.studies.agents.routing.skills import SkillSet
from audit.studies.agents.routing.trained import Choice, random_key
from audit.studies.agents.sections import RouterKind
from audit.studies.agents.states import EMOTIONS
from audit.words import some

# A turn on which the skill had nothing to do. The model reads it, so it is not translated.
_IDLE = {"action": "none", "observation": "That skill can do nothing now.", "failed": True}


class Moment(NamedTuple):
    """What a router may go by. Only the teacher heeds `advised`."""

    episode: Episode
    advised: str | None
    dice: Random


Routing = Callable[[Moment], Choice]


class Played(NamedTuple):
    episode: Episode
    score: float
    turns: list[Turn]


class Player(NamedTuple):
    """Plays games with some skills.

    `reader` is called only to carry out a skill's text. Without it, such a skill takes the advice.
    """

    environment: Environment
    skills: SkillSet
    most_turns: int
    reader: Callable[[], Reader] | None

    def play(self, seed: int, routing: Routing, dice: Random) -> Played:
        seen = self.environment.reset(seed)
        self._check_playable(seen)
        episode = Episode(id=str(seed), task=seen.task, opening=seen.observation)
        turns: list[Turn] = []
        while not (seen.done or _is_stuck(episode)) and len(turns) < self.most_turns:
            advised = self.skills.covering(seen.advice) if seen.advice else None
            choice = routing(Moment(episode, advised, dice))
            turns.append(
                Turn(advised=advised, confidence=choice.confidence, sentence=choice.sentence)
            )
            if (action := self._action(choice, episode, seen)) is None:
                episode = episode.after(Step.model_validate({**_IDLE, "skill": choice.skill}))
                continue
            seen = self.environment.step(action)
            step = Step(
                action=action, observation=seen.observation, failed=seen.failed, skill=choice.skill
            )
            episode = episode.after(step)
        ended = episode.model_copy(update={"success": bool(seen.won)})
        return Played(ended, 1.0 if seen.won else max(0.0, seen.score), turns)

    def _check_playable(self, seen: Seen) -> None:
        if not (seen.done or any(map(self.skills.covering, seen.actions))):
            raise AuditError(
                tr(
                    "The game begins with the actions {actions}, and no skill in the set '{name}' "
                    "may take any of them; check each skill's 'actions', which are case-sensitive.",
                    actions=some([f"“{action}”" for action in seen.actions]) or "[]",
                    name=self.skills.name,
                )
            )

    def _action(self, choice: Choice, episode: Episode, seen: Seen) -> str | None:
        skill = self.skills.skills[choice.skill]
        options = skill.among(seen.actions)
        if not options:
            return None
        if skill.routine:
            return ROUTINES[skill.routine](Kitchen(episode), options)
        if skill.text:
            if not self.reader:
                return seen.advice if seen.advice in options else options[0]
            reader = self.reader()
            prompt = reader.transcript.acting(episode, choice.sentence, choice.skill, skill.text)
            return reader.likeliest(prompt, options)
        taken = Counter(step.action for step in episode.steps)
        return min(options, key=taken.__getitem__)


def _is_stuck(episode: Episode) -> bool:
    latest = episode.steps[-MOST_FAILED_IN_A_ROW:]
    return sum(step.failed for step in latest) == MOST_FAILED_IN_A_ROW


@contextmanager
def runner_for(setup: Setup, notify: Notify) -> Iterator["GameRunner"]:
    if setup.environment is not None:
        yield GameRunner(setup, CheckedEnvironment(setup.environment), notify)
        return
    cooking = Cooking(setup.agent.environment)
    try:
        yield GameRunner(setup, cooking, notify)
    finally:
        cooking.close()


class GameRunner:
    def __init__(self, setup: Setup, environment: Environment, notify: Notify) -> None:
        self.setup, self.notify, self._environment = setup, notify, environment
        self._names = list(setup.skills.skills)
        self.learned = cache(lambda key: LearnedRouter(setup.records.routers[key]))
        # The emotion states of the game in hand, as its router read them.
        self._read: list[Floats] = []

    @cached_property
    def reader(self) -> Reader:
        plan, card, skills = self.setup.plan, self.setup.card, self.setup.skills
        return Reader(card, plan, self.notify, skills.descriptions)

    def play(
        self, group: str, seeds: range, router: RouterKind | None, skills: SkillSet | None = None
    ) -> Iterator[Product]:
        """Play the games that the records lack. With no `router`, they are warm-up games."""
        setup = self.setup
        player = Player(
            self._environment, skills or setup.skills, setup.agent.most_turns, lambda: self.reader
        )
        left = setup.records.unplayed(group, seeds)
        for done, seed in enumerate(left, len(seeds) - len(left)):
            self.notify(tr("Played {done:,} of {total:,} games", done=done, total=len(seeds)))
            self._read = []
            routing = self._routing(router, seed) if router else self._warming_up(seed)
            episode, score, turns = player.play(seed, routing, self._dice(seed))
            states = None
            if router is None:
                states = PackedArray.of(self.reader.states(episode), "<f2")
            elif self._read:
                read = np.stack([*self._read, self.reader.state(episode)[EMOTIONS]])
                states = PackedArray.of(read[:, None], "<f2")
            yield setup.records.add_game(
                Game(
                    group=group, seed=seed, episode=episode, score=score, turns=turns, states=states
                )
            )

    def rehearsed(self, seed: int) -> Episode:
        """A warm-up game that is played without the model, and not stored."""
        player = Player(self._environment, self.setup.skills, self.setup.agent.most_turns, None)
        return player.play(seed, self._warming_up(seed), self._dice(seed)).episode

    def _dice(self, seed: int) -> Random:
        return Random(stable_draw(self.setup.plan.seed, f"game/{seed}"))

    def _routing(self, router: RouterKind, seed: int) -> Routing:
        routings: dict[RouterKind, Callable[[Moment], Choice]] = {
            "emotion": self._by_emotion,
            "uniform": self._uniform,
            "shuffled": self._by_another_state,
            "words": self._by_words,
            "random": partial(self._by_random_set, random_set_of(seed)),
            "prompt-emotion": self._by_prompt_with_sentence,
            "prompt": self._by_prompt,
            "teacher": self._taught,
        }
        return routings[router]

    def _uniform(self, moment: Moment) -> Choice:
        return Choice(moment.dice.choice(self._names))

    def _taught(self, moment: Moment) -> Choice:
        return Choice(moment.advised) if moment.advised else self._uniform(moment)

    def _warming_up(self, seed: int) -> Routing:
        """Follow the teacher, but pick at random on a share of the turns.

        A router that had seen no mistake could not recover from one, and one that had seen no lost
        game would always be confident.
        """
        dice = Random(stable_draw(self.setup.plan.seed, f"exploration/{seed}"))
        share = dice.uniform(EXPLORATION, self.setup.agent.most_exploration or EXPLORATION)

        def choose(moment: Moment) -> Choice:
            return self._uniform(moment) if moment.dice.random() < share else self._taught(moment)

        return choose

    def _by_emotion(self, moment: Moment) -> Choice:
        self._read.append(self.reader.state(moment.episode)[EMOTIONS])
        return self.learned("emotion").choose(self._read[-1], moment.dice)

    def _by_another_state(self, moment: Moment) -> Choice:
        return self.learned("emotion").choose(moment.dice.choice(self._others), moment.dice)

    def _by_random_set(self, number: int, moment: Moment) -> Choice:
        state = self.reader.state(moment.episode)[number]
        return self.learned(random_key(number)).choose(state, moment.dice)

    def _by_words(self, moment: Moment) -> Choice:
        (bag,) = bags_of([moment.episode.words_before(len(moment.episode.steps))])
        return self.learned("words").choose(bag, moment.dice)

    def _by_prompt(self, moment: Moment, sentence: str = "") -> Choice:
        prompt = self.reader.transcript.now(moment.episode, sentence)
        if self.setup.agent.draws_by_prompt:
            return Choice(self.reader.drawn(prompt, self._names, moment.dice))
        return Choice(self.reader.likeliest(prompt, self._names))

    def _by_prompt_with_sentence(self, moment: Moment) -> Choice:
        # The game's dice are spared, so both routers by prompt get the same luck.
        read = self._by_emotion(moment._replace(dice=Random(0)))
        return Choice(self._by_prompt(moment, read.sentence).skill, read.confidence, read.sentence)

    @cached_property
    def _others(self) -> Sequence[Floats]:
        games = self.setup.records.games_of(WARM_UP)
        return [row for g in games if g.states for row in g.states.array()[:-1, EMOTIONS]]
