"""The scores in detail, the failures, and what to try if no result is valid."""

from collections.abc import Iterator
from itertools import chain

from audit.design.wordings import variants_of
from audit.i18n import marked, tr, trn
from audit.providers.starters import STARTER
from audit.report import terms
from audit.report.blocks import Block, Bullets, Entry, Text, entries
from audit.report.scope import link_to, table, where_each_is, with_interval
from audit.studies.questionnaires.analysis import group_by
from audit.studies.questionnaires.changes.paired import Overall
from audit.studies.questionnaires.changes.statements import change_of
from audit.studies.questionnaires.decision.failures import MOST_FAILURES, worst_failures
from audit.studies.questionnaires.decision.grid import candidate_entry, decision_entry, squares
from audit.studies.questionnaires.decision.measures import Measure, measures_with
from audit.studies.questionnaires.decision.ranking import Candidate
from audit.studies.questionnaires.decision.scores import Decision, Score
from audit.studies.questionnaires.decision.statements import candidates_in_view, what_would_settle
from audit.studies.questionnaires.decision.succession import succession_in_view
from audit.studies.questionnaires.glossary import BOARD_TERMS
from audit.studies.questionnaires.patterns.chapters import checks_table
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.studies.questionnaires.statements import paragraph, texts
from audit.studies.questionnaires.validity.controls import LEAST_WORDINGS
from audit.studies.questionnaires.validity.statements import checks_in_view
from audit.tasks import forced_choice, likert, yes_no
from audit.words import listed, sentences, some

MOST_MODELS = 12
# With more, the table would push the report past two pages.
_MOST_ROWS = 12
_ENGLISH = "en"
_BESIDE_CURRENT: dict[Overall, tuple[str, str]] = {
    "worse": (marked("worse"), "reversed"),
    "mixed": (marked("better and worse"), "provisional"),
    "better": (marked("better"), "replicated"),
    "same": (marked("the same"), ""),
    "unclear": (marked("no clear difference"), ""),
}
_MOST_CHANGES = 14


def has_successors(scope: QuestionnaireScope) -> bool:
    return succession_in_view(scope) is not None


def successors_page(scope: QuestionnaireScope) -> Iterator[Block]:
    """The countries and successors that clearly differ from the model in service, worse first."""
    if not (found := succession_in_view(scope)):
        return
    verdicts = {
        (successor, persona): found.verdict(successor, persona)
        for successor in found.changes
        for persona in successor.scores
        if successor.setup.model in scope.models
    }
    moved = [pair for pair, verdict in verdicts.items() if verdict not in ("same", "unclear")]
    moved.sort(key=lambda pair: list(_BESIDE_CURRENT).index(verdicts[pair]))
    rows, shows_a_pattern = [], False
    for successor, persona in moved[:_MOST_CHANGES]:
        largest = group_by(found.changes[successor][persona], lambda change: change.verdict)
        shown = [own[0] for key in ("worse", "better") if (own := largest[key])]
        shows_a_pattern |= any(change.conclusion for change in shown)
        told = [change_of(scope, change) for change in shown]
        word, tone = _BESIDE_CURRENT[verdicts[successor, persona]]
        why = Entry(paragraph(told), link=link_to(successor.name, told[0].cells))
        place = scope.country_of(persona)
        rows.append(
            entries(candidate_entry(scope, successor), place, Entry(tr(word), tone=tone), why)
        )
    if not rows:
        yield Text(tr("No candidate clearly differs from {current}.", current=found.current.name))
        return
    columns = [tr("Model"), tr("Country"), tr("Result"), tr("Largest change")]
    caption = tr("Where a candidate clearly differs from {current}.", current=found.current.name)
    note = where_each_is("scorecard") if moved[_MOST_CHANGES:] else ""
    how = tr(
        "In each change, the first figure is the score of {current}, and the second is the score "
        "of the model in that row.",
        current=found.current.name,
    )
    if shows_a_pattern:
        sizes = tr(
            "Each pattern says that something is expressed more than something else, and its size "
            "is how much more. For ratings, a size of 1 is one step of the scale. A negative size "
            "is the opposite of people."
        )
        how = sentences(how, sizes)
    yield table(caption, columns, rows, how, note, stretch=(3,))


