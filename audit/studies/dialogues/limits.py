"""The method's numbers, which the pages quote too."""

FOLDS = 5
LEAST_DIALOGUES, LEAST_TURNS, MOST_TURNS = 25, 100, 150_000
MOST_EMOTIONS = MOST_ACTS = 40

# A speaker is a role, such as "customer", if it stands in this share of the dialogues.
ROLE_SHARE, LEAST_DIALOGUES_A_ROLE, MOST_ROLES = 0.1, 10, 12
# How many earlier turns a forecast reads, and what each counts beside the next.
TURNS_READ, FADING = 10, 0.7

CANDIDATES = 20
# A chat model is shown fewer, so that one digit names each.
CANDIDATES_SHOWN, CHARACTERS_SHOWN = 5, 400
LEAST_ANSWERED = 0.5

# The turns that a forecaster keeps, to offer as likely next ones.
MOST_KEPT = 3000
TURNS_AHEAD = 3
MOST_DRAFTS = 10
