"""Tokens that carry a mark, which tells a study's hooks what to do to the model at that token.

Sequences with different marks share no token. So they can go through one pass side by side, and no
cache ever mixes them up.
"""

from collections.abc import Iterable

Tokens = tuple[int, ...]

# A marked token is its id plus a multiple of this, which exceeds any vocabulary.
MARK_STEP = 2**24


def mark_of(sequence: Tokens) -> int:
    return sequence[0] - sequence[0] % MARK_STEP


def with_mark(tokens: Iterable[int], mark: int) -> Tokens:
    return tuple(token + mark for token in tokens) if mark else tuple(tokens)


def unmarked(tokens: Iterable[int]) -> Tokens:
    return tuple(token % MARK_STEP for token in tokens)


def continued(start: Tokens, tokens: Iterable[int]) -> Tokens:
    """The sequence with further tokens, which take its mark.

    >>> continued(with_mark((5, 6), MARK_STEP), (7,)) == with_mark((5, 6, 7), MARK_STEP)
    True
    """
    return start + with_mark(tokens, mark_of(start))