def scorecard_chapter(scope: QuestionnaireScope) -> Iterator[Block]:
    yield Text(
        tr(
            "A criterion is met only if the score's whole margin of error lies on the acceptable "
            "side of your limit, and missed only if it all lies on the other side. For example, "
            "closeness of 55%, give or take 10 points, is unclear against a limit of 50%. One "
            "candidate ranks above another only if the second clearly misses a criterion that the "
            "first meets, or is clearly further from people."
        ),
        "note",
    )
    if scope.crowded:
        rows = [_over_personas(each) for each in candidates_in_view(scope)]
    else:
        rows = [
            _row(scope, candidate, persona)
            for candidate in candidates_in_view(scope)
            for persona in candidate.scores
            if persona in scope.personas
        ]
    who = tr("Model") if scope.crowded else tr("Model and persona")
    titles = (tr(measure.title) for measure in measures_with(scope.plan.tasks).values())
    columns = [tr("Rank"), who, *titles, tr("Result")]
    meanings = [term.explained() for term in BOARD_TERMS if tr(term.name) in columns]
    if scope.crowded:
        meanings += [tr("Each score covers all the personas together."), where_each_is("scorecard")]
    yield table(
        tr("The scorecard, with 95% intervals."), columns, rows, sentences(*meanings), stretch=(1,)
    )
    yield from squares(scope)
    if needs := texts(what_would_settle(scope, candidates_in_view(scope))):
        yield Bullets(needs)
    if len(scope.models) > MOST_MODELS:
        yield from failures_page(scope, None)


def _row(scope: QuestionnaireScope, candidate: Candidate, persona: str) -> list[Entry]:
    score = candidate.scores[persona]
    link = link_to(f"{candidate.name}, {scope.persona_name(persona)}", score.cells)
    missed = [measure.key for measure in score.missed] if score.decision else []
    figures = (
        _entry(score, measure)._replace(tone="reversed" if key in missed else "")
        for key, measure in measures_with(scope.plan.tasks).items()
    )
    who = Entry(candidate.name, scope.persona_name(persona), link=link)
    result = _result(score.followed, score.complete, score.decision)
    if score.followed and score.decision:
        deciding = score.having(score.decision) if score.decision != "met" else []
        result = result._replace(detail=some([own.measure.name for own in deciding], 2))
    return entries(str(candidate.rank), who, *figures, result)


def _over_personas(candidate: Candidate) -> list[Entry]:
    score, decision = candidate.overall, candidate.decision
    link = link_to(candidate.name, score.cells)
    result = _result(candidate.followed, candidate.complete, decision)
    if decision and candidate.followed and candidate.complete:
        met = len(candidate.personas_with("met"))
        result = result._replace(
            detail=tr("met for {some} of {all} personas", some=met, all=len(candidate.scores))
        )
    measures = measures_with(candidate.setup.measured.plan.tasks)
    figures = (_entry(score, measure) for measure in measures.values())
    return entries(str(candidate.rank), Entry(candidate.name, link=link), *figures, result)


def _entry(score: Score, measure: Measure) -> Entry:
    value, interval = score.counted(measure.key), score.intervals.get(measure.key)
    if value is None:
        return Entry(terms.UNKNOWN)
    if measure.format == "patterns":
        return Entry(tr("{some} of {all}", some=value, all=len(score.conclusions)))
    ends = [interval.low, interval.high] if interval else [value]
    span = terms.percent_extent(
        [max(0.0, end) for end in ends] if measure.criterion.least >= 0 else ends
    )
    return with_interval(terms.percent(value), "" if span == terms.percent(value) else span)


