"""Dialogues as a study."""

from typing import TYPE_CHECKING, Any

from audit.studies.dialogues.collecting import COLLECTING
from audit.studies.dialogues.design import DESIGNING
from audit.study import Study

if TYPE_CHECKING:
    from audit.report.reporting import Reporting
    from audit.results.analysing import Analysing


def _analysing() -> "Analysing":
    from audit.studies.dialogues.tables import ANALYSING

    return ANALYSING


def _reporting() -> "Reporting[Any]":
    from audit.studies.dialogues.reporting import REPORTING

    return REPORTING


STUDY = Study(DESIGNING, _analysing, _reporting, COLLECTING)
