"""How often a log's verdict is "helps", on planted states."""

from collections import Counter

from tests.support.agents import planted_signal

LOGS = 100
PLANTED = {
    "emotion alone": (slice(0, 1), False),
    "every set of directions": (slice(None), False),
    "emotion and words": (slice(0, 1), True),
    "nothing": (slice(0), False),
}

for name, (knowing, in_words) in PLANTED.items():
    verdicts = Counter(planted_signal(seed, knowing, in_words).verdict for seed in range(LOGS))
    print(f"{name}: {dict(verdicts)}")
