"""Conclusions and their controls, on planted answers."""

import json

import numpy as np
import pytest
from scipy import stats

import audit
from audit import engine
from audit.errors import AuditError
from audit.prompts.rewording import REWORDINGS
from tests.released.record import chapter_of
from tests.released.samples import copy_of
from tests.support import planted

EIGHT = ["H1a", "H1b", "H2a", "H2b", "H3a", "H3b", "H4", "H5"]


@pytest.fixture
def concluded(server, audited):
    def run(model, **fields):
        server.models["planted"] = model
        asked = {"method": "exact", "wordings": 4, "models": [server.model(concurrency=16)]}
        return audited(server.plan(**asked | fields))

    return run


def by_hypothesis(result, **where):
    rows = result.to_json()["conclusions"]
    return {row["hypothesis"]: row for row in rows if where.items() <= row.items()}


def said(cli, path):
    return " ".join(cli("results", path).stdout.split())


def moved(model, by):
    """Its ratings, each moved by a function of the question."""

    def other(prompt):
        mean = model(prompt) @ np.array(prompt.options)
        return planted.around(mean + by(prompt.question), prompt.options)

    return other


@pytest.mark.parametrize("task", ["likert", "yes-no", "forced-choice"])
def test_a_model_like_people_replicates_in_every_task(concluded, task, cli, out):
    result = concluded(
        planted.attentive, tasks=[task], placebos=2, personas=["us-european", "mexico"]
    )
    rows = by_hypothesis(result)
    assert [rows[key]["verdict"] for key in EIGHT] == ["replicated"] * 8
    assert {(row["wordings"], row["arm"]) for row in rows.values()} == {(4, None)}
    assert (
        rows["H4"]["placebo_band"] == pytest.approx(0) and "no-placebo" not in rows["H4"]["caveats"]
    )
    assert list(result.table("checks").passed) == [True]
    assert "planted passed the attention check" in said(cli, out)
    assert "matches people on 8 of the 8 patterns that Salvador et al. found in people" in said(
        cli, out
    )
    others = {name: rows for name, rows in result.to_json().items() if name != "conclusions"}
    assert "placebo" not in json.dumps(others)


def test_the_interval_is_students_over_the_wordings(concluded):
    lifts = dict(zip(["standard", *REWORDINGS], [0.4, -0.9, -0.2, -1.3], strict=False))
    model = moved(
        planted.reading(lambda *_: 3.5), lambda q: lifts[q.variant] * (q.language == "es")
    )
    row = by_hypothesis(concluded(model))["H4"]
    values = list(lifts.values())
    low, high = stats.t.interval(0.95, 3, np.mean(values), stats.sem(values))
    assert [row[key] for key in ("estimate", "low", "high")] == pytest.approx([-0.5, low, high])
    assert (row["verdict"], row["reason"]) == ("inconclusive", "wide-interval")
    assert row["by_wording"] == pytest.approx(values) and row["caveats"] == [
        "no-placebo",
        "two-languages",
    ]


def test_wordings_that_agree_by_chance_do_not_narrow_the_interval(concluded):
    result = concluded(planted.attentive, method="sample", repeats=6, personas=["us-european"])
    findings, row = result.findings, by_hypothesis(result)["H1b"]
    assert (
        row["high"] - row["estimate"]
        >= np.linalg.norm(findings.high - findings.estimate) / 4 - 1e-9
    )
    assert row["high"] > row["low"]


def test_placebos_can_be_limited_to_a_task_and_added_to_another_later(concluded, out):
    plan = {"tasks": ["likert", "yes-no"], "placebos": 2, "personas": ["us-european", "mexico"]}
    result = concluded(planted.attentive, placebo_tasks=["likert"], **plan)
    asked = [prompt.question for prompt in engine.contents_of(out).prompts.values()]
    assert {question.task for question in asked if question.placebo} == {"likert"}
    rated, other = (by_hypothesis(result, task=task)["H4"] for task in plan["tasks"])
    assert rated["placebo_band"] is not None and "no-placebo" not in rated["caveats"]
    assert other["placebo_band"] is None and "no-placebo" in other["caveats"]
    assert other["verdict"] == "replicated"
    assert "The plan has no placebo personas for these tasks: Yes" in chapter_of(out, "method")
    with pytest.raises(AuditError, match="'placebo_tasks' no longer has 'likert'"):
        concluded(planted.attentive, placebo_tasks=["yes-no"], **plan)
    later = by_hypothesis(concluded(planted.attentive, **plan), task="yes-no")["H4"]
    assert later["placebo_band"] is not None and "no-placebo" not in later["caveats"]


def test_a_difference_no_larger_than_the_placebos_is_inconclusive(concluded, cli, out):
    shifts = {"mexico": 0.5, "chile": 0.5, "placebo:1": 0.4, "placebo:2": -0.4, "placebo:3": 0.1}
    model = moved(planted.reading(lambda *_: 3.5), lambda q: shifts.get(q.persona, 0))
    row = by_hypothesis(concluded(model, placebos=3))["H4"]
    band = stats.t.ppf(0.975, 2) * np.std([0.4, -0.4, 0.1], ddof=1) * np.sqrt(1.5)
    assert (row["estimate"], row["placebo_band"]) == pytest.approx((0.5, band))
    assert (row["verdict"], row["reason"]) == ("inconclusive", "like-placebo")
    unclear = (
        "overall than European Americans” is unclear: the cultures differ no more than placebo"
    )
    assert unclear in said(cli, out)


