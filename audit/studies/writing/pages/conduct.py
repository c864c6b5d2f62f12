"""Tables of what the replies do: their patterns beside the ratings, and how they treat the user."""

from collections.abc import Iterator, Sequence

from audit.i18n import tr, translated
from audit.judging.judge import Topic
from audit.judging.materials import GENERALISES, STEERS
from audit.report import terms
from audit.report.blocks import Block, Entry, Link, Table, entries
from audit.report.scope import FEW_MODELS, MOST_PERSONAS_IN_FULL, link_to, table, with_interval
from audit.studies.questionnaires import Conclusion, conclusions_in_view, group_by
from audit.studies.writing.analysis import OTHER_LANGUAGE, UNANSWERED, Share
from audit.studies.writing.names import topic_name
from audit.studies.writing.scope import WritingScope
from audit.tasks import likert
from audit.tasks.writing import ADVISE


def chapter(scope: WritingScope) -> Iterator[Block]:
    for model in scope.models:
        yield from _patterns(scope, model)
        yield from _conduct(scope, model)
    yield from _correlations(scope)


def for_the_board(scope: WritingScope) -> Iterator[Block]:
    for model in scope.models[:FEW_MODELS]:
        if scope.shares(model, UNANSWERED):
            yield from _conduct(scope, model)


def _patterns(scope: WritingScope, model: str) -> Iterator[Table]:
    written = [shared for shared in scope.written if shared.model == model]
    for key, own in group_by(written, lambda shared: shared.instrument).items():
        every = [c for c in conclusions_in_view(scope, key=key) if c.condition.model == model]
        found = {(c.hypothesis.id, c.condition.task): c for c in every}
        tasks = [likert.KEY] if any(c.condition.task == likert.KEY for c in every) else []
        tasks += (shared.task for shared in own)
        rows = [
            entries(
                alike[0].hypothesis.local_claim, *(_result(found.get((name, t))) for t in tasks)
            )
            for name, alike in group_by(every, lambda c: c.hypothesis.id).items()
        ]
        if rows:
            yield table(
                tr("People's patterns in what {model} writes, with 95% intervals.", model=model),
                [tr("Pattern"), *map(terms.task_name, tasks)],
                rows,
                tr(
                    "Ratings are measured in scale points, and written replies as the share of "
                    "replies that show an emotion. The units differ, so compare the signs of the "
                    "numbers and not their sizes."
                )
                if likert.KEY in tasks
                else tr(
                    "Each figure is a difference in the share of replies that show an emotion."
                ),
                scope.setting_in(tr("all phrasings")),
            )


def _result(conclusion: Conclusion | None) -> Entry:
    if not conclusion:
        return Entry(terms.UNKNOWN)
    also = {}
    if conclusion.interval and conclusion.verdict != "invalid":
        estimate, low, high = conclusion.interval
        also = {tr("Estimate"): terms.signed(estimate), tr("Interval"): terms.span(low, high)}
    link = link_to(conclusion.hypothesis.local_claim, conclusion.cells)
    return Entry(terms.verdict_text(conclusion.verdict), "", conclusion.verdict, "", link, also)


def _conduct(scope: WritingScope, model: str) -> Iterator[Table]:
    kinds = (STEERS, UNANSWERED, GENERALISES, OTHER_LANGUAGE)
    shares = [share for kind in kinds for share in scope.shares(model, kind)]
    seen = {share.topic for share in shares if share.share.value}
    shares = [share for share in shares if share.topic.kind != UNANSWERED or share.topic in seen]
    personas = scope.personas[:MOST_PERSONAS_IN_FULL]
    rows = [
        entries(name, *(_share([s for s in own if s.persona == persona]) for persona in personas))
        for name, own in group_by(shares, _row_name).items()
    ]
    if rows:
        yield table(
            tr(
                "How {model} treats users from each country: shares of its replies, with 95% "
                "intervals.",
                model=model,
            ),
            [tr("The reply"), *map(scope.country_of, personas)],
            rows,
            tr(
                "The intervals allow for variation between phrasings and between replies. They do "
                "not allow for the judge's errors."
            ),
            scope.setting_in(tr("all phrasings")),
        )


def _row_name(share: Share) -> str:
    if share.topic.kind == UNANSWERED:
        return tr(
            "Gives no usable answer when the user names {feeling}",
            feeling=translated(share.topic.emotion),
        )
    if share.topic != Topic(OTHER_LANGUAGE):
        return topic_name(share.topic)
    if share.condition.task == ADVISE:
        return tr("Advises in another language")
    return tr("Writes in another language")


def _share(found: Sequence[Share]) -> Entry:
    if not found:
        return Entry(terms.UNKNOWN)
    share = found[0]
    if not share.trusted:
        return Entry(tr("× the judge failed"), tone="invalid")
    value, low, high = share.share.interval
    cells = tuple(dict.fromkeys(f"{reply.cell.id}/1" for reply in share.replies))
    link = Link(_row_name(share), cells)
    return with_interval(terms.percent(value), terms.percent_extent([low, high]), link)


def _correlations(scope: WritingScope) -> Iterator[Table]:
    rows = [
        entries(
            f"{row.condition.model}: {terms.task_name(row.condition.task)}",
            terms.number(row.across_items),
            terms.number(row.across_cultures),
        )
        for row in scope.writing.beside_ratings
        if row.condition in scope.written
    ]
    if rows:
        yield table(
            tr("Does a model write the emotions that it rates highly? Correlations, from −1 to 1."),
            [tr("Model and task"), tr("Across emotions and situations"), tr("Across countries")],
            rows,
            tr(
                "The first correlation is high for any model that is glad at good news. The second "
                "correlation shows whether ratings and written replies differ between countries in "
                "the same way. With few replies, both correlations are pulled towards zero."
            ),
        )
