import os
import shutil

import pytest
from PySide6.QtCore import QLocale, QTranslator

from app.gui.language import apply_language
from app.gui.preferences import Preferences
from tests.support.window import Auditor


@pytest.fixture
def no_ollama_installed(monkeypatch):
    folders = [each for each in os.get_exec_path() if not shutil.which("ollama", path=each)]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))


@pytest.fixture
def auditor(qtbot, monkeypatch, no_ollama_installed):
    user = Auditor(qtbot, monkeypatch)
    yield user
    user.leave()
    user.stop_attending()


@pytest.fixture
def in_language(qapp):
    """As a launch would, once that language was chosen."""

    def choose(code):
        Preferences().set("language", code)
        apply_language(Preferences())

    yield choose
    for translator in qapp.findChildren(QTranslator):
        qapp.removeTranslator(translator)
    QLocale.setDefault(QLocale.system())
