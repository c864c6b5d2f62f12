"""`max_cost` bounds all that a vendor bills, and the file knows what that was."""

import multiprocessing
import os
from random import Random

import pytest

import audit
from audit import engine
from audit.collect import Consent, batches
from tests.providers.test_vendors import refusing
from tests.support import planted
from tests.support.batches import BatchService
from tests.support.billing import PRICE, Vendor, run_quickly
from tests.support.scripted import error
from tests.support.trial import tried

pytestmark = pytest.mark.usefixtures("quick_retries")


def totals(out):
    models = audit.open_audit(out).table("models")
    return models.cost.astype(float).sum(), models.unconfirmed_cost.sum()


@pytest.fixture(scope="module")
def children():
    if os.name == "nt":
        pytest.skip("needs a fork server")
    context = multiprocessing.get_context("forkserver")
    slow = (
        "collect.runner",
        "providers.openai_batches",
        "providers.openai_api",
        "studies.registry",
    )
    context.set_forkserver_preload(["tests.support.billing", *(f"audit.{name}" for name in slow)])
    return context


@pytest.mark.parametrize("seed", range(int(os.environ.get("BILLING_SEEDS", 8))))
def test_the_bill_keeps_to_the_limit_and_the_file_to_the_bill(
    seed, server, plan_file, out, children
):
    dice, loses = Random(seed), bool(seed % 2)
    thinks, markup = dice.random() < 0.5, dice.choice([None, None, 4.7])
    vendor = Vendor(server, Random(seed), thinks, markup, loses)
    server.most_choices, server.logprobs = dice.choice([1, 128]), False
    model = {"price": PRICE, "max_tokens": 8, "concurrency": dice.choice([1, 8])}
    models = [server.model(label=name, batch=dice.random() < 0.5, **model) for name in "ab"]
    limit = dice.uniform(0.5, 1.5) * (4 if thinks else 1) * (markup or 1)
    method = dice.choice(["sample", "auto"])
    plan = plan_file(server.small_plan(repeats=400, models=models, max_cost=limit, method=method))

    def run(kill_after=None, **options):
        child = children.Process(target=run_quickly, args=(plan, out), kwargs=options)
        last = len(server.questions) + (kill_after or 10**9)
        vendor.on_request = lambda: len(server.questions) >= max(last, 13) and child.kill()
        child.start()
        child.join()
        assert child.exitcode in (0, -9)

    for _ in range(3):
        run(loses and dice.randint(1, 25), consent=dice.choice([None, "STOP", "GO_ON"]))
    run()
    run(cancelling=True)
    billed, unconfirmed = totals(out)
    assert not engine.has_open_batches(out) and not audit.open_audit(out).complete
    assert 0 < vendor.bill <= limit + vendor.most_thinking_costs
    assert billed - 1e-9 <= vendor.bill <= billed + unconfirmed + 1e-9
    if not loses:
        is_refused = thinks and all(model["batch"] for model in models)
        assert unconfirmed == 0 and (is_refused or billed > 0.7 * limit)


def test_an_abandoned_batch_counts_at_its_most(server, out, cli, monkeypatch):
    monkeypatch.setattr(batches, "FIRST_POLL_SECONDS", 0.005)
    vendor, server.most_choices = Vendor(server, Random(0)), 1
    model = server.model(batch=True, price=PRICE, max_tokens=8)
    plan = server.small_plan(repeats=40, models=[model], max_cost=1)
    vendor.service.garbled = True
    assert "results of batch" in audit.run(plan, out).problems[0]
    assert "count towards max_cost" in cli("run", "--out", out, "--cancel-batches").stderr
    vendor.service.garbled = False
    assert "responses never arrived" in audit.run(plan, out).problems[0]
    assert vendor.bill <= sum(totals(out)) <= 1


def test_a_refused_request_costs_nothing(server, out):
    server.faults.append(error(401))
    plan = server.small_plan(models=[server.model(price=PRICE)], max_cost=9)
    with pytest.raises(audit.AuditError, match="needs a key"):
        audit.run(plan, out)
    assert audit.run(plan, out).complete and totals(out)[1] == 0


