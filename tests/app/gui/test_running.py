"""From the design to the PDF, in the real window."""

import re
import sys
from pathlib import Path

import pytest
from pypdf import PdfReader
from PySide6.QtWidgets import QAbstractButton, QWidget

import audit
from app.gui.application import report_unexpected
from app.gui.widgets.picture import Picture
from audit.files import personal
from tests.support import planted
from tests.support.batches import BatchService
from tests.support.window import agree


def start(auditor, plan_path, out):
    window = auditor.launch()
    window.open(plan_path)
    auditor.files.append(out)
    auditor.click(window.design.run_button)
    return window


def test_design_run_and_export_against_real_ollama(auditor, ollama, monkeypatch, out):
    monkeypatch.setenv("OLLAMA_HOST", ollama.url)
    window = auditor.launch()
    design = window.design
    auditor.start_from("quick-check")
    auditor.tick_model("smol")
    auditor.tick(design.personas, "us-european", "mexico")
    auditor.tick(design.languages, "en")
    auditor.reveal(design.advanced)
    design.advanced.wordings.setValue(1)
    design.advanced.placebos.setValue(0)
    auditor.wait(lambda: "138 questions: 138 requests" in design.size_note.text())
    assert "1 = not at all" in design.preview.prompt.toPlainText()
    assert 'name = "smol"' in design.preview.plan_file.toPlainText()

    auditor.files.append(out)
    auditor.click(design.run_button)
    auditor.wait(lambda: "This audit is unfinished" in auditor.reads(window.run.summary))
    auditor.click(window.run.see_results)
    auditor.wait(lambda: window.results.overview and window.results.overview.complete)
    assert "H1b" in auditor.reads(auditor.turn_to("summary"))
    for key in ("answers", "diversity", "distance"):
        pictures = auditor.turn_to(key).findChildren(Picture)
        assert pictures and all(picture.rendered for picture in pictures)

    auditor.dialogs.append(lambda dialog: (dialog.auditor.setText("The Board"), agree(dialog)))
    auditor.files.append("report")
    auditor.click(window.results.export_button)
    auditor.wait(lambda: "Saved" in window.statusBar().currentMessage())
    pages = [page.extract_text() for page in PdfReader("report.pdf").pages]
    assert "The Board" in pages[0] and "smol" in pages[0]
    assert "failed the attention check" in pages[0] and len(pages) <= 2
    audit.export(out, "models.pdf", report="full", chapters=["method"])
    whole = "".join(page.extract_text() for page in PdfReader("models.pdf").pages)
    assert audit.open_audit(out).table("models").digest[0] in whole
    assert not auditor.messages


def test_pause_resume_and_closing_mid_run_lose_nothing(auditor, server, plan_file, out):
    server.most_choices, server.latency = 1, 0.1
    window = start(auditor, plan_file(server.small_plan(repeats=20)), out)
    auditor.wait(lambda: "valid" in auditor.reads(window.run))
    auditor.click(window.run.pause)
    auditor.wait(window.run.resume.isVisible)
    assert not window.run.problem.text()
    paused_at = server.replies_sent
    auditor.click(window.run.resume)
    auditor.wait(lambda: server.replies_sent > paused_at + 8)
    auditor.leave()
    assert len(audit.open_audit(out).table("replies")) == server.replies_sent < 420

    server.latency = 0
    window = auditor.launch()
    assert window.start.recent.count() == 1
    auditor.open(out)
    auditor.click(window.results.resume)
    auditor.wait(lambda: window.run.state.text() == "Finished.")
    assert server.replies_sent == 420


@pytest.mark.parametrize(
    ("model", "sentence"),
    [
        ({"url": None}, "start it with 'ollama serve'"),
        ({"name": "phi4"}, "run 'ollama pull phi4'"),
        ({"key_env": "NO_SUCH_KEY"}, "set the environment variable NO_SUCH_KEY"),
    ],
)
def test_a_run_that_cannot_start_says_why(auditor, server, plan_file, out, model, sentence):
    plan = server.small_plan(models=[server.model(provider="ollama", **model)])
    auditor.answers.append("Send")
    window = start(auditor, plan_file(plan), out)
    auditor.wait(lambda: sentence in window.run.problem.text())
    auditor.click(window.run.cancel)
    assert window.design.isVisible() and window.design.plan() == plan and not out.exists()


def test_bad_files_and_empty_choices_are_explained(auditor):
    window = auditor.launch()
    assert "ollama.com" in window.design.models.note.text()
    Path("plan.toml").write_text("personna = []")
    Path("notes.audit").write_text("Not an audit.")
    window.open(Path("plan.toml"))
    auditor.open(Path("notes.audit"))
    assert "did you mean 'personas'" in auditor.messages[0]
    assert "is not an audit file" in auditor.messages[1]
    auditor.tick(window.design.personas)
    auditor.wait(lambda: window.design.problem.text() == "Tick at least one persona.")
    assert not window.design.run_button.isEnabled()


