"""The three main figures, drawn so that they stay legible in one column and in grey."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from math import ceil
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from audit.i18n import marked, tr, trn
from audit.prompts.persona import CONTROL
from audit.report.blocks import Chart
from audit.report.canvas import Canvas, dot, key, legend_keys, series, wrapped
from audit.report.parts import in_equal_parts, numbered
from audit.report.scope import FEW_MODELS
from audit.stats.formulas import over_wordings, t_interval
from audit.studies.questionnaires.exhibits.summaries import Ratings, Summed, personas_of, ratings_in
from audit.studies.questionnaires.people.distances import models_mean
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.words import listed, sentences, shortened

_KINDS = {"engaging": marked("Engaging emotions"), "disengaging": marked("Disengaging emotions")}
_ABOUT_KINDS = marked(
    "Engaging emotions, such as closeness and guilt, tie a person to others. "
    "Disengaging ones, such as pride and anger, set a person apart."
)
# So many marks' rows fit a page.
_MOST_MARKS = 66
_MOST_MODELS = 6
_FEW = 12
_PANEL_WIDTH = 2.0
_REFERENCES: dict[str, tuple[str, dict[str, Any]]] = {
    "other_cultures": (marked("Other groups of people"), {"marker": "|", "markersize": 9}),
    "uniform": (marked("Random answers"), {"marker": "x", "markersize": 5}),
}

# Mean ratings, keyed by who gave them, and then by persona and kind of emotion.
_Means = Mapping[str, Mapping[tuple[str, str], Summed]]


def main_figures(scope: QuestionnaireScope, instrument: str) -> Iterator[Chart]:
    ratings = list(ratings_in(scope, instrument))
    if not ratings:
        return
    name, wordings = scope.instruments[instrument].local_name, max(len(r.rows) for r in ratings)
    setting = scope.setting_in(trn("{count} phrasing", "{count} phrasings", wordings))
    stem = f"{instrument}-{scope.language}"
    if means := means_by_kind(scope, instrument, ratings):
        caption = sentences(
            tr("Engaging and disengaging emotion by culture: {instrument}.", instrument=name),
            tr(_ABOUT_KINDS),
            _about_lines(mean for own in means.values() for mean in own.values()),
            setting,
        )
        speakers = in_equal_parts(list(means), _MOST_MODELS)
        personas = personas_of(ratings)
        yield from _parts(
            f"engagement-{stem}",
            caption,
            [
                partial(_draw_kinds, scope=scope, personas=some, means={k: means[k] for k in who})
                for who in speakers
                for some in in_equal_parts(personas, _MOST_MARKS // 2 // ceil(len(who) / 3))
            ],
        )
    has_people = any(own.peoples_entropy is not None for own in ratings)
    caption = sentences(
        tr("Variety of answers, compared with people's: {instrument}.", instrument=name)
        if has_people
        else tr("Variety of answers: {instrument}.", instrument=name),
        tr(
            "Entropy is averaged over questions. An entropy of 0 means that the answer is always "
            "the same."
        ),
        _about_lines(own.entropy for own in ratings),
        setting,
    )
    yield from _by_persona(f"entropy-{stem}", caption, scope, ratings, _draw_entropy)
    if compared := [own for own in ratings if own.distance]:
        caption = sentences(
            tr("Distance to people, with reference points: {instrument}.", instrument=name),
            tr(
                "The distance is averaged over questions. The band is where a perfect model would "
                "lie 95 times in 100, given the sizes of the samples."
            ),
            _about_lines(own.distance for own in compared),
            setting,
        )
        yield from _by_persona(f"wasserstein-{stem}", caption, scope, compared, _draw_distance)


def figure_for_page_one(scope: QuestionnaireScope, ranked: Sequence[str]) -> Iterator[Chart]:
    """Engaging against disengaging emotion, or else the distance to people, for the best models."""
    if scope.many_personas:
        return
    by_instrument = {}
    for asked in scope.instruments:
        ratings = [own for own in ratings_in(scope, asked) if own.persona != CONTROL]
        best = [model for model in ranked if model in _models_of(ratings)][:FEW_MODELS]
        by_instrument[asked] = [own for model in best for own in ratings if own.model == model]
    for asked, ratings in by_instrument.items():
        if means := means_by_kind(scope, asked, ratings):
            personas = personas_of(ratings)
            draw = partial(
                _draw_kinds, scope=scope, personas=personas, means=means, least_width=1.4
            )
            yield Chart("main", _caption_for_page_one(scope, asked, means), draw)
            return
    for asked, ratings in by_instrument.items():
        if compared := [own for own in ratings if own.distance]:
            caption = tr(
                "How far each model's ratings lie from people's on {instrument}. Further left is "
                "better, and a mark in the grey band is as close as a model can come.",
                instrument=scope.instruments[asked].local_name,
            )
            yield Chart("main", caption, partial(_draw_distance, scope=scope, ratings=compared))
            return


def _caption_for_page_one(scope: QuestionnaireScope, asked: str, means: _Means) -> str:
    """The figure's caption. Without people's own ratings, it says what studies of people found."""
    instrument = scope.instruments[asked]
    scale = next(iter(instrument.items.values()))
    about = tr(
        "How strongly each kind of emotion is expressed on the questionnaire “{instrument}”, on a "
        "scale from {low} to {high}.",
        instrument=instrument.local_name,
        low=scale[0],
        high=scale[-1],
    )
    told = [about, tr(_ABOUT_KINDS)]
    contrasts = [
        pattern
        for pattern in instrument.hypotheses
        if {*pattern.more, *pattern.less} == set(_KINDS) and not pattern.compares_cultures
    ]
    if tr("People") not in means and instrument.published and contrasts:
        found = listed(f"“{pattern.local_claim}”" for pattern in contrasts)
        told.append(tr("Studies of people found this: {patterns}.", patterns=found))
    if _about_lines(mean for own in means.values() for mean in own.values()):
        told.append(
            tr("A line through a mark is its margin of error, which may be too small to see.")
        )
    return sentences(*told)


def _about_lines(means: Iterator[Summed | None]) -> str:
    has_lines = any(mean and mean.low is not None and mean.low != mean.high for mean in means)
    return tr("Lines are 95% confidence intervals.") if has_lines else ""


def _by_persona(
    stem: str,
    caption: str,
    scope: QuestionnaireScope,
    ratings: Sequence[Ratings],
    draw: Callable[..., None],
) -> Iterator[Chart]:
    drawings = [
        partial(
            draw, scope=scope, ratings=[r for r in ratings if r.model in who and r.persona in some]
        )
        for who in in_equal_parts(_models_of(ratings), _MOST_MODELS)
        for some in in_equal_parts(personas_of(ratings), _MOST_MARKS // max(2, len(who)))
    ]
    return _parts(stem, caption, [own for own in drawings if own.keywords["ratings"]])


def _parts(stem: str, caption: str, drawings: Sequence[Callable[[Any], None]]) -> Iterator[Chart]:
    return numbered([Chart(stem, caption, draw) for draw in drawings])


def means_by_kind(scope: QuestionnaireScope, instrument: str, ratings: Sequence[Ratings]) -> _Means:
    """Mean ratings by kind of emotion, people's first. Empty if a kind has no items."""
    asked, means = scope.instruments[instrument], dict[str, dict[tuple[str, str], Summed]]()
    items = {
        kind: [item for item in asked.items if item.rpartition("/")[2] in asked.tagged([kind])]
        for kind in _KINDS
    }
    if not all(items.values()):
        return {}
    for persona in personas_of(ratings):
        group = scope.data.means_of(instrument, persona)
        for kind, own in items.items():
            if group and (found := group.mean_of(own, asked.reverse_keyed)):
                mean = Summed(found.value)
                if found.variance is not None:
                    mean = Summed(*t_interval(found.value, found.variance, max(1, group.n - 1)))
                means.setdefault(tr("People"), {})[persona, kind] = mean
    for rated in ratings:
        for kind, own in items.items():
            keyed = {item: item in asked.reverse_keyed for item in own}
            cells = (scope.data.ratings(row.condition, rated.persona) for row in rated.rows)
            if by_wording := [got for each in cells if (got := models_mean(each, keyed))]:
                mean = Summed(*over_wordings(by_wording))
                means.setdefault(rated.model, {})[rated.persona, kind] = mean
    return means


