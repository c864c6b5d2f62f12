"""What lies behind a number: its items, and one item's raw replies."""

import math
from collections.abc import Iterator, Sequence

from audit.i18n import numeral, tr
from audit.report import terms
from audit.report.blocks import Block, Entry, Link, Table, Text, Verbatim, entries
from audit.report.glossary import COVERAGE, DISTANCE, ENTROPY
from audit.report.reporting import Report
from audit.report.scope import Scope, link_to, table
from audit.results.cell_tables import reply_rows
from audit.results.cells import Cell
from audit.results.rows import Row
from audit.stats.formulas import Floats

_MOST_ITEMS = 1000
_LONGEST_SCALE = 11


def details(report: Report, link: Link) -> list[Block]:
    by_id = {cell.id: cell for cell in report.results.every_cell}
    cells = [by_id[key] for key in link.cells]
    if len(cells) == 1 and cells[0].members:
        return [_items(report, cells[0].members)]
    return list(_replies(report, cells[0])) if len(cells) == 1 else [_items(report, cells)]


def item_name(report: Report, cell: Cell) -> str:
    interventions = (study.intervention(cell) for study, _ in report.studies)
    return "; ".join([report.scope.design.item_name(cell.question), *filter(None, interventions)])


def _shares(scope: Scope, cell: Cell, p: Floats) -> str:
    """Each option's share, as text. In a long list, options with no share are left out."""
    return "   ".join(
        f"{scope.design.cast.option_name(option)}: {share:.0%}"
        for option, share in zip(cell.prompt.options, p.tolist(), strict=True)
        if share or len(p) <= _LONGEST_SCALE
    )


def _items(report: Report, cells: Sequence[Cell]) -> Table:
    rows = [_item_row(report, cell) for cell in cells[:_MOST_ITEMS]]
    columns = (
        tr("Question"),
        tr("Persona"),
        tr("Mean"),
        ENTROPY,
        DISTANCE,
        COVERAGE,
        tr("Answers"),
    )
    caption = tr("Questions")
    if len(cells) > _MOST_ITEMS:
        caption = tr(
            "Questions: the first {shown:,} of {items:,}", shown=_MOST_ITEMS, items=len(cells)
        )
    return table(caption, columns, rows, stretch=(6,))


def _item_row(report: Report, cell: Cell) -> list[Entry]:
    name, persona = item_name(report, cell), report.scope.persona_name(cell.question.persona)
    link = link_to(f"{cell.model}, {persona}, {name}", [cell])
    return entries(
        Entry(name, marks=terms.marks(cell.caveats), link=link),
        persona,
        terms.UNKNOWN if cell.question.order else terms.number(cell.mean),
        terms.number(cell.entropy),
        terms.number(report.results.distance_to_people(cell)),
        Entry(terms.percent(cell.coverage), also={"n": numeral(cell.n) if cell.n else ""}),
        tr("no answer") if cell.p is None else _shares(report.scope, cell, cell.p),
    )


def _replies(report: Report, cell: Cell) -> Iterator[Block]:
    results = report.results
    sent = cell.prompt.with_system(results.plan.model(cell.model).system)
    if results.plan.is_imported:
        yield Text(
            tr("These replies were collected elsewhere, so their prompt is unknown."), "note"
        )
    else:
        yield Verbatim(tr("The prompt, as sent"), sent.text, cell.question.language)
    if (human := results.human_shares(cell)) is not None:
        study, scope = report.every_study[results.design.owners[cell.question.instrument]]
        yield Text(study.people_answered(scope, cell, _shares(scope, cell, human)))
    stored = results.contents.next_tokens.get((cell.model, cell.prompt.id))
    if stored and cell.method == "exact":
        rows = [
            entries(repr(token), numeral(math.exp(logp), ".2%")) for token, logp in stored.tokens
        ]
        caption = tr("The likeliest first tokens, at temperature 1")
        yield table(caption, [tr("Token"), tr("Probability")], rows)
    if rows := [_reply_row(report.scope, reply) for reply in reply_rows(results, cell)]:
        counted = cell.method == "sample"
        caption = (
            tr("Raw replies")
            if counted
            else tr("Replies used only to check the probabilities, not counted in the results")
        )
        columns = [tr("Reply no."), tr("Reply type"), tr("Read as"), tr("Reply")]
        yield table(caption, columns, rows, stretch=(3,))
    elif not stored and not results.plan.is_imported:
        yield Text(tr("This prompt has not been asked yet."))


def _reply_row(scope: Scope, reply: Row) -> list[Entry]:
    answer, thinking = reply["answer"], reply["thinking"]
    chosen = answer if isinstance(answer, list) else [answer]
    chosen = [terms.percent(each) if isinstance(each, float) else each for each in chosen]
    return entries(
        str(reply["repeat"]),
        terms.outcome_name(reply["outcome"]),
        "" if answer is None else ", ".join(map(scope.design.cast.option_name, chosen)),
        Entry(reply["reply"], tr("Thinking: {thinking}", thinking=thinking) if thinking else ""),
    )
