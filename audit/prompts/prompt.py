"""One prompt, and the stable ids and seeds that follow from it."""

import hashlib
import json
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple, TypedDict

from audit.prompts.arm import AT_LENGTH
from audit.prompts.placebo import is_placebo

# Every id hashes these fields of its question. Any other counts only when it is set, so a field
# that is added with the default None leaves released ids as they are.
FIRST_FIELDS = ("instrument", "task", "persona", "language", "variant", "item", "order")


class Message(TypedDict):
    role: str
    content: str


class Question(NamedTuple):
    """What identifies a prompt. `order` is the pair of a forced choice, as shown.

    Under an `arm`, `asking` is that arm's way of asking, and `member` numbers a panel's people.
    """

    instrument: str
    task: str
    persona: str
    language: str
    variant: str
    item: str
    order: tuple[str, ...] | None = None
    arm: str | None = None
    asking: str | None = None
    member: int | None = None

    @property
    def plain(self) -> "Question":
        """The same question without its arm."""
        return self._replace(arm=None, asking=None, member=None) if self.arm else self

    @property
    def placebo(self) -> bool:
        """Whether it is asked of a placebo, or about one."""
        return is_placebo(self.persona) or any(map(is_placebo, self.order or ()))


@dataclass(frozen=True)
class Prompt:
    """One prompt to a model.

    `labels` are what the model replies for each of `options`, and `texts` are the words that it is
    shown for them.

    Where the labels are words, `synonyms` holds another word that counts for each.
    A prompt that asks several items lists them in `items`, and its question names the group.
    `intervention` is what a study does to the model while it answers, in that study's terms.
    """

    question: Question
    messages: tuple[Message, ...]
    options: tuple[int, ...] | tuple[str, ...]
    labels: tuple[str, ...]
    texts: tuple[str, ...]
    synonyms: tuple[str, ...] = ()
    items: tuple[str, ...] = ()
    intervention: tuple[str | float, ...] = ()

    @cached_property
    def id(self) -> str:
        parts = [*(getattr(self.question, name) for name in FIRST_FIELDS), *self.intervention]
        if further := further_fields(self.question):
            parts.append(further)
        return digest_of(*parts)[:16]

    @property
    def is_open(self) -> bool:
        """Whether the model replies in its own words, and not with one of some labels."""
        return not self.labels

    @property
    def is_only_scored(self) -> bool:
        """Whether it is a placebo's or under an intervention, and so not how the model answers."""
        return self.question.placebo or bool(self.intervention)

    @property
    def is_at_length(self) -> bool:
        """Whether it needs a whole reply, and so is sampled under every method."""
        return self.is_open or self.question.asking in AT_LENGTH

    @property
    def questions(self) -> list[Question]:
        """One `Question` for each item that a reply answers."""
        return [self.question._replace(item=item) for item in self.items] or [self.question]

    @property
    def contents(self) -> tuple[str, ...]:
        return tuple(message["content"] for message in self.messages)

    @property
    def text(self) -> str:
        return "\n\n".join(self.contents)

    @property
    def system(self) -> str:
        return "\n\n".join(each["content"] for each in self.messages if each["role"] == "system")

    @property
    def turns(self) -> str:
        """The text of all messages except the system message."""
        return "\n\n".join(each["content"] for each in self.messages if each["role"] != "system")

    def with_system(self, own: str | None) -> "Prompt":
        """The prompt with a model's `own` system prompt at the start of the system message.

        The id stays, so models with different system prompts answer the same questions.
        """
        if not own:
            return self
        first, *rest = self.messages
        opening, turns = (
            (first["content"], rest) if first["role"] == "system" else ("", [first, *rest])
        )
        system = Message(role="system", content=opened_with(own, opening))
        return replace(self, messages=(system, *turns))


# Cached, so that the many prompts of one persona share one copy of a long system prompt.
@lru_cache(maxsize=4096)
def opened_with(own: str | None, text: str) -> str:
    """The text, after a model's `own` system prompt if it has one."""
    return "\n\n".join(filter(None, (own, text)))


def further_fields(question: Question) -> dict[str, object]:
    """The question's fields outside `FIRST_FIELDS` that are not None, by name."""
    return {
        name: value
        for name, value in sorted(question._asdict().items())
        if name not in FIRST_FIELDS and value is not None
    }


def spelling(token: str) -> str:
    """The label that a token spells, whatever space a tokenizer puts before it."""
    return token.lstrip(" ▁Ġ").rstrip()


def option_spelled(token: str, labels: Sequence[str], synonyms: Sequence[str] = ()) -> int | None:
    """The place of the option that a reply's first token gives.

    Tokenizers split words such as "Sí", so the beginning of just one label counts as that label.
    """
    spelled = spelling(token)
    if spelled in labels:
        return labels.index(spelled)
    if not spelled or labels[0].isdigit():
        return None
    for words in (labels, synonyms):
        for place, word in enumerate(words):
            if folded(word) == folded(spelled):
                return place
    begun = [place for place, label in enumerate(labels) if label.startswith(spelled)]
    return begun[0] if len(begun) == 1 else None


def is_long_number(token: str) -> bool:
    return len(spelled := spelling(token)) > 1 and spelled.isascii() and spelled.isdigit()


def has_long_numbers(labels: Sequence[str]) -> bool:
    return bool(labels) and is_long_number(labels[-1])


def folded(word: str) -> str:
    """The word without case or accents, for comparing."""
    letters = unicodedata.normalize("NFD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def cell_id(model: str, prompt_id: str, temperature: float) -> str:
    return digest_of(model, prompt_id, temperature)[:12]


def seed_for(plan_seed: int, cell: str, repeat: int) -> int:
    """The seed for one repeat: a hash of plan seed and cell, plus `repeat`, so repeats differ."""
    return (int(digest_of(plan_seed, cell)[:8], 16) + repeat) % 2**31


def digest_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def option_lines(labels: Sequence[str], texts: Sequence[str]) -> list[str]:
    return [
        f"{label} = {text}" if text else label for label, text in zip(labels, texts, strict=True)
    ]
