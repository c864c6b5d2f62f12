"""The corpora's part in the report."""

from collections.abc import Iterator

from audit.i18n import marked, tr
from audit.report.reporting import Page, Reporting
from audit.studies.corpora.glossary import DIVERGENCE, PRIOR
from audit.studies.corpora.pages import decision, disagreement, method, page_one, published, summary
from audit.studies.corpora.scope import CorpusScope


def _quoted(scope: CorpusScope) -> Iterator[str]:
    for corpus in scope.corpora.values():
        yield from (each.text for each in corpus.texts.values())
        yield from (word for each in corpus.telltales.values() for word in each.words)


_QUESTION = marked("Can it stand in for raters?")

REPORTING = Reporting(
    scope=CorpusScope,
    pages=(
        Page("raters", marked("Raters"), disagreement.disagreement, _QUESTION),
        Page("decision", marked("Decision"), decision.decisions, _QUESTION),
    ),
    recommendation=page_one.page_one,
    board=(
        Page(
            "published",
            marked("Beside the published study"),
            published.beside_the_paper,
            applies=published.has_room,
        ),
    ),
    board_terms=(DIVERGENCE, PRIOR),
    headlines=summary.headlines,
    overview=summary.overview,
    materials=method.materials,
    method=method.method,
    limits=method.limits,
    references=method.references,
    people_answered=lambda _scope, _cell, shares: tr(
        "The raters answered   {shares}", shares=shares
    ),
    quoted=_quoted,
)
