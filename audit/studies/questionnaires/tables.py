"""The analysis as plain rows. The JSON, the pandas tables and the workbook are all made of these.

Their keys are public: add to them, but never rename or remove one. What is unknown is None.
"""

from collections.abc import Callable, Iterator
from typing import Any

from audit.results.cells import Cell, first_position_share
from audit.results.tables import Row, condition_row, fields_of, temperature_row
from audit.stats.formulas import Interval
from audit.store.contents import read_replies
from audit.studies.corpora import tables as corpus_records
from audit.studies.probes import tables as probe_records
from audit.studies.questionnaires.analysis import ablations
from audit.studies.questionnaires.analysis.analysis import Analysis
from audit.studies.questionnaires.analysis.comparison import Comparison
from audit.studies.questionnaires.analysis.distances import Rulers, cell_distance, cell_divergence
from audit.studies.questionnaires.analysis.findings import Finding
from audit.studies.questionnaires.analysis.homogeneity import draw_map
from audit.tasks.reading.options import StudyReader
from audit.tasks.reading.outcome import Reading

JSON_FORMAT = 1


def _cell_identity(cell: Cell) -> Row:
    question = cell.question._asdict()
    order = question.pop("order")
    return {
        "kind": cell.prompt.kind,
        "order": list(order) if order else None,
        "model": cell.model,
        **question,
        **temperature_row(cell.temperature_applied, cell.temperature),
    }


def _steering(cell: Cell) -> Row:
    return {"steering": cell.prompt.steer._asdict() if cell.prompt.steer else None}


def cells(data: Analysis) -> Iterator[Row]:
    for cell in data.every_cell:
        bits = cell.entropy
        yield {
            "id": cell.id,
            **_cell_identity(cell),
            **_steering(cell),
            "method": cell.method,
            "options": list(cell.prompt.options),
            "p": None if cell.p is None else cell.p.tolist(),
            "outcomes": cell.outcomes,
            "coverage": cell.coverage,
            "mean": None if cell.question.order else cell.mean,
            "entropy": bits,
            "scale_points": None if bits is None else 2**bits,
            "wasserstein": cell_distance(data, cell),
            "unseen_bound": cell.tail if cell.method == "exact" and cell.p is not None else None,
            "caveats": cell.caveats,
            "jensen_shannon": cell_divergence(data, cell),
        }


def _finding(data: Analysis, finding: Finding) -> Row:
    return {**condition_row(data, finding.condition), "hypothesis": finding.hypothesis.id}


