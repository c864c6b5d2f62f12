"""The questionnaires' part in the report."""

from collections.abc import Iterator

from audit.i18n import marked
from audit.report.blocks import Block
from audit.report.reporting import CONDITION, WHAT_HELPS, Page, Reporting
from audit.studies.questionnaires import method, page_one
from audit.studies.questionnaires.changes import chapters as changes
from audit.studies.questionnaires.changes.levels import levels
from audit.studies.questionnaires.changes.statements import remedies_in_view
from audit.studies.questionnaires.commitments import commitments, late_criteria
from audit.studies.questionnaires.cultures.chapters import cultures_chapter, similarity_chapter
from audit.studies.questionnaires.decision import chapters as decision
from audit.studies.questionnaires.decision.lapses import changes_and_lapses
from audit.studies.questionnaires.decision.statements import every_model_failed, ranked_models
from audit.studies.questionnaires.exhibits.outline import exhibits
from audit.studies.questionnaires.exhibits.results import decisions_in_words, tests_in_words
from audit.studies.questionnaires.glossary import BOARD_TERMS
from audit.studies.questionnaires.patterns import chapters as patterns
from audit.studies.questionnaires.patterns.overview import overview
from audit.studies.questionnaires.patterns.robustness import robustness_chapter
from audit.studies.questionnaires.people import chapters as people
from audit.studies.questionnaires.people.answers import answers_chapter, people_answered
from audit.studies.questionnaires.people.means import means_chapter
from audit.studies.questionnaires.scope import QuestionnaireScope

_PATTERNS = marked("Does it show people's patterns?")
_PEOPLE = marked("How near is it to people?")
_ONE_WORDING = (*CONDITION, "arm")
_ALL_WORDINGS = ("model", "persona", "language", "temperature")
_ANY_ARM = (*_ALL_WORDINGS, "arm")
_ALL_PERSONAS = ("model", "language", "temperature", "arm")
_ALL_MODELS = ("language", "temperature", "variant", "arm")


def _has_results(scope: QuestionnaireScope) -> bool:
    return not every_model_failed(scope)


def _has_tested_changes(scope: QuestionnaireScope) -> bool:
    return _has_results(scope) and bool(remedies_in_view(scope))


def _conclusions(scope: QuestionnaireScope) -> Iterator[Block]:
    yield from patterns.conclusions_chapter(scope)
    for key in scope.instruments:
        yield from changes.beside_the_earlier_audit(scope, key)


def _results(scope: QuestionnaireScope) -> list[str]:
    summary = page_one.headlines(scope, beside_page_one=False)
    return [*summary, *tests_in_words(scope), *decisions_in_words(scope)]


def _cultures(scope: QuestionnaireScope) -> Iterator[Block]:
    return cultures_chapter(scope, ranked_models(scope))


REPORTING = Reporting(
    scope=QuestionnaireScope,
    pages=(
        Page(
            "scorecard",
            marked("Scores in detail"),
            decision.scorecard_chapter,
            filters=_ALL_WORDINGS,
            finding=page_one.on_scores,
        ),
        Page(
            "conclusions",
            marked("People's patterns"),
            _conclusions,
            _PATTERNS,
            _ANY_ARM,
            finding=page_one.on_patterns,
        ),
        Page(
            "findings",
            marked("One phrasing in detail"),
            patterns.findings_chapter,
            _PATTERNS,
            _ONE_WORDING,
            in_appendix=True,
        ),
        Page(
            "robustness",
            marked("Robustness"),
            robustness_chapter,
            _PATTERNS,
            ("model", "arm"),
            in_appendix=True,
        ),
        Page(
            "distance",
            marked("Distance"),
            people.distance_chapter,
            _PEOPLE,
            _ONE_WORDING,
            finding=page_one.on_distance,
        ),
        Page(
            "diversity",
            marked("Variety of answers"),
            people.diversity_chapter,
            _PEOPLE,
            _ONE_WORDING,
            finding=page_one.on_variety,
        ),
        Page(
            "cultures",
            marked("Cultures"),
            _cultures,
            _PEOPLE,
            _ALL_PERSONAS,
            finding=page_one.on_cultures,
        ),
        Page(
            "answers",
            marked("Answers"),
            answers_chapter,
            _PEOPLE,
            _ONE_WORDING,
            in_appendix=True,
        ),
        Page("means", marked("Means"), means_chapter, _PEOPLE, _ONE_WORDING, in_appendix=True),
        Page(
            "similarity",
            marked("Similarity"),
            similarity_chapter,
            _PEOPLE,
            _ALL_MODELS,
            in_appendix=True,
        ),
        Page(
            "remedies",
            marked("Each change"),
            changes.remedies_chapter,
            WHAT_HELPS,
            ("model",),
            in_appendix=True,
        ),
        Page(
            "ablations",
            marked("Temperature, language and task"),
            changes.ablations_chapter,
            WHAT_HELPS,
            ("model",),
            in_appendix=True,
        ),
    ),
    recommendation=page_one.recommendation,
    board=(
        Page(
            "successors",
            marked("Compared with the model you use"),
            decision.successors_page,
            applies=lambda scope: _has_results(scope) and decision.has_successors(scope),
        ),
        Page(
            "failures",
            marked("Where each model fails"),
            decision.failures_page,
            applies=_has_results,
        ),
        Page("helps", marked("What helps"), changes.what_helps_page, applies=_has_tested_changes),
        Page("check", marked("Attention check"), decision.scores_page, applies=every_model_failed),
        Page(
            "next", marked("What to try next"), decision.next_steps_page, applies=every_model_failed
        ),
    ),
    is_void=every_model_failed,
    board_limits=method.board_limits,
    board_terms=BOARD_TERMS,
    provisos=late_criteria,
    headlines=page_one.headlines,
    cautions=page_one.cautions,
    overview=overview,
    materials=method.materials,
    people=method.people,
    method=method.method,
    limits=method.limits,
    references=method.references,
    wording=method.item_wording,
    commitments=commitments,
    results=_results,
    exhibits=exhibits,
    changes=changes_and_lapses,
    levels=levels,
    people_answered=people_answered,
)