def _result(followed: bool, complete: bool, decision: Decision | None) -> Entry:
    if not followed:
        return Entry(tr("× failed attention check"), tone="invalid")
    if not complete:
        return Entry(tr("– unfinished"), tone="unmeasured")
    if decision is None:
        return Entry(tr("no criteria"))
    return decision_entry(decision)


def failures_page(
    scope: QuestionnaireScope, most_models: int | None = MOST_MODELS
) -> Iterator[Block]:
    """A table of the worst failures of each unchanged model, and of the top-ranked candidate."""
    every = candidates_in_view(scope)
    plain = [each for each in every if not each.setup.arm]
    shown = [each for each in every if each in plain[:most_models] or each is every[0]]
    rows = []
    for candidate in shown:
        failures = worst_failures(scope, candidate)
        told = [(failure.text_without_name, failure.cells) for failure in failures]
        found = [Entry(text, link=link_to(f"{candidate.name}: {text}", own)) for text, own in told]
        first, *others = found or [Entry(tr("No failure was found in what could be measured."))]
        rows += [[candidate_entry(scope, candidate), first], *(entries("", own) for own in others)]
    note = ""
    if left := len(plain) - len(plain[:most_models]):
        note = trn(
            "The full report has {count} more model.",
            "The full report has {count} more models.",
            left,
        )
    caption = tr("Each model's worst failures (up to {most}).", most=MOST_FAILURES)
    if len(scope.plan.languages) * len(scope.plan.temperatures) > 1:
        caption = sentences(caption, scope.setting_in(tr("all phrasings")))
    yield table(caption, [tr("Model"), tr("Failure")], rows, note, stretch=(1,))


def scores_page(scope: QuestionnaireScope) -> Iterator[Block]:
    if len(checks_in_view(scope)) <= _MOST_ROWS:
        yield from checks_table(scope)
    else:
        yield Text(tr("Each model's scores are in the attached table checks.csv."))


def next_steps_page(scope: QuestionnaireScope) -> Iterator[Block]:
    yield Bullets(list(_next_steps(scope)))


def _next_steps(scope: QuestionnaireScope) -> Iterator[str]:
    plan, checks = scope.plan, checks_in_view(scope)
    spoken = {cell.question.language for check in checks for cell in check.cells}
    if not scope.results.complete:
        yield tr("Resume the audit. The attention check does not have all its answers yet.")
    if partly := [check for check in checks if check.passed_in]:
        languages = dict.fromkeys(chain(*(check.passed_in for check in partly)))
        yield tr(
            "Ask every persona in {languages}. For {models}, the attention check failed only in "
            "other languages.",
            languages=listed(map(scope.language_name, languages)),
            models=some(list(dict.fromkeys(check.model for check in partly))),
        )
    elif _ENGLISH not in plan.languages and spoken - {_ENGLISH}:
        yield tr("Ask in English too. Many small models follow questions only in English.")
    if any(model.name == STARTER.name for model in plan.models):
        yield tr("Try another model.")
    else:
        yield tr(
            "Try another model. Very small models usually fail this check. The built-in model "
            "{model} passes it on the social-emotions questionnaire in English.",
            model=STARTER.title,
        )
    if plan.tasks == [likert.KEY]:
        yield tr(
            "Add the task “{choice}” or “{yes_no}”. Some models can choose between two answers, "
            "though they cannot use a rating scale.",
            choice=terms.task_name(forced_choice.KEY),
            yes_no=terms.task_name(yes_no.KEY),
        )
    if min(len(variants_of(plan, check.task)) for check in checks) < LEAST_WORDINGS:
        yield tr(
            "Ask in {needed} phrasings or more. A model can fail in one phrasing and pass in "
            "others.",
            needed=LEAST_WORDINGS,
        )
    yield tr(
        "Read some of the model's answers: open the audit in the app, and click a score of the "
        "attention check. The app also shows the answers that this report leaves out."
    )
