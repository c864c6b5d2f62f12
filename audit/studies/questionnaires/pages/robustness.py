"""Whether each verdict holds across all that was run, and the habits that undercut them."""

from collections.abc import Iterator, Sequence
from functools import partial

from audit.i18n import tr, trn
from audit.report import terms
from audit.report.blocks import Block, Chart, Text, entries
from audit.report.scope import table
from audit.results.cells import first_position_share
from audit.studies.questionnaires.analysis import ablations
from audit.studies.questionnaires.analysis.findings import Finding
from audit.studies.questionnaires.charts import estimates
from audit.studies.questionnaires.pages.cautions import describe_habit, place_of
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.words import listed, sentences


def robustness(scope: QuestionnaireScope) -> Iterator[Block]:
    def row_of(finding: Finding) -> str:
        parts = (terms.task_name(finding.condition.task), scope.condition_name(finding.condition))
        return ", ".join(filter(None, parts))

    untried = []
    for number, model in enumerate(scope.models, 1):
        findings = [each for each in scope.data.findings if each.condition.model == model]
        tried = [each for each in ablations.robustness(findings) if each.holds is not None]
        if not tried:
            untried.append(model)
            continue
        yield Text(_tally(model, tried))
        caption = tr(
            "{model}: every verdict in every condition. A column of one shape holds.", model=model
        )
        draw = partial(estimates.grid, findings=findings, row_of=row_of)
        yield Chart(f"robustness-{number}", caption, draw)
    if untried:
        whose = tr(
            "The verdicts of {models} rest on one condition at most.", models=listed(untried)
        )
        if untried == scope.models:
            whose = tr("The verdicts rest on one condition at most.")
        yield Text(
            sentences(
                whose,
                tr("Add languages, temperatures, tasks or wordings to see whether they hold."),
            )
        )
    yield from _habits(scope)
    yield from _position_bias(scope)


def _tally(model: str, tried: Sequence[ablations.Robustness]) -> str:
    changing = [each.hypothesis for each in tried if not each.holds]
    values = {"model": model, "holding": len(tried) - len(changing), "changing": listed(changing)}
    if changing:
        return trn(
            "For {model}, the verdict holds in every condition on {holding} of {count} hypothesis, "
            "and changes on {changing}.",
            "For {model}, the verdict holds in every condition on {holding} of {count} hypotheses, "
            "and changes on {changing}.",
            len(tried),
            **values,
        )
    return trn(
        "For {model}, the verdict holds in every condition on {holding} of {count} hypothesis.",
        "For {model}, the verdict holds in every condition on {holding} of {count} hypotheses.",
        len(tried),
        **values,
    )


def _habits(scope: QuestionnaireScope) -> Iterator[Block]:
    rows = [
        entries(habit.model, place_of(scope, habit), describe_habit(scope, habit))
        for habit in scope.data.habits
        if habit.model in scope.models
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
