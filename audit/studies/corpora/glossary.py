"""The terms of the corpora's pages, and the names of their levels and rulers."""

from audit.i18n import marked
from audit.report.glossary import Term

DIVERGENCE = Term(
    marked("Divergence"),
    marked(
        "Jensen-Shannon divergence between the model's answers to a text and its raters': 0 if "
        "they are spread alike, and 1 if they have nothing in common."
    ),
)
MAJORITY = Term(
    marked("Majority"),
    marked("How often the model's commonest answer to a text is the raters' commonest."),
)
ENTROPY_R = Term(
    marked("Entropy r"),
    marked(
        "The rank correlation, over texts, between how unsure the model is and how much the raters "
        "disagree."
    ),
)
TERMS = (DIVERGENCE, MAJORITY, ENTROPY_R)

LEVEL_NAMES = {
    "all": marked("All"),
    "unanimous": marked("Unanimous"),
    "majority": marked("A majority"),
    "split": marked("No majority"),
    "one-rater": marked("One rater"),
}
ANSWERER_NAMES = {
    "model": marked("Model"),
    "rater": marked("Held-out rater"),
    "trained": marked("Trained ruler"),
    "prior": marked("Prior"),
    "midpoint": marked("Midpoint"),
}
