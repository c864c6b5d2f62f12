"""The dialogs on the user's own questionnaires and personas, and what they hand to the design."""

from collections.abc import Collection

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QDialog, QWidget

from app.gui.context import Context
from app.gui.dialogs.countries import CountryDialog
from app.gui.dialogs.personas import PersonaDialog
from app.gui.studies.questionnaires.builder.dialog import FROM_A_FILE, BuilderDialog
from app.gui.studies.questionnaires.own import OwnDialog
from app.gui.studies.questionnaires.wording import WordingDialog
from app.gui.views.design import DesignView
from audit import load_plan
from audit.files import shipped
from audit.prompts import (
    CONTROL,
    INSTRUMENTS,
    NATIVE,
    PLACEBO_LANGUAGE,
    country_personas,
    persona_id_for,
    wordings,
)
from audit.studies.questionnaires import Owned


class Library(QObject):
    design_changed = Signal()
    file_wanted = Signal()

    def __init__(self, window: QWidget, context: Context, design: DesignView) -> None:
        super().__init__(window)
        self._window, self._context, self._design = window, context, design

    def edit_personas(self) -> None:
        self._open(PersonaDialog(self._window))

    def edit_wording(self) -> None:
        self._open(WordingDialog(self._window))

    def edit_own(self) -> None:
        dialog = OwnDialog(self._window)
        dialog.gone.connect(self._forget)
        self._open(dialog)

    def choose_countries(self) -> None:
        ticked = self._design.personas.ticked()
        dialog = CountryDialog(self._window, ticked)
        if self._open(dialog):
            chosen = dialog.ticked()
            kept = [key for key in ticked if key in chosen or key not in country_personas()]
            self._design.tick_personas(list(dict.fromkeys([*kept, *chosen])))
            self.design_changed.emit()

    def build_questionnaire(self) -> None:
        dialog = BuilderDialog(self._window)
        outcome = self._open(dialog)
        if outcome == FROM_A_FILE:
            self.file_wanted.emit()
        elif outcome:
            self.design_for(dialog.key)

    def design_for(self, key: str, baseline: str = "", countries: Collection[str] = ()) -> None:
        """A new audit of this questionnaire alone: in these countries, or else as those ticked."""
        usual = load_plan(shipped("resources", "plans", "quick-check.toml"))
        personas = [persona for code in countries if (persona := persona_id_for(code))]
        languages = wordings(key).ids()
        fields = {
            "title": INSTRUMENTS.load(key).name,
            "instruments": [key],
            "personas": [*personas, CONTROL] if personas else self._design.personas.ticked(),
            "languages": [NATIVE] if len(languages) > 1 else languages,
            "placebos": usual.placebos if PLACEBO_LANGUAGE in languages else 0,
            "method": "adaptive",
            "baselines": {key: baseline} if baseline else {},
        }
        self._design.offer_library()
        self._design.show_plan(usual.model_copy(update=fields), with_models=False)
        self.design_changed.emit()

    def _open(self, dialog: QDialog) -> int:
        outcome = dialog.exec()
        dialog.deleteLater()
        self._design.offer_library()
        return outcome

    def _forget(self, thing: Owned, new_name: str) -> None:
        design = self._design
        if thing.kind == "baseline":
            self._context.preferences.renamed(thing.key, new_name)
            chosen = design.baselines.chosen(design.baselines.boxes)
            design.offer_library({key: new_name for key in chosen if chosen[key] == thing.key})
        else:
            (design.personas if thing.kind == "persona" else design.instruments).withdraw(
                [thing.key]
            )
