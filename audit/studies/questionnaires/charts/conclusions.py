"""One figure with all the evidence for each hypothesis."""

from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from audit.i18n import tr
from audit.report import terms
from audit.report.canvas import COLOURS, Canvas, dot, key
from audit.studies.questionnaires.analysis.conclusions import Conclusion
from audit.studies.questionnaires.charts.estimates import around_zero
from audit.studies.questionnaires.scope import QuestionnaireScope, cells_link
from audit.tasks.registry import TASKS

_WORDING: dict[str, Any] = {
    "color": COLOURS[4],
    "marker": "|",
    "markersize": 6,
    "linestyle": "none",
}
_PLACEBO: dict[str, Any] = {"color": COLOURS[1], "alpha": 0.3, "linewidth": 0}


def evidence(canvas: Canvas, scope: QuestionnaireScope, conclusions: Sequence[Conclusion]) -> None:
    """One model's: a row a hypothesis, and a panel a task."""
    hypotheses = list(dict.fromkeys(each.hypothesis.id for each in conclusions))
    tasks = list(dict.fromkeys(each.condition.task for each in conclusions))
    panels = canvas.row_panels(hypotheses, len(tasks), row=min(0.3, 2.4 / len(hypotheses)))
    canvas.figure.set_figheight(canvas.figure.get_figheight() + 0.4)  # the legend
    human: dict[str, Any] = {"color": canvas.theme.ink, "marker": "*", "markersize": 7}
    for each in conclusions:
        axes, y = panels[tasks.index(each.condition.task)], hypotheses.index(each.hypothesis.id)
        _draw(axes, y, each)
        if people := scope.data.in_people(each):
            dot(axes, y + 0.3, people.estimate, people.low, people.high, **human)
        canvas.link(axes, y, cells_link(each))
    for axes, task in zip(panels, tasks, strict=True):
        own = [each for each in conclusions if each.condition.task == task]
        around_zero(canvas, axes, max(each.margin for each in own), [axes])
        sides = tr("← reversed   |   like people →")
        axes.set(title=_title(task, own), xlabel=f"{tr(TASKS[task].unit)}\n{sides}")
        for row in range(1, len(hypotheses)):
            axes.axhline(row - 0.5, color=canvas.theme.faint, linewidth=0.6)
    handles: list[Artist] = [
        key(terms.verdict_name(verdict), linestyle="-", color=look.colour, marker=look.marker)
        for verdict, look in terms.VERDICTS.items()
        if any(each.verdict == verdict and each.interval for each in conclusions)
    ]
    handles.append(key(tr("One wording"), **_WORDING))
    if any(each.placebos for each in conclusions):
        handles.append(Patch(label=tr("Placebo band"), **_PLACEBO))
    handles.append(Patch(color=canvas.theme.faint, label=tr("Too small to count")))
    if any(map(scope.data.in_people, conclusions)):
        handles.append(key(tr("People"), **human))
    canvas.legend(handles)


def _draw(axes: Axes, y: int, conclusion: Conclusion) -> None:
    if conclusion.placebos:
        band = conclusion.placebos.band
        axes.barh(y, 2 * band, 0.86, -band, **_PLACEBO)
    axes.plot(conclusion.estimates, [y - 0.26] * len(conclusion.estimates), **_WORDING)
    if conclusion.interval:
        look = terms.VERDICTS[conclusion.verdict]
        dot(axes, y + 0.06, *conclusion.interval, color=look.colour, marker=look.marker)


def _title(task: str, conclusions: Sequence[Conclusion]) -> str:
    if any(each.verdict == "invalid" for each in conclusions):
        return tr("{task}: it did not follow the questions", task=terms.task_name(task))
    return terms.task_name(task)
