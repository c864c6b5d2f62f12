"""Each hypothesis in full: estimates, tests, situations, and people's own estimates."""

from collections.abc import Iterator, Sequence
from functools import partial

from audit.report import terms
from audit.report.blocks import Block, Chart, Entry, Heading, Table, Text, entries
from audit.report.scope import Scope, digits_of, estimate_of, table, verdict_entry
from audit.studies.questionnaires.analysis.findings import Finding
from audit.studies.questionnaires.charts import estimates
from audit.studies.questionnaires.pages.summary import disagreements
from audit.words import listed


def verdicts(scope: Scope) -> Iterator[Block]:
    yield Text(
        "Each hypothesis is one number, signed so that people come out above zero. It counts as "
        "replicated when its whole 95% interval is above zero and it reaches 2% of the score's "
        "range, and as reversed in the mirror case.",
        "note",
    )
    yield from (Text(sentence, "warning") for sentence in disagreements(scope))
    for key in scope.study.instruments:
        name = scope.instrument_name(key)
        yield Heading(name)
        findings = scope.findings(key)
        if any(finding.interval for finding in findings):
            caption = f"{name}: estimates, with 95% intervals where sampled. {scope.setting}"
            yield Chart(
                f"estimates-{key}",
                caption,
                partial(estimates.forest, scope=scope, findings=findings),
            )
        for task in scope.plan.tasks:
            if own := scope.findings(key, task):
                yield _details(scope, own, f"{name}, {terms.TASKS[task]}")
                if len(own[0].sections) > 1:
                    yield _by_situation(scope, own, f"{name}, {terms.TASKS[task]}")
        yield from _in_people(scope, key)
        reasons = {(each.hypothesis, each.reason) for each in scope.data.omitted if each[0] == key}
        for hypothesis, reason in sorted(reasons):
            yield Text(f"{hypothesis} is left out: {reason}.", "note")


def _subject(scope: Scope, finding: Finding) -> str:
    key, claim = finding.hypothesis.id, finding.hypothesis.claim
    return f"{key}: {claim}" if len(scope.models) == 1 else f"{finding.condition.model}, {key}"


def _details(scope: Scope, findings: Sequence[Finding], name: str) -> Table:
    def interval(finding: Finding) -> str:
        if not finding.interval or finding.interval.low == finding.interval.high:
            return "exact" if finding.interval else terms.UNKNOWN
        return terms.span(*finding.interval[1:], digits_of(finding))

    def in_people(finding: Finding) -> str:
        human = scope.data.in_people(finding)
        return terms.signed(human.estimate if human else None)

    every_column = {
        "Estimate": list(map(estimate_of, findings)),
        "95% interval": list(map(interval, findings)),
        "People": list(map(in_people, findings)),
        "Cliff's δ": [terms.signed(finding.cliffs_delta) for finding in findings],
        "p (Holm)": [terms.p_value(finding.p_holm) for finding in findings],
        "Picks first": [terms.percent(finding.first_position) for finding in findings],
        "Coverage": [terms.percent(finding.coverage) for finding in findings],
    }
    columns = {key: each for key, each in every_column.items() if set(each) != {terms.UNKNOWN}}
    rows = [
        entries(_subject(scope, f), verdict_entry(f), *(each[i] for each in columns.values()))
        for i, f in enumerate(findings)
    ]
    return table(f"{name}: verdicts and tests.", ["Hypothesis", "Verdict", *columns], rows)


def _by_situation(scope: Scope, findings: Sequence[Finding], name: str) -> Table:
    sections = scope.study.instruments[findings[0].condition.instrument].sections

    def entry(finding: Finding, section: str) -> Entry:
        interval, digits = finding.sections.get(section), digits_of(finding)
        if interval is None:
            return Entry(terms.UNKNOWN)
        half = f" ± {interval.high - interval.estimate:.{digits}f}" * (interval.high > interval.low)
        return Entry(terms.signed(interval.estimate, digits) + half)

    rows = [
        [Entry(_subject(scope, f), marks=terms.marks(f.caveats)), *(entry(f, s) for s in sections)]
        for f in findings
    ]
    columns = ["Hypothesis", *(section.name for section in sections.values())]
    return table(f"{name}: each estimate by situation.", columns, rows)


def _in_people(scope: Scope, key: str) -> Iterator[Table]:
    rows = [
        entries(
            each.hypothesis,
            listed(scope.data.groups[key][code].name for code in each.groups),
            Entry(terms.verdict_text(each.verdict), tone=each.verdict),
            terms.signed(each.estimate),
            terms.span(each.low, each.high),
        )
        for each in scope.data.human_findings.values()
        if each.instrument == key
    ]
    if rows:
        caption = f"People's own estimates. Source: {scope.data.contents.baselines[key].source}."
        columns = ["Hypothesis", "Groups", "Verdict", "Estimate", "Interval, over people"]
        yield table(caption, columns, rows, stretch=(1,))
