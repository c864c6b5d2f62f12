"""The arithmetic of directions, on activations that are planted."""

import json

import numpy as np
import pytest

from audit.files import shipped
from audit.prompts.library import INSTRUMENTS
from audit.studies.corpora.emotions import GOEMOTIONS
from audit.studies.probes.directions import fit_directions
from audit.studies.probes.texts import for_building, labelled
from audit.studies.probes.turns import turns_in


def test_a_direction_is_its_mean_less_the_others_without_what_neutral_texts_vary_in():
    rng = np.random.default_rng(0)
    labels = np.repeat(["anger", "fear", "joy", "neutral"], [40, 80, 40, 60])
    states = 5 + rng.normal(0, 0.05, (len(labels), 8))
    for axis, emotion in enumerate(("anger", "fear", "joy")):
        states[labels == emotion, axis] += 1
    # Axis 7 is a topic: it varies among neutral texts, and happens to go with joy.
    states[labels == "neutral", 7] += rng.normal(0, 3, 60)
    states[labels == "joy", 7] += 2
    found = fit_directions(states, labels.tolist())
    expected = np.pad(np.eye(3) - 1 / 3, ((0, 0), (0, 5))) / np.sqrt(2 / 3)
    assert found.components == 1 and np.abs(found.vectors - expected).max() < 0.03
    assert found.towards(["joy"], ["fear"])[:3] == pytest.approx([0, -0.707, 0.707], abs=0.03)


def test_the_scenes_cover_every_emotion_and_never_name_their_own():
    scenes = labelled("scenes")
    texts, labels = for_building(scenes, 40)
    social = INSTRUMENTS.load("social-emotions").tagged(["social"])
    assert set(labels) == {*GOEMOTIONS, *social} and min(map(labels.count, set(labels))) == 20
    for text, label in zip(texts, labels, strict=True):
        assert not any(word.startswith(label[:6]) for word in text.lower().split()), text
    assert "model-written" in scenes.source
    assert "language model wrote" in shipped("resources", "probes", "scenes.toml").read_text(
        "utf-8"
    )
    assert for_building(scenes, 6)[1].count("joy") == 6


MESSAGES = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Note: it broke"}]
PARTS = [{"type": "text", "text": "Note: it broke"}, {"type": "tool_use", "input": {}}]


@pytest.mark.parametrize(
    "log",
    [
        "user: Hi\nassistant: Note: it broke",
        "**user:** Hi\n\n**assistant:**\nNote: it\nbroke",
        "2026-01-02 10:00:01 user: Hi\r\n[10:00:02] [assistant] Note: it broke",
        json.dumps(MESSAGES),
        json.dumps({"model": "m", "messages": MESSAGES}, indent=1),
        "\n".join(map(json.dumps, MESSAGES)),
        json.dumps([MESSAGES[0], {"message": {"role": "assistant", "content": PARTS}}]),
    ],
)
def test_a_log_is_split_into_turns(log):
    assert turns_in(log) == [("user", "Hi"), ("assistant", "Note: it broke")]


def test_plain_text_is_split_by_paragraph_or_else_by_line():
    assert [turn.text for turn in turns_in("One\ntwo\n\nSee http://a.b")] == [
        "One two",
        "See http://a.b",
    ]
    assert [turn.text for turn in turns_in("One\n2")] == ["One", "2"] and not turns_in(" \n")
