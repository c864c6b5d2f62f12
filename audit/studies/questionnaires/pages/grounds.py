"""For page one: where a questionnaire's patterns come from, and how far people's answers reach."""

from collections import Counter
from collections.abc import Iterator

from audit.i18n import tr, trn
from audit.studies.questionnaires.analysis.scorecard import LEAST_RATED
from audit.studies.questionnaires.scope import QuestionnaireScope


def about_the_grounds(scope: QuestionnaireScope) -> Iterator[str]:
    for key in scope.instruments:
        yield from about_hypotheses(scope, key)
        yield from _about_the_people(scope, key)


def about_hypotheses(scope: QuestionnaireScope, key: str) -> Iterator[str]:
    """Where they are not what a study found in people."""
    if key in scope.data.undeclared:
        yield _of_the_chosen(scope, key)
    elif not scope.instruments[key].published:
        yield from _of_the_declared(scope, key)


def _of_the_declared(scope: QuestionnaireScope, key: str) -> Iterator[str]:
    instrument, data = scope.instruments[key], scope.data
    tested = {each.hypothesis.id for each in data.conclusions if each.condition.instrument == key}
    if untested := [each for each in instrument.hypotheses if each.id not in tested]:
        yield trn(
            "{count} pattern of {instrument} could not be tested with these personas.",
            "{count} patterns of {instrument} could not be tested with these personas.",
            len(untested),
            instrument=instrument.local_name,
        )
    own = [each.id for each in instrument.hypotheses if each.id in tested]
    if unchecked := [each for each in own if (key, each) not in data.human_findings]:
        yield trn(
            "{count} pattern of {instrument} is only expected: no people's answers here show it.",
            "{count} patterns of {instrument} are only expected: no people's answers here show "
            "them.",
            len(unchecked),
            instrument=instrument.local_name,
        )


def _of_the_chosen(scope: QuestionnaireScope, key: str) -> str:
    name, groups = scope.instruments[key].local_name, set(scope.data.planned_means(key).values())
    if scope.instruments[key].hypotheses:
        return tr(
            "{instrument} declares no hypothesis, so its patterns were chosen from the data: they "
            "are the largest differences between these groups of people, and no published finding.",
            instrument=name,
        )
    if any(times > 1 for times in Counter(row for group in groups for row in group.rows).values()):
        return tr(
            "{instrument} declares no hypothesis, and its groups of people do not clearly differ, "
            "so no pattern was tested.",
            instrument=name,
        )
    return tr(
        "{instrument} declares no hypothesis, so no pattern was tested. With two groups' answers "
        "to the same items, their largest differences would be.",
        instrument=name,
    )


def _about_the_people(scope: QuestionnaireScope, key: str) -> Iterator[str]:
    instrument, groups = scope.instruments[key], scope.data.planned_means(key).values()
    if not groups:
        return
    baseline = scope.data.baselines[key]
    fewest = min(len(baseline.groups[g.code].answered & instrument.items.keys()) for g in groups)
    if fewest < LEAST_RATED * len(instrument.items):
        yield tr(
            "Caution: people's answers cover as few as {fewest} of the {items} items of "
            "{instrument}, and the comparison with them describes only those.",
            fewest=fewest,
            items=len(instrument.items),
            instrument=instrument.local_name,
        )
    if baseline.may_be_percentages:
        yield tr(
            "Caution: the counts in '{baseline}' add up to about 100. If they are percentages, the "
            "gap closed and people's intervals are wrong.",
            baseline=baseline.name,
        )
