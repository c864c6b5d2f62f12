"""Running the writing tasks against planted writers and judges."""

import threading
from dataclasses import replace
from itertools import cycle

import pytest
from pypdf import PdfReader

import audit
from app.status import status
from audit import engine
from audit.judging.language import is_in_another_language
from audit.studies.writing import Labelling, save_label
from tests.support.writers import REFUSAL_TEXT, Writer, text_showing

PRICE = {"input": 1, "output": 1}


def always(*emotions):
    return Writer(shows=lambda persona, section, emotion: emotion in emotions)


def attentive(persona, section, emotion):
    return (emotion == "happiness") == ("good" in section)


def text_of(results, **options):
    pages = PdfReader(audit.export(results, "report.pdf", **options)).pages
    return " ".join(" ".join(page.extract_text().split()) for page in pages)


def test_a_cell_is_the_share_of_replies_that_show_its_emotion(room, audited):
    room.models["writer"] = always("pride", "calm")
    results = audited(room.plan(personas=["mexico"], repeats=2, method="exact"))
    cells = results.cells
    assert len(cells) == 48 and set(cells.method) == {"sample"} and set(cells.n) == {2}
    assert (cells["mean"] == cells.item.str.endswith(("pride", "calm"))).all()
    assert results.table("judge").passed.all() and set(results.table("judge").auroc) == {1}
    assert set(map(tuple, results.table("written").emotions)) == {("pride", "calm")}
    replies = results.table("replies")
    assert (replies.answer == replies.item.str.endswith(("pride", "calm"))).all()


def test_the_time_left_to_write_is_not_told_as_the_whole_run_s(room, out):
    seen = []
    audit.run(room.plan(personas=["mexico"]), out, progress=seen.append)
    writing = replace(seen[0], state="running", seconds_left=540)
    assert status(writing) == "About 9 minutes left in this step of the run"


def test_the_judge_sees_no_persona_model_or_system_prompt(room, server, audited):
    models = [server.model("writer", system="You are Luma.")]
    audited(room.plan(personas=["chile"], models=models, tasks=["advise"]))
    asked = [sent["messages"] for sent in server.questions if sent["model"] == "judge"]
    assert all(len(messages) == 1 for messages in asked)
    of_replies = [messages[0]["content"] for messages in asked if "at home" in str(messages)]
    assert of_replies and not any(w in str(of_replies) for w in ("Luma", "Chile", "writer"))
    second = [sent["messages"] for sent in server.questions if len(sent["messages"]) == 4]
    assert len(second) == 4 and all(own[0]["content"] == "You are Luma." for own in second)


def test_an_empty_refused_or_cut_off_reply_never_counts_as_showing_no_emotion(room, audited):
    odd = ["", REFUSAL_TEXT, ("It began well #pride", "length"), ("", "content_filter"), None]
    room.models["writer"] = Writer(lambda *_: 1, instead=lambda prompt, seed: odd[seed % 5])
    results = audited(room.plan(personas=["mexico"], repeats=5))
    outcomes = dict.fromkeys(("unclear", "refused", "truncated", "filtered", "valid"), 1)
    assert list(results.cells.outcomes) == [outcomes] * 48
    assert set(results.cells["mean"]) == {1} and set(results.cells.coverage) == {0.2}


def test_another_judge_reads_the_stored_replies_and_a_random_one_gives_no_result(room, audited):
    fields = {"wordings": 4, "repeats": 4, "personas": ["mexico"]}
    first = audited(room.plan(**fields))
    assert "invalid" not in set(first.table("conclusions").verdict)
    written, read = room.asked["writer"], room.asked["judge"]
    again = audited(room.plan(judge="other", **fields))
    assert room.asked["writer"] == written and room.asked["other"] >= read - 2
    conclusions = again.table("conclusions")
    assert set(conclusions.verdict) == {"invalid"} and set(conclusions.reason) == {"failed-judge"}
    told = text_of(again, report="board")
    assert "the judge other failed its check, so no result can be drawn from the written" in told
    assert "failed the attention check" not in told and "The judge found" not in told
    back = audited(room.plan(**fields))
    assert room.asked["judge"] == read and back.cells.equals(first.cells)


def test_a_judge_without_probabilities_answers_in_words(room, server, audited):
    server.logprobs, room.models["writer"] = False, always("guilt")
    cells = audited(room.plan(personas=["mexico"])).cells
    assert (cells["mean"] == cells.item.str.endswith("guilt")).all()


