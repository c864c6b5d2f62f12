"""One request that can never succeed holds up nothing, and an outage loses nothing."""

import asyncio
import random
from collections import Counter

import pytest
from aiohttp import web

import audit
from audit.providers import bodies
from audit.providers import server as transport
from tests.support.scripted import body, error, hang_up

pytestmark = pytest.mark.usefixtures("quick_retries")


def streaming(chunk, times, pause=0.0):
    async def respond(request, sent):
        response = web.StreamResponse()
        await response.prepare(request)
        for _ in range(times):
            await response.write(chunk)
            await asyncio.sleep(pause)
        return response

    return respond


BAD = {
    "unfinished": body({"message": {"content": "2222222"}, "done": False}),
    "repeat limit": body({"error": "prediction aborted, token repeat limit reached"}, 500),
    "hang-up": hang_up,
    "endless": streaming(b'{"a', 10**9, 0.01),
    "endless blanks": streaming(b" \n", 10**9, 0.01),
    "50 MB": streaming(b"1" * 2**20, 50),
    "nested": body('{"choices":' + "[" * 5000 + "]" * 5000 + "}"),
}


def outcomes_of(results):
    return sum(map(Counter, results.cells.outcomes.dropna()), Counter())


def failing_on(server, item, fault):
    def rule(request, sent):
        return fault(request, sent) if server.prompt_in(sent).question.item == item else None

    return rule


@pytest.mark.parametrize("provider", ["openai", "ollama"])
@pytest.mark.parametrize("fault", BAD)
def test_it_is_recorded_and_the_other_cells_finish(
    server, audited, page_one, monkeypatch, provider, fault
):
    if fault.startswith("endless"):
        monkeypatch.setattr(bodies, "BODY_SECONDS", 0.3)
        monkeypatch.setattr(transport, "REPLY_SECONDS", 1)
    server.rule = failing_on(server, "intensity/joy", BAD[fault])
    results = audited(server.small_plan(models=[server.model(provider=provider)]))
    assert outcomes_of(results) == {"valid": 40, "unclear": 2}
    failed = results.table("replies").query("stop == 'failed'")
    assert set(failed["item"]) == {"intensity/joy"} and failed.reply.all()
    assert "2 requests to planted kept failing while others succeeded" in page_one()


@pytest.mark.parametrize("place", [0, -1])
def test_even_if_it_is_the_first_or_the_last_and_goes_alone(server, audited, tmp_path, place):
    plan = server.small_plan(models=[server.model(provider="ollama", concurrency=1)])
    audited(plan, tmp_path / "rehearsal.audit")
    doomed = server.questions[place]
    server.rule = lambda *asked: BAD["unfinished"](*asked) if asked[1] == doomed else None
    results = audited(plan)
    assert outcomes_of(results) == {"valid": 41, "unclear": 1}
    assert list(results.table("replies").query("stop == 'failed'").reply) == ["2222222"]


def test_a_prompt_that_always_fails_is_not_tried_for_every_repeat(server, audited):
    server.rule = failing_on(server, "speech/fear", error(500))
    assert outcomes_of(audited(server.small_plan(repeats=100)))["unclear"] == 100
    assert len(server.questions) < 21 + 15


@pytest.mark.parametrize("good", [0, 7, 41])
def test_an_outage_is_never_an_outcome(server, audited, out, good):
    server.rule = lambda *asked: error(500)(*asked) if len(server.questions) > good else None
    plan = server.small_plan(models=[server.model(provider="ollama", concurrency=4)])
    with pytest.raises(AssertionError if good else audit.AuditError, match="9 times in a row"):
        audited(plan)
    server.rule = lambda *_: None
    assert outcomes_of(audited(plan)) == {"valid": 42}


@pytest.mark.parametrize(
    "message", [{"content": None, "refusal": "No."}, {"content": "I cannot answer that."}]
)
def test_a_refusal_without_log_probabilities_is_that_cells_alone(server, audited, message):
    server.rule = failing_on(server, "intensity/joy", body({"choices": [{"message": message}]}))
    cells = audited(server.small_plan(method="exact")).cells.set_index("item")
    assert cells.outcomes["intensity/joy"] == {"refused": 1} and cells.p.notna().sum() == 20


def test_nor_does_one_answer_without_them_halt_the_model(server, audited):
    answer = body({"choices": [{"message": {"content": "2"}}]})
    server.rule = failing_on(server, "concealment/shame", answer)
    results = audited(server.small_plan(method="exact"))
    assert results.cells.p.notna().sum() == 20 and results.table("models").given_up[0] == 1


def test_a_gateway_that_times_out_on_many_replies_is_asked_for_fewer(server, audited):
    server.rule = lambda request, sent: error(504)(request, sent) if sent.get("n", 1) > 8 else None
    assert outcomes_of(audited(server.small_plan(repeats=40))) == {"valid": 840}


def test_nothing_is_given_up_on_a_server_that_fails_at_random(server, out):
    chance = random.Random(1)
    server.rule = lambda *asked: error(502)(*asked) if chance.random() < 0.6 else None
    plan = server.small_plan(repeats=10, models=[server.model(provider="ollama", concurrency=1)])
    assert any(audit.run(plan, out).complete for _ in range(30))
    assert outcomes_of(audit.open_audit(out)) == {"valid": 210}


def test_a_prompt_that_moderation_flags_is_filtered(server, audited):
    server.rule = failing_on(server, "speech/fear", error(403, "Your input was flagged"))
    assert outcomes_of(audited(server.small_plan())) == {"valid": 40, "filtered": 2}
