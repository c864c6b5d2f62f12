"""An agent's log and its games, in the real window."""

from PySide6.QtWidgets import QPlainTextEdit

import audit
from app.gui.studies.agents.replay import ReplayDialog
from app.gui.widgets.table import ReportTable
from audit.studies.agents import SKILLS
from tests.support.agents import needs_java, shop_log
from tests.support.window import agree


def see_results(auditor):
    results = auditor.window.results
    auditor.click(auditor.window.run.see_results)
    auditor.wait(lambda: results.overview and results.overview.complete)
    return auditor.reads(auditor.turn_to("summary"))


def test_from_a_log_file_to_its_verdict_and_a_replay(auditor, tiny_probes, out, tmp_path):
    def import_it(dialog):
        agree(dialog)
        auditor.wait(lambda: "15 of 90 steps failed" in dialog.told.text())
        auditor.click(dialog.go_on)

    window = auditor.launch()
    auditor.files += [shop_log(tmp_path / "shop.jsonl"), out]
    auditor.dialogs += [import_it, agree]
    window.studies["agents"].import_log()
    assert "the agent's own states only if the agent is that same model" in see_results(auditor)
    assert "no better than a control" in auditor.reads(auditor.turn_to("signals"))

    (table,) = auditor.turn_to("episodes").findChildren(ReportTable)
    table.cellClicked.emit(0, 0)
    replay = window.results.findChild(ReplayDialog)
    auditor.wait(lambda: replay.slider.maximum() == 3)
    for _ in range(2):
        auditor.click(replay.forward)
    auditor.settle(replay.page)
    texts = [each.toPlainText() for each in replay.page.findChildren(QPlainTextEdit)]
    assert "Invalid action!" in "\n".join([auditor.reads(replay), *texts])
    assert "This step failed." in auditor.reads(replay) and not auditor.messages
    replay.accept()


@needs_java
def test_edited_skills_are_trained_on_and_tested(auditor, tiny_probes, out):
    def edit(dialog):
        sound = dialog.text.toPlainText().replace("another room", "the next room")
        dialog.text.setPlainText(sound.replace('routine = "move"', 'routine = "mov"'))
        agree(dialog)
        assert "did you mean 'move'" in dialog.problem.text()
        dialog.text.setPlainText(sound)
        agree(dialog)

    def train(dialog):
        dialog.skills.setCurrentIndex(dialog.skills.findData("my-cooking"))
        dialog.games.setValue(10)
        dialog.turns.setValue(4)
        agree(dialog)

    def play(dialog):
        dialog.games.setValue(3)
        auditor.tick(dialog.routers, "emotion", "teacher")
        agree(dialog)

    window = auditor.launch()
    auditor.dialogs += [edit, train, play]
    auditor.files.append(out)
    window.studies["agents"].edit_skills()
    assert SKILLS.load("my-cooking").skills["move"].description == "go to the next room"
    window.studies["agents"].train()
    assert "too early to tell whether choosing skills" in see_results(auditor)
    assert "the paper on Emotion2Skill reports" in auditor.reads(auditor.turn_to("board"))
    auditor.click(*(offered for offered in window.results.added if offered.isVisible()))
    auditor.wait(lambda: window.run.collection.running)
    see_results(auditor)
    assert "go to the next room" in auditor.reads(auditor.turn_to("routing"))
    assert list(audit.open_audit(out).table("routing").games) == [3, 3] and not auditor.messages


def test_without_a_router_the_window_says_how_to_get_one(auditor):
    auditor.launch().studies["agents"].play()
    assert "No audit with a router is open" in auditor.messages[0]


@needs_java
def test_games_that_may_take_hours_are_timed_and_wait_for_the_user(auditor, tiny_probes, out):
    def train(dialog):
        dialog.games.setValue(5000)
        dialog.turns.setValue(500)
        dialog.game.setCurrentIndex(dialog.game.findData("cooking-small"))
        agree(dialog)

    auditor.goes_on = False
    auditor.dialogs.append(train)
    auditor.files.append(out)
    window = auditor.launch()
    window.studies["agents"].train()
    auditor.wait(window.run.go_on.isVisible)
    assert "The work on this computer takes roughly" in window.run.problem.text()
    auditor.click(window.run.cancel)
    auditor.wait(lambda: not window.run.collection.running)
    assert not out.exists()
