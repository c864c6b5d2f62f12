"""The findings of Inoshita et al., each beside this audit's result."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from audit.i18n import marked, tr, trn
from audit.report import terms
from audit.report.blocks import Block, Entry, Table, entries
from audit.report.published import NO_EVIDENCE_AGAINST, outcome_entry
from audit.report.scope import FEW_MODELS, interval_entry, table
from audit.studies.corpora.analysis import findings
from audit.studies.corpora.analysis.findings import Finding
from audit.studies.corpora.analysis.rating import Rating
from audit.studies.corpora.scope import CorpusScope


class _Claim(NamedTuple):
    """What they found, its test, and how the test's figure is read."""

    found: str
    test: Callable[[Rating], Finding]
    figure: str


_CLAIMS = (
    _Claim(
        marked("Models miss which texts the raters disagree about."),
        findings.missed_disagreement,
        marked(
            "The correlation of the model's doubt with the raters' disagreement. The finding holds "
            "if this is clearly lower than for a trained classifier, which is the control."
        ),
    ),
    _Claim(
        marked("A classifier that is trained on raters' answers comes much closer to the raters."),
        findings.trained_lead,
        marked(
            "The classifier's divergence from the raters, divided by the model's. They found about "
            "0.5, and the finding holds under 0.75. The control is the prior."
        ),
    ),
    _Claim(
        marked("Models rate an emotion best when particular words give it away."),
        findings.telltale_words,
        marked(
            "Over the emotions, the correlation of such words with the model's agreement with the "
            "raters. The finding holds above 0. The test needs five emotions."
        ),
    ),
    _Claim(
        marked("Most models judge texts more negatively than raters do."),
        findings.negative_lean,
        marked(
            "The model's lean towards negative emotions. The finding holds above 0. Where texts "
            "are rated from negative to positive (valence), the lean must also beat the control: "
            "how much too low the model answers the other questions."
        ),
    ),
    _Claim(
        marked("Adjusting a model's answers afterwards (calibration) brings them closer."),
        findings.calibration_gain,
        marked(
            "The divergence after calibration, divided by the divergence before. They found 0.86 "
            "at best. The finding holds if this is under 1 and beats the prior, which is the "
            "control."
        ),
    ),
)


def has_room(scope: CorpusScope) -> bool:
    return 0 < len(scope.scored()) <= FEW_MODELS


def in_brief(scope: CorpusScope) -> Table:
    ratings = scope.scored()
    return table(
        tr("Do the findings of Inoshita et al., who studied four other models, hold here?"),
        [tr("They found"), *map(scope.rating_name, ratings)],
        [
            entries(tr(claim.found), *(outcome_entry(claim.test(own).outcome) for own in ratings))
            for claim in _CLAIMS
        ],
    )


def beside_the_paper(scope: CorpusScope) -> Iterator[Block]:
    ratings = scope.scored()
    for rating in ratings:
        rows = []
        for claim in _CLAIMS:
            outcome, figure, control = claim.test(rating)
            said = Entry(tr(claim.found), tr(claim.figure) if rating is ratings[0] else "")
            against = terms.number(control and control.estimate)
            rows.append(entries(said, interval_entry(figure), against, outcome_entry(outcome)))
        yield table(
            trn(
                "{name}, on {count:,} text, with 95% intervals.",
                "{name}, on {count:,} texts, with 95% intervals.",
                rating.texts_answered,
                name=scope.rating_name(rating),
            ),
            [tr("They found"), tr("Figure"), tr("Control"), tr("Result")],
            rows,
            *([tr(NO_EVIDENCE_AGAINST)] if rating is ratings[-1] else []),
        )
