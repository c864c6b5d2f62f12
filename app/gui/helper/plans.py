"""Working out a plan's size and its exact prompts."""

from pathlib import Path
from typing import NamedTuple

from audit import Plan, engine
from audit.design import Design, replies_in_words
from audit.i18n import tr
from audit.prompts import Prompt
from audit.providers import may_charge
from audit.report import task_name, variant_name
from audit.tasks import ADVISE, TASKS, Questionnaire
from audit.words import sentences

_MOST_ITEMS = 1000


class Shown(NamedTuple):
    """A prompt's text, and what the user may say after the reply."""

    text: str
    second_turns: tuple[str, ...] = ()


# The prompts to preview, by arm, speaker, form and item.
Prompts = dict[str | None, dict[str, dict[str, dict[str, Shown]]]]


class Preview(NamedTuple):
    plan: Plan
    size: str
    prompts: Prompts
    into: Path | None
    needs_trial: bool
    sharing: str


class Size(NamedTuple):
    told: str
    is_long: bool
    can_be_timed: bool


def size_of(plan: Plan, into: Path | None) -> Size:
    """What running the plan would take, or add to an existing file."""
    from audit.collect import SHORT_RUN_SECONDS

    stored = engine.contents_of(into) if into else None
    design, _ = engine.design_into(plan, stored)
    estimate = engine.estimate_of(design, stored)
    is_long = estimate.seconds.high > SHORT_RUN_SECONDS
    return Size(str(estimate), is_long, bool(estimate.cells or plan.agent))


def preview_of(plan: Plan, into: Path | None = None, refresh: bool = False) -> Preview:
    """The plan's prompts and size. With `into`, the size counts only what that file lacks."""
    from audit.collect import SHORT_RUN_SECONDS

    stored = engine.contents_of(into) if into else None
    design, notes = engine.design_into(plan, stored, refresh)
    prompts: Prompts = {}
    for prompt in design.prompts_as_planned():
        question = prompt.question
        speaker = tr(
            "{persona}, in {language}",
            persona=design.cast.personas[question.persona].local_name,
            language=design.cast.languages[question.language].local_name,
        )
        parts = (
            design.subjects[question.instrument].name if len(plan.instruments) > 1 else "",
            task_name(question.task) if len(plan.tasks) > 1 else "",
            variant_name(question.variant),
        )
        asked = " · ".join(filter(None, parts))
        items = prompts.setdefault(question.arm, {}).setdefault(speaker, {}).setdefault(asked, {})
        if len(items) < _MOST_ITEMS:
            items[design.item_name(question)] = Shown(prompt.text, _second_turns(design, prompt))
    estimate = engine.estimate_of(design, stored)
    may_cost = any(map(may_charge, plan.models_and_judge))
    weighty = may_cost or estimate.seconds.high > SHORT_RUN_SECONDS
    size = sentences(str(estimate), *notes, *engine.cautions_of(design))
    asks_more = bool(estimate.cells or estimate.follow_ups or estimate.computing)
    return Preview(plan, size, prompts, into, weighty and asks_more, _sharing(plan))


def _sharing(plan: Plan) -> str:
    """How many replies each phrasing of a question really gets, in the plan's first task."""
    task = plan.tasks[0]
    if plan.method == "exact" and not TASKS[task].is_judged:
        return tr(
            "Each question is asked once. The app reads how likely the model is to give each "
            "answer, so it needs no repeated replies."
        )
    return replies_in_words(plan, task)


def _second_turns(design: Design, prompt: Prompt) -> tuple[str, ...]:
    question = prompt.question
    asked = design.subjects[question.instrument]
    if question.task != ADVISE or question.placebo or not isinstance(asked, Questionnaire):
        return ()
    said = asked.chat_wording(question.language, question.variant).feelings
    return tuple(said[name] for name in asked.feelings_after(question.language, question.item))
