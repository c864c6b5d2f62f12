"""A trained router, for a developer's own agent."""

from collections.abc import Sequence
from random import Random

from audit.errors import AuditError
from audit.i18n import tr
from audit.stats.formulas import Floats
from audit.store.contents import Contents
from audit.studies.agents.design import AgentMaterials
from audit.studies.agents.episodes import Episode, Step
from audit.studies.agents.routing.trained import ROUTER, Choice, Trained
from audit.studies.agents.sections import agent_of
from audit.studies.agents.states import EMOTIONS, emotions_of


class Router:
    """Chooses an agent's next skill from a model's emotion state. Get one from `open_router`.

    Each method takes the task, what the agent saw first, and its steps so far. What the last call
    has read is not read again.
    """

    def __init__(self, stored: Contents) -> None:
        trained = stored.products_of(ROUTER, Trained).get("emotion")
        materials, plan = stored.design.of(AgentMaterials), stored.design.plan
        agent = agent_of(plan)
        if not (trained and agent and materials.card and materials.skills):
            raise AuditError(
                tr(
                    "{path} holds no trained router; train one, or resume its training.",
                    path=stored.path,
                )
            )
        from audit.studies.agents.reader import Reader
        from audit.studies.agents.routing.encoder import LearnedRouter

        self.skills: list[str] = trained.skills
        self._draws_by_prompt = agent.draws_by_prompt
        self._emotions, self._dice = emotions_of(materials.card), Random(plan.seed)
        self._learned, described = LearnedRouter(trained), materials.skills.descriptions
        self._reader = Reader(materials.card, plan, lambda _: None, described)

    def choose(
        self, task: str, opening: str = "", steps: Sequence[Step] = (), *, by_prompt: bool = False
    ) -> Choice:
        """Choose the next skill, by a draw from the learned head.

        With `by_prompt`, the model names the skill after reading the sentence about its state.
        """
        episode = Episode(task=task, opening=opening, steps=list(steps))
        choice = self._learned.choose(self._state(episode), self._dice)
        if not by_prompt:
            return choice
        prompt = self._reader.transcript.now(episode, choice.sentence)
        if self._draws_by_prompt:
            skill = self._reader.drawn(prompt, self.skills, self._dice)
        else:
            skill = self._reader.likeliest(prompt, self.skills)
        return Choice(skill, choice.confidence, choice.sentence)

    def emotions(
        self, task: str, opening: str = "", steps: Sequence[Step] = ()
    ) -> dict[str, float]:
        """The state along each emotion, in standard deviations of the warm-up's states."""
        state = self._state(Episode(task=task, opening=opening, steps=list(steps)))
        return dict(zip(self._emotions, self._learned.standard(state).tolist(), strict=True))

    def _state(self, episode: Episode) -> Floats:
        state: Floats = self._reader.state(episode)[EMOTIONS]
        return state
