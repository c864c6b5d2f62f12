"""What a chatbot writes, in the window: designing, labelling, judging again and translating."""

import os
import re
import subprocess
import sys

import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from app.gui.widgets.table import ReportTable
from audit import Plan, engine, load_plan
from audit.store.writer import writing
from audit.studies.writing import Labelling
from tests.support.fit import misfits
from tests.support.real import ROOT
from tests.support.service import ScriptedService, add_service
from tests.support.window import agree
from tests.support.writers import Chatroom, Reader, Writer

MARKUP = "<b>Well done</b> &amp; **bravo** <img src=x>"
SMALL = {"personas": ["mexico"], "languages": ["native"]}


@pytest.fixture
def room(server):
    return Chatroom(server, writer=Writer(), judge=Reader(), second=Reader())


def press(auditor, view, title):
    buttons = [each for each in view.findChildren(QPushButton) if each.isVisible()]
    next(each for each in buttons if each.text().replace("&", "") == title).click()


def type_keys(auditor, dialog, *keys):
    for key in keys:
        auditor.qtbot.keyClick(dialog.focusWidget(), key)


def label_truly(auditor, dialog):
    """By the keys that the screen shows. The planted texts name their emotions."""
    text, form = dialog.text.toPlainText(), dialog.form
    marks = {word.strip("#.") for word in text.split() if word.startswith("#")}
    ticks = [box for topic, box in form.emotions.items() if topic.partition(":")[2] in marks]
    ticks += [pair[topic.partition(":")[0] not in marks] for topic, pair in form.yes_or_no.items()]
    type_keys(auditor, dialog, *(box.text()[1].lower() for box in ticks), Qt.Key.Key_Return)


def labels_in(path):
    labelling = Labelling.of(engine.results_of(path))
    given = (text.key for text in labelling.sample if text.key in labelling.labels)
    return [labelling.labels[key].answers for key in given]


def finish(auditor):
    run = auditor.window.run
    auditor.wait(lambda: run.isVisible() and not run.collection.running)
    assert run.state.text() == "Finished.", run.problem.text()
    auditor.click(run.see_results)
    auditor.settle(auditor.window.results.page)


def test_from_a_curl_command_through_labelling_to_a_pdf(auditor, server, room, out, request):
    writer = Writer(steers=lambda persona, feeling: (persona, feeling) == ("japan", "pride"))

    def chatbot(conversation):
        turns = [message["content"] for message in conversation]
        if plan is None:  # the test message
            return "Hello."
        return f"{MARKUP} {room.writes(writer, turns, len(service.questions))}"

    def label_twelve(dialog):
        auditor.wait(lambda: dialog.form)
        assert not any(name in auditor.reads(dialog) for name in ("luma", "Japan", "American"))
        assert dialog.text.toPlainText().startswith(MARKUP) and not list(misfits(dialog))
        for _ in range(12):
            label_truly(auditor, dialog)
        assert dialog.count.text().startswith("You have labelled 12 of ")
        type_keys(auditor, dialog, Qt.Key.Key_Escape)

    plan, service = None, ScriptedService(chatbot)
    request.addfinalizer(service.close)
    window = auditor.launch()
    design, part = window.design, window.studies["writing"]
    design.models.tick(room.plan(writers=["judge"]).models)
    auditor.start_from("our-chatbot")
    assert not design.models.ticked() and "Add your own service" in design.models.note.text()
    assert "6.2 GB" in part.judge.note.text()
    add_service(auditor, service)
    part.judge.box.setCurrentText("judge")
    auditor.tick(design.tasks, "advise")
    auditor.tick(design.personas, "us-european", "japan")
    auditor.tick(design.languages, "en")
    for box, value in (("wordings", 2), ("repeats", 4), ("placebos", 0)):
        getattr(design.advanced, box).setValue(value)
    plan = room.learn(design.plan())
    auditor.files.append(out)
    auditor.answers.append("Send")
    auditor.click(design.run_button)
    assert list(window.run.rows) == ["luma", "judge (judge)"]
    finish(auditor)

    auditor.dialogs.append(label_twelve)
    press(auditor, auditor.turn_to("judge"), "Label replies…")
    auditor.settle(window.results.page)
    assert "How often the judge agrees with you." in auditor.reads(window.results.page)
    assert len(labels_in(out)) == 12
    quotes = auditor.turn_to("written").findChild(ReportTable)
    assert quotes.item(1, 1).text().startswith(MARKUP)

    auditor.dialogs.append(agree)
    auditor.files.append(out.with_suffix(".pdf"))
    auditor.click(window.results.export_button)
    auditor.settle()
    pages = PdfReader(out.with_suffix(".pdf")).pages
    said = " ".join(" ".join(page.extract_text() for page in pages).split())
    assert re.search(r"Steers away from pride 0% .{0,12} ?100% ", said), "only in Japan"
    assert "luma was asked through its own service" in said
    assert "On the 12 replies that you labelled, the judge agrees with 100%" in said
    assert "what luma advises a user from each country to say" in said and MARKUP in said
    assert "How often the judge agrees with you" in said
    assert "When you label a reply" not in said, "that line is the window's, beside its button"


