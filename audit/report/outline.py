"""The report's pages in order: the PDF's chapters and the window's tabs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from audit.i18n import tr
from audit.report.blocks import Block, Bullets, Chart, Table, Text, Verbatim
from audit.report.pages import board, method, prompts, since_registration, summary
from audit.report.reporting import WHAT_WAS_FOUND, Page, Report
from audit.report.scope import Scope

_OVER_WORDINGS = ("model", "language", "temperature")


class Chapter(NamedTuple):
    title: str
    blocks: Callable[[], Iterable[Block]]
    question: str
    filters: Sequence[str] = ()
    in_appendix: bool = False


def chapters_of(report: Report) -> dict[str, Chapter]:
    """The full report's chapters that follow the board's pages, by key."""
    found, how = tr(WHAT_WAS_FOUND), tr("How was it done?")
    standalone = report.results.plan.standalone
    filters = () if standalone else _OVER_WORDINGS
    chapters = {"summary": Chapter(tr("Summary"), partial(summary.summary, report), found, filters)}
    for study, scope in report.studies:
        for page in study.pages:
            if page.applies(scope):
                blocks, question = partial(_led_by_finding, page, scope), tr(page.question)
                chapters[page.key] = Chapter(
                    tr(page.title), blocks, question, page.filters, page.in_appendix
                )
    if report.results.contents.registration:
        since = partial(since_registration.changes_chapter, report.results.contents)
        chapters["preregistration"] = Chapter(tr("Preregistration"), since, how)
    chapters |= {
        "method": Chapter(tr("Method"), partial(method.method, report), how, ["model"]),
        "references": Chapter(
            tr("References"), partial(method.references, report), how, in_appendix=True
        ),
    }
    if report.results.cells and not report.results.plan.is_imported:
        appendix = partial(prompts.prompts, report)
        chapters["prompts"] = Chapter(tr("The prompts"), appendix, how, in_appendix=True)
    return chapters


def _led_by_finding(page: Page[Any], scope: Scope) -> Iterator[Block]:
    if finding := page.finding(scope):
        yield Text(finding, "lead")
    yield from page.blocks(scope)


def has_news(blocks: Iterable[Block]) -> bool:
    """Whether a chapter shows results, and does not only explain why it has none."""
    return any(isinstance(block, Bullets | Chart | Table | Verbatim) for block in blocks)


def usual_chapters(report: Report) -> list[str]:
    """The keys of those that a report has unless others are asked for: none of invalid results."""
    if report.is_void:
        return ["preregistration"] if report.results.contents.registration else []
    void = (study for study, scope in report.studies if study.is_void(scope))
    left_out = {page.key for study in void for page in study.pages}
    return [key for key in chapters_of(report) if key not in left_out]


def tabs_of(report: Report) -> dict[str, Chapter]:
    """The window's tabs: the chapters, after one tab with the board's pages if there are any."""
    if not any(study.board for study, _ in report.studies):
        return chapters_of(report)
    blocks = partial(board.on_one_page, report)
    first = Chapter(tr("Recommendation"), blocks, tr(WHAT_WAS_FOUND), ["language", "temperature"])
    return {"board": first, **chapters_of(report)}
