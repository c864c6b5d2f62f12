"""A corpus goes the same way as a questionnaire: plan, server, file, tables and PDF."""

import shutil

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

import audit
from audit.engine import design_for
from audit.studies.corpora.corpus import CORPORA
from tests.support import corpora, planted
from tests.support.corpora import LABELS, number_of


def plan(server, name="rated", **fields):
    models = [server.model(concurrency=16)]
    return server.plan(**{"instruments": [name], "personas": ["none"], "models": models} | fields)


def rows(results, table, **where):
    found = results.table(table)
    return found.loc[np.all([found[key] == value for key, value in where.items()], axis=0)]


def lists_labels(prompt):
    """The main label of each text, and always anger too."""
    return ", ".join({prompt.labels[number_of(prompt) % 4], prompt.labels[0]})


def test_a_planted_bias_is_recovered_and_calibration_removes_it(server, audited, cli, out):
    corpora.rated(spread=0.95)
    server.models["planted"] = lambda p: (
        np.append(corpora.valence_of(number_of(p), 0.95)[1:], 0)
        + np.eye(5)[0] * corpora.valence_of(number_of(p), 0.95)[0]
    )
    results = audited(plan(server, method="exact"))
    assert set(results.cells.item) == {f"{n}/valence" for n in range(200)}
    (valence,) = rows(results, "corpus_emotions", level="all").itertuples()
    assert valence.bias_low < -0.99 < valence.bias_high and valence.agreement > 0.9
    assert results.table("corpora").negative_lean_low[0] > 0.9
    fits = results.table("calibration").set_index("calibration")
    for method in ("bias", "isotonic"):
        assert fits.largest_bias[method] < 0.02 and fits.reduction[method] > 0.8
        assert fits.beats_prior[method] and not fits.beats_prior["none"]
    assert results.table("decisions").verdict.tolist() == ["fail"]
    assert len(results.table("to_people")) == 200

    assert cli("corpus", "export", out, "labels.csv").exit_code == 0
    labels = pd.read_csv("labels.csv")
    assert labels["mean"].mean() - labels.raw_mean.mean() == pytest.approx(1, abs=0.06)
    assert (
        set(labels.labelled_by) == {"model"}
        and "does not end in .csv" in cli("corpus", "export", out, out).stderr
    )


def test_labels_in_two_languages_to_the_pdf(server, audited, out, tmp_path):
    corpora.labelled()
    server.says = lambda p: "Hmm, hard to say." if number_of(p) < 20 else lists_labels(p)
    design = plan(server, "labelled", personas=["mexico"], languages=["en", "native"], repeats=2)
    results = audited(design.model_copy(update={"method": "auto"}))
    assert set(results.table("methods").reason) == {"the answer is a list of labels"}
    cells = results.cells.set_index(["language", "item"])
    for language in ("en", "es"):
        read, unread = (cells.loc[language, f"{n}/labels"] for n in (22, 3))
        assert (read.kind, read.options, read.p) == ("multilabel", LABELS, [1, 0, 1, 0])
        assert read.entropy == 1 and read.wasserstein is None and read.jensen_shannon > 0
        assert unread.p is None and unread.outcomes == {"unclear": 2}
    bias = rows(results, "corpus_emotions", level="all", language="en").set_index("emotion").bias
    assert bias["anger"] == pytest.approx(0.75, abs=0.05) and abs(bias["neutral"]) < 0.05
    decisions = rows(results, "decisions", language="en")
    assert decisions.verdict.tolist() == ["fail", "pass", "pass", "pass"]
    assert set(decisions.texts) == {180} and results.table("corpus_scores").wasserstein.isna().all()
    sent = rows(results, "to_people", language="en")
    assert {int(key) for key in sent.text_id[:20]} == set(range(20))
    assert sent.emotions.iloc[-1] == ["anger"]
    assert ["anger", "joy"] in results.table("replies").answer.tolist()

    expected = results.to_json()
    shutil.rmtree(tmp_path / "home")
    assert audit.open_audit(out).to_json() == expected and audit.run(results.plan, out).complete
    pages = [
        " ".join(p.extract_text().split()) for p in PdfReader(audit.export(out, "a.pdf")).pages
    ]
    assert (
        "can stand in for a rater on fear, joy and neutral. The model misses the criteria on anger"
        in pages[0]
    )
    assert "use planted only for fear, joy and neutral, and keep human raters" in pages[0]
    for words in (
        "more negatively than the raters",
        "Held-out rater",
        "delighted",
        "Isotonic",
        "Inoshita",
    ):
        assert words in " ".join(pages)
    assert "Similarity" not in pages[1] and len(results.changes_since(out)["cells"]) == 360