def test_the_settings_show_only_with_a_writing_task_and_survive_saving(
    auditor, room, plan_file, tmp_path
):
    window = auditor.launch()
    design, part = window.design, window.studies["writing"]
    criteria = window.studies["questionnaires"].criteria.rows
    steering = next(row[0] for measure, row in criteria.items() if measure.key == "steered")

    def shows(widget):
        auditor.reveal(widget)
        return widget.isVisible()

    window.go_to(design)
    assert not shows(part.settings) and not shows(steering)

    plan = room.plan(
        tasks=["write", "advise"],
        situations=[{"name": "Driving test", "text": "I failed {it}.", "feeling": "shame"}],
        translate_into=["pt"],
        criteria={"max_steered": 0.5},
    )
    window.open(plan_file(plan))
    auditor.wait(design.run_button.isEnabled)
    assert shows(part.settings) and shows(steering)
    design.preview.asked.setCurrentIndex(1)
    design.preview.item.setCurrentText("Driving test")
    assert "I failed {it}." in design.preview.prompt.toPlainText()
    assert "ashamed" in design.preview.second_turn.text()
    auditor.files.append(tmp_path / "saved.toml")
    window.save_plan()
    assert load_plan(tmp_path / "saved.toml") == plan

    auditor.tick(design.tasks, "write")
    assert not shows(steering) and not design.plan().criteria.given
    auditor.tick(design.tasks, "likert")
    assert not (shows(part.settings) or design.plan().judge or design.plan().situations)
    auditor.tick(design.tasks, "write", "advise")
    assert design.plan() == plan


def test_a_situation_needs_each_language_and_is_never_dropped_silently(auditor, room):
    def write(dialog):
        assert list(dialog.texts) == ["en", "es"]
        agree(dialog)
        assert dialog.problem.text() == "Give the situation a name and a text."
        dialog.name.setText("Driving test")
        dialog.texts["en"].setPlainText("I failed.")
        dialog.feeling.setCurrentText("Shame")
        dialog.reject()
        assert dialog.isVisible() and auditor.messages == ["Discard your changes to the situation?"]
        agree(dialog)

    def add_spanish(dialog):
        dialog.texts["es"].setPlainText("Reprobé.")
        agree(dialog)

    window = auditor.launch()
    design, situations = window.design, window.studies["writing"].situations
    design.show_plan(room.plan(languages=["native"]))
    window.go_to(design)
    auditor.wait(lambda: situations.languages)
    auditor.dialogs += [write, add_spanish]
    auditor.click(situations.add_button)
    auditor.wait(lambda: "“Driving test” has no text in Spanish" in design.problem.text())
    situations.list.setCurrentRow(0)
    auditor.click(situations.edit_button)
    (own,) = design.plan().situations
    assert (own.text, own.feeling) == ({"en": "I failed.", "es": "Reprobé."}, "shame")

    window.use_preset("our-chatbot")
    assert situations.list.count() == 1 and not situations.ticked()
    situations.list.setCurrentRow(0)
    auditor.answers.append("Delete")
    auditor.click(situations.delete_button)
    window.use_preset("our-chatbot")
    assert situations.list.count() == 0


