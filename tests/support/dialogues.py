"""Made-up dialogues in which it is known what drives the next turn, and an encoder for them."""

import csv
import re
from functools import cache
from random import Random

import numpy as np

from audit.stats.draws import stable_draw
from audit.studies.dialogues.analysis.held_out import Forecasts
from audit.studies.dialogues.cases import Cases
from audit.studies.dialogues.library import Dialogue, DialogueSet, Turn
from audit.studies.dialogues.limits import FOLDS
from audit.studies.dialogues.model.steps import unit
from audit.studies.dialogues.model.training import Trainer

WORDS = {
    "joy": ("wonderful", "delighted", "thanks"),
    "anger": ("outrageous", "furious", "unacceptable"),
    "sadness": ("miserable", "heartbroken", "hopeless"),
}
# What a turn offers, and how the next speaker takes it.
OFFERS = {"refund": "joy", "surcharge": "anger", "delay": "sadness"}
SPEAKERS = ("customer", "agent")


def planted_rows(seed=0, count=40, drives=True, foreseeable=True):
    """A turn's offer sets the next one's emotion, which shows in its words only if it `drives`."""
    dice = Random(seed)
    for number in range(count):
        offer, topic = dice.choice(list(OFFERS)), dice.randrange(12)
        for place in range(8):
            follows = foreseeable and dice.random() < 0.9
            emotion = OFFERS[offer] if follows else dice.choice(list(WORDS))
            offer = dice.choice(list(OFFERS))
            word = dice.choice(WORDS[emotion if drives else dice.choice(list(WORDS))])
            text = (
                f"This is {word}, about the order{topic} and the {offer} no{dice.randrange(10**4)}"
            )
            yield f"chat {number}", SPEAKERS[place % 2], text, emotion


def planted_file(path, **planted):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("dialogue", "speaker", "text", "emotion")])
        csv.writer(file).writerows(planted_rows(**planted))
    return path


def planted_set(**planted):
    turns = {}
    for key, speaker, text, emotion in planted_rows(**planted):
        turns.setdefault(key, []).append(Turn(speaker=speaker, text=text, emotion=emotion))
    return DialogueSet(
        name="planted",
        source="",
        notes=[],
        english=True,
        named=True,
        emotions=list(WORDS),
        negative=["anger", "sadness"],
        acts=[],
        dialogues=[Dialogue(id=key, turns=own) for key, own in turns.items()],
    )


@cache
def _vector(word):
    return np.random.default_rng(stable_draw(0, word)).normal(size=24)


class BagEncoder:
    """A text is the sum of its words' random vectors."""

    revision = "bag"

    def __init__(self, *_):
        pass

    def embed(self, texts):
        return np.array([sum(map(_vector, re.findall(r"\w+|$", each))) for each in texts], "f4")


def planted_scores(seed, **planted):
    """How well the next turn is picked."""
    forecasts = forecasts_for(planted_set(seed=seed, **planted), seed)
    return forecasts.of_utterance(np.arange(len(forecasts.places)))


def forecasts_for(held, seed=0):
    cases = Cases(held, seed)
    trainer = Trainer(cases, unit(BagEncoder().embed([turn.text for turn in cases.turns])), seed)
    return Forecasts(cases, [trainer.fold(fold)[1] for fold in range(FOLDS)])
