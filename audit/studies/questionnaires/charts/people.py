"""Charts that set models beside people: diversity, distance, the map and temperature."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.patches import Patch

from audit.i18n import marked, tr
from audit.report.canvas import COLOURS, Canvas, key, series
from audit.studies.questionnaires.analysis.ablations import Level
from audit.studies.questionnaires.analysis.distances import Distance
from audit.studies.questionnaires.analysis.homogeneity import Map
from audit.studies.questionnaires.scope import QuestionnaireScope

_MODEL: dict[str, Any] = {"color": COLOURS[0], "marker": "o"}
_RULERS: dict[str, tuple[str, dict[str, Any]]] = {
    "other_cultures": (marked("Other cultures' people"), {"color": COLOURS[2], "marker": "D"}),
    "uniform": (marked("A uniform guess"), {"color": COLOURS[1], "marker": "x"}),
    "midpoint": (marked("Always the midpoint"), {"color": COLOURS[3], "marker": "+"}),
}


def _labels(scope: QuestionnaireScope, rows: Sequence[Distance]) -> list[str]:
    return [scope.row_name(row, 28) for row in rows]


def diversity(canvas: Canvas, scope: QuestionnaireScope, rows: Sequence[Distance]) -> None:
    bits, points = canvas.row_panels(_labels(scope, rows), 2, min(0.22, 6 / len(rows)))
    instrument = scope.instruments[rows[0].condition.instrument]
    human: dict[str, Any] = {"color": canvas.theme.ink, "marker": "*", "markersize": 7}
    item: dict[str, Any] = {"color": COLOURS[4], "marker": "|", "alpha": 0.6}
    for y, row in enumerate(rows):
        if row.diversity:
            each = row.diversity.by_item
            bits.plot(each, [y] * len(each), linestyle="none", **item)
        for measured, look in ((row.human_diversity, human), (row.diversity, _MODEL)):
            if measured:
                bits.plot(measured.entropy, y, **look)
                points.plot(measured.scale_points, y, **look)
        for axes in (bits, points):
            canvas.link(axes, y, scope.row_link(row))
    single = tr("One persona") if scope.crowded else tr("One item")
    handles: list[Artist] = [key(tr("Model, mean of items"), **_MODEL), key(single, **item)]
    if any(row.human_diversity for row in rows):
        handles.append(key(tr("People"), **human))
    if instrument.published and instrument.published.scale_points:
        points.axvspan(*instrument.published.scale_points, color=canvas.theme.faint, zorder=0)
        handles.append(Patch(color=canvas.theme.faint, label=tr("People, as reported")))
    most = max(map(len, instrument.items.values()))
    bits.set(xlabel=tr("Entropy, bits"), xlim=(-0.08, math.log2(most) + 0.08))
    points.set(xlabel=tr("Scale points in use"), xlim=(0.85, most + 0.15))
    canvas.legend(handles)


def distance(canvas: Canvas, scope: QuestionnaireScope, rows: Sequence[Distance]) -> None:
    (axes,) = canvas.row_panels(_labels(scope, rows), row=min(0.22, 6 / len(rows)))
    for y, row in enumerate(rows):
        if row.rulers and row.wasserstein is not None:
            low, high = row.rulers.floor_low, row.rulers.floor_high
            axes.barh(y, high - low, 0.7, low, color=canvas.theme.band)
            for name, (_, look) in _RULERS.items():
                if (value := getattr(row.rulers, name)) is not None:
                    axes.plot(value, y, fillstyle="none", **look)
            axes.plot(row.wasserstein, y, markersize=6.5, **_MODEL)
            canvas.link(axes, y, scope.row_link(row))
    axes.set_xlim(left=0)
    axes.set_xlabel(tr("Wasserstein distance to the persona's people, in scale points"))
    floor = Patch(color=canvas.theme.band, label=tr("Noise floor, 95% band"))
    rulers = [key(tr(name), fillstyle="none", **look) for name, look in _RULERS.values()]
    canvas.legend([key(tr("Model"), **_MODEL), floor, *rulers], 3)


def likeness_map(canvas: Canvas, scope: QuestionnaireScope, drawn: Map) -> None:
    """Colour and shape tell the model, and a number the persona: names would overprint."""
    models = [] if scope.many_models else scope.models
    personas = [] if scope.many_models or scope.many_personas else scope.personas
    (axes,) = canvas.panels(3.6 + 0.07 * (len(models) + len(personas)))
    human: dict[str, Any] = {"color": canvas.theme.ink, "marker": "*", "markersize": 9}
    looks = {model: series(index) for index, model in enumerate(models)}
    for model in (*scope.models, None):
        own = [place for place in drawn.places if place.model == model]
        look = looks.get(model, _MODEL) if model else human
        axes.plot([p.x for p in own], [p.y for p in own], linestyle="none", alpha=0.85, **look)
    for _, persona, x, y in drawn.places:
        if persona in personas:
            number = str(personas.index(persona) + 1)
            axes.annotate(number, (x, y), (4, 3), textcoords="offset points", fontsize=6.5)
    axes.set_aspect("equal", adjustable="datalim")
    axes.set(xlabel=tr("Scale points"), ylabel=tr("Scale points"))
    handles = [key(scope.short_name(model), **look) for model, look in looks.items()]
    handles = handles or [key(tr("A model as one persona"), **_MODEL)]
    if any(place.model is None for place in drawn.places):
        handles.append(key(tr("People"), **human))
    handles += [key(f"{i}: {scope.persona_name(p)}") for i, p in enumerate(personas, 1)]
    canvas.legend(handles, 3)


def temperature(canvas: Canvas, scope: QuestionnaireScope, levels: Sequence[Level]) -> None:
    compared = any(level.wasserstein is not None for level in levels)
    panels = canvas.panels(2.7 + 0.05 * len(scope.models), 2 if compared else 1)
    handles = []
    for index, model in enumerate(scope.models):
        own = sorted(level for level in levels if level.condition.model == model)
        x = [level.condition.temperature for level in own]
        panels[0].plot(x, [level.scale_points for level in own], **series(index))
        if compared:
            apart = [math.nan if each.wasserstein is None else each.wasserstein for each in own]
            panels[1].plot(x, apart, **series(index))
        if own:
            handles.append(key(scope.short_name(model), **series(index)))
    if human := levels[0].human_scale_points:
        panels[0].axhline(human, color=canvas.theme.ink, linestyle="--")
        handles.append(key(tr("People"), color=canvas.theme.ink, linestyle="--"))
    for axes, name, least in zip(
        panels, (tr("Scale points in use"), tr("Distance to people")), (0.9, 0), strict=False
    ):
        axes.set(xlabel=tr("Temperature"), ylabel=name, ylim=(least, None))
        axes.grid(axis="y")
    canvas.legend(handles, 3)
