"""Keeping an audit, over all its runs, within `max_requests` and `max_cost`."""

import math
from collections import Counter
from collections.abc import Sequence

from audit.design.plan import Plan
from audit.errors import AuditError
from audit.i18n import tr
from audit.prompts.prompt import Prompt
from audit.store.contents import Usage


class Budget:
    """A request first reserves the most it could cost, so the limit is never passed."""

    def __init__(self, plan: Plan, earlier: Sequence[Usage]) -> None:
        self._plan = plan
        self._requests = sum(usage.requests for usage in earlier)
        self._spent = sum(_cost_of(usage, plan) for usage in earlier)
        self._reserved: list[float] = []
        # Those among them that nothing is collecting now, so that waiting frees none.
        self.idle = Counter[float]()

    @property
    def limits_cost(self) -> bool:
        return self._plan.max_cost is not None

    def has_a_request(self) -> bool:
        return self._plan.max_requests is None or self._requests < self._plan.max_requests

    def requests_left(self) -> float:
        limit = self._plan.max_requests
        if not self.has_a_request():
            raise AuditError(
                tr(
                    "The audit has reached max_requests = {limit:,}; raise it, then resume.",
                    limit=limit,
                )
            )
        return math.inf if limit is None else limit - self._requests

    def affords(self, cost: float) -> bool:
        limit = self._plan.max_cost
        return limit is None or not cost or self._spent + sum(self._reserved) + cost <= limit

    def check_worth_waiting(self) -> None:
        """Requests in flight usually cost less than they reserved, which frees some."""
        if not any(Counter(self._reserved) - self.idle):
            raise AuditError(
                tr(
                    "Another request could pass max_cost = {limit:g} ({spent:.4g} is spent); raise "
                    "it, then resume.",
                    limit=self._plan.max_cost,
                    spent=self._spent,
                )
            )

    def reserve(self, requests: int, cost: float) -> None:
        self._requests += requests
        self._reserved.append(cost)

    def settle(self, reserved: float, cost: float) -> None:
        self._reserved.remove(reserved)
        self.spend(cost)

    def spend(self, cost: float) -> None:
        self._spent += cost

    def release(self, requests: int, reserved: float) -> None:
        """A batch has ended, and so many of its requests were not run."""
        self._requests -= requests
        self._reserved.remove(reserved)


def most_tokens_in(prompt: Prompt) -> int:
    """No tokenizer makes more than a token a byte."""
    return sum(len(content.encode()) for content in prompt.contents)


def _cost_of(usage: Usage, plan: Plan) -> float:
    if usage.cost is not None:
        return usage.cost
    price = plan.model(usage.model).price
    return price.of(usage.tokens_in, usage.tokens_out) if price else 0.0
