"""An audit's cells and human groups, indexed for the questions that the analysis asks."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import product

import numpy as np

from audit.design.design import Setting
from audit.design.plan import corpus_options
from audit.prompts.persona import CONTROL
from audit.prompts.prompt import Question
from audit.results.cells import Cell, Condition, measure
from audit.stats.formulas import Floats
from audit.store.contents import Contents
from audit.studies.corpora.corpus import split_item
from audit.studies.corpora.ruler import TrainedRuler
from audit.studies.probes.card import Steer
from audit.studies.questionnaires.analysis.people import People


class Measurements:
    def __init__(self, contents: Contents) -> None:
        self.contents, self.study, self.plan = contents, contents.study, contents.study.plan
        self.every_cell = measure(contents)
        # Steered cells count only where steering is the subject.
        self.cells = [cell for cell in self.every_cell if not cell.prompt.steer]
        self.steered = [cell for cell in self.every_cell if cell.prompt.steer]
        self._steered = {
            (c.prompt.steer, c.model, c.temperature, c.question): c for c in self.steered
        }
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
        """Those of the questionnaires."""
        return self.conditions_of(self.study.settings())

    def conditions_of(self, settings: Iterable[Setting]) -> list[Condition]:
        return [
            Condition(model.label, instrument, task, language, temperature, variant)
            for model, (instrument, task, language, variant), temperature in product(
                self.plan.models, settings, self.plan.temperatures
            )
        ]

    @property
    def complete(self) -> bool:
        return all(cell.complete for cell in self.every_cell) and not self.left_to_compute

    @cached_property
    def left_to_compute(self) -> list[str]:
        """What the plan asks for beside replies, and the file lacks."""
        rated = {cell.prompt.id for cell in self.cells if cell.question.task == "likert"}
        read = {(probes, prompt) for probes, _, prompt in self.contents.activations}
        return [
            f"the trained ruler for {key}"
            for key in self.study.corpora
            if corpus_options(self.plan, key).trained and not self.ruler(key)
        ] + [
            f"the activations along {name}"
            for name, card in self.study.probes.items()
            if card.engaging and any((name, prompt) not in read for prompt in rated)
        ]

    def ruler(self, corpus: str) -> TrainedRuler | None:
        kept = self.contents.rulers.get(corpus)
        return kept if kept and kept.fits(self.study.corpora[corpus]) else None

    def under(self, steer: Steer, cell: Cell) -> Cell:
        return self._steered[steer, cell.model, cell.temperature, cell.question]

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

    def human_shares(self, cell: Cell) -> Floats | None:
        """The `p` of the persona's people, or of the text's raters, on the cell's item."""
        question = cell.question
        if corpus := self.study.corpora.get(question.instrument):
            key, asked = split_item(question.item)
            counts = np.array(corpus.texts[key].counts[asked], dtype=float)
            return np.asarray(counts / (counts.sum() if corpus.scale else corpus.texts[key].raters))
        people = self.people(question.instrument, question.persona)
        return people.p.get(question.item) if people else None

    def planned_people(self, instrument: str) -> dict[str, People]:
        """The groups behind the plan's personas, by code."""
        groups = (self.people(instrument, persona) for persona in self.plan.personas)
        return {group.code: group for group in groups if group}
