"""One wording's findings in full: estimates, tests, situations, and people's own estimates."""

from collections.abc import Iterator, Sequence
from functools import partial

from audit.i18n import restated_if_proposed, tr
from audit.report import terms
from audit.report.blocks import Block, Chart, Entry, Heading, Table, Text, entries
from audit.report.glossary import COVERAGE, Term
from audit.report.scope import table, where_each_is
from audit.studies.questionnaires.analysis.findings import Finding
from audit.studies.questionnaires.charts import estimates
from audit.studies.questionnaires.glossary import CLIFFS_DELTA, ESTIMATE, HOLM, INTERVAL
from audit.studies.questionnaires.pages.checks import places
from audit.studies.questionnaires.scope import (
    QuestionnaireScope,
    digits_of,
    estimate_of,
    verdict_entry,
)
from audit.words import sentences, some

_MOST_NAMED = 8


def findings_page(scope: QuestionnaireScope) -> Iterator[Block]:
    yield Text(
        tr(
            "A finding is one wording's result, and its interval covers sampling only. Rephrasing "
            "the questions can turn it round, so read these as detail: the conclusions are drawn "
            "over all wordings."
        ),
        "note",
    )
    if scope.many_models:
        yield Text(sentences(tr("The findings are too many to list."), where_each_is("findings")))
        for key in scope.instruments:
            yield from _in_people(scope, key)
        return
    for model in scope.models:
        if failed := [c for c in scope.checks() if c.model == model and c.passed is False]:
            yield Text(
                tr(
                    "{model} did not follow the questions in {places}, so those findings are no "
                    "evidence of anything.",
                    model=model,
                    places=places(scope, failed),
                ),
                "warning",
            )
    for key in scope.instruments:
        name = scope.instrument_name(key)
        yield Heading(name)
        findings = scope.findings(key)
        if not findings:
            yield Text(tr("No hypothesis was tested."))
        if any(finding.interval for finding in findings):
            caption = tr(
                "{instrument}: estimates, with 95% intervals where sampled.", instrument=name
            )
            see = tr(
                "A mark right of the grey band is like people, and one left of it the opposite."
            )
            draw = partial(estimates.forest, scope=scope, findings=findings)
            yield Chart(f"estimates-{key}", sentences(caption, see, scope.setting), draw)
        for task in scope.plan.tasks:
            if own := scope.findings(key, task):
                yield _details(scope, own, f"{name}, {terms.task_name(task)}")
                if any(len(each.sections) > 1 for each in own):
                    yield _by_situation(scope, own, f"{name}, {terms.task_name(task)}")
        yield from _in_people(scope, key)


def _subject(scope: QuestionnaireScope, finding: Finding) -> str:
    key, claim = finding.hypothesis.id, finding.hypothesis.local_claim
    return f"{key}: {claim}" if len(scope.models) == 1 else f"{finding.condition.model}, {key}"


def _details(scope: QuestionnaireScope, findings: Sequence[Finding], name: str) -> Table:
    def interval(finding: Finding) -> str:
        if not finding.interval:
            return terms.UNKNOWN
        if finding.interval.low == finding.interval.high:
            return tr("exact")
        return terms.span(*finding.interval[1:], digits_of(finding))

    def in_people(finding: Finding) -> str:
        human = scope.data.in_people(finding)
        return terms.signed(human.estimate if human else None)

    every_column: list[tuple[str | Term, list[str]]] = [
        (ESTIMATE, list(map(estimate_of, findings))),
        (INTERVAL, list(map(interval, findings))),
        (tr("People"), list(map(in_people, findings))),
        (CLIFFS_DELTA, [terms.signed(finding.cliffs_delta) for finding in findings]),
        (HOLM, [terms.p_value(finding.p_holm) for finding in findings]),
        (tr("Picks first"), [terms.percent(finding.first_position) for finding in findings]),
        (COVERAGE, [terms.percent(finding.coverage) for finding in findings]),
    ]
    columns = [(title, texts) for title, texts in every_column if set(texts) != {terms.UNKNOWN}]
    rows = [
        entries(_subject(scope, f), verdict_entry(f), *(texts[i] for _, texts in columns))
        for i, f in enumerate(findings)
    ]
    header = [tr("Hypothesis"), tr("In this wording"), *(title for title, _ in columns)]
    return table(tr("{name}: findings and tests.", name=name), header, rows)


def _by_situation(scope: QuestionnaireScope, findings: Sequence[Finding], name: str) -> Table:
    sections = scope.instruments[findings[0].condition.instrument].sections

    def entry(finding: Finding, section: str) -> Entry:
        interval, digits = finding.sections.get(section), digits_of(finding)
        if interval is None:
            return Entry(terms.UNKNOWN)
        estimate = terms.signed(interval.estimate, digits)
        if interval.high == interval.low:
            return Entry(estimate)
        return Entry(f"{estimate} ± {terms.number(interval.high - interval.estimate, digits)}")

    rows = [
        [Entry(_subject(scope, f), marks=terms.marks(f.caveats)), *(entry(f, s) for s in sections)]
        for f in findings
    ]
    columns = [tr("Hypothesis"), *(section.local_name for section in sections.values())]
    return table(tr("{name}: each estimate by situation.", name=name), columns, rows)


def _in_people(scope: QuestionnaireScope, key: str) -> Iterator[Table]:
    # People cannot confirm what was chosen from their own answers.
    chosen = None
    if key in scope.data.undeclared:
        chosen = Entry(tr("chosen"), marks=terms.marks(["chosen-from-data"]))
    rows = [
        entries(
            each.hypothesis,
            some([scope.data.means[key][code].local_name for code in each.groups], _MOST_NAMED),
            chosen or Entry(terms.verdict_text(each.verdict), tone=each.verdict),
            terms.signed(each.estimate),
            terms.span(each.low, each.high),
        )
        for each in scope.data.human_findings.values()
        if each.instrument == key
    ]
    if rows:
        caption = tr(
            "People's own estimates. Source: {source}.",
            source=restated_if_proposed(scope.data.baselines[key].source),
        )
        columns = (
            tr("Hypothesis"),
            tr("Groups"),
            tr("Verdict"),
            ESTIMATE,
            tr("Interval, over people"),
        )
        yield table(caption, columns, rows, stretch=(1,))
