"""How each router did in the held-out games, and whether emotion made the difference."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Literal, NamedTuple

from audit.stats.formulas import Interval, paired_shares
from audit.studies.agents.games.records import Game, random_set_of
from audit.studies.agents.limits import GAMES_TO_RANK, LEAST_EPISODES, RANDOM_SETS

Verdict = Literal["helps", "no-better", "no-signal", "too-few"]
# Emotion carries a signal if it beats the first two, and helps if it beats the others too.
BLIND, INFORMED = ("uniform", "shuffled"), ("words", "random")


class RouterResult(NamedTuple):
    """`gain` is the emotion router's share of wins less this one's, in the games of both.

    `sets` is the share of wins of each set of random directions, in the games that it played.
    """

    router: str
    games: int
    won: int
    share: Interval
    gain: Interval | None
    turns: float
    failed_turns: float
    with_sentence: float | None
    sets: list[float]


def standings_of(games: Mapping[str, Sequence[Game]]) -> dict[str, RouterResult]:
    """Each router's result beside the emotion router's, from `games` keyed by router."""
    return {
        router: _standing(router, own, games.get("emotion", ()))
        for router, own in games.items()
        if own
    }


def verdict_on(standings: Mapping[str, RouterResult]) -> Verdict:
    gains = {router: each.gain for router, each in standings.items() if each.gain}
    if not (all(router in gains for router in (*BLIND, *INFORMED)) and any_won(standings)):
        return "too-few"
    if not all(gains[router].low > 0 for router in BLIND):
        return "no-signal"
    if not all(gains[router].low > 0 for router in INFORMED):
        return "no-better"
    random = standings["random"]
    if rank_of_emotion(standings) == 1 and len(random.sets) == RANDOM_SETS:
        return "helps"
    return "no-better" if random.games >= GAMES_TO_RANK else "too-few"


def rank_of_emotion(standings: Mapping[str, RouterResult]) -> int:
    """Emotion's place among the sets of random directions, by share of wins. A tie is lost.

    If emotion is just another set, it comes first among 21 in at most 1 of 21 audits.
    """
    ours = standings["emotion"].share.estimate
    return 1 + sum(share >= ours for share in standings["random"].sets)


def any_won(standings: Mapping[str, RouterResult]) -> bool:
    return any(each.won for each in standings.values())


def gain_of(ours: Sequence[Game], theirs: Sequence[Game]) -> Interval | None:
    won = {game.seed: bool(game.episode.success) for game in ours}
    changes = [won[g.seed] - bool(g.episode.success) for g in theirs if g.seed in won]
    return paired_shares(changes) if len(changes) >= LEAST_EPISODES else None


def _standing(router: str, games: Sequence[Game], by_emotion: Sequence[Game]) -> RouterResult:
    from scipy.stats import binomtest  # slow to import, and only games need it

    won = sum(bool(game.episode.success) for game in games)
    low, high = binomtest(won, len(games)).proportion_ci(method="wilson")
    failed = [step.failed for game in games for step in game.episode.steps]
    told = [bool(turn.sentence) for game in games for turn in game.turns]
    return RouterResult(
        router,
        len(games),
        won,
        Interval(won / len(games), float(low), float(high)),
        None if router == "emotion" else gain_of(by_emotion, games),
        len(failed) / len(games),
        fmean(failed or [0]),
        fmean(told or [0]) if router in ("emotion", "prompt-emotion") else None,
        _shares_by_set(games) if router == "random" else [],
    )


def _shares_by_set(games: Sequence[Game]) -> list[float]:
    won: dict[int, list[bool]] = defaultdict(list)
    for game in games:
        won[random_set_of(game.seed)].append(bool(game.episode.success))
    return [fmean(own) for own in won.values()]
