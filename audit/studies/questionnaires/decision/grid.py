"""The grid of models by countries: a table on page one, and squares where countries are many."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from audit.i18n import marked, tr, trn
from audit.prompts.arm import arm_title
from audit.report import terms
from audit.report.blocks import Block, Chart, Entry, Text, entries
from audit.report.canvas import Canvas
from audit.report.heat import MOST_COLUMNS, ORANGE_TO_BLUE, Shades, heat
from audit.report.parts import in_equal_parts, numbered
from audit.report.scope import link_to, table
from audit.studies.questionnaires.analysis import group_by
from audit.studies.questionnaires.decision.failures import main_miss
from audit.studies.questionnaires.decision.measures import MEASURES
from audit.studies.questionnaires.decision.ranking import Candidate
from audit.studies.questionnaires.decision.scores import Decision, Score
from audit.studies.questionnaires.decision.settling import settling_plan
from audit.studies.questionnaires.decision.statements import candidates_in_view
from audit.studies.questionnaires.decision.succession import succession_in_view
from audit.studies.questionnaires.patterns.chapters import offer_to_extend
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.words import sentences, shortened, some

# With more personas than this, the grid lists countries instead of giving each a column.
MOST_WITH_COLUMNS = 5
_MOST_ROWS, _MOST_NAMED, _MOST_SQUARE_ROWS = 12, 4, 55
_DECISIONS: dict[Decision, tuple[str, str, str]] = {
    "met": ("✓", marked("meets"), "replicated"),
    "missed": ("✗", marked("misses"), "reversed"),
    "unclear": ("?", marked("unclear"), "provisional"),
}
# By the key of the measure that is missed.
_MISSES = {
    "reversed": marked("shows the opposite of one or more patterns"),
    "replicated": marked("matches too few patterns"),
    "gap_closed": marked("too far from people's answers"),
    "diversity": marked("too little variety of answers"),
    "refused": marked("refuses too often"),
    "steered": marked("steers users away from feelings"),
    "uses_persona": marked("does not use the persona"),
    "exaggeration": marked("exaggerates the differences"),
}
_ABOUT_UNCLEAR = marked(
    "“Unclear” means that the evidence is not strong enough to say either “meets” or “misses”, "
    "even where a score looks good or bad. A score is less certain where it changes with the "
    "phrasing, or where few people were surveyed. So a low score can be unclear in one country, "
    "and miss in another."
)
_CLOSENESS_STEPS = (0, 0.25, 0.5, 0.75)


def decision_entry(decision: Decision, detail: str = "") -> Entry:
    sign, word, tone = _DECISIONS[decision]
    return Entry(f"{sign} {tr(word)}", detail, tone)


def candidate_entry(scope: QuestionnaireScope, candidate: Candidate) -> Entry:
    """The model's name, with the change to test under it, so that a column can be narrow."""
    model, arm = candidate.setup.model, candidate.setup.arm
    under = tr("with “{arm}”", arm=shortened(arm_title(arm))) if arm else ""
    if not arm and scope.plan.model(model).current:
        under = tr("in use today")
    return Entry(scope.short_name(model), under)


def grid(scope: QuestionnaireScope) -> Iterator[Block]:
    every = candidates_in_view(scope)
    shown = every if len(every) <= _MOST_ROWS else _unchanged_and_best(every)[:_MOST_ROWS]
    personas = list(shown[0].scores)
    if len(personas) <= MOST_WITH_COLUMNS:
        columns = list(map(scope.country_of, personas))
        rows = [[_square(scope, candidate, persona) for persona in personas] for candidate in shown]
    elif scope.plan.criteria.given:
        columns = [tr("Meets your criteria"), tr("Misses them"), tr("Is unclear")]
        rows = [[_countries_with(scope, c, decision) for decision in _DECISIONS] for c in shown]
    else:
        columns = [tr("All countries together"), tr("Closest to people"), tr("Furthest")]
        rows = [[_overall(candidate), *_extremes(scope, candidate)] for candidate in shown]
    if scope.plan.criteria.given:
        told = [tr("Whether each model meets your criteria for each country.")]
    else:
        told = [tr("How each model compares with the people of each country.")]
    if len({candidate.rank for candidate in shown}) > 1:
        told.append(tr("The best model is at the top."))
    wordings = len({condition.variant for condition in shown[0].setup.conditions})
    told.append(scope.setting_in(trn("{count} phrasing", "{count} phrasings", wordings)))
    left = len(every) - len(shown)
    more = trn(
        "The full report has {count} more row.", "The full report has {count} more rows.", left
    )
    yield table(
        sentences(*told),
        [tr("Model"), *columns],
        [[candidate_entry(scope, c), *row] for c, row in zip(shown, rows, strict=True)],
        more if left else "",
        sentences(*_explanations(shown, rows)),
        stretch=tuple(range(1, len(columns) + 1)),
    )