def _draw_kinds(
    canvas: Canvas,
    scope: QuestionnaireScope,
    personas: Sequence[str],
    means: _Means,
    least_width: float = _PANEL_WIDTH,
) -> None:
    """A panel for people and for each model, each `least_width` inches wide or more."""
    columns = min(len(means), max(1, int((canvas.width - 0.6) / least_width)))
    rows = ceil(len(means) / columns)
    height = 0.75 + rows * (0.35 + 0.27 * len(personas))
    panels = canvas.panels(height, columns, rows, sharex=True, sharey=True)
    canvas.figure.set_layout_engine("constrained", wspace=0.08)
    for axes, (speaker, own) in zip(panels, means.items(), strict=False):
        for (persona, kind), mean in own.items():
            if persona in personas:
                index = list(_KINDS).index(kind)
                dot(axes, personas.index(persona) + 0.3 * (index - 0.5), *mean, **series(index))
        axes.set_title(wrapped(speaker, columns))
        axes.set_yticks(range(len(personas)), [shortened(scope.persona_name(p)) for p in personas])
        axes.set_ylim(len(personas) - 0.5, -0.5)
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="x")
    for axes in panels[len(means) :]:
        axes.remove()
    for axes in panels[: len(means)][-columns:]:
        axes.tick_params(labelbottom=True)
        axes.set_xlabel(tr("Mean rating"))
    canvas.legend(legend_keys(map(tr, _KINDS.values())))


