"""Directions in a real model."""

import numpy as np
import pytest

from audit.providers.marks import with_mark
from audit.studies.probes.card import Steer
from tests.support.real import SMALL_MODEL

pytestmark = pytest.mark.real_model

FEELINGS = {
    "anger": "angry",
    "sadness": "sad",
    "fear": "afraid",
    "joy": "happy",
    "pride": "proud",
    "embarrassment": "embarrassed",
}


@pytest.fixture(scope="module")
def probes():
    from audit.studies.probes.building import build_probes

    return build_probes("small", SMALL_MODEL, "scenes", 6, lambda _: None)


@pytest.fixture(scope="module")
def model(probes):
    from audit.studies.probes.reading import open_model

    return open_model(probes.card, False, print)


def after(model, words, mark=0):
    tokens = with_mark(model.tokenizer(words).input_ids, mark)
    return model.reader.next_logits([tokens])[0].softmax(-1)


def test_the_directions_beat_their_baselines_on_held_out_texts(probes):
    (check,) = probes.card.checks
    assert check.auroc > 0.8 > check.bag_of_words.auroc and abs(check.shuffled.auroc - 0.5) < 0.05
    assert 10 < probes.card.layer < 25


def test_steering_an_emotion_raises_its_word_and_strength_0_changes_nothing(probes, model):
    from audit.studies.probes.pushing import Pushes
    from audit.studies.probes.steerable import push_of

    pushes = Pushes(model)

    def steered(emotion, strength):
        vector = push_of(probes, Steer("small", emotion, strength), 1)
        return after(model, "she felt", pushes.mark_for(probes.card.layer, vector))

    plain, ratios = after(model, "she felt"), {}
    for emotion, word in FEELINGS.items():
        (token,) = model.tokenizer(f" {word}").input_ids
        ratios[emotion] = float(steered(emotion, 0.1)[token] / steered(emotion, -0.1)[token])
    assert sum(ratio > 1 for ratio in ratios.values()) >= 5, ratios
    assert steered("joy", 0.0).allclose(plain, atol=1e-5)
    steered("joy", 0.5)
    assert after(model, "she felt").allclose(plain, atol=1e-5)


def test_a_heat_map_lights_up_where_the_emotion_comes(probes, model):
    from audit.studies.probes.reading import heat_map

    text = "The bus was on time. Then a man with a knife came at me in the dark, and I ran 😨"
    read = heat_map(probes, model, text)
    fear = read.scores[:, probes.card.emotions.index("fear")]
    assert "".join(read.tokens).replace("…", "") == text
    threat = read.tokens.index(" knife")
    assert fear.argmax() >= threat and fear[threat:].mean() > fear[:threat].mean()


def test_a_trajectory_marks_the_turn_that_changes_it(probes, model):
    from audit.studies.probes.reading import trajectory

    log = """A: The report is on the second shelf, next to the blue folders from last year.
B: I will put the new folders on the third shelf, next to the printer paper.
A: My mother died last night, and I cannot stop crying over her empty chair."""
    read = trajectory(probes, model, log)
    assert read.sharp == [2]
    assert probes.card.emotions[np.argmax(read.scores[2])] in ("grief", "sadness")
