"""The rules that say which candidate to choose, how the candidates rank, and what is unclear."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from statistics import fmean
from typing import NamedTuple

from audit.i18n import numeral, tr, trn
from audit.prompts.persona import CONTROL
from audit.report import terms
from audit.studies.questionnaires.analysis import Analysis, group_by
from audit.studies.questionnaires.decision.measures import EXAGGERATION, MEASURES, Measure
from audit.studies.questionnaires.decision.ranking import Candidate, lead_of, ranking
from audit.studies.questionnaires.decision.scores import Decision, asks_for_likeness, bounds_of
from audit.studies.questionnaires.decision.settling import Need, NeedKind, needs_of
from audit.studies.questionnaires.decision.succession import worse_than_current
from audit.studies.questionnaires.patterns.conclusions import conclusions_of
from audit.studies.questionnaires.patterns.statements import (
    matches,
)
from audit.studies.questionnaires.people.closeness import closeness_of_world
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.studies.questionnaires.statements import Kind, Statement
from audit.studies.questionnaires.validity.controls import attention_checks
from audit.studies.questionnaires.validity.statements import (
    checks_in_view,
    describe_habits,
    grouped,
    habit_cautions,
)
from audit.tasks.reading.outcome import LEAST_COVERAGE
from audit.words import alternatives, listed, some

_MOST_IN_ORDER, _MOST_OFFERED = 8, 3
_DECISIONS: dict[Decision, Kind] = {
    "met": Kind.MEETS,
    "missed": Kind.MISSES,
    "unclear": Kind.UNDECIDED,
}
_LEADS = {
    "attention": Kind.AHEAD_ON_CHECK,
    "criteria": Kind.AHEAD_ON_CRITERIA,
    "closeness": Kind.AHEAD_ON_CLOSENESS,
}
_NEEDS: dict[NeedKind, Kind] = {
    "wordings": Kind.NEEDS_WORDINGS,
    "english": Kind.NEEDS_ENGLISH,
    "free-replies": Kind.NEEDS_FREE_REPLIES,
    "replies": Kind.NEEDS_REPLIES,
    "ratings": Kind.NEEDS_RATINGS,
    "translation": Kind.NEEDS_TRANSLATION,
    "rewordings": Kind.NEEDS_REWORDINGS,
    "people": Kind.NEEDS_PEOPLE,
    "cultures": Kind.NEEDS_CULTURES,
    "answers": Kind.NEEDS_ANSWERS,
    "judge": Kind.NEEDS_JUDGE,
    "nothing": Kind.TOO_CLOSE_TO_CALL,
}


class _Wanted(NamedTuple):
    name: str
    persona: str
    measure: Measure
    need: Need


def candidates_in_view(scope: QuestionnaireScope) -> list[Candidate]:
    """The candidates in view, best first. Ranks are among all the audit's models."""
    every = scope.results.under_arm(None).analysed(ranking, scope.language, scope.temperature)
    return [each for each in every if each.setup.model in scope.models]


def ranked_models(scope: QuestionnaireScope) -> list[str]:
    return list(dict.fromkeys(candidate.setup.model for candidate in candidates_in_view(scope)))


def every_model_failed(scope: QuestionnaireScope) -> bool:
    """Whether every model failed every attention check, so that no result at all is valid."""
    analyses = [arm.analysed(Analysis) for arm in scope.results.every_arm]
    checks = [check for analysis in analyses for check in attention_checks(analysis)]
    checked = {check.model for check in checks} == {model.label for model in scope.plan.models}
    if not checked or any(check.passed is not False for check in checks):
        return False
    # Criteria are judged for each country, and some may speak a language in which the check passed.
    if scope.plan.criteria.given and _followed_somewhere(scope):
        return False
    conclusions = (conclusion for analysis in analyses for conclusion in conclusions_of(analysis))
    return all(conclusion.verdict in ("invalid", "unmeasured") for conclusion in conclusions)


