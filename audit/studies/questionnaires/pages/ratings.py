"""What the pages on Likert ratings share."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import ceil
from typing import TypeVar

from audit.i18n import tr
from audit.report import terms
from audit.report.blocks import Block, Chart, Entry, Heading, Text
from audit.studies.questionnaires.analysis.distances import Distance, over_personas
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.words import sentences

_ROWS_A_FIGURE, _MOST_ROWS = 21, 40

T = TypeVar("T")


def by_instrument(
    scope: QuestionnaireScope, section: Callable[[QuestionnaireScope, str], Iterator[Block]]
) -> Iterator[Block]:
    """A heading and a section for each questionnaire, if the plan has ratings."""
    if not scope.data.rated:
        yield Text(
            tr("This page needs ratings. Add the Likert task to the plan, and run it again.")
        )
        return
    for key in scope.instruments:
        yield Heading(scope.instrument_name(key))
        yield from section(scope, key)


def nothing_yet() -> Text:
    return Text(tr("There are no valid answers to show yet."))


def in_equal_parts(things: Sequence[T], most: int) -> list[Sequence[T]]:
    size = ceil(len(things) / ceil(len(things) / most))
    return [things[start : start + size] for start in range(0, len(things), size)]


def numbered(charts: Sequence[Chart]) -> Iterator[Chart]:
    """The parts of what would not fit a page as one figure."""
    for part, chart in enumerate(charts, 1):
        which = tr("Part {part} of {parts}.", part=part, parts=len(charts))
        caption = sentences(chart.caption, which) if len(charts) > 1 else chart.caption
        yield Chart(f"{chart.key}-{part}", caption, chart.draw)


def in_parts(
    scope: QuestionnaireScope,
    key: str,
    caption: str,
    draw: Callable[..., None],
    rows: Sequence[Distance],
) -> Iterator[Chart]:
    """A few personas of one model stay together."""
    parts = in_equal_parts(rows, _MOST_ROWS)
    if not (scope.crowded or scope.many_personas or scope.many_models):
        models = list(dict.fromkeys(row.condition.model for row in rows))
        groups = in_equal_parts(models, max(1, _ROWS_A_FIGURE // len(scope.personas)))
        parts = [[row for row in rows if row.condition.model in each] for each in groups]
    pooled = tr("Each is a mean over the personas.") if scope.crowded else None
    whole = sentences(caption, pooled, scope.setting)
    return numbered([Chart(key, whole, partial(draw, scope=scope, rows=own)) for own in parts])


def summed_up(scope: QuestionnaireScope, rows: Sequence[Distance]) -> Sequence[Distance]:
    """A row a model, where one for each of its personas would be too many."""
    if not scope.crowded:
        return rows
    by_model = defaultdict(list)
    for row in rows:
        by_model[row.condition].append(row)
    return [over_personas(own) for own in by_model.values()]


def speaker_entry(scope: QuestionnaireScope, row: Distance) -> Entry:
    return Entry(scope.row_name(row), marks=terms.marks(row.caveats), link=scope.row_link(row))
