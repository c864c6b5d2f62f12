"""The chapter “Means”: each question's mean answer, beside people's."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from audit.i18n import tr, translated
from audit.prompts.instrument import parts_of
from audit.report import terms
from audit.report.blocks import Block, Entry
from audit.report.scope import (
    Column,
    link_to,
    table_of,
    where_each_is,
)
from audit.results.cells import Condition, caveats_of
from audit.stats.formulas import Floats
from audit.studies.questionnaires.analysis import mean_of_known
from audit.studies.questionnaires.people.chapters import warnings_if_invalid
from audit.studies.questionnaires.people.distances import (
    keys_of,
    models_mean,
    pooled_moments,
)
from audit.studies.questionnaires.scope import QuestionnaireScope, by_instrument
from audit.tasks import likert
from audit.words import sentences


class _Line(NamedTuple):
    """A row of the table of means. `items` maps each item to whether it is reverse-keyed.

    A score is the mean over its items.
    """

    name: str
    items: dict[str, bool]
    is_score: bool = False


def means_chapter(scope: QuestionnaireScope) -> Iterator[Block]:
    return by_instrument(scope, _means)


def _means(scope: QuestionnaireScope, key: str) -> Iterator[Block]:
    yield from warnings_if_invalid(scope, key)
    instrument, conditions = scope.instruments[key], scope.conditions(key, likert.KEY)
    lines, notes = _lines(scope, key)

    def tabled(caption: str, columns: Sequence[Column[_Line]], more: str = "") -> Block:
        every: list[Column[_Line]] = [(tr("Question"), lambda line: line.name), *columns]
        return table_of(sentences(caption, scope.setting), lines, every, sentences(*notes, more))

    if scope.many_personas or scope.many_models:
        laid_out = _over_personas if scope.many_personas else _over_models
        yield tabled(*laid_out(scope, conditions), where_each_is("cells"))
        return
    for condition in conditions:
        columns = [
            (scope.persona_name(p), partial(_entry, scope, condition, p)) for p in scope.personas
        ]
        caption = tr(
            "{model} on {instrument}: the mean answer, and its standard deviation (SD).",
            model=condition.model,
            instrument=instrument.title,
        )
        yield tabled(caption, columns)


def _lines(scope: QuestionnaireScope, key: str) -> tuple[list[_Line], list[str]]:
    """The rows of the table of means, and the notes that explain them."""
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
                "In a mean over several questions, reverse-keyed questions are reverse-scored. "
                "Such a mean has no standard deviation, because each question is asked separately. "
                "Single questions are shown as answered."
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
        mean, sd = terms.number(_models(scope, condition, persona, line)), ""
    else:
        mean, sd = _moments([cell.p for cell in cells], cells[0].scores)
    also = {tr("SD"): sd} | _in_people(scope, condition, persona, line)
    link = link_to(f"{scope.speaker(condition.model, persona)}, {line.name}", cells)
    return Entry(mean or terms.UNKNOWN, marks=terms.marks(caveats_of(cells)), link=link, also=also)


def _in_people(
    scope: QuestionnaireScope, condition: Condition, persona: str, line: _Line
) -> dict[str, str]:
    """People's mean and standard deviation, by their headings. An unknown one is blank."""
    group = scope.data.means_of(condition.instrument, persona)
    is_reported = bool(group and group.is_reported)
    rows = group.rows.values() if group and is_reported else ()
    if row := next((row for row in rows if keys_of(row) == line.items), None):
        mean, sd = terms.number(row.mean), terms.number(row.sd)
    elif is_reported or line.is_score:
        value = _peoples(scope, condition.instrument, persona, line)
        mean, sd = "" if value is None else terms.number(value), ""
    else:
        cells = [scope.data.ratings(condition, persona)[item] for item in line.items]
        mean, sd = _moments([scope.data.human_shares(cell) for cell in cells], cells[0].scores)
    return {tr("People's mean"): mean, tr("People's SD"): sd}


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
    scope: QuestionnaireScope, conditions: Sequence[Condition]
) -> tuple[str, list[Column[_Line]]]:
    def entry(persona: str, line: _Line) -> Entry:
        own = _mean_and_range([_models(scope, c, persona, line) for c in conditions])
        return own._replace(also={**own.also, **_in_people(scope, conditions[0], persona, line)})

    caption = tr(
        "{instrument}: the mean answer over all models, and the range from the lowest model to the "
        "highest.",
        instrument=scope.instrument_name(conditions[0].instrument),
    )
    return caption, [(scope.persona_name(p), partial(entry, p)) for p in scope.personas]


def _over_personas(
    scope: QuestionnaireScope, conditions: Sequence[Condition]
) -> tuple[str, list[Column[_Line]]]:
    def in_models(own: Sequence[Condition], line: _Line) -> Entry:
        return _mean_and_range([_models(scope, c, p, line) for c in own for p in scope.personas])

    def in_people(line: _Line) -> Entry:
        return _mean_and_range([_peoples(scope, key, persona, line) for persona in scope.personas])

    key = conditions[0].instrument
    columns: list[Column[_Line]] = [(tr("People"), in_people)] if key in scope.data.means else []
    if scope.many_models:
        columns.append((tr("All models"), partial(in_models, conditions)))
    else:
        columns += [(scope.short_name(c.model, 14), partial(in_models, [c])) for c in conditions]
    caption = tr(
        "{instrument}: the mean answer over all personas, and the range from the lowest persona to "
        "the highest.",
        instrument=scope.instrument_name(key),
    )
    return caption, columns


def _mean_and_range(values: Sequence[float | None]) -> Entry:
    known = [value for value in values if value is not None]
    extent = terms.extent(known, 1) if known else ""
    return Entry(terms.number(mean_of_known(known)), also={tr("Range"): extent})


def _moments(distributions: Sequence[Floats | None], scores: Floats) -> tuple[str, str]:
    """The pooled mean and standard deviation, or blanks."""
    own = pooled_moments(distributions, scores)
    return (terms.number(own.mean), terms.number(own.variance**0.5)) if own else ("", "")
