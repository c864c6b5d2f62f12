"""The questionnaires' results seen through a view, and how a finding is shown."""

from audit.report import terms
from audit.report.blocks import Entry, Link
from audit.report.scope import Scope, link_to
from audit.report.view import View
from audit.results.cells import Condition
from audit.results.results import Results
from audit.studies.questionnaires.analysis.analysis import Analysis
from audit.studies.questionnaires.analysis.distances import Distance
from audit.studies.questionnaires.analysis.findings import Finding
from audit.tasks import likert


class QuestionnaireScope(Scope):
    def __init__(self, results: Results, view: View) -> None:
        super().__init__(results, view)
        self.data = results.analysed(Analysis)
        self.instruments = self.data.instruments

    def conditions(self, instrument: str, task: str) -> list[Condition]:
        return [
            each
            for each in self.data.conditions
            if (each.instrument, each.task) == (instrument, task) and self.shows(each)
        ]

    def findings(self, instrument: str | None = None, task: str | None = None) -> list[Finding]:
        return [
            finding
            for finding in self.data.findings
            if self.shows(finding.condition)
            and instrument in (None, finding.condition.instrument)
            and task in (None, finding.condition.task)
        ]

    def distances(self, instrument: str) -> list[Distance]:
        return [
            each
            for each in self.data.distances
            if each.condition.instrument == instrument
            and self.shows(each.condition)
            and each.persona in self.personas
        ]

    def instrument_name(self, key: str) -> str:
        return self.instruments[key].title


def finding_link(finding: Finding) -> Link:
    hypothesis = finding.hypothesis
    return link_to(f"{finding.condition.model}, {hypothesis.id}: {hypothesis.claim}", finding.cells)


def digits_of(finding: Finding) -> int:
    """Shares need a digit more than scale points do."""
    return 2 if finding.condition.task == likert.KEY else 3


def estimate_of(finding: Finding) -> str:
    return terms.signed(finding.interval.estimate if finding.interval else None, digits_of(finding))


def verdict_entry(finding: Finding, detail: str = "") -> Entry:
    text, marks = terms.verdict_text(finding.verdict), terms.marks(finding.caveats)
    return Entry(text, detail, finding.verdict, marks, finding_link(finding))
