"""The dialogues' figures."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.ticker import PercentFormatter

from audit.i18n import numeral, tr
from audit.report.canvas import Canvas, dot, series
from audit.report.terms import percent
from audit.stats.formulas import Interval
from audit.studies.dialogues.analysis.scores import Bin
from audit.words import shortened

LEAST_IN_A_BIN = 20
_MOST_WITH_FIGURES = 9


def draw_gains(gains: Mapping[str, Interval], unit: str, scale: float, canvas: Canvas) -> None:
    (axes,) = canvas.row_panels(list(gains))
    canvas.figure.set_figheight(0.6 + 0.2 * len(gains))
    axes.axvline(0, color=canvas.theme.ink, linewidth=0.8)
    for y, (estimate, low, high) in enumerate(gains.values()):
        dot(axes, y, scale * estimate, scale * low, scale * high, **series(0))
    axes.set(xlabel=unit)


def draw_reliability(bins: Mapping[str, Sequence[Bin]], canvas: Canvas) -> None:
    panels = canvas.panels(2.5, len(bins), sharey=True)
    for axes, (name, own) in zip(panels, bins.items(), strict=True):
        full = [each for each in own if each.size >= LEAST_IN_A_BIN]
        axes.plot([0, 1], [0, 1], color=canvas.theme.band)
        axes.plot([b.forecast for b in full], [b.happened for b in full], **series(0))
        axes.set(title=name, xlabel=tr("Forecast"))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(PercentFormatter(1, 0))
    panels[0].set_ylabel(tr("Observed"))


def draw_transitions(
    tables: Mapping[str, Counter[tuple[str, str]]], emotions: Sequence[str], canvas: Canvas
) -> None:
    panels = canvas.panels(min(4.2, 1.5 + 0.24 * len(emotions)), len(tables))
    names, size = [shortened(each, 16) for each in emotions], 7 if len(emotions) < 20 else 4
    for axes, (title, counts) in zip(panels, tables.items(), strict=True):
        turns = np.array([[counts[earlier, later] for later in emotions] for earlier in emotions])
        totals = turns.sum(axis=1)
        shares = turns / totals.clip(1)[:, None]
        axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, edgecolors=canvas.theme.paper)
        rows = [f"{y + 1}. {names[y]} ({numeral(total)})" for y, total in enumerate(totals)]
        middles = np.arange(len(emotions)) + 0.5
        axes.set_xticks(middles, [str(x + 1) for x in range(len(names))], size=size)
        axes.set_yticks(middles, rows, size=size)
        axes.set(ylim=(len(emotions), 0), title=title, xlabel=tr("Next emotion, by its number"))
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        if len(emotions) > _MOST_WITH_FIGURES:
            continue
        for y, x in np.argwhere(turns):
            ink = "white" if shares[y, x] > 0.55 else "black"
            axes.text(
                x + 0.5, y + 0.5, percent(shares[y, x]), c=ink, size=6, ha="center", va="center"
            )
