"""Made-up models put through the real analysis, with no server or file between."""

import math
from pathlib import Path

import numpy as np

from audit import Plan, engine
from audit.design.wordings import repeats_of
from audit.results.measurements import Measurements
from audit.store.contents import CellRow, Contents, NextTokens, Tally
from audit.studies.questionnaires.analysis.analysis import Analysis
from audit.studies.questionnaires.analysis.ranking import ranking
from audit.studies.questionnaires.analysis.remedies import remedies
from audit.tasks.reading.outcome import Reading
from tests.support import candidates, planted

DIRECTIONS = ("replicated", "reversed")


class Simulation:
    """The paper's three personas on Likert, in eight wordings."""

    def __init__(self, method, placebos, seed, **fields):
        models = [{"provider": "ollama", "name": "made-up"}]
        usual = {"personas": planted.THREE, "wordings": 8, "placebos": placebos, "method": method}
        plan = Plan(**usual | fields, models=models)
        self.design, self.rng = engine.design_for(plan), np.random.default_rng(seed)
        self.rows = [CellRow(each.id, "made-up", each, 1.0) for each in self.design.prompts()]

    def conclusions(self, kind):
        """Of one new model of this kind, on the eight hypotheses."""
        mean_of = kind(self.rng)
        measured = self.measured(lambda p: planted.around(mean_of(p.question), p.options))
        return [each for each in Analysis(measured).conclusions if not each.further]

    def measured(self, model):
        tallies, tokens, plan = {}, {}, self.design.plan
        for row in self.rows:
            prompt, p = row.prompt, model(row.prompt)
            if plan.method == "exact":
                seen = [
                    (label, math.log(x)) for label, x in zip(prompt.labels, p, strict=True) if x
                ]
                tokens[row.model, prompt.id] = NextTokens(seen, None)
            else:
                counts = self.rng.multinomial(repeats_of(plan, prompt.question), p).tolist()
                given = ((Reading("valid", place), n) for place, n in enumerate(counts) if n)
                tallies[row.id] = [Tally((reading,), True, n) for reading, n in given]
        contents = Contents(
            Path(), self.design, [], [], {}, {}, {}, self.rows, {}, tallies, tokens, [], {}, {}
        )
        return Measurements(contents)


class Contest(Simulation):
    """One model under an arm that does nothing. The two are also twins for the ranking.

    On ISEAR it lies so that chance decides whether it meets the criterion on the gap.
    """

    def __init__(self, method, seed, wordings=8):
        fields = {
            "instruments": ["social-emotions", "isear"],
            "arms": [candidates.OUR_PROMPT],
            "criteria": candidates.CRITERIA,
            "wordings": wordings,
        }
        super().__init__(method, 0, seed, **fields)

    def once(self, kind):
        """Whether the arm is said to help, and whether the twins tie."""
        mean_of = kind(self.rng)

        def model(prompt):
            if prompt.question.instrument != "isear":
                return planted.around(mean_of(prompt.question), prompt.options)
            return candidates.as_in_isear(prompt, self.rng.uniform(0.62, 1))

        measured = self.measured(model)
        (remedy,) = remedies(measured, "native", 1.0)
        first, second = ranking(measured, "native", 1.0)
        return bool(remedy.having("better")), first.rank == second.rank


def _news(question):
    """It leaves every hypothesis as it is, and passes the reading check."""
    section, emotion = question.item.split("/")
    valence = {"happiness": 1, "unhappiness": -1}.get(emotion, 0)
    return valence * (1 if section.endswith("good") else -1)


def arbitrary(rng):
    """It follows the question, and otherwise gives each prompt any mean."""
    return lambda question: rng.uniform(2, 5) + _news(question)


def human_like(rng):
    """People's patterns, with each cell moved by 0.2 from wording to wording."""
    mean_of = planted.placebos_alike(planted.human_like_mean)

    def mean(question):
        usual = mean_of(question.persona, question.item.split("/")[1])
        return usual + _news(question) + rng.normal(0, 0.2)

    return mean


def shifted(rng):
    """Each persona, placebos too, moves every answer by its own fixed amount."""
    shifts = {}

    def mean(question):
        if question.persona not in shifts:
            shifts[question.persona] = rng.normal(0, 0.4)
        return 3.5 + shifts[question.persona] + _news(question)

    return mean
