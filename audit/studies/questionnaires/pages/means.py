"""Means and standard deviations by culture, as a paper would print them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from audit.i18n import tr
from audit.report import terms
from audit.report.blocks import Block, Entry, entries
from audit.report.scope import link_to, table
from audit.results.cells import Cell, Condition, caveats_of
from audit.stats.formulas import Floats
from audit.studies.questionnaires.pages.ratings import by_instrument
from audit.studies.questionnaires.scope import QuestionnaireScope
from audit.tasks import likert
from audit.words import sentences


def means(scope: QuestionnaireScope) -> Iterator[Block]:
    return by_instrument(scope, _means)


def _means(scope: QuestionnaireScope, key: str) -> Iterator[Block]:
    instrument = scope.instruments[key]
    pooled = len(set(map(tuple, instrument.items.values()))) == 1
    groups = defaultdict(list)
    for item in instrument.items:
        name = item.split("/")[1].capitalize() if pooled else instrument.item_name(item)
        groups[name].append(item)
    notes = [tr("Each emotion's ratings are pooled over the situations.")] if pooled else []
    if key in scope.data.groups:
        notes.append(tr("The second figures are people's."))
    for condition in scope.conditions(key, likert.KEY):
        rows = [
            entries(name, *(_entry(scope, condition, each, name, items) for each in scope.personas))
            for name, items in groups.items()
        ]
        caption = tr(
            "{model} on {instrument}: mean (standard deviation).",
            model=condition.model,
            instrument=instrument.title,
        )
        columns = [tr("Item"), *map(scope.persona_name, scope.personas)]
        yield table(sentences(caption, scope.setting), columns, rows, sentences(*notes))


def _entry(
    scope: QuestionnaireScope, condition: Condition, persona: str, name: str, items: Sequence[str]
) -> Entry:
    rated = scope.data.ratings(condition, persona)
    cells: list[Cell] = [rated[item] for item in items]
    scores = cells[0].scores
    own = _moments([cell.p for cell in cells], scores) or terms.UNKNOWN
    human = _moments([scope.data.human_shares(cell) for cell in cells], scores)
    link = link_to(f"{scope.speaker(condition.model, persona)}, {name}", cells)
    return Entry(own, human, marks=terms.marks(caveats_of(cells)), link=link)


def _moments(distributions: Sequence[Floats | None], scores: Floats) -> str:
    """Empty unless every item has answers."""
    known = [each for each in distributions if each is not None]
    if len(known) < len(distributions):
        return ""
    p = np.mean(known, axis=0)
    mean = float(scores @ p)
    return f"{terms.number(mean)} ({terms.number(float(np.sqrt((scores - mean) ** 2 @ p)))})"