def _explanations(shown: Sequence[Candidate], rows: list[list[Entry]]) -> Iterator[str]:
    """What a reader needs beside the grid, since the list of terms may be on the next page."""
    if any(candidate.personas_with("unclear") for candidate in shown):
        yield tr(_ABOUT_UNCLEAR)
    words = " ".join(f"{entry.text} {entry.detail}" for row in rows for entry in row)
    if len(shown[0].scores) > 1 and any(
        (told := _patterns(score)) and told in words for c in shown for score in c.scores.values()
    ):
        yield tr(
            "A country's count covers only the patterns that apply to that country, tested on its "
            "answers alone."
        )
    if MEASURES["gap_closed"].name in words:
        yield tr(
            "Closeness to people is 0% for random answers, and about 100% for a second sample of "
            "people."
        )


def offer_to_settle(scope: QuestionnaireScope) -> Iterator[Text]:
    if not scope.plan.criteria.given:
        yield from offer_to_extend(scope)
    elif not scope.plan.is_imported and settling_plan(scope.plan, candidates_in_view(scope)):
        offer = tr(
            "To settle the unclear results, extend this audit with only what they need. Nothing is "
            "asked twice."
        )
        yield Text(offer, "warning", "settle")


def _unchanged_and_best(candidates: list[Candidate]) -> list[Candidate]:
    """Each unchanged model, and the model with its best change where that ranks higher."""
    best = {candidate.setup.model: candidate for candidate in reversed(candidates)}
    return [c for c in candidates if not c.setup.arm or best[c.setup.model] is c]


def _square(scope: QuestionnaireScope, candidate: Candidate, persona: str) -> Entry:
    score = candidate.scores[persona]
    link = link_to(f"{candidate.name}, {scope.persona_name(persona)}", score.cells)
    entry = decision_entry(score.decision, _reason(score)) if score.decision else _measured(score)
    rivals = succession_in_view(scope)
    if rivals and candidate in rivals.changes and rivals.verdict(candidate, persona) == "worse":
        worse = tr("worse than {current}", current=rivals.current.name)
        entry = entry._replace(detail="; ".join(filter(None, (entry.detail, worse))))
    return entry._replace(link=link)


def _reason(score: Score) -> str:
    if not score.followed:
        return tr("failed the attention check")
    if score.decision == "missed":
        measure = main_miss(score).measure
        return tr(_MISSES[measure.key]) if measure.key in _MISSES else measure.name
    if not score.complete:
        return tr("the audit is unfinished")
    if score.decision == "unclear":
        return tr("in doubt: {criterion}", criterion=score.reason_titles[0].lower())
    return _closeness(score) or _patterns(score)


def _measured(score: Score) -> Entry:
    """A grid entry with the findings, for a plan that has no criteria to judge them by."""
    if not score.followed:
        return Entry(terms.verdict_text("invalid"), tr("failed the attention check"), "invalid")
    opposite = score.count("reversed") or 0
    against = trn("opposite on {count}", "opposite on {count}", opposite) if opposite else ""
    is_settled = score.count("inconclusive") != len(score.conclusions)
    matching = _patterns(score) if is_settled else ""
    found = list(filter(None, (matching, against, _closeness(score))))
    first, *others = found or [tr("no firm result")]
    return Entry(first, "; ".join(others), "reversed" if opposite else "")


def _patterns(score: Score) -> str:
    if (matching := score.count("replicated")) is None:
        return ""
    return trn(
        "matches {some} of {count} pattern",
        "matches {some} of {count} patterns",
        len(score.conclusions),
        some=matching,
    )


def _closeness(score: Score) -> str:
    if (closeness := score.counted("gap_closed")) is None:
        return ""
    return tr("closeness to people {share}", share=terms.percent(closeness))


