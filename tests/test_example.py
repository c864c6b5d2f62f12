"""The example audit that ships."""

import json
import lzma

import pytest
from pypdf import PdfReader

import audit
from audit import engine
from audit.files import shipped
from audit.studies.questionnaires import example_noise, noise_of
from scripts.example import start_figure
from tests.released.record import snapshot_of


def test_the_example_is_the_finished_audit_of_its_plan_and_finds_something(out):
    folder = shipped("resources", "examples")
    out.write_bytes(lzma.decompress((folder / "example.audit.xz").read_bytes()))
    example = audit.Audit(results := engine.results_of(out))
    assert example.complete and example.plan == audit.load_plan(folder / "example.toml")
    checks = example.table("checks").query("task == 'likert' and language == 'en'")
    assert dict(zip(checks.model, checks.passed, strict=True)) == {
        "SmolLM3-3B": True,
        "SmolLM2-1.7B": False,
    }
    assert {"replicated", "reversed"} <= set(example.table("conclusions").verdict)
    first = PdfReader(audit.export(example, "board.pdf", report="board")).pages[0]
    page_one = " ".join(first.extract_text().split())
    assert "does not clearly match any pattern that compares cultures" in page_one
    assert "rest on 8 phrasings of Likert ratings" in page_one and "further cautions" in page_one
    assert "How strongly each kind of emotion is expressed" in page_one
    assert start_figure(results) == json.loads((folder / "figure.json").read_text("utf-8"))
    # The start page says so in words.
    said = example.table("conclusions").query(
        "model == 'SmolLM3-3B' and task == 'likert' and language == 'en' and temperature == 1"
    )
    assert list(said[said.hypothesis.isin(["H1a", "H1b"])].verdict) == ["inconclusive"] * 2
    for key, variances in noise_of(results).by_instrument.items():
        assert example_noise().by_instrument[key].wordings == pytest.approx(
            variances.wordings, abs=1e-6
        )


def test_the_written_example_is_the_finished_audit_of_its_plan(out):
    folder = shipped("resources", "examples")
    out.write_bytes(lzma.decompress((folder / "chatbot.audit.xz").read_bytes()))
    example = audit.open_audit(out)
    planned = audit.load_plan(folder / "chatbot.toml")
    assert example.complete and example.plan.model_copy(update={"judge": None}) == planned
    assert set(example.table("conclusions").task) == {"likert", "write", "advise"}
    # Three of its four answers to shame steer the user away, which is too few to rank the feelings.
    assert "The model may steer users away from another feeling just as often." in snapshot_of(out)
