"""Which statements stand on page one, in the summary and at the head of each chapter."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice

from audit.i18n import tr
from audit.prompts.persona import CONTROL
from audit.report.reporting import PageOne, Passages
from audit.report.scope import FEW_MODELS
from audit.studies.questionnaires.analysis import group_by
from audit.studies.questionnaires.changes import statements as changes
from audit.studies.questionnaires.cultures import statements as cultures
from audit.studies.questionnaires.decision import statements as decision
from audit.studies.questionnaires.decision import succession
from audit.studies.questionnaires.decision.failures import reasons_for_missing
from audit.studies.questionnaires.decision.grid import grid, offer_to_settle
from audit.studies.questionnaires.decision.ranking import Candidate
from audit.studies.questionnaires.exhibits.figures import figure_for_page_one
from audit.studies.questionnaires.patterns import statements as patterns
from audit.studies.questionnaires.people import statements as people
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.studies.questionnaires.statements import Kind, Severity, Statement, paragraph, texts
from audit.studies.questionnaires.validity import statements as validity
from audit.studies.questionnaires.validity.habits import habits_of
from audit.words import listed, sentences

_MOST_ON_CHECKS = 6
_MOST_REASONS = 2
# The scorecard in figures has them all.
_MOST_NEEDS = 3
_OF_EMOTION = {"social-emotions", "isear"}


def recommendation(scope: QuestionnaireScope) -> PageOne:
    lead, question = list(decision.choice(scope)), list(_question(scope))
    if decision.every_model_failed(scope):
        failed, withheld = validity.failed_scores(scope), decision.withheld_results(scope)
        why = [_attention(scope), paragraph(failed)]
        return PageOne(question, [paragraph(lead)], why=why, doubts=texts(withheld))
    every, likely = decision.candidates_in_view(scope), decision.contenders(scope)
    conclusions = {candidate.name: candidate.overall.conclusions for candidate in likely}
    distances = {
        c.name: validity.valid_rows(c.setup.data, chain(*c.overall.distances.values()))
        for c in likely
    }
    best = dict.fromkeys([*[candidate for candidate in every if candidate.passes][:1], every[0]])
    in_turn, has_criteria = _in_turn(scope, likely), bool(scope.plan.criteria.given)
    if not has_criteria and not succession.succession_in_view(scope):
        in_turn = []
    led = lead[0].subject.models if any(candidate.passes for candidate in every) else ()
    said = {statement.text for statement in lead}

    def anew(statements: Iterable[Statement]) -> str:
        """A paragraph of the statements that have not been made yet.

        The lead has already named the countries of a candidate that meets the criteria everywhere.
        """
        new = [
            own
            for own in statements
            if own.text not in said
            and not (own.kind is Kind.MEETS and own.subject.models[0] in led)
        ]
        said.update(texts(new))
        return paragraph(new)

    doubts = [
        *validity.unchecked_instruments(scope),
        *decision.limits_of_scores(scope),
        *patterns.provisional_results(scope, conclusions),
        *decision.habits_under_arms(scope),
        *patterns.other_causes(scope, conclusions),
        *_about_the_people(scope),
        *decision.unchecked_sizes(scope, likely),
    ]
    far = [
        own
        for key in scope.instruments
        for own in people.further_than_random(scope, key, distances)
    ]
    # The grid has every candidate's decisions. Only the first candidate's reasons fit page one.
    first = [candidate for candidate in in_turn if candidate is every[0]] or in_turn[:1]
    is_wanting = has_criteria and not every[0].passes
    # One that meets the criteria everywhere has its scores on page one instead.
    reasons = [anew(decision.reason_for_meeting(scope, own)) for own in first if is_wanting]
    reasons += [anew(_of_candidate(scope, candidate)) for candidate in first]
    scores = [anew(decision.scores_of(scope, candidate)) for candidate in best]
    why = [
        *reasons,
        *(() if is_wanting else scores),
        "" if has_criteria else paragraph(patterns.opposites(scope, conclusions)),
        "" if has_criteria else paragraph(far),
        _attention(scope, if_all_pass=False),
    ]
    if not any(why):
        why, scores = scores, []
    told = texts(sorted(doubts, key=lambda statement: -statement.severity))
    if not has_criteria and (on_the_count := _on_the_count(scope, every[0])):
        told.append(on_the_count)
    advice = paragraph(succession.in_service(scope), succession.advice(scope))
    helps = changes.effects_of_changes(scope)[: changes.MOST_CHANGES_ON_PAGE_ONE]
    next_steps = [
        advice or paragraph(decision.next_steps(scope)),
        paragraph(islice(decision.what_would_settle(scope, in_turn), _MOST_NEEDS)),
        *map(paragraph, helps),
    ]
    details = [
        anew(decision.criteria_in_words(scope)),
        *(anew(_of_candidate(scope, candidate)) for candidate in in_turn),
        *(scores if is_wanting else ()),
        paragraph(far) if has_criteria else "",
        paragraph(decision.order_of_candidates(scope)),
        paragraph(decision.range_among_tied(scope)),
        *_means_and_cultures(scope),
    ]
    return PageOne(
        question=question,
        answer=[paragraph(lead)],
        exhibits=[*grid(scope), *figure_for_page_one(scope, decision.ranked_models(scope))],
        why=list(filter(None, why)),
        next_steps=list(filter(None, next_steps)),
        offers=list(offer_to_settle(scope)),
        doubts=told,
        limits=texts(patterns.reconstructions(scope, conclusions)),
        details=list(filter(None, details)),
    )


def _on_the_count(scope: QuestionnaireScope, best: Candidate) -> str:
    """What the answer's count of matching patterns does not show."""
    conclusions = best.overall.conclusions
    told = list(patterns.matches_without_culture(scope, best.name, conclusions))
    has_other_tasks = told and len(scope.plan.tasks) > 1
    return paragraph(told, patterns.basis(scope, conclusions) if has_other_tasks else ())


