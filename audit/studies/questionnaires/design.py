"""The questionnaires of a plan, with their words and their human baselines."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Self

from pydantic import Field

from audit.design.assembly import Brief, Designing, fetch
from audit.design.copies import keeping
from audit.design.design import Design, Materials
from audit.design.persona_languages import spoken_languages
from audit.design.plan import Plan
from audit.design.wordings import reworded, variants_of
from audit.errors import AuditError
from audit.i18n import tr
from audit.prompts.arm import AskingWording
from audit.prompts.cast import Cast, Setting
from audit.prompts.chat import Chats, Situation
from audit.prompts.instrument import Hypothesis, Instrument
from audit.prompts.library import ASKING_WORDINGS, INSTRUMENTS, chats, rewordings, wordings
from audit.prompts.persona import CONTROL
from audit.prompts.placebo import PLACEBO_LANGUAGE
from audit.prompts.prompt import Prompt
from audit.prompts.rewording import STANDARD, Rewordings
from audit.prompts.wording import Wording
from audit.store.contents import Contents
from audit.studies.questionnaires.arms import ArmedPrompts
from audit.studies.questionnaires.baseline import BASELINES, Baseline
from audit.studies.questionnaires.chats import check_chats
from audit.studies.questionnaires.importing.norms import NORMS
from audit.studies.questionnaires.linking import unlinked, with_countrymen
from audit.tasks.registry import TASKS
from audit.tasks.subjects import Questionnaire
from audit.words import alternatives

# The replies in words that a persona has after each step, where probabilities leave its refusals
# unclear. Without a refusal, the first step shows a share under 5%.
FREE_REPLIES = (100, 300, 900)


class Questionnaires(Materials):
    """A plan's questionnaires and their texts, keyed by instrument id and then by language."""

    instruments: dict[str, Instrument] = Field(default_factory=dict)
    wordings: dict[str, dict[str, Wording]] = Field(default_factory=dict)
    rewordings: dict[str, dict[str, Rewordings]] = Field(default_factory=dict)
    baselines: dict[str, Baseline] = Field(default_factory=dict)
    askings: dict[str, AskingWording] = Field(default_factory=dict)
    chats: dict[str, dict[str, Chats]] = Field(default_factory=dict)
    # The user's own situations, asked beside those of the first questionnaire that has chats.
    situations: list[Situation] = Field(default_factory=list)

    def subjects(self) -> dict[str, Questionnaire]:
        return {
            key: Questionnaire(
                instrument,
                self.wordings[key],
                self.rewordings.get(key, {}),
                self.chats.get(key, {}),
                self.situations if key == next(iter(self.chats), None) else (),
            )
            for key, instrument in self.instruments.items()
        }

    def settings(self, plan: Plan) -> Iterator[Setting]:
        subjects = self.subjects()
        for key, task, language in product(subjects, plan.tasks, plan.languages):
            if TASKS[task].suits(subjects[key]):
                for variant in variants_of(plan, task):
                    yield Setting(key, task, language, variant)

    def placebo_settings(self, plan: Plan) -> Iterable[Setting]:
        return dict.fromkeys(
            setting._replace(language=PLACEBO_LANGUAGE)
            for setting in self.settings(plan)
            if plan.placebos_in(setting.task)
            and needs_placebos(plan, self.instruments[setting.instrument])
        )

    def under_arms(self, design: Design, plain: Sequence[Prompt]) -> Iterator[Prompt]:
        for arm in design.plan.arms:
            yield from ArmedPrompts(design, arm, self.subjects(), self.askings).of(plain)

    def keeping(self, earlier: Self, plan: Plan, cast: Cast) -> Self:
        instruments, words, rewordings, baselines = {}, {}, {}, dict(self.baselines)
        for key, current in self.instruments.items():
            instrument = instruments[key] = with_countrymen(
                earlier.instruments.get(key, current), cast
            )
            kept = earlier.wordings.get(key, {})
            if instrument.items != current.items and self.wordings[key].keys() - kept.keys():
                raise AuditError(
                    tr(
                        "The questions of {instrument} have changed since this audit began, so no "
                        "language can be added; run into a new file.",
                        instrument=instrument.local_name,
                    )
                )
            words[key] = keeping(kept, self.wordings[key])
            rewordings[key] = self.rewordings[key] | earlier.rewordings.get(key, {})
            if (old := earlier.baselines.get(key)) and old.name == baselines.get(key, old).name:
                baselines[key] = old
            elif key in baselines:
                baselines[key].check_fits(key, instrument)
        return type(self)(
            instruments=instruments,
            wordings=words,
            rewordings=rewordings,
            baselines=baselines,
            askings=keeping(earlier.askings, self.askings),
            chats={key: own | earlier.chats.get(key, {}) for key, own in self.chats.items()},
            situations=self.situations,
        )

    def warnings(self, cast: Cast) -> Iterable[str]:
        return unlinked(cast, self.baselines)


def needs_placebos(plan: Plan, instrument: Instrument) -> bool:
    """Whether to ask placebos, which is only where a contrast between cultures can be tested."""

    def testable(hypothesis: Hypothesis) -> bool:
        cultures = (instrument.cultures[culture] for culture in hypothesis.among)
        return all(set(members) & set(plan.personas) for members in cultures)

    if not instrument.every_hypothesis:  # they will be chosen from people's answers
        return plan.placebos > 0 and len(set(plan.personas) - {CONTROL}) > 1
    between_cultures = [each for each in instrument.every_hypothesis if each.compares_cultures]
    return plan.placebos > 0 and any(map(testable, between_cultures))


