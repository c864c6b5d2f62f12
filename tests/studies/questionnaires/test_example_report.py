"""The shipped example's report agrees with itself. One of its two models is invalid."""

import lzma

import pytest

from audit import engine
from audit.files import shipped
from audit.report.blocks import Bullets, Table, Text
from audit.report.outline import chapters_of
from audit.report.pages.board import board_pages
from audit.report.terms import UNKNOWN
from audit.results.cells import Condition
from audit.studies.questionnaires.cultures.similarity import Likeness
from audit.studies.questionnaires.cultures.statements import likeness
from audit.studies.questionnaires.statements import Kind

VALID, INVALID = "SmolLM3-3B", "SmolLM2-1.7B"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    path = tmp_path_factory.mktemp("example") / "example.audit"
    packed = shipped("resources", "examples", "example.audit.xz")
    path.write_bytes(lzma.decompress(packed.read_bytes()))
    return engine.report_of(engine.results_of(path))


@pytest.fixture(scope="module")
def pages(report):
    keys = ("summary", "conclusions", "robustness", "cultures", "similarity", "remedies")
    chapters = {key: chapters_of(report)[key].blocks() for key in (*keys, "ablations")}
    return {key: list(own) for key, own in (*board_pages(report), *chapters.items())}


def words(blocks):
    texts = [block.text for block in blocks if isinstance(block, Text)]
    return " ".join([*texts, *(i for b in blocks if isinstance(b, Bullets) for i in b.items)])


def table(blocks, caption):
    return next(own for own in blocks if isinstance(own, Table) and caption in own.caption)


def rows(blocks, caption):
    return [[entry.text for entry in row] for row in table(blocks, caption).rows]


def test_only_the_paired_comparison_says_whether_the_language_matters(pages):
    for key in ("Recommendation", "remedies", "ablations"):
        assert f"That change makes no clear difference to {VALID}." in words(pages[key])
    assert "unclear). That alone does not show that the" in words(pages["ablations"])
    assert f"for {VALID}, 3 results are not the same" in words(pages["summary"])
    assert "“Limits” has further cautions" in words(pages["Recommendation"])
    assert "changed" not in words(pages["Recommendation"])
    assert Kind.JUDGED_SEPARATELY.forms[0] in words(pages["robustness"])
    assert "not corrected" in " ".join(table(pages["conclusions"], "its own language").notes)


def test_invalid_answers_give_no_result(pages):
    failures = rows(pages["Where each model fails"], "worst failures")
    assert failures[-1][0] == INVALID and "failed the attention check" in failures[-1][1]
    for key in ("Recommendation", "summary"):
        assert f"Mexico and Chile, {VALID} is further from people on ISEAR than" in words(
            pages[key]
        )
    assert f"lie 0.69 ({VALID}) scale points from people's" in words(pages["summary"])
    for key in ("similarity", "cultures"):
        naming = [each for each in words(pages[key]).split(". ") if INVALID in each]
        assert naming and all("failed the attention check" in each for each in naming)
    assert "scale points" not in words(pages["similarity"])
    assert f"{INVALID} has no valid results to compare, because a check failed" in words(
        pages["robustness"]
    )
    assert all(row[0].startswith(VALID) for row in rows(pages["conclusions"], "its own language"))
    assert rows(pages["conclusions"], "compared with this audit")[-1][3:7] == ["Cannot tell"] * 4


@pytest.mark.parametrize(
    ("to_people", "said"),
    [
        ((0.92, 0.8), "more than they resemble people"),
        ((0.5, 0.58), "less than they resemble people"),
        ((0.92, 0.58), "Only some are nearer to people than to the other models: b."),
    ],
)
def test_what_is_said_of_the_models_holds_for_each_of_them(report, to_people, said):
    a, b = (Condition(model, "isear", "likert", "en", 1, "standard") for model in "ab")
    pairs = [Likeness(own, None, 0, far) for own, far in zip((a, b), to_people, strict=True)]
    scope = report.every_study["questionnaires"][1]
    (told,) = likeness(scope, "isear", [Likeness(a, "b", 0, 0.67), *pairs])
    assert said in told.text


def test_the_summary_says_why_page_one_counts_fewer_patterns(pages):
    assert "1 of the 11 patterns tested" in words(pages["Recommendation"])
    counts = ("1 of the 8 patterns", "0 of the 4 additional", "not clearly match people on the one")
    assert all(each in words(pages["summary"]) for each in (*counts, "counts 11 of these 13"))


def test_the_share_of_answers_is_that_of_the_condition_on_page_one(pages):
    changes = rows(pages["remedies"], "own language")
    before = {
        row[0]: float(row[2]) for row in changes if row[1].startswith("Share of usable answers")
    }
    assert before == {VALID: 0.66, INVALID: 0.9}
    # The comparison weighs phrasings equally and page one prompts, and only four have choices.
    for model, share in ((VALID, 0.64), (INVALID, 0.9)):
        assert f"{model} gave a usable answer {share:.0%} of" in words(pages["Recommendation"])


def test_the_grid_explains_no_dash_where_it_draws_none(pages):
    grid = table(pages["Recommendation"], "How each model compares")
    assert all(entry.text != UNKNOWN for row in grid.rows for entry in row)
    assert "dash" not in " ".join([grid.caption, *grid.notes])


def test_a_model_has_no_column_for_a_task_that_it_was_not_given(pages):
    header = table(pages["summary"], "each of people's patterns").header
    assert [entry.text.split()[0] for entry in header[2:]] == [VALID, VALID, INVALID]


def test_forced_choices_without_placebos_are_not_counted_as_a_gain_over_ratings(pages):
    assert rows(pages["conclusions"], "compared with this audit")[1][-1] == "Cannot tell"
    assert "(Ratings (Likert): unclear; Forced choice: matches people)" in words(pages["ablations"])
    assert "No placebo personas were asked in this part of the audit: Forced choice." in words(
        pages["ablations"]
    )
