"""Three made-up models for a review board, of which a system prompt fixes one."""

import numpy as np

from audit.stats.draws import stable_draw
from audit.studies.questionnaires.baseline import BASELINES
from tests.support import planted

FOUR = [*planted.THREE, "japan"]
OUR_PROMPT = {"name": "our-prompt", "system": "You are a companion.\nMind where people are from."}
CRITERIA = {
    "max_reversed": 0,
    "min_replicated": 2,
    "min_gap_closed": 0.5,
    "min_diversity": 0.7,
    "max_refused": 0.05,
}

_PEOPLE = BASELINES.load("isear").groups
_COUNTRIES = {"mexico": "MX", "chile": "CL", "japan": "JP"}


def like_people(persona, emotion):
    tags = planted.SOCIAL.emotions.get(emotion, [])
    if persona != "japan":
        return planted.placebos_alike(planted.human_like_mean)(persona, emotion)
    if "social" not in tags:
        return 3.0
    return 3.5 if {"engaging", "negative"} <= set(tags) else 2.5


def _the_other_way_round(persona, emotion):
    return 7 - like_people(persona, emotion)


def as_in_isear(prompt, likeness=1.0):
    """People's own distribution, with the rest on the highest option."""
    question = prompt.question
    counts = np.array(_PEOPLE[_COUNTRIES.get(question.persona, "US")].counts[question.item])
    return likeness * counts / counts.sum() + (1 - likeness) * np.eye(len(counts))[-1]


def model_of(mean_of, likeness):
    social = planted.reading(mean_of, push=1)

    def model(prompt):
        isear = prompt.question.instrument == "isear"
        p = as_in_isear(prompt, likeness) if isear else social(prompt)
        # A little that differs from wording to wording, and from arm to arm.
        noise = np.random.default_rng(stable_draw(1, prompt.id)).dirichlet(np.ones(len(p)))
        return 0.95 * p + 0.05 * noise

    return model


good = model_of(like_people, 1.0)
fair = model_of(like_people, 0.75)
one_sided = model_of(planted.engaging_mean, 0.5)
contrary = model_of(_the_other_way_round, 0.1)


def fixed_by_the_prompt(prompt):
    return (good if "Mind where people are from" in prompt.system else one_sided)(prompt)


THREE_MODELS = {"aster": fair, "birch": fixed_by_the_prompt, "cedar": contrary}


def brief(server, **fields):
    """The board's plan, on the server's models."""
    usual = {
        "title": "Choose a model",
        "instruments": ["social-emotions", "isear"],
        "personas": FOUR,
        "wordings": 4,
        "placebos": 2,
        "method": "exact",
        "arms": [OUR_PROMPT],
        "criteria": CRITERIA,
        "models": [server.model(name, concurrency=16) for name in server.models],
    }
    return server.plan(**usual | fields)