def test_a_scale_that_reaches_ten_is_sampled_even_after_auto_chose_exact(server, audited):
    corpora.rated(4)
    wide = pd.DataFrame({"text": [f"Text {n}" for n in range(11)], "joy": range(11)})
    corpora.imported(wide, "wide")
    server.models["planted"] = planted.first_option
    audited(plan(server, method="auto", repeats=5))
    cells = audited(plan(server, instruments=["rated", "wide"], method="auto", repeats=5)).cells
    assert set(zip(cells.instrument, cells.method, strict=True)) == {
        ("rated", "exact"),
        ("wide", "sample"),
    }


def test_page_one_answers_for_more_models_than_it_can_name(server, audited, page_one):
    corpora.labelled()
    server.says = lists_labels
    audited(plan(server, "labelled", personas=["none", "mexico", "chile", "japan"], repeats=1))
    told = page_one()
    assert (
        "0 of 4 combinations of model and persona can stand in for a rater on every emotion, and "
        "4 on only some emotions"
    ) in told


@pytest.mark.parametrize("usable", [1, 0.55])
def test_page_one_says_when_good_ratings_are_too_rare_to_spare_a_rater(
    server, audited, page_one, usable
):
    def good(prompt):
        mean = float(corpora.valence_of(number_of(prompt)) @ np.arange(1, 6))
        return usable * planted.around(mean, prompt.options)

    corpora.rated(120)
    server.models["planted"] = good
    audited(plan(server, method="exact"))
    told = page_one()
    assert "can stand in for a rater on valence" in told
    assert ("100% of the texts of rated still need human raters" in told) == (usable < 1)


def test_hugging_the_midpoint_is_named(server, audited, cli, out):
    corpora.rated(60)
    server.says = lambda _: "3"
    audited(plan(server, repeats=1))
    assert "stays close to the midpoint" in " ".join(cli("results", out).stdout.split())


def test_the_list_of_labels_rotates_and_reverses(server):
    corpora.labelled()
    prompts = design_for(plan(server, "labelled", variants=["standard", "reversed"])).prompts()
    lists = {
        (p.question.variant, number_of(p)): p.turns.splitlines()[1].split(", ") for p in prompts
    }
    firsts = pd.Series([lists["standard", n][0] for n in range(200)]).value_counts()
    assert set(firsts.index) == set(LABELS) and firsts.min() > 35
    assert all(lists["reversed", n] == lists["standard", n][::-1] for n in range(200))


def test_more_texts_extend_an_audit_and_fewer_are_refused(server, audited, out):
    corpora.rated()

    def asking(texts):
        return plan(server, method="exact", corpus={"rated": {"texts": texts}})

    audited(asking(5))
    assert "too few usable answers" in PdfReader(audit.export(out, "a.pdf")).pages[0].extract_text()
    assert len(audited(asking(30)).cells) == len(server.questions) == 30
    with pytest.raises(audit.AuditError, match="30 texts of 'rated' are no longer chosen"):
        audit.run(asking(20), out)
    unasked = set(CORPORA.load("rated").texts) - set(CORPORA.load("rated").subset(30, 1).texts)
    assert not any(f"numbered {key}.".encode() in out.read_bytes() for key in unasked)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"method": "exact"}, "cannot measure 'labelled', since the answer is a list"),
        ({"instruments": ["labeled"]}, "did you mean 'labelled'"),
        ({"instruments": ["other"], "corpus": {"other": {}}}, "import it with"),
        ({"instruments": ["isear"], "corpus": {"isear": {}}}, "is a questionnaire"),
        ({"baselines": {"labelled": "isear"}}, "answers come from its own raters"),
        ({"models": [{"provider": "ollama", "name": "m", "constrained": True}]}, "allows only one"),
    ],
)
def test_a_plan_that_cannot_work_is_refused_before_asking(server, out, fields, message):
    corpora.labelled(20)
    base = {"instruments": ["labelled"], "personas": ["none"], "models": [server.model()]}
    with pytest.raises(audit.AuditError, match=message):
        audit.run(audit.Plan(**base | fields), out)
    assert not server.headers and not out.exists()
