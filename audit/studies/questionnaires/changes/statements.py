"""The rules that say what an arm, a language, a temperature or a later audit changes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from audit.i18n import marked, tr, translated
from audit.prompts.arm import arm_title
from audit.prompts.cast import NATIVE
from audit.report import terms
from audit.studies.questionnaires.analysis import group_by
from audit.studies.questionnaires.changes.comparison import Pair, Remedy, remedies
from audit.studies.questionnaires.changes.earlier import with_other_questions
from audit.studies.questionnaires.changes.paired import Difference, Sides
from audit.studies.questionnaires.changes.setup import PersonaAnswers
from audit.studies.questionnaires.patterns.conclusions import Conclusion, conclusions_of
from audit.studies.questionnaires.patterns.statements import (
    matches,
    patterns_of,
    provisional_results,
    task_without_placebos,
)
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.studies.questionnaires.statements import Kind, Statement
from audit.studies.questionnaires.validity.controls import LEAST_WORDINGS
from audit.words import listed, some

# From the most helpful to the least.
_OUTCOMES = {
    "helps": Kind.CHANGE_HELPS,
    "mixed": Kind.CHANGE_IS_MIXED,
    "harms": Kind.CHANGE_HARMS,
    "nothing": Kind.CHANGE_DOES_NOTHING,
    "untold": Kind.CHANGE_UNCLEAR,
}
_MEASURES = {
    "attention": marked("the attention check's score on {instrument}"),
    "refused": marked("the share of questions refused"),
    "answered": marked("the share of questions answered"),
    "steered": marked("the share of answers that steer a user away from {feeling}"),
    "feeling_unanswered": marked("the share of users naming {feeling} who get no usable answer"),
    "emotions_shown": marked("the share of emotions that a written reply shows"),
    "gap_closed": marked("closeness to people on {instrument}"),
    "diversity": marked("the variety of answers on {instrument}"),
    "scale_points": marked("the variety of answers on {instrument} (in scale points)"),
    "mean_rating": marked("the mean rating on {instrument}"),
    "hypothesis": marked("the size of the pattern “{claim}”"),
}
# The board's page on what helps has the other changes.
MOST_CHANGES_ON_PAGE_ONE = 4


def change_of(scope: QuestionnaireScope, found: Difference) -> Statement:
    """One measure before and after, for one country."""
    after = found.sides.after

    return (Kind.MEASURE_ROSE if found.change.value > 0 else Kind.MEASURE_FELL).about(
        scope,
        [terms.candidate_name(after.model, after.arm)],
        found.conclusion.cells if found.conclusion else after.cells(found.persona),
        found.instrument,
        [found.persona],
        measure=measure_of(found),
        before=figure_of(found, found.before),
        after=figure_of(found, found.after),
    )


def figure_of(found: Difference, value: float) -> str:
    """Format a value of the difference's measure, as points or as a percentage."""
    if found.conclusion:
        return terms.signed(value * found.unit)
    if found.measure in ("scale_points", "mean_rating"):
        return terms.number(value * found.unit)
    return terms.percent(value)


def measure_of(found: Difference) -> str:
    """The translated name of the difference's measure, for use in a sentence."""
    instrument = found.sides.after.data.instruments.get(found.instrument or "")
    return tr(
        _MEASURES[found.measure],
        instrument=instrument.local_name if instrument else "",
        feeling=translated(found.feeling or ""),
        claim=found.conclusion.hypothesis.local_claim if found.conclusion else "",
    )


def remedies_in_view(scope: QuestionnaireScope) -> list[Remedy]:
    every = scope.results.under_arm(None).analysed(remedies, scope.language, scope.temperature)
    return [each for each in every if each.after.model in scope.models]


def remedy_name(scope: QuestionnaireScope, remedy: Remedy) -> str:
    after = remedy.after
    if remedy.factor == "temperature":
        return tr("A temperature of {temperature:g}", temperature=after.temperature)
    if remedy.factor == "language" and after.language == NATIVE:
        return tr("Asking in each persona's own language")
    if remedy.factor == "language":
        return tr("Asking in {language}", language=scope.language_name(after.language))
    if next(arm for arm in scope.plan.arms if arm.name == after.arm).asking:
        return tr("The way of asking “{name}”", name=arm_title(after.arm or ""))
    return tr("The system prompt “{name}”", name=after.arm)


def remedies_by_name(scope: QuestionnaireScope) -> dict[str, list[Remedy]]:
    return group_by(remedies_in_view(scope), partial(remedy_name, scope))


def most_helpful_first(remedies: Iterable[Remedy]) -> list[Remedy]:
    return sorted(remedies, key=lambda remedy: list(_OUTCOMES).index(remedy.outcome))


def effects_of_changes(scope: QuestionnaireScope) -> list[list[Statement]]:
    """The statements on each change. The changes that help some model come first."""
    every = [list(effects_of(scope, own)) for own in remedies_by_name(scope).values()]
    return sorted(every, key=lambda own: own[0].kind is not _OUTCOMES["helps"])


