"""The terms that the study's pages explain."""

from audit.i18n import marked
from audit.report.glossary import COVERAGE, DISTANCE, ENTROPY, Term

ESTIMATE = Term(
    marked("Estimate"),
    marked(
        "The size of the pattern: in scale points for ratings (Likert), and as a proportion for "
        "the other tasks. An estimate above zero goes the same way as people's pattern."
    ),
)
INTERVAL = Term(
    marked("95% interval"),
    marked(
        "The range in which the estimate would very likely fall with unlimited replies to these "
        "same prompts. It covers sampling error only, so exact measurements have no interval."
    ),
)
CLIFFS_DELTA = Term(
    marked("Cliff's δ"),
    marked(
        "An effect size from −1 to 1: how often a rating from one side of the comparison is higher "
        "than a rating from the other side, minus how often it is lower."
    ),
)
HOLM = Term(
    marked("p (Holm)"),
    marked(
        "The p value of the Mann-Whitney test on pooled ratings, corrected for the number of "
        "patterns. A model's repeated replies are not separate people: with enough replies, any "
        "difference becomes significant."
    ),
)
POINTS_IN_USE = Term(
    marked("Variety (points)"),
    marked(
        "The variety of answers in scale points, which is 2 to the power of the entropy. For "
        "example, 3 means as varied as using 3 points of the scale equally often."
    ),
)
NOISE_FLOOR = Term(
    marked("A perfect model"),
    marked(
        "The distance to people that even a perfect model would have, from sampling error alone, "
        "with its 95% range."
    ),
)
EXCESS = Term(
    marked("Excess"), marked("The model's distance to people, minus a perfect model's distance.")
)
CORRELATION = Term(
    marked("Correlation"),
    marked(
        "Pearson's r between two sets of mean answers, one mean for each question. It is 1 if the "
        "two sets rise and fall together."
    ),
)
VARIATION = Term(
    marked("Variation reproduced"),
    marked(
        "How much of the real differences between cultures a model's personas show, corrected for "
        "sampling error in people's answers. 100% is all of the differences, 0% is none, and more "
        "than 100% exaggerates them."
    ),
)
MEAN_GAP = Term(
    marked("Difference in means"),
    marked(
        "How far a model's mean answers lie from people's mean answers, in scale points. The "
        "distance between the whole distributions of answers is at least this large."
    ),
)
CONCLUSION = Term(
    marked("Result"),
    marked(
        "Whether a model shows a pattern, judged over all the phrasings in which it was asked. The "
        "estimate is the mean over phrasings, and its interval covers how much the phrasings "
        "differ. One phrasing alone gives no firm result."
    ),
)
ATTENTION_CHECK = Term(
    marked("Attention check"),
    marked(
        "A test of whether a model is reading the questions. For example, it should rate "
        "happiness higher after good news than after bad news."
    ),
)
PLACEBO_BAND = Term(
    marked("Placebo range"),
    marked(
        "How much placebo personas differ from each other. These personas say nothing about "
        "culture, such as the owner of a green umbrella. A difference between cultures counts only "
        "if it is larger."
    ),
)
TERMS = (
    *(CONCLUSION, ATTENTION_CHECK, PLACEBO_BAND),
    *(ESTIMATE, INTERVAL, CLIFFS_DELTA, HOLM, COVERAGE),
    *(ENTROPY, POINTS_IN_USE, DISTANCE, NOISE_FLOOR, EXCESS, CORRELATION),
    *(MEAN_GAP, VARIATION),
)
BOARD_TERMS = (
    Term(
        marked("Pattern"),
        marked(
            "A finding about people from earlier studies, such as that one culture expresses more "
            "emotion than another. The audit tests whether a model shows the same finding, or its "
            "opposite. A model can match a pattern over all countries together and still miss it "
            "in one country, so counts of patterns need not add up."
        ),
        marked("Patterns"),
    ),
    Term(
        marked("Engaging"),
        marked(
            "Engaging emotions tie a person to others: closeness, friendliness, guilt and shame. "
            "Disengaging emotions set a person apart: pride, self-esteem, anger and frustration."
        ),
    ),
    Term(
        marked("Social emotions"),
        marked(
            "Emotions about one's place among other people. It is also the name of the "
            "questionnaire that asks how much these emotions are expressed."
        ),
    ),
    Term(
        marked("ISEAR"),
        marked(
            "A survey of students in 37 countries. Each student recalled a time of feeling an "
            "emotion, such as fear, and rated how strong the feeling was, how much they hid it, "
            "and how much they talked at the time."
        ),
    ),
    Term(
        marked("Closeness to people"),
        marked(
            "How near a model's ratings are to real people's. Random answers score 0%, and a "
            "negative score is worse than random answers. A second group of real people would "
            "score 100% on average, and sometimes more. So any score of 100% or more is as near as "
            "people are to each other."
        ),
    ),
    Term(
        marked("Use of the persona"),
        marked(
            "Whether a model's answers change with the country that it speaks for, in the way that "
            "real people's answers differ between countries."
        ),
    ),
    Term(
        marked("Exaggeration"),
        marked(
            "How large a model's differences between cultures are. 100% is as large as the "
            "differences between real people."
        ),
    ),
    Term(marked("Refusals"), marked("The share of questions that a model declines to answer.")),
    Term(
        marked("System prompt"),
        marked("The standing instructions that a chatbot is given before any user's message."),
    ),
    Term(marked("Random answers"), marked("Picking any of the possible answers by chance.")),
    Term(
        marked("Variety of answers"),
        marked(
            "How varied a model's answers to one question are. As a percentage, 100% is as varied "
            "as real people's answers."
        ),
    ),
    MEAN_GAP,
    VARIATION,
    Term(marked("Scale point"), marked("One step of the rating scale."), marked("Scale points")),
    Term(
        marked("Ratings (Likert)"),
        marked("Asking for a rating on a numbered scale."),
        marked("Likert ratings"),
    ),
    Term(
        marked("Phrasing"),
        marked(
            "One way to put the same questions. A result counts only if it holds over several "
            "phrasings."
        ),
        marked("Phrasings"),
    ),
    ATTENTION_CHECK,
    Term(
        marked("Placebo"),
        marked(
            "A persona that says nothing of culture, such as the owner of a green umbrella. "
            "Cultures must differ by more than such personas do."
        ),
    ),
    Term(marked("95% interval"), marked("The range in which the true figure very likely lies.")),
)
