"""Baselines from a paper's counts or means, and from weighted surveys."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

import audit
from audit import AuditError
from audit.studies.questionnaires.baseline import BASELINES
from tests.support import help_seeking
from tests.support.countries import ISEAR, reproducing, write_audit
from tests.support.help_seeking import FILE, HYPOTHESIS

MEANS = """Country,Item,Mean,SD,n
Mexico,openness,4.1,0.6,100
,ask,3.5,1.0,100
Japan,Openness,2.9,0.8,50
,I would ask a friend for help.,2.5,1.0,50
"""
COUNTS = "country,item,1,2,3,4,5\nMX,ask,1,2,3,4,5\nJP,ask,5,4,3,2,1\n"


def imported(text, instrument="help", name="paper"):
    Path("table.csv").write_text(text, "utf-8")
    result = audit.import_humans("table.csv", instrument, name, replace=True, source="A paper")
    return BASELINES.load(name), " ".join(result.notes)


def audit_of_help(server, audited, *parts):
    server.models = {"planted": help_seeking.model}
    fields = {"personas": ["mexico", "japan"], "languages": ["en"], "method": "exact"}
    return audited(server.plan(instruments=[help_seeking.save(*parts)], wordings=4, **fields))


@pytest.mark.parametrize("shape", ["wide", "long"])
def test_isears_counts_as_a_table_give_the_shipped_distances(out, shape):
    codes = ["US", "MX", "JP", "PT"]
    table = pd.DataFrame(
        {"Country": ISEAR.groups[code].name, "Item": item, "Answer": option, "Count": count}
        for code in codes
        for item, counts in ISEAR.groups[code].counts.items()
        for option, count in zip(ISEAR.options[item], counts, strict=True)
    )
    if shape == "wide":
        table = table.pivot_table("Count", ["Country", "Item"], "Answer").reset_index()
    baseline, notes = imported(table.to_csv(index=False), "isear")
    assert all(baseline.groups[code].counts == ISEAR.groups[code].counts for code in codes)
    assert "assume the worst case" in notes
    personas = ["united-states", "mexico", "japan", "portugal"]
    shipped = audit.open_audit(write_audit(out, {"m": reproducing(0.5)}, personas=personas))
    ours, theirs = shipped.distances, shipped.attach("paper")
    for column in ("wasserstein", "floor", "uniform", "other_cultures", "human_entropy", "excess"):
        assert list(theirs.distances[column]) == pytest.approx(list(ours[column]))
    assert (theirs.distances.floor_high > ours.floor_high).all()
    exact, bounded = (each.table("human_findings").iloc[0] for each in (shipped, theirs))
    assert bounded.estimate == pytest.approx(exact.estimate) and bounded.low < exact.low
    tests = theirs.table("specificity").query("persona == 'mexico' and against == 'US'")
    assert ISEAR.tests["MX|US"].p < tests.groups_p.iloc[0] < 0.5


def test_means_give_effect_sizes_and_a_gap_but_no_distance(server, audited, page_one):
    results = audit_of_help(server, audited, FILE, HYPOTHESIS)
    baseline, notes = imported(MEANS)
    assert not any(group.counts for group in baseline.groups.values())
    assert "'openness' as the mean of 2 questions, 1 of them reverse-keyed" in notes
    results = results.attach("paper")
    assert results.distances.wasserstein.isna().all() and results.cells.wasserstein.isna().all()
    assert results.table("scorecard").gap_closed.isna().all()
    gaps = results.table("mean_gaps").query("variant == 'standard'").set_index("persona").gap
    assert gaps.to_dict() == pytest.approx({"mexico": (0.1 + 0.5) / 2, "japan": (0.15 + 0.5) / 2})
    effects = results.table("effect_sizes").set_index("item")
    assert effects.d["openness"] == pytest.approx(1.2 / ((99 * 0.36 + 49 * 0.64) / 148) ** 0.5)
    (human,) = results.table("human_findings").itertuples()
    assert (human.estimate, human.high - 1.2) == pytest.approx((1.2, 1.99 * 0.128), rel=0.01)
    assert "Only the means of people's answers to Help seeking are known. For " in page_one()
    assert "difference in means is 0.31" in page_one()
    report = " ".join(
        page.extract_text() for page in PdfReader(audit.export(results, "r.pdf")).pages
    )
    assert "only a lower bound" in " ".join(report.split())
    assert re.search(r"People's mean[ \d.]* 4\.10.*\n\s*People's SD[ \d.]* 0\.60", report)


def test_a_baseline_is_refused_once_its_questionnaire_means_something_else(server, audited):
    help_seeking.save()
    imported(MEANS)
    imported(COUNTS, name="counts")
    turned = FILE.replace(str(help_seeking.SCALE).replace("'", '"'), str(help_seeking.SCALE[::-1]))
    for file, baseline, said in (
        (
            FILE.replace("reverse = true, ", ""),
            "paper",
            "'openness' uses different questions or reverse scoring",
        ),
        (turned, "counts", "use a different scale"),
    ):
        with pytest.raises(AuditError, match=said):
            server.plan(instruments=[help_seeking.save(file)], baselines={"help": baseline})
    reworded = help_seeking.save(FILE.replace('"neither"', '"neutral"'))
    assert server.plan(instruments=[reworded], baselines={"help": "counts"})


def test_page_one_says_how_little_a_table_covers(server, audited, page_one):
    results = audit_of_help(server, audited)
    baseline, _ = imported("country,item,1,2,3,4,5,n\nMX,ask,20,20,20,20,15,95\n")
    results.attach("paper")
    assert "as few as 1 of the 5 questions" in page_one() and "are percentages" not in page_one()
    unasked = (
        "Most rows add up to about 100. If these are percentages, enter numbers of people instead: "
        "the noise floor and the intervals depend on them."
    )
    BASELINES.save(baseline.name, baseline.model_copy(update={"notes": [unasked]}))
    results.attach("paper")
    assert "If they are percentages" in page_one()
    imported("country,item,mean,sd,n\nMX,ask,1.2,0.5,200\nJP,moon,1.2,0.5,200\n")
    results.attach("paper")
    assert "do not clearly differ" not in page_one()
    board = PdfReader(audit.export(results.path, "b.pdf", report="board")).pages
    assert any("lie 1.8 scale points" in page.extract_text() for page in board)


def test_codes_that_may_be_no_countries_are_asked_about():
    help_seeking.save()
    people = help_seeking.people().rename(columns={"country": "state"})
    with pytest.raises(AuditError, match="Which country is 'CA' in the column 'state'"):
        imported(people.replace({"Mexico": "CA", "Japan": "IN"}).to_csv(index=False))


def test_the_gap_in_means_never_passes_the_distance(server, audited):
    results, people = audit_of_help(server, audited), help_seeking.people()
    people.to_csv("rows.csv", index=False)
    distances = results.attach(audit.import_humans("rows.csv", "help", "rows").name).distances
    long = people.melt("country", var_name="item").groupby(["country", "item"]).value
    imported(long.agg(mean="mean", sd="std", n="count").reset_index().to_csv(index=False))
    gaps = results.attach("paper").table("mean_gaps").gap
    assert (
        len(gaps) == len(distances) and (gaps > 0).all() and (gaps <= distances.wasserstein).all()
    )


def test_a_papers_composites_test_the_shipped_hypotheses(server, audited):
    means = {"US": (3.8, 4.2), "Mexico": (4.4, 4.0), "Chile": (4.6, 4.0)}
    rows = [
        f"{country};Positive {kind} emotions;{mean} (1.0);200".replace(".", ",")
        for country, pair in means.items()
        for kind, mean in zip(("engaging", "disengaging"), pair, strict=True)
    ]
    imported("\n".join(["Table 2", "Culture;Measure;M (SD);N", *rows]), "social-emotions")
    found = audited(server.plan(method="exact")).attach("paper").table("human_findings")
    estimates = dict(zip(found.hypothesis, found.estimate, strict=True))
    assert estimates["H2b"] == pytest.approx(0.5 + 0.4) and "H4" not in estimates


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (COUNTS.replace("1,2,3,4,5\nJP", "10.5,2,3,4,5\nJP"), "'10.5' is not a number of people"),
        (COUNTS.replace("MX,ask,1", 'MX,ask,"1,000"'), "'1,000' is not a number of people"),
        (COUNTS.replace("MX,ask,1", "MX,ask,10%"), "without percentages"),
        (COUNTS.replace("JP", "MX"), "this row appears twice"),
        (COUNTS.replace("JP", "Total"), "Which country is 'Total'"),
        (COUNTS.replace("JP,ask", "JP,aks"), "did you mean 'ask'"),
        (COUNTS.replace("JP,ask", "JP,openness"), "counts can be given only for single questions"),
        (
            COUNTS.replace("item,1,2,3,4,5", "item,0,1,2,3,4"),
            "'0' does not fit the scale from 1 to 5",
        ),
        ("country,item,1,2,3,4\nMX,ask,1,2,3,4\n", "no column counts the answer 5"),
        (
            "country,item,1,2,3,4,5,n\nMX,ask,50,50,50,50,50,312\n",
            "add up to 250, but n is 312",
        ),
        (COUNTS.replace("item,1,2", "item,1 (%),2 (%)"), "gives percentages"),
        (COUNTS.replace("item,1,", "item,1 agree,"), "'1 agree' does not fit the scale"),
        (MEANS.replace(",ask", ",Needing help is a weakness. (R)"), "as people answered"),
        ("country,item,M (SE),n\nMX,ask,3 (0.1),50\n", "has no column for SD"),
        ("Item,Mexico M,Mexico SD,Japan M,Japan SD\nask,3,1,2,1\n", "has no column for Country"),
        (MEANS.replace("4.1", "8.2"), "the mean 8.2 is off the scale"),
        (MEANS.replace("0.6", "6"), "standard deviation of 6"),
        (MEANS.replace("4.1", ""), "needs a mean, a standard deviation and an n"),
        (MEANS.replace("0.6", ""), "needs a mean, a standard deviation and an n"),
        ("country,item,mean\nMX,ask,3\n", "has no column for SD and n"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(text, said):
    help_seeking.save()
    with pytest.raises(AuditError, match=re.escape(said)):
        imported(text)
    assert not BASELINES.path("paper").exists()


def test_titles_above_a_header_of_numbers_are_skipped():
    help_seeking.save()
    assert (
        imported(f"Table 3\nAnswers,by country\n{COUNTS}")[0].groups == imported(COUNTS)[0].groups
    )


def test_labels_head_the_counts():
    help_seeking.save()
    header = ",".join(["Country", "Statement", *reversed(help_seeking.SCALE)])
    baseline, _ = imported(f"{header}\nNA,Needing help is a weakness.,90,30,20,10,0\n")
    assert baseline.groups["NA"].counts == {"weak": [0, 10, 20, 30, 90]}


@pytest.mark.parametrize("one_row", ["person", "answer"])
def test_weights_count_as_repeated_people_with_a_smaller_effective_n(server, audited, one_row):
    results, people = audit_of_help(server, audited, FILE, HYPOTHESIS), help_seeking.people()
    times = np.where(people.proud > 3, 3, 1)
    imported(people.loc[people.index.repeat(times)].to_csv(index=False), name="repeated")
    weighted = people.assign(id=people.index, pweight=times * 1000.5)
    if one_row == "answer":
        weighted = weighted.melt(["id", "country", "pweight"], var_name="item", value_name="rating")
    baseline, notes = imported(weighted.to_csv(index=False), name="weighted")
    own = times[people.country == "Japan"]
    assert (baseline.format, baseline.groups["JP"].n) == (3, 120)
    assert baseline.groups["JP"].effective_n == pytest.approx(
        own.sum() ** 2 / (own**2).sum(), abs=0.001
    )
    assert "have an effective sample size of" in notes and "weights from 'pweight'" in notes
    repeated, weighted = results.attach("repeated"), results.attach("weighted")
    assert list(weighted.distances.wasserstein) == pytest.approx(
        list(repeated.distances.wasserstein)
    )
    assert (weighted.distances.floor > repeated.distances.floor).all()
    wide, narrow = (each.table("human_findings").iloc[0] for each in (weighted, repeated))
    assert wide.estimate == pytest.approx(narrow.estimate) and wide.low < narrow.low
    assert len(weighted.table("specificity")) == 8


def test_a_bodys_weight_is_no_survey_weight_and_a_bad_one_is_refused():
    help_seeking.save()
    people = help_seeking.people()
    bodies = people.assign(weight=60 + people.index % 30, height=170)
    assert not imported(bodies.to_csv(index=False))[0].groups["JP"].weighted
    weights = np.where(people.index < 3, np.nan, 0.5 + people.index % 2)
    baseline, notes = imported(people.assign(weight=weights).to_csv(index=False))
    assert (
        baseline.groups["MX"].n == 117 and "3 rows whose survey weights are empty or zero" in notes
    )
    people.assign(w=people.index - 1).to_csv("bad.csv", index=False)
    Path("m.toml").write_text('group = "country"\nweight = "w"\n[items]\nask = "ask"\n')
    with pytest.raises(AuditError, match="holds '-1', which cannot be a weight"):
        audit.import_humans("bad.csv", "help", "bad", "m.toml")


def test_a_country_without_weights_stops_the_import():
    help_seeking.save()
    people = help_seeking.people()
    weights = np.where(people.country == "Japan", np.nan, 0.5 + people.index % 2)
    with pytest.raises(audit.AuditError, match="Nobody from Japan has a weight"):
        imported(people.assign(pweight=weights).to_csv(index=False))


def test_an_item_that_one_person_of_a_group_answered_is_not_kept():
    help_seeking.save()
    people = help_seeking.people()
    people.loc[1:119, "weak"] = np.nan
    baseline, notes = imported(people.to_csv(index=False))
    assert "weak" not in baseline.groups["MX"].counts and "weak" in baseline.groups["JP"].counts
    assert "1 question, only for the group that gave it fewer than 2 answers" in notes
