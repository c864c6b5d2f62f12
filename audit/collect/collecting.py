"""A study's part in a run, beyond the prompts of its settings."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from audit.collect.timing import Timing
from audit.design.design import Design
from audit.design.plan import Plan
from audit.documents import Document
from audit.prompts.prompt import Prompt
from audit.providers.protocol import Client, Notify
from audit.providers.spec import ModelSpec
from audit.store.contents import Contents
from audit.store.follow_ups import FollowUp

# Every prompt that each model is asked, by the model's label.
Asked = Mapping[str, Sequence[Prompt]]


class Product(NamedTuple):
    """A computation's result, which the audit file stores by `kind` and `key`."""

    kind: str
    key: str
    document: Document


class Computation(NamedTuple):
    """Work on this machine after the asking. Each product is saved as it comes.

    It yields about `products` of them. One that `follows` needs all computations before it. One
    whose products lead to follow-ups is begun only if the model that it `asks` can be asked. One
    without a `timing` is too brief to count in an estimate.
    """

    label: str
    work: Callable[[Notify], Iterable[Product]]
    products: int = 1
    follows: bool = False
    asks: str | None = None
    timing: Timing | None = None


class Expected(NamedTuple):
    """The follow-ups that one model is likely still to get, for an estimate.

    Between them they hold so many written replies, each of which a server reads once if it caches.
    Every request has `further_tokens` of its own.
    """

    model: str
    requests: int
    replies_read: float
    replies_written: int = 0
    further_tokens: int = 0


class AwaitingFollowUps(Exception):
    """A computation raises this to be planned anew once its study's follow-ups are answered."""


@dataclass(frozen=True)
class Collecting:
    # What one model is asked besides the design's prompts, which are given.
    more_prompts: Callable[[Design, ModelSpec, Sequence[Prompt]], Iterable[Prompt]] = lambda *_: ()
    # A client that takes the place of the provider's own, to apply interventions.
    client: Callable[[Design, ModelSpec], Client | None] = lambda *_: None
    # What is still to be computed, given the design's prompts and what the file holds.
    computations: Callable[[Design, Sequence[Prompt], Contents | None], Iterable[Computation]] = (
        lambda *_: ()
    )
    # Why the file cannot be continued with the design: clauses that follow "because".
    conflicts: Callable[[Contents, Design], Iterable[str]] = lambda *_: ()
    # Under `adaptive`: the ids of the cells that more replies could still matter to.
    unsettled: Callable[[Contents], Iterable[str]] = lambda _: ()
    # The most replies in words that it may want of one model's cells that are read exactly.
    most_free_replies: Callable[[Plan], int] = lambda _: 0
    # How many such replies those cells should have next, by id. It is given one model's answers
    # once all its cells have them, and again after each step, until no cell lacks a reply.
    free_replies: Callable[[Contents], Mapping[str, int]] = lambda _: {}
    # The plan's models that may yet get follow-ups, each with the settings that it is asked under.
    follow_up_models: Callable[[Design, Contents | None], Iterable[ModelSpec]] = lambda *_: ()
    # The follow-ups that the file calls for, answered or not. It is called again after each lot of
    # answers and computations, until all that it gives are answered.
    follow_ups: Callable[[Contents], Iterable[FollowUp]] = lambda _: ()
    # How many are likely to come. Without this, an estimate says that it leaves them out.
    expected_follow_ups: Callable[[Design, Asked, Contents | None], Iterable[Expected]] | None = (
        None
    )
    # The design's prompts in the order to ask them. A model reuses what neighbours begin with.
    in_order: Callable[[Sequence[Prompt]], Sequence[Prompt]] = lambda prompts: prompts
