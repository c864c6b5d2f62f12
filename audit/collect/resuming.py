"""Continuing an audit file: which changes of plan it can take, and what stays as it began."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Any

from audit.collect.collecting import Collecting
from audit.design.design import Design
from audit.design.plan import Plan
from audit.design.rounds import ROUNDS, replies_after
from audit.design.wordings import variants_of
from audit.errors import AuditError
from audit.i18n import StoredMessage, tr
from audit.prompts.prompt import Prompt
from audit.providers.addresses import hosted_preset
from audit.providers.extras import pinned_to, with_parameters
from audit.providers.protocol import Identity
from audit.providers.registry import address_of, provider_of
from audit.providers.spec import ModelSpec
from audit.store.contents import CellRow, Contents, MethodChoice, MethodKey, method_key, method_of
from audit.store.rounds import ROUNDS_KIND, Rounds

_FIXED = ("seed", "reply_seed", "method")
# The one change of method that a file can take: see `kept_exact`.
_ADDS_FREE_REPLIES = ("exact", "auto")
_GROWING = ("instruments", "tasks", "personas", "languages", "temperatures", "variants")
_RISING = ("repeats", "placebos")
_FIXED_IN_MODEL = ("provider", "name", "think", "max_tokens", "constrained", "parameters")
# A service gives no digest and no name, so only the request says which chatbot answers.
_FIXED_IN_SERVICE = ("url", "headers", "body", "reply")
_DIGEST_SHOWN = 12


def check_continues(
    stored: Contents, design: Design, prompts: Sequence[Prompt], studies: Mapping[str, Collecting]
) -> None:
    """Refuse whatever would change what the stored replies mean, or hide them."""
    if stored.has_begun and (conflict := next(_conflicts(stored, design, prompts, studies), None)):
        raise _refusal(stored, conflict)


def check_same_models(stored: Contents, identities: Mapping[str, Identity]) -> None:
    for label in {usage.model for usage in stored.usage} & identities.keys():
        old, new = stored.identities[label].digest, identities[label].digest
        if old != new:
            conflict = tr(
                "'{model}' is no longer the same model (its digest was {old}, and is now {new})",
                model=label,
                old=old[:_DIGEST_SHOWN] if old else tr("unknown"),
                new=new[:_DIGEST_SHOWN] if new else tr("unknown"),
            )
            raise _refusal(stored, conflict)


def _conflicts(
    stored: Contents, design: Design, prompts: Sequence[Prompt], studies: Mapping[str, Collecting]
) -> Iterator[str]:
    if stored.design.plan.standalone != design.plan.standalone:
        yield tr("it holds another kind of study")
    yield from _in_plan(stored.design.plan, design.plan)
    for key in stored.design.materials:
        yield from studies[key].conflicts(stored, design)
    yield from _in_models(stored, design.plan)
    current, cast = {prompt.id: prompt for prompt in prompts}, stored.design.cast
    for key, prompt in stored.prompts.items():
        if current.get(key) != prompt:
            yield tr(
                "the prompt of “{item}” for the {persona} persona in {language} has changed",
                item=stored.design.item_name(prompt.question),
                persona=cast.personas[prompt.question.persona].local_name,
                language=cast.languages[prompt.question.language].local_name,
            )


def _in_plan(old: Plan, new: Plan) -> Iterator[str]:
    for name in _FIXED:
        was, now = getattr(old, name), getattr(new, name)
        if was != now and (was, now) != _ADDS_FREE_REPLIES:
            yield tr("'{key}' was {was!r} and is now {now!r}", key=name, was=was, now=now)
    for name in _GROWING:
        for value in getattr(old, name):
            if value not in getattr(new, name):
                yield tr("'{key}' no longer has {value!r}", key=name, value=value)
    for name in _RISING:
        was, now = getattr(old, name), getattr(new, name)
        if now < was:
            yield tr("'{key}' went down from {was} to {now}", key=name, was=was, now=now)
    for arm in old.arms:
        if arm not in new.arms:
            yield tr(
                "the change to test '{name}' was edited or removed (add the edited version under a "
                "new name)",
                name=arm.name,
            )
    for situation in old.situations:
        if not any(situation.is_kept_in(later) for later in new.situations):
            yield tr(
                "the situation '{name}' was changed or removed (add the changed version under a "
                "new name)",
                name=situation.name,
            )
    for task in old.tasks:
        if set(variants_of(old, task)) - set(variants_of(new, task)):
            yield tr("'wordings' is too low to keep every phrasing of the task '{task}'", task=task)
        if old.placebos_in(task) and not new.placebos_in(task):
            yield tr("'{key}' no longer has {value!r}", key="placebo_tasks", value=task)


def _in_models(stored: Contents, new: Plan) -> Iterator[str]:
    for label in _audited_in(stored):
        if all(model.label != label for model in new.models):
            yield tr("the model '{model}' is gone from the plan", model=label)
            continue
        old, model = stored.design.plan, new.model(label)
        for task in old.tasks:
            if old.asks(old.model(label), task) and not new.asks(model, task):
                yield tr("'{model}' is no longer given the task '{task}'", model=label, task=task)
        if old.model(label).system != model.system:
            yield tr(
                "the system prompt of '{model}' has changed since that model answered (to test "
                "both prompts, add the model again under a new label)",
                model=label,
            )
        names = _FIXED_IN_MODEL + (_FIXED_IN_SERVICE if provider_of(model).is_service else ())
        fixed = {name: getattr(old.model(label), name) for name in names}
        recorded = recorded_settings(stored, label)
        fixed |= {name: was for name, was in recorded.items() if not _is_left_open(model, name)}
        for name, was in fixed.items():
            if was != (now := getattr(model, name)):
                yield tr(
                    "'{key}' of '{model}' was {was!r} and is now {now!r}",
                    key=name,
                    model=label,
                    was=str(was) if name == "date" else was,
                    now=str(now) if name == "date" else now,
                )


def _audited_in(stored: Contents) -> list[str]:
    """The labels of the audited models that have answered. The judge is left out: it may change."""
    asked = {usage.model for usage in stored.usage}
    return [model.label for model in stored.design.plan.models if model.label in asked]


def _is_left_open(model: ModelSpec, name: str) -> bool:
    return bool(getattr(model, name) == ModelSpec.model_fields[name].default)


def _refusal(stored: Contents, conflict: str) -> AuditError:
    return AuditError(
        tr(
            "{path} cannot be continued, because {conflict}; undo that change, or run into a new "
            "file.",
            path=stored.path,
            conflict=conflict,
        )
    )


def recorded_settings(stored: Contents, label: str) -> dict[str, Any]:
    """The `precision` and `date` of the model's stored answers, as a plan would give them."""
    sent = next((usage.sent for usage in stored.usage if usage.model == label), {})
    settings: dict[str, Any] = {}
    if "dtype" in sent:
        settings["precision"] = sent["dtype"].removeprefix("torch.")
    if "date" in sent:
        settings["date"] = date.fromisoformat(sent["date"])
    return settings


