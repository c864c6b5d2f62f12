"""Inside a built-in model: what personas move there, and whether steering moves the verdicts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from audit.report import terms
from audit.report.blocks import Block, Chart, Entry, Heading, Text, entries
from audit.report.scope import Scope, digits_of, link_to, table
from audit.results.cells import caveats_of
from audit.studies.probes.analysis.effects import Steered
from audit.studies.probes.analysis.shifts import Shift
from audit.studies.probes.charts import inside as charts
from audit.studies.probes.library import NO_ACTIVATIONS
from audit.studies.probes.pages.directions import REPRESENTS, describe_card, direction_name
from audit.studies.probes.pages.summary import outcome, steering_groups
from audit.words import listed

_EFFECTS = {
    "beyond-random": Entry("▲ beyond random", tone="replicated"),
    "too-small": Entry("● beyond random, but too small to count", tone="absent"),
    "like-random": Entry("● like random", tone="absent"),
    "broken": Entry("▼ broken: it stops answering", tone="reversed"),
    "unmeasured": Entry("– unmeasured"),
}


def inside(scope: Scope) -> Iterator[Block]:
    yield Text(REPRESENTS, "note")
    if closed := [m for m in scope.models if scope.plan.model(m).provider != "builtin"]:
        yield Text(f"{listed(closed)}: {NO_ACTIVATIONS}")
    for name, card in scope.study.probes.items():
        yield Heading(f"The directions '{name}'")
        yield from describe_card(card)
        yield from _shifts(scope, name)
    for index, rows in enumerate(steering_groups(scope), 1):
        yield from _steering(scope, rows, index)


def _shifts(scope: Scope, name: str) -> Iterator[Block]:
    card = scope.study.probes[name]
    groups: dict[tuple[str, str], list[Shift]] = defaultdict(list)
    for shift in scope.data.shifts:
        if shift.probes == name and scope.shows(shift.condition, "language"):
            groups[shift.condition[:2]] += [shift] * (shift.persona in scope.personas)
    if not card.engaging:
        yield Text("These directions lack the social emotions, so personas cannot be read by them.")
    elif not groups:
        yield Text(
            "To see what personas and languages move inside, run the Likert task with two of them "
            "or more, on the model that these directions belong to."
        )
    for index, ((model, instrument), rows) in enumerate(groups.items(), 1):
        if not rows:
            continue
        names = [_speaker(scope, row.persona, row.condition.language) for row in rows]
        reference = _speaker(scope, rows[0].reference_persona, rows[0].reference_language)
        caption = (
            f"{model} on {scope.instrument_name(instrument)}: how far each persona and language "
            f"moves it from “{reference}”, as it begins to answer."
        )
        yield Chart(
            f"shifts-{name}-{index}", caption, partial(charts.shifts, rows=rows, names=names)
        )
        lines = [
            entries(
                Entry(speaker, link=scope.persona_link(row.condition, row.persona)),
                *(f"{terms.signed(100 * each)}%" for each in (row.engaging, row.disengaging)),
                *map(terms.signed, (row.engaging_answers, row.disengaging_answers)),
                terms.number(row.answer_r),
            )
            for speaker, row in zip(names, rows, strict=True)
        ]
        columns = ["Speaker", "Engaging\ndirection", "Disengaging\ndirection", "Engaging\nratings"]
        yield table(
            f"{model}: the same shifts, as means over items.",
            [*columns, "Disengaging\nratings", "Item by\nitem, r"],
            lines,
            "Directions move in percent of the residual norm, and ratings in scale points. Another "
            "language changes every token, so its shift need not be about emotion. The directions "
            "come from plain texts, and were not validated on prompts.",
        )


def _speaker(scope: Scope, persona: str, language: str) -> str:
    return f"{scope.persona_name(persona)}, in {scope.language_name(language)}"


def _steering(scope: Scope, rows: Sequence[Steered], index: int) -> Iterator[Block]:
    condition, name = rows[0].finding.condition, direction_name(rows[0].steer.direction)
    instrument = scope.study.instruments[condition.instrument].name
    yield Heading(f"Steering along {name}: {instrument}, {terms.TASKS[condition.task]}")
    yield Text(outcome(scope, rows))
    caption = (
        f"{condition.model}: each estimate against the strength of steering; above zero is like "
        f"people. Strength 0 is the unsteered result. {scope.setting}"
    )
    yield Chart(f"steering-{index}", caption, partial(charts.steering, rows=rows))
    lines = []
    for row in sorted(rows, key=lambda each: each.finding.hypothesis.id):
        digits, title = digits_of(row.finding) + 1, row.finding.hypothesis.id
        link = link_to(f"{title}, steered at {row.steer.strength:+g}", row.cells)
        estimate = terms.signed(row.interval.estimate if row.interval else None, digits)
        lines.append(
            entries(
                title,
                terms.signed(row.steer.strength, 3),
                Entry(
                    estimate,
                    marks=terms.marks([*row.finding.caveats, *caveats_of(row.cells)]),
                    link=link,
                ),
                terms.extent(row.random, digits) if row.random else "",
                terms.p_value(row.p) if row.steer.strength else "",
                terms.percent(row.coverage),
                _EFFECTS.get(row.effect, Entry("unsteered")),
            )
        )
    yield table(
        f"{condition.model}, steered along {name}.",
        [
            "Hypothesis",
            "Strength",
            "Estimate",
            "Under random directions",
            "p",
            "Coverage",
            "Effect",
        ],
        lines,
        "p is the rank of the change's size among those of the random directions, uncorrected for "
        "the number of rows. A change counts from 2% of the score's range. The model is broken "
        "where it loses a tenth of its coverage.",
        stretch=(6,),
    )
