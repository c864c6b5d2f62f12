"""What steering did, in one sentence for each direction."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from audit.design.sections import ENGAGEMENT
from audit.i18n import marked, numeral, tr, translated, trn
from audit.report import terms
from audit.report.reporting import Passages
from audit.results.cells import Condition
from audit.studies.corpora import SCENES
from audit.studies.probes.analysis.effects import Steered
from audit.studies.probes.card import ProbeCard, Steer
from audit.studies.probes.design import entries_by_direction
from audit.studies.probes.pages.directions import direction_name, one_language
from audit.studies.probes.scope import ProbeScope
from audit.words import listed, sentences

_LIMITS = {
    "instruments": marked("questionnaire: {names}"),
    "tasks": marked("task: {names}"),
    "personas": marked("persona: {names}"),
    "languages": marked("language: {names}"),
}
# With fewer steered replies, finding no effect says little.
_FEW_REPLIES = 50


def headlines(scope: ProbeScope) -> Iterator[str]:
    groups = steering_groups(scope)
    for rows in [own for own in groups if scope.data.is_valid(own[0].finding)][:3]:
        yield sentences(outcome(scope, rows), tr("See the chapter Inside."))


def cautions(scope: ProbeScope) -> Passages[str]:
    return Passages([one_language(card) for card in scope.cards.values() if _strays(scope, card)])


def only_in_part(scope: ProbeScope, steer: Steer) -> str | None:
    """The parts of the plan that a direction was limited to, or None if it was steered in all."""
    every = entries_by_direction(scope.plan)[steer.probes, steer.direction]
    in_all = {own for steering in every if not steering.limits for own in steering.strengths}
    if not (entries := [steering for steering in every if set(steering.strengths) - in_all]):
        return None
    names: dict[str, Callable[[str], str]] = {
        "instruments": lambda key: f"“{scope.instruments[key].local_name}”",
        "tasks": terms.task_name,
        "personas": scope.persona_name,
        "languages": scope.asked_in,
    }
    parts = (
        "; ".join(
            tr(_LIMITS[key], names=listed(map(names[key], own)))
            for key, own in steering.limits.items()
        )
        for steering in entries
    )
    part = " / ".join(dict.fromkeys(parts))
    if in_all:
        strengths = sorted({own for steering in entries for own in steering.strengths} - in_all)
        return tr(
            "At a strength of {strengths}, only a part of the audit was steered ({part}). The "
            "effect of that strength elsewhere is unknown.",
            strengths=listed(numeral(each, "+g") for each in strengths),
            part=part,
        )
    return tr(
        "Only a part of the audit was steered ({part}). The effect of steering elsewhere is "
        "unknown.",
        part=part,
    )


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
    if moved := _moved(scope, rows):
        effect = tr(
            "Steering {model} along the direction “{direction}” changes these patterns more than "
            "random directions do: {hypotheses}. Task: {task}.",
            hypotheses=listed(moved),
            **names,
        )
    elif any(row.effect == "beyond-random" for row in rows):
        effect = tr(
            "Steering {model} along the direction “{direction}” has no clear effect (task: "
            "{task}). Some changes exceed those of random directions, but among so many patterns "
            "and strengths that may be chance.",
            **names,
        )
    else:
        effect = tr(
            "Steering {model} along the direction “{direction}” changes no pattern more than "
            "random directions do (task: {task}).",
            **names,
        )
    doubt = None if moved else why_unseen(rows)
    return sentences(effect, doubt, breakage(rows), not_validated(scope, steer))


def _moved(scope: ProbeScope, rows: Sequence[Steered]) -> list[str]:
    strengths = len({row.steer.strength for row in rows} - {0})
    moved = (row.finding.hypothesis for row in rows if scope.data.stands_out(row))
    times = Counter(f"“{pattern.local_claim}”" for pattern in moved)
    return [
        tr("{hypothesis} (at {n} of {total} strengths)", hypothesis=key, n=n, total=strengths)
        for key, n in times.items()
    ]


def why_unseen(rows: Sequence[Steered]) -> str | None:
    """Why a real effect could have gone unseen in these rows, if there is a reason."""
    pushed = [row for row in rows if row.steer.strength]
    if pushed and not any(row.can_stand_out for row in pushed):
        return tr(
            "But under some random directions the model gave no usable answer, so no change could "
            "have counted. Ask for more replies to find out."
        )
    cells = [cell for row in pushed for cell in row.cells]
    if not cells or any(cell.n is None for cell in cells):
        return None
    replies = sum({cell.stored: cell.n or 0 for cell in cells}.values())
    if replies >= _FEW_REPLIES:
        return None
    return trn(
        "That rests on only {count} steered reply, so only a very large change could show.",
        "That rests on only {count} steered replies, so only a very large change could show.",
        replies,
    )


def breakage(rows: Sequence[Steered]) -> str | None:
    broken = sorted({row.steer.strength for row in rows if row.effect == "broken"})
    if not broken:
        return None
    strengths = listed(numeral(each, "+g") for each in broken)
    return tr(
        "At a strength of {strengths}, steering breaks the model: fewer of its answers are usable.",
        strengths=strengths,
    )


def not_validated(scope: ProbeScope, steer: Steer) -> str | None:
    if not (failed := scope.cards[steer.probes].unvalidated(steer.direction)):
        return None
    if steer.direction == ENGAGEMENT:
        return tr(
            "The direction combines several emotions, and is not validated in this model for "
            "{emotions}.",
            emotions=listed(map(translated, failed)),
        )
    return tr("The direction is not validated for this model.")
