from pathlib import Path

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtWidgets import QLabel, QPushButton

from app.gui.dialogs.details import DetailsDialog
from app.gui.preferences import Preferences
from app.gui.widgets.picture import WIDEST, Picture
from app.gui.widgets.table import ReportTable
from tests.support import planted
from tests.support.window import agree


def press_on(auditor, table, row, column):
    table.setCurrentCell(row, column)
    auditor.qtbot.keyClick(table, Qt.Key.Key_Return)


def test_every_page_of_the_example_in_the_dark(auditor):
    window = auditor.launch()
    window.use_theme("dark")
    window.go_to(window.start)
    auditor.click(window.start.example)
    auditor.settle(window.results.page)
    for key in window.results.overview.pages:
        page = auditor.turn_to(key)
        assert len(auditor.reads(page)) > 100, key
        assert all(picture.rendered for picture in page.findChildren(Picture)), key
    assert "but not the answers of each participant" in auditor.reads(auditor.turn_to("distance"))
    for theme in ("light", "dark") * 3:
        window.use_theme(theme)
        auditor.settle(window.results.page)
        assert (window.palette().window().color().lightness() < 64) == (theme == "dark")
    assert not auditor.messages


def test_from_a_verdict_to_its_items_to_the_raw_replies(auditor, server, audited, out):
    server.says = lambda prompt: "<b>4</b>" if "pride" in prompt.question.item else "2"
    audited(server.plan(repeats=2))
    window = auditor.launch()
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(out)])
    how = (Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, *how))
    auditor.wait(lambda: window.results.snapshot)
    verdicts = auditor.turn_to("summary").findChild(ReportTable)
    press_on(auditor, verdicts, 1, 2)
    details = window.findChild(DetailsDialog)
    auditor.settle(details.page)
    items = details.findChild(ReportTable)
    assert items.rowCount() == 32
    press_on(auditor, items, next(r for r in range(32) if "pride" in items.item(r, 0).text()), 0)
    auditor.settle(details.page)
    assert "1 | Valid | 4 | <b>4</b>" in auditor.reads(details)
    assert {label.textFormat() for label in details.findChildren(QLabel)} == {
        Qt.TextFormat.PlainText
    }
    details.accept()

    verdicts.copy()
    pasted = QGuiApplication.clipboard().mimeData()
    assert pasted.text().splitlines()[2].startswith("H1b\tEuropean") and "<table" in pasted.html()
    QGuiApplication.clipboard().clear()


def test_filters_bars_saved_figures_and_a_comparison(auditor, server, audited, out, tmp_path):
    audited(server.plan(method="exact"), tmp_path / "earlier.audit")
    server.models["other"] = planted.always_engaging
    audited(server.plan(method="exact", models=[server.model(), server.model("other")]))
    window = auditor.launch()
    auditor.open(out)
    auditor.files.append(tmp_path / "earlier.audit")
    window.compare()
    assert "too few phrasings to tell whether anything changed" in auditor.reads(
        auditor.turn_to("comparison")
    )

    window.results.filters["model"].setCurrentText("other")
    window.results.filters["persona"].setCurrentText("Chilean")
    page = auditor.turn_to("answers")
    (picture,) = page.findChildren(Picture)
    for name, opening in (("a.png", b"\x89PNG"), ("a.svg", b"<?xml"), ("a.pdf", b"%PDF")):
        auditor.files.append(name)
        auditor.dialogs.append(agree)
        auditor.click(page.findChild(QPushButton))
        auditor.settle()
        assert Path(name).read_bytes().startswith(opening)
    spot, width = picture.rendered.hotspots[4], min(picture.width(), WIDEST)
    across, down = (spot.left + spot.right) / 2, (spot.top + spot.bottom) / 2
    bar = QPoint(round(across * width), round(down * picture.height()))
    auditor.qtbot.mouseClick(picture, Qt.MouseButton.LeftButton, pos=bar)
    details = window.findChild(DetailsDialog)
    auditor.settle(details.page)
    assert "Chilean, Own success: pride" in auditor.reads(details)
    assert "Emoción: orgullo" in auditor.reads(details)
    details.accept()


def test_a_theme_stored_by_an_earlier_release_is_kept(auditor):
    Preferences().set("theme", "Dark")
    assert auditor.launch().context.dark
