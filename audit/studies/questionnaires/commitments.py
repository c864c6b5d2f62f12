"""What a preregistration fixes for questionnaires, and whether the criteria stayed as they were."""

from collections.abc import Iterator, Mapping

from audit.design.wordings import replies_in_words, variants_of
from audit.i18n import day, numeral, tr, translated, trn
from audit.prompts.instrument import Hypothesis, Instrument
from audit.report import terms
from audit.report.blocks import Block, Bullets, Text, entries
from audit.report.scope import table
from audit.stats.formulas import MARGIN_SHARE
from audit.studies.questionnaires.analysis import group_by
from audit.studies.questionnaires.decision.measures import EXAGGERATION, MEASURES, Measure
from audit.studies.questionnaires.decision.scores import asks_for_likeness, bounds_of
from audit.studies.questionnaires.hypotheses import contrast_of
from audit.studies.questionnaires.method import tasks_without_placebos
from audit.studies.questionnaires.patterns.conclusions import Conclusion, conclusions_of
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.studies.questionnaires.validity.controls import (
    LEAST_WORDINGS,
    PASSING_SHARE,
    attention_checks,
)
from audit.tasks.registry import TASKS
from audit.words import listed, sentences, some


def late_criteria(scope: QuestionnaireScope) -> Iterator[str]:
    """Warn if the criteria were set or changed after replies had been collected.

    Such criteria may have been fitted to the results. Page one of any audit shows this.
    """
    if scope.plan.is_imported and scope.plan.criteria.given:
        yield tr(
            "The criteria were set when the replies were imported, after they had been collected, "
            "so they may have been chosen to fit the results."
        )
        return
    versions = scope.results.contents.versions
    early = [version for version in versions if not version.after_replies]
    if len(early) in (0, len(versions)):
        return
    criteria = [version.fields["plan"].get("criteria", {}) for version in (early[-1], *versions)]
    before, *every = ({k: v for k, v in own.items() if v is not None} for own in criteria)
    if before == every[-1]:
        return
    last = max(place for place, own in enumerate(every) if own != every[-1]) + 1
    date = day(versions[last].saved)
    if before:
        yield tr(
            "The criteria were changed on {date}, after replies had been collected, so they may "
            "have been chosen to fit the results. The changes are: {changes}.",
            date=date,
            changes="; ".join(_changes(before, every[-1])),
        )
    else:
        yield tr(
            "The criteria were set on {date}, after replies had been collected, so they may have "
            "been chosen to fit the results.",
            date=date,
        )


def _changes(before: Mapping[str, float], after: Mapping[str, float]) -> Iterator[str]:
    for measure in MEASURES.values():
        was, now = (own.get(measure.criterion.field) for own in (before, after))
        if was != now:
            yield tr(
                "{criterion}, from {was} to {now}",
                criterion=measure.name,
                was=_bound(measure, was),
                now=_bound(measure, now),
            )


def _bound(measure: Measure, bound: float | None) -> str:
    if bound is None:
        return tr("no limit")
    return f"{numeral(100 * bound, 'g')}%" if measure.format == "share" else numeral(bound, "g")


def commitments(scope: QuestionnaireScope) -> Iterator[tuple[str, list[Block]]]:
    yield tr("Patterns"), list(_patterns(scope))
    yield tr("Criteria"), list(_criteria(scope))
    yield tr("Sample"), [Bullets(list(_sample(scope)))]
    yield tr("Rules of the analysis"), [Bullets(list(_rules(scope)))]


def _patterns(scope: QuestionnaireScope) -> Iterator[Block]:
    tested = group_by(conclusions_of(scope.data), lambda own: own.condition.instrument)
    for key, instrument in scope.instruments.items():
        rows = [
            entries(
                own[0].hypothesis.id,
                own[0].hypothesis.local_claim,
                _contrast(scope, instrument, own[0]),
                listed(dict.fromkeys(terms.task_name(c.condition.task) for c in own)),
            )
            for own in group_by(tested[key], lambda own: own.hypothesis.id).values()
        ]
        if not rows:
            yield Text(
                tr("{instrument} tests no pattern in this plan.", instrument=instrument.title)
            )
            continue
        chosen = tr("These patterns were chosen from people's answers, by a fixed rule.")
        caption = tr(
            "{instrument}: each pattern predicts a value above zero.", instrument=instrument.title
        )
        columns = ["", tr("Pattern"), tr("What is compared"), tr("Tasks")]
        yield table(
            caption, columns, rows, chosen if key in scope.data.undeclared else "", stretch=(1, 2)
        )


