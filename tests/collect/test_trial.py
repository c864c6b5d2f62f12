"""A few requests measure a run before it is agreed to."""

import pytest
from typer.testing import CliRunner

import audit
from app.cli.commands import commands
from audit.collect import Consent
from audit.collect.trial_run import Timed, Work, seconds_for
from tests.support import planted
from tests.support.scripted import error
from tests.support.trial import tried


@pytest.mark.parametrize(("most_choices", "requests"), [(1, 420), (128, 21)])
def test_it_measures_requests_tokens_and_cost_and_is_recorded(server, out, most_choices, requests):
    server.most_choices, server.logprobs = most_choices, False
    model = server.model(price={"input": 1, "output": 2})
    result, estimate = tried(
        server.small_plan(repeats=20, method="auto", models=[model]), out, True
    )
    assert result.complete and estimate.requests == (requests, requests)
    assert estimate.cost.low == pytest.approx((100 * requests + 2 * 420) / 1e6, rel=0.05)
    results = audit.open_audit(out)
    assert set(results.cells.n) == {20} and results.table("models").requests[0] > requests


def test_probabilities_that_seem_to_do_are_assumed_and_the_other_case_is_told(server, out):
    result, estimate = tried(server.small_plan(repeats=190, method="auto"), out, False)
    assert estimate.requests.low < 100 and "lower figures apply if a check finds" in str(estimate)
    assert estimate.tokens.high > estimate.tokens.low
    assert not result.complete and not out.exists()


def test_a_model_that_cannot_be_asked_fails_the_trial_and_leaves_no_file(server, out):
    server.rule = error(401)
    with pytest.raises(audit.AuditError, match="needs a key"):
        tried(server.small_plan(), out, True)
    assert not out.exists()


def test_the_command_asks_and_a_dry_run_only_tells(server, plan_file, cli, out):
    arguments = ["run", str(plan_file(server.small_plan())), "--out", str(out), "--trial"]
    assert "comes from a test run" in cli(*arguments, "--dry-run").stdout and not out.exists()
    assert CliRunner().invoke(commands, arguments, input="n\n").exit_code == 3 and not out.exists()
    assert CliRunner().invoke(commands, arguments, input="y\n").exit_code == 0
    assert audit.open_audit(out).complete


def test_time_is_shared_out_between_requests_replies_and_fresh_text():
    works = [Work(1, 1, 500), Work(1, 24, 0), Work(1, 6, 40), Work(1, 1, 10)]
    timed = [Timed(w, 0.1 * w.requests + 0.02 * w.replies + 0.001 * w.fresh) for w in works]
    assert seconds_for(Work(100, 1000, 5000), timed) == pytest.approx(10 + 20 + 5)


def test_an_estimate_names_a_model_that_it_leaves_out(server, out):
    refusal = error(401)
    server.rule = lambda request, sent: refusal(request, sent) if sent["model"] == "dear" else None
    server.models["dear"] = server.models["planted"]
    _, estimate = tried(
        server.small_plan(models=[server.model(), server.model("dear")]), out, False
    )
    assert "This estimate leaves out 'dear', whose test run failed." in str(estimate)


@pytest.fixture
def opens_with_prose(server):
    server.models["planted"], server.most_choices = planted.opening_with_prose, 1
    server.latency = 0.05
    model = server.model(concurrency=1)
    return server.small_plan(repeats=5000, method="adaptive", models=[model])


def test_a_model_that_opens_with_prose_is_timed_both_ways(opens_with_prose, server, out):
    result, estimate = tried(opens_with_prose, out, Consent.READ_PROBABILITIES)
    assert estimate.shortcut.otherwise > 1000 * estimate.shortcut.seconds > 0
    assert "planted begins 70% of its replies with an answer" in str(estimate)
    cells = audit.open_audit(out).cells
    assert result.complete and set(cells.method) == {"exact"}
    assert cells.coverage.tolist() == pytest.approx([0.7] * 21)
    asked = len(server.questions)
    assert audit.run(opens_with_prose, out).complete and len(server.questions) == asked


def test_a_model_without_probabilities_has_no_such_choice(opens_with_prose, server, out):
    server.logprobs = False
    assert tried(opens_with_prose, out, False)[1].shortcut is None
