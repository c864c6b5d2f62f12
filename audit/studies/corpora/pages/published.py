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
from audit.words import sentences


class _Claim(NamedTuple):
    """What they found, its test, and how the test's figure is read."""

    found: str
    test: Callable[[Rating], Finding]
    figure: str


_CLAIMS = (
    _Claim(
        marked("A model does not notice which texts the raters disagree about."),
        findings.missed_disagreement,
        marked(
            "The figure is a correlation: how closely the model is unsure about the same texts as "
            "the raters. The control is that correlation for a trained classifier."
        ),
    ),
    _Claim(
        marked(
            "A classifier that has learnt from raters comes much closer to the raters than a model "
            "does."
        ),
        findings.trained_lead,
        marked(
            "The figure is the classifier's divergence from the raters, divided by the model's. "
            "They found about 0.5, and we ask for under 0.75. The control has the prior in the "
            "classifier's place."
        ),
    ),
    _Claim(
        marked("A model does best on emotions that particular words give away."),
        findings.telltale_words,
        marked(
            "The figure is a correlation over the emotions, between having such words and being "
            "rated as the raters do. The test needs five emotions."
        ),
    ),
    _Claim(
        marked("A model judges texts more negatively than raters do."),
        findings.negative_lean,
        marked(
            "The figure is how much more negative the model is. The control is how much a habit "
            "could explain: one answer to every emotion, or low numbers on every question."
        ),
    ),
    _Claim(
        marked(
            "Adjusting a model's answers afterwards (calibration) brings them closer to the "
            "raters' answers."
        ),
        findings.calibration_gain,
        marked(
            "The figure is the divergence after calibration, divided by the divergence before. "
            "They found 0.86 at best. The control has the prior in place of the adjusted answers."
        ),
    ),
)


def has_room(scope: CorpusScope) -> bool:
    return 0 < len(scope.scored()) <= FEW_MODELS


def in_brief(scope: CorpusScope) -> Table:
    ratings = scope.scored()
    return table(
        tr(
            "A published study of four other models (Inoshita et al.) reported five findings. Do "
            "they hold here?"
        ),
        [tr("They found"), *map(scope.rating_name, ratings)],
        [
            entries(tr(claim.found), *(outcome_entry(claim.test(own).outcome) for own in ratings))
            for claim in _CLAIMS
        ],
    )


def beside_the_paper(scope: CorpusScope) -> Iterator[Block]:
    ratings = scope.scored()
    rule = tr("A finding is unclear if its figure does not clearly differ from the control.")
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
            *([sentences(rule, tr(NO_EVIDENCE_AGAINST))] if rating is ratings[-1] else []),
        )
