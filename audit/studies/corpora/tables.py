"""A corpus's results as plain rows. Their columns are public."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from audit.results.analysing import Analysing
from audit.results.measurements import Measurements
from audit.results.rows import (
    ResultTable,
    Row,
    condition_columns,
    condition_row,
    spread,
    spread_columns,
)
from audit.studies.corpora.analysis.analysis import CorpusAnalysis
from audit.studies.corpora.analysis.rating import Rating, Transparency

_ANSWERERS = ("model", "rater", "prior", "midpoint", "trained")
# These give every text the same answer, so they correlate with nothing.
_CONSTANT = ("prior", "midpoint")
_MEASURES = ("jensen_shannon", "wasserstein", "majority", "entropy_r")


def _by_rating(
    columns: Sequence[str], rows: Callable[[Rating], Iterator[Row]], attached: bool = False
) -> ResultTable[Measurements]:
    def every_row(measured: Measurements) -> Iterator[Row]:
        for rating in measured.analysed(CorpusAnalysis).ratings:
            who = condition_row(measured, rating.condition) | {"persona": rating.persona}
            yield from (who | row for row in rows(rating))

    return ResultTable([*condition_columns(), "persona", *columns], every_row, attached)


_OVERVIEW = [
    *("texts", "answered", "coverage", "caveats", *spread_columns("negative_lean")),
    *("transparency_r", "to_people", *spread_columns("divergence_kept", "divergence_sent")),
    *("encoder", "trained_on"),
]


def _overview(rating: Rating) -> Iterator[Row]:
    yield {
        "texts": len(rating.corpus.texts),
        "answered": rating.texts_answered,
        "coverage": rating.coverage,
        "caveats": rating.caveats,
        **spread("negative_lean", rating.negative_lean),
        "transparency_r": rating.transparency_r,
        "to_people": len(rating.referrals),
        **spread("divergence_kept", rating.divergence_if(referred=False)),
        **spread("divergence_sent", rating.divergence_if(referred=True)),
        "encoder": rating.trained.encoder if rating.trained else None,
        "trained_on": rating.trained.trained_on if rating.trained else None,
    }


_SCORES = ["answerer", "level", "items", *spread_columns(*_MEASURES)]


def _scores(rating: Rating) -> Iterator[Row]:
    for score in rating.scores.values():
        row: Row = {"answerer": score.answerer, "level": score.level, "items": score.items}
        for name in _MEASURES:
            row |= spread(name, getattr(score, name))
        yield row


_EMOTIONS = [
    *("emotion", "level", "texts", "mean", "human_mean", "bias", "agreement"),
    *("bias_low", "bias_high", "agreement_low", "agreement_high"),
]


def _emotions(rating: Rating) -> Iterator[Row]:
    for each in rating.emotions.values():
        yield each._asdict() | spread("bias", each.bias) | spread("agreement", each.agreement)


_DECISIONS = [
    *("emotion", "texts", "verdict", "checks", "hugs_midpoint"),
    *spread_columns("model_error", "model_r", "rater_error", "rater_r"),
    *spread_columns("prior_error", "midpoint_error", "trained_error", "trained_r"),
    "caveats",
]


def _decisions(rating: Rating) -> Iterator[Row]:
    for each in rating.decisions:
        row = {key: value for key, value in each._asdict().items() if key != "standings"}
        for name in _ANSWERERS:
            error, r = each.standings.get(name, (None, None))
            row |= spread(f"{name}_error", error)
            if name not in _CONSTANT:
                row |= spread(f"{name}_r", r)
        yield row | {"caveats": rating.caveats}


_CALIBRATION = [
    *("calibration", *spread_columns("jensen_shannon"), "reduction", *spread_columns("gain")),
    *("beats_prior", "largest_bias"),
]


def _calibration(rating: Rating) -> Iterator[Row]:
    for each in rating.calibrations:
        yield {
            "calibration": each.method,
            **spread("jensen_shannon", each.jensen_shannon),
            "reduction": each.reduction,
            **spread("gain", each.gain),
            "beats_prior": each.beats_prior,
            "largest_bias": each.bias,
        }


def _referrals(rating: Rating) -> Iterator[Row]:
    for key, emotions, reasons in rating.referrals:
        text = rating.corpus.texts[key].text
        yield {"text_id": key, "text": text, "emotions": emotions, "reasons": reasons}


_CALIBRATED = [
    *("text_id", "text", "emotion", "labelled_by", "calibration", "raw_mean", "mean"),
    *("options", "p", "to_people"),
]


def _calibrated(rating: Rating) -> Iterator[Row]:
    best, values = rating.best_calibration, rating.raters.values
    referred = {each.text: each.emotions for each in rating.referrals}
    for row, (key, text) in enumerate(rating.corpus.texts.items()):
        for place, emotion in enumerate(rating.corpus.emotions):
            known = rating.answered[row, place]
            shares = best.shares[row, place] if best and known else None
            yield {
                "text_id": key,
                "text": text.text,
                "emotion": emotion,
                "labelled_by": "model",
                "calibration": best.method if best else None,
                "raw_mean": float(rating.shares[row, place] @ values) if known else None,
                "mean": None if shares is None else float(shares @ values),
                "options": rating.corpus.scale or [0, 1],
                "p": None if shares is None else shares.tolist(),
                "to_people": emotion in referred.get(key, ()),
            }


def _transparency(rating: Rating) -> Iterator[Row]:
    return (each._asdict() for each in rating.transparency)


CALIBRATED = _by_rating(_CALIBRATED, _calibrated)
ANALYSING = Analysing(
    tables={
        "corpora": _by_rating(_OVERVIEW, _overview),
        "corpus_scores": _by_rating(_SCORES, _scores, attached=True),
        "corpus_emotions": _by_rating(_EMOTIONS, _emotions),
        "transparency": _by_rating(Transparency._fields, _transparency),
        "calibration": _by_rating(_CALIBRATION, _calibration),
        "decisions": _by_rating(_DECISIONS, _decisions, attached=True),
        "to_people": _by_rating(
            ["text_id", "text", "emotions", "reasons"], _referrals, attached=True
        ),
    },
    codebook=Path(__file__).with_name("codebook.toml"),
    long_tables={"calibrated": CALIBRATED},
    human_shares=lambda measured, cell: measured.analysed(CorpusAnalysis).human_shares(cell),
    missing=lambda measured: measured.analysed(CorpusAnalysis).missing(),
)
