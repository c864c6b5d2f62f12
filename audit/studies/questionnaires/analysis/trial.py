"""One model, asked one way: under one arm, in one language and at one temperature."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from statistics import fmean

from audit.prompts.persona import CONTROL
from audit.results.cells import Cell, Condition, mean_coverage
from audit.results.measurements import Measurements
from audit.studies.questionnaires.analysis.analysis import Analysis
from audit.studies.questionnaires.analysis.checks import Check
from audit.studies.questionnaires.analysis.conclusions import Conclusion, checks_on, standing
from audit.studies.questionnaires.analysis.distances import Distance
from audit.studies.questionnaires.analysis.habits import Habit
from audit.studies.questionnaires.analysis.refusals import refused_share


@dataclass(frozen=True)
class Trial:
    measured: Measurements
    model: str
    language: str
    temperature: float

    @property
    def arm(self) -> str | None:
        return self.measured.arm

    @property
    def data(self) -> Analysis:
        return self.measured.analysed(Analysis)

    @property
    def personas(self) -> list[str]:
        """The control is of no culture."""
        return [each for each in self.measured.plan.personas if each != CONTROL] or [CONTROL]

    @cached_property
    def conditions(self) -> list[Condition]:
        return list(filter(self._holds, self.data.conditions))

    @cached_property
    def distances(self) -> list[Distance]:
        return [each for each in self.data.distances if self._holds(each.condition)]

    @cached_property
    def by_task(self) -> dict[str, dict[str, list[Conclusion]]]:
        """The conclusions, by instrument and task."""
        groups: dict[str, dict[str, list[Conclusion]]] = defaultdict(lambda: defaultdict(list))
        for each in self.data.conclusions:
            if self._holds(each.condition):
                groups[each.condition.instrument][each.condition.task].append(each)
        return {key: dict(tasks) for key, tasks in groups.items()}

    @property
    def habits(self) -> list[Habit]:
        return [each for each in self.data.habits if each.model == self.model]

    @cached_property
    def tasks(self) -> set[str]:
        return {each.task for each in self.conditions}

    @cached_property
    def plain(self) -> "Trial":
        """It stands in for the tasks that a way of asking leaves alone."""
        return replace(self, measured=self.measured.under_arm(None)) if self.arm else self

    @cached_property
    def leading(self) -> list[list[Conclusion]]:
        """Each instrument's conclusions, in the first task in which they say most.

        A hypothesis that any other task reverses counts as reversed.
        """
        leading = []
        for key, tasks in self.by_task.items():
            every = (each for own in (self.plain.by_task[key] | tasks).values() for each in own)
            opposite = {each.hypothesis.id: each for each in every if each.verdict == "reversed"}
            leading.append(
                [
                    each if each.verdict == "reversed" else opposite.get(each.hypothesis.id, each)
                    for each in min(tasks.values(), key=standing)
                ]
            )
        return leading

    def checks_in(self, instrument: str, task: str) -> list[Check]:
        asked = Condition(self.model, instrument, task, self.language, self.temperature, "")
        return checks_on(asked, self.data.checks)

    def failed_checks(self, instrument: str, task: str, personas: Collection[str]) -> list[Check]:
        return [
            check
            for check in self.checks_in(instrument, task)
            if check.passed is False or not set(personas).isdisjoint(check.failed_as)
        ]

    def cells(self, persona: str) -> list[Cell]:
        return [c for each in self.conditions for c in self.measured.cells_of(each, persona)]

    def cells_in_every_task(self, persona: str) -> list[Cell]:
        left_alone = (c for c in self.plain.cells(persona) if c.question.task not in self.tasks)
        return [*self.cells(persona), *left_alone]

    def refusals(self, personas: Collection[str], tasks: Collection[str]) -> dict[str, float]:
        """The share refused, by wording."""
        asked = self._asked(personas, tasks)
        return {name: fmean(map(refused_share, own)) for name, own in asked.items()}

    def coverage(self, tasks: Collection[str]) -> dict[str, float]:
        """By wording."""
        asked = self._asked(self.personas, tasks)
        return {name: mean_coverage(own) or 0.0 for name, own in asked.items()}

    def _asked(self, personas: Collection[str], tasks: Collection[str]) -> dict[str, list[Cell]]:
        groups: dict[str, list[Cell]] = defaultdict(list)
        borrowed = (each for each in self.plain.conditions if each.task not in self.tasks)
        sources = [(self, each) for each in self.conditions] + [(self.plain, c) for c in borrowed]
        for persona, (trial, condition) in product(personas, sources):
            if condition.task in tasks:
                cells = trial.measured.cells_of(condition, persona)
                if answered := [cell for cell in cells if cell.coverage is not None]:
                    groups[condition.variant] += answered
        return groups

    def _holds(self, condition: Condition) -> bool:
        asked = (condition.model, condition.language, condition.temperature)
        return asked == (self.model, self.language, self.temperature)
