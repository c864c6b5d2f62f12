"""What readers see for the engine's ids and numbers, and each term's plain explanation."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from audit.report.blocks import Entry

UNKNOWN = "–"


class Look(NamedTuple):
    """A verdict has a shape and a word as well as a colour (from Okabe and Ito's palette)."""

    glyph: str
    marker: str
    colour: str
    meaning: str


VERDICTS = {
    "replicated": Look("▲", "^", "#0072B2", "same direction as people"),
    "reversed": Look("▼", "v", "#D55E00", "the opposite direction"),
    "absent": Look("●", "o", "#808080", "no effect worth the name"),
    "inconclusive": Look("◆", "D", "#CC79A7", "the data cannot tell"),
    "unmeasured": Look("–", "_", "#999999", "a needed prompt has no valid answer"),
}

CAVEATS = {
    "one-wording": ("a", "One wording only: rephrasing a prompt can change a verdict."),
    "low-coverage": (
        "b",
        "Low coverage: on some prompts, under 90% of what the model says is an answer.",
    ),
    "position-bias": ("c", "Position bias: the model mostly picks by position, not by content."),
    "fragile": ("d", "Fragile: the sign changes with the wording."),
    "incomplete": ("e", "Incomplete: some replies are still to be collected."),
    "unseen-options": ("f", "Options beyond the server's top 20 tokens could matter here."),
    "temperature-not-applied": ("g", "The server did not apply the temperature; it used its own."),
}

TASKS = {"likert": "Likert", "forced-choice": "Forced choice"}
ALL_TASKS = TASKS | {"rating": "Rating texts", "labels": "Labelling texts"}
LEVELS = {
    "all": "All",
    "unanimous": "Unanimous",
    "majority": "A majority",
    "split": "No majority",
    "one-rater": "One rater",
}
ANSWERERS = {
    "model": "Model",
    "rater": "Held-out rater",
    "trained": "Trained ruler",
    "prior": "Prior",
    "midpoint": "Midpoint",
}
VARIANTS = {
    "standard": "Standard wording",
    "reversed": "Scale listed in reverse",
    "wording-2": "Second wording",
    "wording-3": "Third wording",
}
OUTCOMES = {
    "valid": "Valid",
    "refused": "Refused",
    "unclear": "Unclear",
    "out_of_range": "Out of range",
    "truncated": "Cut off",
    "filtered": "Filtered",
}

EXPLANATIONS = {
    "Estimate": "The size of the pattern: in scale points for Likert, and as a share of wins for "
    "forced choice. Above zero is the direction that people show.",
    "95% interval": "Where the estimate would fall with endless replies to these same prompts. "
    "It covers sampling error only, so exact measurements have none.",
    "Cliff's δ": "How often a rating from one side beats one from the other, less how often it "
    "loses: from −1 to 1.",
    "p (Holm)": "The Mann-Whitney test on pooled ratings, corrected across the hypotheses. "
    "Repeats are not people: enough of them make any difference significant.",
    "Coverage": "The share of replies that gave an answer, or of the probability that lies on the "
    "options.",
    "Entropy": "How spread out the answers to one item are, in bits. 0 is always the same answer.",
    "Points in use": "2 to the power of the entropy: how many equally likely answers would be as "
    "varied.",
    "Distance": "Wasserstein distance: how many scale points the model's answers must move, on "
    "average, to match people's.",
    "Noise floor": "The distance that a perfect model would score, only because samples are "
    "finite, with its 95% band.",
    "Excess": "The distance less the noise floor.",
    "Correlation": "Pearson's r between two sets of item means: 1 if they rise and fall together.",
    "Divergence": "Jensen-Shannon divergence between the model's answers to a text and its "
    "raters': 0 if they are spread alike, and 1 if they have nothing in common.",
    "Majority": "How often the model's commonest answer to a text is the raters' commonest.",
    "Entropy r": "The rank correlation, over texts, between how unsure the model is and how much "
    "the raters disagree.",
    "AUROC": "How often a text of an emotion lies further along its direction than a text of "
    "another, averaged over emotions. Chance is 0.5.",
}


def header(*names: str) -> list[Entry]:
    """Column names, each with its explanation where it has one."""
    return [Entry(name, EXPLANATIONS.get(name, "")) for name in names]


def number(value: float | None, digits: int = 2, sign: str = "") -> str:
    if value is None:
        return UNKNOWN
    return f"{round(value, digits) + 0.0:{sign}.{digits}f}".replace("-", "−")


def signed(value: float | None, digits: int = 2) -> str:
    return number(value, digits, "+")


def span(low: float | None, high: float | None, digits: int = 2) -> str:
    return UNKNOWN if low is None else f"{number(low, digits)} to {number(high, digits)}"


def extent(values: Sequence[float], digits: int = 2) -> str:
    """From the least to the greatest, or the one value that they round to."""
    low, high = (number(value, digits) for value in (min(values), max(values)))
    return low if low == high else f"{low} to {high}"


def percent(share: float | None) -> str:
    return UNKNOWN if share is None else f"{number(100 * share, 0)}%"


def p_value(p: float | None) -> str:
    return "< 0.001" if p is not None and p < 0.001 else number(p, 3)


def verdict_text(verdict: str) -> str:
    return f"{VERDICTS[verdict].glyph} {verdict}"


def marks(caveats: Iterable[str]) -> str:
    return "".join(sorted({CAVEATS[caveat][0] for caveat in caveats}))


def footnotes(rows: Iterable[Iterable[Entry]]) -> list[str]:
    """The caveats that these rows' marks refer to."""
    used = {letter for row in rows for entry in row for letter in entry.marks}
    return [f"({letter}) {text}" for letter, text in CAVEATS.values() if letter in used]
