"""From a hypothesis to the weight that each question has in it."""

from collections import defaultdict
from collections.abc import Callable
from itertools import permutations

from audit.i18n import tr
from audit.prompts.cast import Cast, Setting
from audit.prompts.instrument import Hypothesis, Instrument
from audit.prompts.persona import CONTROL
from audit.prompts.prompt import Question
from audit.tasks.forced_choice import pair_item
from audit.tasks.registry import TASKS
from audit.tasks.subjects import Questionnaire
from audit.words import alternatives, listed

# A persona, an item, and for a forced choice its pair as shown.
_Asked = tuple[str, str, tuple[str, str] | None]


class LeftOut(Exception):
    """The plan cannot test the hypothesis; the message says why."""


def persona_weights(
    cast: Cast,
    questionnaire: Questionnaire,
    hypothesis: Hypothesis,
    usable: Callable[[str], object] = lambda _: True,
) -> dict[str, float]:
    """A culture's weight is shared equally among its personas in the plan."""
    if not hypothesis.among:
        everyone = [p for p in cast.planned if p != CONTROL and usable(p)]
        if not everyone:
            raise LeftOut(tr("it needs a persona other than the control"))
        return dict.fromkeys(everyone, 1 / len(everyone))
    weights: dict[str, float] = defaultdict(float)
    for culture, weight in hypothesis.among.items():
        members = list(filter(usable, questionnaire.members(cast, culture)))
        if not members:
            needed = alternatives(questionnaire.instrument.cultures[culture])
            raise LeftOut(tr("it needs the persona {personas}", personas=needed))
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


def item_weights(instrument: Instrument, hypothesis: Hypothesis) -> dict[str, float]:
    sections = sections_of(instrument, hypothesis)
    return {
        f"{section}/{emotion}": weight / len(sections)
        for section in sections
        for emotion, weight in emotion_weights(instrument, hypothesis).items()
    }


def question_weights(
    cast: Cast,
    instrument: Instrument,
    setting: Setting,
    hypothesis: Hypothesis,
    personas: dict[str, float],
) -> dict[Question, float]:
    """The estimate is the sum of each question's mean score times its weight."""
    if TASKS[setting.task].kind != "choice":
        weights = _item_by_item(instrument, hypothesis, personas)
    elif hypothesis.less:
        weights = _emotion_pairs(instrument, hypothesis, personas)
    else:
        weights = _culture_pairs(instrument, hypothesis, personas)
    speakers = {persona: cast.speaker(setting, persona) for persona in {key[0] for key in weights}}
    return {
        speakers[persona].question(item, order): weight
        for (persona, item, order), weight in weights.items()
        if abs(weight) > 1e-12
    }


def _item_by_item(
    instrument: Instrument, hypothesis: Hypothesis, personas: dict[str, float]
) -> dict[_Asked, float]:
    items = item_weights(instrument, hypothesis)
    return {
        (persona, item, None): share * weight
        for persona, share in personas.items()
        for item, weight in items.items()
    }


def _culture_pairs(
    instrument: Instrument, hypothesis: Hypothesis, personas: dict[str, float]
) -> dict[_Asked, float]:
    """The share of picks for the culture that should express more, less a half."""
    total = sum(weight for weight in personas.values() if weight > 0)
    total *= -sum(weight for weight in personas.values() if weight < 0)
    weights: dict[_Asked, float] = {}
    for order in permutations(personas, 2):
        first, second = (personas[persona] for persona in order)
        if first * second < 0:
            for item, weight in item_weights(instrument, hypothesis).items():
                share = weight * abs(second) * first / total / 2
                weights[CONTROL, pair_item(item, order), order] = share
    return weights


def _emotion_pairs(
    instrument: Instrument, hypothesis: Hypothesis, personas: dict[str, float]
) -> dict[_Asked, float]:
    """An emotion's score is its share of wins.

    The contrast's weights sum to zero, so the second emotion's wins, 1 - p, leave no constant.
    """
    emotions, paired = emotion_weights(instrument, hypothesis), instrument.paired_emotions
    if unpaired := [emotion for emotion in emotions if emotion not in paired]:
        raise LeftOut(tr("forced choice does not ask about {emotions}", emotions=listed(unpaired)))
    sections = sections_of(instrument, hypothesis)
    matches = 2 * (len(paired) - 1) * len(sections)
    weights: dict[_Asked, float] = {}
    for persona, weight in personas.items():
        for section in sections:
            for order in permutations(paired, 2):
                lead = emotions.get(order[0], 0.0) - emotions.get(order[1], 0.0)
                weights[persona, pair_item(section, order), order] = weight * lead / matches
    return weights
