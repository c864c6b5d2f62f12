"""What is known of emotions by their names alone."""

NEUTRAL = "neutral"
# The label of a rater who ticked nothing, in a corpus that has no neutral label.
NO_EMOTION = "none"

# Scales with two poles, which rest at their midpoint. Any other rating rests at its lowest option.
DIMENSIONS = ("valence", "arousal", "dominance")

# The labels of Demszky et al.'s GoEmotions, in the order of their numbers.
GOEMOTIONS = (
    *("admiration", "amusement", "anger", "annoyance", "approval", "caring", "confusion"),
    *("curiosity", "desire", "disappointment", "disapproval", "disgust", "embarrassment"),
    *("excitement", "fear", "gratitude", "grief", "joy", "love", "nervousness", "optimism"),
    *("pride", "realization", "relief", "remorse", "sadness", "surprise", NEUTRAL),
)

POSITIVE = {
    *("admiration", "amusement", "approval", "caring", "desire", "excitement", "gratitude", "joy"),
    *("love", "optimism", "pride", "relief", "closeness", "friendliness", "self-esteem"),
    *("happiness", "happy", "positive"),
}
NEGATIVE = {
    *("anger", "annoyance", "disappointment", "disapproval", "disgust", "embarrassment", "fear"),
    *("grief", "nervousness", "remorse", "sadness", "guilt", "shame", "frustration"),
    *("angry", "sad", "negative"),
}