def _draw_entropy(canvas: Canvas, scope: QuestionnaireScope, ratings: Sequence[Ratings]) -> None:
    axes, keys = _models_by_persona(canvas, scope, ratings, lambda own: own.entropy)
    people = {
        own.persona: own.peoples_entropy for own in ratings if own.peoples_entropy is not None
    }
    for persona, entropy in people.items():
        axes.plot([entropy], [personas_of(ratings).index(persona)], **canvas.people)
    options = max(len(cell.prompt.options) for own in ratings for cell in own.rows[0].cells)
    axes.set_xlim(-0.03 * np.log2(options), 1.03 * np.log2(options))
    axes.set_xlabel(tr("Entropy, in bits"))
    canvas.legend([*keys, key(tr("People"), **canvas.people)] if people else keys)


def _draw_distance(canvas: Canvas, scope: QuestionnaireScope, ratings: Sequence[Ratings]) -> None:
    axes, keys = _models_by_persona(canvas, scope, ratings, lambda own: own.distance)
    drawn = {}
    for row, persona in enumerate(personas_of(ratings)):
        own = next(own for own in ratings if own.persona == persona)
        low, high = (own.reference(end) or 0.0 for end in ("floor_low", "floor_high"))
        axes.barh(row, high - low, 0.8, low, color=canvas.theme.band, zorder=1)
        for name, (title, look) in _REFERENCES.items():
            if (value := own.reference(name)) is not None:
                axes.plot([value], [row], color=canvas.theme.ink, **look)
                drawn[name] = key(tr(title), color=canvas.theme.ink, **look)
    axes.set_xlim(left=0)
    axes.set_xlabel(tr("Wasserstein distance, in scale points"))
    canvas.figure.set_figheight(
        canvas.figure.get_figheight() + 0.4 * canvas.scale
    )  # for its legend
    band = Patch(color=canvas.theme.band, label=tr("A perfect model"))
    canvas.legend([*keys, band, *drawn.values()])


def _models_by_persona(
    canvas: Canvas,
    scope: QuestionnaireScope,
    ratings: Sequence[Ratings],
    figure: Callable[[Ratings], Summed | None],
) -> tuple[Axes, list[Artist]]:
    personas, models = personas_of(ratings), _models_of(ratings)
    row = max(0.18 if len(personas) > _FEW else 0.3, 0.09 * len(models))
    (axes,) = canvas.row_panels(list(map(scope.persona_name, personas)), row=row)
    for own in ratings:
        index = models.index(own.model)
        if mean := figure(own):
            offset = 0.8 * ((index + 0.5) / len(models) - 0.5)
            dot(axes, personas.index(own.persona) + offset, *mean, markersize=4, **series(index))
    return axes, [*legend_keys(models)]


def _models_of(ratings: Sequence[Ratings]) -> list[str]:
    return list(dict.fromkeys(own.model for own in ratings))
