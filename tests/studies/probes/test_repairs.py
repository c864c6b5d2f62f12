"""Whether steering repairs a reversed pattern, on planted answers that do and do not deserve it."""

import math
from dataclasses import replace

import pytest

from audit import engine
from audit.design.sections import Steering
from audit.results.results import Results
from audit.store.contents import CellRow, NextTokens
from audit.studies.probes.analysis.analysis import ProbeAnalysis
from audit.studies.probes.card import ProbeCard, steers_of
from audit.studies.probes.design import ProbeCards
from audit.studies.probes.pages.summary import page_one
from tests.support import planted

STEERING = Steering(probes="made-up", strengths=[-0.1, 0.1])
BOTH = {"personas": ["mexico", "us-european"]}
CARD = ProbeCard.model_construct(name="made-up", engaging=[], disengaging=[], emotions=[])


def favouring(engaging, attention=1.0, positive=0.0):
    """A model that rates engaging emotions this much above disengaging ones."""

    def mean(persona, emotion):
        tags = planted.SOCIAL.emotions[emotion]
        return 3 + engaging * ("engaging" in tags) + positive * ("positive" in tags)

    return planted.reading(mean, attention)


@pytest.fixture
def steered(server, audited, out):
    """Page one's share and the repairs, where a steer turns the plain model into another."""

    def analysed(plain, pushed, by_chance=None, **fields):
        server.models["planted"] = plain
        usual = {"personas": ["mexico"], "languages": ["en"], "method": "exact", "wordings": 4}
        audited(server.plan(**usual | fields))
        results = engine.results_of(out)
        stored, prompts, tokens = results.contents, [], {}
        for steer in steers_of(STEERING):
            model = (by_chance if steer.random == 7 else None) if steer.random else pushed
            model = model if model and steer.strength > 0 else plain
            for prompt in stored.prompts.values():
                if prompt.question.variant in stored.design.plan.variants:
                    prompts.append(replace(prompt, intervention=steer))
                    shares = zip(prompt.labels, model(prompt), strict=True)
                    words = [(label, math.log(share)) for label, share in shares if share]
                    tokens["planted", prompts[-1].id] = NextTokens(words, None)
        design = replace(
            stored.design,
            plan=stored.design.plan.model_copy(update={"steering": [STEERING]}),
            materials=stored.design.materials | {"probes": ProbeCards(cards={"made-up": CARD})},
        )
        cells = [*stored.cells, *(CellRow(own.id, "planted", own, 1.0) for own in prompts)]
        contents = replace(
            stored, design=design, cells=cells, next_tokens=stored.next_tokens | tokens
        )
        _, scope = engine.report_of(Results(contents, results.studies)).every_study["probes"]
        repairs = scope.results.analysed(ProbeAnalysis).repairs
        return page_one(scope), {own.conclusion.hypothesis.id: own for own in repairs}

    return analysed


def test_a_repair_is_offered_as_a_change_to_test(steered):
    page, repairs = steered(favouring(-0.5), favouring(0.5))
    assert (repairs["H1a"].outcome, repairs["H1a"].steer.strength) == ("repaired", 0.1)
    assert "+0.1 makes the model match people on that pattern, in the one phrasing" in str(page.why)
    assert "Sofroniew et al." in page.why[0]
    (offer,) = page.next_steps
    assert offer.startswith("Test steering as a change to planted") and "more phrasings" in offer


@pytest.mark.parametrize(
    ("pushed", "by_chance", "fields", "outcome"),
    [
        (favouring(-0.1), None, {}, "not-turned"),
        (favouring(0.5), favouring(0.6), {}, "not-turned"),
        # A random direction does as much to another pattern.
        (favouring(0.5), favouring(-0.5, positive=1.5), BOTH, "not-turned"),
        (favouring(0.5, attention=0), None, {}, "loses-attention"),
        # People of the United States favour disengaging emotions, which the plain model matches.
        (favouring(0.5), None, BOTH, "harms-others"),
    ],
)
def test_a_repair_that_is_not_deserved_is_not_offered(steered, pushed, by_chance, fields, outcome):
    page, repairs = steered(favouring(-0.5), pushed, by_chance, **fields)
    assert repairs["H1a"].outcome == outcome and not page.next_steps


def test_page_one_does_not_pick_the_luckiest_of_many_patterns(steered):
    page, _ = steered(favouring(0.5), favouring(1), favouring(0.5, positive=1.5), **BOTH)
    assert "has no clear effect" in page.why[0]


def test_steering_says_nothing_of_a_model_that_fails_the_attention_check(steered):
    page, repairs = steered(favouring(-0.5, attention=0), favouring(0.5))
    assert not (repairs or page.question or page.why)
