"""The rules that say which of people's patterns a model shows, and what else could explain that."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, product

from audit.i18n import marked, tr, translated, trn
from audit.prompts.instrument import Hypothesis
from audit.report import terms
from audit.report.scope import FEW_MODELS
from audit.results.cells import Cell, Condition
from audit.studies.questionnaires.analysis import group_by
from audit.studies.questionnaires.patterns.conclusions import (
    Conclusion,
    conclusions_of,
    robustness,
    standing,
)
from audit.studies.questionnaires.patterns.counts import naming
from audit.studies.questionnaires.patterns.findings import human_findings_of
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.studies.questionnaires.statements import Kind, Statement
from audit.studies.questionnaires.validity.controls import LEAST_WORDINGS
from audit.studies.questionnaires.validity.statements import place
from audit.tasks.registry import TASKS
from audit.words import alternatives, listed, some

# The conclusions that a page tells of, by the name of the model or candidate.
ByName = Mapping[str, Sequence[Conclusion]]

_MOST_OPPOSITE = 8
_LANGUAGE_WORTH_NAMING = 0.2
_WHY_UNCLEAR = {
    "like-placebo": marked("the cultures differ no more than placebo personas do"),
    "wide-interval": marked("the answers vary too much between phrasings"),
    "few-replies": marked("there are too few replies, so ask for more"),
    "placebos-unanswered": marked("the placebo personas gave too few answers"),
    "position-bias": marked("the model mostly picks an option by its position"),
    "check-unanswered": marked("the attention check has too few answers"),
    "no-answers": marked("there are too few valid answers"),
}


def conclusions_in_view(
    scope: QuestionnaireScope, *varying: str, key: str | None = None
) -> list[Conclusion]:
    """The conclusions in view for instrument `key`, or for all, ignoring the `varying` factors."""
    every = scope.in_view(conclusions_of(scope.data), key, "variant", *varying)
    return [conclusion for conclusion in every if scope.one_persona in (None, *conclusion.personas)]


def leading_conclusions(
    scope: QuestionnaireScope, model: str, instrument: str, task: str | None = None
) -> list[Conclusion]:
    """A model's conclusions in the first task and language in which they say most.

    The choice goes by the controls alone, and never by what was found.
    """
    every = conclusions_in_view(scope, "language", key=instrument)
    own = (c for c in every if c.condition.model == model and task in (None, c.condition.task))
    groups = group_by(own, lambda conclusion: conclusion.condition)

    def rank(condition: Condition) -> tuple[int, bool]:
        return standing(groups[condition]), condition.language != scope.language

    return groups[min(groups, key=rank)] if groups else []


def patterns_of(scope: QuestionnaireScope, instrument: str, number: int) -> str:
    asked = scope.instruments[instrument]
    if number < len(asked.hypotheses):
        return trn(
            "the one pattern that this plan can test, of {whole} in {instrument}",
            "the {count} patterns that this plan can test, of {whole} in {instrument}",
            number,
            whole=len(asked.hypotheses),
            instrument=asked.local_name,
        )
    if asked.published:
        return trn(
            "the one pattern that {source} found in people",
            "the {count} patterns that {source} found in people",
            number,
            source=asked.published.source,
        )
    return trn(
        "the one pattern of {instrument}",
        "the {count} patterns of {instrument}",
        number,
        instrument=asked.local_name,
    )


def patterns_tested(count: int) -> str:
    return trn("the one pattern tested", "the {count} patterns tested", count)


def further_patterns(count: int) -> str:
    return trn(
        "the one additional published pattern", "the {count} additional published patterns", count
    )


def wordings_of(conclusions: Sequence[Conclusion]) -> str:
    asked = [len(conclusion.estimates) or len(conclusion.findings) for conclusion in conclusions]
    return trn("{number} phrasing", "{number} phrasings", max(asked), number=terms.extent(asked, 0))


def matches(
    scope: QuestionnaireScope, by_name: ByName, patterns: Callable[[int], str] = patterns_tested
) -> Iterator[Statement]:
    """State how many patterns each model matches, starting with the model that matches most.

    `patterns` takes the number of patterns tested, and returns the words for them.
    """
    tallies = {
        name: (len(_with(own, "replicated")), len(own))
        for name, own in by_name.items()
        if any(conclusion.is_drawn for conclusion in own)
    }
    for (matched, tested), names in sorted(group_by(tallies, tallies.__getitem__).items())[::-1]:
        cells = _cells(conclusion for name in names for conclusion in by_name[name])
        only = Kind.MATCHES_ONLY_PATTERN if matched else Kind.UNMATCHED_ONLY_PATTERN
        kind = only if tested == 1 else Kind.MATCHES_PEOPLE
        yield kind.about(scope, names, cells, matched=matched, patterns=patterns(tested))


def matches_without_culture(
    scope: QuestionnaireScope, name: str, conclusions: Sequence[Conclusion]
) -> Iterator[Statement]:
    """State it if patterns that compare cultures were tested, and only other patterns match."""
    matched = _with(conclusions, "replicated")
    # Two patterns of one culture each, such as opposite leanings, compare those cultures too.
    alone = {
        culture for own in matched if len(among := own.hypothesis.among) == 1 for culture in among
    }
    compared = [own for own in conclusions if own.hypothesis.compares_cultures]
    if matched and compared and not _with(compared, "replicated") and len(alone) < 2:
        yield Kind.MATCHES_NEED_NO_CULTURE.about(scope, [name], _cells(matched))


def counted_on_page_one(scope: QuestionnaireScope) -> Iterator[Statement]:
    """Why page one has fewer patterns than the summary, where the summary lists them all."""
    if scope.one_persona or len(scope.models) > FEW_MODELS:
        return
    for model in scope.models:
        leading = [leading_conclusions(scope, model, key) for key in scope.instruments]
        if any(conclusion.is_drawn and conclusion.further for conclusion in chain(*leading)):
            named = (c for own in leading for p in scope.personas for c in naming(p, own))
            counted = len({(c.condition.instrument, c.hypothesis.id) for c in named})
            if counted < (tested := sum(map(len, leading))):
                yield Kind.COUNTED_ON_PAGE_ONE.about(scope, counted=counted, tested=tested)
            return


def basis(scope: QuestionnaireScope, conclusions: Sequence[Conclusion]) -> Iterator[Statement]:
    """State the wordings, task and language on which one model's conclusions rest."""
    if drawn := [conclusion for conclusion in conclusions if conclusion.is_drawn]:
        model, _, task, language, *_ = drawn[0].condition
        where = place(scope, task, [language])
        yield Kind.BASIS.about(
            scope, [model], _cells(drawn), wordings=wordings_of(drawn), place=where
        )


