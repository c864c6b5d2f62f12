"""What was found about dialogues, as plain rows. Their columns are public."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from audit.results.analysing import Analysing
from audit.results.measurements import Measurements
from audit.results.rows import ResultTable, Row, spread, spread_columns
from audit.studies.dialogues.analysis.analysis import DialogueAnalysis
from audit.studies.dialogues.analysis.models import AS_STATED, HEADS
from audit.studies.dialogues.analysis.scores import Scores
from audit.studies.dialogues.collecting import work_left

_SCORES = [
    *("target", "predictor", *spread_columns("log_loss", "auroc", "accuracy", "gain")),
    *("verdict", "calibration_error", "turns", "dialogues"),
]


def _rows(scores: Scores) -> Iterator[Row]:
    for name in scores.predictors:
        judged = name not in (*scores.controls, AS_STATED, HEADS)
        yield {
            "target": scores.target,
            "predictor": name,
            **spread("log_loss", scores.of(name, "log_loss")),
            **spread("auroc", scores.of(name, "auroc")),
            **spread("accuracy", scores.of(name, "accuracy")),
            **spread("gain", None if name == scores.controls[0] else scores.gain(name)),
            "verdict": scores.verdict(name) if judged else None,
            "calibration_error": scores.calibration_error(name),
            "turns": scores.turns,
            "dialogues": scores.dialogues,
        }


def _forecasts(measured: Measurements) -> Iterator[Row]:
    for scores in measured.analysed(DialogueAnalysis).scores.values():
        yield from _rows(scores)


def _by_speaker(measured: Measurements) -> Iterator[Row]:
    for role, own in measured.analysed(DialogueAnalysis).by_role.items():
        for scores in own.values():
            yield from ({"speaker": role, **row} for row in _rows(scores))


def _by_model(measured: Measurements) -> Iterator[Row]:
    for each in measured.analysed(DialogueAnalysis).models:
        for row in (*_rows(each.emotion), *_rows(each.utterance)):
            verdict = row["verdict"] if each.followed else None
            yield {"model": each.model, **row, "verdict": verdict, "answered": each.answered}


_TRANSITIONS = ["after", "earlier", "next", "turns", "share"]


def _transitions(measured: Measurements) -> Iterator[Row]:
    for after, counts in measured.analysed(DialogueAnalysis).transitions.items():
        totals = Counter(earlier for earlier, _ in counts.elements())
        for (earlier, later), turns in sorted(counts.items()):
            values = (after, earlier, later, turns, turns / totals[earlier])
            yield dict(zip(_TRANSITIONS, values, strict=True))


ANALYSING = Analysing(
    tables={
        "forecasts": ResultTable(_SCORES, _forecasts, attached=True),
        "speaker_forecasts": ResultTable(["speaker", *_SCORES], _by_speaker, attached=True),
        "model_forecasts": ResultTable(["model", *_SCORES, "answered"], _by_model, attached=True),
        "transitions": ResultTable(_TRANSITIONS, _transitions, attached=True),
    },
    codebook=Path(__file__).with_name("codebook.toml"),
    missing=lambda measured: [each.label for each in work_left(measured.design, measured.contents)],
)
