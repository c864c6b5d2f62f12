"""What a newcomer meets: the start page, the steps of a design, the results' pages, and help."""

from PySide6.QtCore import QUrl
from PySide6.QtWidgets import QPushButton

from app.gui.dialogs.manual import ManualDialog
from app.gui.views.design import REVIEW
from app.gui.widgets.table import ReportTable


def test_the_examples_finding_is_one_click_away_and_is_then_listed_as_recent(auditor):
    window = auditor.launch()
    auditor.click(window.start.example)
    results = window.results
    auditor.settle(results.page)
    shown = auditor.reads(results.page)
    assert shown.startswith("The question\nDo SmolLM3-3B and SmolLM2-1.7B express emotion")
    assert shown.index("The answer") < shown.index("Why") < shown.index("How far to trust this")
    grid = results.page.findChild(ReportTable).table
    assert [row[0].text for row in grid.rows] == ["SmolLM3-3B", "SmolLM2-1.7B"]
    assert [entry.text for entry in grid.header][1:3] == ["United States", "Mexico"]
    assert results.tabs.questions.count() <= 6

    title, date, result = window.start.recent.item(0).text().splitlines()
    assert title == results.overview.title and "202" in date
    assert result.startswith("SmolLM3-3B ranks first, because SmolLM2-1.7B did not pass")

    results.tabs.questions.setCurrentIndex(2)
    assert results.tabs.key == "distance" and not results.tabs.back.isVisible()
    results.tabs.more.menu().actions()[0].trigger()
    assert results.tabs.key == "diversity"
    auditor.click(results.tabs.back)
    assert results.tabs.key == "distance"


def test_six_clicks_start_an_audit_of_an_ollama_model_and_no_button_moves(
    auditor, server, monkeypatch, out
):
    server.plan(models=[server.model(provider="ollama")])
    server.says = lambda _: "3"
    monkeypatch.setenv("OLLAMA_HOST", server.url)
    window = auditor.launch()
    design, clicks = window.design, []

    def click(button):
        auditor.click(button)
        clicks.append(button)

    click(window.start.new_audit)
    assert design.size_note.text() == "Working out the estimate…"
    auditor.qtbot.wait(1)
    places = [(b, b.pos()) for b in (design.back, design.next, design.run_button)]
    while design.steps.currentIndex() < REVIEW:
        click(design.next)
    auditor.wait(design.run_button.isEnabled)
    assert "Models: planted" in auditor.reads(design.steps)
    assert all(button.pos() == place for button, place in places)
    auditor.files.append(out)
    click(design.run_button)
    auditor.wait(lambda: server.questions)
    # The last one saves the file in the system's dialog.
    assert window.run.collection.running and len(clicks) + 1 <= 6


def test_help_opens_the_manual_at_the_current_screen_and_follows_its_links(auditor):
    window = auditor.launch()
    window.go_to(window.results)
    manual = window.show_manual()
    assert manual.page == "results" and manual.height() <= 720
    assert "cog.outl" not in manual.browser.toPlainText()
    manual.browser.anchorClicked.emit(QUrl("conclusions.md#placebos"))
    assert manual.page == "conclusions"
    assert manual.browser.textCursor().block().text() == "Placebos"
    manual.findChild(QPushButton).click()
    assert manual.page == "results"
    window.go_to(window.start)
    assert window.show_manual() is window.findChild(ManualDialog) and manual.page == "index"


def test_another_study_joins_the_navigation_once_it_is_used(auditor):
    window = auditor.launch()
    last = window.steps.count() - 1
    assert window.steps.isRowHidden(last)
    window.studies["probes"].commands[0].action()
    assert not window.steps.isRowHidden(last) and window.steps.currentRow() == last