def test_a_price_that_was_far_too_low_can_be_corrected(server, out):
    vendor, low = Vendor(server, Random(0), markup=1), {"input": 1e-4, "output": 2e-4}
    with pytest.raises(audit.AuditError, match="could exceed max_cost"):
        audit.run(server.small_plan(models=[server.model(price=low)], max_cost=0.05), out)
    assert audit.run(
        server.small_plan(models=[server.model(price=PRICE)], max_cost=9), out
    ).complete
    assert totals(out)[0] == pytest.approx(vendor.bill)


def test_a_batch_under_a_limit_learns_the_servers_cap_on_replies(server, audited, monkeypatch):
    monkeypatch.setattr(batches, "FIRST_POLL_SECONDS", 0.005)
    service, too_many = BatchService(server), lambda sent: sent.get("n", 1) > 8
    service.fails, server.rule = too_many, refusing(too_many, 400, "n must be at most 8")
    model = server.model(batch=True, price=PRICE, max_tokens=8)
    assert set(audited(server.small_plan(repeats=40, models=[model], max_cost=9)).cells.n) == {40}


def test_declined_trials_add_up_and_leave_the_plan_free_to_change(server, out):
    vendor = Vendor(server, Random(0))
    models = [server.model(price=PRICE, max_tokens=8)]
    for _ in range(2):
        tried(server.small_plan(repeats=40, models=models, max_cost=9), out, Consent.STOP)
    assert totals(out) == (pytest.approx(vendor.bill), 0) and vendor.bill > 0
    models = [models[0] | {"label": "renamed"}]
    assert audit.run(server.small_plan(models=models, seed=5), out).complete
    assert totals(out)[0] == pytest.approx(vendor.bill)


def test_a_gateway_on_this_machine_with_a_key_needs_a_price(server, out, monkeypatch):
    monkeypatch.setenv("LAB_KEY", "sk-0123456789")
    unpriced = server.model(key_env="LAB_KEY")
    size = engine.estimate_of(engine.design_for(server.small_plan(models=[unpriced])))
    assert size.cost is None and "no cost" not in str(size)
    with pytest.raises(audit.AuditError, match="cannot be enforced without a price"):
        audit.run(server.small_plan(models=[unpriced], max_cost=0.5), out)
    assert not server.headers
    free = unpriced | {"price": {"input": 0, "output": 0}}
    assert audit.run(server.small_plan(models=[free], max_cost=0.5), out).complete


def test_a_server_that_turns_out_to_charge_is_stopped_at_once(server, out):
    vendor = Vendor(server, Random(3), markup=1)
    with pytest.raises(audit.AuditError, match="cannot be enforced without a price"):
        audit.run(server.small_plan(max_cost=0.5), out)
    assert len(server.questions) == 1 and totals(out)[0] == pytest.approx(vendor.bill)


@pytest.mark.parametrize("method", ["sample", "exact"])
def test_a_priced_trial_costs_a_small_share_of_the_run(server, out, method):
    server.most_choices, models = 1, [server.model(price=PRICE)]
    plan = server.plan(repeats=2, method=method, models=models)
    _, estimate = tried(plan, out, Consent.STOP)
    assert 0 < totals(out)[0] <= 0.05 * estimate.cost.low


def test_a_dry_run_fails_when_a_models_trial_does(server, plan_file, cli, out):
    server.rule = lambda asked, sent: error(401)(asked, sent) if sent["model"] == "dear" else None
    server.models["dear"] = server.models["planted"]
    plan = plan_file(server.small_plan(models=[server.model(), server.model("dear")]))
    done = cli("run", plan, "--out", out, "--trial", "--dry-run")
    assert done.exit_code == 2 and "This estimate leaves out 'dear'" in done.stdout


@pytest.mark.parametrize("contradicts", [False, True])
def test_an_adaptive_run_stays_within_its_measured_range(server, out, contradicts):
    flat = planted.reading(lambda *_: 3.5, push=2)
    server.models["planted"] = planted.attentive if contradicts else flat
    server.says, server.logprobs = flat, contradicts
    asked = {"personas": ["us-european", "mexico"], "languages": ["en"], "wordings": 4}
    plan = server.plan(method="adaptive", repeats=48, **asked)
    result, estimate = tried(plan, out, Consent.GO_ON)
    sent = sum(usage.kept for usage in engine.contents_of(out).usage)
    assert result.complete and estimate.requests.low <= sent <= estimate.requests.high
    assert sent > 1.2 * estimate.requests.low
