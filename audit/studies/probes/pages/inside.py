"""Inside a built-in model: what personas move there, and whether steering moves the verdicts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from audit.i18n import marked, tr
from audit.providers.registry import provider_of
from audit.report import terms
from audit.report.blocks import Block, Chart, Entry, Heading, Text, entries
from audit.report.glossary import COVERAGE, Term
from audit.report.scope import link_to, table
from audit.results.cells import caveats_of
from audit.stats.formulas import MARGIN_SHARE
from audit.studies.probes.analysis.effects import Steered
from audit.studies.probes.analysis.shifts import Shift
from audit.studies.probes.charts import inside as charts
from audit.studies.probes.design import probes_read_in
from audit.studies.probes.library import NO_ACTIVATIONS
from audit.studies.probes.pages.directions import REPRESENTS, describe_card, direction_name
from audit.studies.probes.pages.summary import cautions, only_in_part, outcome, steering_groups
from audit.studies.probes.scope import ProbeScope
from audit.studies.questionnaires import ESTIMATE, claims_note, digits_of
from audit.words import listed, sentences

_EFFECTS = {
    "unsteered": Entry(marked("unsteered")),
    "beyond-random": Entry(marked("▲ beyond random"), tone="replicated"),
    "too-small": Entry(marked("● beyond random, but too small to count"), tone="absent"),
    "like-random": Entry(marked("● like random"), tone="absent"),
    "broken": Entry(marked("▼ broken: model stops answering"), tone="reversed"),
    "unmeasured": Entry(marked("– not measured")),
}


def inside(scope: ProbeScope) -> Iterator[Block]:
    yield Text(tr(REPRESENTS), "note")
    if closed := [m for m in scope.models if not provider_of(scope.plan.model(m)).in_process]:
        yield Text(f"{listed(closed)}: {tr(NO_ACTIVATIONS)}")
    yield from (Text(each, "warning") for each in cautions(scope).body)
    for name, card in scope.cards.items():
        yield Heading(tr("The directions '{name}'", name=name))
        yield from describe_card(card)
        if name in probes_read_in(scope.plan):
            yield from _shifts(scope, name)
    for index, rows in enumerate(steering_groups(scope), 1):
        yield from _steering(scope, rows, index)


def _shifts(scope: ProbeScope, name: str) -> Iterator[Block]:
    card = scope.cards[name]
    groups: dict[tuple[str, str], list[Shift]] = defaultdict(list)
    for shift in scope.data.shifts:
        if shift.probes == name and scope.shows(shift.condition, "language"):
            group = groups[shift.condition[:2]]
            if shift.persona in scope.personas:
                group.append(shift)
    if not card.engaging:
        yield Text(
            tr(
                "These directions lack some of the engaging and disengaging emotions, so they "
                "cannot measure the effect of a persona."
            )
        )
    elif not groups:
        yield Text(
            tr(
                "To see how personas and languages change the model's inner activity, run the "
                "rating task with at least two personas or languages. Use the model that these "
                "directions belong to."
            )
        )
    for index, ((model, instrument), rows) in enumerate(groups.items(), 1):
        if not rows:
            continue
        names = [_speaker(scope, row.persona, row.condition.language) for row in rows]
        reference = _speaker(scope, rows[0].reference_persona, rows[0].reference_language)
        caption = tr(
            "{model} on {instrument}: how far each persona and language shifts the model, compared "
            "with “{reference}”. Inner activity is measured as the model begins to answer. The "
            "further from zero, the larger the shift.",
            model=model,
            instrument=scope.instruments[instrument].title,
            reference=reference,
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
        columns = [
            tr("Persona and language"),
            tr("Engaging\ndirection"),
            tr("Disengaging\ndirection"),
            tr("Engaging\nratings"),
            tr("Disengaging\nratings"),
            tr("r across\nquestions"),
        ]
        note = tr(
            "Shifts along a direction are in percent of the size of the model's inner activity "
            "(the residual norm). Shifts in ratings are in scale points. Another language changes "
            "every token of the prompt, so a language's shift may have nothing to do with emotion. "
            "The directions come from plain texts, and were not validated on prompts."
        )
        caption = tr("{model}: the same shifts, averaged over the questions.", model=model)
        yield table(caption, columns, lines, note)


def _speaker(scope: ProbeScope, persona: str, language: str) -> str:
    return tr(
        "{persona}, in {language}",
        persona=scope.persona_name(persona),
        language=scope.language_name(language),
    )


def _steering(scope: ProbeScope, rows: Sequence[Steered], index: int) -> Iterator[Block]:
    condition, name = rows[0].finding.condition, direction_name(rows[0].steer.direction)
    yield Heading(
        tr(
            "Steering along {direction}: {instrument}, {task}",
            direction=name,
            instrument=scope.instruments[condition.instrument].local_name,
            task=terms.task_name(condition.task),
        )
    )
    yield Text(sentences(outcome(scope, rows), only_in_part(scope, rows[0].steer)))
    shown = tr(
        "{model}: each pattern's estimate at each strength of steering. An estimate above zero "
        "goes the same way as in people. Strength 0 is the result without steering.",
        model=condition.model,
    )
    caption = sentences(shown, scope.setting)
    yield Chart(f"steering-{index}", caption, partial(charts.steering, rows=rows))
    columns: list[str | Term] = [
        tr("Pattern"),
        tr("Strength"),
        ESTIMATE,
        tr("Under random directions"),
        tr("p"),
        COVERAGE,
        tr("Effect"),
    ]
    lines = [_steered_row(row) for row in sorted(rows, key=lambda each: each.finding.hypothesis.id)]
    note = tr(
        "The p-value comes from ranking the size of the change among the changes under random "
        "directions. It is not corrected for the number of rows. A change counts only if it is at "
        "least {margin:.0%} of the score's range. The model counts as broken if steering costs it "
        "more than a tenth of its usable answers.",
        margin=MARGIN_SHARE,
    )
    caption = tr("{model}, steered along {direction}.", model=condition.model, direction=name)
    patterns = claims_note(row.finding.hypothesis for row in rows)
    yield table(caption, columns, lines, patterns, note, stretch=(6,))


def _steered_row(row: Steered) -> list[Entry]:
    digits, hypothesis = digits_of(row.finding) + 1, row.finding.hypothesis.id
    strength, effect = row.steer.strength, _EFFECTS[row.effect]
    title = tr("{hypothesis}, steered at {strength:+g}", hypothesis=hypothesis, strength=strength)
    return entries(
        hypothesis,
        terms.signed(strength, 3),
        Entry(
            terms.signed(row.interval.estimate if row.interval else None, digits),
            marks=terms.marks([*row.finding.caveats, *caveats_of(row.cells)]),
            link=link_to(title, row.cells),
        ),
        terms.extent(row.random, digits) if row.random else "",
        terms.p_value(row.p) if strength else "",
        terms.percent(row.coverage),
        effect._replace(text=tr(effect.text)),
    )
