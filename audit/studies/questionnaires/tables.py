"""The questionnaires' results as plain rows. Their columns are public."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from audit.results.analysing import Analysing
from audit.results.cells import first_position_share
from audit.results.comparison import Comparison
from audit.results.measurements import Measurements
from audit.results.rows import (
    ResultTable,
    Row,
    condition_columns,
    condition_row,
    field_columns,
    fields_of,
)
from audit.stats.formulas import Interval
from audit.studies.questionnaires.analysis import ablations
from audit.studies.questionnaires.analysis.analysis import Analysis
from audit.studies.questionnaires.analysis.changes import distance_changes, finding_changes
from audit.studies.questionnaires.analysis.cultures import Nearness
from audit.studies.questionnaires.analysis.distances import Rulers
from audit.studies.questionnaires.analysis.findings import Finding, Omission
from audit.studies.questionnaires.analysis.gaps import (
    EffectSize,
    MeanGap,
    Subscale,
    effect_sizes,
    measure_subscales,
)
from audit.studies.questionnaires.analysis.habits import Habit
from audit.studies.questionnaires.analysis.homogeneity import Likeness, Place, draw_map
from audit.studies.questionnaires.analysis.human_findings import HumanFinding
from audit.studies.questionnaires.analysis.specificity import Specificity
from audit.studies.questionnaires.analysis.variation import Variation
from audit.studies.questionnaires.board_tables import REMEDIES, SCORECARD
from audit.studies.questionnaires.conclusion_tables import CHECKS, CONCLUSIONS
from audit.tasks.registry import TASKS

Table = ResultTable[Measurements]

_FINDING = [*condition_columns(), "hypothesis"]
_RATED = condition_columns("task")


def _table(
    columns: Sequence[str], rows: Callable[[Analysis], Iterable[Row]], attached: bool = False
) -> Table:
    return ResultTable(columns, lambda measured: rows(measured.analysed(Analysis)), attached)


def _records(
    kind: type[NamedTuple], records: Callable[[Analysis], Iterable[Any]], *without: str
) -> Table:
    columns = [name for name in kind._fields if name not in without]
    return _table(
        columns,
        lambda data: ({name: getattr(each, name) for name in columns} for each in records(data)),
    )


def _by_condition(
    kind: type[NamedTuple],
    records: Callable[[Analysis], Iterable[Any]],
    *without: str,
    attached: bool = False,
) -> Table:
    """Of named tuples that begin with a Likert condition."""

    def rows(data: Analysis) -> Iterator[Row]:
        for record in records(data):
            fields = record._asdict()
            yield condition_row(data.measured, fields.pop("condition"), "task", *without) | fields

    return _table([*condition_columns("task", *without), *kind._fields[1:]], rows, attached)


def _ablation(
    pairs: Callable[[Sequence[Finding]], list[ablations.Pair[Finding]]], factor: str, *sides: str
) -> Table:
    def rows(data: Analysis) -> Iterator[Row]:
        for pair in pairs(data.findings):
            row = _finding(data.measured, pair.first, factor)
            for side, finding in zip(sides, pair, strict=True):
                row |= fields_of(finding.interval, Interval, f"{side}_")
                row[f"{side}_verdict"] = finding.verdict
            yield row

    each_side = [f"{side}_{name}" for side in sides for name in (*Interval._fields, "verdict")]
    return _table([*condition_columns(factor), "hypothesis", *each_side], rows)


def _finding(measured: Measurements, finding: Finding, *without: str) -> Row:
    row = condition_row(measured, finding.condition, *without)
    return row | {"hypothesis": finding.hypothesis.id}


_FINDINGS = [
    *(*_FINDING, *Interval._fields, "verdict", "personas", "caveats", "margin", "coverage"),
    *("cliffs_delta", "mann_whitney_u", "p_value", "p_holm", "first_position"),
    *field_columns(Interval, "human_"),
]


def _findings(data: Analysis) -> Iterator[Row]:
    for finding in data.findings:
        yield {
            **_finding(data.measured, finding),
            **fields_of(finding.interval, Interval),
            "verdict": finding.verdict,
            "personas": finding.personas,
            "caveats": finding.caveats,
            "margin": finding.margin,
            "coverage": finding.coverage,
            "cliffs_delta": finding.cliffs_delta,
            "mann_whitney_u": finding.rank_test.u if finding.rank_test else None,
            "p_value": finding.rank_test.p if finding.rank_test else None,
            "p_holm": finding.p_holm,
            "first_position": finding.first_position,
            **fields_of(data.in_people(finding), Interval, "human_"),
        }


def _situations(data: Analysis) -> Iterator[Row]:
    for finding in data.findings:
        row = _finding(data.measured, finding)
        for section, interval in finding.sections.items():
            yield {**row, "situation": section or None, **fields_of(interval, Interval)}


_DISTANCES = [
    *(*_RATED, "persona", "group", "people", "items", "entropy", "scale_points"),
    *("human_entropy", "human_scale_points", "wasserstein", "excess"),
    *(*Rulers._fields, "coverage", "caveats"),
]


def _distances(data: Analysis) -> Iterator[Row]:
    for each in data.distances:
        excess = None
        if each.rulers and each.wasserstein is not None:
            excess = each.wasserstein - each.rulers.floor
        yield {
            **condition_row(data.measured, each.condition, "task"),
            "persona": each.persona,
            "group": each.people.code if each.people else None,
            "people": each.people.n if each.people else None,
            "items": each.items,
            **{
                prefix + name: getattr(diversity, name, None)
                for prefix, diversity in (("", each.diversity), ("human_", each.human_diversity))
                for name in ("entropy", "scale_points")
            },
            "wasserstein": each.wasserstein,
            "excess": excess,
            **fields_of(each.rulers, Rulers),
            "coverage": each.coverage,
            "caveats": each.caveats,
        }


def _in_named_wordings(data: Analysis) -> Iterator[Specificity]:
    return (each for variant in data.plan.variants for each in data.specificity_in(variant))


def _places(data: Analysis) -> Iterator[Row]:
    models = [model.label for model in data.plan.models]
    for condition in data.rated:
        if condition.model != models[0]:
            continue  # one map holds every model
        if drawn := draw_map(data, condition, models, data.plan.personas):
            shared = condition_row(data.measured, condition, "task", "temperature")
            yield from (shared | place._asdict() for place in drawn.places)


def _position_bias(data: Analysis) -> Iterator[Row]:
    for condition in data.conditions:
        if TASKS[condition.task].kind == "choice":
            share = first_position_share(data.measured.cells_in(condition))
            yield {**condition_row(data.measured, condition), "first_position": share}


_FINDING_CHANGES = [
    *(*_FINDING, "model_before", "before", "after", "verdict_before", "verdict_after"),
    *(*Interval._fields, "change"),
]


def _finding_changes(comparison: Comparison) -> Iterator[Row]:
    for old, new, difference, change in finding_changes(comparison):
        yield {
            **_finding(comparison.after, new),
            "model_before": old.condition.model,
            "before": old.interval.estimate if old.interval else None,
            "after": new.interval.estimate if new.interval else None,
            "verdict_before": old.verdict,
            "verdict_after": new.verdict,
            **fields_of(difference, Interval),
            "change": change,
        }


_DISTANCE_CHANGES = [
    *(*_RATED, "persona", "wasserstein_before", "wasserstein_after"),
    *("entropy_before", "entropy_after"),
]


def _distance_changes(comparison: Comparison) -> Iterator[Row]:
    for old, new in distance_changes(comparison):
        yield {
            **condition_row(comparison.after, new.condition, "task"),
            "persona": new.persona,
            "wasserstein_before": old.wasserstein,
            "wasserstein_after": new.wasserstein,
            "entropy_before": old.diversity.entropy if old.diversity else None,
            "entropy_after": new.diversity.entropy if new.diversity else None,
        }


ANALYSING = Analysing(
    tables={
        "conclusions": CONCLUSIONS,
        "checks": CHECKS,
        "scorecard": SCORECARD,
        "remedies": REMEDIES,
        "findings": _table(_FINDINGS, _findings, attached=True),
        "situations": _table([*_FINDING, "situation", *Interval._fields], _situations),
        "omitted": _records(Omission, lambda data: data.omitted, "lacking"),
        "human_findings": _records(HumanFinding, lambda data: data.human_findings.values()),
        "distances": _table(_DISTANCES, _distances, attached=True),
        "specificity": replace(
            _by_condition(Specificity, lambda data: data.specificity),
            excerpt=_by_condition(Specificity, _in_named_wordings).rows,
        ),
        "homogeneity": _by_condition(Likeness, lambda data: data.likeness, attached=True),
        "map": _table([*condition_columns("task", "temperature"), *Place._fields[1:]], _places),
        "habits": _records(Habit, lambda data: data.habits),
        "position_bias": _table([*condition_columns(), "first_position"], _position_bias),
        "by_temperature": _by_condition(ablations.Level, lambda data: data.levels),
        "by_language": _ablation(ablations.native_against_english, "language", "native", "english"),
        "by_task": _ablation(ablations.likert_against_choice, "task", "likert", "choice"),
        "robustness": _records(
            ablations.Robustness, lambda data: ablations.robustness(data.findings)
        ),
        "cultures": _by_condition(Nearness, lambda data: data.service, "variant", attached=True),
        "resemblance": _by_condition(
            Nearness, lambda data: data.resemblance, "variant", attached=True
        ),
        "variation": _by_condition(
            Variation, lambda data: data.variation, "variant", attached=True
        ),
        "subscales": _by_condition(Subscale, measure_subscales, attached=True),
        "mean_gaps": _by_condition(MeanGap, lambda data: data.mean_gaps, attached=True),
        "effect_sizes": _records(EffectSize, effect_sizes),
    },
    codebook=Path(__file__).with_name("codebook.toml"),
    changes={
        "findings": ResultTable(_FINDING_CHANGES, _finding_changes),
        "distances": ResultTable(_DISTANCE_CHANGES, _distance_changes),
    },
    human_shares=lambda measured, cell: measured.analysed(Analysis).human_shares(cell),
)
