"""Steering's share of page one: whether it changes the answers, and whether it fixes a pattern."""

from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter

from audit.design.sections import ENGAGEMENT
from audit.i18n import marked, tr, trn
from audit.report import terms
from audit.report.reporting import PageOne
from audit.studies.probes.analysis.effects import Steered
from audit.studies.probes.analysis.repairs import Outcome, Repair, by_direction
from audit.studies.probes.card import Steer
from audit.studies.probes.pages.directions import direction_name
from audit.studies.probes.pages.summary import breakage, not_validated, only_in_part, why_unseen
from audit.studies.probes.scope import ProbeScope
from audit.studies.questionnaires import LEAST_WORDINGS, claims
from audit.tasks.registry import TASKS
from audit.words import sentences

_MOST_REPAIRS = 2
_REPAIRS: dict[Outcome, str] = {
    "repaired": marked(
        "Steering along “{direction}” may fix that result: the steered model matches people, in "
        "{phrasings}."
    ),
    "harms-others": marked(
        "Steering along “{direction}” turns that result around, but makes the model worse "
        "elsewhere, on {harmed}."
    ),
    "loses-attention": marked(
        "Steering along “{direction}” turns that result around, but the steered model fails the "
        "attention check."
    ),
    "not-turned": marked(
        "Steering along “{direction}” does not clearly fix that result, at {strengths}."
    ),
    "worsened": marked("Steering along “{direction}” makes that result worse, at {strengths}."),
}
_AWAY = marked("A push of strength {strength:+g} moves {model} away from people's pattern {place}.")
_TOWARDS = marked(
    "A push of strength {strength:+g} moves {model} towards people's pattern {place}."
)


def page_one(scope: ProbeScope) -> PageOne:
    every = by_direction(scope.data.valid_steering)
    if not (groups := [own for own in every if own[0].finding.condition.model in scope.models]):
        return PageOne()
    asked = tr(
        "The audit also steered the model: it pushed the model's inner activity along a direction "
        "that stands for an emotion. Does that change the model's answers more than a push along a "
        "random direction does?"
    )
    engagement = tr(
        "The direction “{direction}” leads from emotions such as pride to emotions such as "
        "closeness.",
        direction=direction_name(ENGAGEMENT),
    )
    published = tr(
        "For comparison, Sofroniew et al. report that such steering changes how Claude Sonnet 4.5 "
        "behaves. A different result on another model or task is no evidence against their study."
    )
    is_engagement = any(rows[0].steer.direction == ENGAGEMENT for rows in groups)
    in_view = (
        repair
        for repair in scope.data.repairs
        if scope.shows(repair.conclusion.condition, "variant", "language")
    )
    repairs = sorted(in_view, key=lambda repair: repair.outcome != "repaired")[:_MOST_REPAIRS]
    offers = [_offer(scope, own) for own in repairs if own.outcome == "repaired"][:1]
    moves = [] if repairs else [sentences(*_moves(scope, rows)) for rows in groups[:_MOST_REPAIRS]]
    return PageOne(
        question=[sentences(asked, engagement if is_engagement else None)],
        answer=[sentences(*(_effect(scope, rows) for rows in groups))],
        why=[*(_on_repair(scope, repair) for repair in repairs), *filter(None, moves), published],
        next_steps=offers,
        doubts=list(_doubts(scope, (rows[0].steer for rows in groups))),
    )


def _effect(scope: ProbeScope, rows: Sequence[Steered]) -> str:
    model, direction = rows[0].finding.condition.model, direction_name(rows[0].steer.direction)
    doubt = None
    if any(row.effect == "unmeasured" for row in rows):
        sentence = marked("Steering {model} along “{direction}” is not fully measured.")
    elif all(row.effect == "broken" for row in rows):
        sentence = marked("The effect of steering {model} along “{direction}” is unknown.")
    elif any(map(scope.data.stands_out, rows)):
        sentence = marked(
            "Steering {model} along “{direction}” changes its answers more than random directions "
            "do."
        )
    else:
        sentence = marked(
            "Steering {model} along “{direction}” does not clearly change any pattern in its "
            "answers more than random directions do."
        )
        doubt = why_unseen(rows)
    effect, steer = tr(sentence, model=model, direction=direction), rows[0].steer
    return sentences(
        effect, doubt, breakage(rows), not_validated(scope, steer), only_in_part(scope, steer)
    )


def _moves(scope: ProbeScope, rows: Sequence[Steered]) -> Iterator[str]:
    """The largest clear change away from people, and the largest towards them."""
    clear = [(row.change, row) for row in rows if row.change and scope.data.stands_out(row)]
    for sign, sentence in ((-1, _AWAY), (1, _TOWARDS)):
        if that_way := [(sign * change, row) for change, row in clear if sign * change > 0]:
            _, row = max(that_way, key=itemgetter(0))
            model, place = row.finding.condition.model, _place_of(scope, row)
            yield tr(sentence, strength=row.steer.strength, model=model, place=place)


def _doubts(scope: ProbeScope, steers: Iterable[Steer]) -> Iterator[str]:
    if any(scope.cards[own.probes].checked_only_on_scenes(own.direction) for own in steers):
        yield tr(
            "At least a part of the steered direction was checked only on model-written scenes, so "
            "it may not stand for the same emotion in people's texts."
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
    steered = tr(
        _REPAIRS[repair.outcome],
        direction=direction_name(repair.steer.direction),
        phrasings=trn(
            "the one phrasing that was steered",
            "all {count} phrasings that were steered",
            len(repair.rows),
        ),
        strengths=trn(
            "the one strength that was tried",
            "the {count} strengths that were tried",
            repair.strengths_tried,
        ),
        harmed=_place_of(scope, repair.harmed[0]) if repair.harmed else "",
    )
    return sentences(without, steered)


def _place_of(scope: ProbeScope, row: Steered) -> str:
    condition = row.finding.condition
    return tr(
        "{pattern} when asked in {language} (task: {task})",
        pattern=claims([row.finding.hypothesis]),
        language=scope.asked_in(condition.language),
        task=terms.task_name(condition.task),
    )


def _offer(scope: ProbeScope, repair: Repair) -> str:
    condition, steer = repair.conclusion.condition, repair.steer
    offer = tr(
        "Consider steering {model} along “{direction}”, with a push of strength {strength:+g}, and "
        "test it before you use it. Steering needs the model's inner activity, so it cannot work "
        "through Ollama or an API.",
        model=condition.model,
        direction=direction_name(steer.direction),
        strength=steer.strength,
    )
    confirm = tr(
        "To test it in more phrasings, start a new audit, and tick every phrasing under Advanced › "
        "Must include."
    )
    has_more = len(scope.plan.variants) < LEAST_WORDINGS and not TASKS[condition.task].is_judged
    return sentences(offer, confirm if has_more else None)
