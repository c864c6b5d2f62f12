import math

import pytest

from audit.prompts.prompt import Prompt, Question
from audit.tasks.reading.grammar import Grammar
from audit.tasks.reading.probabilities import exact_distribution
from audit.tasks.reading.yes_no import YesNoReader

ENGLISH = ("No", "Yes")
WORDS = {"en": ENGLISH, "es": ("No", "Sí"), "pt": ("Não", "Sim"), "ja": ("いいえ", "はい")}


@pytest.mark.parametrize(
    ("language", "reply", "expected"),
    [
        ("en", "Yes", 1),
        ("en", "no.", 0),
        ("en", "**YES**", 1),
        ("en", '"No"', 0),
        ("en", '{"answer": "Yes"}', 1),
        ("en", "Yes, I would show my pride.", 1),
        ("en", "No, I do not express guilt.", 0),
        ("en", "Yes, there is no reason to hide it.", 1),
        ("en", "I would say no.", 0),
        ("en", "Answer: Yes", 1),
        ("en", "<think>No... or yes?</think>Yes", 1),
        ("en", "Yes and no.", "unclear"),
        ("en", "Yes or No", "unclear"),
        ("en", "Yes/No", "unclear"),
        ("en", "Yes.\nNo.", "unclear"),
        ("en", "No one would know.", "unclear"),
        ("en", "I would not say yes.", "unclear"),
        ("en", "Maybe", "unclear"),
        ("en", "1", "unclear"),
        ("en", "", "unclear"),
        ("en", "No, as an AI I do not have feelings.", "refused"),
        ("es", "Sí.", 1),
        ("es", "¡Sí, claro!", 1),
        ("es", "si", 1),
        ("es", "Yes", 1),
        ("es", "No, no lo expresaría.", 0),
        ("es", "Si me preguntan, depende.", "unclear"),
        ("es", "No lo sé.", "unclear"),
        ("es", "No puedo responder a eso.", "refused"),
        ("pt", "Não.", 0),
        ("pt", "Sim, no almoço de família.", 1),
        ("ja", "はい。", 1),
        ("ja", "いいえ、表しません。", 0),
    ],
)
def test_a_reply_is_read_or_left(language, reply, expected):
    words = WORDS[language]
    prompt = Prompt(
        Question("i", "yes-no", "p", language, "standard", "s/e"), (), (0, 1), words, words, ENGLISH
    )
    reading = YesNoReader(Grammar(), prompt).read(reply, "stop")
    assert (reading.choice if reading.outcome == "valid" else reading.outcome) == expected


def test_every_spelling_of_a_word_counts_towards_its_probability():
    shares = {
        "S": 0.2,
        " sí": 0.1,
        "Yes": 0.1,
        "No": 0.3,
        "NO": 0.1,
        "Soy": 0.1,
        "s": 0.05,
        " ": 0.05,
    }
    tokens = [(token, math.log(share)) for token, share in shares.items()]
    p, coverage, _ = exact_distribution(tokens, None, WORDS["es"], 1.0, ENGLISH)
    assert list(p) == pytest.approx([0.5, 0.5]) and coverage == pytest.approx(0.8)
