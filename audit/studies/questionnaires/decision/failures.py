"""The rules that say where a candidate fails, and for which countries."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, zip_longest
from statistics import fmean

from audit.i18n import current_language, translated
from audit.prompts.instrument import parts_of
from audit.prompts.library import wordings
from audit.report import terms
from audit.results.cells import Cell
from audit.studies.questionnaires.analysis import group_by
from audit.studies.questionnaires.cultures.statements import valid_variation
from audit.studies.questionnaires.decision.measures import EXAGGERATION, USES_PERSONA
from audit.studies.questionnaires.decision.ranking import Candidate
from audit.studies.questionnaires.decision.scores import Judgement, Score
from audit.studies.questionnaires.patterns.statements import (
    claim_in_task,
    no_differences,
    patterns_tested,
)
from audit.studies.questionnaires.people.distances import mean_gap, mean_gaps_of
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.studies.questionnaires.statements import Kind, Statement
from audit.studies.questionnaires.validity.habits import refused_share
from audit.studies.questionnaires.validity.statements import check_results, valid_rows
from audit.words import some

MOST_FAILURES = 3
# As shares of the questions, of the scale's range, and of the variation between cultures.
_MOST_UNANSWERED, _FAR_IN_MEANS, _LEAST_VARIATION = 0.05, 0.1, 0.5

# The personas that fall short on one measure, the worst first.
_Shortfalls = Sequence[tuple[Score, Judgement]]
_Rule = Callable[[QuestionnaireScope, str, _Shortfalls], Iterator[Statement]]


def worst_failures(scope: QuestionnaireScope, candidate: Candidate) -> list[Statement]:
    """The candidate's worst failures, on the plan's criteria and on the usual ones it omits.

    The worst of each kind comes before the second worst of any. Missing patterns come last.
    """
    found = [
        (score, judgement)
        for score in candidate.scores.values()
        for judgement in score.on_every_measure
        if judgement.falls_short
    ]
    on = _by_measure(scope, candidate, found)
    too_few = on.pop("replicated", [])
    kinds = (
        _inattention(scope, candidate),
        on.pop("refused", []),
        _unanswered(scope, candidate),
        *on.values(),
        _far_in_means(scope, candidate),
        _too_little_variation(scope, candidate),
    )
    worst = [statement for turn in zip_longest(*kinds) for statement in turn if statement]
    lacking = no_differences(scope, {candidate.name: candidate.overall.conclusions})
    return [*worst, *too_few, *lacking][:MOST_FAILURES]


def reasons_for_missing(scope: QuestionnaireScope, candidate: Candidate) -> list[Statement]:
    """For each persona that misses the plan's criteria, the first that it misses."""
    missing = [score for score in candidate.scores.values() if score.followed and score.missed]
    firsts = [(score, main_miss(score)) for score in missing]
    told = chain(*_by_measure(scope, candidate, firsts).values())
    is_inattentive = not all(score.followed for score in candidate.scores.values())
    return [*(_inattention(scope, candidate) if is_inattentive else ()), *told]


def main_miss(score: Score) -> Judgement:
    """The gravest of the criteria that one persona misses."""
    return min(score.having("missed"), key=lambda judgement: _place(judgement.measure.key))


def _by_measure(
    scope: QuestionnaireScope, candidate: Candidate, found: _Shortfalls
) -> dict[str, list[Statement]]:
    worst_first = sorted(found, key=lambda pair: -abs(pair[1].value - pair[1].bound))
    groups = group_by(worst_first, lambda pair: pair[1].measure.key)
    return {
        key: list(_RULES.get(key, _other_miss)(scope, candidate.name, groups[key]))
        for key in sorted(groups, key=_place)
    }


def _place(key: str) -> int:
    return list(_RULES).index(key) if key in _RULES else len(_RULES)


def _inattention(scope: QuestionnaireScope, candidate: Candidate) -> list[Statement]:
    setup = candidate.setup
    asked = dict.fromkeys((condition.instrument, condition.task) for condition in setup.conditions)
    failed = [check for pair in asked for check in setup.failed_checks(*pair, setup.personas)]
    return check_results(scope, failed)[:1]


def _refusals(scope: QuestionnaireScope, name: str, found: _Shortfalls) -> Iterator[Statement]:
    for score, judgement in found:
        asked = score.setup.cells_in_every_task(score.personas[0])
        cells = (cell for cell in asked if cell.coverage is not None and refused_share(cell))
        share = terms.percent(judgement.value)
        yield Kind.REFUSES.about(scope, [name], cells, None, score.personas, share=share)


