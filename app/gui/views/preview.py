"""What a plan amounts to: its exact prompts, and the file and command that do the same."""

from typing import NamedTuple

from audit.design.prompts import prompts_in
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit, QTabWidget

from app.gui.dialogs.files import file_stem
from app.gui.widgets.parts import choice, column, form, holding, label, named, refill
from audit import Plan
from audit.design.design import assemble
from audit.documents import to_toml
from audit.report.terms import ALL_TASKS, VARIANTS

_MOST_ITEMS = 1000

# By speaker, then by form, then by item: a prompt's text.
Prompts = dict[str, dict[str, dict[str, str]]]


class Worked(NamedTuple):
    plan: Plan
    size: str
    prompts: Prompts


def work_out(plan: Plan) -> Worked:
    from audit.collect.estimate import estimate_plan

    study = assemble(plan)
    prompts: Prompts = {}
    for setting in (*study.settings(), *study.corpus_settings()):
        name, variant = study.asked(setting.instrument).name, VARIANTS[setting.variant].lower()
        asked = f"{name}, {ALL_TASKS[setting.task]}, {variant}"
        for prompt in prompts_in(study, setting):
            question = prompt.question
            who, language = study.personas[question.persona], study.languages[question.language]
            speaker = f"{who.name}, in {language.name}"
            items = prompts.setdefault(speaker, {}).setdefault(asked, {})
            if len(items) < _MOST_ITEMS:
                items[study.item_name(question)] = f"{prompt.system}\n\n{prompt.user}"
    return Worked(plan, str(estimate_plan(plan)), prompts)


class PlanPreview(QTabWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Preview")
        self._prompts: Prompts = {}
        self.speaker, self.asked, self.item = choice("Persona"), choice("Form"), choice("Item")
        self.prompt = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "The exact prompt")
        self.prompt.setPlaceholderText("The exact prompt shows here once the plan is complete.")
        self.plan_file = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "The plan file")
        self.plan_file.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.command = label(role="verbatim")
        choosers = form({"Persona": self.speaker, "Form": self.asked, "Item": self.item})
        self.addTab(holding(column(choosers, self.prompt), 10), "The prompt")
        note = label("Save this with File › Save plan. The same audit in a terminal:", "note")
        self.addTab(
            holding(column(self.plan_file, note, self.command), 10), "Plan file and command"
        )
        for box in (self.speaker, self.asked, self.item):
            box.currentIndexChanged.connect(self._show_prompt)

    def show_worked(self, worked: Worked | None) -> None:
        self._prompts = worked.prompts if worked else {}
        stem = file_stem(worked.plan.title) if worked else "plan"
        self.plan_file.setPlainText(to_toml(worked.plan) if worked else "")
        self.command.setText(f"emotion-audit run {stem}.toml --out {stem}.audit")
        refill(self.speaker, ((name, name) for name in self._prompts))
        self._show_prompt()

    def _show_prompt(self) -> None:
        forms = self._prompts.get(self.speaker.currentData(), {})
        refill(self.asked, ((name, name) for name in forms))
        items = forms.get(self.asked.currentData(), {})
        refill(self.item, ((name, name) for name in items))
        self.prompt.setPlainText(items.get(self.item.currentData(), ""))