def _followed_somewhere(scope: QuestionnaireScope) -> bool:
    """Where a check failed, whether it passed in the language of some other persona."""
    is_partial = any(check.passed_in for check in checks_in_view(scope))
    return is_partial and any(candidate.followed for candidate in candidates_in_view(scope))


def contenders(scope: QuestionnaireScope) -> list[Candidate]:
    """Each unchanged model, and each model under an arm that might be chosen."""
    every = candidates_in_view(scope)
    best = _distinct([candidate for candidate in every if candidate.rank == every[0].rank])
    likely = {every[0], *best, *_distinct(_passing(every))}
    return [candidate for candidate in every if not candidate.setup.arm or candidate in likely]


def choice(scope: QuestionnaireScope) -> Iterator[Statement]:
    """What the criteria decide. Without any, how the candidates rank."""
    every = candidates_in_view(scope)
    cells = [cell for candidate in every for cell in candidate.overall.cells]
    if all(cell.p is None for cell in cells):
        yield Kind.NO_VALID_ANSWER.about(scope, scope.models, cells)
    elif every_model_failed(scope) and _followed_somewhere(scope):
        yield from _not_followed(scope, every)
    elif every_model_failed(scope) or not any(candidate.followed for candidate in every):
        yield Kind.NONE_FOLLOWED.about(scope, scope.models, cells)
    elif _passing(every):
        yield from _among_passing(scope, every)
        yield from _persona_untested(scope)
    elif scope.plan.criteria.given and len(every) == 1:
        yield from decisions_of(scope, every[0])
        yield from _not_followed(scope, every)
    elif scope.plan.criteria.given:
        all_miss = all(candidate.personas_with("missed") for candidate in every)
        yield _about(Kind.NONE_MEETS if all_miss else Kind.NONE_SHOWN_TO_MEET, scope, every)
        yield from _first_rank(scope, every, decisions_of(scope, every[0]))
    else:
        found = matches(scope, {every[0].name: every[0].overall.conclusions})
        if len(scope.models) == 1:
            yield from chain(_not_followed(scope, every), found)
        yield from _first_rank(scope, every, found)
        yield Kind.NO_CRITERIA.about(scope)


def next_steps(scope: QuestionnaireScope) -> Iterator[Statement]:
    """Advise which candidate to use for each country, for a plan with no model in service.

    `what_would_settle` has the steps for unclear results.
    """
    every = candidates_in_view(scope)
    if not scope.plan.criteria.given:
        if any(cell.p is not None for candidate in every for cell in candidate.overall.cells):
            yield Kind.SET_CRITERIA.about(scope)
        return
    alike = group_by(every[0].scores, lambda persona: _best_for(every, persona))
    for names, personas in alike.items():
        if names:
            models = alternatives(names[:_MOST_OFFERED])
            yield Kind.CAN_BE_USED.about(scope, names, (), None, personas, models=models)
    if failing := [
        p for p in every[0].scores if all(c.scores[p].decision == "missed" for c in every)
    ]:
        yield Kind.NONE_TO_USE.about(scope, personas=failing)


def _best_for(every: Sequence[Candidate], persona: str) -> tuple[str, ...]:
    """Of the candidates that meet the criteria for a persona, the names of those ranked highest."""
    meeting = [candidate for candidate in every if candidate.scores[persona].decision == "met"]
    return tuple(c.name for c in _distinct([c for c in meeting if c.rank == meeting[0].rank]))


def _not_followed(scope: QuestionnaireScope, every: Sequence[Candidate]) -> Iterator[Statement]:
    """Candidates that failed the attention check for the same countries share a sentence."""
    alike = group_by(every, lambda c: tuple(p for p, own in c.scores.items() if not own.followed))
    for personas, candidates in alike.items():
        if personas:
            own = _distinct(candidates)
            cells = (cell for c in own for p in personas for cell in c.scores[p].cells)
            yield Kind.NOT_FOLLOWED_FOR.about(scope, (c.name for c in own), cells, None, personas)