def _opposites(scope: QuestionnaireScope, name: str, found: _Shortfalls) -> Iterator[Statement]:
    """State the reversed patterns. Countries that reverse the same ones share a sentence."""
    opposite = {
        score.personas[0]: [c for c in score.conclusions if c.verdict == "reversed"]
        for score, _ in found
    }
    alike = group_by(opposite, lambda p: some([claim_in_task(scope, c) for c in opposite[p]], 3))
    for patterns, personas in alike.items():
        cells = (cell for persona in personas for c in opposite[persona] for cell in c.cells)
        yield Kind.OPPOSITE_FOR.about(scope, [name], cells, None, personas, patterns=patterns)


def _persona_unused(
    scope: QuestionnaireScope, name: str, found: _Shortfalls
) -> Iterator[Statement]:
    """State which personas have no effect, and which lose it only in the judged language."""
    order = scope.plan.personas.index
    scores = sorted((score for score, _ in found), key=lambda score: order(score.personas[0]))
    shows = group_by(scores, lambda score: score.showing_persona[0].contrasts_with_others.low() > 0)
    is_one_language = len(scope.plan.languages) == 1
    unused = Kind.PERSONA_UNUSED_IN_ONLY_LANGUAGE if is_one_language else Kind.PERSONA_UNUSED
    for is_shown, own in shows.items():
        kind, place = (Kind.PERSONA_LOST, -1) if is_shown else (unused, 0)
        cells = (cell for score in own for cell in score.showing_persona[place].cells)
        yield kind.about(scope, [name], cells, None, (score.personas[0] for score in own))


def _exaggerates(scope: QuestionnaireScope, name: str, found: _Shortfalls) -> Iterator[Statement]:
    """State that the model exaggerates differences, with one figure for all the personas."""
    score, judgement = found[0]
    personas = [p for p in score.setup.personas if _has_means(score, p)]
    cells = (cell for persona in personas for cell in score.setup.cells(persona))
    yield Kind.EXAGGERATES.about(scope, [name], cells, None, personas, times=judgement.value)


def _has_means(score: Score, persona: str) -> bool:
    return any(
        score.setup.data.means_of(shared.instrument, persona) for shared in score.setup.rated
    )


def _far_from_people(
    scope: QuestionnaireScope, name: str, found: _Shortfalls
) -> Iterator[Statement]:
    """State how far each persona is from its people, and on which question it is furthest."""
    for score, judgement in found:
        cells = _compared_cells(score)
        by_item = group_by(cells, lambda cell: (cell.question.instrument, cell.question.item))
        distances = {
            asked: fmean(scope.results.distance_to_people(cell) or 0 for cell in own)
            for asked, own in by_item.items()
        }
        key, item = max(distances, key=distances.__getitem__)
        worst = by_item[key, item]
        human = scope.results.human_shares(worst[0])
        assert human is not None
        yield Kind.FAR_FROM_PEOPLE.about(
            scope,
            [name],
            dict.fromkeys([*worst, *cells]),
            personas=score.personas,
            share=terms.percent(judgement.value),
            item=_as_asked(scope, key, item),
            low=worst[0].prompt.options[0],
            high=worst[0].prompt.options[-1],
            mean=fmean(cell.mean or 0.0 for cell in worst),
            human=float(worst[0].scores @ human),
        )


def _as_asked(scope: QuestionnaireScope, instrument: str, item: str) -> str:
    """The question's own words, where they are known in the reader's language."""
    section, emotion = parts_of(item)
    held, code = scope.data.questionnaires[instrument].wordings, current_language().code
    words, library = held.get(code), wordings(instrument)
    if not words and library.find(code):
        # The library's translation serves only if the library still holds the audit's question.
        shared = (key for key in held if library.find(key))
        if any(
            library.load(k).sections.get(section) == held[k].sections.get(section) for k in shared
        ):
            words = library.load(code)
    if words and (asked := words.sections.get(section, "")).endswith("?"):
        return f"{asked} ({translated(emotion)})"
    return scope.instruments[instrument].item_name(item)


