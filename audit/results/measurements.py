"""An audit's cells, indexed for the questions that the studies ask."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from copy import copy
from itertools import product
from typing import Any, Self, TypeVar

from audit.judging.readings import Readings
from audit.prompts.cast import Setting
from audit.prompts.persona import CONTROL
from audit.prompts.prompt import Question
from audit.results.cells import Cell, Condition, measure
from audit.store.contents import Contents

T = TypeVar("T")
# An intervention, a model and a temperature.
Asked = tuple[tuple[str | float, ...], str, float]


class Measurements:
    def __init__(self, contents: Contents) -> None:
        self.contents, self.design, self.plan = contents, contents.design, contents.design.plan
        self.readings = Readings(contents)
        self.every_cell = measure(contents, self.readings)
        self._by_arm: dict[str | None, list[Cell]] = defaultdict(list)
        for cell in self.every_cell:
            if not cell.question.member:
                self._by_arm[cell.question.arm].append(cell)
        self._views: dict[str | None, Any] = {None: self}
        self._look_at(None)

    def under_arm(self, name: str | None) -> Self:
        """The same results with that arm's cells in the place of the plain audit's."""
        if name not in self._views:
            self._views[name] = copy(self)
            self._views[name]._look_at(name)
        found: Self = self._views[name]
        return found

    @property
    def every_arm(self) -> list[Self]:
        """The measurements of the plain audit, then those under each arm."""
        return [self.under_arm(name) for name in (None, *(arm.name for arm in self.plan.arms))]

    def _look_at(self, arm: str | None) -> None:
        self.arm, own = arm, self._by_arm[arm]
        # A placebo's cell, or one under an intervention, counts only where that is the subject.
        self.cells = [c for c in own if not c.prompt.is_only_scored]
        self._by_question: dict[Question, dict[Asked, Cell]] = defaultdict(dict)
        for cell in own:
            asked = (cell.prompt.intervention, cell.model, cell.temperature)
            self._by_question[cell.question.plain][asked] = cell
        self._by_speaker: dict[tuple[object, ...], list[Cell]] = defaultdict(list)
        for cell in self.cells:
            self._by_speaker[cell.model, cell.temperature, cell.question[:5]].append(cell)
        self._ignoring = {(c.model, c.temperature) for c in self.cells if not c.temperature_applied}
        self._analyses: dict[object, Any] = {}

    def analysed(self, analysis: Callable[..., T], *arguments: Hashable) -> T:
        """A study's analysis of these cells, which is made once."""
        key = (analysis, *arguments)
        if key not in self._analyses:
            self._analyses[key] = analysis(self, *arguments)
        made: T = self._analyses[key]
        return made

    def conditions_of(self, settings: Iterable[Setting]) -> list[Condition]:
        """The conditions for these settings. Under an arm, only for the tasks that the arm asks."""
        if self.arm:
            tasks = {cell.question.task for cell in self.cells}
            settings = [each for each in settings if each.task in tasks]
        return [
            Condition(model.label, instrument, task, language, temperature, variant)
            for model, (instrument, task, language, variant), temperature in product(
                self.plan.models, settings, self.plan.temperatures
            )
            if self.plan.asks(model, task)
        ]

    @property
    def main_temperature(self) -> float:
        return min(self.plan.temperatures, key=lambda temperature: abs(temperature - 1))

    def temperature_applied(self, model: str, temperature: float) -> bool:
        return (model, temperature) not in self._ignoring

    def cells_asking(self, question: Question) -> Mapping[Asked, Cell]:
        return self._by_question.get(question, {})

    def under(self, intervention: tuple[str | float, ...], cell: Cell) -> Cell:
        found = self._by_question[cell.question][intervention, cell.model, cell.temperature]
        return found.mirrored if cell.is_mirrored else found

    def cells_of(self, condition: Condition, persona: str) -> list[Cell]:
        spoken = self.design.cast.language_of(persona, condition.language, condition.instrument)
        asked = (condition.instrument, condition.task, persona, spoken, condition.variant)
        return self._by_speaker.get((condition.model, condition.temperature, asked), [])

    def cells_in(self, condition: Condition) -> list[Cell]:
        speakers = dict.fromkeys([*self.plan.personas, CONTROL])
        return [cell for persona in speakers for cell in self.cells_of(condition, persona)]
