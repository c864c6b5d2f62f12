"""The plan's less common options."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSpinBox, QWidget

from app.gui.widgets.decimals import DecimalBox
from app.gui.widgets.parts import (
    as_typed,
    choice,
    each_translated,
    form,
    label,
    numbers_in,
    optional_count,
)
from app.gui.widgets.ticks import Ticks
from audit import AuditError, Plan
from audit.i18n import marked, tr
from audit.prompts import MOST_PLACEBOS, MOST_WORDINGS
from audit.report import VARIANTS
from audit.tasks import TASKS
from audit.words import listed

_METHODS = {
    "adaptive": marked("Adaptive: read probabilities, or else sample until results are clear"),
    "auto": marked("Automatic: read probabilities where they prove reliable"),
    "sample": marked("Sample: ask each question many times, as in the paper"),
    "exact": marked("Exact: read probabilities, with one request for each prompt"),
}
_TEMPERATURES = marked("How much chance goes into a model's reply; 1 is the usual.")
_WORDINGS = marked("Each question is asked in this many phrasings. A firm result needs four.")
_PLACEBOS = marked(
    "Personas that say nothing of culture. Cultures must differ by more than these personas do."
)
_SEED = marked("The same seed gives the same random choices, so an audit can be repeated.")


class AdvancedOptions(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.method = choice(tr("Method"), each_translated(_METHODS).items())
        self.repeats = QSpinBox(minimum=1, maximum=2**31 - 1)
        self.temperatures = QLineEdit(placeholderText=as_typed(0.7, 1, 1.5))
        self.wordings = QSpinBox(minimum=1, maximum=MOST_WORDINGS)
        self.placebos = optional_count(None, MOST_PLACEBOS, tr("None"))
        # A plan file can set a number for each task, which holds until the box is changed.
        self._wordings_by_task: dict[str, int] | None = None
        self.wordings.valueChanged.connect(self._forget_wordings_by_task)
        # A plan file can also limit the placebos to some tasks, until their box is changed.
        self._placebo_tasks: list[str] | None = None
        self.placebos.valueChanged.connect(lambda: self._limit_placebos_to(None))
        self.variants = Ticks(tr("Must include"), 2)
        self.variants.offer(each_translated(VARIANTS))
        self.seed = QLineEdit()
        self._reply_seed: int | None = None
        self.offline = QCheckBox(tr("Refuse anything that is not on this machine"))
        self.max_requests = optional_count(None, 2**31 - 1, tr("No limit"))
        self.max_cost = DecimalBox(maximum=1e9, decimals=4)
        self.max_cost.setSpecialValueText(tr("No limit"))
        fields: dict[str, QWidget] = {
            tr("Method"): self.method,
            tr("Replies for each question"): self.repeats,
            tr("Temperatures"): self.temperatures,
            tr("Phrasings"): self.wordings,
            tr("Must include"): self.variants,
            tr("Placebo personas"): self.placebos,
            tr("Seed"): self.seed,
            tr("Offline"): self.offline,
            tr("Request limit"): self.max_requests,
            tr("Cost limit"): self.max_cost,
        }
        self.sharing = label(role="note")
        self.sharing.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 4)
        layout = form(fields)
        layout.insertRow(2, "", self.sharing)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        for field, meaning in (
            (self.temperatures, _TEMPERATURES),
            (self.wordings, _WORDINGS),
            (self.placebos, _PLACEBOS),
            (self.seed, _SEED),
        ):
            field.setToolTip(f"<p>{tr(meaning)}</p>")
        for signal in (
            self.method.currentIndexChanged,
            self.repeats.valueChanged,
            self.temperatures.textChanged,
            self.wordings.valueChanged,
            self.placebos.valueChanged,
            self.variants.changed,
            self.seed.textChanged,
            self.offline.toggled,
            self.max_requests.valueChanged,
            self.max_cost.valueChanged,
        ):
            signal.connect(self.changed)

    def fields(self) -> dict[str, Any]:
        try:
            temperatures = numbers_in(self.temperatures.text())
            seed = int(self.seed.text())
        except ValueError:
            raise AuditError(
                tr("Under Advanced, write temperatures like 0.7, 1, 1.5 and a whole-number seed.")
            ) from None
        return {
            "method": self.method.currentData(),
            "repeats": self.repeats.value(),
            "temperatures": temperatures,
            "variants": self.variants.ticked(),
            "wordings": self._wordings_by_task or self.wordings.value(),
            "placebos": self.placebos.value(),
            "placebo_tasks": self._placebo_tasks,
            "seed": seed,
            "reply_seed": self._reply_seed,
            "offline": self.offline.isChecked(),
            "max_requests": self.max_requests.value() or None,
            "max_cost": self.max_cost.value() or None,
        }

    def show_plan(self, plan: Plan) -> None:
        self.method.setCurrentIndex(self.method.findData(plan.method))
        self.repeats.setValue(min(plan.repeats, self.repeats.maximum()))
        self.temperatures.setText(as_typed(*plan.temperatures))
        self.variants.tick(plan.variants)
        if isinstance(plan.wordings, dict):
            self.wordings.setValue(max(plan.wordings.values(), default=1))
            self._wordings_by_task = plan.wordings
        else:
            self.wordings.setValue(plan.wordings)
            self._wordings_by_task = None
        self.placebos.setValue(plan.placebos)
        self._limit_placebos_to(plan.placebo_tasks)
        self._reply_seed = plan.reply_seed
        self.seed.setText(str(plan.seed))
        self.offline.setChecked(plan.offline)
        self.max_requests.setValue(min(plan.max_requests or 0, self.max_requests.maximum()))
        self.max_cost.setValue(max(plan.max_cost, 1e-4) if plan.max_cost else 0)

    def _limit_placebos_to(self, tasks: list[str] | None) -> None:
        self._placebo_tasks = tasks
        names = listed(tr(TASKS[task].title) for task in tasks or ())
        limit = tr("only for: {tasks}", tasks=names)
        self.placebos.setSuffix(f" ({limit})" if tasks else "")

    def _forget_wordings_by_task(self) -> None:
        self._wordings_by_task = None
