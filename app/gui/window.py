"""The main window. It leads from view to view; the work is done elsewhere."""

import logging
import lzma
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QObject, QSize, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import QCloseEvent, QDesktopServices, QDragEnterEvent, QDropEvent, QPaintEvent
from PySide6.QtWidgets import QListWidget, QStackedWidget, QWidget

from app.gui import files
from app.gui.context import Context
from app.gui.dialogs.details import DetailsDialog
from app.gui.helper.audits import ReportPage, Snapshot, notes_of
from app.gui.icons import icon
from app.gui.jobs import Jobs
from app.gui.menus import OwnActions, build_menus
from app.gui.messages import confirm, explaining, tell
from app.gui.preferences import Preferences, Recent
from app.gui.studies.registry import PARTS
from app.gui.theme import apply_theme
from app.gui.views.design import MODELS, DesignView
from app.gui.views.monitoring import Monitoring
from app.gui.views.presets import PRESETS
from app.gui.views.results import ResultsView
from app.gui.views.run import RunView
from app.gui.views.start import StartView
from app.gui.views.starter import Starter
from app.gui.widgets.busy import BusyBar
from app.gui.widgets.parts import button, holding, named, row
from app.gui.workspace import Workspace
from audit import Plan, engine, load_plan
from audit.documents import write_document
from audit.files import personal, replacing, shipped
from audit.i18n import current_language, proposed, tr
from audit.report import Link
from audit.words import sentences

if TYPE_CHECKING:
    from app.gui.dialogs.manual import ManualDialog

_FIRST_PRESET = "quick-check"
# Icons of the window's own views. The studies' views follow them.
_ICONS = ("start", "design", "run", "results")
# The manual's page for each step of the design.
_DESIGN_PAGES = ("models", "cultures", "questionnaires", "choosing", "conclusions")


