import os
import shutil

import pytest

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
