"""The terms of the agents' pages."""

from audit.i18n import marked
from audit.report.glossary import Term

AUROC = Term(
    marked("AUROC"),
    marked("How often a failure scores higher than a case that did not fail. Chance is 0.5."),
)
TERMS = (
    Term(
        marked("Emotion state"),
        marked(
            "A model's inner activity as it reads a step, measured along one direction for each "
            "emotion. It is no claim that the model feels anything."
        ),
    ),
    AUROC,
    Term(
        marked("Random directions"),
        marked("The same inner activity, measured along as many directions that mean nothing."),
    ),
    Term(
        marked("Shuffled states"),
        marked(
            "Real emotion states, each taken from some other step. They show what chance gives."
        ),
    ),
    Term(marked("Words"), marked("Only which words stand in the latest step, with no model.")),
    Term(marked("Router"), marked("What chooses, at each turn, which of an agent's skills acts.")),
    Term(marked("Held-out games"), marked("Games that played no part in training.")),
)
