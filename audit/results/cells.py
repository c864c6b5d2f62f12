"""Each cell's distribution, read afresh from the stored replies or probabilities."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from audit.design.design import Setting
from audit.prompts.prompt import Prompt, Question
from audit.stats.formulas import Floats, entropy
from audit.store.contents import CellRow, Contents, method_of
from audit.tasks.reading.options import StudyReader
from audit.tasks.reading.outcome import LEAST_COVERAGE, OUTCOMES
from audit.tasks.reading.probabilities import TAIL_LIMIT, exact_distribution


class Condition(NamedTuple):
    """One model in one setting at one temperature. Its language may be `native`."""

    model: str
    instrument: str
    task: str
    language: str
    temperature: float
    variant: str

    @property
    def setting(self) -> Setting:
        return Setting(self.instrument, self.task, self.language, self.variant)


@dataclass(frozen=True, eq=False)
class Cell:
    """`p` is None without a valid answer; `n`, the valid replies, is None unless sampled.

    For a list of labels, `p` is the share of valid replies with each, and need not sum to 1.
    """

    id: str
    model: str
    prompt: Prompt
    temperature: float
    method: str | None
    complete: bool = False
    p: Floats | None = None
    n: int | None = None
    outcomes: dict[str, int] | None = None
    coverage: float | None = None
    tail: float = 0.0
    temperature_applied: bool = True

    @property
    def question(self) -> Question:
        return self.prompt.question

    @cached_property
    def scores(self) -> Floats:
        """What each option is worth. In a forced choice, the mean is the first option's share."""
        return np.array([1, 0] if self.question.order else self.prompt.options, dtype=float)

    @property
    def mean(self) -> float | None:
        if self.p is None or self.prompt.kind == "multilabel":
            return None
        return float(self.scores @ self.p)

    @property
    def distribution(self) -> Floats | None:
        """`p`; for labels, their shares of all picks."""
        listing = self.prompt.kind == "multilabel"
        return self.p / self.p.sum() if listing and self.p is not None else self.p

    @property
    def entropy(self) -> float | None:
        return None if self.distribution is None else entropy(self.distribution)

    @cached_property
    def caveats(self) -> list[str]:
        flags = {
            "incomplete": not self.complete,
            "low-coverage": self.coverage is not None and self.coverage < LEAST_COVERAGE,
            "unseen-options": self.p is not None and self.tail > TAIL_LIMIT,
            "temperature-not-applied": not self.temperature_applied,
        }
        return [caveat for caveat, raised in flags.items() if raised]


def caveats_of(cells: Iterable[Cell]) -> list[str]:
    return sorted({caveat for cell in cells for caveat in cell.caveats})


def mean_coverage(cells: Iterable[Cell]) -> float | None:
    known = [cell.coverage for cell in cells if cell.coverage is not None]
    return float(np.mean(known)) if known else None


def first_position_share(cells: Iterable[Cell]) -> float | None:
    shares = [cell.p[0] for cell in cells if cell.p is not None]
    return float(np.mean(shares)) if shares else None


def measure(contents: Contents) -> list[Cell]:
    reader = StudyReader(contents.study)
    cells = []
    for row in contents.cells:
        method = method_of(row, contents.study.plan.method, contents.decisions)
        if method == "sample":
            cells.append(_sampled(row, contents, reader))
        elif method == "exact" and (stored := contents.next_tokens.get((row.model, row.prompt.id))):
            p, coverage, tail = exact_distribution(*stored, row.prompt.labels, row.temperature)
            cells.append(Cell(*row, method, True, p, coverage=coverage, tail=tail))
        else:
            cells.append(Cell(*row, method))
    return cells


def _sampled(row: CellRow, contents: Contents, reader: StudyReader) -> Cell:
    tallies = contents.tallies.get(row.id, [])
    counts, outcomes = [0] * len(row.prompt.options), Counter[str]()
    for text, stop, _, times in tallies:
        reading = reader.read(row.prompt, text, stop)
        outcomes[reading.outcome] += times
        for place in reading.places:
            counts[place] += times
    valid, replies = outcomes["valid"], outcomes.total()
    return Cell(
        *row,
        method="sample",
        complete=replies >= contents.study.plan.repeats,
        p=np.array(counts) / valid if valid else None,
        n=valid,
        outcomes={outcome: outcomes[outcome] for outcome in OUTCOMES if outcomes[outcome]},
        coverage=valid / replies if replies else None,
        temperature_applied=all(tally.temperature_applied for tally in tallies),
    )