def findings(data: Analysis) -> Iterator[Row]:
    for finding in data.findings:
        yield {
            **_finding(data, finding),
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


def situations(data: Analysis) -> Iterator[Row]:
    for finding in data.findings:
        for section, interval in finding.sections.items():
            yield {**_finding(data, finding), "situation": section, **fields_of(interval, Interval)}


def distances(data: Analysis) -> Iterator[Row]:
    for each in data.distances:
        excess = None
        if each.rulers and each.wasserstein is not None:
            excess = each.wasserstein - each.rulers.floor
        yield {
            **condition_row(data, each.condition, "task"),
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


def _by_condition(data: Analysis, rows: Any) -> Iterator[Row]:
    """Named tuples that begin with a Likert condition."""
    for row in rows:
        fields = row._asdict()
        yield condition_row(data, fields.pop("condition"), "task") | fields


def places(data: Analysis) -> Iterator[Row]:
    models = [model.label for model in data.plan.models]
    for condition in data.conditions:
        if condition.task == "likert" and condition.model == models[0]:
            drawn = draw_map(data, condition, models, data.plan.personas)
            shared = condition_row(data, condition, "task", "temperature")
            yield from (shared | place._asdict() for place in (drawn.places if drawn else []))


def position_bias(data: Analysis) -> Iterator[Row]:
    for condition in data.conditions:
        if condition.task == "forced-choice":
            share = first_position_share(data.cells_in(condition))
            yield {**condition_row(data, condition), "first_position": share}


def _ablation(
    data: Analysis, pairs: list[ablations.Pair], factor: str, names: tuple[str, str]
) -> Iterator[Row]:
    for pair in pairs:
        row = {key: value for key, value in _finding(data, pair.first).items() if key != factor}
        for name, finding in zip(names, pair, strict=True):
            row |= fields_of(finding.interval, Interval, f"{name}_")
            row[f"{name}_verdict"] = finding.verdict
        yield row


def methods(data: Analysis) -> Iterator[Row]:
    for (model, task, language), decision in data.contents.decisions.items():
        yield {"model": model, "task": task, "language": language, **decision._asdict()}


def models(data: Analysis) -> Iterator[Row]:
    for model in data.plan.models:
        identity = data.contents.identities.get(model.label)
        usage = [each for each in data.contents.usage if each.model == model.label]
        costs = [each.cost for each in usage if each.cost is not None]
        yield {
            "model": model.label,
            "provider": model.provider,
            "name": model.name,
            **{key: getattr(identity, key, None) for key in ("digest", "server", "remote")},
            "served_by": sorted({each.served_by for each in usage if each.served_by}),
            "requests": sum(each.requests for each in usage),
            "cost": sum(costs) if costs else None,
            "dropped": sorted(data.contents.dropped.get(model.label, {})),
            "warnings": list(identity.warnings) if identity else [],
        }


TABLES: dict[str, Callable[[Analysis], Iterator[Row]]] = {
    "cells": cells,
    "findings": findings,
    "situations": situations,
    "omitted": lambda data: (each._asdict() for each in data.omitted),
    "human_findings": lambda data: (each._asdict() for each in data.human_findings.values()),
    "distances": distances,
    "specificity": lambda data: _by_condition(data, data.specificity),
    "homogeneity": lambda data: _by_condition(data, data.likeness),
    "map": places,
    "habits": lambda data: (each._asdict() for each in data.habits),
    "position_bias": position_bias,
    "by_temperature": lambda data: _by_condition(data, data.levels),
    "by_language": lambda data: _ablation(
        data, ablations.native_against_english(data.findings), "language", ("native", "english")
    ),
    "by_task": lambda data: _ablation(
        data, ablations.likert_against_choice(data.findings), "task", ("likert", "choice")
    ),
    "robustness": lambda data: (each._asdict() for each in ablations.robustness(data.findings)),
    "methods": methods,
    "models": models,
    **corpus_records.TABLES,
    **probe_records.TABLES,
}


def as_json(data: Analysis) -> Row:
    tables = {name: list(rows(data)) for name, rows in TABLES.items()}
    return {"format": JSON_FORMAT, "complete": data.complete, "title": data.plan.title, **tables}


def replies(data: Analysis, only: str | None = None) -> Iterator[Row]:
    """Every raw reply, or those of one cell, with how it was read."""
    reader = StudyReader(data.study)
    known = {cell.id: (cell, _cell_identity(cell)) for cell in data.every_cell}
    for reply in read_replies(data.contents.path, only):
        if reply.cell not in known:
            continue  # the plan was extended after the file was opened
        cell, identity = known[reply.cell]
        reading = reader.read(cell.prompt, reply.text, reply.stop)
        yield {
            "cell": reply.cell,
            **identity,
            "repeat": reply.repeat + 1,
            "seed": reply.seed,
            "counted": cell.method == "sample",
            "outcome": reading.outcome,
            "answer": _answer(cell, reading),
            "stop": reply.stop,
            "reply": reply.text,
            "thinking": reply.thinking,
            **_steering(cell),
        }


def _answer(cell: Cell, reading: Reading) -> object:
    chosen = [cell.prompt.options[place] for place in reading.places]
    return (chosen or None) if cell.prompt.kind == "multilabel" else next(iter(chosen), None)


# Tables too long for the JSON.
LONG_TABLES: dict[str, Callable[[Analysis], Iterator[Row]]] = {
    "calibrated": corpus_records.calibrated,
    "replies": replies,
}


def exact_replies(data: Analysis) -> Iterator[Row]:
    """In the shape of `replies`: what an exact cell got in reply is its probabilities."""
    for cell in data.every_cell:
        if cell.method == "exact" and cell.complete:
            yield {
                "cell": cell.id,
                **_cell_identity(cell),
                **dict.fromkeys(("repeat", "seed")),
                "counted": True,
                **dict.fromkeys(("outcome", "answer", "stop", "reply", "thinking")),
                "options": list(cell.prompt.options),
                "p": None if cell.p is None else cell.p.tolist(),
                **_steering(cell),
            }


def comparison_as_json(comparison: Comparison) -> Row:
    after = comparison.after
    return {
        "format": JSON_FORMAT,
        "reworded": comparison.reworded,
        "findings": [
            {
                **_finding(after, new),
                "model_before": old.condition.model,
                "before": old.interval.estimate if old.interval else None,
                "after": new.interval.estimate if new.interval else None,
                "verdict_before": old.verdict,
                "verdict_after": new.verdict,
                **fields_of(difference, Interval),
                "change": change,
            }
            for old, new, difference, change in comparison.findings
        ],
        "distances": [
            {
                **condition_row(after, new.condition, "task"),
                "persona": new.persona,
                "wasserstein_before": old.wasserstein,
                "wasserstein_after": new.wasserstein,
                "entropy_before": old.diversity.entropy if old.diversity else None,
                "entropy_after": new.diversity.entropy if new.diversity else None,
            }
            for old, new in comparison.distances
        ],
        "cells": [
            {
                "id": new.id,
                **_cell_identity(new),
                "wasserstein": distance if new.prompt.kind == "ordinal" else None,
                "jensen_shannon": None if new.prompt.kind == "ordinal" else distance,
            }
            for _, new, distance in comparison.cells
        ],
    }
