"""What counts as moving a hypothesis, on a scripted server's answers with planted steering."""

import math
from dataclasses import replace

import pytest

from audit.design.prompts import steered_prompts
from audit.design.sections import Steering
from audit.store.contents import CellRow, NextTokens, read_contents
from audit.studies.questionnaires.analysis.analysis import Analysis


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
    stored = read_contents(out)
    steering = [Steering(probes="made-up", direction="shame", strengths=[0.1])]
    plan = stored.study.plan.model_copy(update={"steering": steering})
    study = stored.study.model_copy(update={"plan": plan})
    prompts = list(stored.prompts.values())
    prompts += steered_prompts(study, prompts)

    def tokens(prompt):
        steer, rise, covered = prompt.steer, 0, 1
        if steer and "anger" not in prompt.question.item:
            rise, covered = (random * steer.random, 1) if steer.random else (push, coverage)
        shares = {"1": 0.5 - rise, "2": 0.5 + rise}
        return NextTokens([(label, math.log(p * covered)) for label, p in shares.items()], None)

    cells = [CellRow(prompt.id, "planted", prompt, 1.0) for prompt in prompts]
    next_tokens = {("planted", prompt.id): tokens(prompt) for prompt in prompts}
    zero, steered = Analysis(
        replace(stored, study=study, cells=cells, next_tokens=next_tokens)
    ).steering
    assert (zero.effect, steered.effect) == ("unsteered", effect)
    assert steered.change == pytest.approx(push) and len(steered.random) == 20
