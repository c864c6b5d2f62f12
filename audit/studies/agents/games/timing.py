"""The time that games are assumed to take. Nearly all of it is the model's reading."""

from audit.collect.timing import TOKENS_A_PASS, Span, Timing, reading_time
from audit.studies.agents.games.records import Setup
from audit.studies.agents.limits import MOST_FAILED_IN_A_ROW
from audit.studies.agents.sections import RouterKind
from audit.studies.probes import model_of

# In the cooking game.
_TOKENS_AT_THE_START, _TOKENS_A_TURN, _TOKENS_OF_SKILLS = 300, 32, 15

_BY_STATE = ("emotion", "random", "prompt-emotion")
_BY_PROMPT = ("prompt", "prompt-emotion")


def of_games(setup: Setup, games: int, router: RouterKind | None) -> Timing:
    """With no `router`, they are warm-up games, each of which is read once it is over."""
    has_texts = any(skill.text for skill in setup.skills.skills.values())

    def tokens(turns: int) -> float:
        whole = _TOKENS_AT_THE_START + turns * _TOKENS_A_TURN
        by_turn = whole + turns * TOKENS_A_PASS
        states = choices = 0
        if router in _BY_STATE:
            states = by_turn
        elif router is None:
            states = whole + TOKENS_A_PASS
        if router in _BY_PROMPT:
            choices = by_turn + turns * _TOKENS_OF_SKILLS
        elif has_texts:
            choices = whole
        return games * (states * setup.card.share_of_layers + choices)

    model, most = model_of(setup.card, setup.plan), setup.agent.most_turns
    short, long = (reading_time(model, tokens(n)) for n in (min(MOST_FAILED_IN_A_ROW, most), most))
    return Timing(Span(short.low, long.high))
