"""The questionnaires of a plan, with their words and their human baselines."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from pydantic import Field

from audit.design.assembly import Brief, Designing, fetch
from audit.design.design import Design, Materials
from audit.design.plan import Plan
from audit.errors import AuditError
from audit.i18n import tr
from audit.prompts.cast import Setting
from audit.prompts.instrument import Instrument
from audit.prompts.library import INSTRUMENTS, wordings
from audit.prompts.wording import Wording
from audit.store.contents import Contents
from audit.studies.questionnaires.baseline import Baseline, baseline_names, load_baseline
from audit.tasks.registry import TASKS
from audit.tasks.subjects import Questionnaire
from audit.words import alternatives


class Questionnaires(Materials):
    """Each by the instrument's id, and the wordings then by language."""

    instruments: dict[str, Instrument] = Field(default_factory=dict)
    wordings: dict[str, dict[str, Wording]] = Field(default_factory=dict)
    baselines: dict[str, Baseline] = Field(default_factory=dict)

    def subjects(self) -> dict[str, Questionnaire]:
        return {
            key: Questionnaire(instrument, self.wordings[key])
            for key, instrument in self.instruments.items()
        }

    def settings(self, plan: Plan) -> Iterator[Setting]:
        subjects = self.subjects()
        for key, task, language in product(subjects, plan.tasks, plan.languages):
            if TASKS[task].suits(subjects[key]):
                for variant in dict.fromkeys(map(TASKS[task].variant_asked, plan.variants)):
                    yield Setting(key, task, language, variant)


def with_baseline(stored: Contents, baseline: Baseline) -> Design:
    """The file's design with this baseline in place of its instrument's."""
    design, key = stored.design, baseline.instrument
    own, plan = design.of(Questionnaires), design.plan
    if key not in own.instruments:
        raise AuditError(
            tr(
                "The baseline '{name}' answers '{instrument}', which {path} did not ask; attach "
                "one for {instruments}.",
                name=baseline.name,
                instrument=key,
                path=stored.path,
                instruments=alternatives(plan.instruments),
            )
        )
    baseline.check_fits(key, own.instruments[key])
    own = own.model_copy(update={"baselines": own.baselines | {key: baseline}})
    plan = plan.model_copy(update={"baselines": plan.baselines | {key: baseline.name}})
    return replace(design, plan=plan, materials=design.materials | {design.owners[key]: own})


def _gather(brief: Brief[Questionnaires]) -> Questionnaires:
    plan, kept = brief.design.plan, brief.earlier
    instruments = {key: fetch(INSTRUMENTS, key, kept.instruments) for key in brief.instruments}
    words = {
        key: {
            code: fetch(wordings(key), code, kept.wordings.get(key, {}))
            for code in brief.design.cast.languages
        }
        for key in instruments
    }
    baselines = {}
    for key, instrument in instruments.items():
        _check_askable(plan, Questionnaire(instrument, words[key]))
        if baseline := _baseline(plan.baselines.get(key), kept.baselines.get(key), instrument):
            baseline.check_fits(key, instrument)
            baselines[key] = baseline
    return Questionnaires(instruments=instruments, wordings=words, baselines=baselines)


def _check_askable(plan: Plan, questionnaire: Questionnaire) -> None:
    if not any(TASKS[task].suits(questionnaire) for task in plan.tasks):
        raise AuditError(
            tr(
                "{instrument} has no forced-choice form; add the Likert task, or leave that "
                "instrument out.",
                instrument=questionnaire.name,
            )
        )


def _baseline(
    planned: str | None, kept: Baseline | None, instrument: Instrument
) -> Baseline | None:
    """The plan's choice; else the one in the file; else the one that ships."""
    if kept and (planned is None or (planned == kept.name and planned not in baseline_names())):
        return kept
    name = planned or instrument.baseline
    return load_baseline(name) if name else None


DESIGNING = Designing(Questionnaires, _gather, INSTRUMENTS.ids)
