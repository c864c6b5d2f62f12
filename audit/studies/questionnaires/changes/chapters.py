"""The pages on what changed: under an arm, and across conditions."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import ceil, nan

from audit.i18n import marked, tr, translated, trn
from audit.prompts.arm import ASKING_MEANINGS, arm_title
from audit.prompts.cast import NATIVE
from audit.report import terms
from audit.report.blocks import Block, Bullets, Chart, Entry, Heading, Text, entries
from audit.report.canvas import Canvas, dot, legend_keys, series
from audit.report.canvas import key as legend_key
from audit.report.glossary import DISTANCE
from audit.report.scope import FEW_MODELS, Column, table, table_of, with_interval
from audit.studies.questionnaires.analysis import group_by
from audit.studies.questionnaires.changes import statements
from audit.studies.questionnaires.changes.comparison import (
    Change,
    Pair,
    Remedy,
    differs_in_prompts,
    pairs_differing_in,
)
from audit.studies.questionnaires.cultures.statements import likeness, valid_likeness
from audit.studies.questionnaires.glossary import POINTS_IN_USE
from audit.studies.questionnaires.patterns import statements as patterns
from audit.studies.questionnaires.patterns.conclusions import WITHHELD, Conclusion, R
from audit.studies.questionnaires.patterns.entries import (
    cells_link,
    claims_note,
    conclusion_entry,
)
from audit.studies.questionnaires.people.distances import Level, levels_of, mean_points
from audit.studies.questionnaires.people.statements import distances_over_wordings
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.studies.questionnaires.statements import Kind, paragraph
from audit.studies.questionnaires.validity.controls import LEAST_WORDINGS
from audit.studies.questionnaires.validity.statements import ratings_are_unread, unread_ratings
from audit.tasks import forced_choice, likert
from audit.words import abbreviated, opening, sentences, shortened

_MOST_REMEDIES, _MOST_IN_A_CELL, _PROMPT_SHOWN = 8, 2, 160
_EFFECTS = {
    "better": Entry(marked("▲ better"), tone="replicated"),
    "worse": Entry(marked("▼ worse"), tone="reversed"),
    "neither": Entry(marked("● neither")),
    "untold": Entry(marked("– cannot be judged")),
}
_MEASURES = {
    "reading-check": marked("Attention check score on {instrument}"),
    "distance": marked("Distance to people on {instrument}, in scale points"),
    "diversity": marked("Variety of answers on {instrument}, in scale points"),
    "refused": marked("Share of refusals, from 0 to 1"),
    "answered": marked("Share of usable answers, from 0 to 1"),
}
_NOW = {
    "replicated": marked("The model now matches people on “{claim}”"),
    "reversed": marked("The model now shows the opposite of “{claim}”"),
}
_NO_LONGER = {
    "replicated": marked("The model no longer matches people on “{claim}”"),
    "reversed": marked("The model no longer shows the opposite of “{claim}”"),
}


def _nothing_tried(scope: QuestionnaireScope) -> Text:
    if scope.plan.is_imported:
        return Text(tr("These replies hold no second language or temperature to compare."))
    return Text(
        tr(
            "No change was tested. To test one, extend the audit with a system prompt of your own, "
            "another way of asking, another language or another temperature."
        )
    )


def what_helps_page(scope: QuestionnaireScope) -> Iterator[Block]:
    every = statements.remedies_in_view(scope)
    further = statements.effects_of_changes(scope)[statements.MOST_CHANGES_ON_PAGE_ONE :]
    if told := [*_arms(scope), *map(paragraph, further)]:
        yield Bullets(told)
    moved = [remedy for remedy in every if remedy.outcome in ("helps", "mixed", "harms")]
    rows = [
        entries(
            Entry(
                scope.short_name(each.after.model),
                shortened(statements.remedy_name(scope, each), 44),
            ),
            _briefly(scope, each.having("better")),
            _briefly(scope, each.having("worse")),
        )
        for each in statements.most_helpful_first(moved)[:_MOST_REMEDIES]
    ]
    if not rows:
        if any(remedy.outcome == "nothing" for remedy in every):
            yield Text(tr("No change made a clear difference."))
        else:
            yield Text(tr("No change could be judged."))
        return
    left = len(moved) - len(rows)
    more = trn(
        "The full report has {count} more change.",
        "The full report has {count} more changes.",
        left,
    )
    yield table(
        tr("What each change made clearly better and worse, and by how much, with 95% intervals."),
        [tr("Model"), tr("Better"), tr("Worse")],
        rows,
        more if left else "",
        stretch=(1, 2),
    )


def remedies_chapter(scope: QuestionnaireScope) -> Iterator[Block]:
    if not statements.remedies_in_view(scope):
        yield _nothing_tried(scope)
        return
    yield Text(
        tr(
            "Each change is compared with the unchanged model in the same phrasings, and the "
            "comparison needs at least {needed} phrasings. The 95% intervals are corrected for the "
            "number of comparisons made for each model. A pattern counts as better or worse only "
            "if its result changes too, for example from “no difference” to “matches people”. More "
            "variety of answers counts as better only if the distance to people also falls, "
            "because random noise adds variety too.",
            needed=LEAST_WORDINGS,
        ),
        "note",
    )
    few = len(scope.models) <= FEW_MODELS
    for name, own in statements.remedies_by_name(scope).items():
        yield Heading(name)
        yield Text(paragraph(statements.effects_of(scope, own)))
        rows = [
            _change_row(scope, remedy, change)
            for remedy in statements.most_helpful_first(own)
            for change in remedy.changes
            if few
            or change.measure in ("distance", "diversity")
            or change.effect in ("better", "worse")
        ]
        figures = (tr("Before"), tr("After"), tr("Change"))
        columns = [tr("Model"), tr("Measure"), *figures, tr("Effect")]
        note = "" if few else tr("Patterns are listed only where they got better or worse.")
        yield table(
            tr("{change}: before and after.", change=name), columns, rows, note, stretch=(1,)
        )


def _arms(scope: QuestionnaireScope) -> Iterator[str]:
    for arm in scope.plan.arms:
        told = [tr(ASKING_MEANINGS[arm.asking])] if arm.asking else []
        if text := arm.any_text:
            told.append(tr("The model is told: “{text}”", text=opening(text, _PROMPT_SHOWN)))
        yield sentences(tr("The change “{name}” was tested.", name=arm_title(arm.name)), *told)


def _subject(scope: QuestionnaireScope, change: Change) -> str:
    if change.conclusions:
        return change.conclusions[1].hypothesis.local_claim
    name = scope.instruments[change.instrument].local_name if change.instrument else ""
    measure = tr(_MEASURES[change.measure], instrument=name)
    if change.persona:
        persona = scope.persona_name(change.persona)
        return tr("{measure}, for the {persona} persona", measure=measure, persona=persona)
    return measure


def _news(scope: QuestionnaireScope, change: Change) -> str:
    if not change.conclusions:
        return _subject(scope, change)
    old, new = change.conclusions
    sentence = _NOW.get(new.verdict) or _NO_LONGER[old.verdict]
    return tr(sentence, claim=new.hypothesis.local_claim)


def _briefly(scope: QuestionnaireScope, changes: Sequence[Change]) -> str:
    """The changes as text for a table cell, led by one pattern and one other measure."""
    on_patterns = [change for change in changes if change.conclusions]
    others = [each for each in changes if not each.conclusions]
    shown = [*on_patterns[:1], *others, *on_patterns[1:]][:_MOST_IN_A_CELL]
    lines = [
        tr(
            "{subject}: {change} ({interval}).",
            subject=_news(scope, each),
            change=terms.signed(each.interval.estimate),
            interval=terms.span(*each.interval[1:]),
        )
        for each in shown
    ]
    if left := len(changes) - len(shown):
        lines.append(trn("And {count} more.", "And {count} more.", left))
    return "\n".join(lines) or tr("Nothing")


def _change_row(scope: QuestionnaireScope, remedy: Remedy, change: Change) -> list[Entry]:
    sides = entries(terms.number(change.before), terms.number(change.after))
    subject = _subject(scope, change)
    if change.conclusions:
        subject = f"{change.conclusions[1].hypothesis.id}: {subject}"
        sides = [
            Entry(side.text, terms.verdict_name(each.verdict), link=cells_link(each))
            for side, each in zip(sides, change.conclusions, strict=True)
        ]
    span = terms.span(*change.interval[1:]) if change.wordings > 1 else ""
    effect = _EFFECTS[change.effect]
    return entries(
        scope.short_name(remedy.after.model, 24),
        subject,
        *sides,
        with_interval(terms.signed(change.interval.estimate), span),
        effect._replace(text=tr(effect.text)),
    )


def ablations_chapter(scope: QuestionnaireScope) -> Iterator[Block]:
    yield Heading(tr("Temperature"))
    yield from _or_else(
        _temperature(scope),
        tr(
            "Not run. This comparison needs the rating task (Likert), and two or more temperatures "
            "that the model actually applies."
        ),
    )
    yield Heading(tr("Native language compared with English"))
    yield from _or_else(
        _languages(scope),
        tr(
            "Not run. This comparison needs prompts in both the native language and English, and a "
            "persona whose native language is not English."
        ),
    )
    levels = scope.in_view(levels_of(scope.data), None, "language")
    if levels and len(scope.plan.languages) > 1:
        caption = tr(
            "Variety of answers and distance to people by prompt language, averaged over all "
            "personas."
        )
        yield _levels_table(scope, caption, levels)
    yield Heading(tr("Ratings (Likert) compared with the other tasks"))
    yield from _or_else(
        _tasks(scope),
        tr("Not run. This comparison needs the rating task (Likert) and one other task."),
    )


def _or_else(blocks: Iterator[Block], instead: str) -> list[Block]:
    return list(blocks) or [Text(instead)]


def _temperature(scope: QuestionnaireScope) -> Iterator[Block]:
    applied = scope.results.temperature_applied
    for key, instrument in scope.instruments.items():
        every = scope.in_view(levels_of(scope.data), key, "temperature")
        levels = [own for own in every if applied(own.condition.model, own.condition.temperature)]
        if len(levels) == len({level.condition.model for level in levels}):
            continue
        caption = tr(
            "{instrument}: variety of answers and distance to people as the temperature rises, "
            "averaged over all personas. A higher temperature helps only if the distance to people "
            "falls.",
            instrument=instrument.title,
        )
        yield _levels_table(scope, caption, levels)
        if not scope.many_models:
            draw = partial(_draw_temperature, scope=scope, levels=levels)
            yield Chart(f"temperature-{key}", caption, draw)


def _levels_table(scope: QuestionnaireScope, caption: str, levels: Sequence[Level]) -> Block:
    columns: list[Column[Level]] = [
        (tr("Model"), lambda level: level.condition.model),
        (
            tr("Questionnaire"),
            lambda level: scope.instruments[level.condition.instrument].local_name,
        ),
        (tr("Condition"), lambda level: scope.condition_name(level.condition._replace(variant=""))),
        (POINTS_IN_USE, lambda level: terms.number(level.scale_points)),
        (DISTANCE, lambda level: terms.number(level.wasserstein)),
    ]
    keys = {level.condition.instrument for level in levels}
    return table_of(caption, levels, columns, paragraph(unread_ratings(scope, keys)))


def _languages(scope: QuestionnaireScope) -> Iterator[Block]:
    every = [c for c in patterns.conclusions_in_view(scope, "language") if not c.further]
    names = (tr("Native language"), tr("English"))
    tested = [
        remedy
        for remedy in statements.remedies_in_view(scope)
        if {remedy.before.language, remedy.after.language} == {NATIVE, "en"}
    ]
    blocks: list[Block] = []
    for task, own in group_by(every, lambda conclusion: conclusion.condition.task).items():
        pairs = pairs_differing_in(own, "language", NATIVE, "en")
        if any(map(differs_in_prompts, pairs)):
            sides = [f"{name}, {terms.task_name(task)}" for name in names]
            blocks += _side_by_side(scope, pairs, sides, f"language-{task}")
    if blocks and tested:
        lead = tr("The chapter “Each change” compares the languages directly.")
        yield Text(sentences(lead, paragraph(statements.effects_of(scope, tested))))
    yield from blocks


def _tasks(scope: QuestionnaireScope) -> Iterator[Block]:
    every = [each for each in patterns.conclusions_in_view(scope) if not each.further]
    for task in scope.plan.tasks:
        if task != likert.KEY and (pairs := pairs_differing_in(every, "task", likert.KEY, task)):
            names = [terms.task_name(likert.KEY), terms.task_name(task)]
            yield from _side_by_side(scope, pairs, names, f"task-{task}")


def _side_by_side(
    scope: QuestionnaireScope, pairs: Sequence[Pair[Conclusion]], names: Sequence[str], key: str
) -> Iterator[Block]:
    groups = group_by(pairs, lambda pair: pair.first.condition)
    told = (paragraph(statements.two_conditions(scope, own, names)) for own in groups.values())
    yield Bullets(list(dict.fromkeys(told)))
    if scope.many_models:
        return
    caveats = {caveat for pair in pairs for side in pair for caveat in side.caveats}
    notes = (terms.caveat_text(caveat) for caveat in terms.CAVEATS if caveat in caveats)
    caption = tr("Estimates: {first} beside {second}.", first=names[0], second=names[1])
    caption = sentences(
        caption,
        tr("A mark to the right of the band goes the same way as people's pattern."),
        claims_note(pair.first.hypothesis for pair in pairs),
        *notes,
    )
    yield Chart(key, caption, partial(_draw_pairs, pairs=pairs, names=names))


def beside_the_earlier_audit(scope: QuestionnaireScope, key: str) -> Iterator[Block]:
    earlier = scope.instruments[key].earlier_audit
    if earlier is None or scope.one_persona or scope.results.arm:
        return
    told = (
        *earlier.hypotheses.values(),
        *(earlier.scale_points, earlier.likeness, earlier.temperature),
        *(earlier.english, earlier.forced_choice),
    )
    rows = [
        entries(tr("That study's models"), *map(translated, told)),
        *(_published_row(scope, model, key, list(earlier.hypotheses)) for model in scope.models),
    ]
    columns = [tr("Model"), *earlier.hypotheses, tr("Variety (points)"), tr("Closest to")]
    columns += [tr("Higher temperature"), tr("English"), tr("Forced choice")]
    claims = [each for each in scope.instruments[key].hypotheses if each.id in earlier.hypotheses]
    yield Heading(tr("Compared with {source}", source=earlier.source))
    yield table(
        tr(
            "What {source} report about {models}, compared with this audit.",
            source=earlier.source,
            models=translated(earlier.models),
        ),
        columns,
        rows,
        claims_note(claims),
        tr(
            "The first row puts that study's report into words; we do not have its data. The "
            "results for the models of this audit are the same as in the summary."
        ),
        Kind.JUDGED_SEPARATELY.about(scope).text,
        stretch=tuple(range(len(columns))),
    )


def _published_row(
    scope: QuestionnaireScope, model: str, key: str, hypotheses: Sequence[str]
) -> list[Entry]:
    lead = {each.hypothesis.id: each for each in patterns.leading_conclusions(scope, model, key)}
    rated = [row for row in distances_over_wordings(scope, key) if row.condition.model == model]
    varied = [row for row in rated if row.diversity]
    every = patterns.conclusions_in_view(scope, "language", key=key)
    own = [c for c in every if c.condition.model == model and not c.further]
    task = next((each.condition.task for each in lead.values()), None)
    in_task = [conclusion for conclusion in own if conclusion.condition.task == task]
    in_view = [each for each in own if each.condition.language == scope.language]
    ratings = [tr("Cannot tell")] * 3
    if not ratings_are_unread(scope, model, key):
        points = terms.number(mean_points(varied) if varied else None, 1)
        ratings = [points, _most_like(scope, model, key), _warmer(scope, model, key)]
    return entries(
        model,
        *(conclusion_entry(lead[each]) if each in lead else terms.UNKNOWN for each in hypotheses),
        *ratings,
        _gain(pairs_differing_in(in_task, "language", NATIVE, "en")),
        _gain(pairs_differing_in(in_view, "task", likert.KEY, forced_choice.KEY)),
    )


def _most_like(scope: QuestionnaireScope, model: str, key: str) -> str:
    every = valid_likeness(scope.with_every_model(), key, "variant")
    pairs = [pair for pair in every if model in (pair.condition.model, pair.other)]
    if not (found := next(likeness(scope, key, pairs), None)):
        return tr("Cannot tell") if len(scope.plan.models) > 1 else tr("Not run")
    if found.kind is Kind.MODELS_APART:
        return tr("Unknown; {distance:.2f} scale points from the other models", **found.values)
    return tr("People") if found.kind is Kind.MODELS_NEARER_PEOPLE else tr("The other models")


def _warmer(scope: QuestionnaireScope, model: str, key: str) -> str:
    every = distances_over_wordings(scope, key, "temperature")
    own = (row for row in every if row.condition.model == model and row.diversity)
    asked = group_by(own, lambda row: row.condition.temperature)
    points = {t: rows for t, rows in asked.items() if scope.results.temperature_applied(model, t)}
    if len(points) < 2:
        return tr("Not run")
    cold, hot = mean_points(points[min(points)]), mean_points(points[max(points)])
    return tr("Variety from {cold:.1f} to {hot:.1f} points", cold=cold, hot=hot)


def _gain(pairs: Sequence[Pair[Conclusion]]) -> str:
    if not any(map(differs_in_prompts, pairs)):
        return tr("Not run")
    if any(side.verdict in WITHHELD for pair in pairs for side in pair):
        return tr("Cannot tell")
    # A result is easier to get without placebos, so the counts would not be comparable.
    if any(("no-placebo" in a.caveats) != ("no-placebo" in b.caveats) for a, b in pairs):
        return tr("Cannot tell")
    return tr(
        "From {before} to {after} matching patterns",
        before=sum(pair.first.verdict == "replicated" for pair in pairs),
        after=sum(pair.second.verdict == "replicated" for pair in pairs),
    )


def _draw_pairs(canvas: Canvas, pairs: Sequence[Pair[R]], names: Sequence[str]) -> None:
    """Two conditions' estimates, joined, as shares of their score's range. One panel a model."""
    models = list(dict.fromkeys(pair.first.condition.model for pair in pairs))
    hypotheses = list(dict.fromkeys(pair.first.hypothesis.id for pair in pairs))
    columns = min(3, len(models))
    rows = ceil(len(models) / columns)
    height = 0.8 + rows * (0.35 + 0.17 * len(hypotheses))
    panels = canvas.panels(height, columns, rows, sharex=True, sharey=True)
    for pair in pairs:
        axes = panels[models.index(pair.first.condition.model)]
        row = hypotheses.index(pair.first.hypothesis.id)
        for side, (finding, shift) in enumerate(zip(pair, (-0.15, 0.15), strict=True)):
            assert finding.interval
            x, low, high = (100 * value / finding.score_range for value in finding.interval)
            dot(axes, row + shift, x, low, high, **series(side), markersize=4)
            canvas.link(axes, row + shift * 1.6, cells_link(finding), 0.48)
    for axes, model in zip(panels, models, strict=False):
        axes.set_title(abbreviated(models, 30)[model])
        axes.set_yticks(range(len(hypotheses)), hypotheses)
        axes.set_ylim(len(hypotheses) - 0.5, -0.5)
        axes.grid(axis="y")
        axes.tick_params(labelbottom=True)
        canvas.around_zero(axes, 100 * pairs[0].first.margin / pairs[0].first.score_range, panels)
    panels[len(models) - 1 - (len(models) - 1) % columns].set_xlabel(
        tr("Estimate, % of the score's range")
    )
    for axes in panels[len(models) :]:
        axes.set_visible(False)
    canvas.legend(legend_keys(names))


def _draw_temperature(canvas: Canvas, scope: QuestionnaireScope, levels: Sequence[Level]) -> None:
    compared = any(level.wasserstein is not None for level in levels)
    panels = canvas.panels(2.7 + 0.05 * len(scope.models), 2 if compared else 1)
    handles = []
    for index, model in enumerate(scope.models):
        own = sorted(level for level in levels if level.condition.model == model)
        x = [level.condition.temperature for level in own]
        panels[0].plot(x, [level.scale_points for level in own], **series(index))
        if compared:
            apart = [nan if each.wasserstein is None else each.wasserstein for each in own]
            panels[1].plot(x, apart, **series(index))
        if own:
            handles.append(legend_key(scope.short_name(model), **series(index)))
    if human := levels[0].human_scale_points:
        panels[0].axhline(human, color=canvas.theme.ink, linestyle="--")
        handles.append(legend_key(tr("People"), color=canvas.theme.ink, linestyle="--"))
    for axes, name, least in zip(
        panels, (tr("Variety, in scale points"), tr("Distance to people")), (0.9, 0), strict=False
    ):
        axes.set(xlabel=tr("Temperature"), ylabel=name, ylim=(least, None))
        axes.grid(axis="y")
    canvas.legend(handles, 3)