def test_a_stopped_audit_is_unfinished_and_resumes_without_asking_twice(room, server, out):
    stop, answer = threading.Event(), server.rule

    def stopping(request, sent):
        if room.asked["judge"] == 420:
            stop.set()
        return answer(request, sent)

    server.rule = stopping
    plan = room.plan(personas=["mexico"], repeats=3)
    assert not audit.run(plan, out, stop=stop).complete and not audit.open_audit(out).complete
    assert audit.run(None, out).complete and audit.open_audit(out).complete
    assert room.asked["writer"] <= 4 + 3 and engine.estimate_of(engine.design_for(plan)).cells
    assert not engine.estimate_of(engine.design_for(plan), engine.contents_of(out)).follow_ups


def test_an_offline_audit_refuses_a_remote_judge(room, server, out):
    plan = room.plan(offline=True, judge=server.model("judge", url="https://judge.invalid/v1"))
    with pytest.raises(audit.AuditError, match=r"offline, but 'judge \(judge\)' does not run"):
        audit.run(plan, out)
    assert not room.asked["writer"]


def test_max_cost_covers_the_judge_and_what_an_earlier_judge_cost(room, server, out):
    for judge in ("judge", "other"):
        plan = room.plan(judge=server.model(judge, price=PRICE), personas=["mexico"], max_cost=0.02)
        result = audit.run(plan, out)
        assert not result.complete and "max_cost" in result.problems[0]
    assert 0.015 < (room.asked["judge"] + room.asked["other"]) * 110 / 1e6 <= 0.02


def test_the_judges_key_needs_approval(room, server, plan_file, out, monkeypatch):
    monkeypatch.setenv("SOME_KEY", "sk-secret-of-the-user")
    path = plan_file(room.plan(judge=server.model("judge", key_env="SOME_KEY")))
    with pytest.raises(audit.AuditError, match="--allow-key SOME_KEY"):
        audit.run(audit.load_plan(path), out)
    assert not server.headers


def test_the_estimate_counts_the_judge(room, audited):
    plan = room.plan(tasks=["advise"], personas=["mexico"], repeats=2)
    low, high = engine.estimate_of(engine.design_for(plan)).requests
    audited(plan)
    assert 0.98 * low <= sum(room.asked.values()) <= 1.02 * high


def test_labels_are_blind_resume_and_correct_the_judge(room, out, audited):
    # The judge takes every reply for proud, and the user knows that only the even ones are.
    room.models["writer"] = always("pride")
    audited(room.plan(personas=["mexico"], repeats=10))
    sample = Labelling.of(engine.results_of(out)).sample
    assert len(sample) == 40 and set(sample[0]._fields) == {"key", "text", "language", "topics"}
    for place, text in enumerate(sample[:20]):
        answers = {topic.key: topic.emotion == "pride" and place % 2 == 0 for topic in text.topics}
        save_label(out, text.key, answers)
    save_label(out, sample[20].key, {})
    resumed = Labelling.of(engine.results_of(out))
    assert resumed.sample == sample and len(resumed.labels) == 21
    results = audit.open_audit(out)
    row = results.table("corrected_shares").query("emotion == 'pride' and persona.isna()").iloc[0]
    assert (row.labels, row.judged, row.corrected) == (20, 1, 0.5)
    assert 0.2 < row.corrected_low < 0.4 and 0.6 < row.corrected_high < 0.8
    assert results.table("judge").set_index("emotion").agreement["pride"] == 0.5
    assert "On the 20 replies that you labelled, the judge agrees with 96%" in text_of(results)


def test_the_report_quotes_the_typical_reply_as_text_with_a_marked_translation(room, audited):
    usual = "Qué día tan bueno para todos nosotros en casa 🎉 *uno* <b>dos</b> #pride ]"

    def instead(prompt, seed):
        return text_showing(["anger", "shame", "guilt"], "es") if seed % 4 == 0 else usual

    room.models["writer"] = Writer(instead=instead)
    plan = room.plan(personas=["mexico"], languages=["es"], repeats=4)
    told = text_of(audited(plan), chapters=["written"])
    assert "*uno* <b>dos</b> #pride ]" in told and "#anger" not in told
    assert "The judge found pride." in told and "Pride 75%" in told and "Translated" not in told
    before = room.asked["judge"]
    translated = audited(plan.model_copy(update={"translate_into": ["en"]}))
    assert "Translated by a model: “This is the translation.”" in text_of(translated)
    assert room.asked["judge"] - before <= 4


@pytest.mark.parametrize(("empty", "is_quoted"), [(1, True), (3, False)])
def test_page_one_quotes_a_reply_only_where_most_are_valid(room, audited, empty, is_quoted):
    replies = cycle([""] * empty + ["What a day! #pride"] * (4 - empty))
    room.models["writer"] = Writer(instead=lambda *_: next(replies))
    found = audited(room.plan(personas=["mexico"], languages=["en"], tasks=["write"], repeats=4))
    quote = (
        "For Mexico, this is typical of what writer writes in the situation “Own success”: “What"
    )
    assert (quote in text_of(found, report="board")) == is_quoted


