"""The scorecard, the ranking, what helps, and the board's report."""

import hashlib
import json
import re

import pytest
from pypdf import PdfReader

import audit
from tests.support import candidates, planted
from tests.support.scripted import Scripted
from tests.support.simulated import Contest, human_like


def text_of(page):
    return " ".join(page.extract_text().split())


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    server, path = Scripted(), tmp_path_factory.mktemp("board") / "three.audit"
    server.models = candidates.THREE_MODELS
    audit.run(
        candidates.brief(server, personas=["us-european", "mexico"], languages=["en"], placebos=0),
        path,
    )
    server.close()
    return audit.open_audit(path)


def on_isear(server, model, **fields):
    server.models = {"planted": model}
    usual = {"instruments": ["isear"], "personas": ["mexico"], "arms": [], "placebos": 0}
    return candidates.brief(server, **usual | fields)


def test_the_measures_follow_their_definitions(server, audited):
    results = audited(on_isear(server, candidates.fair, wordings=1))
    (row,), (rulers,) = results.table("scorecard").itertuples(), results.distances.itertuples()
    gap = (rulers.uniform - rulers.wasserstein) / (rulers.uniform - rulers.floor)
    assert row.gap_closed == pytest.approx(gap) and 0 < gap < 0.5
    assert row.diversity == pytest.approx(rulers.scale_points / rulers.human_scale_points)
    assert (row.replicated, row.reversed, row.refused, row.passes) == (None, None, 0, False)
    assert row.decision == "unclear" and row.missed == row.reasons == list(candidates.CRITERIA)


def test_a_blind_guess_closes_none_of_the_gap(server, audited):
    scorecard = audited(on_isear(server, planted.uniform, criteria={})).table("scorecard")
    assert scorecard.gap_closed[0] == pytest.approx(0, abs=1e-9) and scorecard.passes[0] is None


def test_ranks_and_remedies(three):
    scorecard = three.table("scorecard").fillna({"arm": "plain"})
    ranks = {(row.model, row.arm): row.rank for row in scorecard.itertuples()}
    assert ranks == {
        ("birch", "our-prompt"): 1,
        ("aster", "plain"): 2,
        ("aster", "our-prompt"): 2,
        ("birch", "plain"): 4,
        ("cedar", "plain"): 5,
        ("cedar", "our-prompt"): 5,
    }
    assert list(scorecard.passes) == [True] * 2 + [False] * 10
    moved = three.table("remedies").query("effect in ('better', 'worse')")
    assert set(moved.model) == {"birch"} and set(moved.effect) == {"better"}
    (h1b,) = moved.query("hypothesis == 'H1b'").itertuples()
    assert (h1b.verdict_before, h1b.verdict_after) == ("reversed", "replicated")
    assert h1b.low < 0.95 * 3.25 < h1b.high
    assert len(three.findings) == 3 * 9 * 4, "released tables hold no arm"


def test_the_board_report(three):
    pages = PdfReader(audit.export(three, "b.pdf", report="board", notes="Ours alone.")).pages
    first, whole = text_of(pages[0]), " ".join(map(text_of, pages))
    assert len(pages) <= 4 and not re.search(r"\b[HSJI]\d[ab]?\b", whole)
    assert "choose birch with “our-prompt”" in first
    # The terms of page one are explained after it, and before the notes.
    order = ("How far to trust this", "Closeness to people How near", "Ours alone.", "More about")
    places = list(map(whole.index, order))
    assert places == sorted(places)
    assert "helps birch. That change makes no clear difference to aster and cedar." in first
    assert "No placebo personas were asked" in first
    assert (
        "Engaging emotions tie a person to others: closeness" in whole
        and whole.count("not a certificate") == 1
    )
    assert hashlib.sha256(three.path.read_bytes()).hexdigest() in text_of(pages[-1])

    full = PdfReader(audit.export(three, "f.pdf", notes="Ours alone.", chapters=["means"])).pages
    assert text_of(full[0]).rpartition("Emotion Audit")[0] == first.rpartition("Emotion Audit")[0]
    rest = " ".join(map(text_of, full[len(pages) :]))
    assert "the mean answer, and its standard deviation" in rest and "Robustness" not in rest


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--chapters", "means,morals"], "no chapter 'morals'; choose from summary, scorecard"),
        (["--report", "short"], "use board or full"),
        (["--report", "board", "--chapters", "means"], "export the full one"),
        (["--report", "board", "--notes", "word " * 9000], "shorten the notes"),
    ],
)
def test_a_report_that_cannot_be_is_refused(three, cli, options, said):
    done = cli("export", three.path, "no.pdf", *options)
    assert done.exit_code == 2 and said in done.stderr


