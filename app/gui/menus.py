"""The menu bar and its shortcuts."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QActionGroup, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from app.gui.dialogs import files
from app.gui.theme import THEMES
from audit.files import personal
from audit.report.terms import EXPLANATIONS
from audit.version import __version__

if TYPE_CHECKING:
    from app.gui.window import MainWindow


def build_menus(window: "MainWindow", theme: str) -> list[QAction]:
    """Returns the actions that need an open audit."""
    bar, results = window.menuBar(), window.results

    menu = bar.addMenu("&File")
    _add(menu, "&New audit", partial(window.use_preset, "quick-check"), "Ctrl+N")
    _add(menu, "&Open audit or plan…", window.browse, "Ctrl+O")
    _add(menu, "&Save plan…", window.save_plan, "Ctrl+S")
    menu.addSeparator()
    needing = [
        _add(menu, "Export &PDF report…", results.export_report, "Ctrl+E"),
        _add(menu, "Export &tables to Excel…", partial(results.export, files.WORKBOOK)),
        _add(menu, "Export &replies to CSV…", partial(results.export, files.REPLIES)),
        _add(menu, "Export a corpus's &calibrated labels…", results.export_labels),
    ]
    menu.addSeparator()
    _add(menu, "&Quit", window.close, "Ctrl+Q")

    menu = bar.addMenu("&Audit")
    _add(menu, "&Run…", window.run_design, "Ctrl+R")
    needing += [
        _add(menu, "&Extend this audit's plan", window.extend),
        _add(menu, "&Compare with an earlier audit…", window.compare),
        _add(menu, "&Attach people's answers…", window.attach),
    ]

    menu = bar.addMenu("&Library")
    _add(menu, "&Import people's answers…", window.import_humans, "Ctrl+I")
    _add(menu, "Import or download a &corpus…", window.import_corpus)
    _add(menu, "&Personas…", window.design.edit_personas)
    _add(menu, "Languages and &wording…", window.design.edit_wording)
    _add(menu, "Show my &files", _show_folder)

    menu = bar.addMenu("&View")
    for number, (name, view) in enumerate(window.views.items(), 1):
        _add(menu, name, partial(window.go_to, view), f"Ctrl+{number}")
    menu.addSeparator()
    group = QActionGroup(window)
    for name in THEMES:
        action = group.addAction(_add(menu, f"{name} theme", partial(window.use_theme, name)))
        action.setCheckable(True)
        action.setChecked(name == theme)

    menu = bar.addMenu("&Help")
    terms = "".join(f"<p><b>{term}.</b> {meaning}</p>" for term, meaning in EXPLANATIONS.items())
    _add(menu, "What the &numbers mean", partial(QMessageBox.about, window, "Terms", terms), "F1")
    about = f"Emotion Audit {__version__}, under the MIT licence. It uses Qt, under the LGPL."
    _add(menu, "&About", partial(QMessageBox.about, window, "Emotion Audit", about))
    return needing


def _add(menu: QMenu, text: str, work: Callable[[], object], keys: str = "") -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: work())
    return action


def _show_folder() -> None:
    personal().mkdir(parents=True, exist_ok=True)
    QDesktopServices.openUrl(QUrl.fromLocalFile(personal()))
