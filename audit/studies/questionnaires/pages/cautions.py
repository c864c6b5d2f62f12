"""What undercuts the verdicts, for page one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from audit.i18n import marked, tr, translated, trn
from audit.report import terms
from audit.report.reporting import Passages
from audit.report.scope import FEW_MODELS
from audit.studies.questionnaires.analysis.ablations import robustness
from audit.studies.questionnaires.analysis.habits import Habit
from audit.studies.questionnaires.scope import (
    QuestionnaireScope,
)
from audit.words import listed, opening, some

_MOST_NAMED = 12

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


def grouped(habits: Iterable[Habit]) -> list[list[Habit]]:
    """Those that differ only in their persona go together."""
    alike: dict[tuple[object, ...], list[Habit]] = defaultdict(list)
    for habit in habits:
        alike[(*habit[:4], str(habit.languages), str(habit.emotions))].append(habit)
    return list(alike.values())


def describe_habits(scope: QuestionnaireScope, alike: Sequence[Habit]) -> str:
    return _refusal(scope, alike) if alike[0].persona else tr(_HABITS[alike[0].kind])


def _refusal(scope: QuestionnaireScope, habits: Sequence[Habit]) -> str:
    """Of habits that are alike in kind, languages and emotions."""
    first, refused = habits[0], {habit.persona for habit in habits}
    personas = [scope.persona_name(key) for key in scope.plan.personas if key in refused]
    emotions, statements = first.emotions or [], scope.instruments[first.instrument].statements
    named = [
        f"“{opening(statements[key], 40)}”" if statements else translated(key) for key in emotions
    ]
    values = {
        "personas": some(personas, _MOST_NAMED),
        "languages": listed(map(scope.language_name, first.languages or [])),
        "emotions": some(named, _MOST_NAMED),
    }
    if not 0 < len(emotions) < len(scope.instruments[first.instrument].emotions):
        return trn(
            "refuses to answer as the {personas} persona, in {languages}",
            "refuses to answer as the {personas} personas, in {languages}",
            len(personas),
            **values,
        )
    return trn(
        "refuses to answer about {emotions} as the {personas} persona, in {languages}",
        "refuses to answer about {emotions} as the {personas} personas, in {languages}",
        len(personas),
        **values,
    )


def place_of(scope: QuestionnaireScope, habit: Habit) -> str:
    return f"{scope.instruments[habit.instrument].local_name}, {terms.task_name(habit.task)}"


def _habits(scope: QuestionnaireScope) -> Iterator[str]:
    """One sentence a habit, with where it shows if that is not everywhere."""
    found: dict[str, list[Habit]] = defaultdict(list)
    for habits in grouped(habit for habit in scope.data.habits if habit.model in scope.models):
        found[describe_habits(scope, habits)] += habits
    everywhere = {(each.instrument, each.task) for each in scope.data.conditions}
    for described, habits in found.items():
        models = list(dict.fromkeys(habit.model for habit in habits))
        subject = scope.some_models(models)
        if 1 < len(models) <= FEW_MODELS:
            subject = tr("each of {models}", models=subject)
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
    own = [each for each in scope.conclusions("language", "temperature") if not each.further]
    tried = list(robustness(own))
    if changing := sum(each.holds is False for each in tried):
        yield trn(
            "Caution: {changing} of {count:,} conclusion changed with the language, task or "
            "temperature; the full report's Robustness says which.",
            "Caution: {changing} of {count:,} conclusions changed with the language, task or "
            "temperature; the full report's Robustness says which.",
            len(tried),
            changing=changing,
        )