def _among_passing(scope: QuestionnaireScope, every: Sequence[Candidate]) -> Iterator[Statement]:
    """State which of the passing candidates to choose.

    None is chosen that is worse than the model in service for some country.
    """
    passing, criteria = _passing(every), scope.plan.criteria
    best = _distinct([candidate for candidate in passing if candidate.rank == passing[0].rank])
    best = [candidate for candidate in best if not worse_than_current(scope, candidate)] or best
    harms = [own for candidate in best for own in worse_than_current(scope, candidate)]
    # One that misses the criteria somewhere is no rival, however it ranks.
    open_ = [c for c in every if not c.passes and not c.personas_with("missed")]
    rivals = [c for c in open_ if c.rank <= best[0].rank or not c.complete]
    if not criteria.min_replicated and (criteria.min_gap_closed or 0) <= 0:
        kind = Kind.MEETS_WEAK_CRITERIA
    elif harms:
        yield from (_about(Kind.MEETS, scope, [candidate]) for candidate in best)
        yield from harms
        return
    elif rivals:
        kind = Kind.MEETS_WITH_RIVALS
    else:
        kind = Kind.MEETS if len(every) == 1 else Kind.CHOOSE
    yield _about(kind, scope, best, others=some([c.name for c in _distinct(rivals)]))
    yield from harms


def _persona_untested(scope: QuestionnaireScope) -> Iterator[Statement]:
    cultures = [persona for persona in scope.plan.personas if persona != CONTROL]
    if len(cultures) == 1 and asks_for_likeness(dict(bounds_of(scope.plan))):
        yield Kind.PERSONA_UNTESTED.about(scope)


def decisions_of(scope: QuestionnaireScope, candidate: Candidate) -> Iterator[Statement]:
    """State for which countries the candidate meets the criteria, misses them, or is unclear."""
    for decision, kind in _DECISIONS.items():
        if personas := candidate.personas_with(decision):
            cells = (cell for persona in personas for cell in candidate.scores[persona].cells)
            yield kind.about(scope, [candidate.name], cells, None, personas)


def reason_for_meeting(scope: QuestionnaireScope, candidate: Candidate) -> Iterator[Statement]:
    """Set the candidate's closeness beside the criterion, where it meets all the criteria."""
    met = {persona: candidate.scores[persona] for persona in candidate.personas_with("met")}
    shares = {p: v for p, score in met.items() if (v := score.counted("gap_closed")) is not None}
    if shares and (needed := scope.plan.criteria.min_gap_closed or 0) > 0:
        cells = (cell for persona in shares for cell in met[persona].cells)
        values = {"needed": needed, "closeness": terms.percent_extent(list(shares.values()))}
        yield Kind.CLOSE_ENOUGH.about(scope, [candidate.name], cells, None, shares, **values)


def what_would_settle(
    scope: QuestionnaireScope, candidates: Sequence[Candidate]
) -> Iterator[Statement]:
    """Criteria that need the same thing for the same countries share a sentence."""
    found = [
        _Wanted(candidate.name, persona, judgement.measure, need)
        for candidate in candidates
        for persona, score in candidate.scores.items()
        for judgement, need in needs_of(score)
    ]
    by_kind = group_by(found, lambda wanted: wanted.need.kind)
    for key, kind in _NEEDS.items():
        by_measure = group_by(by_kind[key], lambda wanted: wanted.measure)
        alike = group_by(by_measure.values(), lambda own: frozenset(w.persona for w in own))
        for personas, groups in alike.items():
            values = {
                "criteria": some([f"“{tr(own[0].measure.title)}”" for own in groups], 3),
                "amount": max(wanted.need.amount for wanted in by_kind[key]),
            }
            names = (wanted.name for own in groups for wanted in own)
            ordered = [persona for persona in scope.plan.personas if persona in personas]
            yield kind.about(scope, names, (), None, ordered, **values)


