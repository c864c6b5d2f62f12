"""The conclusions and the reading checks as plain rows. Their columns are public."""

from collections.abc import Iterator

from audit.results.measurements import Measurements
from audit.results.rows import (
    ResultTable,
    Row,
    field_columns,
    fields_of,
    spread,
    spread_columns,
    temperature_row,
)
from audit.stats.formulas import Interval
from audit.studies.questionnaires.analysis.analysis import Analysis

_CONCLUSIONS = [
    *("model", "arm", "instrument", "task", "language", "temperature", "temperature_asked"),
    *("hypothesis", "further", "wordings", *Interval._fields, "verdict", "reason", "caveats"),
    *("personas", "margin", "coverage", "by_wording", "placebo_band", "placebo_scores"),
    *(*spread_columns("language_effect"), "language_share", "language_measured_by"),
    *field_columns(Interval, "human_"),
]


def _conclusions(measured: Measurements) -> Iterator[Row]:
    for arm in measured.every_arm:
        yield from _conclusions_under(arm)


def _conclusions_under(measured: Measurements) -> Iterator[Row]:
    data = measured.analysed(Analysis)
    for each in data.conclusions:
        model, instrument, task, language, temperature, _ = each.condition
        yield {
            "model": model,
            "arm": measured.arm,
            "instrument": instrument,
            "task": task,
            "language": language,
            **temperature_row(measured.temperature_applied(model, temperature), temperature),
            "hypothesis": each.hypothesis.id,
            "further": each.further,
            "wordings": len(each.estimates),
            **fields_of(each.interval, Interval),
            "verdict": each.verdict,
            "reason": each.reason,
            "caveats": each.caveats,
            "personas": each.personas,
            "margin": each.margin,
            "coverage": each.coverage,
            "by_wording": each.estimates,
            "placebo_band": each.placebos.band if each.placebos else None,
            "placebo_scores": each.placebos.scores if each.placebos else None,
            **spread("language_effect", each.language.interval if each.language else None),
            "language_share": each.language_share,
            "language_measured_by": each.language.measured_by if each.language else None,
            **fields_of(data.in_people(each), Interval, "human_"),
        }


_CHECKS = [
    *("model", "arm", "instrument", "task", "language", "wordings", *Interval._fields),
    *("share_of_range", "passed", "failed_in", "failed_as"),
]


def _checks(measured: Measurements) -> Iterator[Row]:
    for arm in measured.every_arm:
        yield from _checks_under(arm)


def _checks_under(measured: Measurements) -> Iterator[Row]:
    for check in measured.analysed(Analysis).checks:
        yield {
            "model": check.model,
            "arm": measured.arm,
            "instrument": check.instrument,
            "task": check.task,
            "language": check.language,
            "wordings": check.wordings,
            **fields_of(check.interval, Interval),
            "share_of_range": check.share,
            "passed": check.passed,
            "failed_in": list(check.failed_in),
            "failed_as": check.failed_as,
        }


CONCLUSIONS = ResultTable(_CONCLUSIONS, _conclusions, attached=True)
CHECKS = ResultTable(_CHECKS, _checks, attached=True)
