"""The questionnaires' part in the report."""

from audit.i18n import marked
from audit.report.reporting import Page, Reporting
from audit.studies.questionnaires.pages import (
    ablations,
    cautions,
    changes,
    conclusions,
    distance,
    findings,
    method,
    people,
    robustness,
    summary,
)
from audit.studies.questionnaires.scope import QuestionnaireScope

REPORTING = Reporting(
    scope=QuestionnaireScope,
    pages=(
        Page("conclusions", marked("Conclusions"), conclusions.conclusions),
        Page("findings", marked("Findings"), findings.findings_page),
        Page("answers", marked("Answers"), people.answers),
        Page("diversity", marked("Diversity"), people.diversity),
        Page("distance", marked("Distance"), distance.distance),
        Page("similarity", marked("Similarity"), people.similarity),
        Page("ablations", marked("Ablations"), ablations.ablations),
        Page("robustness", marked("Robustness"), robustness.robustness),
    ),
    headlines=summary.headlines,
    cautions=cautions.cautions,
    overview=summary.overview,
    materials=method.materials,
    method=method.method,
    limits=method.limits,
    references=method.references,
    wording=method.wording,
    changes=changes.changes,
    people_answered=people.people_answered,
)