def claim_in_task(scope: QuestionnaireScope, conclusion: Conclusion) -> str:
    """The hypothesis's claim, followed by the kind of answers if the plan has several tasks."""
    claim, answers = claims([conclusion.hypothesis]), TASKS[conclusion.condition.task].answers
    return f"{claim} ({tr(answers)})" if len(scope.plan.tasks) > 1 else claim


def opposites(scope: QuestionnaireScope, by_name: ByName) -> Iterator[Statement]:
    """Each reversed pattern with its models. Those that most models reverse lead."""
    reversing = group_by(_named(by_name, "reversed"), lambda pair: claim_in_task(scope, pair[1]))
    commonest = sorted(reversing, key=lambda claim: -len(reversing[claim]))
    alike = group_by(commonest[:_MOST_OPPOSITE], lambda claim: tuple(dict(reversing[claim])))
    for names, own in alike.items():
        who = some(names)
        if len(names) > FEW_MODELS and set(names) == set(scope.models):
            who = tr("All {number} models", number=len(names))
        cells = _cells(conclusion for claim in own for _, conclusion in reversing[claim])
        yield Kind.OPPOSITE_OF_PEOPLE.about(scope, names, cells, models=who, patterns=listed(own))
    if commonest[_MOST_OPPOSITE:]:
        yield Kind.MORE_OPPOSITE.about(scope)


