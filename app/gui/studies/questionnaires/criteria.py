"""What the auditor requires of a model, as each persona."""

from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from app.gui.widgets.decimals import DecimalBox
from app.gui.widgets.parts import named
from audit import Plan
from audit.i18n import marked, tr


class _Field(NamedTuple):
    title: str
    usual: float
    is_share: bool = False
    least: int = 0
    most: int = 999


_FIELDS = {
    "max_reversed": _Field(marked("Patterns reversed, at most"), 0),
    "min_replicated": _Field(marked("Patterns shown, at least"), 2),
    "min_gap_closed": _Field(marked("Gap to people closed, at least"), 0.5, True, -999, 100),
    "min_diversity": _Field(marked("People's diversity, at least"), 0.7, True),
    "max_refused": _Field(marked("Questions refused, at most"), 0.05, True, most=100),
}


class CriteriaChoices(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.rows: dict[str, tuple[QCheckBox, DecimalBox]] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(2, 1)
        for line, (key, field) in enumerate(_FIELDS.items()):
            wanted = QCheckBox(tr(field.title))
            bound = named(DecimalBox(minimum=field.least, maximum=field.most), tr(field.title))
            bound.setDecimals(1 if field.is_share else 0)
            bound.setSuffix("%" if field.is_share else "")
            bound.setEnabled(False)
            wanted.toggled.connect(bound.setEnabled)
            wanted.toggled.connect(self.changed)
            bound.valueChanged.connect(self.changed)
            grid.addWidget(wanted, line, 0)
            grid.addWidget(bound, line, 1)
            self.rows[key] = wanted, bound

    def fields(self) -> dict[str, float]:
        return {
            key: round(bound.value() / 100, 3) if _FIELDS[key].is_share else int(bound.value())
            for key, (wanted, bound) in self.rows.items()
            if wanted.isChecked()
        }

    def show_plan(self, plan: Plan) -> None:
        given = plan.criteria.given
        for key, (wanted, bound) in self.rows.items():
            value = given.get(key, _FIELDS[key].usual)
            wanted.setChecked(key in given)
            bound.setValue(100 * value if _FIELDS[key].is_share else value)
