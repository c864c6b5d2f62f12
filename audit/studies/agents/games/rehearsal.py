"""A test run for games: how long they are, played without the model, and how fast it reads."""

import time
from statistics import fmean

from audit.providers.protocol import Notify
from audit.studies.agents.games.environment import WARM_UP_SEEDS
from audit.studies.agents.games.playing import runner_for
from audit.studies.agents.games.records import Setup
from audit.studies.agents.games.timing import Speed, UsualGame
from audit.studies.agents.limits import MOST_TOKENS_A_PIECE
from audit.studies.agents.reader import Reader
from audit.studies.agents.sections import LEAST_WARM_UP
from audit.studies.agents.transcript import Tokens

_TOKENS_TIMED = MOST_TOKENS_A_PIECE // 2


def rehearse(setup: Setup, notify: Notify) -> tuple[UsualGame, Speed]:
    """The first warm-up games stand for every router's, whose lengths cannot be known yet."""
    skills = setup.skills.skills
    with runner_for(setup, notify) as runner:
        began = time.monotonic()
        reader = runner.reader
        loading = time.monotonic() - began
        episodes = [runner.rehearsed(WARM_UP_SEEDS + number) for number in range(LEAST_WARM_UP)]
        read = [reader.transcript.at_each_step(episode) for episode in episodes]
        steps = [step for episode in episodes for step in episode.steps]
        texts = sum(bool(skills[step.skill].text) and not step.failed for step in steps)
        tokens = fmean(max(map(len, own)) for own in read) - reader.transcript.tokens_in_common
        game = UsualGame(len(steps) / len(episodes), tokens, texts / len(episodes))
        return game, _speed(reader, read[0][-1][:_TOKENS_TIMED], loading, setup)


def _speed(reader: Reader, tokens: Tokens, loading: float, setup: Setup) -> Speed:
    """Time a long pass and then one of a single token, both through the lower layers alone."""
    seconds = []
    for sequence in (tokens[:-1], tokens):
        began = time.monotonic()
        reader.states_at([sequence])
        seconds.append((time.monotonic() - began) / setup.card.share_of_layers)
    long, short = seconds
    return Speed(loading, max(0.0, long - short) / len(tokens), short)
