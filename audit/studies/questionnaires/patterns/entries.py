"""How a pattern and its result read in a table."""

from collections.abc import Callable, Iterable

from audit.i18n import marked, tr, translated
from audit.prompts.instrument import Hypothesis
from audit.report import terms
from audit.report.blocks import Entry, Link
from audit.report.scope import (
    link_to,
)
from audit.studies.questionnaires.patterns.conclusions import (
    Conclusion,
)
from audit.studies.questionnaires.patterns.findings import (
    Finding,
)
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.tasks import likert

# Beside a verdict in a table.
_REASONS = {
    "failed-judge": marked("the judge failed its check"),
    "like-placebo": marked("within placebo range"),
    "wide-interval": marked("interval too wide"),
    "few-replies": marked("too few replies"),
    "placebos-unanswered": marked("placebos unanswered"),
    "position-bias": marked("picks by position"),
    "check-unanswered": marked("attention check unanswered"),
}


def cells_link(result: Finding | Conclusion) -> Link:
    hypothesis = result.hypothesis
    return link_to(
        f"{result.condition.model}, {hypothesis.id}: {hypothesis.local_claim}", result.cells
    )


def digits_of(result: Finding | Conclusion) -> int:
    """The decimals to show: 2 for scale points, and 3 for shares."""
    return 2 if result.condition.task == likert.KEY else 3


def estimate_of(result: Finding | Conclusion) -> str:
    return terms.signed(result.interval.estimate if result.interval else None, digits_of(result))


def verdict_entry(result: Finding | Conclusion, detail: str = "") -> Entry:
    text, marks = terms.verdict_text(result.verdict), terms.marks(result.caveats)
    return Entry(text, detail, result.verdict, marks, cells_link(result))


def conclusion_entry(conclusion: Conclusion, detail: str = "") -> Entry:
    reason = tr(_REASONS[conclusion.reason]) if conclusion.reason in _REASONS else ""
    if conclusion.depends_on:
        reason = tr("depends on “{word}”", word=translated(conclusion.depends_on[0]))
    return verdict_entry(conclusion, "; ".join(filter(None, (detail, reason))))


def claims_note(hypotheses: Iterable[Hypothesis]) -> str:
    return " ".join(dict.fromkeys(f"{own.id}: {own.local_claim}." for own in hypotheses))


def sign_entry(conclusion: Conclusion | None, estimate: Callable[[Conclusion], Entry]) -> Entry:
    if conclusion is None:
        return Entry("")
    sign, shown = terms.VERDICTS[conclusion.verdict].glyph, estimate(conclusion)
    return verdict_entry(conclusion)._replace(text=f"{sign} {shown.text}".strip(), also=shown.also)


def pattern_name(scope: QuestionnaireScope, result: Finding | Conclusion) -> str:
    key, claim = result.hypothesis.id, result.hypothesis.local_claim
    return (
        f"{key}: {claim}" if len(scope.models) == 1 else f"{result.condition.model}, {key}: {claim}"
    )


def pattern_labels(results: Iterable[Finding | Conclusion]) -> dict[str, str]:
    """Each pattern's code with its words, by that code."""
    patterns = (result.hypothesis for result in results)
    return {pattern.id: f"{pattern.id}: {pattern.local_claim}" for pattern in patterns}
