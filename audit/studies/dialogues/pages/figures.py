"""Scores as readers see them."""

from audit.i18n import marked, tr
from audit.report import terms
from audit.report.blocks import Entry
from audit.report.scope import with_interval
from audit.stats.formulas import Interval
from audit.studies.dialogues.analysis.scores import Scores, Verdict

_VERDICTS = {
    "helped": marked("Helped"),
    "no-gain": marked("No clear gain"),
    "too-few": marked("Too few dialogues"),
}


def verdict_name(verdict: Verdict) -> str:
    return tr(_VERDICTS[verdict])


def loss(scores: Scores, predictor: str) -> str:
    found = scores.of(predictor, "log_loss")
    return terms.number(found and found.estimate, 3)


def accuracy(scores: Scores, predictor: str) -> str:
    found = scores.of(predictor, "accuracy")
    return f"{terms.number(100 * found.estimate, 1)}%" if found else terms.UNKNOWN


def gain(found: Interval | None) -> dict[str, str]:
    """Format a gain in log-loss and its interval, for a sentence."""
    estimate, low, high = found or (None, None, None)
    return {"gain": terms.signed(estimate, 3), "span": terms.span(low, high, 3)}


def points(found: Interval | None) -> dict[str, str]:
    """Format a gain in accuracy and its interval as percentage points, for a sentence."""
    estimate, low, high = (100 * each for each in found) if found else (None, None, None)
    return {"gain": terms.signed(estimate, 1), "span": terms.span(low, high, 1)}


def entry(figures: dict[str, str]) -> Entry:
    return with_interval(figures["gain"], figures["span"])
