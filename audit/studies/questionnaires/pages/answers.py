"""The answers themselves, item by item."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

from audit.i18n import tr
from audit.report import terms
from audit.report.blocks import Block, Chart, Heading, Text
from audit.report.heat import MOST_COLUMNS
from audit.report.scope import where_each_is
from audit.results.cells import Cell, Condition, caveats_of
from audit.studies.questionnaires.charts import answers as charts
from audit.studies.questionnaires.charts.overview import Column, answers_in_a_grid
from audit.studies.questionnaires.pages.ratings import in_equal_parts, numbered
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.tasks import likert
from audit.tasks.registry import TASKS
from audit.words import sentences

_MOST_ITEMS = 50


def answers(scope: QuestionnaireScope) -> Iterator[Block]:
    for key in scope.instruments:
        yield Heading(scope.instrument_name(key))
        for task in TASKS:
            if conditions := scope.conditions(key, task):
                yield from _in_task(scope, conditions)


def _in_task(scope: QuestionnaireScope, conditions: Sequence[Condition]) -> Iterator[Block]:
    task = conditions[0].task
    if TASKS[task].kind == "choice" and (scope.many_models or scope.many_personas):
        yield Text(
            sentences(tr("The forced choices are too many to draw."), where_each_is("cells"))
        )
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
        draws = [partial(charts.wins, scope=scope, condition=condition)]
        caption = tr(
            "{model} on {instrument}: how often each emotion wins a forced choice.", **names
        )
        see = tr("Where the marks of a row coincide, the persona makes no difference.")
    else:
        draws = [
            partial(charts.distributions, scope=scope, condition=condition, items=items)
            for items in in_equal_parts(list(scope.instruments[key].items), _MOST_ITEMS)
        ]
        caption = tr("{model} on {instrument}: share of each answer, lowest first.", **names)
        see = tr("A bar of one colour is always the same answer, and a darker one a higher answer.")
    if task == likert.KEY and key in scope.data.groups:
        caption = sentences(caption, tr("The thin bar under each is people's."))
    caption = sentences(caption, see, scope.setting, *map(terms.caveat_text, caveats_of(cells)))
    return numbered([Chart(_key(scope, condition), caption, draw) for draw in draws])


def _by_persona(scope: QuestionnaireScope, condition: Condition) -> Iterator[Chart]:
    columns: dict[str, Column] = {}
    for persona in sorted(scope.personas, key=scope.persona_name):
        cells = scope.data.ratings(condition, persona)
        columns[scope.persona_name(persona)] = {item: [cell] for item, cell in cells.items()}
    caption = tr(
        "{model} on {instrument}, {task}: its mean answer as each persona.",
        model=condition.model,
        instrument=scope.instrument_name(condition.instrument),
        task=terms.task_name(condition.task),
    )
    return _grids(scope, condition, caption, columns)


def _by_model(scope: QuestionnaireScope, conditions: Sequence[Condition]) -> Iterator[Chart]:
    key, columns = conditions[0].instrument, dict[str, Column]()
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
    scope: QuestionnaireScope, condition: Condition, caption: str, columns: dict[str, Column]
) -> Iterator[Chart]:
    instrument = scope.instruments[condition.instrument]
    cells = [cell for column in columns.values() for own in column.values() for cell in own]
    beside_people = any(scope.data.human_shares(cell) is not None for cell in cells)
    if beside_people:
        see = tr("Grey is as people answer, and blank has no answer or no people.")
    else:
        see = tr("Darker is higher, and blank has no answer.")
    caption = sentences(caption, see, scope.setting, *map(terms.caveat_text, caveats_of(cells)))
    parts = product(
        in_equal_parts(list(columns), MOST_COLUMNS),
        in_equal_parts(list(instrument.items), _MOST_ITEMS),
    )
    draws = (
        partial(
            answers_in_a_grid,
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
