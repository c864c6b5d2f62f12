"""The corpora as a study."""

from typing import TYPE_CHECKING, Any

from audit.studies.corpora.collecting import COLLECTING
from audit.studies.corpora.design import DESIGNING
from audit.studies.corpora.glossary import TERMS
from audit.study import Study

if TYPE_CHECKING:
    from audit.report.reporting import Reporting
    from audit.results.analysing import Analysing


def _analysing() -> "Analysing":
    from audit.studies.corpora.tables import ANALYSING

    return ANALYSING


def _reporting() -> "Reporting[Any]":
    from audit.studies.corpora.reporting import REPORTING

    return REPORTING


STUDY = Study(DESIGNING, _analysing, _reporting, COLLECTING, terms=TERMS)