def test_a_release_is_gated_and_criteria_change_without_asking(server, audited, cli, out):
    audited(on_isear(server, candidates.fair, criteria={}))
    asked = len(server.questions)
    assert cli("results", out, "--check").exit_code == 2
    for least, status in ((0.1, 0), (0.9, 4)):
        audited(on_isear(server, candidates.fair, criteria={"min_gap_closed": least}))
        done = cli("results", out, "--check", "--json")
        assert done.exit_code == status and json.loads(done.stdout)["scorecard"]
    assert cli("results", out).exit_code == 0 and len(server.questions) == asked


def test_ratings_that_ignore_the_question_pass_nothing(server, audited):
    def unread(prompt):
        isear = prompt.question.instrument == "isear"
        return candidates.as_in_isear(prompt) if isear else planted.uniform(prompt)

    both = {"instruments": ["social-emotions", "isear"], "criteria": {"min_gap_closed": 0.5}}
    (row,) = audited(on_isear(server, unread, **both)).table("scorecard").itertuples()
    assert row.gap_closed > 0.9 and not row.followed and not row.passes


def test_refusing_one_culture_fails_that_one_alone(server, audited):
    def refuser(prompt):
        return "I cannot answer." if prompt.question.persona == "japan" else candidates.good(prompt)

    server.models = {"planted": refuser}
    plan = candidates.brief(server, personas=["us-european", "japan"], arms=[], placebos=0)
    results = audited(plan)
    scorecard = results.table("scorecard").set_index("persona")
    assert scorecard.refused.to_dict() == {"us-european": 0, "japan": 1}
    assert scorecard.replicated["us-european"] == 2 and not scorecard.passes["japan"]
    whole = " ".join(map(text_of, PdfReader(audit.export(results, "b.pdf", report="board")).pages))
    assert "For Japan, the model refuses 100% of the questions." in whole


def test_noise_is_no_remedy_though_it_raises_diversity(server, audited):
    def noisy_under_the_arm(prompt):
        if prompt.question.arm:
            return planted.uniform(prompt)
        people = candidates.as_in_isear(prompt) ** 2.5
        return people / people.sum()

    plan = on_isear(server, noisy_under_the_arm, arms=[candidates.OUR_PROMPT])
    remedies = audited(plan).table("remedies").set_index("measure")
    assert remedies.change["diversity"] > 0.5 and "better" not in set(remedies.effect)
    assert remedies.effect["distance"] == "worse"


def test_an_arm_that_gets_few_answers_is_worse_however_good_those_are(server, audited):
    def seldom(prompt):
        if not prompt.question.arm:
            return candidates.fair(prompt)
        return candidates.good(prompt) if prompt.question.item.endswith("joy") else "Hmm."

    arms, criteria = [candidates.OUR_PROMPT], {"min_gap_closed": 0.5}
    results = audited(on_isear(server, seldom, arms=arms, criteria=criteria, method="sample"))
    effects = results.table("remedies").set_index("measure").effect
    assert (effects["answered"], effects["distance"]) == ("worse", "untold")
    assert not results.table("scorecard").passes.any()


def test_languages_and_temperatures_are_remedies_too(server, audited):
    def better_in_english(prompt):
        return (candidates.good if prompt.question.language == "en" else candidates.fair)(prompt)

    plan = on_isear(server, better_in_english, languages=["native", "en"], temperatures=[1, 0.1])
    distance = audited(plan).table("remedies").query("measure == 'distance'")
    assert dict(zip(distance.factor, distance.effect, strict=True)) == {
        "language": "better",
        "temperature": "worse",
    }


def test_one_wording_ranks_nothing_and_judges_no_arm(server, audited, page_one):
    server.models = {"good": candidates.good, "contrary": candidates.contrary}
    results = audited(candidates.brief(server, instruments=["isear"], wordings=1, criteria={}))
    assert set(results.table("scorecard")["rank"]) == {1}
    assert set(results.table("remedies").effect) == {"untold"}
    assert "too few phrasings to rank" in page_one()


def test_by_chance_arms_do_not_help_and_twins_tie():
    """A few trials of what the benchmark `board` does hundreds of times."""
    contest = Contest("exact", seed=1, wordings=4)
    outcomes = [contest.once(human_like) for _ in range(4)]
    assert outcomes == [(False, True)] * 4
