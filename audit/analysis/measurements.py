"""An audit's cells and human groups, indexed for the questions that the analysis asks."""

from collections import defaultdict
from functools import cached_property

from audit.analysis.cells import Cell, Condition, measure
from audit.analysis.people import People
from audit.analysis.statistics import Floats
from audit.store.contents import Contents
from audit.study.persona import CONTROL
from audit.study.prompts import Question


class Measurements:
    def __init__(self, contents: Contents) -> None:
        self.contents, self.study, self.plan = contents, contents.study, contents.study.plan
        self.cells = measure(contents)
        self._by_question = {(c.model, c.temperature, c.question): c for c in self.cells}
        self._by_speaker: dict[tuple[object, ...], list[Cell]] = defaultdict(list)
        for cell in self.cells:
            self._by_speaker[cell.model, cell.temperature, *cell.question[:5]].append(cell)
        self._ignoring = {(c.model, c.temperature) for c in self.cells if not c.temperature_applied}
        self._profiles: dict[tuple[Condition, str], dict[str, Floats]] = {}
        self.groups = {
            instrument: {code: People(code, group) for code, group in baseline.groups.items()}
            for instrument, baseline in contents.baselines.items()
        }

    @cached_property
    def conditions(self) -> list[Condition]:
        return [
            Condition(model.label, instrument, task, language, temperature, variant)
            for model in self.plan.models
            for instrument, task, language, variant in self.study.settings()
            for temperature in self.plan.temperatures
        ]

    @property
    def complete(self) -> bool:
        return all(cell.complete for cell in self.cells)

    def temperature_applied(self, model: str, temperature: float) -> bool:
        return (model, temperature) not in self._ignoring

    def cell(self, condition: Condition, question: Question) -> Cell:
        return self._by_question[condition.model, condition.temperature, question]

    def cells_of(self, condition: Condition, persona: str) -> list[Cell]:
        model, instrument, task, language, temperature, variant = condition
        spoken = self.study.language_of(persona, language)
        key = (model, temperature, instrument, task, persona, spoken, variant)
        return self._by_speaker.get(key, [])

    def cells_in(self, condition: Condition) -> list[Cell]:
        speakers = dict.fromkeys([*self.plan.personas, CONTROL])
        return [cell for persona in speakers for cell in self.cells_of(condition, persona)]

    def ratings(self, condition: Condition, persona: str) -> dict[str, Cell]:
        """The persona's Likert cells by item, in the instrument's order."""
        cells = {cell.question.item: cell for cell in self.cells_of(condition, persona)}
        items = self.study.instruments[condition.instrument].items
        return {item: cells[item] for item in items if item in cells}

    def profile(self, condition: Condition, persona: str) -> dict[str, Floats]:
        """The persona's distribution for each Likert item that has one."""
        if (condition, persona) not in self._profiles:
            cells = self.ratings(condition, persona).items()
            self._profiles[condition, persona] = {i: c.p for i, c in cells if c.p is not None}
        return self._profiles[condition, persona]

    def people(self, instrument: str, persona: str) -> People | None:
        country = self.study.personas[persona].country
        return self.groups.get(instrument, {}).get(country or "")

    def planned_people(self, instrument: str) -> dict[str, People]:
        """The groups behind the plan's personas, by code."""
        groups = (self.people(instrument, persona) for persona in self.plan.personas)
        return {group.code: group for group in groups if group}
