"""Charts of hypotheses' estimates and verdicts."""

from collections.abc import Callable, Sequence
from math import ceil

from matplotlib.axes import Axes
from matplotlib.patches import Patch

from audit.i18n import tr
from audit.report import terms
from audit.report.canvas import COLOURS, Canvas, dot, key, series
from audit.studies.questionnaires.analysis.ablations import Pair, R
from audit.studies.questionnaires.analysis.findings import Finding
from audit.studies.questionnaires.scope import QuestionnaireScope, cells_link
from audit.tasks import likert
from audit.tasks.registry import TASKS
from audit.words import abbreviated


def forest(canvas: Canvas, scope: QuestionnaireScope, findings: Sequence[Finding]) -> None:
    """One row a hypothesis, one panel a task, one marker a model."""
    hypotheses = list(dict.fromkeys(finding.hypothesis.id for finding in findings))
    tasks = list(dict.fromkeys(finding.condition.task for finding in findings))
    people = {f.hypothesis.id: human for f in findings if (human := scope.data.in_people(f))}
    lanes = len(scope.models) + (1 if people else 0)
    panels = canvas.row_panels(
        hypotheses, len(tasks), row=min(0.62, max(0.24, 0.07 * lanes + 0.06))
    )
    canvas.figure.set_figheight(canvas.figure.get_figheight() + 0.07 * (lanes - 1))  # the legend
    step = 0.8 / lanes
    for finding in findings:
        if finding.interval:
            axes = panels[tasks.index(finding.condition.task)]
            lane = scope.models.index(finding.condition.model)
            y = hypotheses.index(finding.hypothesis.id) + (lane - (lanes - 1) / 2) * step
            dot(axes, y, *finding.interval, **series(lane), markersize=4.5 if lanes < 6 else 3.5)
            canvas.link(axes, y, cells_link(finding), step)
    human_look = {"color": canvas.theme.ink, "marker": "*", "markersize": 7}
    for hypothesis, human in people.items():
        y = hypotheses.index(hypothesis) + (lanes - 1) / 2 * step
        dot(panels[tasks.index(likert.KEY)], y, human.estimate, human.low, human.high, **human_look)
    for axes, task in zip(panels, tasks, strict=True):
        margin = max(finding.margin for finding in findings if finding.condition.task == task)
        around_zero(canvas, axes, margin, [axes])
        sides = tr("← reversed   |   like people →")
        axes.set(title=terms.task_name(task), xlabel=f"{tr(TASKS[task].unit)}\n{sides}")
        for row in range(1, len(hypotheses)):
            axes.axhline(row - 0.5, color=canvas.theme.faint, linewidth=0.6)
    handles = [
        key(scope.short_name(model), **series(index)) for index, model in enumerate(scope.models)
    ]
    margin_key = Patch(color=canvas.theme.faint, label=tr("Too small to count"))
    if people:
        handles.append(key(tr("People"), **human_look))
    canvas.legend([*handles, margin_key], 3)


def paired(canvas: Canvas, pairs: Sequence[Pair[R]], names: tuple[str, str]) -> None:
    """Two conditions' estimates, joined, as shares of their score's range. One panel a model."""
    models = list(dict.fromkeys(pair.first.condition.model for pair in pairs))
    hypotheses = list(dict.fromkeys(pair.first.hypothesis.id for pair in pairs))
    columns = min(3, len(models))
    rows = ceil(len(models) / columns)
    height = 0.8 + rows * (0.35 + 0.17 * len(hypotheses))
    panels = canvas.panels(height, columns, rows, sharex=True, sharey=True)
    looks = ({"color": COLOURS[0], "marker": "o"}, {"color": COLOURS[1], "marker": "s"})
    for pair in pairs:
        axes = panels[models.index(pair.first.condition.model)]
        row = hypotheses.index(pair.first.hypothesis.id)
        for finding, look, shift in zip(pair, looks, (-0.15, 0.15), strict=True):
            assert finding.interval
            x, low, high = (100 * value / finding.score_range for value in finding.interval)
            dot(axes, row + shift, x, low, high, **look, markersize=4)
            canvas.link(axes, row + shift * 1.6, cells_link(finding), 0.48)
    for axes, model in zip(panels, models, strict=False):
        axes.set_title(abbreviated(models, 30)[model])
        axes.set_yticks(range(len(hypotheses)), hypotheses)
        axes.set_ylim(len(hypotheses) - 0.5, -0.5)
        axes.grid(axis="y")
    for axes in panels[: len(models)]:
        axes.tick_params(labelbottom=True)
        around_zero(canvas, axes, 100 * pairs[0].first.margin / pairs[0].first.score_range, panels)
    panels[len(models) - 1 - (len(models) - 1) % columns].set_xlabel(
        tr("Estimate, % of the score's range")
    )
    for axes in panels[len(models) :]:
        axes.set_visible(False)
    canvas.legend([key(name, **look) for name, look in zip(names, looks, strict=True)])


def grid(canvas: Canvas, findings: Sequence[R], row_of: Callable[[R], str]) -> None:
    """A verdict's shape for every hypothesis (across) in every condition (down)."""
    rows = list(dict.fromkeys(map(row_of, findings)))
    hypotheses = list(dict.fromkeys(finding.hypothesis.id for finding in findings))
    (axes,) = canvas.panels(0.8 + min(0.2, 6.4 / len(rows)) * len(rows))
    shown = [verdict for verdict in terms.VERDICTS if any(f.verdict == verdict for f in findings)]
    for verdict in shown:
        look = terms.VERDICTS[verdict]
        chosen = [finding for finding in findings if finding.verdict == verdict]
        x = [hypotheses.index(finding.hypothesis.id) for finding in chosen]
        y = [rows.index(row_of(finding)) for finding in chosen]
        axes.plot(
            x, y, look.marker, color=look.colour, markersize=6.5, label=terms.verdict_name(verdict)
        )
    axes.set_xticks(range(len(hypotheses)), hypotheses)
    axes.set_yticks(range(len(rows)), rows)
    axes.set(xlim=(-0.5, len(hypotheses) - 0.5), ylim=(len(rows) - 0.5, -0.5))
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    axes.grid(axis="x", linewidth=14, alpha=0.5)
    canvas.legend(axes.get_lines(), 5)


def around_zero(canvas: Canvas, axes: Axes, margin: float, peers: Sequence[Axes]) -> None:
    """Zero in the middle, so that the two directions look alike."""
    drawn = [x for each in peers for x in each.dataLim.intervalx if abs(x) < 1e9]
    reach = 1.12 * max([2 * margin, *map(abs, drawn)])
    axes.axvspan(-margin, margin, color=canvas.theme.faint, zorder=0)
    axes.axvline(0, color=canvas.theme.band, linewidth=0.8)
    axes.set_xlim(-reach, reach)
    axes.locator_params(axis="x", nbins=6)
