"""What a plan's [agent] asks for that the records lack."""

from collections.abc import Iterator
from functools import partial

from audit.collect.collecting import Computation, Product
from audit.i18n import tr
from audit.providers.protocol import Notify
from audit.studies.agents.games.environment import TEST_SEEDS, WARM_UP_SEEDS
from audit.studies.agents.games.records import WARM_UP, Setup
from audit.studies.agents.games.timing import GameTimer, Speed, UsualGame
from audit.studies.agents.limits import RANDOM_SETS
from audit.studies.agents.names import router_name
from audit.studies.agents.routing.trained import random_key
from audit.studies.agents.sections import Evolution, RouterKind


def work_left(setup: Setup) -> Iterator[Computation]:
    agent, records = setup.agent, setup.records
    timer = GameTimer(setup, partial(_rehearse, setup))
    warm_up = range(WARM_UP_SEEDS, WARM_UP_SEEDS + agent.warm_up)
    if left := records.unplayed(WARM_UP, warm_up):
        work = partial(_play, setup, WARM_UP, warm_up, None)
        takes = timer.of(len(left), None)
        yield Computation(tr("Warm-up games"), work, len(left), timing=takes)
    if keys := [key for key in _routers_needed(setup) if key not in records.routers]:
        yield Computation(tr("Training"), partial(_train, setup, keys), len(keys), follows=True)
    held_out = range(TEST_SEEDS, TEST_SEEDS + agent.games)
    for router in dict.fromkeys(agent.routers):
        if left := records.unplayed(router, held_out):
            label = tr("Held-out games: {router}", router=router_name(router))
            work = partial(_play, setup, router, held_out, router)
            takes = timer.of(len(left), router)
            yield Computation(label, work, len(left), follows=True, timing=takes)
    if (evolution := agent.evolution) and (rounds := evolution.rounds - len(records.evolved)) > 0:
        texts = sum(bool(skill.text) for skill in setup.skills.skills.values())
        games = rounds * evolution.games * (2 + texts)
        work = partial(_evolve, setup, evolution)
        takes = timer.of(games, "emotion")
        yield Computation(
            tr("Evolution"), work, games, follows=True, asks=evolution.writer, timing=takes
        )


def _routers_needed(setup: Setup) -> list[str]:
    """The routers to train: the emotion router, and only those controls that are to play."""
    playing = setup.agent.routers if setup.agent.games else []
    keys = ["emotion", *(["words"] if "words" in playing else [])]
    if "random" in playing:
        keys += map(random_key, range(1, min(RANDOM_SETS, setup.agent.games) + 1))
    return keys


# These import torch, which only the run itself should wait for.
def _play(
    setup: Setup, group: str, seeds: range, router: RouterKind | None, notify: Notify
) -> Iterator[Product]:
    from audit.studies.agents.games.playing import runner_for

    with runner_for(setup, notify) as runner:
        yield from runner.play(group, seeds, router)


def _rehearse(setup: Setup, notify: Notify) -> tuple[UsualGame, Speed]:
    from audit.studies.agents.games.rehearsal import rehearse

    return rehearse(setup, notify)


def _train(setup: Setup, keys: list[str], notify: Notify) -> Iterator[Product]:
    from audit.studies.agents.games.training import train_routers

    return train_routers(setup, keys, notify)


def _evolve(setup: Setup, evolution: Evolution, notify: Notify) -> Iterator[Product]:
    from audit.studies.agents.games.evolution import evolve
    from audit.studies.agents.games.playing import runner_for

    with runner_for(setup, notify) as runner:
        yield from evolve(runner, evolution)
