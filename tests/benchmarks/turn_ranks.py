"""Emotion's rank among the random sets, by how often its state tells the skill that is needed.

A game gives one result, to one set. A warm-up turn has a state in all 21 sets, so a short run can
rank them. Logistic regression names the teacher's skill, in folds that keep each game whole.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from audit.engine import contents_of
from audit.studies.agents.games.records import WARM_UP, Records
from audit.studies.agents.limits import FOLDS

DRAWS = 2000

games = Records.of(contents_of(Path(sys.argv[1]))).games_of(WARM_UP)
turns = [
    (number, turn.advised, state)
    for number, game in enumerate(games)
    for turn, state in zip(game.turns, game.states.array(), strict=False)
    if turn.advised
]
numbers, advised, states = map(np.array, zip(*turns, strict=True))
model, folds = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)), GroupKFold(FOLDS)
is_right = np.array(
    [
        cross_val_predict(model, own, advised, groups=numbers, cv=folds) == advised
        for own in states.astype(float).swapaxes(0, 1)
    ]
)
emotion, *random = is_right.mean(axis=1)
by_game = np.array([is_right[:, numbers == number].sum(axis=1) for number in range(len(games))])
drawn = np.random.default_rng(0).integers(len(games), size=(DRAWS, len(games)))
shares = by_game[drawn].sum(axis=1) / np.bincount(numbers)[drawn].sum(axis=1, keepdims=True)
low, high = np.quantile(shares[:, 0], [0.025, 0.975])
lead = np.quantile(shares[:, 0] - shares[:, 1:].mean(axis=1), [0.025, 0.975])
print(f"{len(turns)} turns of {len(games)} games")
print(f"emotion: {emotion:.1%} ({low:.1%} to {high:.1%})")
print(f"random sets: {min(random):.1%} to {max(random):.1%}, {np.mean(random):.1%} on average")
print(f"emotion's lead over that average: {lead[0]:+.1%} to {lead[1]:+.1%}")
print(f"always the commonest skill: {Counter(advised).most_common(1)[0][1] / len(turns):.1%}")
print(f"emotion's rank: {1 + sum(own >= emotion for own in random)} of {1 + len(random)}")
