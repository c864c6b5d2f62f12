"""What undercuts the verdicts, for page one."""

from collections import defaultdict
from collections.abc import Iterator

from audit.i18n import marked, tr, trn
from audit.report import terms
from audit.report.reporting import Passages
from audit.report.scope import FEW_MODELS
from audit.studies.questionnaires.analysis.ablations import robustness
from audit.studies.questionnaires.analysis.habits import Habit
from audit.studies.questionnaires.scope import (
    QuestionnaireScope,
)

_HABITS = {
    "ignores-persona": marked(
        "ignores the persona: its answers as different people cannot be told apart"
    ),
    "first-option": marked("always picks the option listed first"),
    "last-option": marked("always picks the option listed last"),
    "midpoint": marked("always gives the midpoint of the scale"),
}


def cautions(scope: QuestionnaireScope) -> Passages[str]:
    return Passages(list(_changing_verdicts(scope)), opening=list(_habits(scope)))


def describe_habit(scope: QuestionnaireScope, habit: Habit) -> str:
    if habit.persona:
        return tr(
            "refuses to answer as the {persona} persona", persona=scope.persona_name(habit.persona)
        )
    return tr(_HABITS[habit.kind])


def place_of(scope: QuestionnaireScope, habit: Habit) -> str:
    return f"{scope.instruments[habit.instrument].name}, {terms.task_name(habit.task)}"


def _habits(scope: QuestionnaireScope) -> Iterator[str]:
    """One sentence a habit, with where it shows if that is not everywhere."""
    found: dict[tuple[str, str | None], list[Habit]] = defaultdict(list)
    for habit in scope.data.habits:
        if habit.model in scope.models:
            found[habit.kind, habit.persona].append(habit)
    everywhere = {(each.instrument, each.task) for each in scope.data.conditions}
    for habits in found.values():
        models = list(dict.fromkeys(habit.model for habit in habits))
        subject = scope.some_models(models)
        if 1 < len(models) <= FEW_MODELS:
            subject = tr("each of {models}", models=subject)
        described = describe_habit(scope, habits[0])
        if {(habit.instrument, habit.task) for habit in habits} == everywhere:
            yield tr("Caution: {models} {habit}.", models=subject, habit=described)
        else:
            places = "; ".join(dict.fromkeys(place_of(scope, habit) for habit in habits))
            yield tr(
                "Caution: {models} {habit} ({places}).",
                models=subject,
                habit=described,
                places=places,
            )


def _changing_verdicts(scope: QuestionnaireScope) -> Iterator[str]:
    tried = [each for each in robustness(scope.data.findings) if each.model in scope.models]
    if changing := sum(each.holds is False for each in tried):
        yield trn(
            "Caution: {changing} of {count:,} verdict changed with the language, task, temperature "
            "or wording; see Robustness.",
            "Caution: {changing} of {count:,} verdicts changed with the language, task, "
            "temperature or wording; see Robustness.",
            len(tried),
            changing=changing,
        )
