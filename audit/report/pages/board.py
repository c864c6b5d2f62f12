"""What a review board reads: page one, the studies' few pages, and the limits."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from audit.i18n import tr
from audit.prompts.persona import CONTROL
from audit.report.blocks import Block, Bullets, Chart, Heading, Table, Terms, Text
from audit.report.glossary import PERSONA, TEMPERATURE, Term
from audit.report.pages.since_registration import registration_statement
from audit.report.pages.summary import cautions, provisos
from audit.report.reporting import PageOne, Report
from audit.words import sentences

Pages = list[tuple[str, list[Block]]]

# Page one gives this many cautions. The others open the limits.
_MOST_CAUTIONS = 3


class _Board(NamedTuple):
    first: list[Block]
    rest: Pages


def board_pages(report: Report, notes: str = "") -> Pages:
    board, glossary = _board(report), _Glossary(report)
    on_the_cover = tr(PERSONA.name) if _has_personas(report) else ""
    pages = [(tr("Recommendation"), glossary.defining(board.first, on_the_cover))]
    if notes:
        pages.append((tr("Auditor's notes"), [Text(notes)]))
    return pages + [(title, glossary.defining(blocks)) for title, blocks in board.rest]


def on_one_page(report: Report) -> list[Block]:
    """The board's pages, as the window shows them."""
    blocks, pages = _board(report)
    for title, own in pages:
        blocks += [Heading(title), *own]
    return _Glossary(report).defining(blocks)


def answer_of(report: Report) -> str:
    """What page one answers, or else the first thing that it says."""
    shares = _shares(report)
    answers = [told for share in shares for told in share.answer]
    return sentences(*(answers or [told for share in shares for told in share.why][:1]))


def recommendation(report: Report) -> Iterator[Block]:
    """The studies' recommendations for the terminal, where they follow the summary."""
    for study, scope in report.studies:
        if study.recommendation:
            own = study.recommendation(scope)
            yield from map(Text, own.answer)
            yield from (block for block in own.exhibits if isinstance(block, Table))
            yield Bullets([*own.why, *own.next_steps, *own.details, *own.doubts, *own.limits])
        for page in study.board:
            if page.applies(scope):
                shown = (Table, Bullets) if study.is_void(scope) else Table
                yield from (block for block in page.blocks(scope) if isinstance(block, shown))


def _shares(report: Report) -> list[PageOne]:
    return [
        study.recommendation(scope)
        if study.recommendation
        else PageOne(why=list(study.headlines(scope)))
        for study, scope in report.studies
    ]


def _board(report: Report) -> _Board:
    shares = _shares(report)

    def every(part: str) -> list[str]:
        return [told for share in shares for told in getattr(share, part) if told]

    doubts = [*every("doubts"), *cautions(report), *every("limits")]
    # A void report has no page of limits, and nothing else to fill page one with.
    first = len(doubts) if report.is_void else _MOST_CAUTIONS
    trust, later = doubts[:first], doubts[first:]
    answer = [Text(told, "lead") for told in every("answer")]
    blocks = [
        *provisos(report),
        *_part(tr("The question"), list(map(Text, every("question")))),
        *_part(tr("The answer"), answer),
        *(block for share in shares for block in share.exhibits),
        *_part(tr("Why") if answer else tr("What was found"), _listed(every("why"))),
        *_part(
            tr("What to do next"),
            [*_listed(every("next_steps")), *(block for share in shares for block in share.offers)],
        ),
        *_part(tr("How far to trust this"), _listed(trust)),
        *([Text(tr("The section “Limits” has further cautions."))] if later else []),
    ]
    details = [*every("details"), *registration_statement(report.results.contents)]
    pages: Pages = [(tr("More about the answer"), _listed(details))]
    pages += [
        (tr(page.title), list(page.blocks(scope)))
        for study, scope in report.studies
        for page in study.board
        if page.applies(scope)
    ]
    if not report.is_void:
        pages.append((tr("Limits"), _listed([*later, *_limits(report)])))
    return _Board(blocks, [(title, own) for title, own in pages if own])


def _part(title: str, blocks: Sequence[Block]) -> list[Block]:
    return [Text(title, "label"), *blocks] if blocks else []


def _listed(paragraphs: list[str]) -> list[Block]:
    return [Bullets(paragraphs)] if paragraphs else []


def _limits(report: Report) -> Iterator[str]:
    for study, scope in report.studies:
        yield from study.board_limits(scope)
    if _has_personas(report):
        yield tr(
            "A persona does not represent any individual, and people within a country differ from "
            "one another."
        )


def _has_personas(report: Report) -> bool:
    plan = report.results.plan
    return not plan.standalone and plan.personas != [CONTROL]


class _Glossary:
    """Explains each term once, after the first blocks that use it."""

    def __init__(self, report: Report) -> None:
        own = (term for study, _ in report.studies for term in study.board_terms)
        self._left: list[Term] = [PERSONA, *own, TEMPERATURE]

    def defining(self, blocks: list[Block], *above: str) -> list[Block]:
        """`blocks`, then definitions of terms first used in them or in the page's text `above`."""
        text, used = sentences(*above, *(each for block in blocks for each in _words_in(block))), []
        # An explanation may use a term in its turn.
        while found := [term for term in self._left if term.is_in(text)]:
            self._left = [term for term in self._left if term not in found]
            used += found
            text = " ".join(tr(term.meaning) for term in found)
        meanings = [(tr(term.name), tr(term.meaning)) for term in used]
        return [*blocks, Terms(meanings)] if used else blocks


def _words_in(block: Block) -> Iterator[str]:
    match block:
        case Text(text) | Chart(caption=text):
            yield text
        case Bullets(items):
            yield from items
        case Table(caption, header, rows, notes):
            yield sentences(caption, *notes)
            yield from (f"{each.text} {each.detail}" for row in (header, *rows) for each in row)
