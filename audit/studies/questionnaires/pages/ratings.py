"""What the pages on Likert ratings share."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import ceil

from audit.i18n import tr
from audit.report import terms
from audit.report.blocks import Block, Chart, Entry, Heading, Text
from audit.studies.questionnaires.analysis.distances import Distance
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.words import sentences

_ROWS_A_FIGURE = 21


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


def in_parts(
    scope: QuestionnaireScope,
    key: str,
    caption: str,
    draw: Callable[..., None],
    rows: Sequence[Distance],
) -> Iterator[Chart]:
    """As many figures as it takes for each to fit a page, with each model's rows together."""
    models = list(dict.fromkeys(row.condition.model for row in rows))
    parts = ceil(len(models) / max(1, _ROWS_A_FIGURE // len(scope.personas)))
    size = ceil(len(models) / parts)
    for part in range(parts):
        own = [row for row in rows if models.index(row.condition.model) // size == part]
        which = tr("Part {part} of {parts}.", part=part + 1, parts=parts) if parts > 1 else None
        whole = sentences(caption, scope.setting, which)
        yield Chart(f"{key}-{part + 1}", whole, partial(draw, scope=scope, rows=own))


def speaker_entry(scope: QuestionnaireScope, row: Distance) -> Entry:
    name = scope.speaker(row.condition.model, row.persona)
    link = scope.persona_link(row.condition, row.persona)
    return Entry(name, marks=terms.marks(row.caveats), link=link)
