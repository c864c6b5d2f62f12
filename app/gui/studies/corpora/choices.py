"""How many texts of each ticked corpus are asked, and whether a ruler is trained."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from app.gui.widgets.parts import form, holding, label, named, optional_count, row
from audit import Plan
from audit.design import CorpusOptions
from audit.i18n import tr
from audit.providers import engine_available
from audit.studies.corpora import corpus_options

_USUAL_TEXTS = 300


class CorpusChoices(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.rows: dict[str, tuple[QSpinBox, QCheckBox]] = {}
        self._holders: dict[str, QWidget] = {}
        self._encoders: dict[str, str | None] = {}
        self._shown: Sequence[str] = ()
        self._form = form({})
        self._form.setContentsMargins(0, 0, 0, 0)
        self.setLayout(self._form)

    def offer(self, names: Sequence[str]) -> None:
        for name in names:
            if name not in self.rows:
                self._add_row(name)
        self._shown = names
        for name, holder in self._holders.items():
            self._form.setRowVisible(holder, name in names)

    def fields(self) -> dict[str, Any]:
        chosen = {
            name: CorpusOptions(
                texts=self.rows[name][0].value() or None,
                trained=self.rows[name][1].isChecked(),
                encoder=self._encoders.get(name),
            )
            for name in self._shown
        }
        return {"corpus": {name: each for name, each in chosen.items() if each != CorpusOptions()}}

    def show_plan(self, plan: Plan) -> None:
        for name in self._shown:
            options, (texts, trained) = corpus_options(plan, name), self.rows[name]
            texts.setValue(min(options.texts or 0, texts.maximum()))
            trained.setChecked(options.trained)
            trained.setEnabled(options.trained or engine_available())
            self._encoders[name] = options.encoder

    def _add_row(self, name: str) -> None:
        title = tr("Texts of {corpus}", corpus=name)
        texts = named(optional_count(_USUAL_TEXTS, 2**31 - 1, tr("All")), title)
        trained = QCheckBox(tr("Train a ruler on its other texts"))
        trained.setToolTip(tr("It downloads an encoder of 0.5 to 1.5 GB once, and takes minutes."))
        trained.setEnabled(engine_available())
        texts.valueChanged.connect(self.changed)
        trained.toggled.connect(self.changed)
        self.rows[name] = (texts, trained)
        self._holders[name] = holding(row(texts, trained, None))
        self._form.addRow(label(title), self._holders[name])
