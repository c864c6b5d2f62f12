"""The menu bar and its shortcuts."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QActionGroup, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox

from app.gui import files
from app.gui.language import OF_THE_SYSTEM, choose_language, language_names
from app.gui.preferences import Preferences
from app.gui.theme import THEMES
from app.gui.views.imports import Imports
from app.gui.views.library import Library
from app.gui.views.results import ResultsView
from app.gui.widgets.parts import each_translated
from audit.engine import glossary
from audit.files import personal
from audit.i18n import tr
from audit.version import __version__

if TYPE_CHECKING:
    from app.gui.views.agents import AgentCommands
    from app.gui.views.dialogues import DialogueCommands

Command = Callable[[], object]


class Commands(NamedTuple):
    """What the window itself does for the menus. `steps` holds each view's title and way there."""

    new: Command
    browse: Command
    save_plan: Command
    run: Command
    extend: Command
    compare: Command
    steps: list[tuple[str, Command]]
    use_theme: Callable[[str], None]
    agents: Callable[[], "AgentCommands"]
    dialogues: Callable[[], "DialogueCommands"]


def build_menus(
    window: QMainWindow,
    commands: Commands,
    library: Library,
    results: ResultsView,
    imports: Imports,
    preferences: Preferences,
) -> list[QAction]:
    """Returns the actions that need an open audit."""
    bar = window.menuBar()

    menu = bar.addMenu(tr("&File"))
    _add(menu, tr("&New audit"), commands.new, "Ctrl+N")
    _add(menu, tr("&Open audit or plan…"), commands.browse, "Ctrl+O")
    _add(menu, tr("&Save plan…"), commands.save_plan, "Ctrl+S")
    menu.addSeparator()
    needing = [
        _add(menu, tr("Export &PDF report…"), results.export_report, "Ctrl+E"),
        _add(menu, tr("Export &tables to Excel…"), partial(results.export, files.WORKBOOK)),
        _add(menu, tr("Export &replies to CSV…"), partial(results.export, files.REPLIES)),
        _add(menu, tr("Export a corpus's &calibrated labels…"), results.export_labels),
    ]
    menu.addSeparator()
    _add(menu, tr("&Quit"), window.close, "Ctrl+Q")

    menu = bar.addMenu(tr("&Audit"))
    _add(menu, tr("&Run…"), commands.run, "Ctrl+R")
    needing += [
        _add(menu, tr("&Extend this audit's plan"), commands.extend),
        _add(menu, tr("&Compare with an earlier audit…"), commands.compare),
        _add(menu, tr("&Attach people's answers…"), imports.attach),
    ]

    menu = bar.addMenu(tr("&Library"))
    _add(menu, tr("&Import people's answers…"), imports.import_survey, "Ctrl+I")
    _add(menu, tr("&Type people's answers from a paper…"), imports.type_from_a_paper)
    _add(menu, tr("Import or download a &corpus…"), imports.import_corpus)
    menu.addSeparator()
    _add(menu, tr("New &questionnaire…"), library.build_questionnaire)
    _add(menu, tr("New questionnaire from a &survey file…"), imports.import_questionnaire)
    _add(menu, tr("&Personas…"), library.edit_personas)
    _add(menu, tr("Languages and &wording…"), library.edit_wording)
    menu.addSeparator()
    _add(menu, tr("&Edit, rename or delete my own…"), library.edit_own)
    _add(menu, tr("Show my &files"), _show_folder)

    agents, dialogues = commands.agents, commands.dialogues
    other_studies = bar.addMenu(tr("&Other studies"))
    menu = other_studies.addMenu(tr("&Agents"))
    _add(menu, tr("&Import an agent's log…"), lambda: agents().import_log())
    _add(menu, tr("&Check a log…"), lambda: agents().check_log())
    menu.addSeparator()
    _add(menu, tr("&Skills…"), lambda: agents().edit_skills())
    _add(menu, tr("&Train a router…"), lambda: agents().train())
    needing += [
        _add(menu, tr("Test this audit's &router…"), lambda: agents().play()),
        _add(menu, tr("&Evolve this audit's skills…"), lambda: agents().evolve()),
        _add(menu, tr("&Keep the evolved skills…"), lambda: agents().keep_evolved()),
    ]

    menu = other_studies.addMenu(tr("&Dialogues"))
    _add(menu, tr("&Import or download dialogues…"), imports.import_dialogues)
    _add(menu, tr("&Train a forecaster…"), lambda: dialogues().train())
    needing.append(_add(menu, tr("Try a &reply…"), lambda: dialogues().try_reply(), "Ctrl+T"))

    menu = bar.addMenu(tr("&View"))
    for number, (title, go) in enumerate(commands.steps, 1):
        _add(menu, title, go, f"Ctrl+{number}")
    menu.addSeparator()
    _add_choices(menu, each_translated(THEMES), preferences.theme(), commands.use_theme)
    menu.addSeparator()
    languages = menu.addMenu(tr("&Language"))
    menu.aboutToShow.connect(partial(_offer_languages, languages, window, preferences))

    menu = bar.addMenu(tr("&Help"))
    _add(menu, tr("What the &numbers mean"), partial(_show_terms, window), "F1")
    _add(menu, tr("&About"), partial(_show_about, window))
    return needing


def _add(menu: QMenu, text: str, work: Command, keys: str = "") -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: work())
    return action


def _add_choices(
    menu: QMenu, titles: dict[str, str], chosen: str, choose: Callable[[str], None]
) -> None:
    group = QActionGroup(menu)
    for key, title in titles.items():
        action = group.addAction(_add(menu, title, partial(choose, key)))
        action.setCheckable(True)
        action.setChecked(key == chosen)


def _offer_languages(menu: QMenu, window: QMainWindow, preferences: Preferences) -> None:
    """Only when they are wanted: loading their names would delay the first paint."""
    if menu.isEmpty():
        titles = {OF_THE_SYSTEM: tr("The system's language")} | language_names()
        choose = partial(choose_language, window, preferences)
        _add_choices(menu, titles, preferences.language(), choose)


def _show_folder() -> None:
    personal().mkdir(parents=True, exist_ok=True)
    QDesktopServices.openUrl(QUrl.fromLocalFile(personal()))


def _show_terms(window: QMainWindow) -> None:
    terms = (f"<p><b>{tr(term.name)}.</b> {tr(term.meaning)}</p>" for term in glossary())
    QMessageBox.about(window, tr("Terms"), "".join(terms))


def _show_about(window: QMainWindow) -> None:
    about = tr(
        "Emotion Audit {version}, under the MIT licence. It uses Qt, under the LGPL.",
        version=__version__,
    )
    QMessageBox.about(window, "Emotion Audit", about)
