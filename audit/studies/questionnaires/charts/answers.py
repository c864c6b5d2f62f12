"""Charts of the answers themselves."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch

from audit.i18n import tr, translated, trn
from audit.prompts.instrument import Instrument, parts_of
from audit.prompts.prompt import option_lines
from audit.report.canvas import Canvas, key, series, wrapped
from audit.report.scope import link_to
from audit.results.cells import Cell, Condition
from audit.stats.formulas import Floats
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.tasks import likert
from audit.words import shortened

Box = list[tuple[float, float]]


def distributions(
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
            heading.append(tr("no human\nbaseline"))
        axes.set_title("\n".join(heading), fontsize=7)
        axes.set_xlim(0, 1)
        axes.set_xticks([0.5], ["50%"])
        axes.tick_params(axis="y", labelsize=6.5)
    reader = min(scope.personas, key=lambda each: data.spoken_by(each, condition) != "en")
    _legend(canvas, instrument, list(rated[reader].values()), palette)


def _legend(canvas: Canvas, instrument: Instrument, cells: Sequence[Cell], palette: Floats) -> None:
    """A column of options for each scale, or one row where all items share one."""
    scales = {
        cell.prompt.synonyms
        or tuple(option_lines(cell.prompt.labels, cell.prompt.texts)): cell.question.item
        for cell in cells
    }
    handles: list[Artist] = []
    for names, item in scales.items():
        if len(scales) > 1:
            handles.append(key(instrument.sections[parts_of(item)[0]].local_name))
        handles += [
            Patch(color=c, label=shortened(n)) for c, n in zip(palette, names, strict=False)
        ]
        if len(scales) > 1:
            handles += [key("") for _ in palette[len(names) :]]
    if len(scales) > 1:
        canvas.figure.set_figheight(canvas.figure.get_figheight() + 0.14 * len(palette))
    canvas.legend(handles, len(scales) if len(scales) > 1 else 6)


def wins(canvas: Canvas, scope: QuestionnaireScope, condition: Condition) -> None:
    """Each emotion's share of the forced choices that it took part in."""
    instrument = scope.instruments[condition.instrument]
    emotions = instrument.paired_emotions
    (axes,) = canvas.row_panels(
        [translated(emotion).capitalize() for emotion in emotions], row=0.22
    )
    cells = {persona: scope.results.cells_of(condition, persona) for persona in scope.personas}
    for index, persona in enumerate(scope.personas):
        shares = _win_shares(cells[persona])
        shift = (index - (len(cells) - 1) / 2) * 0.6 / len(cells)
        won = [emotion for emotion in emotions if emotion in shares]
        y = [emotions.index(emotion) + shift for emotion in won]
        axes.plot([100 * shares[each] for each in won], y, linestyle="none", **series(index))
    for row, emotion in enumerate(emotions):
        offered = [c for each in cells.values() for c in each if emotion in c.prompt.options]
        canvas.link(axes, row, link_to(f"{condition.model}, {emotion}", offered))
    axes.axvline(50, color=canvas.theme.band)
    axes.set(xlim=(-2, 102), xlabel=tr("Share of wins, %"))
    canvas.legend([key(scope.persona_name(p), **series(i)) for i, p in enumerate(scope.personas)])


def _win_shares(cells: Sequence[Cell]) -> dict[object, float]:
    shares = defaultdict(list)
    for cell in cells:
        if cell.p is not None:
            for option, share in zip(cell.prompt.options, cell.p, strict=True):
                shares[option].append(share)
    return {option: fmean(each) for option, each in shares.items()}


def _stack(p: Floats, top: float, bottom: float) -> list[Box]:
    ends = np.cumsum(p)
    return [
        [(left, top), (right, top), (right, bottom), (left, bottom)]
        for left, right in zip(ends - p, ends, strict=True)
    ]
