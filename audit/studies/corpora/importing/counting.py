"""Reducing raters' judgements to counts. Whatever needs single raters happens here."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial.distance import jensenshannon

from audit.studies.corpora.corpus import LABELS, RatedText
from audit.studies.corpora.importing.judgements import Judgements


def count_texts(judged: Judgements) -> dict[str, RatedText]:
    rows = judged.rows
    text, keys = pd.factorize(rows["id"])
    emotion = rows["emotion"].map({name: place for place, name in enumerate(judged.emotions)})
    if judged.scale:
        counts = np.zeros((len(keys), len(judged.emotions), len(judged.scale)), dtype=int)
        np.add.at(counts, (text, emotion.to_numpy(int), rows["option"].to_numpy(int)), 1)
        return {
            key: RatedText(
                text=judged.texts[key],
                raters=max(map(sum, own)),
                counts={e: each for e, each in zip(judged.emotions, own, strict=True) if any(each)},
            )
            for key, own in zip(keys, counts.tolist(), strict=True)
        }
    # One row of `chosen` for each rater of each text.
    answer = rows.groupby(["id", "rater"], sort=False).ngroup().to_numpy()
    chosen = np.zeros((answer.max() + 1, len(judged.emotions)), dtype=np.int32)
    chosen[answer, emotion.to_numpy(int)] = 1
    text_of = np.zeros(len(chosen), dtype=int)
    text_of[answer] = text
    totals = np.zeros((len(keys), len(judged.emotions)), dtype=np.int32)
    np.add.at(totals, text_of, chosen)
    raters, held_out = np.bincount(text_of), _held_out(chosen, totals[text_of] - chosen, text_of)
    return {
        key: RatedText(
            text=judged.texts[key],
            raters=int(n),
            counts={LABELS: own},
            held_out=(apart, agreed) if n > 1 else None,
        )
        for key, n, own, (apart, agreed) in zip(
            keys, raters, totals.tolist(), held_out, strict=True
        )
    }


def _held_out(
    chosen: NDArray[np.int32], others: NDArray[np.int32], text_of: NDArray[np.int_]
) -> list[tuple[float, float]]:
    """For each text, the mean over its raters of divergence from, and agreement with, the rest."""
    others = np.where(others.any(axis=1, keepdims=True), others, chosen)  # a lone rater
    with np.errstate(invalid="ignore"):  # the root of a divergence that rounds below zero
        apart = np.nan_to_num(jensenshannon(chosen, others, base=2, axis=1) ** 2)
    commonest = others == others.max(axis=1, keepdims=True)
    agreed = (chosen * commonest).sum(axis=1) / chosen.sum(axis=1)
    means = (np.bincount(text_of, each) / np.bincount(text_of) for each in (apart, agreed))
    return list(zip(*(each.round(5).tolist() for each in means), strict=True))
