"""What was read and steered inside a model, as plain rows. Their columns are public."""

from collections.abc import Iterator
from pathlib import Path

from audit.results.analysing import Analysing
from audit.results.cells import Cell
from audit.results.measurements import Measurements
from audit.results.rows import ResultTable, Row, condition_columns, condition_row, fields_of
from audit.stats.formulas import Interval
from audit.studies.probes.analysis.analysis import ProbeAnalysis
from audit.studies.probes.analysis.shifts import Shift
from audit.studies.probes.card import Steer, steer_of

_PROBES = ["probes", "name", "digest", "corpus", "layer", "auroc", "not_validated"]


def _probes(measured: Measurements) -> Iterator[Row]:
    for name, card in measured.analysed(ProbeAnalysis).cards.items():
        yield {
            "probes": name,
            "name": card.model,
            "digest": card.revision,
            "corpus": card.corpus,
            "layer": card.layer,
            "auroc": card.checks[0].auroc,
            "not_validated": card.unvalidated(),
        }


def _shifts(measured: Measurements) -> Iterator[Row]:
    for shift in measured.analysed(ProbeAnalysis).shifts:
        fields = shift._asdict()
        yield condition_row(measured, fields.pop("condition"), "task") | fields


_STEERING = [
    *(*condition_columns(), "hypothesis", *Steer._fields, "validated", *Interval._fields),
    *("change", "coverage", "random_estimates", "random_coverage", "p_random", "effect"),
]


def _steering(measured: Measurements) -> Iterator[Row]:
    data = measured.analysed(ProbeAnalysis)
    for each in data.steering:
        yield {
            **condition_row(measured, each.finding.condition),
            "hypothesis": each.finding.hypothesis.id,
            **each.steer._asdict(),
            "validated": not data.cards[each.steer.probes].unvalidated(each.steer.direction),
            **fields_of(each.interval, Interval),
            "change": each.change,
            "coverage": each.coverage,
            "random_estimates": each.random,
            "random_coverage": each.random_coverage,
            "p_random": each.p,
            "effect": each.effect,
        }


def _steer(cell: Cell) -> Row | None:
    steer = steer_of(cell.prompt)
    return steer._asdict() if steer else None


ANALYSING = Analysing(
    tables={
        "probes": ResultTable(_PROBES, _probes),
        "shifts": ResultTable([*condition_columns("task"), *Shift._fields[1:]], _shifts),
        "steering": ResultTable(_STEERING, _steering, attached=True),
    },
    codebook=Path(__file__).with_name("codebook.toml"),
    cell_columns={"steering": _steer},
    missing=lambda measured: measured.analysed(ProbeAnalysis).missing(),
)
