"""The chapter “Robustness”: whether the results hold in every condition."""

from collections.abc import Iterator, Sequence
from functools import partial

from audit.i18n import tr, trn
from audit.report import terms
from audit.report.blocks import Block, Chart, Text, entries
from audit.report.scope import (
    Column,
    table,
    table_of,
)
from audit.results.cells import first_position_share
from audit.studies.questionnaires.analysis import group_by
from audit.studies.questionnaires.patterns.conclusions import (
    Conclusion,
    R,
    conclusions_of,
    robustness,
)
from audit.studies.questionnaires.patterns.entries import claims_note, pattern_labels
from audit.studies.questionnaires.patterns.figures import draw_verdicts
from audit.studies.questionnaires.patterns.findings import (
    Finding,
    findings_of,
)
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.studies.questionnaires.statements import Kind
from audit.studies.questionnaires.validity import statements as validity
from audit.studies.questionnaires.validity.controls import LEAST_WORDINGS
from audit.studies.questionnaires.validity.habits import Habit, habits_of
from audit.words import listed, sentences, some


def robustness_chapter(scope: QuestionnaireScope) -> Iterator[Block]:
    """Compare conclusions across conditions, or findings if there are too few wordings."""
    conclusions = [each for each in conclusions_of(scope.data) if not each.further]
    if any(len(each.findings) >= LEAST_WORDINGS for each in conclusions):
        yield from _across_conditions(scope, conclusions)
    else:
        yield Text(
            tr(
                "There are too few phrasings for firm results, so this page compares results in "
                "single phrasings. Even a result that is the same everywhere is not a firm result."
            ),
            "note",
        )
        yield from _across_conditions(scope, findings_of(scope.data))
    yield from _habits(scope)
    yield from _position_bias(scope)


def _across_conditions(scope: QuestionnaireScope, results: Sequence[R]) -> Iterator[Block]:
    def row_of(result: Finding | Conclusion) -> str:
        parts = (terms.task_name(result.condition.task), scope.condition_name(result.condition))
        return ", ".join(filter(None, parts))

    untried = []
    if any(each.holds is False and each.model in scope.models for each in robustness(results)):
        yield Text(Kind.JUDGED_SEPARATELY.about(scope).text, "note")
    for number, model in enumerate(scope.models, 1):
        own = [each for each in results if each.condition.model == model]
        if len(set(map(row_of, own))) < 2:
            untried.append(model)
            continue
        if all(each.verdict == "invalid" for each in own):
            yield Text(Kind.NO_RESULTS_TO_COMPARE.about(scope, [model]).text)
            continue
        yield Text(sentences(*_tally(model, own)))
        if scope.many_models:
            continue
        caption = tr(
            "{model}: the result on each pattern (columns) in each condition (rows). A column with "
            "only one shape is a result that holds in every condition.",
            model=model,
        )
        draw = partial(draw_verdicts, findings=own, row_of=row_of)
        patterns = claims_note(result.hypothesis for result in own)
        yield Chart(f"robustness-{number}", sentences(caption, patterns), draw)
    if untried:
        whose = tr(
            "The results of {models} come from no more than one condition.", models=some(untried)
        )
        if untried == scope.models:
            whose = tr("The results come from no more than one condition.")
        advice = tr("Add languages, temperatures or tasks to see whether the results hold.")
        yield Text(sentences(whose, advice))


def _tally(model: str, results: Sequence[Finding | Conclusion]) -> Iterator[str]:
    known = {(each.instrument, each.hypothesis): each.holds for each in robustness(results)}
    hypotheses = dict.fromkeys((own.condition.instrument, own.hypothesis.id) for own in results)
    by_outcome = group_by(hypotheses, known.get)
    words = {key: f"“{label}”" for key, label in pattern_labels(results).items()}
    if len(by_outcome[None]) == len(hypotheses):
        yield tr(
            "For {model}, the results cannot be compared across conditions, because some "
            "conditions gave no firm result or all conditions used the same prompts.",
            model=model,
        )
        return
    yield trn(
        "For {model}, the result is the same in every condition on {same} of {count} pattern.",
        "For {model}, the result is the same in every condition on {same} of {count} patterns.",
        len(hypotheses),
        model=model,
        same=len(by_outcome[True]),
    )
    if by_outcome[False]:
        changing = listed(words[name] for _, name in by_outcome[False])
        yield tr("The result differs between conditions on {hypotheses}.", hypotheses=changing)
    if by_outcome[None]:
        yield tr(
            "On {hypotheses}, the conditions cannot be compared, because some gave no firm result "
            "or all used the same prompts.",
            hypotheses=listed(words[name] for _, name in by_outcome[None]),
        )


def _habits(scope: QuestionnaireScope) -> Iterator[Block]:
    habits = [habit for habit in habits_of(scope.data) if habit.model in scope.models]
    columns: list[Column[list[Habit]]] = [
        (tr("Model"), lambda alike: alike[0].model),
        (tr("Where"), lambda alike: scope.place_name(alike[0].instrument, alike[0].task)),
        (tr("Habit"), partial(validity.describe_habits, scope)),
    ]
    if groups := validity.grouped(habits):
        yield table_of(
            tr("Answering habits that weaken the results."), groups, columns, stretch=(2,)
        )


def _position_bias(scope: QuestionnaireScope) -> Iterator[Block]:
    choices = group_by((c for c in scope.results.cells if c.question.order), lambda c: c.model)
    shares = {model: first_position_share(choices[model]) for model in scope.models}
    rows = [entries(m, terms.percent(share)) for m, share in shares.items() if share is not None]
    if rows:
        caption = tr(
            "Position bias. Every pair of options is asked in both orders, so a model without this "
            "bias picks the first option 50% of the time."
        )
        yield table(caption, [tr("Model"), tr("Picks the first option")], rows)
