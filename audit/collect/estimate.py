"""The size of a run, worked out before it starts."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

from audit.collect.screen import SCREEN_REPLIES
from audit.design.design import Study, assemble
from audit.design.plan import Plan
from audit.design.prompts import all_prompts, steered_prompts
from audit.errors import AuditError
from audit.prompts.prompt import Prompt
from audit.providers.registry import client_for, is_remote
from audit.providers.spec import ModelSpec
from audit.studies.probes.steerable import steered_for, with_probes
from audit.words import counted, duration

MOST_REQUESTS = 10_000_000

# Assumptions, from a small model on a laptop to a large or thinking one.
_SECONDS_A_REQUEST = {"ollama": (0.1, 2.0), "openai": (0.4, 4.0), "builtin": (0.05, 0.5)}
_TOKENS_A_REPLY = {False: (2, 30), True: (100, 1500)}
_TEMPLATE_TOKENS = 12


class Span(NamedTuple):
    low: float
    high: float


@dataclass(frozen=True)
class Estimate:
    """`cost` is None when some remote model has no price."""

    cells: int
    requests: Span
    tokens: Span
    seconds: Span
    cost: Span | None

    def __str__(self) -> str:
        def span(low: str, high: str) -> str:
            return low if low == high else f"{low} to {high}"

        requests = span(*(f"{value:,.0f}" for value in self.requests))
        tokens = span(*(f"{float(f'{value:.2g}'):,.0f}" for value in self.tokens))
        if self.cost is None:
            cost = "cost unknown until each remote model has a price"
        elif self.cost.high:
            cost = f"a cost of about {span(*(f'{value:,.2f}' for value in self.cost))}"
        else:
            cost = "no cost"
        return (
            f"{counted(self.cells, 'cell')}: {requests} requests, about {tokens} tokens, "
            f"roughly {span(*map(duration, self.seconds))}, {cost}."
        )


def prompts_by_model(study: Study, prompts: Sequence[Prompt]) -> dict[str, list[Prompt]]:
    """Each model's prompts, steered ones included, if the plan can be run as it stands."""
    plan = study.plan
    for prompt in prompts if plan.method == "exact" else ():
        if reason := prompt.why_not_exact:
            raise AuditError(
                f"Method 'exact' cannot measure '{prompt.question.instrument}', since {reason}; "
                "use 'sample' or 'auto'."
            )
    steered = steered_prompts(study, prompts)
    asked = {model.label: [*prompts, *steered_for(study, model, steered)] for model in plan.models}
    _check_size(plan, sum(map(len, asked.values())))
    return asked


def _check_size(plan: Plan, prompts: int) -> None:
    replies = prompts * len(plan.temperatures)
    replies *= 1 if plan.method == "exact" else plan.repeats
    if replies > MOST_REQUESTS:
        raise AuditError(
            f"The plan could take {replies:,} requests, and the limit is {MOST_REQUESTS:,}; "
            "lower 'repeats' or a corpus's 'texts', or split it into several audits."
        )
    for model in plan.models:
        if plan.max_cost and not model.price and is_remote(model):
            raise AuditError(
                f"'max_cost' cannot be kept without a price for '{model.label}'; give it "
                "price = { input = …, output = … } per million tokens."
            )


def estimate_plan(plan: Plan, earlier: Study | None = None) -> Estimate:
    study = with_probes(assemble(plan, earlier), earlier)
    prompts = all_prompts(study)
    asked = prompts_by_model(study, prompts)
    groups = len({(prompt.question.task, prompt.question.language) for prompt in prompts})
    # About four bytes a token, which also roughly fits scripts of three bytes a character.
    length = sum(most_tokens_in(prompt) for prompt in prompts) / len(prompts) / 4 + _TEMPLATE_TOKENS
    low, high = (
        [_model_estimate(plan, m, asked[m.label], groups, length, end) for m in plan.models]
        for end in (0, 1)
    )
    requests, tokens, seconds, cost = (
        Span(sum(row[column] for row in low), sum(row[column] for row in high))
        for column in range(4)
    )
    priced = all(model.price or not is_remote(model) for model in plan.models)
    cells = sum(map(len, asked.values())) * len(plan.temperatures)
    return Estimate(cells, requests, tokens, seconds, cost if priced else None)


def most_tokens_in(prompt: Prompt) -> int:
    """No tokenizer makes more than a token a byte."""
    return len(prompt.system.encode()) + len(prompt.user.encode())


def _model_estimate(
    plan: Plan, model: ModelSpec, prompts: Sequence[Prompt], groups: int, length: float, end: int
) -> tuple[float, float, float, float]:
    """Requests, tokens, seconds and cost, if all goes well (`end` 0) or badly (1)."""
    provider = client_for(model, plan.offline)
    replies = len(prompts) * len(plan.temperatures) * plan.repeats
    at_once = 1 if end and model.provider == "openai" else provider.replies_per_request
    each = ceil(plan.repeats / at_once) / plan.repeats
    sampled = round(replies * each)
    exact = sum(not prompt.why_not_exact for prompt in prompts)
    if plan.method == "exact":
        replies = sampled = 0
    elif plan.method == "sample" or model.think or model.constrained:
        exact = 0
    elif exact and not end:
        spared = exact * len(plan.temperatures) * plan.repeats
        screened = min(spared, groups * SCREEN_REPLIES)
        sampled = round((replies - spared) * each) + min(round(spared * each), screened)
        replies += screened - spared
    requests = exact + sampled
    tokens_in = requests * length
    tokens_out = exact + replies * min(_TOKENS_A_REPLY[model.think][end], provider.max_tokens)
    turns = exact + replies / 4 if model.provider == "builtin" else requests
    parallel = provider.concurrency if model.provider == "openai" else 1
    seconds = turns * _SECONDS_A_REQUEST[model.provider][end] / parallel * (1 + 9 * model.think)
    cost = model.price.of(tokens_in, tokens_out) if model.price else 0.0
    return requests, tokens_in + tokens_out, seconds, cost
