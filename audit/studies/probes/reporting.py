"""The probes' part in the report."""

from audit.i18n import marked, restated_if_proposed, tr
from audit.report.reporting import Page, Passages, Reporting
from audit.results.cells import Cell
from audit.studies.probes.card import steer_of
from audit.studies.probes.pages import inside, summary
from audit.studies.probes.pages.directions import direction_name
from audit.studies.probes.scope import ProbeScope


def _method(scope: ProbeScope) -> Passages[str]:
    how = [
        tr(
            "An emotion's direction was its texts' mean residual stream less that of all emotions, "
            "without the neutral texts' leading principal components."
        )
    ]
    if scope.plan.steering:
        how.append(
            tr(
                "Steering added a direction at every position of its layer, at a share of the mean "
                "residual norm, and was set against random directions of the same length."
            )
        )
    return Passages(how)


def _references(scope: ProbeScope) -> Passages[str]:
    method = tr("Sofroniew et al. (2026). arXiv:2604.07729. On emotion concepts as directions")
    sources = [
        tr("Texts behind '{name}': {source}", name=name, source=restated_if_proposed(card.source))
        for name, card in scope.cards.items()
    ]
    return Passages([method, *sources])


def _steered_by(cell: Cell) -> str | None:
    steer = steer_of(cell.prompt)
    if steer is None:
        return None
    return tr(
        "steered by {direction} at {strength:+g}",
        direction=direction_name(steer.direction),
        strength=steer.strength,
    )


REPORTING = Reporting(
    scope=ProbeScope,
    pages=(Page("inside", marked("Inside"), inside.inside, marked("What goes on inside?")),),
    recommendation=lambda _: Passages(),
    headlines=summary.headlines,
    cautions=summary.cautions,
    method=_method,
    references=_references,
    intervention=_steered_by,
)
