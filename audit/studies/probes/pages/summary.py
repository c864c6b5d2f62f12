"""What steering did, in a few sentences for page one and the summary."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from audit.design.sections import ENGAGEMENT
from audit.i18n import marked, numeral, tr, translated, trn
from audit.report import terms
from audit.report.reporting import PageOne, Passages
from audit.results.cells import Condition
from audit.studies.corpora import SCENES
from audit.studies.probes.analysis.effects import Steered, standing_out
from audit.studies.probes.analysis.repairs import Outcome, Repair
from audit.studies.probes.card import ProbeCard
from audit.studies.probes.pages.directions import direction_name, one_language
from audit.studies.probes.scope import ProbeScope
from audit.studies.questionnaires import LEAST_WORDINGS, failed_checks
from audit.words import listed, sentences

_MOST_TOLD = 3
_REPAIRS: dict[Outcome, str] = {
    "repaired": marked(
        "Steering along “{direction}” at a strength of {strength:+g} makes the model match people "
        "on that pattern, in {phrasings}."
    ),
    "harms-others": marked(
        "Steering along “{direction}” makes the model match people on that pattern, but makes "
        "another pattern worse."
    ),
    "loses-attention": marked(
        "Steering along “{direction}” turns that result around, but the steered model fails the "
        "attention check."
    ),
    "not-turned": marked(
        "Steering along “{direction}” does not clearly fix that result, at any strength that was "
        "tried."
    ),
}


def page_one(scope: ProbeScope) -> PageOne:
    if not (groups := _valid_groups(scope)):
        return PageOne()
    asked = tr(
        "The audit also steered the model: it pushed the model's inner activity towards an "
        "emotion, along what is called a direction. Does that change the model's answers more than "
        "a push along a random direction does?"
    )
    published = tr(
        "For comparison, Sofroniew et al. report that such steering changes how Claude Sonnet 4.5 "
        "behaves. A different result on another model or task is no evidence against their study."
    )
    found = sentences(*(outcome(scope, rows) for rows in groups[:_MOST_TOLD]), published)
    in_view = (
        repair
        for repair in scope.data.repairs
        if scope.shows(repair.conclusion.condition, "variant", "language")
    )
    repairs = sorted(in_view, key=lambda repair: repair.outcome != "repaired")[:_MOST_TOLD]
    return PageOne(
        question=[asked],
        why=[found, *(_on_repair(scope, own) for own in repairs)],
        next_steps=[_to_test(own) for own in repairs if own.outcome == "repaired"][:1],
    )


def _on_repair(scope: ProbeScope, repair: Repair) -> str:
    condition = repair.conclusion.condition
    without = tr(
        "Without steering, {model} shows the opposite of the pattern “{claim}” when asked in "
        "{language} (task: {task}).",
        model=condition.model,
        claim=repair.conclusion.hypothesis.local_claim,
        language=scope.asked_in(condition.language),
        task=terms.task_name(condition.task),
    )
    phrasings = trn(
        "the one phrasing that was steered",
        "all {count} phrasings that were steered",
        len(repair.rows),
    )
    return sentences(without, tr(_REPAIRS[repair.outcome], phrasings=phrasings, **_push(repair)))


def _push(repair: Repair) -> dict[str, object]:
    return {"direction": direction_name(repair.steer.direction), "strength": repair.steer.strength}


def _to_test(repair: Repair) -> str:
    offer = tr(
        "Test steering as a change to {model}: along “{direction}”, at a strength of "
        "{strength:+g}. It needs the model's inner activity, so it cannot work through Ollama or "
        "an API.",
        model=repair.conclusion.condition.model,
        **_push(repair),
    )
    confirm = tr(
        "First check that the result holds in more phrasings. Extend this audit, and tick every "
        "phrasing under Advanced › Must include."
    )
    return sentences(offer, confirm if len(repair.rows) < LEAST_WORDINGS else None)


def headlines(scope: ProbeScope) -> Iterator[str]:
    for rows in _valid_groups(scope)[:_MOST_TOLD]:
        yield sentences(outcome(scope, rows), tr("See the chapter Inside."))


def _valid_groups(scope: ProbeScope) -> list[list[Steered]]:
    """Steering says nothing of a model that failed the attention check without it."""
    return [
        rows
        for rows in steering_groups(scope)
        if not failed_checks(scope.data.answers, rows[0].finding.condition, scope.plan.personas)
    ]


def cautions(scope: ProbeScope) -> Passages[str]:
    return Passages([one_language(card) for card in scope.cards.values() if _strays(scope, card)])


def _strays(scope: ProbeScope, card: ProbeCard) -> bool:
    """Whether some prompts are surely in another language than the directions' texts."""
    asked = {cell.question.language for cell in scope.results.cells}
    return len(asked | {"en"} if card.corpus == SCENES else asked) > 1


def steering_groups(scope: ProbeScope) -> list[list[Steered]]:
    groups: dict[tuple[Condition, str, str], dict[object, Steered]] = defaultdict(dict)
    for row in sorted(scope.data.steering, key=lambda each: each.steer.strength):
        if scope.shows(condition := row.finding.condition):
            own = groups[condition, row.steer.probes, row.steer.direction]
            own[row.finding.hypothesis.id, row.steer.strength] = row
    return [list(each.values()) for each in groups.values()]


def outcome(scope: ProbeScope, rows: Sequence[Steered]) -> str:
    condition, steer = rows[0].finding.condition, rows[0].steer
    names = {
        "task": terms.task_name(condition.task),
        "model": condition.model,
        "direction": direction_name(steer.direction),
    }
    if any(row.effect == "unmeasured" for row in rows):
        return tr(
            "The effect of steering {model} along the direction “{direction}” is not fully "
            "measured (task: {task}).",
            **names,
        )
    if moved := _moved(rows):
        effect = tr(
            "Steering {model} along the direction “{direction}” changes these patterns more than "
            "random directions do: {hypotheses}. Task: {task}.",
            hypotheses=listed(moved),
            **names,
        )
    elif any(row.effect == "beyond-random" for row in rows):
        effect = tr(
            "Steering {model} along the direction “{direction}” has no clear effect (task: "
            "{task}). It changes some patterns, but a random direction changed one as much.",
            **names,
        )
    else:
        effect = tr(
            "Steering {model} along the direction “{direction}” changes no pattern more than "
            "random directions do (task: {task}).",
            **names,
        )
    failed = scope.cards[steer.probes].unvalidated(steer.direction)
    return sentences(effect, _breakage(rows), _validity(steer.direction, failed))


def _moved(rows: Sequence[Steered]) -> list[str]:
    strengths = len({row.steer.strength for row in rows} - {0})
    moved = (row.finding.hypothesis for row in standing_out(rows))
    times = Counter(f"“{pattern.local_claim}”" for pattern in moved)
    return [
        tr("{hypothesis} (at {n} of {total} strengths)", hypothesis=key, n=n, total=strengths)
        for key, n in times.items()
    ]


def _breakage(rows: Sequence[Steered]) -> str | None:
    broken = sorted({row.steer.strength for row in rows if row.effect == "broken"})
    if not broken:
        return None
    strengths = listed(numeral(each, "+g") for each in broken)
    return tr(
        "At a strength of {strengths}, steering breaks the model: fewer of its answers are usable.",
        strengths=strengths,
    )


def _validity(direction: str, failed: list[str]) -> str | None:
    if not failed:
        return None
    if direction == ENGAGEMENT:
        return tr(
            "The direction combines several emotions, and is not validated in this model for "
            "{emotions}.",
            emotions=listed(map(translated, failed)),
        )
    return tr("The direction is not validated for this model.")
