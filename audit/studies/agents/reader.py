"""A built-in model as it reads an agent's steps: its state, and what it would write next."""

from collections.abc import Mapping, Sequence
from random import Random

import numpy as np
from scipy.special import softmax

from audit.design.plan import Plan
from audit.providers.protocol import Notify
from audit.stats.formulas import Floats
from audit.studies.agents.episodes import Episode
from audit.studies.agents.limits import MOST_TOKENS_A_PIECE, MOST_TOKENS_AT_ONCE, RANDOM_SETS
from audit.studies.agents.states import emotions_of
from audit.studies.agents.transcript import Tokens, Transcript
from audit.studies.probes import ProbeCard, SplitModel, load_matching, model_of, open_model, unit


class Reader:
    """Reads a model's states, by set of directions and direction.

    They are in shares of the residual stream's usual norm.
    """

    def __init__(
        self, card: ProbeCard, plan: Plan, notify: Notify, skills: Mapping[str, str] | None = None
    ) -> None:
        directions = load_matching(card).directions
        vectors = directions.vectors[[card.emotions.index(each) for each in emotions_of(card)]]
        # Unless the plan names a precision, a router's states are the same on any processor.
        spec = model_of(card, plan)
        model = open_model(card, plan.offline, notify, None if spec.precision == "auto" else spec)
        self._model = model
        # RandomState's stream is frozen, so a later release draws the same controls.
        dice = np.random.RandomState(plan.seed % 2**32)
        controls = unit(dice.standard_normal((RANDOM_SETS, *vectors.shape)))
        onto = np.concatenate([vectors[None], controls]) / card.norm
        self._centre = onto @ directions.centre
        self._onto = onto.reshape(-1, onto.shape[-1]).astype(np.float32)
        self._split = SplitModel(model, card.layer)
        config = model.network.config.get_text_config()
        longest = getattr(config, "max_position_embeddings", 2**31)
        # The rest is for a sentence, a skill's text and an action.
        room = min(MOST_TOKENS_AT_ONCE, max(longest // 2, longest - 2 * MOST_TOKENS_A_PIECE))
        start = tuple(model.tokens_of(""))
        self.transcript = Transcript(lambda text: model.tokens_of(text)[1:], start, room, skills)

    def states(self, episode: Episode) -> Floats:
        return self.states_at(self.transcript.at_each_step(episode))

    def state(self, episode: Episode) -> Floats:
        """The model's state at the moment when the episode's next step is chosen."""
        return np.asarray(self.states_at([self.transcript.now(episode)])[0])

    def likeliest(self, prompt: Tokens, options: Sequence[str]) -> str:
        """The option with the highest log-probability as the prompt's next line."""
        if len(options) == 1:
            return options[0]
        return options[int(np.argmax(self._log_probabilities(prompt, options)))]

    def drawn(self, prompt: Tokens, options: Sequence[str], dice: Random) -> str:
        """One option, drawn in proportion to its probability as the prompt's next line."""
        chances = softmax(self._log_probabilities(prompt, options))
        return dice.choices(options, chances.tolist())[0]

    def states_at(self, read: Sequence[Tokens]) -> Floats:
        rows = self._split.streams(read).numpy() @ self._onto.T
        return np.asarray(rows.reshape(len(read), *self._centre.shape) - self._centre)

    def _log_probabilities(self, prompt: Tokens, options: Sequence[str]) -> list[float]:
        endings = [self.transcript.tokens(f" {option}\n") for option in options]
        return self._model.log_probabilities(prompt, endings, self._split.reader)
