"""What each model of a design is asked, if the plan can be run as it stands."""

from collections.abc import Mapping, Sequence
from itertools import chain

from audit.collect.collecting import Collecting
from audit.design.design import Design
from audit.design.plan import Plan
from audit.design.wordings import repeats_of
from audit.errors import AuditError
from audit.i18n import tr
from audit.prompts.prompt import Prompt
from audit.providers.addresses import is_azure
from audit.providers.registry import address_of, may_charge
from audit.providers.spec import ModelSpec
from audit.store.contents import Contents
from audit.tasks.registry import why_not_exact

MOST_REQUESTS = 10_000_000


def prompts_by_model(
    design: Design, prompts: Sequence[Prompt], studies: Mapping[str, Collecting]
) -> dict[str, list[Prompt]]:
    plan = design.plan
    if plan.method == "exact":
        _check_exact(prompts)
    asked, prompts = {}, in_asking_order(design, prompts, studies)
    for model in plan.models:
        own = [prompt for prompt in prompts if plan.asks(model, prompt.question.task)]
        more = (studies[key].more_prompts(design, model, own) for key in design.materials)
        asked[model.label] = [*own, *chain.from_iterable(more)]
        if prompts and not own:
            raise AuditError(
                tr(
                    "The model '{label}' is limited to tasks that no questionnaire in the plan "
                    "has; change the model's 'tasks'.",
                    label=model.label,
                )
            )
    _check_size(plan, [prompt for own in asked.values() for prompt in own])
    _check_servers(plan)
    return asked


def in_asking_order(
    design: Design, prompts: Sequence[Prompt], studies: Mapping[str, Collecting]
) -> Sequence[Prompt]:
    for key in design.materials:
        prompts = studies[key].in_order(prompts)
    return prompts


def follow_up_models(
    design: Design, studies: Mapping[str, Collecting], stored: Contents | None
) -> dict[str, ModelSpec]:
    named = (studies[key].follow_up_models(design, stored) for key in design.materials)
    models = {model.label: model for model in chain.from_iterable(named)}
    if strangers := models.keys() - {model.label for model in design.plan.models_and_judge}:
        raise LookupError(f"follow_up_models names {strangers}, which the plan does not hold")
    return models


def most_free_replies(design: Design, studies: Mapping[str, Collecting]) -> int:
    """The most free replies that the studies may ask of a model whose probabilities are read."""
    return sum(studies[key].most_free_replies(design.plan) for key in design.materials)


def free_replies_wanted(studies: Mapping[str, Collecting], so_far: Contents) -> dict[str, int]:
    own = (studies[key].free_replies(so_far) for key in so_far.design.materials)
    return {cell: count for wanted in own for cell, count in wanted.items()}


def _check_exact(prompts: Sequence[Prompt]) -> None:
    for prompt in prompts:
        if not prompt.is_at_length and (reason := why_not_exact(prompt)):
            raise AuditError(
                tr(
                    "Method 'exact' cannot measure '{instrument}', since {reason}; use 'sample' or "
                    "'auto'.",
                    instrument=prompt.question.instrument,
                    reason=reason,
                )
            )


def _check_size(plan: Plan, prompts: Sequence[Prompt]) -> None:
    def most(prompt: Prompt) -> int:
        if plan.method == "exact" and not prompt.is_at_length:
            return 1
        of_the_judge = len(prompt.items) if prompt.is_open else 0
        return repeats_of(plan, prompt.question) * (1 + of_the_judge)

    requests = sum(map(most, prompts)) * len(plan.temperatures)
    if requests > MOST_REQUESTS:
        raise AuditError(
            tr(
                "The plan could take {requests:,} requests, and the limit is {limit:,}; lower "
                "'repeats' or a corpus's 'texts', or split it into several audits.",
                requests=requests,
                limit=MOST_REQUESTS,
            )
        )


def _check_servers(plan: Plan) -> None:
    for model in plan.models_and_judge:
        if plan.max_cost and not model.price and may_charge(model):
            raise unpriced(model)
        if model.batch and is_azure(address_of(model) or ""):
            raise AuditError(
                tr(
                    "This app cannot use Azure's batch service; turn 'batch' off for '{label}'.",
                    label=model.label,
                )
            )


def unpriced(model: ModelSpec) -> AuditError:
    return AuditError(
        tr(
            "'max_cost' cannot be enforced without a price for '{model}'; give the model price = "
            "{{ input = …, output = … }} per million tokens.",
            model=model.label,
        )
    )