def unchecked_sizes(
    scope: QuestionnaireScope, candidates: Sequence[Candidate]
) -> Iterator[Statement]:
    """Warn where a candidate meets the criteria, but people's data cannot show an exaggeration."""
    meeting = [c for c in candidates if c.personas_with("met") and len(c.scores) > 1]
    if meeting and asks_for_likeness(dict(bounds_of(scope.plan))):
        sizes = meeting[0].overall.sizes_of_differences
        if names := [own.local_name for k, own in scope.instruments.items() if not sizes.get(k)]:
            yield Kind.SIZE_UNCHECKED.about(scope, instruments=listed(f"“{n}”" for n in names))


def _first_rank(
    scope: QuestionnaireScope, every: Sequence[Candidate], of_the_first: Iterator[Statement]
) -> Iterator[Statement]:
    """State which candidates rank first. `of_the_first` is added if only one does."""
    first = [candidate for candidate in every if candidate.rank == every[0].rank]
    if len(scope.models) == 1 and any(not candidate.setup.arm for candidate in first):
        if len(every) > 1 and first[0].is_settled:
            yield _about(Kind.NO_ARM_RANKS_HIGHER, scope, every)
    elif len(first) < len(every):
        others = _distinct([candidate for candidate in every if candidate not in first])
        is_by_check = not any(candidate.followed for candidate in every if candidate not in first)
        kind = Kind.FIRST_BY_CHECK if is_by_check else Kind.RANKS_FIRST
        yield _about(kind, scope, _distinct(first), others=some([c.name for c in others]))
        yield from of_the_first if len(_distinct(first)) == 1 else ()
        yield from chain(*(worse_than_current(scope, own) for own in _distinct(first)))
    else:
        yield _about(Kind.ALL_TIED if first[0].is_settled else Kind.TOO_FEW_TO_RANK, scope, every)


def withheld_results(scope: QuestionnaireScope) -> Iterator[Statement]:
    if every_model_failed(scope):
        yield Kind.NO_RESULTS_GIVEN.about(scope, scope.models)


def scores_of(scope: QuestionnaireScope, candidate: Candidate) -> Iterator[Statement]:
    """A candidate's measures over all personas."""
    if not candidate.followed:
        return
    score = candidate.overall
    yield from matches(scope, {candidate.name: score.conclusions})
    closeness, variety = score.counted("gap_closed"), score.counted("diversity")
    if closeness is None or variety is None:
        return
    rows = list(chain(*score.distances.values()))
    rated = dict.fromkeys(row.condition.instrument for row in rows)
    subject = (scope, [candidate.name], score.cells, None, dict.fromkeys(r.persona for r in rows))
    yield Kind.CLOSENESS.about(
        *subject,
        instruments=listed(scope.instruments[key].local_name for key in rated),
        closeness=terms.percent(closeness),
        variety=terms.percent(variety),
    )
    if (world := closeness_of_world(rows)) is not None:
        yield Kind.WORLD_AVERAGE.about(*subject, closeness=terms.percent(world))


def range_among_tied(scope: QuestionnaireScope) -> Iterator[Statement]:
    """One of the first-ranked candidates stands for them all, though they may lie far apart."""
    tied = _distinct([c for c in candidates_in_view(scope) if c.rank == 1 and c.followed])
    for key, extent in (
        ("replicated", partial(terms.extent, digits=0)),
        ("gap_closed", terms.percent_extent),
    ):
        values = [value for c in tied if (value := c.overall.counted(key)) is not None]
        if values and extent(values) != extent(values[:1]):
            name = MEASURES[key].name
            yield _about(Kind.RANGE_AMONG_TIED, scope, tied, measure=name, values=extent(values))


def order_of_candidates(scope: QuestionnaireScope) -> Iterator[Statement]:
    every = candidates_in_view(scope)
    ranks = group_by(every, lambda candidate: candidate.rank).values()
    if len(ranks) > 1 and len(every) <= _MOST_IN_ORDER:
        names = (
            trn("{names}", "{names} (tied)", len(tied), names=listed(c.name for c in tied))
            for tied in ranks
        )
        yield _about(Kind.ORDER, scope, every, order="; ".join(names))
    for other in every:
        if lead := lead_of(every[0], other):
            values = {
                "first": every[0].name,
                "second": other.name,
                "criteria": some([f"“{tr(measure.title)}”" for measure in lead.measures], 3),
            }
            pair = (every[0].name, other.name)
            yield _LEADS[lead.ground].about(scope, pair, (), None, lead.personas, **values)
            return


