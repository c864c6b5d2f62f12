"""All that follows from looking inside, each part worked out when first asked for."""

from collections.abc import Iterator
from functools import cached_property

from audit.design.wordings import is_named
from audit.i18n import tr
from audit.results.measurements import Measurements
from audit.studies.probes.activations import activations_in
from audit.studies.probes.analysis.effects import Steered, measure_steering
from audit.studies.probes.analysis.repairs import Repair, measure_repairs
from audit.studies.probes.analysis.shifts import Shift, measure_shifts
from audit.studies.probes.design import ProbeCards
from audit.studies.questionnaires import Analysis, findings_of
from audit.tasks import likert


class ProbeAnalysis:
    def __init__(self, measured: Measurements) -> None:
        self.measured, self.answers = measured, measured.analysed(Analysis)
        self.cards = measured.design.of(ProbeCards).cards
        self.activations = activations_in(measured.contents)

    @cached_property
    def steering(self) -> list[Steered]:
        return list(measure_steering(self.measured, findings_of(self.answers), self.activations))

    @cached_property
    def repairs(self) -> list[Repair]:
        return list(measure_repairs(self.answers, self.steering))

    @cached_property
    def shifts(self) -> list[Shift]:
        return list(measure_shifts(self.answers, self.activations))

    def missing(self) -> Iterator[str]:
        rated = {
            cell.prompt.id
            for cell in self.measured.cells
            if cell.question.task == likert.KEY and is_named(self.measured.plan, cell.question)
        }
        for name, card in self.cards.items():
            own = [
                by_prompt for (probes, _), by_prompt in self.activations.items() if probes == name
            ]
            if card.engaging and rated.difference(*own):
                yield tr("the activations along {name}", name=name)
