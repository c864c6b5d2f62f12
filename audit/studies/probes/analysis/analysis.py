"""All that follows from looking inside, each part worked out when first asked for."""

from collections.abc import Iterator
from functools import cached_property

from audit.design.wordings import is_named
from audit.i18n import tr
from audit.results.measurements import Measurements
from audit.studies.probes.activations import activations_in
from audit.studies.probes.analysis.effects import Steered, measure_steering, standing_out
from audit.studies.probes.analysis.repairs import Repair, by_direction, measure_repairs
from audit.studies.probes.analysis.shifts import Shift, measure_shifts
from audit.studies.probes.design import ProbeCards, probes_read_in
from audit.studies.questionnaires import (
    Analysis,
    Finding,
    conclusions_of,
    failed_checks,
    findings_of,
)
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
    def valid_steering(self) -> list[Steered]:
        """Steering's effect on every valid result, including the additional published patterns."""
        every = conclusions_of(self.answers)
        further = [finding for own in every if own.further for finding in own.findings]
        rows = (*self.steering, *measure_steering(self.measured, further, self.activations))
        return [row for row in rows if self.is_valid(row.finding)]

    def stands_out(self, row: Steered) -> bool:
        """Whether its change exceeds all that random directions did to any pattern of its model."""
        return any(row is clear for clear in self._standing_out)

    @cached_property
    def _standing_out(self) -> list[Steered]:
        invalid = [row for row in self.steering if not self.is_valid(row.finding)]
        groups = (*by_direction(self.valid_steering), *by_direction(invalid))
        return [row for rows in groups for row in standing_out(rows)]

    def is_valid(self, finding: Finding) -> bool:
        """Whether the model passed the attention check without steering, and any judge its own."""
        failed = failed_checks(self.answers, finding.condition, finding.personas)
        return not (failed or any(cell.failed_judge for cell in finding.cells))

    @cached_property
    def repairs(self) -> list[Repair]:
        return list(measure_repairs(self.answers, self.valid_steering))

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
            if (
                name in probes_read_in(self.measured.plan)
                and card.engaging
                and rated.difference(*own)
            ):
                yield tr("the activations along {name}", name=name)
