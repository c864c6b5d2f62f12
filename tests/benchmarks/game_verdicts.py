"""How often the games' verdict is "helps", on made-up chances of winning."""

import numpy as np

from tests.support.agents import games_verdict

AUDITS = 400
dice = np.random.default_rng(0)
# The chances of 21 sets of directions. Emotion is the first, and so just another set.
SETS = {
    "all alike": lambda: np.full(21, 0.4),
    "SD 5 points": lambda: dice.normal(0.4, 0.05, 21),
    "SD 15 points": lambda: dice.normal(0.4, 0.15, 21),
    "anywhere from 0 to 100%": lambda: dice.random(21),
    "one in ten is good": lambda: np.where(dice.random(21) < 0.1, 0.6, 0.1),
}


def helps(games, draw, audits=AUDITS):
    drawn = (draw() for _ in range(audits))
    return np.mean([games_verdict(dice, games, own[0], own[1:]) == "helps" for own in drawn])


for name, draw in SETS.items():
    print(name, *(f"{helps(games, draw):.1%} in {games} games;" for games in (40, 200)))
for lead in (0.3, 0.5):
    for games in (200, 600):
        found = helps(games, lambda lead=lead: np.array([0.4 + lead, *[0.4] * 20]), 100)
        print(f"a true lead of {lead:.0%} over sets that win 40%: {found:.0%} in {games} games")
