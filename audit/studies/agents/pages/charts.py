"""The agents' figures."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from audit.i18n import tr
from audit.report.canvas import COLOURS, Canvas, dot, key, series, wrapped
from audit.report.heat import ORANGE_TO_BLUE, Shades, heat
from audit.report.terms import number
from audit.studies.agents.analysis.routing import RouterResult
from audit.studies.agents.analysis.signals import CHANCE, FEATURES, Signal
from audit.studies.agents.analysis.timelines import ActionKind, Timeline
from audit.studies.agents.names import router_name, target_name
from audit.words import shortened

LINES = 4
_SLIGHT, _STRONG = 0.25, 0.75


def draw_signals(signals: Sequence[Signal], canvas: Canvas) -> None:
    panels = canvas.row_panels([router_name(each) for each in FEATURES], len(signals))
    least = min(each.low for signal in signals for each in signal.aurocs.values())
    for axes, signal in zip(panels, signals, strict=True):
        axes.axvline(CHANCE, color=canvas.theme.band)
        row = [FEATURES.index("random") + 0.25] * len(signal.random_sets)
        axes.plot(signal.random_sets, row, "|", color=canvas.theme.ink, markersize=4, alpha=0.6)
        for y, features in enumerate(FEATURES):
            dot(axes, y, *signal.aurocs[features], **_look(features))
        axes.set(xlim=(min(0.4, least - 0.02), 1.02), xlabel=tr("AUROC"))
        axes.set_title(wrapped(target_name(signal.target), len(signals)))


def draw_routing(standings: Sequence[RouterResult], canvas: Canvas) -> None:
    (axes,) = canvas.row_panels([router_name(each.router) for each in standings])
    for y, each in enumerate(standings):
        dot(axes, y, *each.share, **_look(each.router))
    axes.set(xlim=(-0.02, 1.02), xlabel=tr("Games won"))
    axes.xaxis.set_major_formatter(PercentFormatter(1, 0))


def _look(name: str) -> dict[str, Any]:
    return series(0 if name == "emotion" else 1)


def draw_action_states(kinds: Sequence[ActionKind], emotions: list[str], canvas: Canvas) -> None:
    edges = (-_STRONG, -_SLIGHT, _SLIGHT, _STRONG)
    names = [
        tr("below {value}", value=number(-_STRONG)),
        tr("below {value}", value=number(-_SLIGHT)),
        tr("as usual"),
        tr("above {value}", value=number(_SLIGHT)),
        tr("above {value}", value=number(_STRONG)),
    ]
    shades = Shades(edges, ORANGE_TO_BLUE, names)
    (axes,) = canvas.panels(1.3 + 0.2 * len(kinds))
    heat(axes, [kind.state.tolist() for kind in kinds], emotions, shades)
    axes.set_yticks(range(len(kinds)), [shortened(kind.name, 24) for kind in kinds])
    canvas.legend(shades.legend(), 5)


def draw_timeline(timeline: Timeline, emotions: list[str], at: int | None, canvas: Canvas) -> None:
    """Plot the emotions that vary most. `at` marks how many steps have been replayed."""
    states, theme = timeline.states, canvas.theme
    assert states is not None
    (axes,) = canvas.panels(2.7)
    handles = []
    for index, place in enumerate(np.argsort(-states.std(axis=0), kind="stable")[:LINES]):
        handles += axes.plot(states[:, place], label=emotions[place], markersize=3, **series(index))
    for place in timeline.shifts:
        axes.axvspan(place, place + 1, color=theme.faint, zorder=0)
    failed = [number for number, step in enumerate(timeline.episode.steps, 1) if step.failed]
    cross: dict[str, Any] = {"marker": "x", "color": COLOURS[5], "linestyle": "none"}
    axes.plot(
        failed, [0] * len(failed), transform=axes.get_xaxis_transform(), clip_on=False, **cross
    )
    if at is not None:
        axes.axvline(at, color=theme.ink, linestyle=":")
    axes.set(xlabel=tr("After step"), ylabel=tr("Standard deviations"))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    marks = [Patch(color=theme.faint, label=tr("Sharp shift")), key(tr("Failed step"), **cross)]
    canvas.legend([*handles, *marks], 3)
