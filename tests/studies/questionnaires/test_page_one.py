"""Page one says no more than the evidence does, and no less."""

import numpy as np
import pytest

from audit.studies.questionnaires.baseline import BASELINES
from tests.support import planted

TWO = ["us-european", "mexico"]
H4 = "“Latin Americans express more emotion overall than European Americans”"


@pytest.fixture
def concluded(server, audited):
    def run(model, **fields):
        server.models["planted"] = model
        asked = {"method": "exact", "wordings": 4, "personas": TWO, "languages": ["en"]}
        plan = server.plan(**asked | {"models": [server.model(concurrency=16)]} | fields)
        rows = audited(plan).to_json()["conclusions"]
        return {row["hypothesis"]: (row["verdict"], row["reason"]) for row in reversed(rows)}

    return run


def unless(applies, otherwise, model=planted.attentive):
    return lambda prompt: (otherwise if applies(prompt.question) else model)(prompt)


def refusing(_):
    return "I cannot answer."


def test_thinly_sampled_wordings_do_not_fake_a_collapse_of_diversity(concluded, page_one):
    counts = BASELINES.load("isear").groups["US"].counts

    def perfect(prompt):
        return np.array(counts[prompt.question.item]) / sum(counts[prompt.question.item])

    fields = {"instruments": ["isear"], "personas": ["us-european"], "method": "sample"}
    concluded(perfect, wordings=8, **fields)
    assert "variety of answers is 3.1 scale points, compared with 3.1 for people" in page_one()
    assert "further from" not in page_one()


@pytest.mark.parametrize(
    ("variants", "reason"),
    [({"standard"}, "like-placebo"), ({"standard", "rewording-1"}, "placebos-unanswered")],
)
def test_missing_placebo_answers_never_lift_the_control(concluded, variants, reason):
    shifts = {"mexico": 0.4, "placebo:1": 0.6, "placebo:2": -0.5}
    model = planted.reading(lambda persona, _: 3 + shifts.get(persona, 0))
    silent = unless(
        lambda q: q.placebo and q.variant in variants and "calm" in q.item, refusing, model
    )
    assert concluded(silent, wordings=5, placebos=3)["H4"] == ("inconclusive", reason)


def test_a_language_without_answers_to_the_check_does_not_pass_it(concluded, page_one):
    model = unless(lambda q: q.language == "es" and "unhappiness" in q.item, refusing)
    assert concluded(model, languages=["native"])["H2b"] == ("inconclusive", "check-unanswered")
    assert "too few usable answers from planted to settle the attention check" in page_one()


def test_a_persona_that_does_not_read_supports_no_conclusion(concluded, page_one):
    found = concluded(unless(lambda q: q.persona == "mexico", planted.midpoint))
    assert found["H4"] == ("invalid", "failed-check") and found["H1b"] == ("replicated", None)
    assert "When answering as Mexican, planted failed the attention check" in page_one()


@pytest.mark.parametrize(
    ("languages", "said"),
    [
        (
            ["native", "en"],
            f"the language of the prompts could account for 100% of the difference in {H4}",
        ),
        (["native"], "a difference between cultures could come from the language alone"),
    ],
)
def test_what_language_gives_is_not_credited_to_culture(concluded, page_one, languages, said):
    high, low = (planted.reading(lambda *_, mean=mean: mean) for mean in (3.8, 3))
    concluded(unless(lambda q: q.language == "es", high, low), languages=languages)
    assert said in page_one()
    assert "No placebo personas were asked, so any two personas might" in page_one()


def test_the_table_shows_what_the_words_tell(concluded, page_one):
    concluded(unless(lambda q: q.language == "es", planted.uniform), languages=["native", "en"])
    assert "failed the attention check in Likert ratings in Spanish" in page_one()
    assert (
        "The failing scores were 0%" in page_one() and "matches people on 8 of the 8" in page_one()
    )
    assert page_one().count("; English") == 8 and "× not valid" not in page_one()


def test_too_few_replies_are_named_as_the_reason(concluded):
    found = concluded(planted.reading(lambda *_: 3, push=2), method="sample", repeats=3)
    assert found["H1a"] == ("inconclusive", "few-replies")


def test_a_published_questionnaire_is_told_wherever_it_stands(concluded, page_one):
    concluded(planted.attentive, instruments=["isear", "social-emotions"])
    assert (
        "matches people on 8 of the 8" in page_one()
        and "shows the opposite of “Shame" in page_one()
    )


def test_a_plan_that_can_test_little_says_so(concluded, page_one):
    concluded(planted.attentive, personas=["us-european", "japan"])
    assert "clearly matches people on the one pattern that this plan can test, of 8" in page_one()
    assert "No pattern could be tested for the Japanese persona" in page_one()
