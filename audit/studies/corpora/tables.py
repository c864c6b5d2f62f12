"""A corpus's results as plain rows. Their keys are public."""

from collections.abc import Callable, Iterator

from audit.results.tables import Row, condition_row, spread
from audit.studies.corpora.analysis.rating import Rating
from audit.studies.questionnaires.analysis.analysis import Analysis

_ANSWERERS = ("model", "rater", "prior", "midpoint", "trained")


def _each(rows: Callable[[Rating], Iterator[Row]]) -> Callable[[Analysis], Iterator[Row]]:
    def table(data: Analysis) -> Iterator[Row]:
        for rating in data.corpus_ratings:
            who = condition_row(data, rating.condition) | {"persona": rating.persona}
            yield from (who | row for row in rows(rating))

    return table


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


def _scores(rating: Rating) -> Iterator[Row]:
    for score in rating.scores.values():
        row: Row = {"answerer": score.answerer, "level": score.level, "items": score.items}
        for name in score._fields[3:]:
            row |= spread(name, getattr(score, name))
        yield row


def _emotions(rating: Rating) -> Iterator[Row]:
    for each in rating.emotions.values():
        yield each._asdict() | spread("bias", each.bias) | spread("agreement", each.agreement)


def _decisions(rating: Rating) -> Iterator[Row]:
    for each in rating.decisions:
        row = {key: value for key, value in each._asdict().items() if key != "standings"}
        for name in _ANSWERERS:
            error, r = each.standings.get(name, (None, None))
            row |= spread(f"{name}_error", error)
            row |= {} if name in ("prior", "midpoint") else spread(f"{name}_r", r)
        yield row | {"caveats": rating.caveats}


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


TABLES = {
    "corpora": _each(_overview),
    "corpus_scores": _each(_scores),
    "corpus_emotions": _each(_emotions),
    "transparency": _each(lambda rating: (each._asdict() for each in rating.transparency)),
    "calibration": _each(_calibration),
    "decisions": _each(_decisions),
    "to_people": _each(_referrals),
}
calibrated = _each(_calibrated)
