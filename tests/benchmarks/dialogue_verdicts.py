"""How often the predicted emotion is said to have helped, on planted dialogues."""

from collections import Counter

from tests.support.dialogues import planted_scores

PLANTED = {
    "a foreseeable emotion drives the turn": (20, {}),
    "emotion is irrelevant": (100, {"drives": False}),
    "it drives the turn, but cannot be foreseen": (20, {"foreseeable": False}),
}

for name, (sets, planted) in PLANTED.items():
    verdicts = (
        planted_scores(seed, **planted).verdict("predicted-emotion") for seed in range(sets)
    )
    print(f"{name}: {dict(Counter(verdicts))}")
