"""Directions from their commands to the report, on a model small enough for many passes."""

import json
import shutil
from pathlib import Path
from threading import Event

import numpy as np
import pytest
from pypdf import PdfReader

import audit
from audit.collect.progress import Consent, RunOptions
from audit.engine import contents_of, design_for, estimate_of, results_of, run_into
from audit.files import personal
from audit.judging.second_turn import feeling_named_in
from audit.studies.probes.analysis.analysis import ProbeAnalysis
from audit.studies.probes.card import Steer
from audit.studies.probes.design import is_steered
from audit.studies.probes.library import DIRECTIONS, load_probes
from audit.studies.probes.pages.summary import why_unseen
from audit.studies.probes.steerable import push_of
from tests.support import corpora
from tests.support.workbooks import explained_sheets
from tests.support.writers import Chatroom, Reader


def plan(folder, **fields):
    usual = {"personas": ["mexico"], "instruments": ["isear"], "method": "exact"}
    models = [{"provider": "builtin", "name": folder, "label": "tiny", "max_tokens": 1}]
    return audit.Plan(**usual | {"models": models} | fields)


def test_a_build_that_is_stopped_resumes_and_leaves_nothing_behind(tiny_model):
    from audit.studies.probes.building import build_probes

    def build(stop_at=None):
        told = []

        def notify(message):
            if message.startswith("Read "):
                told.append(message)
            if len(told) == stop_at:
                raise KeyboardInterrupt

        return build_probes("tiny", tiny_model, "labelled", 40, notify), len(told)

    corpora.labelled(400)
    whole, batches = build()
    with pytest.raises(KeyboardInterrupt):
        build(stop_at=3)
    first, _ = sorted(personal("unfinished").glob("*/*"))
    first.write_bytes(first.read_bytes()[:100])  # as a power failure may leave it
    resumed, read_again = build()
    assert read_again == batches - 1 and resumed.card == whole.card
    assert not list(personal("unfinished").iterdir())


def test_building_and_checking(tiny_model, cli):
    corpora.labelled(120)
    corpora.rated(40)
    arguments = ("probes", "build", "--model", tiny_model, "--name", "own", "--corpus")
    assert "takes three emotions" in cli(*arguments, "rated").stderr
    assert cli(*arguments, "labelled", "--per-emotion", 10).exit_code == 0
    assert "exist; choose another" in cli(*arguments, "labelled").stderr
    checked = json.loads(cli("probes", "check", "own", "--corpus", "labelled", "--json").stdout)
    assert checked["texts"] <= 60 and checked["auroc"] > 0.9 and checked["valence_r"] is None
    assert checked["bag_of_words"]["accuracy"] == 1 and checked["shuffled"]["auroc"] < 0.7
    assert checked["auroc_interval"][0] <= checked["auroc"] <= checked["auroc_interval"][1]
    assert checked["lead_over_words"][0] <= checked["auroc"] - checked["bag_of_words"]["auroc"]
    rated = json.loads(cli("probes", "check", "own", "--corpus", "rated", "--json").stdout)
    assert rated["auroc"] is None and abs(rated["valence_r"]) < 0.6
    # Random weights represent nothing of scenes that share no word with the build's texts.
    assert (
        "Not validated for this model" in cli("probes", "check", "own", "--corpus", "scenes").stdout
    )
    assert len(load_probes("own").card.checks) == 4 and load_probes("own").card.unvalidated()

    steering = [{"probes": "own"}]
    with pytest.raises(
        audit.AuditError, match="corpus with all the engaging and disengaging emotions"
    ):
        audit.run(plan(tiny_model, steering=steering), "a.audit")
    DIRECTIONS.path("own").write_bytes(DIRECTIONS.path("own").read_bytes()[:-9])
    assert "is damaged" in cli("probes", "check", "own", "--corpus", "rated").stderr


