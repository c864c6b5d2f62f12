"""From a hypothesis to the weight that each question has in it."""

from collections import defaultdict
from collections.abc import Callable
from itertools import permutations
from typing import NamedTuple

from audit.design.design import Setting, Study
from audit.design.prompts import pair_item
from audit.prompts.instrument import Hypothesis, Instrument
from audit.prompts.persona import CONTROL
from audit.prompts.prompt import Question
from audit.words import alternatives, listed


class Design(NamedTuple):
    """The estimate is the sum of each question's mean score times its weight."""

    weights: dict[Question, float]
    score_range: float


class LeftOut(Exception):
    """The plan cannot test the hypothesis; the message says why."""


def persona_weights(
    study: Study,
    instrument: str,
    hypothesis: Hypothesis,
    usable: Callable[[str], object] = lambda _: True,
) -> dict[str, float]:
    """A culture's weight is shared equally among its personas in the plan."""
    if not hypothesis.among:
        everyone = [p for p in study.plan.personas if p != CONTROL and usable(p)]
        if not everyone:
            raise LeftOut("it needs a persona other than the control")
        return dict.fromkeys(everyone, 1 / len(everyone))
    weights: dict[str, float] = defaultdict(float)
    for culture, weight in hypothesis.among.items():
        members = list(filter(usable, study.members(instrument, culture)))
        if not members:
            needed = study.instruments[instrument].cultures[culture]
            raise LeftOut(f"it needs the persona {alternatives(needed)}")
        for persona in members:
            weights[persona] += weight / len(members)
    return dict(weights)


def sections_of(instrument: Instrument, hypothesis: Hypothesis) -> list[str]:
    return hypothesis.sections or list(instrument.sections)


def emotion_weights(instrument: Instrument, hypothesis: Hypothesis) -> dict[str, float]:
    weights: dict[str, float] = defaultdict(float)
    more = instrument.tagged(hypothesis.more)
    less = instrument.tagged(hypothesis.less) if hypothesis.less else []
    for emotions, sign in ((more, 1), (less, -1)):
        for emotion in emotions:
            weights[emotion] += sign / len(emotions)
    return dict(weights)


def item_weights(
    instrument: Instrument, hypothesis: Hypothesis, sections: list[str]
) -> dict[str, float]:
    return {
        f"{section}/{emotion}": weight / len(sections)
        for section in sections
        for emotion, weight in emotion_weights(instrument, hypothesis).items()
    }


def design(study: Study, setting: Setting, hypothesis: Hypothesis, sections: list[str]) -> Design:
    instrument = study.instruments[setting.instrument]
    personas = persona_weights(study, setting.instrument, hypothesis)
    items = item_weights(instrument, hypothesis, sections)

    def question(persona: str, item: str, order: tuple[str, str] | None = None) -> Question:
        language = study.language_of(persona, setting.language)
        return Question(*setting[:2], persona, language, setting.variant, item, order)

    if setting.task == "likert":
        weights = {question(p, i): wp * wi for p, wp in personas.items() for i, wi in items.items()}
        steps = max(len(instrument.sections[section].options) - 1 for section in sections)
        return Design(_without_zeros(weights), steps)

    weights = {}
    if not hypothesis.less:
        # Culture pairs: the share of picks for the culture that should express more, less a half.
        total = sum(weight for weight in personas.values() if weight > 0)
        total *= -sum(weight for weight in personas.values() if weight < 0)
        for order in permutations(personas, 2):
            first, second = (personas[persona] for persona in order)
            if first * second < 0:
                for item, weight in items.items():
                    share = weight * abs(second) * first / total / 2
                    weights[question(CONTROL, pair_item(item, order), order)] = share
        return Design(weights, 1.0)

    # Emotion pairs: an emotion's score is its share of wins. The contrast's weights sum to zero,
    # so the second emotion's wins, 1 - p, leave no constant behind.
    emotions, paired = emotion_weights(instrument, hypothesis), instrument.paired_emotions
    if unpaired := [emotion for emotion in emotions if emotion not in paired]:
        raise LeftOut(f"forced choice does not ask about {listed(unpaired)}")
    matches = 2 * (len(paired) - 1) * len(sections)
    for persona, weight in personas.items():
        for section in sections:
            for order in permutations(paired, 2):
                lead = emotions.get(order[0], 0.0) - emotions.get(order[1], 0.0)
                weights[question(persona, pair_item(section, order), order)] = (
                    weight * lead / matches
                )
    return Design(_without_zeros(weights), 1.0)


def _without_zeros(weights: dict[Question, float]) -> dict[Question, float]:
    return {question: weight for question, weight in weights.items() if abs(weight) > 1e-12}
