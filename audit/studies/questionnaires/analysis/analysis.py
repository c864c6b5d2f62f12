"""All that follows from the questionnaires' answers, each part worked out when first asked for."""

from functools import cached_property

from audit.studies.questionnaires.analysis import ablations
from audit.studies.questionnaires.analysis.answers import Answers
from audit.studies.questionnaires.analysis.distances import Distance, measure_distances
from audit.studies.questionnaires.analysis.findings import (
    Finding,
    HumanFinding,
    Omission,
    find,
    find_in_people,
)
from audit.studies.questionnaires.analysis.habits import Habit, find_habits
from audit.studies.questionnaires.analysis.homogeneity import Likeness, measure_likeness
from audit.studies.questionnaires.analysis.specificity import Specificity, measure_specificity
from audit.tasks import likert


class Analysis(Answers):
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

    def in_people(self, finding: Finding) -> HumanFinding | None:
        """People's own estimate, where it is in the finding's units."""
        key = (finding.condition.instrument, finding.hypothesis.id)
        return self.human_findings.get(key) if finding.condition.task == likert.KEY else None

    @cached_property
    def distances(self) -> list[Distance]:
        return list(measure_distances(self))

    @cached_property
    def specificity(self) -> list[Specificity]:
        return list(measure_specificity(self))

    @cached_property
    def likeness(self) -> list[Likeness]:
        return list(measure_likeness(self))

    @cached_property
    def habits(self) -> list[Habit]:
        return list(find_habits(self))

    @cached_property
    def levels(self) -> list[ablations.Level]:
        return list(ablations.levels(self.distances))
