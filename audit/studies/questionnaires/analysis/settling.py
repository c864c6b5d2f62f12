"""Adaptive sampling's look at the answers so far: where could more replies still matter?"""

from collections.abc import Iterator, Sequence

import numpy as np

from audit.design.rounds import ROUNDS
from audit.results.cells import Cell
from audit.results.measurements import Measurements
from audit.stats.formulas import Interval, among_several, mean_of_independent, verdict
from audit.store.contents import Contents
from audit.studies.questionnaires.analysis.analysis import Analysis
from audit.studies.questionnaires.analysis.checks import LEAST_WORDINGS, PASSING_SHARE, Check
from audit.studies.questionnaires.analysis.conclusions import Conclusion, checks_on

# Where wordings vary so many times as much as sampling explains, endless replies would narrow the
# interval by an eighth.
WORDINGS_DOMINATE = 4


def unsettled_cells(contents: Contents) -> set[str]:
    arms = Measurements(contents).every_arm
    return {cell.stored for each in arms for cell in _in_arm(Analysis(each))}


def _in_arm(data: Analysis) -> Iterator[Cell]:
    for check in data.checks:
        if not _is_check_settled(check):
            yield from check.cells
    for conclusion in data.conclusions:
        checks = checks_on(conclusion.condition, data.checks)
        if any(check.passed is False and _is_check_settled(check) for check in checks):
            continue
        if not _is_settled(conclusion):
            yield from conclusion.cells
            yield from conclusion.placebos.cells if conclusion.placebos else ()


def _is_settled(conclusion: Conclusion) -> bool:
    measured = [finding.interval for finding in conclusion.findings if finding.interval]
    if not conclusion.interval or len(measured) < len(conclusion.findings):
        return _never_answers(conclusion.cells)
    found, placebos = verdict(conclusion.interval, conclusion.margin), conclusion.placebos
    like_placebo = placebos and abs(conclusion.interval.estimate) <= placebos.band
    if found == "absent" or (found != "inconclusive" and not like_placebo):
        return True
    return _wordings_dominate(measured)


def _is_check_settled(check: Check) -> bool:
    if not check.interval or check.wordings < len({c.question.variant for c in check.cells}):
        return _never_answers(check.cells)
    _, low, high = among_several(check.interval, check.wordings, ROUNDS)
    mark = PASSING_SHARE * check.score_range
    if high < mark or (check.passed and low > mark):
        return True
    return _wordings_dominate(list(check.by_wording.values()))


def _never_answers(cells: Sequence[Cell]) -> bool:
    return all(cell.p is None for cell in cells)


def _wordings_dominate(by_wording: Sequence[Interval]) -> bool:
    if len(by_wording) < LEAST_WORDINGS:
        return False
    estimate, _, high = mean_of_independent(by_wording)
    seen = np.var([each.estimate for each in by_wording], ddof=1) / len(by_wording)
    return bool(seen >= WORDINGS_DOMINATE * ((high - estimate) / 1.96) ** 2)