def as_begun(model: ModelSpec, stored: Contents | None) -> ModelSpec:
    """The model with its open settings pinned to those that the stored audit began with."""
    if not provider_of(model).in_process:
        vendor = hosted_preset(address_of(model) or "")
        host = (
            stored.served(model.label).host
            if stored and vendor and vendor.routes_to_hosts
            else None
        )
        parameters = with_parameters(model.parameters, pinned_to(host) if host else {})
        return model.model_copy(update={"parameters": parameters})
    created = datetime.fromisoformat(stored.versions[0].saved) if stored else datetime.now(UTC)
    recorded = recorded_settings(stored, model.label) if stored else {}
    return model.model_copy(update={"date": model.date or created.date(), **recorded})


def kept_exact(
    stored: Contents, plan: Plan, asked: Mapping[str, Sequence[Prompt]]
) -> dict[MethodKey, MethodChoice]:
    """Method choices that keep already audited models exact when `exact` becomes `auto`.

    The models can then be asked for replies in words without changing any distribution.
    """
    if (stored.design.plan.method, plan.method) != _ADDS_FREE_REPLIES:
        return {}
    keys = (
        method_key(CellRow("", label, prompt, 1.0))
        for label in _audited_in(stored)
        for prompt in asked[label]
        if not prompt.is_at_length
    )
    return dict.fromkeys(keys, MethodChoice("exact", StoredMessage("began-exact")))


def with_choices(stored: Contents, choices: Mapping[MethodKey, MethodChoice]) -> Contents:
    return replace(stored, choices={**stored.choices, **choices})


def reopened_rounds(
    stored: Contents, design: Design, studies: Mapping[str, Collecting]
) -> dict[str, Rounds]:
    """The adaptive rounds to reopen, by model, where `design` leaves settled cells unsettled.

    New criteria or new people's answers can do that. A design with other cells restarts its rounds
    anyway.
    """
    old, kept = stored.design, stored.products_of(ROUNDS_KIND, Rounds)
    same_cells = old.subjects.keys() == design.subjects.keys() and old.cast == design.cast
    same_grounds = old.materials == design.materials and old.plan.criteria == design.plan.criteria
    if not kept or not same_cells or same_grounds:
        return {}

    def unsettled(judged_by: Design) -> set[str]:
        plan = old.plan.model_copy(update={"criteria": judged_by.plan.criteria})
        contents = replace(stored, design=replace(judged_by, plan=plan))
        return {cell for key in old.materials for cell in studies[key].unsettled(contents)}

    newly = unsettled(design) - unsettled(old)
    return {
        cell.model: rounds.model_copy(update={"done": 0})
        for cell in stored.cells
        if cell.id in newly
        and method_of(cell, old.plan.method, stored.choices) == "sample"
        and (rounds := kept.get(cell.model))
        and rounds.replies_for(old.plan, cell) < replies_after(old.plan, cell.prompt, ROUNDS)
    }


def with_rounds(stored: Contents, rounds: Mapping[str, Rounds]) -> Contents:
    if not rounds:
        return stored
    own = {label: reopened.model_dump_json() for label, reopened in rounds.items()}
    products = stored.products | {ROUNDS_KIND: stored.products[ROUNDS_KIND] | own}
    return replace(stored, products=products)
