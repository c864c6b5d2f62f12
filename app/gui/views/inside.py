"""Looking inside a built-in model: its directions, and what it represents in a text."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QPlainTextEdit, QTabBar, QWidget

from app.gui import backstage
from app.gui.backstage import Look
from app.gui.context import Context
from app.gui.dialogs.probes import BuildDialog, CheckDialog
from app.gui.widgets.page import PageView
from app.gui.widgets.parts import button, choice, column, form, holding, label, named, refill, row
from audit import AuditError
from audit.providers.spec import ModelSpec
from audit.providers.weights import check_engine
from audit.studies.probes.card import ProbeCard
from audit.studies.probes.library import NO_ACTIVATIONS, fits, readable_cards

_PROMPTS = {
    "Directions": "",
    "A text": "Paste a text and press Read, to see what the model represents at each token.",
    "A conversation": "Paste a conversation or an agent's log, as “Name: words” lines or as chat "
    "JSON, then press Read.",
}
_NONE_YET = (
    "This model has no directions yet. Build them to see which emotions it represents in a text, "
    "what a persona moves inside it, and whether steering moves its answers."
)


class InsideView(QWidget):
    built = Signal()

    def __init__(self, context: Context, models: Callable[[], list[ModelSpec]]) -> None:
        super().__init__()
        self._listed_models = models
        self._models: dict[str, ModelSpec] = {}
        self._cards: dict[str, ProbeCard] = {}
        self._texts = dict.fromkeys(_PROMPTS, "")
        self._tab = next(iter(_PROMPTS))
        self.model, self.probes = choice("Model"), choice("Directions")
        self.model.setMinimumContentsLength(34)
        self.build_button = button("&Build directions…", self._build, "primary")
        self.check_button = button("&Check on a corpus…", self._check)
        self.tabs = named(QTabBar(expanding=False, drawBase=False), "What to look at")
        for title in _PROMPTS:
            self.tabs.addTab(title)
        self.text = named(QPlainTextEdit(tabChangesFocus=True), "The text to read")
        self.text.setFixedHeight(88)
        self.emotion = choice("Also show")
        self.read_button = button("&Read", self._show_page, "primary")
        options = column(form({"Also show": self.emotion}), self.read_button, None)
        self._input = holding(row(self.text, holding(options)), 6)
        self._input.setFixedHeight(104)
        self.page = PageView(context, "Inside the model")
        self._picker = holding(form({"Directions": self.probes}))
        choosers = row(form({"Model": self.model}), self._picker, None)
        choosers.addLayout(row(self.check_button, self.build_button))
        pages = column(self.tabs, self._input)
        pages.addWidget(self.page, 1)
        pages.setSpacing(0)
        layout = column(label("Inside a model", "title"), choosers)
        layout.addLayout(pages, 1)
        layout.setContentsMargins(16, 12, 16, 4)
        self.setLayout(layout)
        self.model.currentIndexChanged.connect(lambda: self._offer_directions())
        self.tabs.currentChanged.connect(self._turn)
        for box in (self.probes, self.emotion):
            box.currentIndexChanged.connect(self._show_page)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self, chosen: str | None = None) -> None:
        self._cards, listed = readable_cards(), self._listed_models()
        for card in self._cards.values():
            if not any(fits(card, model) for model in listed):
                listed.append(ModelSpec(provider="builtin", name=card.model))
        listed.sort(key=lambda model: not any(fits(card, model) for card in self._cards.values()))
        self._models = {model.label: model for model in listed}
        refill(self.model, ((name, name) for name in self._models))
        self._offer_directions(chosen)

    def _offer_directions(self, chosen: str | None = None) -> None:
        model = self._models.get(self.model.currentData())
        own = [name for name, card in self._cards.items() if model and fits(card, model)]
        refill(self.probes, ((name, name) for name in own), chosen)
        self.build_button.setEnabled(not self._obstacle())
        for part in (self._picker, self.check_button, self.tabs):
            part.setVisible(bool(own))
        self._show_page()

    def _obstacle(self) -> str:
        model = self._models.get(self.model.currentData())
        if model and model.provider != "builtin":
            return NO_ACTIVATIONS
        try:
            check_engine()
        except AuditError as error:
            return str(error)
        return ""

    def _turn(self) -> None:
        self._texts[self._tab] = self.text.toPlainText()
        self._tab = self.tabs.tabText(self.tabs.currentIndex())
        self.text.setPlainText(self._texts[self._tab])
        self._show_page()

    def _show_page(self) -> None:
        card, prompt = self._cards.get(self.probes.currentData()), _PROMPTS[self._tab]
        self._input.setVisible(bool(card and prompt))
        if card is None:
            self.page.say(self._obstacle() or _NONE_YET)
            return
        refill(self.emotion, [("", "Nothing else"), *((each, each) for each in card.emotions)])
        text = self.text.toPlainText().strip()
        if prompt and not text:
            self.page.say(prompt)
            return
        kind = backstage.LOOKS[self.tabs.currentIndex()]
        look = Look(card.name, kind, text, self.emotion.currentData(), time.time())
        self.page.say("Reading… The first time, the model has to load." if prompt else "Working…")
        self.page.load(partial(backstage.blocks_of, look), look)

    def _build(self) -> None:
        dialog = BuildDialog(self, self._models[self.model.currentData()].name)
        if dialog.exec():
            self.refresh(dialog.built)
            self.built.emit()
        dialog.deleteLater()

    def _check(self) -> None:
        dialog = CheckDialog(self, self.probes.currentData())
        if dialog.exec():
            self.tabs.setCurrentIndex(0)
            self.refresh()
        dialog.deleteLater()