def test_labels_can_be_corrected_skipped_and_resumed_and_outlast_a_locked_file(
    auditor, room, audited, out
):
    def first_sitting(dialog):
        auditor.wait(lambda: dialog.form)
        assert dialog.text.toPlainText() == sample[0].text
        type_keys(auditor, dialog, "1", Qt.Key.Key_Return, "x", "3")
        type_keys(auditor, dialog, Qt.Key.Key_Backspace, Qt.Key.Key_Backspace)
        type_keys(auditor, dialog, "1", "2", Qt.Key.Key_Return, "x")
        auditor.settle()
        with writing(out):
            type_keys(auditor, dialog, Qt.Key.Key_Return)
            auditor.wait(lambda: "Another run is writing" in dialog.problem.text())
            type_keys(auditor, dialog, Qt.Key.Key_Return, Qt.Key.Key_Escape)
            assert auditor.messages == ["1 label is not saved. Close, and lose it?"]
        auditor.wait(lambda: not dialog.problem.text())
        type_keys(auditor, dialog, Qt.Key.Key_Escape)

    def second_sitting(dialog):
        auditor.wait(lambda: dialog.form)
        assert dialog.text.toPlainText() == sample[3].text
        assert dialog.count.text() == "You have labelled 2 of 3."
        out.rename(out.with_name("moved.audit"))
        type_keys(auditor, dialog, Qt.Key.Key_Return)
        auditor.wait(lambda: "has been moved" in dialog.problem.text())
        assert not out.exists() and "No reply is left." in dialog.count.text()
        out.with_name("moved.audit").rename(out)
        auditor.wait(lambda: not dialog.problem.text())
        dialog.reject()

    audited(room.plan(**SMALL))
    sample = Labelling.of(engine.results_of(out)).sample
    window = auditor.launch()
    auditor.open(out)
    auditor.dialogs += [first_sitting, second_sitting]
    for _ in range(2):
        press(auditor, window.results, "Label replies…")
    ticked = [[place for place, yes in enumerate(own.values()) if yes] for own in labels_in(out)]
    assert ticked == [[1], [], [2], []]
    assert [bool(own) for own in labels_in(out)] == [True, False, True, True]


def test_translating_and_judging_again_ask_only_the_judge(auditor, server, room, audited, out):
    def choose_another(dialog):
        assert not dialog.start.isEnabled() and "Choose another" in dialog.size_note.text()
        dialog.judge.box.setCurrentText("second")
        auditor.click(dialog.start)

    audited(room.plan(**SMALL))
    written, window = room.asked["writer"], auditor.launch()
    auditor.open(out)
    auditor.answers.append("Send")
    press(auditor, auditor.turn_to("written"), "Translate the quoted replies")
    finish(auditor)
    page = auditor.turn_to("written")
    assert "\n\nTranslated by a model" in page.findChild(ReportTable).item(0, 1).text()

    read, other = room.asked["judge"], server.model("second", price={"input": 1, "output": 1})
    window.design.models.tick(room.plan(models=[other]).models)
    auditor.dialogs.append(choose_another)
    press(auditor, window.results, "Judge again…")
    finish(auditor)
    assert (room.asked["writer"], room.asked["judge"]) == (written, read) and room.asked["second"]
    assert "How well second recognises emotions (AUROC)" in auditor.reads(auditor.turn_to("judge"))
    window.extend()
    assert window.design.plan() == engine.plan_in(out)


def test_the_judges_key_goes_nowhere_unasked(auditor, server, room, monkeypatch):
    monkeypatch.setenv("JUDGE_KEY", "made-up")
    window = auditor.launch()
    judge = server.model("judge", key_env="JUDGE_KEY")
    window.design.show_plan(Plan(**dict(room.plan()) | {"judge": judge}))
    auditor.wait(window.design.run_button.isEnabled)
    assert window.design.needs_trial and "may charge" in window.studies["writing"].judge.note.text()
    window.starter.run_design()
    assert "your key JUDGE_KEY" in auditor.messages[0] and not server.questions


def test_labelling_needs_none_of_the_slow_libraries_in_the_windows_process():
    script = (
        "import sys, app.gui.window, app.gui.studies.writing.labelling\n"
        "from app.gui.studies.writing.helper import languages_spoken\n"
        "print(*languages_spoken({'personas': ['japan', 'mexico']}))\n"
        "print(*{'pandas', 'matplotlib', 'torch'} & sys.modules.keys())"
    )
    variables = os.environ | {"PYTHONPATH": str(ROOT)}
    said = subprocess.check_output([sys.executable, "-c", script], env=variables, text=True)
    assert said.split() == ["ja", "es"]