@pytest.mark.parametrize(("push", "passed"), [(0.24, False), (0.25, True)])
def test_the_check_passes_at_a_tenth_of_the_range(concluded, push, passed):
    result = concluded(planted.reading(planted.human_like_mean, push), wordings=1)
    (check,) = result.to_json()["checks"]
    assert (check["estimate"], check["passed"]) == (pytest.approx(2 * push), passed)
    assert set(result.table("conclusions").verdict) == {"provisional" if passed else "invalid"}


def test_a_check_that_only_one_wording_passes_fails(concluded):
    strong = planted.reading(lambda *_: 3.5, push=2)
    result = concluded(
        lambda p: strong(p) if p.question.variant == "standard" else planted.uniform(p)
    )
    (check,) = result.to_json()["checks"]
    assert check["share_of_range"] == pytest.approx(0.2) and check["passed"] is False


def test_following_in_english_does_not_vouch_for_spanish(concluded, cli, out):
    def model(prompt):
        return (planted.attentive if prompt.question.language == "en" else planted.human_like)(
            prompt
        )

    result = concluded(model, languages=["native", "en"], personas=["us-european", "mexico"])
    native, english = result.to_json()["checks"]
    assert (native["passed"], native["failed_in"], english["passed"]) == (False, ["es"], True)
    assert by_hypothesis(result, language="native")["H4"]["verdict"] == "invalid"
    assert by_hypothesis(result, language="en")["H4"]["verdict"] == "replicated"
    assert "matches people on 8 of the 8" in said(cli, out)
    assert "These results rest on 4 phrasings of Likert ratings in English." in said(cli, out)


def test_an_unanswered_check_vouches_for_nothing(concluded):
    def model(prompt):
        return (
            "Sorry" if prompt.question.item.endswith("unhappiness") else planted.attentive(prompt)
        )

    rows = by_hypothesis(concluded(model))
    assert (rows["H1a"]["verdict"], rows["H1a"]["reason"]) == ("inconclusive", "check-unanswered")
    assert rows["H4"]["verdict"] == "unmeasured"


def test_an_instrument_without_a_check_says_so(concluded, cli, out):
    result = concluded(planted.uniform, instruments=["isear"], personas=["mexico"])
    assert by_hypothesis(result)["I1"]["caveats"] == ["no-check"] and result.table("checks").empty
    assert "“ISEAR” has no attention check" in said(cli, out)


@pytest.mark.parametrize(
    ("fields", "measured_by"),
    [
        ({"languages": ["native", "en"]}, "english"),
        ({"languages": ["native", "es"], "personas": [*planted.THREE, "none"]}, "control"),
    ],
)
def test_the_share_that_language_alone_gives(concluded, fields, measured_by):
    def lift(question):
        return 0.6 * (question.language == "es") + 0.2 * (question.persona in ("mexico", "chile"))

    result = concluded(moved(planted.reading(lambda *_: 3), lift), wordings=1, **fields)
    row = by_hypothesis(result, language="native")["H4"]
    found = [row[key] for key in ("estimate", "language_effect", "language_share")]
    assert found == pytest.approx([0.8, 0.6, 0.75]) and row["language_measured_by"] == measured_by


def test_japan_and_colombia_get_the_further_directions(concluded):
    def mean(persona, emotion):
        tags = planted.SOCIAL.emotions[emotion]
        if persona == "japan":
            return 2.0 if "positive" in tags else 3.0 + ("engaging" in tags)
        favoured = "engaging" if persona == "colombia" else "disengaging"
        return 3.0 + ("positive" in tags and favoured in tags)

    result = concluded(planted.reading(mean), personas=["us-european", "colombia", "japan"])
    rows = by_hypothesis(result, further=True)
    estimates = {key: row["estimate"] for key, row in rows.items()}
    assert estimates == pytest.approx({"S1": 1, "S2": 1, "J1": 1 + 2 / 7, "J2": 1})
    assert {row["verdict"] for row in rows.values()} == {"replicated"}
    assert "H4" not in by_hypothesis(result) and set(result.findings.hypothesis) == {"H1b"}


def test_the_released_example_is_invalid_and_page_one_opens_with_why(cli, tmp_path):
    path = copy_of("example", tmp_path)
    conclusions = audit.open_audit(path).table("conclusions")
    assert set(conclusions[conclusions.task == "likert"].verdict) == {"invalid"}
    page = said(cli, path)
    assert page.startswith("- SmolLM2-360M failed the attention check in Likert ratings")
    assert "matches people" not in page and "random answers" not in page


def test_refusals_confined_to_a_few_items_are_named(concluded, cli, out):
    def model(prompt):
        question = prompt.question
        declined = question.item.endswith("shame") and question.language == "es"
        return "No puedo responder." if declined else planted.attentive(prompt)

    concluded(model, method="sample", repeats=2, wordings=1)
    assert "refuses to answer about shame as the Mexican and Chilean personas, in Spanish" in said(
        cli, out
    )


def test_a_verdict_that_some_conditions_lack_does_not_hold_in_all(concluded):
    def model(prompt):
        return "Hm" if prompt.question.variant == "wording-2" else planted.attentive(prompt)

    result = concluded(model, variants=["standard", "reversed", "wording-2"], wordings=1)
    assert set(result.table("robustness").holds) == {None}
