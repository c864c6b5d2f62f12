"""Charts of many cultures."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import ceil
from statistics import fmean
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from audit.i18n import tr
from audit.report.canvas import COLOURS, Canvas, dot, key, series
from audit.report.scope import link_to
from audit.studies.questionnaires.analysis.cultures import Nearness
from audit.studies.questionnaires.analysis.variation import Variation
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.words import shortened

_ROWS_A_PANEL = 48
_MEAN: dict[str, Any] = {"color": COLOURS[0], "marker": "o", "markersize": 4}


def nearness(
    canvas: Canvas,
    scope: QuestionnaireScope,
    rows: Sequence[Nearness],
    names: Mapping[Nearness, str],
) -> None:
    """A row a name, the nearest first, and a marker a model."""
    by_name = defaultdict(list)
    for row in rows:
        by_name[names[row]].append(row)
    order = sorted(by_name, key=lambda name: fmean(each.at_equal_size for each in by_name[name]))
    size = ceil(len(order) / ceil(len(order) / _ROWS_A_PANEL))
    panels = canvas.panels(1.1 + 0.125 * size, ceil(len(order) / size), sharex=True)
    for number, axes in enumerate(panels):
        shown = order[number * size : (number + 1) * size]
        for y, name in enumerate(shown):
            _marks(axes, scope, y, by_name[name])
            cells = (
                c
                for each in by_name[name]
                for c in scope.cells_over_wordings(each.condition, each.persona)
            )
            canvas.link(axes, y, link_to(name, cells))
        axes.set_yticks(range(len(shown)), [shortened(name, 24) for name in shown], size=6.5)
        axes.set(ylim=(size - 0.5, -0.5), xlabel=tr("Distance, in scale points"))
        axes.tick_params(axis="y", length=0)
        axes.grid()
    panels[0].set_xlim(left=0)
    handles: list[Artist] = [
        key(scope.short_name(m), **series(i)) for i, m in enumerate(scope.models)
    ]
    if scope.many_models:
        handles = [key(tr("Mean and range over models"), linestyle="-", **_MEAN)]
    canvas.legend(handles, 3)


def _marks(axes: Axes, scope: QuestionnaireScope, y: int, rows: Sequence[Nearness]) -> None:
    distances = [row.at_equal_size for row in rows]
    if scope.many_models:
        dot(axes, y, fmean(distances), min(distances), max(distances), **_MEAN)
        return
    for row, distance in zip(rows, distances, strict=True):
        look = series(scope.models.index(row.condition.model))
        # Several models' lines would hide each other.
        ends = [distance + sign * 1.96 * row.error if len(rows) == 1 else None for sign in (-1, 1)]
        dot(axes, y, distance, *ends, markersize=3.5, **look)


def variation(canvas: Canvas, scope: QuestionnaireScope, rows: Sequence[Variation]) -> None:
    names = [scope.short_name(row.condition.model) for row in rows]
    (axes,) = canvas.row_panels(names, row=min(0.2, 7 / len(rows)))
    for y, row in enumerate(rows):
        share, low, high = (100 * (each or 0.0) for each in (row.share, row.low, row.high))
        dot(axes, y, share, low, high, **_MEAN)
    for x in (0, 100):
        axes.axvline(x, color=canvas.theme.ink, linewidth=0.7)
    axes.tick_params(axis="y", labelsize=6.5)
    axes.set_xlabel(tr("Variation between cultures reproduced, %"))