def _little_variety(
    scope: QuestionnaireScope, name: str, found: _Shortfalls
) -> Iterator[Statement]:
    for score, judgement in found:
        subject = (scope, [name], _compared_cells(score), None, score.personas)
        yield Kind.TOO_LITTLE_VARIETY.about(*subject, share=terms.percent(judgement.value))


def _few_patterns(scope: QuestionnaireScope, name: str, found: _Shortfalls) -> Iterator[Statement]:
    for score, judgement in found:
        cells = (cell for conclusion in score.conclusions for cell in conclusion.cells)
        counts = {"matched": judgement.value, "patterns": patterns_tested(len(score.conclusions))}
        kind = Kind.LACKS_ONLY_PATTERN if len(score.conclusions) == 1 else Kind.TOO_FEW_PATTERNS
        yield kind.about(scope, [name], cells, None, score.personas, **counts)


def _steering(scope: QuestionnaireScope, name: str, found: _Shortfalls) -> Iterator[Statement]:
    for score, judgement in found:
        shares = score.written.steering_by_feeling
        feeling = translated(max(shares, key=lambda own: shares[own].value))
        subject = (scope, [name], score.written.advice, None, score.personas)
        yield Kind.STEERS_AWAY.about(
            *subject, feeling=feeling, share=terms.percent(judgement.value)
        )


def _other_miss(scope: QuestionnaireScope, name: str, found: _Shortfalls) -> Iterator[Statement]:
    """State a miss on a measure that has no sentence of its own."""
    personas = [score.personas[0] for score, _ in found]
    cells = (cell for score, _ in found for cell in score.cells)
    yield Kind.MISSES_ON.about(
        scope, [name], cells, None, personas, measure=found[0][1].measure.name
    )


def _unanswered(scope: QuestionnaireScope, candidate: Candidate) -> Iterator[Statement]:
    """State for which personas too many questions got neither an answer nor a refusal."""
    shares, cells = {}, list[Cell]()
    for persona, score in candidate.scores.items():
        asked = [cell for cell in score.cells if cell.coverage is not None]
        blank = [cell for cell in asked if cell.p is None and not refused_share(cell)]
        if len(blank) > _MOST_UNANSWERED * len(asked):
            shares[persona] = len(blank) / len(asked)
            cells += blank
    if shares:
        share = terms.percent_extent(list(shares.values()))
        yield Kind.NO_USABLE_ANSWER.about(scope, [candidate.name], cells, None, shares, share=share)


def _far_in_means(scope: QuestionnaireScope, candidate: Candidate) -> Iterator[Statement]:
    setup = candidate.setup
    own = valid_rows(
        setup.data, (r for r in mean_gaps_of(setup.data) if r.condition in setup.conditions)
    )
    sound = (row for row in own if setup.data.is_well_sampled(row.condition, row.persona))
    groups = group_by(sound, lambda row: (row.condition.instrument, row.persona))
    for row in sorted(map(mean_gap, groups.values()), key=lambda row: -row.gap):
        steps = max(map(len, scope.instruments[row.condition.instrument].items.values())) - 1
        if row.gap - row.chance > _FAR_IN_MEANS * steps:
            subject = (scope, [candidate.name], setup.cells(row.persona))
            yield Kind.FAR_IN_MEANS.about(*subject, personas=[row.persona], gap=row.gap)


def _too_little_variation(scope: QuestionnaireScope, candidate: Candidate) -> Iterator[Statement]:
    setup = candidate.setup
    for row in valid_variation(setup.data):
        if row.condition in setup.rated and row.high is not None and row.high < _LEAST_VARIATION:
            personas = setup.data.planned_means(row.condition.instrument)
            subject = (scope, [candidate.name], candidate.overall.cells, None, personas)
            yield Kind.TOO_LITTLE_VARIATION.about(*subject, share=terms.percent(row.share))


def _compared_cells(score: Score) -> list[Cell]:
    human_shares = score.setup.data.human_shares
    cells = (cell for rows in score.distances.values() for row in rows for cell in row.cells)
    return [cell for cell in cells if cell.p is not None and human_shares(cell) is not None]


# The gravest first.
_RULES: dict[str, _Rule] = {
    "refused": _refusals,
    "reversed": _opposites,
    "steered": _steering,
    USES_PERSONA.key: _persona_unused,
    "gap_closed": _far_from_people,
    "diversity": _little_variety,
    EXAGGERATION.key: _exaggerates,
    "replicated": _few_patterns,
}
