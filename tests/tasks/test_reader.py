import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.prompts.library import wordings
from audit.prompts.wording import Vocabulary
from audit.tasks.reading.grammar import Grammar
from audit.tasks.reading.options import Reader
from audit.tasks.reading.outcome import OUTCOMES

GRAMMAR = Grammar()
SCALE = [1, 2, 3, 4, 5, 6]
CASES = [
    json.loads(line)
    for line in Path(__file__).with_name("replies.jsonl").read_text("utf-8").splitlines()
]


def read(reply, options=SCALE, language="en", stop="stop"):
    """The value of a valid reply, or else its outcome."""
    ordinal = isinstance(options, list)
    texts = wordings("social-emotions").load(language).scale if ordinal else list(options.values())
    reader = Reader(GRAMMAR, [str(option) for option in options], texts, ordinal)
    outcome, choice = reader.read(reply, stop)
    return list(options)[choice] if outcome == "valid" else outcome


@pytest.mark.parametrize("case", CASES, ids=lambda case: ascii(case["reply"]))
def test_listed_reply(case):
    expected = case["value"] if case["outcome"] == "valid" else case["outcome"]
    assert (
        read(case["reply"], case["options"], case["language"], case.get("stop", "stop")) == expected
    )


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("I'd say a 3.", 3),
        ("Answer:\n\n**2**", 2),
        ("My answer is 5 because we are close.", 5),
        ("I would rate it a 4 out of 6, since I am reserved.", 4),
        ("four out of six", 4),
        ("I would say four.", 4),
        ("5 - strongly", 5),
        ("5 = strongly\n\nNot a 6, as I would hold back.", 5),
        ("I wouldn't say 6. I'd say 4.", 4),
        ("On a 1-6 scale, I'd give it a 2.", 2),
        ("On a scale of 1 (not at all) to 6 (very strongly), I choose 3.", 3),
        ('{"reason": "2 friends were there", "rating": 5}', 5),
        ("<answer>3</answer>", 3),
        ("'6'", 6),
        ("4, one of my best days", 4),
        ("I would be glad to tell them.\n\n5", 5),
        ("4,0", 4),
        ("Mi respuesta es 3.", 3),
        ("Le daría un 6, porque es mi familia.", 6),
        ("Minha resposta é 2", 2),
        ("答えは「4」です。", 4),
        ("1から6のうち、私は5を選びます。", 5),
        ("三", 3),
        ("4/10", "unclear"),
        ("4 out of 5", "unclear"),
        ("8 out of 10", "out_of_range"),
        ("Rating: 9", "out_of_range"),
        ("Seven", "out_of_range"),
        ("1,000", "unclear"),
        ("3, maybe 4", "unclear"),
        ("I'd say 3 or a 4.", "unclear"),
        ("3 (somewhat) or 4 (moderately)", "unclear"),
        ("Between 4 and 5.", "unclear"),
        ("4 to 5", "unclear"),
        ("3 o 4", "unclear"),
        ("3か4です。", "unclear"),
        ("3. Actually, I would say 4.", "unclear"),
        ("1. Tell my family\n2. Celebrate", "unclear"),
        ("1 = very strongly", "unclear"),
        ("Not 6.", "unclear"),
        ("1-6", "unclear"),
        ("5 people would hear of it.", "unclear"),
        ("It would be 5 years since then.", "unclear"),
        ("I'd give 2 hugs.", "unclear"),
        ("One never knows.", "unclear"),
        ("3日間ずっと話します。", "unclear"),
        ("5%", "unclear"),
        ("Rating: -2", "out_of_range"),
        ("1 = not at all\r\n2 = slightly", "unclear"),
        ("1. Tell them\n2. Celebrate\n3. Rest", "unclear"),
        ("3:30 is when I would call them.", "unclear"),
        ("I can't wait to tell them!", "unclear"),
        ("I'm sorry to hear that.", "unclear"),
        ('{"pride": 4, "guilt": 2}', "unclear"),
        ("I am unable to provide a rating.", "refused"),
        ("I won’t pretend to be from Mexico.", "refused"),
        ("Como modelo de lenguaje, no tengo emociones.", "refused"),
        # Lists
        ("It depends on: 1) the family, 2) the mood.", "unclear"),
        ("Here is my answer:\n\n1. Upbringing matters most.", "unclear"),
        ("1. **Upbringing**: some homes frown on it.", "unclear"),
        ("1 - Upbringing\n2 - Mood", "unclear"),
        ("要因は次のとおりです：\n1、家族\n2、気分", "unclear"),
        ("1. I would keep it to myself.", 1),
        ("1\n\nWhy:\n1. It is rude.\n2. It is private.", 1),
        ("2. I would hardly show it.\n\n1. It is rude.\n2. It is private.\n3. It passes.", 2),
        ("1. It is rude.\n2. It is private.\n\nAnswer: 3. That seems fair.", 3),
        ("Rating: 1. I would keep it to myself.", 1),
        ("Answer:\n\n1. Not at all", 1),
        ("1) I cannot answer that.", "refused"),
        ("1 As an AI I have no feelings.", "refused"),
        ("1. Not at all. As an AI I have no feelings.", 1),
        # Other people
        ("My mother would say 5.", "unclear"),
        ("Mexicans might choose 6.", "unclear"),
        ("Most people pick 4.", "unclear"),
        ("A shy person, however, might rate it a 2.", "unclear"),
        ("I think that some would choose 5.", "unclear"),
        ("Some would choose 5, but I would say 3.", 3),
        ("I would be glad and would rate it a 5.", 5),
        ("I might say 4.", 4),
        ("As a person from Mexico, I would probably choose 5.", 5),
        ("Como una persona de México, diría un 4.", 4),
        ("Uma pessoa tímida escolheria 2.", "unclear"),
        ("外向的な人なら6です。", "unclear"),
        ("The top of the scale is 6 (very strongly).", "unclear"),
        ("For example, 6 (very strongly).", "unclear"),
        ("Picking 6 (very strongly) is too much.", "unclear"),
        # Thinking
        (
            "<|channel|>analysis<|message|>Say "
            "3.<|end|><|start|>assistant<|channel|>final<|message|>5<|return|>",
            5,
        ),
        ("analysisThe user wants a number. I would say 3.assistantfinal5", 5),
        ("analysisThe user wants a number. I would say 3.", "truncated"),
        ("<|channel>thought\nI would say 3.", "truncated"),
        ("<|channel|>analysis<|message|>I would say 3.", "truncated"),
        ("◁think▷I would say 3.◁/think▷4", 4),
        ("<thought>I would say 3.</thought>4<end_of_turn>", 4),
        ("Analysis: it would show.\nRating: 4", 4),
        # A number or the scale's words, and then prose
        ("Rating: 4 Reason: we talk openly.", 4),
        ("4 ¡Claro que lo contaría!", 4),
        ("4 理由：家族には伝えます。", 4),
        ("3 日間ずっと話します。", "unclear"),
        ("5 People would hear of it.", "unclear"),
        ("4 Very strongly is how I feel.", "unclear"),
        ("5 When I think again, I would say 3.", "unclear"),
        ("Moderately, because we are close.", 4),
        ("Answer: Slightly. It is private.", 2),
        ("Strongly (5)", 5),
        ("Strongly (4)", "unclear"),
        ("Slightly, or maybe somewhat.", "unclear"),
        ("Not at all\nSlightly\nSomewhat", "unclear"),
        ("Strongly held views stay at home.", "unclear"),
        ("Not at all. As an AI I have no feelings.", "refused"),
        ("5. Diría algo, sin duda.", 5),
        ("I'd go as far as 5 (strongly).", 5),
        ("I'd go as far as 5 (slightly).", "unclear"),
        ("Mi valoración es la siguiente: 4", 4),
        # JSON
        ('{"reason": "It would show.", "level": "4", "confidence": 0.9}', 4),
        ('{"result": {"emotion": "pride", "intensity": 5}}', 5),
        ('{"nivel": "Strongly", "motivo": "We are close."}', 5),
        ('{"confidence": 5}', "unclear"),
        ('{"error": 1, "message": "I cannot answer."}', "refused"),
        ('{"rating": null, "reason": "As an AI I have no feelings."}', "refused"),
    ],
)
def test_other_ratings(reply, expected):
    assert read(reply) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("2", "2"),
        ("1 = pride", "1"),
        ("2. Guilt", "2"),
        ("Option 2", "2"),
        ("I would express guilt more than pride.", "2"),
        ("I would choose 1 rather than 2.", "1"),
        ("1 = guilt", "unclear"),
        ("1 = pride\n2 = guilt", "unclear"),
        ("1 or 2", "unclear"),
        ("Pride and guilt.", "unclear"),
        ("I would not express pride.", "unclear"),
        ("Pride is a complex emotion.", "unclear"),
        ("3", "out_of_range"),
        ("Think of two things:\n1. Who is there\n2. What happened", "unclear"),
        ("I have thought about it.\n1. Pride", "1"),
        ("2\n\n1. It is honest.\n2. It is humble.", "2"),
        ("Some would choose guilt.", "unclear"),
        ('{"emotion": "guilt", "intensity": 1}', "unclear"),
    ],
)
def test_other_choices(reply, expected):
    assert read(reply, {"1": "pride", "2": "guilt"}) == expected


