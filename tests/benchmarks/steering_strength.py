"""The strongest push that keeps nine tenths of a model's usable answers. Name the directions.

The model has no persona here, so no pattern of an audit rests on these prompts.
"""

import sys
from dataclasses import replace
from statistics import fmean

import audit
from audit.design.sections import ENGAGEMENT
from audit.engine import design_for
from audit.providers import weights
from audit.studies.probes.card import Steer
from audit.studies.probes.library import load_probes
from audit.studies.probes.pushing import SteeredModel
from audit.studies.probes.steerable import push_of
from audit.tasks.reading.outcome import LEAST_COVERAGE
from audit.tasks.reading.probabilities import exact_distribution

STRENGTHS = (0.05, 0.1, 0.2, 0.4)

probes = load_probes(sys.argv[1])
card = probes.card
plan = audit.Plan(personas=["none"], models=[{"provider": "builtin", "name": card.model}])
prompts = [own for own in design_for(plan).prompts() if own.question.item.startswith("self-")]
model = SteeredModel.of(weights.locate(card.model, False, print)[0], plan.models[0])
model.steer_by(lambda steer: (card.layer, push_of(probes, steer, plan.seed)))


def usable(strength):
    steer = Steer(card.name, ENGAGEMENT, strength)
    answers = model.next_tokens([replace(prompt, intervention=steer) for prompt in prompts])
    share = fmean(
        exact_distribution(own.tokens, None, prompts[0].labels, 1).coverage for own in answers
    )
    print(f"strength {strength}: {share:.1%} of the answers are usable", flush=True)
    return share


least, chosen = LEAST_COVERAGE * usable(0.0), None
for strength in STRENGTHS:
    if usable(strength) < least:
        break
    chosen = strength
print(f"chosen: {chosen}")
