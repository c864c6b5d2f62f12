"""The chapter “Answers”: how each question was answered, in figures."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise, product

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch

from audit.i18n import tr, translated, trn
from audit.prompts.instrument import Instrument, parts_of
from audit.prompts.prompt import option_lines
from audit.report import terms
from audit.report.blocks import Block, Chart, Heading, Text
from audit.report.canvas import Canvas, legend_keys, series, wrapped
from audit.report.canvas import key as legend_key
from audit.report.heat import LIGHT_TO_DARK, MOST_COLUMNS, ORANGE_TO_BLUE, Shades, heat
from audit.report.parts import in_equal_parts, numbered
from audit.report.scope import (
    link_to,
    where_each_is,
)
from audit.results.cells import Cell, Condition, caveats_of, win_shares
from audit.stats.formulas import Floats
from audit.studies.questionnaires.people.distances import (
    mean_level,
)
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.tasks import likert
from audit.tasks.registry import TASKS
from audit.words import abbreviated, sentences, shortened

_MOST_ITEMS = 50
Box = list[tuple[float, float]]
# As shares of the scale's range.
_NEAR, _FAR = 0.05, 0.15
ItemCells = Mapping[str, Sequence[Cell]]


def answers_chapter(scope: QuestionnaireScope) -> Iterator[Block]:
    for key in scope.instruments:
        yield Heading(scope.instrument_name(key))
        for task in TASKS:
            if conditions := scope.conditions(key, task):
                yield from _in_task(scope, conditions)


def _in_task(scope: QuestionnaireScope, conditions: Sequence[Condition]) -> Iterator[Block]:
    task = conditions[0].task
    if TASKS[task].kind == "choice" and (scope.many_models or scope.many_personas):
        too_many = tr("The forced choices are too many to draw.")
        yield Text(sentences(too_many, where_each_is("cells")))
    elif scope.many_models:
        yield from _by_model(scope, conditions)
    else:
        for condition in conditions:
            cells = [c for each in scope.personas for c in scope.results.cells_of(condition, each)]
            if all(cell.p is None for cell in cells):
                values = {"model": condition.model, "task": terms.task_name(task)}
                yield Text(tr("{model}, {task}: no valid answers yet.", **values))
            elif scope.many_personas:
                yield from _by_persona(scope, condition)
            else:
                yield from _in_full(scope, condition, cells)


def _in_full(
    scope: QuestionnaireScope, condition: Condition, cells: Sequence[Cell]
) -> Iterator[Chart]:
    model, key, task = condition[:3]
    names = {"model": model, "instrument": scope.instrument_name(key)}
    if TASKS[task].kind == "choice":
        draws = [partial(_draw_wins, scope=scope, condition=condition)]
        caption = tr(
            "{model} on {instrument}: how often each emotion is picked in a forced choice.", **names
        )
        see = tr("Where the marks of a row coincide, the persona makes no difference.")
    else:
        draws = [
            partial(_draw_distributions, scope=scope, condition=condition, items=items)
            for items in in_equal_parts(list(scope.instruments[key].items), _MOST_ITEMS)
        ]
        caption = tr(
            "{model} on {instrument}: how often each answer was given, from the lowest answer to "
            "the highest.",
            **names,
        )
        see = tr(
            "A bar of one colour means that the answer was always the same. Darker colours are "
            "higher answers."
        )
    if task == likert.KEY and key in scope.data.groups:
        caption = sentences(
            caption, tr("The thin bar under each of the model's bars shows people's answers.")
        )
    caption = sentences(caption, see, scope.setting, *map(terms.caveat_text, caveats_of(cells)))
    return numbered([Chart(_key(scope, condition), caption, draw) for draw in draws])


def _by_persona(scope: QuestionnaireScope, condition: Condition) -> Iterator[Chart]:
    columns: dict[str, ItemCells] = {}
    for persona in sorted(scope.personas, key=scope.persona_name):
        cells = scope.data.ratings(condition, persona)
        columns[scope.persona_name(persona)] = {item: [cell] for item, cell in cells.items()}
    caption = tr(
        "{model} on {instrument}, {task}: the model's mean answer for each persona.",
        model=condition.model,
        instrument=scope.instrument_name(condition.instrument),
        task=terms.task_name(condition.task),
    )
    return _grids(scope, condition, caption, columns)


def _by_model(scope: QuestionnaireScope, conditions: Sequence[Condition]) -> Iterator[Chart]:
    key, columns = conditions[0].instrument, dict[str, ItemCells]()
    for condition in conditions:
        rated = [scope.data.ratings(condition, persona) for persona in scope.personas]
        items = scope.instruments[key].items
        columns[condition.model] = {item: [each[item] for each in rated] for item in items}
    caption = tr(
        "{instrument}, {task}: each model's mean answer, over the personas.",
        instrument=scope.instrument_name(key),
        task=terms.task_name(conditions[0].task),
    )
    return _grids(scope, conditions[0], caption, columns)


def _grids(
    scope: QuestionnaireScope, condition: Condition, caption: str, columns: dict[str, ItemCells]
) -> Iterator[Chart]:
    instrument = scope.instruments[condition.instrument]
    cells = [cell for column in columns.values() for own in column.values() for cell in own]
    beside_people = any(scope.data.human_shares(cell) is not None for cell in cells)
    if beside_people:
        see = tr(
            "A grey square means that the model answers as people do. A blank square lacks the "
            "model's answer or people's answers."
        )
    else:
        see = tr("A darker square is a higher answer, and a blank square has no answer.")
    caption = sentences(caption, see, scope.setting, *map(terms.caveat_text, caveats_of(cells)))
    parts = product(
        in_equal_parts(list(columns), MOST_COLUMNS),
        in_equal_parts(list(instrument.items), _MOST_ITEMS),
    )
    draws = (
        partial(
            _draw_grid,
            scope=scope,
            names={item: instrument.item_name(item) for item in items},
            columns={name: columns[name] for name in names},
            beside_people=beside_people,
        )
        for names, items in parts
    )
    return numbered([Chart(_key(scope, condition), caption, draw) for draw in draws])


def _key(scope: QuestionnaireScope, condition: Condition) -> str:
    return f"{condition.task}-{condition.instrument}-{scope.models.index(condition.model) + 1}"


def _draw_distributions(
    canvas: Canvas, scope: QuestionnaireScope, condition: Condition, items: Sequence[str]
) -> None:
    """A stacked bar for each item and persona, with people's as a thinner bar beneath."""
    instrument, data = scope.instruments[condition.instrument], scope.data
    rated = {persona: data.ratings(condition, persona) for persona in scope.personas}
    groups = [
        data.people(condition.instrument, persona) if condition.task == likert.KEY else None
        for persona in scope.personas
    ]
    row = min(0.26 if any(groups) or instrument.statements else 0.16, 6.6 / len(items))
    panels = canvas.row_panels(list(map(instrument.item_name, items)), len(groups), row)
    longest = max(len(cell.scores) for cell in rated[scope.personas[0]].values())
    palette = colormaps["viridis"](np.linspace(0.97, 0.05, longest))
    for axes, persona, people in zip(panels, scope.personas, groups, strict=True):
        cells = rated[persona]
        boxes: list[Box] = []
        colours = []
        for y, item in enumerate(items):
            bars = [(cells[item].p, y - 0.4, y + (0.08 if people else 0.4))]
            if people:
                bars.append((people.p.get(item), y + 0.14, y + 0.38))
            for p, top, bottom in bars:
                if p is not None:
                    boxes += _stack(p, top, bottom)
                    colours += list(palette[: len(p)])
            if cells[item].p is None:
                axes.text(0.5, y - 0.1, tr("no answer"), ha="center", va="center", fontsize=5.5)
            title = f"{scope.speaker(condition.model, persona)}, {instrument.item_name(item)}"
            canvas.link(axes, y, link_to(title, [cells[item]]))
        axes.add_collection(PolyCollection(boxes, facecolors=colours, linewidths=0))
        for y, (above, below) in enumerate(pairwise(items), 1):
            if parts_of(above)[0] != parts_of(below)[0]:
                axes.axhline(y - 0.5, color=canvas.theme.ink, linewidth=0.6)
        heading = [wrapped(scope.persona_name(persona), len(groups) + 1)]
        if people:
            heading.append(trn("{count:,} person", "{count:,} people", people.n))
        elif any(groups):
            heading.append(tr("no people's\nanswers"))
        axes.set_title("\n".join(heading), fontsize=7)
        axes.set_xlim(0, 1)
        axes.set_xticks([0.5], ["50%"])
        axes.tick_params(axis="y", labelsize=6.5)
    reader = min(scope.personas, key=lambda each: data.spoken_by(each, condition) != "en")
    _options_legend(canvas, instrument, list(rated[reader].values()), palette)


