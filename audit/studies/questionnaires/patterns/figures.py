"""The figures of the patterns' results."""

from collections.abc import Callable, Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from audit.i18n import tr
from audit.report import terms
from audit.report.canvas import COLOURS, THREE_LINES, Canvas, dot, legend_keys, series
from audit.report.canvas import key as legend_key
from audit.studies.questionnaires.analysis import group_by
from audit.studies.questionnaires.patterns.conclusions import (
    Conclusion,
    R,
    in_people,
)
from audit.studies.questionnaires.patterns.entries import cells_link, pattern_labels
from audit.studies.questionnaires.patterns.findings import (
    Finding,
)
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.tasks import likert
from audit.tasks.registry import TASKS

_WORDING: dict[str, Any] = {
    "color": COLOURS[4],
    "marker": "|",
    "markersize": 6,
    "linestyle": "none",
}
_PLACEBO: dict[str, Any] = {"color": COLOURS[1], "alpha": 0.3, "linewidth": 0}


def draw_evidence(
    canvas: Canvas, scope: QuestionnaireScope, conclusions: Sequence[Conclusion]
) -> None:
    """Plot one model's conclusions, with a row per hypothesis and a panel per task."""
    labels = pattern_labels(conclusions)
    hypotheses = list(labels)
    tasks = list(dict.fromkeys(each.condition.task for each in conclusions))
    panels = canvas.row_panels(list(labels.values()), len(tasks), row=THREE_LINES)
    canvas.figure.set_figheight(canvas.figure.get_figheight() + 0.4)  # the legend
    for each in conclusions:
        axes, y = panels[tasks.index(each.condition.task)], hypotheses.index(each.hypothesis.id)
        _draw(axes, y, each)
        if people := in_people(scope.data, each):
            dot(axes, y + 0.3, people.estimate, people.low, people.high, **canvas.people)
        canvas.link(axes, y, cells_link(each))
    handles = _verdict_keys([c for c in conclusions if c.interval], linestyle="-")
    handles.append(legend_key(tr("One phrasing"), **_WORDING))
    if any(each.placebos for each in conclusions):
        handles.append(Patch(label=tr("Placebo range"), **_PLACEBO))
    canvas.legend([*handles, *_frame(canvas, scope, panels, conclusions)])


def _draw(axes: Axes, y: int, conclusion: Conclusion) -> None:
    if conclusion.placebos:
        band = conclusion.placebos.band
        axes.barh(y, 2 * band, 0.86, -band, **_PLACEBO)
    axes.plot(conclusion.estimates, [y - 0.26] * len(conclusion.estimates), **_WORDING)
    if conclusion.interval:
        dot(axes, y + 0.06, *conclusion.interval, **_look(conclusion.verdict))


def _frame(
    canvas: Canvas, scope: QuestionnaireScope, panels: Sequence[Axes], results: Sequence[R]
) -> list[Artist]:
    """Draws the title, axis and rows of each task's panel, and gives the legend's last entries."""
    by_task = group_by(results, lambda result: result.condition.task)
    for axes, (task, own) in zip(panels, by_task.items(), strict=True):
        canvas.around_zero(axes, max(result.margin for result in own), [axes])
        title, sides = terms.task_name(task), tr("← opposite   |   matches people →")
        if any(result.verdict == "invalid" for result in own):
            title = tr("{task}: not valid, a check failed", task=title)
        axes.set(title=title, xlabel=f"{tr(TASKS[task].unit)}\n{sides}")
        for row in range(1, len({result.hypothesis.id for result in results})):
            axes.axhline(row - 0.5, color=canvas.theme.faint, linewidth=0.6)
    keys: list[Artist] = [Patch(color=canvas.theme.faint, label=tr("Too small to count"))]
    if any(in_people(scope.data, result) for result in results):
        keys.append(legend_key(tr("People"), **canvas.people))
    return keys


def draw_forest(canvas: Canvas, scope: QuestionnaireScope, findings: Sequence[Finding]) -> None:
    """Draw a forest plot with a row per hypothesis, a panel per task and a marker per model."""
    labels = pattern_labels(findings)
    hypotheses = list(labels)
    tasks = list(dict.fromkeys(finding.condition.task for finding in findings))
    people = {f.hypothesis.id: human for f in findings if (human := in_people(scope.data, f))}
    lanes = len(scope.models) + (1 if people else 0)
    panels = canvas.row_panels(
        list(labels.values()), len(tasks), row=min(0.62, max(THREE_LINES, 0.07 * lanes + 0.06))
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
    for hypothesis, human in people.items():
        y = hypotheses.index(hypothesis) + (lanes - 1) / 2 * step
        axes = panels[tasks.index(likert.KEY)]
        dot(axes, y, human.estimate, human.low, human.high, **canvas.people)
    handles = legend_keys(map(scope.short_name, scope.models))
    canvas.legend([*handles, *_frame(canvas, scope, panels, findings)], 3)


def draw_verdicts(canvas: Canvas, findings: Sequence[R], row_of: Callable[[R], str]) -> None:
    """A verdict's shape for every hypothesis (across) in every condition (down)."""
    rows = list(dict.fromkeys(map(row_of, findings)))
    hypotheses = list(dict.fromkeys(finding.hypothesis.id for finding in findings))
    (axes,) = canvas.panels(0.8 + min(0.2, 6.4 / len(rows)) * len(rows))
    for verdict, own in group_by(findings, lambda finding: finding.verdict).items():
        x = [hypotheses.index(finding.hypothesis.id) for finding in own]
        y = [rows.index(row_of(finding)) for finding in own]
        axes.plot(x, y, linestyle="none", markersize=6.5, **_look(verdict))
    axes.set_xticks(range(len(hypotheses)), hypotheses)
    axes.set_yticks(range(len(rows)), rows)
    axes.set(xlim=(-0.5, len(hypotheses) - 0.5), ylim=(len(rows) - 0.5, -0.5))
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    axes.grid(axis="x", linewidth=14, alpha=0.5)
    canvas.legend(_verdict_keys(findings, markersize=6.5), 5)


def _look(verdict: str) -> dict[str, Any]:
    return {"color": terms.VERDICTS[verdict].colour, "marker": terms.VERDICTS[verdict].marker}


def _verdict_keys(results: Sequence[R], **style: Any) -> list[Artist]:
    shown = (verdict for verdict in terms.VERDICTS if any(r.verdict == verdict for r in results))
    return [legend_key(terms.verdict_name(verdict), **_look(verdict), **style) for verdict in shown]