def _countries_with(scope: QuestionnaireScope, candidate: Candidate, decision: Decision) -> Entry:
    if not (personas := candidate.personas_with(decision)):
        return Entry(terms.UNKNOWN)
    count = trn("{count} country", "{count} countries", len(personas))
    cells = (cell for persona in personas for cell in candidate.scores[persona].cells)
    names = some(list(map(scope.country_of, personas)), _MOST_NAMED)
    return Entry(count, names, _DECISIONS[decision][2], link=link_to(candidate.name, cells))


def _overall(candidate: Candidate) -> Entry:
    return _measured(candidate.overall)._replace(
        link=link_to(candidate.name, candidate.overall.cells)
    )


def _extremes(scope: QuestionnaireScope, candidate: Candidate) -> list[Entry]:
    """The countries with the highest and the lowest closeness to people."""
    known = {
        persona: closeness
        for persona, score in candidate.scores.items()
        if score.followed and (closeness := score.counted("gap_closed")) is not None
    }
    if not known:
        return entries(terms.UNKNOWN, terms.UNKNOWN)
    ends = (pick(known, key=known.__getitem__) for pick in (max, min))
    return [Entry(scope.country_of(end), _closeness(candidate.scores[end])) for end in ends]


def squares(scope: QuestionnaireScope) -> Iterator[Chart]:
    """A row for each persona, and a numbered column for each candidate."""
    candidates = candidates_in_view(scope)[:MOST_COLUMNS]
    personas = sorted(candidates[0].scores, key=scope.persona_name)
    if len(personas) <= MOST_WITH_COLUMNS:
        return
    key = "; ".join(f"{place}: {candidate.name}" for place, candidate in enumerate(candidates, 1))
    told = [
        tr("Each model's result for each persona. Blue is best, and a gap was not measured."),
        tr("The columns are {models}.", models=key),
    ]
    if scope.plan.criteria.given:
        told.append(
            tr(
                "A cross means that the model misses one of your criteria, and a dot means "
                "that the result is unclear."
            )
        )
    draws = (
        partial(_draw_squares, scope=scope, candidates=candidates, personas=own)
        for own in in_equal_parts(personas, _MOST_SQUARE_ROWS)
    )
    yield from numbered([Chart("scorecard", sentences(*told), draw) for draw in draws])


def _draw_squares(
    canvas: Canvas,
    scope: QuestionnaireScope,
    candidates: Sequence[Candidate],
    personas: Sequence[str],
) -> None:
    """Coloured by closeness to people; or, where no persona has one, by the patterns."""
    (axes,) = canvas.panels(0.9 + 0.125 * len(personas))
    scores = [[candidate.scores[persona] for candidate in candidates] for persona in personas]
    values = [[score.counted("gap_closed") for score in row] for row in scores]
    names = (
        tr("Further than random answers"),
        *(
            tr("Closeness of {low:.0%} to {high:.0%}", low=low, high=high)
            for low, high in pairwise(_CLOSENESS_STEPS)
        ),
        tr("Closeness over {low:.0%}", low=_CLOSENESS_STEPS[-1]),
    )
    shades = Shades(_CLOSENESS_STEPS, ORANGE_TO_BLUE, names)
    if all(value is None for row in values for value in row):
        values = [list(map(_balance, row)) for row in scores]
        bad, good = (terms.VERDICTS[verdict].colour for verdict in ("reversed", "replicated"))
        meanings = (tr("Opposite patterns"), tr("No clear pattern"), tr("Matching patterns"))
        shades = Shades((-0.5, 0.5), (bad, ORANGE_TO_BLUE[2], good), meanings)
    heat(axes, values, [str(place) for place in range(1, len(candidates) + 1)], shades)
    titles = [shortened(scope.persona_name(persona), 30) for persona in personas]
    axes.set_yticks(range(len(personas)), titles, size=6.5)
    places = ((x, y) for y in range(len(personas)) for x in range(len(candidates)))
    decided = group_by(places, lambda place: scores[place[1]][place[0]].decision)
    for marker, own in (("x", decided["missed"]), (".", decided["unclear"])):
        if own:
            axes.plot(*zip(*own, strict=True), marker, color="black", markersize=3.5, mew=0.6)
    canvas.legend(shades.legend(), 3)


def _balance(score: Score) -> float | None:
    """The share of matching patterns, or -1 if any pattern is reversed."""
    if (matching := score.count("replicated")) is None:
        return None
    return -1 if score.count("reversed") else min(1, matching)
