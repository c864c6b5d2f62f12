"""The terms of the corpora's pages, and the names of their levels and rulers."""

from audit.i18n import marked
from audit.report.glossary import Term

DIVERGENCE = Term(
    marked("Divergence"),
    marked(
        "How much the model's answers to a text differ from the raters' answers (Jensen-Shannon "
        "divergence). It is 0 if both have the same distribution, and 1 if they have no answer in "
        "common."
    ),
)
MAJORITY = Term(
    marked("Majority"),
    marked(
        "How often the model's most common answer to a text is also the raters' most common answer."
    ),
)
ENTROPY_R = Term(
    marked("Entropy r"),
    marked(
        "Whether the model is unsure about the same texts that the raters disagree about. It is "
        "the rank correlation, across texts, between the entropy of the model's answers and the "
        "entropy of the raters' answers."
    ),
)
PRIOR = Term(
    marked("Prior"),
    marked("The raters' average answer to other texts: a guess that never reads the text."),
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
    "trained": marked("Trained classifier"),
    "prior": marked("Prior"),
    "midpoint": marked("Midpoint"),
}