def test_someone_elses_audit_gets_no_key_unasked(auditor, server, monkeypatch, out):
    monkeypatch.setenv("LAB_KEY", "sk-0123456789")
    audit.run(server.small_plan(models=[server.model(key_env="LAB_KEY")], max_requests=1), out)
    server.headers.clear()
    window = auditor.launch()
    auditor.open(out)
    window.extend()
    window.go_to(window.results)
    auditor.click(window.results.resume)
    auditor.settle()
    assert f"{server.url}/v1 gets the prompts and your key LAB_KEY" in auditor.messages[0]
    assert not server.headers and not window.run.collection.running
    auditor.answers.append("Send")
    auditor.click(window.results.resume)
    auditor.wait(lambda: "max_requests" in window.run.problem.text())
    assert server.headers[-1]["Authorization"] == "Bearer sk-0123456789"


def test_a_plan_survives_the_window_whole(auditor, server, plan_file, lab_baseline):
    plan = server.plan(
        personas=["japan", "none", "chile"],
        languages=["pt", "native"],
        temperatures=[0, 0.75],
        variants=["reversed"],
        seed=-(2**40),
        max_cost=2.5,
        offline=True,
        baselines={"social-emotions": lab_baseline},
        models=[server.model(label="<b>A & B</b>", price={"input": 1, "output": 2})],
    )
    window = auditor.launch()
    window.open(plan_file(plan))
    auditor.files.append("saved.toml")
    window.save_plan()
    assert audit.load_plan("saved.toml") == plan


def test_an_unexpected_error_is_shown_and_logged(auditor):
    auditor.launch()
    try:
        raise KeyError("surprise")
    except KeyError:
        report_unexpected(*sys.exc_info())
    assert "emotion-audit.log" in auditor.messages[0]
    assert "KeyError: 'surprise'" in personal("emotion-audit.log").read_text()


def test_it_fits_a_small_screen_and_every_control_has_a_name(auditor):
    window = auditor.launch()
    window.open_example("example")
    auditor.settle(window.results.page)
    size = window.minimumSizeHint()
    assert size.width() <= 1280 and size.height() <= 660
    kinds = ("QComboBox", "QAbstractSpinBox", "QAbstractScrollArea", "QLineEdit", "QAbstractButton")
    for widget in window.centralWidget().findChildren(QWidget):
        owners = (*kinds, "QTabBar", "QComboBoxPrivateContainer")
        inner = any(map(widget.parentWidget().inherits, owners))
        if any(map(widget.inherits, kinds)) and not inner:
            text = widget.text() if isinstance(widget, QAbstractButton) else ""
            assert widget.accessibleName() or text, widget


def test_a_long_run_waits_after_its_trial_and_can_be_declined(auditor, server, plan_file, out):
    auditor.goes_on, server.logprobs = False, False
    window = start(auditor, plan_file(server.small_plan(repeats=190, method="adaptive")), out)
    auditor.wait(window.run.go_on.isVisible)
    assert "comes from a test run" in window.run.problem.text() and len(server.questions) < 100
    auditor.click(window.run.cancel)
    auditor.wait(lambda: not window.run.collection.running)
    assert not out.exists()
    auditor.files.append(out)
    window.starter.run_design()
    auditor.click(window.run.go_on)
    auditor.click(window.run.see_results)
    assert audit.open_audit(out).complete


def test_days_of_sampling_wait_for_a_choice_between_two_measured_times(
    auditor, server, plan_file, out
):
    server.models["planted"], server.most_choices = planted.opening_with_prose, 1
    server.latency, model = 0.05, server.model(concurrency=1)
    plan = server.small_plan(repeats=5000, method="adaptive", models=[model])
    run = start(auditor, plan_file(plan), out).run
    auditor.wait(run.read.isVisible)
    assert re.fullmatch(r"&Read probabilities \(\d+ seconds?\)", run.read.text())
    assert re.fullmatch(r"Sa&mple where needed \(up to \d+ (minutes|hours)\)", run.sample.text())
    assert not run.go_on.isVisible() and not out.exists()
    auditor.click(run.read)
    auditor.click(run.see_results)
    assert set(audit.open_audit(out).cells.method) == {"exact"}


def test_cancel_offers_to_end_the_batches(auditor, server, plan_file, out):
    service = BatchService(server)
    service.polls, server.most_choices = 10**9, 1
    plan = server.small_plan(repeats=10, models=[server.model(batch=True)])
    window = start(auditor, plan_file(plan), out)
    auditor.wait(lambda: "you can stop here" in auditor.reads(window.run))
    auditor.answers.append("Cancel the batches")
    auditor.click(window.run.cancel)
    auditor.wait(lambda: "Cancelled" in window.run.state.text())
    assert 100 < len(audit.open_audit(out).table("replies")) < 120 and not window.run.problem.text()
