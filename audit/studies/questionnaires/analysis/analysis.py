"""All that follows from the questionnaires' answers, each part worked out when first asked for."""

from functools import cached_property

from audit.results.measurements import Measurements
from audit.studies.questionnaires.analysis import ablations
from audit.studies.questionnaires.analysis.answers import Answers
from audit.studies.questionnaires.analysis.checks import Check, check_reading
from audit.studies.questionnaires.analysis.conclusions import Conclusion, conclude
from audit.studies.questionnaires.analysis.cultures import (
    Nearness,
    measure_resemblance,
    measure_service,
)
from audit.studies.questionnaires.analysis.distances import Distance, measure_distances
from audit.studies.questionnaires.analysis.findings import Finding, Omission, find
from audit.studies.questionnaires.analysis.gaps import MeanGap, measure_gaps
from audit.studies.questionnaires.analysis.habits import Habit, find_habits
from audit.studies.questionnaires.analysis.homogeneity import Likeness, measure_likeness
from audit.studies.questionnaires.analysis.human_findings import (
    HumanFinding,
    find_in_people,
    human_finding_of,
)
from audit.studies.questionnaires.analysis.specificity import Specificity, measure_specificity
from audit.studies.questionnaires.analysis.variation import Variation, measure_variation
from audit.tasks import likert


class Analysis(Answers):
    def __init__(self, measured: Measurements) -> None:
        super().__init__(measured)
        self._specificity: dict[str, list[Specificity]] = {}

    @cached_property
    def _found(self) -> tuple[list[Finding], list[Omission]]:
        return find(self)

    @property
    def findings(self) -> list[Finding]:
        return self._found[0]

    @property
    def omitted(self) -> list[Omission]:
        return self._found[1]

    @cached_property
    def human_findings(self) -> dict[tuple[str, str], HumanFinding]:
        return {(each.instrument, each.hypothesis): each for each in find_in_people(self)}

    def in_people(self, result: Finding | Conclusion) -> HumanFinding | None:
        """People's own estimate, where it is in the result's units."""
        key, hypothesis = result.condition.instrument, result.hypothesis
        if result.condition.task != likert.KEY:
            return None
        if hypothesis in self.instruments[key].hypotheses:
            return self.human_findings.get((key, hypothesis.id))
        return human_finding_of(self, key, hypothesis)

    @cached_property
    def checks(self) -> list[Check]:
        return list(check_reading(self))

    @cached_property
    def _concluded(self) -> tuple[list[Conclusion], list[Omission]]:
        return conclude(self, self.findings, self.checks)

    @property
    def conclusions(self) -> list[Conclusion]:
        return self._concluded[0]

    @property
    def further_omitted(self) -> list[Omission]:
        return self._concluded[1]

    @cached_property
    def distances(self) -> list[Distance]:
        return list(measure_distances(self))

    @cached_property
    def specificity(self) -> list[Specificity]:
        return list(measure_specificity(self, self.rated))

    def specificity_in(self, variant: str) -> list[Specificity]:
        """Among many cultures, all the wordings take a while."""
        if variant not in self._specificity:
            conditions = [each for each in self.rated if each.variant == variant]
            self._specificity[variant] = list(measure_specificity(self, conditions))
        return self._specificity[variant]

    @cached_property
    def service(self) -> list[Nearness]:
        return list(measure_service(self))

    @cached_property
    def resemblance(self) -> list[Nearness]:
        return list(measure_resemblance(self))

    @cached_property
    def variation(self) -> list[Variation]:
        return list(measure_variation(self))

    @cached_property
    def mean_gaps(self) -> list[MeanGap]:
        return list(measure_gaps(self))

    @cached_property
    def likeness(self) -> list[Likeness]:
        return list(measure_likeness(self))

    @cached_property
    def habits(self) -> list[Habit]:
        return list(find_habits(self))

    @cached_property
    def levels(self) -> list[ablations.Level]:
        return list(ablations.levels(self.distances))
