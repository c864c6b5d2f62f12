"""What the Dialogues menu does. Training is an ordinary plan, watched under Run."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from app.gui.context import Context
from app.gui.messages import explaining, tell
from app.gui.studies.dialogues.helper import plan_to_extend
from app.gui.studies.dialogues.settings import ForecastSettings
from app.gui.studies.dialogues.try_reply import TryReplyDialog
from app.gui.views.imports import Imports
from app.gui.views.results import ResultsView
from app.gui.views.starter import Starter
from audit import Plan
from audit.design import Forecast
from audit.i18n import tr
from audit.providers import ModelSpec
from audit.studies.dialogues import DIALOGUES, plan_for_forecast


class DialogueCommands(QObject):
    def __init__(
        self,
        window: QWidget,
        context: Context,
        starter: Starter,
        results: ResultsView,
        imports: Imports,
        models: Callable[[], list[ModelSpec]],
    ) -> None:
        super().__init__(window)
        self._window, self._context, self._models = window, context, models
        self._starter, self._results, self._imports = starter, results, imports

    def train(self, name: str = "") -> None:
        if not (names := DIALOGUES.names()):
            self._imports.import_dialogues()
            return
        with explaining(self._window):
            usual = Forecast(dialogues=name or names[0])
            dialog = ForecastSettings(self._window, names, usual, self._models())
            if dialog.exec():
                chosen, asked = dialog.dialogues.currentData(), dialog.asked.value()
                self._starter.run_at_its_cost(plan_for_forecast(chosen, dialog.models, asked=asked))

    def extend(self, plan: Plan, path: Path) -> None:
        """With more models, or more turns for each."""
        assert plan.forecast
        name, models = plan.forecast.dialogues, [*self._models(), *plan.models]
        dialog = ForecastSettings(self._window, [name], plan.forecast, models)
        dialog.ticks.tick([model.label for model in plan.models])
        if dialog.exec():
            work = partial(plan_to_extend, path, name, dialog.models, dialog.asked.value())
            run = partial(self._starter.run_at_its_cost, path=path)
            self._context.jobs.start(self, work, run, partial(tell, self._window), heavy=True)

    def try_reply(self) -> None:
        overview, snapshot = self._results.overview, self._results.snapshot
        if not (overview and snapshot and overview.plan.forecast):
            tell(self._window, tr("No audit with a forecaster is open; open one, or train one."))
            return
        dialog = TryReplyDialog(self._window, self._context, snapshot)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()
