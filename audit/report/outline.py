"""The report's pages in order: the PDF's chapters and the window's tabs."""

from collections.abc import Callable, Iterator

from audit.report.blocks import Block
from audit.report.pages import ablations, method, people, summary, verdicts
from audit.report.scope import Scope

PAGES: dict[str, Callable[[Scope], Iterator[Block]]] = {
    "Summary": summary.summary,
    "Verdicts": verdicts.verdicts,
    "Answers": people.answers,
    "Diversity": people.diversity,
    "Distance": people.distance,
    "Similarity": people.similarity,
    "Ablations": ablations.ablations,
    "Robustness": ablations.robustness,
    "Method": method.method,
    "Prompts": method.prompts,
    "References": method.references,
}