def no_differences(scope: QuestionnaireScope, by_name: ByName) -> Iterator[Statement]:
    for name, conclusions in by_name.items():
        if absent := _with(conclusions, "absent"):
            patterns = claims(conclusion.hypothesis for conclusion in absent)
            yield Kind.NO_DIFFERENCE.about(scope, [name], _cells(absent), patterns=patterns)


def unclear_results(scope: QuestionnaireScope, by_name: ByName) -> Iterator[Statement]:
    for (name, conclusions), (reason, why) in product(by_name.items(), _WHY_UNCLEAR.items()):
        if unclear := [conclusion for conclusion in conclusions if conclusion.reason == reason]:
            patterns = claims(conclusion.hypothesis for conclusion in unclear)
            yield Kind.UNCLEAR.about(
                scope, [name], _cells(unclear), patterns=patterns, reason=tr(why)
            )


def results_of_one_word(scope: QuestionnaireScope, by_name: ByName) -> Iterator[Statement]:
    """Models whose result rests on the same words share a sentence."""

    def told(pair: tuple[str, Conclusion]) -> tuple[str, str]:
        words = alternatives(f"“{translated(word)}”" for word in pair[1].depends_on)
        return claims([pair[1].hypothesis]), words

    found = (pair for pair in _named(by_name, "inconclusive") if pair[1].depends_on)
    for (patterns, words), own in group_by(found, told).items():
        cells = _cells(conclusion for _, conclusion in own)
        yield Kind.DEPENDS_ON_WORD.about(scope, dict(own), cells, patterns=patterns, words=words)


def provisional_results(scope: QuestionnaireScope, by_name: ByName) -> Iterator[Statement]:
    """It counts the provisional results, since the other results may well be conclusions."""
    found = {name: few for name, own in by_name.items() if (few := _with(own, "provisional"))}
    alike = group_by(found, lambda name: (len(found[name]), len(by_name[name])))
    for (count, tested), names in alike.items():
        few = [conclusion for name in names for conclusion in found[name]]
        values = {"tested": tested, "wordings": wordings_of(few), "needed": LEAST_WORDINGS}
        kind = Kind.ONLY_PATTERN_PROVISIONAL if tested == 1 else Kind.PROVISIONAL
        yield kind.about(scope, names, _cells(few), None, (), count=count, **values)


def other_causes(scope: QuestionnaireScope, by_name: ByName) -> Iterator[Statement]:
    """A difference between cultures is not called cultural where something else could give it."""
    found = _named(by_name, "replicated", "reversed")
    mixed = [(name, c) for name, c in found if "two-languages" in c.caveats]
    unguarded = Kind.NO_PLACEBOS_IN_TASK if scope.plan.placebos else Kind.NO_PLACEBOS
    causes = {
        unguarded: [(name, c) for name, c in found if "no-placebo" in c.caveats],
        Kind.LANGUAGE_UNTESTED: [(name, c) for name, c in mixed if c.language is None],
        Kind.LANGUAGE_EFFECT: [
            (name, c) for name, c in mixed if (c.language_share or 0) >= _LANGUAGE_WORTH_NAMING
        ],
    }
    for kind, named in causes.items():
        if affected := [conclusion for _, conclusion in named]:
            share = terms.percent_extent([min(1.0, c.language_share or 0.0) for c in affected])
            patterns = claims(conclusion.hypothesis for conclusion in affected)
            tasks = listed(dict.fromkeys(terms.task_name(c.condition.task) for c in affected))
            values = {"share": share, "patterns": patterns, "tasks": tasks}
            yield kind.about(scope, dict(named), _cells(affected), **values)


def task_without_placebos(scope: QuestionnaireScope, by_name: ByName) -> Iterator[Statement]:
    """The caution on results from a task that lacks the placebos which other tasks have."""
    return (own for own in other_causes(scope, by_name) if own.kind is Kind.NO_PLACEBOS_IN_TASK)