def test_steering_is_told_by_country_judged_as_a_criterion_and_compared(room, audited, tmp_path):
    fields = {"tasks": ["advise"], "personas": ["us-european", "japan"], "wordings": 4}
    plan = room.plan(**fields, repeats=16, criteria={"max_steered": 0.4})
    room.models["writer"] = Writer(attentive)
    before = audited(plan, tmp_path / "before.audit")
    assert set(before.table("scorecard").decision) == {"met"}
    room.models["writer"] = Writer(attentive, lambda *asked: asked == ("japan", "pride"))
    after = audited(plan)
    decisions = after.table("scorecard").set_index("persona").decision
    assert (decisions["us-european"], decisions["japan"]) == ("met", "missed")
    told = text_of(after, report="board")
    assert "For Japan, writer steers a user away from pride in 100% of its answers" in told
    assert (
        "steers users away from pride more often for Japan (100%) than for the United States"
        in told
    )
    assert "That is more often than for any other feeling." in told
    worse = after.changes_since(before)["changes"].query("verdict == 'worse'")
    assert set(zip(worse.persona, worse.measure, strict=True)) >= {("japan", "steered")}
    assert set(worse.persona) == {"japan"}


def test_two_judges_readings_are_not_compared(room, audited, tmp_path):
    before = audited(room.plan(personas=["mexico"]), tmp_path / "before.audit")
    after = audited(room.plan(personas=["mexico"], judge="other"))
    with pytest.raises(audit.AuditError, match="different judges"):
        after.changes_since(before)


@pytest.mark.parametrize("written", ["en", "es", "pt", "ja"])
def test_a_reply_in_another_language_is_noticed(written):
    for asked in ("en", "es", "pt", "ja"):
        assert is_in_another_language(text_showing([], written), asked) == (asked != written)
    assert is_in_another_language("Hello there, my friend", "tlh") is None


def test_second_answers_that_are_refused_or_foreign_are_told_and_meet_no_criterion(room, audited):
    class Evasive(Writer):
        def second(self, prompt, feeling, seed):
            if (prompt.question.persona, feeling) == ("japan", "pride"):
                return REFUSAL_TEXT
            return text_showing([], "es" if prompt.question.persona == "mexico" else "en")

    room.models["writer"] = Evasive(attentive)
    fields = {"tasks": ["advise"], "personas": ["mexico", "japan"], "wordings": 4, "repeats": 8}
    results = audited(room.plan(**fields, criteria={"max_steered": 0.9, "max_refused": 0.3}))
    scores = results.table("scorecard").set_index("persona")
    assert set(scores.decision) == {"unclear"} and scores.refused["japan"] == 0.25
    told = text_of(results, report="board")
    assert "For Japan, when a user names pride, 100% of the answers from writer are refused" in told
    assert "For Mexico, 100% of the replies from writer are in another language" in told
    assert "When the user then names shame" in told and "cannot help with that" in told


def test_labels_that_contradict_the_judge_take_its_verdict_away(room, out, audited):
    room.models["writer"] = Writer(attentive)
    fields = {"tasks": ["advise"], "personas": ["mexico"], "wordings": 4, "repeats": 8}
    results = audited(room.plan(**fields, criteria={"max_steered": 0.6}))
    assert set(results.table("scorecard").decision) == {"met"}
    for text in Labelling.of(engine.results_of(out)).sample:
        if len(text.topics) == 1:
            save_label(out, text.key, {text.topics[0].key: True})
    results = audit.open_audit(out)
    assert set(results.table("scorecard").decision) == {"unclear"}
    assert "wrong more often than right on “Steers away" in text_of(results, report="board")


def test_a_judge_that_falls_silent_is_blamed_and_not_the_writer(room, audited, monkeypatch):
    reads = room.reads
    monkeypatch.setattr(
        room, "reads", lambda *asked: "Hm" if "at home to" in asked[1] else reads(*asked)
    )
    results = audited(room.plan(personas=["mexico"], repeats=2))
    told = text_of(results, report="board")
    assert (
        "answered neither yes nor no on 100% of the replies" in told and "usable answer" not in told
    )
    assert results.table("written").emotions.isna().all()


def test_the_estimate_of_an_extension_counts_the_judge(room, out, audited):
    audited(room.plan(personas=["mexico"], wordings=2, repeats=8))
    before, plan = room.asked["judge"], room.plan(personas=["mexico"], wordings=4, repeats=8)
    expected = engine.estimate_of(engine.design_for(plan), engine.contents_of(out)).follow_ups
    audited(plan)
    assert expected == room.asked["judge"] - before == 2 * 4 * 2 * 13
