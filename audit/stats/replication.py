"""Whether an audit bears out a published finding."""

from typing import Literal

from audit.stats.formulas import Interval

Outcome = Literal["holds", "does-not-hold", "unclear", "untested"]


def above(found: Interval | None, line: float = 0.0) -> Outcome:
    """The outcome of a finding which says that a figure lies above `line`.

    >>> above(Interval(0.2, 0.1, 0.3)), above(Interval(0.1, -0.1, 0.3)), above(None)
    ('holds', 'unclear', 'untested')
    """
    if found is None:
        return "untested"
    if found.low > line:
        return "holds"
    return "does-not-hold" if found.high <= line else "unclear"


def below(found: Interval | None, line: float) -> Outcome:
    """The outcome of a finding which says that a figure lies below `line`.

    >>> below(Interval(0.9, 0.8, 1.0), 0.75)
    'does-not-hold'
    """
    return above(found and Interval(-found.estimate, -found.high, -found.low), -line)
