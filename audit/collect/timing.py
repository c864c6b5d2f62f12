"""How long work on this machine takes, before it is done."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from audit.providers.protocol import Notify
from audit.providers.registry import provider_of
from audit.providers.spec import ModelSpec
from audit.providers.starters import STARTERS

T = TypeVar("T")

# For a model in this process, a questionnaire's prompt adds this many tokens to those it has read.
NEW_TOKENS_A_PROMPT = 14
CHARACTERS_A_TOKEN = 4
# A pass goes through all the weights, which takes as long as reading so many tokens.
TOKENS_A_PASS = 20


class Span(NamedTuple):
    low: float
    high: float

    def plus(self, other: "Span") -> "Span":
        return Span(self.low + other.low, self.high + other.high)

    def times(self, factor: float) -> "Span":
        return Span(self.low * factor, self.high * factor)


class Timing(NamedTuple):
    """A computation's seconds: as `assumed` for a fast and a slow processor, or as `measured`.

    `measured` does a small part of the work, and is called only in a test run.
    """

    assumed: Span
    measured: Callable[[Notify], float] | None = None


def seconds_a_prompt(model: ModelSpec) -> Span:
    provider = provider_of(model)
    starter = STARTERS.get(model.name) if provider.in_process else None
    return Span(*(starter.seconds_a_prompt if starter else provider.seconds_a_request))


def reading_time(model: ModelSpec, tokens: float) -> Span:
    """The assumed seconds in which a built-in model reads so many new tokens."""
    return seconds_a_prompt(model).times(tokens / NEW_TOKENS_A_PROMPT)


def seconds_for_all(parts: Sequence[T], work: Callable[[T], object], tried: int = 5) -> float:
    """Time `work` on a few parts, spread evenly over `parts`, and scale that up to all of them."""
    tried = min(tried, len(parts))
    began = time.monotonic()
    for number in range(tried):
        work(parts[int((number + 0.5) * len(parts) / tried)])
    return (time.monotonic() - began) * len(parts) / max(1, tried)