class MainWindow(Workspace):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Emotion Audit")
        self.setAcceptDrops(True)
        Notices(self).told.connect(self._announce, Qt.ConnectionType.QueuedConnection)
        self._preferences = preferences = Preferences()
        self.context = context = Context(Jobs(self), preferences)
        self.studies = {key: part(self) for key, part in PARTS.items()}
        studies = list(self.studies.values())
        commands = [command for study in studies for command in study.commands]
        self.start, self.design = StartView(), DesignView(context, studies, commands)
        self.run, self.results = RunView(context), ResultsView(context, commands)
        self.starter = Starter(self, context, self.design, self.run, self.results)
        self.monitoring = Monitoring(self, context, self.design, self.run, self.results)
        views: list[tuple[str, QWidget]] = [
            (tr("Start"), self.start),
            (tr("Design"), self.design),
            (tr("Run"), self.run),
            (tr("Results"), self.results),
            *(step for study in studies for step in study.steps.items()),
        ]
        self.steps, self.stack = named(QListWidget(), tr("Steps")), QStackedWidget()
        self.steps.setProperty("role", "steps")
        self.steps.setFixedWidth(146)
        self.steps.setIconSize(QSize(20, 20))
        for title, view in views:
            self.steps.addItem(title)
            self.stack.addWidget(view)
        self._study_of = {v: key for key, own in self.studies.items() for v in own.steps.values()}
        for view, key in self._study_of.items():
            is_unused = key not in preferences.get("used", [])
            self.steps.setRowHidden(self.stack.indexOf(view), is_unused)
        layout = row(self.steps, self.stack)
        layout.setSpacing(0)
        self.setCentralWidget(holding(layout))
        self._exported = Path()
        self._open_export = button(tr("Open it"), self._show_export)
        self.statusBar().addPermanentWidget(self._open_export)
        self.statusBar().addPermanentWidget(busy := BusyBar())
        busy.hide()
        context.jobs.busy_changed.connect(busy.follow)
        self._open_export.hide()
        own = OwnActions(
            new=self.new_audit,
            browse=self.browse,
            save_plan=self.save_plan,
            run=self.starter.run_design,
            register=self.register,
            extend=self.extend,
            compare=self.compare,
            monitor=self.monitoring.show_dialog,
            steps=[(title, partial(self.go_to, view)) for title, view in views[: len(_ICONS)]],
            help=self.show_manual,
            terms=lambda: self.show_manual().show_terms(),
            use_theme=self.use_theme,
        )
        self._needing_audit = build_menus(self, own)
        self._connect()
        self._sync()
        self.go_to(self.start)
        # Last, since under a style sheet Qt restyles every widget whenever it gets a new parent.
        context.dark = apply_theme(preferences.theme())
        self._show_icons()
        self.resize(1240, 680)
        for part, name in (
            (self.restoreGeometry, "geometry"),
            (self.design.splitter.restoreState, "split"),
        ):
            part(QByteArray.fromHex(preferences.get(name, "").encode()))
        self.painted = False

    def _connect(self) -> None:
        run, results = self.run, self.results
        self.steps.currentRowChanged.connect(self.stack.setCurrentIndex)
        self.design.preset_chosen.connect(self.use_preset)
        self.start.audit_wanted.connect(self.new_audit)
        self.start.example_wanted.connect(self.open_example)
        self.start.file_chosen.connect(self.open)
        self.start.browse_wanted.connect(self.browse)
        self.design.run_wanted.connect(self.starter.run_design)
        self.design_wanted.connect(lambda: self.go_to(self.design))
        self.announced.connect(self._announce)
        self.audit_made.connect(self.open)
        run.grew.connect(lambda snapshot: results.follow(snapshot, not run.collection.running))
        self.starter.began.connect(lambda: self.go_to(run))
        self.starter.began.connect(self._sync)
        self.monitoring.view_wanted.connect(self.go_to)
        run.ended.connect(self._sync)
        run.ended.connect(lambda: self.design.offer_library())  # an extension has less left to ask
        run.cancelled.connect(lambda: self.go_to(self.design))
        run.results_wanted.connect(lambda: self.open(run.path) if run.path else None)
        run.summary.followed.connect(lambda link: self._show_details(run.snapshot, link))
        results.page.followed.connect(lambda link: self._show_details(results.snapshot, link))
        results.opened.connect(self._sync)
        results.resume_wanted.connect(self.starter.resume)
        results.announced.connect(self._announce)
        results.exported.connect(self._announce_export)
        results.page.extension_wanted.connect(lambda: self.starter.add_controls(results.snapshot))
        run.summary.extension_wanted.connect(lambda: self.starter.add_controls(run.snapshot))
        results.page.settling_wanted.connect(self._settle)
        run.summary.settling_wanted.connect(self._settle)
        for study in self.studies.values():
            study.connect_views()

    def go_to(self, view: QWidget) -> None:
        """A study's own view joins the list once it has been used."""
        place = self.stack.indexOf(view)
        if self.steps.isRowHidden(place):
            self.steps.setRowHidden(place, False)
            used = [*self._preferences.get("used", []), self._study_of[view]]
            self._preferences.set("used", used)
        self.steps.setCurrentRow(place)

    def show_manual(self) -> "ManualDialog":
        """Open the manual at the page for the current screen."""
        from app.gui.dialogs.manual import CONTENTS, ManualDialog

        pages: dict[QWidget | None, str] = {
            self.design: _DESIGN_PAGES[self.design.steps.currentIndex()],
            self.run: "running",
            self.results: "results",
            **{view: self.studies[key].manual for view, key in self._study_of.items()},
        }
        manual = self.findChild(ManualDialog) or ManualDialog(self)
        manual.show()
        manual.raise_()
        manual.turn_to(pages.get(self.stack.currentWidget()) or CONTENTS)
        return manual

    def _show_icons(self) -> None:
        for place in range(self.steps.count()):
            self.steps.item(place).setIcon(icon(_ICONS[place] if place < len(_ICONS) else "study"))
        self.start.show_icons()

    def open(self, path: Path) -> None:
        """An audit, a plan, or what a study imports, by its suffix."""
        if any(study.open(path) for study in self.studies.values()):
            return
        if path.suffix.lower() == ".toml":
            with explaining(self):
                self._show_plan(load_plan(path))
        else:
            self.go_to(self.results)
            self.results.open(path)

    def _show_plan(self, plan: Plan) -> None:
        if not plan.standalone:
            self.design.show_plan(plan)
            self.go_to(self.design)
            return
        question = tr(
            "The plan “{title}” uses no personas, so it cannot be shown under Design. Run the "
            "plan?",
            title=plan.title,
        )
        if confirm(self, question, tr("Run")):
            self.starter.run_at_its_cost(plan)

    def _show_details(self, snapshot: Snapshot | None, link: Link) -> None:
        if snapshot:
            own = filter(None, (study.details(snapshot, link) for study in self.studies.values()))
            dialog = next(own, None) or DetailsDialog(self.results, self.context, snapshot, link)
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()

    def browse(self) -> None:
        if path := files.to_open(self, self.context, tr("Open"), files.AUDIT_OR_PLAN):
            self.open(path)

    def open_example(self, name: str) -> None:
        # A copy, so that attaching a baseline leaves the shipped one alone.
        copy = personal(f"{name}-smollm3.audit")
        with explaining(self):
            if not copy.exists():
                packed = shipped("resources", "examples", f"{name}.audit.xz").read_bytes()
                with replacing(copy) as scratch:
                    scratch.write_bytes(lzma.decompress(packed))
            self.open(copy)

    def new_audit(self) -> None:
        self.use_preset(_FIRST_PRESET, adaptive=True)

    def use_preset(self, key: str, adaptive: bool = False) -> None:
        if self._fill_design(key, adaptive):
            self.go_to(self.design)

    def _fill_design(self, key: str, adaptive: bool) -> bool:
        """Fill Design from a preset, and return whether the user's library allows that preset."""
        plan = load_plan(shipped("resources", "plans", f"{key}.toml"))
        for study in self.studies.values():
            if (adapted := study.adapt_preset(plan)) is None:
                self.design.show_preset(None)
                return False
            plan = adapted
        if adaptive or "method" not in plan.model_fields_set:
            plan = plan.model_copy(update={"method": "adaptive"})
        plan = plan.model_copy(update={"title": proposed(plan.title)})
        self.design.show_plan(plan, with_models=PRESETS[key].with_models)
        if PRESETS[key].for_a_service:
            self.design.models.tick_only_services()
        self.design.show_preset(key)
        self.design.steps.setCurrentIndex(MODELS)
        return True

    def use_theme(self, theme: str) -> None:
        self._preferences.set("theme", theme)
        self.context.dark = apply_theme(theme)
        self._show_icons()
        self.results.show_page()
        self.theme_changed.emit()

    def save_plan(self) -> None:
        with explaining(self):
            plan = self.design.plan()
            if path := files.to_save(self, self.context, files.file_stem(plan.title), files.PLAN):
                write_document(path, plan)
                self._announce(tr("Saved {path}", path=path))

    def register(self) -> None:
        def registered(path: Path, notes: list[str]) -> None:
            self.open(path)
            told = tr(
                "The preregistration is saved beside {file}. Only a registry such as OSF can "
                "certify the date of a preregistration, so upload that PDF to a registry first. "
                "Then choose Resume to run the audit.",
                file=path.name,
            )
            tell(self, sentences(told, *notes))

        with explaining(self):
            plan = self.design.plan()
            if path := files.to_save(
                self, self.context, files.file_stem(plan.title), files.NEW_AUDIT
            ):
                work = partial(
                    notes_of, partial(engine.register, plan, path, current_language().code)
                )
                self._announce(tr("Writing {file}…", file=path.name))
                done, failed = partial(registered, path), partial(tell, self)
                self.context.jobs.start(self, work, done, failed, name="register", heavy=True)

    def extend(self) -> None:
        overview, snapshot = self.results.overview, self.results.snapshot
        if not (overview and snapshot):
            return
        if not any(study.extend(overview.plan, snapshot.path) for study in self.studies.values()):
            self.design.show_plan(overview.plan, extending=snapshot.path)
            self.go_to(self.design)

    def _settle(self, page: ReportPage) -> None:
        """Show in Design a plan that extends the audit to settle its unclear results."""

        def show(plan: Plan | None) -> None:
            if not plan:
                tell(
                    self,
                    tr("Asking more questions would not settle any unclear result in this audit."),
                )
                return
            self.design.show_plan(plan, extending=page.snapshot.path)
            self.go_to(self.design)

        self.context.jobs.start(self, page.settling_plan, show, partial(tell, self), heavy=True)

    def compare(self) -> None:
        self.go_to(self.results)
        self.results.compare_with()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.painted:
            self.painted = True
            # Only now, or reading the library and looking for Ollama would delay the first paint.
            QTimer.singleShot(0, self, self._fill_empty_design)
            QTimer.singleShot(0, self, self.design.models.refresh)

    def _fill_empty_design(self) -> None:
        if not self.design.is_filled:
            self._fill_design(_FIRST_PRESET, adaptive=True)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        path = Path(next(url for url in event.mimeData().urls() if url.isLocalFile()).toLocalFile())
        QTimer.singleShot(0, self, lambda: self.open(path))  # a dialog here would block the drag

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.run.collection.running:
            event.ignore()
            question = tr("An audit is running. Pause it and quit? You can resume it later.")
            if confirm(self, question, tr("Pause and quit")):
                if self.run.collection.running:
                    self.run.ended.connect(lambda: self.close())
                    self.run.stop()
                else:
                    QTimer.singleShot(0, self, self.close)
            return
        for name, state in (
            ("geometry", self.saveGeometry()),
            ("split", self.design.splitter.saveState()),
        ):
            self._preferences.set(name, bytes(state.data()).hex())
        self.context.jobs.close()

    def _sync(self) -> None:
        """Bring the title, the menus and the recent files in line with what is open."""
        overview, snapshot = self.results.overview, self.results.snapshot
        for action in self._needing_audit:
            action.setEnabled(bool(snapshot))
        if snapshot and overview:
            self.setWindowTitle(f"{snapshot.path.name} – Emotion Audit")
            self._preferences.opened(
                Recent(snapshot.path, overview.title, overview.date, overview.answer)
            )
            self.results.resume.setVisible(not (overview.complete or self.run.collection.running))
        if self.run.snapshot:
            self._preferences.opened(Recent(self.run.snapshot.path))
        self.start.show_recent(self._preferences.recent())

    def _announce(self, message: str) -> None:
        self._open_export.hide()
        self.statusBar().showMessage(message)

    def _announce_export(self, path: Path) -> None:
        self._exported = path
        self._announce(tr("Saved {path}", path=path))
        self._open_export.show()

    def _show_export(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(self._exported))


class Notices(QObject):
    """What the engine says in passing, from any thread. `told` arrives on the window's thread."""

    told = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        logger, handler = logging.getLogger("audit"), _Handler(self)
        logger.addHandler(handler)
        self.destroyed.connect(lambda: logger.removeHandler(handler))


class _Handler(logging.Handler):
    def __init__(self, notices: Notices) -> None:
        super().__init__()
        self._notices = notices

    def emit(self, record: logging.LogRecord) -> None:
        self._notices.told.emit(record.getMessage())
