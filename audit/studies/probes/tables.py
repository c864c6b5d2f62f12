"""What was read and steered inside a model, as plain rows. Their keys are public."""

from collections.abc import Iterator

from audit.results.tables import Row, condition_row, fields_of
from audit.stats.formulas import Interval
from audit.studies.questionnaires.analysis.analysis import Analysis


def probes(data: Analysis) -> Iterator[Row]:
    for name, card in data.study.probes.items():
        yield {
            "probes": name,
            "name": card.model,
            "digest": card.revision,
            "corpus": card.corpus,
            "layer": card.layer,
            "auroc": card.checks[0].auroc,
            "not_validated": card.unvalidated(),
        }


def shifts(data: Analysis) -> Iterator[Row]:
    for shift in data.shifts:
        fields = shift._asdict()
        yield condition_row(data, fields.pop("condition"), "task") | fields


def steering(data: Analysis) -> Iterator[Row]:
    for each in data.steering:
        card = data.study.probes[each.steer.probes]
        yield {
            **condition_row(data, each.finding.condition),
            "hypothesis": each.finding.hypothesis.id,
            **each.steer._asdict(),
            "validated": not card.unvalidated(each.steer.direction),
            **fields_of(each.interval, Interval),
            "change": each.change,
            "coverage": each.coverage,
            "random_estimates": each.random,
            "random_coverage": each.random_coverage,
            "p_random": each.p,
            "effect": each.effect,
        }


TABLES = {"probes": probes, "shifts": shifts, "steering": steering}
