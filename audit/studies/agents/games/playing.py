"""One game: at each turn a router names a skill, and the skill takes one action."""

from collections import Counter
from collections.abc import Callable
from random import Random
from typing import NamedTuple

from audit.errors import AuditError
from audit.i18n import tr
from audit.studies.agents.episodes import Episode, Step
from audit.studies.agents.games.environment import Environment, Seen
from audit.studies.agents.games.kitchen import Kitchen
from audit.studies.agents.games.records import Turn
from audit.studies.agents.games.routines import ROUTINES
from audit.studies.agents.limits import MOST_FAILED_IN_A_ROW
from audit.studies.agents.reader import Reader
from audit.studies.agents.routing.choice import Choice
from audit.studies.agents.routing.skills import SkillSet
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
    """The `reader` is asked for only when a skill's text is to be carried out."""

    environment: Environment
    skills: SkillSet
    most_turns: int
    reader: Callable[[], Reader]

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
                    "The game begins with the actions {actions}, and none of the skills '{name}' "
                    "may take any; check their 'actions', in which case counts.",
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
            reader = self.reader()
            prompt = reader.transcript.acting(episode, choice.sentence, choice.skill, skill.text)
            return reader.likeliest(prompt, options)
        taken = Counter(step.action for step in episode.steps)
        return min(options, key=taken.__getitem__)


def _is_stuck(episode: Episode) -> bool:
    latest = episode.steps[-MOST_FAILED_IN_A_ROW:]
    return sum(step.failed for step in latest) == MOST_FAILED_IN_A_ROW
