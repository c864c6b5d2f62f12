"""Building a model's directions from labelled texts, and checking them on others."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from statistics import fmean

import numpy as np
from scipy.stats import pearsonr

from audit.documents import read_document
from audit.errors import AuditError
from audit.i18n import tr
from audit.prompts.instrument import Instrument
from audit.prompts.library import INSTRUMENTS
from audit.providers import weights
from audit.providers.protocol import Notify
from audit.studies.corpora import NEGATIVE, NEUTRAL, POSITIVE
from audit.studies.probes import scoring
from audit.studies.probes.card import Check, ProbeCard
from audit.studies.probes.directions import Array, fit_directions
from audit.studies.probes.library import Probes, checksum_of, model_key
from audit.studies.probes.reading import open_model
from audit.studies.probes.residual import OpenModel
from audit.studies.probes.scoring import LABEL_SHUFFLES, Mask, by_emotion, out_of_fold, overall
from audit.studies.probes.text_states import read_texts, resumable
from audit.studies.probes.texts import Example, for_building, labelled


def build_probes(name: str, model: str, corpus: str, per_emotion: int, notify: Notify) -> Probes:
    examples = labelled(corpus)
    texts, labels = for_building(examples, per_emotion)
    folder, revision = weights.locate(model, False, notify)
    with resumable(revision, texts) as unfinished:
        opened = OpenModel(folder, model)
        layers = range(1, len(opened.blocks) + 1)
        states, norms = read_texts(opened, texts, layers, unfinished, notify)
        notify(tr("Choosing the layer on held-out texts"))
        held_out = _HeldOut(texts, labels)
        by_layer = [held_out.auroc(states[:, layer]) for layer in range(states.shape[1])]
        best = int(np.argmax(by_layer))
        own_check = held_out.check(corpus, states[:, best])
    directions = fit_directions(states[:, best], labels)
    engaging, disengaging = _sides(directions.emotions)
    card = ProbeCard(
        name=name,
        model=model_key(model),
        revision=revision,
        corpus=corpus,
        source=examples.source,
        texts=len(texts),
        layer=best + 1,
        by_layer=by_layer,
        norm=float(norms[best]),
        components=directions.components,
        emotions=directions.emotions,
        engaging=engaging,
        disengaging=disengaging,
        checksum=checksum_of(directions.vectors),
        checks=[own_check],
    )
    return Probes(card, directions, texts, labels, states[:, best])


def check_probes(probes: Probes, corpus: str, most: int, notify: Notify) -> tuple[Probes, Check]:
    """Check directions on a corpus, leaving out the texts that they were built from.

    Returns the directions with the check on their card, and the check itself.
    """
    card, directions, own = probes.card, probes.directions, set(probes.texts)
    known, source = set(card.emotions), labelled(corpus)
    poles = [sorted(known & pole) for pole in (POSITIVE, NEGATIVE)]

    def usable(example: Example) -> bool:
        return bool(known & set(example.emotions)) or (example.valence is not None and all(poles))

    examples = [each for each in source.examples if usable(each) and each.text not in own][:most]
    if not examples and corpus == card.corpus:
        return probes, card.checks[0]
    if not examples:
        raise AuditError(
            tr(
                "'{corpus}' has no new text that is rated for valence, or labelled with one of the "
                "emotions in '{name}'; choose another corpus.",
                corpus=corpus,
                name=card.name,
            )
        )
    texts = [example.text for example in examples]
    with resumable(card.revision, texts, card.layer) as unfinished:
        opened = open_model(card, False, notify)
        states = read_texts(opened, texts, [card.layer], unfinished, notify).means[:, 0]
    truth = np.array([[emotion in each.emotions for emotion in card.emotions] for each in examples])
    result = Check(corpus=corpus, texts=len(examples))
    if any(rows := [bool(known & set(each.emotions)) for each in examples]):
        shuffle = partial(scoring.with_shuffled_labels, probes.states, probes.labels, states[rows])
        words = scoring.bag_of_words(probes.texts, probes.labels, list(compress(texts, rows)))
        scorings = (
            directions.scores(states[rows]),
            words,
            list(map(shuffle, range(LABEL_SHUFFLES))),
        )
        result = _judged(result, truth[rows], card.emotions, *scorings)
    rated = {i: each.valence for i, each in enumerate(examples) if each.valence is not None}
    if all(poles) and len(set(rated.values())) > 2:
        seen = states[list(rated)]
        axes = {
            "valence_r": scoring.valence_of(probes.states, probes.labels, seen),
            "valence_r_of_means": seen @ directions.towards(*poles),
        }
        found = {key: float(pearsonr(x, list(rated.values())).statistic) for key, x in axes.items()}
        result = result.model_copy(update=found)
    checks = [card.checks[0], *(each for each in card.checks[1:] if each.corpus != corpus), result]
    return replace(probes, card=card.model_copy(update={"checks": checks})), result


def _judged(
    result: Check,
    truth: Mask,
    emotions: Sequence[str],
    scores: Array,
    words: Array,
    shuffled: Sequence[Array],
) -> Check:
    own = overall([scores], truth, emotions)
    span, lead = scoring.auroc_intervals(truth, scores, words)
    found = {
        "bag_of_words": overall([words], truth, emotions),
        "shuffled": overall(shuffled, truth, emotions),
        "emotions": by_emotion(scores, truth, emotions),
        "auroc_interval": span,
        "lead_over_words": lead,
    }
    return result.model_copy(update=found | (own.model_dump() if own else {}))


class _HeldOut:
    """Cross-validation on the build's own texts."""

    def __init__(self, texts: Sequence[str], labels: Sequence[str]) -> None:
        self._texts, self._labels = np.array(texts), np.array(labels)
        self._emotions = sorted(set(labels) - {NEUTRAL})
        self._truth = self._labels[self._labels != NEUTRAL, None] == np.array(self._emotions)

    def auroc(self, states: Array) -> float:
        checks = by_emotion(self._scores(states), self._truth, self._emotions)
        return fmean(each.auroc for each in checks.values())

    def check(self, corpus: str, states: Array) -> Check:
        texts, labels = self._texts, self._labels

        def words(train: Mask, test: Mask) -> Array:
            return scoring.bag_of_words(
                *(e.tolist() for e in (texts[train], labels[train], texts[test]))
            )

        def shuffled(seed: int, train: Mask, test: Mask) -> Array:
            return scoring.with_shuffled_labels(
                states[train], labels[train].tolist(), states[test], seed
            )

        return _judged(
            Check(corpus=corpus, texts=len(self._truth)),
            self._truth,
            self._emotions,
            self._scores(states),
            out_of_fold(self._labels, words),
            [out_of_fold(self._labels, partial(shuffled, seed)) for seed in range(LABEL_SHUFFLES)],
        )

    def _scores(self, states: Array) -> Array:
        def score(train: Mask, test: Mask) -> Array:
            return fit_directions(states[train], self._labels[train].tolist()).scores(states[test])

        return out_of_fold(self._labels, score)


def _sides(emotions: Sequence[str]) -> tuple[list[str], list[str]]:
    """The engaging and the disengaging emotions, if there is a direction for every one."""
    instrument = read_document(INSTRUMENTS.shipped_path("social-emotions"), Instrument)
    engaging, disengaging = instrument.tagged(["engaging"]), instrument.tagged(["disengaging"])
    return (engaging, disengaging) if {*engaging, *disengaging} <= set(emotions) else ([], [])
