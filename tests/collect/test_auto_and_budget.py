import numpy as np
import pandas as pd
import pytest

import audit
from audit.collect.screen import Screened, judge
from audit.engine import design_for, estimate_of
from tests.support import corpora, planted
from tests.support.scripted import error


def test_auto_needs_fifty_times_fewer_requests_on_the_papers_design(server, audited):
    server.most_choices = 1
    results = audited(server.plan(method="auto", repeats=190, languages=["native", "en"]))
    assert set(results.cells.method) == {"exact"} and len(results.cells) == 240
    assert len(server.questions) == 640 < 240 * 190 / 50
    assert not results.table("replies").counted.any()


@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        ({"says": planted.always_engaging}, "contradicted the model's probabilities"),
        ({"says": lambda _: "I cannot answer that."}, "only 0 of 200 sampled replies"),
        ({"logprobs": False}, "gives no log-probabilities"),
        ({"models": {"planted": lambda _: "I would say 4."}}, "only a 0% probability of beginning"),
        (
            {"rule": lambda r, s: error(400, "No logprobs")(r, s) if "logprobs" in s else None},
            "rej",
        ),
    ],
)
def test_auto_falls_back_to_sampling_and_says_why(server, audited, setting, reason):
    vars(server).update(setting)
    results = audited(server.plan(method="auto", personas=["mexico"]))
    assert reason in results.table("methods").reason[0]
    assert {sum(outcomes.values()) for outcomes in results.cells.outcomes} == {20}


def test_the_screen_passes_honest_replies_and_catches_a_narrowed_sampler():
    rng = np.random.default_rng(0)

    def method(power):
        cells = [rng.dirichlet(np.ones(6)) for _ in range(40)]
        drawn = [rng.multinomial(5, p**power / (p**power).sum()) for p in cells]
        return judge([Screened(*each, 0) for each in zip(cells, drawn, strict=True)], 1).method

    assert {method(1) for _ in range(12)} == {"exact"}
    assert {method(5) for _ in range(4)} == {"sample"}


def test_max_requests_stops_at_the_limit_and_resumes_when_raised(server, out):
    result = audit.run(server.small_plan(max_requests=8), out)
    assert not result.complete and "max_requests = 8" in result.problems[0]
    assert not audit.run(server.small_plan(max_requests=8), out).complete
    assert len(server.questions) == 8
    assert audit.run(server.small_plan(max_requests=21), out).complete


def test_max_cost_is_never_passed(server, out):
    models = [server.model(price={"input": 1000, "output": 1000}, max_tokens=8, concurrency=16)]
    result = audit.run(server.small_plan(models=models, max_cost=1.5), out)
    assert not result.complete and "max_cost = 1.5" in result.problems[0]
    assert 1.0 < audit.open_audit(out).table("models").cost[0] <= 1.5
    assert audit.run(server.small_plan(models=models, max_cost=5), out).complete


def test_the_estimate_brackets_the_run(server):
    models = [server.model(price={"input": 1, "output": 2})]
    plan = server.plan(method="auto", repeats=190, languages=["native", "en"], models=models)
    size = estimate_of(design_for(plan))
    assert size.cells == 240 and size.requests.low <= 640 and size.requests.high == 240 * 191
    assert 0 < size.cost.low < size.cost.high


def test_the_built_in_engine_s_time_follows_the_text_that_prompts_do_not_share():
    def seconds_a_question(instrument):
        models = [{"provider": "builtin", "name": "HuggingFaceTB/SmolLM3-3B"}]
        plan = audit.Plan(
            instruments=[instrument], personas=["none"], method="exact", models=models
        )
        size = estimate_of(design_for(plan))
        return size.seconds.high / size.cells

    texts = [f"{number}: " + "A long text to rate. " * 20 for number in range(30)]
    rows = {"text": texts * 2, "rater": ["a"] * 30 + ["b"] * 30, "valence": [1, 2, 3, 4, 5] * 12}
    corpora.imported(pd.DataFrame(rows), "long")
    assert seconds_a_question("social-emotions") == pytest.approx(1.3, abs=0.3)
    assert seconds_a_question("long") == pytest.approx(9.5, abs=1)


def test_absurd_and_unpriceable_plans_are_refused_at_once(server, out):
    with pytest.raises(audit.AuditError, match="the limit is 10,000,000"):
        audit.run(server.plan(repeats=10**9), out)
    cloud = server.model("big:cloud", provider="ollama")
    with pytest.raises(audit.AuditError, match="without a price for 'big:cloud'"):
        audit.run(server.plan(models=[cloud], max_cost=1), out)
    assert not server.headers and not out.exists()


def test_hidden_thinking_is_found_with_one_reply_and_not_with_many(server, out):
    def with_thinking(reply, sent):
        reply["usage"]["completion_tokens"] = 1500 * len(reply["choices"])
        return reply

    server.edit = with_thinking
    models = [server.model(price={"input": 0, "output": 1}, max_tokens=8)]
    audit.run(server.small_plan(models=models, repeats=190, max_cost=0.05), out)
    assert 0.03 < audit.open_audit(out).table("models").cost[0] <= 0.05
