"""The ways in which a run begins: from the design, by resuming, or by adding the controls."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from app.gui import files
from app.gui.context import Context
from app.gui.helper.audits import Overview, Snapshot, overview_of
from app.gui.helper.plans import Preview, Size, preview_of, size_of
from app.gui.messages import confirm, explaining, tell
from app.gui.preferences import Preferences
from app.gui.views.design import DesignView
from app.gui.views.results import ResultsView
from app.gui.views.run import RunView
from audit import AuditError, Plan
from audit.i18n import tr
from audit.prompts import MOST_WORDINGS, USUAL_PLACEBOS
from audit.providers import (
    KeyUse,
    address_of,
    is_remote,
    may_charge,
    may_send_key,
    needs_approval,
    origin,
    variable_for,
)
from audit.words import listed


class Starter(QObject):
    began = Signal()

    def __init__(
        self,
        window: QWidget,
        context: Context,
        design: DesignView,
        run: RunView,
        results: ResultsView,
    ) -> None:
        super().__init__(window)
        self._window, self._context = window, context
        self._design, self._run, self._results = design, run, results

    def run_design(self) -> None:
        with explaining(self._window):
            design = self._design
            self.run_plan(
                design.plan(), design.extending, design.needs_trial, design.refresh.isChecked()
            )

    def run_plan(
        self, plan: Plan, path: Path | None = None, trial: bool = False, refresh: bool = False
    ) -> None:
        """Run the plan into the audit at `path`, or else into a file that the user chooses."""
        with explaining(self._window):
            if not self._may_start(plan):
                return
            if path:
                self._run.continue_with(plan, path, trial=trial, refresh=refresh)
            elif path := files.to_save(
                self._window, self._context, files.file_stem(plan.title), files.AUDIT
            ):
                self._run.begin(plan, path, trial=trial)
            if path:
                self.began.emit()

    def run_at_its_cost(self, plan: Plan, path: Path | None = None) -> None:
        """Run a plan whose size Design has not shown, confirming first if it is paid or long."""

        def begin(size: Size) -> None:
            is_free = not any(map(may_charge, plan.models_and_judge))
            is_slow = size.is_long and is_free and plan.standalone
            if is_slow and not size.can_be_timed:  # a test run would have nothing to measure
                agreed = confirm(self._window, size.told, tr("Run"))
            else:
                agreed = may_spend_more(self._window, plan, size.told, tr("Run"))
            if agreed:
                self.run_plan(plan, path, trial=is_slow and size.can_be_timed)

        failed = partial(tell, self._window)
        self._context.jobs.start(self, partial(size_of, plan, path), begin, failed, heavy=True)

    def resume(self) -> None:
        overview, snapshot = self._results.overview, self._results.snapshot
        with explaining(self._window):
            if overview and snapshot and self._may_start(overview.plan):
                self._run.continue_with(overview.plan, snapshot.path, as_stored=True)
                self.began.emit()

    def add_controls(self, snapshot: Snapshot | None) -> None:
        """Extend the audit with all the wordings, and with placebos in every task."""

        def estimate(path: Path, overview: Overview) -> None:
            controls = {
                "wordings": MOST_WORDINGS,
                "placebos": overview.plan.placebos or USUAL_PLACEBOS,
                "placebo_tasks": None,
            }
            plan = overview.plan.model_copy(update=controls)
            start(partial(preview_of, plan, path), partial(begin, path), failed, heavy=True)

        def begin(path: Path, preview: Preview) -> None:
            plan, size = preview.plan, preview.size
            # A local model that has to be sampled could take days, which a trial would show.
            is_sampled = plan.method != "exact" or bool(plan.judging)
            may_sample = is_sampled and not all(map(is_remote, plan.models_and_judge))
            with explaining(self._window):
                if self._may_start(plan) and may_spend_more(self._window, plan, size, tr("Extend")):
                    self._run.continue_with(plan, path, trial=may_sample and preview.needs_trial)
                    self.began.emit()

        start, failed = partial(self._context.jobs.start, self), partial(tell, self._window)
        if snapshot:
            start(
                partial(overview_of, snapshot), partial(estimate, snapshot.path), failed, heavy=True
            )

    def is_running_into(self, path: Path) -> bool:
        into = self._run.path
        return bool(self._run.collection.running and into and into.resolve() == path.resolve())

    def _may_start(self, plan: Plan) -> bool:
        if self._run.collection.running:
            raise AuditError(tr("An audit is running already; pause it under Run first."))
        return may_run(self._window, self._context.preferences, plan)


def may_run(parent: QWidget, preferences: Preferences, plan: Plan) -> bool:
    """Ask before a key goes anywhere, since a plan or an audit file may be someone else's."""
    destinations = {
        (url, variable_for(url, model.key_env))
        for model in plan.models_and_judge
        if (url := address_of(model)) and may_send_key(url, model.key_env)
    }
    new = [
        (url, variable)
        for url, variable in sorted(destinations, key=str)
        if not preferences.trusts(url, variable)
        or (variable and needs_approval(KeyUse.at(url, variable)))
    ]
    if not new:
        return True
    paragraphs = (
        tr("This plan contacts addresses that you have not used here:"),
        "\n".join(f"• {_what_is_sent(url, variable)}" for url, variable in new),
        tr("Go on only if you trust these addresses."),
    )
    if not confirm(parent, "\n\n".join(paragraphs), tr("Send")):
        return False
    for destination in new:
        preferences.trust(*destination)
    return True


def _what_is_sent(url: str, variable: str | None) -> str:
    if variable:
        return tr(
            "{server} gets the prompts and your key {variable}",
            server=url,
            variable=variable,
        )
    return tr("{server} gets the prompts and any key that you stored for it", server=origin(url))


def may_spend_more(parent: QWidget, plan: Plan, size: str, agree: str) -> bool:
    """Ask the user to confirm prompts to models that may charge. True if no model may charge."""
    remote = [model.label for model in plan.models_and_judge if may_charge(model)]
    if not remote:
        return True
    question = tr(
        "The new prompts go to {models}, which may charge for them. Go on?", models=listed(remote)
    )
    return confirm(parent, f"{size}\n\n{question}", agree)
