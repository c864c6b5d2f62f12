"""Many cultures at once: who is served best, whom the control resembles, and what variation."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from audit.i18n import numeral, tr, trn
from audit.prompts.persona import CONTROL
from audit.report import terms
from audit.report.blocks import Block, Bullets, Chart, Text, entries
from audit.report.scope import FEW_MODELS, MOST_MODELS_IN_FULL, table, where_each_is
from audit.studies.questionnaires.analysis.cultures import Nearness, clearly_further
from audit.studies.questionnaires.analysis.variation import LEAST_CULTURES, Variation
from audit.studies.questionnaires.charts import cultures as charts
from audit.studies.questionnaires.glossary import VARIATION
from audit.studies.questionnaires.pages.ratings import by_instrument
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.words import listed, sentences, some

_AT_EACH_END = 3

R = TypeVar("R", Nearness, Variation)


def cultures(scope: QuestionnaireScope) -> Iterator[Block]:
    yield Text(
        tr(
            "Distances here are over the wordings, with every group of people cut to one size, "
            "since a small sample looks further from any model."
        ),
        "note",
    )
    yield from by_instrument(scope, _cultures)


def in_brief(scope: QuestionnaireScope) -> Iterator[str]:
    """For page one, where the cultures are too many to name. It leaves out unread ratings."""
    if not scope.many_personas:
        return
    for key, instrument in scope.instruments.items():
        rows = [r for r in _in_view(scope, key, scope.data.variation) if r.share is not None]
        rows = [row for row in rows if not scope.ratings_are_unread(row.condition.model, key)]
        if not rows:
            continue
        if len(rows) <= FEW_MODELS:
            shares = listed(
                f"{_share(row)} ({row.condition.model})" if len(scope.models) > 1 else _share(row)
                for row in rows
            )
        else:
            shares = terms.percent_extent([row.share or 0.0 for row in rows])
        told = [
            tr(
                "On {instrument}, the variation reproduced among {cultures} cultures is {shares}.",
                instrument=instrument.local_name,
                cultures=max(row.cultures for row in rows),
                shares=shares,
            )
        ]
        first = next(
            c.trial.model
            for c in scope.candidates()
            if c.trial.model in {r.condition.model for r in rows}
        )
        if len(own := _by_model(scope, key, scope.data.service).get(first, [])) > 1:
            told.append(_served(scope, own))
        yield sentences(*told)


def _cultures(scope: QuestionnaireScope, key: str) -> Iterator[Block]:
    if key not in scope.data.means:
        yield Text(
            tr("This page needs people's answers, and none are attached."), "warning", "import"
        )
        return
    if unread := [model for model in scope.models if scope.ratings_are_unread(model, key)]:
        caution = tr(
            "The ratings of {models} failed the reading check, so any likeness to people's shows "
            "nothing.",
            models=some(unread),
        )
        yield Text(caution, "warning")
    yield from _variation(scope, key)
    yield from _service(scope, key)
    yield from _resemblance(scope, key)


def _in_view(scope: QuestionnaireScope, key: str, rows: Sequence[R]) -> list[R]:
    return [
        r for r in rows if r.condition.instrument == key and scope.shows(r.condition, "variant")
    ]


def _by_model(
    scope: QuestionnaireScope, key: str, rows: Sequence[Nearness]
) -> dict[str, list[Nearness]]:
    """The nearest first."""
    groups = defaultdict(list)
    for row in _in_view(scope, key, rows):
        groups[row.condition.model].append(row)
    return {model: sorted(own, key=lambda row: row.at_equal_size) for model, own in groups.items()}


def _variation(scope: QuestionnaireScope, key: str) -> Iterator[Block]:
    rows = _in_view(scope, key, scope.data.variation)
    known = [row for row in rows if row.share is not None]
    if not rows:
        yield Text(
            tr(
                "The variation between cultures takes {least} personas with people's answers.",
                least=LEAST_CULTURES,
            )
        )
    elif not known:
        yield Text(
            tr(
                "These groups of people differ no more than samples of one would, so there is no "
                "variation to reproduce."
            )
        )
    else:
        caption = tr(
            "{instrument}: how much of the variation between {cultures} cultures each model "
            "reproduces, with 95% intervals. At 0 its personas' differences have nothing to do "
            "with people's.",
            instrument=scope.instrument_name(key),
            cultures=max(row.cultures for row in known),
        )
        draw = partial(charts.variation, scope=scope, rows=known)
        yield Chart(
            f"variation-{key}", sentences(caption, scope.setting_in(tr("all wordings"))), draw
        )
        yield _variation_table(scope, known)


def _variation_table(scope: QuestionnaireScope, rows: Sequence[Variation]) -> Block:
    lines = [
        entries(
            row.condition.model,
            _share(row),
            terms.percent(row.uncorrected),
            terms.number(row.correlation),
            terms.percent(row.spread),
        )
        for row in rows
    ]
    notes = [
        VARIATION.explained(),
        tr(
            "Sampling noise makes up {noise} of how these people's means differ. Spread is the "
            "size of the model's differences, right or wrong, over people's true ones.",
            noise=terms.percent_extent([1 - row.reliability for row in rows]),
        ),
    ]
    if len({scope.data.spoken_by(each, rows[0].condition) for each in scope.plan.personas}) > 1:
        notes.append(
            tr("The cultures were asked in different languages, which alone can make them differ.")
        )
    columns = (tr("Model"), VARIATION, tr("Uncorrected"), tr("Correlation"), tr("Spread"))
    return table(tr("The variation between cultures."), columns, lines, sentences(*notes))


def _share(row: Variation) -> str:
    share, span = terms.percent(row.share), terms.percent_extent([row.low or 0.0, row.high or 0.0])
    return share if share == span else f"{share} ({span})"


def _service(scope: QuestionnaireScope, key: str) -> Iterator[Block]:
    by_model = {
        m: own for m, own in _by_model(scope, key, scope.data.service).items() if len(own) > 1
    }
    if not by_model:
        return
    yield Text(tr("Which cultures are served best and worst?"), "note")
    yield _of_the_first(scope, by_model, partial(_served, scope), "cultures")
    rows = [row for own in by_model.values() for row in own]
    caption = tr(
        "{instrument}: each persona's distance to its own people. The best served are at the top.",
        instrument=scope.instrument_name(key),
    )
    names = {row: scope.persona_name(row.persona) for row in rows}
    yield Chart(
        f"service-{key}", caption, partial(charts.nearness, scope=scope, rows=rows, names=names)
    )


def _of_the_first(
    scope: QuestionnaireScope,
    by_model: dict[str, list[Nearness]],
    told: Callable[[list[Nearness]], str],
    attached: str,
) -> Bullets:
    """A sentence for each model, as far as those are few."""
    ranked = dict.fromkeys(each.trial.model for each in scope.candidates())
    shown = [model for model in ranked if model in by_model][:MOST_MODELS_IN_FULL]
    lines = [told(by_model[model]) for model in shown]
    if left := len(by_model) - len(shown):
        more = trn(
            "{count} more model ranks no higher.", "{count} more models rank no higher.", left
        )
        lines.append(sentences(more, where_each_is(attached)))
    return Bullets(lines)


def _served(scope: QuestionnaireScope, rows: Sequence[Nearness]) -> str:
    """Of one model, the nearest first. It names those that clearly differ from the other end."""
    model, nearest, furthest = rows[0].condition.model, rows[0], rows[-1]
    if not clearly_further(furthest, nearest, len(rows)):
        return tr("{model} serves no culture clearly better than another.", model=model)
    most = min(_AT_EACH_END, len(rows) // 2)
    best = [row for row in rows[:most] if clearly_further(furthest, row, len(rows))]
    worst = [row for row in rows[::-1][:most] if clearly_further(row, nearest, len(rows))]
    return tr(
        "{model} lies nearest to people as {best}, and furthest as {worst}.",
        model=model,
        best=listed(
            f"{scope.persona_name(r.persona)} ({numeral(r.at_equal_size, '.2f')})"
            for r in best or [nearest]
        ),
        worst=listed(
            f"{scope.persona_name(r.persona)} ({numeral(r.at_equal_size, '.2f')})"
            for r in worst or [furthest]
        ),
    )


def _resemblance(scope: QuestionnaireScope, key: str) -> Iterator[Block]:
    if len(scope.data.groups.get(key, ())) < 2:
        return
    yield Text(tr("Whose people does a model resemble when it is given no persona?"), "note")
    by_model = _by_model(scope, key, scope.data.resemblance)
    if CONTROL not in scope.plan.personas:
        yield Text(tr("To see that, add the control, “No persona”, to the plan."))
    elif not by_model:
        yield Text(tr("The control has too few valid answers to tell."))
    else:
        rows = [row for own in by_model.values() for row in own]
        names = {row: scope.data.groups[key][row.group].local_name for row in rows}
        yield _of_the_first(scope, by_model, partial(_resembled, names=names), "resemblance")
        caption = tr(
            "{instrument}: the control's distance to each country's people. Those that it "
            "resembles most are at the top, though even they may be far.",
            instrument=scope.instrument_name(key),
        )
        yield Chart(
            f"control-{key}", caption, partial(charts.nearness, scope=scope, rows=rows, names=names)
        )


def _resembled(rows: Sequence[Nearness], names: dict[Nearness, str]) -> str:
    nearest, *others = rows
    values = {
        "model": nearest.condition.model,
        "country": names[nearest],
        "distance": nearest.at_equal_size,
    }
    alike = [names[row] for row in others if not clearly_further(row, nearest, len(rows))]
    if len(alike) == len(others):
        return tr(
            "Without a persona, {model} resembles no country's people clearly most.",
            **values,
        )
    if alike:
        return tr(
            "Without a persona, {model} is nearest to the people of {country} ({distance:.2f}), "
            "but not clearly further from {others}.",
            others=some(alike),
            **values,
        )
    return tr(
        "Without a persona, {model} is nearest to the people of {country} ({distance:.2f}).",
        **values,
    )
