"""Where a model declines to answer: as which persona, in which language, on which emotions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from audit.results.cells import Cell
from audit.tasks.reading.probabilities import SLIVER

# A persona is refused when its refusal rate is this far above the least refused persona's.
REFUSAL_GAP = 0.25
# An item is refused from this share of its replies, or of its wordings where there are no replies.
REFUSED_ITEM = 0.5

# One refusal alone may be chance.
_LEAST_REFUSALS = 2


class Refusal(NamedTuple):
    """`share` is of the persona's answers. It is `general` unless confined to some items."""

    persona: str
    general: bool
    share: float
    languages: list[str]
    items: list[str]


def find_refusals(cells: Sequence[Cell]) -> Iterator[Refusal]:
    asked = [cell for cell in cells if cell.coverage is not None]
    if not any(map(refused_share, asked)):
        return
    speakers: dict[tuple[str, str], list[Cell]] = defaultdict(list)
    for cell in asked:
        speakers[cell.question.persona, cell.question.language].append(cell)
    rates = {speaker: fmean(map(refused_share, own)) for speaker, own in speakers.items()}
    for persona in dict.fromkeys(persona for persona, _ in speakers):
        own = {language: each for (who, language), each in speakers.items() if who == persona}
        general = [
            language
            for language, each in own.items()
            if rates[persona, language] - _least_rate(rates, language, each) >= REFUSAL_GAP
        ]
        items = {language: _refused_items(each) for language, each in own.items()}
        if languages := general or [language for language in own if items[language]]:
            refused = list(dict.fromkeys(item for each in languages for item in items[each]))
            share = fmean(rates[persona, language] for language in languages)
            yield Refusal(persona, bool(general), share, languages, refused)


def refused_share(cell: Cell) -> float:
    if cell.outcomes:
        refused = _refusals(cell)
        return refused / sum(cell.outcomes.values()) if refused else 0.0
    # Exact cells hold no replies; there, probability off the options stands in for refusal.
    return float((cell.coverage or 0.0) < SLIVER)


def _refusals(cell: Cell) -> int:
    outcomes = cell.outcomes or {}
    return outcomes.get("refused", 0) + outcomes.get("filtered", 0)


def _least_rate(rates: dict[tuple[str, str], float], language: str, cells: Sequence[Cell]) -> float:
    """Coverage also falls in a language that the model knows poorly, so it is compared in one."""
    sampled = all(cell.n is not None for cell in cells)
    return min(rate for (_, spoken), rate in rates.items() if sampled or spoken == language)


def _refused_items(cells: Sequence[Cell]) -> list[str]:
    by_item = defaultdict(list)
    for cell in cells:
        by_item[cell.question.item].append(cell)
    refused = [
        item for item, own in by_item.items() if fmean(map(refused_share, own)) >= REFUSED_ITEM
    ]
    if all(cell.n is not None for cell in cells):
        return [item for item in refused if sum(map(_refusals, by_item[item])) >= _LEAST_REFUSALS]
    # Without replies, only answers to most other items show that these were declined.
    return refused if len(refused) < len(by_item) / 2 else []
