"""All of a plain questionnaire, to edit."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtWidgets import QLineEdit, QTabWidget, QWidget

from app.gui.messages import confirm
from app.gui.studies.questionnaires.builder.hypotheses import HypothesisTab
from app.gui.studies.questionnaires.builder.items import ItemSheet
from app.gui.studies.questionnaires.builder.scale import ScaleSheet
from app.gui.studies.questionnaires.builder.translations import TranslationTab
from app.gui.widgets.parts import button, choice, column, form, holding, label, named, refill, row
from audit import AuditError
from audit.documents import validate
from audit.i18n import current_language, tr
from audit.prompts import LANGUAGES, Plain, Translation
from audit.studies.questionnaires import Draft, check_questionnaire


class QuestionnaireForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.name = QLineEdit(placeholderText=tr("Help seeking"))
        self.language = choice(tr("Written in"))
        refill(self.language, LANGUAGES.names().items(), current_language().code)
        self.instruction = QLineEdit(placeholderText=tr("How much do you agree?"))
        self.items, self.scale = ItemSheet(), ScaleSheet()
        self.translations, self.hypotheses = TranslationTab(), HypothesisTab()
        # What a file may hold beyond this form.
        self._rest: dict[str, Any] = {}
        self.paste_button = button(tr("Paste items"), self.items.paste_items)
        actions = row(
            self.paste_button,
            button(tr("Add an item"), self.items.add_one),
            button(tr("Remove selected items"), self.items.remove_selected),
            None,
        )
        about_checks = tr(
            "For a reading check, tick items that anyone who reads them rates high, and others "
            "that anyone rates low. Without one, nothing shows that a model followed the "
            "questions."
        )
        halves = row()
        halves.addLayout(column(self.items, actions), 3)
        halves.addWidget(self.scale, 1)
        self.tabs = named(QTabWidget(), tr("Parts of the questionnaire"))
        self.tabs.addTab(
            holding(column(halves, label(about_checks, "note")), 8), tr("Items and scale")
        )
        self.tabs.addTab(self.translations, tr("Translations"))
        self.tabs.addTab(self.hypotheses, tr("Hypotheses"))
        self.tabs.currentChanged.connect(self._follow)
        head = row(form({tr("Name"): self.name}), form({tr("Written in"): self.language}))
        layout = column(head, form({tr("Instruction"): self.instruction}), self.tabs)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self.language.activated.connect(lambda: self.scale.follow(self.language.currentData()))
        self.language.activated.connect(self._follow)
        self._unedited = self._state()

    def may_discard(self) -> bool:
        question = tr("Discard your changes to the questionnaire?")
        return self._state() == self._unedited or confirm(self, question, tr("Discard"))

    def show_saved(self, plain: Plain, others: Mapping[str, Translation]) -> None:
        self._rest = plain.model_dump()
        self.name.setText(plain.name)
        names = {plain.language: plain.language} | LANGUAGES.names()
        refill(self.language, names.items(), plain.language)
        self.instruction.setText(plain.instruction)
        self.scale.show_scale(plain.scale, plain.first)
        self.items.show_items(plain.items, plain.check)
        self.translations.load(others)
        self.hypotheses.load(plain.hypotheses)
        self._unedited = self._state()

    def show_draft(self, draft: Draft) -> None:
        self.instruction.setText(draft.instruction)
        self.scale.show_scale(draft.scale, draft.first)
        self.items.show_items(draft.items)
        self._follow()
        self._unedited = self._state()

    def questionnaire(self) -> tuple[Plain, dict[str, Translation]]:
        """With its translations. Raises if it is not yet whole."""
        name, instruction = self.name.text().strip(), self.instruction.text().strip()
        items = self.items.statements()
        if not name:
            raise AuditError(tr("Give the questionnaire a name."))
        if not instruction:
            raise AuditError(tr("Type the instruction, such as “How much do you agree?”"))
        if not items:
            raise AuditError(tr("Paste or add at least one item."))
        fields = {
            "name": name,
            "language": self.language.currentData(),
            "instruction": instruction,
            "scale": self.scale.labels(),
            "first": self.scale.first.value(),
            "items": items,
            "hypotheses": self.hypotheses.hypotheses,
            "check": self.items.check(),
        }
        plain = validate(self._rest | fields, Plain, tr("The questionnaire"))
        others = self.translations.translations(plain)
        check_questionnaire(plain, others)
        return plain, others

    def _state(self) -> object:
        words = (self.name.text(), self.instruction.text(), self.scale.labels())
        items = (self.items.statements(), self.items.sides_of_check())
        return (*words, *items, self.hypotheses.hypotheses, self.translations.typed())

    def _follow(self) -> None:
        items = self.items.statements()
        words = Translation.model_construct(
            instruction=self.instruction.text().strip(), scale=self.scale.labels(), items=items
        )
        self.translations.follow(self.language.currentData(), words)
        self.hypotheses.follow(items)
