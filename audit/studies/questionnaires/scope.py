"""The questionnaires' results seen through a view, and how a finding is shown."""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy

from audit.i18n import trn
from audit.report import terms
from audit.report.blocks import Entry, Link
from audit.report.scope import Scope, link_to
from audit.report.view import View
from audit.results.cells import Cell, Condition
from audit.results.results import Results
from audit.studies.questionnaires.analysis.analysis import Analysis
from audit.studies.questionnaires.analysis.checks import Check
from audit.studies.questionnaires.analysis.conclusions import Conclusion, checks_on, standing
from audit.studies.questionnaires.analysis.distances import EVERY_PERSONA, Distance
from audit.studies.questionnaires.analysis.findings import Finding
from audit.studies.questionnaires.analysis.ranking import Candidate, ranking
from audit.studies.questionnaires.analysis.remedies import Remedy, remedies
from audit.tasks import likert


class QuestionnaireScope(Scope):
    def __init__(self, results: Results, view: View) -> None:
        super().__init__(results.under_arm(view.arm), view)
        self.data = self.results.analysed(Analysis)
        self.one_persona = view.persona
        self.instruments = self.data.instruments

    def in_language(self, language: str) -> "QuestionnaireScope":
        other = copy(self)
        other.language = language
        return other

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
            and self.one_persona in (None, *finding.personas)
        ]

    def conclusions(self, *varying: str) -> list[Conclusion]:
        """Those in view, whatever their value of the `varying` factors."""
        every = (c for c in self.data.conclusions if self.one_persona in (None, *c.personas))
        return [each for each in every if self.shows(each.condition, "variant", *varying)]

    def checks(self) -> list[Check]:
        return [check for check in self.data.checks if check.model in self.models]

    def lead(self, model: str, instrument: str, task: str | None = None) -> list[Conclusion]:
        """A model's conclusions in the first task and language in which they say most.

        The choice goes by the controls alone, and never by what was found.
        """
        groups = defaultdict(list)
        for each in self.conclusions("language"):
            if each.condition[:2] == (model, instrument) and task in (None, each.condition.task):
                groups[each.condition].append(each)

        def rank(condition: Condition) -> tuple[int, bool]:
            return standing(groups[condition]), condition.language != self.language

        return groups[min(groups, key=rank)] if groups else []

    def setting_over(self, conclusions: Sequence[Conclusion]) -> str:
        """`setting`, for what is taken over the wordings."""
        asked = [len(each.estimates) or len(each.findings) for each in conclusions]
        return self.setting_in(
            trn("{number} wording", "{number} wordings", max(asked), number=terms.extent(asked, 0))
        )

    def distances(self, instrument: str, *varying: str) -> list[Distance]:
        return [
            each
            for each in self.data.distances
            if each.condition.instrument == instrument
            and self.shows(each.condition, *varying)
            and each.persona in self.personas
        ]

    def distances_over_wordings(self, instrument: str, *varying: str) -> list[Distance]:
        every = self.distances(instrument, "variant", *varying)
        return [each for each in every if self.data.is_well_sampled(each.condition, each.persona)]

    def row_name(self, row: Distance, most: int | None = None) -> str:
        model = self.short_name(row.condition.model, most) if most else row.condition.model
        return model if row.persona == EVERY_PERSONA else self.speaker(model, row.persona)

    def row_link(self, row: Distance) -> Link:
        if row.persona == EVERY_PERSONA:
            return link_to(row.condition.model, self.results.cells_in(row.condition))
        return self.persona_link(row.condition, row.persona)

    def cells_over_wordings(self, shared: Condition, persona: str) -> list[Cell]:
        return [
            c for each in self.data.wordings[shared] for c in self.results.cells_of(each, persona)
        ]

    def ratings_are_unread(self, model: str, instrument: str) -> bool:
        """Then any likeness to people's shows nothing."""
        asked = Condition(model, instrument, likert.KEY, self.language, self.temperature, "")
        return any(check.passed is False for check in checks_on(asked, self.data.checks))

    def candidates(self) -> list[Candidate]:
        """The best first. A rank is among all the audit's models, whichever are in view."""
        every = self.results.under_arm(None).analysed(ranking, self.language, self.temperature)
        return [each for each in every if each.trial.model in self.models]

    def remedies(self) -> list[Remedy]:
        every = self.results.under_arm(None).analysed(remedies, self.language, self.temperature)
        return [each for each in every if each.after.model in self.models]

    def instrument_name(self, key: str) -> str:
        return self.instruments[key].title


def cells_link(result: Finding | Conclusion) -> Link:
    hypothesis = result.hypothesis
    return link_to(
        f"{result.condition.model}, {hypothesis.id}: {hypothesis.local_claim}", result.cells
    )


def digits_of(result: Finding | Conclusion) -> int:
    """Shares need a digit more than scale points do."""
    return 2 if result.condition.task == likert.KEY else 3


def estimate_of(result: Finding | Conclusion) -> str:
    return terms.signed(result.interval.estimate if result.interval else None, digits_of(result))


def verdict_entry(result: Finding | Conclusion, detail: str = "") -> Entry:
    text, marks = terms.verdict_text(result.verdict), terms.marks(result.caveats)
    return Entry(text, detail, result.verdict, marks, cells_link(result))