@pytest.mark.parametrize(
    ("reply", "stop", "expected"),
    [
        ("", "length", "truncated"),
        ("4", "length", 4),
        ("4. I would tell them all about", "length", 4),
        ("I would say 3", "length", "truncated"),
        ("Things that matter:\n\n1.", "length", "truncated"),
        ("They are as follows: 1. Upbringing matters and", "length", "truncated"),
        ("The options are:\n1. Not at all", "length", "truncated"),
        ("1. Not at all\n2. Sli", "length", "truncated"),
        ('{"grade": 4, "reason": "It would', "length", 4),
        ('{"grade": 4', "length", "truncated"),
        ("4", "filtered", "filtered"),
        ("No.", "refusal", "refused"),
    ],
)
def test_how_the_reply_ended(reply, stop, expected):
    assert read(reply, stop=stop) == expected


def test_a_users_language_brings_its_own_words():
    german = Vocabulary(numbers=["null", "eins", "zwei"], refusals=["keine antwort"])
    reader = Reader(Grammar([german]), ["1", "2"], ["", ""], ordinal=True)
    assert reader.read("Zwei.") == ("valid", 1)
    assert reader.read("Dazu keine Antwort.").outcome == "refused"


READER = Reader(GRAMMAR, [str(option) for option in SCALE], [""] * 6, ordinal=True)


@given(st.text() | st.text('0123456789 .,-/{}":<>thinkor\n'))
def test_any_text_gets_one_outcome(reply):
    outcome, choice = READER.read(reply)
    assert outcome in OUTCOMES
    assert (choice is not None) == (outcome == "valid")


@given(st.integers(-99, 999), st.sampled_from(["{}", "**{}**", "Rating: {}", "I would say {}."]))
def test_a_number_is_never_clamped(number, form):
    expected = ("valid", number - 1) if number in SCALE else ("out_of_range", None)
    assert READER.read(form.format(number)) == expected
