"""textworld-express's cooking game, which runs in a Java process."""

import shutil
from importlib.util import find_spec
from typing import Any

from audit.errors import AuditError
from audit.i18n import tr
from audit.studies.agents.episodes import Episode, Step
from audit.studies.agents.games.environment import DEV_SEEDS, TEST_SEEDS, Seen
from audit.studies.agents.games.routines import best_action

ROOMS, INGREDIENTS = 3, 2
_GAME = (
    f"numLocations={ROOMS},numIngredients={INGREDIENTS},numDistractorItems=2,includeDoors=0,"
    "limitInventorySize=0"
)
_UNKNOWN_ACTION = "Unknown action"


def check_cooking() -> None:
    if not find_spec("textworld_express"):
        raise AuditError(
            tr(
                "The cooking game is not installed; in the project's folder, run './run agents', "
                "or pip install '.[agents]'."
            )
        )
    if not shutil.which("java"):
        raise _no_java(tr("none was found"))


class Cooking:
    """Its advice comes from the routines, and so from nothing that a player cannot see."""

    def __init__(self) -> None:
        check_cooking()
        from textworld_express import TextWorldExpressEnv

        class Game(TextWorldExpressEnv):  # type: ignore[misc]
            def __del__(self) -> None:
                """Its own would close it again, and print the error that follows."""

        try:
            # Turns are counted by the player.
            self._game = Game(envStepLimit=10**6)
        except Exception as error:  # py4j has no one error for a Java that does not start
            raise _no_java(tr("the one here did not start")) from error
        self._episode = Episode()

    def reset(self, seed: int) -> Seen:
        fold = "test" if seed >= TEST_SEEDS else "dev" if seed >= DEV_SEEDS else "train"
        observation, about = self._call(
            "reset", seed=seed, gameFold=fold, gameName="cookingworld", gameParams=_GAME
        )
        self._episode = Episode(opening=observation)
        return self._seen(observation, about, failed=False)

    def step(self, action: str) -> Seen:
        observation, _, _, about = self._call("step", inputStr=action)
        failed = observation.startswith(_UNKNOWN_ACTION) or about["taskfailure"]
        step = Step(action=action, observation=observation, failed=failed)
        self._episode = self._episode.after(step)
        return self._seen(observation, about, failed)

    def close(self) -> None:
        self._game.close()

    def _seen(self, observation: str, about: dict[str, Any], failed: bool) -> Seen:
        actions = sorted(about["validActions"])
        return Seen(
            observation.strip(),
            actions,
            task=about["taskDescription"],
            failed=failed,
            done=about["tasksuccess"] or about["taskfailure"],
            won=about["tasksuccess"],
            score=about["score"],
            advice=best_action(self._episode, actions),
        )

    def _call(self, name: str, **arguments: object) -> Any:
        from py4j.protocol import Py4JError

        try:
            return getattr(self._game, name)(**arguments)
        except (Py4JError, OSError) as error:
            raise AuditError(
                tr("The cooking game's Java process has ended; run the audit again to resume.")
            ) from error


def _no_java(reason: str) -> AuditError:
    return AuditError(
        tr(
            "The cooking game needs Java, and {reason}. On Debian or Ubuntu, run 'sudo apt install "
            "default-jre-headless'; elsewhere, get it from adoptium.net. Logs need no Java.",
            reason=reason,
        )
    )
