"""Emotion is said to help only where a foreseeable one drives the next turn."""

import numpy as np
import pytest

from audit.studies.dialogues.analysis.scores import Scores
from audit.studies.dialogues.cases import Cases, gist
from audit.studies.dialogues.limits import FOLDS
from audit.studies.dialogues.model.steps import unit
from audit.studies.dialogues.model.training import Trainer
from tests.support.dialogues import BagEncoder, forecasts_for, planted_scores, planted_set


def test_two_steps_beat_the_shuffled_control_where_a_foreseeable_emotion_drives_the_turn():
    scores = planted_scores(0)
    assert scores.verdict("predicted-emotion") == "helped"
    assert scores.gain("predicted-emotion", "shuffled-emotion").low > 0


def test_an_emotion_that_cannot_be_foreseen_helps_only_when_it_is_given():
    scores = planted_scores(0, foreseeable=False)
    assert [scores.verdict(f"{kind}-emotion") for kind in ("predicted", "true")] == [
        "no-gain",
        "helped",
    ]


@pytest.mark.parametrize("seed", range(4))
def test_an_irrelevant_emotion_does_not_help(seed):
    assert planted_scores(seed, drives=False).verdict("predicted-emotion") == "no-gain"


def test_what_only_the_turns_position_foretells_is_not_credited_to_the_text():
    held = planted_set(drives=False, count=41)
    dice = np.random.default_rng(0)
    for dialogue in held.dialogues:
        dialogue.turns[:] = [
            turn.model_copy(
                update={"emotion": "anger" if (place < 4) == (dice.random() < 0.9) else "joy"}
            )
            for place, turn in enumerate(dialogue.turns)
        ]
    scores = forecasts_for(held).of_emotion(np.arange(41 * 7))
    assert scores.gain("text").low > 0
    assert scores.verdict("text") == "no-gain" and not scores.reply_helped


def test_equally_good_forecasts_are_seldom_told_apart_though_dialogues_differ():
    dice, owners, verdicts = np.random.default_rng(0), np.repeat(np.arange(40), 7), []
    for _ in range(200):
        scores = Scores("utterance", owners, owners % FOLDS)
        for name in ("no-emotion", "shuffled-emotion", "predicted-emotion"):
            scores.add(name, dice.random(len(owners)) < dice.uniform(0, 0.8, 40)[owners])
        verdicts.append(scores.verdict("predicted-emotion"))
    assert verdicts.count("helped") <= 10


def trained(held):
    cases = Cases(held, 1)
    vectors = unit(BagEncoder().embed([turn.text for turn in cases.turns]))
    return cases, *Trainer(cases, vectors, 1).fold(0)


def test_no_dialogue_stands_on_both_sides_of_a_split():
    cases, weights, held_out = trained(held := planted_set(count=120))
    unseen = {cases.owners[place] for place in held_out.places}
    assert len(unseen) == 120 / FOLDS
    assert unseen == {cases.owners[p] for p, fold in enumerate(cases.folds) if fold == 0}
    assert unseen.isdisjoint(cases.owners[p] for p, fold in enumerate(cases.folds) if fold != 0)
    # Whatever the held-out dialogues say and feel, the heads come out the same.
    others = planted_set(count=120, seed=9).dialogues
    swapped = [others[n] if n in unseen else own for n, own in enumerate(held.dialogues)]
    _, again, _ = trained(held.model_copy(update={"dialogues": swapped}))
    assert all(np.allclose(weights[name], again[name], atol=1e-4) for name in weights)


def test_the_wrong_candidates_come_from_other_dialogues_of_the_fold_and_the_same_speaker():
    cases = Cases(planted_set(count=120), 1)
    for place in cases.places[::17]:
        own, *wrong = cases.candidates(place)
        assert own == place and len({gist(cases.turns[p].text) for p in (own, *wrong)}) == 20
        assert cases.owners[place] not in {cases.owners[p] for p in wrong}
        alike = {(cases.folds[p], cases.turns[p].speaker) for p in (own, *wrong)}
        assert len(alike) == 1


@pytest.mark.parametrize(
    ("turns", "better", "outcome"),
    [(60, 0, "unclear"), (60, 4, "unclear"), (60, 8, "holds"), (600, 0, "does-not-hold")],
)
def test_a_few_changed_picks_neither_show_a_gain_nor_rule_one_out(turns, better, outcome):
    assert outcome_of_picks(turns, turns // 2, better) == outcome


def test_a_model_that_only_guesses_is_no_evidence_against_the_paper():
    assert outcome_of_picks(600, right=120, better=0) == "unclear"


def outcome_of_picks(turns, right, better):
    owners = np.arange(turns)
    scores = Scores("utterance", owners, owners % FOLDS)
    for name in ("no-emotion", "shuffled-emotion"):
        scores.add(name, owners < right)
    scores.add("predicted-emotion", owners < right + better)
    return scores.outcome("predicted-emotion", candidates=5)
