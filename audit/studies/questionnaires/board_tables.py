"""The scorecard and the remedies as plain rows, in the main condition. Their columns are public."""

from collections.abc import Iterator

from audit.results.measurements import Measurements
from audit.results.rows import ResultTable, Row, spread_columns, temperature_row
from audit.studies.questionnaires.analysis.ranking import Candidate, ranking
from audit.studies.questionnaires.analysis.remedies import remedies
from audit.studies.questionnaires.analysis.trial import Trial

_TRIAL = ("model", "arm", "language", "temperature", "temperature_asked")
_SHARES = ("gap_closed", "diversity", "refused")


def main_ranking(measured: Measurements) -> list[Candidate]:
    return measured.analysed(ranking, measured.plan.languages[0], measured.main_temperature)


def _trial(trial: Trial) -> Row:
    applied = trial.measured.temperature_applied(trial.model, trial.temperature)
    asked = {"model": trial.model, "arm": trial.arm, "language": trial.language}
    return asked | temperature_row(applied, trial.temperature)


def _scorecard(measured: Measurements) -> Iterator[Row]:
    for candidate in main_ranking(measured):
        for persona, score in candidate.scores.items():
            shares = [end for name in _SHARES for end in getattr(score, name) or [None] * 3]
            yield {
                **_trial(candidate.trial),
                "persona": persona,
                "rank": candidate.rank,
                "hypotheses": [each.hypothesis.id for each in score.conclusions],
                "replicated": score.replicated,
                "reversed": score.reversed,
                **dict(zip(spread_columns(*_SHARES), shares, strict=True)),
                "followed": score.followed,
                "missed": score.missed,
                "passes": score.passes,
            }


def _remedies(measured: Measurements) -> Iterator[Row]:
    for remedy in measured.analysed(
        remedies, measured.plan.languages[0], measured.main_temperature
    ):
        for each in remedy.changes:
            old, new = each.conclusions or (None, None)
            yield {
                **_trial(remedy.after),
                "factor": remedy.factor,
                "instrument": each.instrument,
                "task": each.task,
                "measure": each.measure,
                "hypothesis": new.hypothesis.id if new else None,
                "wordings": each.wordings,
                "before": each.before,
                "after": each.after,
                **dict(zip(("change", "low", "high"), each.interval, strict=True)),
                "verdict_before": old.verdict if old else None,
                "verdict_after": new.verdict if new else None,
                "effect": each.effect,
                "persona": each.persona,
            }


SCORECARD = ResultTable(
    [
        *(*_TRIAL, "persona", "rank", "hypotheses", "replicated", "reversed"),
        *(*spread_columns(*_SHARES), "followed", "missed", "passes"),
    ],
    _scorecard,
    attached=True,
)
REMEDIES = ResultTable(
    [
        *(*_TRIAL, "factor", "instrument", "task", "measure", "hypothesis", "wordings"),
        *("before", "after", "change", "low", "high", "verdict_before", "verdict_after", "effect"),
        "persona",
    ],
    _remedies,
    attached=True,
)
