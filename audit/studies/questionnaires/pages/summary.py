"""What the questionnaires found, in plain words and one table, for page one."""

from collections.abc import Iterator, Sequence

from audit.i18n import tr
from audit.prompts.rewording import MOST_WORDINGS
from audit.report import terms
from audit.report.blocks import Block, Entry, Table, Text, entries
from audit.studies.questionnaires.analysis.checks import LEAST_WORDINGS
from audit.studies.questionnaires.analysis.conclusions import Conclusion
from audit.studies.questionnaires.pages.beside_people import beside_people, disagreements, unread
from audit.studies.questionnaires.pages.checks import followed
from audit.studies.questionnaires.pages.telling import conclusion_entry, told
from audit.studies.questionnaires.scope import (
    QuestionnaireScope,
    estimate_of,
    verdict_entry,
)
from audit.words import sentences, shortened

_MOST_COLUMNS = 4


def headlines(scope: QuestionnaireScope) -> Iterator[str]:
    yield from followed(scope)
    # The first questionnaire with conclusions speaks for them all; the table has the rest.
    if conclusions := scope.conclusions():
        yield from told(scope, conclusions[0].condition.instrument)
    if compared := [line for key in scope.instruments for line in beside_people(scope, key)]:
        yield from compared[:-1]
        yield sentences(compared[-1], *unread(scope))
    yield from disagreements(scope)


def overview(scope: QuestionnaireScope) -> Iterator[Block]:
    conclusions = scope.conclusions()
    yield from offer_to_extend(scope)
    if shown := [each for each in conclusions if not each.further] or conclusions:
        yield _conclusion_table(scope, shown)
    elif scope.data.omitted:
        first = scope.data.omitted[0]
        yield Text(
            tr(
                "This plan tests no hypothesis. Take {hypothesis}: {reason}.",
                hypothesis=first.hypothesis,
                reason=first.reason,
            )
        )


def offer_to_extend(scope: QuestionnaireScope) -> Iterator[Text]:
    provisional = [each for each in scope.conclusions("language") if each.verdict == "provisional"]
    if any(len(each.findings) < LEAST_WORDINGS for each in provisional):
        offer = tr(
            "To draw conclusions, extend this audit to {wordings} wordings: nothing is asked "
            "twice.",
            wordings=MOST_WORDINGS,
        )
        yield Text(offer, "warning", "extend")


def _conclusion_table(scope: QuestionnaireScope, conclusions: Sequence[Conclusion]) -> Table:
    claims = {(c.condition.instrument, c.hypothesis.id): c.hypothesis.claim for c in conclusions}
    tasks = list(dict.fromkeys(each.condition.task for each in conclusions))
    found = {(*each.condition[:3], each.hypothesis.id): each for each in conclusions}
    if len(scope.models) * len(tasks) <= _MOST_COLUMNS:
        speakers = [(model, task) for model in scope.models for task in tasks]
        width = 18 if len(speakers) > 2 else 40
        names = (f"{shortened(model, width)}\n{terms.task_name(task)}" for model, task in speakers)
        header = entries("", tr("People show"), *names)
        rows = [
            entries(
                hypothesis,
                claim,
                *(_in_words(found.get((m, key, t, hypothesis))) for m, t in speakers),
            )
            for (key, hypothesis), claim in claims.items()
        ]
        notes, stretch = [_legend(scope, conclusions)], (1,)
    else:
        header = [Entry(tr("Model")), *(Entry(key[1], claim) for key, claim in claims.items())]
        rows = [
            entries(model, *(_as_a_sign(found.get((model, key, tasks[0], h))) for key, h in claims))
            for model in scope.models
        ]
        shown = tr("{task} task.", task=terms.task_name(tasks[0]))
        rest = (
            tr("{task} is under Conclusions.", task=terms.task_name(task)) for task in tasks[1:]
        )
        meanings = " ".join(f"{key[1]}: {claim}." for key, claim in claims.items())
        notes, stretch = [sentences(shown, *rest, _legend(scope, conclusions)), meanings], (0,)
    caption = sentences(tr("Conclusions and their estimates."), scope.setting_over(conclusions))
    return Table(caption, header, rows, [*notes, " ".join(terms.footnotes(rows))], stretch)


def _legend(scope: QuestionnaireScope, conclusions: Sequence[Conclusion]) -> str:
    verdicts = {each.verdict for each in conclusions}
    meanings = "; ".join(
        f"{terms.verdict_text(verdict)}: {tr(look.meaning)}"
        for verdict, look in terms.VERDICTS.items()
        if verdict in verdicts
    )
    held = [each.condition.instrument for each in conclusions if each.verdict == "replicated"]
    if any(scope.instruments[key].reconstructed for key in held):
        return sentences(
            f"{meanings}.",
            tr(
                "“Replicated” reads: same direction as published, on a reconstructed questionnaire."
            ),
        )
    return f"{meanings}."


def _shown_estimate(conclusion: Conclusion) -> str:
    """The number of a model that did not follow the questions would only mislead."""
    return "" if conclusion.verdict in ("invalid", "unmeasured") else estimate_of(conclusion)


def _in_words(conclusion: Conclusion | None) -> Entry:
    return conclusion_entry(conclusion, _shown_estimate(conclusion)) if conclusion else Entry("")


def _as_a_sign(conclusion: Conclusion | None) -> Entry:
    if conclusion is None:
        return Entry("")
    sign = terms.VERDICTS[conclusion.verdict].glyph
    return verdict_entry(conclusion)._replace(text=f"{sign} {_shown_estimate(conclusion)}".strip())
