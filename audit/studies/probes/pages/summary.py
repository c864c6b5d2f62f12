"""What steering did, in one sentence for each direction."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from audit.design.sections import ENGAGEMENT
from audit.report import terms
from audit.report.scope import Scope
from audit.results.cells import Condition
from audit.studies.probes.analysis.effects import Steered
from audit.studies.probes.pages.directions import direction_name
from audit.words import listed


def headlines(scope: Scope) -> Iterator[str]:
    """For page one."""
    for rows in steering_groups(scope)[:3]:
        yield f"{outcome(scope, rows)} See Inside."


def steering_groups(scope: Scope) -> list[list[Steered]]:
    groups: dict[tuple[Condition, str, str], dict[object, Steered]] = defaultdict(dict)
    for row in sorted(scope.data.steering, key=lambda each: each.steer.strength):
        if scope.shows(condition := row.finding.condition):
            own = groups[condition, row.steer.probes, row.steer.direction]
            own[row.finding.hypothesis.id, row.steer.strength] = row
    return [list(each.values()) for each in groups.values()]


def outcome(scope: Scope, rows: Sequence[Steered]) -> str:
    condition, steer = rows[0].finding.condition, rows[0].steer

    def hypotheses(effect: str) -> Counter[str]:
        return Counter(row.finding.hypothesis.id for row in rows if row.effect == effect)

    strengths = len({row.steer.strength for row in rows} - {0})
    moved = [
        f"{key} (at {n} of {strengths} strengths)" for key, n in hypotheses("beyond-random").items()
    ]
    sentence = (
        f"In {terms.TASKS[condition.task]} answers, steering {condition.model} along "
        f"{direction_name(steer.direction)} "
    )
    if hypotheses("unmeasured"):
        return sentence + "is not fully measured."
    sentence += f"moves {listed(moved) or 'no hypothesis'} beyond the random directions."
    if broken := sorted({row.steer.strength for row in rows if row.effect == "broken"}):
        sentence += f" At {listed(f'{each:+g}' for each in broken)} it breaks the model."
    if failed := scope.study.probes[steer.probes].unvalidated(steer.direction):
        part = f", in {listed(failed)}" * (steer.direction == ENGAGEMENT)
        sentence += f" The direction is not validated for this model{part}."
    return sentence
