"""From the warm-up's games to routers: one on emotion, and the same again on each control."""

from collections.abc import Iterator, Sequence

import numpy as np

from audit.collect.collecting import Product
from audit.errors import AuditError
from audit.i18n import tr
from audit.providers.protocol import Notify
from audit.stats.formulas import Floats
from audit.studies.agents.games.records import WARM_UP, Game
from audit.studies.agents.games.setup import Setup
from audit.studies.agents.routing.encoder import NO_LESSON, Encoder, Lessons, train
from audit.studies.agents.routing.prototypes import prototypes_of
from audit.studies.agents.routing.routers import bags_of
from audit.studies.agents.routing.trained import Prototype, Trained
from audit.studies.agents.states import EMOTIONS, emotions_of, standardised


def train_routers(setup: Setup, keys: Sequence[str], notify: Notify) -> Iterator[Product]:
    games, names = setup.records.games_of(WARM_UP), list(setup.skills.skills)
    lessons = _lessons(games, names)
    states = np.concatenate([game.states.array()[:-1] for game in games if game.states])
    for done, key in enumerate(keys):
        notify(tr("Trained {done:,} of {total:,} routers", done=done, total=len(keys)))
        if key == "words":
            texts = [g.episode.words_before(place) for g in games for place in range(len(g.turns))]
            inputs = bags_of(texts)
        else:
            inputs = states[:, EMOTIONS if key == "emotion" else int(key.partition("/")[2])]
        encoder = train(inputs, lessons, len(names), setup.plan.seed)
        prototypes = []
        if key == "emotion":
            prototypes = _prototypes(encoder, inputs, games, lessons, emotions_of(setup.card))
        trained = Trained(skills=names, weights=encoder.packed(), prototypes=prototypes)
        yield setup.records.add_router(key, trained)


def _lessons(games: Sequence[Game], names: list[str]) -> Lessons:
    """The teacher's skill; without one, a skill that worked in a game that was won."""
    skills, success = [], []
    for game in games:
        won = bool(game.episode.success)
        for step, turn in zip(game.episode.steps, game.turns, strict=True):
            skill = turn.advised or (step.skill if won and not step.failed else None)
            skills.append(names.index(skill) if skill else NO_LESSON)
            success.append(won)
    if set(skills) <= {NO_LESSON}:
        raise AuditError(
            tr(
                "No warm-up game was won and none gave advice that a skill covers, so a router has "
                "nothing to learn; check the skills' actions, or allow more turns, in a new file."
            )
        )
    return Lessons(skills, success)


def _prototypes(
    encoder: Encoder, states: Floats, games: Sequence[Game], lessons: Lessons, emotions: list[str]
) -> list[Prototype]:
    failed_before = [
        place > 0 and game.episode.steps[place - 1].failed
        for game in games
        for place in range(len(game.turns))
    ]
    nearest = encoder.read(states).prototypes.argmax(dim=1).tolist()
    standard = standardised(states, states)
    return prototypes_of(nearest, standard, emotions, failed_before, lessons.success)
