"""The scorecard as a picture: a row a candidate, and a panel a persona."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.patches import Patch

from audit.i18n import tr
from audit.report import terms
from audit.report.blocks import Link
from audit.report.canvas import Canvas, wrapped
from audit.report.heat import MOST_COLUMNS, ORANGE_TO_BLUE, Shades, heat
from audit.report.scope import link_to
from audit.studies.questionnaires.analysis.ranking import Candidate
from audit.studies.questionnaires.analysis.scorecard import CRITERIA, Score
from audit.studies.questionnaires.board.words import name_of
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.words import abbreviated, shortened

# With more personas than this, each gets only a square.
MOST_WITH_FIGURES = 5

_GOOD, _BAD = (terms.VERDICTS[each].colour for each in ("replicated", "reversed"))
# Of a cell, for so many figures.
_WIDTHS = (0, 0.24, 0.44, 0.6)
_BAR_STARTS, _TALLEST = 0.12, 5.6
_GAPS = (0, 0.25, 0.5, 0.75)


class _Box(NamedTuple):
    """What one panel shows of one candidate. `missed` are measures."""

    score: Score
    passes: bool | None
    missed: Collection[str]
    link: Link


def scorecard(canvas: Canvas, scope: QuestionnaireScope, candidates: Sequence[Candidate]) -> None:
    personas = list(candidates[0].scores)
    measures = _measures([score for each in candidates for score in each.scores.values()])
    row = min(0.3, _TALLEST / len(candidates))
    height = (1.4 if measures else 1.0) + row * len(candidates)
    handles = [
        Patch(color=_GOOD, label=tr("Patterns shown")),
        Patch(color=canvas.theme.band, label=tr("Neither, or cannot be told")),
        Patch(color=_BAD, label=tr("Patterns reversed")),
    ]
    if len(personas) <= MOST_WITH_FIGURES:
        panels = canvas.panels(height, len(personas), gridspec_kw={"wspace": 0})
        for axes, persona in zip(panels, personas, strict=True):
            name = scope.persona_name(persona)
            _panel(
                canvas, axes, [_as_persona(each, persona, name) for each in candidates], measures
            )
            axes.set_title(wrapped(name, len(personas)), weight="bold", size=7)
    else:
        panels = canvas.panels(height + 0.5, 2, width_ratios=(1, 3.4))
        _panel(canvas, panels[0], list(map(_over_personas, candidates)), measures)
        handles += _each_persona(panels[1], scope, candidates)
    labels = [_label(scope, each, row) for each in candidates]
    if len(candidates) > 1:
        labels = [f"{each.rank}. {label}" for each, label in zip(candidates, labels, strict=True)]
    panels[0].set_yticks(range(len(candidates)), labels, size=6.5)
    canvas.legend(handles, 3)


def _as_persona(candidate: Candidate, persona: str, name: str) -> _Box:
    score = candidate.scores[persona]
    link = link_to(f"{name_of(candidate)}, {name}", candidate.trial.cells(persona))
    return _Box(score, score.passes, [CRITERIA[each] for each in score.missed], link)


def _over_personas(candidate: Candidate) -> _Box:
    cells = candidate.overall.cells
    return _Box(candidate.overall, candidate.passes, (), link_to(name_of(candidate), cells))


def _panel(canvas: Canvas, axes: Axes, boxes: Sequence[_Box], measures: dict[str, str]) -> None:
    bar_ends = 0.98 - _WIDTHS[len(measures)]
    width = (1 - bar_ends) / max(1, len(measures))
    places = {name: bar_ends + width * (n + 0.5) for n, name in enumerate(measures)}
    for y, box in enumerate(boxes):
        _cell(canvas, axes, y, box, bar_ends, places)
        canvas.link(axes, y, box.link)
    axes.set(xlim=(0, 1), ylim=(len(boxes) - 0.5, -0.5), yticks=[])
    ticks = [(_BAR_STARTS + bar_ends) / 2, *places.values()]
    headings = [tr("patterns"), *measures.values()]
    axes.set_xticks(ticks, headings, size=6, rotation=90 if measures else 0)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)


def _each_persona(
    axes: Axes, scope: QuestionnaireScope, candidates: Sequence[Candidate]
) -> list[Patch]:
    """By the gap closed; or, where no persona has one, by the patterns."""
    personas = sorted(candidates[0].scores, key=scope.persona_name)
    scores = [[each.scores[persona] for persona in personas] for each in candidates]
    values = [[score.counted("gap_closed") for score in row] for row in scores]
    names = (
        tr("Further than a blind guess"),
        *(
            tr("{low:.0%} to {high:.0%} of the gap closed", low=a, high=b)
            for a, b in pairwise(_GAPS)
        ),
        tr("Over {low:.0%} of the gap closed", low=_GAPS[-1]),
    )
    shades = Shades(_GAPS, ORANGE_TO_BLUE, names)
    legend = shades.legend()
    if all(value is None for row in values for value in row):
        values = [list(map(_balance, row)) for row in scores]
        shades, legend = Shades((-0.5, 0.5), (_BAD, ORANGE_TO_BLUE[2], _GOOD), ()), []
    titles = [shortened(scope.persona_name(persona), 18) for persona in personas]
    heat(axes, values, titles if len(titles) <= MOST_COLUMNS else [], shades)
    failing = [
        (x, y) for y, row in enumerate(scores) for x, s in enumerate(row) if s.passes is False
    ]
    if failing:
        size = min(3.5, 150 / len(personas))
        axes.plot(*zip(*failing, strict=True), "x", color="black", markersize=size, mew=0.6)
    return legend


def _balance(score: Score) -> float | None:
    """One reversed pattern outweighs any that are shown."""
    if score.replicated is None:
        return None
    return -1 if score.reversed else min(1, score.replicated)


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
    canvas: Canvas, axes: Axes, y: int, box: _Box, bar_ends: float, places: dict[str, float]
) -> None:
    score, passes, missed, _ = box
    tint = {True: _GOOD, False: _BAD, None: canvas.theme.band}[passes]
    axes.barh(y, 1, 0.92, color=tint, alpha=0.14, linewidth=0)
    if passes is not None:
        axes.text(0.06, y, "✓" if passes else "✗", color=tint, ha="center", va="center")
    if not score.followed:
        words = tr("did not follow") if places else "–"
        axes.text(0.55, y, words, ha="center", va="center", size=6, style="italic")
        return
    _patterns(canvas, axes, y, score, bar_ends)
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
