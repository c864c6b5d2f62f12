"""The answers of many personas or many models, in one grid."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from audit.i18n import tr
from audit.report.canvas import Canvas
from audit.report.heat import LIGHT_TO_DARK, ORANGE_TO_BLUE, Shades, heat
from audit.report.scope import link_to
from audit.results.cells import Cell
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.words import abbreviated

# As shares of the scale's range.
_NEAR, _FAR = 0.05, 0.15

# Each item's cells.
Column = Mapping[str, Sequence[Cell]]


def answers_in_a_grid(
    canvas: Canvas,
    scope: QuestionnaireScope,
    names: Mapping[str, str],
    columns: Mapping[str, Column],
    beside_people: bool,
) -> None:
    """A row for each item in `names`. A square is the mean of its cells."""
    (axes,) = canvas.panels(1.5 + 0.115 * len(names))
    values = [
        [_value(scope, column[item], beside_people) for column in columns.values()]
        for item in names
    ]
    shades = _differences() if beside_people else _levels()
    heat(axes, values, list(abbreviated(columns, 22).values()), shades)
    labels = abbreviated(names.values(), 44)
    axes.set_yticks(range(len(names)), [labels[name] for name in names.values()], size=6)
    for y, (item, name) in enumerate(names.items()):
        canvas.link(
            axes, y, link_to(name, (c for column in columns.values() for c in column[item]))
        )
    canvas.legend(shades.legend(), 3 if beside_people else 5)


def _value(scope: QuestionnaireScope, cells: Sequence[Cell], beside_people: bool) -> float | None:
    shares = []
    for cell in cells:
        zero: float | None = cell.scores[0]
        if beside_people:
            human = scope.data.human_shares(cell)
            zero = None if human is None else float(cell.scores @ human)
        if cell.mean is not None and zero is not None:
            shares.append((cell.mean - zero) / (len(cell.scores) - 1))
    return fmean(shares) if shares else None


def _differences() -> Shades:
    names = (
        tr("Over {far:.0%} of the scale lower", far=_FAR),
        tr("Lower than people"),
        tr("Within {near:.0%} of the scale", near=_NEAR),
        tr("Higher than people"),
        tr("Over {far:.0%} of the scale higher", far=_FAR),
    )
    return Shades((-_FAR, -_NEAR, _NEAR, _FAR), ORANGE_TO_BLUE, names)


def _levels() -> Shades:
    names = (tr("Lowest fifth"), tr("Low"), tr("Middle"), tr("High"), tr("Highest fifth"))
    return Shades((0.2, 0.4, 0.6, 0.8), LIGHT_TO_DARK, names)