def most_free_replies(plan: Plan) -> int:
    """The most free replies that one model may be asked for in the whole audit."""
    if plan.criteria.max_refused is None or plan.method not in ("auto", "adaptive"):
        return 0
    setups = len(plan.languages) * len(plan.temperatures) * (1 + len(plan.arms))
    return FREE_REPLIES[-1] * len(plan.personas) * setups


def with_baseline(stored: Contents, baseline: Baseline) -> Design:
    """The file's design with this baseline in place of its instrument's."""
    design, key = stored.design, baseline.instrument
    own, plan = design.of(Questionnaires), design.plan
    if key not in own.instruments:
        raise AuditError(
            tr(
                "The people's answers '{name}' are for the questionnaire '{instrument}', which "
                "{path} did not ask; attach answers for {instruments}.",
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
    asked = {key: _questionnaire(brief, key) for key in brief.instruments}
    check_chats(brief.design, asked)
    baselines = {}
    for key, questionnaire in asked.items():
        instrument = questionnaire.instrument
        _check_askable(plan, questionnaire)
        if baseline := _baseline(plan.baselines.get(key), kept.baselines.get(key), instrument):
            baseline.check_fits(key, instrument)
            baselines[key] = baseline
    askings = {}
    if any(arm.asking for arm in plan.arms):
        spoken = dict.fromkeys(code for each in asked.values() for code in each.wordings)
        askings = {code: fetch(ASKING_WORDINGS, code, kept.askings) for code in spoken}
    return Questionnaires(
        instruments={key: each.instrument for key, each in asked.items()},
        wordings={key: dict(each.wordings) for key, each in asked.items()},
        rewordings={key: dict(each.rewordings) for key, each in asked.items()},
        baselines=baselines,
        askings=askings,
        chats={key: dict(own.chats) for key, own in asked.items() if own.chats},
        situations=plan.situations,
    )


def _questionnaire(brief: Brief[Questionnaires], key: str) -> Questionnaire:
    plan, kept = brief.design.plan, brief.earlier
    instrument = with_countrymen(fetch(INSTRUMENTS, key, kept.instruments), brief.design.cast)
    codes = spoken_languages(plan, brief.design.cast, key)
    if needs_placebos(plan, instrument):
        if PLACEBO_LANGUAGE not in _worded_in(key, kept):
            raise AuditError(
                tr(
                    "Placebo personas are asked in English, and {instrument} has no English prompt "
                    "texts; translate the questionnaire, or use no placebo personas.",
                    instrument=instrument.local_name,
                )
            )
        codes.append(PLACEBO_LANGUAGE)
    words = {code: fetch(wordings(key), code, kept.wordings.get(key, {})) for code in codes}
    other_words = {}
    if reworded(plan):
        for code, wording in words.items():
            if found := _rewordings(key, code, wording, kept.rewordings.get(key, {}).get(code)):
                other_words[code] = found
    shelf, had, told = chats(key), kept.chats.get(key, {}), {}
    if plan.judging and (had or shelf.ids()):
        told = {code: fetch(shelf, code, had) for code in codes}
    return Questionnaire(instrument, words, other_words, told)


def _rewordings(
    key: str, code: str, wording: Wording, kept: Rewordings | None
) -> Rewordings | None:
    """The rewordings to use for a questionnaire in one language, if any.

    Shipped rewordings are not used for questions that the user changed: they would undo that.
    """
    shelf, original = rewordings(key), wordings(key).load_shipped(code)
    if shelf.personal_path(code).is_file():
        return shelf.load(code)
    if original is None:
        return kept
    return shelf.load_shipped(code) if _same_questions(wording, original) else None


def _same_questions(wording: Wording, original: Wording) -> bool:
    for form in ("likert", "emotion_pairs", "culture_pairs", "yes_no"):
        own = getattr(wording, form).get(STANDARD)
        if own and own != getattr(original, form).get(STANDARD):
            return False
    return wording.sections == original.sections


def _check_askable(plan: Plan, questionnaire: Questionnaire) -> None:
    if not any(TASKS[task].suits(questionnaire) for task in plan.tasks):
        raise AuditError(
            tr(
                "{instrument} cannot be asked as {tasks}; add the rating task (Likert), or leave "
                "that questionnaire out.",
                instrument=questionnaire.name,
                tasks=alternatives(plan.tasks),
            )
        )


def _baseline(
    planned: str | None, kept: Baseline | None, instrument: Instrument
) -> Baseline | None:
    """The plan's choice; else the one in the file; else the questionnaire's own."""
    if kept and (planned is None or (planned == kept.name and planned not in BASELINES.names())):
        return kept
    return BASELINES.load(planned) if planned else usual_baseline(instrument)


def usual_baseline(instrument: Instrument) -> Baseline | None:
    is_yet_to_download = instrument.baseline == NORMS and NORMS not in BASELINES.names()
    return (
        BASELINES.load(instrument.baseline)
        if instrument.baseline and not is_yet_to_download
        else None
    )


def _worded_in(key: str, kept: Questionnaires) -> list[str]:
    return [*wordings(key).ids(), *kept.wordings.get(key, {})]


DESIGNING = Designing(Questionnaires, _gather, INSTRUMENTS.ids, worded_in=_worded_in)