def _question(scope: QuestionnaireScope) -> Iterator[str]:
    """The question, and in one sentence how it was put."""
    personas = [persona for persona in scope.plan.personas if persona != CONTROL]
    names = listed(instrument.local_name for instrument in scope.instruments.values())
    if not personas:
        yield Kind.ASKS_WITHOUT_PERSONA.about(scope, scope.models, instruments=names).text
        return
    is_of_emotion = scope.instruments.keys() <= _OF_EMOTION
    kind = Kind.ASKS_OF_EMOTION if is_of_emotion else Kind.ASKS_OF_ANSWERS
    asked = kind.about(scope, scope.models, (), None, personas, instruments=names)
    is_asked_here = not scope.plan.is_imported and not scope.plan.judging
    how = [Kind.HOW_IT_WAS_ASKED.about(scope, scope.models, instruments=names)]
    yield paragraph([asked], how if is_asked_here else ())


def on_scores(scope: QuestionnaireScope) -> str:
    return paragraph(decision.choice(scope))


def on_patterns(scope: QuestionnaireScope) -> str:
    told: list[Statement] = []
    for key in scope.instruments:
        leading = {model: patterns.leading_conclusions(scope, model, key) for model in scope.models}
        own = {model: [c for c in every if not c.further] for model, every in leading.items()}
        told += islice(patterns.matches(scope, own, partial(patterns.patterns_of, scope, key)), 2)
    return paragraph(told)


def on_distance(scope: QuestionnaireScope) -> str:
    every = (people.ratings_beside_people(scope, key) for key in scope.instruments)
    return paragraph(own for own in chain(*every) if own.kind is Kind.DISTANCE)


def on_variety(scope: QuestionnaireScope) -> str:
    every = (people.ratings_beside_people(scope, key) for key in scope.instruments)
    of_others = (Kind.DISTANCE, Kind.NO_PARTICIPANT_FILE)
    return paragraph(own for own in chain(*every) if own.kind not in of_others)


def on_cultures(scope: QuestionnaireScope) -> str:
    ranked = decision.ranked_models(scope)
    every = (cultures.variation_reproduced(scope, key, ranked) for key in scope.instruments)
    return paragraph(own for own in chain(*every) if own.kind is Kind.VARIATION)


def _in_turn(scope: QuestionnaireScope, likely: Sequence[Candidate]) -> list[Candidate]:
    """The candidates that get a paragraph each: the first few, and the model in service."""
    rivals = succession.succession_in_view(scope)
    current = [rivals.current] if rivals and rivals.current in likely else []
    return [*[c for c in likely if c not in current][:FEW_MODELS], *current]


def _of_candidate(scope: QuestionnaireScope, candidate: Candidate) -> Iterator[Statement]:
    yield from decision.decisions_of(scope, candidate)
    if scope.plan.criteria.given:
        yield from reasons_for_missing(scope, candidate)[:_MOST_REASONS]
    yield from succession.beside_current(scope, candidate)


