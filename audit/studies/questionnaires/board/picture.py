"""The scorecard as a picture: a row a candidate, and a panel a persona."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import Patch

from audit.i18n import tr
from audit.report import terms
from audit.report.canvas import Canvas, wrapped
from audit.report.scope import link_to
from audit.studies.questionnaires.analysis.ranking import Candidate
from audit.studies.questionnaires.analysis.scorecard import CRITERIA, Score
from audit.studies.questionnaires.board.words import name_of
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.words import abbreviated

# With more personas than this, a cell has room only for its bar.
MOST_WITH_FIGURES = 5

_GOOD, _BAD = (terms.VERDICTS[each].colour for each in ("replicated", "reversed"))
# Of a cell, for so many figures.
_WIDTHS = (0, 0.24, 0.44, 0.6)
_BAR_STARTS, _TALLEST = 0.12, 5.6


def scorecard(canvas: Canvas, scope: QuestionnaireScope, candidates: Sequence[Candidate]) -> None:
    personas = list(candidates[0].scores)
    scores = [score for each in candidates for score in each.scores.values()]
    measures = _measures(scores) if len(personas) <= MOST_WITH_FIGURES else {}
    row, turned = min(0.3, _TALLEST / len(candidates)), 90 if measures else 0
    height = (1.4 if measures else 1.0) + row * len(candidates)
    panels = canvas.panels(height, len(personas), gridspec_kw={"wspace": 0})
    bar_ends = 0.98 - _WIDTHS[len(measures)]
    width = (1 - bar_ends) / max(1, len(measures))
    places = {name: bar_ends + width * (n + 0.5) for n, name in enumerate(measures)}
    for axes, persona in zip(panels, personas, strict=True):
        for y, candidate in enumerate(candidates):
            _cell(canvas, axes, y, candidate.scores[persona], bar_ends, places)
            title = f"{name_of(candidate)}, {scope.persona_name(persona)}"
            canvas.link(axes, y, link_to(title, candidate.trial.cells(persona)))
        axes.set(xlim=(0, 1), ylim=(len(candidates) - 0.5, -0.5), yticks=[])
        middle = (_BAR_STARTS + bar_ends) / 2
        headings = [tr("patterns"), *measures.values()]
        axes.set_xticks([middle, *places.values()], headings, size=6, rotation=turned)
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
        axes.spines[:].set_visible(False)
        axes.set_title(wrapped(scope.persona_name(persona), len(personas)), weight="bold", size=7)
    labels = [_label(scope, each, row) for each in candidates]
    if len(candidates) > 1:
        labels = [f"{each.rank}. {label}" for each, label in zip(candidates, labels, strict=True)]
    panels[0].set_yticks(range(len(candidates)), labels, size=6.5)
    canvas.legend(
        [
            Patch(color=_GOOD, label=tr("Patterns shown")),
            Patch(color=canvas.theme.band, label=tr("Neither, or cannot be told")),
            Patch(color=_BAD, label=tr("Patterns reversed")),
        ]
    )


def _measures(scores: Sequence[Score]) -> dict[str, str]:
    """Those that say something, with their headings."""
    missed = {CRITERIA[name] for score in scores if score.followed for name in score.missed}
    headings = {
        "gap_closed": tr("gap closed, %"),
        "diversity": tr("diversity, %"),
        "refused": tr("refused, %"),
    }
    return {
        name: heading
        for name, heading in headings.items()
        if name in missed or any(round(score.counted(name) or 0, 2) for score in scores)
    }


def _label(scope: QuestionnaireScope, candidate: Candidate, row: float) -> str:
    model, arm = scope.short_name(candidate.trial.model, 24), candidate.trial.arm
    if not arm:
        return model
    arms = [each.name for each in scope.plan.arms]
    if row >= 0.22:
        return terms.candidate_name(f"{model}\n", abbreviated(arms, 18)[arm])
    return terms.candidate_name(model, abbreviated(arms, 12)[arm])


def _cell(
    canvas: Canvas, axes: Axes, y: int, score: Score, bar_ends: float, places: dict[str, float]
) -> None:
    tint = {True: _GOOD, False: _BAD, None: canvas.theme.band}[score.passes]
    axes.barh(y, 1, 0.92, color=tint, alpha=0.14, linewidth=0)
    if score.passes is not None:
        axes.text(0.06, y, "✓" if score.passes else "✗", color=tint, ha="center", va="center")
    if not score.followed:
        words = tr("did not follow") if places else "–"
        axes.text(0.55, y, words, ha="center", va="center", size=6, style="italic")
        return
    _patterns(canvas, axes, y, score, bar_ends)
    missed = {CRITERIA[name] for name in score.missed}
    for name, x in places.items():
        look: dict[str, Any] = {"color": _BAD, "weight": "bold"} if name in missed else {}
        figure = terms.percent(score.counted(name)).removesuffix("%")
        axes.text(x, y, figure, ha="center", va="center", size=5.5, **look)


def _patterns(canvas: Canvas, axes: Axes, y: int, score: Score, bar_ends: float) -> None:
    shown, opposite, tested = score.replicated or 0, score.reversed or 0, len(score.conclusions)
    left = _BAR_STARTS
    parts = ((shown, _GOOD), (tested - shown - opposite, canvas.theme.band), (opposite, _BAD))
    for count, colour in parts:
        if count:
            width = (bar_ends - _BAR_STARTS) * count / tested
            axes.barh(y, width, 0.6, left, color=colour, linewidth=0)
            ink = canvas.theme.ink if colour == canvas.theme.band else "white"
            axes.text(
                left + width / 2, y, str(count), color=ink, ha="center", va="center", size=5.5
            )
            left += width
