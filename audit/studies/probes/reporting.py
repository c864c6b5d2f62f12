"""The probes' part in the report."""

from audit.i18n import marked, restated_if_proposed, tr
from audit.report.reporting import Page, Passages, Reporting
from audit.results.cells import Cell
from audit.studies.probes.card import steer_of
from audit.studies.probes.pages import inside, page_one, summary
from audit.studies.probes.pages.directions import direction_name
from audit.studies.probes.scope import ProbeScope


def _method(scope: ProbeScope) -> Passages[str]:
    how = [
        tr(
            "An emotion's direction was the model's mean inner activity (residual stream) on texts "
            "of that emotion, minus the mean over all emotions. The leading principal components "
            "of the neutral texts were removed."
        )
    ]
    if scope.plan.steering:
        how.append(
            tr(
                "Steering added a direction to the model's inner activity at every token, in the "
                "direction's layer. The strength was the direction's length as a share of the mean "
                "residual norm. The effect was compared with that of random directions of the same "
                "length."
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
    recommendation=page_one.page_one,
    headlines=summary.headlines,
    cautions=summary.cautions,
    method=_method,
    references=_references,
    intervention=_steered_by,
)