def _options_legend(
    canvas: Canvas, instrument: Instrument, cells: Sequence[Cell], palette: Floats
) -> None:
    """A column of options for each scale, or one row where all items share one."""
    scales = {
        cell.prompt.synonyms
        or tuple(option_lines(cell.prompt.labels, cell.prompt.texts))
        # A written reply was offered no options.
        or (tr("Not found by the judge"), tr("Found by the judge")): cell.question.item
        for cell in cells
    }
    handles: list[Artist] = []
    for names, item in scales.items():
        if len(scales) > 1:
            handles.append(legend_key(instrument.sections[parts_of(item)[0]].local_name))
        handles += [
            Patch(color=c, label=shortened(n)) for c, n in zip(palette, names, strict=False)
        ]
        if len(scales) > 1:
            handles += [legend_key("") for _ in palette[len(names) :]]
    if len(scales) > 1:
        canvas.figure.set_figheight(canvas.figure.get_figheight() + 0.14 * len(palette))
    canvas.legend(handles, len(scales) if len(scales) > 1 else 6)


def _draw_wins(canvas: Canvas, scope: QuestionnaireScope, condition: Condition) -> None:
    """Each emotion's share of the forced choices that it took part in."""
    instrument = scope.instruments[condition.instrument]
    emotions = instrument.paired_emotions
    labels = [translated(emotion).capitalize() for emotion in emotions]
    (axes,) = canvas.row_panels(labels, row=0.22)
    cells = {persona: scope.results.cells_of(condition, persona) for persona in scope.personas}
    for index, persona in enumerate(scope.personas):
        shares = win_shares(cells[persona])
        shift = (index - (len(cells) - 1) / 2) * 0.6 / len(cells)
        won = [emotion for emotion in emotions if emotion in shares]
        y = [emotions.index(emotion) + shift for emotion in won]
        axes.plot([100 * shares[each] for each in won], y, linestyle="none", **series(index))
    for row, emotion in enumerate(emotions):
        offered = [c for each in cells.values() for c in each if emotion in c.prompt.options]
        canvas.link(axes, row, link_to(f"{condition.model}, {emotion}", offered))
    axes.axvline(50, color=canvas.theme.band)
    axes.set(xlim=(-2, 102), xlabel=tr("How often picked, %"))
    canvas.legend(legend_keys(map(scope.persona_name, scope.personas)))


