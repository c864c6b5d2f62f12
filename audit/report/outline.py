"""The report's pages in order: the PDF's chapters and the window's tabs."""

from collections.abc import Callable, Iterator

from audit.design.design import Study
from audit.report.blocks import Block
from audit.report.pages import method
from audit.report.scope import Scope
from audit.studies.corpora.pages import decision, disagreement
from audit.studies.probes.pages import inside
from audit.studies.questionnaires.pages import ablations, people, summary, verdicts

Page = Callable[[Scope], Iterator[Block]]

_ON_QUESTIONNAIRES: dict[str, Page] = {
    "Verdicts": verdicts.verdicts,
    "Answers": people.answers,
    "Diversity": people.diversity,
    "Distance": people.distance,
    "Similarity": people.similarity,
    "Ablations": ablations.ablations,
    "Robustness": ablations.robustness,
}
_ON_CORPORA: dict[str, Page] = {"Raters": disagreement.disagreement, "Decision": decision.decisions}


def pages_of(study: Study) -> dict[str, Page]:
    return {
        "Summary": summary.summary,
        **(_ON_QUESTIONNAIRES if study.instruments else {}),
        **(_ON_CORPORA if study.corpora else {}),
        **({"Inside": inside.inside} if study.probes else {}),
        "Method": method.method,
        "Prompts": method.prompts,
        "References": method.references,
    }