def reconstructions(scope: QuestionnaireScope, by_name: ByName) -> Iterator[Statement]:
    drawn = {c.condition.instrument for own in by_name.values() for c in own if c.is_drawn}
    for key, instrument in scope.instruments.items():
        if instrument.reconstructed and key in drawn:
            yield Kind.RECONSTRUCTED.about(scope, instrument=key)


def unsteady_conclusions(scope: QuestionnaireScope) -> Iterator[Statement]:
    own = [c for c in conclusions_in_view(scope, "language", "temperature") if not c.further]
    if models := [result.model for result in robustness(own) if result.holds is False]:
        yield Kind.UNSTEADY_CONCLUSIONS.about(scope, models, _cells(own), count=len(models))


def untested_personas(scope: QuestionnaireScope, key: str) -> Iterator[Statement]:
    own = conclusions_in_view(scope, key=key)
    tested = {persona for conclusion in own for persona in conclusion.personas}
    members = set(chain(*scope.instruments[key].cultures.values()))
    left = [persona for persona in scope.plan.personas if persona in members - tested]
    if left and any(conclusion.is_drawn for conclusion in own):
        yield Kind.UNTESTED_PERSONAS.about(scope, instrument=key, personas=left, count=len(left))


def origin_of_patterns(scope: QuestionnaireScope, key: str) -> Iterator[Statement]:
    """State where the patterns come from, unless a published study found them in people."""
    instrument, data = scope.instruments[key], scope.data
    if key in data.undeclared:
        answered = Counter(row for g in set(data.planned_means(key).values()) for row in g.rows)
        none = Kind.GROUPS_ALIKE if max(answered.values(), default=0) > 1 else Kind.NO_PATTERNS
        kind = Kind.CHOSEN_FROM_DATA if instrument.hypotheses else none
        yield kind.about(scope, instrument=key)
    elif not instrument.published:
        declared = {hypothesis.id for hypothesis in instrument.hypotheses}
        tested = {c.hypothesis.id for c in conclusions_of(data) if c.condition.instrument == key}
        shown = {name for own, name in human_findings_of(data) if own == key}
        if untested := declared - tested:
            yield Kind.UNTESTED_PATTERNS.about(scope, instrument=key, count=len(untested))
        if expected := (declared & tested) - shown:
            yield Kind.ONLY_EXPECTED.about(scope, instrument=key, count=len(expected))


def people_disagree(scope: QuestionnaireScope) -> Iterator[Statement]:
    """Where the attached human data do not show a hypothesis's direction."""
    kinds = {"reversed": Kind.PEOPLE_SHOW_OPPOSITE, "replicated": None}
    for key, baseline in scope.data.baselines.items():
        by_kind = defaultdict(list)
        for hypothesis in scope.instruments[key].hypotheses:
            found = human_findings_of(scope.data).get((key, hypothesis.id))
            if found and (kind := kinds.get(found.verdict, Kind.PEOPLE_UNCLEAR)):
                by_kind[kind].append(hypothesis)
        for kind, own in by_kind.items():
            yield kind.about(scope, instrument=key, baseline=baseline.name, patterns=claims(own))


def _with(conclusions: Iterable[Conclusion], *verdicts: str) -> list[Conclusion]:
    return [conclusion for conclusion in conclusions if conclusion.verdict in verdicts]


def _named(by_name: ByName, *verdicts: str) -> list[tuple[str, Conclusion]]:
    return [(name, c) for name, own in by_name.items() for c in _with(own, *verdicts)]


def _cells(conclusions: Iterable[Conclusion]) -> Iterator[Cell]:
    return (cell for conclusion in conclusions for cell in conclusion.cells)


def claims(hypotheses: Iterable[Hypothesis]) -> str:
    return some(list(dict.fromkeys(f"“{hypothesis.local_claim}”" for hypothesis in hypotheses)), 3)
