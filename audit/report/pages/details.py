"""What lies behind a number: its items, and one item's raw replies."""

import math
from collections.abc import Iterator, Sequence

from audit.report import terms
from audit.report.blocks import Block, Entry, Table, Text, Verbatim, entries
from audit.report.scope import Scope, link_to, table
from audit.results.cells import Cell
from audit.studies.probes.pages.directions import direction_name
from audit.studies.questionnaires import tables as records
from audit.studies.questionnaires.analysis.distances import cell_distance

_MOST_ITEMS = 1000


def item_name(scope: Scope, cell: Cell) -> str:
    question = cell.question
    name = scope.study.item_name(question)
    steer = cell.prompt.steer
    if steer is None:
        return name
    return f"{name}; steered by {direction_name(steer.direction)} at {steer.strength:+g}"


def _title(scope: Scope, cell: Cell) -> str:
    return f"{cell.model}, {scope.persona_name(cell.question.persona)}, {item_name(scope, cell)}"


def _shares(scope: Scope, options: Sequence[object], p: Sequence[float]) -> str:
    """Of a long list of labels, only those that were given."""
    shown = [(o, share) for o, share in zip(options, p, strict=True) if share or len(p) <= 11]
    return "   ".join(f"{scope.study.option_name(o)}: {share:.0%}" for o, share in shown)


def _answer(scope: Scope, answer: object) -> str:
    chosen = answer if isinstance(answer, list) else [] if answer is None else [answer]
    return ", ".join(map(scope.study.option_name, chosen))


def items(scope: Scope, cells: Sequence[Cell]) -> Table:
    rows = [
        entries(
            Entry(
                item_name(scope, c),
                marks=terms.marks(c.caveats),
                link=link_to(_title(scope, c), [c]),
            ),
            scope.persona_name(c.question.persona),
            terms.UNKNOWN if c.question.order else terms.number(c.mean),
            terms.number(c.entropy),
            terms.number(cell_distance(scope.data, c)),
            terms.percent(c.coverage),
            "no answer" if c.p is None else _shares(scope, c.prompt.options, c.p.tolist()),
        )
        for c in cells[:_MOST_ITEMS]
    ]
    columns = ["Item", "Persona", "Mean", "Entropy", "Distance", "Coverage", "Answers"]
    part = f": the first {_MOST_ITEMS:,} of {len(cells):,}" * (len(cells) > _MOST_ITEMS)
    return table(f"Items{part}", columns, rows, stretch=(6,))


def replies(scope: Scope, cell: Cell) -> Iterator[Block]:
    prompt = cell.prompt
    yield Verbatim(
        "The prompt, as sent", f"{prompt.system}\n\n{prompt.user}", cell.question.language
    )
    if (human := scope.data.human_shares(cell)) is not None:
        people = scope.data.people(cell.question.instrument, cell.question.persona)
        who = f"People in {people.name}" if people else "The raters"
        yield Text(f"{who} answered   {_shares(scope, prompt.options, human.tolist())}")
    stored = scope.data.contents.next_tokens.get((cell.model, prompt.id))
    if stored and cell.method == "exact":
        rows = [entries(repr(token), f"{math.exp(logp):.2%}") for token, logp in stored.tokens]
        yield table("The likeliest first tokens, at temperature 1", ["Token", "Probability"], rows)
    rows = [
        entries(
            str(reply["repeat"]),
            terms.OUTCOMES[reply["outcome"]],
            _answer(scope, reply["answer"]),
            Entry(reply["reply"], reply["thinking"] and f"Thinking: {reply['thinking']}"),
        )
        for reply in records.replies(scope.data, cell.id)
    ]
    if rows:
        caption = "Raw replies" if cell.method == "sample" else "Screening replies, not counted"
        yield table(caption, ["Repeat", "Outcome", "Read as", "Reply"], rows, stretch=(3,))
    elif not stored:
        yield Text("This prompt has not been asked yet.")
