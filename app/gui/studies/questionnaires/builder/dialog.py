"""Writing a new plain questionnaire, or editing one."""

from PySide6.QtWidgets import QDialog, QWidget

from app.gui.files import file_stem
from app.gui.studies.questionnaires.builder.form import QuestionnaireForm
from app.gui.widgets.parts import Banner, button, column, dialog_buttons, row
from audit import AuditError
from audit.i18n import tr
from audit.prompts import plain_form, translations
from audit.studies.questionnaires import check_questionnaire_name, save_questionnaire

# The dialog's result where the user would rather start from a survey file.
FROM_A_FILE = 2


class BuilderDialog(QDialog):
    """After it is accepted, `key` is the questionnaire's id."""

    def __init__(self, parent: QWidget, key: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Questionnaire"))
        self.key, self.form, self.problem = key, QuestionnaireForm(), Banner()
        if key and (plain := plain_form(key)):
            shelf = translations(key)
            self.form.show_saved(plain, {code: shelf.load(code) for code in shelf.ids()})
        from_a_file = button(tr("Take it from a survey file…"), self._leave_for_a_file)
        foot = row(from_a_file, None, dialog_buttons(self, tr("Save"), self._save))
        self.setLayout(column(self.form, self.problem, foot))
        from_a_file.setVisible(not key)
        self.resize(1060, 620)

    def reject(self) -> None:
        if self.form.may_discard():
            super().reject()

    def _leave_for_a_file(self) -> None:
        if self.form.may_discard():
            self.done(FROM_A_FILE)

    def _save(self) -> None:
        try:
            plain, others = self.form.questionnaire()
            key = self.key or file_stem(plain.name)
            if not self.key:
                check_questionnaire_name(key)
            save_questionnaire(key, plain, others)
        except AuditError as error:
            self.problem.say(str(error))
        else:
            self.key = key
            self.accept()