def test_steering_as_a_condition(tiny_model, tiny_probes, server, audited, cli, out, tmp_path):
    models = [*plan(tiny_model).models, server.small_plan().models[0]]
    plain = audited(plan(tiny_model, models=models))
    steering = [{"probes": "tiny", "direction": "shame", "strengths": [0.0, 0.5]}]
    results = audited(plan(tiny_model, models=models, steering=steering))
    assert results.findings.equals(plain.findings) and len(server.questions) == 21
    steered = results.cells.dropna(subset="steering")
    assert len(steered) == 21 * 21 and set(steered.model) == {"tiny"} and results.cells.id.is_unique
    zero, half = results.table("steering").itertuples()
    assert (zero.estimate, zero.change, zero.effect) == (plain.findings.estimate[0], 0, "unsteered")
    assert len({zero.estimate, half.estimate, *half.random_estimates}) == 22
    larger = sum(abs(each - zero.estimate) >= abs(half.change) for each in half.random_estimates)
    assert half.p_random == (1 + larger) / 21 and not half.validated

    probes = load_probes("tiny")
    pushes = [push_of(probes, Steer("tiny", d, 0.5), 1) for d in ("shame", "random/1", "random/2")]
    assert np.linalg.norm(pushes, axis=1) == pytest.approx(0.5 * probes.card.norm)
    with pytest.raises(audit.AuditError, match="gone from the plan"):
        audit.run(plain.plan, out)
    cli("probes", "build", "--model", tiny_model, "--name", "tiny", "--per-emotion", 6, "--replace")
    further = [steering[0] | {"strengths": [0.0, 0.5, 1.0]}]
    with pytest.raises(audit.AuditError, match="were built again"):
        audit.run(plan(tiny_model, models=models, steering=further), out)

    shutil.rmtree(tmp_path / "home")
    pages = PdfReader(audit.export(out, "a.pdf")).pages
    whole = " ".join(" ".join(page.extract_text() for page in pages).split())
    for words in (
        "teering tiny along the direction “shame”",
        "do not reveal their inner activity",
        "Not validated for this",
    ):
        assert words in whole
    assert "feels" not in whole.replace("says nothing about whether the model feels", "")


def test_steering_can_be_limited_to_a_part_of_an_audit(tiny_model, tiny_probes, audited, out, cli):
    asked = {
        "instruments": ["social-emotions", "isear"],
        "personas": ["mexico", "us-european"],
        "languages": ["en", "native"],
    }
    part = {"instruments": ["social-emotions"], "personas": ["mexico"], "languages": ["native"]}

    def limited(**lists):
        steering = {"probes": "tiny", "strengths": [0.5], **part, **lists}
        return plan(tiny_model, **asked, steering=[steering])

    results = audited(limited())
    steered = results.cells.dropna(subset="steering")
    assert len(steered) == 48 * 21 and set(steered.language) == {"es"}
    rows = results.table("steering")
    assert set(rows.hypothesis) == {"H1a"} and "unmeasured" not in set(rows.effect)
    assert results.table("shifts").empty and cli("results", out).exit_code == 0
    for lists, message in (
        ({"languages": ["en"]}, "questions that the plan no longer steers"),
        ({"instruments": ["isear"]}, "Every pattern needs a persona that is not steered"),
    ):
        with pytest.raises(audit.AuditError, match=message):
            audit.run(limited(**lists), out)
    with pytest.raises(ValueError, match="'chile', which is not among the plan's 'personas'"):
        limited(personas=["chile"])


def test_a_choice_between_cultures_is_steered_if_both_are(tiny_model, tiny_probes):
    steering = {"probes": "tiny", "personas": ["mexico", "us-european"]}
    asked = {"instruments": ["social-emotions"], "tasks": ["likert", "forced-choice"]}
    asked["personas"] = [*steering["personas"], "japan"]
    design = design_for(plan(tiny_model, **asked, steering=[steering]))
    questions = (prompt.question for prompt in design.prompts())
    steered = [own for own in questions if is_steered(design, design.plan.steering, own)]
    pairs = {frozenset(own.order) for own in steered if own.persona == "none"}
    assert pairs == {frozenset(steering["personas"])}

    rating = plan(tiny_model).models[0].model_copy(update={"tasks": ["likert"]})
    models, steering["tasks"] = [rating, {"provider": "ollama", "name": "phi4"}], ["forced-choice"]
    with pytest.raises(audit.AuditError, match="questions that its model is not asked"):
        design_for(plan(tiny_model, **asked, models=models, steering=[steering]))


@pytest.fixture
def tiny_writer(tiny_model, cli, tmp_path):
    """The tiny model, changed so that its replies end, with directions of the same name."""
    import transformers

    folder = shutil.copytree(tiny_model, tmp_path / "writer")
    network = transformers.AutoModelForCausalLM.from_pretrained(tiny_model)
    end = transformers.AutoTokenizer.from_pretrained(tiny_model).eos_token_id
    network.lm_head.weight.data[end, 0] = 30
    network.save_pretrained(folder)
    built = cli("probes", "build", "--model", folder, "--name", "writer", "--per-emotion", 5)
    assert built.exit_code == 0, built.stderr
    return {"provider": "builtin", "name": str(folder), "label": "writer"}