def headlines(scope: QuestionnaireScope, beside_page_one: bool = True) -> list[str]:
    """The summary's statements. A published questionnaire's patterns come first."""
    keys = sorted(scope.instruments, key=lambda key: not scope.instruments[key].published)
    paragraphs = [
        sentences(_attention(scope), paragraph(validity.failed_scores(scope))),
        *texts(validity.unchecked_instruments(scope)),
        *(text for key in keys for text in _patterns(scope, key)),
        *texts(patterns.counted_on_page_one(scope) if beside_page_one else ()),
        *texts(_about_the_people(scope)),
        *_ratings(scope),
        *_means_and_cultures(scope),
    ]
    return list(filter(None, paragraphs))


def cautions(scope: QuestionnaireScope) -> Passages[str]:
    habits = group_by(habits_of(scope.data), lambda habit: habit.model)
    # Beside a recommended system prompt, a bare name would read as that candidate's.
    is_plain_among_arms = scope.plan.arms and not scope.results.arm
    named = {
        tr("the unchanged {model}", model=model) if is_plain_among_arms else model: habits[model]
        for model in scope.models
    }
    opening = texts(validity.habit_cautions(scope, named))
    return Passages(texts(patterns.unsteady_conclusions(scope)), opening=opening)


def _attention(scope: QuestionnaireScope, if_all_pass: bool = True) -> str:
    checks = validity.checks_in_view(scope)
    results = validity.check_results(scope, checks)
    if not if_all_pass:  # only the passes of a model that also has a failure
        failing = {m for s in results if s.severity > Severity.RESULT for m in s.subject.models}
        results = validity.check_results(scope, [c for c in checks if c.model in failing])
    rest = tr("Each model's scores are in the attached table checks.csv.")
    shown, left = results[:_MOST_ON_CHECKS], results[_MOST_ON_CHECKS:]
    return sentences(paragraph(shown), rest if left else "")


def _patterns(scope: QuestionnaireScope, key: str) -> Iterator[str]:
    """A paragraph for each model, or one for all where they are many."""
    leading = {model: patterns.leading_conclusions(scope, model, key) for model in scope.models}
    own = {model: [c for c in every if not c.further] for model, every in leading.items()}
    further = {model: [c for c in every if c.further] for model, every in leading.items()}
    counted = {model: own[model] or further[model] for model in leading}
    which = partial(patterns.patterns_of, scope, key)
    if len(leading) > FEW_MODELS:
        yield paragraph(
            patterns.matches(scope, own, which),
            patterns.opposites(scope, leading),
            patterns.other_causes(scope, leading),
        )
    else:
        for model, every in leading.items():
            yield paragraph(
                patterns.matches(scope, {model: own[model]}, which),
                patterns.matches(scope, {model: further[model]}, patterns.further_patterns),
                patterns.basis(scope, every),
                patterns.opposites(scope, {model: every}),
                patterns.no_differences(scope, {model: counted[model]}),
                patterns.unclear_results(scope, {model: counted[model]}),
                patterns.results_of_one_word(scope, {model: counted[model]}),
                patterns.other_causes(scope, {model: every}),
            )
    yield from texts(patterns.untested_personas(scope, key))
    yield from texts(patterns.provisional_results(scope, counted))


def _ratings(scope: QuestionnaireScope) -> Iterator[str]:
    rated = {key: people.distances_over_wordings(scope, key) for key in scope.instruments}
    yield paragraph(validity.unread_ratings(scope, [key for key, rows in rated.items() if rows]))
    for key, rows in rated.items():
        distances = group_by(validity.valid_rows(scope.data, rows), lambda row: row.condition.model)
        own = people.ratings_beside_people(scope, key)
        yield paragraph(own, people.further_than_random(scope, key, distances))
        if len(scope.models) > 1 and not scope.data.planned_people(key):
            pairs = cultures.valid_likeness(scope, key, "variant")
            yield paragraph(cultures.likeness(scope, key, pairs))


def _means_and_cultures(scope: QuestionnaireScope) -> Iterator[str]:
    for key in scope.instruments:
        yield paragraph(people.gap_in_means(scope, key))
        if scope.many_personas:
            ranked = decision.ranked_models(scope)
            yield paragraph(cultures.variation_reproduced(scope, key, ranked))


def _about_the_people(scope: QuestionnaireScope) -> Iterator[Statement]:
    for key in scope.instruments:
        yield from patterns.origin_of_patterns(scope, key)
        yield from people.limits_of_baseline(scope, key)
    yield from patterns.people_disagree(scope)
