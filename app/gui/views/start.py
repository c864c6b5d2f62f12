"""The start page: what the app finds, three ways in, and recent audits."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QCommandLinkButton, QListWidget, QListWidgetItem, QWidget

from app.gui.icons import icon
from app.gui.preferences import Recent
from app.gui.widgets.example_figure import ExampleFigure
from app.gui.widgets.parts import button, column, holding, label, named, row
from audit.i18n import day, tr
from audit.words import opening

_LONGEST_RESULT = 150


class StartView(QWidget):
    example_wanted = Signal(str)
    audit_wanted = Signal()
    browse_wanted = Signal()
    file_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.example = QCommandLinkButton(
            tr("See the example"), tr("Read a finished audit of two real models.")
        )
        self.new_audit = QCommandLinkButton(
            tr("Audit a model"), tr("Choose models and cultures, in four short steps.")
        )
        self.browse = QCommandLinkButton(tr("Open a file"), tr("Open an audit or a plan."))
        self._cards = {"results": self.example, "run": self.new_audit, "open": self.browse}
        self.example.clicked.connect(lambda: self.example_wanted.emit("example"))
        self.new_audit.clicked.connect(self.audit_wanted)
        self.browse.clicked.connect(self.browse_wanted)
        self.written_example = button(
            tr("See what this model writes"), partial(self.example_wanted.emit, "chatbot")
        )
        ways_in = row()
        for card in self._cards.values():
            card.setIconSize(QSize(26, 26))
            card.setFixedHeight(88)
            ways_in.addWidget(card, 1)
        self.recent = named(QListWidget(), tr("Recent audits"))
        self.recent.setWordWrap(True)
        self.recent.setSpacing(4)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.itemActivated.connect(self._open)
        self._empty = label(tr("Audits that you run or open will be listed here."), "note")
        recent = column(label(tr("Recent audits"), "heading"), self._empty)
        recent.addWidget(self.recent, 1)
        halves = row()
        halves.setSpacing(20)
        halves.addWidget(_finding(self.written_example), 2)
        halves.addLayout(recent, 1)
        question = tr(
            "Does a model, speaking as a person of a culture, express emotion the way people of "
            "that culture do?"
        )
        layout = column(label("Emotion Audit", "title"), label(question, "subtitle"), ways_in)
        layout.addLayout(halves, 1)
        layout.setSpacing(12)
        layout.setContentsMargins(24, 16, 24, 12)
        self.setLayout(layout)

    def show_icons(self) -> None:
        for name, card in self._cards.items():
            card.setIcon(icon(name))

    def show_recent(self, audits: list[Recent]) -> None:
        self.recent.clear()
        self._empty.setVisible(not audits)
        for audit in audits:
            when = f"{day(audit.date)} · {audit.path.name}" if audit.date else audit.path.name
            lines = (audit.title, when, opening(audit.result, _LONGEST_RESULT))
            item = QListWidgetItem("\n".join(filter(None, lines)), self.recent)
            item.setData(Qt.ItemDataRole.UserRole, str(audit.path))

    def _open(self, item: QListWidgetItem) -> None:
        self.file_chosen.emit(Path(item.data(Qt.ItemDataRole.UserRole)))


def _finding(further: QWidget) -> QWidget:
    figure = ExampleFigure()
    found = tr(
        "Latin Americans express engaging emotions more than disengaging ones, and European "
        "Americans do the reverse (Salvador et al., 2024). Asked in English, {model} does not "
        "clearly show either pattern.",
        model=figure.model,
    )
    terms = tr(
        "Engaging emotions, such as closeness and guilt, tie a person to others. Disengaging "
        "emotions, such as pride and anger, set a person apart. The marks are the model's ratings, "
        "and the lines are 95% confidence intervals."
    )
    heading = row()
    heading.addWidget(label(tr("What the example found"), "heading"), 1)
    heading.addWidget(further)
    layout = column(heading, label(found))
    layout.addWidget(figure, 1)
    layout.addWidget(label(terms, "note"))
    panel = holding(layout, 14)
    panel.setProperty("role", "paper")
    return panel
