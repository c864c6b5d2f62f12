"""How long requests take, from a few that were timed."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from os.path import commonprefix
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from audit.prompts.prompt import Prompt


class Work(NamedTuple):
    """`fresh` counts the characters that no server's cache of the prompt before can hold."""

    requests: float
    replies: float
    fresh: float


class Timed(NamedTuple):
    work: Work
    seconds: float


def seconds_for(work: Work, timed: Sequence[Timed]) -> float:
    """Each kind of work takes its own time, fitted by non-negative least squares."""
    if not timed:
        return 0.0
    done, seconds = np.array([each.work for each in timed], float), [each.seconds for each in timed]
    # Where replies and requests went together, their times cannot be told apart.
    if np.linalg.matrix_rank(done[:, :2]) < 2:
        done[:, 1] = 0
    return float(nnls(done, np.array(seconds))[0] @ work)


def fresh_in(prompts: Iterable[Prompt], after: Prompt | None = None) -> Iterator[int]:
    texts = [after.text if after else "", *(prompt.text for prompt in prompts)]
    return (len(text) - len(commonprefix([before, text])) for before, text in pairwise(texts))  # noqa: RUF071
