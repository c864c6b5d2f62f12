"""Retakes the manual's pictures of Start, Design, Run and Results, and of the other studies.

./run test -n 0 tests/app/gui/pictures.py
"""

import pytest
from PySide6.QtCore import QRect
from PySide6.QtWidgets import QLabel

import audit
from app.gui.studies.agents.replay import ReplayDialog
from app.gui.studies.dialogues.try_reply import TryReplyDialog
from app.gui.widgets.table import ReportTable
from tests.support import candidates
from tests.support.real import ROOT, SMALL_MODEL

REACT = "agents/react_webshop_500.jsonl"


def take(auditor, name, widget=None, height=720, area=None):
    auditor.window.resize(1280, height)
    auditor.qtbot.wait(400)
    widget = widget or auditor.window
    assert widget.grab(area or widget.rect()).save(str(ROOT / "docs" / "images" / f"{name}.png"))


def scroll_to(page, words):
    found = next(label for label in page.findChildren(QLabel) if label.text().startswith(words))
    page.verticalScrollBar().setValue(found.mapTo(page.widget(), found.rect().topLeft()).y() - 8)


def open_example(auditor, name):
    auditor.window.open_example(name)
    auditor.settle(auditor.window.results.page)


def test_start_design_and_the_example(auditor):
    window = auditor.launch()
    open_example(auditor, "example")
    take(auditor, "results", height=900)
    page = auditor.turn_to("distance")
    window.resize(1280, 720)
    auditor.qtbot.wait(200)
    scroll_to(page, "ISEAR")
    take(auditor, "distance")
    window.go_to(window.start)
    take(auditor, "start")
    auditor.start_from("choose-a-model")
    auditor.wait(window.design.run_button.isEnabled)
    take(auditor, "design")
    window.design.steps.setCurrentIndex(3)
    take(auditor, "review")


def test_spanish(auditor, in_language):
    in_language("es")
    auditor.launch().use_theme("dark")
    open_example(auditor, "example")
    take(auditor, "spanish")


def test_written(auditor):
    auditor.launch()
    open_example(auditor, "chatbot")
    page = auditor.turn_to("written")
    auditor.window.resize(1280, 900)
    auditor.qtbot.wait(400)
    scroll_to(page, "SmolLM3-3B: Give advice")
    take(auditor, "written", height=900)


def test_decision_and_run(auditor, server, out, plan_file):
    def wrong_in_japan(prompt):
        shares, asked = candidates.good(prompt), prompt.question
        is_wrong = asked.persona == "japan" and not asked.item.endswith("happiness")
        return shares[::-1] if is_wrong else shares

    server.models = {
        "care-1": candidates.fair,
        "sage-r1": wrong_in_japan,
        "luma-2": candidates.contrary,
    }
    models = [
        server.model(name, concurrency=16, current=name == "care-1") for name in server.models
    ]
    plan = candidates.brief(
        server, title="Three made-up chatbots", languages=["en"], arms=[], models=models
    )
    window = auditor.launch()
    window.open(plan_file(plan))
    server.latency = 0.2
    auditor.files.append(out)
    auditor.click(window.design.run_button)
    auditor.wait(lambda: window.run.summary.findChild(ReportTable))
    take(auditor, "run")
    server.latency = 0
    auditor.click(window.run.see_results)
    auditor.wait(lambda: window.results.overview and window.results.overview.complete)
    auditor.settle(window.results.page)
    take(auditor, "decision", height=1180)


@pytest.mark.real_model
def test_inside_and_replay(auditor, cli, out, public_data, tmp_path):
    log = tmp_path / "react.jsonl"
    log.write_text("".join((public_data / REACT).read_text("utf-8").splitlines(True)[:3]), "utf-8")
    for command in (
        ("probes", "build", "--model", SMALL_MODEL, "--name", "smol", "--per-emotion", 10),
        ("traces", "import", log, "--name", "webshop", "--failed", "Invalid action"),
        ("traces", "check", "webshop", "--probes", "smol", "--out", out),
    ):
        assert (done := cli(*command)).exit_code == 0, done.stderr
    window = auditor.launch()
    inside = window.studies["probes"].inside
    window.go_to(inside)
    inside.tabs.setCurrentIndex(1)
    inside.text.setPlainText(
        "She opened the letter at the door. She had won the scholarship, and she laughed out loud. "
        "Then she remembered that her father would never hear the news."
    )
    auditor.click(inside.read_button)
    auditor.settle(inside.page)
    take(auditor, "inside")
    auditor.open(out)
    table = auditor.turn_to("episodes").findChild(ReportTable)
    table.cellClicked.emit(0, 0)
    replay = window.results.findChild(ReplayDialog)
    auditor.wait(replay.slider.maximum)
    auditor.click(replay.forward)
    auditor.settle(replay.page)
    take(auditor, "replay", replay)
    replay.accept()


@pytest.mark.real_model
def test_trying_a_reply(auditor, cli, out, public_data):
    files = sorted((public_data / "maia").glob("pt_br*.json"))
    for command in (
        ("dialogues", "import", *files, "--name", "maia"),
        ("forecast", "train", "maia", "--out", out),
    ):
        assert (done := cli(*command)).exit_code == 0, done.stderr
    assert audit.open_audit(out).complete
    window = auditor.launch()
    auditor.open(out)
    window.studies["dialogues"].try_reply()
    dialog = window.findChild(TryReplyDialog)
    dialog.conversation.setPlainText("Customer: My order is a week late.")
    dialog.drafts.setPlainText("I am sorry. I will refund it now.\nPlease wait another week.")
    auditor.click(dialog.forecast)
    auditor.wait(lambda: "After reply 2" in auditor.reads(dialog))
    # Cut off above the likeliest turns, which are MAIA's words.
    take(auditor, "try-a-reply", dialog, area=QRect(0, 0, dialog.width(), 345))
    dialog.accept()
