"""Adding a model behind an OpenAI-compatible address, with its key."""

import os
import re
from functools import partial

from PySide6.QtWidgets import QComboBox, QDialog, QLineEdit, QWidget

from app.gui.context import Context
from app.gui.helper.servers import list_api_models
from app.gui.messages import tell
from app.gui.widgets.parts import Banner, button, choice, column, dialog_buttons, form, label, row
from audit import AuditError
from audit.documents import validate
from audit.i18n import tr, trn
from audit.providers import PRESETS, ModelSpec, origin, save_key, variable_for


class AddApiDialog(QDialog):
    def __init__(self, parent: QWidget, context: Context) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Add an API model"))
        self._context = context
        self._offered: dict[str, ModelSpec] = {}
        self.model: ModelSpec | None = None
        self.service = choice(
            tr("Service"), [*((p.url, p.name) for p in PRESETS), ("", tr("Another address"))]
        )
        self.url = QLineEdit(PRESETS[0].url, placeholderText="http://127.0.0.1:8080/v1")
        self.key = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.key.setPlaceholderText(tr("Leave empty if none is needed, or it is already stored"))
        self.name = QComboBox(editable=True)
        self.verdict, self.problem = label(role="note"), Banner()
        self.service.currentIndexChanged.connect(self._choose_service)
        fields = form(
            {
                tr("Service"): self.service,
                tr("Address"): self.url,
                tr("Key"): self.key,
                tr("Model"): self.name,
            }
        )
        note = label(
            tr("The key goes into your system's keyring, and only ever to this address."), "note"
        )
        self.test_button = button(tr("&Test and list models"), self._test)
        buttons = dialog_buttons(self, tr("Add"), self._add)
        self.setLayout(
            column(
                fields, note, row(self.test_button, self.verdict, None), self.problem, None, buttons
            )
        )
        self.verdict.setWordWrap(False)
        self.resize(600, 300)

    def _choose_service(self) -> None:
        # A key typed for one service must not be sent on to the next.
        self.key.clear()
        self.name.clear()
        self.verdict.clear()
        self.url.setText(self.service.currentData())

    def _spec(self, name: str) -> ModelSpec | None:
        fields = {"provider": "openai", "name": name, "url": self.url.text()}
        try:
            spec = validate(fields, ModelSpec, tr("The model"))
        except AuditError as error:
            self.problem.say(str(error))
            return None
        self.problem.say()
        url = spec.url or ""
        if self.key.text().strip() and not variable_for(url, None):
            variable = re.sub(r"[^A-Z0-9]+", "_", origin(url).split("//")[1].upper())
            return spec.model_copy(update={"key_env": f"KEY_FOR_{variable}"})
        earlier = (m for m in self._context.preferences.models() if m.url == url)
        return spec.model_copy(update={"key_env": next((m.key_env for m in earlier), None)})

    def _test(self) -> None:
        if spec := self._spec("any"):
            self.verdict.setText(tr("Asking…"))
            work = partial(list_api_models, spec, self.key.text().strip())
            self._context.jobs.ask_server(self, work, self._listed, self._failed)

    def _listed(self, offered: list[ModelSpec]) -> None:
        self._offered = {spec.name: spec for spec in offered}
        typed = self.name.currentText()
        self.name.clear()
        self.name.addItems(list(self._offered))
        self.name.setCurrentText(typed or self.name.currentText())
        self.verdict.setText(
            trn(
                "The server answers, and lists {count:,} model.",
                "The server answers, and lists {count:,} models.",
                len(offered),
            )
        )

    def _failed(self, message: str) -> None:
        self.verdict.clear()
        self.problem.say(message)

    def _add(self) -> None:
        name, key = self.name.currentText().strip(), self.key.text().strip()
        if not (spec := self._spec(name)):
            return
        url = spec.url or ""
        variable = variable_for(url, spec.key_env)

        def finish(kept: bool) -> None:
            if key and variable and (not kept or variable in os.environ):
                os.environ[variable] = key
            if not kept:
                warning = tr(
                    "This system has no keyring, so the key lasts until you quit. To keep it, set "
                    "the environment variable {variable}.",
                    variable=variable,
                )
                tell(self, warning)
            self._context.preferences.trust(url, variable)
            self.model = spec.model_copy(update={"price": self._offered.get(name, spec).price})
            self.accept()

        self._context.jobs.start(self, lambda: not key or save_key(url, key), finish, self._failed)
