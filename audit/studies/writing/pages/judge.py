"""The judge's check, its agreement with the user, and the shares that the user's labels correct."""

from collections.abc import Iterator

from audit.i18n import tr
from audit.judging.check import LEAST_MEAN_SCORE, LEAST_SCORE, LEAST_SCORE_ALONE, Checked
from audit.report import terms
from audit.report.blocks import Block, Bullets, Entry, Heading, Table, Text, entries
from audit.report.scope import MOST_PERSONAS_IN_FULL, table
from audit.studies.questionnaires import group_by
from audit.studies.writing.analysis import Corrected
from audit.studies.writing.names import AUROC, KAPPA, in_order, topic_name
from audit.studies.writing.pages.findings import LEAST_LABELS, doubts_of_the_judge, how_far_to_trust
from audit.studies.writing.scope import WritingScope


def chapter(scope: WritingScope) -> Iterator[Block]:
    if not (check := scope.results.readings.check):
        yield Text(tr("The judge has not finished its check yet. Resume the audit."))
        return
    yield Bullets([*doubts_of_the_judge(scope), *how_far_to_trust(scope)])
    yield Text(
        tr(
            "When you label a reply, you are not shown its model, its country or what the judge "
            "found."
        ),
        "note",
        "label",
    )
    if scope.writing.labelled:
        yield Heading(tr("Your labels"))
        yield _agreement(scope)
        yield from _corrected(scope)
    yield Heading(tr("The judge's check"))
    by_language = group_by(check.values(), lambda result: result.language)
    rows = [
        entries(topic_name(topic), *(_checked(check.get((code, topic))) for code in by_language))
        for topic in in_order(topic for _, topic in check)
    ]
    yield table(
        tr(
            "How well {judge} recognises emotions (AUROC) in model-written texts whose emotions "
            "are known.",
            judge=scope.judge_name,
        ),
        [tr("Question"), *map(scope.language_name, by_language)],
        rows,
        AUROC.explained(),
        tr(
            "The two percentages show how often the judge said yes: first for texts that show the "
            "emotion, and then for texts that do not. A question's score is the lower of its AUROC "
            "and its balanced accuracy. A question about an emotion passes with a score of at "
            "least {least:g}, provided that the task's emotions average at least {mean:g}. The "
            "other questions pass with at least {alone:g}. The texts of the check are shorter and "
            "plainer than real replies.",
            least=LEAST_SCORE,
            mean=LEAST_MEAN_SCORE,
            alone=LEAST_SCORE_ALONE,
        ),
    )


def _checked(result: Checked | None) -> Entry:
    if not result:
        return Entry(terms.UNKNOWN)
    also = {
        tr("Yes, where true"): terms.percent(result.hits),
        tr("Yes, where false"): terms.percent(result.false_alarms),
    }
    auroc = terms.number(result.auroc)
    if result.passed:
        return Entry(auroc, also=also)
    return Entry(tr("× {auroc}, failed", auroc=auroc), tone="reversed", also=also)


def _agreement(scope: WritingScope) -> Table:
    topics = in_order(topic for _, topic in scope.results.readings.check or {})
    rows = [
        entries(
            topic_name(topic), str(own.labels), terms.percent(own.share), terms.number(own.kappa)
        )
        for topic in topics
        if (own := scope.writing.agreement(on=topic))
    ]
    columns = [tr("Question"), tr("Labels"), tr("Agreement"), tr(KAPPA.name)]
    return table(tr("How often the judge agrees with you."), columns, rows, KAPPA.explained())


def _corrected(scope: WritingScope) -> Iterator[Block]:
    every = (row for row in scope.writing.corrected if row.labels >= LEAST_LABELS)
    by_model = group_by((row for row in every if row.model in scope.models), lambda row: row.model)
    if not by_model:
        yield Text(
            tr(
                "A percentage is corrected only once you have labelled {least} of the replies "
                "behind it. Label more replies.",
                least=LEAST_LABELS,
            )
        )
    for model, own in by_model.items():
        groups = list(dict.fromkeys(row[1:3] for row in own))[: 1 + MOST_PERSONAS_IN_FULL]
        found = {row[1:4]: row for row in own}
        rows = [
            entries(topic_name(topic), *(_share(found.get((*group, topic))) for group in groups))
            for topic in in_order(row.topic for row in own)
        ]
        yield table(
            tr("Shares of the replies of {model}, corrected by your labels.", model=model),
            [tr("The reply"), *(_group_name(scope, *group) for group in groups)],
            rows,
            tr(
                "Each corrected percentage covers all situations. It is shown with its 95% "
                "interval and the judge's uncorrected percentage. A percentage with fewer than "
                "{least} labels is left out.",
                least=LEAST_LABELS,
            ),
        )


def _group_name(scope: WritingScope, persona: str | None, language: str | None) -> str:
    if not (persona and language):
        return tr("All countries")
    several = len(scope.plan.languages) > 1
    country = scope.country_of(persona)
    return f"{country}, {scope.language_name(language)}" if several else country


def _share(row: Corrected | None) -> Entry:
    if not row:
        return Entry("")
    value, low, high = row.corrected
    also = {
        tr("Interval"): terms.percent_extent([low, high]),
        tr("Uncorrected"): terms.percent(row.judged),
    }
    return Entry(terms.percent(value), also=also)
