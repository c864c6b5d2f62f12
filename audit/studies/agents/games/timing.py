"""The time that games take. Nearly all of it is the model's reading."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from audit.collect.timing import TOKENS_A_PASS, Span, Timing, reading_time
from audit.providers.protocol import Notify
from audit.studies.agents.games.records import Setup
from audit.studies.agents.limits import MOST_FAILED_IN_A_ROW
from audit.studies.agents.sections import BY_PROMPT, RouterKind
from audit.studies.probes import model_of

# In the cooking game.
_TOKENS_AT_THE_START, _TOKENS_A_TURN, _TEXTS_FOLLOWED = 300, 32, 2
_TOKENS_OF_SKILLS, _TOKENS_A_SENTENCE, _TOKENS_TO_FOLLOW_A_TEXT = 8, 20, 40

_BY_STATE = ("emotion", "random", "prompt-emotion")


class UsualGame(NamedTuple):
    """A game's turns, its tokens, and the turns on which the model follows a skill's text."""

    turns: float
    tokens: float
    texts_followed: float


class Speed(NamedTuple):
    """The seconds that the whole model takes to load, for a token, and for a pass besides."""

    loading: float
    token: float
    each_pass: float


class GameTimer:
    """Gives the `Timing` of each lot of games. A test run measures once for all of them."""

    def __init__(self, setup: Setup, rehearse: Callable[[Notify], tuple[UsualGame, Speed]]) -> None:
        self._setup, self._rehearse = setup, rehearse
        self._has_texts = any(skill.text for skill in setup.skills.skills.values())
        self._measured: tuple[UsualGame, Speed] | None = None

    def of(self, games: int, router: RouterKind | None) -> Timing | None:
        """With no `router`, they are warm-up games. None if the model reads nothing in them."""
        if not (self._has_texts or router in (None, *_BY_STATE, *BY_PROMPT)):
            return None
        setup = self._setup
        fast, slow = reading_time(model_of(setup.card, setup.plan), 1)
        most = setup.agent.most_turns
        seconds = partial(self._seconds, games, router)
        low = seconds(*self._assumed(min(MOST_FAILED_IN_A_ROW, most), fast))
        return Timing(Span(low, seconds(*self._assumed(most, slow))), partial(self._timed, seconds))

    def _assumed(self, turns: int, token: float) -> tuple[UsualGame, Speed]:
        tokens = _TOKENS_AT_THE_START + turns * _TOKENS_A_TURN
        game = UsualGame(turns, tokens, _TEXTS_FOLLOWED * self._has_texts)
        return game, Speed(0, token, TOKENS_A_PASS * token)

    def _timed(self, seconds: Callable[[UsualGame, Speed], float], notify: Notify) -> float:
        self._measured = self._measured or self._rehearse(notify)
        return seconds(*self._measured)

    def _seconds(
        self, games: int, router: RouterKind | None, game: UsualGame, speed: Speed
    ) -> float:
        lower = self._setup.card.share_of_layers
        is_asked = router in BY_PROMPT or self._has_texts
        tokens = game.tokens * (1 if is_asked else lower)
        tokens += game.texts_followed * _TOKENS_TO_FOLLOW_A_TEXT
        passes = game.texts_followed + lower * (game.turns if router in _BY_STATE else 1)
        if router in BY_PROMPT:
            told = _TOKENS_A_SENTENCE * (router in _BY_STATE)
            tokens += game.turns * (_TOKENS_OF_SKILLS + told)
            passes += game.turns
        return speed.loading + games * (tokens * speed.token + passes * speed.each_pass)
