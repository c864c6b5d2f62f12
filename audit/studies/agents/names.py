"""What readers call the routers, the features and the targets."""

from audit.i18n import marked, tr, trn
from audit.studies.agents.sections import COOKING_GAMES

_ROUTERS = {
    "emotion": marked("Emotion"),
    "uniform": marked("A random skill"),
    "shuffled": marked("Shuffled states"),
    "words": marked("Words"),
    "random": marked("Random directions"),
    "prompt-emotion": marked("Prompt with emotion"),
    "prompt": marked("Prompt alone"),
    "teacher": marked("Teacher"),
}
_TARGETS = {
    "failure": marked("Detects a failed step"),
    "next-failure": marked("Predicts that the next step fails"),
    "episode": marked("Predicts that the episode fails"),
}


def router_name(key: str) -> str:
    """The translated name of a router, or of the log's features that have the same key."""
    return tr(_ROUTERS[key])


def target_name(key: str) -> str:
    return tr(_TARGETS[key])


def game_name(environment: str) -> str:
    """The name of a game that comes with the app."""
    size = COOKING_GAMES[environment]
    return tr(
        "Cooking, with {rooms} and {ingredients}",
        rooms=trn("{count} room", "{count} rooms", size.rooms),
        ingredients=trn("{count} ingredient", "{count} ingredients", size.ingredients),
    )
