"""The probes as a study."""

from typing import TYPE_CHECKING, Any

from audit.studies.probes.collecting import COLLECTING
from audit.studies.probes.design import DESIGNING
from audit.studies.probes.glossary import TERMS
from audit.study import Study

if TYPE_CHECKING:
    from audit.report.reporting import Reporting
    from audit.results.analysing import Analysing


def _analysing() -> "Analysing":
    from audit.studies.probes.tables import ANALYSING

    return ANALYSING


def _reporting() -> "Reporting[Any]":
    from audit.studies.probes.reporting import REPORTING

    return REPORTING


STUDY = Study(DESIGNING, _analysing, _reporting, COLLECTING, terms=TERMS)
