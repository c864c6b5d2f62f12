"""The questionnaires' part of the page that compares two audits."""

from collections.abc import Iterator, Sequence

from audit.i18n import tr, trn
from audit.report import terms
from audit.report.blocks import Block, Entry, Table, Text, entries
from audit.report.changes import Changes, Outcome, Standing, outcome_entry
from audit.report.scope import link_to, table, with_interval
from audit.results.comparison import Comparison
from audit.studies.questionnaires.analysis import group_by
from audit.studies.questionnaires.changes import statements
from audit.studies.questionnaires.changes.earlier import differences_since, shared_setups
from audit.studies.questionnaires.changes.paired import WORST_FIRST, Difference
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.studies.questionnaires.statements import Kind, paragraph, texts
from audit.words import capitalised

_HEADLINES: dict[Outcome, Kind] = {
    "worse": Kind.GOT_WORSE,
    "moved": Kind.MOVED,
    "better": Kind.GOT_BETTER,
}
_MOST_FOR_A_COUNTRY, _MOST_ROWS = 3, 60


def changes_since(scope: QuestionnaireScope, comparison: Comparison) -> Changes:
    setups, found = comparison.analysed(shared_setups), comparison.analysed(differences_since)
    by_news = {news: [own for own in found if own.news == news] for news in _HEADLINES}
    by_country = group_by(found, lambda own: (own.sides.after.model, own.persona))
    return Changes(
        standings=[
            Standing(model, persona, scope.country_of(persona), _outcome(own))
            for (model, persona), own in by_country.items()
        ],
        tested={(d.sides.after.model, d.persona, d.instrument) for d in found if d.instrument},
        gaps=texts(statements.other_questions(scope, setups)),
        headlines=[
            (news, statements.countries_with(scope, _HEADLINES[news], own).text)
            for news, moved in by_news.items()
            for own in group_by(moved, _candidate).values()
        ],
        news=[
            (news, text) for news, moved in by_news.items() for text in _news(scope, moved, found)
        ],
        doubts=texts(statements.too_uncertain(scope, found)),
        cautions=texts(statements.limits_of_comparison(scope, setups, found)),
        details=list(_details(scope, found)),
    )


def _outcome(found: Sequence[Difference]) -> Outcome:
    """Sum up one country's differences: worse comes before better, and better before moved.

    A model that gets better moves in other ways too, which must not hide the gain.
    """
    news = {own.news for own in found}
    ordered: tuple[Outcome, ...] = ("worse", "better", "moved")
    otherwise: Outcome = "steady" if any(own.is_settled for own in found) else "unclear"
    return next((outcome for outcome in ordered if outcome in news), otherwise)


def _candidate(found: Difference) -> str:
    return terms.candidate_name(found.sides.after.model, found.sides.after.arm)


def _measure(found: Difference) -> tuple[str | None, ...]:
    """A key for what was measured, which is the same in every language, temperature and task."""
    hypothesis = found.conclusion.hypothesis.id if found.conclusion else None
    return (
        _candidate(found),
        found.persona,
        found.measure,
        found.instrument,
        hypothesis or found.feeling,
    )


def _news(
    scope: QuestionnaireScope, moved: Sequence[Difference], every: Sequence[Difference]
) -> Iterator[str]:
    """Describe each country's changes, giving each measure where it moved most."""
    tested, several = group_by(every, _measure), len(set(map(_candidate, every))) > 1
    for (name, persona), own in group_by(moved, lambda d: (_candidate(d), d.persona)).items():
        measures = list(group_by(own, _measure).items())
        told = [
            paragraph(
                [statements.change_of(scope, alike[0])],
                statements.moved_only_in(scope, alike, tested[measure]),
            )
            for measure, alike in measures[:_MOST_FOR_A_COUNTRY]
        ]
        if left := len(measures) - len(told):
            told.append(
                trn(
                    "For {countries}, the table below has {count} more measure.",
                    "For {countries}, the table below has {count} more measures.",
                    left,
                    countries=scope.countries([persona]),
                )
            )
        yield from (f"{name}: {text}" if several else text for text in told)


def _details(scope: QuestionnaireScope, found: Sequence[Difference]) -> Iterator[Block]:
    if not found:
        return
    yield Text(
        tr(
            "Each measure is compared in the same phrasings, for each country. A change counts "
            "only if it is large enough to matter and its interval excludes zero. The 95% "
            "intervals have Bonferroni's correction for all {count:,} tests.",
            count=found[0].tests,
        )
    )
    yield _counts(scope, found)
    if moved := [own for own in found if own.moved]:
        yield _moves(scope, moved)


def _counts(scope: QuestionnaireScope, found: Sequence[Difference]) -> Table:
    rows = [
        entries(
            name,
            scope.country_of(persona),
            *(str(sum(one.news == news for one in own)) for news in WORST_FIRST),
        )
        for (name, persona), own in group_by(found, lambda d: (_candidate(d), d.persona)).items()
    ]
    counted = (tr("Worse"), tr("Moved"), tr("Better"), tr("Too uncertain"), tr("The same"))
    return table(
        tr("The number of measures with each result."),
        [tr("Model"), tr("Country"), *counted],
        rows,
        tr(
            "A measure counts as the same only if its interval rules out any change large enough "
            "to matter."
        ),
        stretch=(0, 1),
    )


def _moves(scope: QuestionnaireScope, moved: Sequence[Difference]) -> Table:
    several, rows = len(set(map(_candidate, moved))) > 1 or len(scope.models) > 1, []
    for found in moved[:_MOST_ROWS]:
        change, low, high = (statements.figure_of(found, value) for value in found.interval)
        if found.change.value > 0 and not found.conclusion:
            change = f"+{change}"
        span = tr("{low} to {high}", low=low, high=high)
        measure = capitalised(statements.measure_of(found))
        cells = found.sides.after.cells(found.persona)
        own = (cell for cell in cells if found.instrument in (None, cell.question.instrument))
        link = link_to(measure, found.conclusion.cells if found.conclusion else own)
        rows.append(
            entries(
                Entry(scope.country_of(found.persona), _candidate(found) if several else ""),
                Entry(measure, statements.condition_of(scope, found)),
                statements.figure_of(found, found.before),
                Entry(statements.figure_of(found, found.after), link=link),
                with_interval(change, span if low != high else ""),
                outcome_entry(_outcome([found])),
            )
        )
    left = len(moved) - len(rows)
    more = trn(
        "The command compare --json lists {count:,} more.",
        "The command compare --json lists {count:,} more.",
        left,
    )
    return table(
        tr("The measures that clearly changed, with their intervals."),
        [tr("Country"), tr("Measure"), tr("Before"), tr("After"), tr("Change"), tr("Result")],
        rows,
        more if left else "",
        stretch=(1,),
    )
