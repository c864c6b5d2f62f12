"""A rating scale: its numbers, and a label for any of them."""

from collections.abc import Sequence

from PySide6.QtWidgets import QSpinBox, QWidget

from app.gui.widgets.parts import column, form
from app.gui.widgets.sheet import Sheet
from audit.i18n import ENGLISH, find_language, marked, speaking, tr
from audit.prompts import MOST_OPTIONS

_USUAL = (
    marked("strongly disagree"),
    marked("disagree"),
    marked("neither"),
    marked("agree"),
    marked("strongly agree"),
)


class ScaleSheet(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.options = QSpinBox(minimum=2, maximum=MOST_OPTIONS)
        self.first = QSpinBox(minimum=0, maximum=100)
        self.sheet = Sheet(tr("Labels of the scale"), grows=False)
        self.sheet.head([tr("Label")], 0)
        layout = column(form({tr("Options"): self.options, tr("From"): self.first}), self.sheet)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self._proposed = [tr(label) for label in _USUAL]
        self.show_scale(self._proposed, 1)
        for box in (self.options, self.first):
            box.valueChanged.connect(self._number)

    def show_scale(self, labels: Sequence[str], first: int) -> None:
        self.options.setValue(len(labels))
        self.first.setValue(first)
        self.sheet.setRowCount(0)
        for label in labels:
            self.sheet.append(label)
        self._number()

    def follow(self, language: str) -> None:
        """The labels are sent to models, so unedited ones take the questionnaire's language."""
        if self.labels() == self._proposed:
            with speaking(find_language(language) or ENGLISH):
                self._proposed = [tr(label) for label in _USUAL]
            self.show_scale(self._proposed, self.first.value())

    def labels(self) -> list[str]:
        return [self.sheet.text(row, 0) for row in range(self.options.value())]

    def _number(self) -> None:
        """Rows are only hidden, so that typing a number loses no label."""
        while self.sheet.rowCount() < self.options.value():
            self.sheet.add_blank()
        rows = range(self.sheet.rowCount())
        self.sheet.setVerticalHeaderLabels([str(self.first.value() + row) for row in rows])
        for row in rows:
            self.sheet.setRowHidden(row, row >= self.options.value())
