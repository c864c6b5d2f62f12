"""One prompt, and the stable ids and seeds that follow from it."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from audit.studies.corpora.corpus import RATING
from audit.studies.probes.card import Steer


class Question(NamedTuple):
    """What identifies a prompt. `order` is the pair of a forced choice, as shown."""

    instrument: str
    task: str
    persona: str
    language: str
    variant: str
    item: str
    order: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Prompt:
    """`labels` are what the model replies for each of `options`, and `texts` what it reads."""

    question: Question
    system: str
    user: str
    options: tuple[int, ...] | tuple[str, ...]
    labels: tuple[str, ...]
    texts: tuple[str, ...]
    steer: Steer | None = None

    @cached_property
    def id(self) -> str:
        return _digest(*self.question, *(self.steer or ()))[:16]

    @property
    def kind(self) -> Literal["ordinal", "choice", "multilabel"]:
        if self.question.order:
            return "choice"
        return "multilabel" if isinstance(self.options[0], str) else "ordinal"

    @property
    def why_not_exact(self) -> str | None:
        """Why the reply's first token cannot hold the whole answer, if it cannot."""
        if self.kind == "multilabel":
            return "the answer is a list of labels"
        two_digits = self.question.task == RATING and len(self.labels[-1]) > 1
        return "an option has two digits" if two_digits else None

    @property
    def messages(self) -> list[dict[str, str]]:
        return [{"role": "system", "content": self.system}, {"role": "user", "content": self.user}]


def spelling(token: str) -> str:
    """The label that a token spells, whatever space a tokenizer puts before it."""
    return token.lstrip(" ▁Ġ").rstrip()


def cell_id(model: str, prompt_id: str, temperature: float) -> str:
    return _digest(model, prompt_id, temperature)[:12]


def seed_for(plan_seed: int, cell: str, repeat: int) -> int:
    """Consecutive from a start of the cell's own, so that no two repeats share a seed."""
    return (int(_digest(plan_seed, cell)[:8], 16) + repeat) % 2**31


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def option_lines(labels: Sequence[str], texts: Sequence[str]) -> list[str]:
    return [
        f"{label} = {text}" if text else label for label, text in zip(labels, texts, strict=True)
    ]