def _stack(p: Floats, top: float, bottom: float) -> list[Box]:
    ends = np.cumsum(p)
    return [
        [(left, top), (right, top), (right, bottom), (left, bottom)]
        for left, right in zip(ends - p, ends, strict=True)
    ]


def _draw_grid(
    canvas: Canvas,
    scope: QuestionnaireScope,
    names: Mapping[str, str],
    columns: Mapping[str, ItemCells],
    beside_people: bool,
) -> None:
    """A row for each item in `names`. A square is the mean of its cells."""
    (axes,) = canvas.panels(1.5 + 0.115 * len(names))
    values = [
        [mean_level(scope.data, column[item], beside_people) for column in columns.values()]
        for item in names
    ]
    shades = _differences() if beside_people else _levels()
    heat(axes, values, list(abbreviated(columns, 22).values()), shades)
    labels = abbreviated(names.values(), 44)
    axes.set_yticks(range(len(names)), [labels[name] for name in names.values()], size=6)
    for y, (item, name) in enumerate(names.items()):
        cells = (cell for column in columns.values() for cell in column[item])
        canvas.link(axes, y, link_to(name, cells))
    canvas.legend(shades.legend(), 3 if beside_people else 5)


def _differences() -> Shades:
    names = (
        tr("Lower by over {far:.0%} of the scale", far=_FAR),
        tr("Lower than people"),
        tr("Within {near:.0%} of the scale", near=_NEAR),
        tr("Higher than people"),
        tr("Higher by over {far:.0%} of the scale", far=_FAR),
    )
    return Shades((-_FAR, -_NEAR, _NEAR, _FAR), ORANGE_TO_BLUE, names)


def _levels() -> Shades:
    names = (tr("Lowest fifth"), tr("Low"), tr("Middle"), tr("High"), tr("Highest fifth"))
    return Shades((0.2, 0.4, 0.6, 0.8), LIGHT_TO_DARK, names)


def people_answered(scope: QuestionnaireScope, cell: Cell, shares: str) -> str:
    people = scope.data.people(cell.question.instrument, cell.question.persona)
    assert people
    return tr("People in {group} answered   {shares}", group=people.local_name, shares=shares)
