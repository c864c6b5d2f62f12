"""The report's pages in order: the PDF's chapters and the window's tabs."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from audit.i18n import tr
from audit.report.blocks import Block
from audit.report.pages import method, prompts, summary
from audit.report.reporting import Report


class Chapter(NamedTuple):
    title: str
    blocks: Callable[[], Iterable[Block]]


def chapters_of(report: Report) -> dict[str, Chapter]:
    """By key."""
    chapters = {"summary": Chapter(tr("Summary"), partial(summary.summary, report))}
    for study, scope in report.studies:
        for page in study.pages:
            chapters[page.key] = Chapter(tr(page.title), partial(page.blocks, scope))
    return chapters | {
        "method": Chapter(tr("Method"), partial(method.method, report)),
        "prompts": Chapter(tr("Prompts"), partial(prompts.prompts, report)),
        "references": Chapter(tr("References"), partial(method.references, report)),
    }
