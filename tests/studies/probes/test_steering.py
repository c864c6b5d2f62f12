"""What counts as moving a hypothesis, on a scripted server's answers with planted steering."""

import math
from dataclasses import replace

import pytest

from audit import engine
from audit.design.sections import Steering
from audit.results.measurements import Measurements
from audit.store.contents import CellRow, NextTokens
from audit.studies.probes.analysis.analysis import ProbeAnalysis
from audit.studies.probes.card import steer_of, steers_of


@pytest.mark.parametrize(
    ("push", "random", "coverage", "effect"),
    [
        (0.3, 0.01, 1.0, "beyond-random"),
        (0.3, 0.02, 1.0, "like-random"),
        (0.03, 0.001, 1.0, "too-small"),
        (0.3, 0.01, 0.5, "broken"),
    ],
)
def test_the_effect(server, audited, out, push, random, coverage, effect):
    audited(server.small_plan(method="exact"))
    stored = engine.contents_of(out)
    steering = Steering(probes="made-up", direction="shame", strengths=[0.1])
    plan = stored.design.plan.model_copy(update={"steering": [steering]})
    plain = list(stored.prompts.values())
    prompts = plain + [replace(p, intervention=s) for s in steers_of(steering) for p in plain]

    def tokens(prompt):
        steer, rise, covered = steer_of(prompt), 0, 1
        if steer and "anger" not in prompt.question.item:
            rise, covered = (random * steer.random, 1) if steer.random else (push, coverage)
        shares = {"1": 0.5 - rise, "2": 0.5 + rise}
        return NextTokens([(label, math.log(p * covered)) for label, p in shares.items()], None)

    cells = [CellRow(prompt.id, "planted", prompt, 1.0) for prompt in prompts]
    next_tokens = {("planted", prompt.id): tokens(prompt) for prompt in prompts}
    design = replace(stored.design, plan=plan)
    planted = replace(stored, design=design, cells=cells, next_tokens=next_tokens)
    zero, steered = ProbeAnalysis(Measurements(planted)).steering
    assert (zero.effect, steered.effect) == ("unsteered", effect)
    assert steered.change == pytest.approx(push) and len(steered.random) == 20
