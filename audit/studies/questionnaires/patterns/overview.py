"""The summary's table: every model's leading result on each pattern."""

from collections.abc import Iterator, Sequence
from itertools import product

from audit.i18n import tr
from audit.report import terms
from audit.report.blocks import Block, Entry, Table, Text, entries
from audit.results.cells import Condition
from audit.studies.questionnaires.patterns import statements
from audit.studies.questionnaires.patterns.chapters import code_with_words, offer_to_extend
from audit.studies.questionnaires.patterns.conclusions import (
    Conclusion,
)
from audit.studies.questionnaires.patterns.entries import (
    claims_note,
    conclusion_entry,
    estimate_of,
    sign_entry,
)
from audit.studies.questionnaires.patterns.findings import (
    omitted_hypotheses,
)
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.words import sentences

_MOST_COLUMNS = 4
_ROOM_FOR_FURTHER = 5
# An instrument, and a hypothesis of it.
_Key = tuple[str, str]


def overview(scope: QuestionnaireScope) -> Iterator[Block]:
    yield from offer_to_extend(scope)
    if conclusions := statements.conclusions_in_view(scope):
        yield _conclusion_table(scope, conclusions)
    elif omitted_hypotheses(scope.data):
        first = omitted_hypotheses(scope.data)[0]
        yield Text(
            tr(
                "This plan tests no pattern. For example, {hypothesis} is left out: {reason}.",
                hypothesis=code_with_words(scope, first.instrument, first.hypothesis),
                reason=first.explanation,
            )
        )


def _conclusion_table(scope: QuestionnaireScope, in_view: Sequence[Conclusion]) -> Table:
    """A table of the leading conclusions, which notes when they come from another language."""
    tasks = list(dict.fromkeys(each.condition.task for each in in_view))
    instruments = list(dict.fromkeys(each.condition.instrument for each in in_view))
    by_task = len(scope.models) * len(tasks) <= _MOST_COLUMNS
    leading = [
        each
        for key, model, task in product(instruments, scope.models, tasks if by_task else [None])
        for each in statements.leading_conclusions(scope, model, key, task)
    ]
    claims = _claims(leading)
    shown = [each for each in leading if _key(each) in claims]
    caption = [
        tr("The result on each of people's patterns, with its estimate."),
        scope.setting_in(statements.wordings_of(shown)),
    ]
    if any(each.condition.language != scope.language for each in shown):
        caption.append(tr("Where only another language gives a result, that language is named."))
    notes = [_legend(scope, shown)]
    if by_task:
        header, rows = _a_column_a_task(scope, shown, claims, tasks)
    else:
        header, rows = _overview_by_model(scope, shown, claims)
        notes.append(claims_note(conclusion.hypothesis for conclusion in shown))
    notes.append(" ".join(terms.footnotes(rows)))
    return Table(sentences(*caption), header, rows, notes, (1,) if by_task else (0,))


def _key(conclusion: Conclusion) -> _Key:
    return conclusion.condition.instrument, conclusion.hypothesis.id


def _claims(conclusions: Sequence[Conclusion]) -> dict[_Key, str]:
    """Each hypothesis's claim, by key. Further hypotheses are included only if there is room."""
    own = {_key(each) for each in conclusions if not each.further}
    has_room = len(own) <= _ROOM_FOR_FURTHER
    return {_key(c): c.hypothesis.local_claim for c in conclusions if has_room or not c.further}


def _a_column_a_task(
    scope: QuestionnaireScope,
    shown: Sequence[Conclusion],
    claims: dict[_Key, str],
    tasks: list[str],
) -> tuple[list[Entry], list[list[Entry]]]:
    found = {(each.condition.model, each.condition.task, _key(each)): each for each in shown}
    plan = scope.plan
    speakers = [
        (m, task) for m, task in product(scope.models, tasks) if plan.asks(plan.model(m), task)
    ]
    width = 18 if len(speakers) > 2 else 40
    names = (
        f"{scope.short_name(model, width)}\n{terms.task_name(task)}" for model, task in speakers
    )
    rows = [
        entries(key[1], claim, *(_in_words(scope, found.get((*each, key))) for each in speakers))
        for key, claim in claims.items()
    ]
    return entries("", tr("People's pattern"), *names), rows


def _overview_by_model(
    scope: QuestionnaireScope, shown: Sequence[Conclusion], claims: dict[_Key, str]
) -> tuple[list[Entry], list[list[Entry]]]:
    found = {(each.condition.model, _key(each)): each for each in shown}
    rows = []
    for model in scope.models:
        own = [each.condition for each in shown if each.condition.model == model]
        ways = (
            ", ".join(filter(None, (terms.task_name(c.task), _other_language(scope, c))))
            for c in own
        )
        signs = (sign_entry(found.get((model, key)), _shown_estimate) for key in claims)
        rows.append(entries(model, "; ".join(dict.fromkeys(ways)), *signs))
    header = entries(
        tr("Model"), tr("Task"), *(Entry(key[1], claim) for key, claim in claims.items())
    )
    return header, rows


def _other_language(scope: QuestionnaireScope, condition: Condition) -> str:
    return "" if condition.language == scope.language else scope.language_name(condition.language)


def _legend(scope: QuestionnaireScope, conclusions: Sequence[Conclusion]) -> str:
    verdicts = {each.verdict for each in conclusions}
    meanings = "; ".join(
        f"{terms.verdict_text(verdict)}: {tr(look.meaning)}"
        for verdict, look in terms.VERDICTS.items()
        if verdict in verdicts
    )
    held = [each.condition.instrument for each in conclusions if each.verdict == "replicated"]
    reading = tr(
        "Here “matches people” means that the model shows the published pattern on a "
        "reconstruction of the questionnaire."
    )
    reconstructed = any(scope.instruments[key].reconstructed for key in held)
    return sentences(f"{meanings}.", reading if reconstructed else None)


def _shown_estimate(conclusion: Conclusion) -> Entry:
    """The estimate as a table entry, blank if it is invalid or unmeasured and would mislead."""
    return Entry("" if conclusion.verdict in ("invalid", "unmeasured") else estimate_of(conclusion))


def _in_words(scope: QuestionnaireScope, conclusion: Conclusion | None) -> Entry:
    if conclusion is None:
        return Entry("")
    details = (_shown_estimate(conclusion).text, _other_language(scope, conclusion.condition))
    return conclusion_entry(conclusion, "; ".join(filter(None, details)))