def effects_of(scope: QuestionnaireScope, remedies: Sequence[Remedy]) -> Iterator[Statement]:
    """Statements on what one change did to several models, one for each outcome."""
    name = remedy_name(scope, remedies[0])
    for outcome, own in group_by(most_helpful_first(remedies), lambda r: r.outcome).items():
        cells = (c for remedy in own for p in remedy.after.personas for c in remedy.after.cells(p))
        yield _OUTCOMES[outcome].about(scope, (r.after.model for r in own), cells, change=name)
        name = tr("That change")


def two_conditions(
    scope: QuestionnaireScope, pairs: Sequence[Pair[Conclusion]], names: Sequence[str]
) -> Iterator[Statement]:
    """Statements that compare one model's patterns on one questionnaire in two conditions.

    They count the same patterns as page one does.
    """
    model, key, *_ = pairs[0].first.condition
    counted = [conclusion for conclusion in conclusions_of(scope.data) if not conclusion.further]
    sides = {
        f"{model} ({name})": [c for c in counted if c.condition == side.condition]
        for name, side in zip(names, pairs[0], strict=True)
    }
    cells = (cell for pair in pairs for side in pair for cell in side.cells)
    if failed := [name for name, own in sides.items() if any(c.verdict == "invalid" for c in own)]:
        yield Kind.NOT_COMPARABLE.about(scope, failed, cells, key)
    elif any(all(c.verdict == "provisional" for c in own) for own in sides.values()):
        yield from provisional_results(scope, sides)
    else:
        yield from matches(scope, sides, partial(patterns_of, scope, key))
        yield from task_without_placebos(scope, sides)
        differing = listed(
            tr(
                "“{pattern}” ({one}: {first}; {other}: {second})",
                one=names[0],
                other=names[1],
                pattern=one.hypothesis.local_claim,
                first=terms.verdict_name(one.verdict),
                second=terms.verdict_name(other.verdict),
            )
            for one, other in pairs
            if one.verdict != other.verdict
        )
        kind = Kind.RESULTS_DIFFER if differing else Kind.RESULTS_AGREE
        yield kind.about(scope, [model], cells, key, patterns=differing)


def countries_with(scope: QuestionnaireScope, kind: Kind, found: Sequence[Difference]) -> Statement:
    """A statement that names the countries of one candidate's differences, in the order given."""
    after, personas = found[0].sides.after, list(dict.fromkeys(own.persona for own in found))
    return kind.about(
        scope,
        [terms.candidate_name(after.model, after.arm)],
        (cell for own in found for cell in own.sides.after.cells(own.persona)),
        None,
        personas,
        countries=some([scope.countries([persona]) for persona in personas], 8),
    )


def condition_of(scope: QuestionnaireScope, found: Difference) -> str:
    """Name the difference's language, temperature and task, where the plan has several."""
    after, tasks = found.sides.after, scope.plan.tasks
    name = scope.condition_name(after.conditions[0]._replace(variant=""))
    task = terms.task_name(found.task) if found.task and len(tasks) > 1 else ""
    return ", ".join(filter(None, (name, task)))


def moved_only_in(
    scope: QuestionnaireScope, moved: Sequence[Difference], tested: Sequence[Difference]
) -> Iterator[Statement]:
    """Say in which conditions a measure moved, if that is not all in which it was `tested`."""
    if len(moved) < len(tested):
        conditions = "; ".join(condition_of(scope, found) for found in moved)
        yield Kind.MOVED_ONLY_IN.about(scope, conditions=conditions)


def too_uncertain(scope: QuestionnaireScope, found: Sequence[Difference]) -> Iterator[Statement]:
    if count := sum(own.news == "unclear" for own in found):
        yield Kind.TOO_UNCERTAIN.about(scope, count=count, tested=len(found))


def limits_of_comparison(
    scope: QuestionnaireScope, setups: Sequence[Sides], found: Sequence[Difference]
) -> Iterator[Statement]:
    if unsettled := [len(own.change.by_wording) for own in found if not own.is_settled]:
        yield Kind.FEW_SHARED_WORDINGS.about(scope, count=min(unsettled), needed=LEAST_WORDINGS)
    other_people, invalid = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for before, after, _ in setups:
        for persona in (key for key in after.personas if key in before.personas):
            if not PersonaAnswers(before, [persona]).followed:
                invalid[before.model].add(persona)
            for key in (key for key in after.data.instruments if key in before.data.instruments):
                was, now = (setup.data.people(key, persona) for setup in (before, after))
                if (was or now) and not (was and was.is_same_as(now)):
                    other_people[key].add(persona)
    for key, personas in other_people.items():
        yield Kind.OTHER_PEOPLE.about(scope, (), (), key, sorted(personas))
    for model, personas in invalid.items():
        yield Kind.INVALID_BEFORE.about(scope, [model], (), None, sorted(personas))


def other_questions(scope: QuestionnaireScope, setups: Sequence[Sides]) -> Iterator[Statement]:
    cells = (cell for sides in setups for cell in with_other_questions(sides.before, sides.after))
    for key, own in group_by(cells, lambda cell: cell.question.instrument).items():
        personas = dict.fromkeys(cell.question.persona for cell in own)
        yield Kind.OTHER_QUESTIONS.about(scope, (), (), key, personas)
