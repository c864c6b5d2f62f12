"""Watching a run: each model's progress, and the conclusions as they fill in."""

import time
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QProgressBar, QWidget

from app.gui.collection import Collection
from app.gui.context import Context
from app.gui.helper.audits import SUMMARY, ReportPage, Snapshot
from app.gui.messages import confirm, explaining
from app.gui.widgets.page import PageView
from app.gui.widgets.parts import Banner, button, column, holding, label, named, row, scrolling
from app.status import status
from audit import AuditError, Plan, Progress
from audit.collect import Consent
from audit.i18n import proposed, tr, trn
from audit.report import outcome_counts
from audit.words import duration, sentences

_REFRESH_MS = 3000
_ROW_HEIGHT, _MOST_ROWS = 46, 5


class RunView(QWidget):
    """Shows a run's progress. `grew` signals that the audit file holds new data."""

    grew = Signal(object)
    ended = Signal(bool)
    cancelled = Signal()
    results_wanted = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.path: Path | None = None
        self.snapshot: Snapshot | None = None
        self._plan: Plan | None = None
        self._stopping = self._cancelling = self._has_news = False
        self._needs_trial = self._has_batches = self._takes_library = False
        self._fractions: dict[str, float] = {}
        self.rows: dict[str, tuple[QProgressBar, QLabel]] = {}
        self.collection = Collection(self)
        self.collection.progressed.connect(self._show)
        self.collection.estimated.connect(self._ask_to_go_on)
        self.collection.ended.connect(self._end)
        self.title, self.state = label(tr("Nothing is running"), "title"), label(role="note")
        self.state.setText(tr("Choose what to ask under Design, then press Run."))
        self.problem, self.notes = Banner(), Banner()
        self.collection.noted.connect(
            lambda note: self.notes.say(sentences(self.notes.text(), note))
        )
        self.pause = button(tr("&Pause"), self.stop)
        self.resume = button(tr("Re&sume"), self._resume, "primary")
        self.go_on = button(tr("&Go on"), partial(self._go_on, Consent.GO_ON), "primary")
        self.read = button(
            tr("&Go on"), partial(self._go_on, Consent.READ_PROBABILITIES), "primary"
        )
        self.sample = button(tr("&Go on"), partial(self._go_on, Consent.GO_ON))
        self.cancel = button(tr("&Cancel"), self._cancel)
        self.see_results = button(tr("See resul&ts"), self.results_wanted.emit, "primary")
        self._models = scrolling(QWidget(), tr("Progress of each model"))
        self._models.setFixedHeight(0)
        self.summary = PageView(context, tr("Results so far"))
        head = row()
        head.addLayout(column(self.title, self.state), 1)
        head.addLayout(row(self.pause, self.resume, self.go_on, self.cancel, self.see_results))
        layout = column(
            head, self.notes, self.problem, row(self.read, self.sample, None), self._models
        )
        layout.addWidget(self.summary, 1)
        layout.setContentsMargins(16, 12, 16, 12)
        self.setLayout(layout)
        self._ticker = QTimer(self, interval=_REFRESH_MS)
        self._ticker.timeout.connect(self._refresh)
        self._offer()

    def begin(
        self,
        plan: Plan,
        path: Path,
        as_stored: bool = False,
        trial: bool = False,
        refresh: bool = False,
    ) -> None:
        """Start a run.

        `as_stored` resumes the plan stored in the file. `refresh` replaces the file's copies of
        documents with the library's.
        """
        self._takes_library = refresh
        self._needs_trial = trial
        self._has_batches = any(model.batch for model in plan.models_and_judge)
        self._plan, self.path = None if as_stored else plan, path
        self.title.setText(proposed(plan.title))
        self.summary.say(tr("The results appear here as the run goes on."))
        self._grid, self.rows, self._fractions = QGridLayout(), {}, {}
        for place, stretch in enumerate((2, 2, 4)):
            self._grid.setColumnStretch(place, stretch)
        self._models.setWidget(holding(self._grid))
        if plan.prompts_its_models:
            for model in plan.models_and_judge:
                self._add_row(model.label)
        self._start()

    def continue_with(
        self,
        plan: Plan,
        path: Path,
        as_stored: bool = False,
        trial: bool = False,
        refresh: bool = False,
    ) -> None:
        """Like `begin`, but raises if the file is gone, since everything would be asked again."""
        _check_still_there(path)
        self.begin(plan, path, as_stored, trial, refresh)

    def _resume(self) -> None:
        with explaining(self):
            if self.path and any(self._fractions.values()):
                _check_still_there(self.path)
            self._start()

    def _add_row(self, name: str) -> None:
        title = tr("Progress of {name}", name=name)
        bar = named(QProgressBar(maximum=1000, value=0, format=""), title)
        self.rows[name] = (bar, label(tr("Starting"), "note"))
        for place, widget in enumerate((label(name), *self.rows[name])):
            self._grid.addWidget(widget, len(self.rows) - 1, place)
        self._models.setFixedHeight(_ROW_HEIGHT * min(_MOST_ROWS, len(self.rows)))

    def stop(self) -> None:
        self._stopping = True
        self.state.setText(tr("Stopping: waiting for what is under way…"))
        self.collection.stop()
        self._offer()

    def _start(self) -> None:
        assert self.path
        self._stopping = self._cancelling = False
        self.problem.say()
        self.notes.say()
        self.collection.start(self._plan, self.path, self._needs_trial, refresh=self._takes_library)
        self._ticker.start()
        if self.collection.running:
            self._show_running()

    def _show_running(self) -> None:
        assert self.path
        if self._needs_trial:
            self.state.setText(
                tr("First, a test run of a few requests measures the time and the cost.")
            )
            self._offer(self.cancel)
            return
        saved = tr("Running. Everything is saved immediately in {file}.", file=self.path.name)
        self.state.setText(saved)
        self._offer(self.pause, self.cancel)

    def _ask_to_go_on(self, estimate: str, shortcut: list[float] | None) -> None:
        self.state.setText(tr("The test run is over. Nothing more is asked until you go on."))
        self.problem.say(estimate)
        for _, words in self.rows.values():
            words.clear()
        if not shortcut:
            self._offer(self.go_on, self.cancel)
            return
        reading, sampling = map(duration, shortcut)
        self.read.setText(tr("&Read probabilities ({time})", time=reading))
        self.sample.setText(tr("Sa&mple where needed (up to {time})", time=sampling))
        self._offer(self.read, self.sample, self.cancel)

    def _go_on(self, consent: Consent) -> None:
        self._needs_trial = False
        self.problem.say()
        self.collection.go_on(consent)
        self._show_running()

    def _end_batches(self) -> bool:
        """Offer to cancel the run's batches, and return whether cancelling has started."""
        question = tr(
            "Also cancel this run's batches at the service? The replies that are already done are "
            "kept."
        )
        self._has_batches, had = False, self._has_batches
        if not (had and self.path and self.path.exists()):
            return False
        if not confirm(self, question, tr("Cancel the batches")):
            return False
        self.state.setText(tr("Ending the batches, which can take ten minutes…"))
        self.collection.start(None, self.path, cancelling=True)
        self._offer()
        return True

    def _cancel(self) -> None:
        self._cancelling = True
        if self.collection.running:
            self.stop()
        else:
            self._end(False, "")

    def _show(self, progress: Progress) -> None:
        if progress.model not in self.rows:  # a ruler to train, or activations to read
            self._add_row(progress.model)
        bar, words = self.rows[progress.model]
        bar.setValue(int(1000 * progress.fraction))
        cells = trn(
            "{done:,} of {count:,} questions",
            "{done:,} of {count:,} questions",
            progress.total,
            done=progress.done,
        )
        bar.setFormat(cells if progress.total else "")
        words.setText(
            "\n".join(filter(None, (status(progress), outcome_counts(progress.outcomes))))
        )
        self._has_news |= progress.fraction > self._fractions.get(progress.model, 0)
        self._fractions[progress.model] = progress.fraction

    def _refresh(self, last: bool = False) -> None:
        if self.path and self._has_news and (last or not self.summary.busy):
            self._has_news = False
            snapshot = self.snapshot = Snapshot(self.path, time.time())
            self.summary.open(ReportPage(snapshot, SUMMARY))
            self.grew.emit(snapshot)

    def _end(self, complete: bool, problem: str) -> None:
        if self._cancelling and not complete and self._end_batches():
            return
        self._ticker.stop()
        started = any(self._fractions.values())
        self._has_news = started and bool(self.path and self.path.exists())
        self._refresh(last=True)
        self.problem.say(problem)
        results = [self.see_results] if started else []
        if complete:
            self.state.setText(tr("Finished."))
            self._offer(self.see_results)
        elif self._cancelling:
            self.state.setText(tr("Cancelled. What is done so far stays in the audit file."))
            self._offer(*results)
            self.cancelled.emit()
        else:
            self.state.setText(self._why_idle(started))
            self.resume.setText(tr("Re&sume") if started else tr("Try a&gain"))
            self._offer(self.resume, self.cancel, *results)
        if not started:
            self.summary.say("")
            for _, words in self.rows.values():
                words.clear()
        self.ended.emit(complete)

    def _why_idle(self, started: bool) -> str:
        if not started:
            return tr("Nothing was asked.")
        paused = tr("Paused. Nothing is lost.")
        if self.path and not self.path.exists():
            return tr("Paused, because the audit file is missing.")
        if self._stopping:
            return paused
        fix = tr(
            "To change a limit or a model, edit the plan under Design, then run it again with the "
            "same audit file."
        )
        return sentences(paused, fix)

    def _offer(self, *buttons: QWidget) -> None:
        after_a_trial = (self.go_on, self.read, self.sample)
        for each in (self.pause, self.resume, *after_a_trial, self.cancel, self.see_results):
            each.setVisible(each in buttons)


def _check_still_there(path: Path) -> None:
    if not path.exists():
        raise AuditError(
            tr(
                "{path} has been moved, renamed or deleted; open it where it now is, and go on "
                "from there.",
                path=path,
            )
        )
