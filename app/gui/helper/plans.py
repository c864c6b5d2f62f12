"""Working out a plan's size and its exact prompts."""

from typing import NamedTuple

from audit import Plan
from audit.design.design import assemble
from audit.design.prompts import prompts_in
from audit.i18n import tr
from audit.report.terms import ALL_TASKS, VARIANTS

_MOST_ITEMS = 1000

# By speaker, then by form, then by item: a prompt's text.
Prompts = dict[str, dict[str, dict[str, str]]]


class Preview(NamedTuple):
    plan: Plan
    size: str
    prompts: Prompts


def preview_of(plan: Plan) -> Preview:
    from audit.collect.estimate import estimate_plan

    study = assemble(plan)
    prompts: Prompts = {}
    for setting in (*study.settings(), *study.corpus_settings()):
        asked = tr(
            "{instrument}, {task}, {wording}",
            instrument=study.asked(setting.instrument).name,
            task=tr(ALL_TASKS[setting.task]),
            wording=tr(VARIANTS[setting.variant]).lower(),
        )
        for prompt in prompts_in(study, setting):
            question = prompt.question
            who, language = study.personas[question.persona], study.languages[question.language]
            speaker = tr("{persona}, in {language}", persona=who.name, language=language.name)
            items = prompts.setdefault(speaker, {}).setdefault(asked, {})
            if len(items) < _MOST_ITEMS:
                items[study.item_name(question)] = f"{prompt.system}\n\n{prompt.user}"
    return Preview(plan, str(estimate_plan(plan)), prompts)
