"""Written replies as a study. The questionnaires ask for them, and find the patterns."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from audit.collect.collecting import Asked, Collecting, Expected
from audit.design.design import Design
from audit.store.contents import Contents
from audit.store.follow_ups import FollowUp
from audit.studies.writing.design import DESIGNING, cautions, follow_up_models
from audit.study import Study

if TYPE_CHECKING:
    from audit.report.reporting import Reporting
    from audit.results.analysing import Analysing


def _analysing() -> "Analysing":
    from audit.studies.writing.tables import ANALYSING

    return ANALYSING


def _reporting() -> "Reporting[Any]":
    from audit.studies.writing.reporting import REPORTING

    return REPORTING


def _follow_ups(stored: Contents) -> Iterable[FollowUp]:
    from audit.studies.writing.collecting import follow_ups

    return follow_ups(stored)


def _expected(design: Design, asked: Asked, stored: Contents | None) -> Iterable[Expected]:
    from audit.studies.writing.collecting import expected_follow_ups

    return expected_follow_ups(design, asked, stored)


STUDY = Study(
    DESIGNING,
    _analysing,
    _reporting,
    Collecting(
        follow_up_models=follow_up_models, follow_ups=_follow_ups, expected_follow_ups=_expected
    ),
    cautions=cautions,
)
