"""The scorecard's pages: the picture for the board, and every figure for the full report."""

from collections.abc import Iterator
from functools import partial

from audit.i18n import tr, trc, trn
from audit.report import terms
from audit.report.blocks import Block, Chart, Entry, Text, entries
from audit.report.scope import link_to, table, where_each_is
from audit.studies.questionnaires.analysis.ranking import Candidate
from audit.studies.questionnaires.analysis.scorecard import CRITERIA, Score
from audit.studies.questionnaires.board import picture
from audit.studies.questionnaires.board.failures import MOST_MODELS, failures_page
from audit.studies.questionnaires.board.words import TERMS, name_of
from audit.studies.questionnaires.pages.summary import offer_to_extend
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.words import sentences

_MOST_ROWS = 26
_MEASURES = ("replicated", "reversed", "gap_closed", "diversity", "refused")


def as_a_picture(scope: QuestionnaireScope) -> Iterator[Block]:
    every = scope.candidates()
    shown = every if len(every) <= _MOST_ROWS else _plain_and_best(every)[:_MOST_ROWS]
    told = [
        tr("Each model as each persona, the best first; those of one rank cannot be told apart.")
    ]
    if len(shown[0].scores) > picture.MOST_WITH_FIGURES:
        told.append(
            tr(
                "On the left are its figures over all personas, and on the right a square for "
                "each: look for blue. A white one was not measured."
            )
        )
        if scope.plan.criteria.given:
            told.append(tr("A cross misses one of your criteria."))
    else:
        told += _how_to_read(scope, shown)
    if left := len(every) - len(shown):
        told.append(
            trn(
                "The full report has {count} more row.",
                "The full report has {count} more rows.",
                left,
            )
        )
    wordings = len({each.variant for each in shown[0].trial.conditions})
    told.append(scope.setting_in(trn("{count} wording", "{count} wordings", wordings)))
    draw = partial(picture.scorecard, scope=scope, candidates=shown)
    yield Chart("scorecard", sentences(*told), draw)
    yield from offer_to_extend(scope)


def _how_to_read(scope: QuestionnaireScope, shown: list[Candidate]) -> Iterator[str]:
    if scope.plan.criteria.given:
        yield tr("A tick meets all your criteria; a figure in bold orange misses one.")
    if any(each.overall.compared for each in shown):
        yield tr(
            "Look for long blue bars of patterns, with the gap closed and the diversity near "
            "100%. A dash was not measured."
        )
    else:
        yield tr("Look for long blue bars of patterns.")


def _plain_and_best(candidates: list[Candidate]) -> list[Candidate]:
    """Each model as it comes, and with its best arm where that ranks higher."""
    best = {each.trial.model: each for each in reversed(candidates)}
    return [each for each in candidates if not each.trial.arm or best[each.trial.model] is each]


def in_figures(scope: QuestionnaireScope) -> Iterator[Block]:
    yield Text(
        tr(
            "Candidates are ranked by the criteria that they meet, and then by patterns reversed, "
            "patterns shown, gap closed, diversity and refusals, in that order. A measure decides "
            "only where the 95% intervals over wordings do not overlap. A persona's patterns are "
            "the hypotheses that involve it."
        ),
        "note",
    )
    if scope.crowded:
        rows = [_over_personas(each) for each in scope.candidates()]
    else:
        rows = [
            _row(scope, candidate, persona)
            for candidate in scope.candidates()
            for persona in candidate.scores
            if persona in scope.personas
        ]
    who = tr("Model") if scope.crowded else tr("Model and persona")
    columns = [tr("Rank"), who, tr("Shown"), tr("Reversed")]
    columns += [tr("Gap closed"), tr("Diversity"), trc("share of replies", "Refused"), tr("Result")]
    meanings = [term.explained() for term in TERMS if tr(term.name) in columns]
    if scope.crowded:
        meanings += [tr("Each is taken over all the personas."), where_each_is("scorecard")]
    yield table(
        tr("The scorecard, with 95% intervals."), columns, rows, sentences(*meanings), stretch=(1,)
    )
    if len(scope.models) > MOST_MODELS:
        yield from failures_page(scope, None)


def _row(scope: QuestionnaireScope, candidate: Candidate, persona: str) -> list[Entry]:
    score, name = candidate.scores[persona], scope.persona_name(persona)
    link = link_to(f"{name_of(candidate)}, {name}", candidate.trial.cells(persona))
    missed = {CRITERIA[each] for each in score.missed}
    measures = [
        _entry(score, measure)._replace(tone="reversed" if measure in missed else "")
        for measure in _MEASURES
    ]
    return entries(
        str(candidate.rank),
        Entry(name_of(candidate), name, link=link),
        *measures,
        _result(score),
    )


def _over_personas(candidate: Candidate) -> list[Entry]:
    cells = candidate.overall.cells
    result = _result(candidate.overall)
    if candidate.passes is not None and candidate.followed and candidate.complete:
        passed = sum(bool(score.passes) for score in candidate.scores.values())
        result = Entry(
            tr("✓ passes") if candidate.passes else tr("✗ fails"),
            tr("met as {some} of {all}", some=passed, all=len(candidate.scores)),
            "replicated" if candidate.passes else "reversed",
        )
    return entries(
        str(candidate.rank),
        Entry(name_of(candidate), link=link_to(name_of(candidate), cells)),
        *(_entry(candidate.overall, measure) for measure in _MEASURES),
        result,
    )


def _entry(score: Score, measure: str) -> Entry:
    value = score.counted(measure)
    if value is None:
        return Entry(terms.UNKNOWN)
    if measure in ("replicated", "reversed"):
        return Entry(tr("{some} of {all}", some=value, all=len(score.conclusions)))
    _, low, high = getattr(score, measure)
    ends = [] if low is None else [max(0.0, low) if measure == "refused" else low, high]
    span = terms.percent_extent(ends or [value])
    return Entry(terms.percent(value), "" if span == terms.percent(value) else f"({span})")


def _result(score: Score) -> Entry:
    if not score.followed:
        return Entry(tr("× did not follow"), tone="invalid")
    if not score.complete:
        return Entry(tr("– unfinished"), tone="unmeasured")
    if score.passes is None:
        return Entry(tr("no criteria"))
    return (
        Entry(tr("✓ passes"), tone="replicated")
        if score.passes
        else Entry(tr("✗ fails"), tone="reversed")
    )
