"""The terms of the probes' pages."""

from audit.i18n import marked
from audit.report.glossary import Term

AUROC = Term(
    marked("AUROC"),
    marked(
        "How often a text of an emotion lies further along its direction than a text of another, "
        "averaged over emotions. Chance is 0.5."
    ),
)
TERMS = (AUROC,)
