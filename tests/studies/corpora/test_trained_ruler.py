import pytest

import audit
from audit import engine
from audit.studies.corpora.corpus import CORPORA
from tests.support import corpora
from tests.support.trial import tried

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.mark.parametrize("others", [20, 500])
def test_it_learns_the_domain_and_is_never_scored_on_its_own_texts(
    server, audited, monkeypatch, others
):
    from audit.studies.corpora import training

    def watched(features, counts, unseen):
        assert not {row.tobytes() for row in features} & {row.tobytes() for row in unseen}
        predicted.append(len(unseen))
        return predict(features, counts, unseen)

    predict, predicted = training.predict, []
    monkeypatch.setattr(training, "predict", watched)
    corpora.labelled(40 + others)
    server.says = lambda _: "neutral"

    def plan(**options):
        corpus = {"labelled": {"texts": 40, "encoder": SMALL_ENCODER, **options}}
        return server.plan(instruments=["labelled"], personas=["none"], repeats=1, corpus=corpus)

    assert CORPORA.load("labelled").english
    assert "trained" not in set(audited(plan()).table("corpus_scores").answerer)
    results = audited(plan(trained=True))
    scores = results.table("corpus_scores").query("level == 'all'").set_index("answerer")
    assert scores.jensen_shannon_high["trained"] < scores.jensen_shannon_low["prior"]
    assert sum(predicted) == len(server.questions) == 40
    assert len(predicted) == (5 if others < 500 else 1)
    similarity = results.table("transparency").set_index("emotion").similarity
    assert similarity["joy"] > max(0.05, similarity["fear"])
    audited(plan(trained=True))
    assert sum(predicted) == 40


def test_a_ruler_that_cannot_be_trained_loses_no_reply(server, out):
    corpora.labelled(40)
    server.says = lambda _: "joy"
    corpus = {"labelled": {"trained": True, "encoder": "nobody/nothing"}}
    plan = server.plan(
        instruments=["labelled"], personas=["none"], repeats=1, corpus=corpus, offline=True
    )
    result = audit.run(plan, out)
    assert not result.complete and "is not on this machine" in result.problems[0]
    results = audit.open_audit(out)
    assert not results.complete and results.cells.coverage.min() == 1


def test_the_estimate_counts_the_classifier_and_a_test_run_measures_it(server, out):
    corpora.labelled(40)
    server.says = lambda _: "joy"
    corpus = {"labelled": {"trained": True, "encoder": SMALL_ENCODER}}
    plan = server.plan(instruments=["labelled"], personas=["none"], repeats=1, corpus=corpus)
    assumed = engine.estimate_of(engine.design_for(plan))
    assert 0 < assumed.computing.low < assumed.computing.high < assumed.seconds.high
    _, measured = tried(plan, out, agree=False)
    assert 0 < measured.computing.low == measured.computing.high < measured.seconds.high
    assert "further work on this computer takes" in str(measured) and not out.exists()