def _contrast(scope: QuestionnaireScope, instrument: Instrument, conclusion: Conclusion) -> str:
    hypothesis: Hypothesis = conclusion.hypothesis
    contrast, personas = contrast_of(instrument, hypothesis), conclusion.findings[0].weights

    def sides(weights: Mapping[str, float], names: Mapping[str, str]) -> str:
        more, less = ([names[k] for k, w in weights.items() if sign * w > 0] for sign in (1, -1))
        return (
            tr("{more}, minus {less}", more=listed(more), less=listed(less))
            if less
            else listed(more)
        )

    items = {key: key if instrument.statements else translated(key) for key in contrast.emotions}
    situations = listed(instrument.sections[key].local_name for key in hypothesis.sections if key)
    return sentences(
        tr("Questions: {items}.", items=sides(contrast.emotions, items)),
        tr("Only in: {situations}.", situations=situations) if situations else None,
        tr(
            "Personas: {personas}.",
            personas=sides(personas, {p: scope.persona_name(p) for p in personas}),
        ),
    )


def _criteria(scope: QuestionnaireScope) -> Iterator[Block]:
    if not (bounds := bounds_of(scope.plan)):
        yield Text(tr("The plan has no criteria, so no model will be said to meet or miss any."))
        return
    rows = [entries(measure.label, _bound(measure, bound)) for measure, bound in bounds]
    implied = tr(
        "A model must also show that it uses the persona, and its differences between cultures "
        "must stay under {most:.0%} of people's.",
        most=EXAGGERATION.criterion.usual,
    )
    applies = asks_for_likeness(dict(bounds)) and len(scope.plan.personas) > 1
    caption = tr("A model must meet each criterion for every persona.")
    yield table(caption, [tr("Criterion"), tr("Limit")], rows, implied if applies else "")


def _sample(scope: QuestionnaireScope) -> Iterator[str]:
    plan = scope.plan
    for task in plan.tasks:
        wordings = trn("{count} phrasing", "{count} phrasings", len(variants_of(plan, task)))
        yield tr(
            "The task “{task}” will be asked in {wordings}.",
            task=terms.task_name(task),
            wordings=wordings,
        )
        if plan.method != "exact" or TASKS[task].is_judged:
            yield replies_in_words(plan, task)
    if plan.method != "sample":
        yield tr(
            "Where a model gives usable probabilities for its answers, those will be read instead "
            "of sampled replies."
        )
    if plan.method == "adaptive":
        yield tr(
            "Sampling will stop early where a result is already clear, and the intervals will be "
            "widened to allow for early stopping."
        )
    for key in scope.data.baselines:
        groups = [
            group.local_name for group in dict.fromkeys(scope.data.planned_means(key).values())
        ]
        yield scope.source_of_people(key) + (f" ({some(groups, 12)})" if groups else "")


def _rules(scope: QuestionnaireScope) -> Iterator[str]:
    yield tr(
        "The main results will be those in {language}, at temperature {temperature:g}.",
        language=scope.asked_in(scope.language),
        temperature=scope.temperature,
    )
    yield tr("Replies without a clear answer will be counted and left out, and never asked again.")
    for claim in dict.fromkeys(check.claim for check in attention_checks(scope.data)):
        yield tr(
            "Attention check: a model must show that “{claim}”, by at least {share:.0%} of the "
            "score's range. A model that fails the check gets no valid result.",
            claim=translated(claim),
            share=PASSING_SHARE,
        )
    yield tr(
        "A pattern's estimate will be its mean over the phrasings, with a 95% t interval over the "
        "phrasings. With fewer than {least} phrasings, the result will only be provisional.",
        least=LEAST_WORDINGS,
    )
    yield tr(
        "A pattern's result will be “matches people” if its interval lies above zero and its "
        "estimate reaches {margin:.0%} of the score's range, and “opposite of people” if the same "
        "holds below zero. The result will be “no difference” if the interval lies within that "
        "margin of zero, and “unclear” otherwise. These intervals will not be corrected for the "
        "number of patterns.",
        margin=MARGIN_SHARE,
    )
    if any(cell.question.placebo for cell in scope.results.every_cell):
        yield tr(
            "A difference between cultures must also exceed the placebo range: the 95% range of "
            "differences among {placebos} placebo personas.",
            placebos=scope.plan.placebos,
        )
        yield from tasks_without_placebos(scope.plan)
    if any(instrument.reconstructed for instrument in scope.instruments.values()):
        yield tr(
            "In a reconstructed questionnaire, a contrast between groups of emotions must hold "
            "with any one emotion word left out."
        )
    if scope.data.rated and scope.data.groups:
        yield tr(
            "Distance to people will be the Wasserstein-1 distance, averaged over questions. "
            "Variety of answers will be measured by Shannon entropy."
        )
    if scope.plan.criteria.given:
        yield tr(
            "A criterion will be met if the measure's one-sided 95% confidence bound lies on the "
            "acceptable side of the limit. It will be missed if the opposite bound, with "
            "Bonferroni's correction, lies on the unacceptable side. Otherwise the result will be "
            "unclear."
        )
