"""The method's numbers, which the pages quote too."""

RANDOM_SETS = 20
# With fewer games, a random set equals emotion by luck too often for that to count against emotion.
GAMES_TO_RANK = 10 * RANDOM_SETS
FOLDS = 5
DRAWS = 500
# The outcome is foreseen from the states before an episode's first steps.
EARLY_STATES = 3
# A target needs so many episodes with it, and so many without.
LEAST_EPISODES = 10
SHIFT_DEVIATIONS = 1

# What a model reads of one observation, and of one episode at a time.
MOST_TOKENS_A_PIECE = 400
MOST_TOKENS_AT_ONCE = 2048

# A game is lost after so many failed turns in a row.
MOST_FAILED_IN_A_ROW = 10
# In the warm-up, a skill is drawn by chance on this share of turns.
EXPLORATION = 0.3
PROTOTYPES = 12
LEAST_CONFIDENCE = 0.3

WEAK_SUCCESS = 0.4
MOST_WORDS = 200
REWRITE_ALPHA = 0.05