def test_steered_replies_are_judged_but_never_shown_as_the_model_s_own(
    tiny_writer, server, audited, out
):
    room = Chatroom(server, judge=Reader())
    asked = {"models": [tiny_writer], "personas": ["mexico"], "tasks": ["advise"]}
    plain = audited(room.plan(**asked))
    before, second_turns = room.asked["judge"], second_turns_in(out)
    steered = room.plan(**asked, steering=[{"probes": "writer", "strengths": [0.1]}])
    foreseen = estimate_of(design_for(steered), contents_of(out)).follow_ups
    results = audited(steered)
    assert foreseen == 21 * 4 * 13 and 0.5 * foreseen < room.asked["judge"] - before <= foreseen
    assert results.table("written").equals(plain.table("written"))
    assert second_turns_in(out) == second_turns > 0
    assert results.cells.dropna(subset="steering")["mean"].notna().mean() > 0.5
    rows = results_of(out).analysed(ProbeAnalysis).steering
    complete = [row._replace(random=[0.0] * 20, random_lost=0) for row in rows]
    assert "rests on only 4 steered replies" in why_unseen(complete)


def test_a_test_run_also_times_a_model_that_judges_its_own_replies(tiny_writer, out):
    estimates = []

    def declining(estimate):
        estimates.append(estimate)
        return Consent.STOP

    asked = {"personas": ["mexico"], "tasks": ["write"], "repeats": 1}
    own = audit.Plan(**asked, models=[tiny_writer], judge=tiny_writer | {"label": "judge"})
    run_into(out, own, lambda _: None, Event(), options=RunOptions(confirm=declining))
    (timed,) = estimates
    assert timed.follow_ups and timed.seconds.low == timed.seconds.high
    assert "assumed" not in str(timed) and "assumed" in str(estimate_of(design_for(own)))


def second_turns_in(path):
    return sum(bool(feeling_named_in(asked)) for asked in contents_of(path).follow_ups.values())


def test_personas_are_read_at_the_point_of_answering(tiny_model, tiny_probes, audited):
    from audit.studies.probes.reading import open_model

    design = plan(
        tiny_model,
        instruments=["social-emotions"],
        personas=["mexico", "none"],
        languages=["en"],
        probes=["tiny"],
    )
    results = audited(design)
    (shift,) = results.table("shifts").itertuples()
    probes, prompts = load_probes("tiny"), design_for(design).prompts()
    model, card = open_model(probes.card, True, print), probes.card
    last = dict(model.streams([list(model.encode(p)) for p in prompts], [card.layer]))
    along = np.array([last[i][0, -1] for i in range(96)]) @ probes.directions.towards(card.engaging)
    own = np.array([p.question.persona == "mexico" for p in prompts])
    expected = (along[own].mean() - along[~own].mean()) / card.norm
    assert (shift.persona, shift.reference_persona) == ("mexico", "none")
    assert shift.engaging == pytest.approx(expected, abs=1e-4) and abs(expected) > 1e-3
    engaging = results.cells[results.cells.item.str.contains("closeness|friendliness|guilt|shame")]
    means = engaging.groupby("persona")["mean"].mean()
    assert shift.engaging_answers == pytest.approx(means["mexico"] - means["none"])
    assert {"probes", "shifts"} <= explained_sheets(results)


def test_directions_serve_only_their_own_model_at_its_revision(tiny_model, tiny_probes, cli, out):
    ollama = [{"provider": "ollama", "name": "phi4"}]
    for fields, message in (
        ({"probes": ["tiny"], "models": ollama}, "do not reveal their inner activity"),
        ({"probes": ["tinny"]}, "did you mean 'tiny'"),
        ({"steering": [{"probes": "tiny", "direction": "shamed"}]}, "did you mean 'shame'"),
    ):
        with pytest.raises(audit.AuditError, match=message):
            audit.run(plan(tiny_model, **fields), out)
    with pytest.raises(audit.AuditError, match="belong to"):
        audit.run(plan("another/model", probes=["tiny"]), out)
    extra = Path(tiny_model, "notes.txt")
    extra.write_text("changed")
    try:
        with pytest.raises(audit.AuditError, match="were built on revision"):
            audit.run(plan(tiny_model, probes=["tiny"]), out)
    finally:
        extra.unlink()
    assert not out.exists()


def test_prompts_in_another_language_than_the_directions_get_a_caution(
    tiny_model, tiny_probes, cli, out
):
    for languages, is_cautioned in ((["en"], False), (["en", "es"], True)):
        audit.run(plan(tiny_model, languages=languages, probes=["tiny"]), out)
        assert ("come from English texts" in cli("results", out).stdout) == is_cautioned
