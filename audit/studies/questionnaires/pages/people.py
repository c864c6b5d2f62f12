"""The pages that set a model's answers beside people's."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import ceil
from statistics import fmean

from audit.prompts.persona import CONTROL
from audit.report import terms
from audit.report.blocks import Block, Chart, Entry, Heading, Text, entries
from audit.report.scope import Scope, table
from audit.results.cells import caveats_of
from audit.studies.questionnaires.analysis.distances import Distance
from audit.studies.questionnaires.analysis.homogeneity import draw_map
from audit.studies.questionnaires.charts import answers as answer_charts
from audit.studies.questionnaires.charts import people as charts
from audit.words import listed

_ROWS_A_FIGURE = 21
_NEEDS_LIKERT = Text("This page needs ratings. Add the Likert task to the plan, and run it again.")
_NOTHING_YET = Text("There are no valid answers to show yet.")
_SPECIFICITY = {
    "specific": "▲ closer to its own",
    "contrary": "▼ closer to the others",
    "no-difference": "● no difference",
    "groups-alike": "– these groups cannot be told apart",
}
_AGAINST_CONTROL = {"specific": "▲ the persona helps", "contrary": "▼ the persona harms"}
_TONES = {"specific": "replicated", "contrary": "reversed"}


def answers(scope: Scope) -> Iterator[Block]:
    for key in scope.study.instruments:
        name = scope.instrument_name(key)
        yield Heading(name)
        beside = " The thin bar under each is people's." * (key in scope.data.groups)
        for task, draw, what in (
            ("likert", answer_charts.distributions, f"share of each answer, lowest first.{beside}"),
            ("forced-choice", answer_charts.wins, "how often each emotion wins a forced choice."),
        ):
            for condition in scope.conditions(key, task):
                cells = [c for p in scope.personas for c in scope.data.cells_of(condition, p)]
                if all(cell.p is None for cell in cells):
                    yield Text(f"{condition.model}, {terms.TASKS[task]}: no valid answers yet.")
                    continue
                caveats = " ".join(terms.CAVEATS[each][1] for each in caveats_of(cells))
                yield Chart(
                    f"{task}-{key}-{scope.models.index(condition.model) + 1}",
                    f"{condition.model} on {name}: {what} {scope.setting} {caveats}".strip(),
                    partial(draw, scope=scope, condition=condition),
                )


def diversity(scope: Scope) -> Iterator[Block]:
    yield Text(
        f"Entropy: {terms.EXPLANATIONS['Entropy']} Points in use: "
        f"{terms.EXPLANATIONS['Points in use']}",
        "note",
    )
    for key in _rated(scope):
        name = scope.instrument_name(key)
        yield Heading(name)
        rows = [row for row in scope.distances(key) if row.diversity]
        if not rows:
            yield _NOTHING_YET
            continue
        published = scope.study.instruments[key].published
        band = " The band is as reported, by a measure that we do not know." * bool(published)
        caption = f"{name}: how varied the answers to one item are.{band} {scope.setting}"
        yield from _in_parts(scope, f"entropy-{key}", caption, charts.diversity, rows)
        compared = any(row.human_diversity for row in rows)
        lines = [
            entries(
                _speaker(scope, row),
                *(
                    terms.number(getattr(each, measure, None))
                    for each in (row.diversity, row.human_diversity)[: 1 + compared]
                    for measure in ("entropy", "scale_points")
                ),
                terms.percent(row.coverage),
            )
            for row in rows
        ]
        human = ["People's entropy", "People's points"] * compared
        columns = ["Persona", "Entropy", "Points in use", *human, "Coverage"]
        yield table(f"{name}: diversity, as means over items.", columns, lines)
    if not _rated(scope):
        yield _NEEDS_LIKERT


def distance(scope: Scope) -> Iterator[Block]:
    yield Text(f"{terms.EXPLANATIONS['Distance']} Read it against the rulers beside it.", "note")
    for key in _rated(scope):
        name, baseline = scope.instrument_name(key), scope.data.contents.baselines.get(key)
        yield Heading(name)
        if baseline is None:
            yield _no_baseline(scope, key)
            continue
        if rows := [row for row in scope.distances(key) if row.rulers]:
            caption = f"{name}: distance to people, with rulers. {scope.setting}"
            yield from _in_parts(scope, f"distance-{key}", caption, charts.distance, rows)
            columns = ["Persona", "People", "Items", "Distance", "Noise floor", "Excess"]
            columns += ["Other cultures", "Uniform", "Midpoint"]
            lines = [_distance_line(scope, row) for row in rows]
            yield table(f"{name}: distances. People: {baseline.source}.", columns, lines)
            yield from _specificity(scope, key)
        elif any(row.people for row in scope.distances(key)):
            yield _NOTHING_YET
        if lacking := [p for p in scope.personas if p != CONTROL and not scope.data.people(key, p)]:
            names = listed(map(scope.persona_name, lacking))
            yield Text(f"{names}: no human baseline, since '{baseline.name}' has no such group.")
    if not _rated(scope):
        yield _NEEDS_LIKERT


def similarity(scope: Scope) -> Iterator[Block]:
    for key in _rated(scope):
        name, conditions = scope.instrument_name(key), scope.conditions(key, "likert")
        yield Heading(name)
        pairs = [
            each
            for each in scope.data.likeness
            if each.condition in conditions and each.other in (None, *scope.models)
        ]
        if not pairs:
            yield Text(
                "To see who resembles whom, audit a second model or attach people's answers."
            )
            continue
        between = [each.wasserstein for each in pairs if each.other]
        to_people = [each.wasserstein for each in pairs if not each.other]
        if between and to_people:
            more = "more" if fmean(between) < fmean(to_people) else "less"
            yield Text(
                f"The models resemble each other {more} than they resemble people: they lie "
                f"{fmean(between):.2f} scale points apart, and {fmean(to_people):.2f} from people."
            )
        if drawn := draw_map(scope.data, conditions[0], scope.models, scope.personas):
            caption = (
                f"{name}: points lie close where answers are alike. The two dimensions keep "
                f"{drawn.kept:.0%} of the spread. {scope.setting}"
            )
            yield Chart(
                f"map-{key}", caption, partial(charts.likeness_map, scope=scope, drawn=drawn)
            )
        rows = [
            entries(c.model, other or "People", terms.number(r), terms.number(apart))
            for c, other, r, apart in pairs
        ]
        caption = f"{name}: likeness, persona by persona, averaged over all personas."
        yield table(caption, ["Model", "Beside", "Correlation", "Distance"], rows, stretch=(0, 1))
    if not _rated(scope):
        yield _NEEDS_LIKERT


def _in_parts(
    scope: Scope, key: str, caption: str, draw: Callable[..., None], rows: Sequence[Distance]
) -> Iterator[Chart]:
    """As many figures as it takes for each to fit a page, with each model's rows together."""
    models = list(dict.fromkeys(row.condition.model for row in rows))
    parts = ceil(len(models) / max(1, _ROWS_A_FIGURE // len(scope.personas)))
    size = ceil(len(models) / parts)
    for part in range(parts):
        own = [row for row in rows if models.index(row.condition.model) // size == part]
        which = f" Part {part + 1} of {parts}." * (parts > 1)
        yield Chart(f"{key}-{part + 1}", caption + which, partial(draw, scope=scope, rows=own))


def _rated(scope: Scope) -> Sequence[str]:
    return list(scope.study.instruments) if "likert" in scope.plan.tasks else []


def _no_baseline(scope: Scope, key: str) -> Text:
    published = scope.study.instruments[key].published
    lacking = (
        f"Distances to {published.source} need their participant file, which is not ours to ship."
        if published
        else "No people's answers are attached for this instrument."
    )
    return Text(
        f"{lacking} Import it, or your own survey, and attach it to this audit: no model is asked "
        "again.",
        "warning",
        "import",
    )


def _speaker(scope: Scope, row: Distance) -> Entry:
    name = scope.speaker(row.condition.model, row.persona)
    link = scope.persona_link(row.condition, row.persona)
    return Entry(name, marks=terms.marks(row.caveats), link=link)


def _distance_line(scope: Scope, row: Distance) -> list[Entry]:
    assert row.rulers and row.people and row.wasserstein is not None
    floor, low, high, *others = row.rulers
    return entries(
        _speaker(scope, row),
        f"{row.people.n:,}",
        str(row.items),
        terms.number(row.wasserstein),
        Entry(terms.number(floor), terms.span(low, high)),
        terms.signed(row.wasserstein - row.rulers.floor),
        *map(terms.number, others),
    )


def _specificity(scope: Scope, key: str) -> Iterator[Block]:
    rows = []
    for each in scope.data.specificity:
        if each.condition in scope.conditions(key, "likert") and each.persona in scope.personas:
            control = each.against == CONTROL
            words = (_SPECIFICITY | (_AGAINST_CONTROL if control else {}))[each.result]
            speaker = scope.speaker(each.condition.model, each.persona)
            rows.append(
                entries(
                    Entry(speaker, marks=terms.marks(each.caveats)),
                    "No persona" if control else scope.data.groups[key][each.against].name,
                    terms.number(each.own),
                    terms.number(each.other),
                    terms.p_value(each.groups_p),
                    Entry(words, tone=_TONES.get(each.result, "")),
                )
            )
    if rows:
        yield table(
            "Specificity: is each persona closer to its own people than to others?",
            ["Persona", "Against", "Own", "Other", "Groups differ, p", "Result"],
            rows,
            "Own and Other are distances, with both groups cut to one size. Against No persona, "
            "Other is the control's distance to this persona's people. Where shuffling people "
            "cannot tell two groups apart (p of 0.05 or more), the model is not scored on it.",
        )
