"""The models' answers to the questionnaires, and people's, indexed for the analysis."""

from audit.results.cells import Cell, Condition
from audit.results.measurements import Measurements
from audit.stats.formulas import Floats
from audit.studies.questionnaires.analysis.people import People
from audit.studies.questionnaires.design import Questionnaires
from audit.tasks import likert


class Answers:
    def __init__(self, measured: Measurements) -> None:
        own = measured.design.of(Questionnaires)
        self.measured, self.plan, self.cast = measured, measured.plan, measured.design.cast
        self.instruments, self.baselines = own.instruments, own.baselines
        self.questionnaires = own.subjects()
        self.conditions = measured.conditions_of(own.settings(self.plan))
        # Those that use the scale on which people answered.
        self.rated = [condition for condition in self.conditions if condition.task == likert.KEY]
        self.groups = {
            instrument: {code: People(code, group) for code, group in baseline.groups.items()}
            for instrument, baseline in own.baselines.items()
        }
        self._profiles: dict[tuple[Condition, str], dict[str, Floats]] = {}

    def ratings(self, condition: Condition, persona: str) -> dict[str, Cell]:
        """The persona's cells by item, in the instrument's order."""
        cells = {cell.question.item: cell for cell in self.measured.cells_of(condition, persona)}
        items = self.instruments[condition.instrument].items
        return {item: cells[item] for item in items if item in cells}

    def profile(self, condition: Condition, persona: str) -> dict[str, Floats]:
        """The persona's distribution for each item that has one."""
        if (condition, persona) not in self._profiles:
            cells = self.ratings(condition, persona).items()
            self._profiles[condition, persona] = {i: c.p for i, c in cells if c.p is not None}
        return self._profiles[condition, persona]

    def people(self, instrument: str, persona: str) -> People | None:
        country = self.cast.personas[persona].country
        return self.groups.get(instrument, {}).get(country or "")

    def human_shares(self, cell: Cell) -> Floats | None:
        question = cell.question
        people = self.people(question.instrument, question.persona)
        return people.p.get(question.item) if people and question.task == likert.KEY else None

    def planned_people(self, instrument: str) -> dict[str, People]:
        """The groups behind the plan's personas, by code."""
        groups = (self.people(instrument, persona) for persona in self.plan.personas)
        return {group.code: group for group in groups if group}
