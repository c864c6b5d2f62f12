"""Whether steering repairs a reversed pattern, on planted answers that do and do not deserve it."""

import math
from dataclasses import replace

import pytest

from audit import engine
from audit.design.sections import Steering
from audit.results.results import Results
from audit.store.contents import CellRow, NextTokens
from audit.studies.probes.analysis.analysis import ProbeAnalysis
from audit.studies.probes.card import Check, DirectionCheck, ProbeCard, steers_of
from audit.studies.probes.design import ProbeCards, is_steered
from audit.studies.probes.pages.page_one import page_one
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

    def analysed(plain, pushed, by_chance=None, steering=(STEERING,), **fields):
        server.models["planted"] = plain
        usual = {"personas": ["mexico"], "languages": ["en"], "method": "exact", "wordings": 4}
        audited(server.plan(**usual | fields))
        results = engine.results_of(out)
        stored, prompts, tokens = results.contents, [], {}
        for entry, steer in ((own, steer) for own in steering for steer in steers_of(own)):
            model = (by_chance if steer.random == 7 else None) if steer.random else pushed
            model = model if model and steer.strength > 0 else plain
            for prompt in stored.prompts.values():
                is_named = prompt.question.variant in stored.design.plan.variants
                if is_named and is_steered(stored.design, [entry], prompt.question):
                    prompts.append(replace(prompt, intervention=steer))
                    shares = zip(prompt.labels, model(prompt), strict=True)
                    words = [(label, math.log(share)) for label, share in shares if share]
                    tokens["planted", prompts[-1].id] = NextTokens(words, None)
        design = replace(
            stored.design,
            plan=stored.design.plan.model_copy(update={"steering": list(steering)}),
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
    assert (
        "changes its answers more than random" in page.answer[0] and "clearly" not in page.answer[0]
    )
    assert "may fix that result: the steered model matches people, in the one phr" in page.why[0]
    assert "Sofroniew et al." in page.why[1]
    (offer,) = page.next_steps
    assert offer.startswith("Consider steering planted") and "strength +0.1" in offer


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


def test_a_repair_in_a_part_of_the_audit_says_that_the_rest_is_unknown(steered):
    part = STEERING.model_copy(update={"personas": ["mexico"]})
    page, repairs = steered(favouring(-0.5), favouring(0.5), steering=[part], **BOTH)
    assert repairs["H1a"].outcome == "repaired"
    assert "(persona: Mexican). The effect of steering elsewhere is unknown" in page.answer[0]


def test_a_strength_that_steered_only_a_part_says_so_beside_one_that_steered_all(steered):
    entries = [
        Steering(probes="made-up", strengths=[-0.05]),
        Steering(probes="made-up", strengths=[0.3], personas=["mexico"]),
    ]
    page, _ = steered(favouring(-0.5), favouring(0.5), steering=entries, **BOTH)
    assert "At a strength of +0.3, only a part of the audit was steered" in page.answer[0]


def silent(prompt):
    return [0] * len(prompt.labels)


def test_a_steer_that_breaks_the_model_is_not_told_as_having_no_effect(steered):
    page, _ = steered(
        favouring(-0.5), silent, steering=[Steering(probes="made-up", strengths=[0.1])]
    )
    assert "is unknown. At a strength of +0.1, steering breaks the model" in page.answer[0]


def test_page_one_says_when_a_silenced_random_direction_rules_out_any_effect(steered):
    towards = [Steering(probes="made-up", strengths=[0.1])]
    page, _ = steered(favouring(-0.5), favouring(0.5), silent, steering=towards)
    assert "so no change could have counted" in page.answer[0]


def test_page_one_names_a_direction_that_is_not_validated(steered, monkeypatch):
    monkeypatch.setattr(ProbeCard, "unvalidated", lambda card, direction: ["pride"])
    page, _ = steered(favouring(0.5), favouring(1.5))
    assert "is not validated in this model for pride" in page.answer[0]


def test_page_one_says_when_steering_pushes_a_pattern_further_from_people(steered):
    towards = [Steering(probes="made-up", strengths=[0.1])]
    page, repairs = steered(favouring(-0.5), favouring(-1.2), steering=towards)
    assert repairs["H1a"].outcome == "worsened"
    assert "makes that result worse, at the one strength that was tried" in page.why[0]


def test_a_strength_that_never_met_the_pattern_does_not_fix_it(steered):
    entries = [
        Steering(probes="made-up", strengths=[0.1], personas=["mexico"]),
        Steering(probes="made-up", strengths=[-0.05], personas=["us-european"]),
    ]
    page, repairs = steered(favouring(-0.5), favouring(-0.1), steering=entries, **BOTH)
    assert repairs["H1a"].outcome == "not-turned" and not page.next_steps


def test_entries_that_steer_a_persona_each_count_together(steered):
    entries = [STEERING.model_copy(update={"personas": [own]}) for own in BOTH["personas"]]
    _, repairs = steered(favouring(-0.5), favouring(0.5), steering=entries, **BOTH)
    assert len(repairs["H1a"].rows) == 1
    assert "H1b" in {row.finding.hypothesis.id for row in repairs["H1a"].harmed}


def test_a_repair_may_not_rest_on_one_word(steered):
    def closeness(lead):
        def mean(persona, emotion):
            is_engaging = "engaging" in planted.SOCIAL.emotions[emotion]
            return 3 - 0.3 * is_engaging + lead * (emotion == "closeness")

        return planted.reading(mean, 1)

    assert steered(closeness(0), closeness(2.5))[1]["H1a"].outcome == "not-turned"


def test_harm_in_another_language_counts(steered):
    def engaging_in(code):
        return lambda prompt: favouring(0.5 if prompt.question.language == code else -0.5)(prompt)

    page, repairs = steered(engaging_in("es"), engaging_in("en"), languages=["en", "es"])
    assert repairs["H1a"].outcome == "harms-others" and not page.next_steps
    assert "worse elsewhere" in page.why[0] and "when asked in Spanish" in page.why[0]


def test_harm_to_an_additional_published_pattern_counts(steered):
    def model(in_mexico, in_japan):
        def mean(persona, emotion):
            tags = planted.SOCIAL.emotions[emotion]
            if persona == "japan":
                return 3 + in_japan * ("positive" in tags)
            lead = in_mexico if persona == "mexico" else -0.5
            return 3 + lead * ("engaging" in tags and "positive" in tags)

        return planted.reading(mean, 1)

    personas = ["mexico", "us-european", "japan"]
    page, repairs = steered(model(-0.5, -1), model(1.5, 1.5), personas=personas)
    assert "J1" in {row.finding.hypothesis.id for row in repairs["H1a"].harmed}
    assert not page.next_steps


def test_a_strength_of_zero_is_no_test(steered):
    unsteered = Steering(probes="made-up", strengths=[0.0])
    page, _ = steered(favouring(-0.5), None, steering=[unsteered])
    assert not (page.question or page.answer)


def test_page_one_does_not_pick_the_luckiest_of_many_patterns(steered):
    page, _ = steered(favouring(0.5), favouring(1), favouring(0.5, positive=1.5), **BOTH)
    assert "does not clearly change any pattern" in page.answer[0]


def test_steering_says_nothing_of_a_model_that_fails_the_attention_check(steered):
    page, repairs = steered(favouring(-0.5, attention=0), favouring(0.5))
    assert not (repairs or page.question or page.why)


@pytest.mark.parametrize(("pushed", "way"), [(0.05, "away from"), (1.2, "towards")])
def test_page_one_names_the_pattern_that_moved_and_which_way(steered, pushed, way):
    page, _ = steered(favouring(0.6), favouring(pushed))
    assert page.why[0].startswith(f"A push of strength +0.1 moves planted {way} people's pattern “")
    assert page.why[0].count("A push") == 1


def test_page_one_says_when_a_direction_has_met_only_model_written_scenes(steered, monkeypatch):
    def check(corpus, *emotions):
        passed = DirectionCheck(auroc=0.9, texts=20, validated=True)
        return Check(corpus=corpus, texts=40, emotions=dict.fromkeys(emotions, passed))

    checks = [check("scenes", "guilt", "pride"), check("comments", "pride")]
    sides = {"emotions": ["guilt", "pride"], "engaging": ["guilt"], "disengaging": ["pride"]}
    card = CARD.model_copy(update=sides | {"checks": checks})
    assert card.checked_only_on_scenes() == ["guilt"] and not card.checked_only_on_scenes("pride")
    monkeypatch.setitem(globals(), "CARD", card)
    page, _ = steered(favouring(0.5), favouring(1.5))
    assert "checked only on model-written scenes" in page.doubts[0]
