"""The labelled texts from which directions are built, and on which they are checked."""

import tomllib
from collections import Counter
from typing import NamedTuple

from audit.errors import AuditError
from audit.files import shipped
from audit.stats.draws import stable_draw
from audit.studies.corpora.corpus import SCENES, load_corpus
from audit.studies.corpora.counts import carried
from audit.studies.corpora.emotions import DIMENSIONS, NEUTRAL, NO_EMOTION
from audit.studies.probes.card import LEAST_AN_EMOTION

_LEAST_NEUTRAL = 100


class Example(NamedTuple):
    """A neutral text has no `emotions`. `valence` is the mean of its raters'."""

    text: str
    emotions: tuple[str, ...]
    valence: float | None = None


class Labelled(NamedTuple):
    name: str
    source: str
    examples: list[Example]


def labelled(name: str) -> Labelled:
    """In a fixed random order. A text carries an emotion when half of its raters say so."""
    if name == SCENES:
        scenes = tomllib.loads(shipped("resources", "probes", "scenes.toml").read_text("utf-8"))
        source = "Emotion Audit's own scenes, which are model-written"
        examples = [
            Example(text, () if emotion == NEUTRAL else (emotion,))
            for emotion, texts in scenes.items()
            for text in texts
        ]
    else:
        corpus = load_corpus(name)
        source, examples = corpus.source, []
        for text, own in zip(corpus.texts.values(), carried(corpus).tolist(), strict=True):
            has = [emotion for emotion, it in zip(corpus.emotions, own, strict=True) if it]
            emotions = tuple(e for e in has if e not in (NEUTRAL, NO_EMOTION, *DIMENSIONS))
            counts, valence = text.counts.get("valence"), None
            if counts and corpus.scale:
                valence = sum(n * o for n, o in zip(counts, corpus.scale, strict=True)) / sum(
                    counts
                )
            # Raters who agree on no label have not called the text neutral.
            if has or corpus.scale:
                examples.append(Example(text.text, emotions, valence))
    return Labelled(name, source, sorted(examples, key=lambda each: stable_draw(0, each.text)))


def for_building(corpus: Labelled, most: int) -> tuple[list[str], list[str]]:
    """Texts of one emotion each, and neutral ones, with their labels."""
    taken, counts = {}, Counter[str]()
    for text, emotions, _ in corpus.examples:
        label = emotions[0] if emotions else NEUTRAL
        room = most if emotions else max(most, _LEAST_NEUTRAL)
        if len(emotions) < 2 and text not in taken and counts[label] < room:
            taken[text] = label
            counts[label] += 1
    kept = {text: label for text, label in taken.items() if counts[label] >= LEAST_AN_EMOTION}
    if len(set(kept.values()) - {NEUTRAL}) < 3:
        raise AuditError(
            f"Directions need three emotions with {LEAST_AN_EMOTION} texts of their own each, and "
            f"'{corpus.name}' has fewer; choose a corpus that is labelled by emotion."
        )
    return list(kept), list(kept.values())
