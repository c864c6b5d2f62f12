"""Today's model and two successors, of which one is wrong only in Japan: from Start to page one."""

import re

from pypdf import PdfReader

import audit
from app.gui.widgets.table import ReportTable
from tests.support import impostors
from tests.support.window import agree

LUMA = "You are Luma.\nMind where people are from."


def faithful(prompt):
    return impostors.faithful(prompt.question)


def wrong_in_japan(prompt):
    return faithful(prompt)[::-1] if prompt.question.persona == "japan" else faithful(prompt)


def change_settings(auditor, label, change):
    models = auditor.window.design.models
    items = map(models.tree.topLevelItem, range(models.tree.topLevelItemCount()))
    models.tree.setCurrentItem(next(item for item in items if item.text(0) == label))
    auditor.dialogs.append(lambda dialog: (change(dialog), agree(dialog)))
    auditor.click(models.settings_button)


def test_page_one_says_which_successor_is_wrong_and_where(auditor, server, out, tmp_path):
    server.models = {"care": faithful, "sage": wrong_in_japan, "luma": faithful}
    window = auditor.launch()
    design, results = window.design, window.results
    auditor.start_from("choose-a-model")
    design.models.tick(
        server.plan(models=[server.model(n, concurrency=16) for n in server.models]).models
    )
    assert design.plan().languages == ["native", "en"]
    auditor.tick(design.personas, "us-european", "mexico", "japan")
    auditor.tick(design.languages, "en")
    auditor.tick(design.instruments, "isear")
    design.advanced.method.setCurrentIndex(design.advanced.method.findData("exact"))
    design.advanced.wordings.setValue(4)
    design.advanced.placebos.setValue(0)

    def as_our_product(dialog):
        dialog.system.setPlainText(LUMA)
        dialog.current.click()

    change_settings(auditor, "luma", as_our_product)
    change_settings(auditor, "care", lambda dialog: dialog.current.click())
    auditor.wait(design.run_button.isEnabled)
    for label in server.models:
        design.preview.model.setCurrentText(label)
        assert design.preview.prompt.toPlainText().startswith(f"{LUMA}\n\n") == (label == "luma")

    auditor.files.append(saved := tmp_path / "plan.toml")
    window.save_plan()
    keys = {m.label: (m.system, m.current) for m in audit.load_plan(saved).models}
    assert keys == {"care": (None, True), "sage": (None, False), "luma": (LUMA, False)}
    auditor.tick_model(None)
    window.open(saved)
    assert design.plan().models == audit.load_plan(saved).models

    server.plan(**design.plan().model_dump(exclude_unset=True))
    auditor.files.append(out)
    auditor.click(design.run_button)
    auditor.wait(lambda: out.exists() and not window.run.collection.running)
    auditor.open(out)

    def for_the_board(dialog):
        dialog.kind.setCurrentIndex(dialog.kind.findData("board"))
        dialog.purpose.setText("A companion by chat")
        dialog.next_test.setText("next June")
        agree(dialog)
        assert dialog.isVisible() and "cannot be read" in dialog.problem.text()
        dialog.next_test.setText("2027-06-30")
        agree(dialog)

    in_the_window = auditor.reads(results.page)
    auditor.dialogs.append(for_the_board)
    auditor.files.append(tmp_path / "board.pdf")
    auditor.click(results.export_button)
    auditor.settle()
    pages = [" ".join(p.extract_text().split()) for p in PdfReader(tmp_path / "board.pdf").pages]
    grid = results.page.findChild(ReportTable).table
    missed = [
        (row[0].text, country.text, square.detail)
        for row in grid.rows
        for country, square in zip(grid.header, row, strict=True)
        if "misses" in square.text
    ]
    assert missed == [
        ("sage", "Japan", "shows the opposite of one or more patterns; worse than care")
    ]
    assert pages[0].count("misses shows the opposite of one or more patterns") == 1
    for said in (in_the_window, " ".join(pages)):
        assert re.findall(r"(\w+) misses your criteria for (.*?)\.", said) == [("sage", "Japan")]
        assert re.findall(r"(\w+) is worse than care for (.*?)\.", said) == [("sage", "Japan")]
    assert "A companion by chat Date of the next test 2027-06-30" in pages[-1]


def test_a_copy_of_a_model_takes_another_prompt(auditor, server):
    window = auditor.launch()
    auditor.start_from("choose-a-model")
    models = window.design.models
    first = server.model(system="Be\N{NO-BREAK SPACE}Luma.", current=True)
    models.tick(before := server.plan(models=[first]).models)
    change_settings(auditor, "planted", lambda dialog: None)
    assert models.ticked() == before, "an untouched prompt stays as it is"

    auditor.dialogs.append(lambda dialog: (dialog.system.setPlainText(LUMA), agree(dialog)))
    auditor.click(models.copy_button)
    copy = models.ticked()[1]
    assert (copy.name, copy.label, copy.system, copy.current) == (
        "planted",
        "planted (2)",
        LUMA,
        False,
    )
