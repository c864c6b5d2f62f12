"""An episode as a model reads it: plain text that only grows, so each step reuses the last."""

from collections.abc import Callable, Mapping
from functools import lru_cache

from audit.studies.agents.episodes import Episode, Step
from audit.studies.agents.limits import MOST_TOKENS_A_PIECE

Tokens = tuple[int, ...]

# Far more than the tokens that are kept can cover. It spares tokenizing a page of a megabyte.
_MOST_CHARACTERS = 20 * MOST_TOKENS_A_PIECE


class Transcript:
    """With `skills`, which holds their descriptions, the cue asks for a skill and not an action.

    Each piece is tokenized alone, so that what follows cannot change its tokens.
    """

    def __init__(
        self,
        tokenize: Callable[[str], list[int]],
        start: Tokens,
        room: int,
        skills: Mapping[str, str] | None = None,
    ) -> None:
        self._tokenize, self._start, self._room = tokenize, start, room
        self._piece = lru_cache(4096)(self._cut)
        self._cue = self.tokens("\nSkill:" if skills else "\nAction:")
        self._menu = self.tokens(_menu(skills))[: room // 4] if skills else ()

    @property
    def tokens_in_common(self) -> int:
        """How many tokens every episode begins with, which a model reads only once."""
        return len(self._start) + len(self._menu)

    def tokens(self, text: str) -> Tokens:
        return tuple(self._tokenize(text))

    def at_each_step(self, episode: Episode) -> list[Tokens]:
        """What has been read as each step is chosen, and once more at the end.

        Where that outgrows the room, the older half of the steps is dropped.
        """
        head = (*self._start, *self._menu, *self._piece(f"Task: {episode.task}"))
        kept = [self._piece(f"\n{episode.opening}")] if episode.opening else []
        read = [self._joined(head, kept)]
        for step in episode.steps:
            kept.append(self._cue + self._step(step))
            if len(self._joined(head, kept)) > self._room:
                while len(kept) > 1 and sum(map(len, kept)) > (self._room - len(head)) // 2:
                    del kept[0]
            read.append(self._joined(head, kept))
        return read

    def now(self, episode: Episode, sentence: str = "") -> Tokens:
        """The routing prompt, with the router's sentence before its cue."""
        read = self.at_each_step(episode)[-1]
        if not sentence:
            return read
        return read[: -len(self._cue)] + self._piece(f"\nState: {sentence}") + self._cue

    def acting(self, episode: Episode, sentence: str, skill: str, text: str) -> Tokens:
        """The prompt by which a model carries out a skill's text."""
        how = self._piece(f" {skill}\nHow: {text}")
        return self.now(episode, sentence) + how + self.tokens("\nAction:")

    def _step(self, step: Step) -> Tokens:
        thought = self._piece(f" {step.thought}\n") if step.thought else ()
        action = f" {step.skill}\nAction: {step.action}" if self._menu else f" {step.action}"
        return thought + self._piece(action) + self._piece(f"\nObservation: {step.observation}")

    def _joined(self, head: Tokens, steps: list[Tokens]) -> Tokens:
        return (*head, *(token for step in steps for token in step), *self._cue)

    def _cut(self, text: str) -> Tokens:
        return self.tokens(text[:_MOST_CHARACTERS])[: min(MOST_TOKENS_A_PIECE, self._room // 5)]


def _menu(skills: Mapping[str, str]) -> str:
    lines = "".join(f"{name}: {description}\n" for name, description in skills.items())
    return f"At each turn, choose the one skill that is needed next. The skills are:\n{lines}\n"
