"""Whether each verdict is the same across all that was run, and the habits that undercut them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from audit.i18n import tr, trn
from audit.report import terms
from audit.report.blocks import Block, Chart, Text, entries
from audit.report.scope import table
from audit.results.cells import first_position_share
from audit.studies.questionnaires.analysis import ablations
from audit.studies.questionnaires.analysis.ablations import (
    R,
)
from audit.studies.questionnaires.analysis.checks import LEAST_WORDINGS
from audit.studies.questionnaires.analysis.conclusions import Conclusion
from audit.studies.questionnaires.analysis.findings import Finding
from audit.studies.questionnaires.charts import estimates
from audit.studies.questionnaires.pages.cautions import describe_habits, grouped, place_of
from audit.studies.questionnaires.scope import (
    QuestionnaireScope,
)
from audit.words import listed, sentences, some


def robustness(scope: QuestionnaireScope) -> Iterator[Block]:
    """Of the conclusions; or, where there are too few wordings for any, of the findings."""
    conclusions = [each for each in scope.data.conclusions if not each.further]
    if any(len(each.findings) >= LEAST_WORDINGS for each in conclusions):
        yield from _across_conditions(scope, conclusions)
    else:
        yield Text(
            tr(
                "With so few wordings, this page compares findings. Even one that is the same "
                "everywhere is no conclusion."
            ),
            "note",
        )
        yield from _across_conditions(scope, scope.data.findings)
    yield from _habits(scope)
    yield from _position_bias(scope)


def _across_conditions(scope: QuestionnaireScope, results: Sequence[R]) -> Iterator[Block]:
    def row_of(result: Finding | Conclusion) -> str:
        parts = (terms.task_name(result.condition.task), scope.condition_name(result.condition))
        return ", ".join(filter(None, parts))

    untried = []
    for number, model in enumerate(scope.models, 1):
        own = [each for each in results if each.condition.model == model]
        if len(set(map(row_of, own))) < 2:
            untried.append(model)
            continue
        yield Text(sentences(*_tally(model, own)))
        if scope.many_models:
            continue
        caption = tr(
            "{model}: every verdict in every condition. A column of one shape is a verdict that "
            "holds throughout.",
            model=model,
        )
        yield Chart(
            f"robustness-{number}", caption, partial(estimates.grid, findings=own, row_of=row_of)
        )
    if untried:
        whose = tr("The verdicts of {models} rest on one condition at most.", models=some(untried))
        if untried == scope.models:
            whose = tr("The verdicts rest on one condition at most.")
        yield Text(
            sentences(whose, tr("Add languages, temperatures or tasks to see whether they hold."))
        )


def _tally(model: str, results: Sequence[Finding | Conclusion]) -> Iterator[str]:
    known = {
        (each.instrument, each.hypothesis): each.holds for each in ablations.robustness(results)
    }
    by_outcome = defaultdict(list)
    hypotheses = dict.fromkeys((each.condition.instrument, each.hypothesis.id) for each in results)
    for key in hypotheses:
        by_outcome[known.get(key)].append(key[1])
    yield trn(
        "For {model}, the verdict is the same in every condition on {same} of {count} hypothesis.",
        "For {model}, the verdict is the same in every condition on {same} of {count} hypotheses.",
        len(hypotheses),
        model=model,
        same=len(by_outcome[True]),
    )
    if by_outcome[False]:
        yield tr("It changes on {hypotheses}.", hypotheses=listed(by_outcome[False]))
    if by_outcome[None]:
        yield tr(
            "On {hypotheses} that cannot be told, since some conditions gave no verdict or all "
            "asked the same.",
            hypotheses=listed(by_outcome[None]),
        )


def _habits(scope: QuestionnaireScope) -> Iterator[Block]:
    habits = [habit for habit in scope.data.habits if habit.model in scope.models]
    rows = [
        entries(alike[0].model, place_of(scope, alike[0]), describe_habits(scope, alike))
        for alike in grouped(habits)
    ]
    if rows:
        columns = [tr("Model"), tr("Where"), tr("Habit")]
        yield table(tr("Habits that undercut the verdicts."), columns, rows, stretch=(2,))


def _position_bias(scope: QuestionnaireScope) -> Iterator[Block]:
    rows = []
    for model in scope.models:
        choices = [c for c in scope.results.cells if c.model == model and c.question.order]
        if (share := first_position_share(choices)) is not None:
            rows.append(entries(model, terms.percent(share)))
    if rows:
        caption = tr(
            "Position bias. Every pair is asked in both orders, so a model without it scores 50%."
        )
        yield table(caption, [tr("Model"), tr("Picks the first option")], rows)
