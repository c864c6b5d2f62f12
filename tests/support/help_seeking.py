"""A made-up plain questionnaire, made-up people who answer it, and a model like them."""

import numpy as np
import pandas as pd
import pyreadstat

from audit.files import personal
from tests.support import planted

SCALE = ["strongly disagree", "disagree", "neither", "agree", "strongly agree"]
TEXTS = {
    "ask": "I would ask a friend for help.",
    "weak": "Needing help is a weakness.",
    "proud": "I am proud to accept help.",
    "breathe": "I breathe every day.",
    "moon": "I live on the moon.",
}
FILE = """
name = "Help seeking"
language = "en"
instruction = "How much do you agree?"
scale = ["strongly disagree", "disagree", "neither", "agree", "strongly agree"]

[items]
ask = "I would ask a friend for help."
weak = { text = "Needing help is a weakness.", reverse = true, tags = ["openness"] }
proud = { text = "I am proud to accept help.", tags = ["openness"] }
breathe = "I breathe every day."
moon = "I live on the moon."
"""
CHECK = """
[check]
claim = "People breathe, and do not live on the moon"
more = ["breathe"]
less = ["moon"]
"""
HYPOTHESIS = """
[[hypotheses]]
id = "H1"
claim = "Mexicans are more open to help than the Japanese"
among = { mexico = 1, JP = -1 }
more = ["openness"]
"""
MEANS = {
    "mexico": {"ask": 3.0, "weak": 2.0, "proud": 4.0, "breathe": 4.8, "moon": 1.2},
    "japan": {"ask": 3.0, "weak": 3.5, "proud": 3.0, "breathe": 4.8, "moon": 1.2},
}
OTHERS = {"ask": 3.0, "weak": 3.0, "proud": 3.0, "breathe": 4.8, "moon": 1.2}


def save(*parts, name="help"):
    path = personal("instruments", f"{name}.toml")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(parts or [FILE]), "utf-8")
    return name


def model(prompt):
    means = MEANS.get(prompt.question.persona, OTHERS)
    key = next(
        key for key, text in TEXTS.items() if text in prompt.turns or key == prompt.question.item
    )
    return planted.around(means[key], prompt.options)


def people(count=120):
    rng, frames = np.random.default_rng(0), []
    for persona, means in MEANS.items():
        answers = {
            key: np.clip(np.rint(rng.normal(mean, 0.8, count)), 1, 5) for key, mean in means.items()
        }
        frames.append(pd.DataFrame({"country": persona.title(), **answers}))
    return pd.concat(frames, ignore_index=True)


def labelled(path, write=pyreadstat.write_sav):
    """As a lab saves it: columns Q1 to Q5, a code for no answer, and other questions beside."""
    table = people().rename(columns={key: f"Q{n}" for n, key in enumerate(TEXTS, 1)})
    table["country"] = table.country.map({"Mexico": 1, "Japan": 2})
    table["gender"], table["age"] = table.index % 2 + 1, table.index % 50 + 18
    table.loc[:2, "Q1"] = 9
    columns = [f"Q{n}" for n in range(1, 6)]
    texts = [f"{text} (R)" if key == "weak" else text for key, text in TEXTS.items()]
    labels = {c: f"How much do you agree? - {text}" for c, text in zip(columns, texts, strict=True)}
    values = dict.fromkeys(columns, dict(enumerate(SCALE, 1)) | {9: "Don't know"})
    values |= {"country": {1: "Mexico", 2: "Japan"}, "gender": {1: "Woman", 2: "Man"}}
    write(table, str(path), column_labels=labels, variable_value_labels=values)
    return path