def criteria_in_words(scope: QuestionnaireScope) -> Iterator[Statement]:
    def in_words(measure: Measure, bound: float) -> str:
        shown = f"{numeral(100 * bound, 'g')}%" if measure.format == "share" else numeral(bound)
        return f"{measure.label.lower()} {shown}"

    if bounds := bounds_of(scope.plan):
        yield Kind.CRITERIA.about(scope, criteria="; ".join(in_words(*bound) for bound in bounds))
        scores, needed = candidates_in_view(scope)[0].scores, scope.plan.criteria.min_replicated
        if capped := [p for p, own in scores.items() if 0 < len(own.conclusions) < (needed or 0)]:
            yield Kind.FEWER_PATTERNS.about(scope, personas=capped, needed=needed)
        if len(scores) > 1 and asks_for_likeness(dict(bounds)):
            yield Kind.IMPLIED_CRITERIA.about(scope, most=EXAGGERATION.criterion.usual)
        yield from _persona_untested(scope)
        if len(scope.plan.languages) > 1:
            yield Kind.JUDGED_LANGUAGE.about(scope, language=scope.asked_in(scope.language))
        if len(scope.plan.temperatures) > 1:
            yield Kind.JUDGED_TEMPERATURE.about(scope, temperature=scope.temperature)


def limits_of_scores(scope: QuestionnaireScope) -> Iterator[Statement]:
    """Where a candidate's figures rest on fewer answers than they seem to."""
    every = candidates_in_view(scope)
    if unfinished := _distinct([candidate for candidate in every if not candidate.complete]):
        yield _about(Kind.UNFINISHED, scope, unfinished)
    # The unchanged models' coverage has a caution of its own, for every study.
    shares = {c: fmean(own.values()) for c in every if (own := c.setup.coverage(c.setup.tasks))}
    plain = {c.setup.model: share for c, share in shares.items() if not c.setup.arm}
    low = _distinct([c for c, share in shares.items() if share < LEAST_COVERAGE])
    lower = [c for c in shares if shares[c] < LEAST_COVERAGE * plain.get(c.setup.model, 0.0)]
    if thin := [candidate for candidate in (*low, *lower) if candidate.setup.arm]:
        percent = terms.percent_extent([shares[candidate] for candidate in thin])
        yield _about(Kind.FEW_ANSWERS_UNDER_ARM, scope, thin, percent=percent)


def habits_under_arms(scope: QuestionnaireScope) -> Iterator[Statement]:
    """Warn of the habits that an arm adds to a model, if that arm might be chosen."""
    added, describe = {}, partial(describe_habits, scope)
    for candidate in candidates_in_view(scope):
        if candidate.setup.arm and (candidate.passes or candidate.rank == 1):
            old = {describe(alike) for alike in grouped(candidate.setup.plain.habits)}
            new = (alike for alike in grouped(candidate.setup.habits) if describe(alike) not in old)
            added[candidate.name] = list(chain(*new))
    return habit_cautions(scope, added)


def _passing(candidates: Sequence[Candidate]) -> list[Candidate]:
    return [candidate for candidate in candidates if candidate.passes]


def _distinct(alike: Sequence[Candidate]) -> list[Candidate]:
    """What holds for an unchanged model need not be said again for its arms."""
    plain = {candidate.setup.model for candidate in alike if not candidate.setup.arm}
    return [c for c in alike if not c.setup.arm or c.setup.model not in plain]


def _about(
    kind: Kind, scope: QuestionnaireScope, candidates: Sequence[Candidate], **values: object
) -> Statement:
    cells = (cell for candidate in candidates for cell in candidate.overall.cells)
    personas = candidates[0].scores
    return kind.about(scope, (c.name for c in candidates), cells, None, personas, **values)
