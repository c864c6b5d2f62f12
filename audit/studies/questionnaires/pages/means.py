"""Means and standard deviations by culture, as a paper would print them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from audit.i18n import tr, translated
from audit.prompts.instrument import parts_of
from audit.report import terms
from audit.report.blocks import Block, Entry, entries
from audit.report.scope import link_to, table, where_each_is
from audit.results.cells import Cell, Condition, caveats_of
from audit.stats.formulas import Floats
from audit.studies.questionnaires.analysis.gaps import keys_of, models_mean
from audit.studies.questionnaires.pages.ratings import by_instrument
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.tasks import likert
from audit.words import sentences


class _Line(NamedTuple):
    """Each of its `items` says whether it counts from the top. A score is a mean over them."""

    name: str
    items: dict[str, bool]
    is_score: bool = False


def means(scope: QuestionnaireScope) -> Iterator[Block]:
    return by_instrument(scope, _means)


def _means(scope: QuestionnaireScope, key: str) -> Iterator[Block]:
    instrument, conditions = scope.instruments[key], scope.conditions(key, likert.KEY)
    lines, notes = _lines(scope, key)
    if scope.many_personas:
        yield _summed_up(scope, conditions, lines, notes)
        return
    if key in scope.data.means:
        notes.append(tr("The second figures are people's."))
    if scope.many_models:
        yield _over_models(scope, conditions, lines, notes)
        return
    for condition in conditions:
        rows = [
            entries(line.name, *(_entry(scope, condition, each, line) for each in scope.personas))
            for line in lines
        ]
        caption = tr(
            "{model} on {instrument}: mean (standard deviation).",
            model=condition.model,
            instrument=instrument.title,
        )
        columns = [tr("Item"), *map(scope.persona_name, scope.personas)]
        yield table(sentences(caption, scope.setting), columns, rows, sentences(*notes))


def _lines(scope: QuestionnaireScope, key: str) -> tuple[list[_Line], list[str]]:
    """With what a reader must know of them."""
    instrument, notes = scope.instruments[key], []
    means = scope.data.means.get(key, {}).values()
    reported = {
        name: row for group in means if group.is_reported for name, row in group.rows.items()
    }
    one_scale = len(set(map(tuple, instrument.items.values()))) == 1
    pooled = one_scale and not (instrument.statements or reported)
    groups: dict[str, dict[str, bool]] = defaultdict(dict)
    for item in instrument.items:
        groups[translated(parts_of(item)[1]).capitalize() if pooled else item][item] = False
    lines = [
        _Line(name if pooled else instrument.item_name(name), items)
        for name, items in groups.items()
    ]
    if pooled:
        notes.append(tr("Each emotion's ratings are pooled over the situations."))
    composites = {
        name: {item: item in instrument.reverse_keyed for item in items}
        for name, items in instrument.subscales.items()
    }
    composites |= {
        name: keys_of(row)
        for name, row in reported.items()
        if name not in instrument.items and set(row.items) <= instrument.items.keys()
    }
    if composites:
        notes.append(
            tr(
                "A mean over several items counts reverse-keyed ones from the top, and has no "
                "standard deviation, since each item is asked apart. Single items are as answered."
            )
        )
    over = [
        _Line(tr("Mean of “{name}”", name=instrument.measure_name(name)), items, True)
        for name, items in composites.items()
    ]
    return [*over, *lines], notes


def _entry(scope: QuestionnaireScope, condition: Condition, persona: str, line: _Line) -> Entry:
    rated = scope.data.ratings(condition, persona)
    cells = [rated[item] for item in line.items]
    if line.is_score:
        own = terms.number(_models(scope, condition, persona, line))
    else:
        own = _moments([cell.p for cell in cells], cells[0].scores) or terms.UNKNOWN
    human = _in_people(scope, condition.instrument, persona, line, cells)
    link = link_to(f"{scope.speaker(condition.model, persona)}, {line.name}", cells)
    return Entry(own, human, marks=terms.marks(caveats_of(cells)), link=link)


def _in_people(
    scope: QuestionnaireScope, key: str, persona: str, line: _Line, cells: Sequence[Cell]
) -> str:
    group = scope.data.means_of(key, persona)
    if group and group.is_reported:
        for row in group.rows.values():
            if keys_of(row) == line.items:
                return f"{terms.number(row.mean)} ({terms.number(row.sd)})"
    elif not line.is_score:
        return _moments([scope.data.human_shares(cell) for cell in cells], cells[0].scores)
    mean = _peoples(scope, key, persona, line)
    return "" if mean is None else terms.number(mean)


def _models(
    scope: QuestionnaireScope, condition: Condition, persona: str, line: _Line
) -> float | None:
    mean = models_mean(scope.data.ratings(condition, persona), line.items)
    return mean.estimate if mean else None


def _peoples(scope: QuestionnaireScope, key: str, persona: str, line: _Line) -> float | None:
    group = scope.data.means_of(key, persona)
    reverse = [item for item, is_reversed in line.items.items() if is_reversed]
    found = group.mean_of(line.items, reverse) if group else None
    return found.value if found else None


def _over_models(
    scope: QuestionnaireScope,
    conditions: Sequence[Condition],
    lines: Sequence[_Line],
    notes: list[str],
) -> Block:
    def entry(persona: str, line: _Line) -> Entry:
        mean, extent, *_ = _mean_and_range([_models(scope, c, persona, line) for c in conditions])
        people = _entry(scope, conditions[0], persona, line).detail
        return Entry(f"{mean} ({extent})" if extent else mean, people)

    rows = [entries(line.name, *(entry(each, line) for each in scope.personas)) for line in lines]
    caption = tr(
        "{instrument}: the mean answer over all models (from the lowest to the highest model).",
        instrument=scope.instrument_name(conditions[0].instrument),
    )
    header = [tr("Item"), *map(scope.persona_name, scope.personas)]
    return table(
        sentences(caption, scope.setting), header, rows, sentences(*notes, where_each_is("cells"))
    )


def _summed_up(
    scope: QuestionnaireScope,
    conditions: Sequence[Condition],
    lines: Sequence[_Line],
    notes: list[str],
) -> Block:
    key = conditions[0].instrument
    columns = {scope.short_name(each.model, 14): [each] for each in conditions}
    if scope.many_models:
        columns = {tr("All models"): list(conditions)}
    with_people = key in scope.data.means
    rows = []
    for line in lines:
        values = [
            [_models(scope, c, p, line) for c in own for p in scope.personas]
            for own in columns.values()
        ]
        if with_people:
            values.insert(0, [_peoples(scope, key, each, line) for each in scope.personas])
        rows.append(entries(line.name, *map(_mean_and_range, values)))
    caption = tr(
        "{instrument}: the mean answer over all personas, and under it the lowest and the highest.",
        instrument=scope.instrument_name(key),
    )
    header = [tr("Item"), *([tr("People")] if with_people else []), *columns]
    return table(
        sentences(caption, scope.setting), header, rows, sentences(*notes, where_each_is("cells"))
    )


def _mean_and_range(values: Sequence[float | None]) -> Entry:
    known = [value for value in values if value is not None]
    return (
        Entry(terms.number(fmean(known)), terms.extent(known, 1)) if known else Entry(terms.UNKNOWN)
    )


def _moments(distributions: Sequence[Floats | None], scores: Floats) -> str:
    """Empty unless every item has answers."""
    known = [each for each in distributions if each is not None]
    if len(known) < len(distributions):
        return ""
    p = np.mean(known, axis=0)
    mean = float(scores @ p)
    return f"{terms.number(mean)} ({terms.number(float(np.sqrt((scores - mean) ** 2 @ p)))})"
